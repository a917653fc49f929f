"""Work on the few rows near the fit (Portnoy and Koenker, 1997).

A row far from the fit will not change side, so all that matters of it is its force, and that
joins the tilt. Nothing here can make an answer wrong: a bad guess fails the proof and costs time.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..basics import Array, Indices
from ..wls import weighted_gram

MOST_NEWTON_STEPS = 12
LONELY = 70  # rows with less company than this stay in every band
SAFETY = 3.5  # rows kept for each row that is on the wrong side
RIDGE = 0.01  # keeps a Newton step short in a direction that has no rows near the fit


@dataclass
class Band:
    columns: Array
    residuals: Array
    weights: Array
    company: Array  # see Design.company
    tilt: Array
    rows: Indices | None = None  # where these rows are in the design; None if they are all of it

    def nearest(self, count: int) -> tuple[Indices, float]:
        """About `count` rows nearest to the fit, each in its own units, and a window's width.

        The window is about as wide as those rows reach, but stays inside a cluster of ties.
        """
        distances = np.abs(self.residuals)
        distances *= self.company
        # A sample with some 100 rows inside the band finds its width well enough.
        stride = count // 200 * 2 + 1
        sample = distances[::stride].copy()
        rank = min(count // stride, len(sample) - 1)
        sample.partition([rank // 4, rank])
        inside = distances <= sample[rank]
        inside |= self.company < LONELY
        return inside.nonzero()[0], float(min(sample[rank], 6 * sample[rank // 4]))

    def keep(self, kept: Indices, forces: Array, pull: Array) -> "Band":
        """Only the `kept` rows, with the pull of all others frozen into the tilt."""
        columns = self.columns.take(kept, axis=1)
        return Band(
            columns,
            self.residuals[kept],
            self.weights[..., kept],
            self.company[kept],
            pull - np.dot(forces[..., kept], columns.T),
            kept if self.rows is None else self.rows[kept],
        )


def close_in(band: Band, spare: int, all_forces: Array) -> Band:
    """Take Newton steps and drop far rows, for as long as that helps.

    Returns the rows left, at least `spare`. The dropped rows' forces go into `all_forces`.
    """
    m = len(band.tilt)
    step, slope, before = np.zeros(m), 0.0, math.inf
    for steps_left in reversed(range(MOST_NEWTON_STEPS)):
        out = all_forces if band.rows is None else None
        forces = np.copysign(band.weights, band.residuals, out=out)
        pull = np.dot(band.columns, forces) + band.tilt
        if steps_left and (overshoot := -pull @ step) > 0.8 * slope:
            share = slope / (overshoot + slope)  # where the slope along the step would be zero
            band.residuals += np.dot(step * (1 - share), band.columns)
            step, slope = step * share, slope * share
            continue

        # In these coordinates the length of the pull counts the rows on the wrong side.
        misplaced = math.sqrt(pull @ pull)
        last = not (steps_left and spare / 2 < misplaced < 0.9 * before)
        before = misplaced
        count, size = int(SAFETY * misplaced) + spare, len(band.residuals)
        if last and 1.5 * count > size:
            break
        kept, width = band.nearest(count if last else min(count, size // 3))
        near = band.keep(kept, forces, pull)
        if last or 3 * count < size:
            if band.rows is not None:
                all_forces[band.rows] = forces
            band = near
        if last:
            break

        # The density of rows at the fit is the objective's curvature.
        in_window = np.abs(near.residuals) * near.company <= width
        curvature = weighted_gram(near.columns, near.weights * near.company * in_window)
        curvature.flat[:: m + 1] += RIDGE * curvature.trace() / m or 1.0
        step = np.linalg.solve(curvature, pull) * width
        slope = pull @ step
        band.residuals -= np.dot(step, band.columns)
    return band


def shake(residuals: Array, size: float, rows: Indices | slice = slice(None)) -> Array:
    """The residuals plus a little noise, so that no more than m rows ever lie on one fit."""
    shaken = noise(len(residuals))[rows] - 0.5
    shaken *= size
    shaken += residuals[rows]
    return shaken


def noise(count: int) -> Array:
    """Fixed random numbers between 0 and 1."""
    return _noise_table(max(count.bit_length(), 12))[:count]


@cache
def _noise_table(bits: int) -> Array:
    return np.random.default_rng(0).random(2**bits)
