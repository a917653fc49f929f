"""The time order and the clusters that a table shows, where its model names none."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from ..core.basics import Array, Indices
from ..core.inference.clusters import Clusters
from ..tables.columns import Column, Input
from ..tables.dates import is_time_heading
from ..tables.rows import Times, times_in
from ..tables.table import Table

FEWEST_IN_SERIES = 3  # any two values are evenly spaced
SPACING_TOLERANCE = 1e-6  # of a step; it allows for steps such as 0.1, which floats cannot hold
YEAR = re.compile(r"(?i)(fiscal|calendar)?[ _]?(year|yr|jahr|année|año)")
PART_OF_YEAR = re.compile(r"(?i)month|quarter|qtr|monat|quartal|mois|mes|trimestre")
FEWEST_GROUPS = 10
LEAST_SHARE = 0.03  # of the residuals' variance, that groups must explain
LEVEL = 0.01  # of the F test, for all columns together
LEAST_BY_CHANCE = 5  # rows that would break a pattern by chance, before its holding is evidence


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
    parts = [(c, j) for c, j in columns if PART_OF_YEAR.fullmatch(c.heading)]
    choices += [[years[0], part] for part in parts if years]
    for choice in choices:
        times = times_in([column for column, _ in choice], table.rows.indices)
        if np.isfinite(times).all():
            name = " and ".join(c.heading or f"column {(j or 0) + 1}" for c, j in choice)
            inputs = [Input(c.heading, j, False, c.is_date, c.period) for c, j in choice]
            yield Times(name, times, False, inputs)


def are_distinct(values: Array | Indices) -> bool:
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


class Grouping(NamedTuple):
    """A column as groups of the used rows."""

    column: Column
    codes: Indices
    sizes: Indices

    @property
    def sameness(self) -> float:
        """The chance that two rows at random share a value."""
        return float(self.sizes @ (self.sizes - 1)) / (len(self.codes) * (len(self.codes) - 1))


def find_clusters(table: Table) -> Clusters | None:
    """A row without a group is a cluster of its own, since the model gave no reason to skip it."""
    if table.clusters or (found := find_groups(table, table.unused)) is None:
        return table.clusters
    (column, _), used = found, table.rows.indices
    is_named = column.usable(column.is_category)[0][used]
    levels = column.levels(used[is_named])
    codes = len(levels.names) + np.cumsum(~is_named) - 1
    codes[is_named] = levels.codes
    return Clusters(column.heading, codes, is_asked=False)


def find_groups(table: Table, places: Sequence[int]) -> tuple[Column, str] | None:
    """A panel's unit and its time, or else the column of `places` whose groups are most alike."""
    source = table.source
    if not source.columns or len(table.y) < 2 * FEWEST_GROUPS:
        return None
    others = [c for j, c in enumerate(source.columns) if j != table.model.y.column]
    others += source.index
    grouping_of = cache(partial(_grouping, rows=table.rows.indices))

    def candidates(columns: Sequence[Column]) -> list[Grouping]:
        groupings = filter(None, map(grouping_of, filter(_may_name_groups, columns)))
        return [each for each in groupings if FEWEST_GROUPS <= len(each.sizes) <= len(table.y) / 2]

    for time in [table.time] if table.time else dated_times(table):
        times = Grouping(source.columns[0], *_codes(time.times))
        units = [unit for unit in candidates(others) if _tell_rows_apart(unit, times)]
        if units:
            return min(units, key=_plainness).column, time.name

    alike = candidates([*(source.columns[j] for j in places), *source.index])
    residuals = _residuals_of_ranks(table) if alike else table.y
    shares = {each.column: _share(residuals, each, LEVEL / len(alike)) for each in alike}
    for each in sorted(alike, key=lambda each: (-round(shares[each.column], 2), _plainness(each))):
        partners = filter(None, (grouping_of(c) for c in others if c is not each.column))
        if shares[each.column] and (each.column.is_category or _is_code(each, partners, table.y)):
            return each.column, ""
    return None


def names_clusters(category: Column, clusters: Column, rows: Indices, least_rows: int) -> bool:
    """Whether most of its levels with `least_rows` or more lie within one cluster each."""
    levels, groups = _grouping(category, rows), _grouping(clusters, rows)
    if levels is None or groups is None:
        return False
    pairs = np.unique(levels.codes * len(groups.sizes) + groups.codes)
    clusters_of_level = np.bincount(pairs // len(groups.sizes))[levels.sizes >= least_rows]
    return bool(np.count_nonzero(clusters_of_level == 1) > len(clusters_of_level) / 2)


def _may_name_groups(column: Column) -> bool:
    """Text or whole numbers under a heading, but no time."""
    if not column.heading or len(column.cells.texts) > len(column.cells.stored) / 2:
        return False
    if column.has_date_cells or is_time_heading(column.heading):
        return False
    numbers = column.numbers[:1000]
    return column.is_category or not (numbers[np.isfinite(numbers)] % 1).any()


def _grouping(column: Column, rows: Indices) -> Grouping | None:
    """None if most rows have no value."""
    is_text = column.is_category and column.cells.codes is not None
    keys = (column.cells.codes if is_text else column.numbers)[rows]  # type: ignore[index]
    is_named = keys >= 0 if is_text else np.isfinite(keys)
    if np.count_nonzero(is_named) <= len(rows) / 2:
        return None
    own_keys = keys[is_named].max() + np.cumsum(~is_named)  # a row without a name stands alone
    return Grouping(column, *_codes(np.where(is_named, keys, own_keys)))


def _codes(keys: Array) -> tuple[Indices, Indices]:
    """Each key's rank among the distinct keys, and how many rows have each."""
    _, codes, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    return codes, sizes


def _plainness(grouping: Grouping) -> tuple[int, float]:
    """Of columns that group the rows alike, a name or a running number is the one to show."""
    column = grouping.column
    span = 0.0 if column.is_category else float(np.ptp(column.numbers[np.isfinite(column.numbers)]))
    return len(grouping.sizes), span


def _tell_rows_apart(first: Grouping, second: Grouping) -> bool:
    """Whether no two rows share both values, where by chance several pairs would."""
    n, width = len(first.codes), len(second.sizes)
    by_chance = n * (n - 1) / 2 * first.sameness * second.sameness
    if len(first.sizes) * width < n or by_chance < LEAST_BY_CHANCE:
        return False
    return are_distinct(first.codes * width + second.codes)


def _is_code(numbers: Grouping, others: Iterable[Grouping], y: Array) -> bool:
    """Whole numbers are names, and no measurement, if they tell the rows apart with another
    column, or if another column never changes within them."""
    if _is_constant_within(numbers, y):
        return False  # such as the counts of a frequency table whose rows were written out
    for other in others:
        by_chance = (len(numbers.codes) - len(numbers.sizes)) * (1 - other.sameness)
        is_constant = by_chance >= LEAST_BY_CHANCE and _is_constant_within(numbers, other.codes)
        if is_constant or _tell_rows_apart(numbers, other):
            return True
    return False


def _is_constant_within(grouping: Grouping, values: Array | Indices) -> bool:
    of_group = np.empty(len(grouping.sizes))
    of_group[grouping.codes] = values
    return np.array_equal(of_group[grouping.codes], values)


def _residuals_of_ranks(table: Table) -> Array:
    """Those of least squares on the normal scores of y, which no outlier can drag."""
    from scipy import special

    codes, sizes = _codes(table.y if table.exposures is None else table.y / table.exposures)
    scores = special.ndtri((sizes.cumsum() - sizes / 2) / len(codes))[codes]
    columns = table.design.columns
    residuals = scores - columns.combine(columns.project(scores) / len(scores))
    return np.asarray(residuals - residuals.mean())


def _share(residuals: Array, grouping: Grouping, level: float) -> float:
    """The share of the residuals that the groups explain, or 0 unless an F test finds it.

    For numbers, a cubic in their rank is taken out first, since that is a curve and no grouping.
    """
    from scipy import special

    n, count, roots = len(residuals), len(grouping.sizes), np.sqrt(grouping.sizes)
    between = np.bincount(grouping.codes, residuals) / roots
    total = float(residuals @ residuals)
    within, df = max(total - float(between @ between), 1e-12) / (n - count), count - 1
    if not grouping.column.is_category:
        cubic = np.vander(np.linspace(-1, 1, count), 4) * roots[:, None]
        between, df = between - cubic @ np.linalg.lstsq(cubic, between)[0], count - 4
    share = float(between @ between - df * within) / max(total, 1e-12)
    is_found = special.fdtrc(df, n - count, between @ between / df / within) < level
    return share if is_found and share >= LEAST_SHARE else 0.0
