"""The first three lessons: LAD's line through ten points, from one pass to where the passes end."""

import numpy as np

from ...core.basics import Array
from ...core.families import Lad
from ...sheet.functions.real_statistics import RegCoeff
from ..kit.area import Area, at
from ..kit.book import GAP, GREEN, GREY, ORANGE
from ..kit.charts import line, points
from ..kit.data import Inputs, data_of, guarded, write_problem
from ..passes.block import PASSES, write_passes
from ..passes.formulas import FamilyFormulas
from .frame import FLOOR, X_AND_Y, Lesson, LessonSheet

ONE_TO_TEN: list[float] = [*range(1, 11)]
ONE_TOO_LOW = data_of({"x": ONE_TO_TEN, "y": [3, 7.3, 7.9, 10.6, 10.8, 12.1, 16.9, 17.4, 18.9, 3]})
TYPO = data_of({"x": ONE_TO_TEN, "y": [3.1, 4.8, 7.3, 8.9, 11.2, 12.7, 15.1, 17.2, 45, 20.9]})

BY_HAND = Lesson(
    "One pass by hand",
    "Since |r| = r²/|r|, least absolute deviations (LAD) is least squares with the weights 1/|r|.",
    "|r| = r²/|r|, where the residual r is a point's height above a line. So the sum of |r|, which "
    "least absolute deviations (LAD) makes small, is a weighted sum of squares, with the weights "
    "w = 1/|r|. The weights need a line, so we start with least squares, which is pass 0. Pass 1 "
    "is the line with the least sum of w r². It goes through the weighted means x̄ and ȳ.",
    "click along row 5, and then on the green cells. Why do columns E and G agree? Which point "
    "weighs least? Does pass 1 lower the sum of |r|?",
    "w r² is r²/|r|, which is |r|. The last point is furthest from the line, so it weighs least, "
    "0.08. The slope rises from 0.90 to 1.32, and the sum of |r| falls from 33.09 to 27.71.",
    minutes=15,
)
ON_THE_LINE = "A residual is 0, so 1/|r| fails. The next sheets divide by no less than a floor."


def write_by_hand(sheet: LessonSheet) -> None:
    sheet.lay_out([4.7, 5.7, GAP, *[8.7] * 6, 13.7, 9.7, 8.7, GAP, 43])
    inputs = sheet.write_inputs(ONE_TOO_LOW)
    write_problem(sheet, inputs.checks())
    x, y = ONE_TOO_LOW.values.T
    sheet.head(at("D17"), "Pass 0", "label")
    a, b = _write_least_squares(sheet, at("D17:D18"), inputs)
    r = y - (a + b * x)
    w = 1 / np.abs(r)
    mean_x, mean_y = w @ x / w.sum(), w @ y / w.sum()
    products, squares = w * (x - mean_x) * (y - mean_y), w * (x - mean_x) ** 2
    slope = products.sum() / squares.sum()
    intercept = mean_y - slope * mean_x
    columns = {
        "r": ("B5-($D$17+$D$18*A5)", r),
        "|r|": ("ABS(D5)", np.abs(r)),
        "w = 1/|r|": ("1/E5", w),
        "w r²": ("F5*D5^2", w * r**2),
        "w x": ("F5*A5", w * x),
        "w y": ("F5*B5", w * y),
        "w (x − x̄)(y − ȳ)": ("F5*(A5-$H$17)*(B5-$H$18)", products),
        "w (x − x̄)²": ("F5*(A5-$H$17)^2", squares),
        "New |r|": ("ABS(B5-($K$17+$K$18*A5))", np.abs(y - intercept - slope * x)),
    }
    sheet.fill_columns(at("D5:D14"), columns)
    sheet.label(at("E15"), "Sum")
    sums = [values.sum() for _, values in columns.values()]
    sheet.fill(at("E15:L15"), "SUM(E5:E14)", sums[1:], "result")
    sheet.put(at("H16:K16"), ["Means", "", "", "Pass 1"], "label")
    sheet.fill_rows(at("H17"), {"x̄": ("H15/F15", mean_x), "ȳ": ("I15/F15", mean_y)})
    new = {"Intercept": ("H18-K18*H17", intercept), "Slope": ("J15/K15", slope)}
    sheet.fill_rows(at("K17"), new)
    sheet.fill(at("D19"), f'IF(COUNTIF(E5:E14,"<1E-9")>0,"{ON_THE_LINE}","")', "", "problem")
    drawn = [
        sheet.fitted_line("Pass 0", inputs, at("D17"), ORANGE, "dash"),
        sheet.fitted_line("Pass 1", inputs, at("K17"), GREEN),
        points("Data", inputs.x, inputs.y),
    ]
    sheet.chart("N3:N19", "The last point loses its hold", ("x", "y"), drawn)


def _write_least_squares(sheet: LessonSheet, cells: Area, inputs: Inputs) -> Array:
    """Returns the intercept and the slope."""
    formulas = [guarded(f"{name}({inputs.y},{inputs.x})") for name in ("INTERCEPT", "SLOPE")]
    sheet.label(cells, ["Intercept", "Slope"])
    sheet.fill(cells, formulas, RegCoeff(inputs.data.x, inputs.data.y)[:, 0], "result")
    return sheet.stored(cells)


WATCH = Lesson(
    "Watch the line",
    "Repeating that pass is iteratively reweighted least squares (IRLS). It ends at the LAD line.",
    "Repeat that pass, and you have iteratively reweighted least squares (IRLS). Each pass takes "
    "its weights from the line of the pass before. In the chart, a larger point has more weight. "
    f"A weight divides by no less than a floor of {FLOOR}, so that a residual of 0 does no harm.",
    "click the cell beside Pass, and pick 0, 1, 2, 5, 10 and 25. What happens to the slope, and to "
    "the sum of |r|? Which points grow?",
    "The slope rises from 0.90 to 1.83 by pass 10, and the sum falls from 33.09 to 25.16. Points 3 "
    "and 9 grow, until the line goes through them: a LAD line rests on two of its points.",
    minutes=10,
)
# A chart cannot take a point's size from a cell, so there is a series for each range of weights.
SIZES = {0: 3, 0.125: 5, 0.25: 7, 0.5: 9, 1: 11, 2: 14, 8: 18, 100: 24}  # by the least weight


def write_watch(sheet: LessonSheet) -> None:
    sheet.lay_out([*X_AND_Y, 9.7, 11.7, 9.7, GAP, 66, 33])
    inputs, chosen, weights = sheet.write_inputs(ONE_TOO_LOW), at("E3"), at("E5:E14", sheet.name)
    sheet.write_checks(*inputs.checks(), sheet.write_pass_picker(chosen, PASSES))
    layout = sheet.workings.layout(sheet.name, inputs)
    before, shown, *_ = write_passes(layout, FamilyFormulas(Lad()))
    sheet.write_line_before(at("D16:D17"), layout.coefficients, chosen)
    columns = {
        "Old r": ('IF($E$3=0,"",B5-($D$16+$D$17*A5))', before.residuals),
        "Weight": (f"IF($E$3=0,1,1/MAX(ABS(D5),{FLOOR}))", shown.weights),
        "New r": ("B5-($F$17+$F$18*A5)", shown.residuals),
    }
    sheet.fill_columns(at("D5:D14"), columns)
    fit = sheet.write_weighted_line(at("F15"), inputs.x, inputs.y, weights)
    sheet.fill_rows(at("F19"), {"Sum of |r|": ("SUMPRODUCT(ABS(F5:F14))", shown.objective)})
    drawn = [
        sheet.fitted_line("This pass", inputs, fit, GREEN),
        sheet.fitted_line("Pass 0", inputs, layout.coefficients, ORANGE, "dash"),
        sheet.fitted_line(f"Pass {PASSES}", inputs, layout.last, GREY, "solid", 1),
    ]
    for least, size in SIZES.items():  # a point's largest series covers its others
        values = np.where(shown.weights >= least, inputs.data.y.astype(object), "#N/A")
        y = sheet.charts.column(values, f"IF({weights.row(0)}>={least},{inputs.y.row(0)},NA())")
        drawn.append(points("", inputs.x, y, size=size))
    sheet.chart("H3:H19", "The line and its weights", ("x", "y"), drawn)
    drawn = [line("", layout.numbers, layout.objectives), points("", chosen, at("F19"), GREEN, 10)]
    title, axes = "No pass raises the sum", ("Pass", "Sum of |r|")
    sheet.chart("I3:I19", title, axes, drawn, x_range=(0, PASSES))


OUTLIER = Lesson(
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


def write_outlier(sheet: LessonSheet) -> None:
    sheet.lay_out([*X_AND_Y, 9.7, 12.7, 10.7, GAP, 96])
    inputs, squares, lad = sheet.write_inputs(TYPO), at("E5:E6"), at("F5:F6")
    sheet.write_checks(*inputs.checks())
    sheet.head(at("E5:F5"), ["Least squares", "LAD"])
    _write_least_squares(sheet, squares, inputs)
    sheet.write_fit(lad, sheet.workings.exact_lad(sheet.name, inputs))
    drawn = [
        points("Data", inputs.x, inputs.y),
        sheet.fitted_line("Least squares", inputs, squares, ORANGE, "dash"),
        sheet.fitted_line("LAD", inputs, lad, GREEN),
    ]
    sheet.chart("H3:H19", "Which line follows the outlier?", ("x", "y"), drawn, legend="right")
