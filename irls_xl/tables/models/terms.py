"""Step 4 of reading: turn the terms of a model into columns of x, as R's model.matrix does."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.algebra.grouping import Category
from ...core.basics import Array, Indices, Mask
from ..cells import check_size
from ..columns import Column, Input
from ..errors import NUM, VALUE, CellError, Report, raise_error
from ..headings import listed
from ..rows import Rows
from .factors import Coding, learn_levels, learn_numbers
from .model import FUNCTIONS, Factor, Model, check_terms

NOTHING_NEW = 1e-7  # the share of its length that is left of an aliased column, as in R's lm
SAME = 1e-6  # of a column's greatest value
NOT_ESTIMABLE = "the fitted rows say nothing about this level or combination of levels"

Picks = tuple[int, ...]  # a level or a column of each factor in a term
Codes = dict[Factor, Indices]  # of each category, the level of each row


@dataclass(frozen=True)
class Term:
    """One term of a model: a number, a category, a spline or an interaction, as a whole."""

    codings: tuple[Coding, ...]  # of its factors
    picks: list[Picks]  # each of its columns is the product of these columns of its factors
    start: int  # its first column in x
    absent: Sequence[Picks] = ()  # the levels of its categories that no fitted row had together

    @property
    def name(self) -> str:
        return ":".join(coding.factor.name for coding in self.codings)

    @property
    def columns(self) -> range:
        return range(self.start, self.start + len(self.picks))

    @property
    def names(self) -> list[str]:
        names = [coding.names for coding in self.codings]
        return [" × ".join(map(list.__getitem__, names, picks)) for picks in self.picks]

    @property
    def categories(self) -> list[Coding]:
        return [coding for coding in self.codings if coding.levels]

    @property
    def has_levels(self) -> bool:
        return bool(self.categories)

    @property
    def has_numbers(self) -> bool:
        return len(self.categories) < len(self.codings)

    def name_of(self, levels: Picks) -> str:
        """Such as "Barley × Wet"."""
        pairs = zip(self.categories, levels, strict=True)
        return " × ".join(coding.levels[level][:20] for coding, level in pairs if coding.levels)


class Aliases(NamedTuple):
    """Columns of x that add nothing to the ones before them, which R's lm calls aliased."""

    columns: Indices  # of x
    null_space: Array  # a column of coefficients for each, intercept first

    def gaps(self, x: Array) -> Array:
        """They are 0 for a row whose prediction is the same, whichever columns were dropped."""
        return x @ self.null_space[1:] + self.null_space[0]


@dataclass(frozen=True)
class Terms:
    """The one object that knows a fit's terms, so that a prediction cannot disagree with it."""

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
        """The terms that have any column in x."""
        if self.coded is not None:
            return [term for term in self.coded if term.picks]
        pairs = enumerate(zip(self.names, self.inputs, strict=True))
        codings = [Coding(Factor(j, name), is_date=each.is_date) for j, (name, each) in pairs]
        return [Term((coding,), [(0,)], j) for j, coding in enumerate(codings)]

    @cached_property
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

    def categories(self, codes: Codes) -> list[Category]:
        """The terms that are one category alone, with no level dropped but the base."""
        found = []
        for term in self.coded or []:
            coding, *others = term.codings
            if coding.levels and not others and len({(0,), *term.picks}) == len(coding.levels):
                found.append(Category(slice(term.start, term.columns.stop), codes[coding.factor]))
        return found

    def columns_for(self, x: Sequence[Column], rows: Indices, report: Report) -> Array:
        """The columns of x for new rows."""
        values = columns_of(self.whole or self.coded or [], x, rows, {}, report)
        if self.aliases is None:
            return values
        for row in rows[~(np.abs(self.aliases.gaps(values)) <= SAME).all(axis=1)].tolist():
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
        remaining = [j for whole, term in pairs if term.picks for j in whole.columns]
        gaps = self.aliases.gaps(values)[:, np.isin(self.aliases.columns, remaining)]
        values = np.delete(values, self.aliases.columns, axis=1)
        values[(np.abs(gaps - np.median(gaps, axis=0)) > SAME).any(axis=1)] = np.nan
        return values

    def without(self, aliases: Aliases) -> "Terms":
        """Those columns then count as 0, as a base level does."""
        terms, start, dropped = [], 0, aliases.columns.tolist()
        for term in self.coded or []:
            kept = [picks for j, picks in enumerate(term.picks, term.start) if j not in dropped]
            terms.append(replace(term, picks=kept, start=start))
            start += len(kept)
        return replace(self, coded=terms, aliases=aliases, whole=self.coded)

    @np.errstate(over="ignore")
    def in_y_units(self, values: Array) -> Array:
        """Undo the model's function on y. A larger value never comes out smaller."""
        for step in reversed(self.y_steps):
            values = FUNCTIONS[str(step)].undo(values)
        return values


def code_terms(
    model: Model, x: Sequence[Column], rows: Rows, counts: Array | None, are_totals: bool
) -> tuple[list[Term] | None, Array, Codes, list[str]]:
    """The terms, their columns and their levels in the used rows, and any remarks."""
    plain = [(Factor(j, ""),) for j in model.columns]
    if not any(column.is_category for column in x) and model.terms == plain:
        return None, rows.table_of(x), {}, []
    used, codes, codings, notes = rows.indices, Codes(), {}, []
    if not len(used):
        raise rows.failure("there are 0 usable rows")
    for typed in dict.fromkeys(itertools.chain(*model.terms)):
        # From here on, a factor's column is its place in x.
        factor = replace(typed, column=model.columns.index(typed.column))
        column, needs_numbers = x[factor.column], factor.steps or factor.spline
        if needs_numbers or factor.calendar:
            for row in used[~np.isfinite(column.numbers[used])].tolist():
                raise column.complaint(row)
        if (factor.category or column.is_category) and not needs_numbers:
            codings[typed], codes[factor], said = learn_levels(
                factor, column, rows, counts, are_totals
            )
            notes += said
        else:
            codings[typed] = learn_numbers(factor, column, used, counts)
    terms: list[Term] = []
    for product in model.terms:
        term = _term(tuple(codings[factor] for factor in product), codes, terms, model.intercept)
        terms.append(term)
        if names := list(dict.fromkeys(map(term.name_of, term.absent))):
            subject = f'"{term.name[:40]}" leaves out the combinations of levels that no row has'
            notes.append(f"The term {subject}: {listed(names, 2, 36)}.")
    return terms, columns_of(terms, x, used, codes), codes, notes


def _term(codings: tuple[Coding, ...], codes: Codes, earlier: list[Term], intercept: bool) -> Term:
    """A category loses its base level where the model already has the rest of this term."""
    categories = [j for j, coding in enumerate(codings) if coding.levels]
    # In A:B with neither A nor B, the intercept covers only the combination of the two bases.
    candidates = dict.fromkeys([*((j,) for j in categories), tuple(categories)])
    covered = [part for part in candidates if part and _covers(earlier, intercept, codings, part)]
    sizes = [len(coding.names) for coding in codings]
    check_terms(math.prod(size - ((j,) in covered) for j, size in enumerate(sizes)) - 1)
    every = [picks[::-1] for picks in itertools.product(*map(range, reversed(sizes)))]
    kept = [picks for picks in every if all(any(picks[j] for j in part) for part in covered)]

    absent = []
    if len(categories) > 1:
        seen = np.zeros([sizes[j] for j in categories], bool)
        seen[tuple(codes[codings[j].factor] for j in categories)] = True
        if absent := [tuple(levels[::-1]) for levels in np.argwhere(~seen.T).tolist()]:
            present = [picks for picks in every if seen[tuple(picks[j] for j in categories)]]
            kept = _estimable(kept, np.array(present), covered)
    start = earlier[-1].columns.stop if earlier else 0
    check_terms(start + len(kept))
    return Term(codings, kept, start, absent)


def _covers(terms: list[Term], intercept: bool, codings: Sequence[Coding], part: Picks) -> bool:
    """Whether the model has the product of the `codings` less a `part` of them."""
    keys = {coding.key for coding in codings} - {codings[j].key for j in part}
    if intercept and not keys:
        return True
    for term in terms:  # its other categories do not matter, since their levels add up to 1
        numbers = {coding.key for coding in term.codings if coding.levels is None}
        if numbers <= keys <= {coding.key for coding in term.codings}:
            return True
    return False


def _estimable(wanted: list[Picks], present: Indices, covered: list[Picks]) -> list[Picks]:
    """Those of `wanted` whose indicator adds something to the ones before it, as R's lm decides.

    Earlier terms hold this term without the factors in each part of `covered`.
    """
    indicators = []
    for part in covered:
        others = np.delete(present, part, axis=1)
        indicators += [(others == picks).all(axis=1) for picks in np.unique(others, axis=0)]
    start = len(indicators)
    indicators += [(present == picks).all(axis=1) for picks in wanted]
    return list(itertools.compress(wanted, adds_something(np.array(indicators, float).T)[start:]))


@np.errstate(all="ignore")
def columns_of(
    terms: list[Term],
    x: Sequence[Column],
    rows: Indices,
    codes: Mapping[Factor, Indices],
    report: Report = raise_error,
) -> Array:
    """The design columns for these rows. `codes` has the levels that are known already."""
    shape = len(rows), sum(len(term.picks) for term in terms)
    check_size(*shape, "the model's table of predictors")
    design, values = np.empty(shape, order="F"), dict[Factor, NDArray[Any]](codes)
    for term in terms:
        for coding in term.codings:
            if coding.factor not in values:
                values[coding.factor] = coding.values(x[coding.factor.column], rows, report)
        own = [values[coding.factor] for coding in term.codings]
        for j, picks in enumerate(term.picks, term.start):
            design[:, j] = reduce(np.multiply, map(Coding.column, term.codings, own, picks))
        for levels in term.absent:
            has_level = map(np.equal, [values[c.factor] for c in term.categories], levels)
            for row in rows[reduce(np.logical_and, has_level)].tolist():
                cause = f"the fitted rows never had the combination {term.name_of(levels)}"
                place = x[term.codings[0].factor.column].at(row)
                report(row, CellError(VALUE, f"{place}: {cause}"))
        if term.has_numbers:
            is_finite = np.isfinite(design[:, term.start : term.columns.stop]).all(axis=1)
            for row in rows[~is_finite].tolist():
                report(row, CellError(NUM, f"the term {term.name} is too large to calculate"))
    return design


def adds_something(columns: Array, least: float = NOTHING_NEW) -> Mask:
    """Which columns are no combination of the ones before them, by Gram-Schmidt."""
    basis: Array = np.empty((0, len(columns)))
    is_new = np.zeros(columns.shape[1], bool)
    for j, column in enumerate(columns.T):
        rest = column - (basis @ column) @ basis
        rest -= (basis @ rest) @ basis  # a second time, for what rounding has left
        if np.linalg.norm(rest) > least * np.linalg.norm(column):
            is_new[j] = True
            basis = np.vstack([basis, rest / np.linalg.norm(rest)])
    return is_new


def aliases_in(x: Array, intercept: bool, order: list[int]) -> Aliases:
    """The columns that add nothing to the intercept and to those before them in `order`."""
    sizes = np.abs(x).max(axis=0, initial=0)
    sizes[sizes == 0] = 1
    # R of the QR decomposition has the same dependences as x, in few rows.
    scaled = np.column_stack([x / sizes, np.full(len(x), float(intercept))])
    r = np.asarray(np.linalg.qr(scaled, mode="r"))
    places = np.array([-1, *order])
    is_new = adds_something(r[:, places])
    kept, aliased = places[is_new], np.sort(places[1:][~is_new[1:]])
    null_space = np.eye(r.shape[1])[:, aliased]
    null_space[kept] = -np.linalg.lstsq(r[:, kept], r[:, aliased])[0]
    return Aliases(aliased, np.vstack([null_space[-1], null_space[:-1] / sizes[:, None]]))
