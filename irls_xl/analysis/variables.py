"""The predictors as a reader thinks of them: Age, whether the model has Age, Age^2 or a spline.

With them, a report can make up rows that differ in one predictor and are typical in the others.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from ..core.basics import Array, Indices, median
from ..tables.cells import CellColumn
from ..tables.columns import Column
from ..tables.errors import CellError
from ..tables.models.factors import Coding
from ..tables.models.terms import columns_of
from ..tables.table import Table
from .numerals import as_given


class Variable:
    """A number or a category. `coding` is the first way in which the model uses it."""

    def __init__(self, table: Table, coding: Coding) -> None:
        factor = coding.factor
        self.column = factor.column  # among the table's inputs
        self.season = factor.calendar  # MONTH, QUARTER, WEEKDAY or none
        heading = table.terms.headings[self.column] or f"x{self.column + 1}"
        self.name = f"the {self.season.lower()}" if self.season else heading
        self.title = self.season.title() or heading  # its name where that stands alone
        self.levels = coding.levels or []  # empty for a number
        self.is_date, self.steps, self.counts = coding.is_date, factor.steps, table.counts
        # For each used row: the place of its level, or its number.
        values = table.codes[factor] if self.levels else table.inputs[:, self.column]
        self.values: Array = np.asarray(values, float)
        self.codings = [coding]  # each way in which the model uses it
        self.partners: list[Variable] = []  # those that it interacts with
        self.x_columns: list[int] = []  # those of every term that it is in

    @property
    def is_curved(self) -> bool:
        return len(self.codings) > 1 or bool(self.codings[0].factor.spline)

    @cached_property
    def typical(self) -> float:
        """The most common level, or the median."""
        if self.levels:
            return float(np.bincount(self.values.astype(np.intp), self.counts).argmax())
        return float(median(self.values, self.counts))

    @cached_property
    def is_binary(self) -> bool:
        return bool(np.isin(self.values, [self.values.min(), self.values.max()]).all())

    @cached_property
    def low_and_high(self) -> tuple[float, float]:
        """The 10th and 90th percentiles, of its distinct values if need be; or a date's ends."""
        shares = [0, 1] if self.is_date else [0.1, 0.9]
        low, high = np.quantile(self.values, shares, method="inverted_cdf", weights=self.counts)
        if low == high:
            low, high = np.quantile(np.unique(self.values), shares, method="inverted_cdf")
        return float(low), float(high)

    def names_of(self, values: Sequence[float] | Array) -> list[str]:
        if self.levels:
            return [self.levels[int(value)] for value in values]
        names = [as_given(value, self.is_date) for value in values]
        is_distinct = len(set(names)) == len(names)  # latitudes share their first digits
        return names if is_distinct else [f"{value:.15g}" for value in values]


Values = Mapping[Variable, Array | float]


def variables_of(table: Table) -> list[Variable]:
    """In the order of the model."""
    found: dict[object, Variable] = {}
    for term in table.terms.groups:
        members = []
        for coding in term.codings:
            key = coding.factor.column if coding.levels is None else coding.key
            if key not in found:
                found[key] = Variable(table, coding)
            if all(coding.factor != known.factor for known in found[key].codings):
                found[key].codings.append(coding)
            members.append(found[key])
        for member in dict.fromkeys(members):
            member.x_columns.extend(term.columns)
            member.partners.extend(m for m in members if m not in [member, *member.partners])
    return list(found.values())


def made_up_rows(table: Table, variables: list[Variable], given: Values) -> Array:
    """The columns of x for rows with these values and typical ones otherwise.

    A row is NaN if it cannot be compared with the others.
    """
    count = max(np.size(values) for values in given.values())
    inputs = np.zeros((count, len(table.terms.headings)))
    known = {factor: np.zeros(count, np.intp) for factor in table.codes}
    for variable in variables:
        values = np.broadcast_to(given.get(variable, variable.typical), count)
        if variable.levels:
            known |= {c.factor: _codes(variable, c, values) for c in variable.codings}
        else:
            inputs[:, variable.column] = values
    columns = [Column("", CellColumn(values)) for values in inputs.T]
    problems: dict[int, CellError] = {}
    terms = table.terms.whole or table.terms.groups
    x = columns_of(terms, columns, np.arange(count), known, problems.setdefault)
    x = table.terms.reduced(x)
    x[list(problems)] = np.nan
    return x


def _codes(variable: Variable, coding: Coding, places: Array) -> Indices:
    """Two codings of one category may have their levels in different orders."""
    own = np.array([(coding.levels or []).index(level) for level in variable.levels])
    return np.take(own, places.astype(np.intp))
