"""What to beware of in a fit, and the cure. Names stay whole, so that they can be typed."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.basics import Array, Mask, counted
from ..core.families import Binomial
from ..core.families.losses import HUBER_CONSTANT
from ..core.inference.autocorrelation import autocorrelation_z, trend_may_be_random_walk
from ..core.inference.covariance import Missing
from ..option_names import leave_out, option
from ..tables.headings import list_rows, listed
from ..tables.models.model import as_typed
from ..tables.table import Table
from .analysis import Analysis, GlmAnalysis
from .numerals import joined
from .shape import Change
from .suggestion import better_family

LONGEST_CELL = 255  # characters, in the result of a formula
MOST_LISTED = 6
MOST_CAUSES = 2  # of missing errors; a third might not fit the cell
LEAST_MEAN_WEIGHT = 0.8  # Huber's weights average about 0.95 where y follows the family
ONE_SIDED_1 = 2.326  # a test at 1%
LEAST_CORRELATION = 0.1  # between neighbours; less changes an error by under a tenth
SORTED_SHARE = 0.9  # of the steps from row to row, since a table may be sorted within its parts
CROSSED_SHARE = 0.03  # of the rows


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


def in_one_cell(remark: str) -> str:
    return textwrap.shorten(remark, LONGEST_CELL, placeholder=" … IRLSSummary has the rest.")


def remarks_on(analysis: Analysis) -> dict[str, list[Caution]]:
    """The gravest first, by the label of the fact that they stand beside. Any may be empty."""
    dependence = on_dependence(analysis) + on_neighbours(analysis) + on_whole_weights(analysis)
    coarse = on_clipping(analysis) if isinstance(analysis, GlmAnalysis) else on_ties(analysis)
    return {
        "converged": [on_separation(analysis)],
        "objective": [on_shape(analysis) + on_drift(analysis)],
        "rows used": [on_outliers(analysis)],
        "rows skipped": [on_total(analysis), *(Caution(cure=n) for n in analysis.table.notes)],
        "standard errors": [on_missing_errors([analysis])],
        "unique minimum": [dependence],
        "scale": [coarse],
        "family": [on_family(analysis)],
    }


def gravest_on_errors(analysis: Analysis) -> str:
    """One remark, of those that need no search for outliers."""
    special = on_ties(analysis) or on_separation(analysis)
    return str(on_missing_errors([analysis]) or special or on_dependence(analysis))


def gravest_on_quantiles(analyses: Sequence[Analysis]) -> str:
    gravest = on_crossing(analyses) or on_dragging(analyses) or on_missing_errors(analyses)
    ties = next(filter(None, map(on_ties, analyses)), None)
    return str(gravest or ties or on_dependence(analyses[0]))


def on_missing_errors(analyses: Sequence[Analysis]) -> Caution:
    """Why standard errors are missing, in one or more analyses of the same table."""
    names, sentences = analyses[0].table.names, []
    for cause in Missing:
        affected = [
            names[j]
            for analysis in analyses
            for j, its_cause in enumerate(analysis.covariance.missing)
            if its_cause is cause
        ]
        if len(affected) == len(names) * len(analyses):
            return Caution(f"No standard errors: {cause.value}.")
        if affected:
            shown = listed(list(dict.fromkeys(affected)), 2, LONGEST_CELL)
            sentences.append(f"No standard error for {shown}: {cause.value}.")
    return Caution(cure=" ".join(sentences[:MOST_CAUSES]))  # a reader sees no coefficients


def on_dragging(analyses: Sequence[Analysis]) -> Caution:
    first, dragging = analyses[0], np.any([analysis.dragging for analysis in analyses], axis=0)
    if not dragging.any():
        return Caution()
    is_in_x = first.verdicts.unusual_x[dragging].all()
    place = "the predictors" if is_in_x else first.table.y_heading
    cure = "Check for a mistake"
    if not first.family.has_link:
        cure += f", or try {option('family', 'mm')}"
    elif not first.family.withstands_y and not is_in_x:  # the resistant fit cures no unusual x
        cure += f", or give {option('param', HUBER_CONSTANT)} for the fit that resists outliers"
    rows = _worst_first(first, dragging)
    return Caution(f"An outlier in {place} drags this fit: {rows}.", f"{cure}.")


def on_outliers(analysis: Analysis) -> Caution:
    """Those that drag the fit, or else all."""
    dragging, flagged = on_dragging([analysis]), analysis.verdicts.flagged
    if dragging and analysis.shape_changes:  # rows that miss a wrong shape need be no mistakes
        return Caution(dragging.limitation, "Mend the model's shape before you look for a mistake.")
    if dragging or not flagged.any():
        return dragging
    return Caution(f"{counted(int(flagged.sum()), 'outlier')}: {_worst_first(analysis, flagged)}.")


def _worst_first(analysis: Analysis, used_rows: Mask) -> str:
    rows = analysis.table.rows.indices[analysis.verdicts.worst_first(used_rows)]
    return list_rows([analysis.row_name(row) for row in rows.tolist()], MOST_LISTED)


def skipped_words(table: Table) -> str:
    """Such as "3 skipped for a blank"."""
    reasons = table.why_skipped().items()
    return " and ".join(f"{len(rows):,} skipped {reason}" for reason, rows in reasons)


def on_total(analysis: Analysis) -> Caution:
    row = analysis.table.rows.possible_total
    if row is None:
        return Caution()
    name = list_rows([analysis.row_name(row)])
    return Caution(f"The fit includes {name}, which is the sum of the others and may be a total.")


def on_ties(analysis: Analysis) -> Caution:
    family = analysis.family
    if not analysis.fit.is_held_by_ties:
        return Caution()
    if family.tau:
        return Caution(
            f"y is too coarse for {family.name}: many rows are tied on the fit, so it can only "
            "move in jumps and may miss a small effect.",
            f"Try {option('family', 'huber')}.",
        )
    return Caution(
        f"y is too coarse for {family.name} to find a scale, since many rows are tied. "
        "The scale is held at half of a typical distance from those rows."
    )


def on_family(analysis: Analysis) -> Caution:
    """What the coefficients of a GLM mean, or else which family would do better."""
    family = analysis.family
    if family.has_link:
        return Caution(_meaning(analysis))
    if analysis.dragging.any():  # the remark on that names a family already
        return Caution()
    if not family.withstands_y and analysis.verdicts.flagged.any():
        return Caution(
            cure=f"{family.name} follows a large enough outlier. The family mm does not."
        )
    is_free_lad = family.name == "lad" and not analysis.fit.is_held_by_ties
    if is_free_lad and (better := better_family(analysis)):
        return Caution(cure=f"Try {option('family', better[0])}: {better[1]}.")
    return Caution()


def _meaning(analysis: Analysis) -> str:
    table = analysis.table
    name = table.y_name
    if not isinstance(analysis.family, Binomial):
        what = "mean" if table.exposures is None else "rate"
        return f"EXP of a coefficient is the factor by which the {what} of {name} changes."
    odds = "EXP of a coefficient is an odds ratio."
    if not analysis.is_yes_no:
        return f"{name} is the share of the trials that had the event. {odds}"
    event = f'"{table.outcomes[1]}"' if table.outcomes else "1"
    return f"The event is that {name} is {event}. {odds}"


def on_separation(analysis: Analysis) -> Caution:
    separated = analysis.fit.separated
    if separated is None:
        return Caution()
    rows = counted(analysis.design.counts.how_many(separated), "row")
    subject = "Outliers aside, the" if analysis.family.withstands_y else "The"
    return Caution(
        f"{subject} predictors tell the outcome of {rows} with certainty, so trust the direction "
        "of a large effect more than its size.",
        "With such separation the usual fit has no finite answer, so these are Firth's estimates.",
    )


def on_clipping(analysis: GlmAnalysis) -> Caution:
    """The resistant fit measures a residual against the family's own variance."""
    fit, family = analysis.fit, analysis.family
    pearson = fit.residuals * np.sqrt(fit.regression.trials / family.variance(fit.means))
    if fit.design.counts.mean(family.weight(pearson)) >= LEAST_MEAN_WEIGHT:
        return Caution()
    return Caution(
        f"y varies far more than {family.name} expects, so the resistant fit treats many ordinary "
        "rows as outliers, and its predictions will not add up to the total.",
        f"For amounts, and for counts like these, {leave_out('param')}.",
    )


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
