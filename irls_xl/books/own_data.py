"""The pass-by-pass sheet, the report and the charts for a user's own data."""

import math

from ..core.families import Family, Lad
from ..sheet.cells import number
from ..sheet.errors import NUM, VALUE, CellError, error_code
from .area import at
from .book import GREEN, Book, Sheet
from .charts import add_chart, line, points
from .classic import LESSON, Classic, add_convergence_chart, write_classic
from .data import Data
from .report import write_report

MOST_ROWS = 5000  # each row brings 25 weight formulas, which all recalculate at every edit
MOST_CELLS = 100_000
OTHER_FAMILIES = (
    "Each column is a weighted least-squares fit, with the {} weights of the residuals of the "
    "column before. The final fit, below the passes, runs on until it has converged."
)
NOT_LIVE = (
    "The exact fit, as values: it needs the add-in, so it does not follow changes to the data. "
    "The charts do."
)


def check_size(rows: int, columns: int) -> None:
    if rows > MOST_ROWS or rows * columns > MOST_CELLS:
        raise CellError(
            NUM,
            f"a pass-by-pass sheet holds at most {MOST_ROWS:,} rows and {MOST_CELLS:,} data cells, "
            f"but this has {rows:,} rows of {columns}. Use irls-xl fit, or a sample of the rows",
        )


def own_data_book(data: Data, family: Family, add_in: bool) -> Book:
    check_size(*data.values.shape)
    if not add_in and not isinstance(family, Lad):
        raise CellError(VALUE, f"built-in formulas can do only the family lad, not {family.name}")
    # A heading such as 2024 would be read back as data.
    names = [f"[{n}]" if math.isfinite(number(n)) or error_code(n) else n for n in data.names]
    data = Data(names, data.values)
    book = Book(add_in, show_tiny=True)
    explanation = LESSON if isinstance(family, Lad) else OTHER_FAMILIES.format(family.name)
    classic = write_classic(book, "Pass by pass", data, family, explanation)
    classic.sheet.writer.fit_to_pages(2 + len(names) // 8, 0)
    classic.sheet.writer.print_across()
    classic.sheet.writer.repeat_rows(2)

    sheet = Sheet(book, "Report", "Report")
    sheet.widen(0, min(max(18, *map(len, names)) + 2, 50))
    sheet.note(at("A2:H2"), "It follows the data on the first sheet." if add_in else NOT_LIVE)
    write_report(sheet, at("A3"), classic, data)
    _add_charts(sheet, classic)
    sheet.writer.fit_to_pages(1, 1)
    return book


def _add_charts(sheet: Sheet, classic: Classic) -> None:
    source, results, width = classic.sheet, classic.results, classic.layout.data.width
    y, predicted, residual = (results.column(width + j) for j in (-1, 0, 1))
    across = results.column(0) if width == 2 else predicted
    drawn = [points(source, "Data", across, y), line(source, "Fit", across, predicted, GREEN)]
    axes = source.reference(across.row(-1)), source.reference(y.row(-1))
    add_chart(sheet, at("J3:P18"), "Data and fit", axes, drawn)
    residuals = points(source, "Residual", predicted, residual)
    add_chart(sheet, at("J19:P33"), "Residuals", ("Predicted", "Residual"), [residuals])
    add_convergence_chart(sheet, at("J34:P47"), classic)
