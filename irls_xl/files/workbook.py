"""Read one sheet of a workbook, by its stored values."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum
from xlsxwriter.utility import xl_cell_to_rowcol

from ..core.basics import Indices, Mask
from ..saving import zipped
from ..tables.cells import check_size, column_of_rows
from ..tables.columns import TOP_ROWS
from ..tables.errors import UserError
from ..tables.headings import listed, name_key, refuse_periods_across
from ..tables.spelling import tidy
from . import layout
from .cures import without_marks
from .file_table import NO_ROW, SAMPLE_ROWS, File, FileTable, HeadingCell
from .spelling import decimals_in

DAMAGE = CalamineError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError
SHEET = re.compile(r"xl/worksheets/[^/]*\.xml")
LAST_CELL = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+\d+)"')
FILLED_CELL = re.compile(rb'<c r="([A-Z]+\d+)"[^>]*(?<!/)>.*?</c>', re.DOTALL)
FAR = 1000  # empty rows or columns, beyond which a few cells are no part of a table


def read_workbook(file: File, names: Sequence[str], labels: Sequence[str]) -> FileTable:
    """Unless a sheet is named, the first that has the first of the `names` and is no summary."""
    can_merge = file.path.suffix.lower() != ".ods"  # the library cannot tell for that format
    try:
        data, strays = without_stray_cells(file.path)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            titles = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
            wanted = [t for t in titles if not file.sheet or name_key(t) == name_key(file.sheet)]
            if not wanted:
                known = f"The sheets are: {listed(titles)}"
                raise UserError(f'no sheet is named "{file.sheet}". {known}')
            sheets = (book.get_sheet_by_name(t, load_merged_cells=can_merge) for t in wanted)
            sheet, key = _find_table(sheets, names[0], file.first_row, can_merge)
    except BaseException as error:
        # Some damage makes the library panic, with an exception that cannot be imported.
        if not isinstance(error, DAMAGE) and type(error).__name__ != "PanicException":
            raise
        cause = "this is not a workbook, or it is damaged, locked or too large"
        raise UserError(f"{cause} ({error})") from None

    height, width = (last + 1 for last in sheet.end or (0, 0))
    check_size(height, width, "the sheet")
    refuse_periods_across(key.top, names[0], key.row)
    rows = _rows(sheet, None, can_merge)[key.row + 1 :]
    columns = [column_of_rows(rows, j) for j in range(width)]
    texts = [cell for c in columns for cell in c.texts[:SAMPLE_ROWS] if isinstance(cell, str)]
    has_empty_column = any(not c.texts and not np.nan_to_num(c.stored).any() for c in columns)
    notes = [f'Read the sheet "{sheet.name}"; --sheet picks another.'] if len(wanted) > 1 else []
    if strays:
        notes.append(f"Left out stray cells that lie far from any table: {listed(strays, 10)}.")
    whole = FileTable(
        key,
        [""] * width if key.row == NO_ROW else [*map(tidy, key.top[key.row])],
        columns,
        key.row + 2 + np.arange(len(rows)),
        notes,
        decimals_in(texts),
        uncalculated=has_empty_column and _has_no_stored_values(file.path),
    )
    return layout.table_alone(without_marks(whole, file, labels), names, file)


def _find_table(
    sheets: Iterator[CalamineSheet], name: str, first: int | None, can_merge: bool
) -> tuple[CalamineSheet, HeadingCell]:
    seen: list[Any] = []
    found, by_letter, size = None, None, 0
    for sheet in sheets:
        top = _rows(sheet, (first or 0) + TOP_ROWS, can_merge)
        seen += top
        key = layout.find_heading(top, name, first)
        if key and (found is None or layout.is_small_table(size, key.size)):
            found, size = (sheet, key), key.size
        if not by_letter and (key := layout.find_heading_by_letter(top, name, first)) and key.size:
            by_letter = sheet, key
        if size > layout.SMALL_TABLE_ROWS:
            break
    if table := found or by_letter:
        return table
    raise layout.not_found(name, seen)


def _rows(sheet: CalamineSheet, count: int | None, can_merge: bool) -> list[list[Any]]:
    """A merged cell holds for each of its rows, though the file has its value in the first only."""
    if not sheet.end:
        return []
    rows = sheet.to_python(skip_empty_area=False, nrows=count, empty_as_none=True)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges if can_merge else []:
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
    if not zipfile.is_zipfile(path):
        return path.read_bytes(), []
    with zipfile.ZipFile(path) as archive:
        sparse = [name for name in archive.namelist() if _is_mostly_empty(archive, name)]
        parts = {name: archive.read(name) for name in archive.namelist()} if sparse else {}
    strays = []
    for name in sparse:
        parts[name], addresses = _cleaned(parts[name])
        strays += addresses
    return zipped(parts) if strays else path.read_bytes(), strays


def _is_mostly_empty(archive: zipfile.ZipFile, name: str) -> bool:
    """Whether this is a sheet that spans more cells than it has bytes."""
    with archive.open(name) as part:
        last = SHEET.fullmatch(name) and LAST_CELL.search(part.read(4096))
    row, column = xl_cell_to_rowcol(last[1].decode()) if last else (-1, -1)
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
