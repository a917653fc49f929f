"""Recover from the formulas what Calc does not pass to an add-in: blank cells and errors.

Calc passes 0.0 for a blank, for FALSE and for 0. Taken at its word, a blank cell given as `con`
would drop the intercept. So when an option arrives as 0.0, we read what the formula gave.

IRLSLastError(ISERROR(E4)) is told only TRUE. We read its formula to find E4, and so its error.
"""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from .callers import LAST_ERROR, SURVEYS, UnknownCaller, cell_named
from .pipe import ERROR_NUMBERS, Worker

# Nothing, TRUE, a whole number above 0, or a range, which arrives as rows.
NEVER_ZERO = re.compile(r"|TRUE\(\)|[1-9]\d*|[\w$.]+:[\w$.]+")

WATCHED = re.compile(r"ISERR(?:OR)?\(\s*([^:]+?)(?::.+)?\s*\)")
OUR_CODES = {number: code for code, number in ERROR_NUMBERS.items()}
# With these, Calc never called the function, so no message of ours is about them.
NOT_CALLED = {
    504: "Err:504 Calc did not call the function: one of its ranges holds an error, or an "
    "argument is of the wrong kind",
    525: "#NAME? Calc does not know a name in that formula or in a cell that it uses",
}


class Places(NamedTuple):
    """Where among a cell's arguments a 0.0 would be a blank, and where it would be a real 0."""

    blank: frozenset[int]
    filled: frozenset[int]


def was_blank(document: Any, name: str, place: int) -> bool:
    """Whether the 0.0 at this place, in the running call to `name`, came from a blank cell."""
    survey = SURVEYS.get(document, name, _places)
    blank = [kind for kind in survey.addresses if place in kind.blank]
    if not blank:
        return False
    if not any(place in kind.filled for kind in survey.addresses):
        return True
    try:
        running = survey.running(blank)
        if running is not None and place in running.filled:  # one formula has both
            raise UnknownCaller
    except UnknownCaller:
        first = next(iter(survey.cells(blank[0]).Cells))
        raise UnknownCaller(
            f"{first.AbsoluteName} gives {name} a blank cell as argument {place + 1}, which "
            "LibreOffice cannot tell from FALSE or 0 here. Fill that cell or leave it out"
        ) from None
    return running is not None


def _places(document: Any, sheet: Any, calls: list[list[str]]) -> Places:
    blank, filled = set(), set()
    for arguments in calls:
        for place, text in enumerate(arguments):
            if NEVER_ZERO.fullmatch(text):
                continue
            cell = cell_named(text, document, sheet)
            if cell is not None and cell.getFormula() == "":
                blank.add(place)
            else:
                filled.add(place)
    return Places(frozenset(blank), frozenset(filled))


def explain(document: Any, worker: Worker) -> Any:
    latest = worker.call(LAST_ERROR, [])  # first, since finding the cell may calculate others
    number = _watched_error(document)
    if number in NOT_CALLED:
        return ((NOT_CALLED[number],),)
    if number is None:
        return latest
    if number not in OUR_CODES:
        return ((f"Err:{number} comes from Calc, not from an irls_xl function",),)
    if latest[0][0].startswith(OUR_CODES[number]):
        return latest
    return worker.call(LAST_ERROR, [OUR_CODES[number]])


def _watched_error(document: Any) -> int | None:
    """Calc's number for the error in the cell that the running formula names, if it names one."""
    survey = SURVEYS.get(document, LAST_ERROR, _watched_address)
    addresses = list(survey.addresses)
    try:
        address = addresses[0] if len(addresses) == 1 else survey.running(addresses)
    except UnknownCaller:
        return None
    if address is None:
        return None
    return document.Sheets.getCellByPosition(*address).getError() or None


def _watched_address(document: Any, sheet: Any, calls: list[list[str]]) -> tuple[int, ...] | None:
    match = WATCHED.fullmatch(calls[0][0]) if len(calls) == 1 else None
    cell = cell_named(match[1], document, sheet) if match else None
    if cell is None:
        return None
    return cell.CellAddress.Column, cell.CellAddress.Row, cell.CellAddress.Sheet
