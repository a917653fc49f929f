"""What an empty `family` means."""

from ..core.counting import Counts
from ..core.families import Binomial, Lad, Poisson
from ..tables.outcomes import is_yes_no
from ..tables.table import Table


def usual_family(table: Table) -> str:
    """Its name. For a fit, read the table with `yes_no`, so that two values become 0 and 1."""
    if table.exposures is not None:
        return Poisson.name
    if is_yes_no(table):
        return Binomial.name
    zeros = Counts(table.counts).how_many(table.y == 0)
    is_mostly_zero = table.observations / 2 <= zeros < table.observations
    if is_mostly_zero and table.y.min() == 0 and not table.model.y.steps:
        return Poisson.name  # the median would be 0, whatever the predictors
    return Lad.name
