"""From ranges, or from a whole table and a model, to the numbers that a fit needs."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from ..core.basics import Array, Indices
from ..core.inference.dependence import TimeOrder
from .cells import Cells, Grid, number, read_grid, single_cell
from .dates import date_columns
from .errors import NUM, VALUE, CellError, error_code
from .headings import find_column, tidy
from .models.coding import Fitted, learn
from .models.model import MOST_TERMS, Factor, Model, Product
from .models.parser import Parser
from .models.terms import Column, Terms
from .models.tokens import names_in, tokens_of
from .models.transforms import transformed
from .outcomes import as_yes_no
from .pairing import paired
from .roles import Roles
from .rows import CellKinds, Rows, headings_of, is_all_data, text_columns
from .source import Source, index_as_source, read_source, texts_of_grid, texts_of_pandas
from .summaries import FEWEST_SUMMED, Texts, exact_sum, labelled_summaries, times_counted
from .table import Table
from .unasked import FEWEST_IN_SERIES, Search

WEIGHTS, IDS = "the weights", "the ids"
NO_ROLES = Roles()
MOST_GROUPED, MOST_GROUPINGS = 1000, 10  # rows and columns, which every formula pays for


def read_table(
    Rx: Cells,
    Ry: Cells,
    Rw: Cells = None,
    con: bool = True,
    Rid: Cells = None,
    yes_no: bool = False,
) -> Table:
    """If Ry is one text, it is a model and Rx is a whole table. Rw and Rid may then be headings.

    With `yes_no`, a y of two words, or of FALSE and TRUE, becomes 0 and 1.
    """
    if (text := _one_text(Ry)) is not None:
        return _read_with_text(Rx, text, Rw, con, Rid, yes_no)
    labels = None
    if hasattr(Rx, "iloc") or hasattr(Ry, "iloc") or Rw is not None or Rid is not None:
        inputs, labels = paired(_given({"x": Rx, "y": Ry, WEIGHTS: Rw, IDS: Rid}))
        Rx, Ry, Rw, Rid = inputs.get("x"), inputs.get("y"), inputs.get(WEIGHTS), inputs.get(IDS)
    x, y = read_grid(Rx, "x"), read_grid(Ry, "y")
    across = y.values.shape[0] == 1 < y.values.shape[1]
    y = as_column(y, "y")
    n, (height, width) = len(y.values), x.values.shape
    turned = width == n and (across or height == 1)
    if turned:
        x = x.transposed()
    elif height != n:
        size = f"{width} columns" if across else f"{height} rows"
        raise CellError(VALUE, f"x has {size} but y has {n}; they must match")
    table = _table(x, y, column_beside(Rw, WEIGHTS, n), con, _row_labels(labels, n), yes_no=yes_no)
    table = _with_unasked(table, x, None, [], labels, Rid is not None)
    if turned:
        table = replace(table, terms=replace(table.terms, across=True))
    return _with_ids(table, Rid, labels)


def read_values(Ry: Cells) -> Table:
    """A table with no predictors, for a location."""
    y = as_column(read_grid(Ry, "y"), "y")
    labels = _row_labels(Ry.index if hasattr(Ry, "iloc") else None, len(y.values))
    return _table(Grid(y.values[:, :0], y.cell, y.place), y, None, True, labels)


def _read_with_text(Rx: Cells, text: str, Rw: Cells, con: bool, Rid: Cells, yes_no: bool) -> Table:
    tokens = tokens_of(text)
    ranges = _given({"the table": Rx, WEIGHTS: Rw, IDS: Rid})
    headings = {label: name for label in (WEIGHTS, IDS) if (name := _one_text(ranges.get(label)))}
    ranges, labels = paired({label: ranges[label] for label in ranges if label not in headings})
    source = read_source(ranges.get("the table"), "the table", names_in(tokens))
    taken = []
    for label, name in headings.items():
        taken.append(find_column(name, source.headings, f"for {label}, "))
        ranges[label] = source.grid(taken[-1:])
    model = Parser(tokens, source, taken).model()
    return read_model(source, model, ranges.get(WEIGHTS), con, ranges.get(IDS), labels, yes_no)


def read_model(
    source: Source,
    model: Model,
    Rw: Cells,
    con: bool,
    Rid: Cells,
    labels: Any = None,
    yes_no: bool = False,
) -> Table:
    """Read the columns that the model uses. Without Rid, the first identifier names the rows."""
    places = model.columns
    products = [tuple(replace(f, column=places.index(f.column)) for f in t) for t in model.terms]
    x, y = source.grid(places), source.grid([model.y.column])
    x = replace(x, dates=[j for j, place in enumerate(places) if source.is_date(place)])
    steps, width, n = model.y.steps, len(source.headings), len(y.values)
    unused = [j for j in range(width) if j not in places and j != model.y.column]
    beside = [source.texts(j) for j in unused]
    beside += _row_labels(labels, n)
    named = {role.lower(): j for role, j in model.roles.items() if j is not None}
    roles = Roles(**{role: source.grid([j]) for role, j in named.items()})
    w, con = column_beside(Rw, WEIGHTS, n), con and model.intercept
    numbers = (source.grid([j]).values[:, 0] for j in unused)
    table = _table(x, y, w, con, beside, products, roles, yes_no and not steps, numbers)

    columns = {role: Column(source.headings[j], j) for role, j in named.items()}
    terms = replace(table.terms, y_steps=steps, places=places, table_width=width)
    table = replace(
        table,
        y=transformed(y, table.rows.indices, 0, steps) if table.outcomes is None else table.y,
        y_name=model.y.name,
        terms=replace(terms, time=columns.get("time"), exposure=columns.get("exposure")),
        notes=[*model.notes, *table.notes],
    )
    if "TIME" in model.roles and table.time is None:
        # A skipped row leaves a gap in the series.
        times = (table.rows.indices - table.rows.first).astype(float)
        table = replace(table, time=TimeOrder("", times, is_asked=True))
    others = [j for j in unused if j not in named.values()]
    table = _with_unasked(table, x, source, others, labels, Rid is not None)
    texts = {source.headings[j]: beside[unused.index(j)] for j in others}
    table = replace(table, other_texts=_other_texts(texts, table.rows))
    if Rid is None:
        column = next(filter(source.is_identifier, others), None)
        Rid = None if column is None else source.grid([column])
    return _with_ids(table, Rid, labels)


def _table(
    x: Grid,
    y: Grid,
    w: Grid | None,
    con: bool,
    beside: list[Sequence[object]],
    products: list[Product] | None = None,
    roles: Roles = NO_ROLES,
    yes_no: bool = False,
    others: Iterable[Array] = (),
) -> Table:
    """`beside` has the rows' other text. Without `products`, each column of x is one term."""
    n, k = x.values.shape
    if k > MOST_TERMS:
        raise CellError(NUM, f"x has {k:,} predictors; the limit is {MOST_TERMS}")
    words = as_yes_no(x, y) if yes_no else None
    y = words.y if words else y
    factors = [factor for product in products or [] for factor in product]
    asked = {
        *x.categories,
        *(factor.column for factor in factors if factor.category and not factor.calendar),
    }
    texts: list[int] = []
    has_text = any(map(len, beside))
    is_plain = not asked and not has_text and is_all_data([x, y], w)
    if is_plain and exact_sum(y.values[:, 0], x.values.T) is None:
        rows, headings = Rows(n), headings_of(x, None)
    else:
        kinds = CellKinds([x, y], w, offer_cat=True)
        headings = headings_of(x, kinds.heading)
        texts = text_columns(x, headings, kinds.start, asked)
        rows = _rows_without_summaries(kinds, texts, asked, beside, roles, others)
    rows = roles.usable(rows)
    if words:
        words.refuse_others(rows)

    counts, notes = roles.counts(rows), list[str]()
    dates = (
        date_columns(x, headings, 0 if rows.used is None else int(rows.used.argmax())) if n else []
    )
    codes: dict[Factor, Indices] = {}
    inputs = rows.pick(x.values)
    if not asked and not texts and (products is None or products == _one_each(headings)):
        terms, values = Terms(headings, dates=dates), inputs
    else:
        fitted = Fitted(x, rows, texts, dates, counts)
        with np.errstate(all="ignore"):
            coded, values, codes = learn(products or _one_each(headings), fitted, con, notes)
        terms = Terms(headings, coded, texts, dates=dates)
    clusters, y_name = roles.clusters(rows, notes), headings_of(y, rows.heading)[0] or "y"
    return Table(
        values,
        rows.pick(y.values[:, 0]),
        None if w is None else rows.pick(w.values[:, 0]),
        rows,
        terms,
        con,
        y_name,
        y_name,
        inputs,
        codes,
        time=roles.time_order(rows),
        clusters=clusters,
        counts=counts,
        exposures=roles.exposures(rows),
        outcomes=words.outcomes if words else None,
        notes=list(dict.fromkeys(notes)),
    )


def _with_unasked(
    table: Table, x: Grid, source: Source | None, unused: list[int], labels: Any, has_ids: bool
) -> Table:
    """Add the time order and the clusters that the table shows, where the model names none."""
    if len(table.y) < FEWEST_IN_SERIES:
        return table
    has_index = labels is not None and len(labels) == table.rows.count
    search = Search(table.rows, x, source, unused, index_as_source(labels) if has_index else None)
    if table.clusters is None and (clusters := search.clusters()):
        table = replace(table, clusters=clusters)
    has_repeated_rows = table.counts is not None and table.counts.max() > 1
    if table.time is None and not has_repeated_rows and (found := search.time(table.terms)):
        column, times = found
        time = TimeOrder(column.heading, times, is_asked=False)
        table = replace(table, time=time, terms=replace(table.terms, time=column))
    if table.time is None and has_ids:
        table = replace(table, dates=search.dates(table.terms))
    return table


def _rows_without_summaries(
    kinds: CellKinds,
    texts: Sequence[int],
    asked: set[int],
    beside: list[Sequence[object]],
    roles: Roles,
    others: Iterable[Array],
) -> Rows:
    """`texts` and `asked` are the columns of x that are categories, by their cells or by name."""
    x, y = kinds.data
    categories, y_values = {*texts, *asked}, y.values[:, 0]
    cells = [*beside, texts_of_grid(y, 0, kinds.top)]
    cells += [texts_of_grid(x, j, kinds.top) for j in range(x.values.shape[1])]
    counts = roles.count.values[:, 0] if roles.count else None
    numbers = chain([y_values], x.values.T, others)
    summary, totals = labelled_summaries(
        [*map(_coded, filter(len, cells))], numbers, kinds.filled, counts
    )

    rest = np.delete(kinds.filled, kinds.filled.searchsorted(summary))
    numeric = [column for j, column in enumerate(x.values.T) if j not in categories]
    found = exact_sum(y_values[rest], (column[rest] for column in numeric))
    if found is not None and len(rest) - 1 >= FEWEST_SUMMED:
        summary, rest, found = sorted([*summary, int(rest[found])]), np.delete(rest, found), None
    for values in y_values, *numeric:
        if twice := times_counted(totals, values, rest):
            raise CellError(
                VALUE,
                f"the rows add up to {twice[1]} times the total in {y.place(twice[0], 0)}, so some "
                "of them are subtotals, as in a pivot table. Switch its subtotals off, or use the "
                "rows that it was made from",
            )
    rows = kinds.rows(texts, summary)
    if found is not None and rest[found] in rows.indices:
        return replace(rows, possible_total=int(rest[found]))
    return rows


def _coded(cells: Sequence[object]) -> Texts:
    seen: dict[object, int] = {}
    codes = [seen.setdefault(cell, len(seen)) if isinstance(cell, str) else -1 for cell in cells]
    return Texts(list(seen), np.array(codes))


def _other_texts(columns: dict[str, Sequence[object]], rows: Rows) -> dict[str, Sequence[object]]:
    """The first used cells of the text columns that the model leaves out, by their headings.

    They show whether such a column groups rows that are alike.
    """
    first = rows.indices[:MOST_GROUPED].tolist()
    texts = [(heading, cells) for heading, cells in columns.items() if heading and len(cells)]
    return {name: [tidy(cells[row]) for row in first] for name, cells in texts[:MOST_GROUPINGS]}


def _row_labels(labels: Any, count: int) -> list[Sequence[object]]:
    """The text of a pandas index, unless the observations ran across it."""
    if labels is None or len(labels) != count:
        return []
    return [texts_of_pandas(labels.get_level_values(level)) for level in range(labels.nlevels)]


def _one_each(headings: list[str]) -> list[Product]:
    return [(Factor(j, heading or f"x{j + 1}"),) for j, heading in enumerate(headings)]


def _with_ids(table: Table, Rid: Cells, labels: Any) -> Table:
    if Rid is None and labels is None:
        return table
    ids = None
    if grid := column_beside(Rid, IDS, table.rows.count):
        ids = list(map(_as_id, grid.cells(table.rows.indices, 0)))
    if labels is not None and len(labels) != table.rows.count:
        labels = None  # the observations ran across
    return replace(table, ids=ids, labels=labels)


def _as_id(cell: object) -> str | float:
    if isinstance(cell, str):
        return cell.strip()
    value = number(cell)
    if isinstance(cell, int | float) and math.isfinite(value):
        return cell
    return "" if math.isnan(value) else error_code(cell) or tidy(cell)


def as_column(grid: Grid, label: str) -> Grid:
    rows, columns = grid.values.shape
    if columns == 1:
        return grid
    if rows == 1:
        return grid.transposed()
    raise CellError(VALUE, f"{label} must be one column or one row, but is {rows} by {columns}")


def column_beside(cells: Cells, label: str, count: int) -> Grid | None:
    """An optional column that must be as long as the data."""
    if cells is None:
        return None
    grid = as_column(read_grid(cells, label), label)
    if len(grid.values) != count:
        counts = f"{len(grid.values)} {label.removeprefix('the ')} but {count} rows"
        raise CellError(VALUE, f"there are {counts}; they must match")
    return grid


def _one_text(cells: Cells) -> str | None:
    cell = single_cell(cells)
    if isinstance(cell, str) and math.isinf(number(cell)) and not error_code(cell):
        return cell
    return None


def _given(inputs: dict[str, Cells]) -> dict[str, Cells]:
    return {label: cells for label, cells in inputs.items() if cells is not None}
