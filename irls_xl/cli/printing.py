"""Tables for a terminal."""

import math
from collections.abc import Sequence
from typing import Any


def shown(value: Any) -> str:
    if isinstance(value, float):
        if 1e5 <= abs(value) < 1e12:  # a price is easier to read as 1247454 than as 1.24745e+06
            return f"{value:.0f}"
        return f"{value:.6g}" if math.isfinite(value) else "n/a"
    return str(value).removesuffix(" 00:00:00")


def print_table(lines: Sequence[Sequence[Any]]) -> None:
    """The first column and any remarks to the left, the others to the right."""
    texts = [list(map(shown, line)) for line in lines]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    if texts[0][-1] == "remark":
        widths[-1] = 0
    for label, *cells in texts:
        right = (cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True))
        print("  ".join([label.ljust(widths[0]), *right]).rstrip())
