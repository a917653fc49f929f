"""Install the Excel add-in with a Python environment of its own, so the download can be deleted.

Each run makes a new environment, and the old one goes only when the new one works.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from environment import PROJECT, make_environment, python_in

HOME = Path(os.environ["USERPROFILE"], ".irls_xl")
# %~dp0 is the script's own folder, so no user name is spelled out in a code page.
# Each is one line, because cmd reads line by line and uninstalling deletes the script.
PYTHON = r'"%~dp0{environment}\Scripts\python.exe" -I -m irls_xl'
NO_PYTHON = "echo If Python was removed or upgraded, run the installer again."
SCRIPTS = {
    "irls-xl.bat": f"@{PYTHON} %*",
    "doctor.bat": f"@({PYTHON} doctor || {NO_PYTHON}) & pause",
    "uninstall.bat": f'@cd /d "%USERPROFILE%" & {PYTHON} uninstall excel & pause & exit',
}


def main() -> None:
    HOME.mkdir(exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="env-", dir=HOME))
    try:
        make_environment(folder, str(PROJECT))
        if subprocess.call([python_in(folder), "-I", "-m", "irls_xl", "install", "excel"]):
            sys.exit("The add-in was not installed. Any earlier install is still there.")
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    for name, script in SCRIPTS.items():
        (HOME / name).write_text(script.format(environment=folder.name) + "\n", encoding="ascii")
    for old in set(HOME.glob("env-*")) - {folder}:
        shutil.rmtree(old, ignore_errors=True)
    print(f"You may delete the download. doctor.bat and uninstall.bat are in {HOME}")


if __name__ == "__main__":
    main()
