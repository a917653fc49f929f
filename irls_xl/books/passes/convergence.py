"""Sentences that say, in formulas, how far the passes have converged."""

import numpy as np

from ...core.families.family import Family
from ...core.solvers.fitting import Fit
from ..kit.area import Area
from ..kit.book import RED, Sheet
from .block import Block
from .formulas import PassCells
from .inputs import PROBLEM, Check, first_message
from .layout import Layout
from .least_squares import prediction

LAG = 5  # the last pass is compared with the one so many before it
TOLERANCE = 0.001  # of a typical residual
NEGLIGIBLE = 1_000_000  # floors: a millionth of the spread of y
GROWTH = 1.01

SETTLED = "The passes have settled."
MOVING = "The passes have not settled, so the last one may not be the best fit."
COLLAPSED = "The scale has shrunk to zero: most rows fit exactly, or they are too few. Use lad."
NO_FIT = "No fit: a predictor is constant or follows from the others, or too few rows have weight."
REACHED = "The last pass has reached the exact fit."
SHORT = "The last pass stops short of the exact fit."
TIE = "A tie: these two fits differ, but have the same sum. So has every fit between them."


def convergence_checks(
    family: Family, last: PassCells, earlier: PassCells, moving: str = MOVING
) -> list[Check]:
    """For an array formula. `earlier` is LAG passes back."""
    floor = f"{last.floor:$}"
    move = f"MAX(ABS(({last.residuals})-({earlier.residuals})))"
    moves = f"{move}>{TOLERANCE}*MAX(MEDIAN({last.sizes}),{NEGLIGIBLE}*{floor})"
    if family.scale_free:
        # A row that is pulling free of a stalled fit takes tiny steps, but its residual grows.
        grows = f"MAX(ABS({last.residuals})-{GROWTH}*ABS({earlier.residuals}))>{floor}"
        return [(f"ISERROR({move})", NO_FIT), (moves, moving), (grows, moving)]
    return [
        (f"ISERROR({move})", NO_FIT),
        (f"{last.scale}<{NEGLIGIBLE}*{floor}", COLLAPSED),
        (moves, moving),
        (f"ABS({last.scale}/{earlier.scale}-1)>{TOLERANCE}", moving),
    ]


def _settled_text(steps: list[Fit]) -> str:
    """What those checks give, to store with their formula."""
    last, earlier = steps[-1], steps[-1 - LAG]
    floor, sizes = last.design.floor, np.abs(last.residuals)
    if last.family.scale_free:
        is_moving = (sizes - GROWTH * np.abs(earlier.residuals)).max() > floor
    elif last.scale < NEGLIGIBLE * floor:
        return COLLAPSED
    else:
        is_moving = abs(last.scale / earlier.scale - 1) > TOLERANCE
    move = np.abs(last.residuals - earlier.residuals).max()
    if is_moving or move > TOLERANCE * max(np.median(sizes), NEGLIGIBLE * floor):
        return MOVING
    return SETTLED


def write_verdict(sheet: Sheet, area: Area, checks: list[Check], success: str, text: str) -> None:
    """The first check that holds, in red, or else `success`. `text` is what it says at first."""
    sheet.status(area, first_message([(f'{PROBLEM}<>""', ""), *checks], success), text)
    sheet.restyle(area, f'{area.cell(0):$}<>"{success}"', {"font_color": RED, "bold": True})


def write_settled(sheet: Sheet, area: Area, block: Block) -> None:
    layout = block.layout
    last, earlier = layout.cells_of(layout.passes), layout.cells_of(layout.passes - LAG)
    checks = convergence_checks(block.formulas.family, last, earlier)
    write_verdict(sheet, area, checks, SETTLED, _settled_text(block.steps))


def write_comparison(
    sheet: Sheet, area: Area, layout: Layout, exact: Area, least_sum: Area, text: str
) -> None:
    """Why the last LAD pass differs from the exact fit, if it does."""
    floor, last_sum = layout.floor, layout.objectives.column(layout.passes)
    apart = f"MAX(ABS({prediction(layout.x, layout.last)}-({prediction(layout.x, exact)})))"
    typical = f"MEDIAN({layout.cells_of(layout.passes).sizes})"
    differs = f"{apart}>{TOLERANCE}*MAX({typical},{NEGLIGIBLE}*{floor})"
    checks = [
        (f"ISERROR({apart})", NO_FIT),
        (f"AND({differs},{last_sum}-{least_sum}<={apart}/{NEGLIGIBLE})", TIE),
        (differs, SHORT),
    ]
    write_verdict(sheet, area, checks, REACHED, text)
