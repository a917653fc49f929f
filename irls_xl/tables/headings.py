"""Headings and levels as people type them: how they are shown, and when two are the same."""

import difflib
import unicodedata
from collections.abc import Sequence

from ..core.basics import Indices
from .errors import VALUE, CellError


def tidy(cell: object) -> str:
    """A cell as text, without stray spaces. The number 2024 is "2024"."""
    if cell is None:
        return ""
    if isinstance(cell, float):
        return "" if cell != cell else f"{cell + 0.0:.15g}"
    text = unicodedata.normalize("NFC", str(cell)).removesuffix(" 00:00:00")
    return " ".join(text.replace("\ufeff", "").replace("\u200b", "").split())


def name_key(cell: object) -> str:
    """Names match in any letter case, and with or without spaces and underscores."""
    return tidy(cell).casefold().replace(" ", "").replace("_", "")


def columns_named(name: str, headings: Sequence[str]) -> list[int]:
    """The columns with exactly this heading, or else those whose heading matches."""
    name, key = tidy(name), name_key(name)
    exact = [j for j, heading in enumerate(headings) if heading and heading == name]
    return exact or [j for j, heading in enumerate(headings) if key and name_key(heading) == key]


def find_column(name: str, headings: Sequence[str], where: str = "") -> int:
    """`where` starts a message, and says where the name was given or looked for."""
    found = columns_named(name, headings)
    if not found:
        raise CellError(VALUE, where + no_such_column(name, headings))
    if len(found) > 1:
        both = f"columns {found[0] + 1} and {found[1] + 1}"
        raise CellError(VALUE, f'{where}{both} are both named "{name}"')
    return found[0]


def no_such_column(name: str, headings: Sequence[str]) -> str:
    message = f'no column is named "{name[:60]}". '
    by_key = {name_key(heading): heading for heading in headings if heading}
    if not by_key:
        return message + "Include the row of headings"
    if nearest := difflib.get_close_matches(name_key(name), by_key, n=1):
        return message + f'The nearest heading is "{by_key[nearest[0]]}"'
    return message + f"The headings seem to be: {listed(list(by_key.values()))}"


def shortened(names: Sequence[str], longest: int = 30) -> list[str]:
    """Long names lose their middles, except those that could then not be told apart."""
    start, end = longest // 2, (longest - 1) // 2
    cut = [name if len(name) <= longest else f"{name[:start]}…{name[-end:]}" for name in names]
    return [text if cut.count(text) == 1 else name for name, text in zip(names, cut, strict=True)]


def listed(names: Sequence[object], most: int = 30, longest: int = 40) -> str:
    """The first few names, each cut to the `longest` that a message has room for."""
    text = ", ".join(shortened([str(name) for name in names[:most]], longest))
    return f"{text} and {len(names) - most:,} more" if len(names) > most else text


def list_rows(names: Sequence[object] | Indices, most: int = 10, longest: int = 20) -> str:
    return f"{'row' if len(names) == 1 else 'rows'} {listed(list(names), most, longest)}"
