"""Build one zip that installs the Excel add-in on a PC with no Python and no network.

It holds a copy of the Python that builds it, and of the packages installed there that we need.
"""

import posixpath
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from ... import __version__
from ...saving import zipped
from ...tables.errors import UserError
from .setup import require_suitable_python

FILE_NAME = f"irls_xl-{__version__}-excel.zip"
PACKAGE = Path(__file__).parents[2]
INSTALLER = Path(__file__).with_name("installer")
SITE = "Lib/site-packages"

# conda keeps some of Python's own DLLs in Library.
PYTHON_FILES = ["python.exe", "*.dll", "LICENSE*", "DLLs/*", "Library/bin/*.dll", "Lib/**/*"]
UNNEEDED_PYTHON = (f"{SITE}/", "Lib/test/", "Lib/idlelib/", "Lib/ensurepip/")
# The launchers in Scripts name the builder's own Python. The paid part of xlwings is unused, and
# has a licence of its own.
NOT_HANDED_OUT = ("Scripts/", f"{SITE}/xlwings/pro/", f"{SITE}/xlwings/xlwingslib")
# With this file beside it, Python looks for modules in these folders before any of the user's.
SEARCH_PATH = f"DLLs\nLib\n{SITE}\nimport site\n"


def build() -> dict[str, bytes]:
    require_suitable_python()
    print("Packing Python and its packages. This takes a minute or two.", flush=True)
    members: dict[str, bytes | str] = {
        "install_excel.bat": (INSTALLER / "from_bundle.bat").read_bytes(),
        "files/private.py": (INSTALLER / "private.py").read_bytes(),
        "files/python/python._pth": SEARCH_PATH,
        # These stay zipped, because Explorer takes minutes to extract so many small files.
        "files/packages.zip": zipped(_our_files() | _dependencies_files()),
    }
    for name, path in _files_in(Path(sys.base_prefix), PYTHON_FILES):
        if not name.startswith(UNNEEDED_PYTHON):
            members[f"files/python/{name}"] = path.read_bytes()
    return {FILE_NAME: zipped(members)}


def _files_in(folder: Path, patterns: list[str]) -> Iterator[tuple[str, Path]]:
    for pattern in patterns:
        for path in folder.glob(pattern):
            if path.suffix != ".pyc" and path.is_file():
                yield path.relative_to(folder).as_posix(), path


def _our_files() -> dict[str, bytes]:
    """Read from the folder, since an editable install does not list them."""
    files = {f"{SITE}/irls_xl/{n}": path.read_bytes() for n, path in _files_in(PACKAGE, ["**/*"])}
    about = metadata.distribution("irls-xl").read_text("METADATA") or ""
    return files | {f"{SITE}/irls_xl-{__version__}.dist-info/METADATA": about.encode()}


def _dependencies_files() -> dict[str, bytes]:
    files = {}
    for package in sorted(_dependencies("irls-xl")):
        listed = metadata.files(package)
        if not listed:
            raise UserError(f"{package} does not list its files. Install it again with pip")
        for file in listed:
            name = posixpath.normpath(f"{SITE}/{file}")
            if file.suffix != ".pyc" and not name.startswith(NOT_HANDED_OUT):
                files[name] = file.read_binary()
    return files


def _dependencies(package: str) -> set[str]:
    """All that a package needs on this machine, directly or not."""
    found = set()
    for requirement in map(Requirement, metadata.requires(package) or []):
        if requirement.marker is None or requirement.marker.evaluate({"extra": ""}):
            found |= {requirement.name, *_dependencies(requirement.name)}
    return found
