"""No output replaces a data file, and none replaces another file without --force."""

from pathlib import Path

import pandas as pd
import pytest
from shops import ROWS

from irls_xl.cli.main import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = pd.DataFrame(ROWS, columns=["x", "y"])
    frame.to_excel("in.xlsx", index=False, engine="xlsxwriter")
    frame.to_csv("text.svg", index=False)


@pytest.mark.parametrize("force", ["", "--force"])
@pytest.mark.parametrize("way", ["", "new/../"])
@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("fit in.xlsx --out", "in.xlsx"),
        ("fit text.svg --predict in.xlsx --out", "in.xlsx"),
        ("fit text.svg --plot", "text.svg"),
        ("workbook in.xlsx -o", "in.xlsx"),
    ],
)
def test_a_data_file_is_never_replaced(command, name, way, force, capsys):
    before = Path(name).read_bytes()
    assert main(f"{command} {way}{name} --y y {force}".split()) == 1
    assert "is a data file" in capsys.readouterr().err
    assert Path(name).read_bytes() == before


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("fit in.xlsx --out", "old.xlsx"),
        ("fit in.xlsx --plot", "old.svg"),
        ("workbook in.xlsx -o", "old.xlsx"),
    ],
)
def test_another_file_is_replaced_only_with_force(command, name):
    Path(name).write_bytes(b"mine")
    for way in "", "new/../":
        assert main(f"{command} {way}{name} --y y".split()) == 1
        assert Path(name).read_bytes() == b"mine"
    assert main(f"{command} {name} --y y --force".split()) == 0
    assert Path(name).read_bytes() != b"mine"
