"""Put each formula's result below it, on the pages with examples: python -m docs.make_tour"""

import csv
import datetime as dt
import re
from pathlib import Path

from irls_xl.books.reference import arguments_of
from irls_xl.sheet.declare import evaluate

from .make_reference import aligned

PAGES = [Path(__file__).with_name(name) for name in ("from-a-table.md", "time-and-groups.md")]
FORMULA = re.compile(r"^```\n(=(\w+)\((.*)\))\n[^`]*```", re.MULTILINE)
DATA_FILE = re.compile(r"\]\((\w+\.csv)\)")
NEW_CARS = re.compile(r"^```\n(Horsepower [^`]*)```", re.MULTILINE)


def page(path: Path) -> str:
    text = path.read_text(encoding="utf-8")

    def with_result(match: re.Match[str]) -> str:
        formula, name, arguments = match.groups()
        sheet = sheet_for(path, text[: match.start()])
        rows = evaluate(name, arguments_of(arguments, sheet), lambda error: error.code)
        shown = "".join(f"{line}\n" for [line] in rows) if name == "IRLSSummary" else aligned(rows)
        return f"```\n{formula}\n{shown}```"

    return FORMULA.sub(with_result, text)


def sheet_for(path: Path, text_so_far: str) -> list[list[object]]:
    """The file that the page has last linked to, and beside it any cars that were typed in."""
    name = DATA_FILE.findall(text_so_far)[-1]
    with path.with_name(name).open(encoding="utf-8", newline="") as file:
        sheet = [[as_cell(text) for text in row] for row in csv.reader(file)]
    for typed in NEW_CARS.findall(text_so_far):
        for row, line in zip(sheet, typed.splitlines(), strict=False):
            row += ["", *line.split()]
    return sheet


def as_cell(text: str) -> object:
    return dt.date.fromisoformat(text) if re.fullmatch(r"\d{4}-\d\d-\d\d", text) else text


if __name__ == "__main__":
    for each in PAGES:
        each.write_text(page(each), encoding="utf-8", newline="\n")
