"""What a link changes in the IRLS loop: a pass fits the working residual, with the weights V.

A row's *score* is how hard it pulls on eta: y - mu for maximum likelihood. Its working residual
is that over its weight, so the passes come to rest where the scores balance.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..algebra.least_squares import fit_variances, weighted_least_squares
from ..basics import Array, Mask
from ..counting import Weights
from ..families.glm import Glm, Trials
from .irls import Pass, Regression

NO_SCALE = np.ones(())
SMALL_COUNT = 100  # whole numbers that are all 0 or above this are amounts, such as dollars
LEAST_SLOPE = 1e-12  # of the expected psi, which rounding error can take to 0 or below


@dataclass(frozen=True)
class GlmPass(Pass):
    eta: Array
    next_weights: Array


@dataclass(frozen=True)
class GlmRegression(Regression):
    family: Glm
    copies: Array | None = None  # how often each observation counts, as in a resample. It may be 0
    separated: Mask | None = None  # if there are such rows, Firth's penalty is on

    def __post_init__(self) -> None:
        if self.design.y_centre:  # the coefficients are in units of eta, not of y
            object.__setattr__(self, "design", replace(self.design, y_centre=0.0))

    @cached_property
    def weights(self) -> Weights:
        """At their given size, which matters to a likelihood, and times the copies."""
        total = self.design.weights.total
        if self.copies is not None:
            total = self.copies if total is None else total * self.copies
        return replace(self.design.weights, total=total, is_relative=False)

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
        pearson, expected = residuals / sd, family.huber_moments(mu, self.trials)
        slopes = variances * np.maximum(expected.psi_r, LEAST_SLOPE)
        return (family.psi(pearson) - expected.psi) * sd, slopes * family.weight(pearson)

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

    def first_pass(self) -> GlmPass:
        """Pass 0 of R's glm. Its means come from y alone, so it fits the whole working response."""
        design, family = self.design, self.family
        mu = family.start(design.y, 1.0 if design.weights.prior is None else design.weights.prior)
        weights = family.variance(mu)
        response = family.link(mu) + (design.y - mu) / weights
        if design.offset is not None:
            response -= design.offset
        all_weights = weights * self.weights.row
        if np.ptp(all_weights):
            position = weighted_least_squares(design, response, all_weights)
        else:  # as for yes/no. The columns are orthogonal, so X'WX is known
            position = design.columns.project(response) / design.n
        del mu, response, all_weights  # on many rows, these would add to the peak of memory
        return self.pass_to(position, weights)

    def _firth_scores(self, eta: Array) -> Array:
        """Firth (1993): each row gains half of its hat value as events, and for yes/no as many
        non-events. The case weight in the hat value is left for the loop to put back."""
        mu = self.family.mean(eta)
        variances = self.family.variance(mu)
        hats = variances * fit_variances(self.design, self.weights.observation * variances)
        return self.unit * hats / 2 * self.family.variance_slope(mu)
