"""Every worksheet function, small and large, through Python, COM under Wine and LibreOffice."""

import json
import subprocess
import sys
import tempfile
import time
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from irls_xl.books.course.editions import FILE_NAMES
from irls_xl.books.kit.area import Area
from irls_xl.books.kit.data import PRICES
from irls_xl.hosts.excel.addin import SERVER_MODULE
from irls_xl.hosts.packing import MANY_CELLS
from irls_xl.sheet.declare import DECLARATIONS, evaluate

from .calls import Ranges, arguments, ranges_of
from .solvers import draw
from .timing import ms, print_table, timed

PROJECT = Path(__file__).parents[1]
sys.path.insert(0, str(PROJECT / "tests" / "support"))  # the tests know how to drive the hosts
libreoffice, wine = import_module("calc"), import_module("wine")

# The tests save time with packages that are neither compiled nor copied.
WHOLE_WHEELS = wine.windows_path(import_module("wine_wheels").WHOLE)
AS_A_USER_HAS_IT = {"PIP_COMPILE": "1", "PIP_FIND_LINKS": WHOLE_WHEELS}
LARGE = 10_000, 5


def as_cells(ranges: Ranges) -> Ranges:
    return {name: values.tolist() for name, values in ranges.items()}


def as_vba_sends(argument: Any) -> Any:
    if isinstance(argument, list) and len(argument) * len(argument[0]) > MANY_CELLS:
        return wine.packed(argument)
    return argument


def through_python(ranges: Ranges) -> list[float]:
    return [
        timed(partial(evaluate, name, arguments(name, ranges), str))[0] for name in DECLARATIONS
    ]


def through_com(windows: Any, ranges: Ranges) -> tuple[float, list[float]]:
    """The first call with its start-up, and each function's second call."""
    calls = []
    for name in DECLARATIONS:
        sent = list(map(as_vba_sends, arguments(name, ranges)))
        calls += [[SERVER_MODULE, name, sent or [None]]] * 2
    seconds = [seconds for _, seconds in windows.com(calls)]
    windows.close_excel()
    return seconds[0], seconds[1::2]


def through_calc(calc: Any, ranges: Ranges) -> tuple[float, list[float]]:
    calc.open()
    addresses: dict[int, str] = {}  # of the ranges in the sheet, by the identity of their rows

    def in_formula(argument: Any) -> str:
        if not isinstance(argument, list):
            return "" if argument is None else json.dumps(argument)
        if id(argument) not in addresses:
            area = Area(0, 20 * (len(addresses) + 1), len(argument), len(argument[0]))
            calc.put(f"{area}", argument)
            addresses[id(argument)] = f"{area}"
        return addresses[id(argument)]

    calls = {name: arguments(name, ranges) for name in DECLARATIONS}
    first, seconds = 0.0, []
    for name, given in calls.items():
        formula = f"={name}({';'.join(map(in_formula, given))})"
        started = time.perf_counter()
        calc.put_array("A1", formula)
        assert not isinstance(calc.get("A1")[0][0], dict), name
        first = first or time.perf_counter() - started
        seconds.append(calc.recalculate())
        calc.clear("A1")
    return first, seconds


def command(folder: str, *words: str) -> str:
    run = partial(subprocess.check_output, [sys.executable, *words], cwd=folder)
    return ms(timed(run)[0])


def run(seed: int) -> None:
    data_sets = (PRICES.x, PRICES.y), draw("skewed", *LARGE, seed)
    sizes = [as_cells(ranges_of(x, y)) for x, y in data_sets]
    with tempfile.TemporaryDirectory() as folder:
        python = list(map(through_python, sizes))
        with wine.Windows(Path(folder), **AS_A_USER_HAS_IT) as windows:
            windows.install()
            com = [through_com(windows, ranges) for ranges in sizes]
        libreoffice.irls_xl(Path(folder), "install", "libreoffice")
        with libreoffice.Calc(Path(folder)) as calc:
            piped = [through_calc(calc, ranges) for ranges in sizes]
            calc.open(str(PROJECT / "workbooks" / FILE_NAMES[True]))
            course = min(calc.recalculate() for _ in range(3))

        columns = [c for i in (0, 1) for c in (python[i], com[i][1], piped[i][1])]
        headings = [
            f"{host}, {n} rows" for n in ("11", "10,000") for host in ("Python", "COM", "Calc")
        ]
        rows = ([name, *map(ms, row)] for name, *row in zip(DECLARATIONS, *columns, strict=True))
        title = "Milliseconds for one call. COM and Calc repeat a call, and may recall its fit"
        print_table(title, ["function", *headings], rows)

        np.savetxt(Path(folder, "p.csv"), PRICES.values, "%g", ",", header="a,b,y", comments="")
        cli, data = partial(command, folder, "-m", "irls_xl"), ["p.csv", "--y", "y"]
        waits = [
            ["first call through COM under Wine, with start-up", ms(com[0][0])],
            ["first call in Calc, with start-up", ms(piped[0][0])],
            ["recalculating the whole course in Calc", ms(course)],
            ["`import irls_xl`", command(folder, "-c", "import irls_xl")],
            ["`irls-xl demo`", cli("demo")],
            ["`irls-xl fit`, 11 rows", cli("fit", *data)],
            ["`irls-xl workbook`, 11 rows", cli("workbook", *data, "--force")],
        ]
        print_table("Other waits", ["what", "ms"], waits)
