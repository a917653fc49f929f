"""Read a text file whose cells are separated by commas, semicolons, tabs, bars or spaces."""

import codecs
import csv
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from bs4 import UnicodeDammit

from ..core.basics import Mask
from ..tables.cells import MOST_COLUMNS, column_of_pandas
from ..tables.columns import LIKE_AN_ID, TOP_ROWS
from ..tables.errors import UserError
from ..tables.headings import columns_named, count_names, list_rows, name_key, refuse_periods_across
from ..tables.spelling import MISSING_MARKS, is_number, is_word, tidy
from .cures import offer_of_rows, without_marks
from .file_table import NO_ROW, SAMPLE_ROWS, File, FileTable, HeadingCell, Lines, sample_rows
from .layout import column_of_letter, find_heading, find_heading_by_letter, not_found, table_alone
from .spelling import are_months, decimals_in

SEPARATORS = ",;\t|"
NO_MARK = "\x01"  # as the decimal mark, this leaves every number but a whole one as text
LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
MOST_EXTRA_CELLS = 100  # a remark may hold some separators, but more suggest a broken file


def read_text(file: File, names: Sequence[str], labels: Sequence[str]) -> FileTable:
    """The headings are the row that has the first of the `names`."""
    text, encoding = _decode(file.path.read_bytes(), file.encoding)
    separator, key = _find_table(text, names[0], file)
    refuse_periods_across(key.top, names[0], key.row)
    start = max(key.row + 1, (file.first_row or 1) - 1)
    data = [row for row in key.top[start : file.last_row][:SAMPLE_ROWS] if row]
    if key.row == NO_ROW:
        headings = [""] * max(map(len, data), default=key.column + 1)
    else:
        headings = [tidy(cell) for cell in key.top[key.row]]
    notes = []
    # R gives its row names no heading. With bare commas, that could as well be a decimal comma.
    has_more = all(len(row) == len(headings) + 1 for row in data) and any(row[-1] for row in data)
    if has_more and (separator != "," or text.startswith('"')):
        # A letter counts the row names already.
        if key.column < len(headings) and name_key(headings[key.column]) == name_key(names[0]):
            key = key._replace(column=key.column + 1)
        headings = ["", *headings]
        notes = [
            "Each row has one cell more than the headings, so its first is taken as a row name."
        ]

    sample = data[: sample_rows(len(headings))]
    columns = [[row[j] for row in sample if j < len(row)] for j in range(len(headings))]
    months = [j for j, column in enumerate(columns) if are_months(column, headings[j])]
    cells = [cell for j, column in enumerate(columns) if j not in months for cell in column]
    decimals = {file.decimal} if file.decimal else decimals_in(cells)
    # Between spaces, NA must stay apart from a blank, which shows that a row is short.
    numeric = [
        j for j, cells in enumerate(columns) if separator != " " and _mostly(is_number, cells)
    ]
    options = {
        "encoding": encoding,
        "sep": r"\s+" if separator == " " else separator,
        "decimal": file.decimal or _certain_mark(decimals, file, separator),
        "skiprows": key.row + 1,
        "dtype": dict.fromkeys(months, str),
    }
    width = max(map(len, [headings, *key.top[key.row + 1 :]]))
    body = _read_body(file.path, width, set(numeric), options)
    named = [j for j, heading in enumerate(headings) if _is_label(j, heading, labels)]
    if named := [j for j in named if not pd.api.types.is_string_dtype(body[j].dropna())]:
        as_text = options | {"dtype": dict.fromkeys(named, str)}
        typed = _read_body(file.path, body.shape[1], set(numeric), as_text)
        for j in named:
            if file.format_of(j, headings[j]).is_text or _is_lost_as_numbers(typed[j], body[j]):
                body[j] = typed[j]

    whole = FileTable(
        key,
        headings + [""] * (body.shape[1] - len(headings)),
        [column_of_pandas(column) for _, column in body.items()],
        key.row + 2 + np.arange(len(body)),
        notes,
        decimals,
        _usual_mark(separator, cells),
        separator,
    )
    table = table_alone(without_marks(whole, file, labels), names, file)
    if '"' in text:
        _refuse_stray_quotes(table, len(headings))
    return _aligned(table, len(headings), whole, text)


def _decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    if not data:
        raise UserError("the file is empty")
    if encoding is None:
        decoded = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"])
        text = decoded.unicode_markup or ""
        if decoded.contains_replacement_characters or "\0" in text[:100]:
            raise UserError(
                "this file holds bytes that are not text in a usual encoding. If it is not "
                "damaged, name its encoding, as in --encoding utf-16-le"
            )
        return text, codecs.lookup(decoded.original_encoding or "utf-8").name
    try:
        return data.decode(encoding).removeprefix("\ufeff"), encoding
    except LookupError:
        raise UserError(f'no encoding is named "{encoding}". Try one like cp1250') from None
    except UnicodeError:
        raise UserError(
            f"this is not text in the encoding {encoding}. Windows has encodings of its own: "
            "cp932 for Japanese, cp936 and cp950 for Chinese, and cp949 for Korean"
        ) from None


def _find_table(text: str, name: str, file: File) -> tuple[str, HeadingCell]:
    """The separator that gives the fullest row of headings, and the place of `name` in it."""
    first, last, count = file.first_row, file.last_row, (file.first_row or 0) + TOP_ROWS
    # A lone heading shows no separator, so the first of these is taken.
    likeliest = ";" if file.decimal == "," else file.separator.strip(" ")
    tops = {s: list(islice(_rows(text, s), count)) for s in likeliest + SEPARATORS}
    if keys := [(s, key) for s, top in tops.items() if (key := find_heading(top, name, first))]:
        return max(keys, key=lambda pair: count_names(pair[1].top[pair[1].row]))
    spaced = [[cell for cell in row if cell] for row in islice(_rows(text, " "), count)]
    key = find_heading(spaced, name, first)
    if key and _is_table(spaced[key.row : last]):
        return " ", key
    for separator in "\t;|, ":  # a comma or a space may as well stand inside a cell
        key = find_heading_by_letter(tops.get(separator, spaced), name, first)
        if key and _is_table(key.top[first - 1 if first else key.row + 1 : last]):
            return separator, key
    # Cut at the wrong separator, a row of numbers such as 3;17 would pass for a heading.
    candidates = [row for top in tops.values() for row in top]
    fully_cut = [row for row in candidates if row and not re.search(r"[;\t|]", "".join(row))]
    raise not_found(name, fully_cut or candidates)


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    lines = (line[0] for line in LINE.finditer(text))
    with suppress(csv.Error):  # with the wrong separator, a quote may seem never to close
        yield from csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _is_table(rows: Lines) -> bool:
    return _mostly(lambda row: len(row) > 1 and any(map(is_number, row)), rows)


def _mostly(test: Callable[[Any], object], cells: Iterable[Any]) -> bool:
    results = [bool(test(cell)) for cell in cells if cell]
    return sum(results) > len(results) / 2


def _usual_mark(separator: str, cells: list[str]) -> str | None:
    if separator == ";" and not any("." in cell and is_number(cell) for cell in cells):
        return ","
    return "." if separator == "," else None


def _certain_mark(decimals: set[str], file: File, separator: str) -> str:
    """The decimal mark that pandas may go by. Other numbers are read later, column by column."""
    marks = decimals | {fitted.decimal for fitted in file.formats.values() if fitted.decimal}
    if separator == ",":
        marks.add(".")
    return marks.pop() if len(marks) == 1 else NO_MARK


def _read_body(path: Path, width: int, numeric: set[int], options: dict[str, Any]) -> pd.DataFrame:
    # pandas skips the marks for a missing number much faster than we can.
    missing: Any = {j: ["", *MISSING_MARKS] if j in numeric else [""] for j in range(width)}
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                path,
                compression=None,
                names=range(width),
                skipinitialspace=True,
                skip_blank_lines=False,  # so that row numbers are those that the user sees
                keep_default_na=False,  # in a category, NA is a level
                na_values=missing,
                **options,
            )
    except pd.errors.ParserError as error:
        wider = re.search(r"saw (\d+)", str(error))  # perhaps only a remark, far down
        if wider and int(wider[1]) <= min(width + MOST_EXTRA_CELLS, MOST_COLUMNS):
            return _read_body(path, int(wider[1]), numeric, options)
        raise UserError(f"the rows cannot be read. Is a quote open? ({error})".strip()) from None


def _is_label(column: int, heading: str, labels: Sequence[str]) -> bool:
    is_named = columns_named(heading, labels) or column in map(column_of_letter, labels)
    return bool(is_named or LIKE_AN_ID.fullmatch(heading))


def _is_lost_as_numbers(typed: "pd.Series[Any]", numbers: "pd.Series[Any]") -> bool:
    """As the zeros of 00501 are, and the difference between 3.1 and 3.10."""
    texts = {text.strip() for text in typed.dropna().unique().tolist()}
    loses_digits = re.search(r"(?m)^([0+]\d|\d{16})", "\n".join(texts))
    return len(texts) > numbers.nunique() or loses_digits is not None


def _refuse_stray_quotes(table: FileTable, width: int) -> None:
    """Between two stray quotes, whole rows become the text of one cell."""
    for column in table.columns:
        for text in (text for text in map(str, column.texts) if "\n" in text or "\r" in text):
            lines = [line.split(table.separator) for line in re.split(r"[\r\n]+", text)]
            are_rows = text.count(table.separator) >= (len(lines) - 1) * (width - 1)
            if are_rows and any(is_number(cell) for line in lines for cell in line):
                row = table.row_numbers[column.rows_with([t == text for t in column.texts])][0]
                raise UserError(
                    f'a quote (") opens in row {row} and closes {len(text.splitlines()) - 1} lines '
                    "further down, which hides the rows between. Remove both quotes"
                )


def _aligned(table: FileTable, width: int, whole: FileTable, text: str) -> FileTable:
    """Refuse cells that are not in their own columns. `whole` still has its marks for no value."""
    separator, numbers = table.separator, table.row_numbers
    sign = {" ": "a space", "\t": "a tab"}.get(separator, f'"{separator}"')
    too_many = "more cells than there are headings"
    cure = f"A value with {sign} in it must be in quotes"

    def refuse(is_odd: Mask, cause: str) -> None:
        if is_odd.any():
            offer = offer_of_rows(is_odd, numbers)
            raise UserError(f"row {numbers[is_odd][0]} has {cause}. {offer}")

    if separator == " ":
        has_last = whole.columns[width - 1].is_filled[numbers - whole.row_numbers[0]]
        refuse(
            table.columns[0].is_filled & ~has_last,
            "fewer cells than there are headings. Between spaces, write NA for a missing value, "
            "and put a heading of several words in quotes",
        )
    if len(table.columns) == width:
        return table
    last, extra = table.columns[width - 1 : width + 1]
    if left_over := [extra.cell(row) for row in np.flatnonzero(extra.is_filled)]:
        example = tidy(left_over[0])
        if separator == " " and all(map(is_word, left_over)) and all(map(is_number, last.texts)):
            rows = list_rows(numbers[extra.is_filled])
            return table.noting(
                f'Left out words after the last column, such as "{example}": {rows}.'
            )
        refuse(extra.is_filled, f'{too_many}, and "{example[:40]}" is left over. {cure}')
    # Where the last column may be blank, a cell too many pushes only a blank over the edge.
    if last.is_filled.any() and not last.is_filled.all():
        counts = np.array([*map(len, _rows(text, separator))])[numbers - 1]
        refuse(last.is_filled & (counts > max(width, np.median(counts))), f"{too_many}. {cure}")
    return table
