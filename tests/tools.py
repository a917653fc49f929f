"""Where things are."""

import os
import shutil
from pathlib import Path

PROJECT = Path(__file__).parents[1]
# What .ci/install fetches: Windows Python, Windows wheels and Pyodide.
TOOLS = Path(os.environ.get("IRLS_XL_TOOLS", Path.home() / ".cache" / "irls_xl_tools"))


def copy_project(folder):
    """What a user would download: enough to install from."""
    for name in "irls_xl", "install":
        shutil.copytree(PROJECT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md":
        shutil.copy(PROJECT / name, folder)
    return folder
