"""Fit any family: by the exact solver, by IRLS until it converges, or pass by pass.

A fit gives all that its standard errors need: its scores, its weights and its refits.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from ..algebra.design import Design, hat_values, least_squares, weighted_least_squares
from ..basics import EPSILON, Array, Mask, typical_size
from ..families import MM, Family, Glm
from .convergence import TOLERANCE, checked_scale, converge, rough_fits
from .exact.solver import solve, solve_resamples
from .glm import GlmRegression, converge_glm
from .irls import Pass, Regression, after, pass_at, passes
from .s_estimate import mm_start

STAND_IN = 1e-7  # the weight of a row that a refit leaves out, so that no group can go missing
LEAST_WEIGHT = 1e-9  # so that a direction with only ignored rows has no inverse of 0
EXACT = 1e-10  # of the greatest y; a GLM's passes leave less than this of an exact fit
GLM_REFIT_TOLERANCE = 1e-4  # in eta
WIDEST_BANDWIDTH = 0.5  # in eta. Further out, the bend of the link would distort a slope
NO_WEIGHTS = np.empty(0)
FLAT = 1e-9  # a curvature below this, where one row inside Huber's constant gives 1, is none


@dataclass(frozen=True)
class Scores:
    """A fit solves the estimating equations: the sum over the observations of value * x is 0."""

    design: Design
    values: Array  # one observation's weight times psi(e)
    curvatures: Array  # its weight times psi'(e)
    unit: float  # e is the residual over this


@dataclass(frozen=True)
class Fit:
    regression: Regression
    coefficients: Array
    weights: Array  # the family's, in the last pass; empty where there was none
    passes: int = 0  # 0 for the exact solver and for least squares
    converged: bool = True  # False where the passes were stopped at a set number
    unique: bool | None = None  # None where that is not known
    found_scale: float | None = None  # None where the fit needed no scale

    @property
    def design(self) -> Design:
        return self.regression.design

    @property
    def family(self) -> Family:
        return self.regression.family

    @cached_property
    def residuals(self) -> Array:
        return self.design.residuals(self.coefficients)

    @cached_property
    def scale(self) -> float:
        if self.found_scale is not None:
            return self.found_scale
        family, weights = self.family, self.design.weights.row_or_none
        return family.sigma or float(family.scale_of(self.residuals, weights))

    @property
    def is_held_by_ties(self) -> bool:
        """Whether y is too coarse for this family to work as it should."""
        design, coarse = self.design, self.regression.coarse
        if self.family.tau and coarse.has_ties and self.residuals.any():
            on_fit = design.counts.how_many(np.abs(self.residuals) <= design.floor)
            return bool(on_fit - design.m >= max(design.observations**0.5, 3))
        if self.family.estimates_scale:
            return bool(coarse.floored(np.asarray(0.999 * self.scale)) >= self.scale > 0)
        return False

    @property
    def objective(self) -> float:
        as_given = replace(self.design.weights, is_relative=False)
        return self.family.objective(self.residuals, as_given.row, self.scale)

    @property
    def separated(self) -> Mask | None:
        """The rows whose outcome the predictors tell with certainty, as they can in a GLM."""
        return None

    @property
    def precisions(self) -> Array:
        """One over the variance that the model gives an observation, up to a common factor."""
        return self.design.weights.observation

    @property
    def working_weights(self) -> Array:
        """Those that an observation would have in a further pass."""
        weights = self.family.weight(self.residuals / self.scale)
        return self.precisions * np.maximum(weights, LEAST_WEIGHT)

    @cached_property
    def hat_values(self) -> Array:
        """How far a further pass would follow each observation."""
        return hat_values(self.design, self.working_weights)

    @property
    def working_deviations(self) -> Array | float:
        """Each row's standard deviation on the scale of the coefficients, if known to differ."""
        return 1.0

    @property
    def pearson_residuals(self) -> Array:
        """Each over the standard deviation that the model gives its row."""
        return self.residuals * np.sqrt(self.precisions)

    @property
    def typical_noise(self) -> float:
        """The rough size of those."""
        return typical_size(self.pearson_residuals)

    @property
    def is_exact(self) -> bool:
        """Whether the rows, outliers aside, show no noise."""
        design, regression = self.design, self.regression
        rounding = design.rounding(design.position(self.coefficients))
        off_fit = np.abs(self.residuals) > rounding + EPSILON * abs(design.y_centre)
        return (
            design.counts.how_many(off_fit) < design.df / 2 and not regression.coarse.hidden_noise
        )

    def scores(self) -> Scores:
        """For a loss with a second derivative. A quantile needs an estimate of the density."""
        e, w = self.residuals / self.scale, self.precisions
        return Scores(self.design, w * self.family.psi(e), w * self.family.curvature(e), self.scale)

    def refit(self, copies: Array, tolerance: float) -> Array:
        """The position of the same fit for each line of `copies`: how often each row counts."""
        design, family = self.design, self.family
        if family.estimates_scale:  # held, as in the sandwich: repeated rows would make it collapse
            family = replace(family, sigma=self.scale)
        regression = Regression(design, family, np.maximum(copies, STAND_IN))
        start, row_weights = design.position(self.coefficients), regression.weights.row
        if self.converged and family.tau:
            return solve_resamples(design, family.tau, start, row_weights)
        if self.converged:
            return rough_fits(regression, start, tolerance)
        start = start + weighted_least_squares(design, design.residuals_at(start), row_weights)
        return after(self.passes, passes(regression, pass_at(regression, start))).position


@dataclass(frozen=True)
class GlmFit(Fit):
    regression: GlmRegression

    @property
    def family(self) -> Glm:
        return self.regression.family

    @cached_property
    def eta(self) -> Array:
        return self.regression.eta_at(self.design.position(self.coefficients))

    @cached_property
    def means(self) -> Array:
        return self.family.mean(self.eta)

    @cached_property
    def residuals(self) -> Array:
        return self.design.y - self.means

    @cached_property
    def working_weights(self) -> Array:
        return self.regression.weights.observation * self.regression.scores_and_weights(self.eta)[1]

    @property
    def pearson_residuals(self) -> Array:
        variances = self.family.variance(self.means) / self.regression.weights.observation
        return self.residuals / np.sqrt(variances)

    @cached_property
    def scale(self) -> float:
        """The root of Pearson's dispersion. It is near 1 if y varies as the family says."""
        counts, df = self.design.counts, self.design.df
        return math.sqrt(counts.sum(self.pearson_residuals**2) / df) if df else 0.0

    @property
    def objective(self) -> float:
        """The deviance."""
        deviances = self.family.deviances(self.design.y, self.eta)
        return max(float(self.regression.weights.row @ deviances), 0.0)

    @property
    def separated(self) -> Mask | None:
        return self.regression.separated

    @property
    def precisions(self) -> Array:
        return self.working_weights

    @property
    def working_deviations(self) -> Array:
        return 1 / np.sqrt(self.regression.trials * self.family.variance(self.means))

    @property
    def typical_noise(self) -> float:
        return min(self.scale, 1.0)

    @property
    def is_exact(self) -> bool:
        return bool(np.abs(self.residuals).max() <= EXACT * self.design.y.max())

    def scores(self) -> Scores:
        """On the scale of eta. For maximum likelihood they are w (y - mu), with the slopes w V."""
        regression, w = self.regression, self.regression.weights.observation
        scores, slopes = regression.scores_and_weights(self.eta)
        if regression.separated is not None:
            # Such a row has a residual near 0 whatever the truth, so its variance stands in.
            sd = np.sqrt(regression.unit * slopes / w)
            scores = np.where(regression.separated, np.copysign(sd, self.residuals), scores)
        if self.family.is_resistant and not regression.is_yes_no:
            slopes = self._observed_slopes()
        return Scores(self.design, w * scores, w * slopes, 1.0)

    def _observed_slopes(self) -> Array:
        """The scores' slopes across a typical residual. Overdispersion clips more than expected."""
        sd = self.working_deviations
        pearson = self.residuals / (sd * self.family.variance(self.means))
        typical = float(self.design.counts.median(np.abs(pearson)))
        h = np.minimum(max(typical, 1.0) * sd, WIDEST_BANDWIDTH)
        below, above = (self.regression.scores_and_weights(self.eta + k)[0] for k in (-h, h))
        return (below - above) / (2 * h)

    def refit(self, copies: Array, tolerance: float) -> Array:
        """One at a time, since each may need Firth's penalty. A stand-in would hide that need."""
        regressions = (replace(self.regression, copies=line) for line in copies)
        if not self.converged:
            return np.array([after(self.passes, _passes(each)).position for each in regressions])
        # Counts make the standard errors smaller, so the tolerance shrinks with them.
        tolerance = GLM_REFIT_TOLERANCE * math.sqrt(self.design.n / self.design.observations)
        fits = (fit_glm(each, self.coefficients, tolerance) for each in regressions)
        return np.array([self.design.position(each.coefficients) for each in fits])


def fit(
    design: Design,
    family: Family,
    iterations: int | None = None,
    start: Array | None = None,
    tolerance: float = TOLERANCE,
) -> Fit:
    """The minimum, or else the fit after `iterations` passes from the `start` coefficients."""
    regression = _regression(design, family)
    if iterations is not None:
        return _fit_of(regression, after(iterations, _passes(regression, start)), iterations)
    if isinstance(regression, GlmRegression):
        return fit_glm(regression, start)
    if family.tau is not None:
        exact = solve(design, family.tau)
        return Fit(regression, exact.coefficients, NO_WEIGHTS, unique=exact.unique)
    if family.power == 2:
        return Fit(regression, design.coefficients(least_squares(design)), NO_WEIGHTS, unique=True)
    last, number = converge(regression, _first_pass(regression, start), tolerance)
    result = _fit_of(regression, last, number)
    return replace(result, converged=True, unique=_is_unique(design, family, last))


def fit_glm(regression: GlmRegression, start: Array | None = None, tolerance: float = 0) -> GlmFit:
    """As in robustbase, a resistant fit starts from maximum likelihood."""
    design, family, done = regression.design, regression.family, 0
    position = None if start is None else design.position(start)
    if family.is_resistant:
        plain = replace(regression, family=replace(family, param=math.nan))
        plain, first, done = converge_glm(plain, position, tolerance)
        regression, position = replace(regression, separated=plain.separated), first.position
    regression, last, number = converge_glm(regression, position, tolerance)
    coefficients, unique = design.coefficients(last.position), regression.is_plain or None
    return GlmFit(regression, coefficients, last.weights, done + number, unique=unique)


def trace(design: Design, family: Family, last: int, start: Array | None = None) -> Iterator[Fit]:
    """The fit after each pass, from pass 0 to pass `last`. A GLM has no halved step or penalty."""
    regression = _regression(design, family)
    for number, step in enumerate(islice(_passes(regression, start), last + 1)):
        yield _fit_of(regression, step, number)


def _regression(design: Design, family: Family) -> Regression:
    return GlmRegression(design, family) if isinstance(family, Glm) else Regression(design, family)


def _passes(regression: Regression, start: Array | None = None) -> Iterator[Pass]:
    return passes(regression, _first_pass(regression, start))


def _first_pass(regression: Regression, start: Array | None) -> Pass:
    """A loss with several local minima starts where no outlier has dragged the fit."""
    if isinstance(regression, GlmRegression):
        return regression.first_pass()
    design, family = regression.design, regression.family
    position = None if start is None else design.position(start)
    if isinstance(family, MM):
        first = mm_start(design)
        scale = np.asarray(family.sigma or first.scale)
        return pass_at(regression, first.position if position is None else position, scale)
    if position is not None:
        return pass_at(regression, position)
    if family.convex:
        return pass_at(regression, least_squares(design))
    return pass_at(regression, design.position(solve(design).coefficients))


def _fit_of(regression: Regression, last: Pass, number: int) -> Fit:
    coefficients = regression.design.coefficients(last.position)
    if isinstance(regression, GlmRegression):
        return GlmFit(regression, coefficients, last.weights, number, converged=False)
    scale = None if regression.family.scale_free else checked_scale(regression, last)
    return Fit(regression, coefficients, last.weights, number, converged=False, found_scale=scale)


def _is_unique(design: Design, family: Family, last: Pass) -> bool | None:
    """A convex loss has one minimum unless it is level there in some direction."""
    if not family.convex:
        return None
    if family.scale_free or not last.scale:
        return True
    # A row just at a kink of the loss holds the fit from one side only, so it does not count.
    curvatures = design.weights.row * family.curvature(last.residuals / last.scale * (1 + 1e-8))
    return bool(np.linalg.eigvalsh(design.columns.gram(curvatures))[0] > FLAT)
