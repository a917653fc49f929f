"""Which family suits a table."""

from ..core.counting import Counts
from ..core.families import Binomial, Lad, Poisson
from ..tables.outcomes import is_yes_no
from ..tables.table import Table
from .analysis import Analysis

ROWS_FOR_LAD = 10  # for each coefficient; with fewer, huber finds an effect more often


def usual_family(table: Table) -> str:
    """What an empty `family` means. A fit needs the table to be read with `yes_no`."""
    if table.exposures is not None:
        return Poisson.name
    if is_yes_no(table):
        return Binomial.name
    zeros = Counts(table.counts).how_many(table.y == 0)
    is_mostly_zero = table.observations / 2 <= zeros < table.observations
    if is_mostly_zero and table.y.min() == 0 and not table.model.y.steps:
        return Poisson.name  # the median would be 0, whatever the predictors
    return Lad.name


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
