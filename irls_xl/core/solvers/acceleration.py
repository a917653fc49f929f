"""Ways to converge in fewer or cheaper passes. None moves the point that IRLS converges to."""

import math
from dataclasses import replace

import numpy as np

from ..algebra.design import Design
from ..algebra.weighted import weighted_fit
from ..basics import Array
from .irls import Pass, Regression, StepRule

SAFE_STRIDE = 1.8  # any step up to twice that of IRLS still goes downhill
SLOW = 40  # passes, after which a fit is taken to be swinging or creeping
FEWEST_TERMS = 6  # with fewer, X'WX costs no more than seeing whether it has changed
STALE = 0.15  # twice this is the most by which a kept X'WX may be off, in any direction


class KeptGram(StepRule):
    """Keeps the Gram matrix X'WX for as long as the weights hardly change.

    That matrix is nearly all of the work. It only steers the step: where X'Wr is zero, and the
    passes come to rest, does not depend on it.
    """

    def __init__(self) -> None:
        self.weights: Array | None = None
        self.root: Array = np.empty(0)  # root.T @ root is the inverse

    def step(self, design: Design, residuals: Array, weights: Array) -> Array:
        if weights.size > design.n or design.m < FEWEST_TERMS or not design.is_large:
            return super().step(design, residuals, weights)
        shape, residuals, weights = weights.shape[:-1], residuals.ravel(), weights.ravel()
        step: Array
        if self._still_serves(design, weights):
            step = self.root @ design.columns.project(weights * residuals) @ self.root
        else:
            step, self.root = weighted_fit(design.columns, residuals, weights)
            self.weights = weights
        return step.reshape(*shape, design.m)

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

    def adjusted(
        self, regression: Regression, last: Pass, now: Pass, row_weights: Array | None
    ) -> Pass:
        power = regression.family.power
        if power is None or power == 2:
            return now
        step, newton = now.position - last.position, 1 / (power - 1)
        if step.ndim > 1 and newton < 3:  # near enough for rough fits, and needs no check
            strides = np.asarray(min(newton, SAFE_STRIDE))
        else:
            strides = _downhill_strides(regression, last, step, row_weights, newton)
        position = last.position + strides * step
        return Pass(now.weights, position, regression.residuals_at(position), now.scale)


def _downhill_strides(
    regression: Regression, last: Pass, step: Array, row_weights: Array | None, newton: float
) -> Array:
    moves = regression.design.columns.combine(step)
    weighted_moves = moves if row_weights is None else moves * row_weights
    strides = np.full((*step.shape[:-1], 1), newton)
    for shrink in [0.9] + [0.5] * math.ceil(math.log2(newton)):
        residuals = last.residuals - strides * moves
        slopes = np.vecdot(weighted_moves, residuals * regression.weights_of(residuals, last.scale))
        too_far = (slopes[..., None] < 0) & (strides > 1)
        if not too_far.any():
            break
        strides = np.where(too_far, np.maximum(shrink * strides, 1.0), strides)
    return strides


class DampedScale(KeptGram):
    """A median scale that is renewed each pass can swing for ever. This shortens the swings."""

    def __init__(self) -> None:
        super().__init__()
        self.passes = 0
        self.share = 1.0  # of the way to the renewed scale
        self.last_change = 0.0

    def adjusted(
        self, regression: Regression, last: Pass, now: Pass, row_weights: Array | None
    ) -> Pass:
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
