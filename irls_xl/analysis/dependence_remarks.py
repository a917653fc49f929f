"""What a report says about rows that are, or may be, not independent."""

import numpy as np

from ..core.diagnostics.goodness_of_fit import Z
from ..core.inference.autocorrelation import autocorrelation_z, trend_may_be_random_walk
from .analysis import Analysis

LEAST_CORRELATION = 0.1  # between neighbours; less changes an error by under a tenth


def on_dependence(analysis: Analysis) -> str:
    """What the standard errors allow for, or fail to."""
    clusters, errors = analysis.clusters, analysis.settings.method
    if errors is None:
        said = [_on_clusters(analysis), _on_time(analysis)]
        return " ".join(filter(None, said))
    if errors == "independent":
        return ""
    if clusters and errors not in ("cr1", "bootstrap"):
        return f"This method does not allow for the clusters of {clusters.name}."
    if analysis.is_autocorrelated:
        return "Neighbours in time are alike. The default standard errors allow for that best."
    return ""


def _on_clusters(analysis: Analysis) -> str:
    clusters = analysis.clusters
    if clusters is None:
        return ""
    return f"The intervals allow for rows that share the same {clusters.name}."


def _on_time(analysis: Analysis) -> str:
    time = analysis.time
    if time is None:
        return ""
    order = time.name or "the table"
    if analysis.is_autocorrelated:
        return f"Neighbours in the order of {order} are alike, and the intervals allow for that."
    if analysis.series and analysis.series.has_repeats:
        return f"The intervals allow for rows that share the same {order}."
    if time.is_asked:
        return f"Neighbours in the order of {order} were checked, and are not alike."
    return ""


def on_neighbours(analysis: Analysis) -> str:
    """The table may merely be sorted, so this changes no standard error."""
    table, design = analysis.table, analysis.design
    if analysis.time or table.counts is not None or design.n < design.m + 8:
        return ""
    if autocorrelation_z(analysis.robust_residuals, design.m, is_clipped=False) <= max(
        Z, LEAST_CORRELATION * design.n**0.5
    ):
        return ""
    return (
        "Neighbouring rows are alike. If the rows are in time order, the p-values are too small: "
        "add TIME() to the model. If they come in groups, such as one patient's visits, add "
        "CLUSTER( ) round the heading of the groups."
    )


def on_wandering(analysis: Analysis, is_curved: bool) -> str:
    series, column = analysis.series, analysis.time
    if series is None or not analysis.is_autocorrelated:
        return ""
    if column and not column.is_dated and is_curved:
        return ""  # nothing says that it is time, and a curve explains the same residuals
    if not trend_may_be_random_walk(analysis.covariance, series, analysis.fit.coefficients):
        return ""
    return (
        "The series wanders like a random walk, and a trend cannot be told from that. "
        "Do not count on the trend to go on."
    )


def on_whole_weights(analysis: Analysis) -> str:
    """Warn when whole-number weights may be frequencies. Those of a share are its trials."""
    table = analysis.table
    weights = table.weights
    is_share = analysis.family.name == "binomial" and not analysis.is_yes_no
    if weights is None or table.counts is not None or is_share:
        return ""
    if weights.max() <= 1 or (weights != np.round(weights)).any():
        return ""
    return (
        "The weights are whole numbers. If each says how many observations its row stands for, "
        "the p-values are too large: put COUNT( ) round their heading in the model instead."
    )
