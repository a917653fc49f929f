"""Influence: which outliers drag a fit, found by fitting again without them."""

import numpy as np

from ..algebra.design import Design, predict
from ..basics import Array, FitError, Mask
from ..solvers.fitting import Fit, fit
from .outliers import Verdicts

MANY = 0.15  # of the rows
STANDARD_ERRORS = 2.0  # a fit is dragged if it moves by more than this many,
LEAST_SHIFT = 0.1  # and by more than this share of the noise
TOLERANCE = 1e-5  # of the scale, for the second fit


def influential_outliers(result: Fit, verdicts: Verdicts) -> Mask:
    """The outliers of the kind that this family cannot withstand, if together they move it."""
    design, family = result.design, result.family
    nobody = np.zeros(design.n, bool)
    suspects = verdicts.flagged
    # A far quantile is meant to feel a heavy tail. Other fits give way to enough outliers.
    is_central = family.tau in (None, 0.5)
    overwhelmed = is_central and design.counts.how_many(suspects) > MANY * design.observations
    if family.withstands_y and not overwhelmed:
        suspects = suspects & verdicts.unusual_x
    if family.withstands_x or not suspects.any():
        return nobody

    rest, good = np.flatnonzero(~suspects), ~verdicts.flagged
    try:
        without = design.subset(rest)
        fitted = predict(design.x, fit(without, family, tolerance=TOLERANCE).coefficients)[good]
    except FitError:  # the rest have no fit of this family, so the MM fit stands in
        fitted = verdicts.expected[good]
    shifts = (design.y - result.residuals)[good] - fitted
    noise = np.maximum(verdicts.noise[good], 1000 * design.floor)
    return suspects if is_fit_moved(design, shifts / noise, good) else nobody


def is_fit_moved(design: Design, shifts: Array, good: Mask) -> bool:
    """`shifts` are the changes in the `good` rows' fitted values, each over its noise."""
    shift = np.sqrt(design.counts.of(good).mean(shifts**2))
    return bool(shift > max(STANDARD_ERRORS * np.sqrt(design.m / design.observations), LEAST_SHIFT))
