"""The line of reading, from ranges or from a whole table and a model to a Table.

1. cells.py     turns a range into columns of cells. The package `files` does so for a file.
2. columns.py   finds the headings, and what each column holds.
3. rows.py      decides which rows are data, with summaries.py and roles.py.
4. models/      turns the model's terms into the columns of x.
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
from .columns import Column, Source, on_merging, read_ranges, read_source
from .errors import NUM, VALUE, CellError, error_code
from .headings import find_column
from .models.coding import code_terms
from .models.model import MOST_TERMS, Model, plain_model
from .models.parser import parse_model
from .models.terms import Input, Terms, input_of
from .models.tokens import names_in, tokens_of
from .models.transforms import transformed
from .outcomes import as_yes_no, with_outcomes
from .roles import Times, rows_with_roles, times_in
from .rows import Rows, all_rows, find_rows, rows_with_numbers
from .spelling import number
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
    is_plain = labels is None and _are_all_data(x, y)
    source = Source([], y.height) if is_plain else read_ranges([x, y], labels)
    weights, ids = (_column_beside(given[label], label, source) for label in (WEIGHTS, id_label))
    if is_plain and (weights is None or _are_positive(weights.numbers)):
        table = _plain_table(x, y, weights, ids, con)
        return with_outcomes(table, shares) if yes_no else table
    source = read_ranges([x, y]) if is_plain else source
    model = plain_model(source.headings, con)
    return read_model(source, model, weights, ids, yes_no, shares, x.is_turned)


def read_values(Ry: Cells) -> Table:
    """A table with no predictors, for a location."""
    y = read_list(Ry, "y")
    source = read_ranges([y], Ry.index if hasattr(Ry, "iloc") and not y.is_turned else None)
    return read_model(source, plain_model(source.headings))


def read_numbers(x: Grid) -> tuple[Rows, Array]:
    """The rows of a range that has no y and no categories, and their numbers."""
    if x.block is not None and np.isfinite(x.block).all():
        return all_rows(x.height), x.block
    source = read_ranges([x])
    rows = find_rows(source, source.columns)
    return rows, rows.table_of(source.columns)


def read_predictors(Rx: Cells, Rw: Cells = None) -> Table:
    """A table that has no y."""
    source = read_ranges([read_grid(Rx, "x")])
    _check_predictors(len(source.columns))
    weights = _column_beside(Rw, WEIGHTS, source)
    rows = find_rows(source, source.columns, weights=weights)
    terms = Terms([input_of(source, j) for j in range(len(source.columns))])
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
    columns = {label: _column_beside(ranges[label], label, source) for label in others}
    taken = []
    for label, name in headings.items():
        taken.append(find_column(exact_heading(name) or name, source.headings, f"for {label}, "))
        column = source.columns[taken[-1]]
        columns[label] = keeping_case(column) if exact_heading(name) else column
    weights, ids = columns.values()
    return source, parse_model(tokens, source, taken), weights, ids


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
    roles = {role: [source.columns[j] for j in places] for role, places in model.roles.items()}
    if model.y.category and not yes_no:
        raise CellError(VALUE, f"CAT before the ~ needs {option('family', 'binomial')}")
    words = as_yes_no(y, rows_with_numbers(source, x)) if yes_no and not model.y.steps else None
    y = words.y if words else y
    if words and not any(column.heading for column in x) and words.is_outcome(y.heading):
        model = replace(model, y=replace(model.y, name="y"))  # a row without x passed for headings

    asked = model.categories
    is_category = [c.is_category or j in asked for j, c in zip(model.columns, x, strict=True)]
    texts = [j for j, column in enumerate(x) if is_category[j] and column.has_words]
    numeric = [column for j, column in enumerate(x) if not is_category[j]]
    count = roles["COUNT"][0] if "COUNT" in roles else None
    summaries = find_summaries(source, y, numeric, rows_with_numbers(source, [*x, y]), count)
    rows = find_rows(source, x, y, weights, texts, summaries)
    if "EXPOSURE" in roles:  # nothing out of nothing says nothing
        rows = rows.keeping(rows.pick((y.numbers != 0) | (roles["EXPOSURE"][0].numbers != 0)))
    rows = rows_with_roles(rows, roles)
    if words:
        words.refuse_others(rows)

    counts, notes = _numbers(count, rows), [*model.notes]
    are_totals = "EXPOSURE" in roles or (shares and weights is not None)
    coded, values, codes = code_terms(model, x, rows, counts, notes, are_totals)
    inputs = [input_of(source, j, place in texts) for place, j in enumerate(model.columns)]
    exposure = input_of(source, model.roles["EXPOSURE"][0]) if "EXPOSURE" in roles else None
    width = len(source.columns) if model.text else 0
    table = Table(
        values,
        transformed(y, rows.indices, model.y.steps),
        _numbers(weights, rows),
        rows,
        Terms(inputs, coded, model.y.steps, exposure, width, across),
        model,
        source,
        codes,
        _time_order(source, model, rows),
        _clusters(roles["CLUSTER"][0], rows, notes) if "CLUSTER" in roles else None,
        counts,
        roles["EXPOSURE"][0].numbers[rows.indices] if exposure else None,
        words.outcomes if words else None,
        ids,
        list(dict.fromkeys([*notes, *(c.on_period() for c in [*x, y] if c.period)])),
    )
    if sum(term.has_levels for term in coded or []) > 1:
        table = table.without_redundant_levels()
    return with_outcomes(table, shares) if yes_no else table


def _numbers(column: Column | None, rows: Rows) -> Array | None:
    return None if column is None else column.numbers[rows.indices]


def _time_order(source: Source, model: Model, rows: Rows) -> Times | None:
    if "TIME" not in model.roles:
        return None
    places = model.roles["TIME"]
    if not places:  # a skipped row leaves a gap in the series
        return Times("", rows.indices - float(rows.span.start), is_asked=True)
    columns = [source.columns[j] for j in places]
    name = " and ".join(column.heading for column in columns)
    return Times(name, times_in(columns, rows.indices), True, [input_of(source, j) for j in places])


def _clusters(column: Column, rows: Rows, notes: list[str]) -> Clusters:
    levels = column.levels(rows.indices)
    if levels.merged:
        notes.append(on_merging(column.heading, levels.merged))
    return Clusters(column.heading, levels.codes, is_asked=True)


def _are_all_data(x: Grid, y: Grid) -> bool:
    """Whether there are only numbers, and no total. Steps 2 to 4 then have nothing to decide."""
    if x.block is None or y.block is None:
        return False
    for block in x.block, y.block:
        flat = block.ravel("K")
        if not math.isfinite(flat @ flat):  # far quicker than a look at each
            return False
    return exact_sum(y.block[:, 0], x.block.T) is None


def _are_positive(weights: Array) -> bool:
    return bool(((weights > 0) & (weights < np.inf)).all())


def _plain_table(x: Grid, y: Grid, weights: Column | None, ids: Column | None, con: bool) -> Table:
    terms = Terms([Input("", j) for j in range(x.width)], across=x.is_turned)
    model, source = plain_model([""] * (x.width + 1), con), Source([], y.height)
    numbers = x.values, y.values[:, 0], None if weights is None else weights.numbers
    return Table(*numbers, all_rows(y.height), terms, model, source, given_ids=ids)


def _check_predictors(count: int) -> None:
    if count > MOST_TERMS:
        raise CellError(NUM, f"x has {count:,} predictors; the limit is {MOST_TERMS}")


def _column_beside(cells: Cells, label: str, source: Source) -> Column | None:
    """An optional column that must be as long as the data."""
    if cells is None:
        return None
    grid = read_list(cells, label)
    if grid.height != source.height:
        counts = f"{grid.height} {label.removeprefix('the ')} but {source.height} rows"
        raise CellError(VALUE, f"there are {counts}; they must match")
    return Column("", grid.column(0, source.start), grid.place(0))


def _one_text(cells: Cells) -> str | None:
    cell = single_cell(cells)
    if isinstance(cell, str) and math.isinf(number(cell)) and not error_code(cell):
        return cell
    return None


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
