"""Drive LibreOffice. Runs in a Python that has UNO; see calc.py for the other end.

Each line of standard input is a JSON list: a method of Driver and its arguments.
"""

import json
import sys
import time
from contextlib import suppress
from pathlib import Path

import uno
from com.sun.star.accessibility.AccessibleRole import ALERT, DIALOG
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException
from com.sun.star.sheet import TableFilterField
from com.sun.star.uno import RuntimeException

BOXES = ALERT, DIALOG


def properties(**values):
    return tuple(PropertyValue(Name=name, Value=value) for name, value in values.items())


def texts_in(part):
    context = part.AccessibleContext
    if hasattr(context, "getText"):
        yield context.getText()
    for index in range(context.AccessibleChildCount):
        yield from texts_in(context.getAccessibleChild(index))


class Driver:
    def __init__(self, pipe):
        local = uno.getComponentContext()
        resolver = local.ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")
        for _ in range(600):
            try:
                context = resolver.resolve(f"uno:pipe,name={pipe};urp;StarOffice.ComponentContext")
                break
            except NoConnectException:
                time.sleep(0.1)
        self.desktop = context.ServiceManager.createInstance("com.sun.star.frame.Desktop")
        self.services, self.book = context.ServiceManager, None

    def open(self, path=None, hidden=True):
        if self.book is not None:
            self.book.close(True)
        url = uno.systemPathToFileUrl(path) if path else "private:factory/scalc"
        options = properties(Hidden=hidden, AsTemplate=True)  # a copy, which leaves no lock file
        self.book = self.desktop.loadComponentFromURL(url, "_blank", 0, options)
        return list(self.book.Sheets.ElementNames)

    def save(self, path, kind):
        self.book.storeToURL(uno.systemPathToFileUrl(path), properties(FilterName=kind))

    def recalculate(self):
        started = time.perf_counter()
        self.book.calculateAll()
        return time.perf_counter() - started

    def cells(self, address):
        sheet, _, place = address.rpartition("!")
        return self.book.Sheets[sheet or 0].getCellRangeByName(place)

    def put(self, address, rows):
        """None leaves a cell blank; text that starts with = is a formula."""
        texts = [["" if cell is None else str(cell) for cell in row] for row in rows]
        self.cells(address).setFormulaArray(texts)

    def recalculate_then_put(self, address, rows):
        """With no pause between the two, as in a macro."""
        self.recalculate()
        self.put(address, rows)
        return self.get(address)

    def put_array(self, address, formula):
        self.cells(address).setArrayFormula(formula)

    def name(self, name, address):
        self.book.NamedRanges.addNewByName(name, address, self.cells("A1").CellAddress, 0)

    def clear(self, address):
        self.cells(address).clearContents(1023)

    def formula(self, address):
        return self.cells(address).getFormula()

    def get(self, address):
        """An error comes back as {"error": its text}."""
        cells = self.cells(address)
        return [
            [
                {"error": cells.getCellByPosition(j, i).String} if value is None else value
                for j, value in enumerate(row)
            ]
            for i, row in enumerate(cells.getDataArray())
        ]

    def select(self, address):
        self.book.CurrentController.select(self.cells(address))

    def hide_columns(self, address):
        self.cells(address).Columns.IsVisible = False

    def filter_below(self, address, column, limit):
        """Show only the rows of a table whose number in this column is below the limit."""
        table = self.cells(address)
        rule = table.createFilterDescriptor(True)
        rule.ContainsHeader = True
        less = uno.Enum("com.sun.star.sheet.FilterOperator", "LESS")
        field = TableFilterField(Field=column, Operator=less, IsNumeric=True, NumericValue=limit)
        rule.setFilterFields((field,))
        table.filter(rule)

    def protect(self):
        self.book.Sheets[0].protect("")

    def date_columns(self, address):
        """As the extension's menu item finds them."""
        sys.path.insert(0, str(Path(__file__).parents[2] / "irls_xl/hosts/libreoffice"))
        from shim.menu import date_columns

        cells = self.cells(address)
        return date_columns(self.book, cells, cells.getDataArray())

    def help_on(self, name):
        """What the function wizard shows: the description, and each argument with its own."""
        for function in self.services.createInstance("com.sun.star.sheet.FunctionDescriptions"):
            shown = {each.Name: each.Value for each in function}
            if shown["Name"].lower() == name.lower():
                return [
                    shown["Description"],
                    *([a.Name, a.Description] for a in shown["Arguments"]),
                ]

    def is_modified(self):
        return self.book.isModified()

    def silence_greetings(self):
        """A new profile would cover the sheet with a tip of the day and with release notes."""
        provider = self.services.createInstance("com.sun.star.configuration.ConfigurationProvider")
        for path, name, value in (
            ("/org.openoffice.Office.Common/Misc", "ShowTipOfTheDay", False),
            ("/org.openoffice.Setup/Product", "ooSetupLastVersion", "999.9"),
        ):
            node = provider.createInstanceWithArguments(
                "com.sun.star.configuration.ConfigurationUpdateAccess", properties(nodepath=path)
            )
            node.setPropertyValue(name, value)
            node.commitChanges()

    def box_texts(self):
        """The texts in the dialog that is open, as a screen reader gets them. Else None."""
        toolkit = self.services.createInstance("com.sun.star.awt.Toolkit")
        for window in map(toolkit.getTopWindow, range(toolkit.TopWindowCount)):
            with suppress(AttributeError, RuntimeException):  # a window may close meanwhile
                if window.isVisible() and window.AccessibleContext.AccessibleRole in BOXES:
                    return list(texts_in(window))
        return None

    def other_books(self):
        return len([book for book in self.desktop.Components if book != self.book])

    def turn_to_other_book(self):
        """Closes the present one. Returns where the other is stored, which is "" if it is new."""
        [other] = [book for book in self.desktop.Components if book != self.book]
        self.book.close(True)
        self.book = other
        return other.Location

    def quit(self):
        if self.book is not None:
            self.book.setModified(False)  # or, on a screen, it asks whether to save
        self.desktop.terminate()


driver = Driver(sys.argv[1])
for line in sys.stdin:
    method, *arguments = json.loads(line)
    try:
        answer = {"value": getattr(driver, method)(*arguments)}
    except Exception as error:
        answer = {"failure": repr(error)}
    print(json.dumps(answer), flush=True)
