"""Each family in spreadsheet formulas: the tables that every sheet of both editions uses.

{r} is a residual, {size} its absolute value but at least the floor, {e} the residual over the
scale, and {c} the family's param.
"""

from dataclasses import dataclass

from ...core.basics import NORMAL_QUARTILE
from ...core.families import Family
from ...core.solvers.fitting import Fit
from ..kit.area import Area
from ..kit.data import Check

MOST_ETA = 30  # a larger |eta| would round a probability to 1, and its weight to 0


@dataclass(frozen=True)
class Templates:
    weight: str
    loss: str
    log_peak: str = ""  # of the error density, if the family has one
    loss_name: str = "Loss"  # of its sum


BISQUARE = Templates(
    weight="IF(ABS({e})<{c},(1-({e}/{c})^2)^2,0)",
    loss="{c}^2/6*IF(ABS({e})<{c},1-(1-({e}/{c})^2)^3,1)",
)

FORMULAS = {
    "lad": Templates(weight="1/{size}", loss="ABS({r})", loss_name="Sum of |residuals|"),
    "quantile": Templates(weight="IF({r}<0,1-{c},{c})/{size}", loss="IF({r}<0,{c}-1,{c})*({r})"),
    "lp": Templates(weight="{size}^({c}-2)", loss="ABS({r})^{c}"),
    "ols": Templates(weight="1", loss="({r})^2"),
    "huber": Templates(
        weight="IF(ABS({e})<{c},1,{c}/ABS({e}))",
        loss="IF(ABS({e})<{c},{e}^2/2,{c}*(ABS({e})-{c}/2))",
    ),
    "bisquare": BISQUARE,
    "mm": BISQUARE,  # at a scale that the sheet holds fixed
    "cauchy": Templates(weight="2/(1+{e}^2)", loss="LN(1+{e}^2)", log_peak="-LN(PI())"),
    "t": Templates(
        weight="({c}+1)/({c}+{e}^2)",
        loss="({c}+1)/2*LN(1+{e}^2/{c})",
        log_peak="GAMMALN(({c}+1)/2)-GAMMALN({c}/2)-LN({c}*PI())/2",
    ),
    "logistic": Templates(
        weight="IF({e}=0,0.5,TANH({e}/2)/{e})",
        loss="ABS({e})+2*LN((1+EXP(-ABS({e})))/2)",  # 2*LN(COSH(e/2)) would overflow
        log_peak="-LN(4)",
    ),
}


@dataclass(frozen=True)
class GlmTemplates:
    """Those of a generalised linear model. {w} is a row's number of trials."""

    start: str
    eta: str
    mean: str  # kept off the edge, for the next pass
    true_mean: str
    variance: str
    half_deviance: str
    bad_y: Check


GLM_FORMULAS = {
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
class PassCells:
    """One pass, as formulas refer to it."""

    residuals: str
    sizes: str  # the absolute residuals of the rows that count
    rows: str  # how many those are
    weights: Area
    scale: Area
    floor: Area


@dataclass(frozen=True)
class FamilyFormulas:
    """A family's templates, filled in with the cells of a sheet."""

    family: Family
    param: Area | None = None  # a cell that takes the place of the family's own param
    sigma: Area | None = None  # a cell that holds the scale fixed
    least_scale: Area | None = None  # a cell that the scale never falls below

    @property
    def templates(self) -> Templates:
        return FORMULAS[self.family.name]

    @property
    def c(self) -> str:
        return f"{self.param:$}" if self.param else f"{self.family.param:.15G}"

    def weight(self, residual: str, scale: str, floor: str) -> str:
        """For an array formula, in which MAX would give one number for all rows."""
        size, e = f"IF(ABS({residual})>{floor},ABS({residual}),{floor})", f"(({residual})/{scale})"
        return self.templates.weight.format(r=residual, size=size, e=e, c=self.c)

    def loss(self, residuals: str, scale: str) -> str:
        return self.templates.loss.format(r=residuals, e=f"(({residuals})/{scale})", c=self.c)

    def weight_at(self, e: Area) -> str:
        """The weight as it is taught, for a cell that holds the residual over the scale."""
        return self.templates.weight.format(r=e, size=f"ABS({e})", e=e, c=self.c)

    def scale(self, now: PassCells, first: bool) -> str:
        """The scale after a pass, for an array formula. It is never zero."""
        if self.sigma:
            return f"MAX({self.sigma:$},{now.floor:$})"
        scale = median = f"MEDIAN({now.sizes})/{NORMAL_QUARTILE}"
        if self.family.likelihood and first:
            scale = f"IF({median}>{now.floor:$},{median},AVERAGE({now.sizes}))"
        elif self.family.likelihood:
            scale = f"SQRT(SUM({now.weights}*({now.residuals})^2)/{now.rows})"
        return f"MAX({scale},{self.least_scale or now.floor:$})"

    def objective(self, now: PassCells) -> str:
        """The sum of the losses, and any term for a scale that is fitted by maximum likelihood.

        No pass raises it, unless a median scale changes the loss between passes.
        """
        loss = f"SUM({self.loss(now.residuals, f'{self.sigma or now.scale:$}')})"
        if self.family.renews_scale and self.family.likelihood:
            log_peak = self.templates.log_peak.format(c=self.c)
            return f"{loss}+{now.rows}*(LN({now.scale})-({log_peak}))"
        return loss

    @property
    def has_median_scale(self) -> bool:
        return self.family.renews_scale and not self.family.likelihood

    @property
    def objective_name(self) -> str:
        if self.family.has_link:
            return "Deviance"
        if self.family.renews_scale:
            return "Loss at its scale" if self.has_median_scale else "−log likelihood"
        return self.templates.loss_name


def objective_of(step: Fit) -> float:
    """What the objective's formula gives. NaN where the scale has collapsed to zero."""
    if step.family.sigma:
        return float(step.family.rho(step.residuals / step.family.sigma).sum())
    return step.objective
