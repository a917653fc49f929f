"""The course in its two editions: its lessons in order, and the first sheet that lists them."""

from collections.abc import Callable

import numpy as np

from ..kit.area import at
from ..kit.book import Book, Sheet
from . import exercises, families, lad_line, prices, stack_loss, your_data
from .frame import FILE_NAMES, Lesson, LessonSheet
from .hidden import CHART_NUMBERS, ChartNumbers, Workings

# In teaching order, each with what writes it. The sheet for pasting has none of a lesson's frame.
LESSONS: dict[Lesson, Callable[[LessonSheet], None] | None] = {
    lad_line.BY_HAND: lad_line.write_by_hand,
    lad_line.WATCH: lad_line.write_watch,
    lad_line.OUTLIER: lad_line.write_outlier,
    prices.CLASSIC: prices.write_classic,
    prices.BUILD: prices.write_build,
    families.LOSSES: families.write_losses,
    families.LIKELIHOOD: families.write_likelihood,
    stack_loss.LESSON: stack_loss.write_lesson,
    families.LOGISTIC: families.write_logistic,
    families.PRICE: families.write_price,
    prices.BOOTSTRAP: prices.write_bootstrap,
    exercises.EXERCISES: exercises.write_exercises,
    exercises.ANSWERS: lambda sheet: exercises.write_answers(sheet, list(LESSONS)),
    your_data.DATA: None,
    your_data.FIT: your_data.write_sheets,
}
NAME = "Start here"
WELCOME = (
    "This course shows how iteratively reweighted least squares (IRLS) fits a line that outliers "
    "cannot drag. Click a sheet's name to go there. Yellow cells are yours to change, and "
    "everything else follows them. Click any other cell to see its formula."
)
NEEDS_ADD_IN = f" This file needs the irls_xl add-in. Without it, open {FILE_NAMES[False]}."
WORKINGS = (
    "On every sheet, pass 0 is least squares, in which all rows have the same weight. Each later "
    "pass takes its weights from the pass before. The passes that a lesson does not show are on "
    "hidden sheets: right-click any sheet's tab, and choose Unhide or Show Sheet."
)


@np.errstate(all="ignore")
def course(add_in: bool) -> Book:
    book = Book(add_in)
    book.reserve([CHART_NUMBERS, NAME, *(lesson.name for lesson in LESSONS)])
    workings, charts = Workings(book), ChartNumbers(book)
    _write_contents(book, list(LESSONS))
    for lesson, write in LESSONS.items():
        if write:
            write(LessonSheet(lesson, workings, charts))
    return book


def _write_contents(book: Book, lessons: list[Lesson]) -> None:
    sheet = Sheet(book, NAME, "Regression that outliers cannot drag")
    sheet.writer.activate()
    sheet.writer.set_first_sheet()
    sheet.widen_all([26, 8.7, 100])
    sheet.note(at("A2:C2"), WELCOME + (NEEDS_ADD_IN if book.add_in else ""))
    total = sum(lesson.minutes for lesson in lessons)
    headings = [f"A class of {total} minutes", "Minutes", "What it shows"]
    sheet.put(at("A3:C3"), headings, "left heading")
    for index, lesson in enumerate(lessons):
        row = at("A4" if lesson.minutes else "A5").row(index)
        sheet.jump(row, lesson.name, at("A1", lesson.name))
        sheet.put(row.column(1).sized(1, 2), [lesson.minutes or "", lesson.shows], "note")
    in_class = sum(lesson.minutes > 0 for lesson in lessons)
    sheet.put(at("A4:C4").row(in_class), ["After the class", "", ""], "left heading")
    sheet.note(at("A5:C5").row(len(lessons)), WORKINGS)
