"""Each kind of file that we write, against what is published about the files that Excel reads."""

import io
import json
import re
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import pytest
from tools import PROJECT
from workbook_tools import course_bytes

from irls_xl.books.course.editions import course
from irls_xl.books.kit.area import at
from irls_xl.books.reference import reference
from irls_xl.cli.main import main
from irls_xl.hosts.excel import addin

# Each name starts with =, so it must stay text wherever it is shown.
TABLE = "=x,=kind,=y\n" + "".join(
    f"{i},{'=a' if i % 3 else '=b'},{2 * i + i * i % 5 + 90 * (i == 7)}\n" for i in range(1, 25)
)
CELL = re.compile(r'<c r="(\w+)"(?: s="(\d+)")?(?: t="(\w+)")?>(?:(<f)|<v>([^<]*))')
ARRAY = re.compile(r'<f t="array" ref="([^"]+)"')
TEXT_FORMAT = "49"


def written_by(command, *options):
    with TemporaryDirectory() as folder:
        table, out = Path(folder, "table.csv"), Path(folder, "out.xlsx")
        table.write_text(TABLE)
        assert main([command, str(table), "--y", "=y", *options, "--out", str(out)]) == 0
        return out.read_bytes()


WRITERS = {
    "course.xlsx": lambda: course_bytes(True),
    "course_no_addin.xlsx": lambda: course_bytes(False),
    "course.xlsm": lambda: course(True).to_bytes(addin.addin_parts()["xl/vbaProject.bin"]),
    "functions.xlsx": lambda: reference().to_bytes(),
    "passes.xlsx": lambda: written_by("workbook", "--addin"),
    "passes_no_addin.xlsx": lambda: written_by("workbook", "--family", "bisquare"),
    "passes_poisson.xlsx": lambda: written_by("workbook", "--family", "poisson"),
    "report.xlsx": lambda: written_by("fit"),
    "groups.xlsx": lambda: written_by("fit", "--by", "=kind"),
    "irls_xl.xlam": lambda: addin.build()[addin.FILE_NAME],
}
every_workbook = pytest.mark.parametrize("name", [one for one in WRITERS if one.endswith(".xlsx")])


@cache
def content_of(name):
    return WRITERS[name]()


def part_of(name, part):
    return ZipFile(io.BytesIO(content_of(name))).read(part).decode()


def sheets_of(name):
    parts = ZipFile(io.BytesIO(content_of(name))).namelist()
    return [part_of(name, part) for part in parts if part.startswith("xl/worksheets/sheet")]


def cells_in(addresses):
    areas = map(at, addresses)
    return {one.cell(i, j) for one in areas for i in range(one.height) for j in range(one.width)}


def errors_in(validator, path):
    done = subprocess.run([validator, path], capture_output=True, text=True)
    return json.loads(done.stdout)["errors"]


@pytest.mark.parametrize("name", WRITERS)
def test_the_open_xml_validator_finds_no_error(validator, tmp_path, name):
    (tmp_path / name).write_bytes(content_of(name))
    assert errors_in(validator, tmp_path / name) == []


def test_the_validator_finds_a_planted_error(validator, tmp_path):
    path = tmp_path / "planted.xlsx"
    with ZipFile(PROJECT / "workbooks" / "irls_functions.xlsx") as old, ZipFile(path, "w") as new:
        for part in old.namelist():
            new.writestr(part, old.read(part).replace(b't="str"', b't="text"'))
    assert "'text'" in errors_in(validator, path)[0]["description"]


@every_workbook
def test_no_array_formula_is_in_a_merged_cell(name):
    for sheet in sheets_of(name):
        if merged := cells_in(re.findall(r'<mergeCell ref="([^"]+)"', sheet)):
            assert merged & cells_in(ARRAY.findall(sheet)) == set()


@every_workbook
def test_text_under_an_array_formula_is_stored_as_a_result(name):
    for sheet in sheets_of(name):
        constants = cells_in(cell for cell, _, kind, *_ in CELL.findall(sheet) if kind == "s")
        assert constants & cells_in(ARRAY.findall(sheet)) == set()
        assert "PART_OF_ARRAY" not in sheet


@every_workbook
def test_text_that_starts_with_an_equals_sign_has_the_text_format_and_no_formula_has(name):
    """Replacing = with = enters each such cell again, and its format decides what it becomes."""
    strings = re.findall(r"<si>(.*?)</si>", part_of(name, "xl/sharedStrings.xml"), re.DOTALL)
    texts = [re.sub("<[^>]*>", "", string) for string in strings]
    styles = part_of(name, "xl/styles.xml").partition("<cellXfs")[2].partition("</cellXfs")[0]
    formats = re.findall(r'<xf numFmtId="(\d+)"', styles)
    assert any(text.startswith("=") for text in texts)
    for sheet in sheets_of(name):
        for cell, style, kind, formula, value in CELL.findall(sheet):
            looks_like_a_formula = kind == "s" and texts[int(value)].startswith("=")
            if formula or looks_like_a_formula:
                assert (formats[int(style or 0)] == TEXT_FORMAT) == looks_like_a_formula, cell
