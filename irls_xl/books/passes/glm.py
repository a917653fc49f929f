"""The passes of logistic and Poisson regression, laid out in cells.

Each pass takes the fitted means mu of the pass before. It fits the working response
eta + (y - mu)/V, less any offset, with the weights w V. Pass 0 takes its means from y, as R's glm
does. The means and the working responses stand in two tables to the right of the weights.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...core.algebra.design import build_design, predict
from ...core.basics import Array
from ...core.families.glm import Glm
from ...core.solvers.fitting import Fit, trace
from ..kit.area import Area
from ..kit.book import RED, Computed, Sheet
from ..kit.data import Data
from .block import NO_FIT, SETTLED
from .inputs import PROBLEM, Check, first_message, guarded
from .layout import Layout

MOST_ETA = 30  # a larger |eta| would round a probability to 1, and its weight to 0
TOLERANCE = 1e-6  # of a change in eta
CONSTANT_Y = "y is the same in every row, so there is nothing to fit."
RUNS_AWAY = (
    "The passes have not settled, so these coefficients are no answer. A predictor may separate "
    "the outcomes."
)


@dataclass(frozen=True)
class GlmTemplates:
    """A family's formulas. {w} is a row's number of trials."""

    start: str
    eta: str
    mean: str  # kept off the edge, for the next pass
    true_mean: str
    variance: str
    half_deviance: str
    bad_y: Check


TEMPLATES = {
    "binomial": GlmTemplates(
        start="({w}*{y}+0.5)/({w}+1)",
        eta="LN({mu}/(1-{mu}))",
        mean=f"1/(1+EXP(-IF(ABS({{eta}})<{MOST_ETA},{{eta}},{MOST_ETA}*SIGN({{eta}}))))",
        true_mean="(1+TANH(({eta})/2))/2",  # EXP(-eta) could overflow
        variance="{mu}*(1-{mu})",
        half_deviance="{y}*LN(({y}+({y}=0))/{mu})+(1-{y})*LN((1-{y}+({y}=1))/(1-{mu}))",
        bad_y=("OR(MIN({y})<0,MAX({y})>1)", "Every y must be 0, 1 or a share between them."),
    ),
    "poisson": GlmTemplates(
        start="{y}+0.1",
        eta="LN({mu})",
        mean=f"EXP(IF({{eta}}>-{MOST_ETA},{{eta}},-{MOST_ETA}))",
        true_mean="EXP({eta})",
        variance="{mu}",
        half_deviance="{y}*LN(({y}+({y}=0))/{mu})-({y}-{mu})",
        bad_y=("MIN({y})<0", "Every y must be 0 or more."),
    ),
}


@dataclass(frozen=True)
class GlmBlock:
    """The cells of a GLM's passes, and the numbers that they show."""

    family: Glm
    layout: Layout
    data: Data
    weights: Computed | None = None  # for binomial, the numbers of trials
    counts: Computed | None = None
    exposures: Computed | None = None

    @property
    def templates(self) -> GlmTemplates:
        return TEMPLATES[self.family.name]

    @property
    def means(self) -> Area:
        """The start, and then the means after each pass."""
        left = self.layout.unrefined.corners[3] + 2 - self.layout.data.left
        return self.layout.data.column(left).sized(len(self.data.y), self.layout.passes + 2)

    @property
    def responses(self) -> Area:
        return self.means.column(self.means.width + 1).sized(len(self.data.y), self.means.width - 1)

    @property
    def offsets(self) -> Array:
        return np.log(self.exposures.values) if self.exposures else np.zeros(len(self.data.y))

    @cached_property
    def steps(self) -> list[Fit]:
        weights, counts = (one.values if one else None for one in (self.weights, self.counts))
        design = build_design(self.data.x, self.data.y, weights, counts=counts)
        return list(trace(replace(design, offset=self.offsets), self.family, self.layout.passes))

    def before(self, number: int) -> tuple[Array, Array]:
        """Each row's mean as a pass starts, and the working response that the pass fits."""
        family, y = self.family, self.data.y
        eta: Array
        if number == 0:
            means = family.start(y, self.weights.values if self.weights else 1.0)
            eta = family.link(means) - self.offsets
        else:
            eta = predict(self.data.x, self.steps[number - 1].coefficients)
            least = family.mean(np.array(-MOST_ETA))
            means = np.clip(family.mean(eta + self.offsets), least, family.greatest - least)
        return means, eta + (y - means) / family.variance(means)

    def checks(self, y: Area) -> list[Check]:
        condition, message = self.templates.bad_y
        return [(condition.format(y=y), message), (f"MIN({y})=MAX({y})", CONSTANT_Y)]

    def write(self, sheet: Sheet, problem: Area | None = None) -> None:
        """All but the data cells. While the cell `problem` holds a message, the passes are #N/A."""
        layout, formulas, y = self.layout, self.templates, f"{self.layout.y:$col}"
        self._write_frame(sheet, problem)
        given = [column for column in (self.weights, self.counts) if column]
        times = "".join(f"{column.formula}*" for column in given)
        case_weights = np.prod([column.values for column in given], axis=0)
        offset = f"LN({self.exposures.formula})" if self.exposures else ""
        start = formulas.start.format(y=y, w=self.weights.formula if self.weights else 1)
        sheet.array(self.means.column(0), guarded(problem, start), self.before(0)[0])
        eta = formulas.eta.format(mu=self.means.column(0)) + (offset and f"-{offset}")
        for number, step in enumerate(self.steps):
            mu, after = self.means.column(number), self.means.column(number + 1)
            variance, responses = formulas.variance.format(mu=mu), self.responses.column(number)
            sheet.array(responses, f"{eta}+({y}-{mu})/({variance})", self.before(number)[1])
            weights = Computed(times + variance, case_weights * step.weights)
            layout.write_pass(sheet, number, weights, step.coefficients, responses)

            eta = layout.fitted(number)
            mean = formulas.mean.format(eta=eta + (offset and f"+{offset}"))
            sheet.array(after, mean, self.before(number + 1)[0])
            deviance = f"2*SUM({times}({formulas.half_deviance.format(y=y, mu=after)}))"
            sheet.array(layout.objectives.column(number), deviance, step.objective)

    def _write_frame(self, sheet: Sheet, problem: Area | None) -> None:
        layout, numbers = self.layout, range(self.layout.passes + 1)
        layout.write_frame(sheet, self.data, "Deviance", problem)
        sheet.put(self.means.cell(-2), "The means after each pass", "bold")
        sheet.head(self.means, ["Start", *numbers], "pass")
        sheet.put(self.responses.cell(-2), "The working response that each pass fits", "bold")
        sheet.head(self.responses, numbers, "pass")

    def write_verdict(self, sheet: Sheet, area: Area, success: str = SETTLED) -> None:
        """Whether the last pass still moved the fit."""
        layout, (*_, before, last) = self.layout, self.steps
        move = f"MAX(ABS({layout.fitted(layout.passes)}-({layout.fitted(layout.passes - 1)})))"
        checks = [
            (f'{PROBLEM}<>""', ""),
            (f"ISERROR({move})", NO_FIT),
            (f"{move}>{TOLERANCE:.0E}", RUNS_AWAY),
        ]
        moves = predict(self.data.x, last.coefficients - before.coefficients)
        text = success if np.abs(moves).max() <= TOLERANCE else RUNS_AWAY
        sheet.status(area, first_message(checks, success), text)
        sheet.restyle(area, f'{area.cell(0):$}<>"{success}"', {"font_color": RED, "bold": True})
