"""Every argument that a worksheet function can have: its help, and how an option is read."""

import math
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..analysis.analysis import Settings
from ..analysis.family_choice import usual_family
from ..core.families import (
    ALL_FAMILIES,
    OTHER_NAMES,
    Binomial,
    Family,
    Logistic,
    Quantile,
)
from ..core.inference.methods import METHODS, why_unsuitable
from ..core.inference.resampling import DEFAULT_SEED
from ..option_names import leave_out
from ..tables.cells import MOST_COLUMNS, Cells, read_grid, read_list, single_cell
from ..tables.errors import NUM, VALUE, CellError, error_code
from ..tables.outcomes import is_yes_no
from ..tables.reading import IDS, read_table
from ..tables.spelling import is_blank, number
from ..tables.table import Table

MOST_ITERATIONS = 10_000
MOST_RESAMPLES = 100_000
MOST_FAMILIES = 20

# On a y of two values, each of these means binomial. None is a family that was left empty.
YES_NO_NAMES = (None, Logistic.name, Binomial.name)


@dataclass(frozen=True)
class Argument:
    help: str
    read: Callable[[Any, str], Any] | None = None  # None for a range, which is passed on as it is
    blank_is_data: bool = False  # a single blank cell is then a row to skip, not an omission

    def value(self, cells: Cells, name: str) -> Any:
        """What the function receives. None means that the argument was left empty."""
        if not self.blank_is_data and _is_one_blank(cells):
            return None
        if self.read is None:
            return [[None]] if cells is None else cells
        grid = read_grid(cells, name)
        if (size := grid.height * grid.width) != 1:
            raise CellError(VALUE, f"{name} must be one value, not a range of {size}")
        return None if is_blank(grid.cell(0, 0)) else self.read(grid.cell(0, 0), name)


def _is_one_blank(cells: Cells) -> bool:
    cell = single_cell(cells)
    return cell is None or (isinstance(cell, str) and not cell.strip())


def _any_number(cell: Any, name: str) -> float:
    value = number(cell)
    if not math.isfinite(value):
        raise CellError(VALUE, f'{name} must be a number, not "{cell}"')
    return value


def _switch(cell: Any, name: str) -> bool:
    word = str(cell).strip().upper()
    if word in ("TRUE", "FALSE"):
        return word == "TRUE"
    if not math.isfinite(number(cell)):
        raise CellError(VALUE, f'{name} must be TRUE or FALSE, not "{cell}"')
    return number(cell) != 0


def _whole(cell: Any, name: str, low: int, high: int) -> int:
    value = _any_number(cell, name)
    if not (low <= value <= high and value.is_integer()):
        raise CellError(NUM, f"{name} must be a whole number from {low} to {high:,}, not {value:g}")
    return int(value)


def within(
    cell: Any, name: str, low: float = 0, high: float = math.inf, ends_allowed: bool = False
) -> float:
    value = _any_number(cell, name)
    if low < value < high or (ends_allowed and value in (low, high)):
        return value
    allowed = f"above {low:g}" + (f" and below {high:g}" if high < math.inf else "")
    if ends_allowed:
        allowed = f"from {low:g} to {high:g}"
    raise CellError(NUM, f"{name} must be {allowed}, not {value:g}")


def _one_of(cell: Any, name: str, words: Collection[str], synonyms: dict[str, str]) -> str:
    word = str(cell).strip().lower()
    word = synonyms.get(word, word)
    if word not in words:
        raise CellError(VALUE, f'{name} must be one of {", ".join(words)}, not "{cell}"')
    return word


_family_name = partial(_one_of, words=ALL_FAMILIES, synonyms=OTHER_NAMES)


def _interval(cell: Any, name: str) -> str:
    word = str(cell).strip().lower()
    if word not in ("new", "fit"):
        raise CellError(VALUE, f'{name} must be "new" or "fit", not "{cell}"')
    return word


def read_taus(cells: Cells) -> list[float]:
    taus = read_list(cells, "tau")
    taus.refuse(~np.isfinite(taus.values))
    if not 0 < len(taus.values) <= MOST_COLUMNS:
        raise CellError(NUM, f"tau has {len(taus.values):,} values; give 1 to {MOST_COLUMNS:,}")
    return [within(value, "tau", high=1) for value in taus.values[:, 0].tolist()]


def read_params(cells: Cells, family: str | None) -> list[float | None]:
    """One number or None, or for the family quantile several."""
    if family == Quantile.name and cells is not None and read_grid(cells, "param").values.size > 1:
        return [*read_taus(cells)]
    return [option("param", cells)]


def read_families(cells: Cells) -> list[tuple[str, float | None]]:
    """Names in cells or between commas. A number after a name is its param: "quantile 0.9"."""
    grid = read_grid(cells, "families")
    filled = np.argwhere(~np.isnan(grid.values))[: MOST_FAMILIES + 1].tolist()
    for row, column in filled:
        if error_code(grid.cell(row, column)):
            raise grid.complaint(row, column)
    text = ",".join(str(grid.cell(row, column)) for row, column in filled)
    entries = [entry.strip() for entry in re.split("[,;]", text) if entry.strip()]
    if not 0 < len(entries) <= MOST_FAMILIES:
        raise CellError(VALUE, f"families must name from 1 to {MOST_FAMILIES} families")
    families = []
    for entry in entries:
        name, _, param = entry.partition(" ")
        families.append((_family_name(name, "each family"), option("param", param)))
    return families


def option(name: str, cells: Cells, default: Any = None) -> Any:
    """An option given some other way than in a formula, read by the same rules."""
    value = ARGUMENTS[name].value(cells, name)
    return default if value is None else value


def make_family(name: str, param: float | None = None, sigma: float | None = None) -> Family:
    kind = ALL_FAMILIES[name]
    if param is None:
        return kind(sigma=sigma)
    takes = kind.takes
    if takes is None:
        raise CellError(VALUE, f"the family {name} has no param; {leave_out('param')}")
    return kind(within(param, takes.name, takes.low, takes.high, takes.ends_allowed), sigma)


def make_settings(
    family: Family, errors: str | None, nboots: int | None = None, seed: int = DEFAULT_SEED
) -> Settings:
    if reason := why_unsuitable(family, errors, nboots):
        raise CellError(VALUE, reason)
    return Settings(family, resamples=nboots, seed=seed, errors=errors)


def table_and_family(
    Rx: Cells,
    Ry: Cells,
    name: str | None,
    param: float | None = None,
    con: bool = True,
    Rw: Cells = None,
    Rid: Cells = None,
    id_label: str = IDS,
) -> tuple[Table, Family]:
    """These go together, since a yes/no y has its own default family."""
    table = read_table(Rx, Ry, Rw, con, Rid, name in YES_NO_NAMES, id_label, name == Binomial.name)
    return table, family_for(table, name, param)


def family_for(table: Table, name: str | None, param: float | None = None) -> Family:
    """For a table that has been read already, as from a file."""
    if name == Logistic.name and is_yes_no(table):
        name = Binomial.name
    return make_family(name or usual_family(table), param)


# A function that has only one of Rx and Ry takes no model and no category.
HELP_ALONE = {
    "Rx": "The predictors, one column of numbers each, with or without headings.",
    "Ry": "The values, in one column or one row. Blanks are skipped.",
}

ARGUMENTS = {
    "Rx": Argument(
        "The predictors, one column each, with or without headings; or a whole table with its "
        "headings, if Ry is a model. Under a heading, a column of text is a category."
    ),
    "Ry": Argument(
        'The values to explain, in one column; or a model, such as "LN(Price) ~ Area + Region". '
        "Rows with a blank are skipped."
    ),
    "Rw": Argument(
        "Case weights, 0 or more, one for each row. A weight of 2 doubles a row's say in the "
        "fit, but it is still one row; for repeated rows, use COUNT in a model. With a model, it "
        "may be a heading."
    ),
    "Rid": Argument("What each row is called: a column, or with a model a heading."),
    "Rgroup": Argument(
        "Each row's group: a column, or with a model a heading. Letter case matters only if you "
        "write the heading as EXACT(Genotype)."
    ),
    "R1": Argument("The range to put on the left.", blank_is_data=True),
    "R2": Argument("The range to put on the right.", blank_is_data=True),
    "Rx0": Argument(
        "The predictors' values to predict for, one row for each prediction.", blank_is_data=True
    ),
    "Rc": Argument(
        "The coefficients, intercept first if any: a column, a row, a WRegCoeff block, or three "
        "or more columns, which give a column of predictions each."
    ),
    "Re": Argument("Standardised residuals: residual divided by scale.", blank_is_data=True),
    "tau": Argument("The quantile, above 0 and below 1, or a range of them. 0.5 is LAD."),
    "cell": Argument("The cell that shows the error, so that this formula is calculated after it."),
    "con": Argument("TRUE if the fit has an intercept; FALSE if it has none.", _switch),
    "se": Argument("TRUE adds a column of standard errors; FALSE leaves it out.", _switch),
    "iter": Argument(
        "Stop after exactly this many passes, from 0 to 10,000.",
        partial(_whole, low=0, high=MOST_ITERATIONS),
    ),
    "nboots": Argument(
        "Asks for bootstrap standard errors, from this many resamples: 2 to 100,000. Empty takes "
        "a formula, or 500 resamples where the bootstrap is asked for by name.",
        partial(_whole, low=2, high=MOST_RESAMPLES),
    ),
    "errors": Argument(
        "The method for standard errors: classical (ols, huber, bisquare, mm, binomial, poisson); "
        "hc1, hc3 or newey-west (not for quantiles); cr1 (clusters); nid or ker (lad, quantile); "
        "bootstrap; or independent. Empty takes the default.",
        partial(_one_of, words=METHODS, synonyms={}),
    ),
    "seed": Argument(
        "A whole number that fixes the resamples. The same seed gives the same result.",
        partial(_whole, low=0, high=2**53),
    ),
    "p": Argument("The power of the loss, from 1 (LAD) to 2 (least squares).", _any_number),
    "family": Argument(
        f"One of {', '.join(ALL_FAMILIES)}. Left empty, a regression takes binomial for a "
        "y of two values, poisson with EXPOSURE or a y that is mostly 0, and otherwise lad.",
        _family_name,
    ),
    "param": Argument(
        "The family's number: tau (quantile), p (lp), the tuning constant (huber, bisquare, mm) "
        "or the degrees of freedom (t). Empty takes the usual value. For binomial and poisson, "
        "1.345 resists outliers.",
        _any_number,
    ),
    "families": Argument(
        'The families to compare, in cells or between commas: "lad, huber, quantile 0.9". Empty '
        "takes ols, lad, huber and mm; for a yes/no y, three binomial fits and ols; "
        "with EXPOSURE or a y that is mostly 0, four poisson fits."
    ),
    "level": Argument("The share that a range should cover: 0.8 is 80%.", partial(within, high=1)),
    "interval": Argument(
        '"new" gives the range for a new observation, "fit" that for the fitted value.', _interval
    ),
    "j": Argument("The predictor's number, counted from 1.", partial(_whole, low=1, high=256)),
    "alpha": Argument("0.05 gives 95% intervals.", partial(within, high=1)),
    "sigma": Argument("A scale to hold fixed. Empty estimates it.", within),
    "start": Argument("The location to start from. Empty takes the median.", _any_number),
}
