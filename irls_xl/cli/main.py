"""The command line's arguments. Each command's module loads only when that command runs."""

import argparse
import io
import sys
from importlib import import_module
from pathlib import Path

from .. import __version__
from ..option_names import IN_TERMINAL
from ..sheet.declare import cell_errors
from ..tables.errors import CellError
from ..user_errors import UserError
from .data_options import add_data_options
from .host_options import add_host_commands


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
    except (CellError, UserError) as error:
        reason = error.message if isinstance(error, CellError) else str(error)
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
    fit.add_argument(
        "-o", "--out", type=Path, metavar="XLSX", help="write the report as a workbook"
    )
    fit.add_argument("--force", action="store_true", help="replace the files of --out and --plot")

    book = command("workbook", "books:workbook", "write the pass-by-pass workbook for a file")
    add_data_options(book)
    book.add_argument("-o", "--out", type=Path, help="the .xlsx to write (default FILE_irls.xlsx)")
    edition = book.add_mutually_exclusive_group().add_argument
    edition("--addin", action="store_true", help="use the add-in's functions (the default for mm)")
    edition("--no-addin", action="store_true", help="use built-in formulas only (the default)")
    book.add_argument("--force", action="store_true", help="replace the file if it exists")
    book.set_defaults(weights=None, no_intercept=False, by=None)

    add_host_commands(command)
    return parser
