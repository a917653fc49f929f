"""Read one sheet of a workbook, by its stored values."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum
from xlsxwriter.utility import xl_cell_to_rowcol

from ..core.basics import Indices, Mask
from ..tables.cells import CellColumn, check_size, column_of_rows
from ..tables.columns import TOP_ROWS
from ..tables.headings import listed, name_key, refuse_periods_across
from ..tables.spelling import tidy
from ..user_errors import UserError
from .file_table import SAMPLE_ROWS, FileTable, Lines
from .layout import (
    NO_ROW,
    SMALL_TABLE_ROWS,
    HeadingCell,
    find_heading,
    find_heading_by_letter,
    is_small_table,
    not_found,
)
from .numbers import decimals_in
from .options import File

DAMAGE = CalamineError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError
SHEET = re.compile(r"xl/worksheets/[^/]*\.xml")
LAST_CELL = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+\d+)"')
FILLED_CELL = re.compile(rb'<c r="([A-Z]+\d+)"[^>]*(?<!/)>.*?</c>', re.DOTALL)
FAR = 1000  # empty rows or columns, beyond which a few cells are no part of a table


def read_workbook(file: File, name: str) -> FileTable:
    """Unless a sheet is named, the first that has the column `name` and is no mere summary."""
    path, sheet_name = file.path, file.sheet
    try:
        data, strays = without_stray_cells(path)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            titles = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
            wanted = [t for t in titles if not sheet_name or name_key(t) == name_key(sheet_name)]
            if not wanted:
                raise UserError(
                    f'no sheet is named "{sheet_name}". The sheets are: {listed(titles)}'
                )
            can_merge = path.suffix.lower() != ".ods"  # the library cannot tell for that format
            sheets = (book.get_sheet_by_name(t, load_merged_cells=can_merge) for t in wanted)
            sheet, top, place = _find_table(sheets, name, file.rows.first, can_merge)
    except BaseException as error:
        # Some damage makes the library panic, with an exception that cannot be imported.
        if not isinstance(error, DAMAGE) and type(error).__name__ != "PanicException":
            raise
        raise UserError(
            f"this is not a workbook, or it is damaged, locked or too large ({error})"
        ) from None

    height, width = sheet.end or (0, 0)
    check_size(height + 1, width + 1, "the sheet")
    refuse_periods_across(top, name, place.row)
    rows, start = _rows(sheet, None, can_merge), place.row + 1
    columns = [column_of_rows(rows[start:], j) for j in range(width + 1)]
    has_empty_column = any(not c.texts and not np.nan_to_num(c.stored).any() for c in columns)
    notes = [f'Read the sheet "{sheet.name}"; --sheet picks another.'] if len(wanted) > 1 else []
    if strays:
        notes.append(f"Left out stray cells that lie far from any table: {listed(strays, 10)}.")
    return FileTable(
        [""] * (width + 1) if place.row == NO_ROW else [*map(tidy, top[place.row])],
        place.column,
        top[: max(place.row, 0)],
        columns,
        np.arange(start, len(rows)) + 1,
        decimals_in(cell for column in columns for cell in _texts_of(column)),
        usual_decimal=".",
        uncalculated=has_empty_column and _has_no_stored_values(path),
        notes=notes,
    )


def _texts_of(column: CellColumn) -> list[str]:
    """Enough of them to show how numbers that are stored as text are spelled."""
    return [cell for cell in column.texts[:SAMPLE_ROWS] if isinstance(cell, str)]


def _find_table(
    sheets: Iterator[CalamineSheet], name: str, first: int | None, can_merge: bool
) -> tuple[CalamineSheet, Lines, HeadingCell]:
    """The sheet, its top rows, and the place of the heading."""
    seen: list[Any] = []
    found, by_letter, size = None, None, 0
    for sheet in sheets:
        top = _rows(sheet, (first or 0) + TOP_ROWS, can_merge)
        seen += top
        place = find_heading(top, name, first)
        if place and (found is None or is_small_table(size, place.size)):
            found, size = (sheet, top, place), place.size
        if not by_letter and (place := find_heading_by_letter(top, name, first)) and place.size:
            by_letter = sheet, top, place
        if size > SMALL_TABLE_ROWS:
            break
    if table := found or by_letter:
        return table
    raise not_found(name, seen)


def _rows(sheet: CalamineSheet, count: int | None, can_merge: bool) -> list[list[Any]]:
    """A merged cell holds for each of its rows, though the file has its value in the first only."""
    if not sheet.end:
        return []
    rows = sheet.to_python(skip_empty_area=False, nrows=count, empty_as_none=True)
    for (top, column), (bottom, _) in (sheet.merged_cell_ranges or []) if can_merge else []:
        for row in rows[top + 1 : bottom + 1]:
            if column < len(row):
                row[column] = rows[top][column]
    return rows


def _has_no_stored_values(path: Path) -> bool:
    """Programs that cannot calculate store nothing for a formula, or 0 and a request to do it."""
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        parts = [part for part in archive.namelist() if re.fullmatch(r"xl/work.*\.xml", part)]
        xml = b"".join(map(archive.read, parts))
    if b"fullCalcOnLoad" in xml and b"</f><v>0</v>" in xml:
        return True
    return re.search(rb"(?<!t=.str.>)<f[^<]*</f>(<v ?/>|<v></v>)?</c>", xml) is not None


def without_stray_cells(path: Path) -> tuple[bytes, list[str]]:
    """The workbook without the cells that lie far from any table, and their addresses.

    The library keeps the whole rectangle of a sheet's values, so one far down costs a gigabyte.
    """
    data = path.read_bytes()
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return data, []
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        sparse = [name for name in archive.namelist() if _is_mostly_empty(archive, name)]
        if not sparse:
            return data, []
        copy, strays = io.BytesIO(), []
        with zipfile.ZipFile(copy, "w") as cleaned:
            for name in archive.namelist():
                part = archive.read(name)
                if name in sparse:
                    part, found = _cleaned(part)
                    strays += found
                cleaned.writestr(name, part)
    return copy.getvalue(), strays


def _is_mostly_empty(archive: zipfile.ZipFile, name: str) -> bool:
    """Whether this is a sheet that spans more cells than it has bytes."""
    if not SHEET.fullmatch(name):
        return False
    with archive.open(name) as sheet:
        last = LAST_CELL.search(sheet.read(4096))
    row, column = xl_cell_to_rowcol(last[1].decode()) if last else (0, 0)
    return (row + 1) * (column + 1) > archive.getinfo(name).file_size


def _cleaned(xml: bytes) -> tuple[bytes, list[str]]:
    addresses = np.array([address.decode() for address in FILLED_CELL.findall(xml)])
    if not len(addresses):
        return xml, []
    rows, columns = np.array([xl_cell_to_rowcol(address) for address in addresses]).T
    strays = addresses[_is_far(rows) | _is_far(columns)].tolist()
    unwanted = set(strays)
    return FILLED_CELL.sub(lambda c: b"" if c[1].decode() in unwanted else c[0], xml), strays


def _is_far(places: Indices) -> Mask:
    """The cells beyond the first wide gap that has nine in ten of all cells before it."""
    ordered = np.sort(places)
    gaps = np.flatnonzero(np.diff(ordered) > FAR)
    gaps = gaps[gaps + 1 >= 0.9 * len(places)]
    return places > ordered[gaps[0] if len(gaps) else -1]
