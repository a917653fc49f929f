"""From a file and a model, or some column names, to the table that a fit needs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from ..analysis.shown_columns import Shown, columns_as_given
from ..core.basics import Indices
from ..tables.columns import LIKE_AN_ID, Column, Source, StrayText
from ..tables.errors import CellError
from ..tables.headings import columns_named, list_rows
from ..tables.models.model import Factor, Model, Product
from ..tables.models.parser import parse_model
from ..tables.models.terms import Terms
from ..tables.models.tokens import Token, as_typed, names_in, tokens_of
from ..tables.new_rows import NewRows, read_new
from ..tables.reading import exact_heading, keeping_case, read_model
from ..tables.rows import Times
from ..tables.table import Table
from ..user_errors import UserError
from .cures import cure_for, is_numeric, longest_run, marks_of, with_whole_model
from .opening import OpenFile, open_file
from .options import ColumnFormat, File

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
    yes_no: bool = False  # a y of two values becomes 0 and 1
    shares: bool = False  # the family was named binomial


@dataclass(frozen=True)
class Loaded:
    table: Table
    notes: list[str]
    weights: Column | None
    separator: str  # of a text file
    formats: dict[str, ColumnFormat]  # by the columns' names


@dataclass(frozen=True)
class NewFile:
    rows: NewRows
    row_numbers: Indices
    columns: dict[str, list[Shown]]  # its ids and predictors
    notes: list[str]
    source: Source


def load(file: File, request: Request) -> Loaded:
    tokens = [] if request.model is None else tokens_of(request.model)
    names = names_in(tokens) if tokens else [str(request.y), *(request.x or [])]
    if not names:
        raise UserError("the model names no column")
    id_name = request.id and (exact_heading(request.id) or request.id)
    label_names = [*_label_names(tokens), *filter(None, [id_name])]
    opened = open_file(file, [*names, *filter(None, [request.weights, id_name])], label_names)
    source, notes = opened.source, list(opened.table.notes)
    weights = [opened.find(request.weights)] if request.weights else []
    ids = [opened.find(id_name)] if id_name else []
    if any(token.text == "." for token in tokens) or not (tokens or request.x):
        for place in range(len(source.columns)):
            opened.check_calculated(place)  # or it would be left out as empty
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
    unlabelled = [source.columns[j] for j in used if j not in labels]
    with _with_cures(unlabelled, source.columns[model.y.column], [] if tokens else x):
        _refuse_marked_numbers(x)
        table = read_model(source, model, w, id_column, request.yes_no, request.shares)
    # The first and last rows hold something, so they count as skipped if they are not used.
    table = replace(table, rows=replace(table.rows, span=range(source.height)))
    formats = {c.heading: opened.format_of(j, j in labels) for j, c in enumerate(source.columns)}
    separator = opened.table.text_file.separator if opened.table.text_file else ""
    return Loaded(table, [*notes, *_on_skipped_rows(table)], w, separator, formats)


@contextmanager
def _with_cures(used: Sequence[Column], y: Column, x: Sequence[Column]) -> Iterator[None]:
    try:
        yield
    except CellError as error:
        message = with_whole_model(error.message, y, x)
        if isinstance(error, StrayText):
            message += f". {cure_for(error, used, x)}"
        raise CellError(error.code, message) from None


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


def _refuse_marked_numbers(x: Sequence[Column]) -> None:
    """A column of 12 kg, 15 kg and so on would be called an identifier, with the wrong cure."""
    for column in x:
        if column.is_identifier and column.is_category:
            row = int(np.isinf(column.numbers).argmax())
            if marks_of(str(column.cells.cell(row))):
                raise column.complaint(row)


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


def load_new(file: File, terms: Terms, time: Times | None, id_name: str | None = None) -> NewFile:
    inputs = [*terms.inputs, *filter(None, [terms.exposure])] or (time.inputs if time else [])
    if not inputs:
        raise UserError("the fit has no predictor to look for in that file")
    # The first name finds the table, and a numeric column shows best where that ends.
    names = [each.heading for each in sorted(inputs, key=lambda each: each.is_text)]
    labels = [name for name in names if file.formats[name].is_text]
    opened = open_file(file, names, [*labels, *filter(None, [id_name])])
    source, used = opened.source, [*map(opened.find, names)]
    notes = [*opened.table.notes, *opened.check(used, [*map(opened.find, labels)])]
    others = [j for j in range(len(source.columns)) if j not in used]
    ids = [j for j in others if _may_name_rows(source.columns[j])][:MOST_IDS]
    ids += columns_named(id_name or "", source.headings)
    shown = columns_as_given(source, {*ids, *used}, {*ids, *map(opened.find, labels)})
    return NewFile(read_new(terms, source, time), opened.table.row_numbers, shown, notes, source)


def _may_name_rows(column: Column) -> bool:
    is_name = column.is_category or column.is_date or LIKE_AN_ID.fullmatch(column.heading)
    return bool(column.heading and is_name)
