"""Typical arguments for every worksheet function, on data of any size."""

from typing import Any

import numpy as np

from irls_xl.books.reference import example_arguments
from irls_xl.core.basics import Array
from irls_xl.sheet.declare import DECLARATIONS

OPTIONS = {"p": 1.5, "tau": 0.75}
GROUPS = 10
Ranges = dict[str, Any]


def ranges_of(x: Array, y: Array) -> Ranges:
    """By the name of the argument."""
    rows = np.arange(len(y), dtype=float)[:, None]
    headings = np.array([*(f"x{j + 1}" for j in range(x.shape[1])), "y"], object)
    return {
        **dict.fromkeys(["Rx", "Rx0", "R1"], x),
        **dict.fromkeys(["Ry", "Re", "R2"], y[:, None]),
        "Rw": 1 + rows % 3,
        "Rgroup": rows % min(GROUPS, len(y) // 5),
        "Rc": np.ones((x.shape[1] + 1, 1)),
        "table": np.vstack([headings, np.column_stack([x, y])]),
    }


def arguments(name: str, ranges: Ranges) -> list[Any]:
    """The required arguments, and a typical power or quantile. None leaves one out."""
    if name == "IRLSSuggest":  # it alone takes nothing but a table and a heading
        return [ranges["table"], "y"]
    declaration = DECLARATIONS[name]
    given: list[Any] = []
    for place, parameter in enumerate(declaration.parameters):
        if parameter.name in OPTIONS:
            given.append(OPTIONS[parameter.name])
        elif parameter.optional:
            given.append(None)
        elif parameter.name in ranges:
            given.append(ranges[parameter.name])
        else:
            given.append(example_arguments(declaration)[place])
    while given and given[-1] is None:
        given.pop()
    return given
