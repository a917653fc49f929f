"""What a file holds once its headings are found, whatever its format."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ..user_errors import UserError

TOP_ROWS = 500  # the headings are looked for among these


@dataclass(frozen=True)
class Contents:
    headings: list[str]  # "" for a column without one
    body: pd.DataFrame  # the rows below them; cells that are not plainly numbers are still text
    first_row: int  # the row number that a spreadsheet would show for the body's first row
    marks: set[str]  # the decimal marks that the file gives away
    notes: list[str] = field(default_factory=list)


def tidy(cell: Any) -> str:
    """A heading as text, without stray spaces."""
    text = "" if cell is None else unicodedata.normalize("NFC", str(cell))
    return " ".join(text.replace("\ufeff", "").replace("\u200b", "").split())


def name_key(cell: Any) -> str:
    """Names match in any letter case, and with or without spaces and underscores."""
    return tidy(cell).casefold().replace(" ", "").replace("_", "")


def heading_row(rows: Sequence[Sequence[Any]], name: str) -> tuple[int, int]:
    """The index and the number of names of the fullest row with `name`; (0, 0) if none has it.

    A title that happens to be that name loses to the real headings.
    """
    key = name_key(name)
    found = [(_texts(row), -i) for i, row in enumerate(rows) if key in map(name_key, row)]
    count, index = max(found, default=(0, 0))
    return -index, count


def no_such_column(name: str, rows: Sequence[Sequence[Any]]) -> UserError:
    """`rows` are candidates for the headings, to show what names there are."""
    names = [tidy(cell)[:40] for cell in max(rows, key=_texts, default=[]) if tidy(cell)]
    if not names:
        return UserError("the file is empty")
    return UserError(
        f'no column is named "{name}". The headings seem to be: {", ".join(names[:30])}'
    )


def _texts(row: Sequence[Any]) -> int:
    return sum(isinstance(cell, str) and any(map(str.isalpha, cell)) for cell in row) or any(row)
