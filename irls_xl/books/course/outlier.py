"""Two lessons: an outlier in y, which LAD withstands, and one in x, which takes MM."""

import numpy as np

from ...core.basics import Array
from ...core.families import MM, Bisquare
from ...core.families.losses import SLoss
from ...core.solvers.fitting import fit
from ...sheet.functions.real_statistics import RegCoeff
from ..kit.area import at
from ..kit.book import GAP, GREEN, NAVY, ORANGE, Computed, Sheet
from ..kit.charts import points
from ..kit.data import Data, data_of, series
from ..passes.block import PASSES, write_settled
from ..passes.formulas import FamilyFormulas
from ..passes.inputs import PROBLEM, Inputs, data_checks, guarded, write_inputs
from .frame import X_AND_Y, Course, Lesson, lesson_sheet, write_checks, write_fit, write_lad
from .live_charts import Curves
from .workings import least_median_line

Y_TYPO = series(3.1, 4.8, 7.3, 8.9, 11.2, 12.7, 15.1, 17.2, 45, 20.9)
X_TYPO = data_of(
    x=[1, 2, 3, 4, 5, 6, 7, 8, 9, 40], y=[3.4, 4.6, 7.5, 8.7, 11.6, 12.6, 15.3, 16.5, 19.2, 21.1]
)
IN_Y = Lesson(
    "One outlier",
    "One typing slip drags least squares, but not least absolute deviations (LAD).",
    "Point 9 should be near 19, but was typed as 45. A point's residual is its height above the "
    "line. Least squares makes the sum of the squared residuals small, so that one point tilts it. "
    "LAD, or least absolute deviations, makes the sum of |residuals| small, and asks only which "
    "side of the line a point is on.",
    "change 45 to 100, to 1000, and then to 0. When does the LAD line move at all?",
    "LAD stays where it is for 100 and 1000, while least squares follows the point. LAD moves a "
    "little for 0, because the point has then crossed to the other side of the line.",
    minutes=5,
)
IN_X = Lesson(
    "Outlier in x",
    "A wrong x turns even the LAD line. The MM fit withstands it.",
    "The last x should be 10, but was typed as 40. A point far out in x has a long lever, and "
    "turns even the LAD line. The MM fit first searches for the line that suits the nearer half of "
    "the points best. From there it makes bisquare passes, so a point far from that line has no "
    "weight, however long its lever.",
    "change 40 to 10, and the three lines nearly agree. Then try 15, 20, 30 and 1000. Where does "
    "LAD give way?",
    "Least squares gives way at once. LAD keeps a slope near 2 at 15 and 20, but has given way at "
    "30. MM keeps its slope of 1.97 even at 1000.",
    minutes=5,
)
WIDTHS = [*X_AND_Y, 9.7, 12.7, 10.7, 10.7, GAP, 86]
LOOKS = {"Least squares": (ORANGE, "dash"), "LAD": (GREEN, "solid"), "MM": (NAVY, "solid")}
FITS = at("E5:G6")


class SEstimate(Bisquare):
    """The passes that take a rough line to MM's start, with a scale rule that suits a cell."""

    name = "s"

    def next_scale(self, residuals: Array, cases: Array | None, scale: Array, w: Array) -> Array:
        shares = self.rho(residuals / scale) / (self.param**2 / 6)
        return scale * np.sqrt(shares.sum() / ((len(residuals) - 2) / 2))


def write_y_lesson(course: Course) -> None:
    _write_lesson(course, IN_Y, Y_TYPO, ["Least squares", "LAD"])


def write_x_lesson(course: Course) -> None:
    _write_lesson(course, IN_X, X_TYPO, ["Least squares", "LAD", "MM"])


def _write_lesson(course: Course, lesson: Lesson, data: Data, names: list[str]) -> None:
    sheet = lesson_sheet(course.book, lesson, WIDTHS)
    inputs, fits = write_inputs(sheet, at("A5:B14"), data), FITS.on(sheet.name).sized(2, len(names))
    write_checks(sheet, data_checks(inputs.cells))
    sheet.head(fits, names)
    sheet.label(fits, ["Intercept", "Slope"])
    squares = [
        guarded(PROBLEM, f"{name}({inputs.y},{inputs.x})") for name in ("INTERCEPT", "SLOPE")
    ]
    sheet.formulas(fits.column(0), squares, RegCoeff(data.x, data.y)[:, 0], "result")
    write_lad(course, sheet, fits.column(1), inputs, sheet.name)
    if "MM" in names:
        write_fit(sheet, fits.column(2), PROBLEM, _find_mm(course, sheet, inputs))

    curves, title = Curves(course.workings, inputs, len(names)), "Which line follows the outlier?"
    lines = [curves.line(name, fits.column(j), *LOOKS[name]) for j, name in enumerate(names)]
    drawn = [points("Data", inputs.x, inputs.y), *lines]
    course.charts.add(sheet, at("I3:I19"), title, ("x", "y"), drawn, legend="right")


def _find_mm(course: Course, sheet: Sheet, inputs: Inputs) -> Computed:
    if course.book.add_in:
        coefficients = fit(inputs.data.design, MM()).coefficients
        return Computed(f'IRLSCoeff({inputs.x},{inputs.y},"mm")', coefficients)
    title, workings = f"{IN_X.name}: MM", course.workings
    rough = least_median_line(workings, f"{title}, where its search starts", inputs)
    search = workings.add(
        f"{title}'s search", inputs, FamilyFormulas(SEstimate(SLoss.param)), rough
    )
    scale = search.layout.scales.column(PASSES)
    formulas = FamilyFormulas(MM(sigma=search.last.scale), sigma=scale)
    block = workings.add(title, inputs, formulas, search.result)
    write_settled(sheet, at("D8:G11"), block)
    return block.result
