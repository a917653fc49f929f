"""The wheels that pip installs under Wine.

Wine is slow to write files, and the large packages have thousands. So each of those is unpacked
once, and pip is given a stand-in with the same name and requirements, which only points to it.
With the environment variable IRLS_XL_WHOLE_WHEELS, pip gets the real wheels.
"""

import hashlib
import os
import shutil
import tempfile
import zipfile
from pathlib import Path

from tools import TOOLS

from irls_xl.saving import zipped

WHOLE = TOOLS / "windows-wheels"
LARGE = {"fonttools", "matplotlib", "numpy", "pandas", "pillow", "pyopenvba", "scipy", "tzdata"}


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def kept(title, ingredients, make):
    """A folder among the tools, which `make` fills only once for the same ingredients."""
    folder = TOOLS / f"{title}-{hashlib.sha256(str(ingredients).encode()).hexdigest()[:8]}"
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=TOOLS) as scratch:
            make(Path(scratch, "new"))
            if not folder.exists():  # another run may have been quicker
                Path(scratch, "new").rename(folder)
    return folder


def wheels():
    if os.environ.get("IRLS_XL_WHOLE_WHEELS"):
        return WHOLE
    return kept("light-wheels", [TOOLS, *sorted(WHOLE.iterdir())], _make_light_wheels)


def _make_light_wheels(folder):
    folder.mkdir()
    for wheel in WHOLE.iterdir():
        if wheel.name.partition("-")[0] in LARGE:
            (folder / wheel.name).write_bytes(_stand_in(wheel))
        else:
            shutil.copy(wheel, folder)


def _stand_in(wheel):
    name = wheel.name.partition("-")[0]
    with zipfile.ZipFile(wheel) as archive:
        unpacked = kept(f"unpacked-{name}", wheel.name, archive.extractall)
    [about] = unpacked.glob("*.dist-info")
    members = {f"{about.name}/{n}": (about / n).read_bytes() for n in ("METADATA", "WHEEL")}
    return zipped(members | {f"{about.name}/RECORD": "", f"{name}.pth": windows_path(unpacked)})
