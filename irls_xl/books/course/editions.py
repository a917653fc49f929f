"""The course in its two editions: its lessons in order, and the first sheet that lists them."""

from collections.abc import Callable

import numpy as np

from ..kit.area import Area, at
from ..kit.book import Book, Sheet
from . import (
    build,
    exercises,
    lad,
    live_charts,
    location,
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

# In teaching order, each with what writes it. Two of them write the next sheet as well.
LESSONS: dict[Lesson, Callable[[Course], None] | None] = {
    outlier.IN_Y: outlier.write_y_lesson,
    one_pass.WATCH: one_pass.write_watch_lesson,
    location.MEDIAN: location.write_median_lesson,
    lad.CLASSIC: lad.write_classic_lesson,
    losses.FAMILIES: losses.write_families_lesson,
    losses.HUBER: losses.write_huber_lesson,
    location.DERIVATION: location.write_derivation_lesson,
    location.LOCATION: location.write_location_lesson,
    losses.LIKELIHOOD: losses.write_likelihood_lesson,
    outlier.IN_X: outlier.write_x_lesson,
    price.LESSON: price.write_lesson,
    stack_loss.LESSON: stack_loss.write_lesson,
    one_pass.LOGISTIC: one_pass.write_logistic_lesson,
    lad.TOO_SLOW: lad.write_slow_lesson,
    resampling.LESSON: resampling.write_lesson,
    exercises.EXERCISES: exercises.write_lesson,
    exercises.ANSWERS: None,
    build.LESSON: build.write_lesson,
    your_data.DATA: your_data.write_sheets,
    your_data.FIT: None,
}
NAME = "Start here"
WELCOME = (
    "This course shows how iteratively reweighted least squares (IRLS) fits a line that outliers "
    "cannot drag. Click a sheet's name to go there. Yellow cells are yours to change, and "
    'everything else follows them. The answers to every "Try it" are further down this sheet.'
)
NEEDS_ADD_IN = f" This file needs the irls_xl add-in. Without it, open {FILE_NAMES[False]}."
WORKINGS = (
    "The passes behind the lessons are on hidden sheets. To see them, right-click the tab of any "
    "sheet, and choose Unhide or Show Sheet."
)
ANSWERS_TOP = 23  # below the first screen, so that nobody reads them by accident


@np.errstate(all="ignore")
def course(add_in: bool) -> Book:
    book = Book(add_in)
    names = [live_charts.NAME, NAME, *(lesson.name for lesson in LESSONS)]
    names.insert(names.index(build.LESSON.name) + 1, build.PRACTICE)
    book.reserve(names)
    charts = live_charts.LiveCharts(book)
    parts = Course(book, workings.Workings(book), charts)
    _write_contents(book, list(LESSONS))
    for write in filter(None, LESSONS.values()):
        write(parts)
    return book


def _write_contents(book: Book, lessons: list[Lesson]) -> None:
    sheet = Sheet(book, NAME, "Regression that outliers cannot drag")
    sheet.writer.activate()
    sheet.writer.set_first_sheet()
    sheet.widen_all([24, 7.7, 66, 1.7, 20, 34])
    sheet.note(at("A2:F2"), WELCOME + (NEEDS_ADD_IN if book.add_in else ""))
    in_class = [lesson for lesson in lessons if lesson.minutes]
    total = sum(lesson.minutes for lesson in in_class)
    headings = [f"A class of {total} minutes", "Minutes", "What it shows"]
    sheet.put(at("A3:C3"), headings, "left heading")
    for index, lesson in enumerate(in_class):
        sheet.jump(at("A4").row(index), lesson.name, at("A1").on(lesson.name))
        sheet.put(at("B4:C4").row(index), [lesson.minutes, lesson.shows], "note")

    sheet.put(at("E3:F3"), ["After the class", ""], "left heading")
    for index, lesson in enumerate(lesson for lesson in lessons if not lesson.minutes):
        sheet.jump(at("E4").row(2 * index), lesson.name, at("A1").on(lesson.name))
        sheet.note(at("F4").row(2 * index).sized(2, 1), lesson.shows)
    sheet.jump(at("A18"), 'Answers to every "Try it"', Area(ANSWERS_TOP, 0, sheet=NAME))
    sheet.note(at("A19:F19"), WORKINGS)
    _write_answers(sheet, [lesson for lesson in lessons if lesson.try_it])


def _write_answers(sheet: Sheet, lessons: list[Lesson]) -> None:
    sheet.put(Area(ANSWERS_TOP, 0), 'Answers to every "Try it"', "section")
    for index, lesson in enumerate(lessons):
        row = Area(ANSWERS_TOP + 1 + index, 0)
        sheet.jump(row, lesson.name, at("A1").on(lesson.name))
        sheet.note(row.column(1).sized(1, 5), lesson.answer)
    sheet.writer.set_h_pagebreaks([ANSWERS_TOP])
