"""Tell apart the causes of a bad fit, and name for each the cure that can be typed."""

from collections.abc import Sequence

import numpy as np

from ..core.basics import Indices, mean
from ..core.diagnostics.goodness_of_fit import curve_shares, group_share, has_long_tail
from ..core.inference.clusters import FEWEST_CLUSTERS
from ..option_names import option
from ..tables.models.tokens import as_typed
from .analysis import Analysis
from .numerals import percent
from .variables import Variable

MOST_ROWS = 3000  # show any misfit that is large enough to matter
DEPENDENT_SHARE = 0.25  # of the residuals, that a curve must explain where rows are not independent
LEAST_SHORTFALL = 0.1  # of the total, before it is worth a remark on a model of LN(y)
MANY_LEVELS = 10  # from here, CLUSTER is simpler than a coefficient for each
CROSSED_SHARE = 0.03  # of the rows


def on_curve(analysis: Analysis) -> str:
    """For the predictor, among those that have a straight line, whose line misses by most."""
    design = analysis.design
    straight = [v for v in analysis.variables if not v.levels and not v.is_curved]
    if not straight or design.df < 4 or _is_dragged_glm(analysis):
        return ""
    rows = _some_rows(analysis)
    predictors = np.array([v.as_fitted(rows) for v in straight])
    roots = np.sqrt(analysis.residual_weights[rows])
    shares = curve_shares(
        design.columns.rows(rows), roots, analysis.robust_residuals[rows], predictors
    )
    is_dependent = analysis.clusters is not None or analysis.is_autocorrelated
    if shares.max() <= (DEPENDENT_SHARE if is_dependent else 0.0):
        return ""
    variable = straight[int(shares.argmax())]
    cure = f"Try {_bend(variable)} in the model."
    return f"The rows follow a curve in {variable.name}, which this fit misses. {cure}"


def _is_dragged_glm(analysis: Analysis) -> bool:
    """A GLM is tested on its own residuals, which one mistyped x can bend into a curve."""
    if not analysis.family.has_link:
        return False
    return int((analysis.dragging & analysis.verdicts.unusual_x).sum()) == 1


def _bend(variable: Variable) -> str:
    name = as_typed(variable.name)
    spline = f"SPLINE({variable.codings[0].factor.name if variable.steps else name}, 3)"
    is_wide = 0 < 3 * variable.values.min() < variable.values.max()
    return f"{spline} or LN({name})" if is_wide and not variable.steps else spline


def on_long_tail(analysis: Analysis) -> str:
    """A GLM expects a long tail, and a far quantile is meant to follow it."""
    table, family = analysis.table, analysis.family
    if family.has_link or family.tau not in (None, 0.5):
        return ""
    name, y = table.y_heading, table.terms.in_y_units(table.y)
    if y.min() < 0 or not y.any():
        return ""
    predicted = table.terms.in_y_units(table.y - analysis.fit.residuals)
    weights = analysis.design.weights.row
    shortfall = float(1 - mean(predicted, weights) / mean(y, weights))
    for_totals = f"Its predictions add up to {percent(-shortfall)} less than the total."
    if table.terms.y_steps:
        if shortfall < LEAST_SHORTFALL or analysis.verdicts.flagged.any():
            return ""
        cure = f"For totals, fit {name} itself with {option('family', 'poisson')}."
        return f"This fit gives a typical {name}. {for_totals} {cure}"
    rows = _some_rows(analysis)
    if not has_long_tail(y[rows], analysis.verdicts.expected[rows]):
        return ""
    cures = f"{option('family', 'poisson')} if predictions will be added up"
    if y.min() > 0:
        cures = f"LN({as_typed(table.y_heading)}) as y, or {cures}"
    said = f"{name} has a long tail of large values, which need not be mistakes. Try {cures}."
    return f"{said} {for_totals.replace('Its', 'These')}" if shortfall >= 0.01 else said


def on_unused_groups(analysis: Analysis) -> str:
    table = analysis.table
    if analysis.clusters or table.counts is not None:
        return ""
    found, rows = [], table.rows.indices[:1000]
    unused = [table.source.columns[j] for j in table.unused]
    texts = [column for column in unused if column.heading and column.cells.texts][:10]
    for column in texts:
        levels = column.levels(rows)
        share = group_share(analysis.robust_residuals[: len(rows)], levels.codes, len(texts))
        found.append((share, column.heading, len(levels.names)))
    share, heading, count = max(found, default=(0.0, "", 0))
    if not share:
        return ""
    name = as_typed(heading)
    cure = f"CLUSTER({name})" if count >= MANY_LEVELS else f"{name} or CLUSTER({name})"
    return (
        f"Rows with the same {heading} are alike, so the intervals may be too narrow. "
        f"Add {cure if count >= FEWEST_CLUSTERS else name} to the model."
    )


def on_crossing(analyses: Sequence[Analysis]) -> str:
    """For fits of several quantiles. Each passes through m rows, so a few crossings are chance."""
    design = analyses[0].design
    by_tau = sorted(analyses, key=lambda analysis: analysis.family.param)
    residuals = np.array([analysis.fit.residuals for analysis in by_tau])
    is_crossed = np.asarray((np.diff(residuals, axis=0) > design.floor).any(axis=0))
    crossed = int(design.counts.how_many(is_crossed))
    if crossed <= max(CROSSED_SHARE * design.observations, design.m):
        return ""
    return (
        f"The quantile lines cross: on {crossed:,} rows, a higher one lies below a lower one. "
        "Try SPLINE for a predictor, or LN for y, or fewer quantiles."
    )


def _some_rows(analysis: Analysis) -> Indices:
    """All rows or an even sample. A row with a count comes as often as its count says."""
    design, counts = analysis.design, analysis.table.counts
    if counts is None and design.n <= MOST_ROWS:
        return np.arange(design.n)
    if counts is None:
        return np.linspace(0, design.n - 1, MOST_ROWS).astype(np.intp)
    ends = counts.cumsum()
    return ends.searchsorted(np.linspace(1, ends[-1], min(int(ends[-1]), MOST_ROWS)).round())
