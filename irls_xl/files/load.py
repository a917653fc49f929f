"""From a file and a model, or some column names, to the table that a fit needs."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from ..core.basics import Indices
from ..tables.given import Given, Shown, columns_as_given, given_of
from ..tables.headings import columns_named, list_rows
from ..tables.models.model import Factor, Model
from ..tables.models.parser import Parser
from ..tables.models.terms import NewRows, Terms
from ..tables.models.tokens import Token, names_in, tokens_of
from ..tables.reading import read_model
from ..tables.source import LIKE_AN_ID
from ..tables.table import Table
from ..user_errors import UserError
from .advice import longest_run, mark_of
from .file import File, Habit
from .opened import Opened

LABEL_FUNCTIONS = "CAT", "EXACT", "LUMP", "CLUSTER"  # in a model, these take numbers as names
MOST_IDS = 3  # columns that name the rows of a prediction


@dataclass(frozen=True)
class Request:
    """What to fit: a model, or else y and x."""

    model: str | None
    y: str | None
    x: list[str] | None = None  # None for the other numeric columns
    weights: str | None = None
    id: str | None = None
    intercept: bool = True
    yes_no: bool = False  # a y of two words becomes 0 and 1


@dataclass(frozen=True)
class Loaded:
    table: Table
    y_name: str
    row_numbers: Indices  # of all the table's rows, as a spreadsheet would show them
    notes: list[str]
    given: Callable[[], Given]  # the columns as the file has them, which only a report needs
    separator: str = ""  # of a text file
    habits: dict[str, Habit] = field(default_factory=dict)  # of the predictors, by name


@dataclass(frozen=True)
class NewFile:
    rows: NewRows
    row_numbers: Indices
    columns: dict[str, list[Shown]]  # its ids and predictors
    notes: list[str]


def load(file: File, request: Request) -> Loaded:
    tokens = [] if request.model is None else tokens_of(request.model)
    names = names_in(tokens) if tokens else [str(request.y), *(request.x or [])]
    if not names:
        raise UserError("the model names no column")
    label_names = [*_label_names(tokens), *filter(None, [request.id])]
    opened = Opened(file, [*names, *filter(None, [request.weights, request.id])], label_names)
    weights = [opened.find(request.weights)] if request.weights else []
    ids = [opened.find(request.id)] if request.id else []
    notes = list(opened.notes)
    if any(token.text == "." for token in tokens) or not (tokens or request.x):
        for column in range(len(opened.headings)):
            opened.check_calculated(column)  # or it would be left out as empty
    if tokens:
        tokens = _with_headings(tokens, opened)
        model = Parser(tokens, opened.source, weights + ids).model()
    else:
        y, *x = map(opened.find, names)
        if len({y, *x, *weights}) < len([y, *x, *weights]):
            raise UserError("a column is named twice among --y, --x and --weights")
        if not x:
            x, remarks = _default_predictors(opened, y, weights + ids)
            notes += remarks
        model = Model(Factor(y, opened.headings[y]), [(Factor(j, opened.headings[j]),) for j in x])
    opened.predictors = model.columns
    roles = [column for column in model.roles.values() if column is not None]
    used = list(dict.fromkeys([model.y.column, *model.columns, *weights, *roles]))
    labels = [opened.find(name) for name in label_names]
    for column in used:
        notes += opened.check(column, is_label=column in labels)
    for column in set(model.columns) - set(labels):
        _refuse_marked_numbers(opened, column)
    for column, heading in enumerate(opened.headings):
        if column not in used and re.fullmatch(LIKE_AN_ID, heading):  # it may name the rows
            labels.append(column)
    for column in set(labels):
        opened.keep_text(column)
    table = _read(opened, model, weights, request, ids)
    for reason, rows in table.why_skipped("a missing value").items():
        notes.append(f"Skipped {reason}: {list_rows(opened.row_numbers[rows])}.")
    if table.rows.gaps:
        notes.append(f"{table.rows.gaps}.")
    notes += _note_on_parts(opened, table)
    separator = opened.contents.text_file.separator if opened.contents.text_file else ""
    habits = {opened.headings[column]: opened.habit(column) for column in [*model.columns, *roles]}
    if (time := table.terms.time) and time.place is not None:
        habits[time.heading] = opened.habit(time.place)
    name = f"the file {file.path.name}"
    given = partial(given_of, name, opened.source, model, tokens, table, weights, ids)
    return Loaded(table, table.y_name, opened.row_numbers, notes, given, separator, habits)


def _note_on_parts(opened: Opened, table: Table) -> list[str]:
    """Below a gap, a table often goes on with yearly sums or changes, which look like data."""
    skipped = table.rows.skipped
    if not len(skipped):
        return []
    is_gap = np.zeros(table.rows.count, bool)
    is_gap[skipped] = (
        opened.body.iloc[skipped, [opened.contents.key, *opened.predictors]].isna().all(axis=1)
    )
    run = longest_run(is_gap, opened.row_numbers)
    used = opened.row_numbers[table.rows.indices]
    if not len(run) > len(used) / 2 or np.isin(used, run).all():
        return []
    cure = f"To fit only the longest part, give --rows {run[0]}:{run[-1]}"
    return [f"Rows without values divide the table, and all its parts were fitted. {cure}."]


def _label_names(tokens: list[Token]) -> list[str]:
    """The names that a model writes as in CAT(Zip)."""
    triples = zip(tokens, tokens[1:], tokens[2:], strict=False)
    names = names_in(tokens)
    return [
        name.text
        for function, bracket, name in triples
        if function.text.upper() in LABEL_FUNCTIONS and bracket.text == "(" and name.text in names
    ]


def _with_headings(tokens: list[Token], opened: Opened) -> list[Token]:
    """The model, with the column's heading wherever it has a letter."""
    names, changed = names_in(tokens), list(tokens)
    for index, token in enumerate(tokens):
        is_base_level = tokens[index - 1][:2] in [("sign", ","), ("sign", ";")]
        if token.kind == "sign" or token.text not in names or is_base_level:
            continue
        is_heading = bool(columns_named(token.text, opened.contents.headings))
        if not is_heading and opened.find_letter(token.text) is None:
            continue  # the parser says where in the model the unknown name is
        heading = opened.headings[opened.find(token.text)]
        if not columns_named(token.text, [heading]):
            changed[index] = token._replace(kind="bracketed", text=heading)
    return changed


def _refuse_marked_numbers(opened: Opened, column: int) -> None:
    """A column of 12 kg, 15 kg and so on would be called an identifier, with the wrong cure."""
    if not opened.is_numeric(column) and opened.source.is_identifier(column):
        for row in opened.rows_with_words(column)[:1]:
            if mark_of(opened.cell(row, column)):
                raise opened.grid([column]).complaint(row, 0)


def _read(
    opened: Opened, model: Model, weights: list[int], request: Request, ids: list[int]
) -> Table:
    Rw = opened.grid(weights) if weights else None
    Rid = opened.grid(ids) if ids else None
    table = read_model(opened.source, model, Rw, request.intercept, Rid, yes_no=request.yes_no)
    # The first and last rows hold something, so they count as skipped if they are not used.
    rows = replace(table.rows, first=0, last=table.rows.count - 1)
    return replace(table, rows=rows, row_numbers=opened.row_numbers)


def _default_predictors(opened: Opened, y: int, taken: list[int]) -> tuple[list[int], list[str]]:
    """The other numeric columns, and notes on those left out."""
    numeric, left_out, categories = [], [], []
    for column, heading in enumerate(opened.headings):
        if column == y or column in taken:
            continue
        if not heading:
            if opened.is_numeric(column):
                left_out.append(f"column {xl_col_to_name(column)} (no heading)")
        elif opened.source.is_identifier(column):
            left_out.append(f"{heading} (an identifier)")
        elif opened.is_numeric(column):
            numeric.append(column)
        elif not opened.source.is_empty(column):
            left_out.append(f"{heading[:40]} (not numbers)")
            categories.append(heading)
        else:
            left_out.append(f"{heading} (empty)")
    remarks = [f"Left out: {', '.join(left_out)}."] if left_out else []
    if categories:
        remarks.append("To use a column of text as a category, name it in --x or --model.")
    unheaded = [name.split()[1] for name in left_out if name.endswith("(no heading)")]
    if unheaded:
        remarks.append(f"To use a column without a heading, give its letter: --x {unheaded[0]}.")
    if not numeric:
        message = " ".join([f"no numeric column besides {opened.headings[y]}.", *remarks])
        raise UserError(message.removesuffix("."))
    return numeric, remarks


def load_new(file: File, terms: Terms, id_name: str | None = None) -> NewFile:
    names = [name for j, name in enumerate(terms.headings) if j not in terms.texts]
    names += [column.heading for column in (terms.exposure,) if column]
    names += [terms.headings[j] for j in terms.texts]  # a numeric column shows where the table ends
    if not names and terms.time:
        names = [terms.time.heading]
    if not names:
        raise UserError("the fit has no predictor to look for in that file")
    opened = Opened(file, names)
    notes = list(opened.notes)
    for name in names:
        column, is_text = opened.find(name), file.habits[name].is_text
        opened.predictors.append(column)
        notes += opened.check(column, is_label=is_text)
        if is_text:
            opened.keep_text(column, always=True)
    source = opened.source
    others = [j for j in range(len(opened.headings)) if j not in opened.predictors]
    ids = [j for j in others if _may_name_rows(opened, j)][:MOST_IDS]
    ids += columns_named(id_name or "", opened.headings)
    for column in ids:
        opened.keep_text(column)
    columns = columns_as_given(opened.source, {*ids, *opened.predictors}, opened.kept_as_text)
    return NewFile(terms.read_new(source), opened.row_numbers, columns, notes)


def _may_name_rows(opened: Opened, column: int) -> bool:
    heading = opened.headings[column]
    is_text = not opened.is_numeric(column) and not opened.source.is_empty(column)
    return bool(
        heading and (is_text or opened.is_date(column) or re.fullmatch(LIKE_AN_ID, heading))
    )
