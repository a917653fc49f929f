"""Reach the COM server as the VBA does, for `irls-xl doctor`. Windows only."""

import ctypes
from pathlib import Path
from typing import Any

import pythoncom
from win32com.client import VARIANT

from ...tables.errors import UserError


class Server:
    """A Python process that xlwings' DLL starts with `command`. It ends when this one does."""

    def __init__(self, dll: Path, command: str) -> None:
        pythoncom.CoInitialize()
        variant = (ctypes.c_uint64 * 3)()  # a COM VARIANT: its value is in the second word
        library = ctypes.WinDLL(str(dll))  # type: ignore[attr-defined]
        if library.XLPyDLLActivateAuto(variant, command.encode("mbcs"), 1):
            raise UserError(ctypes.wstring_at(variant[1]))
        self.address = variant[1]
        self.dispatch = pythoncom.ObjectFromAddress(self.address, pythoncom.IID_IDispatch)

    def call(self, module: str, name: str, arguments: list[Any]) -> Any:
        """Each tuple of tuples among the arguments crosses as a 2-D array."""
        array = pythoncom.VT_ARRAY | pythoncom.VT_VARIANT
        sent = VARIANT(array, [VARIANT(array, a) if isinstance(a, tuple) else a for a in arguments])
        method = self.dispatch.GetIDsOfNames("CallUDF")
        return self.dispatch.Invoke(method, 0, pythoncom.DISPATCH_METHOD, True, module, name, sent)
