"""The passes of logistic and Poisson regression, laid out in cells.

Each pass takes the fitted means mu of the pass before. It fits the working response
eta + (y - mu)/V, less any offset, with the weights w V. Pass 0 takes its means from y, as R's glm
does. The means and the working responses stand in two tables to the right of the weights.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...core.algebra.design import build_design, predict
from ...core.basics import Array
from ...core.families import Normal
from ...core.solvers.fitting import fit
from ..kit.area import Area
from ..kit.book import Sheet
from ..kit.data import Data
from .checks import Check, unless
from .formulas import quoted
from .layout import Layout, prediction
from .verdicts import NO_FIT, SETTLED, write_verdict
from .weighted_fit import write_terms, write_weighted_fit

FURTHEST = 30  # a larger |eta| would round a probability to 1, and its weight to 0
LITTLE = 1e-6  # a change in eta
RUNS_AWAY = (
    "The passes have not settled, so these coefficients are no answer. A predictor may separate "
    "the outcomes."
)


@dataclass(frozen=True)
class Link:
    """A family's formulas, each beside the same in numpy. {w} is a row's number of trials."""

    start: str
    start_of: Callable[[Array, Array], Array]
    eta: str
    eta_of: Callable[[Array], Array]
    mean: str
    mean_of: Callable[[Array], Array]
    variance: str
    variance_of: Callable[[Array], Array]
    half_deviance: str
    half_deviance_of: Callable[[Array, Array], Array]
    bad_y: Check


def _log_ratio(y: Array, mu: Array) -> Array:
    """y ln(y / mu), which is 0 where y is."""
    return y * np.log((y + (y == 0)) / mu)


LINKS = {
    "binomial": Link(
        start="({w}*{y}+0.5)/({w}+1)",
        start_of=lambda y, w: (w * y + 0.5) / (w + 1),
        eta="LN({mu}/(1-{mu}))",
        eta_of=lambda mu: np.log(mu / (1 - mu)),
        mean=f"1/(1+EXP(-IF(ABS({{eta}})<{FURTHEST},{{eta}},{FURTHEST}*SIGN({{eta}}))))",
        mean_of=lambda eta: 1 / (1 + np.exp(-np.clip(eta, -FURTHEST, FURTHEST))),
        variance="{mu}*(1-{mu})",
        variance_of=lambda mu: mu * (1 - mu),
        half_deviance="{y}*LN(({y}+({y}=0))/{mu})+(1-{y})*LN((1-{y}+({y}=1))/(1-{mu}))",
        half_deviance_of=lambda y, mu: _log_ratio(y, mu) + _log_ratio(1 - y, 1 - mu),
        bad_y=("OR(MIN({y})<0,MAX({y})>1)", "Every y must be 0, 1 or a share between them."),
    ),
    "poisson": Link(
        start="{y}+0.1",
        start_of=lambda y, w: y + 0.1,
        eta="LN({mu})",
        eta_of=np.log,
        mean=f"EXP(IF({{eta}}>-{FURTHEST},{{eta}},-{FURTHEST}))",
        mean_of=lambda eta: np.exp(np.maximum(eta, -FURTHEST)),
        variance="{mu}",
        variance_of=lambda mu: mu,
        half_deviance="{y}*LN(({y}+({y}=0))/{mu})-({y}-{mu})",
        half_deviance_of=lambda y, mu: _log_ratio(y, mu) - (y - mu),
        bad_y=("MIN({y})<0", "Every y must be 0 or more."),
    ),
}


@dataclass(frozen=True)
class Column:
    """One more column of the data."""

    cells: Area
    values: Array


@dataclass(frozen=True)
class GlmPass:
    weights: Array
    responses: Array
    coefficients: Array
    means: Array  # after the pass
    deviance: float


@dataclass(frozen=True)
class Glm:
    link: Link
    layout: Layout
    data: Data
    weights: Column | None = None  # for binomial, the numbers of trials
    counts: Column | None = None
    exposures: Column | None = None

    @property
    def means(self) -> Area:
        """The start, and then the means after each pass."""
        first_tries = self.layout.first_tries
        left = first_tries.left + first_tries.width + 1 - self.layout.data.left
        return self.layout.data.column(left).sized(len(self.data.y), self.layout.passes + 2)

    @property
    def responses(self) -> Area:
        return self.means.column(self.means.width + 1).sized(len(self.data.y), self.means.width - 1)

    @property
    def first_means(self) -> Array:
        trials = self.weights.values if self.weights else np.ones(len(self.data.y))
        return self.link.start_of(self.data.y, trials)

    def passes(self) -> list[GlmPass]:
        """What the formulas give, to store with them."""
        link, x, y = self.link, self.data.x, self.data.y
        cases = np.prod([np.ones(len(y)), *(column.values for column in self._cases)], axis=0)
        offset = np.log(self.exposures.values) if self.exposures else 0.0
        means = self.first_means
        fitted, steps = link.eta_of(means) - offset, []
        for _ in range(self.layout.passes + 1):
            variances = link.variance_of(means)
            weights, responses = cases * variances, fitted + (y - means) / variances
            coefficients = fit(build_design(x, responses, weights), Normal()).coefficients
            fitted = predict(x, coefficients)
            means = link.mean_of(fitted + offset)
            deviance = 2 * float(cases @ link.half_deviance_of(y, means))
            steps.append(GlmPass(weights, responses, coefficients, means, deviance))
        return steps

    @property
    def _cases(self) -> list[Column]:
        return [column for column in (self.weights, self.counts) if column]

    def times_cases(self, formula: str) -> str:
        """The formula times any weights and counts."""
        return "*".join([*(f"{column.cells:$col}" for column in self._cases), formula])

    def offset(self, sign: str) -> str:
        return f"{sign}LN({self.exposures.cells:$col})" if self.exposures else ""

    def fitted(self, number: int) -> str:
        """Each row's eta after a pass, without the offset."""
        return prediction(self.layout.x, self.layout.coefficients.column(number), "$row")


def working_response(eta: str, y: Area | str, mu: Area, variance: str) -> str:
    return f"{eta}+({y}-{mu})/{variance}"


def y_checks(link: Link, y: Area) -> list[Check]:
    condition, message = link.bad_y
    never_varies = f"MIN({y})=MAX({y})", "y is the same in every row, so there is nothing to fit."
    return [(condition.format(y=y), message), never_varies]


def write_glm_passes(sheet: Sheet, glm: Glm, problem: Area | None = None) -> list[GlmPass]:
    """All but the data cells. While the cell `problem` holds a message, the passes are #N/A."""
    layout, link, steps = glm.layout, glm.link, glm.passes()
    _write_headings(sheet, glm)
    write_terms(sheet, layout, glm.data, problem)
    y = f"{layout.y:$col}"
    start = link.start.format(y=y, w=f"{glm.weights.cells:$col}" if glm.weights else 1)
    sheet.array(glm.means.column(0), f"={unless(problem, start)}", glm.first_means)
    for number, step in enumerate(steps):
        before, after = glm.means.column(number), glm.means.column(number + 1)
        weights = glm.times_cases(link.variance.format(mu=before))
        sheet.array(layout.weights.column(number), f"={weights}", step.weights, "weight")
        eta = glm.fitted(number - 1) if number else link.eta.format(mu=before) + glm.offset("-")
        responses = glm.responses.column(number)
        response = working_response(eta, y, before, f"({link.variance.format(mu=before)})")
        sheet.array(responses, f"={response}", step.responses)
        write_weighted_fit(sheet, layout, number, responses, step.coefficients)
        mean = link.mean.format(eta=glm.fitted(number) + glm.offset("+"))
        sheet.array(after, f"={mean}", step.means)
        halves = glm.times_cases(f"({link.half_deviance.format(y=y, mu=after)})")
        sheet.array(layout.objectives.column(number), f"=2*SUM({halves})", step.deviance)
    return steps


def _write_headings(sheet: Sheet, glm: Glm) -> None:
    layout, numbers = glm.layout, range(glm.layout.passes + 1)
    sheet.put(layout.data.row(-1), glm.data.names, "heading")
    sheet.put(layout.numbers.cell(-1), "The weights of each pass", "bold")
    sheet.put(layout.numbers, numbers, "pass")
    sheet.put(layout.coefficients.column(-1), glm.data.terms, "label")
    sheet.put(layout.objectives.column(-1), "Deviance", "label")
    sheet.put(glm.means.cell(-2), "The means after each pass", "bold")
    sheet.put(glm.means.row(-1), ["Start", *numbers], "pass")
    sheet.put(glm.responses.cell(-2), "The working response that each pass fits", "bold")
    sheet.put(glm.responses.row(-1), numbers, "pass")


def write_glm_verdict(
    sheet: Sheet, area: Area, glm: Glm, steps: list[GlmPass], success: str = SETTLED
) -> None:
    """Whether the last pass still moved the fit. `glm` names its sheet, if that is another."""
    last = glm.layout.passes
    move = f"MAX(ABS({glm.fitted(last)}-({glm.fitted(last - 1)})))"
    cases = [(f"ISERROR({move})", quoted(NO_FIT)), (f"{move}>{LITTLE:.0E}", quoted(RUNS_AWAY))]
    moves = predict(glm.data.x, steps[-1].coefficients - steps[-2].coefficients)
    text = success if np.abs(moves).max() <= LITTLE else RUNS_AWAY
    write_verdict(sheet, area, cases, success, text)
