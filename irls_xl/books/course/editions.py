"""The course in its two editions: its lessons in order, and the first sheet that lists them."""

from collections.abc import Callable

import numpy as np

from ..kit.area import at
from ..kit.book import Book, Sheet
from . import (
    build,
    by_hand,
    exercises,
    lad,
    likelihood,
    live_charts,
    losses,
    one_pass,
    outlier,
    price,
    resampling,
    stack_loss,
    workings,
    your_data,
)
from .frame import FILE_NAMES, Course, Lesson

__all__ = ["FILE_NAMES", "LESSONS", "course"]

# In teaching order, each with what writes it, unless it is written with another.
LESSONS: dict[Lesson, Callable[[Course], None] | None] = {
    by_hand.LESSON: by_hand.write_lesson,
    one_pass.WATCH: one_pass.write_watch_lesson,
    outlier.LESSON: outlier.write_lesson,
    lad.CLASSIC: lad.write_lesson,
    build.LESSON: build.write_lesson,
    losses.LESSON: losses.write_lesson,
    likelihood.LESSON: likelihood.write_lesson,
    stack_loss.LESSON: stack_loss.write_lesson,
    one_pass.LOGISTIC: one_pass.write_logistic_lesson,
    price.LESSON: price.write_lesson,
    resampling.LESSON: resampling.write_lesson,
    exercises.EXERCISES: exercises.write_lesson,
    exercises.ANSWERS: None,
    your_data.DATA: your_data.write_sheets,
    your_data.FIT: None,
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
    book.reserve([live_charts.NAME, NAME, *(lesson.name for lesson in LESSONS)])
    charts = live_charts.LiveCharts(book)
    parts = Course(book, workings.Workings(book), charts)
    _write_contents(book, list(LESSONS))
    for write in filter(None, LESSONS.values()):
        write(parts)
    exercises.write_answers(book, [lesson for lesson in LESSONS if lesson.try_it])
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
        sheet.jump(row, lesson.name, at("A1").on(lesson.name))
        sheet.put(row.column(1).sized(1, 2), [lesson.minutes or "", lesson.shows], "note")
    in_class = sum(lesson.minutes > 0 for lesson in lessons)
    sheet.put(at("A4:C4").row(in_class), ["After the class", "", ""], "left heading")
    sheet.note(at("A5:C5").row(len(lessons)), WORKINGS)
