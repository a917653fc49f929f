"""What the tests of the written report share."""

import openpyxl
import pandas as pd

from irls_xl.cli.main import main


def report(folder, *arguments):
    assert main(["fit", *map(str, arguments), "--out", str(folder / "out.xlsx")]) == 0
    return openpyxl.load_workbook(folder / "out.xlsx")


def table_of(sheet, first):
    rows = list(sheet.values)
    top = next(place for place, row in enumerate(rows) if row[0] == first)
    end = next((i for i in range(top, len(rows)) if rows[i][0] is None), len(rows))
    return pd.DataFrame(rows[top + 1 : end], columns=rows[top]).set_index(first)


def page_of(book):
    return " ".join(cell for row in book["Report"].values for cell in row if cell)
