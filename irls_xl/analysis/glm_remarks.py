"""What a report says about a GLM in particular."""

import numpy as np

from ..core.basics import counted
from ..core.families import Binomial
from ..core.families.m_estimators import HUBER_CONSTANT
from ..option_names import leave_out, option
from .analysis import Analysis
from .glm import GlmAnalysis

LEAST_MEAN_WEIGHT = 0.8  # Huber's weights average about 0.95 where y follows the family


def on_meaning(analysis: GlmAnalysis) -> str:
    table = analysis.table
    name = table.y_name
    if not isinstance(analysis.family, Binomial):
        what = "mean" if table.exposures is None else "rate"
        return f"EXP of a coefficient is the factor by which the {what} of {name} changes."
    odds = "EXP of a coefficient is an odds ratio."
    if not analysis.fit.regression.is_yes_no:
        return f"{name} is the share of the trials that had the event. {odds}"
    event = f'"{table.outcomes[1]}"' if table.outcomes else "1"
    return f"The event is that {name} is {event}. {odds}"


def on_separation(analysis: Analysis) -> str:
    separated = analysis.fit.separated
    if separated is None:
        return ""
    rows = counted(analysis.design.counts.how_many(separated), "row")
    subject = "Outliers aside, the" if analysis.family.withstands_y else "The"
    return (
        f"{subject} predictors tell the outcome of {rows} with certainty (separation), so the "
        "usual fit has no finite answer. These are Firth's estimates. Trust the sign of a large "
        "coefficient more than its size."
    )


def on_clipping(analysis: GlmAnalysis) -> str:
    """The resistant fit measures a residual against the family's own variance."""
    fit, family = analysis.fit, analysis.family
    pearson = fit.residuals * np.sqrt(fit.regression.trials / family.variance(fit.means))
    if fit.design.counts.mean(family.weight(pearson)) >= LEAST_MEAN_WEIGHT:
        return ""
    return (
        f"y varies far more than {family.name} expects, so the resistant fit treats many ordinary "
        "rows as outliers, and its predictions will not add up to the total. For amounts, and "
        f"for counts like these, {leave_out('param')}."
    )


def cure_for_dragging(analysis: Analysis) -> str:
    """The end of a sentence. The resistant fit is no cure for an unusual x."""
    if not analysis.family.has_link:
        return f", or try {option('family', 'mm')}"
    is_x = analysis.verdicts.unusual_x[analysis.dragging].all()
    if analysis.family.withstands_y or is_x:
        return ""
    return f", or give {option('param', HUBER_CONSTANT)} for the fit that resists outliers"
