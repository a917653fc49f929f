"""All that there is to say about a fit, for formulas, pandas, the terminal and the report."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..core.basics import Indices
from ..core.families import Binomial, Family
from .analysis import Analysis
from .effects import Effect, Margins, effects_of
from .pictures import Picture, Pictures
from .predicting import PREDICTION_COLUMNS, Predictions
from .remarks import (
    LONGEST_CELL,
    Caution,
    Remarks,
    RowName,
    from_top,
    in_one_cell,
    remarks,
    skipped_words,
)
from .sentences import Wording, accuracy, basis, on_outliers, on_overlap, outlook
from .shown_columns import Shown

Lines = list[list[Any]]  # a labelled table: "" is an empty cell, NaN an error, an int a count

ESTIMATE_COLUMNS = ["term", "coeff", "std err", "df", "t stat", "p-value", "lower", "upper"]
OUTLIER_COLUMNS = ["row", "id", "y", "expected", "standardised", "leverage", "drags the fit"]
TEST_COLUMNS = ["term", "df", "F", "p-value"]
UNIQUENESS = {True: ["yes"], False: ["no", "one of many"], None: ["unknown", "local minimum"]}


@dataclass(frozen=True)
class Fact:
    """A line below the coefficients. A phrase comes in parts, since cells cannot overflow."""

    label: str
    parts: list[Any]
    remark: Caution

    @property
    def value(self) -> Any:
        """The number, or the whole phrase."""
        return self.parts[0] if len(self.parts) == 1 else ", ".join(self.parts)


@dataclass(frozen=True)
class NewTable:
    """Predictions, and what their rows are called."""

    predictions: Predictions
    row_numbers: Indices
    columns: dict[str, list[Shown]]  # the ids and the predictors by their headings, for every row

    @property
    def lines(self) -> Lines:
        """The last column says why a row has no prediction."""
        problems, lines = self.predictions.new.problems, []
        given = zip(self.row_numbers.tolist(), *self.columns.values(), strict=True)
        predicted = self.predictions.lines.tolist()
        for row, (cells, values) in enumerate(zip(given, predicted, strict=True)):
            lines.append([*cells, *values, problems[row].message if row in problems else ""])
        lines.insert(0, ["row", *self.columns, *PREDICTION_COLUMNS, "remark"])
        return lines if problems else [line[:-1] for line in lines]


@dataclass(frozen=True)
class Findings:
    analysis: Analysis
    row_name: RowName = from_top
    alpha: float = 0.05
    notes: Sequence[str] = ()  # on how the table was read
    new: NewTable | None = None

    # Tables

    @property
    def report_lines(self) -> Lines:
        lines = self.estimate_lines
        for fact in self.facts:
            cells = [fact.label, *fact.parts]
            # A remark goes last, where it can run on into the empty cells beside the report.
            gap = [""] * (len(ESTIMATE_COLUMNS) - len(cells) - 1)
            lines.append([*cells, *gap, in_one_cell(str(fact.remark))])
        return lines

    @property
    def estimate_lines(self) -> Lines:
        return [[*ESTIMATE_COLUMNS], *map(list, self.analysis.estimates(self.alpha))]

    @property
    def least_squares(self) -> list[float]:
        """Its coefficients, to show beside the fit's. Those of a GLM are on another scale."""
        if self.analysis.family.has_link:
            return []
        return list(self.analysis.least_squares.fit.coefficients.tolist())

    @property
    def term_lines(self) -> Lines:
        beside: list[str | float] = ["least squares", *self.least_squares]
        if self.analysis.family.has_link:
            name = "odds ratio" if isinstance(self.analysis.family, Binomial) else "ratio"
            with np.errstate(over="ignore"):
                beside = [name, *np.exp(self.analysis.fit.coefficients).tolist()]
        return [[*line, cell] for line, cell in zip(self.estimate_lines, beside, strict=True)]

    @property
    def test_lines(self) -> Lines:
        lines = [[name, test.df, test.f, test.p] for name, test in self.analysis.tests]
        return [[*TEST_COLUMNS], *lines]

    @property
    def outlier_lines(self) -> Lines:
        lines = [[self.row_name(row), *rest] for row, *rest in self.analysis.outliers]
        return [[*OUTLIER_COLUMNS], *lines]

    @property
    def facts(self) -> list[Fact]:
        analysis, said = self.analysis, self.remarks
        fit, skipped = analysis.fit, skipped_words(analysis.table)
        on_reading = sum(said.reading, Caution(skipped and f"{skipped}."))
        passes = f"{fit.passes} passes" if fit.passes else "exact"
        return [
            Fact("objective", [fit.objective], said.shape),
            Fact("scale", [fit.scale], said.coarse),
            Fact("pseudo R squared", [analysis.pseudo_r_squared], said.ranges),
            Fact("rows used", [analysis.table.observations], said.outliers),
            Fact("rows skipped", [len(analysis.table.rows.skipped)], on_reading),
            Fact("standard errors", list(analysis.covariance.name), said.errors),
            Fact("converged", ["yes", passes], said.separation),
            Fact("unique minimum", UNIQUENESS[fit.unique], said.dependence),
            Fact("family", family_words(fit.family), said.family),
        ]

    @property
    def what_was_fitted(self) -> str:
        family = " ".join(family_words(self.analysis.family))
        return f"{self.analysis.table.y_name}, fitted by {family}"

    # Sentences. One is empty where there is nothing to say.

    @cached_property
    def remarks(self) -> Remarks:
        return remarks(self.analysis, self.row_name)

    @cached_property
    def wording(self) -> Wording:
        margins = Margins(self.analysis)
        return Wording(margins, effects_of(margins, self.alpha), self.alpha)

    @property
    def effects(self) -> list[Effect]:
        return self.wording.effects

    @cached_property
    def opening(self) -> list[str]:
        forecast = outlook(self.analysis, self.new.predictions) if self.new else ""
        return [accuracy(self.analysis), forecast]

    @cached_property
    def on_effects(self) -> list[str]:
        """Where they could mislead."""
        return [*self.wording.on_average(), on_overlap(self.analysis, self.effects, self.alpha)]

    @property
    def cautions(self) -> list[Caution]:
        """What the effects rest on, the outliers, and what to beware of."""
        always = basis(self.analysis, self.alpha), on_outliers(self.analysis, self.row_name)
        return [*map(Caution, always), *self.remarks.cautions]

    @cached_property
    def paragraphs(self) -> list[list[str]]:
        effects = [*map(self.wording.sentence, self.effects), *self.on_effects]
        return [self.opening, effects, [*map(str, self.cautions)]]

    @property
    def sentences(self) -> list[str]:
        """Each fits a cell."""
        texts = (text for paragraph in self.paragraphs for text in paragraph)
        return [part for text in texts for part in textwrap.wrap(text, LONGEST_CELL)]

    @cached_property
    def pictures(self) -> list[Picture]:
        """There are none without a predictor."""
        if not self.effects:
            return []
        pictures, new = Pictures(self.wording.margins, self.effects), self.new
        main = pictures.against_main(self.row_name, new.predictions if new else None)
        return [main, pictures.actual_against_fitted()]


def family_words(family: Family) -> list[str]:
    return [family.name] if math.isnan(family.param) else [family.name, f"{family.param:g}"]
