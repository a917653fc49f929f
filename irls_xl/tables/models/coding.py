"""Step 4 of reading: turn the terms of a model into columns of x, as R's model.matrix does."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core.algebra.grouping import Category
from ...core.basics import Array, Indices, Mask
from ..cells import check_size
from ..columns import Column
from ..errors import NUM, VALUE, CellError, Report, raise_error
from ..headings import listed
from ..rows import Rows
from .categories import learn_levels, match_levels
from .model import MOST_TERMS, Factor, Model, too_many_terms
from .redundancy import adds_something
from .transforms import knots_for, natural_spline, transformed

Picks = tuple[int, ...]  # a level or a column of each factor in a term
# A factor's columns, without their zeros: which column each row has a value in, and that value.
Entries = list[tuple[Indices | int, Array | float]]


@dataclass(frozen=True)
class Coding:
    """What the fitted rows taught about a factor. New rows are coded by the same."""

    factor: Factor
    levels: list[str] | None = None  # the base first
    knots: Array | None = None
    exact: bool = False  # letter case tells its levels apart
    is_date: bool = False  # its column holds serial dates, so that one unit is a day

    @property
    def key(self) -> object:
        """The same for g and CAT(g, 'b'), which differ only in their base."""
        if self.levels is None:
            return self.factor
        return self.factor.column, frozenset(self.levels)

    @property
    def names(self) -> list[str]:
        name = self.factor.name
        if self.levels is not None:
            return [f"{name}: {level}" for level in self.levels]
        if self.knots is not None:
            return [f"{name}: {index}" for index in range(1, len(self.knots))]
        return [name]

    def entries(self, column: Column, rows: Indices, report: Report) -> Entries:
        if self.levels is not None:
            return [(match_levels(self.factor, self.levels, self.exact, column, rows, report), 1.0)]
        values = transformed(column, rows, self.factor.steps, report)
        if self.knots is not None:
            return list(enumerate(natural_spline(values, self.knots).T))
        return [(0, values)]


@dataclass(frozen=True)
class Term:
    """One term of a model: a number, a category, a spline or an interaction, as a whole."""

    name: str
    columns: range  # in the table's x
    names: list[str]  # of those columns
    codings: tuple[Coding, ...]
    targets: Indices  # for each combination of its factors' columns, the column of x; -1 if none
    absent: Mask | None = None  # the combinations whose levels no fitted row had together

    @property
    def has_levels(self) -> bool:
        return any(coding.levels for coding in self.codings)

    @property
    def has_numbers(self) -> bool:
        return not all(coding.levels for coding in self.codings)

    def name_of(self, combination: int) -> str:
        """The levels of a combination, as in "Barley × Wet"."""
        picks = np.unravel_index(combination, [len(c.names) for c in self.codings], order="F")
        pairs = zip(self.codings, picks, strict=True)
        return " × ".join(coding.levels[pick][:20] for coding, pick in pairs if coding.levels)


def code_terms(
    model: Model,
    x: Sequence[Column],
    rows: Rows,
    counts: Array | None,
    notes: list[str],
    are_totals: bool,
) -> tuple[list[Term] | None, Array, dict[Factor, Indices]]:
    """The terms, their columns for the used rows, and each such row's level of every category.

    There are no terms where each column is one as it stands. Remarks go into `notes`.
    Where the rows `are_totals` of many trials or of an exposure, each may have its own level.
    """
    plain = [(Factor(j, ""),) for j in model.columns]
    if model.terms == plain and not any(column.is_category for column in x):
        return None, rows.table_of(x), {}
    if not len(rows.indices):
        raise rows.failure("there are 0 usable rows")
    # From here on, a factor's column is its place in x.
    products = [[replace(f, column=model.columns.index(f.column)) for f in t] for t in model.terms]
    codings: dict[Factor, Coding] = {}
    codes: dict[Factor, Indices] = {}
    for factor in dict.fromkeys(itertools.chain(*products)):
        column = x[factor.column]
        if factor.steps or factor.spline or factor.calendar:
            _refuse_words(column, rows.indices)
        if (factor.category or column.is_category) and not factor.steps and not factor.spline:
            levels, codes[factor], exact = learn_levels(
                factor, column, rows, counts, notes, are_totals
            )
            codings[factor] = Coding(factor, levels, exact=exact)
        else:
            codings[factor] = _learn_numbers(factor, column, rows.indices, counts)
    terms: list[Term] = []
    for product in products:
        own_codings = tuple(codings[factor] for factor in product)
        terms.append(_term(own_codings, codes, terms, model.intercept))
    notes += [_on_absent(term, term.absent) for term in terms if term.absent is not None]
    known: dict[Factor, Entries] = {factor: [(levels, 1.0)] for factor, levels in codes.items()}
    return terms, columns_of(terms, x, rows.indices, known), codes


def categories_among(terms: list[Term], codes: dict[Factor, Indices]) -> list[Category]:
    """The terms that are one category alone, with no level dropped but the base."""
    return [
        Category(slice(term.columns.start, term.columns.stop), codes[term.codings[0].factor])
        for term in terms
        if len(term.codings) == 1
        and term.codings[0].factor in codes
        and (term.targets[1:] >= 0).all()
    ]


def _refuse_words(column: Column, used: Indices) -> None:
    if len(words := used[~np.isfinite(column.numbers[used])]):
        raise column.complaint(int(words[0]))


def _learn_numbers(factor: Factor, column: Column, used: Indices, counts: Array | None) -> Coding:
    if not factor.spline:
        return Coding(factor, is_date=column.is_date)
    knots = knots_for(transformed(column, used, factor.steps), factor.spline, counts)
    if knots is None:
        raise CellError(NUM, f"{factor.name} has too few different values. Ask for fewer terms")
    return Coding(factor, knots=knots, is_date=column.is_date)


def _term(
    codings: tuple[Coding, ...], codes: dict[Factor, Indices], earlier: list[Term], intercept: bool
) -> Term:
    """A category loses its base level where earlier terms already cover the rest of this term."""
    keys = {coding.key for coding in codings}
    categories = [j for j, coding in enumerate(codings) if coding.levels is not None]
    based = [j for j in categories if _covered(keys - {codings[j].key}, earlier, intercept)]
    numbers = keys - {codings[j].key for j in categories}
    # A:B with neither A nor B: only the combination of the two bases is covered.
    one_base = bool(categories) and _covered(numbers, earlier, intercept)

    labels = [coding.names for coding in codings]
    if math.prod(len(names) - (j in based) for j, names in enumerate(labels)) > MOST_TERMS + 1:
        raise too_many_terms()
    backwards = itertools.product(*(range(len(names)) for names in reversed(labels)))
    combinations = [picks[::-1] for picks in backwards]  # the first factor changes fastest
    kept = [picks for picks in combinations if all(picks[j] for j in based)]
    if one_base:
        kept = [picks for picks in kept if any(picks[j] for j in categories)]
    absent = _absent(codings, codes, combinations) if len(categories) > 1 else None
    if absent is not None:
        covered = [[j] for j in based] + ([categories] if one_base else [])
        kept = _estimable(kept, list(itertools.compress(combinations, ~absent)), covered)

    start = earlier[-1].columns.stop if earlier else 0
    if start + len(kept) > MOST_TERMS:
        raise too_many_terms()
    columns = range(start, start + len(kept))
    column_of = dict(zip(kept, columns, strict=True))
    targets = np.array([column_of.get(picks, -1) for picks in combinations])
    names = [" × ".join(labels[j][pick] for j, pick in enumerate(picks)) for picks in kept]
    name = ":".join(coding.factor.name for coding in codings)
    return Term(name, columns, names, codings, targets, absent)


def _absent(
    codings: tuple[Coding, ...], codes: dict[Factor, Indices], combinations: list[Picks]
) -> Mask | None:
    """Which combinations have levels that no row has together; None if there are no such."""
    categories = [j for j, coding in enumerate(codings) if coding.levels is not None]
    seen = np.zeros([len(codings[j].names) for j in categories], bool)
    seen[tuple(codes[codings[j].factor] for j in categories)] = True
    return None if seen.all() else ~seen[tuple(np.array(combinations).T[categories])]


def _on_absent(term: Term, absent: Mask) -> str:
    names = list(dict.fromkeys(term.name_of(index) for index in np.flatnonzero(absent).tolist()))
    subject = f'"{term.name[:40]}" leaves out the combinations of levels that no row has'
    return f"The term {subject}: {listed(names, 2, 36)}."


def _covered(keys: set[object], earlier: list[Term], intercept: bool) -> bool:
    """Whether the model has the product of these already. A category's levels add up to 1."""
    if intercept and not keys:
        return True
    for term in earlier:
        numbers = {coding.key for coding in term.codings if coding.levels is None}
        if numbers <= keys <= {coding.key for coding in term.codings}:
            return True
    return False


@np.errstate(all="ignore")
def columns_of(
    terms: list[Term],
    x: Sequence[Column],
    rows: Indices,
    known: dict[Factor, Entries] | None = None,
    report: Report = raise_error,
) -> Array:
    """The design columns for these rows. `known` has the factors that were coded already."""
    shape = len(rows), sum(len(term.columns) for term in terms)
    check_size(*shape, "the model's table of predictors")
    # A spare last column takes what has no column of its own, such as a base level.
    design, entries = np.zeros((shape[0], shape[1] + 1), order="F"), dict(known or {})
    by_column, lines = design.ravel("F"), np.arange(len(rows))
    for term in terms:
        for coding in term.codings:
            if coding.factor not in entries:
                entries[coding.factor] = coding.entries(x[coding.factor.column], rows, report)
        first, *others = term.codings
        products, stride = entries[first.factor], len(first.names)
        for coding in others:
            pairs = itertools.product(products, entries[coding.factor])
            products = [(i + stride * j, a * b) for (i, a), (j, b) in pairs]
            stride *= len(coding.names)
        if term.absent is not None:
            _report_absent(term, term.absent, np.asarray(products[0][0]), x, rows, report)
        for combination, values in products:
            for row in rows[np.flatnonzero(~np.isfinite(values))].tolist():
                report(row, CellError(NUM, f"the term {term.name} is too large to calculate"))
            if isinstance(combination, int):
                design[:, term.targets[combination]] = values
            else:
                by_column[(term.targets * len(rows))[combination] + lines] = values
    return design[:, :-1]


def _report_absent(
    term: Term,
    absent: Mask,
    combinations: Indices,
    x: Sequence[Column],
    rows: Indices,
    report: Report,
) -> None:
    for index in np.flatnonzero(absent[combinations]).tolist():
        row, name = int(rows[index]), term.name_of(int(combinations[index]))
        place = x[term.codings[0].factor.column].at(row)
        report(row, CellError(VALUE, f"{place}: the fitted rows never had the combination {name}"))


def _estimable(wanted: list[Picks], present: list[Picks], covered: list[list[int]]) -> list[Picks]:
    """Those of `wanted` whose indicator adds something to the ones before it, as R's lm decides.

    Earlier terms hold this term without the factors in each list of `covered`.
    """
    combinations = np.array(present)
    indicators = []
    for factors in covered:
        others = np.delete(combinations, factors, axis=1)
        indicators += [(others == picks).all(axis=1) for picks in np.unique(others, axis=0)]
    start = len(indicators)
    indicators += [(combinations == picks).all(axis=1) for picks in wanted]
    return list(itertools.compress(wanted, adds_something(np.array(indicators, float).T)[start:]))
