"""Install the Excel add-in with a Python of its own, so that the download can be deleted.

Each run makes a new folder for that Python, and the old one goes only when the new one works.
"""

import os
import shutil
import subprocess
import sys
import uuid
from collections.abc import Callable
from pathlib import Path

# %~dp0 is the script's own folder, so no user name is spelled out in a code page.
# Each is one line, because cmd reads line by line and uninstalling deletes the script.
IRLS_XL = '"%~dp0{python}" -I -m irls_xl'
NO_PYTHON = "echo If Python was removed or upgraded, run the installer again."
SCRIPTS = {
    "irls-xl.bat": f"@{IRLS_XL} %*",
    "doctor.bat": f"@({IRLS_XL} doctor || {NO_PYTHON}) & pause",
    "uninstall.bat": f'@cd /d "%USERPROFILE%" & {IRLS_XL} uninstall excel & pause & exit',
}


def install_privately(make_python: Callable[[Path], Path]) -> None:
    """`make_python` fills a folder with a Python that has irls_xl, and returns its python.exe."""
    home = Path(os.environ["USERPROFILE"], ".irls_xl")
    # Not mkdtemp: run as administrator, it makes a folder that the user's Excel cannot read.
    folder = home / f"env-{uuid.uuid4().hex[:8]}"
    folder.mkdir(parents=True)
    try:
        python = make_python(folder)
        if subprocess.call([python, "-I", "-m", "irls_xl", "install", "excel"]):
            sys.exit("The add-in was not installed. Any earlier install is still there.")
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    for name, script in SCRIPTS.items():
        text = script.format(python=python.relative_to(home))
        (home / name).write_text(text + "\n", encoding="ascii")
    for old in set(home.glob("env-*")) - {folder}:
        shutil.rmtree(old, ignore_errors=True)
    print(f"You may delete the download. doctor.bat and uninstall.bat are in {home}")


def copy_bundled_python(folder: Path) -> Path:
    print("Copying Python and its packages. This takes a minute or two.", flush=True)
    shutil.copytree(Path(__file__).with_name("python"), folder, dirs_exist_ok=True)
    shutil.unpack_archive(Path(__file__).with_name("packages.zip"), folder)
    return folder / "python.exe"


if __name__ == "__main__":  # in a bundle, whose own Python runs this
    install_privately(copy_bundled_python)
