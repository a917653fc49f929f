"""When to stop the passes: at rest in a minimum, or near enough for a rough fit."""

import math
from itertools import pairwise

import numpy as np

from ..basics import Array, FitError, mean
from .collapse import has_collapsed, through_rows_on_fit
from .irls import Pass, Regression, after, pass_at, passes
from .shortcuts import SLOW, DampedScale, NewtonSteps

MOST_PASSES = 10_000
MOST_ROUGH_PASSES = 100
TOLERANCE = 1e-11  # of the residuals' scale: five digits above rounding error
STILL_SHRINKING = 0.9999  # a scale that falls to this share of the last may be collapsing
STILL_PULLING_FREE = 1.001  # a weight that falls by this factor is that of a row leaving the fit
LEAST_CURVATURE = -1e-8  # for each row; a minimum is flat at worst, apart from rounding error
NEGLIGIBLE = 1e-6  # a relative difference that the tolerance above can leave behind


def converge(regression: Regression, first: Pass, tolerance: float = TOLERANCE) -> tuple[Pass, int]:
    """The pass at which IRLS comes to rest in a minimum, and its number."""
    family, number, saddle_scale = regression.family, 0, math.nan
    while True:
        rest, number = _come_to_rest(regression, first, number, tolerance)
        way_down = _way_down(regression, rest) if rest.scale else None
        # A median scale can hold the fit at a saddle: pushed off, it comes back, and has nowhere
        # else to rest. That is then the estimate.
        if way_down is None or math.isclose(rest.scale, saddle_scale, rel_tol=NEGLIGIBLE):
            return rest, number
        if family.renews_scale and not family.likelihood:
            saddle_scale = float(rest.scale)
        held_scale = None if family.renews_scale else rest.scale
        first = pass_at(regression, rest.position + way_down, held_scale)


def _come_to_rest(
    regression: Regression, first: Pass, done: int, tolerance: float
) -> tuple[Pass, int]:
    design, family = regression.design, regression.family
    if has_collapsed(regression, first):
        return through_rows_on_fit(design, first), done + 1
    recipe = DampedScale() if family.renews_scale else NewtonSteps()
    pairs = pairwise(passes(regression, first, design.weights.row_or_none, recipe))
    for number, (last, now) in zip(range(done + 1, MOST_PASSES + 1), pairs, strict=False):
        if has_collapsed(regression, now):
            return through_rows_on_fit(design, now), number + 1
        if _at_rest(regression, last, now, number, tolerance):
            return now, number
    raise FitError(
        f"the {family.name} fit did not converge in {MOST_PASSES:,} passes. "
        "Use more rows, fewer predictors or the family lad"
    )


def settle(regression: Regression, start: Array, cases: Array, tolerance: float) -> Array:
    """A rough fit for each row of `cases`, side by side. `tolerance` is in standard errors."""
    family, positions = regression.family, np.tile(start, (len(cases), 1))
    now = pass_at(regression, positions)
    size = (
        regression.design.counts.median(np.abs(now.residuals[0]))
        if family.scale_free
        else now.scale
    )
    going, recipe = np.arange(len(cases)), NewtonSteps()
    for _ in range(MOST_ROUGH_PASSES):
        now = after(1, passes(regression, now, cases, recipe))
        changes = np.abs(now.position - positions[going]).max(axis=1)
        positions[going] = now.position
        moving = changes > tolerance * size / math.sqrt(regression.design.observations)
        if family.power == 2 or not moving.any():  # least squares needs only one pass
            break
        if not moving.all():
            now, cases, going = now.only(moving), cases[moving], going[moving]
    return positions


def _at_rest(regression: Regression, last: Pass, now: Pass, number: int, tolerance: float) -> bool:
    family = regression.family
    if now.scale < STILL_SHRINKING * last.scale:  # a collapsing scale takes tiny steps too
        return False
    size = mean(np.abs(now.residuals)) if family.scale_free else now.scale
    rounding = regression.design.zero_residual(now.position) / 16  # that bound has room to spare
    moved = np.abs(now.position - last.position).max()
    if number > SLOW and not family.convex:
        # Far out, at a row with no weight, rounding error alone can keep the fit moving.
        moved = mean(np.abs(now.residuals - last.residuals), now.weights + 1e-300)
    if max(moved, abs(now.scale - last.scale)) > tolerance * size + rounding:
        return False
    if not family.scale_free:
        return True
    # A row on the fit has a huge weight, and makes tiny steps while it is still pulling free.
    allowance = STILL_PULLING_FREE * (1 + rounding / np.abs(now.residuals))
    return bool((now.weights <= allowance * regression.weights_of(now.residuals, now.scale)).all())


def _way_down(regression: Regression, rest: Pass) -> Array | None:
    """A step off a maximum or a saddle, where IRLS can also sit still. None at a minimum."""
    design, family = regression.design, regression.family
    if family.convex:
        return None
    e, cases = rest.residuals / rest.scale, design.weights.row
    hessian = design.columns.gram(cases * family.curvature(e))
    if family.renews_scale and family.likelihood:  # the scale follows the fit downhill
        with_scale = cases * (family.curvature(e) * e + family.psi(e))
        across = design.columns.project(with_scale)
        hessian -= np.outer(across, across) / (with_scale @ e)
    values, directions = np.linalg.eigh(hessian)
    if values[0] >= LEAST_CURVATURE * design.n:
        return None
    # Either way is down. Taking the one that lowers a fixed term keeps row order out of it.
    direction = directions[:, 0] / np.abs(design.columns.combine(directions[:, 0])).max()
    terms = direction @ design.mixing * design.sizes
    last = np.flatnonzero(np.abs(terms) > NEGLIGIBLE * np.abs(terms).max())[-1]
    return -np.sign(terms[last]) * rest.scale / 10 * direction
