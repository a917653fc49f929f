"""What a model misses, and the cure that can be typed: its shape, its family, dependent rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.basics import Array
from ..core.inference.autocorrelation import autocorrelation_z, trend_may_be_random_walk
from ..tables.models.tokens import as_typed
from .analysis import Analysis
from .numerals import joined
from .shape import Change

ONE_SIDED_1 = 2.326  # a test at 1%
LEAST_CORRELATION = 0.1  # between neighbours; less changes an error by under a tenth
SORTED_SHARE = 0.9  # of the steps from row to row, since a table may be sorted within its parts
CROSSED_SHARE = 0.03  # of the rows
ROWS_FOR_LAD = 10  # for each coefficient; with fewer, huber finds an effect more often


@dataclass(frozen=True)
class Caution:
    limitation: str = ""  # for whoever reads the result
    cure: str = ""  # for whoever made it

    def __str__(self) -> str:
        return f"{self.limitation} {self.cure}".strip()

    def __bool__(self) -> bool:
        return bool(self.limitation or self.cure)

    def __add__(self, other: "Caution") -> "Caution":
        limitation, cure = f"{self.limitation} {other.limitation}", f"{self.cure} {other.cure}"
        return Caution(limitation.strip(), cure.strip())


def on_shape(analysis: Analysis) -> Caution:
    """What the search for a better shape would change."""
    table, changes = analysis.table, analysis.shape_changes
    names = {table.model.y.column: table.y_heading}
    names |= {table.model.columns[v.column]: v.name for v in analysis.variables if not v.levels}
    names |= dict(enumerate(table.source.headings)) if table.model.text else {}
    curved = [names[j] for change in changes for j in change.columns if change.is_curve]
    limitations = []
    if table.y_heading in curved:
        limitations.append(f"{table.y_heading} has a long tail, or varies by percentages.")
    if curved := [name for name in dict.fromkeys(curved) if name != table.y_heading]:
        limitations.append(f"The rows follow a curve in {joined(curved)}, which this fit misses.")
    if not all(change.is_curve for change in changes):
        limitations.append("The rows follow the calendar, which this fit misses.")
    terms = [term for change in changes for term in _as_terms(change, names, analysis)]
    return Caution(" ".join(limitations), f"Try {joined(terms)} in the model." if terms else "")


def _as_terms(change: Change, names: dict[int, str], analysis: Analysis) -> list[str]:
    """Such as LN(Price), or SPLINE(LN(Area), 3) where the model has the logarithm already."""
    if change.function != "SPLINE":
        return [f"{change.function}({as_typed(names.get(j, 'Date'))})" for j in change.columns]
    [column], model = change.columns, analysis.table.model
    factor = next(f for term in model.terms for f in term if f.column == column)
    return [f"SPLINE({factor.typed(names[column])}, 3)"]


def better_family(analysis: Analysis) -> tuple[str, str] | None:
    """For a fit by lad: the family that would suit the table better, and why."""
    design = analysis.design
    if analysis.dragging.any() and analysis.verdicts.unusual_x[analysis.dragging].all():
        return "mm", "rows with an unusual x would drag other fits"
    if analysis.fit.is_held_by_ties:
        return "huber", "y has so many ties that a median could only move in jumps"
    if design.observations < ROWS_FOR_LAD * design.m and design.has_enough_df:
        few = f"with under {ROWS_FOR_LAD} rows for each coefficient"
        return "huber", f"it finds an effect more often than lad {few}"
    return None


def on_dependence(analysis: Analysis) -> Caution:
    """What the standard errors allow for, or fail to."""
    clusters, errors = analysis.clusters, analysis.settings.method
    if errors == "independent":
        return Caution()
    if clusters and errors not in (None, "cr1", "bootstrap"):
        return Caution(f"This method does not allow for the clusters of {clusters.name}.")
    if errors is not None and analysis.is_autocorrelated:
        cure = "The default standard errors allow for that best."
        return Caution("Neighbours in time are alike.", cure)
    said = _on_time(analysis) if errors is None else Caution()
    if clusters:
        said += Caution(f"The intervals allow for rows that share the same {clusters.name}.")
    if said and analysis.model_text != analysis.table.model.text:
        said += Caution(cure=f"The model was fitted as {analysis.model_text}.")
    return said


def _on_time(analysis: Analysis) -> Caution:
    time = analysis.time
    if time is None:
        return Caution()
    order = time.name or "the table"
    if analysis.is_autocorrelated:
        return Caution(
            f"Neighbours in the order of {order} are alike, and the intervals allow for that."
        )
    if analysis.series and analysis.series.has_repeats:
        return Caution(f"The intervals allow for rows that share the same {order}.")
    if time.is_asked:
        return Caution(cure=f"Neighbours in the order of {order} were checked, and are not alike.")
    return Caution()


def on_neighbours(analysis: Analysis) -> Caution:
    """The table may merely be sorted, so this changes no standard error."""
    table, design = analysis.table, analysis.design
    if analysis.time or analysis.clusters or analysis.settings.method:
        return Caution()
    if table.counts is not None or design.n < design.m + 8:
        return Caution()
    z = autocorrelation_z(analysis.robust_residuals, design.m, is_clipped=False)
    if z <= max(ONE_SIDED_1, LEAST_CORRELATION * design.n**0.5):
        return Caution()
    # Sorting by y makes neighbours alike, and so does sorting by a predictor whose curve is missed.
    curved = {column for change in analysis.shape_changes for column in change.columns}
    sorted_by = [v.values for v in analysis.variables if table.model.columns[v.column] in curved]
    if any(map(_is_sorted, [table.y, *sorted_by])):
        return Caution()
    return Caution(
        "Neighbouring rows are alike, so the intervals may be too narrow.",
        "If the rows are in time order, add TIME() to the model. If they come in groups, such as "
        "one patient's visits, add CLUSTER( ) round the heading of the groups.",
    )


def _is_sorted(values: Array) -> bool:
    steps = np.diff(values)
    return bool(max(np.mean(steps >= 0), np.mean(steps <= 0)) >= SORTED_SHARE)


def on_drift(analysis: Analysis) -> Caution:
    """A series with memory drifts, which can pass for a trend or for a step."""
    series, time, said = analysis.series, analysis.time, Caution()
    if series is None or time is None or not analysis.is_autocorrelated:
        return said
    # Where nothing says that the predictor is time, its missed curve explains the same residuals.
    is_curve = not time.is_dated and any(change.is_curve for change in analysis.shape_changes)
    coefficients = analysis.fit.coefficients
    if not is_curve and trend_may_be_random_walk(analysis.covariance, series, coefficients):
        said += Caution(
            "The series wanders like a random walk, and a trend cannot be told from that. "
            "Do not count on the trend to go on."
        )
    order = time.times.argsort()
    for variable in analysis.variables:
        if np.count_nonzero(np.diff(variable.values[order])) == 1:
            said += Caution(
                f"{variable.name} changes only once. In a series with memory, such a step is hard "
                "to tell from drift, so its interval may be too narrow."
            )
    return said


def on_whole_weights(analysis: Analysis) -> Caution:
    """Warn when whole-number weights may be frequencies. Those of a share are its trials."""
    table = analysis.table
    weights = table.weights
    is_share = analysis.family.name == "binomial" and not analysis.is_yes_no
    if weights is None or table.counts is not None or is_share:
        return Caution()
    if weights.max() <= 1 or (weights != np.round(weights)).any():
        return Caution()
    return Caution(
        cure="The weights are whole numbers. If each says how many observations its row stands "
        "for, the p-values are too large: put COUNT( ) round their heading in the model instead."
    )


def on_crossing(analyses: Sequence[Analysis]) -> Caution:
    """For fits of several quantiles. Each passes through m rows, so a few crossings are chance."""
    design = analyses[0].design
    by_tau = sorted(analyses, key=lambda analysis: analysis.family.param)
    residuals = np.array([analysis.fit.residuals for analysis in by_tau])
    is_crossed = np.asarray((np.diff(residuals, axis=0) > design.floor).any(axis=0))
    crossed = int(design.counts.how_many(is_crossed))
    if crossed <= max(CROSSED_SHARE * design.observations, design.m):
        return Caution()
    return Caution(
        f"The quantile lines cross: on {crossed:,} rows, a higher one lies below a lower one.",
        "Try SPLINE for a predictor, or LN for y, or fewer quantiles.",
    )
