"""The yellow cells of a sheet, and the message that an accident among them brings up."""

from dataclasses import dataclass

from ..kit.area import Area, first_true, quoted
from ..kit.book import Book, Sheet
from ..kit.data import Data

Check = tuple[str, str]  # a condition, and what to say when it holds

PROBLEM = Area(0, 6)  # beside the title, which stays in view
ADD_IN_FAILS = "ISERROR(RegPredC(1,1))"
ROWS_WATCHED = 3  # below the data


@dataclass(frozen=True)
class Inputs:
    """A lesson's data. The areas carry their sheet's name, for formulas on other sheets."""

    cells: Area
    data: Data
    problem: Area

    @property
    def x(self) -> Area:
        return self.cells.sized(self.cells.height, self.cells.width - 1)

    @property
    def y(self) -> Area:
        return self.cells.column(self.cells.width - 1)

    def copy_to(self, sheet: Sheet, cells: Area) -> None:
        """A live copy, which is #N/A while there is a problem. A plain link reads a blank as 0."""
        formula = guarded(self.problem, f"{self.cells.cell(0)}")
        sheet.fill(cells, formula, self.data.values, "general")


def write_inputs(sheet: Sheet, cells: Area, data: Data) -> Inputs:
    sheet.head(cells, data.names)
    sheet.put(cells, data.values, "input")
    return Inputs(cells.on(sheet.name), data, PROBLEM.on(sheet.name))


def write_problem(sheet: Sheet, checks: list[Check]) -> None:
    """The first message that applies, in red. Without one the cell is empty."""
    sheet.array(PROBLEM, first_message(checks), "", "problem")


def first_message(checks: list[Check], otherwise: str = "") -> str:
    return first_true([(condition, quoted(text)) for condition, text in checks], quoted(otherwise))


def guarded(problem: Area | None, formula: str) -> str:
    """The formula, or #N/A while there is a problem, so that no wrong number is shown."""
    return f'IF({problem:$}="",{formula},NA())' if problem else formula


def data_checks(cells: Area) -> list[Check]:
    """For a table that must be full of numbers and keep its size."""
    watched = cells.sized(cells.height + ROWS_WATCHED, cells.width)  # grows with an inserted row
    is_resized = f"OR(ROWS({cells})<>{cells.height},COUNTA({watched})>COUNTA({cells}))"
    on_gap = "Every yellow cell of the table needs a number. One is empty or holds something else."
    checks = [
        (is_resized, f"This table takes exactly {cells.height:,} rows. Undo with Ctrl+Z."),
        (f"COUNT({cells})<{cells.height * cells.width}", on_gap),
    ]
    if cells.width == 2:
        x = cells.column(0)
        checks.append((f"MIN({x})=MAX({x})", "A line needs at least two different values of x."))
    return checks


def positive_check(cell: Area, name: str) -> Check:
    return f"IF(ISNUMBER({cell}),{cell}<=0,TRUE)", f"{name} must be a number above 0."


def whole_number_check(cell: Area, name: str, most: int) -> Check:
    wrong = f"IF(ISNUMBER({cell}),OR({cell}<0,{cell}>{most},{cell}<>INT({cell})),TRUE)"
    return wrong, f"{name} must be a whole number from 0 to {most}."


def add_in_checks(book: Book, remedy: str) -> list[Check]:
    """This goes first, so that a missing add-in is not taken for a fault in the data."""
    return [(ADD_IN_FAILS, f"The irls_xl add-in is missing. {remedy}")] if book.add_in else []
