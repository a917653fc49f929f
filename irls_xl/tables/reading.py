"""The line of reading, from ranges or from a whole table and a model to a Table.

1. cells.py     turns a range into columns of cells. The package `files` does so for a file.
2. columns.py   finds the headings, and what each column holds.
3. rows.py      decides which rows are data, with summaries.py.
4. models/      parses the model, and turns its factors and terms into the columns of x.
"""

import math
import re
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.basics import Array
from ..core.inference.clusters import Clusters
from ..option_names import option
from .cells import Cells, Grid, check_size, read_grid, read_list, single_cell
from .columns import Column, Input, Source, on_merging, read_ranges, read_source
from .errors import NUM, VALUE, CellError
from .headings import find_column
from .models.factors import transformed
from .models.model import MOST_TERMS, Model, plain_model
from .models.parser import names_in, parse_model, tokens_of
from .models.terms import Terms, code_terms
from .outcomes import as_yes_no, refuse_third_value, with_outcomes
from .rows import Rows, Times, find_rows, has_role, rows_with_numbers, times_in
from .spelling import is_text, number
from .summaries import exact_sum, find_summaries
from .table import Table

TABLE, WEIGHTS, IDS = "the table", "the weights", "the ids"


def read_table(
    Rx: Cells,
    Ry: Cells,
    Rw: Cells = None,
    con: bool = True,
    Rid: Cells = None,
    yes_no: bool = False,
    id_label: str = IDS,
    shares: bool = False,
) -> Table:
    """If Ry is one text, it is a model and Rx is a whole table. Rw and Rid may then be headings.

    With `yes_no`, a y of two values becomes 0 and 1. With `shares` too, which is for a family that
    was named binomial, EXPOSURE or COUNT may give the trials of a share.
    """
    if (text := _one_text(Ry)) is not None:
        source, model, weights, ids = read_whole_table(Rx, text, Rw, Rid, id_label)
        model = model if con else replace(model, intercept=False)
        return read_model(source, model, weights, ids, yes_no, shares)
    given, labels = _paired({"x": Rx, "y": Ry, WEIGHTS: Rw, id_label: Rid})
    x, y = read_grid(given["x"], "x"), read_list(given["y"], "y")
    if x.width == y.height and (y.is_turned or x.height == 1):
        x, labels = x.turned(), None  # the observations run across
    elif x.height != y.height:
        size = f"{x.width} columns" if y.is_turned else f"{x.height} rows"
        raise CellError(VALUE, f"x has {size} but y has {y.height}; they must match")
    _check_predictors(x.width)
    w, names = (_list_beside(given[label], label, y.height) for label in (WEIGHTS, id_label))
    is_plain = labels is None and _are_all_data(x, y, w)
    source = Source([], y.height) if is_plain else read_ranges([x, y], labels)
    weights, ids = _column_of(w, source), _column_of(names, source)
    model = plain_model(source.headings or [""] * (x.width + 1), con)
    if not is_plain:
        return read_model(source, model, weights, ids, yes_no, shares, x.is_turned)
    terms = Terms([Input("", j) for j in range(x.width)], across=x.is_turned)
    numbers = x.values, y.values[:, 0], weights.numbers if weights else None
    table = Table(*numbers, _all_rows(y.height), terms, model, source, given_ids=ids)
    return with_outcomes(table, shares) if yes_no else table


def read_values(Ry: Cells) -> Table:
    """A table with no predictors, for a location."""
    y = read_list(Ry, "y")
    source = read_ranges([y], Ry.index if hasattr(Ry, "iloc") and not y.is_turned else None)
    return read_model(source, plain_model(source.headings))


def read_numbers(x: Grid) -> tuple[Rows, Array]:
    """The rows of a range that has no y and no categories, and their numbers."""
    if x.block is not None and np.isfinite(x.block).all():
        return _all_rows(x.height), x.block
    source = read_ranges([x])
    rows = find_rows(source, source.columns)
    return rows, rows.table_of(source.columns)


def read_predictors(Rx: Cells, Rw: Cells = None) -> Table:
    """A table that has no y."""
    source = read_ranges([read_grid(Rx, "x")])
    _check_predictors(len(source.columns))
    weights = _column_of(_list_beside(Rw, WEIGHTS, source.height), source)
    rows = find_rows(source, source.columns, weights=weights)
    terms = Terms([source.input(j) for j in range(len(source.columns))])
    numbers = rows.table_of(source.columns), np.zeros(len(rows.indices)), _numbers(weights, rows)
    return Table(*numbers, rows, terms, plain_model([*source.headings, ""]), source)


def read_whole_table(
    Rx: Cells, text: str, Rw: Cells, Rid: Cells = None, id_label: str = IDS
) -> tuple[Source, Model, Column | None, Column | None]:
    """The source, the model, the weights and the ids. Rw and Rid may be ranges or headings."""
    tokens, others = tokens_of(text), {WEIGHTS: Rw, id_label: Rid}
    headings = {label: name for label, cells in others.items() if (name := _one_text(cells))}
    ranges, labels = _paired({TABLE: Rx} | others | dict.fromkeys(headings))
    source = read_source(read_grid(ranges[TABLE], TABLE), names_in(tokens), labels)
    columns, taken = list[Column | None](), []
    for label in others:
        if name := headings.get(label):
            exact = exact_heading(name)
            taken.append(find_column(exact or name, source.headings, f"for {label}, "))
            column = source.columns[taken[-1]]
            columns.append(keeping_case(column) if exact else column)
        else:
            columns.append(_column_of(_list_beside(ranges[label], label, source.height), source))
    return source, parse_model(tokens, source, taken), columns[0], columns[1]


def exact_heading(name: str) -> str | None:
    """The heading in a name such as EXACT(Genotype), which keeps AA, Aa and aa apart."""
    found = re.fullmatch(r"(?i)\s*EXACT\(\[?(.*?)\]?\)\s*", name)
    return found[1] if found else None


def keeping_case(column: Column) -> Column:
    return replace(column, cells=replace(column.cells, is_categorical=True))


def read_model(
    source: Source,
    model: Model,
    weights: Column | None = None,
    ids: Column | None = None,
    yes_no: bool = False,
    shares: bool = False,
    across: bool = False,
) -> Table:
    """Steps 3 and 4, for the columns that the model names."""
    x, y = [source.columns[j] for j in model.columns], source.columns[model.y.column]
    check_size(source.height, len(x), TABLE)
    if model.y.category and not yes_no:
        raise CellError(VALUE, f"CAT before the ~ needs {option('family', 'binomial')}")
    outcomes = None
    if yes_no and not model.y.steps:
        y, outcomes = as_yes_no(y, int(next(iter(rows_with_numbers(source, x)), 0)))
    rows, inputs = _data_rows(source, model, y, weights)
    if outcomes:
        refuse_third_value(source.columns[model.y.column], y, outcomes, rows.indices)
        # Where x has no headings, a row that lacks x may have passed for them.
        if not any(c.heading for c in x) and y.heading.casefold() in map(str.casefold, outcomes):
            model = replace(model, y=replace(model.y, name="y"))

    role = {name: source.columns[places[0]] for name, places in model.roles.items() if places}
    counts = _numbers(role.get("COUNT"), rows)
    are_totals = "EXPOSURE" in role or (shares and weights is not None)
    coded, values, codes, notes = code_terms(model, x, rows, counts, are_totals)
    exposure = source.input(model.roles["EXPOSURE"][0]) if "EXPOSURE" in role else None
    width, clusters = len(source.columns) if model.text else 0, None
    if column := role.get("CLUSTER"):
        levels = column.levels(rows.indices)
        clusters = Clusters(column.heading, levels.codes, is_asked=True)
        notes += [on_merging(column.heading, levels.merged)] if levels.merged else []
    table = Table(
        values,
        transformed(y, rows.indices, model.y.steps),
        _numbers(weights, rows),
        rows,
        Terms(inputs, coded, model.y.steps, exposure, width, across),
        model,
        source,
        codes,
        _time_order(source, model.roles["TIME"], rows) if "TIME" in model.roles else None,
        clusters,
        counts,
        _numbers(role.get("EXPOSURE"), rows),
        outcomes,
        ids,
        list(dict.fromkeys([*model.notes, *notes, *(c.on_period() for c in [*x, y] if c.period)])),
    )
    if sum(term.has_levels for term in coded or []) > 1:
        table = table.without_redundant_levels()
    return with_outcomes(table, shares) if yes_no else table


def _data_rows(
    source: Source, model: Model, y: Column, weights: Column | None
) -> tuple[Rows, list[Input]]:
    """Step 3. The inputs say in which of the model's columns text is data."""
    x = [source.columns[j] for j in model.columns]
    roles = {role: [source.columns[j] for j in places] for role, places in model.roles.items()}
    asked = {f.column for term in model.terms for f in term if f.category and not f.calendar}
    numeric = [
        c for j, c in zip(model.columns, x, strict=True) if not (c.is_category or j in asked)
    ]
    texts = [j for j, column in enumerate(x) if column.has_words and column not in numeric]
    count = roles["COUNT"][0] if "COUNT" in roles else None
    summary, total = find_summaries(source, y, numeric, rows_with_numbers(source, [*x, y]), count)
    rows = find_rows(source, x, y, weights, texts, summary)
    if total is not None and total in rows.indices:
        rows = replace(rows, possible_total=total)
    if "EXPOSURE" in roles:  # nothing out of nothing says nothing
        rows = rows.keeping(rows.pick((y.numbers != 0) | (roles["EXPOSURE"][0].numbers != 0)))
    for role in filter(roles.get, roles):  # TIME() has no column
        rows = rows.keeping(has_role(role, roles[role], rows.indices))
    return rows, [source.input(place, j in texts) for j, place in enumerate(model.columns)]


def _numbers(column: Column | None, rows: Rows) -> Array | None:
    return None if column is None else column.numbers[rows.indices]


def _time_order(source: Source, places: tuple[int, ...], rows: Rows) -> Times:
    if not places:  # a skipped row leaves a gap in the series
        return Times("", rows.indices - float(rows.span.start), is_asked=True)
    columns = [source.columns[j] for j in places]
    name = " and ".join(column.heading for column in columns)
    return Times(name, times_in(columns, rows.indices), True, [*map(source.input, places)])


def _all_rows(count: int) -> Rows:
    return Rows(count, np.arange(count), range(count))


def _are_all_data(x: Grid, y: Grid, weights: Grid | None) -> bool:
    """Whether there are only numbers, and no total. Steps 2 to 4 then have nothing to decide."""
    for grid in filter(None, [x, y, weights]):
        # The sum of squares shows a blank far more quickly than a look at each cell.
        if grid.block is None or not math.isfinite((flat := grid.block.ravel("K")) @ flat):
            return False
    has_all_rows = weights is None or bool((weights.values > 0).all())
    return has_all_rows and exact_sum(y.values[:, 0], x.values.T) is None


def _check_predictors(count: int) -> None:
    if count > MOST_TERMS:
        raise CellError(NUM, f"x has {count:,} predictors; the limit is {MOST_TERMS}")


def _list_beside(cells: Cells, label: str, height: int) -> Grid | None:
    """An optional column that must be as long as the data."""
    grid = None if cells is None else read_list(cells, label)
    if grid and grid.height != height:
        counts = f"{grid.height} {label.removeprefix('the ')} but {height} rows"
        raise CellError(VALUE, f"there are {counts}; they must match")
    return grid


def _column_of(grid: Grid | None, source: Source) -> Column | None:
    return None if grid is None else Column("", grid.column(0, source.start), grid.place(0))


def _one_text(cells: Cells) -> str | None:
    cell = single_cell(cells)
    return cell if is_text(cell) and math.isinf(number(cell)) else None


def _paired(inputs: dict[str, Cells]) -> tuple[dict[str, Cells], Any]:
    """pandas inputs with their rows in the order of the first one's labels, and those labels."""
    indexes = {name: cells.index for name, cells in inputs.items() if hasattr(cells, "iloc")}
    if not indexes:
        return inputs, None
    first, labels = next(iter(indexes.items()))
    all_have_labels = all(name in indexes or cells is None for name, cells in inputs.items())
    for name, index in indexes.items():
        if index.equals(labels):
            continue
        both = f"{first} and {name}"
        ours, theirs = set(labels), set(index)
        strays = [label for label in [*labels, *index] if (label in ours) != (label in theirs)]
        if strays:
            raise CellError(
                VALUE,
                f'{both} have different row labels: only one has "{strays[0]}". Keep the rows '
                "that both have, or use .to_numpy() to pair them by position",
            )
        if not (labels.is_unique and index.is_unique and all_have_labels):
            cause = "a label repeats" if all_have_labels else "an input has no labels"
            raise CellError(VALUE, f"{both} have their rows in different orders, and {cause}")
        inputs = inputs | {name: inputs[name].reindex(labels)}
    return inputs, labels
