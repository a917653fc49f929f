"""All that there is to say about a fit, for formulas, pandas, the terminal and the report."""

import math
import textwrap
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..core.basics import Indices
from ..core.families import Binomial, Family
from .analysis import Analysis
from .effects import Effect
from .pictures import Picture, Pictures
from .predicting import PREDICTION_COLUMNS, Predictions
from .remarks import LONGEST_CELL, Caution, in_one_cell, remarks_on, skipped_words
from .sentences import Wording, accuracy, basis, on_overlap, outliers_named, outlook
from .shown_columns import Columns

Lines = list[list[Any]]  # a labelled table: "" is an empty cell, NaN an error, an int a count

ESTIMATE_COLUMNS = ["term", "coeff", "std err", "df", "t stat", "p-value", "lower", "upper"]
OUTLIER_COLUMNS = ["row", "id", "y", "expected", "standardised", "leverage", "drags the fit"]
TEST_COLUMNS = ["term", "df", "F", "p-value"]
UNIQUENESS = {True: ["yes"], False: ["no", "one of many"], None: ["unknown", "local minimum"]}
FEW_ROWS = "With so few rows, the 95% range of a prediction assumes normal noise."


@dataclass(frozen=True)
class NewTable:
    """Predictions, and what their rows are called."""

    predictions: Predictions
    row_numbers: Indices
    columns: Columns  # the ids and the predictors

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
    alpha: float = 0.05
    new: NewTable | None = None

    # Tables

    @property
    def report_lines(self) -> Lines:
        """The estimates, and below them each fact with any remark on it."""
        lines, beside = self.estimate_lines, dict(self._remarks)
        if skipped := skipped_words(self.analysis.table):
            beside["rows skipped"] = [Caution(f"{skipped}."), *beside["rows skipped"]]
        if self.analysis.assumes_normal_noise(0.95):
            beside["pseudo R squared"] = [Caution(FEW_ROWS)]
        for label, *parts in self.fact_lines:
            remark = in_one_cell(str(sum(beside.get(label, []), Caution())))
            # A remark goes last, where it can run on into the empty cells beside the report.
            gap = [""] * (len(ESTIMATE_COLUMNS) - len(parts) - 2)
            lines.append([label, *parts, *gap, remark])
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
        return [[*OUTLIER_COLUMNS], *map(list, self.analysis.outliers)]

    @property
    def fact_lines(self) -> Lines:
        """A label, and a number or a phrase. That comes in parts, since cells cannot overflow."""
        analysis, fit = self.analysis, self.analysis.fit
        return [
            ["objective", fit.objective],
            ["scale", fit.scale],
            ["pseudo R squared", analysis.pseudo_r_squared],
            ["rows used", analysis.table.observations],
            ["rows skipped", len(analysis.table.rows.skipped)],
            ["standard errors", *analysis.covariance.name],
            ["converged", "yes", f"{fit.passes} passes" if fit.passes else "exact"],
            ["unique minimum", *UNIQUENESS[fit.unique]],
            ["family", *family_words(fit.family)],
        ]

    @property
    def facts(self) -> dict[str, Any]:
        """Each number or whole phrase, by its label."""
        lines = self.fact_lines
        return {label: ", ".join(parts) if parts[1:] else parts[0] for label, *parts in lines}

    @property
    def what_was_fitted(self) -> str:
        family = " ".join(family_words(self.analysis.family))
        return f"{self.analysis.table.y_name}, fitted by {family}"

    # Sentences. One is empty where there is nothing to say.

    @cached_property
    def _remarks(self) -> dict[str, list[Caution]]:
        return remarks_on(self.analysis)

    @property
    def remarks(self) -> list[str]:
        return [str(remark) for said in self._remarks.values() for remark in said if remark]

    @cached_property
    def wording(self) -> Wording:
        return Wording(self.analysis, self.alpha)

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
        always = basis(self.analysis, self.alpha), outliers_named(self.analysis)
        # Those two tell of the family and the outliers already, but not that any drags the fit.
        told = ["family"] if self.analysis.dragging.any() else ["family", "rows used"]
        rest = [each for label, said in self._remarks.items() if label not in told for each in said]
        return [*map(Caution, always), *filter(None, rest)]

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
        main = pictures.against_main(new.predictions if new else None)
        return [main, pictures.actual_against_fitted()]


def family_words(family: Family) -> list[str]:
    return [family.name] if math.isnan(family.param) else [family.name, f"{family.param:g}"]
