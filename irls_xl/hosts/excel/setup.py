"""Install, remove and examine the Excel add-in for this user. It needs no administrator rights."""

import csv
import getpass
import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from pyopenvba import ExcelFile
from pyopenvba.exceptions import PyOpenVBAError

from ...saving import save, zipped
from ...tables.errors import UserError
from ..doctor import TRIAL_CALL, Finding, is_trial_answer
from . import addin
from .installer import suitable
from .obstacles import obstacles

COURSE = "irls_xl_course.xlsm"

REINSTALL = "Close Excel, then run the installer again, or irls-xl install excel."
ASK_VERSION = (
    "from irls_xl.hosts.excel.server import skip_unneeded; skip_unneeded(); "
    "import xlwings; print(xlwings.__version__)"
)


def home() -> Path:
    return Path(os.environ["USERPROFILE"], addin.HOME)


def addin_path() -> Path:
    return Path(os.environ["APPDATA"], "Microsoft", "Excel", "XLSTART", addin.FILE_NAME)


def read_settings() -> dict[str, str]:
    """Empty if the add-in is not installed. VBA reads this file in the ANSI code page."""
    path = home() / addin.SETTINGS
    lines = path.read_text(encoding="mbcs").splitlines() if path.exists() else []
    return {row[0]: row[1] for row in csv.reader(lines) if len(row) == 2}


def install() -> str:
    """Everything is built first and the settings go last, so a failure keeps the old add-in."""
    from ...books.course.editions import course  # loads scipy, which nothing else here needs

    require_suitable_python()
    parts, old = addin.addin_parts(), read_settings()
    book = course(add_in=True).to_bytes(vba_project=parts["xl/vbaProject.bin"])
    # Older DLLs stay, because the user's copies of the course name the one they were made with.
    files = {
        home() / dll.name: Path(str(dll.locate())).read_bytes()
        for dll in metadata.files("xlwings") or []
        if dll.suffix == ".dll" and not (home() / dll.name).exists()
    }
    if not (home() / addin.dll_name(64)).exists() and home() / addin.dll_name(64) not in files:
        raise UserError("xlwings came without its DLLs. Run: pip install --force-reinstall xlwings")
    files[addin_path()] = zipped(parts)
    if not _course_was_edited(old):
        files[home() / COURSE] = book
    settings = {"INTERPRETER_WIN": sys.executable, "COURSE": hashlib.sha256(book).hexdigest()}
    text = "".join(f'"{key}","{value}"\r\n' for key, value in settings.items())
    try:
        files[home() / addin.SETTINGS] = text.encode("mbcs")
        str(home()).encode("mbcs")
    except UnicodeEncodeError:
        raise UserError(
            f"Excel's VBA cannot read the letters in {home()} or {sys.executable}. In the Windows "
            "region settings, set the language for non-Unicode programs to theirs, or to UTF-8"
        ) from None

    try:
        for path, content in files.items():
            save(path, content)
    except PermissionError as error:
        raise UserError(f"{error.filename} is in use. Close Excel and try again") from None
    # The name shows when "Run as administrator" has switched to another user's account.
    return (
        f"Installed for the Windows user {getpass.getuser()}. Start Excel and type =LADRegCoeff( "
        f"in a cell, or open {home() / COURSE}"
    )


def uninstall() -> str:
    _require_windows()
    edited = _course_was_edited(read_settings())
    ours = [addin_path(), *home().glob("xlwings*.dll"), *home().glob("*.bat")]
    if not edited:
        ours.append(home() / COURSE)
    try:
        for path in [*ours, home() / addin.SETTINGS]:
            path.unlink(missing_ok=True)
    except PermissionError as error:
        raise UserError(f"{error.filename} is in use. Close Excel and try again") from None
    for environment in home().glob("env-*"):
        if environment.samefile(sys.prefix):
            _delete_after_exit(environment.name)
        else:
            shutil.rmtree(environment)
    if home().exists() and not any(home().iterdir()):
        home().rmdir()
    if edited:
        return f"Removed the Excel add-in. Kept {home() / COURSE}, which you edited."
    return "Removed the Excel add-in."


def _delete_after_exit(environment: str) -> None:
    """Windows cannot delete the Python that is running, so cmd does it afterwards."""
    ends_with_us, _ = os.pipe()
    wait = "set /p nothing="
    delete = f'rmdir /s /q "{addin.HOME}\\{environment}"'
    # The second pass takes the files that Windows still held during the first.
    command = f"{wait} & {delete} & {delete} & rmdir {addin.HOME}"
    subprocess.Popen(
        command,
        shell=True,
        cwd=home().parent,
        stdin=ends_with_us,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        creationflags=subprocess.CREATE_NO_WINDOW,  # type: ignore[attr-defined]
    )


def _course_was_edited(settings: dict[str, str]) -> bool:
    path = home() / COURSE
    return path.exists() and hashlib.sha256(path.read_bytes()).hexdigest() != settings.get("COURSE")


def require_suitable_python() -> None:
    _require_windows()
    if objection := suitable.objection():
        raise UserError(f"this Python {objection}. {suitable.CURE}")


def _require_windows() -> None:
    if sys.platform != "win32":
        raise UserError(
            "this add-in needs Excel for Windows. For Excel on a Mac or the web, run "
            "irls-xl build lite; for LibreOffice, run irls-xl install libreoffice"
        )


def examine() -> Iterator[Finding]:
    """Why the add-in does not work, and what to do."""
    if sys.platform != "win32":
        return
    python = read_settings().get("INTERPRETER_WIN")
    if python is None and not addin_path().exists():
        yield Finding("The Excel add-in is not installed. To add it: irls-xl install excel")
        return
    yield _fault(python) or Finding(f"The Excel add-in's server starts and answers, in {python}")
    yield from obstacles(addin_path())


def _fault(python: str | None) -> Finding | None:
    """The first broken link on the way from a cell to Python."""
    if python is None:
        return Finding(f"The settings file {home() / addin.SETTINGS} is missing.", REINSTALL)
    if not Path(python).exists():
        return Finding(f"The add-in's Python is missing: {python}", REINSTALL)
    judged = _run(python, suitable.__file__)
    if judged.stdout:
        return Finding(judged.stdout.strip(), f"{suitable.CURE}. {REINSTALL}")
    asked = _run(python, "-c", ASK_VERSION)
    if asked.returncode:
        reason = asked.stderr.strip().rpartition("\n")[2]
        return Finding(f"The add-in's Python cannot load irls_xl: {reason}", REINSTALL)

    version = asked.stdout.strip()
    try:
        with ExcelFile(addin_path()) as book:
            source = book.get_module("irls_xl_launcher")
    except (OSError, KeyError, PyOpenVBAError):
        return Finding(f"The add-in file {addin_path()} is missing or damaged.", REINSTALL)
    if addin.dll_name(64, version) not in source:
        return Finding(f"xlwings has changed to version {version} since the install.", REINSTALL)
    for bits in 32, 64:  # Excel may be either
        if not (dll := home() / addin.dll_name(bits, version)).exists():
            return Finding(f"The DLL {dll} is missing.", f"Allow it in your antivirus. {REINSTALL}")

    from .client import Server, pythoncom  # only on Windows

    try:
        dll = home() / addin.dll_name(64, version)
        server = Server(dll, f'"{python}" {addin.SERVER_ARGUMENTS}')
        answer = server.call(addin.SERVER_MODULE, *TRIAL_CALL)
    except (OSError, UserError, pythoncom.com_error) as error:
        answer = error
    return None if is_trial_answer(answer) else Finding(f"The server failed: {answer}", REINSTALL)


def _run(python: str, *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([python, "-E", "-P", *arguments], capture_output=True, encoding="mbcs")
