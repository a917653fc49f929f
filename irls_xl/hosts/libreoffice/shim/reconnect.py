"""Make the formulas of a workbook that was saved in Excel call our functions.

Excel saves a call to an add-in as [1]!Name(...), where 1 is the number of its link to the add-in's
file. Calc keeps that text, but finds no function for it.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any

from .callers import cells_with

# A text or a sheet's name is matched too, so that nothing inside it is taken for a call.
LINKED_CALL = re.compile(r""""[^"]*"|'[^']*'|\[\d+\]!(?P<name>\w+)(?=\()""")


def reconnect(document: Any, names: Collection[str]) -> str:
    """Returns what to tell the user."""
    ours = {name.lower() for name in names}
    changed, protected, unknown = 0, [], set()

    def without_link(found: re.Match[str]) -> str:
        name = found["name"]
        if name and name.lower() in ours:
            return name
        if name:
            unknown.add(name)
        return found[0]

    for sheet in document.Sheets:
        cells = list(cells_with("]!", sheet))
        if cells and sheet.isProtected():
            protected.append(sheet.Name)
            continue
        for cell in cells:
            formula = LINKED_CALL.sub(without_link, cell.getFormula())
            if formula != cell.getFormula():
                _enter(cell, formula)
                changed += 1

    sentences = [f"Formulas that were reconnected to irls_xl: {changed}."]
    if unknown:
        sentences.append(f"irls_xl does not have these functions: {', '.join(sorted(unknown))}.")
    if protected:
        sentences.append(f"Unprotect these sheets and try again: {', '.join(protected)}.")
    return "\n\n".join(sentences)


def _enter(cell: Any, formula: str) -> None:
    if formula.startswith("{"):
        array = cell.Spreadsheet.createCursorByRange(cell)
        array.collapseToCurrentArray()
        array.setArrayFormula(formula[1:-1])
    else:
        cell.setFormula(formula)
