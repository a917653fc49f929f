"""Build irls_xl.xlam, without Excel, from the declarations and the installed xlwings' version."""

import re
import tempfile
import zipfile
from importlib import metadata, resources
from pathlib import Path
from xml.sax.saxutils import escape

from pyopenvba import ExcelFile

from ...saving import zipped
from ...sheet.declare import DECLARATIONS, Declaration
from .. import REPORT_LABEL
from ..packing import MANY_CELLS, OFFSET_OF_1904

FILE_NAME = "irls_xl.xlam"
HOME = ".irls_xl"  # in the user's profile: the settings, the DLLs and the private Python
SETTINGS = "irls_xl.conf"
SERVER_MODULE = "irls_xl.hosts.excel.served"
# Users' .xlsm files hold that name and this command, so both must keep working.
# -E and -P keep PYTHONPATH and the current folder, which may be a stranger's, off the import path.
# The DLL fills in $(CLSID).
SERVER_ARGUMENTS = "-E -P -m irls_xl.hosts.excel.server $(CLSID)"
KEYWORD = {True: "Optional ", False: ""}  # before a parameter, by whether it is optional
STATISTICAL = 4  # the function wizard's category

RIBBON_PART = "customUI/customUI14.xml"
RIBBON = f"""<customUI xmlns="http://schemas.microsoft.com/office/2009/07/customui">
<ribbon><tabs><tab idMso="TabData"><group id="irls_xl" label="irls_xl">
<button id="irls_xl_report" label="{REPORT_LABEL}" size="large" imageMso="ChartTrendline"
 onAction="IrlsXlReport"
 supertip="Explain the selected column by the others in its table, and open a report."/>
</group></tab></tabs></ribbon>
</customUI>
"""
RIBBON_RELATIONSHIP = (
    f'<Relationship Id="ribbon" Target="{RIBBON_PART}" '
    'Type="http://schemas.microsoft.com/office/2007/relationships/ui/extensibility"/>'
)


def dll_name(bits: int, version: str | None = None) -> str:
    return f"xlwings{bits}-{version or metadata.version('xlwings')}.dll"


def build() -> dict[str, bytes]:
    return {FILE_NAME: zipped(addin_parts())}


def addin_parts() -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, FILE_NAME)
        with ExcelFile.create_new(path) as book:
            project = book.vba_project()
            for name, source in modules().items():
                project.add_module(name, source.replace("\n", "\r\n"))
            book.set_module("ThisWorkbook", _template("relink.bas").replace("\n", "\r\n"))
            project.delete_module("Module1")
            book.save()
        with zipfile.ZipFile(path) as archive:
            parts = {name: archive.read(name) for name in archive.namelist()}
    workbook = parts["xl/workbook.xml"].replace(b"<extLst>", b"<extLst>" + _argument_help(), 1)
    author = re.sub(rb"(creator>|lastModifiedBy>)[^<]+", rb"\1irls_xl", parts["docProps/core.xml"])
    end = b"</Relationships>"
    return parts | {
        "xl/workbook.xml": workbook,
        "docProps/core.xml": author,
        "_rels/.rels": parts["_rels/.rels"].replace(end, RIBBON_RELATIONSHIP.encode() + end),
        RIBBON_PART: RIBBON.encode(),
    }


def modules() -> dict[str, str]:
    """The VBA source of each standard module."""
    wrappers = "".join(map(_wrapper, DECLARATIONS.values()))
    return {
        "irls_xl_launcher": _template("launcher.bas"),
        "irls_xl_ranges": _template("ranges.bas"),
        "irls_xl_functions": _template("wrappers.bas") + wrappers,
        "irls_xl_button": _template("button.bas"),
    }


def _template(name: str) -> str:
    values = {
        "dll64": dll_name(64),
        "dll32": dll_name(32),
        "file_name": FILE_NAME,
        "home": HOME,
        "many_cells": str(MANY_CELLS),
        "offset_of_1904": str(OFFSET_OF_1904),
        "report_title": REPORT_LABEL,
        "settings": SETTINGS,
        "server_module": SERVER_MODULE,
        "server_arguments": SERVER_ARGUMENTS,
    }
    source = resources.files(__package__).joinpath(name).read_text(encoding="ascii")
    return re.sub(r"@(\w+)@", lambda match: values[match[1]], source)


def _wrapper(declaration: Declaration) -> str:
    name, parameters = declaration.name, declaration.parameters
    declared = ", ".join(f"{KEYWORD[p.optional]}{p.name} As Variant" for p in parameters)
    passed = ", ".join(p.name for p in parameters)
    required = sum(not p.optional for p in parameters)
    description = declaration.help.replace('"', '""')
    return f"""
Public Function {name}({declared}) As Variant
Attribute {name}.VB_Description = "{description}"
Attribute {name}.VB_ProcData.VB_Invoke_Func = " \\n{STATISTICAL}"
    {name} = CallPython("{name}", Array({passed}), {required}, {declaration.explains})
End Function
"""


def _argument_help() -> bytes:
    """The wizard's help for each argument, in the form that Excel itself saves."""
    names = ""
    for name, declaration in sorted(DECLARATIONS.items(), key=lambda item: item[0].lower()):
        helps = "".join(
            f'<x14:argumentDescription index="{index}">{escape(p.help)}</x14:argumentDescription>'
            for index, p in enumerate(declaration.parameters)
        )
        names += (
            f'<x14:definedName name="{name}">'
            f'<x14:argumentDescriptions count="{len(declaration.parameters)}">{helps}'
            "</x14:argumentDescriptions></x14:definedName>"
        )
    return (
        '<ext uri="{8193D73E-4604-4355-AFF4-8A2333D13BE4}" '
        'xmlns:x14="http://schemas.microsoft.com/office/spreadsheetml/2009/9/main">'
        f"<x14:definedNames>{names}</x14:definedNames></ext>"
    ).encode()
