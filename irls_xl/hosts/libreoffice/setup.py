"""Install, remove and examine the extension for this user, with LibreOffice's own `unopkg`."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ...saving import save
from ...tables.errors import UserError
from .. import REPORT_LABEL
from ..doctor import TRIAL_CALL, Finding, is_trial_answer
from . import extension
from .shim.pipe import ADVICE, FLATPAK, FLATPAK_CURE, Worker, WorkerError

USUAL_FOLDERS = [
    "/Applications/LibreOffice.app/Contents/MacOS",
    r"C:\Program Files\LibreOffice\program",
    *map(str, sorted(Path("/opt").glob("libreoffice*/program"), reverse=True)),
]

NEW_ENOUGH = 25, 2
REINSTALL = "Close LibreOffice, then run irls-xl install libreoffice."


def find_program(name: str) -> str | None:
    return shutil.which(name, path=os.pathsep.join([*os.get_exec_path(), *USUAL_FOLDERS]))


def has_flatpak() -> bool:
    own_data = os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share"
    places = own_data, "/var/lib"
    return any(Path(place, "flatpak/app/org.libreoffice.LibreOffice").exists() for place in places)


def unopkg(action: str, *arguments: str) -> str:
    program = find_program("unopkg")
    if program is None and has_flatpak():
        raise UserError(f"{FLATPAK}. {FLATPAK_CURE}")
    if program is None:
        raise UserError("LibreOffice was not found. Install it, or put its folder on the PATH")
    # As root, unopkg works only on the extensions that all users share.
    shared = ["--shared"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    done = subprocess.run(
        [program, action, *shared, *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        reason = " ".join((done.stdout + done.stderr).split())
        raise UserError(f"{reason} Close LibreOffice and try again")
    return done.stdout


def check_python_support() -> None:
    """Linux distributions ship LibreOffice's support for Python as a package of its own."""
    program = Path(find_program("unopkg") or "").resolve()
    if program.parent.name == "program" and not program.with_name("pythonloader.py").exists():
        raise UserError(
            "this LibreOffice cannot run Python extensions. Install the package python3-uno "
            "(Debian, Ubuntu) or libreoffice-pyuno (Fedora)"
        )


def install() -> str:
    check_python_support()
    with tempfile.TemporaryDirectory() as folder:
        for name, content in extension.build().items():
            unopkg("add", "--force", str(save(Path(folder, name), content)))
    return (
        "Installed. Restart LibreOffice, select a cell of your table, and choose "
        f"Data > {REPORT_LABEL}. Or enter =LADRegCoeff(...) with Ctrl+Shift+Enter."
    )


def uninstall() -> str:
    if extension.IDENTIFIER not in unopkg("list"):
        return "The LibreOffice extension was not installed."
    unopkg("remove", extension.IDENTIFIER)
    return "Removed the LibreOffice extension."


def examine() -> Iterator[Finding]:
    """Why the extension does not work, and what to do."""
    program = find_program("soffice")
    if has_flatpak():
        cure = f"{FLATPAK_CURE}." if program is None else ""
        yield Finding(f"{FLATPAK}. The extension works only in another build.", cure)
    if program is None:
        return
    banner = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    version = re.search(r"(\d+)\.(\d+)", banner)
    if version and (int(version[1]), int(version[2])) < NEW_ENOUGH:
        yield Finding(
            f"LibreOffice {version[0]} shows #NAME? for our functions in an .xlsx file.",
            "Upgrade to 25.2 or later (on Debian 12, from bookworm-backports). Until then, type "
            "the formulas yourself or use the workbook that needs no add-in.",
        )
    try:
        check_python_support()
        listing = unopkg("list")
    except UserError as error:
        yield Finding("LibreOffice is not ready for the extension.", f"{error}.")
        return
    yield _examine_extension(listing)


def _examine_extension(listing: str) -> Finding:
    entry = listing.partition(f"Identifier: {extension.IDENTIFIER}")[2].partition("Identifier:")[0]
    if not entry:
        return Finding(
            "The LibreOffice extension is not installed. To add it: irls-xl install libreoffice"
        )
    python = re.search(r"Worker: (.*)", entry)
    if python is None or "is registered: no" in entry:
        return Finding("The LibreOffice extension is disabled or damaged.", REINSTALL)
    worker = Worker(json.loads(python[1]))
    try:
        answer = worker.call(*TRIAL_CALL)
    except WorkerError as error:
        answer = str(error).removesuffix(f". {ADVICE}")
    finally:
        worker.stop()
    if not is_trial_answer(answer):
        return Finding(f"The LibreOffice extension's worker failed: {answer}.", REINSTALL)
    return Finding(f"The LibreOffice extension's worker starts and answers, in {worker.python}")
