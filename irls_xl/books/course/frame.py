"""What the lessons share: their words, their one screen, their checks and their fitted lines."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...core.basics import Array
from ...sheet.functions.real_statistics import LADRegCoeff
from ..kit.area import Area
from ..kit.book import GAP, Book, Computed, Sheet
from ..passes.inputs import Check, Inputs, add_in_checks, guarded, whole_number_check, write_problem
from .live_charts import LiveCharts
from .workings import Workings, lad_line

FILE_NAMES = {False: "irls_course_no_addin.xlsx", True: "irls_course.xlsx"}  # by `add_in`
# A lesson's words take up to four lines. With them, 19 rows fit under Excel's ribbon at 1366 x 768.
SCREEN_ROWS = 19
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


def write_pass_picker(sheet: Sheet, cell: Area, last: int, shown: int = 0) -> Check:
    sheet.control(cell, "Pass", shown, range(last + 1))
    return whole_number_check(cell, "The pass", last)


def write_fit(sheet: Sheet, cells: Area, problem: Area, found: Computed) -> None:
    sheet.array(cells, guarded(problem, found.formula), found.values, "result")


def write_lad(course: Course, sheet: Sheet, cells: Area, inputs: Inputs, title: str) -> Array:
    """The exact LAD line. Returns its coefficients."""
    values = LADRegCoeff(inputs.data.x, inputs.data.y)[:, 0]
    if course.book.add_in:
        formula = f"LADRegCoeff({inputs.x},{inputs.y})"
    else:
        formula = lad_line(course.workings, title, inputs, values)
    write_fit(sheet, cells, inputs.problem, Computed(formula, values))
    return values
