"""`irls-xl fit`: a quick check of a file. `irls-xl workbook` loads its file in the same way."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from ..analysis.analysis import Settings
from ..analysis.by_group import group_lines, group_predictions
from ..analysis.findings import Findings, NewTable
from ..analysis.glm import analyse
from ..analysis.predicting import predictions_of
from ..analysis.report import Lines
from ..analysis.shown_columns import given_of
from ..analysis.suggestion import suggest
from ..core.families.family import Family
from ..files.load import Loaded, NewFile, Request, load, load_new
from ..files.options import File, RowRange
from ..saving import check_output, save
from ..sheet.arguments import YES_NO_NAMES, family_for, make_settings, option
from ..tables.errors import CellError
from ..tables.headings import find_column
from ..tables.models.tokens import as_typed
from ..tables.rows import Times
from ..tables.table import Table
from ..user_errors import UserError
from .main import DECIMALS
from .printing import print_groups_as_json, print_json, print_predictions, print_table, print_text

PICTURES = ".png", ".svg", ".pdf"
LARGE_FILE = 5_000_000  # bytes; even its first stage is a wait, so that shows at once


class Progress(tqdm):
    """Says what a long command is doing. Only in a terminal, and the line is wiped at the end."""

    def __init__(self, file: Path) -> None:
        delay = 0 if file.is_file() and file.stat().st_size > LARGE_FILE else 0.5
        super().__init__(
            unit=" resamples", delay=delay, leave=False, mininterval=0, miniters=0, disable=None
        )

    def begin(self, stage: str) -> None:
        self.total: int | None = None
        self.bar_format: str | None = "{desc} ({elapsed})"
        self.desc = stage
        self.update(-self.n)

    def count(self, done: int, total: int) -> None:
        self.total, self.bar_format = total, None
        self.update(done - self.n)


def run(options: Namespace) -> None:
    alpha, resamples = option("alpha", options.alpha), option("nboots", options.nboots)
    seed, level = option("seed", options.seed), option("level", options.level)
    errors = option("errors", options.errors)
    _check_outputs(options)

    with Progress(options.file) as progress:
        progress.begin("reading")
        loaded = _load_as_suggested(options) if options.suggest else load_file(options)
        settings = make_settings(family_of(options, loaded.table), errors, resamples, seed)
        if options.by:
            progress.begin("fitting")
            groups = group_lines(loaded.table, settings)
            new = _predict_by_group(options, loaded, settings, level) if options.predict else None
        else:
            table = loaded.table
            if (options.out or options.plot) and not options.id:
                table = replace(table, is_anonymous=True)
            analysis = analyse(table, settings, progress=progress.count)
            # Asked for here, so that each wait has a name and a failure prints nothing.
            progress.begin("fitting")
            _ = analysis.fit
            progress.begin("bootstrap" if settings.method == "bootstrap" else "standard errors")
            _ = analysis.covariance
            new = None
            if options.predict:
                progress.begin("predicting")
                file = load_new_rows(options.predict, options, loaded, analysis.time, options.id)
                predictions = predictions_of(analysis, file.rows, level)
                new = NewTable(predictions, file.row_numbers, file.columns)
            progress.begin("outliers")
            findings = Findings(analysis, loaded.table.row_number, alpha, loaded.notes, new)
            _ = analysis.outliers, findings.summary
            progress.begin("writing")
            _write(options, findings, loaded)

    if options.by:
        _show_groups(options, groups, loaded, new)
    elif options.json:
        print_json(findings)
    else:
        print_text(findings, options.out)


def _load_as_suggested(options: Namespace) -> Loaded:
    """It puts the suggested model and family into the options, unless a family is named."""
    has_terms = bool(options.model or options.x)
    if not has_terms:
        options.model = f"{as_typed(options.y)} ~ 1"
    loaded = load_file(options)
    suggestion = suggest(loaded.table, has_terms, loaded.weights)
    options.model, options.x = suggestion.model, None
    options.family = options.family or suggestion.family
    loaded = load_file(options)
    loaded.notes[:0] = [f"The suggested model is {suggestion.model}.", *suggestion.sentences]
    return loaded


def _write(options: Namespace, findings: Findings, loaded: Loaded) -> None:
    """matplotlib and the workbook's code are slow to load, so they wait until they are wanted."""
    if options.plot:
        from ..plot import figure_of, picture_bytes

        if not findings.pictures:
            raise UserError("the model has no predictor to draw y against, so leave out --plot")
        save(options.plot, picture_bytes(figure_of(findings), options.plot.suffix[1:].lower()))
    if options.out:
        from ..books.report.workbook import report_book

        given = given_of(f"the file {options.file.name}", findings.analysis, loaded.weights)
        save(options.out, report_book(findings, given))


def _predict_by_group(
    options: Namespace, loaded: Loaded, settings: Settings, level: float
) -> NewTable:
    assert loaded.table.given_ids is not None
    heading = loaded.table.given_ids.heading
    file = load_new_rows(options.predict, options, loaded, loaded.table.time, heading)
    ids = file.source.columns[find_column(heading, file.source.headings, f"in {options.predict}, ")]
    predictions = group_predictions(loaded.table, settings, file.source, ids, level)
    return NewTable(predictions, file.row_numbers, file.columns)


def _show_groups(options: Namespace, lines: Lines, loaded: Loaded, new: NewTable | None) -> None:
    if options.out:
        from ..books.report.workbook import groups_book

        title = f"{loaded.table.y_name}, fitted for each {options.by}"
        table = loaded.table
        assert table.given_ids is not None
        used = [table.source.headings[j] for j in [*table.model.columns, *table.model.role_columns]]
        save(options.out, groups_book(title, lines, new, [table.given_ids.heading, *used]))
    if options.json:
        print_groups_as_json(lines, [*loaded.table.notes, *loaded.notes], new)
        return
    for note in [*loaded.table.notes, *loaded.notes]:
        print(note)
    print_table(lines)
    print_predictions(new)
    if options.out:
        print(f"\nWrote {options.out}.")


def _check_outputs(options: Namespace) -> None:
    """Before the work, so that none is done in vain."""
    if options.plot and options.plot.suffix.lower() not in PICTURES:
        raise UserError(f"the name after --plot must end in {', '.join(PICTURES)}")
    if options.by and (options.plot or options.id):
        raise UserError("--by gives one table of all the groups, so leave out --plot and --id")
    if options.level is not None and not options.predict:
        raise UserError("--level is for the ranges of --predict. For intervals, give --alpha")
    if options.out and options.out.suffix.lower() != ".xlsx":
        raise UserError(f"the name after --out must end in .xlsx, unlike {options.out}")
    data_files = [path for path in (options.file, options.predict) if path]
    if options.out:
        check_output(options.out, "--out", data_files, options.force)
    if options.plot:
        check_output(options.plot, "--plot", data_files, options.force)


def family_of(options: Namespace, table: Table) -> Family:
    return family_for(table, option("family", options.family), option("param", options.param))


def load_file(options: Namespace) -> Loaded:
    if options.model is not None and options.x:
        raise UserError("--model names the predictors itself, so leave out --x")
    columns = options.model, options.y, options.x, options.weights, options.by or options.id
    name = option("family", options.family)
    request = Request(*columns, not options.no_intercept, name in YES_NO_NAMES, name == "binomial")
    return load(_file(options), request)


def load_new_rows(
    path: Path, options: Namespace, loaded: Loaded, time: Times | None, id_name: str | None
) -> NewFile:
    """Another file's rows, to predict for.

    The notes on how it was read join those of `loaded`.
    """
    file = replace(_file(options), path=path, sheet=None, rows=RowRange())
    file = replace(file, separator=loaded.separator, formats=loaded.formats)
    try:
        new = load_new(file, loaded.table.terms, time, id_name)
    except CellError as error:
        raise UserError(f"{path}: {error.message}") from None
    except UserError as error:
        message = f"{path}: {error}"
        if "--rows" in str(error):
            message += ". But --rows is for the fitted file, so delete the other rows from this one"
        raise UserError(message) from None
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
