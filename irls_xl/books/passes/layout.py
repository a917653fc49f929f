"""Where a table of passes has its parts, and a pass's weighted least squares in formulas.

LAD's weights come to span twelve powers of ten. LINEST may then take a column for collinear and
drop it without a word, so no pass uses it. One predictor has the textbook's weighted sums. For
more, the terms are first made orthogonal (X = QR), and each pass solves for the change in the fit,
so that rounding errors are only a small part of a small step.

`Layout` shows the coefficients of the predictors. `OrthogonalLayout` is for hidden passes that must
cope with any data, and has the coefficients of orthogonal columns instead.
"""

from dataclasses import dataclass

import numpy as np

from ...core.basics import FLOOR_FACTOR, Array
from ..kit.area import Area
from ..kit.book import Sheet
from ..kit.data import Inputs
from .formulas import PassCells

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


def weighted_mean(w: Area, column: Area | str) -> str:
    return f"SUMPRODUCT({w},{column})/SUM({w})"


def weighted_slope(w: Area, across: str, up: str) -> str:
    """`across` and `up` are x and y less their weighted means."""
    return f"SUMPRODUCT({w},{across},{up})/SUMPRODUCT({w},({across})^2)"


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

    def write_for(self, sheet: Sheet, x: Area, ones: str = "") -> None:
        """Gram and Schmidt's method. A column that follows from those before it gives #N/A.

        The cells `x` are written already, and `ones` is the formula of any intercept's column.
        """
        q, r, columns = self.q, self.r, [f"{x.column(j)}" for j in range(x.width)]
        values = sheet.stored(x).reshape(x.height, x.width)
        if ones:
            columns, values = [ones, *columns], np.column_stack([np.ones(x.height), values])
        q_values, r_values = _factorised(values)
        sheet.head(q, [f"Q {j + 1}" for j in range(q.width)])
        sheet.head(r, [f"R {j + 1}" for j in range(q.width)])
        sheet.put(r, 0, "number")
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


def _factorised(terms: Array) -> tuple[Array, Array]:
    """Q and R as the formulas find them. A column of zeros stays so, with a length of 1."""
    used = terms.any(axis=0)
    q, r = np.zeros(terms.shape), np.eye(terms.shape[1])
    used_q, used_r = np.linalg.qr(terms[:, used])
    signs = np.sign(np.diag(used_r))
    q[:, used] = used_q * signs
    r[np.ix_(used, used)] = used_r * signs[:, None]
    return q, r


class Layout:
    """The data, an empty column, and a column of weights for each pass.

    Above the weights stand the coefficients, the objective, any scale, and the floor. Right of the
    last pass is what several predictors need without the add-in.
    """

    def __init__(self, sheet: Sheet, inputs: Inputs, passes: int, has_scale: bool = False) -> None:
        self.sheet, self.inputs, self.passes = sheet, inputs, passes
        n, m = inputs.data.values.shape
        self.weights = inputs.y.column(2).sized(n, passes + 1)
        self.numbers = self.weights.row(-1)
        self.coefficients = self.weights.row(-m - 6).sized(m, passes + 1)
        self.last = self.coefficients.column(passes)
        self.objectives, self.scales = self.coefficients.row(m), self.coefficients.row(m + 1)
        self.floor = self.objectives.cell(2 if has_scale else 1)
        q = self.weights.column(passes + 2).sized(n, m)
        self.qr = QR(q, q.column(m + 1).sized(m, m))
        self.first_tries = self.qr.r.column(m + 1).sized(m, passes + 1)

    def fitted(self, number: int) -> str:
        return prediction(self.inputs.x, self.coefficients.column(number), "$row")

    def cells_of(self, number: int) -> PassCells:
        y = f"{self.inputs.y:$col}"
        r, scale = f"{y}-({self.fitted(number)})", self.scales.column(number)
        return PassCells(
            r, f"ABS({r})", f"ROWS({y})", self.weights.column(number), scale, self.floor
        )

    def write_frame(self, objective: str) -> None:
        """The headings, and the orthogonal columns if the passes need them."""
        sheet, inputs, numbers = self.sheet, self.inputs, range(self.passes + 1)
        sheet.label(self.coefficients, inputs.data.terms)
        sheet.label(self.objectives, objective)
        sheet.head(self.coefficients, numbers, "pass")
        sheet.head(self.weights, numbers, "pass")
        sheet.put(self.weights.cell(-2), "The weights of each pass", "bold")
        if inputs.x.width > 1 and not sheet.book.add_in:
            self.qr.write_for(sheet, inputs.x, inputs.guarded(f"0*{inputs.y}+1"))
            sheet.put(self.qr.q.cell(-2), "Helper columns, which keep the fits accurate", "bold")
            sheet.put(self.first_tries.cell(-2), "First tries", "label")
            sheet.head(self.first_tries, numbers, "pass")

    def write_fit(self, number: int, coefficients: Array, y: Area | None = None) -> None:
        """The fit with this pass's weights. A GLM gives its working response as `y`."""
        sheet, x, y = self.sheet, self.inputs.x, y or self.inputs.y
        cells, w = self.coefficients.column(number), self.weights.column(number)
        xs, ys = f"{x:$col}", f"{y:$col}"
        if sheet.book.add_in:
            sheet.array(cells, f"WRegCoeff({xs},{ys},{w})", coefficients, "result")
        elif x.width == 1:
            slope = weighted_slope(w, *(f"{one}-{weighted_mean(w, one)}" for one in (xs, ys)))
            intercept = weighted_mean(w, f"{ys}-{cells.row(1)}*{xs}")
            sheet.fill(cells, [intercept, slope], coefficients, "result")
        else:
            # Iterative refinement: very unequal weights cost digits, which a second fit restores.
            first, before = self.first_tries.column(number), cells.column(-1) if number else None
            sheet.array(first, self.qr.refit(x, y, w, before), coefficients)
            sheet.array(cells, self.qr.refit(x, y, w, first), coefficients, "result")


class OrthogonalLayout:
    """Passes that fit y to the columns of Q. A row of zeros in both is ignored.

    The `table` has a number for each row and pass. Above it stand the positions, which are the
    coefficients of Q, and each pass's scale or step.
    """

    def __init__(self, qr: QR, y: Area, floor: Area, table: Area) -> None:
        self.qr, self.y, self.floor, self.table = qr, y, floor, table
        self.positions = table.row(-qr.q.width - 3).sized(qr.q.width, table.width)
        self.last, self.scales = self.positions.column(table.width - 1), table.row(-3)

    def residuals(self, number: int) -> str:
        return f"{self.y:$}-MMULT({self.qr.q:$},{self.positions.column(number)})"

    def refit(self, number: int, weights: str) -> str:
        """The position of a pass, from the one before."""
        change = self.qr.change(weights, self.residuals(number - 1))
        return f"{self.positions.column(number - 1)}+{change}"

    def write_frame(self, sheet: Sheet, scale: str, table: str) -> None:
        sheet.head(self.positions, range(self.table.width), "pass")
        sheet.label(self.positions, [f"Times Q {j + 1}" for j in range(self.qr.q.width)])
        sheet.label(self.scales, scale)
        sheet.put(self.table.cell(-1), table, "label")


def floor_formula(y: Area, distances: str = "") -> str:
    """`Design.floor` for an array formula. `distances` are those of y from its median."""
    distances = distances or f"ABS({y}-MEDIAN({y}))"
    constant = f"IF(MEDIAN({y})=0,1,ABS(MEDIAN({y})))"
    mean = f"IF(MAX({distances})>0,AVERAGE({distances}),{constant})"
    return f"{FLOOR_FACTOR:.0E}*IF(MEDIAN({distances})>0,MEDIAN({distances}),{mean})"
