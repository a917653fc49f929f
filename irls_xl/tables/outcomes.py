"""The y of `binomial`: two values as 0 and 1, or successes out of some trials as shares."""

from dataclasses import replace

import numpy as np

from ..core.basics import Array, Indices
from ..core.counting import Counts
from ..option_names import IN_TERMINAL
from .columns import Column, alphabetical, levels_of, positions
from .errors import NUM, VALUE, CellError, error_code
from .spelling import is_missing, is_word, tidy
from .table import Table

# The word for 0, and then the word for 1.
KNOWN_PAIRS = [
    ("no", "yes"),
    ("n", "y"),
    ("false", "true"),
    ("f", "t"),
    ("absent", "present"),
    ("negative", "positive"),
    ("failure", "success"),
    ("fail", "pass"),
    ("control", "case"),
    ("nein", "ja"),
    ("nee", "ja"),
    ("nej", "ja"),
    ("nei", "ja"),
    ("non", "oui"),
    ("no", "sí"),
    ("нет", "да"),
]
STRAY = 0.5  # stands for any third value, until it is known whether its row is used

Outcomes = tuple[str, str]  # what 0 and 1 stand for


def as_yes_no(y: Column, start: int) -> tuple[Column, Outcomes | None]:
    """y with 0 and 1 in place of two words, and those words; None if y is mostly numbers.

    Words above the row `start` are units or headings.
    """
    if y.has_words and (found := _from_words(y, start)):
        return found
    rows = np.flatnonzero(np.isfinite(y.numbers))
    is_truth = len(rows) and tidy(y.cells.cell(rows[0])).casefold() in ("false", "true")
    return y, ("FALSE", "TRUE") if is_truth and np.isin(y.numbers[rows], (0, 1)).all() else None


def refuse_third_value(given: Column, y: Column, outcomes: Outcomes, rows: Indices) -> None:
    """`y` and `outcomes` are what `as_yes_no` made of the `given` column."""
    for row in rows[y.numbers[rows] == STRAY].tolist():
        stray, (no, yes) = tidy(given.cells.cell(row))[:30], outcomes
        cure = f'give --na "{stray}"' if IN_TERMINAL.get() else "clear those cells"
        raise CellError(
            VALUE,
            f'{y.at(row)} holds "{stray}", but a yes/no outcome has only two values, '
            f'here "{no[:30]}" and "{yes[:30]}". To skip such rows, {cure}',
        )


def is_yes_no(table: Table) -> bool:
    """Whether y has just two values. Any but 0 and 1 must each occur twice, or else be in CAT."""
    y, factor = table.y, table.model.y
    if table.outcomes or factor.steps or not len(y):
        return table.outcomes is not None
    low, high = y.min(), y.max()
    sizes = [Counts(table.counts).how_many(y == value) for value in (low, high)]
    if sum(sizes) != table.observations:
        return False
    return (low, high) == (0, 1) or min(sizes) >= 2 or factor.category


def with_outcomes(table: Table, shares: bool) -> Table:
    """Two numbers become 0 and 1, unless they may be `shares`. CAT round y can name the 0."""
    y, factor = table.y, table.model.y
    if shares and not factor.category and not table.outcomes and not factor.steps:
        if table.exposures is not None:
            return _successes_as_shares(table, table.exposures)
        if ((y > 0) & (y < 1)).any():
            has_trials = table.weights is not None  # a COUNT then repeats its row, as ever
            return table if has_trials else replace(table, weights=table.counts, counts=None)
    is_asked = factor.category or table.exposures is None
    if is_asked and not table.outcomes and is_yes_no(table):
        low, high = float(y.min()), float(y.max())
        if factor.category or (low, high) != (0, 1):
            table = replace(table, y=(y == high).astype(float), outcomes=(tidy(low), tidy(high)))
    return _with_base(table) if factor.category else table


def _with_base(table: Table) -> Table:
    name, base = table.y_name, table.model.y.base
    if table.outcomes is None:
        count = len(np.unique(table.y))
        raise CellError(VALUE, f'CAT before the ~ needs two values, but "{name}" has {count:,}')
    no, yes = table.outcomes
    [place] = positions([no if base is None else tidy(base)], [no, yes], exact=False)
    if place < 0:
        cause = f'"{name}" has no value "{base}" for a base'
        raise CellError(VALUE, f'{cause}. Its values are "{no[:30]}" and "{yes[:30]}"')
    return replace(table, y=1 - table.y, outcomes=(yes, no)) if place else table


def _successes_as_shares(table: Table, trials: Array) -> Table:
    """The weights of shares are their trials."""
    y, model, terms = table.y, table.model, table.terms
    assert terms.exposure is not None
    heading = terms.exposure.heading
    rule = f'successes must be a whole number from 0 to "{heading}"'
    cure = ". Beside a share, write COUNT in place of EXPOSURE" if (y <= 1).all() else ""
    is_wrong = (y < 0) | (y > trials) | (y != y.round())
    table.source.columns[model.y.column].refuse(table.rows.indices[is_wrong], rule + cure)
    model = replace(model, y=replace(model.y, name=f"{model.y.name} / {heading}"))
    weights = trials if table.weights is None else table.weights * trials
    terms = replace(terms, exposure=None)
    return replace(table, y=y / trials, weights=weights, model=model, terms=terms, exposures=None)


def _from_words(y: Column, start: int) -> tuple[Column, Outcomes] | None:
    cells = y.cells
    assert cells.codes is not None
    names, level_of_text, _ = levels_of(cells.texts, np.arange(len(cells.texts)))
    codes = cells.codes[start:]
    sizes = np.bincount(level_of_text[codes[codes >= 0]], minlength=len(names))
    is_gap = np.array([is_missing(name) or bool(error_code(name)) for name in names])
    commonest = np.argsort(-sizes, kind="stable").tolist()
    words = [level for level in commonest if sizes[level] and is_word(names[level])]
    if sizes[words].sum() <= (sizes[~is_gap].sum() + np.isfinite(cells.stored).sum()) / 2:
        return None
    if len(words) == 1:
        place = y.at(int(cells.rows_with(level_of_text == words[0]).argmax()))
        cause = f'{place} holds "{names[words[0]][:30]}", and y has no other word'
        raise CellError(NUM, f"{cause}. A yes/no outcome needs rows of both kinds")

    no, yes = (names[level] for level in sorted(words[:2]))
    pair = no.casefold(), yes.casefold()
    in_order = pair in KNOWN_PAIRS or cells.is_categorical or alphabetical(no) < alphabetical(yes)
    if pair[::-1] in KNOWN_PAIRS or not in_order:
        no, yes = yes, no
    values = np.where(is_gap | (sizes == 0), np.inf, STRAY)
    values[[names.index(no), names.index(yes)]] = 0, 1
    stored = np.where(np.isfinite(cells.stored), STRAY, cells.stored)
    coded = replace(cells, stored=stored, spelled=values[level_of_text])
    return replace(y, cells=coded), (no, yes)
