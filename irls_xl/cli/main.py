"""The command line's arguments. Each command's module loads only when that command runs."""

import argparse
import io
import re
import sys
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from .. import __version__
from ..core.families import ALL_FAMILIES
from ..option_names import IN_TERMINAL
from ..tables.errors import CellError, cell_errors

DECIMALS = {"point": ".", "comma": ",", ".": ".", ",": ","}


class Extend(argparse.Action):
    """As the action "extend", but it keeps the value of --na=--, which argparse takes out."""

    def __call__(self, parser: Any, options: Any, values: Any, flag: Any = None) -> None:
        setattr(options, self.dest, [*(getattr(options, self.dest) or []), *(values or ["--"])])


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    options = make_parser().parse_args(arguments or ["--help"])
    if isinstance(sys.stdout, io.TextIOWrapper):  # a Windows console lacks some letters
        sys.stdout.reconfigure(errors="replace")
    module, _, function = options.run.partition(":")
    before = IN_TERMINAL.set(True)
    try:
        with cell_errors():
            return getattr(import_module(f".{module}", __package__), function)(options) or 0
    except CellError as error:
        reason = error.message
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        return 0
    except OSError as error:
        reason = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except KeyboardInterrupt:
        return 130
    finally:
        IN_TERMINAL.reset(before)
    print(f"irls-xl: {reason}.", file=sys.stderr)
    return 1


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("irls-xl", description="Regression that outliers cannot drag.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: str, summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        added.set_defaults(run=run)
        return added

    demo = command("demo", "books:demo", "print the worked example and write its workbooks")
    demo.add_argument("--out", type=Path, default=Path(), metavar="DIR", help="folder to write to")
    demo.add_argument("--force", action="store_true", help="replace workbooks that differ")

    fit = command("fit", "fit:run", "print the report for a text file or a workbook")
    add_data_options(fit)
    fit.add_argument("--suggest", action="store_true", help="fit the model that IRLSSuggest gives")
    fit.add_argument("--weights", metavar="NAME", help="a column of case weights")
    fit.add_argument("--by", metavar="NAME", help="one fit for each group in this column")
    fit.add_argument("--no-intercept", action="store_true", help="fit through the origin")
    fit.add_argument("--alpha", help="0.05, the default, gives 95%% intervals")
    fit.add_argument("--errors", metavar="METHOD", help="standard errors, such as classical or hc3")
    fit.add_argument("--nboots", metavar="N", help="bootstrap with this many resamples")
    fit.add_argument("--seed", metavar="N", help="the bootstrap's seed (default 1)")
    fit.add_argument("--json", action="store_true", help="print JSON, for scripts")
    fit.add_argument("--plot", type=Path, metavar="PNG", help="draw the fit and the effects")
    fit.add_argument("--predict", type=Path, metavar="FILE", help="predict for this file's rows")
    fit.add_argument("--level", help="the share that their ranges cover (default 0.95)")
    fit.add_argument("-o", "--out", type=Path, metavar="XLSX", help="write a report workbook")
    fit.add_argument("--force", action="store_true", help="replace the files of --out and --plot")

    book = command("workbook", "books:workbook", "write the pass-by-pass workbook for a file")
    add_data_options(book)
    book.add_argument("-o", "--out", type=Path, help="the .xlsx to write (default FILE_irls.xlsx)")
    edition = book.add_mutually_exclusive_group().add_argument
    edition("--addin", action="store_true", help="use the add-in's functions (the default for mm)")
    edition("--no-addin", action="store_true", help="use built-in formulas only (the default)")
    book.add_argument("--force", action="store_true", help="replace the file if it exists")
    book.set_defaults(weights=None, no_intercept=False, by=None)

    build = command("build", "hosts:build", "write an add-in file without installing it")
    hosts = ["excel", "libreoffice", "lite", "bundle"]
    on_bundles = "a bundle installs the Excel add-in on a PC with no Python or network"
    build.add_argument("host", type=str.lower, choices=hosts, help=on_bundles)
    build.add_argument("--out", type=Path, default=Path(), metavar="DIR", help="folder to write to")
    build.add_argument("--force", action="store_true", help="replace files that are not ours")
    for name, summary in ("install", "install an add-in"), ("uninstall", "remove an add-in"):
        setup = command(name, f"hosts:{name}", summary)
        setup.add_argument("host", type=str.lower, choices=["excel", "libreoffice"])
    command("doctor", "hosts:doctor", "check the installed add-ins, and say what to do")
    return parser


def row_range(text: str) -> tuple[int | None, int | None]:
    """Either end may be left out."""
    found = re.fullmatch(r"([1-9][0-9]*)?:([1-9][0-9]*)?", text.strip())
    if found is None:
        raise argparse.ArgumentTypeError("give row numbers as in 7:27, or 7: for row 7 onwards")
    first, last = (int(end) if end else None for end in found.groups())
    if first and last and first > last:
        raise argparse.ArgumentTypeError("the first row must not come after the last")
    return first, last


def add_data_options(parser: argparse.ArgumentParser) -> None:
    """Those that say which data to fit, which `fit` and `workbook` share."""
    add = parser.add_argument
    add("file", type=Path, metavar="FILE")
    what = parser.add_mutually_exclusive_group(required=True).add_argument
    what("--y", metavar="NAME", help="the column to explain, by heading or by letter")
    what("--model", metavar="TEXT", help='in place of --y and --x: "LN(Price) ~ Area + Region"')
    add_list = partial(add, nargs="+", action=Extend)
    add_list("--x", metavar="NAME", help="default: the other numeric columns, less identifiers")
    add("--id", metavar="NAME", help="names the rows (default: the first identifier column)")
    add_list("--na", metavar="TEXT", default=[], help="further marks for a missing value: ? -200")
    add_list("--marks", metavar="TEXT", default=[], help="footnote marks to drop from numbers: b *")
    add("--rows", type=row_range, default=(), metavar="FIRST:LAST", help="the rows that hold data")
    add("--family", metavar="F", help=f"{', '.join(ALL_FAMILIES)} (default: chosen to suit y)")
    add("--param", metavar="P", help="tau, p, the tuning constant or the degrees of freedom")
    add("--sheet", metavar="NAME", help="of a workbook (default: the first with the y column)")
    add("--decimal", choices=DECIMALS, metavar="point|comma", help="settles what 1,234 means")
    add("--dates", type=str.lower, choices=["dmy", "mdy"], help="settles what 03/04/2026 means")
    add("--encoding", metavar="NAME", help="if not UTF-8, UTF-16 or Windows Western (cp1252)")
