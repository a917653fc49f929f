"""IRLS for a GLM: a pass fits the working residual, which is a row's score over its weight.

The predictors *separate* the outcomes if some change of the coefficients brings rows nearer to a
y of 0 or 1 and moves no other row. The likelihood then rises for ever (Albert and Anderson, 1984),
and Firth's estimate is taken.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...option_names import leave_out
from ..algebra.design import Design, fit_variances, weighted_least_squares
from ..basics import Array, FitError, Mask, fixed_random
from ..families.glm import Glm, Trials
from .irls import Pass, Regression, StepRule, after, passes

NO_SCALE = np.ones(())
SMALL_COUNT = 100  # whole numbers that are all 0 or above this are amounts, such as dollars
LEAST_SLOPE = 1e-12  # of the expected psi, which rounding error can take to 0 or below

# The passes stop when no row's eta moves by more than these.
NEWTON_TOLERANCE = 1e-7  # Newton's method squares the error, so what is left is far smaller
TOLERANCE = 1e-9  # for the resistant and the penalised fit, which near their limit steadily
PENALISED_ROUNDING = 1e-4  # beside huge amounts, a mean near 0 may get no more exact than this
SAFE_MOVE = 1.0  # in eta. Over this distance, no weight changes by more than a factor of e
MOST_HALVINGS = 60
USUAL_PASSES = 5  # separation is looked for only after these, which saves time
RUNAWAY_PASSES = 50  # long steps after these may hide a separation in rounding error
MOST_PASSES = 3000
NO_VARIANCE = 1e-8
NO_MOVE = 1e-9  # of the greatest move

# With many rows and terms, X'WX is most of the work. These save it, and leave the limit as it is.
COSTLY_TERMS, COSTLY_ROWS_PER_TERM = 8, 500
SAMPLE_ROWS_PER_TERM, SAMPLE_PASSES = 150, 3
SAME_WEIGHTS = 0.2  # X'WX serves again until some weight has changed by this share


@dataclass(frozen=True)
class GlmPass(Pass):
    eta: Array
    next_weights: Array


@dataclass(frozen=True)
class GlmRegression(Regression):
    family: Glm
    separated: Mask | None = None  # if there are such rows, Firth's penalty is on

    def __post_init__(self) -> None:
        if self.design.y_centre:  # the coefficients are in units of eta, not of y
            object.__setattr__(self, "design", replace(self.design, y_centre=0.0))

    @property
    def is_plain(self) -> bool:
        """Whether this is maximum likelihood, whose passes are those of Newton's method."""
        return self.separated is None and not self.family.is_resistant

    @cached_property
    def is_whole(self) -> bool:
        """Whether y is yes/no or counts, and not shares or amounts."""
        return np.array_equal(self.design.y, self.design.y.round())

    @property
    def is_yes_no(self) -> bool:
        return self.family.greatest == 1 and self.is_whole

    @property
    def has_trials(self) -> bool:
        """The weights of shares are their trials. Any other weight counts its row that often."""
        is_weighted = self.design.weights.prior is not None
        return self.family.greatest == 1 and is_weighted and not self.is_whole

    @property
    def trials(self) -> Trials:
        weights = self.design.weights.prior
        return weights if weights is not None and self.has_trials else 1.0

    @cached_property
    def unit(self) -> float:
        """What Firth's penalty takes for one event. Amounts have none, so their least stands in."""
        y = self.design.y
        if self.family.greatest == 1:
            return 1.0
        least = float(y[y > 0].min())
        return 1.0 if self.is_whole and least <= SMALL_COUNT else least

    def eta_at(self, position: Array) -> Array:
        eta = self.design.columns.combine(position)
        if self.design.offset is not None:
            eta += self.design.offset
        return eta

    def residuals_at(self, position: Array) -> Array:
        """y less its mean. A pass holds the working residuals instead."""
        return self.design.y - self.family.mean(self.eta_at(position))

    def scores_and_weights(self, eta: Array) -> tuple[Array, Array]:
        """For a case weight of 1, and without any penalty."""
        family, mu = self.family, self.family.mean(eta)
        residuals, variances = self.design.y - mu, family.variance(mu)
        if not family.is_resistant:
            return residuals, variances
        # Huber's psi clips the Pearson residual. Taking off its expected value avoids a bias.
        sd = np.sqrt(variances / self.trials)
        pearson, (bias, slopes, _) = residuals / sd, family.huber_moments(mu, self.trials)
        slopes = variances * np.maximum(slopes, LEAST_SLOPE)
        return (family.psi(pearson) - bias) * sd, slopes * family.weight(pearson)

    def pass_to(self, position: Array, weights: Array, scale: Array = NO_SCALE) -> GlmPass:
        eta = self.eta_at(position)
        scores, next_weights = self.scores_and_weights(eta)
        if self.separated is not None:
            scores += self._firth_scores(eta)
        scores /= next_weights
        return GlmPass(weights, position, scores, scale, eta, next_weights)

    def weights_after(self, last: Pass) -> Array:
        assert isinstance(last, GlmPass)
        return last.next_weights

    def first_pass(self, start: Array | None = None) -> GlmPass:
        """Pass 0 of R's glm. Its means come from y alone, so it fits the whole working response."""
        design, family = self.design, self.family
        if start is not None:
            return self.pass_to(start, np.ones(design.n))
        mu = family.start(design.y, 1.0 if design.weights.prior is None else design.weights.prior)
        weights = family.variance(mu)
        response = family.link(mu) + (design.y - mu) / weights
        if design.offset is not None:
            response -= design.offset
        position = weighted_least_squares(design, response, weights * self.weights.row)
        del mu, response  # on many rows, these would add to the peak of memory
        return self.pass_to(position, weights)

    def _firth_scores(self, eta: Array) -> Array:
        """Firth (1993): each row gains half of its hat value as events, and for yes/no as many
        non-events. The case weight in the hat value is left for the loop to put back."""
        mu = self.family.mean(eta)
        variances = self.family.variance(mu)
        hats = variances * fit_variances(self.design, self.weights.observation * variances)
        return self.unit * hats / 2 * self.family.variance_slope(mu)


class HalvedSteps(StepRule):
    """Halves a step that overshoots, which is seen from the scores at its end."""

    weights: Array | None = None  # those that `root` was made with, where it is kept

    def step(self, regression: Regression, last: Pass, weights: Array) -> Array:
        design = regression.design
        if self.weights is None or (abs(weights - self.weights) > SAME_WEIGHTS * weights).any():
            self.root = design.columns.inverse_root(weights)
            self.weights = weights if _is_costly(design) else None
        # A row with a tiny weight can have a huge working residual. Only their product is safe.
        return self.root @ design.columns.project(weights * last.residuals) @ self.root

    def adjusted(self, regression: Regression, last: Pass, now: Pass) -> Pass:
        assert isinstance(last, GlmPass) and isinstance(now, GlmPass)
        assert isinstance(regression, GlmRegression)
        if regression.is_plain and _greatest(now.eta - last.eta) <= SAFE_MOVE:
            return now  # such a step always lowers the deviance
        for _ in range(MOST_HALVINGS):
            moves = regression.design.columns.combine(now.position - last.position)
            weighted = moves * regression.weights.row
            start, end = (weighted @ (each.residuals * each.next_weights) for each in (last, now))
            # The directional derivative must not end negative; after a short step, too negative.
            if end >= (-abs(start) / 2 if _greatest(moves) <= SAFE_MOVE else 0.0):
                break
            now = regression.pass_to((last.position + now.position) / 2, now.weights)
        return now


def _is_costly(design: Design) -> bool:
    return design.columns.k >= COSTLY_TERMS and design.n >= COSTLY_ROWS_PER_TERM * design.m


def _rough_pass(regression: GlmRegression) -> Pass:
    """A few passes on a sample, and then one on all rows with the sample's X'WX."""
    design, weights, rule = regression.design, regression.weights.row, HalvedSteps()
    # Unusual rows are drawn more often, so that no rare dummy or rare event is missed.
    distances = np.abs(design.y - design.y.mean())
    shares = design.leverage + distances * (design.m / (distances.sum() or 1.0))
    chances = np.minimum(SAMPLE_ROWS_PER_TERM / 2 * shares, 1.0)
    totals = (fixed_random(design.n) < chances) * weights / chances
    sample = GlmRegression(design.resample(totals), regression.family)
    rough = after(SAMPLE_PASSES, passes(sample, sample.first_pass(), rule))
    last = regression.first_pass(rough.position)
    rule.weights = last.next_weights * weights  # so that its root serves once more
    return after(1, passes(regression, last, rule))


def _greatest(moves: Array) -> float:
    return float(max(moves.max(), -moves.min()))


def converge_glm(
    regression: GlmRegression, start: Array | None, tolerance: float
) -> tuple[GlmRegression, GlmPass, int]:
    """The regression with any penalty that it needs, its last pass, and the number of that.

    If the passes prove to have no limit, they start again with the penalty.
    """
    is_penalised, move = regression.separated is not None, math.inf
    is_newton = regression.is_plain and not _is_costly(regression.design)
    least_move = max(tolerance, NEWTON_TOLERANCE if is_newton else TOLERANCE)
    by_sample = start is None and regression.is_plain and _is_costly(regression.design)
    last = _rough_pass(regression) if by_sample else regression.first_pass(start)
    rule = HalvedSteps()
    for number in range(1, MOST_PASSES + 1):
        now = after(1, passes(regression, last, rule))
        assert isinstance(last, GlmPass) and isinstance(now, GlmPass)
        moves = now.eta - last.eta
        if regression.copies is not None:
            moves *= regression.copies > 0
        separated = None if is_penalised else _separated_rows(regression, now, moves, number)
        if separated is not None:
            return converge_glm(replace(regression, separated=separated), start, tolerance)
        move, last_move = _greatest(moves), move
        if move <= least_move or (is_penalised and last_move <= move <= PENALISED_ROUNDING):
            return regression, now, number
        last = now
        del moves  # on many rows, this would add to the peak of memory
    raise FitError(
        f"the {regression.family.name} fit did not converge in {MOST_PASSES:,} passes. "
        f"Use more rows or fewer predictors, or {leave_out('param')}"
    )


def _separated_rows(
    regression: GlmRegression, now: GlmPass, moves: Array, number: int
) -> Mask | None:
    """None unless the passes are seen to have no limit."""
    if regression.family.is_resistant:
        return _lost_rows(regression, now)
    if number <= USUAL_PASSES or (greatest := _greatest(moves)) < SAFE_MOVE / 2:
        return None
    y = regression.design.y
    rises_wrongly = (moves > NO_MOVE * greatest) & (y < regression.family.greatest)
    falls_wrongly = (moves < -NO_MOVE * greatest) & (y > 0)
    if not (rises_wrongly.any() or falls_wrongly.any()):
        return np.abs(moves) > math.sqrt(NO_MOVE) * greatest
    return _lost_rows(regression, now) if number > RUNAWAY_PASSES else None


def _lost_rows(regression: GlmRegression, now: GlmPass) -> Mask | None:
    """Rows with no variance left, if the others cannot fix the coefficients without them.

    This shows a resistant fit that gives up on a few rows, and separates the others.
    """
    family = regression.family
    lost = family.variance(family.mean(now.eta)) < NO_VARIANCE * regression.unit
    if lost.any():
        try:
            regression.design.subset(np.flatnonzero(~lost))
        except FitError:
            return lost
    return None
