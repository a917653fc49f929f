"""The levels of a category: learn them from the fitted rows, and find them in new rows."""

import math
from collections.abc import Callable

import numpy as np

from ...core.basics import Array, Indices, Mask
from ...option_names import in_a_model
from ..columns import Column, Levels, alphabetical, levels_of, on_merging, positions
from ..dates import CALENDAR, calendar_codes, is_serial
from ..errors import NUM, VALUE, CellError, Report, raise_error
from ..headings import listed
from ..rows import Rows, offer_of_cat
from ..spelling import is_number, number, tidy
from .model import MOST_TERMS, Factor

OTHER = "Other"  # the level that LUMP makes


def learn_levels(
    factor: Factor,
    column: Column,
    rows: Rows,
    counts: Array | None,
    notes: list[str],
    are_totals: bool,
) -> tuple[list[str], Indices, bool]:
    """The levels with the base first, each used row's, and whether letter case matters."""
    used, name, is_categorical = rows.indices, factor.name, column.cells.is_categorical
    found, codes, merged = _read(factor, column, used, factor.exact, raise_error)
    exact = factor.exact or len({level.casefold() for level in found}) < len(found)

    def place(code: int) -> str:
        return column.at(int(used[np.argmax(codes == code)]))

    if not factor.category and not is_categorical:
        _refuse_numbers(found, place, name)
    if factor.lump:
        found, codes = _lumped(found, codes, np.bincount(codes, counts) < factor.lump)
    sizes = np.bincount(codes, counts)
    if len(found) == 1:
        raise rows.failure(f'"{name}" is "{found[0]}" in every usable row. Leave it out')
    names_rows = len(found) > sizes.sum() / 2 and not factor.calendar
    if names_rows and not are_totals:
        cause = f'"{name}" has a different value on most rows, so it is an identifier'
        raise CellError(VALUE, f'{place(0)} holds "{found[0][:40]}". {cause}. Leave it out')
    if len(found) > MOST_TERMS + 1:
        cause = f'"{name}" has {len(found):,} levels; the limit is {MOST_TERMS} terms'
        raise CellError(NUM, f"{cause}. LUMP merges the rare ones")

    if merged:
        notes.append(f"{on_merging(name, merged)} EXACT {in_a_model()} keeps them apart.")
    lone = [level for level, size in zip(found, sizes, strict=True) if size == 1]
    if lone and not names_rows:
        notes.append(_on_lone(name, sorted(lone, key=alphabetical)))
    levels = found if factor.calendar or is_categorical else sorted(found, key=alphabetical)
    if factor.lump:
        levels = sorted(levels, key=lambda level: level == OTHER)
    levels = _base_first(levels, factor, exact)
    return levels, positions(found, levels, exact=True)[codes], exact


def _read(factor: Factor, column: Column, rows: Indices, exact: bool, report: Report) -> Levels:
    if not factor.calendar:
        return column.levels(rows, exact)
    days = column.numbers[rows]
    is_date = is_serial(days) | column.has_date_cells | bool(column.period)
    for row in rows[~is_date].tolist():
        cause = f"{factor.calendar} needs a date, not the number {column.numbers[row]:g}"
        report(row, CellError(NUM, f"{column.at(row)}: {cause}"))
    codes = calendar_codes(factor.calendar, np.where(is_date, days, 0))
    present, codes = np.unique(codes, return_inverse=True)
    return Levels([CALENDAR[factor.calendar][code] for code in present], codes)


def _lumped(levels: list[str], codes: Indices, is_rare: Mask) -> tuple[list[str], Indices]:
    """A level that is called Other already takes the rare ones in."""
    names: list[object] = [
        OTHER if rare or level.casefold() == OTHER.casefold() else level
        for level, rare in zip(levels, is_rare, strict=True)
    ]
    return levels_of(names, codes, exact=True)[:2]


def _on_lone(name: str, lone: list[str]) -> str:
    if len(lone) == 1:
        cause = f'only one row has the level "{lone[0][:30]}", so that row is fitted exactly'
    else:
        cause = f"the levels {listed(lone, 3, 12)} have one row each, which is fitted exactly"
    return f'In "{name[:20]}", {cause}. Check the spelling, or merge rare levels with LUMP.'


def _refuse_numbers(levels: list[str], place: Callable[[int], str], name: str) -> None:
    for code, level in enumerate(levels[: MOST_TERMS + 1]):
        if math.isfinite(number(level)):
            cause = f"the number {level} in a column of text"
        elif is_number(level):
            cause = f'the text "{level}", not a number'
        else:
            continue
        raise CellError(VALUE, f"{place(code)} holds {cause}. {offer_of_cat(name)}")


def _base_first(levels: list[str], factor: Factor, exact: bool) -> list[str]:
    if factor.base is None:
        return levels
    [base] = positions([tidy(factor.base)], levels, exact)
    if base < 0:
        cause = f'"{factor.name}" has no level "{factor.base}" for a base'
        raise CellError(VALUE, f"{cause}. Its levels are: {listed(levels)}")
    return [levels[base], *levels[:base], *levels[base + 1 :]]


def match_levels(
    factor: Factor, levels: list[str], exact: bool, column: Column, rows: Indices, report: Report
) -> Indices:
    """The level of each of these new rows."""
    found, codes, _ = _read(factor, column, rows, exact, report)
    places = positions(found, levels, exact)[codes]
    unknown = np.flatnonzero(places < 0)
    if factor.lump and OTHER in levels:
        places[unknown] = levels.index(OTHER)
        return places
    known = listed(levels)
    for index in unknown.tolist():
        row, level = int(rows[index]), found[codes[index]]
        cause = f'holds "{level[:40]}", a level that the fitted rows never had'
        report(row, CellError(VALUE, f"{column.at(row)} {cause}. They have: {known}"))
    places[unknown] = 0  # a stand-in, since those rows are left out
    return places
