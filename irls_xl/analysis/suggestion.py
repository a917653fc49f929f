"""Suggest a model and a family from the evidence in a table, with the reason for each choice."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ..core.basics import Array, FitError, Indices, Mask, qr_triangle, thinned
from ..core.counting import Counts
from ..core.families import ALL_FAMILIES, Binomial, Lad, Poisson
from ..tables.columns import LIKE_AN_ID, Column
from ..tables.dates import is_time_heading
from ..tables.errors import VALUE, CellError
from ..tables.headings import columns_named
from ..tables.models.model import MOST_TERMS, Factor, Model, as_typed, is_too_long, written
from ..tables.models.terms import adds_something, aliases_in
from ..tables.outcomes import is_yes_no
from ..tables.reading import read_model
from ..tables.spelling import is_number, tidy
from ..tables.table import Table
from .analysis import Analysis, Settings, analyse
from .dependence import FEWEST_GROUPS, PART_OF_YEAR, find_groups, is_evenly_spaced, names_clusters
from .numerals import joined, percent
from .shape import Change, changed_model

ROWS_FOR_LAD = 10  # for each coefficient; with fewer, huber finds an effect more often
WHY_FAMILY = {
    "binomial": "y has two values",
    "poisson": "y is a count for an exposure, or is 0 on at least half of the rows",
}
MOST_LEVELS = 20  # a category with more would fill the report
RARE_ROWS, RARE_SHARE = 5, 0.05  # a level is rare below both
ROWS_PER_COEFFICIENT = 2  # with fewer, a fit has no standard errors worth giving
MANY_VALUES = 20  # so many values do not follow y in perfect order by chance
WIDEST_GAPS = 0.2  # of the range. Classes that were cut from a column lie closer than real groups
LEAST_OWN_SHARE = 0.01  # of a column's variance, that those before it must leave unexplained
MOST_COMPARED = 3000  # rows, in the search for near copies
NO_PREDICTOR = {"empty": "it is empty", "no heading": "it has no heading"}
GIVES_AWAY = "it alone gives y away"

Reasons = dict[int, str]  # why each of these columns is left out


@dataclass(frozen=True)
class Suggestion:
    model: str
    family: str
    choices: list[str]  # a sentence for each
    left_out: dict[str, str]  # why, by heading

    @property
    def sentences(self) -> list[str]:
        left_out = [f"{name} is left out, because {why}." for name, why in self.left_out.items()]
        return [*self.choices, *left_out]


def suggest(typed: Table, has_terms: bool, weights: Column | None = None) -> Suggestion:
    """`typed` has the user's model, whose terms stay; or else y alone."""
    source, headings = typed.source, typed.source.headings

    def analysis_of(model: Model) -> Analysis:
        table = read_model(source, model, weights, yes_no=True)
        return analyse(table, Settings(ALL_FAMILIES[usual_family(table)](), errors="independent"))

    model, left_out = (typed.model, {}) if has_terms else _usable_columns(typed, weights)
    model, choices = _with_clusters(typed, model, left_out, has_terms)
    if not has_terms:
        model, unfit = fittable(typed, model)
        left_out |= unfit
    analysis = analysis_of(model)
    if changes := analysis.shape_changes:
        # A missed curve can hide groups, so they are looked for once more.
        shaped = changed_model(model, changes, headings)
        model, more = _with_clusters(typed, shaped, left_out, has_terms)
        analysis, choices = analysis_of(model), choices + more

    time = analysis.time
    places = tuple(each.place for each in time.inputs if each.place is not None) if time else ()
    if time and places and not time.is_asked and (time.is_dated or analysis.is_autocorrelated):
        model = replace(model, roles={**model.roles, "TIME": places})
        choices.append(f"TIME is added, because the rows are a series in the order of {time.name}.")
    while not has_terms and is_too_long(written(model, source)):
        if not model.terms:
            raise CellError(
                VALUE, "a suggested model must fit in one cell, so shorten the headings"
            )
        left_out[model.columns[-1]] = "a longer model would not fit in one cell"
        model = without(model, left_out)
    if len(model.terms) < len(analysis.table.model.terms):
        analysis = analysis_of(model)

    family, why = _family(analysis)
    choices += _on_terms(model, typed.model, changes, headings)
    choices += [f"The family is {family}, because {why}."] if why else []
    unused = [j for j in sorted(left_out) if headings[j] and j not in model.role_columns]
    reasons = {headings[j]: left_out[j] for j in unused}
    return Suggestion(written(model, source), family, choices, reasons)


def _usable_columns(alone: Table, weights: Column | None) -> tuple[Model, Reasons]:
    taken = [column.place for column in (weights, alone.given_ids) if column]
    places = [j for j in alone.unused if alone.source.columns[j].place not in taken]
    found = {place: usable_factor(alone, place) for place in places}
    model = replace(alone.model, terms=[(f,) for f in found.values() if isinstance(f, Factor)])
    return model, {place: why for place, why in found.items() if isinstance(why, str)}


def _with_clusters(
    typed: Table, model: Model, left_out: Reasons, has_terms: bool
) -> tuple[Model, list[str]]:
    """From a heading, predictors may turn out to name groups. They then leave the terms."""
    if "CLUSTER" in model.roles:
        return model, []
    columns, base, places = typed.source.columns, model, typed.unused
    categories = [j for j in places if columns[j].is_category]
    large = [j for j in categories if len(columns[j].cells.texts) >= FEWEST_GROUPS]
    if not has_terms:  # as a predictor, a category would leave its groups nothing to explain
        base = fittable(typed, without(model, large))[0]
    table = read_model(typed.source, base, yes_no=True)
    found = find_groups(table, [j for j in places if left_out.get(j) != GIVES_AWAY])
    if found is None or found[0] not in columns:  # the index of pandas cannot be typed
        return model, []
    column, time = found
    place, name = columns.index(column), column.heading
    model = replace(model, roles={**model.roles, "CLUSTER": (place,)})
    why = f"each {name} is followed over {time}" if time else f"rows of one {name} are alike"
    reason = f"CLUSTER({as_typed(name)}) is added, because {why}."
    if has_terms:
        return model, [reason]
    model = without(model, [place])
    for j in large:
        if j in model.columns and names_clusters(columns[j], column, typed.rows.indices, RARE_ROWS):
            left_out[j] = f"most of its levels lie within one {name} and cannot be tested"
    return without(model, left_out), [reason]


def usual_family(table: Table) -> str:
    """What an empty `family` means. A fit needs the table to be read with `yes_no`."""
    if table.exposures is not None:
        return Poisson.name
    if is_yes_no(table):
        return Binomial.name
    zeros = Counts(table.counts).how_many(table.y == 0)
    is_mostly_zero = table.observations / 2 <= zeros < table.observations
    if is_mostly_zero and table.y.min() == 0 and not table.model.y.steps:
        return Poisson.name  # the median would be 0, whatever the predictors
    return Lad.name


def better_family(analysis: Analysis) -> tuple[str, str] | None:
    """For a fit by lad: the family that would suit the table better, and why."""
    design = analysis.design
    if analysis.dragging.any() and analysis.verdicts.unusual_x[analysis.dragging].all():
        return "mm", "rows with an unusual x would drag other fits"
    if analysis.fit.is_held_by_ties:
        return "huber", "y has so many ties that a median could only move in jumps"
    if design.observations < ROWS_FOR_LAD * design.m and design.has_enough_df:
        few = f"with under {ROWS_FOR_LAD} rows for each coefficient"
        return "huber", f"it finds an effect more often than lad {few}"
    return None


def _family(analysis: Analysis) -> tuple[str, str]:
    """Each is fitted first, so that one with no fit is never proposed."""
    name = analysis.fit.family.name
    if name == Lad.name and (better := better_family(analysis)):
        with suppress(FitError):
            return analysis.with_family(ALL_FAMILIES[better[0]]()).fit.family.name, better[1]
    return name, WHY_FAMILY.get(name, "")


def _on_terms(
    model: Model, typed: Model, changes: list[Change], headings: list[str]
) -> Iterator[str]:
    for factor, *_ in model.terms:
        if factor.lump and factor.column not in typed.columns:
            yield f"Levels of {factor.name} with under {factor.lump} rows are merged into Other."
    for function, columns, gain in changes:
        kept = [as_typed(headings[j]) for j in columns if j in [model.y.column, *model.columns]]
        terms = joined([f"{function}({name})" for name in kept])
        if kept and gain:
            yield f"Taking {terms} cuts the error on held-out rows by {percent(gain)}."
        elif kept:
            yield f"Taking {terms} tames the long tail of large values, and predicts no worse."


# Which columns can serve as predictors, and in what form. No p-value decides it.


def usable_factor(alone: Table, place: int) -> Factor | str:
    """The column as a term, or else why it is left out. `alone` has y and no predictor."""
    column, rows = alone.source.columns[place], alone.rows.indices
    if column.why_no_predictor:
        return NO_PREDICTOR.get(column.why_no_predictor, "it is an identifier")
    if len(columns_named(column.heading, alone.source.headings)) > 1:
        return "another column has the same heading"
    is_text = column.is_category or bool(np.isinf(column.numbers[rows]).any())
    has_value, is_bad = column.usable(is_text and column.has_words)
    is_bad[: rows[0]] = is_bad[list(alone.rows.summary)] = False
    if is_bad.any():  # also on a row without y, since a fit would refuse it there too
        return f"{column.at(int(is_bad.argmax()))} holds an error or stray text"
    has_value = has_value[rows]
    if has_value.mean() < 0.5:
        return "it is mostly blank"

    rows = rows[has_value]
    if is_text:
        names, codes, _ = column.levels(rows)
        needs_cat = not column.cells.is_categorical and any(map(is_number, names[:50]))
        if needs_cat and len(names) > MOST_LEVELS:
            row = rows[np.isinf(column.numbers[rows])][0]
            return f'{column.at(row)} holds "{tidy(column.cells.cell(row))[:20]}", not a number'
    else:
        values, codes = np.unique(column.numbers[rows], return_inverse=True)
        is_code = LIKE_AN_ID.fullmatch(column.heading) and not (values % 1).any()
        if is_code and len(values) >= FEWEST_GROUPS:
            return "it is an identifier"
        if len(alone.unused) > 1 and _only_counts_rows(column, rows):
            return "it only numbers the rows"
        needs_cat = bool(PART_OF_YEAR.fullmatch(column.heading)) and 2 < values[-1] <= 12
    if not codes.any():
        return "it has the same value on every row"
    if _gives_away(column, codes, alone.y[has_value], rows):
        return GIVES_AWAY
    return Factor(place, column.heading, category=needs_cat)


def _is_time(column: Column) -> bool:
    return column.is_date or is_time_heading(column.heading)


def _only_counts_rows(column: Column, rows: Indices) -> bool:
    steps = np.diff(column.numbers[rows])
    is_counter = len(rows) >= MANY_VALUES and np.array_equal(steps, np.diff(rows))
    return is_counter and not _is_time(column)


def _gives_away(column: Column, codes: Indices, y: Array, rows: Indices) -> bool:
    """Whether it is a copy of y, classes cut from y, or what a y of two values was cut from."""
    count = int(codes.max()) + 1
    lowest, highest = np.full(count, np.inf), np.full(count, -np.inf)
    np.minimum.at(lowest, codes, y)
    np.maximum.at(highest, codes, y)
    if column.is_category or lowest[0] > lowest[-1]:
        order = lowest.argsort() if column.is_category else np.arange(count)[::-1]
        lowest, highest = lowest[order], highest[order]
    gaps = lowest[1:] - highest[:-1]
    if len(y) < MANY_VALUES or gaps.min() < 0:
        return False
    if np.isin(y, [y.min(), y.max()]).all():
        has_enough_rows = not column.is_category or RARE_ROWS * count <= len(y)
        return np.array_equal(lowest, highest) and has_enough_rows
    if count < MANY_VALUES or column.is_category:
        return bool(gaps.min() > 0 and gaps.sum() < WIDEST_GAPS * np.ptp(y))
    # A series that only grows follows its time in perfect order, and so does a good calibration.
    return not _is_time(column) and not is_evenly_spaced(np.unique(column.numbers[rows]))


def without(model: Model, places: Collection[int]) -> Model:
    return replace(model, terms=[term for term in model.terms if term[0].column not in places])


def fittable(alone: Table, model: Model) -> tuple[Model, Reasons]:
    """The model with its rare levels lumped, and without the columns that would stop a fit."""
    columns, (is_complete, left_out) = alone.source.columns, _complete_rows(alone, model)
    rows, factors, widths = alone.rows.indices[is_complete], [], {}
    for [factor] in without(model, left_out).terms:
        place, widths[factor.column] = factor.column, 1
        if factor.category or columns[place].is_category:
            sizes = np.bincount(columns[place].levels(rows).codes)
            if least := _rare_below(sizes):
                factor = replace(factor, category=True, lump=least)
            widths[place] = int(np.count_nonzero(sizes >= least)) - (not least)
        factors.append(factor)
    left_out |= {j: "it has only one level that is not rare" for j in widths if not widths[j]}
    room = min(MOST_TERMS / 2, max(len(rows) / ROWS_PER_COEFFICIENT, 2)) - 1
    while sum(widths.values()) > room:
        widest = max(reversed(widths), key=widths.__getitem__)
        left_out[widest], widths[widest] = "there are too few rows for so many coefficients", 0
    model = without(replace(model, terms=[(factor,) for factor in factors]), left_out)
    left_out |= dict.fromkeys(_redundant(alone, model), "the columns before it already tell it")
    return without(model, left_out), left_out


def _complete_rows(alone: Table, model: Model) -> tuple[Mask, Reasons]:
    """The rows that have all values, once the columns that would leave under half are gone."""
    columns, left_out = alone.source.columns, Reasons()
    has_value = {j: columns[j].usable(columns[j].has_words)[0] for j in model.columns}
    needed = [columns[j].cells.is_filled for j in [model.y.column, *model.role_columns]]
    while True:
        complete = alone.rows.pick(np.all([*needed, *has_value.values()], axis=0))
        if complete.mean() >= 0.5 or not has_value:
            return complete, left_out
        blankest = min(has_value, key=lambda j: np.count_nonzero(has_value[j]))
        left_out[blankest] = "with its blanks, most rows would be skipped"
        del has_value[blankest]


def _rare_below(sizes: Indices) -> int:
    """The second argument of LUMP for levels of these sizes, or 0 if none need be merged."""
    least = int(np.clip(np.ceil(RARE_SHARE * sizes.sum()), 2, RARE_ROWS))
    if len(sizes) > MOST_LEVELS:
        least = max(least, int(np.sort(sizes)[-MOST_LEVELS]) + 1)
    return least if np.count_nonzero(sizes < least) > 1 else 0


def _redundant(alone: Table, model: Model) -> list[int]:
    if not model.terms:
        return []
    table = read_model(alone.source, model, yes_no=True)
    try:
        _ = table.design
        aliased = set()
    except CellError:
        aliased = set(aliases_in(table.x, True, list(range(table.x.shape[1]))).columns.tolist())
    terms = [term for term in table.terms.groups if aliased.isdisjoint(term.columns)]
    # Beside its near copy or its own logarithm, a number's effect is that of an impossible row.
    sample = thinned(table.x, MOST_COMPARED)
    ranks = np.array([np.unique_inverse(x)[1] for x in sample.T], float).T
    is_copy = _are_near_copies(sample) | _are_near_copies(ranks)
    terms = [term for term in terms if term.has_levels or not is_copy[term.columns.start]]
    needed = [term.codings[0].factor.column for term in terms]
    return [place for j, place in enumerate(model.columns) if j not in needed]


def _are_near_copies(x: Array) -> Mask:
    """Which columns vary, and follow from those before them nearly without error."""
    triangle = qr_triangle(x - x.mean(axis=0))
    return ~adds_something(triangle, LEAST_OWN_SHARE**0.5) & (np.ptp(x, axis=0) > 0)
