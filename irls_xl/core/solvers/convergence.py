"""Run the passes to their limit: in a minimum, near enough for a rough fit, or at a zero scale.

The step rules get there in fewer or cheaper passes. None moves the point that IRLS converges to.
"""

import math
from dataclasses import replace

import numpy as np

from ..algebra.design import Design, weighted_least_squares
from ..basics import Array, FitError, mean
from ..counting import among
from .irls import Pass, Regression, StepRule, after, pass_at, passes

SAFE_STRIDE = 1.8  # any step up to twice that of IRLS still goes downhill
SLOW = 40  # passes, after which a fit is taken to be swinging or creeping
FEWEST_TERMS = 6  # with fewer, X'WX costs no more than seeing whether it has changed
STALE = 0.15  # twice this is the most by which a kept X'WX may be off, in any direction

MOST_PASSES = 10_000
MOST_ROUGH_PASSES = 100
TOLERANCE = 1e-11  # of the residuals' scale: five digits above rounding error
STILL_SHRINKING = 0.9999  # a scale that falls to this share of the last may be collapsing
STILL_PULLING_FREE = 1.001  # a weight that falls by this factor is that of a row leaving the fit
LEAST_CURVATURE = -1e-8  # for each row; a minimum is flat at worst, apart from rounding error
NEGLIGIBLE = 1e-6  # a relative difference that the tolerance above can leave behind


class KeptGram(StepRule):
    """Keeps the Gram matrix X'WX for as long as the weights hardly change.

    That matrix is nearly all of the work. It only steers the step: where X'Wr is zero, and the
    passes come to rest, does not depend on it.
    """

    weights: Array | None = None  # those that it was made with
    root: Array  # root.T @ root is its inverse

    def step(self, regression: Regression, last: Pass, weights: Array) -> Array:
        design = regression.design
        if weights.size > design.n or design.m < FEWEST_TERMS or not design.is_large:
            return super().step(regression, last, weights)
        residuals, weights = last.residuals.ravel(), weights.ravel()
        if self._still_serves(design, weights):
            step: Array = self.root @ design.columns.project(weights * residuals) @ self.root
        else:
            step, self.root = design.columns.fit(residuals, weights)
            self.weights = weights
        return np.reshape(step, last.position.shape)

    def _still_serves(self, design: Design, weights: Array) -> bool:
        """Every weight may change a little, and besides, rows of little leverage in all a lot."""
        if self.weights is None:
            return False
        variances = np.vecdot(self.root, self.root)  # in the directions that the root is made of
        if variances.min() < 1e-6 * variances.max():  # the weights hardly saw one of them
            return False
        allowed = STALE / variances.max() / design.n
        excess = np.abs(weights - self.weights) - allowed
        return bool(np.maximum(excess, 0.0, out=excess) @ design.leverage <= allowed)


class NewtonSteps(KeptGram):
    """Newton's step for Lp is the IRLS step over p - 1, so near p = 1 plain passes would creep.

    This goes as much of that longer way as is still downhill.
    """

    def step(self, regression: Regression, last: Pass, weights: Array) -> Array:
        step, power = super().step(regression, last, weights), regression.family.power
        if power is None or power == 2:
            return step
        newton = 1 / (power - 1)
        if step.ndim > 1 and newton < 3:  # near enough for rough fits, and needs no check
            return min(newton, SAFE_STRIDE) * step
        moves = regression.design.columns.combine(step)
        weighted_moves = moves * regression.weights.row
        strides = np.full((*step.shape[:-1], 1), newton)
        for shrink in [0.9] + [0.5] * math.ceil(math.log2(newton)):
            residuals = last.residuals - strides * moves
            psi = residuals * regression.weights_of(residuals, last.scale)
            too_far = (np.vecdot(weighted_moves, psi)[..., None] < 0) & (strides > 1)
            if not too_far.any():
                break
            strides = np.where(too_far, np.maximum(shrink * strides, 1.0), strides)
        return strides * step


class DampedScale(KeptGram):
    """A median scale that is renewed each pass can swing for ever. This shortens the swings."""

    passes = 0
    share = 1.0  # of the way to the renewed scale
    last_change = 0.0

    def adjusted(self, regression: Regression, last: Pass, now: Pass) -> Pass:
        change = float(now.scale - last.scale)
        if self.passes >= SLOW:
            if change * np.sign(self.last_change) < 0:
                # Too much damping makes slow swings of its own, so it is allowed only by stages.
                stage = min(self.passes // 1000, 3)
                self.share = max(self.share / 2, 0.3 / 3**stage)
            else:
                self.share = min(self.share * 1.02, 1.0)
        self.passes += 1
        self.last_change = change
        return now if self.share == 1 else replace(now, scale=last.scale + self.share * change)


def converge(regression: Regression, first: Pass, tolerance: float = TOLERANCE) -> tuple[Pass, int]:
    """The pass at which IRLS is in a minimum, and its number."""
    family, now, saddle_scale = regression.family, first, math.nan
    rule = DampedScale() if family.renews_scale else NewtonSteps()
    for number in range(1, MOST_PASSES + 1):
        if has_collapsed(regression, now):
            return through_rows_on_fit(regression.design, now), number
        last, now = now, after(1, passes(regression, now, rule))
        if not _has_converged(regression, last, now, number, tolerance):
            continue
        step = _step_off_saddle(regression, now)
        # A median scale can hold the fit at a saddle: pushed off, it comes back, and has nowhere
        # else to rest. That is then the estimate.
        if step is None or math.isclose(now.scale, saddle_scale, rel_tol=NEGLIGIBLE):
            return now, number
        if family.renews_scale and not family.likelihood:
            saddle_scale = float(now.scale)
        held_scale = None if family.renews_scale else now.scale
        now, rule = pass_at(regression, now.position + step, held_scale), type(rule)()
    raise FitError(
        f"the {family.name} fit did not converge in {MOST_PASSES:,} passes. "
        "Use more rows, fewer predictors or the family lad"
    )


def rough_fits(regression: Regression, start: Array, tolerance: float) -> Array:
    """A fit for each line of the copies, side by side. `tolerance` is in standard errors."""
    design, family, copies = regression.design, regression.family, regression.copies
    positions = np.tile(start, (1 if copies is None else len(copies), 1))
    now = pass_at(regression, positions)
    size = design.counts.median(np.abs(now.residuals[0])) if family.scale_free else now.scale
    going, rule = np.arange(len(positions)), NewtonSteps()
    for _ in range(MOST_ROUGH_PASSES):
        now = after(1, passes(regression, now, rule))
        changes = np.abs(now.position - positions[going]).max(axis=1)
        positions[going] = now.position
        moving = changes > tolerance * size / math.sqrt(design.observations)
        if family.power == 2 or not moving.any():  # least squares needs only one pass
            break
        if not moving.all():
            now, going = now.only(moving), going[moving]
            regression = replace(regression, copies=among(copies, going))
    return positions


def _has_converged(
    regression: Regression, last: Pass, now: Pass, number: int, tolerance: float
) -> bool:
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
        return not has_collapsed(regression, now)
    # A row on the fit has a huge weight, and makes tiny steps while it is still pulling free.
    allowance = STILL_PULLING_FREE * (1 + rounding / np.abs(now.residuals))
    return bool((now.weights <= allowance * regression.weights_of(now.residuals, now.scale)).all())


def _step_off_saddle(regression: Regression, rest: Pass) -> Array | None:
    """A step off a maximum or a saddle, where IRLS can also sit still. None at a minimum."""
    design, family = regression.design, regression.family
    if family.convex:
        return None
    e, row_weights = rest.residuals / rest.scale, design.weights.row
    hessian = design.columns.gram(row_weights * family.curvature(e))
    if family.renews_scale and family.likelihood:  # the scale follows the fit downhill
        with_scale = row_weights * (family.curvature(e) * e + family.psi(e))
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


def has_collapsed(regression: Regression, now: Pass) -> bool:
    design, family = regression.design, regression.family
    return family.estimates_scale and bool(now.scale <= design.least_scale(now.position))


def through_rows_on_fit(design: Design, last: Pass) -> Pass:
    """The limit of every family as its scale shrinks: only the rows on the fit count."""
    weights = (np.abs(last.residuals) <= design.on_fit_within(last.position)).astype(float)
    step = weighted_least_squares(design, last.residuals, weights * design.weights.row)
    position = last.position + step
    return Pass(weights, position, design.residuals_at(position), np.zeros(()))


def checked_scale(regression: Regression, last: Pass) -> float:
    """The scale to report. Refuses a pass that rests on no rows, or on too few to mean anything."""
    design, family = regression.design, regression.family
    n, m = design.observations, design.m
    if not last.weights.any():
        raise FitError(f"every {family.name} weight is zero. Use a nearer start or a larger scale")
    if not has_collapsed(regression, last):
        return float(last.scale)
    # This is an exact fit only if most of the rows beyond the m that any fit can reach lie on it.
    rows = design.counts.how_many(np.abs(last.residuals) <= design.on_fit_within(last.position))
    if n > m and rows - m <= (n - m) / 2:
        cause = "too few rows"
        if rows > m and regression.coarse.has_ties:
            cause = "too many ties in y"
        raise FitError(
            f"{cause} for this family: the {family.name} scale collapses to zero on "
            f"{rows} of {n} rows. Use more rows, fewer predictors or the family lad"
        )
    return 0.0
