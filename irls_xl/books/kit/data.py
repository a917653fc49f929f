"""The data that a workbook shows, its cells, and the message that an accident there brings up."""

from dataclasses import dataclass

import numpy as np

from ...core.algebra.design import Design, build_design
from ...core.basics import Array
from .area import Area, first_true, quoted
from .book import Sheet

Check = tuple[str, str]  # a condition, and what to say when it holds

PROBLEM = Area(0, 6)  # beside the title, which stays in view
ADD_IN_FAILS = "ISERROR(RegPredC(1,1))"
ROWS_WATCHED = 3  # below the data


@dataclass(frozen=True)
class Data:
    names: list[str]  # of the predictors, then of y
    values: Array  # the same columns

    @property
    def x(self) -> Array:
        return self.values[:, :-1]

    @property
    def y(self) -> Array:
        return self.values[:, -1]

    @property
    def design(self) -> Design:
        return build_design(self.x, self.y)

    @property
    def terms(self) -> list[str]:
        return ["Intercept", *self.names[:-1]]


def data_of(columns: dict[str, list[float]]) -> Data:
    return Data(list(columns), np.array(list(columns.values()), float).T)


# From Charles Zaiontz's "LAD regression using IRLS" at real-statistics.com.
PRICES = data_of(
    {
        "Color": [7, 3, 5, 8, 9, 5, 4, 2, 8, 6, 9],
        "Quality": [5, 7, 8, 1, 3, 4, 0, 6, 7, 4, 2],
        "Price": [65, 38, 51, 38, 55, 43, 25, 33, 71, 51, 49],
    }
)


class Inputs:
    """Data in cells, which name their sheet, and the cell that says what is wrong with them."""

    def __init__(self, cells: Area, data: Data, problem: Area | None = None) -> None:
        self.cells, self.data, self.problem = cells, data, problem or PROBLEM.on(cells.sheet)
        self.x, self.y = cells.sized(cells.height, cells.width - 1), cells.column(cells.width - 1)

    def guarded(self, formula: str) -> str:
        return guarded(formula, self.problem)

    def write(self, sheet: Sheet) -> None:
        sheet.head(self.cells, self.data.names)
        sheet.put(self.cells, self.data.values, "input")

    def copy_to(self, sheet: Sheet, corner: Area, heading: str = "heading") -> "Inputs":
        """A live copy, which is #N/A while there is a problem. A plain link reads a blank as 0."""
        cells = Area(corner.top, corner.left, *self.data.values.shape).on(sheet.name)
        sheet.head(cells, self.data.names, heading)
        sheet.fill(cells, self.guarded(f"{self.cells.cell(0)}"), self.data.values, "general")
        return Inputs(cells, self.data, self.problem)

    def checks(self) -> list[Check]:
        """For a table that must be full of numbers and keep its size."""
        cells, (rows, columns) = self.cells, self.data.values.shape
        watched = cells.sized(rows + ROWS_WATCHED, columns)  # grows with an inserted row
        is_resized = f"OR(ROWS({cells})<>{rows},COUNTA({watched})>COUNTA({cells}))"
        gap = "Every yellow cell of the table needs a number. One is empty or holds something else."
        checks = [
            (is_resized, f"This table takes exactly {rows:,} rows. Undo with Ctrl+Z."),
            (f"COUNT({cells})<{rows * columns}", gap),
        ]
        if columns == 2:
            is_constant = f"MIN({self.x})=MAX({self.x})"
            checks.append((is_constant, "A line needs at least two different values of x."))
        return checks


def write_problem(sheet: Sheet, checks: list[Check], remedy: str | None = None) -> None:
    """The first message that applies, in red. A sheet that calls the add-in gives a `remedy`."""
    if remedy is not None and sheet.book.add_in:  # first, so that the data is not blamed
        checks = [(ADD_IN_FAILS, f"The irls_xl add-in is missing. {remedy}"), *checks]
    sheet.array(PROBLEM, first_message(checks), "", "problem")


def first_message(checks: list[Check], otherwise: str = "") -> str:
    return first_true([(condition, quoted(text)) for condition, text in checks], quoted(otherwise))


def guarded(formula: str, problem: Area = PROBLEM) -> str:
    """The formula, or #N/A while there is a problem, so that no wrong number is shown."""
    return f'IF({problem:$}="",{formula},NA())'
