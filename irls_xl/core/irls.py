"""The one IRLS loop: weigh the rows by their residuals, refit by least squares, repeat."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from .basics import Array, Mask
from .design import Design
from .exact.solver import solve
from .families import Family, Power
from .pace import ScaleDamper, newton_stride
from .wls import least_squares, weighted_fit


@dataclass(frozen=True)
class Pass:
    weights: Array  # the family's weights that this pass was fitted with
    position: Array
    residuals: Array
    scale: float  # 1 for a family whose fit needs none, 0 once it has collapsed


def start_of(design: Design, family: Family) -> Array:
    """Pass 0. A loss with several valleys starts from LAD, which outliers have not dragged."""
    if family.convex:
        return least_squares(design)
    return design.position(solve(design).coefficients)


def passes(
    design: Design, family: Family, position: Array, sigma: float | None = None, hurry: bool = False
) -> Iterator[Pass]:
    """Pass 0, 1, 2, ... without end. A given `sigma` is held fixed.

    `hurry` is for callers who want only the limit: it may take longer steps than the recipe.
    """
    cases = None if design.weights is None else design.case_weights
    weights: Array = np.ones(design.n)
    residuals = design.residuals_at(position)
    free_scale = sigma is None and not family.scale_free
    scale = sigma or 1.0
    if free_scale:
        residuals[np.abs(residuals) <= least_scale(design, position)] = 0.0
        scale = family.first_scale(residuals, cases)
    damper = ScaleDamper()

    for number in count():
        # Rounding can halt a slow collapse just short of the least scale.
        if free_scale and scale <= 16 * least_scale(design, position):
            scale = 0.0
        yield Pass(weights, position, residuals, scale)

        if isinstance(family, Power):
            weights = family.weight(residuals, design.floor)
        elif scale:
            weights = family.weight(residuals / scale)
        else:  # the limit of every family: only the rows on the fit count
            weights = 1.0 * on_fit(design, position, residuals)

        all_weights = weights if cases is None else weights * cases
        step = weighted_fit(design.columns, residuals, all_weights).step
        if hurry and isinstance(family, Power):
            step *= newton_stride(design, family, residuals, step)
        position = position + step
        residuals = design.residuals_at(position)

        if free_scale and scale:
            scale = damper.towards(
                scale, family.next_scale(residuals, cases, scale, weights), number
            )


def least_scale(design: Design, position: Array) -> float:
    """The scale that cannot be told from zero."""
    return max(float(design.rounding(position)), design.floor / 100)


def on_fit(design: Design, position: Array, residuals: Array) -> Mask:
    """Which rows a fit passes through, once its scale has collapsed."""
    return np.abs(residuals) <= 1000 * least_scale(design, position)
