"""Fit any family: a set number of passes, the exact solver, or IRLS until it converges."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from .basics import Array, FitError
from .design import Design
from .exact.solver import solve
from .families import Family, Likelihood, Power
from .irls import Pass, least_scale, on_fit, passes, start_of
from .wls import weighted_gram

MOST_PASSES = 10_000
TOLERANCE = 1e-11  # of the residuals' scale


@dataclass(frozen=True)
class Fit:
    design: Design
    family: Family
    coefficients: Array
    found_scale: float | None = None  # None where the fit needed no scale
    passes: int = 0  # 0 for the exact solver and for least squares
    unique: bool | None = None  # None where that is not known

    @cached_property
    def residuals(self) -> Array:
        return self.design.residuals(self.coefficients)

    @cached_property
    def scale(self) -> float:
        if self.found_scale is not None:
            return self.found_scale
        return self.family.first_scale(self.residuals, self.design.weights)

    @property
    def objective(self) -> float:
        return objective(self.design, self.family, self.residuals, self.scale)


def objective(design: Design, family: Family, residuals: Array, scale: float) -> float:
    """What the family minimises; NaN where a scale of zero leaves that undefined."""
    if not scale and not family.scale_free:
        return math.nan
    cases = design.case_weights if design.weights is None else design.weights
    return family.objective(residuals, cases, scale)


def fit(
    design: Design,
    family: Family,
    iterations: int | None = None,
    sigma: float | None = None,
    start: Array | None = None,
) -> Fit:
    """The fit after `iterations` passes from the `start` coefficients, or else the minimum."""
    if iterations is None and isinstance(family, Power) and family.tau is not None:
        exact = solve(design, family.tau)
        return Fit(design, family, exact.coefficients, sigma, unique=exact.unique)

    position = start_of(design, family) if start is None else design.position(start)
    if iterations is not None:
        last = pass_number(design, family, iterations, position, sigma)
    elif isinstance(family, Power) and family.power == 2:
        position = position if start is None else start_of(design, family)
        return Fit(design, family, design.coefficients(position), sigma, unique=True)
    else:
        last, iterations = _converge(design, family, position, sigma)
    check_pass(design, family, last)
    scale = sigma if family.scale_free else last.scale
    unique = _is_unique(design, family, last)
    return Fit(design, family, design.coefficients(last.position), scale, iterations, unique)


def pass_number(
    design: Design, family: Family, number: int, position: Array, sigma: float | None = None
) -> Pass:
    return next(islice(passes(design, family, position, sigma), number, None))


def check_pass(design: Design, family: Family, last: Pass) -> None:
    """Refuse a pass that rests on no rows, or on too few to mean anything."""
    n, m = design.n, design.m
    if not last.weights.any():
        raise FitError(f"every {family.name} weight is zero. Use a nearer start or a larger scale")
    # A scale of zero is an exact fit only if more rows lie on it than any fit can pass through.
    if last.scale == 0 and n > m:
        rows = np.count_nonzero(on_fit(design, last.position, last.residuals))
        if 2 * (rows - m) <= n - m:
            raise FitError(
                f"too few rows for this family: the {family.name} scale collapses to zero on "
                f"{rows} of {n} rows. Use more rows, fewer predictors or the family lad"
            )


def _converge(
    design: Design, family: Family, position: Array, sigma: float | None
) -> tuple[Pass, int]:
    """The pass at which IRLS comes to rest in a minimum, and its number."""
    loop = passes(design, family, position, sigma, hurry=True)
    before, saddle_scale = next(loop), math.nan
    for number in range(1, MOST_PASSES + 1):
        now = next(loop)
        if _at_rest(design, family, before, now):
            way_down = None if family.convex else _way_down(design, family, now, sigma is None)
            # A median scale can hold the fit at a saddle: pushed off, it comes back, and has
            # nowhere else to rest. That is then the estimate.
            if way_down is None or math.isclose(now.scale, saddle_scale, rel_tol=1e-6):
                return now, number
            saddle_scale = math.nan if isinstance(family, Likelihood) or sigma else now.scale
            loop = passes(design, family, now.position + way_down, sigma)
            now = next(loop)
        before = now
    raise FitError(
        f"the {family.name} fit did not converge in {MOST_PASSES:,} passes. "
        "Use more rows, fewer predictors or the family lad"
    )


def _is_unique(design: Design, family: Family, last: Pass) -> bool | None:
    """A convex loss has one minimum unless it is level there in some direction."""
    if not family.convex:
        return None
    if family.scale_free or not last.scale:
        return True
    # A row just at a kink of the loss holds the fit from one side only, so it does not count.
    curvatures = design.case_weights * family.curvature(last.residuals / last.scale * (1 + 1e-8))
    return bool(np.linalg.eigvalsh(weighted_gram(design.columns, curvatures))[0] > 1e-9)


def _at_rest(design: Design, family: Family, before: Pass, now: Pass) -> bool:
    if not now.scale:
        return not before.scale
    if now.scale < 0.9999 * before.scale:  # a collapsing scale takes tiny steps too
        return False
    size = float(np.abs(now.residuals).mean()) if family.scale_free else now.scale
    allowed = TOLERANCE * size + least_scale(design, now.position) / 16
    if max(np.abs(now.position - before.position).max(), abs(now.scale - before.scale)) > allowed:
        return False
    # A row on the fit has a huge weight and makes tiny steps while it is still pulling free.
    if isinstance(family, Power):
        noise = 1 + least_scale(design, now.position) / 16 / np.abs(now.residuals)
        return bool(
            (now.weights <= 1.001 * noise * family.weight(now.residuals, design.floor)).all()
        )
    return True


def _way_down(design: Design, family: Family, rest: Pass, free_scale: bool) -> Array | None:
    """A step off a maximum or a saddle, where IRLS can also sit still. None at a minimum."""
    if not rest.scale:
        return None
    e, cases = rest.residuals / rest.scale, design.case_weights
    hessian = weighted_gram(design.columns, cases * family.curvature(e))
    if free_scale and isinstance(family, Likelihood):  # the scale follows the fit downhill
        with_scale = cases * (family.curvature(e) * e + family.psi(e))
        across = design.columns @ with_scale
        hessian -= np.outer(across, across) / (with_scale @ e)
    values, directions = np.linalg.eigh(hessian)
    if values[0] >= -1e-8 * design.n:
        return None
    # Either way is down. Taking the one that lowers a fixed term keeps row order out of it.
    direction = directions[:, 0] / np.abs(directions[:, 0] @ design.columns).max()
    terms = direction @ design.mixing * design.sizes
    last = np.flatnonzero(np.abs(terms) > 1e-6 * np.abs(terms).max())[-1]
    return -np.sign(terms[last]) * rest.scale / 10 * direction
