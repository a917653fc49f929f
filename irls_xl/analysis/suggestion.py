"""Suggest a model and a family from the evidence in a table, with the reason for each choice."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ..core.algebra.design import build_design
from ..core.basics import DependentPredictor, FitError, Indices, Mask
from ..core.families import ALL_FAMILIES, Lad
from ..tables.columns import Column
from ..tables.errors import VALUE, CellError
from ..tables.models.model import MOST_TERMS, Factor, Model, Product
from ..tables.models.tokens import as_typed
from ..tables.reading import read_model
from ..tables.table import Table
from .advice import better_family
from .analysis import Analysis, Settings
from .dependence import FEWEST_GROUPS, find_groups
from .glm import analyse
from .numerals import joined, percent
from .predictors import is_counter, rare_below, usable_factor
from .shape import changed_model
from .usual_family import usual_family

LONGEST_MODEL = 235  # characters. With a family, that is all that a cell or Excel's box holds
ROWS_PER_COEFFICIENT = 2  # with fewer, a fit has no standard errors worth giving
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
    """`typed` has the user's model, or else y alone."""
    draft = Draft(typed, weights)
    if not has_terms:
        draft.add_usable_columns()
    draft.add_clusters(may_leave_out=not has_terms)
    if not has_terms:
        draft.lump_rare_levels()
        for place, why in draft.unfit_columns(draft.model).items():
            draft.leave_out(place, why)
    if draft.add_shape():  # a missed curve can hide groups
        draft.add_clusters(may_leave_out=not has_terms)
    draft.add_time()
    while not has_terms and draft.model.terms and _is_too_long(draft.text):
        draft.leave_out(draft.model.columns[-1], "a longer model would not fit in one cell")
    if not has_terms and _is_too_long(draft.text):
        raise CellError(VALUE, "a suggested model must fit in one cell, so shorten the headings")
    family = draft.choose_family()
    headings = typed.source.headings
    left_out = {headings[j]: why for j, why in sorted(draft.left_out.items()) if headings[j]}
    return Suggestion(draft.text, family, [said for _, said in draft.choices], left_out)


class Draft:
    """A model on its way to being suggested."""

    def __init__(self, typed: Table, weights: Column | None) -> None:
        self.typed, self.weights = typed, weights
        self.source, self.model = typed.source, typed.model
        self.left_out: dict[int, str] = {}
        self.choices: list[tuple[int, str]] = []  # each sentence with the column that it is about
        self._latest: tuple[Model, Analysis] | None = None

    def table(self, model: Model) -> Table:
        return read_model(self.source, model, self.weights, yes_no=True)

    def leave_out(self, place: int, why: str) -> None:
        self.model, self.left_out[place] = _without(self.model, [place]), why
        self.choices = [choice for choice in self.choices if choice[0] != place]

    def add_usable_columns(self) -> None:
        taken = [column.place for column in (self.weights, self.typed.given_ids) if column]
        for place in self.typed.unused:
            is_taken = self.source.columns[place].place in taken
            factor = "" if is_taken else usable_factor(self.typed, place)
            if isinstance(factor, Factor):
                self.model = replace(self.model, terms=[*self.model.terms, (factor,)])
            elif factor:
                self.left_out[place] = factor
        for place in self.model.columns:
            if len(self.model.terms) > 1 and is_counter(
                self.source.columns[place], self.typed.rows.indices
            ):
                self.leave_out(place, "it only numbers the rows")
        for place in self.model.columns[MOST_TERMS // 2 :]:
            self.leave_out(place, "the table has too many columns")
        has_value = self._has_value()
        while has_value and np.mean(np.all([*has_value.values()], axis=0)) < 0.5:
            place = min(has_value, key=lambda j: np.count_nonzero(has_value[j]))
            self.leave_out(place, "with its blanks, most rows would be skipped")
            del has_value[place]

    def _has_value(self) -> dict[int, Mask]:
        """For each column of the model, in the rows that have a y."""
        columns = {
            j: self.source.columns[j] for j in [*self.model.columns, *self.model.role_columns]
        }
        return {j: self.typed.rows.pick(c.usable(c.has_words)[0]) for j, c in columns.items()}

    def _level_sizes(self) -> dict[int, Indices]:
        """For each category, in the rows that have all the predictors."""
        rows = self.typed.rows.indices
        rows = rows[np.all([np.ones(len(rows), bool), *self._has_value().values()], axis=0)]
        columns = {j: self.source.columns[j] for j in self.model.columns}
        categories = {
            j: c for j, c in columns.items() if c.is_category or j in self.model.categories
        }
        return {j: np.bincount(column.levels(rows).codes) for j, column in categories.items()}

    def add_clusters(self, may_leave_out: bool) -> None:
        """From a heading, a predictor may turn out to name groups, so large categories wait."""
        model = self.model
        if "CLUSTER" in model.roles:
            return
        if may_leave_out:
            sizes = self._level_sizes()
            model = _without(
                model,
                [
                    j
                    for j in sizes
                    if not 1 < len(sizes[j]) < min(FEWEST_GROUPS, sizes[j].sum() / 2)
                ],
            )
            model = _without(model, self.unfit_columns(model))
        table = self.table(model)
        places = [j for j in [*table.unused, *model.columns] if may_leave_out or j in table.unused]
        places = [j for j in places if "away" not in self.left_out.get(j, "")]
        found = find_groups(table, table.design(), places)
        if found is None or found.column not in self.source.columns:
            return
        place, name = self.source.columns.index(found.column), found.column.heading
        self.model = replace(self.model, roles={**self.model.roles, "CLUSTER": (place,)})
        if may_leave_out:
            self.leave_out(place, "")
        self.left_out.pop(place, None)
        why = (
            f"each {name} is followed over {found.time}"
            if found.time
            else f"rows with the same {name} are alike"
        )
        self.choices.append((place, f"CLUSTER({as_typed(name)}) is added, because {why}."))

    def lump_rare_levels(self) -> None:
        for place, sizes in self._level_sizes().items():
            least, heading = rare_below(sizes), self.source.headings[place]
            levels = np.count_nonzero(sizes >= least) + bool(least)
            if not 1 < levels <= sizes.sum() / 2:
                self.leave_out(
                    place,
                    "it has too few rows in each level"
                    if len(sizes) > 1
                    else "it has only one level",
                )
            elif least:
                lumped = Factor(place, heading, category=True, lump=least)
                terms = [
                    (lumped,) if term[0].column == place else term for term in self.model.terms
                ]
                self.model = replace(self.model, terms=terms)
                self.choices.append(
                    (
                        place,
                        f"Levels of {heading} with under {least} rows are merged into Other.",
                    )
                )

    def unfit_columns(self, model: Model) -> dict[int, str]:
        """Those for which there are too few rows, the widest first; and those that add nothing."""
        sizes, unfit = self._level_sizes(), {}
        widths = {}
        for [factor] in model.terms:
            own = sizes.get(factor.column, np.ones(2))
            widths[factor.column] = np.count_nonzero(own >= factor.lump) - (not factor.lump)
        rows = min(
            [
                len(self.typed.y),
                *(own.sum() for own in sizes.values()),
                np.all([*self._has_value().values()], axis=0).sum(),
            ]
        )
        while widths and 1 + sum(widths.values()) > min(
            MOST_TERMS / 2, max(rows / ROWS_PER_COEFFICIENT, 2)
        ):
            widest = max(reversed(widths), key=widths.__getitem__)
            unfit[widest] = "there are too few rows for so many coefficients"
            del widths[widest]
        table = self.table(_without(model, unfit))
        owners = {
            j: table.model.columns[term.codings[0].factor.column]
            for term in table.terms.groups
            for j in term.columns
        }
        while True:
            try:
                build_design(
                    table.x[:, list(owners)] if len(owners) < table.x.shape[1] else table.x, table.y
                )
                break
            except DependentPredictor as error:
                culprit = list(owners.values())[error.index]
                owners = {j: place for j, place in owners.items() if place != culprit}
        redundant = [j for j in table.model.columns if j not in owners.values()]
        return unfit | dict.fromkeys(redundant, "it adds nothing to the columns before it")

    def add_shape(self) -> bool:
        headings, analysis = self.source.headings, self._analysis()
        self.model = changed_model(self.model, analysis.shape_changes, headings)
        for change in analysis.shape_changes:
            terms = joined([f"{change.function}({as_typed(headings[j])})" for j in change.columns])
            gain = f"cuts the error on held-out rows by {percent(change.gain)}"
            if not change.gain:
                gain = "takes in the long tail of large values, and predicts no worse"
            self.choices.append((change.columns[0], f"Taking {terms} {gain}."))
        return bool(analysis.shape_changes)

    def add_time(self) -> None:
        analysis = self._analysis()
        time = analysis.time
        places = tuple(each.place for each in time.inputs if each.place is not None) if time else ()
        if time and not time.is_asked and places and (time.is_dated or analysis.is_autocorrelated):
            self.model = replace(self.model, roles={**self.model.roles, "TIME": places})
            for place in places:
                self.left_out.pop(place, None)
            self.choices.append(
                (-1, f"TIME is added, because the rows are a series in the order of {time.name}.")
            )

    def _analysis(self) -> Analysis:
        if self._latest is None or self._latest[0] is not self.model:
            table = self.table(self.model)
            self._latest = (
                self.model,
                analyse(table, Settings(ALL_FAMILIES[usual_family(table)](), errors="independent")),
            )
        return self._latest[1]

    def choose_family(self) -> str:
        analysis = self._analysis()
        _ = analysis.fit  # so that a model with no fit is never proposed
        name = analysis.family.name
        why = WHY_FAMILY.get(name, "")
        if name == Lad.name and (better := better_family(analysis)):
            with suppress(FitError):
                _ = analysis.with_family(ALL_FAMILIES[better[0]]()).fit
                name, why = better
        if why:
            self.choices.append((-1, f"The family is {name}, because {why}."))
        return name

    @property
    def text(self) -> str:
        """It names the terms or, where that is too long, the columns to take away from the dot."""
        model, headings = self.model, self.source.headings

        def typed(term: Product) -> str:
            return ":".join(factor.typed(headings[factor.column]) for factor in term)

        roles = [
            f"{role}({', '.join(as_typed(headings[j]) for j in places)})"
            for role, places in model.roles.items()
        ]
        start, end = f"{typed((model.y,))} ~ ", "" if model.intercept else " - 1"
        named = start + " + ".join([*map(typed, model.terms), *roles] or ["1"]) + end
        in_dot = [
            j
            for j, c in enumerate(self.source.columns)
            if j != model.y.column and not c.why_no_predictor
        ]
        plain = [(Factor(j, ""),) for j in in_dot]
        others = [term for term in model.terms if term not in plain]
        # The dot gives way by itself to a category, a spline or a cluster of the same column.
        replaced = {
            f.column for term in others for f in term if f.spline or (f.category and not f.calendar)
        }
        replaced.update(model.roles.get("CLUSTER", ()))
        unwanted = [
            j
            for j, term in zip(in_dot, plain, strict=True)
            if term not in model.terms and j not in replaced
        ]
        if not _is_too_long(named) or any(headings.count(headings[j]) > 1 for j in unwanted):
            return named
        dot = " - ".join([".", *(as_typed(headings[j]) for j in unwanted)])
        return min(named, start + " + ".join([dot, *map(typed, others), *roles]) + end, key=len)


def _without(model: Model, places: Collection[int]) -> Model:
    return replace(model, terms=[term for term in model.terms if term[0].column not in places])


def _is_too_long(text: str) -> bool:
    """Excel counts units of two bytes, and an emoji takes two of them."""
    return len(text.encode("utf-16-le", errors="replace")) > 2 * LONGEST_MODEL
