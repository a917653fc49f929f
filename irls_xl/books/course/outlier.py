"""Lesson: an outlier in y, which LAD withstands, and one in x, which it does not."""

from ...sheet.functions.real_statistics import RegCoeff
from ..kit.area import at
from ..kit.book import GAP, GREEN, ORANGE
from ..kit.charts import points
from ..kit.data import series
from ..passes.inputs import PROBLEM, data_checks, guarded, write_inputs
from .frame import X_AND_Y, Course, Lesson, lesson_sheet, write_checks, write_fit
from .live_charts import Curves

LESSON = Lesson(
    "One outlier",
    "A wrong y drags least squares, but not LAD. A wrong x can turn both.",
    "Point 9 should be near 19, but was typed as 45. Least squares lets a point pull in proportion "
    "to its residual r. In LAD the pull is w r = r/|r|, which is 1 or −1 however far the point is. "
    "So the LAD line, where the passes end, asks only which side of it a point is on.",
    "change 45 to 100, to 1000, and to 0. When does the LAD line move? Now type 19 there, and "
    "change the last x from 10 to 20, and to 40. Where does LAD give way?",
    "LAD stays for 100 and 1000. It moves a little for 0, because the point has crossed the line. "
    "It withstands x = 20, but not 40: a point far out in x pulls on a long lever. The cure is the "
    "MM fit, which starts from the line that suits the nearer half of the points best.",
    minutes=5,
)
TYPO = series(3.1, 4.8, 7.3, 8.9, 11.2, 12.7, 15.1, 17.2, 45, 20.9)
SQUARES, LAD = at("E5:E6").on(LESSON.name), at("F5:F6").on(LESSON.name)


def write_lesson(course: Course) -> None:
    sheet = lesson_sheet(course.book, LESSON, [*X_AND_Y, 9.7, 12.7, 10.7, GAP, 96])
    inputs = write_inputs(sheet, at("A5:B14"), TYPO)
    write_checks(sheet, data_checks(inputs.cells))
    sheet.head(SQUARES.sized(2, 2), ["Least squares", "LAD"])
    sheet.label(SQUARES, ["Intercept", "Slope"])
    squares = [guarded(PROBLEM, f"{name}(B5:B14,A5:A14)") for name in ("INTERCEPT", "SLOPE")]
    sheet.formulas(SQUARES, squares, RegCoeff(TYPO.x, TYPO.y)[:, 0], "result")
    write_fit(sheet, LAD, course.workings.exact_lad(LESSON.name, inputs.cells, TYPO))

    curves, title = Curves(course.workings, inputs, 2), "Which line follows the outlier?"
    drawn = [
        points("Data", inputs.x, inputs.y),
        curves.line("Least squares", SQUARES, ORANGE, "dash"),
        curves.line("LAD", LAD, GREEN),
    ]
    course.charts.add(sheet, at("H3:H19"), title, ("x", "y"), drawn, legend="right")
