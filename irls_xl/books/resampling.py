"""Lesson: where bootstrap standard errors come from."""

import numpy as np

from ..core.basics import Array
from ..core.families import Lad
from ..sheet.real_statistics import LADRegCoeff
from .area import Area, at
from .book import Book, Sheet
from .classic import Classic
from .data import PRICES, Data
from .passes import PASSES, write_passes
from .report import write_report

# Fixed, so that the sheet does not change at every recalculation.
RESAMPLES = [
    [1, 2, 2, 4, 5, 6, 6, 8, 9, 10, 11],
    [1, 1, 3, 3, 4, 7, 7, 8, 9, 9, 10],
    [2, 3, 3, 4, 4, 5, 6, 7, 9, 11, 11],
    [1, 2, 4, 5, 5, 5, 7, 8, 8, 10, 10],
]
LESSON = (
    "How much would the coefficients change with another sample? The bootstrap makes other "
    "samples by drawing 11 rows from the 11 on the first sheet, repeats allowed, and fits each. "
    "A coefficient's standard deviation over those fits is its standard error.\n"
    "Try it: type other row numbers, from 1 to 11, in the yellow cells."
)


def write_lesson(book: Book, classic: Classic) -> None:
    sheet = Sheet(book, "Standard errors", "Standard errors by the bootstrap")
    sheet.note(at("A2:P2"), LESSON)
    workings = (
        None if book.add_in else Sheet(book, "Resample passes", "The resamples, pass by pass")
    )
    source, fits = f"'{classic.sheet.name}'!", at("B18:E20")
    sheet.widen(0, 18)
    sheet.put(fits.row(-1).sized(1, 5), ["Fit 1", "Fit 2", "Fit 3", "Fit 4", "Std dev"], "heading")
    sheet.put(fits.column(-1), PRICES.terms, "label")

    values = []
    for index, numbers in enumerate(RESAMPLES):
        data = Data(PRICES.names, PRICES.values[np.array(numbers) - 1])
        rows = Area(4, 4 * index, len(numbers))
        cells = rows.column(1).sized(*data.values.shape)
        sheet.put(rows.row(-2), f"Resample {index + 1}", "label")
        sheet.put(rows.row(-1).sized(1, 4), ["Row", *data.names], "heading")
        sheet.put(rows, numbers, "input")
        _look_up(sheet, cells, rows, source, classic.layout.data, data)
        values.append(_write_fit(sheet, workings, index, cells, data, fits.column(index)))
    deviations = np.std(values, axis=0, ddof=1)
    sheet.fill(fits.column(4), lambda i, _: f"=STDEV({fits.row(i)})", deviations, "result")

    if book.add_in:
        sheet.put(at("A22"), "Four resamples are too few. The full report uses 500:", "section")
        write_report(sheet, at("A23"), classic, PRICES)
    else:
        stand_in = f"Each fit is pass {PASSES} on the next sheet. Four resamples are too few: the "
        sheet.note(at("A22:P22"), stand_in + "add-in's IRLSReport uses 500, and adds t tests.")
    sheet.writer.fit_to_pages(1, 1)


def _look_up(sheet: Sheet, cells: Area, rows: Area, source: str, table: Area, data: Data) -> None:
    def look_up(i: int, j: int) -> str:
        return f"=INDEX({source}{table.column(j):$},{rows.row(i):$col})"

    sheet.fill(cells, look_up, data.values, "plain")


def _write_fit(
    sheet: Sheet, workings: Sheet | None, index: int, cells: Area, data: Data, result: Area
) -> Array:
    if workings is None:
        coefficients = LADRegCoeff(data.x, data.y)[:, 0]
        x, y = cells.sized(cells.height, 2), cells.column(2)
        sheet.array(result, f"=LADRegCoeff({x},{y})", coefficients, "result")
        return coefficients
    corner = Area(3 + 19 * index, 0)
    workings.put(corner.row(-2), f"Resample {index + 1}", "section")
    block = write_passes(workings, corner, data, Lad())
    workings.link(block.layout.data, cells, data.values, sheet=sheet.name)
    workings.writer.set_print_scale(58)
    workings.writer.print_across()
    workings.writer.set_h_pagebreaks([39])
    sheet.link(
        result, block.layout.coefficients.column(PASSES), block.last, "result", workings.name
    )
    return block.last
