"""Regression that outliers cannot drag, as worksheet functions and from Python."""
# ruff: noqa: F401, F403

from typing import TYPE_CHECKING, Any

from .sheet.declare import DECLARATIONS
from .tables.errors import CellError

# Loading these declares the functions, in the order in which every list shows them.
from .sheet.functions import real_statistics, own  # isort: skip

globals().update({name: declared.for_python for name, declared in DECLARATIONS.items()})

if TYPE_CHECKING:  # editors and type checkers do not run the line above
    from .frames import fit
    from .sheet.functions.own import *
    from .sheet.functions.real_statistics import *

__version__ = "0.4.0"
__all__ = ["CellError", "fit", *DECLARATIONS]


def __getattr__(name: str) -> Any:
    if name != "fit":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .frames import fit  # loads pandas, which a worksheet function should not wait for

    return fit
