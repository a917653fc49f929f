"""Every argument that a worksheet function can have: its help, and how an option is read."""
# ruff: noqa: RUF009  # `_argument` makes a field, which ruff cannot see

import math
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any

import numpy as np

from ..analysis.analysis import Analysis, Settings
from ..analysis.cache import analysis_of
from ..analysis.suggestion import usual_family
from ..core.families import ALL_FAMILIES, OTHER_NAMES, Binomial, Family, Logistic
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
    name: str
    meaning: str
    read: Callable[[Any, str], Any] | None  # None for a range, which is passed on as it is
    default: Any
    blank_is_data: bool  # a single blank cell is then a row to skip, not an omission
    optional: bool = True

    @property
    def default_text(self) -> str:
        """The default as a formula would spell it; "" where it is simply empty."""
        if isinstance(self.default, bool):
            return str(self.default).upper()
        if isinstance(self.default, str):
            return f'"{self.default}"'
        return "" if self.default is None else f"{self.default:g}"

    @property
    def help(self) -> str:
        return self.meaning + (f" Default {self.default_text}." if self.default_text else "")

    def value(self, cells: Cells) -> Any:
        """What the function receives. An argument that was left empty takes its default."""
        if self.blank_is_data:
            return [[None]] if cells is None else cells
        cell = single_cell(cells)
        if cell is not None and not (isinstance(cell, str) and is_blank(cell)):
            if self.read is None:
                return cells
            grid = read_grid(cells, self.name)
            if (size := grid.height * grid.width) != 1:
                raise CellError(VALUE, f"{self.name} must be one value, not a range of {size}")
            if not is_blank(grid.cell(0, 0)):
                return self.read(grid.cell(0, 0), self.name)
        if not self.optional:
            raise CellError(VALUE, f"{self.name} is empty, but it is required")
        return self.default


def _argument(meaning: str, read: Any = None, default: Any = None, blank: bool = False) -> Any:
    """A field of Arguments. With `blank`, one blank cell is data."""
    return field(default=default, metadata={"argument": (meaning, read, default, blank)})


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


def read_taus(cells: Cells) -> list[float]:
    taus = read_list(cells, "tau")
    taus.refuse(~np.isfinite(taus.values))
    if not 0 < len(taus.values) <= MOST_COLUMNS:
        raise CellError(NUM, f"tau has {len(taus.values):,} values; give 1 to {MOST_COLUMNS:,}")
    return [within(value, "tau", high=1) for value in taus.values[:, 0].tolist()]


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


def option(name: str, cells: Cells) -> Any:
    """An option given some other way than in a formula, read by the same rules."""
    return ARGUMENTS[name].value(cells)


def make_family(name: str, param: float | None = None, sigma: float | None = None) -> Family:
    kind = ALL_FAMILIES[name]
    if param is None:
        return kind(sigma=sigma)
    takes = kind.takes
    if takes is None:
        raise CellError(VALUE, f"the family {name} has no param; {leave_out('param')}")
    return kind(within(param, takes.name, takes.low, takes.high, takes.ends_allowed), sigma)


def family_for(table: Table, name: str | None, param: float | None = None) -> Family:
    """A yes/no y has its own default family."""
    if name == Logistic.name and is_yes_no(table):
        name = Binomial.name
    return make_family(name or usual_family(table), param)


# A function that has only one of Rx and Ry takes no model and no category.
HELP_ALONE = {
    "Rx": "The predictors, one column of numbers each, with or without headings.",
    "Ry": "The values, in one column or one row. Blanks are skipped.",
}


@dataclass(frozen=True)
class Arguments:
    """Those of one call, read and checked. One that the function does not take has its default."""

    Rx: Cells = _argument(
        "The predictors, one column each, with or without headings; or a whole table with its "
        "headings, if Ry is a model. Under a heading, a column of text is a category."
    )
    Ry: Cells = _argument(
        'The values to explain, in one column; or a model, such as "LN(Price) ~ Area + Region". '
        "Rows with a blank are skipped."
    )
    Rw: Cells = _argument(
        "Case weights, 0 or more, one for each row. A weight of 2 doubles a row's say in the "
        "fit, but it is still one row; for repeated rows, use COUNT in a model. With a model, it "
        "may be a heading."
    )
    Rid: Cells = _argument("What each row is called: a column, or with a model a heading.")
    Rgroup: Cells = _argument(
        "Each row's group: a column, or with a model a heading. Letter case matters only if you "
        "write the heading as EXACT(Genotype)."
    )
    R1: Cells = _argument("The range to put on the left.", blank=True)
    R2: Cells = _argument("The range to put on the right.", blank=True)
    Rx0: Cells = _argument(
        "The predictors' values to predict for, one row for each prediction.", blank=True
    )
    Rc: Cells = _argument(
        "The coefficients, intercept first if any: a column, a row, a WRegCoeff block, or three "
        "or more columns, which give a column of predictions each."
    )
    Re: Cells = _argument("Standardised residuals: residual divided by scale.", blank=True)
    tau: Cells = _argument("The quantile, above 0 and below 1, or a range of them. 0.5 is LAD.")
    cell: Cells = _argument(
        "The cell that shows the error, so that this formula is calculated after it."
    )
    con: bool = _argument(
        "TRUE if the fit has an intercept; FALSE if it has none.", _switch, default=True
    )
    se: bool = _argument(
        "TRUE adds a column of standard errors; FALSE leaves it out.", _switch, default=True
    )
    iter: int | None = _argument(
        "Stop after exactly this many passes, from 0 to 10,000.",
        partial(_whole, low=0, high=MOST_ITERATIONS),
    )
    nboots: int | None = _argument(
        "Asks for bootstrap standard errors, from this many resamples: 2 to 100,000. Empty takes "
        "a formula, or 500 resamples where the bootstrap is asked for by name.",
        partial(_whole, low=2, high=MOST_RESAMPLES),
    )
    errors: str | None = _argument(
        "The method for standard errors: classical (ols, huber, bisquare, mm, binomial, poisson); "
        "hc1, hc3 or newey-west (not for quantiles); cr1 (clusters); nid or ker (lad, quantile); "
        "bootstrap; or independent. Empty takes the default.",
        partial(_one_of, words=METHODS, synonyms={}),
    )
    seed: int = _argument(
        "A whole number that fixes the resamples. The same seed gives the same result.",
        partial(_whole, low=0, high=2**53),
        default=DEFAULT_SEED,
    )
    p: float = _argument(
        "The power of the loss, from 1 (LAD) to 2 (least squares).", _any_number, default=1
    )
    family: str | None = _argument(
        f"One of {', '.join(ALL_FAMILIES)}. Left empty, a regression takes binomial for a "
        "y of two values, poisson with EXPOSURE or a y that is mostly 0, and otherwise lad.",
        _family_name,
    )
    param: float | None = _argument(
        "The family's number: tau (quantile), p (lp), the tuning constant (huber, bisquare, mm) "
        "or the degrees of freedom (t). Empty takes the usual value. For binomial and poisson, "
        "1.345 resists outliers.",
        _any_number,
    )
    families: Cells = _argument(
        'The families to compare, in cells or between commas: "lad, huber, quantile 0.9". Empty '
        "takes ols, lad, huber and mm; for a yes/no y, three binomial fits and ols; "
        "with EXPOSURE or a y that is mostly 0, four poisson fits."
    )
    level: float = _argument(
        "The share that a range should cover: 0.8 is 80%.", partial(within, high=1), default=0.95
    )
    interval: str = _argument(
        '"new" gives the range for a new observation, "fit" that for the fitted value.',
        partial(_one_of, words=["new", "fit"], synonyms={}),
        default="new",
    )
    j: int = _argument("The predictor's number, counted from 1.", partial(_whole, low=1, high=256))
    alpha: float = _argument("0.05 gives 95% intervals.", partial(within, high=1), default=0.05)
    sigma: float | None = _argument("A scale to hold fixed. Empty estimates it.", within)
    start: float | None = _argument(
        "The location to start from. Empty takes the median.", _any_number
    )

    def table(self) -> Table:
        """With y as plain numbers, for a function that takes no family."""
        return read_table(self.Rx, self.Ry, self.Rw, self.con)

    def table_and_family(self) -> tuple[Table, Family]:
        """These go together, since the family says how to read y, and y suggests a family."""
        ids, label = (self.Rid, IDS) if self.Rgroup is None else (self.Rgroup, "the groups")
        yes_no, shares = self.family in YES_NO_NAMES, self.family == Binomial.name
        table = read_table(self.Rx, self.Ry, self.Rw, self.con, ids, yes_no, label, shares)
        return table, family_for(table, self.family, self.param)

    def settings(self, family: Family) -> Settings:
        if reason := why_unsuitable(family, self.errors, self.nboots):
            raise CellError(VALUE, reason)
        return Settings(family, resamples=self.nboots, seed=self.seed, errors=self.errors)

    def analysis(self) -> Analysis:
        """It is shared with other formulas on the same data."""
        table, family = self.table_and_family()
        return analysis_of(table, self.settings(family))


ARGUMENTS = {f.name: Argument(f.name, *f.metadata["argument"]) for f in fields(Arguments)}
