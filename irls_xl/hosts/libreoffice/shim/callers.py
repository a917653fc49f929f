"""Find out which cell is calling a function, which Calc does not say.

A survey reads every formula that calls the function, and sorts the cells into kinds. Mostly all
kinds need the same answer. Where they do not, the survey finds the kind that is running.
"""

from __future__ import annotations

import re
import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any

import unohelper
from com.sun.star.util import XModifyListener

FORMULA_CELLS = 16  # com.sun.star.sheet.CellFlags.FORMULA
TOKEN = re.compile(r"""("[^"]*"|'[^']*'|[(){};])""")
CELL = re.compile(r"(\$?(('[^']*')+|\w+)\.)?\$?[A-Z]{1,3}\$?\d+")

LAST_ERROR = "IRLSLastError"
ERROR_RESULTS = 4  # com.sun.star.sheet.FormulaResult.ERROR
CIRCULAR = 522  # what a cell reports while its own calculation is under way

_asked: list[tuple[str, Hashable]] = []  # the function and kind of the cells that we are asking

PAUSE = 0.25  # seconds between two calls


def cells_with(text: str, ranges: Any) -> Iterator[Any]:
    """Whose formula has this text. Of an array formula, only the first cell, which calculates."""
    formulas = ranges.queryContentCells(FORMULA_CELLS)
    search = formulas.createSearchDescriptor()
    search.SearchString = text
    found = formulas.findAll(search) if formulas.Count else None
    for cell in found.Cells if found else ():
        array = cell.Spreadsheet.createCursorByRange(cell)
        array.collapseToCurrentArray()
        if array.getCellByPosition(0, 0).AbsoluteName == cell.AbsoluteName:
            yield cell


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


def cell_named(text: str, document: Any, sheet: Any) -> Any:
    """The cell that a reference or a name on this sheet stands for. None for any other text."""
    for names in sheet.NamedRanges, document.NamedRanges:
        if names.hasByName(text):
            cells = names.getByName(text).getReferredCells()
            return None if cells is None else cells.getCellByPosition(0, 0)
    if not CELL.fullmatch(text):
        return None
    try:
        if "." in text:
            return document.Sheets.getCellRangesByName(text)[0].getCellByPosition(0, 0)
        return sheet.getCellRangeByName(text).getCellByPosition(0, 0)
    except Exception:  # a misspelt sheet, which is an error in that formula alone
        return None


class UnknownCaller(Exception):
    """It cannot be told which cell is calling."""


class Survey:
    def __init__(self, document: Any, name: str, kind_of: Callable[..., Hashable]) -> None:
        """`kind_of` is given the document, a cell's sheet and the arguments of its calls."""
        self.document, self.name, self.kind_of = document, name, kind_of
        self.addresses: dict[Any, list[Any]] = defaultdict(list)  # of the cells of each kind
        self._askable: dict[Hashable, Any] = {}
        for sheet in document.Sheets:
            for cell in cells_with(f"{name}(", sheet):
                calls = list(arguments_of(cell.getFormula(), name))
                self.addresses[kind_of(document, sheet, calls)].append(cell.RangeAddress)

    def is_outdated(self) -> bool:
        return Survey(self.document, self.name, self.kind_of).addresses != self.addresses

    def cells(self, kind: Hashable) -> Any:
        ranges = self.document.createInstance("com.sun.star.sheet.SheetCellRanges")
        ranges.addRangeAddresses(tuple(self.addresses[kind]), True)
        return ranges

    def running(self, kinds: list[Any]) -> Any:
        """The kind of the cell that is calling now, or None if it is not among these."""
        if _asked and _asked[-1][0] == self.name:
            return _asked[-1][1] if _asked[-1][1] in kinds else None
        # While another function is asking, our cells might wait for its running cell. That cannot
        # be so for IRLSLastError, because no fit takes a message as its input.
        if self.document.IsIterationEnabled or any(name != LAST_ERROR for name, _ in _asked):
            raise UnknownCaller
        if not all(map(self._may_ask, kinds)):
            raise UnknownCaller
        # All are asked, so that all are calculated now and none has to ask again.
        running = [kind for kind in kinds if self._is_running(kind)]
        return running[0] if running else None

    def _may_ask(self, kind: Hashable) -> bool:
        """Asking a cell that waits for the running one would make a false circular reference."""
        if kind not in self._askable:
            cells = self.cells(kind)
            self._askable[kind] = None if any(map(self._waits, cells.Cells)) else cells
        return self._askable[kind] is not None

    def _waits(self, cell: Any) -> bool:
        return len(list(cells_with(f"{self.name}(", cell.queryPrecedents(True)))) > 1

    def _is_running(self, kind: Hashable) -> bool:
        """Asking an uncalculated cell calculates it, which calls us again: `_asked` names it."""
        _asked.append((self.name, kind))
        try:
            failed = self._askable[kind].queryFormulaCells(ERROR_RESULTS)
            return any(cell.getError() == CIRCULAR for cell in failed.Cells)
        finally:
            _asked.pop()


class Surveys(unohelper.Base, XModifyListener):
    """Lets one survey serve a whole recalculation.

    With one for each call, the time would grow with the square of the number of formulas. Calc does
    not say when a recalculation begins, so a survey is kept until a pause or an edit.
    """

    def __init__(self) -> None:
        self.kept: dict[tuple[str, str], Survey] = {}
        self.reused: set[Survey] = set()
        self.followed: set[str] = set()  # the documents that tell us of their edits
        self.last_call_ended = 0.0

    def get(self, document: Any, name: str, kind_of: Callable[..., Hashable]) -> Survey:
        if document.RuntimeUID not in self.followed:
            self.followed.add(document.RuntimeUID)
            document.addModifyListener(self)
        key = document.RuntimeUID, name
        if key in self.kept:
            self.reused.add(self.kept[key])
        else:
            self.kept[key] = Survey(document, name, kind_of)
        return self.kept[key]

    @contextmanager
    def one_call(self) -> Iterator[None]:
        self._forget_after_a_pause()
        try:
            yield
        finally:
            self.last_call_ended = time.monotonic()

    def modified(self, event: Any) -> None:
        """Calc calculates an edit before it reports it. If a macro made the edit with no pause,
        the calls had an outdated survey, and must be made again."""
        self._forget_after_a_pause()
        outdated = [survey for survey in self.reused if survey.is_outdated()]
        self._forget()
        for survey in outdated:
            survey.document.calculateAll()
        self._forget()

    def disposing(self, event: Any) -> None:
        self._forget()

    def _forget_after_a_pause(self) -> None:
        if time.monotonic() > self.last_call_ended + PAUSE:
            self._forget()

    def _forget(self) -> None:
        self.kept, self.reused = {}, set()


SURVEYS = Surveys()
