"""The one IRLS loop: weigh the rows by their residuals, refit by least squares, repeat.

The *design* holds x and y. A *position* is a set of coefficients, in units that calculate well.
The *family* is the loss: it says what a residual weighs and what the scale is. Arrays may have a
leading axis, for many fits side by side.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Self

import numpy as np

from ..algebra.design import Design, weighted_least_squares
from ..basics import Array, Indices, Mask
from ..counting import Weights
from ..families import Family
from ..families.losses import Power
from .coarse import CoarseY


@dataclass(frozen=True)
class Regression:
    """A family on a design. glm.py has what changes for a GLM."""

    design: Design
    family: Family
    copies: Array | None = None  # how often each row counts, as in a resample; a line for each fit

    @cached_property
    def weights(self) -> Weights:
        """The design's, times the copies. Their given size matters to the likelihood of a GLM."""
        weights = replace(self.design.weights, is_relative=not self.family.has_link)
        if self.copies is None:
            return weights
        return replace(weights, total=weights.row * self.copies, is_relative=False)

    def residuals_at(self, position: Array) -> Array:
        return self.design.residuals_at(position)

    def weights_of(self, residuals: Array, scale: Array) -> Array:
        if isinstance(self.family, Power):
            return self.family.weight(residuals, self.design.floor)
        return self.family.weight(residuals / scale[..., None])

    def weights_after(self, last: "Pass") -> Array:
        return self.weights_of(last.residuals, last.scale)

    def pass_to(self, position: Array, weights: Array, scale: Array) -> "Pass":
        return Pass(weights, position, self.residuals_at(position), scale)

    def floored(self, scale: Array, position: Array) -> Array:
        """The scale, kept large enough to divide by, and from collapsing on the ties of y."""
        return self.coarse.floored(np.maximum(scale, self.design.least_scale(position)))

    @cached_property
    def coarse(self) -> CoarseY:
        return CoarseY(self.design)


@dataclass(frozen=True)
class Pass:
    weights: Array  # the family's weights that this pass was fitted with
    position: Array
    residuals: Array  # y minus the fit; for a GLM, the working residuals
    scale: Array  # sigma: the size of a typical residual

    def only(self, which: Indices | Mask) -> Self:
        """Some of many fits that were made side by side. They may share one scale."""
        return replace(self, **{name: a[which] for name, a in vars(self).items() if a.ndim})


class StepRule:
    """The textbook's way to make a pass. convergence.py has ways to the same limit sooner."""

    def step(self, regression: Regression, last: Pass, weights: Array) -> Array:
        return weighted_least_squares(regression.design, last.residuals, weights)

    def adjusted(self, regression: Regression, last: Pass, now: Pass) -> Pass:
        return now


TEXTBOOK = StepRule()


def passes(regression: Regression, last: Pass, rule: StepRule = TEXTBOOK) -> Iterator[Pass]:
    """The given pass, and then each after it without end."""
    family, row_weights = regression.family, regression.weights.row_or_none
    while True:
        yield last

        # 1. Weigh each row by its residual: w = weight(r / sigma).
        weights = regression.weights_after(last)

        # 2. Minimise the sum of w * r^2. Fitting the old residuals gives the change in the fit.
        all_weights = weights if row_weights is None else weights * row_weights
        position = last.position + rule.step(regression, last, all_weights)
        now = regression.pass_to(position, weights, last.scale)

        # 3. Renew the scale, but never to zero, since the next pass divides by it.
        if family.renews_scale:
            scale = family.next_scale(now.residuals, row_weights, last.scale, weights)
            now = replace(now, scale=regression.floored(scale, position))

        last = rule.adjusted(regression, last, now)


def after(count: int, sequence: Iterator[Pass]) -> Pass:
    """The pass that comes so many after the first."""
    return next(islice(sequence, count, None))


def pass_at(regression: Regression, position: Array, scale: Array | None = None) -> Pass:
    """A pass 0 at this position. Without a `scale`, the family's rule gives one."""
    design, family = regression.design, regression.family
    residuals = regression.residuals_at(position)
    if scale is None and family.estimates_scale:
        on_fit = np.abs(residuals) <= design.zero_residual(position)[..., None]
        scale = family.scale_of(np.where(on_fit, 0.0, residuals), design.weights.row_or_none)
        scale = regression.floored(scale, position)
    elif scale is None:
        scale = np.asarray(family.sigma or 1.0)
    return Pass(np.ones_like(residuals), position, residuals, scale)
