"""What each predictor goes with: the fit at a high value of it against a low one.

The other predictors stay as they are in the table, and the result is averaged over the rows. These
are the average comparisons of R's marginaleffects (Arel-Bundock, Greifer and Heiss, 2024).
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from ..core.basics import Array, Mask, length, mean, thinned
from ..core.families import Binomial, Poisson
from ..core.inference.wald import t_cutoff
from .analysis import Analysis
from .variables import Values, Variable, made_up_rows

MOST_LEVELS = 6  # of a category that is described level by level
MOST_PARTNER_LEVELS = 4
MOST_PREDICTIONS = 2_500_000  # at once. Only a chart needs so many that the rows are thinned
YEAR = 365.25

Held = dict[Variable, float]  # the values of the predictors that another one interacts with


class Scale(Enum):
    DIFFERENCE = "y's own units"
    RATIO = "the logarithm of y, whose differences are told in percent"
    AVERAGED = "y's own units or a chance, where an effect is not the same in every row"


@dataclass(frozen=True, eq=False)
class Effect:
    variable: Variable
    ends: tuple[float, float]  # its two values
    held: Held
    fitted: Array  # at the two ends. This, like the rest, is on the fit's Scale
    gradient: Array  # of their difference, in the coefficients
    limits: Array  # the difference and the two ends of its interval, which may be NaN
    alpha: float
    is_extreme: bool = False  # the ends are the lowest and the highest of several levels

    @property
    def has_interval(self) -> bool:
        return not math.isnan(self.limits[1])

    @property
    def is_clear(self) -> bool:
        return bool(self.limits[1] > 0 or self.limits[2] < 0)


def scale_of(analysis: Analysis) -> Scale:
    """That on which a straight line has the same effect everywhere, if there is one."""
    family, steps = analysis.family, list(analysis.table.terms.y_steps)
    if isinstance(family, Poisson):
        return Scale.RATIO if steps in ([], ["SQRT"]) else Scale.AVERAGED
    if steps in (["LN"], ["LOG10"]):
        return Scale.RATIO
    return Scale.AVERAGED if steps or isinstance(family, Binomial) else Scale.DIFFERENCE


class Margins:
    """A fit's predictive margins: what it predicts on average, were all rows given some values."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.scale = analysis, scale_of(analysis)
        # What turns the model's own scale into that one, as from LOG10 to LN.
        self.unit = math.log(self._response(np.ones(1))[0]) if self.scale is Scale.RATIO else 1.0
        self._x, self._weights = self._with_intercept(analysis.table.x), analysis.design.weights.row
        self._average_row = mean(self._x.T, self._weights)

    def at(self, given: Values) -> tuple[Array, Array]:
        """The margins for these values, and a line of the gradient of each."""
        coefficients, (rows, is_set) = self.analysis.fit.coefficients, self.made_up(given)
        if self.scale is not Scale.AVERAGED:
            gradients = self.unit * np.where(is_set, rows, self._average_row)
            return gradients @ coefficients, gradients
        most = MOST_PREDICTIONS // len(rows)
        x, weights = thinned(self._x, most), thinned(self._weights, most)
        eta = (rows @ (coefficients * is_set))[:, None] + x @ (coefficients * ~is_set)
        step = 1e-6 * max(np.abs(np.nan_to_num(eta)).max(), 1e-100)
        slopes = (self._response(eta + step) - self._response(eta - step)) / (2 * step)
        slopes *= weights / weights.sum()
        gradients = np.where(is_set, rows * slopes.sum(axis=1)[:, None], slopes @ x)
        return mean(self._response(eta), weights), gradients

    def compare(
        self,
        variable: Variable,
        ends: tuple[float, float],
        held: Held,
        alpha: float,
    ) -> Effect:
        given: Values = {**held, variable: np.array(ends)}
        fitted, (first, second) = self.at(given)
        gradient, is_known = second - first, self.analysis.covariance.known
        if not is_known.all():  # another predictor's rare level need not spoil this interval
            gradient[~is_known & (np.ptp(self.made_up(given)[0], axis=0) == 0)] = 0.0
        [limits] = with_limits(self.analysis, np.diff(fitted), gradient[None], alpha)
        if isinstance(self.analysis.family, Binomial):
            limits = limits.clip(-1, 1)
        return Effect(variable, ends, held, fitted, gradient, limits, alpha)

    def made_up(self, given: Values) -> tuple[Array, Mask]:
        """Rows with these values, and which of their columns are set by them."""
        table, variables = self.analysis.table, self.analysis.variables
        rows = self._with_intercept(made_up_rows(table, variables, given))
        is_set = np.zeros(rows.shape[1], bool)
        interacts = any(variable.partners for variable in given)
        for variable in variables:
            if variable in given or (interacts and variable.partners):
                is_set[[table.intercept + j for j in variable.x_columns]] = True
        return rows, is_set

    def _with_intercept(self, x: Array) -> Array:
        return np.column_stack([np.ones((len(x), int(self.analysis.table.intercept))), x])

    def _response(self, eta: Array) -> Array:
        """In y's own units: the family's link is undone, and then the model's function of y."""
        return self.analysis.table.terms.in_y_units(self.analysis.means(eta))


def with_limits(analysis: Analysis, values: Array, gradients: Array, alpha: float) -> Array:
    """Each value with its interval by the delta method, which is NaN without standard errors."""
    covariance, margins = analysis.covariance, np.full(len(values), np.nan)
    has_error = np.isfinite(gradients).all(axis=1) & gradients.any(axis=1)
    has_error &= ~gradients[:, ~covariance.known].any(axis=1)
    if has_error.any():
        cutoffs = t_cutoff(covariance.df.each(gradients[has_error]), alpha)
        margins[has_error] = cutoffs * length(gradients[has_error] @ covariance.root.T)
    return np.column_stack([values, values - margins, values + margins])


@np.errstate(all="ignore")  # a made-up row may have no prediction, or one that overflows
def effects_of(margins: Margins, alpha: float) -> list[Effect]:
    """A predictor's effects stand together. The clear ones come first, from the largest down."""
    effects = []
    for variable in margins.analysis.variables:
        effects_at = _of_category if variable.levels else _of_number
        for held in _settings_of_partners(variable):
            effects += effects_at(margins, variable, held, alpha)
    effects = [effect for effect in effects if math.isfinite(effect.limits[0])]
    largest = {effect.variable: importance(effect) for effect in sorted(effects, key=importance)}
    return sorted(effects, key=lambda effect: largest[effect.variable], reverse=True)


def importance(effect: Effect) -> tuple[bool, bool, float]:
    return effect.is_clear, effect.has_interval, abs(effect.limits[0])


def _settings_of_partners(variable: Variable) -> Iterator[Held]:
    """Each level of a small category that it interacts with, or both ends of a number."""
    typical = {partner: partner.typical for partner in variable.partners[:2]}
    varied = next((p for p in typical if len(p.levels) <= MOST_PARTNER_LEVELS), None)
    if varied is None:
        yield typical
    else:
        values = range(len(varied.levels)) or varied.low_and_high
        yield from (typical | {varied: float(value)} for value in values)


def _of_number(margins: Margins, variable: Variable, held: Held, alpha: float) -> list[Effect]:
    """From low to high. A curve that turns is told in two halves."""
    (low, high), middle = variable.low_and_high, variable.typical
    if variable.is_curved and low < middle < high:
        spans = (low, middle), (middle, high)
        halves = [margins.compare(variable, ends, held, alpha) for ends in spans]
        if (halves[0].limits[0] > 0) != (halves[1].limits[0] > 0):
            return halves
    return [margins.compare(variable, (low, high), held, alpha)]


def _of_category(margins: Margins, variable: Variable, held: Held, alpha: float) -> list[Effect]:
    """Each level against the base, or only the extremes where they are many or do not differ."""
    count = len(variable.levels)
    if count == 2:
        return [margins.compare(variable, (0, 1), held, alpha)]
    analysis = margins.analysis
    rows = margins.made_up({**held, variable: np.arange(float(count))})[0]
    is_unknown = (rows != rows[int(variable.typical)])[:, ~analysis.covariance.known].any(axis=1)
    fitted = rows @ analysis.fit.coefficients
    ranked = [level for level in fitted.argsort(kind="stable") if np.isfinite(fitted[level])]
    if len(with_errors := [level for level in ranked if not is_unknown[level]]) > 1:
        ranked = with_errors
    if len(ranked) < 2:
        return []
    pairs = count * (count - 1) / 2  # that the extremes were picked from (Bonferroni)
    extremes = margins.compare(variable, (ranked[0], ranked[-1]), held, alpha / pairs)
    if count <= MOST_LEVELS and extremes.is_clear:
        effects = [margins.compare(variable, (0, level), held, alpha) for level in range(1, count)]
        if any(effect.is_clear for effect in effects):
            return sorted(effects, key=importance, reverse=True)
    return [replace(extremes, is_extreme=True)]


def step_of(effect: Effect, scale: Scale) -> tuple[str, float] | None:
    """A step that has the same effect everywhere: its words, and its share of the whole effect."""
    variable, (low, high) = effect.variable, effect.ends
    if variable.levels or variable.is_curved or variable.is_binary or scale is Scale.AVERAGED:
        return None
    if variable.steps in (("LN",), ("LOG10",)):
        words, factor = ("doubling", 2) if high > 4 * low else ("rise of 10%", 1.1)
        return words, math.log(factor) / math.log(high / low)
    if variable.steps:
        return None
    if variable.is_date:
        return ("year", YEAR / (high - low)) if high - low > 90 else ("day", 1 / (high - low))
    if variable.name.casefold() == "year":
        return "year", 1 / (high - low)
    step = 10.0 ** math.floor(math.log10((high - low) / 2))  # well within the data
    if step < 1 and (variable.values == variable.values.round()).all():
        step = 1.0
    return f"rise of {step:,.0f}" if 1 <= step < 1e15 else f"rise of {step:g}", step / (high - low)
