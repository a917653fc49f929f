"""What a user does with Calc's menus, on the open workbook. Runs in a Python that has UNO."""

import json
import os
import sys

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.table import TableSortField


def insert_row(sheet, number):
    sheet.Rows.insertByIndex(number - 1, 1)


def delete_row(sheet, number):
    sheet.Rows.removeByIndex(number - 1, 1)


def cut_and_paste(sheet, source, target):
    sheet.moveRange(sheet[target].CellAddress, sheet[source].RangeAddress)


def sort_from(sheet, cell):
    """Sort the table round a cell by its first column, downwards. Returns the table's address."""
    table = sheet.createCursorByRange(sheet[cell])
    table.collapseToCurrentRegion()
    fields = uno.Any("[]com.sun.star.table.TableSortField", (TableSortField(IsAscending=False),))
    table.sort(
        [
            PropertyValue(Name="SortFields", Value=fields),
            PropertyValue(Name="ContainsHeader", Value=True),
        ]
    )
    return table.AbsoluteName.rpartition(".")[2].replace("$", "")


def chart_corners(sheet):
    """The bottom right corner of each chart, in pixels from the top left of A1."""
    pixels = 96 / 2540
    return [
        [pixels * (c.Position.X + c.Size.Width), pixels * (c.Position.Y + c.Size.Height)]
        for c in sheet.DrawPage
    ]


connection, sheet_name, action, *arguments = json.loads(sys.argv[1])
resolver = uno.getComponentContext().ServiceManager.createInstance(
    "com.sun.star.bridge.UnoUrlResolver"
)
context = resolver.resolve(f"uno:{connection}StarOffice.ComponentContext")
[book] = context.ServiceManager.createInstance("com.sun.star.frame.Desktop").Components
print(json.dumps(globals()[action](book.Sheets[sheet_name], *arguments)), flush=True)
os._exit(0)  # UNO's threads can crash an ordinary exit
