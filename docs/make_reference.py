"""Write functions.md from the declarations: python -m docs.make_reference"""

from pathlib import Path

from irls_xl.books.kit.data import PRICES
from irls_xl.books.reference import example_result
from irls_xl.sheet.arguments import ARGUMENTS
from irls_xl.sheet.declare import DECLARATIONS, Declaration, Rows

PAGE = Path(__file__).with_name("functions.md")
INTRODUCTION = """# Worksheet functions

<!-- Written by make_reference.py from the declarations. Edit those, not this page. -->

The first four functions are all that LAD by IRLS needs. The examples share
[one table](#the-examples-data).

There are n rows and m coefficients: the intercept, unless `con` is FALSE, and then one for each
predictor. An [argument](#arguments) in [brackets] may be left out or left empty, also in the
middle: `LADRegCoeff(X, Y, , 25)`. See also [cells and errors](cells.md), [models](models.md) and
[reading a report](report.md).
"""
ABOUT_ARGUMENTS = """## Arguments

A name means the same in every function. Models and categories need both `Rx` and `Ry`, so `DESIGN`,
`LEVERAGE`, `VIF`, `WVIF` and `IRLSLocation` take only numbers.

| Argument | Meaning |
|---|---|
"""
ABOUT_DATA = """## The examples' data

The headings are in A3:C3 and the numbers in A4:C14. It comes from Charles Zaiontz's "LAD regression
using IRLS" at real-statistics.com. It has no outlier, so `IRLSOutliers` is given 550 for 55.
"""


def aligned(rows: Rows) -> str:
    """As in a sheet, a sentence runs on to the right and does not widen its column."""
    texts = [[c if isinstance(c, str) else _short(c) for c in row] for row in rows]
    widths = [
        max((len(text) for text in column if not text.endswith(".")), default=0)
        for column in zip(*texts, strict=True)
    ]
    return "".join("  ".join(map(str.rjust, row, widths)).rstrip() + "\n" for row in texts)


def _short(number: float) -> str:
    """Fewer digits of a tiny number, whose last ones differ between machines."""
    return f"{number:.5g}" if abs(number) > 1e-4 else f"{number + 0:.2g}"


def section(declaration: Declaration) -> str:
    given = [f"`{p.name}` = {p.default_text}" for p in declaration.parameters if p.default_text]
    defaults = f" By default, {', '.join(given)}." if given else ""
    result = "" if declaration.name == "IRLSLastError" else aligned(example_result(declaration))
    return (
        f"## {declaration.name}\n\n`{declaration.usage}` returns {declaration.shape}.{defaults}\n\n"
        f"{declaration.help}\n\n```\n{declaration.formula}\n{result}```\n"
    )


def page() -> str:
    links = " · ".join(f"[{name}](#{name.lower()})" for name in DECLARATIONS)
    names = sorted(ARGUMENTS, key=lambda name: (not name.startswith("R"), name))  # ranges first
    arguments = "".join(f"| `{name}` | {ARGUMENTS[name].meaning} |\n" for name in names)
    data = aligned([[*PRICES.names], *PRICES.values.tolist()])
    parts = [
        INTRODUCTION,
        f"{links}\n",
        *map(section, DECLARATIONS.values()),
        ABOUT_DATA,
        f"```\n{data}```\n",
        ABOUT_ARGUMENTS + arguments,
    ]
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
