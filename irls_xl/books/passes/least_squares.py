"""Weighted least squares in formulas.

LAD's weights come to span twelve powers of ten. LINEST may then take a column for collinear and
drop it without a word, so no pass uses it. One predictor has the textbook's weighted sums. For
more, the terms are first made orthogonal (X = QR), and each pass solves for the change in the fit,
so that rounding errors are only a small part of a small step.
"""

from dataclasses import dataclass

import numpy as np

from ...core.basics import Array
from ..kit.area import Area
from ..kit.book import Sheet
from .inputs import guarded

MOST_WRITTEN_OUT = 4  # predictors in a prediction; with more, MMULT is easier to read
RANK_TOLERANCE = "1E-9"  # of a column's length; with less left, it follows from those before it


def prediction(x: Area, coefficients: Area, fixed: str = "$") -> str:
    """The fit at one row of x, or at all of them. `fixed` is the coefficients' format spec."""
    intercept, slopes = coefficients.cell(0), coefficients.cell(1).sized(x.width, 1)
    if x.width <= MOST_WRITTEN_OUT:
        products = [f"{x.column(j):$col}*{slopes.row(j):{fixed}}" for j in range(x.width)]
        return "+".join([f"{intercept:{fixed}}", *products])
    product = f"MMULT({x:$col},{slopes:{fixed}})"
    if x.height == 1:
        product = f"SUMPRODUCT({product})"  # one number, without array entry
    return f"{intercept:{fixed}}+{product}"


def write_textbook_fit(
    sheet: Sheet, cells: Area, x: Area, y: Area, w: Area, values: Array, problem: Area | None = None
) -> None:
    """A fit with the weights w that needs no other cells. Several predictors need the add-in."""

    def mean(column: str) -> str:
        return f"SUMPRODUCT({w},{column})/SUM({w})"

    if x.width == 0:
        sheet.fill(cells, mean(f"{y:$col}"), values, "result")
        return
    xs, ys = f"{x:$col}", f"{y:$col}"
    if sheet.book.add_in:
        sheet.array(cells, guarded(problem, f"WRegCoeff({xs},{ys},{w})"), values, "result")
    else:
        across, up = f"{xs}-{mean(xs)}", f"{ys}-{mean(ys)}"
        slope = guarded(problem, f"SUMPRODUCT({w},{across},{up})/SUMPRODUCT({w},({across})^2)")
        sheet.formulas(cells, [mean(f"{ys}-{cells.row(1)}*{xs}"), slope], values, "result")


@dataclass(frozen=True)
class QR:
    """The cells of the factors in X = QR."""

    q: Area
    r: Area
    unused: Area | None = None  # has a 1 on its diagonal for each column of zeros in X

    def change(self, weights: str, residuals: str) -> str:
        """The weighted fit of the residuals to Q, which is inverse(Q'WQ) Q'Wr."""
        gram = f"MMULT(TRANSPOSE({self.q:$}),{weights}*{self.q:$})"
        if self.unused:
            gram += f"+{self.unused:$}"
        return f"MMULT(MINVERSE({gram}),MMULT(TRANSPOSE({self.q:$}),{weights}*({residuals})))"

    def coefficients(self, position: Area | str) -> str:
        """Those of X, given those of Q."""
        return f"MMULT(MINVERSE({self.r:$}),{position})"

    def refit(self, x: Area, y: Area, weights: Area, before: Area | None) -> str:
        """The coefficients of the weighted fit, as a change from any that were found before."""
        if before is None:
            return self.coefficients(self.change(f"{weights}", f"{y:$col}"))
        residuals = f"{y:$col}-({prediction(x, before, '$row')})"
        return f"{before}+{self.coefficients(self.change(f'{weights}', residuals))}"

    def write_for(self, sheet: Sheet, x: Area, values: Array, ones: str = "") -> Array:
        """Gram and Schmidt's method. A column that follows from those before it gives #N/A.

        `values` are those in the cells `x`, and `ones` is the formula of any intercept's column.
        Returns the numbers of Q.
        """
        q, r, columns = self.q, self.r, [f"{x.column(j)}" for j in range(x.width)]
        if ones:
            columns, values = [ones, *columns], np.column_stack([np.ones(x.height), values])
        q_values, r_values = _factorised(values)
        sheet.head(q, [f"Q {j + 1}" for j in range(q.width)])
        sheet.head(r, [f"R {j + 1}" for j in range(q.width)])
        sheet.put(r, np.zeros(r_values.shape), "number")
        for j, column in enumerate(columns):
            remainder = column
            if j > 0:
                earlier, projections = q.sized(q.height, j), r.column(j).sized(j, 1)
                sheet.array(projections, f"MMULT(TRANSPOSE({earlier}),{column})", r_values[:j, j])
                remainder = f"{column}-MMULT({earlier},{projections})"
            length = f"SQRT(SUM(({remainder})^2))"
            length = f"IF({length}>{RANK_TOLERANCE}*SQRT(SUM(({column})^2)),{length},NA())"
            if self.unused:
                length = f"IF({self.unused.cell(j, j)}=1,1,{length})"
            sheet.array(r.cell(j, j), length, r_values[j, j])
            sheet.array(q.column(j), f"({remainder})/{r.cell(j, j)}", q_values[:, j])
        return q_values


def _factorised(terms: Array) -> tuple[Array, Array]:
    """Q and R as the formulas find them. A column of zeros stays so, with a length of 1."""
    used = terms.any(axis=0)
    q, r = np.zeros(terms.shape), np.eye(terms.shape[1])
    used_q, used_r = np.linalg.qr(terms[:, used])
    signs = np.sign(np.diag(used_r))
    q[:, used] = used_q * signs
    r[np.ix_(used, used)] = used_r * signs[:, None]
    return q, r
