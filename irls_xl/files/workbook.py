"""Read one sheet of an xlsx file, by its stored values."""

import warnings
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

import openpyxl
import pandas as pd

from ..sheet.cells import check_size
from ..user_errors import UserError
from .contents import TOP_ROWS, Contents, heading_row, name_key, no_such_column, tidy


def read_workbook(path: Path, y_name: str, sheet_name: str | None) -> Contents:
    """Without `sheet_name`, the first sheet that has the column `y_name`."""
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # about features that values do not need
            path.open("rb") as file,
            closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book,
        ):
            return _read_sheets(book.worksheets, y_name, sheet_name)
    except (BadZipFile, KeyError, ParseError):
        raise UserError("this is not an xlsx workbook, or it is damaged or locked") from None


def _read_sheets(sheets: list[Any], y_name: str, sheet_name: str | None) -> Contents:
    wanted = [s for s in sheets if sheet_name is None or name_key(s.title) == name_key(sheet_name)]
    if not wanted:
        titles = ", ".join(sheet.title for sheet in sheets)
        raise UserError(f'no sheet is named "{sheet_name}". The sheets are: {titles}')
    seen = []
    for sheet in wanted:
        sheet.reset_dimensions()  # some programs store a wrong size, which would cut rows off
        rows = sheet.iter_rows(values_only=True)
        top = list(islice(rows, TOP_ROWS))
        index, count = heading_row(top, y_name)
        if count:
            headings = [tidy(cell) for cell in top[index]]
            lines = [row[: len(headings)] for row in (*top[index + 1 :], *rows)]
            check_size(len(lines), len(headings), "the sheet")
            body = pd.DataFrame(lines, dtype=object).reindex(columns=range(len(headings)))
            notes = [f'Read the sheet "{sheet.title}"; --sheet picks another.'] * (len(wanted) > 1)
            return Contents(headings, body, index + 2, {"."}, notes)
        seen += top
    raise no_such_column(y_name, seen)
