"""Make a private Python environment with irls_xl in it. Needs only the standard library."""

import importlib.util
import os
import subprocess
import sys
import venv
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]


def python_in(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def make_environment(folder: Path, *pip_arguments: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 (this runs before anything checks the version)
        sys.exit("irls_xl needs Python 3.11 or later, from https://www.python.org/downloads/")
    print("Setting up a private Python environment. This takes a minute or two.", flush=True)
    # Debian and Ubuntu ship the part that gives an environment its pip as a package of its own.
    if importlib.util.find_spec("ensurepip") is None:
        sys.exit("This Python cannot make environments. On Debian or Ubuntu, add python3-venv.")
    venv.create(folder, clear=True, with_pip=True, symlinks=os.name != "nt")
    pip = [str(python_in(folder)), "-m", "pip", "--disable-pip-version-check"]
    if subprocess.call([*pip, "install", "--quiet", *pip_arguments]):
        sys.exit("The packages could not be installed. Check the network connection and try again.")
