"""Find out why the Excel add-in does not work, and say what to do."""

import struct
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from pyopenvba import ExcelFile
from pyopenvba.exceptions import PyOpenVBAError

from ...user_errors import UserError
from ..checkup import TRIAL_CALL, Finding, is_trial_answer
from . import addin
from .setup import addin_path, home, read_settings

REINSTALL = "Close Excel, then run the installer again, or irls-xl install excel."
ASK_VERSION = "import irls_xl, xlwings; print(xlwings.__version__)"


def examine() -> Iterator[Finding]:
    if sys.platform != "win32":
        return
    python = read_settings().get("INTERPRETER_WIN")
    if python is None and not addin_path().exists():
        yield Finding("The Excel add-in is not installed. To add it: irls-xl install excel")
        return
    yield _fault(python) or Finding(f"The Excel add-in's server starts and answers, in {python}")
    if rival := next((path for path in _other_addins() if "realstat" in path.lower()), None):
        yield Finding(
            f"Real Statistics is loaded too ({rival}), and has functions of the same names.",
            "Untick it under File > Options > Add-ins > Go, or use only the IRLS... functions.",
        )


def _fault(python: str | None) -> Finding | None:
    """The first broken link on the way from a cell to Python."""
    if python is None:
        return Finding(f"The settings file {home() / addin.SETTINGS} is missing.", REINSTALL)
    if not Path(python).exists():
        return Finding(f"The add-in's Python is missing: {python}", REINSTALL)
    asked = subprocess.run(
        [python, "-E", "-P", "-c", ASK_VERSION], capture_output=True, encoding="mbcs"
    )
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
        dll = home() / addin.dll_name(8 * struct.calcsize("P"), version)
        server = Server(dll, f'"{python}" {addin.SERVER_ARGUMENTS}')
        answer = server.call(addin.SERVER_MODULE, *TRIAL_CALL)
    except (OSError, UserError, pythoncom.com_error) as error:
        answer = error
    return None if is_trial_answer(answer) else Finding(f"The server failed: {answer}", REINSTALL)


def _other_addins() -> Iterator[str]:
    """What Excel loads at its start: the files in XLSTART, and the ticked add-ins."""
    yield from map(str, addin_path().parent.glob("*"))
    if sys.platform == "win32":
        import winreg

        for version in "14.0", "15.0", "16.0":
            place = rf"Software\Microsoft\Office\{version}\Excel\Options"
            try:
                key = winreg.OpenKey(winreg.HKEY_CURRENT_USER, place)
            except FileNotFoundError:
                continue
            with key:
                values = [winreg.EnumValue(key, i) for i in range(winreg.QueryInfoKey(key)[1])]
            yield from (str(value) for name, value, _ in values if name.startswith("OPEN"))
