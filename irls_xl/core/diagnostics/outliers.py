"""Which rows are outliers, and which of those drag a fit.

All losses of a residual share their outliers, which one MM fit judges. A GLM has its own.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..algebra.design import Design, build_design, fit_variances, inverse_root, predict
from ..basics import Array, FitError, Indices, Mask
from ..families import MM, StudentT
from ..inference.covariance import symmetric_root
from ..inference.heteroscedasticity import Dispersion, fan, log_weights, noisier_levels
from ..inference.wald import t_cutoff
from ..solvers.coarse import CoarseY
from ..solvers.convergence import rough_fits
from ..solvers.fitting import Fit, GlmFit, fit, fit_glm
from ..solvers.glm import GlmRegression
from ..solvers.irls import Pass, Regression, pass_at
from ..solvers.s_estimate import mm_start

FALSE_ALARMS = 0.06  # aimed-at share of clean normal data sets with any flag
S_EFFICIENCY = 0.5  # an S-scale from n residuals is as precise as a standard deviation from n / 2
SAMPLE_ROWS = 20_000  # are enough to tell an outlier, however many there are
PILOT_ROWS = 1000  # are enough for a fit that only gives the next one its spread
S_TOLERANCE = 1e-3  # of the scale
M_TOLERANCE = 1e-2  # of a standard error
CLEARLY_WORSE = 3.0  # in log-likelihood
UNUSUAL_LEVERAGE = 2.0  # times the average: the textbook's rule

MANY = 0.15  # of the rows
STANDARD_ERRORS = 2.0  # a fit is dragged if it moves by more than this many,
LEAST_SHIFT = 0.1  # and by more than this share of the noise
REFIT_TOLERANCE = 1e-5  # of the scale, for the fit without the outliers

SET_ASIDE = 0.1  # of the rows that are not 0, or of those that are not 1 if they are fewer
RANKINGS = 2  # a gross outlier can hide a lesser one from the first
GLM_TOLERANCE = 1e-3  # in eta
LEAST_CHANCE = 1e-300


@dataclass(frozen=True)
class Verdicts:
    """One value for each row."""

    expected: Array  # by the MM fit
    noise: Array  # the standard deviation that the data show for a row like this
    standardised: Array  # NaN where the other rows fit exactly
    leverage: Array  # among the rows that count, over the average. It has no upper limit
    flagged: Mask

    @property
    def unusual_x(self) -> Mask:
        return self.leverage > UNUSUAL_LEVERAGE

    def worst_first(self, rows: Mask) -> Indices:
        chosen = rows.nonzero()[0]
        return chosen[np.argsort(-np.abs(self.standardised[chosen]), kind="stable")]


def _no_verdicts(expected: Array) -> Verdicts:
    n = len(expected)
    return Verdicts(expected, np.zeros(n), np.full(n, np.nan), np.ones(n), np.zeros(n, bool))


def detect_outliers(design: Design) -> Verdicts:
    """A row is flagged if it is too far out for normal noise, however the weights are read."""
    if not design.df:
        return _no_verdicts(design.y)
    verdicts = _against_mm(design, np.ones(design.n))
    if design.weights.prior is not None and np.ptp(design.weights.prior):
        as_precisions = _against_mm(design, np.exp(-log_weights(design) / 2))
        verdicts = _likelier_reading(design, verdicts, as_precisions)
    if not verdicts.noise.all():
        return verdicts
    return _allow_for_levels(design, _allow_for_fan(design, verdicts))


def _evened(design: Design, spread: Array) -> Design:
    """Each row over its spread. The coefficients of this design are a position in the other."""
    terms = design.columns.rows(np.arange(design.n)) / spread[:, None]
    y = (design.y - design.y_centre) / spread
    return build_design(terms, y, intercept=False, counts=design.counts.values)


def _against_mm(design: Design, spread: Array, start: Array | None = None) -> Verdicts:
    """Judge the rows as if their noise were in proportion to `spread`.

    `start` is the position of a fit that has already seen through the outliers.
    """
    is_plain = start is None and not np.ptp(spread)
    even = design.with_totals(design.counts.values) if is_plain else _evened(design, spread)
    family, last = MM(), _mm_fit(even.sample(SAMPLE_ROWS, 100), start)
    residuals = even.residuals_at(last.position)
    rounding = even.on_fit_within(last.position)
    scale = last.scale if last.scale > rounding else 0.0
    noise = np.maximum(scale * spread, CoarseY(design).least_noise)
    weights = family.weight(residuals / max(scale, rounding))
    variances = fit_variances(even, weights + 1e-12 * np.minimum(rounding / np.abs(residuals), 1))
    leverage = variances * design.counts.sum(weights) / design.m
    expected = design.y - residuals * spread
    if not noise.any():
        return Verdicts(expected, noise, noise * np.nan, leverage, np.abs(residuals) > rounding)
    e = np.where(np.abs(residuals) > rounding, residuals * spread / noise, 0.0)
    # A fit is drawn towards a row that counts, and is less precise at a far row that does not.
    unfitted = np.maximum(1 - weights * variances, 1e-9)
    standardised = e / np.sqrt(unfitted * (unfitted + variances))
    flagged = np.abs(standardised) > _cutoff(design, design.df)
    return Verdicts(expected, noise, standardised, leverage, flagged)


def _allow_for_fan(design: Design, plain: Verdicts) -> Verdicts:
    """Allow more at the wide end of a fan. Noise in proportion to y is judged as a ratio."""
    # An outlier with unusual x must not pass its own error off as a fan.
    counted = ~(plain.flagged & plain.unusual_x)
    spread = fan(design, plain.expected, plain.standardised, counted)
    if spread is None:
        return plain
    if design.y.min() > 0:
        as_ratios, equal_loss = _as_ratios(design, plain), _t_loss(design, plain)
        line_gain = equal_loss - _t_loss(design, _rescaled(design, plain, spread))
        if equal_loss - _t_loss(design, as_ratios) > max(CLEARLY_WORSE, line_gain / 2):
            return replace(as_ratios, expected=plain.expected, leverage=plain.leverage)
    # A line may run down to nothing where the model is merely off, so it may only excuse a row.
    return _rescaled(design, plain, np.maximum(spread, 1.0))


def _as_ratios(design: Design, plain: Verdicts) -> Verdicts:
    """Judge y over its expected value, or the logarithm of that if lognormal noise is likelier."""
    # The plain fit may expect less than nothing of the smallest rows, so y is the first spread.
    few, least = design.sample(PILOT_ROWS, 30), design.y.min()
    pilot = _evened(few, few.y)
    plain_position = design.columns.project(plain.expected - design.y_centre) / design.n
    start = pilot.coefficients(_mm_fit(pilot, plain_position).position)
    normal = _against_mm(design, np.maximum(design.y - design.residuals_at(start), least), start)
    ratios = design.y / np.maximum(normal.expected, least)
    factors = np.divide(ratios - 1, np.log(ratios), out=np.ones(design.n), where=ratios != 1)
    # A step in log y is worth y itself, so that is the noise which the likelihood needs.
    lognormal = replace(_rescaled(design, normal, factors), noise=normal.noise * ratios)
    return min(normal, lognormal, key=lambda verdicts: _t_loss(design, verdicts))


def _rescaled(design: Design, verdicts: Verdicts, factors: Array) -> Verdicts:
    """With each row's noise multiplied by its factor."""
    e = verdicts.standardised / factors
    flagged = np.abs(e) > _cutoff(design, design.df)
    return replace(verdicts, noise=verdicts.noise * factors, standardised=e, flagged=flagged)


def _mm_fit(design: Design, start: Array | None) -> Pass:
    """Only as exactly as a verdict needs."""
    first = mm_start(design, S_TOLERANCE, start)
    regression = Regression(design, MM(sigma=float(first.scale)))
    [position] = rough_fits(regression, first.position, M_TOLERANCE)
    return pass_at(regression, position)


def _cutoff(design: Design, df: Array | int) -> Array:
    """Bonferroni's, for a scale that was estimated from so many rows."""
    return t_cutoff(S_EFFICIENCY * df + 1.5, FALSE_ALARMS / design.observations)


def _likelier_reading(design: Design, as_counts: Verdicts, as_precisions: Verdicts) -> Verdicts:
    """The reading of the weights that the data favour. In doubt, the kinder one for each row."""
    lead = _t_loss(design, as_precisions) - _t_loss(design, as_counts)
    if not lead <= CLEARLY_WORSE:  # also where both fit exactly
        return as_counts
    if lead < -CLEARLY_WORSE:
        return as_precisions
    kinder = np.abs(as_counts.standardised) <= np.abs(as_precisions.standardised)
    return replace(
        as_counts if lead > 0 else as_precisions,
        standardised=np.where(kinder, as_counts.standardised, as_precisions.standardised),
        flagged=as_counts.flagged & as_precisions.flagged,
    )


def _t_loss(design: Design, verdicts: Verdicts) -> float:
    """Minus the log-likelihood of t noise, in which no one outlier can count for much."""
    e = np.clip(verdicts.standardised, -5, 5)
    return design.counts.sum(np.log(verdicts.noise) + StudentT().rho(e))


def _allow_for_levels(design: Design, verdicts: Verdicts) -> Verdicts:
    """Allow more in a level that is clearly noisier, with the degrees of freedom of its rows."""
    if not verdicts.flagged.any():
        return verdicts
    factors, rows = noisier_levels(design, verdicts.standardised)
    e = verdicts.standardised / factors
    distinct, places = np.unique(np.minimum(rows - 1, design.df), return_inverse=True)
    flagged = np.abs(e) > _cutoff(design, distinct)[places]
    return replace(verdicts, noise=verdicts.noise * factors, standardised=e, flagged=flagged)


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
        fitted = predict(design.x, fit(without, family, tolerance=REFIT_TOLERANCE).coefficients)[
            good
        ]
    except FitError:  # the rest have no fit of this family, so the MM fit stands in
        fitted = verdicts.expected[good]
    shifts = (design.y - result.residuals)[good] - fitted
    noise = np.maximum(verdicts.noise[good], 1000 * design.floor)
    return suspects if _is_fit_moved(design, shifts / noise, good) else nobody


def _is_fit_moved(design: Design, shifts: Array, good: Mask) -> bool:
    """`shifts` are the changes in the `good` rows' fitted values, each over its noise."""
    shift = np.sqrt(design.counts.of(good).mean(shifts**2))
    return bool(shift > max(STANDARD_ERRORS * np.sqrt(design.m / design.observations), LEAST_SHIFT))


def detect_glm_outliers(fit: GlmFit) -> Verdicts:
    """The rows whose y is too unlikely, given the maximum-likelihood fit to the other rows.

    The worst rows are set aside, so that they cannot hide each other. Then each that proves likely
    enough is taken back, until none is (after Hadi and Simonoff, 1993).
    """
    design, family, y = fit.design, fit.family, fit.design.y
    plain = GlmRegression(design, replace(family, param=math.nan))
    rarer = min(design.counts.how_many(y > 0), design.counts.how_many(y < family.greatest))
    count = math.ceil(SET_ASIDE * rarer)
    if rarer < 2 or design.df <= count:
        return _no_verdicts(fit.means)

    others = fit_glm(plain, tolerance=GLM_TOLERANCE) if family.is_resistant else fit
    for _ in range(RANKINGS):
        # Each row's deviance, about as it would be if the fit had not seen that row.
        deviances = plain.trials * family.deviances(y, others.eta) / (1 - others.hat_values) ** 2
        # Rows that are tied stay together, so that their order cannot matter.
        limit = design.counts.order_statistic(deviances, design.observations - count - 1)
        aside = deviances > limit * (1 + 1e-9)
        others = _without(plain, aside)
    while True:
        verdicts = _against_glm(others, aside)
        if not (aside & ~verdicts.flagged).any():
            return verdicts
        aside = aside & verdicts.flagged
        others = _without(plain, aside)


def influential_glm_outliers(fit: GlmFit, verdicts: Verdicts) -> Mask:
    """The outliers, if together they move the fit."""
    flagged = verdicts.flagged
    if not flagged.any():
        return flagged
    shifts = fit.means - _without(GlmRegression(fit.design, fit.family), flagged).means
    return flagged & _is_fit_moved(fit.design, (shifts / verdicts.noise)[~flagged], ~flagged)


def _without(regression: GlmRegression, rows: Mask) -> GlmFit:
    return fit_glm(replace(regression, copies=(~rows).astype(float)), tolerance=GLM_TOLERANCE)


def _against_glm(others: GlmFit, aside: Mask) -> Verdicts:
    """A standardised residual is the normal deviate that is as unlikely as the row's y."""
    from scipy import special

    design, family, y = others.design, others.family, others.design.y
    mu = others.means
    variances = _glm_variances(others, mu, ~aside)
    chances = np.clip(family.tail(y, mu, variances), LEAST_CHANCE, 0.5)
    deviates = -special.ndtri(chances)

    # For a row that the fit has not seen, the fit's own error in eta adds to the noise.
    root = inverse_root(design, others.working_weights)
    meat = design.gram(others.regression.weights.observation**2 * variances)
    eta_variances = aside * design.columns.squared_norms(symmetric_root(meat) @ root.T @ root)
    distances = family.link(family.start(y, others.regression.trials)) - others.eta
    deviates /= np.sqrt(1 + eta_variances * (deviates / distances) ** 2)

    # Yes/no outcomes have no variance to estimate.
    df = math.inf if others.regression.is_yes_no else design.counts.how_many(~aside) - design.m
    flagged = deviates > t_cutoff(df, FALSE_ALARMS / design.observations)
    kept = (~aside).astype(float)
    leverage = fit_variances(design, kept) * design.counts.sum(kept) / design.m
    return Verdicts(mu, np.sqrt(variances), np.sign(y - mu) * deviates + 0.0, leverage, flagged)


def _glm_variances(others: GlmFit, mu: Array, kept: Mask) -> Array:
    """As the kept rows show them. Counts, and shares of trials, get at least the family's own."""
    regression, family, design = others.regression, others.family, others.design
    own = family.variance(mu) / regression.trials
    if regression.is_yes_no:
        return own
    residuals = others.residuals / np.sqrt(1 - others.hat_values)
    counts, weights = design.counts.of(kept), design.weights.observation
    dispersion = Dispersion(family, mu[kept], residuals[kept], counts, weights[kept])
    variances = dispersion.variances(mu, weights)
    return np.maximum(variances, own) if regression.is_whole or regression.has_trials else variances
