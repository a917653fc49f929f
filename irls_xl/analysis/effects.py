"""What each predictor goes with: the difference between two made-up rows, and its interval."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from itertools import pairwise

import numpy as np

from ..core.algebra.design import predict
from ..core.basics import Array, length
from ..core.families import Binomial, Poisson
from ..core.inference.wald import t_cutoff
from .analysis import Analysis
from .numerals import as_given
from .variables import Variable, made_up_rows

MOST_LEVELS = 6  # of a category that is described level by level
MOST_PARTNER_LEVELS = 4
YEAR = 365.25


class Scale(Enum):
    DIFFERENCE = "a difference in y's own units"
    RATIO = "a ratio of y"
    ODDS = "an odds ratio"
    LOCAL = "a difference in y's own units, that holds only for the two rows that are compared"

    @property
    def is_ratio(self) -> bool:
        return self in (Scale.RATIO, Scale.ODDS)


@dataclass(frozen=True)
class Change:
    """From one value of a predictor to another."""

    start: float
    end: float
    name: str  # ends "the effect of ..."
    phrase: str  # ends "y is higher ..."
    label: str  # for a chart
    alpha_share: float = 1.0  # below 1 where the pair was picked from many (Bonferroni)


@dataclass(frozen=True, eq=False)
class Effect:
    variable: Variable
    change: Change
    where: str  # the values of the predictors that it interacts with, as in "Sex is Male"
    size: float  # on the scale that `scale_of` gives
    lower: float  # NaN where there is no standard error
    upper: float
    is_clear: bool


def scale_of(analysis: Analysis) -> Scale:
    """The scale on which a straight line has the same effect everywhere, if there is one."""
    steps = list(analysis.table.terms.y_steps)
    if isinstance(analysis.family, Binomial):
        return Scale.ODDS
    if isinstance(analysis.family, Poisson):
        return Scale.RATIO if steps in ([], ["SQRT"]) else Scale.LOCAL
    if steps in (["LN"], ["LOG10"]):
        return Scale.RATIO
    return Scale.LOCAL if steps else Scale.DIFFERENCE


def effects_of(analysis: Analysis, alpha: float) -> list[Effect]:
    effects = []
    for variable in analysis.variables:
        for held in _settings_of_partners(variable):
            where = " and ".join(f"{v.name} is {value_of(v, held[v])}" for v in held)
            for change in _changes(analysis, variable, held):
                ends = np.array([change.start, change.end])
                x = made_up_rows(
                    analysis.table, analysis.variables, {**held, variable: ends}, to_compare=True
                )
                if np.isfinite(x).all():
                    numbers = _compare(analysis, x, alpha * change.alpha_share)
                    effects.append(Effect(variable, change, where, *numbers))
    return [effect for effect in effects if not math.isnan(effect.size)]


def value_of(variable: Variable, value: float) -> str:
    if variable.levels:
        return variable.levels[int(value)]
    return as_given(value, variable.is_date)


def _settings_of_partners(variable: Variable) -> Iterator[dict[Variable, float]]:
    """Each level of a small category that it interacts with. The other partners are typical."""
    typical = {partner: partner.typical for partner in variable.partners[:2]}
    small = next((p for p in typical if 0 < len(p.levels) <= MOST_PARTNER_LEVELS), None)
    if small is None:
        yield typical
    else:
        yield from (typical | {small: float(level)} for level in range(len(small.levels)))


def _changes(analysis: Analysis, variable: Variable, held: dict[Variable, float]) -> list[Change]:
    count = len(variable.levels)
    if count > MOST_LEVELS:
        return _extremes(analysis, variable, held)
    if count:
        return [_between(variable, 0, level) for level in range(1, count)]
    least, low, middle, high, greatest = variable.quantiles(0, 0.1, 0.5, 0.9, 1)
    if np.isin(variable.values, [least, greatest]).all():
        return [_between(variable, least, greatest)]
    is_steady = not variable.is_curved and scale_of(analysis) is not Scale.LOCAL
    if is_steady and not variable.steps:
        return [_per_step(variable, middle, (high - low) or (greatest - least))]
    if is_steady and variable.steps in (("LN",), ("LOG10",)):
        factor, rise = (2, "doubling of") if high > 4 * low else (1.1, "rise of 10% in")
        phrase, label = f"for each {rise} {variable.name}", f"{variable.name} × {factor}"
        return [Change(middle, factor * middle, variable.name, phrase, label)]
    stops = sorted({low, middle, high} if low < high else {least, greatest})
    return [_between(variable, start, end) for start, end in pairwise(stops)]


def _between(variable: Variable, start: float, end: float) -> Change:
    name, first, second = variable.name, value_of(variable, start), value_of(variable, end)
    if first == second and not variable.levels:  # as with latitudes, which share their first digits
        first, second = f"{start:.15g}", f"{end:.15g}"
    being = f"{name} being {second} rather than {first}"
    label = f"{variable.title}: {second} against {first}"
    return Change(start, end, being, f"where {name} is {second} than where it is {first}", label)


def _per_step(variable: Variable, middle: float, spread: float) -> Change:
    """The step is a year for dates, and otherwise the power of ten that is well within the data."""
    name = variable.name
    if variable.is_date:
        days, period = (YEAR, "year") if spread > 90 else (1.0, "day")
        return Change(middle, middle + days, name, f"with each {period}", f"A {period} later")
    if variable.name.casefold() == "year":
        return Change(middle, middle + 1, name, "with each year", "A year later")
    step = 10.0 ** math.floor(math.log10(spread / 3))
    if step < 1 and (variable.values == variable.values.round()).all():
        step = 1.0
    size = f"{step:,.0f}" if 1 <= step < 1e15 else f"{step:g}"
    return Change(
        middle, middle + step, name, f"for each rise of {size} in {name}", f"{name} + {size}"
    )


def _extremes(analysis: Analysis, variable: Variable, held: dict[Variable, float]) -> list[Change]:
    """The highest level against the lowest, among those that have a standard error."""
    count = len(variable.levels)
    levels = np.arange(count, dtype=float)
    x = made_up_rows(
        analysis.table, analysis.variables, {**held, variable: levels}, to_compare=True
    )
    fitted = predict(x, analysis.fit.coefficients)
    unknown = ~analysis.covariance.known[analysis.table.intercept :]
    is_known = ~(x != x[int(variable.typical)])[:, unknown].any(axis=1) & np.isfinite(fitted)
    if np.count_nonzero(is_known) > 1:
        fitted[~is_known] = np.nan
    ranked = [
        level for level in fitted.argsort(kind="stable").tolist() if np.isfinite(fitted[level])
    ]
    if len(ranked) < 2:
        return []
    lowest, highest = ranked[0], ranked[-1]
    name = variable.name
    top, bottom = value_of(variable, highest), value_of(variable, lowest)
    phrase = f"where {name} is {top}, the highest of {count}, than where it is {bottom}, the lowest"
    label = _between(variable, lowest, highest).label
    pair = f"{name} being {top}, the highest of {count}, rather than {bottom}, the lowest"
    return [Change(lowest, highest, pair, phrase, label, 2 / (count * (count - 1)))]


def _compare(analysis: Analysis, x: Array, alpha: float) -> tuple[float, float, float, bool]:
    """The second row against the first: the size, its limits, and whether they leave out "none"."""
    scale, coefficients = scale_of(analysis), analysis.fit.coefficients
    rows = np.column_stack([np.ones((2, int(analysis.table.intercept))), x])
    with np.errstate(over="ignore", invalid="ignore"):  # with separation, a ratio can overflow
        if scale is Scale.LOCAL:
            difference, gradient = _delta_method(analysis, rows)
        else:
            gradient = rows[1] - rows[0]
            difference = float(gradient @ coefficients)
        margin = _margin(analysis, gradient, alpha)
        sizes = difference + np.array([0.0, -margin, margin])
        if scale is Scale.ODDS:
            sizes = np.exp(sizes)
        elif scale is Scale.RATIO:
            sizes = _predicted(analysis, sizes)  # against the prediction at 0, which is 1
    size, lower, upper = sizes.tolist()
    return size, lower, upper, abs(difference) > margin


def _margin(analysis: Analysis, gradient: Array, alpha: float) -> float:
    """Half of the interval for a function of the coefficients. NaN without standard errors."""
    covariance = analysis.covariance
    if not gradient.any() or gradient[~covariance.known].any():
        return math.nan
    [df] = covariance.df.each(gradient[None])
    return float(t_cutoff(df, alpha) * length(covariance.root @ gradient))


def _delta_method(analysis: Analysis, rows: Array) -> tuple[float, Array]:
    """The second prediction less the first, and the gradient of that in the coefficients."""
    eta = rows @ analysis.fit.coefficients
    step = 1e-6 * (np.abs(eta).max() or 1.0)
    first, second = _predicted(analysis, eta)
    slopes = (_predicted(analysis, eta + step) - _predicted(analysis, eta - step)) / (2 * step)
    return float(second - first), slopes[1] * rows[1] - slopes[0] * rows[0]


def _predicted(analysis: Analysis, linear_predictors: Array) -> Array:
    """In y's own units: first the family's link is undone, and then the model's function of y."""
    is_log_link = isinstance(analysis.family, Poisson)
    means = np.exp(linear_predictors) if is_log_link else linear_predictors
    return analysis.table.terms.in_y_units(means)
