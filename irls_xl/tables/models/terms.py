"""The one object that knows a fit's terms, so that a prediction cannot disagree with its fit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...core.basics import Array, Indices
from ..columns import Column, Source
from ..errors import VALUE, CellError, Report
from .coding import Coding, Term, columns_of
from .model import Factor
from .redundancy import SAME, Aliases
from .transforms import undone

NOT_ESTIMABLE = "the fitted rows say nothing about this level or combination of levels"


class Input(NamedTuple):
    """A column of the fitted table, which new rows must have too."""

    heading: str  # "" where there is none
    place: int | None  # in the table. None for the pandas index
    is_text: bool = False
    is_date: bool = False
    period: str = ""


def input_of(source: Source, place: int, is_text: bool = False) -> Input:
    column = source.columns[place]
    return Input(column.heading, place, is_text, not is_text and column.is_date, column.period)


@dataclass(frozen=True)
class Terms:
    inputs: list[Input]  # the columns that the terms are made from
    coded: list[Term] | None = None  # None where each of those columns is a term as it stands
    y_steps: Sequence[str | float] = ()
    exposure: Input | None = None
    table_width: int = 0  # where a model named the columns
    across: bool = False  # the observations ran along the rows
    aliases: Aliases | None = None  # the columns that were dropped
    whole: list[Term] | None = None  # the terms before that

    @property
    def headings(self) -> list[str]:
        return [each.heading for each in self.inputs]

    @cached_property
    def groups(self) -> list[Term]:
        """The terms. Each has a `name`, and `columns`: where it is in the table's x."""
        if self.coded is not None:
            return [term for term in self.coded if term.columns]
        terms = []
        for j, name in enumerate(self.names):
            coding = Coding(Factor(j, name), is_date=self.inputs[j].is_date)
            terms.append(Term(name, range(j, j + 1), [name], (coding,), np.array([j])))
        return terms

    @property
    def names(self) -> list[str]:
        """A distinct name for each column of x."""
        given = self.headings
        if self.coded is not None:
            given = [name for term in self.coded for name in term.names]
        names: list[str] = []
        for index, name in enumerate(given, 1):
            name = name or f"x{index}"
            names.append(f"{name} ({index})" if name in names or name == "Intercept" else name)
        return names

    def columns_for(self, x: Sequence[Column], rows: Indices, report: Report) -> Array:
        """The columns of x for new rows."""
        values = columns_of(self.whole or self.coded or [], x, rows, report=report)
        if self.aliases is None:
            return values
        for row in rows[~self.aliases.is_estimable(values)].tolist():
            report(row, CellError(VALUE, NOT_ESTIMABLE))
        return np.delete(values, self.aliases.columns, axis=1)

    def reduced(self, values: Array) -> Array:
        """From the `whole` terms' columns, for rows that are to be compared with each other.

        One is NaN if its difference from most others depends on what was dropped. A term that is
        all gone plays no part.
        """
        if self.aliases is None:
            return values
        pairs = zip(self.whole or [], self.coded or [], strict=True)
        remaining = [j for whole, term in pairs if term.columns for j in whole.columns]
        columns, constants, null_space = self.aliases
        gaps = (values @ null_space + constants)[:, np.isin(columns, remaining)]
        values = np.delete(values, columns, axis=1)
        values[(np.abs(gaps - np.median(gaps, axis=0)) > SAME).any(axis=1)] = np.nan
        return values

    def without(self, aliases: Aliases) -> "Terms":
        """Those columns then count as 0, as a base level does."""
        kept = np.delete(np.arange(len(self.names)), aliases.columns)
        new_place = np.full(len(self.names) + 1, -1)
        new_place[kept] = range(len(kept))
        terms = []
        for term in self.coded or []:
            start, stop = kept.searchsorted([term.columns.start, term.columns.stop]).tolist()
            names = [term.names[j - term.columns.start] for j in kept[start:stop]]
            targets = new_place[term.targets]
            terms.append(replace(term, columns=range(start, stop), names=names, targets=targets))
        return replace(self, coded=terms, aliases=aliases, whole=self.coded)

    def in_y_units(self, values: Array) -> Array:
        """Undo the model's function on y. A larger value never comes out smaller."""
        return undone(values, self.y_steps)
