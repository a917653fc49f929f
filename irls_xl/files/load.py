"""From a file and a model, or some column names, to the table that a fit needs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from ..analysis.shown_columns import Shown, columns_as_given
from ..core.basics import Indices
from ..tables.cells import CellColumn
from ..tables.columns import LIKE_AN_ID, Column, Source, read_column
from ..tables.dates import period_format
from ..tables.errors import CellError, UserError
from ..tables.headings import columns_named, list_rows
from ..tables.models.model import Factor, Model, Product, as_typed
from ..tables.models.parser import Token, names_in, parse_model, tokens_of
from ..tables.new_rows import NewRows, read_new
from ..tables.reading import exact_heading, keeping_case, read_model
from ..tables.rows import Times
from ..tables.spelling import tidy
from ..tables.table import Table
from .cures import cure_by_rows, is_numeric, longest_run, refuse_marked_numbers, with_cures
from .file_table import File, FileTable, letter_name
from .layout import column_of_letter, no_such_heading
from .spelling import spelled

WORKBOOKS = ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"
LABEL_FUNCTIONS = "CAT", "EXACT", "LUMP", "CLUSTER"  # in a model, these take numbers as names
MOST_IDS = 3  # columns that name the rows of a prediction


class Request(NamedTuple):
    """What to fit: a model, or else y and x."""

    model: str | None
    y: str | None
    x: list[str] | None = None  # None for the other numeric columns
    weights: str | None = None
    id: str | None = None
    intercept: bool = True
    yes_no: bool = False  # a y of two values becomes 0 and 1
    shares: bool = False  # the family was named binomial


@dataclass(frozen=True)
class Loaded:
    table: Table
    notes: list[str]
    weights: Column | None
    file: File  # with all that a file of new rows takes over


class NewFile(NamedTuple):
    rows: NewRows
    source: Source
    row_numbers: Indices
    columns: dict[str, list[Shown]]  # its ids and predictors


class OpenFile:
    """Step 1 of reading, for a file: from its bytes to the columns of its table.

    `names` are the columns that will be asked for. The first shows where the headings are.
    `labels` are those of them that are categories or ids, whatever they look like.
    """

    def __init__(self, file: File, names: Sequence[str], labels: Sequence[str] = ()) -> None:
        self.table = table = _read(file, names, labels)
        self.by_letter = _letters_among(names, table.headings, file)
        self.formats = [file.format_of(j, heading) for j, heading in enumerate(table.headings)]
        columns = []
        for j, form in enumerate(self.formats):
            cells, heading = spelled(table.columns[j], form, file, table), form.heading
            if not form.decimal and len(table.decimals) == 1:  # the rest of the file shows it
                [form.decimal] = table.decimals
            is_by_letter = j in self.by_letter.values()
            if is_by_letter and (len(columns_named(heading, table.headings)) != 1 or file.formats):
                heading = letter_name(j)  # it has no heading of its own
            columns.append(_column(file, heading, cells, j, table))
        self.source = Source(columns, table.height, row_numbers=table.row_numbers)

    def find(self, name: str) -> int:
        """The column with this heading, or else with this letter."""
        found = columns_named(name, self.table.headings)
        if len(found) > 1:
            letters = [xl_col_to_name(column) for column in found]
            raise UserError(
                f'columns {" and ".join(letters)} are both named "{name}". '
                f"Name the one that you mean by its letter, such as {letters[0]}"
            )
        if not found and name not in self.by_letter:
            raise no_such_heading(name, self.table)
        return found[0] if found else self.by_letter[name]

    def check(self, used: Sequence[int], labels: Sequence[int]) -> list[str]:
        """Refuse a column that a fit cannot rely on. Gives a note for each guess at a spelling."""
        notes = []
        for place in used:
            column, form = self.source.columns[place], self.formats[place]
            self.check_calculated(column)
            if not column.cells.is_filled.any():
                raise UserError(f'there is nothing below the heading "{column.heading}"')
            if place in labels:
                continue
            for cell, cause, others in form.problems:
                cells = [*map(self.table.columns[place].cell, range(self.table.height))]
                message = f'{column.at(cells.index(cell))}: "{tidy(cell)}" {cause}'
                if others:
                    numeric = [column, *filter(is_numeric, (self.source.columns[j] for j in used))]
                    message += f". {cure_by_rows(numeric, [each in others for each in cells])}"
                raise UserError(message)
            notes += [f'In "{column.heading}", read {guess}.' for guess in form.guesses]
        return notes

    def check_calculated(self, column: Column) -> None:
        if self.table.uncalculated and column.heading and not np.nan_to_num(column.numbers).any():
            raise UserError(
                f'"{column.heading}" seems to be formulas without stored values. '
                "Open the workbook in a spreadsheet, calculate it and save it"
            )


def _read(file: File, names: Sequence[str], labels: Sequence[str]) -> FileTable:
    suffix = file.path.suffix.lower()
    if suffix == ".numbers":
        raise UserError(".numbers files cannot be read. Export it as .xlsx or .csv")
    if suffix in WORKBOOKS:
        from .workbook import read_workbook  # a text file does not need its compiled library

        return read_workbook(file, names, labels)
    if file.sheet:
        raise UserError("--sheet is for workbooks")
    from .text import read_text  # nor does a workbook need pandas

    return read_text(file, names, labels)


def _letters_among(names: Sequence[str], headings: list[str], file: File) -> dict[str, int]:
    """In a file of new rows, a letter counts only under the heading that the fitted file had."""
    letters = {}
    for name in names:
        column = column_of_letter(name)
        if column is None or column >= len(headings) or columns_named(name, headings):
            continue
        if name not in file.formats or file.formats[name].heading == headings[column]:
            letters[name] = column
    return letters


def _column(file: File, heading: str, cells: CellColumn, place: int, table: FileTable) -> Column:
    where = f'cell {xl_col_to_name(place)}{{row}} (row {{row}} of "{heading}")'
    column = read_column(heading, cells, where, table.row_numbers)
    if cells.spelled is None and any(re.match(r"\s*0\d\.", str(text)) for text in cells.texts):
        # No number is typed as 07.2023.
        column = replace(column, period=period_format(cells.numbers()))
    return replace(column, period="") if file.decimal == "." and "." in column.period else column


def load(file: File, request: Request) -> Loaded:
    tokens = [] if request.model is None else tokens_of(request.model)
    names = names_in(tokens) if tokens else [str(request.y), *(request.x or [])]
    if not names:
        raise UserError("the model names no column")
    id_name = request.id and (exact_heading(request.id) or request.id)
    label_names = [*_label_names(tokens), *filter(None, [id_name])]
    opened = OpenFile(file, [*names, *filter(None, [request.weights, id_name])], label_names)
    source, notes = opened.source, list(opened.table.notes)
    weights = [opened.find(request.weights)] if request.weights else []
    ids = [opened.find(id_name)] if id_name else []
    if any(token.text == "." for token in tokens) or not (tokens or request.x):
        for column in source.columns:
            opened.check_calculated(column)  # or it would be left out as empty
    if tokens:
        model = parse_model(_with_headings(tokens, opened), source, weights + ids)
    else:
        model = _plain_model(source, [*map(opened.find, names)], weights, ids, notes)
    model = model if request.intercept else replace(model, intercept=False)

    used = list(dict.fromkeys([model.y.column, *model.columns, *weights, *model.role_columns]))
    labels = [opened.find(name) for name in label_names]
    notes += opened.check(used, labels)
    w, id_column = (source.columns[places[0]] if places else None for places in (weights, ids))
    if id_column and id_name != request.id:
        id_column = keeping_case(id_column)
    x = [source.columns[j] for j in model.columns if j not in labels]
    try:
        refuse_marked_numbers(x)
        table = read_model(source, model, w, id_column, request.yes_no, request.shares)
    except CellError as error:
        unlabelled = [source.columns[j] for j in used if j not in labels]
        y = source.columns[model.y.column]
        raise with_cures(error, unlabelled, y, [] if tokens else x) from None
    # The first and last rows hold something, so they count as skipped if they are not used.
    table = replace(table, rows=replace(table.rows, span=range(source.height)))
    for j in labels:
        opened.formats[j].is_text = bool(source.columns[j].cells.texts)
    formats = dict(zip(source.headings, opened.formats, strict=True))
    file = replace(file, separator=opened.table.separator, formats=formats)
    return Loaded(table, [*notes, *_on_skipped_rows(table)], w, file)


def _on_skipped_rows(table: Table) -> Iterator[str]:
    source, numbers = table.source, table.source.row_numbers
    assert numbers is not None
    if len(table.y) == source.height:
        return
    for reason, rows in table.why_skipped("a missing value").items():
        yield f"Skipped {reason}: {list_rows(numbers[rows])}."
    if table.rows.gaps:
        yield f"{table.rows.gaps}."
    # Below a gap, a table often goes on with yearly sums or changes, which look like data.
    places = [table.model.y.column, *table.model.columns]
    filled = [source.columns[j].cells.is_filled for j in places]
    run, used = longest_run(~np.any(filled, axis=0), numbers), numbers[table.rows.indices]
    if len(run) > len(used) / 2 and not np.isin(used, run).all():
        cure = f"To fit only the longest part, give --rows {run[0]}:{run[-1]}"
        yield f"Rows without values divide the table, and all its parts were fitted. {cure}."


def _label_names(tokens: list[Token]) -> list[str]:
    """The names that a model writes as in CAT(Zip)."""
    triples = zip(tokens, tokens[1:], tokens[2:], strict=False)
    names = names_in(tokens)
    return [
        name.text
        for function, bracket, name in triples
        if function.text.upper() in LABEL_FUNCTIONS and bracket.text == "(" and name.text in names
    ]


def _with_headings(tokens: list[Token], opened: OpenFile) -> list[Token]:
    """The model, with the column's heading wherever it has a letter."""
    names, changed = names_in(tokens), list(tokens)
    for index, token in enumerate(tokens):
        is_base_level = tokens[index - 1][:2] in [("sign", ","), ("sign", ";")]
        if token.kind == "sign" or token.text not in names or is_base_level:
            continue
        # The parser says where in the model an unknown name is.
        is_ambiguous = len(columns_named(token.text, opened.table.headings)) > 1
        if token.text in opened.by_letter or is_ambiguous:
            heading = opened.source.headings[opened.find(token.text)]
            changed[index] = token._replace(kind="bracketed", text=heading)
    return changed


def _plain_model(
    source: Source, named: list[int], weights: list[int], ids: list[int], notes: list[str]
) -> Model:
    """For --y and --x. What is left out is added to `notes`."""
    (y, *x), headings = named, source.headings
    if len({*named, *weights}) < len([*named, *weights]):
        raise UserError("a column is named twice among --y, --x and --weights")
    x = x or _default_predictors(source, y, weights + ids, notes)
    terms: list[Product] = [(Factor(j, headings[j]),) for j in x]
    text = f"{as_typed(headings[y])} ~ {' + '.join(as_typed(headings[j]) for j in x)}"
    return Model(Factor(y, headings[y]), terms, text=text)


def _default_predictors(source: Source, y: int, taken: list[int], notes: list[str]) -> list[int]:
    """The other numeric columns."""
    numeric, left_out, remarks = [], [], dict[str, str]()
    for place, column in enumerate(source.columns):
        if place == y or place in taken:
            continue
        why, letter = column.why_no_predictor, xl_col_to_name(place)
        if not column.heading:
            if is_numeric(column):
                left_out.append(f"column {letter} (no heading)")
                cure = f"To use a column without a heading, give its letter: --x {letter}."
                remarks.setdefault(why, cure)
        elif why:
            left_out.append(f"{column.heading} ({why})")
        elif is_numeric(column):
            numeric.append(place)
        else:
            left_out.append(f"{column.heading[:40]} (not numbers)")
            remarks[why] = "To use a column of text as a category, name it in --x or --model."
    said = [f"Left out: {', '.join(left_out)}.", *remarks.values()] if left_out else []
    if not numeric:
        message = " ".join([f"no numeric column besides {source.headings[y]}.", *said])
        raise UserError(message.removesuffix("."))
    notes += said
    return numeric


def load_new(path: Path, loaded: Loaded, time: Times | None, id_name: str | None) -> NewFile:
    """Another file's rows, to predict for. The notes on how it was read join those of `loaded`."""
    file = replace(loaded.file, path=path, sheet=None, first_row=None, last_row=None)
    terms = loaded.table.terms
    inputs = [*terms.inputs, *filter(None, [terms.exposure])] or (time.inputs if time else [])
    # The first name finds the table, and a numeric column shows best where that ends.
    names = [each.heading for each in sorted(inputs, key=lambda each: each.is_text)]
    label_names = [name for name in names if file.formats[name].is_text]
    try:
        if not inputs:
            raise UserError("the fit has no predictor to look for in that file")
        opened = OpenFile(file, names, [*label_names, *filter(None, [id_name])])
        used, labels = [*map(opened.find, names)], [*map(opened.find, label_names)]
        notes = opened.table.notes + opened.check(used, labels)
        loaded.notes.extend(f"{path}: {note}" for note in notes)
        source, rows = opened.source, read_new(terms, opened.source, time)
        if rows.problems and not len(rows.x):
            raise next(iter(rows.problems.values()))
    except CellError as error:
        message = error.message
        if "--rows" in message:
            message += ". But --rows is for the fitted file, so delete the other rows from this one"
        raise UserError(f"{path}: {message}") from None
    ids = [j for j, c in enumerate(source.columns) if j not in used and _may_name_rows(c)]
    ids = ids[:MOST_IDS] + columns_named(id_name or "", source.headings)
    shown = columns_as_given(source, {*ids, *used}, {*ids, *labels})
    return NewFile(rows, source, opened.table.row_numbers, shown)


def _may_name_rows(column: Column) -> bool:
    is_name = column.is_category or column.is_date or LIKE_AN_ID.fullmatch(column.heading)
    return bool(column.heading and is_name)
