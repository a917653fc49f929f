"""All that there is to say about a fit, for the terminal, the report and the plot to show."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.basics import Indices
from ..core.families import Binomial
from . import sentences
from .analysis import Analysis
from .effects import Effect, Margins, effects_of
from .pictures import Picture, Pictures
from .predicting import PREDICTION_COLUMNS, Predictions
from .remarks import LONGEST_CELL, Caution, Remarks, RowName, remarks
from .report import Fact, Lines, estimate_lines, facts, family_words
from .shown_columns import Shown


@dataclass(frozen=True)
class Summary:
    """A text is empty where there is nothing to say."""

    accuracy: str
    outlook: str  # on a forecast
    effects: list[str]
    on_effects: list[str]  # where they could mislead
    basis: str
    cautions: list[Caution]  # the outliers, and what to beware of

    @property
    def sentences(self) -> list[str]:
        """Each fits a cell."""
        texts = [self.accuracy, self.outlook, *self.effects, *self.on_effects, self.basis]
        texts += map(str, self.cautions)
        return [part for text in texts for part in textwrap.wrap(text, LONGEST_CELL)]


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
    row_name: RowName
    alpha: float = 0.05
    notes: Sequence[str] = ()  # on how the table was read
    new: NewTable | None = None

    @cached_property
    def remarks(self) -> Remarks:
        return remarks(self.analysis, self.row_name)

    @property
    def facts(self) -> list[Fact]:
        return facts(self.analysis, self.remarks)

    @property
    def what_was_fitted(self) -> str:
        family = " ".join(family_words(self.analysis.family))
        return f"{self.analysis.table.y_name}, fitted by {family}"

    @property
    def least_squares(self) -> list[float]:
        """Its coefficients, to show beside the fit's. Those of a GLM are on another scale."""
        if self.analysis.family.has_link:
            return []
        return list(self.analysis.least_squares.fit.coefficients.tolist())

    @property
    def term_lines(self) -> Lines:
        lines = estimate_lines(self.analysis, self.alpha)
        beside: list[str | float] = ["least squares", *self.least_squares]
        if self.analysis.family.has_link:
            name = "odds ratio" if isinstance(self.analysis.family, Binomial) else "ratio"
            with np.errstate(over="ignore"):
                beside = [name, *np.exp(self.analysis.fit.coefficients).tolist()]
        return [[*line, cell] for line, cell in zip(lines, beside, strict=True)]

    @cached_property
    def wording(self) -> sentences.Wording:
        margins = Margins(self.analysis)
        return sentences.Wording(margins, effects_of(margins, self.alpha), self.alpha)

    @property
    def effects(self) -> list[Effect]:
        return self.wording.effects

    @cached_property
    def summary(self) -> Summary:
        analysis, wording = self.analysis, self.wording
        return Summary(
            sentences.accuracy(analysis),
            sentences.outlook(analysis, self.new.predictions) if self.new else "",
            [wording.sentence(effect) for effect in self.effects],
            [*wording.on_average(), sentences.on_overlap(analysis, self.effects, self.alpha)],
            sentences.basis(analysis, self.alpha),
            [Caution(sentences.on_outliers(analysis, self.row_name)), *self.remarks.cautions],
        )

    @cached_property
    def pictures(self) -> list[Picture]:
        """There are none without a predictor."""
        if not self.effects:
            return []
        pictures, new = Pictures(self.wording.margins, self.effects), self.new
        main = pictures.against_main(self.row_name, new.predictions if new else None)
        return [main, pictures.actual_against_fitted()]
