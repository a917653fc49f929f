"""A scale that has shrunk to nothing: either an exact fit, or no fit at all."""

import numpy as np

from ..algebra.design import Design
from ..algebra.least_squares import weighted_least_squares
from ..basics import FitError
from .irls import Pass, Regression


def has_collapsed(regression: Regression, now: Pass) -> bool:
    if not regression.family.estimates_scale:
        return False
    return bool(now.scale <= regression.design.least_scale(now.position))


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
