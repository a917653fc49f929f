"""What the lessons share: their words, their one screen, their checks and their fitted lines."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.basics import Array
from ..kit.area import Area
from ..kit.book import GAP, Book, Computed, Sheet
from ..passes.inputs import (
    PROBLEM,
    Check,
    add_in_checks,
    guarded,
    whole_number_check,
    write_problem,
)
from .live_charts import LiveCharts
from .workings import Workings

FILE_NAMES = {False: "irls_course_no_addin.xlsx", True: "irls_course.xlsx"}  # by `add_in`
# A lesson's words take up to four lines. With them, 19 rows fit under Excel's ribbon at 1366 x 768.
SCREEN_ROWS = 19
FLOOR = "0.000001"  # the least that a weight divides by, in formulas that a student reads
X_AND_Y = [6.7, 6.7, GAP]  # the widths of the first columns, where those hold the data


@dataclass(frozen=True)
class Lesson:
    name: str
    shows: str  # its line in the contents
    text: str
    try_it: str = ""
    answer: str = ""
    minutes: int = 0  # in the class


@dataclass(frozen=True)
class Course:
    """The book, and the hidden sheets that the lessons add to."""

    book: Book
    workings: Workings
    charts: LiveCharts


def lesson_sheet(
    book: Book, lesson: Lesson, widths: Sequence[float], rows: int = SCREEN_ROWS
) -> Sheet:
    """The columns of these widths fill one screen, and one page."""
    sheet = Sheet(book, lesson.name, lesson.name)
    sheet.widen_all(widths)
    write_words(sheet, Area(1, 0, 1, len(widths)), lesson)
    sheet.writer.print_area(0, 0, rows - 1, len(widths) - 1)
    sheet.writer.fit_to_pages(1, 1)
    return sheet


def write_words(sheet: Sheet, area: Area, lesson: Lesson) -> None:
    if not lesson.try_it:
        sheet.note(area, lesson.text)
        return
    sheet.note(area, f"{lesson.text}\nTry it: {lesson.try_it}")
    bold, note = sheet.book.look("bold"), sheet.book.look("note")
    parts = f"{lesson.text}\n", bold, "Try it: ", lesson.try_it
    sheet.writer.write_rich_string(area.top, area.left, *parts, note)


def write_checks(sheet: Sheet, checks: list[Check]) -> None:
    """For a sheet that calls the add-in, in the edition that has it."""
    remedy = f"Install it, or open {FILE_NAMES[False]}."
    write_problem(sheet, [*add_in_checks(sheet.book, remedy), *checks])


def write_pass_picker(sheet: Sheet, cell: Area, last: int) -> Check:
    sheet.control(cell, "Pass", 1, range(last + 1))
    return whole_number_check(cell, "The pass", last)


def write_fit(sheet: Sheet, cells: Area, found: Computed) -> None:
    sheet.array(cells, guarded(PROBLEM, found.formula), found.values, "result")


def write_rows(sheet: Sheet, corner: Area, rows: dict[str, tuple[str, float]]) -> None:
    """From `corner` down, a labelled cell for each formula and its result."""
    for index, (name, (formula, value)) in enumerate(rows.items()):
        sheet.label(corner.row(index), name)
        sheet.fill(corner.row(index), formula, value, "result")


def write_columns(sheet: Sheet, first: Area, columns: dict[str, tuple[str, Array]]) -> None:
    """From `first` to the right, a headed column for each formula of its top cell."""
    for index, (name, (formula, values)) in enumerate(columns.items()):
        style = "weight" if name.startswith("Weight") else "number"
        sheet.head(first.column(index), name, "term")
        sheet.fill(first.column(index), formula, values, style)


def write_line_before(sheet: Sheet, cells: Area, fits: Area, chosen: Area) -> None:
    """The intercept and the slope of the pass before the chosen one, which is 1 at first."""
    sheet.label(cells, ["Old intercept", "Old slope"])
    formula = f'IF({chosen:$}=0,"",INDEX({fits.row(0):$col},{chosen:$}))'
    sheet.fill(cells, formula, sheet.stored(fits.column(0)))


def write_weighted_line(
    sheet: Sheet, corner: Area, x: Area, y: Area, w: Area, name: str = "y"
) -> Area:
    """The two weighted means, and below them the intercept and the slope, which it returns."""
    xs, ys, ws = (sheet.stored(column) for column in (x, y, w))
    mean_x, mean_y, slope_cell = corner, corner.row(1), corner.row(3)
    across, up = f"{x}-{mean_x}", f"{y}-{mean_y}"
    slope, intercept = np.polyfit(xs, ys, 1, w=np.sqrt(ws))
    rows = {
        "Mean of x": (guarded(PROBLEM, f"SUMPRODUCT({w},{x})/SUM({w})"), ws @ xs / ws.sum()),
        f"Mean of {name}": (guarded(PROBLEM, f"SUMPRODUCT({w},{y})/SUM({w})"), ws @ ys / ws.sum()),
        "Intercept": (f"{mean_y}-{slope_cell}*{mean_x}", intercept),
        "Slope": (f"SUMPRODUCT({w},{across},{up})/SUMPRODUCT({w},({across})^2)", slope),
    }
    write_rows(sheet, corner, rows)
    return corner.row(2).sized(2, 1).on(sheet.name)
