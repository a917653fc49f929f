"""Lesson: two small data sets on which 25 passes stop short of the minimum."""

import numpy as np

from ..core.design import predict
from ..core.families import Lad
from .area import Area, at
from .best_line import write_best_line
from .book import GREEN, Book, Sheet
from .charts import add_chart, line
from .data import Data, series
from .passes import PASSES, write_passes

LESSON = (
    "IRLS gets to the minimum in the end, but no fixed number of passes is enough for all data. "
    "That is why LADRegCoeff, unless you give it iter, finishes with an exact method."
)
CASES = [
    (
        "A slow case",
        "Each pass helps a little, and pass 25 is still on its way.",
        series(20, 9, 23, 13, 27, 21, 15, 33, 36),
    ),
    (
        "A stalled case",
        "Least squares happens to pass through point 4, whose huge weight then pins the line. "
        "The passes stop changing, far from the minimum: a small step proves nothing.",
        series(5, 6, 6, 7, 6, 12, 7),
    ),
]


def write_lesson(book: Book) -> None:
    sheet = Sheet(book, "When 25 is not enough", "When 25 passes are not enough")
    sheet.note(at("A2:L2"), LESSON)
    height = 36 if book.add_in else 50
    for index, (title, note, data) in enumerate(CASES):
        _write_case(sheet, Area(2 + index * height, 0), title, note, data)
    sheet.writer.set_print_scale(62)
    sheet.writer.print_across()
    sheet.writer.set_h_pagebreaks([2 + height])
    sheet.writer.set_v_pagebreaks([17])


def _write_case(sheet: Sheet, corner: Area, title: str, note: str, data: Data) -> None:
    sheet.put(corner, title, "section")
    sheet.note(corner.row(1).sized(1, 12), note)
    block = write_passes(sheet, corner.row(20), data, Lad())
    layout = block.layout
    sheet.put(layout.data, data.values, "input")

    answers = corner.cell(4, 3).sized(3, 2)
    last, exact = answers.column(0), answers.column(1)
    sheet.put(answers.row(-1), [f"Pass {PASSES}", "Exact"], "heading")
    sheet.put(answers.column(-1), ["Intercept", "Slope", "Sum of |residuals|"], "label")
    sheet.link(last, layout.coefficients.column(PASSES), [*block.last, block.last_sum], "result")
    best = write_best_line(sheet, layout.data, data, exact.sized(2, 1), layout.data.cell(15))
    least = np.abs(data.y - predict(data.x, best)).sum()
    residuals = f"{layout.y}-({layout.prediction(layout.x, exact)})"
    sheet.formula(exact.row(2), f"=SUMPRODUCT(ABS({residuals}))", least, "result")

    minimum, numbers = layout.sums.row(1), layout.weights.row(-1)
    sheet.put(minimum.column(-1), "The minimum", "label")
    sheet.fill(minimum, lambda *_: f"={exact.row(2):$}", [least] * minimum.width)
    drawn = [
        line(sheet, "IRLS", numbers, layout.sums),
        line(sheet, "The minimum", numbers, minimum, GREEN, "dash"),
    ]
    area = corner.cell(2, 6).sized(16, 7)
    add_chart(sheet, area, title, ("Pass", "Sum of |residuals|"), drawn, (0, PASSES))
