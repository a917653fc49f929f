"""Read the rows to predict for, and code them as the fitted ones were."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core.basics import Array, Mask
from ..core.counting import among
from .cells import MOST_COLUMNS, Cells, Grid, read_grid
from .columns import TOP_ROWS, Column, Input, Source, read_ranges, source_below
from .errors import VALUE, CellError
from .headings import columns_named, count_numbers, find_column, heading_row, listed, name_key
from .models.terms import Terms
from .rows import Rows, Times, find_rows, has_role, times_in
from .spelling import is_missing, tidy

NEW = "the new rows"

Places = list[int] | None  # in the fitted table, of each new column; None if headings tell


@dataclass(frozen=True)
class NewRows:
    """The rows to predict for. The arrays have a line for each used row."""

    x: Array
    inputs: Array  # as in a Table
    rows: Rows  # a row with a blank or a problem is not used
    times: Array | None  # None without the fit's time column; NaN where a row has no time
    exposures: Array | None  # None unless the fit has EXPOSURE
    problems: dict[int, CellError]  # by input row, which counts from 0
    heading_row: int | None

    def keeping(self, is_kept: Mask, problems: dict[int, CellError]) -> "NewRows":
        """With only these of the used rows."""
        times, exposures = among(self.times, is_kept), among(self.exposures, is_kept)
        rows, problems = self.rows.keeping(is_kept), dict(sorted(problems.items()))
        x, inputs = self.x[is_kept], self.inputs[is_kept]
        return NewRows(x, inputs, rows, times, exposures, problems, self.heading_row)


def read_new(terms: Terms, Rx0: Cells, time: Times | None = None) -> NewRows:
    """Rx0 is a range or a Source. A bad row does not stop the others."""
    wanted = [*terms.inputs]
    if terms.exposure and terms.exposure.place not in [each.place for each in wanted]:
        wanted.append(terms.exposure)
    if not wanted and time and time.is_asked:
        wanted += time.inputs  # all that a new row has
    source, places = (Rx0, None) if isinstance(Rx0, Source) else _locate(Rx0, terms, wanted)
    columns = {each.place: _like(each, source, _place_of(each, source, places)) for each in wanted}
    x, problems = [columns[each.place] for each in terms.inputs], dict[int, CellError]()
    texts, report = [j for j, each in enumerate(wanted) if each.is_text], problems.setdefault
    rows = find_rows(source, [*columns.values()], texts=texts, report=report)

    inputs, used, exposures, times = rows.table_of(x), rows.indices, None, None
    values = inputs if terms.coded is None else terms.columns_for(x, used, report)
    if terms.exposure:
        has_role("EXPOSURE", [columns[terms.exposure.place]], used, report)
        exposures = columns[terms.exposure.place].numbers[used]
    found = {each: _place_of(each, source, places) for each in (time.inputs if time else [])}
    if time and found and None not in found.values():  # the new rows need not have any time
        parts = [_like(each, source, found[each]) for each in time.inputs]
        if time.is_asked:
            has_role("TIME", parts, used, report)
        times = times_in(parts, used)
        times[np.isinf(times)] = np.nan

    new = NewRows(values, inputs, rows, times, exposures, {}, source.heading_row)
    return new.keeping(~np.isin(used, list(problems)), problems)


def _place_of(fitted: Input, source: Source, places: Places) -> int | None:
    """Where the new rows have this column of the fit. The levels of their index come last."""
    if fitted.place is None:
        levels = columns_named(fitted.heading, [column.heading for column in source.index])
        if not levels and len(source.index) == 1 and source.index[0].is_date:
            levels = [0]
        return len(source.columns) + levels[0] if levels else None
    if places is not None:
        return places.index(fitted.place) if fitted.place in places else None
    named = columns_named(fitted.heading, source.headings)
    return named[0] if len(named) == 1 else None


def _like(fitted: Input, source: Source, place: int | None) -> Column:
    """The column, with numbers such as 202401 read as they were in the fit."""
    if place is None:
        place = find_column(fitted.heading, source.headings, f"in {NEW}, ")  # says what is wrong
    column = [*source.columns, *source.index][place]
    period = "" if column.has_date_cells else fitted.period
    return replace(column, heading=fitted.heading, period=period)


def _locate(Rx0: Cells, terms: Terms, wanted: list[Input]) -> tuple[Source, Places]:
    """By their headings, if both the fit and the new rows have them, and else by position."""
    places, headings = [each.place or 0 for each in wanted], [each.heading for each in wanted]
    is_named = all(headings) and len(set(headings)) == len(headings)
    if hasattr(Rx0, "iloc") and Rx0.ndim == 1:
        is_one_row = _has_one_of(headings, Rx0.index[:MOST_COLUMNS])
        Rx0 = Rx0.to_frame().T if is_one_row else Rx0.to_frame(0)
    grid, labels = read_grid(Rx0, NEW), Rx0.index if hasattr(Rx0, "iloc") else None
    if is_named and any(grid.names):
        return source_below([grid], None, labels), None
    if terms.across and grid.height == len(wanted) and not grid.names:
        grid = grid.turned()
    if is_named and not grid.names:
        row = heading_row(((i, grid.row(i)) for i in range(min(grid.height, TOP_ROWS))), headings)
        if row is not None and _is_heading_row(grid, row, terms, headings):
            return source_below([grid], row), None

    if not wanted:
        raise CellError(VALUE, "the model has no predictor, so its intercept is its prediction")
    is_one_row = grid.height == len(wanted) == len(terms.inputs) and 1 in (grid.height, grid.width)
    if grid.width == terms.table_width:
        places = list(range(grid.width))
    elif places != sorted(places):
        cause = "the model and the table have their columns in different orders"
        raise CellError(VALUE, f"{NEW} need headings, because {cause}")
    elif grid.width != len(wanted) and is_one_row:
        grid, labels = grid.turned(), None
    elif grid.width != len(wanted):
        names = f": {listed(headings)}" if all(headings) else ""
        sizes = f"{grid.width} columns, but the fit has {len(wanted)}"
        raise CellError(VALUE, f"{NEW} have {sizes}{names}")
    if all(headings):  # the search for them has failed, so every row is data
        return source_below([grid], None, labels, by_heading=False), places
    return read_ranges([grid], labels), places


def _has_one_of(headings: Sequence[str], cells: Iterable[object]) -> bool:
    keys = {name_key(heading) for heading in headings if heading}
    return not keys.isdisjoint(map(name_key, cells))


def _is_heading_row(grid: Grid, row: int, terms: Terms, headings: list[str]) -> bool:
    """It is if it has one of our headings, or else more words than a row of data could."""
    cells = [tidy(cell) for cell in grid.row(row)]
    codings = [coding for term in terms.coded or [] for coding in term.codings]
    levels = {level.casefold() for coding in codings for level in coding.levels or []}
    if _has_one_of(headings, (cell for cell in cells if cell.casefold() not in levels)):
        return True  # a level may equal its heading
    if grid.width == terms.table_width and not _has_one_of(headings, cells):
        return False  # rows of the table itself, which may have any words
    if row == grid.height - 1 or any(count_numbers(grid.row(i)) for i in range(row + 1)):
        return False
    words = [cell for cell in cells if cell and not is_missing(cell)]
    return len(words) > sum(each.is_text for each in terms.inputs)
