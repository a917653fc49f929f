"""The interface for pandas users: DataFrames in, named results out."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, overload

import pandas as pd

from .analysis.analysis import RESIDUAL_COLUMNS, Analysis, analyse
from .analysis.findings import Findings, Lines, NewTable
from .analysis.predicting import PREDICTION_COLUMNS, for_every_row, predicted, predictions_of
from .analysis.remarks import skipped_words
from .core.inference.resampling import DEFAULT_SEED
from .sheet.arguments import Arguments, option
from .tables.cells import Cells
from .tables.errors import cell_errors

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """A finished fit. All but the coefficients is computed when it is first asked for."""

    _analysis: Analysis
    _findings: Findings

    @property
    def coefficients(self) -> "pd.Series[float]":
        names = pd.Index(self._analysis.table.names, name="term")
        return pd.Series(self._analysis.fit.coefficients, names, name="coeff", copy=True)

    @property
    @cell_errors()
    def summary(self) -> pd.DataFrame:
        """A row for each term: coeff, std err, df, t stat, p-value, lower and upper."""
        return _frame(self._findings.estimate_lines)

    @property
    @cell_errors()
    def covariance(self) -> pd.DataFrame:
        names = self._analysis.table.names
        return pd.DataFrame(self._analysis.covariance.matrix, names, names)

    @property
    @cell_errors()
    def facts(self) -> dict[str, Any]:
        """The lower part of IRLSReport: objective, scale, rows used and so on."""
        return self._findings.facts

    @property
    @cell_errors()
    def remarks(self) -> list[str]:
        """Anything to beware of, in plain words. Rows go by their labels."""
        return self._findings.remarks

    @property
    @cell_errors()
    def sentences(self) -> list[str]:
        """As IRLSSummary: the fit in plain words."""
        return self._findings.sentences

    @cell_errors()
    def plot(self, new: Cells = None) -> "Figure":
        """The report's charts of the fit and the effects, with any predictions for `new`."""
        from .plot import figure_of  # matplotlib is slow to load

        analysis, table = self._analysis, None
        if new is not None:
            rows = analysis.read_new(_frame_if_dict(new))
            table = NewTable(predictions_of(analysis, rows, 0.95), rows.rows.indices, {})
        return figure_of(replace(self._findings, new=table))

    @property
    @cell_errors()
    def residuals(self) -> pd.DataFrame:
        """The columns of IRLSResiduals, with a line for every input row."""
        table = self._analysis.table
        lines = table.rows.spread(self._analysis.residual_columns)
        return pd.DataFrame(lines, table.source.labels, RESIDUAL_COLUMNS)

    @property
    @cell_errors()
    def tests(self) -> pd.DataFrame:
        """As IRLSTest."""
        return _frame(self._findings.test_lines)

    @property
    @cell_errors()
    def outliers(self) -> pd.DataFrame:
        """As IRLSOutliers, with the rows by their labels."""
        return _frame(self._findings.outlier_lines)

    @overload
    def predict(self, x: Cells) -> "pd.Series[float]": ...

    @overload
    def predict(self, x: Cells, level: float, interval: str = "new") -> pd.DataFrame: ...

    @cell_errors()
    def predict(
        self, x: Cells, level: float | None = None, interval: str = "new"
    ) -> "pd.Series[float] | pd.DataFrame":
        """A prediction for each row; with a `level`, the columns of IRLSPredict."""
        analysis, x = self._analysis, _frame_if_dict(x)
        new = analysis.read_new(x)
        index: Any = None
        if isinstance(x, pd.DataFrame | pd.Series):  # a Series may be one row
            index = x.index if len(x) == new.rows.count else [x.name]
        if level is None:
            values = for_every_row(new, predicted(analysis, new))
            return pd.Series(values[:, 0], index, name="predicted")
        level, interval = option("level", level), option("interval", interval)
        values = predictions_of(analysis, new, level, interval).lines
        frame = pd.DataFrame(values, index, PREDICTION_COLUMNS)
        if interval == "new":
            is_normal = analysis.assumes_normal_noise(level)
            frame.attrs["range"] = "normal theory" if is_normal else "distribution-free"
        return frame

    def __repr__(self) -> str:
        title = f"{self._analysis.family.name} fit of {self._analysis.table.observations} rows"
        if skipped := skipped_words(self._analysis.table):
            title += f" ({skipped})"
        return "\n".join([title, self.summary.to_string(), *self.remarks])


def fit(
    x: Cells,
    y: Cells,
    family: str | None = None,
    param: float | None = None,
    con: bool = True,
    weights: Cells = None,
    alpha: float = 0.05,
    nboots: int | None = None,
    seed: int = DEFAULT_SEED,
    errors: str | None = None,
) -> Result:
    """Regress y on the columns of x, or fit the model y to the table x, as IRLSReport does."""
    with cell_errors():
        options = {"family": family, "param": param, "con": con, "alpha": alpha}
        options |= {"nboots": nboots, "seed": seed, "errors": errors}
        read = {name: option(name, value) for name, value in options.items()}
        given = Arguments(*map(_own, (_frame_if_dict(x), y, weights)), **read)
        table, loss = given.table_and_family()
        analysis = analyse(table, replace(given.settings(loss), labels_rows=True))
        _ = analysis.fit  # so that a table with no fit fails here
        return Result(analysis, Findings(analysis, given.alpha))


def _own(cells: Cells) -> Cells:
    """A copy, since the caller's arrays may change before a result is asked for."""
    return cells.copy() if hasattr(cells, "copy") else cells


def _frame(lines: Lines) -> pd.DataFrame:
    headings, *rows = lines
    return pd.DataFrame(rows, columns=headings).set_index(headings[0])


def _frame_if_dict(x: Cells) -> Cells:
    """A dict holds columns by their names, or the cells of one row."""
    if not isinstance(x, dict):
        return x
    return pd.DataFrame([x] if all(map(pd.api.types.is_scalar, x.values())) else x)
