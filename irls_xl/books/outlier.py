"""Lesson: one outlier drags least squares, and LAD stays."""

import numpy as np

from ..core.design import predict
from ..sheet.real_statistics import RegCoeff
from .area import at
from .best_line import write_best_line
from .book import GREEN, ORANGE, Book, Sheet
from .charts import add_chart, line, points
from .data import series

DATA = series(3.1, 4.8, 7.3, 8.9, 11.2, 12.7, 15.1, 17.2, 45, 20.9)
LESSON = (
    "Point 9 should be near 19, but was typed as 45. Least squares squares that residual, so the "
    "line tilts towards it. LAD only asks which side of the line a point is on.\n"
    "Try it: change 45 to 100, to 1000, and then to 0. When does the LAD line move at all?"
)


def write_lesson(book: Book) -> None:
    sheet = Sheet(book, "One outlier", "One outlier", frozen=(3, 0))
    sheet.note(at("A2:M2"), LESSON)
    cells, lines, fits = at("A4:B13"), at("C4:D13"), at("C16:D17")
    x, y = cells.column(0), cells.column(1)
    sheet.put(at("A3:D3"), ["x", "y", "Least squares", "LAD"], "heading")
    sheet.widen(2, 14)
    sheet.put(cells, DATA.values, "input")
    sheet.put(fits.row(-1), ["Least squares", "LAD"], "heading")
    sheet.put(fits.column(-1), ["Intercept", "Slope"], "label")

    squares = RegCoeff(DATA.x, DATA.y)[:, 0]
    sheet.formula(fits.cell(0), f"=INTERCEPT({y},{x})", squares[0], "result")
    sheet.formula(fits.cell(1), f"=SLOPE({y},{x})", squares[1], "result")
    lad = write_best_line(sheet, cells, DATA, fits.column(1), at("A24"))
    sheet.fill(
        lines,
        lambda i, j: f"={fits.cell(0, j):$row}+{fits.cell(1, j):$row}*{x.row(i):$col}",
        np.column_stack([predict(DATA.x, squares), predict(DATA.x, lad)]),
    )
    drawn = [
        points(sheet, "Data", x, y),
        line(sheet, "Least squares", x, lines.column(0), ORANGE, "dash"),
        line(sheet, "LAD", x, lines.column(1), GREEN),
    ]
    add_chart(sheet, at("F4:M22"), "Which line follows the outlier?", ("x", "y"), drawn)
    sheet.writer.fit_to_pages(1, 1)
