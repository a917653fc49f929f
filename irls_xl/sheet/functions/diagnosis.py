"""The worksheet functions that say what went wrong."""

from ...analysis.dependence import find_clusters, find_time
from ...core.basics import counted
from ...tables.cells import single_cell
from ...tables.errors import CellError, cell_errors, error_code, latest_messages
from ...tables.headings import list_rows
from ...tables.reading import read_table
from ...tables.table import Table
from ..arguments import Arguments
from ..declare import SENTENCE, worksheet_function


@worksheet_function("Rx, Ry, [con, Rw]", SENTENCE, "A3:B14, C3:C14")
def IRLSCheck(given: Arguments) -> str:
    """Says what is wrong with these ranges and where, or else how many rows are used and which
    are skipped."""
    try:
        with cell_errors():
            table = read_table(given.Rx, given.Ry, given.Rw, given.con, yes_no=True)
            _ = table.design
    except CellError as error:
        return f"{error}."
    return describe(table)


@worksheet_function("[cell]", SENTENCE, "")
def IRLSLastError(given: Arguments) -> str:
    """The message behind the latest error from one of these functions. Use it where the cause
    lies in an option; IRLSCheck explains the ranges."""
    code = error_code(single_cell(given.cell))
    return latest_messages.get(code, "No irls_xl function has failed in that way so far.")


def describe(table: Table) -> str:
    parts = [f"OK: {counted(len(table.y), 'row')} used"]
    if table.source.heading_row is not None:
        names = ", ".join(term.name for term in table.terms.groups[:10])
        parts.append(f"row {table.source.heading_row + 1} holds the headings ({names})")
    for reason, rows in table.why_skipped().items():
        parts.append(f"{len(rows):,} skipped {reason}: {list_rows(rows + 1)}")
    if table.rows.possible_total is not None:
        row = table.rows.possible_total + 1
        parts.append(f"row {row} is fitted, but it is the sum of the others and may be a total")
    if time := find_time(table):
        parts.append(f"the time order is that of {time.name or 'the rows'}")
    if clusters := find_clusters(table):
        parts.append(f"{clusters.name} makes {counted(clusters.count, 'cluster')}")
    return " ".join(["; ".join(parts) + ".", *table.notes])
