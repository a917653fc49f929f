"""From the selected table to a report: all that the menu item and the button do.

A host calls `propose`, shows its prompt and model in a box, and calls `report` with what the user
accepts. While `report` gives a prompt and no path, the host shows the box again.
"""

import re
import tempfile
import textwrap
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from ..analysis.analysis import Analysis, Settings, analyse
from ..analysis.findings import Findings, NewTable
from ..analysis.predicting import predictions_of
from ..analysis.shown_columns import columns_as_given
from ..analysis.suggestion import suggest
from ..books.kit.area import Area
from ..books.report.workbook import report_book
from ..sheet.arguments import YES_NO_NAMES, family_for, read_families
from ..tables.cells import CellColumn, Cells, Grid, read_grid
from ..tables.columns import Source, read_source
from ..tables.errors import VALUE, CellError, cell_errors
from ..tables.headings import listed
from ..tables.models.model import as_typed
from ..tables.models.parser import names_in, parse_model, tokens_of
from ..tables.new_rows import read_new
from ..tables.reading import TABLE, read_model
from ..tables.table import Table

NO_TABLE = (
    "select a cell in the column that you want to explain. That column must be part of a table "
    "with a heading above each column. A selection of several rows is taken as the whole table, "
    "so it needs the headings and all the columns to use"
)
HOW_TO_EDIT = (
    "The column to explain stands before the ~, and the columns that explain it stand after it. "
    "Edit the model or the family if you wish, and click OK."
)
WITH_FAMILY = re.compile(r"(?is)(.*);\s*family\b[\s:=]*([^;)\]]*)")  # as in "y ~ x; family huber"
LONGEST_PROMPT = 700  # characters of reasons, since Excel's box shows about 1,000 in all
TRY_AGAIN = "\n\nEdit the model and click OK, or click Cancel to go back to your table."


class Reply(NamedTuple):
    result: str  # a model or a path; empty if there is none
    prompt: str  # what to tell the user


class VisibleTable:
    """The part of a sheet's table that its user can see. Nothing else may reach a report.

    `top` and `left` are places in the sheet, and what is hidden has places in the table.
    All count from 1. The dates move to the usual date system, which is that of the report.
    """

    def __init__(
        self,
        cells: Cells,
        sheet: str,
        top: int,
        left: int,
        hidden_rows: Collection[int],
        hidden_columns: Collection[int],
        serial_offset: int,
    ) -> None:
        whole = read_grid(cells, TABLE)
        rows = np.setdiff1d(np.arange(1, whole.height + 1), list(hidden_rows)) - 1
        columns = np.setdiff1d(np.arange(1, whole.width + 1), list(hidden_columns)) - 1

        def cell(i: int, j: int) -> object:
            return whole.cell(rows.item(i), columns.item(j))

        def column(j: int, start: int) -> CellColumn:
            kept = whole.column(columns.item(j), [*rows, whole.height][start]).of_rows(rows)
            return replace(kept, stored=kept.stored + serial_offset) if kept.is_date else kept

        self.grid = Grid(TABLE, len(rows), len(columns), cell, column)
        self.row_numbers, self.column_numbers = top + rows, (left + columns).tolist()
        area, hidden = Area(top - 1, left - 1, whole.height, whole.width), whole.height - len(rows)
        self.address = f'{area} on the sheet "{sheet}"'
        noun = "row" if hidden == 1 else "rows"
        self.hidden_rows = f"{hidden:,} hidden or filtered {noun}" if hidden else ""
        self.has_hidden_columns = len(columns) < whole.width

    def source(self, names: Sequence[str]) -> Source:
        """Its messages name a cell by its address. `names` are some of the headings."""
        source, columns = read_source(self.grid, names), []
        for number, column in zip(self.column_numbers, source.columns, strict=True):
            place = f'cell {xl_col_to_name(number - 1)}{{row}} (under "{column.heading}")'
            columns.append(replace(column, place=place, row_numbers=self.row_numbers))
        return replace(source, columns=columns, row_numbers=self.row_numbers)


def answer(step: str, table: list[Any], choice: int | str) -> Reply:
    """Run `propose` or `report` for a host, which wants a message and never an exception.

    `table` has the arguments of `VisibleTable`, and `choice` is a column or a model.
    """
    steps: dict[str, Callable[..., Reply]] = {"propose": propose, "report": report}
    try:
        with cell_errors():
            return steps[step](VisibleTable(*table), choice)
    except CellError as error:
        message = error.sentence
    except OSError as error:
        message = f"The report could not be written: {error}."
    except Exception as cause:  # out of memory, or a fault of ours
        message = f"The report failed unexpectedly: {cause!r}."
    return Reply("", message + (TRY_AGAIN if step == "report" else ""))


def propose(visible: VisibleTable, selected: int) -> Reply:
    """`selected` is the sheet's column that holds y, counted from 1."""
    source, columns = visible.source([]), visible.column_numbers
    if selected not in columns or len(columns) < 2 or source.start >= source.height:
        raise CellError(VALUE, NO_TABLE)
    y = columns.index(selected)
    if not source.headings[y]:
        raise CellError(VALUE, NO_TABLE)
    alone = parse_model(tokens_of(f"{as_typed(source.headings[y])} ~ 1"), source)
    suggestion = suggest(read_model(source, alone, yes_no=True), has_terms=False)
    left_out = listed([*suggestion.left_out], most=8, longest=20)
    reasons, room = " ".join(suggestion.choices), LONGEST_PROMPT - len(left_out)
    paragraphs = [HOW_TO_EDIT, textwrap.shorten(reasons, room, placeholder=" …")]
    if left_out:
        paragraphs.append(f"These columns are left out: {left_out}. IRLSSuggest says why.")
    if visible.hidden_rows:
        paragraphs.append(f"The report leaves out {visible.hidden_rows}.")
    if visible.has_hidden_columns:
        paragraphs.append("Hidden columns are left out. To use one, unhide it first.")
    prompt = "\n\n".join(filter(None, paragraphs))
    return Reply(f"{suggestion.model}; family {suggestion.family}", prompt)


def report(visible: VisibleTable, model: str) -> Reply:
    """Write the report to a new temporary file, which the host deletes when it has opened it."""
    if "~" not in model:
        raise CellError(VALUE, "a model needs a ~, as in Price ~ Area + Age")
    name, param = None, None
    if parts := WITH_FAMILY.fullmatch(model):
        model, (name, param) = parts[1], read_families(parts[2])[0]
    tokens = tokens_of(model)
    source = visible.source(names_in(tokens))
    yes_no, shares = name in YES_NO_NAMES, name == "binomial"
    table = read_model(source, parse_model(tokens, source), yes_no=yes_no, shares=shares)
    settings = Settings(family_for(table, name, param), searches=False)  # the box showed it all
    without = f", without {visible.hidden_rows}" if visible.hidden_rows else ""
    analysis, new = _with_predictions(replace(table, is_anonymous=True), settings)
    content = report_book(Findings(analysis, new=new), visible.address + without)
    with tempfile.NamedTemporaryFile(prefix="Report ", suffix=".xlsx", delete=False) as file:
        file.write(content)
    return Reply(file.name, "")


def _with_predictions(table: Table, settings: Settings) -> tuple[Analysis, NewTable | None]:
    """A row that has its predictors but no y, such as next month's, asks for a prediction."""
    source = table.source
    is_wanted = ~source.columns[table.model.y.column].cells.is_filled
    is_wanted[[*range(source.start), *table.rows.summary]] = False
    if not is_wanted.any() or not table.terms.inputs:
        return analyse(table, settings), None
    wanted = source.of_rows(np.flatnonzero(is_wanted))
    new = read_new(table.terms, wanted, table.time)
    rows = replace(table.rows, predicted=np.flatnonzero(is_wanted)[new.rows.indices].tolist())
    analysis = analyse(replace(table, rows=rows), settings)
    if not len(new.x) or wanted.row_numbers is None:
        return analysis, None
    columns = columns_as_given(wanted, {*table.model.columns, *table.model.role_columns})
    return analysis, NewTable(predictions_of(analysis, new, 0.95), wanted.row_numbers, columns)
