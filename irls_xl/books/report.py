"""IRLSReport on a sheet."""

from ..sheet.family_functions import IRLSReport
from .area import Area
from .book import Sheet
from .classic import Classic
from .data import Data
from .passes import family_arguments


def write_report(sheet: Sheet, corner: Area, classic: Classic, data: Data) -> Area:
    """The report on the classic sheet's data: live with the add-in, plain values without."""
    layout, family = classic.layout, classic.layout.family
    x, y = [data.names[:-1], *data.x.tolist()], [data.names[-1], *data.y.tolist()]
    lines = IRLSReport(x, y, family.name, family.param)
    area = corner.sized(len(lines), len(lines[0]))

    def style(row: int, column: int) -> str:
        if row == 0 or column == 0:
            return "label" if row else "heading"
        if row > len(data.terms):
            return "left"
        return "plain" if column == 3 else "number"

    if sheet.book.add_in:
        with_headings = (a.row(-1).sized(a.height + 1, a.width) for a in (layout.x, layout.y))
        ranges = ",".join(f"'{classic.sheet.name}'!{a}" for a in with_headings)
        sheet.array(area, f"=IRLSReport({ranges},{family_arguments(family)})", lines, style)
    else:
        for row, line in enumerate(lines):
            for column, value in enumerate(line):
                if value != "":
                    sheet.put(area.cell(row, column), value, style(row, column))
    return area
