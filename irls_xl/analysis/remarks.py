"""What a report has to say in plain words. Names stay whole, so that they can be typed."""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core.basics import counted
from ..core.families import Binomial
from ..core.families.losses import HUBER_CONSTANT
from ..core.inference.covariance import Missing
from ..option_names import leave_out, option
from ..tables.headings import list_rows, listed
from ..tables.table import Table
from .advice import (
    Caution,
    better_family,
    on_dependence,
    on_drift,
    on_neighbours,
    on_shape,
    on_whole_weights,
)
from .analysis import Analysis
from .glm import GlmAnalysis
from .records import LONGEST_CELL

RowName = Callable[[int], object]  # what the user calls a row of the input, which counts from 0

MOST_LISTED = 6
MOST_CAUSES = 2  # of missing errors; a third might not fit the cell
FEW_ROWS = "With so few rows, the 95% range of a prediction assumes normal noise."
LEAST_MEAN_WEIGHT = 0.8  # Huber's weights average about 0.95 where y follows the family


@dataclass(frozen=True)
class Remarks:
    """Each is empty where there is nothing to say."""

    separation: Caution
    shape: Caution  # a curve, seasons or a drifting series
    outliers: Caution
    is_dragged: bool
    reading: list[Caution]  # how the table and the model were read
    errors: Caution
    dependence: Caution
    coarse: Caution
    family: Caution
    ranges: Caution

    def __iter__(self) -> Iterator[str]:
        """All but that on ranges, which matters only beside predictions."""
        return map(str, filter(None, [*replace(self, is_dragged=True).cautions, self.family]))

    @property
    def cautions(self) -> list[Caution]:
        """Those that a summary adds, once it has named the outliers and said what was fitted."""
        outliers = self.outliers if self.is_dragged else Caution()
        first = [self.separation, self.shape, outliers, *self.reading]
        return [*filter(None, [*first, self.errors, self.dependence, self.coarse])]


def in_one_cell(remark: str) -> str:
    return textwrap.shorten(remark, LONGEST_CELL, placeholder=" … IRLSSummary has the rest.")


def from_top(row: int) -> int:
    return row + 1


def remarks(analysis: Analysis, row_name: RowName = from_top) -> Remarks:
    dragging, table = on_dragging([analysis], row_name), analysis.table
    if dragging and analysis.shape_changes:  # rows that miss a wrong shape need be no mistakes
        dragging = replace(dragging, cure="Mend the model's shape before you look for a mistake.")
    said = Remarks(
        separation=on_separation(analysis),
        shape=on_shape(analysis) + on_drift(analysis),
        outliers=dragging or _on_outliers(analysis, row_name),
        is_dragged=bool(dragging),
        reading=[
            *_on_total(table.rows.possible_total, row_name),
            *(Caution(cure=n) for n in table.notes),
        ],
        errors=on_missing_errors([analysis]),
        dependence=on_dependence(analysis) + on_neighbours(analysis) + on_whole_weights(analysis),
        coarse=on_ties(analysis),
        family=Caution() if dragging else _on_family(analysis),
        ranges=Caution(FEW_ROWS if analysis.assumes_normal_noise(0.95) else ""),
    )
    if isinstance(analysis, GlmAnalysis):
        return replace(said, coarse=on_clipping(analysis), family=Caution(on_meaning(analysis)))
    return said


def gravest_on_errors(analysis: Analysis) -> str:
    """One remark, of those that need no search for outliers."""
    special = on_ties(analysis) or on_separation(analysis)
    return str(on_missing_errors([analysis]) or special or on_dependence(analysis))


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
    return Caution(" ".join(sentences[:MOST_CAUSES]))


def on_dragging(analyses: Sequence[Analysis], row_name: RowName = from_top) -> Caution:
    first, dragging = analyses[0], np.any([analysis.dragging for analysis in analyses], axis=0)
    if not dragging.any():
        return Caution()
    cause = "An unusual x" if first.verdicts.unusual_x[dragging].all() else "An outlying y"
    rows = list_rows([row_name(row) for row in first.worst_first(dragging)], MOST_LISTED)
    cure = f"Check for a mistake{cure_for_dragging(first)}."
    return Caution(f"{cause} drags this fit: {rows}.", cure)


def _on_outliers(analysis: Analysis, row_name: RowName) -> Caution:
    names = [row_name(row) for row in analysis.worst_first(analysis.verdicts.flagged)]
    return Caution(
        f"{counted(len(names), 'outlier')}: {list_rows(names, MOST_LISTED)}." if names else ""
    )


def skipped_words(table: Table) -> str:
    """Such as "3 skipped for a blank"."""
    reasons = table.why_skipped().items()
    return " and ".join(f"{len(rows):,} skipped {reason}" for reason, rows in reasons)


def _on_total(row: int | None, row_name: RowName) -> list[Caution]:
    if row is None:
        return []
    name = list_rows([row_name(row)])
    return [Caution(f"The fit includes {name}, which is the sum of the others and may be a total.")]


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


def _on_family(analysis: Analysis) -> Caution:
    family = analysis.family
    if not family.withstands_y and analysis.verdicts.flagged.any():
        return Caution(
            cure=f"{family.name} follows a large enough outlier. The family mm does not."
        )
    is_free_lad = family.name == "lad" and not analysis.fit.is_held_by_ties
    if is_free_lad and (better := better_family(analysis)):
        return Caution(cure=f"Try {option('family', better[0])}: {better[1]}.")
    return Caution()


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


def cure_for_dragging(analysis: Analysis) -> str:
    """The end of a sentence. The resistant fit is no cure for an unusual x."""
    if not analysis.family.has_link:
        return f", or try {option('family', 'mm')}"
    is_x = analysis.verdicts.unusual_x[analysis.dragging].all()
    if analysis.family.withstands_y or is_x:
        return ""
    return f", or give {option('param', HUBER_CONSTANT)} for the fit that resists outliers"
