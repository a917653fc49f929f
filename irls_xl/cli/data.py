"""What `fit` and `workbook` share: the file and the family."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from ..core.families.family import Family
from ..files.load import Loaded, NewFile, Request, load, load_new
from ..files.options import File, RowRange
from ..sheet.arguments import option
from ..sheet.family_choice import YES_NO_NAMES, family_for
from ..tables.errors import CellError
from ..tables.roles import Times
from ..tables.table import Table
from ..user_errors import UserError
from .data_options import DECIMALS


def family_of(options: Namespace, table: Table) -> Family:
    return family_for(table, option("family", options.family), option("param", options.param))


def load_file(options: Namespace) -> Loaded:
    if options.model is not None and options.x:
        raise UserError("--model names the predictors itself, so leave out --x")
    columns = options.model, options.y, options.x, options.weights, options.by or options.id
    yes_no = option("family", options.family) in YES_NO_NAMES
    request = Request(*columns, not options.no_intercept, yes_no)
    return load(_file(options), request)


def load_new_rows(path: Path, options: Namespace, loaded: Loaded, time: Times | None) -> NewFile:
    """Another file's rows, to predict for.

    The notes on how it was read join those of `loaded`.
    """
    file = replace(_file(options), path=path, sheet=None, rows=RowRange())
    file = replace(file, separator=loaded.separator, formats=loaded.formats)
    try:
        new = load_new(file, loaded.table.terms, time, options.id)
    except CellError as error:
        raise UserError(f"{path}: {error.message}") from None
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    if new.rows.problems and not len(new.rows.x):
        raise UserError(f"{path}: {next(iter(new.rows.problems.values())).message}")
    loaded.notes.extend(f"{path}: {note}" for note in new.notes)
    return new


def _file(options: Namespace) -> File:
    return File(
        options.file,
        options.sheet,
        DECIMALS.get(options.decimal),
        options.dates,
        options.encoding,
        options.na,
        [mark for mark in options.marks if mark.strip()],
        RowRange(*options.rows),
    )
