"""Step 3 of reading: which rows are data, by their cells and by the roles that a model names."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.basics import Array, Indices, Mask
from .columns import Column, Input, Source, offer_of_cat
from .dates import first_of_month, months_in
from .errors import NUM, CellError, Report, raise_error
from .spelling import is_text

MANY_BLANKS = 0.25  # blanks that remove this share of the rows may be why a fit fails
MOST_COUNT = 1e15  # above this, whole numbers cannot all be told apart


@dataclass(frozen=True)
class Rows:
    """Which rows of a source are data. They count from 0."""

    count: int
    indices: Indices  # of the used rows
    span: range  # from the first to the last row that holds any data
    summary: Sequence[int] = ()  # totals and the like, which are among the skipped rows
    gaps: str = ""  # a sentence, where one column's blanks remove many rows
    possible_total: int | None = None  # a used row that is the sum of too few others to be skipped
    predicted: Sequence[int] = ()  # they have no y and get a prediction, so they are not skipped

    @property
    def skipped(self) -> Indices:
        """The unused rows among the data. Headings and empty rows at either end do not count."""
        is_skipped = np.ones(self.count, bool)
        is_skipped[self.indices] = is_skipped[list(self.predicted)] = False
        return self.span.start + np.flatnonzero(is_skipped[self.span.start : self.span.stop])

    def keeping(self, is_kept: Mask | Indices) -> "Rows":
        """With only these of the used rows."""
        return replace(self, indices=self.indices[is_kept])

    def failure(self, cause: str) -> CellError:
        """An error about the usable rows, whose real cause may be the rows that were lost."""
        return CellError(NUM, f"{cause}. {self.gaps}" if self.gaps else cause)

    def pick(self, values: NDArray[Any]) -> NDArray[Any]:
        return values if len(self.indices) == self.count else values.take(self.indices, axis=0)

    def table_of(self, columns: Sequence[Column]) -> Array:
        """The numbers of these columns in the used rows."""
        values = np.empty((len(self.indices), len(columns)), order="F")
        for j, column in enumerate(columns):
            values[:, j] = self.pick(column.numbers)
        return values

    def spread(self, values: Array) -> Array:
        """Per-row results with a line for every input row, blank where it was skipped."""
        values = values[:, None] if values.ndim == 1 else values
        if len(self.indices) == self.count:
            return values
        lines = np.full((self.count, values.shape[1]), np.nan)
        lines[self.indices] = values
        return lines


@dataclass(frozen=True)
class Times:
    """A time order, and where new rows have theirs."""

    name: str  # the heading; empty for the rows' own order
    times: Array  # of each used row, in any unit. A date is its serial number
    is_asked: bool  # by TIME in the model, and not found by the rule
    inputs: Sequence[Input] = ()  # one column, or a year and its month; none for the rows' order
    is_dated: bool = True  # otherwise it passes for time only because it is evenly spaced


def rows_with_numbers(source: Source, columns: Sequence[Column]) -> Indices:
    masks = (np.isfinite(column.numbers) for column in columns if column.has_numbers)
    return np.flatnonzero(reduce(np.logical_or, masks, np.zeros(source.height, bool)))


def find_rows(
    source: Source,
    x: Sequence[Column],
    y: Column | None = None,
    weights: Column | None = None,
    texts: Collection[int] = (),
    summary: Sequence[int] = (),
    report: Report = raise_error,
) -> Rows:
    """Skip the rows with a blank or a weight of 0, and report errors and stray text.

    `texts` are the columns of x in which text is data.
    """
    data = [*x] if y is None else [*x, y]
    used, present = np.ones(source.height, bool), []
    for j, column in enumerate([*data, weights] if weights else data):
        has_value, is_bad = column.usable(as_names=j in texts)
        present.append(has_value)
        used &= has_value
        if not is_bad.any():
            continue
        # A summary may hold anything, and text above the first number is a unit or a heading.
        top = next(iter(rows_with_numbers(source, data)), 0)
        for row in sorted(set(np.flatnonzero(is_bad).tolist()).difference(summary)):
            cell = column.cells.cell(row)
            if row >= top or not is_text(cell):
                offers_cat = y and j < len(x) and column.heading and _may_be_level(str(cell))
                cure = offer_of_cat(column.heading) if offers_cat else ""
                report(row, column.complaint(row, cure))
    if weights:
        for row in np.flatnonzero(weights.numbers < 0).tolist():
            raise CellError(NUM, f"{weights.at(row)} is negative; a weight must be 0 or more")
        used &= weights.numbers > 0
    used[list(summary)] = False

    indices, span = np.flatnonzero(used), range(source.start, source.height)
    if len(indices) < len(span):
        filled = np.flatnonzero(reduce(np.logical_or, (c.cells.is_filled for c in data), used))
        span = range(filled[0], filled[-1] + 1) if len(filled) else range(0)
    has_gaps = len(indices) < (1 - MANY_BLANKS) * len(span)
    gaps = _on_gaps(data, present, span) if has_gaps else ""
    return Rows(source.height, indices, span, summary, gaps)


def _may_be_level(text: str) -> bool:
    """Text with a digit, such as "<1", is more likely a measurement."""
    return any(map(str.isalpha, text)) and not any(map(str.isdigit, text))


def _on_gaps(data: list[Column], present: list[Mask], span: range) -> str:
    pairs = zip(data, present, strict=False)  # the weights come last, and are not blamed
    blanks = {c.heading: np.count_nonzero(~has[span.start : span.stop]) for c, has in pairs}
    name = max(filter(None, blanks), key=blanks.__getitem__, default="")
    if not name or blanks[name] < MANY_BLANKS * len(span):
        return ""
    return f'Blanks in "{name}" remove {blanks[name]:,} of the {len(span):,} rows'


def has_role(
    role: str, columns: Sequence[Column], rows: Indices, report: Report = raise_error
) -> Mask:
    """Which of these rows have a TIME, a CLUSTER, a COUNT above 0 or an EXPOSURE."""
    column = columns[0]
    present, is_bad = column.usable(as_names=role == "CLUSTER" and column.has_words)
    for row in rows[is_bad[rows]].tolist():
        report(row, column.complaint(row))
    present, values = present[rows], column.numbers[rows]
    if role == "EXPOSURE":
        column.refuse(rows[values <= 0], "an exposure must be above 0", report)
    elif role == "COUNT":
        is_wrong = (values < 0) | (values % 1 > 0)
        column.refuse(rows[is_wrong], "a count must be a whole number of 0 or more")
        column.refuse(rows[values > MOST_COUNT], f"a count can be at most {MOST_COUNT:g}")
    elif len(columns) == 2:
        is_time = np.isfinite(times_in(columns, rows))
        for row in rows[present & ~is_time & ~np.isnan(columns[1].numbers[rows])].tolist():
            cause = "is no month or quarter of a year, which a TIME of two columns needs"
            report(row, CellError(NUM, f"{columns[1].at(row)} {cause}"))
        return is_time
    return present & (values > 0) if role in ("EXPOSURE", "COUNT") else present


def times_in(columns: Sequence[Column], rows: Indices) -> Array:
    """A column's numbers, or the dates that a year makes with its month or quarter."""
    first = columns[0].numbers[rows]
    if len(columns) == 1:
        return first
    months = months_in(columns[1].heading, *columns[1].cells.distinct(rows))
    is_time = np.isfinite(months) & (first >= 1) & (first <= 9999) & (first == np.floor(first))
    times = np.full(len(rows), np.nan)
    times[is_time] = first_of_month(first[is_time].astype(int), months[is_time].astype(int))
    return times
