"""All that there is to say about a fit, for the terminal, the report and the plot to show."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ..core.basics import Indices
from .analysis import Analysis
from .effects import Effect, effects_of
from .pictures import Picture, picture_of
from .predicting import Predictions
from .records import PREDICTION_COLUMNS
from .remarks import Remarks, RowName, remarks
from .report import Fact, Lines, estimate_lines, facts, family_words
from .sentences import Summary, summary_of
from .shown_columns import Shown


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
        for row, (cells, values) in enumerate(
            zip(given, self.predictions.lines.tolist(), strict=True)
        ):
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
        if not self.least_squares:
            return lines
        beside = ["least squares", *self.least_squares]
        return [[*line, cell] for line, cell in zip(lines, beside, strict=True)]

    @cached_property
    def effects(self) -> list[Effect]:
        return effects_of(self.analysis, self.alpha)

    @cached_property
    def summary(self) -> Summary:
        found = self.effects, self.remarks, self.row_name, self._predictions
        return summary_of(self.analysis, self.alpha, *found)

    @cached_property
    def picture(self) -> Picture | None:
        return picture_of(self.analysis, self.row_name, self._predictions)

    @property
    def _predictions(self) -> Predictions | None:
        return self.new.predictions if self.new else None
