"""The steps that build the pass-by-pass sheet by hand, in Excel or in Calc."""

from dataclasses import dataclass

from ..kit.area import Area, at
from ..kit.book import PALE_GREEN, Book, Sheet
from ..kit.data import PRICES
from ..passes.inputs import write_inputs
from .frame import Course, Lesson, write_checks

PRACTICE = "Practice"
LESSON = Lesson(
    "Build it yourself",
    "The steps that build the 25 passes, on the sheet Practice.",
    f"Take these steps on the next sheet, {PRACTICE}, which already holds the data. To select "
    "cells, type their address in the box above column A and press Enter. Where your decimal mark "
    "is a comma, type semicolons for the commas in a formula, and a comma for the point.",
)
DONE = "Well done: your pass 25 has the least sum of |residuals|, 44.111."
NOT_DONE = (
    "Follow the steps on the sheet Build it yourself. This line turns green when you are done."
)
ENDING = (
    "Until step {} you will see errors, since each pass needs its weights. At the end, AD16:AD18 "
    "round to 7.667, 4.333 and 2.778, and row 19 falls from 48.432 to 44.111.\n"
    "In Calc, select all of E16:E18 before you type the array formula. Copy with Ctrl+C and "
    "Ctrl+V, since Ctrl+R does not fill there, and say Yes when it asks whether to overwrite."
)


@dataclass(frozen=True)
class Step:
    cells: str
    entry: str
    copy_to: str
    reason: str
    is_array: bool = False


NUMBERS = [
    Step("E3", "0", "", "Pass 0 is least squares."),
    Step("F3", "=E3+1", "G3:AD3", "The numbers of the other passes."),
    Step("E4", "1", "E5:E14", "In pass 0 every row has the same weight."),
]
WITH_ADD_IN = [
    Step(
        "E16:E18",
        "=WRegCoeff($A4:$B14,$C4:$C14,E4:E14)",
        "F16:AD18",
        "Weighted least squares: the intercept, then a slope for Color and one for Quality.",
        is_array=True,
    )
]
BUILT_IN = [
    Step("A21", "1", "A22:A31", "X is a column of ones, for the intercept,"),
    Step("B21", "=A4", "B21:C31", "and then the predictors."),
    Step(
        "E16:E18",
        "=MMULT(MINVERSE(MMULT(TRANSPOSE($A21:$C31),E4:E14*$A21:$C31)),"
        "MMULT(TRANSPOSE($A21:$C31),E4:E14*$C4:$C14))",
        "F16:AD18",
        "Weighted least squares, the inverse of X'WX times X'Wy: the intercept, then a slope for "
        "Color and one for Quality.",
        is_array=True,
    ),
]
REWEIGHTING = [
    Step(
        "F4",
        "=1/MAX(ABS($C4-(E$16+$A4*E$17+$B4*E$18)),0.00001)",
        "F4:AD14",
        "1/|residual| of the pass before. MAX keeps it from dividing by zero.",
    ),
    Step(
        "E19",
        "=SUMPRODUCT(ABS($C4:$C14-(E16+$A4:$A14*E17+$B4:$B14*E18)))",
        "F19:AD19",
        "The sum of |residuals|, which LAD minimises. It falls from each pass to the next.",
    ),
]


def steps(add_in: bool) -> list[Step]:
    return [*NUMBERS, *(WITH_ADD_IN if add_in else BUILT_IN), *REWEIGHTING]


def write_lesson(course: Course) -> None:
    book = course.book
    sheet = Sheet(book, LESSON.name, LESSON.name)
    sheet.widen_all([4.7, 8.7, 62, 16, 9.7, 50])
    sheet.note(at("A2:F2"), LESSON.text)
    headings = ["Step", "Select", "Type", "Finish with", "Copy to", "Why"]
    sheet.put(at("A3:F3"), headings, "left heading")
    to_take = steps(book.add_in)
    for index, step in enumerate(to_take):
        row = Area(3 + index, 0, 1, len(headings))
        keys = "Ctrl+Shift+Enter" if step.is_array else "Enter"
        sheet.put(row, [index + 1, step.cells, "", keys, step.copy_to, ""], "note")
        sheet.put(row.column(2), step.entry, "long code")
        sheet.note(row.column(5), step.reason)
    sheet.note(Area(4 + len(to_take), 0, 1, len(headings)), ENDING.format(len(to_take) - 1))
    _write_practice(book)


def _write_practice(book: Book) -> None:
    sheet = Sheet(book, PRACTICE, PRACTICE, frozen=(1, 0))
    write_inputs(sheet, at("A4:C14"), PRICES)
    write_checks(sheet, [])
    sheet.put(at("D3"), "Pass", "label")
    sheet.put(at("D16:D19"), [*PRICES.terms, "Sum of |r|"], "label")
    is_done = "IFERROR(ABS(AD19-397/9)<0.001,FALSE)"
    sheet.status(at("A2:L2"), f'IF({is_done},"{DONE}","{NOT_DONE}")', NOT_DONE)
    sheet.shade(at("A2:L2"), f'$A$2="{DONE}"', PALE_GREEN)
