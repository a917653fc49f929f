"""Tell a blank cell from FALSE or 0.

Calc hands an add-in 0.0 for all three and does not say which cell is calling. Taken at its word,
a blank cell given as `con` would drop the intercept. So when an option arrives as 0.0, we read
the document's formulas to see whether one gives a blank cell in that place.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

FORMULA_CELLS = 16  # com.sun.star.sheet.CellFlags.FORMULA
CIRCULAR = 522  # what a cell reports while its own calculation is under way
TOKEN = re.compile(r"""("[^"]*"|'[^']*'|[(){};])""")
NEVER_ZERO = re.compile(r"|TRUE\(\)|[1-9]\d*")
REFERENCE = re.compile(r"(\$?('[^']*')+\.)?[\w$.:]+")

_asked: list[str] = []


class Undecidable(Exception):
    """The running call may have been given a blank cell, or may not."""


def was_blank(document: Any, name: str, place: int) -> bool:
    """Whether the 0.0 at this place, in the running call to `name`, came from a blank cell."""
    callers: list[str] = []
    blank: list[Any] = []
    others: list[Any] = []
    for sheet in document.Sheets:
        for cell in _formulas_with(sheet, name):
            callers.append(cell.AbsoluteName)
            for call in arguments_of(cell.getFormula(), name):
                if place < len(call) and not NEVER_ZERO.fullmatch(call[place]):
                    (blank if _is_blank(document, sheet, call[place]) else others).append(cell)
    if not (blank and others):
        return bool(blank)

    # The document has both kinds, so we must know which cell is running. That can be told
    # unless one of these calls waits for another.
    both = {cell.AbsoluteName for cell in blank} & {cell.AbsoluteName for cell in others}
    waiting = any(sum(map(cell.queryPrecedents(True).hasByName, callers)) > 1 for cell in blank)
    if both or waiting or document.IsIterationEnabled or (_asked and _asked[-1] not in callers):
        raise Undecidable(
            f"{blank[0].AbsoluteName} gives {name} a blank cell as argument {place + 1}, which "
            "LibreOffice cannot tell from FALSE or 0 here. Fill that cell or leave it out"
        )
    if _asked:
        return _asked[-1] in [cell.AbsoluteName for cell in blank]
    return any(map(_is_running, blank))


def _is_running(cell: Any) -> bool:
    """Asking an uncalculated cell calculates it, which calls us again: `_asked` then names it."""
    _asked.append(cell.AbsoluteName)
    try:
        return cell.getError() == CIRCULAR
    finally:
        _asked.pop()


def arguments_of(formula: str, name: str) -> Iterator[list[str]]:
    """The argument texts of each call to `name` in a formula."""
    open_calls: list[tuple[bool, list[str]]] = [(False, [""])]
    before = ""
    for token in TOKEN.split(formula):
        if token in ("(", "{"):
            ours = re.search(rf"\b{name}\s*$", before, re.IGNORECASE) is not None
            open_calls.append((ours, [""]))
        elif token in (")", "}"):
            ours, arguments = open_calls.pop()
            if ours:
                yield [argument.strip() for argument in arguments]
            open_calls[-1][1][-1] += f"({';'.join(arguments)})"
        elif token == ";":
            open_calls[-1][1].append("")
        else:
            open_calls[-1][1][-1] += token
        before = token


def _formulas_with(sheet: Any, name: str) -> Iterator[Any]:
    formulas = sheet.queryContentCells(FORMULA_CELLS)
    search = formulas.createSearchDescriptor()
    search.SearchString = f"{name}("
    found = formulas.findAll(search) if formulas.Count else None
    for cell in found.Cells if found else ():
        array = sheet.createCursorByRange(cell)
        array.collapseToCurrentArray()
        if array.getCellByPosition(0, 0).AbsoluteName == cell.AbsoluteName:  # it alone calculates
            yield cell


def _is_blank(document: Any, sheet: Any, text: str) -> bool:
    if not REFERENCE.fullmatch(text):
        return False
    for names in sheet.NamedRanges, document.NamedRanges:
        if names.hasByName(text):
            cells = names.getByName(text).getReferredCells()
            break
    else:
        if not re.search(r"[A-Z]\$?\d+$", text):
            return False
        cells = (
            document.Sheets.getCellRangesByName(text)[0]
            if "." in text
            else sheet.getCellRangeByName(text)
        )
    return cells is not None and cells.getCellByPosition(0, 0).getFormula() == ""
