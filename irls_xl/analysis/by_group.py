"""One fit for each group, in one table."""

import math

import numpy as np

from ..core.basics import FitError
from ..tables.errors import NUM, CellError, remember
from ..tables.groups import Group, groups_of
from ..tables.headings import listed
from ..tables.table import Table
from .analysis import Settings
from .glm import analyse
from .remarks import gravest_on_errors, in_one_cell
from .report import Lines

PARTS = "coeff", "std err", "p-value"


def group_lines(table: Table, settings: Settings) -> Lines:
    """A group that has no fit gets errors in its own line, and the reason as its remark."""
    headings = [f"{name} {part}" for name in table.names for part in PARTS]
    lines: Lines = [["group", "rows used", *headings, "remark"]]
    for group in groups_of(table):
        numbers = np.full((len(table.names), len(PARTS)), math.nan)
        try:
            remark = in_one_cell(_fill(numbers, group, table, settings))
        except (CellError, FitError) as error:
            remark = error.message if isinstance(error, CellError) else str(error)
            remember(CellError(NUM, remark))
            remark = f"{remark[:1].upper()}{remark[1:253]}."
        except np.linalg.LinAlgError:
            remark = "The numbers are too extreme to calculate with."
        lines.append([group.name, group.table.observations, *numbers.ravel().tolist(), remark])
    return lines


def _fill(numbers: np.ndarray, group: Group, whole: Table, settings: Settings) -> str:
    """Put the group's results into `numbers`, and return its remark."""
    analysis, first = analyse(group.table, settings), int(whole.intercept)
    tests = analysis.t_tests(0.05)
    places = [*range(first), *(first + group.columns)]
    numbers[places] = np.column_stack([analysis.fit.coefficients, tests.errors, tests.p])
    if len(places) < len(numbers):
        absent = [name for j, name in enumerate(whole.names) if j not in places]
        return f"This group has no rows with {listed(absent, 4)}."
    return gravest_on_errors(analysis)
