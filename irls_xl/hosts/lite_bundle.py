"""Build the one main.py that xlwings Lite needs, with the package's own source inside it."""

import base64
import bz2
import json
from pathlib import Path

from .. import __version__
from ..sheet.declare import DECLARATIONS, Declaration

PACKAGE = Path(__file__).parents[1]
CARRIED = ["__init__.py", "option_names.py", "hosts/__init__.py", "hosts/lite.py"]
CARRIED += [f"{part}/**/*.py" for part in ("core", "tables", "analysis", "sheet")]
REQUIREMENTS = "# irls_xl needs these in the requirements.txt tab of xlwings Lite.\nnumpy\nscipy\n"

MAIN = '''"""irls_xl {version} for xlwings Lite. Paste all of this into main.py. Do not edit it."""
# ruff: noqa
# fmt: off

import base64
import bz2
import importlib
import json
import sys
import tempfile
from pathlib import Path

from xlwings import arg, func

# The source files of irls_xl, compressed because Lite keeps all of this file in one setting.
PACKED = """
{packed}"""
SOURCES = json.loads(bz2.decompress(base64.b64decode(PACKED)))

# Lite runs this file again after each edit, so forget any copy that is already loaded.
for loaded in [name for name in sys.modules if name.partition(".")[0] == "irls_xl"]:
    del sys.modules[loaded]
folder = tempfile.TemporaryDirectory()
for name, source in SOURCES.items():
    Path(folder.name, name).parent.mkdir(parents=True, exist_ok=True)
    Path(folder.name, name).write_text(source, encoding="utf-8")
sys.path.insert(0, folder.name)
answer = importlib.import_module("irls_xl.hosts.lite").answer
sys.path.remove(folder.name)
{functions}'''

FUNCTION = """

@func(name={name!r})
{decorators}def {name}({declared}):
    {help!r}
    return answer({name!r}, [{passed}])
"""
# Without err_to_str an error cell would arrive as a blank, and its row be skipped.
ARGUMENT = "@arg({name!r}, ndim=2, err_to_str=True, doc={help!r})\n"


def is_ours(path: Path) -> bool:
    return path.read_bytes().startswith((b'"""irls_xl ', b"# irls_xl "))


def build() -> dict[str, bytes]:
    sources = {
        path.relative_to(PACKAGE.parent).as_posix(): path.read_text(encoding="utf-8")
        for pattern in CARRIED
        for path in PACKAGE.glob(pattern)
    }
    compressed = bz2.compress(json.dumps(sources, sort_keys=True).encode())
    main = MAIN.format(
        version=__version__,
        packed=base64.encodebytes(compressed).decode(),
        functions="".join(map(_function, DECLARATIONS.values())),
    )
    return {"main.py": main.encode(), "requirements.txt": REQUIREMENTS.encode()}


def _function(declaration: Declaration) -> str:
    """Written out in main.py, so that Lite finds it there however it looks for functions."""
    parameters = declaration.parameters
    return FUNCTION.format(
        name=declaration.name,
        help=declaration.help,
        decorators="".join(ARGUMENT.format(name=p.name, help=p.help) for p in parameters),
        declared=", ".join(f"{p.name}=None" if p.optional else p.name for p in parameters),
        passed=", ".join(p.name for p in parameters),
    )
