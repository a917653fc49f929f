"""The UNO components that Calc calls. Their functions and their Python come from settings.json."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import uno
import unohelper
from com.sun.star.lang import Locale, XLocalizable, XServiceName
from com.sun.star.sheet import LocalizedName, XAddIn, XCompatibilityNames
from com.sun.star.task import XJobExecutor
from irls_xl_shim.arguments import explain, was_blank
from irls_xl_shim.callers import LAST_ERROR, SURVEYS
from irls_xl_shim.menu import Boxes, make_report, serial_offset
from irls_xl_shim.pipe import Worker
from irls_xl_shim.reconnect import reconnect
from org.irlsxl import XFunctions

HERE = Path(uno.fileUrlToSystemPath(__file__) if __file__.startswith("file:") else __file__).parent
SETTINGS = json.loads((HERE / "settings.json").read_text(encoding="utf-8"))
FUNCTIONS = SETTINGS["functions"]
ENGLISH = Locale("en", "US", "")
WORKER = Worker(SETTINGS["python"])


class Functions(
    unohelper.Base, XFunctions, XAddIn, XServiceName, XLocalizable, XCompatibilityNames
):
    def __init__(self, context: Any) -> None:
        self.locale = ENGLISH

    def getServiceName(self) -> str:
        return SETTINGS["service"]

    def setLocale(self, locale: Any) -> None:
        self.locale = locale

    def getLocale(self) -> Any:
        return self.locale

    # These let an .xlsx hold the plain names, as Excel writes them.
    def getCompatibilityNames(self, name: str) -> tuple[Any, ...]:
        return (LocalizedName(ENGLISH, name),)

    def getProgrammaticFuntionName(self, name: str) -> str:  # UNO's own spelling
        return name

    def getDisplayFunctionName(self, name: str) -> str:
        return name

    def getFunctionDescription(self, name: str) -> str:
        return FUNCTIONS[name]["help"]

    # Argument 0 is the document, which Calc passes unseen.
    def getDisplayArgumentName(self, name: str, index: int) -> str:
        return FUNCTIONS[name]["parameters"][index - 1]["name"]

    def getArgumentDescription(self, name: str, index: int) -> str:
        return FUNCTIONS[name]["parameters"][index - 1]["help"]

    def getProgrammaticCategoryName(self, name: str) -> str:
        return "Add-In"

    getDisplayCategoryName = getProgrammaticCategoryName


def _answer(name: str, document: Any, arguments: list[Any]) -> Any:
    if document is None:  # called from a macro
        return WORKER.call(name, arguments)
    if name == LAST_ERROR:
        return explain(document, WORKER) if arguments == [1] else WORKER.call(name, arguments)
    for place, value in enumerate(arguments):
        if value == 0 and was_blank(document, name, place):
            arguments[place] = None
    return WORKER.call(name, arguments, serial_offset(document))


def _method(name: str) -> Any:
    def method(self: Functions, document: Any, *given: Any) -> Any:
        try:
            with SURVEYS.one_call():
                return _answer(name, document, list(given))
        except Exception as error:  # from the worker, or from reading the document
            WORKER.failure = str(error)
            if FUNCTIONS[name]["explains"]:
                return ((str(error),),)
            raise  # which Calc shows as #VALUE!

    return method


for function_name in FUNCTIONS:
    setattr(Functions, function_name, _method(function_name))


class Menu(unohelper.Base, XJobExecutor):
    def __init__(self, context: Any) -> None:
        self.services = context.ServiceManager

    def trigger(self, item: str) -> None:
        desktop = self.services.createInstance("com.sun.star.frame.Desktop")
        window = desktop.CurrentFrame.ContainerWindow
        boxes = Boxes(self.services, window, SETTINGS["labels"][item])
        try:
            if item == "report":
                make_report(desktop, boxes, WORKER)
            else:
                boxes.tell(reconnect(desktop.CurrentComponent, FUNCTIONS))
        except Exception as error:  # which LibreOffice would pass over in silence
            boxes.tell(f"{error}.")


g_ImplementationHelper = unohelper.ImplementationHelper()
g_ImplementationHelper.addImplementation(
    Functions, SETTINGS["service"], ("com.sun.star.sheet.AddIn", SETTINGS["service"])
)
g_ImplementationHelper.addImplementation(Menu, SETTINGS["menu"], (SETTINGS["menu"],))
