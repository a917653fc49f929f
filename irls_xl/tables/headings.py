"""Find the row of headings, and a column by its heading as people type it."""

import difflib
import math
from collections.abc import Iterable, Sequence

from ..core.basics import Indices
from .errors import VALUE, CellError
from .spelling import is_blank, is_missing, is_number, is_text, number, tidy

Row = Sequence[object]


def heading_row(rows: Iterable[tuple[int, Row]], names: Sequence[str] = ()) -> int | None:
    """Of these numbered rows, the first with most of the `names`, and then with most text.

    The search ends at a row with several of the names, or where the numbers begin.
    """
    keys, best, found = set(map(name_key, names)), (0, 0), None
    for index, row in rows:
        matches = len(keys.intersection(map(name_key, row))) if keys else 0
        score = matches, count_names(row)
        if score > best:
            best, found = score, index
        if matches > 1 or count_numbers(row) > len(row) / 2:
            break
    return found


def count_names(row: Row) -> int:
    """Above the numbers, marks such as NA, ? and - stand for data, and not for headings."""
    texts = [cell for cell in row if is_text(cell) and math.isinf(number(cell))]
    return sum(not is_missing(text) and str(text).strip() not in ("?", "-") for text in texts)


def count_numbers(row: Row) -> int:
    return sum(math.isfinite(number(cell)) for cell in row)


def refuse_periods_across(rows: Sequence[Row], name: str, row: int) -> None:
    """Refuse a table in which `name`, in this row, starts numbers that a row above it heads."""
    cells = rows[row] if row >= 0 and not is_number(name) else []
    values = [j for j, cell in enumerate(cells) if is_number(cell)]
    if len(values) <= max(2, len(cells) / 2) or not columns_named(name, [*map(tidy, cells)]):
        return
    for above in rows[:row]:
        if all(j < len(above) and not is_blank(above[j]) for j in values):
            raise CellError(
                VALUE,
                f'"{name}" names a row, so the periods or cases of this table run across. Each '
                "needs a row of its own: copy the table, and paste it with Transpose",
            )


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
