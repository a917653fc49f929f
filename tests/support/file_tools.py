"""What the tests of data files share."""

from argparse import Namespace

import openpyxl
from shops import SALES, STAFF

from irls_xl.cli.main import make_parser


def parse(path, *options) -> Namespace:
    return make_parser().parse_args(["fit", str(path), *options])


def workbook(sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def assert_whole_table(loaded, note=""):
    assert (loaded.table.x.T.tolist(), loaded.table.y.tolist()) == ([STAFF], SALES)
    assert note in " ".join(loaded.notes)
