"""From the selected table to a report: all that the menu item and the button do.

A host calls `propose`, shows its prompt and model in a box, and calls `report` with what the user
accepts. While `report` gives a prompt and no path, the host shows the box again.
"""

import re
import tempfile
import textwrap
import uuid
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..analysis.analysis import Analysis, Settings
from ..analysis.findings import Findings, NewTable
from ..analysis.glm import analyse
from ..analysis.predicting import predictions_of
from ..analysis.shown_columns import columns_as_given, given_of
from ..analysis.suggestion import suggest
from ..books.report.workbook import report_book
from ..saving import save
from ..sheet.arguments import YES_NO_NAMES, family_for, read_families
from ..sheet.declare import cell_errors
from ..tables.errors import VALUE, CellError
from ..tables.headings import listed
from ..tables.models.model import as_typed
from ..tables.models.parser import names_in, parse_model, tokens_of
from ..tables.new_rows import read_new
from ..tables.reading import read_model
from ..tables.table import Table
from .visible import VisibleTable, visible_table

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


def answer(step: str, table: list[Any], choice: int | str) -> Reply:
    """Run `propose` or `report` for a host, which wants a message and never an exception.

    `table` has the arguments of `visible_table`, and `choice` is a column or a model.
    """
    steps: dict[str, Callable[..., Reply]] = {"propose": propose, "report": report}
    try:
        with cell_errors():
            return steps[step](visible_table(*table), choice)
    except CellError as error:
        message = error.message
    except OSError as error:
        message = f"the report could not be written: {error}"
    except Exception as cause:  # out of memory, or a fault of ours
        message = f"the report failed unexpectedly: {cause!r}"
    advice = TRY_AGAIN if step == "report" else ""
    return Reply("", f"{message[:1].upper()}{message[1:]}.{advice}")


def propose(visible: VisibleTable, selected: int) -> Reply:
    """`selected` is the sheet's column that holds y, counted from 1."""
    source, columns = visible.source([]), visible.column_numbers.tolist()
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
        paragraphs.append(f"The report leaves out {_hidden_rows(visible)}.")
    if visible.hidden_columns:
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
    without = f", without {_hidden_rows(visible)}" if visible.hidden_rows else ""
    analysis, new = _with_predictions(replace(table, is_anonymous=True), settings)
    given = given_of(visible.address + without, analysis)
    content = report_book(Findings(analysis, table.row_number, new=new), given)
    path = Path(tempfile.gettempdir(), f"Report {uuid.uuid4().hex[:8]}.xlsx")
    path.touch(mode=0o600, exist_ok=False)  # the folder may be shared with other users
    try:
        save(path, content)
    except BaseException:
        path.unlink()
        raise
    return Reply(str(path), "")


def _hidden_rows(visible: VisibleTable) -> str:
    count = visible.hidden_rows
    return f"{count:,} hidden or filtered {'row' if count == 1 else 'rows'}"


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
