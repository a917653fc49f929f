"""The exact LAD fit in built-in formulas, by affine scaling (Meketon, 1986).

Passes with the weights 1/|r| can crawl or stall. These passes are weighted least squares too, but
each row also has a dual variable d between -1 and 1, which starts at 0:

1. Fit with the weights w = (1 - |d|)^2, and take the residuals r.
2. Add to d the multiple of w r that goes nine tenths of the way to the first |d| = 1.

X'd is always 0, so no fit has a sum of |r| below the sum of r d. The duality gap between those two
sums therefore proves how near the minimum a pass is. The steps stop once it is small enough.
"""

import numpy as np

from ...core.basics import FLOOR_FACTOR, Array
from ..kit.book import Sheet
from .layout import OrthogonalLayout

PASSES = 40
SHARE = 0.9  # of the way to the first |d| = 1
GAP = 1e-7  # of the sum of |r|, in which no row counts for more than the spread of y


def is_proved(layout: OrthogonalLayout, number: int = PASSES) -> str:
    """For an array formula: whether the duality gap of this pass is small enough."""
    r, spread = f"({layout.residuals(number)})", f"{layout.floor:$}/{FLOOR_FACTOR:.0E}"
    gap = f"SUM(ABS({r})-{r}*{layout.table.column(number)})"
    capped = f"SUM(IF(ABS({r})<{spread},ABS({r}),{spread}))"
    return f"{gap}<={GAP:.0E}*{capped}+ROWS({layout.y:$})*{layout.floor:$}"


def write_passes(sheet: Sheet, layout: OrthogonalLayout) -> None:
    """Once Q, y and the floor are written."""
    y, [floor] = sheet.stored(layout.y), sheet.stored(layout.floor)
    q = sheet.stored(layout.qr.q).reshape(len(y), -1)
    duals, position = np.zeros(len(y)), q.T @ y
    layout.write_frame(sheet, "Step", "Duals")
    sheet.put(layout.table.column(0), duals, "number")
    least_squares = f"MMULT(TRANSPOSE({layout.qr.q:$}),{layout.y:$})"
    sheet.array(layout.positions.column(0), least_squares, position)
    for number in range(PASSES):
        d, step_cell = layout.table.column(number), layout.scales.column(number)
        residuals, weights = y - q @ position, (1 - np.abs(duals)) ** 2
        step = _step(residuals, weights, duals, floor)
        direction = f"(1-ABS({d}))^2*({layout.residuals(number)})"
        longest = f"MAX(ABS({direction})/(1-SIGN({direction})*{d}))"
        sheet.array(step_cell, f"IF({is_proved(layout, number)},0,{SHARE}/{longest})", step)

        duals = duals + step * weights * residuals
        sheet.array(d.column(1), f"{d}+{step_cell}*{direction}", duals)

        roots = 1 - np.abs(duals)
        position = position + np.linalg.lstsq(roots[:, None] * q, roots * residuals)[0]
        refit = layout.refit(number + 1, f"(1-ABS({d.column(1)}))^2")
        sheet.array(layout.positions.column(number + 1), refit, position)


def _step(residuals: Array, weights: Array, duals: Array, floor: float) -> float:
    """What the formula for the step gives, to store with it."""
    sizes, direction = np.abs(residuals), weights * residuals
    capped = np.minimum(sizes, floor / FLOOR_FACTOR).sum()
    if (sizes - residuals * duals).sum() <= GAP * capped + len(sizes) * floor:
        return 0.0
    return float(SHARE / (np.abs(direction) / (1 - np.sign(direction) * duals)).max())
