"""Step 3 of reading: which rows are data."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.basics import Array, Indices, Mask
from ..option_names import in_a_model
from .columns import Column, Source
from .errors import NUM, CellError, Report, raise_error
from .spelling import is_text
from .summaries import NO_SUMMARIES, Summaries

MANY_BLANKS = 0.25  # blanks that remove this share of the rows may be why a fit fails


@dataclass(frozen=True)
class Rows:
    """Which rows of a source are data. They count from 0."""

    count: int
    indices: Indices  # of the used rows
    span: range  # from the first to the last row that holds any data
    summary: Sequence[int] = ()  # totals and the like, which are among the skipped rows
    possible_total: int | None = None  # a used row that is the sum of too few others to be skipped
    gaps: str = ""  # a sentence, where one column's blanks remove many rows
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


def all_rows(count: int) -> Rows:
    return Rows(count, np.arange(count), range(count))


def rows_with_numbers(source: Source, columns: Sequence[Column]) -> Indices:
    masks = (np.isfinite(column.numbers) for column in columns)
    return np.flatnonzero(reduce(np.logical_or, masks, np.zeros(source.height, bool)))


def find_rows(
    source: Source,
    x: Sequence[Column],
    y: Column | None = None,
    weights: Column | None = None,
    texts: Collection[int] = (),
    summaries: Summaries = NO_SUMMARIES,
    report: Report = raise_error,
) -> Rows:
    """Skip the rows with a blank or a weight of 0, and report errors and stray text.

    `texts` are the columns of x in which text is data.
    """
    data = [*x] if y is None else [*x, y]
    checks = [column.usable(as_names=j in texts) for j, column in enumerate(data)]
    used = reduce(np.logical_and, (present for present, _ in checks), np.ones(source.height, bool))
    for j, (column, (_, is_bad)) in enumerate(zip(data, checks, strict=True)):
        for row in _bad_rows(source, data, column, is_bad, summaries):
            offers_cat = y is not None and j < len(x) and _may_be_level(column, row)
            report(row, column.complaint(row, offer_of_cat(column.heading) if offers_cat else ""))
    if weights is not None:
        present, is_bad = weights.usable()
        for row in _bad_rows(source, data, weights, is_bad, summaries):
            report(row, weights.complaint(row))
        if len(negative := np.flatnonzero(weights.numbers < 0)):
            raise CellError(
                NUM, f"{weights.at(negative[0])} is negative; a weight must be 0 or more"
            )
        used &= present & (weights.numbers > 0)
    used[list(summaries.rows)] = False

    indices, span = np.flatnonzero(used), range(source.start, source.height)
    if len(indices) < len(span):
        filled = np.flatnonzero(reduce(np.logical_or, (c.cells.is_filled for c in data), used))
        span = range(filled[0], filled[-1] + 1) if len(filled) else range(0)
    possible_total = summaries.possible_total
    if possible_total is not None and not used[possible_total]:
        possible_total = None
    gaps = _on_gaps(data, [present for present, _ in checks], span, len(indices))
    return Rows(source.height, indices, span, summaries.rows, possible_total, gaps)


def _bad_rows(
    source: Source, data: list[Column], column: Column, is_bad: Mask, summaries: Summaries
) -> list[int]:
    """A summary may hold anything, and text above the first number is a unit or a heading."""
    if not is_bad.any():
        return []
    top = next(iter(rows_with_numbers(source, data)), 0)
    rows = np.setdiff1d(np.flatnonzero(is_bad), summaries.rows).astype(np.intp).tolist()
    return [row for row in rows if row >= top or not is_text(column.cells.cell(row))]


def _may_be_level(column: Column, row: int) -> bool:
    """Text with a digit, such as "<1", is more likely a measurement."""
    text = str(column.cells.cell(row))
    return bool(column.heading) and any(map(str.isalpha, text)) and not any(map(str.isdigit, text))


def offer_of_cat(heading: str) -> str:
    return f"If these are categories, write CAT([{heading}]) {in_a_model()}"


def _on_gaps(data: list[Column], present: list[Mask], span: range, used: int) -> str:
    if used >= (1 - MANY_BLANKS) * len(span):
        return ""
    blanks = [
        (np.count_nonzero(~has_value[span.start : span.stop]), column.heading)
        for column, has_value in zip(data, present, strict=True)
        if column.heading
    ]
    most, name = max(blanks, key=lambda pair: pair[0], default=(0, ""))
    if most < MANY_BLANKS * len(span):
        return ""
    return f'Blanks in "{name}" remove {most:,} of the {len(span):,} rows'
