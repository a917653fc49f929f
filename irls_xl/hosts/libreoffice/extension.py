"""Build irls_xl.oxt from the declarations. It names the Python that builds it as its worker."""

import json
import sys
from pathlib import Path

from ... import __version__
from ...saving import zipped
from ...sheet.declare import DECLARATIONS
from .. import RECONNECT_LABEL, REPORT_LABEL
from . import shim

FILE_NAME = "irls_xl.oxt"
IDENTIFIER = "org.irlsxl.addin"
SERVICE = "org.irlsxl.Functions"  # stored in every .ods that uses a function: never change it
MENU = "org.irlsxl.Menu"
LABELS = {"report": REPORT_LABEL, "reconnect": RECONNECT_LABEL}
RANGE = "sequence< sequence< any > >"  # a matrix of doubles would turn text into 0

KNOWN_TYPES = """module com { module sun { module star {
  module uno { interface XInterface; };
  module beans { interface XPropertySet; };
}; }; };
"""
MANIFEST = """<?xml version="1.0" encoding="UTF-8"?>
<m:manifest xmlns:m="http://openoffice.org/2001/manifest">
 <m:file-entry m:full-path="functions.idl"
  m:media-type="application/vnd.sun.star.uno-typelibrary;type=RDB"/>
 <m:file-entry m:full-path="functions.components"
  m:media-type="application/vnd.sun.star.uno-components"/>
 <m:file-entry m:full-path="Addons.xcu"
  m:media-type="application/vnd.sun.star.configuration-data"/>
</m:manifest>
"""
# Listed here, the component need not be loaded at install time, which fails in a shared install.
COMPONENTS = f"""<?xml version="1.0" encoding="UTF-8"?>
<components xmlns="http://openoffice.org/2010/uno-components">
 <component loader="com.sun.star.loader.Python" uri="./component.py">
  <implementation name="{SERVICE}">
   <service name="com.sun.star.sheet.AddIn"/>
   <service name="{SERVICE}"/>
  </implementation>
  <implementation name="{MENU}"><service name="{MENU}"/></implementation>
 </component>
</components>
"""
DESCRIPTION = f"""<?xml version="1.0" encoding="UTF-8"?>
<description xmlns="http://openoffice.org/extensions/description/2006"
 xmlns:xlink="http://www.w3.org/1999/xlink">
 <identifier value="{IDENTIFIER}"/>
 <version value="{__version__}"/>
 <display-name><name lang="en">irls_xl: LAD and robust regression</name></display-name>
 <extension-description><src lang="en" xlink:href="description.txt"/></extension-description>
</description>
"""
# They go into the Data menu after Statistics, in the order of the names of their nodes.
MENU_ITEMS = f"""<?xml version="1.0" encoding="UTF-8"?>
<oor:component-data xmlns:oor="http://openoffice.org/2001/registry"
 oor:name="Addons" oor:package="org.openoffice.Office">
<node oor:name="AddonUI"><node oor:name="OfficeMenuBarMerging">
<node oor:name="{IDENTIFIER}" oor:op="replace"><node oor:name="data" oor:op="replace">
<prop oor:name="MergePoint"><value>.uno:DataMenu\\.uno:StatisticsMenu</value></prop>
<prop oor:name="MergeCommand"><value>AddAfter</value></prop>
<prop oor:name="MergeFallback"><value>AddPath</value></prop>
<prop oor:name="MergeContext"><value>com.sun.star.sheet.SpreadsheetDocument</value></prop>
<node oor:name="MenuItems"><node oor:name="item1" oor:op="replace">
<prop oor:name="URL"><value>service:{MENU}?report</value></prop>
<prop oor:name="Title"><value xml:lang="en-US">{REPORT_LABEL}...</value></prop>
</node><node oor:name="item2" oor:op="replace">
<prop oor:name="URL"><value>service:{MENU}?reconnect</value></prop>
<prop oor:name="Title"><value xml:lang="en-US">{RECONNECT_LABEL}</value></prop>
</node></node>
</node></node></node></node></oor:component-data>
"""


def build() -> dict[str, bytes]:
    sources = Path(shim.__file__).parent
    members: dict[str, bytes | str] = {
        "META-INF/manifest.xml": MANIFEST,
        "description.xml": DESCRIPTION,
        "description.txt": f"Worker: {json.dumps(sys.executable)}",  # `doctor` reads this back
        "functions.idl": _interface(),
        "functions.components": COMPONENTS,
        "Addons.xcu": MENU_ITEMS,
        "settings.json": _settings(),
        "component.py": (sources / "component.py").read_bytes(),
    }
    for path in sorted(sources.glob("*.py")):
        if path.name != "component.py":
            members[f"pythonpath/irls_xl_shim/{path.name}"] = path.read_bytes()
    return {FILE_NAME: zipped(members)}


def _settings() -> str:
    """The component tells Calc the functions' names and help from these."""
    functions = {
        name: {
            "help": declaration.help,
            "explains": declaration.explains,
            "parameters": [{"name": p.name, "help": p.help} for p in declaration.parameters],
        }
        for name, declaration in DECLARATIONS.items()
    }
    names = {"service": SERVICE, "menu": MENU, "labels": LABELS}
    return json.dumps({"python": sys.executable, **names, "functions": functions})


def _interface() -> str:
    """LibreOffice reads this source as a type library. Only `any` can be left out of a call."""
    methods = ""
    for name, declaration in DECLARATIONS.items():
        given = [f"[in] {'any' if p.optional else RANGE} {p.name}" for p in declaration.parameters]
        parameters = ", ".join(["[in] com::sun::star::beans::XPropertySet document", *given])
        methods += f"  {RANGE} {name}({parameters});\n"
    interface = f"interface XFunctions {{\n{methods}}};"
    return f"{KNOWN_TYPES}module org {{ module irlsxl {{ {interface} }}; }};"
