"""The function index: every function with its help and a live example."""

from ..sheet.declare import DECLARATIONS
from .area import Area, at
from .book import Book, Sheet
from .data import PRICES
from .examples import example_formula, example_result
from .report import table_style

LESSON = (
    "Every example is live, on the yellow data. Arguments in [brackets] can be left out. In Excel "
    "365 a result spills by itself. In older Excel and in LibreOffice, select the cells for the "
    "result first and finish with Ctrl+Shift+Enter."
)
PAGE_ROWS = 54


def write_lesson(book: Book) -> None:
    sheet = Sheet(book, "Function index", "Function index")
    sheet.note(at("A2:H2"), LESSON)
    sheet.put(at("A3:C3"), PRICES.names, "heading")
    sheet.put(at("A4:C14"), PRICES.values, "input")
    sheet.widen(0, 18)
    corner, breaks = Area(15, 0), [0]
    for declaration in DECLARATIONS.values():
        # What the latest error was depends on the reader, so its stored value is left empty.
        rows = [[""]] if declaration.name == "IRLSLastError" else example_result(declaration)
        if corner.top + len(rows) + 5 > breaks[-1] + PAGE_ROWS:
            breaks.append(corner.top)
        sheet.put(corner, declaration.usage, "section")
        sheet.note(corner.row(1).sized(1, 8), declaration.help)
        formula = example_formula(declaration)
        sheet.put(corner.row(2), formula, "code")
        numbers = "plain" if declaration.explains else "number"
        style = table_style(rows) if isinstance(rows[0][0], str) and len(rows) > 1 else numbers
        sheet.array(corner.row(3).sized(len(rows), len(rows[0])), formula, rows, style)
        corner = corner.row(len(rows) + 4)
    sheet.writer.set_portrait()
    sheet.writer.set_print_scale(80)
    sheet.writer.set_h_pagebreaks(breaks[1:])
