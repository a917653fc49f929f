"""What reading gives: the numbers that a fit needs, and where they came from."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..core.algebra.design import Design, build_design
from ..core.algebra.grouping import large_category_in
from ..core.basics import Array, DependentPredictor, FitError, Indices
from ..core.counting import among
from ..core.inference.clusters import Clusters
from .columns import Column, Source
from .errors import VALUE, CellError, error_code
from .headings import listed
from .models.model import Factor, Model
from .models.terms import Aliases, Terms, aliases_in
from .rows import Rows, Times
from .spelling import number, tidy


@dataclass(frozen=True)
class Table:
    """The usable rows of a regression, with a column of x for each coefficient."""

    x: Array
    y: Array  # on the model's scale
    weights: Array | None
    rows: Rows
    terms: Terms
    model: Model
    source: Source  # it has no columns where x and y came as plain numbers
    codes: dict[Factor, Indices] = field(default_factory=dict)  # each category's level, by row
    time: Times | None = None  # these four are those that the model names
    clusters: Clusters | None = None
    counts: Array | None = None  # how many observations each used row stands for
    exposures: Array | None = None  # the time or size over which each used row's y was counted
    outcomes: tuple[str, str] | None = None  # the values that y's 0 and 1 stand for
    given_ids: Column | None = None
    notes: Sequence[str] = ()  # whole sentences on how the model was read
    is_anonymous: bool = False  # no column names the rows unasked, as in a file to pass on

    @property
    def intercept(self) -> bool:
        return self.model.intercept

    @property
    def y_name(self) -> str:
        """Such as LN(Price)."""
        return self.model.y.name

    @property
    def y_heading(self) -> str:
        """Such as Price."""
        y = self.model.y
        return self.source.columns[y.column].heading if y.steps else y.name

    @property
    def names(self) -> list[str]:
        """A distinct name for each coefficient."""
        return ["Intercept", *self.terms.names] if self.intercept else [*self.terms.names]

    @property
    def observations(self) -> int:
        return len(self.y) if self.counts is None else int(self.counts.sum())

    @cached_property
    def inputs(self) -> Array:
        """The columns that the terms are made from, as the user gave them."""
        if self.terms.coded is None:
            return self.x
        return self.rows.table_of([self.source.columns[j] for j in self.model.columns])

    @property
    def unused(self) -> list[int]:
        """The columns of the source that the model does not name."""
        named = {self.model.y.column, *self.model.columns, *self.model.role_columns}
        return [j for j in range(len(self.source.columns)) if j not in named]

    @cached_property
    def id_column(self) -> Column | None:
        """The one that was given, or else the first identifier."""
        if self.given_ids or self.is_anonymous:
            return self.given_ids
        others = (self.source.columns[j] for j in self.unused)
        return next((column for column in others if column.is_identifier), None)

    def id_of(self, row: int) -> str | float:
        """What a row of the input is called, or "". Rows count from 0."""
        cell = self.id_column.cells.cell(row) if self.id_column else None
        if isinstance(cell, str):
            return cell.strip()
        if isinstance(cell, int | float) and math.isfinite(number(cell)):
            return cell
        return error_code(cell) or tidy(cell)

    def row_number(self, row: int) -> int:
        """What the user calls a row of the input, which counts from 0."""
        numbers = self.source.row_numbers
        return row + 1 if numbers is None else int(numbers[row])

    def why_skipped(self, gap: str = "a blank") -> dict[str, Indices]:
        """The skipped rows, by reason."""
        summary = np.array(self.rows.summary, np.intp)
        blank = f"for {gap}" if self.weights is None else f"for {gap} or a zero weight"
        if "COUNT" in self.model.roles:
            blank += " or a count of 0"
        if "EXPOSURE" in self.model.roles:
            blank += " or an exposure of 0"
        others = np.setdiff1d(self.rows.skipped, summary, assume_unique=True)
        reasons = {blank: others, "as a total or other summary": summary}
        return {reason: rows for reason, rows in reasons.items() if len(rows)}

    def of_rows(self, kept: Indices) -> "Table":
        """With only these of the used rows."""
        time, clusters = self.time, self.clusters
        if clusters:
            clusters = replace(clusters, codes=np.unique_inverse(clusters.codes[kept])[1])
        return replace(
            self,
            x=self.x[kept],
            y=self.y[kept],
            weights=among(self.weights, kept),
            rows=self.rows.keeping(kept),
            codes={factor: codes[kept] for factor, codes in self.codes.items()},
            time=time and replace(time, times=time.times[kept]),
            clusters=clusters,
            counts=among(self.counts, kept),
            exposures=among(self.exposures, kept),
        )

    def without_redundant_levels(self, in_group: bool = False) -> "Table":
        """Drop each level's column that adds nothing. The last such goes, as in R's lm.

        `in_group`, the first goes, since that level must stand in for a base that is absent.
        """
        try:
            _ = self.design
        except CellError:
            aliases = self._aliases(backwards=in_group)
        else:
            return self
        if not len(aliases.columns) or np.isin(aliases.columns, self._number_columns).any():
            return self  # `design` says what is wrong
        names = listed([self.terms.names[j] for j in aliases.columns], 3, 30)
        note = f"Left out as redundant: {names}. Other coefficients include the effect."
        x, terms = np.delete(self.x, aliases.columns, axis=1), self.terms.without(aliases)
        return replace(self, x=x, terms=terms, notes=[*self.notes, note])

    @property
    def _number_columns(self) -> list[int]:
        return [j for term in self.terms.groups if not term.has_levels for j in term.columns]

    def _aliases(self, backwards: bool = False) -> Aliases:
        """Levels come first, so that a number which only repeats a category gets the blame."""
        terms = sorted(self.terms.groups, key=lambda term: term.has_numbers)
        order = [j for term in terms for j in sorted(term.columns, reverse=backwards)]
        return aliases_in(self.x, self.intercept, order)

    @cached_property
    def design(self) -> Design:
        if not self.intercept and not self.x.shape[1]:
            raise CellError(VALUE, "there is nothing to fit: no predictor and no intercept")
        categories = self.terms.categories(self.codes) or large_category_in(self.x, self.intercept)
        try:
            given = self.x, self.y, self.weights, self.intercept
            design = build_design(*given, categories, self.counts)
        except DependentPredictor as error:
            raise self.rows.failure(self._why_dependent(error.index)) from None
        except FitError as error:
            raise self.rows.failure(str(error)) from None
        return design if self.exposures is None else replace(design, offset=np.log(self.exposures))

    def _why_dependent(self, index: int) -> str:
        others = "the predictors before it"
        if self.codes:
            aliased = self._aliases().columns
            index = next((j for j in self._number_columns if j in aliased), index)
            others = "the other predictors"
        heading = self.terms.names[index] if self.terms.coded else self.terms.headings[index]
        name = f"predictor {index + 1}" + (f' ("{heading}")' if heading else "")
        name = f'the term "{heading}"' if self.terms.coded else name
        column = self.x[:, index]
        if column.min() == column.max() and (self.intercept or not column[0]):
            cause = f"is {column[0]:g} in every usable row"
        else:
            cause = f"is a combination of {'the intercept and ' if self.intercept else ''}{others}"
        return f"{name} {cause}. Leave it out"
