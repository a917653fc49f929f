"""Suggest a model and a family from the evidence in a table, with the reason for each choice."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from ..core.basics import FitError
from ..core.counting import Counts
from ..core.families import ALL_FAMILIES, Binomial, Lad, Poisson
from ..tables.columns import Column
from ..tables.errors import VALUE, CellError
from ..tables.models.model import Factor, Model, as_typed, is_too_long, written
from ..tables.outcomes import is_yes_no
from ..tables.reading import read_model
from ..tables.table import Table
from .analysis import Analysis, Settings
from .dependence import FEWEST_GROUPS, find_groups
from .glm import analyse
from .numerals import joined, percent
from .predictors import GIVES_AWAY, Reasons, fittable, usable_factor, without
from .shape import Change, changed_model

ROWS_FOR_LAD = 10  # for each coefficient; with fewer, huber finds an effect more often
WHY_FAMILY = {
    "binomial": "y has two values",
    "poisson": "y is a count for an exposure, or is 0 on at least half of the rows",
}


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
    """From a heading, a predictor may turn out to name groups. It then leaves the terms."""
    if "CLUSTER" in model.roles:
        return model, []
    columns, base, places = typed.source.columns, model, typed.unused
    if not has_terms:  # as a predictor, a category would leave its groups nothing to explain
        categories = [j for j in places if columns[j].is_category]
        large = [j for j in categories if len(columns[j].cells.texts) >= FEWEST_GROUPS]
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
    return without(model, [] if has_terms else [place]), [reason]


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
