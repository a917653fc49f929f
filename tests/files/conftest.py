"""Two ways to read a file: as far as its table, and through the whole command."""

import json

import pytest
from file_tools import parse, workbook

from irls_xl.cli.fit import load_file
from irls_xl.cli.main import main


@pytest.fixture
def load(tmp_path):
    """Loads text, or rows as a workbook, with these options."""

    def run(content, *options):
        path = tmp_path / ("data.csv" if isinstance(content, str) else "data.xlsx")
        if isinstance(content, str):
            path.write_bytes(content.encode())
        elif isinstance(content, bytes):
            path.write_bytes(content)
        elif content is not None:
            workbook({"Data": content}).save(path)
        return load_file(parse(path, *options or ["--y", "Sales"]))

    return run


@pytest.fixture
def fit(tmp_path, capsys):
    """Returns the JSON, or the message if the file is refused."""

    def run(content, *options, y="Price", name="data.csv"):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        code = main(["fit", str(tmp_path / name), "--y", y, "--json", "--nboots", "2", *options])
        printed = capsys.readouterr()
        return printed.err if code else json.loads(printed.out)

    return run
