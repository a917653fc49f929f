"""Where things are."""

import os
import shutil
from pathlib import Path

PROJECT = Path(__file__).parents[2]
DOCS = PROJECT / "docs"
DATA = PROJECT / "tests" / "data"
FILES = DATA / "files"
# What .ci/install fetches: Windows Python, Windows wheels, Pyodide and the source of 0.1.0.
TOOLS = Path(os.environ.get("IRLS_XL_TOOLS", Path.home() / ".cache" / "irls_xl_tools"))
RELEASED = TOOLS / "0.1.0"


def copy_project(folder, source=PROJECT):
    """What a user would download: enough to install from."""
    for name in "irls_xl", "install":
        shutil.copytree(source / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md":
        shutil.copy(source / name, folder)
    return folder
