"""Where a table of passes has its parts, and a pass's weighted least squares in formulas.

LAD's weights come to span twelve powers of ten. LINEST may then take a column for collinear and
drop it without a word, so no pass uses it. One predictor has the textbook's weighted sums. For
more, the terms are first made orthogonal (X = QR), and each pass solves for the change in the fit,
so that rounding errors are only a small part of a small step.

`Layout` shows the coefficients of the predictors. `OrthogonalLayout` is for hidden passes that must
cope with any data, and has the coefficients of orthogonal columns instead.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...core.basics import FLOOR_FACTOR, Array
from ..kit.area import Area
from ..kit.book import Computed, Sheet
from ..kit.data import Data
from .formulas import PassCells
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


def _write_plain_fit(sheet: Sheet, cells: Area, x: Area, y: Area, w: Area, values: Array) -> None:
    """A fit with the weights w that needs no other cells. Several predictors need the add-in."""

    def mean(column: str) -> str:
        return f"SUMPRODUCT({w},{column})/SUM({w})"

    xs, ys = f"{x:$col}", f"{y:$col}"
    if sheet.book.add_in:
        sheet.array(cells, f"WRegCoeff({xs},{ys},{w})", values, "result")
    else:
        across, up = f"{xs}-{mean(xs)}", f"{ys}-{mean(ys)}"
        slope = f"SUMPRODUCT({w},{across},{up})/SUMPRODUCT({w},({across})^2)"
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


@dataclass(frozen=True)
class Layout:
    """The data, an empty column, and a column of weights for each pass.

    Above the weights stand the coefficients, the objective, any scale, and the floor.
    """

    data: Area
    passes: int
    has_scale: bool

    def on(self, sheet: str) -> "Layout":
        return replace(self, data=self.data.on(sheet))

    @property
    def x(self) -> Area:
        return self.data.sized(self.data.height, self.data.width - 1)

    @property
    def y(self) -> Area:
        return self.data.column(self.data.width - 1)

    @property
    def weights(self) -> Area:
        return self.data.column(self.data.width + 1).sized(self.data.height, self.passes + 1)

    @property
    def numbers(self) -> Area:
        return self.weights.row(-1)

    @property
    def coefficients(self) -> Area:
        return self.weights.row(-self.data.width - 6).sized(self.data.width, self.passes + 1)

    @property
    def last(self) -> Area:
        """The coefficients of the last pass."""
        return self.coefficients.column(self.passes)

    @property
    def objectives(self) -> Area:
        return self.coefficients.row(self.data.width)

    @property
    def scales(self) -> Area:
        return self.objectives.row(1)

    @property
    def floor(self) -> Area:
        return self.objectives.cell(2 if self.has_scale else 1)

    @property
    def qr(self) -> QR:
        """Right of the last pass, where several predictors are fitted without the add-in."""
        n, m = self.data.height, self.data.width
        q = self.weights.column(self.passes + 2).sized(n, m)
        return QR(q, q.column(m + 1).sized(m, m))

    @property
    def unrefined(self) -> Area:
        """Right of those: each pass's coefficients before their rounding errors are mended."""
        return self.qr.r.column(self.data.width + 1).sized(self.data.width, self.passes + 1)

    def fitted(self, number: int) -> str:
        return prediction(self.x, self.coefficients.column(number), "$row")

    def cells_of(self, number: int) -> PassCells:
        r, rows = f"{self.y:$col}-({self.fitted(number)})", f"ROWS({self.y:$col})"
        weights, scale = self.weights.column(number), self.scales.column(number)
        return PassCells(r, f"ABS({r})", rows, weights, scale, self.floor)

    def write_frame(self, sheet: Sheet, data: Data, objective: str, problem: Area | None) -> None:
        """The headings, and the orthogonal columns if the passes need them."""
        sheet.head(self.data, data.names)
        sheet.put(self.numbers, range(self.passes + 1), "pass")
        sheet.label(self.coefficients, data.terms)
        sheet.label(self.objectives, objective)
        sheet.head(self.coefficients, range(self.passes + 1), "pass")
        sheet.put(self.numbers.cell(-1), "The weights of each pass", "bold")
        if self._needs_qr(sheet):
            self.qr.write_for(sheet, self.x, data.x, ones=guarded(problem, f"0*{self.y}+1"))
            sheet.put(self.qr.q.cell(-2), "Helper columns, which keep the fits accurate", "bold")
            sheet.put(self.unrefined.cell(-2), "First tries", "label")
            sheet.head(self.unrefined, range(self.passes + 1), "pass")

    def write_pass(
        self,
        sheet: Sheet,
        number: int,
        weights: Computed | None,
        coefficients: Array,
        y: Area | None = None,
    ) -> None:
        """The weights as one array formula, unless they are in their cells, and the fit with them.

        `y` takes the place of the data's own, as a GLM's working response does.
        """
        cells, w, y = self.coefficients.column(number), self.weights.column(number), y or self.y
        if weights:
            sheet.array(w, weights.formula, weights.values, "weight")
        if not self._needs_qr(sheet):
            _write_plain_fit(sheet, cells, self.x, y, w, coefficients)
            return
        # Iterative refinement: very unequal weights cost digits, which a second fit restores.
        first_try, before = self.unrefined.column(number), cells.column(-1) if number else None
        sheet.array(first_try, self.qr.refit(self.x, y, w, before), coefficients)
        sheet.array(cells, self.qr.refit(self.x, y, w, first_try), coefficients, "result")

    def _needs_qr(self, sheet: Sheet) -> bool:
        return self.x.width > 1 and not sheet.book.add_in


@dataclass(frozen=True)
class OrthogonalLayout:
    """Passes that fit y to the columns of Q. A row of zeros in both is ignored."""

    qr: QR
    y: Area
    floor: Area
    table: Area  # a number for each row and pass. The positions and the scales stand above it

    @property
    def positions(self) -> Area:
        """The coefficients of Q."""
        return self.table.row(-self.qr.q.width - 3).sized(self.qr.q.width, self.table.width)

    @property
    def last(self) -> Area:
        return self.positions.column(self.table.width - 1)

    @property
    def scales(self) -> Area:
        """Or whatever other number each pass has."""
        return self.table.row(-3)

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
