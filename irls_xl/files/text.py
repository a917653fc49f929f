"""Read a text file whose cells are separated by commas, semicolons, tabs, bars or spaces."""

import codecs
import csv
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from bs4 import UnicodeDammit

from ..core.basics import Indices
from ..tables.cells import MOST_COLUMNS, column_of_pandas
from ..tables.columns import TOP_ROWS
from ..tables.headings import count_names, name_key, refuse_periods_across
from ..tables.spelling import MISSING_MARKS, is_number, tidy
from ..user_errors import UserError
from .file_table import SAMPLE_ROWS, FileTable, Lines, TextFile, sample_rows
from .layout import NO_ROW, HeadingCell, find_heading, find_heading_by_letter, not_found
from .numbers import decimals_in
from .options import File
from .spelling import are_months

SEPARATORS = ",;\t|"
NO_MARK = "\x01"  # as the decimal mark, this leaves every number but a whole one as text
LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
MOST_EXTRA_CELLS = 100  # a remark may hold some separators, but more suggest a broken file


def read_text(file: File, name: str, is_label: Callable[[int, str], bool]) -> FileTable:
    """The headings are the row that has this `name`. `is_label` tells columns of names."""
    text, encoding = _decode(file.path.read_bytes(), file.encoding)
    separator, rows, place = _split(text, name, file)
    refuse_periods_across(rows, name, place.row)
    start = max(place.row + 1, (file.rows.first or 1) - 1)
    data = [row for row in rows[start : file.rows.stop][:SAMPLE_ROWS] if row]
    if place.row == NO_ROW:
        headings = [""] * max(map(len, data), default=place.column + 1)
    else:
        headings = [tidy(cell) for cell in rows[place.row]]
    key, notes = place.column, []
    # With bare commas, one cell more in every row could as well be a decimal comma.
    if _has_row_names(data, len(headings)) and (separator != "," or text.startswith('"')):
        if name_key(headings[key]) == name_key(name):  # a letter counts the row names too
            key += 1
        headings = ["", *headings]
        notes.append(
            "Each row has one cell more than the headings, so its first is taken as a row name."
        )

    sample = data[: sample_rows(len(headings))]
    columns = [[row[j] for row in sample if j < len(row)] for j in range(len(headings))]
    months = [j for j, column in enumerate(columns) if are_months(column, headings[j])]
    cells = [cell for j, column in enumerate(columns) if j not in months for cell in column]
    decimals = {file.decimal} if file.decimal else decimals_in(cells)
    fitted = {each.decimal for each in file.formats.values() if each.decimal}
    numeric = {j for j, column in enumerate(columns) if _mostly(is_number, column)}
    if separator == " ":  # NA must stay apart from a blank, which shows that a row is short
        numeric = set()
    options = {
        "encoding": encoding,
        "sep": r"\s+" if separator == " " else separator,
        "decimal": file.decimal or _certain_mark(decimals | fitted, separator),
        "skiprows": place.row + 1,
        "dtype": dict.fromkeys(months, str),
    }
    width = max(len(headings), *(len(row) for row in rows[place.row + 1 :]), 0)
    body = _read_body(file.path, width, numeric, options)
    labels = [j for j, heading in enumerate(headings) if is_label(j, heading)]
    if labels := [j for j in labels if not pd.api.types.is_string_dtype(body[j].dropna())]:
        as_text = options | {"dtype": dict.fromkeys(labels, str)}
        typed = _read_body(file.path, body.shape[1], numeric, as_text)
        for j in labels:
            if file.format_of(j, headings[j]).is_text or _is_lost_as_numbers(typed[j], body[j]):
                body[j] = typed[j]

    def cell_counts() -> Indices:
        return np.array([0, *map(len, _rows(text, separator))])

    return FileTable(
        headings + [""] * (body.shape[1] - len(headings)),
        key,
        rows[: max(place.row, 0)],
        [column_of_pandas(cells) for _, cells in body.items()],
        place.row + 2 + np.arange(len(body)),
        decimals,
        _usual_mark(separator, cells),
        TextFile(separator, len(headings), '"' in text, cell_counts),
        notes=notes,
    )


def _is_lost_as_numbers(typed: "pd.Series[Any]", numbers: "pd.Series[Any]") -> bool:
    """As the zeros of 00501 are, and the difference between 3.1 and 3.10."""
    texts = {text.strip() for text in typed.dropna().unique()}
    loses_digits = re.search(r"(?m)^([0+]\d|\d{16})", "\n".join(texts))
    return len(texts) > numbers.nunique() or loses_digits is not None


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


def _has_row_names(rows: Lines, headings: int) -> bool:
    """R gives its row names no heading, so every row has one cell more."""
    return all(len(row) == headings + 1 for row in rows) and any(row[-1] for row in rows)


def _usual_mark(separator: str, cells: list[str]) -> str | None:
    if separator == ",":
        return "."
    if separator == ";" and not any("." in cell and is_number(cell) for cell in cells):
        return ","
    return None


def _split(text: str, name: str, file: File) -> tuple[str, Lines, HeadingCell]:
    """The separator that gives the fullest row of headings, the top rows, and `name`'s place."""
    first, count = file.rows.first, (file.rows.first or 0) + TOP_ROWS
    # A lone heading shows no separator, so the first of these is taken.
    likeliest = ";" if file.decimal == "," else file.separator.strip(" ")
    separators = dict.fromkeys(likeliest + SEPARATORS)
    readings = {s: list(islice(_rows(text, s), count)) for s in separators}
    found = {separator: find_heading(rows, name, first) for separator, rows in readings.items()}
    places = {separator: place for separator, place in found.items() if place}
    if places:
        separator = max(places, key=lambda each: count_names(readings[each][places[each].row]))
        return separator, readings[separator], places[separator]
    spaced = [[cell for cell in row if cell] for row in islice(_rows(text, " "), count)]
    place = find_heading(spaced, name, first)
    if place and _is_table(spaced[place.row : file.rows.stop]):
        return " ", spaced, place
    for separator in "\t;|, ":  # a comma or a space may as well stand inside a cell
        rows = readings.get(separator, spaced)
        place = find_heading_by_letter(rows, name, first)
        if place and _is_table(rows[first - 1 if first else place.row + 1 : file.rows.stop]):
            return separator, rows, place
    # Cut at the wrong separator, a row of numbers such as 3;17 would pass for a heading.
    candidates = [row for rows in readings.values() for row in rows]
    fully_cut = [row for row in candidates if row and not re.search(r"[;\t|]", "".join(row))]
    raise not_found(name, fully_cut or candidates)


def _is_table(rows: Lines) -> bool:
    return _mostly(lambda row: len(row) > 1 and any(map(is_number, row)), rows)


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    lines = (line[0] for line in LINE.finditer(text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    with suppress(csv.Error):  # with the wrong separator, a quote may seem never to close
        yield from reader


def _mostly(test: Callable[[Any], object], cells: Iterable[Any]) -> bool:
    results = [bool(test(cell)) for cell in cells if cell]
    return sum(results) > len(results) / 2


def _certain_mark(marks: set[str], separator: str) -> str:
    """The decimal mark that pandas may go by. Other numbers are read later, column by column."""
    if separator == ",":
        marks = marks | {"."}
    return next(iter(marks)) if len(marks) == 1 else NO_MARK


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
