"""The time order and the clusters that a table shows, where its model names none."""

import math
import re
from collections.abc import Iterator

import numpy as np

from ..core.basics import Array, Indices
from ..core.inference.clusters import Clusters
from ..tables.columns import Column
from ..tables.dates import is_time_heading
from ..tables.models.terms import Input
from ..tables.roles import Times, times_in
from ..tables.table import Table

FEWEST_IN_SERIES = 3  # any two values are evenly spaced
SPACING_TOLERANCE = 1e-6  # of a step; it allows for steps such as 0.1, which floats cannot hold
YEAR = re.compile(r"(?i)(fiscal|calendar)?[ _]?(year|yr|jahr|année|año)")
PART_OF_YEAR = re.compile(r"(?i)month|quarter|qtr|monat|quartal|mois|mes|trimestre")
# Narrower than the headings that name rows: "Trial no." and "Index" repeat without being clusters.
CLUSTER_HEADING = re.compile(r"(?i:(.*[\W_])?id|id[\W_].*)|.*[a-z](ID|Id)")


def find_time(table: Table) -> Times | None:
    """From the first column of distinct dates or periods, or else an evenly spaced predictor."""
    has_repeated_rows = table.counts is not None and table.counts.max() > 1
    if table.time or len(table.y) < FEWEST_IN_SERIES or has_repeated_rows:
        return table.time
    for time in dated_times(table):
        if are_distinct(time.times):
            return time
    for j, each in enumerate(table.terms.inputs):
        if not each.is_text and is_evenly_spaced(table.inputs[:, j]):
            return Times(each.heading or f"x{j + 1}", table.inputs[:, j], False, [each], False)
    return None


def dated_times(table: Table) -> Iterator[Times]:
    """Each column of dates or periods that every used row has, and then a year with its month."""
    source = table.source
    places = [*table.model.columns, *table.unused] if source.columns else []
    columns = [*((source.columns[j], j) for j in places), *((c, None) for c in source.index)]
    choices = [[(c, j)] for c, j in columns if c.has_date_cells or is_time_heading(c.heading)]
    years = [(c, j) for c, j in columns if YEAR.fullmatch(c.heading)]
    choices += [
        [years[0], (c, j)] for c, j in columns if years and PART_OF_YEAR.fullmatch(c.heading)
    ]
    for choice in choices:
        times = times_in([column for column, _ in choice], table.rows.indices)
        if np.isfinite(times).all():
            name = " and ".join(c.heading or f"column {(j or 0) + 1}" for c, j in choice)
            inputs = [Input(c.heading, j, False, c.is_date, c.period) for c, j in choice]
            yield Times(name, times, False, inputs)


def are_distinct(values: Array) -> bool:
    return bool(np.diff(np.sort(values)).all())


@np.errstate(all="ignore")
def is_evenly_spaced(values: Array) -> bool:
    """Whether no two values are closer than a step, which holds for any part of them too."""
    steps = (len(values) - 1) * (1 + SPACING_TOLERANCE)
    # Among the first few irregular values, two are nearly always closer.
    for part in values[: 4 * math.isqrt(len(values))], values:
        ordered = np.sort(part)
        if not 0 < ordered[-1] - ordered[0] < (ordered[1:] - ordered[:-1]).min() * steps:
            return False
    return True


def find_clusters(table: Table) -> Clusters | None:
    """From the first column, other than a predictor, that is headed as an ID and repeats."""
    if table.clusters or len(table.y) < FEWEST_IN_SERIES:
        return table.clusters
    for column in [*(table.source.columns[j] for j in table.unused), *table.source.index]:
        if CLUSTER_HEADING.fullmatch(column.heading):
            codes = _repeated_ids(column, table.rows.indices)
            if codes is not None:
                return Clusters(column.heading, codes, is_asked=False)
    return None


def _repeated_ids(column: Column, used: Indices) -> Indices | None:
    """A row without an ID is a cluster of its own, since the model gave no reason to skip it."""
    values = column.numbers[used]
    if (values != np.floor(values))[np.isfinite(values)].any():
        return None  # a measurement, such as an inner diameter, is no ID
    is_named = column.usable(column.has_words)[0][used]
    levels = column.levels(used[is_named])
    if not 1 < len(levels.names) < np.count_nonzero(is_named):
        return None
    codes = len(levels.names) + np.cumsum(~is_named) - 1
    codes[is_named] = levels.codes
    return codes
