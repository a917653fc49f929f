"""Read a CSV or tab-separated file."""

import codecs
import csv
import io
import re
import warnings
from itertools import islice
from pathlib import Path

import pandas as pd
from charset_normalizer import from_bytes

from ..user_errors import UserError
from .contents import TOP_ROWS, Contents, heading_row, no_such_column, tidy
from .numbers import marks_in

SEPARATORS = ",;\t|"
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
NO_MARK = "\x01"  # as the decimal mark, this leaves every number but a whole one as text
TOP_BYTES = 1_000_000
SAMPLE_ROWS = 100


def read_text(path: Path, y_name: str, decimal: str | None, encoding: str | None) -> Contents:
    decoded = from_bytes(
        _top_bytes(path), cp_isolation=[encoding] if encoding else ENCODINGS, threshold=1
    ).best()
    if decoded is None:
        raise UserError("this is not text in a known encoding. Name it with --encoding")
    readings = {separator: _top_rows(str(decoded), separator) for separator in SEPARATORS}
    separator = max(SEPARATORS, key=lambda s: heading_row(readings[s], y_name)[1])
    rows = readings[separator]
    index, count = heading_row(rows, y_name)
    if not count:
        raise no_such_column(y_name, [row for rows in readings.values() for row in rows])

    headings, sample = [tidy(cell) for cell in rows[index]], rows[index + 1 :][:SAMPLE_ROWS]
    marks = {decimal} if decimal else marks_in(cell for row in sample for cell in row)
    if separator == "," and not decimal:
        marks.add(".")
    if not marks and separator == ";" and not any("." in cell for row in sample for cell in row):
        marks = {","}
    mark = next(iter(marks)) if len(marks) == 1 else NO_MARK
    width = max(len(row) for row in rows[index:])
    body = _read_body(path, codecs.lookup(decoded.encoding).name, separator, index + 1, width, mark)

    # A cell beyond the headings means that the row has slipped, as an unquoted 1,234 does.
    beyond = body.iloc[:, len(headings) :].notna().to_numpy().any(axis=1)
    if beyond.any():
        raise _too_many_cells(index + 2 + int(beyond.argmax()), separator)
    return Contents(headings, body.iloc[:, : len(headings)], index + 2, marks)


def _top_bytes(path: Path) -> bytes:
    """The whole of a small file. Of a large one the first lines, cut between two characters."""
    with path.open("rb") as file:
        top, rest_of_line = file.read(TOP_BYTES), file.readline()
    return top + rest_of_line[: len(rest_of_line) // 2 * 2]  # UTF-16 needs an even length


def _top_rows(text: str, separator: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        return list(islice(reader, TOP_ROWS))
    except csv.Error as error:
        raise UserError(
            f"line {reader.line_num} cannot be read ({error}). Is a quote open?"
        ) from None


def _read_body(
    path: Path, encoding: str, separator: str, skipped: int, width: int, mark: str
) -> pd.DataFrame:
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                path,
                compression=None,
                encoding=encoding,
                encoding_errors="replace",  # such a cell is text, and never taken for a number
                sep=separator,
                decimal=mark,
                skiprows=skipped,
                names=range(width),
                skipinitialspace=True,
                skip_blank_lines=False,  # so that row numbers are those that the user sees
                keep_default_na=False,  # NA is text, as it is in a sheet
                na_values=[""],
            )
    except pd.errors.ParserError as error:
        if line := re.search(r"fields in line (\d+)", str(error)):
            raise _too_many_cells(int(line[1]), separator) from None
        raise UserError(f"the rows cannot be read. Is a quote open? ({error})") from None


def _too_many_cells(row: int, separator: str) -> UserError:
    return UserError(
        f"row {row} has more cells than there are headings. "
        f"A value with {separator!r} in it must be in quotes"
    )
