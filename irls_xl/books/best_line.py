"""The exact LAD line for one predictor, in either edition."""

import numpy as np

from ..core.basics import Array
from ..sheet.real_statistics import LADRegCoeff
from .area import Area
from .book import Sheet
from .data import Data

PAIRS_NOTE = "Some best line passes through two points. The sum of |residuals| for every pair:"


def write_best_line(sheet: Sheet, cells: Area, data: Data, result: Area, room: Area) -> Array:
    """Put intercept and slope in `result`. Built-in formulas try every pair of points at `room`."""
    x, y = cells.column(0), cells.column(1)
    coefficients = LADRegCoeff(data.x, data.y)[:, 0]
    if sheet.book.add_in:
        sheet.array(result, f"=LADRegCoeff({x},{y})", coefficients, "result")
        return coefficients

    n, xs, ys = len(data.y), data.x[:, 0], data.y
    sums = room.cell(2, 1).sized(n, n)
    sheet.put(room, PAIRS_NOTE, "section")
    sheet.put(sums.row(-1).column(-1).sized(1, n + 1), ["Point", *range(1, n + 1)], "heading")
    sheet.put(sums.column(-1), range(1, n + 1), "label")

    def sum_through(i: int, j: int) -> str:
        xi, yi, xj, yj = (f"{area.row(row):$}" for row in (i, j) for area in (x, y))
        line = f"{yi}+({yj}-{yi})/({xj}-{xi})*({x:$}-{xi})"
        return f'=IF({xj}={xi},"",SUMPRODUCT(ABS({y:$}-({line}))))'

    values = np.full((n, n), np.inf)
    for i, j in zip(*np.triu_indices(n, 1), strict=True):
        values[i, j] = np.abs(ys - ys[i] - (ys[j] - ys[i]) / (xs[j] - xs[i]) * (xs - xs[i])).sum()
        sheet.formula(sums.cell(int(i), int(j)), sum_through(int(i), int(j)), values[i, j])
    sheet.shade(sums, f"={sums.cell(0)}=MIN({sums:$})", "#A9D08E")

    # The best pair, with rounding to settle ties the same way everywhere.
    best = f"IF(ISNUMBER({sums}),{sums}<MIN({sums})*(1+1E-12)+1E-12,FALSE)"
    first, second = sums.cell(n + 1), sums.cell(n + 1, 1)
    i, j = np.argwhere(values < values.min() * (1 + 1e-12) + 1e-12)[0] + 1
    sheet.put(first.column(-1), "Best pair", "label")
    sheet.array(first, f"=MIN(IF({best},{sums.column(-1)}))", i, "plain")
    in_row = f"IF({sums.column(-1)}={first},{sums.row(-1)})"
    sheet.array(second, f"=MIN(IF({best},{in_row}))", j, "plain")
    x1, y1, x2, y2 = (f"INDEX({area},{row})" for row in (first, second) for area in (x, y))
    sheet.formula(result.cell(0), f"={y1}-{result.cell(1)}*{x1}", coefficients[0], "result")
    sheet.formula(result.cell(1), f"=({y2}-{y1})/({x2}-{x1})", coefficients[1], "result")
    return coefficients
