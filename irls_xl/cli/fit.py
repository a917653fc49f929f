"""`irls-xl fit`: a quick check of a file. `irls-xl workbook` loads its file in the same way."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from ..analysis.analysis import Settings, analyse
from ..analysis.by_group import group_lines, group_predictions
from ..analysis.findings import Findings, NewTable
from ..analysis.predicting import predictions_of
from ..analysis.suggestion import suggest
from ..core.families import Family
from ..files.file_table import File
from ..files.load import Loaded, Request, load, load_new
from ..saving import check_output, save
from ..sheet.arguments import YES_NO_NAMES, Arguments, family_for, option
from ..tables.errors import UserError
from ..tables.headings import find_column
from ..tables.models.model import as_typed
from ..tables.table import Table
from .main import DECIMALS
from .printing import print_groups, print_json, print_text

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
    _check_options(options)
    with Progress(options.file) as progress:
        progress.begin("reading")
        loaded = _load_as_suggested(options) if options.suggest else load_file(options)
        given = Arguments(errors=options.errors, nboots=options.nboots, seed=options.seed)
        settings = given.settings(family_of(options, loaded.table))
        progress.begin("fitting")
        if options.by:
            _fit_groups(options, loaded, settings, progress)
        else:
            _fit_whole(options, loaded, settings, progress)
    if options.out and not options.json:
        print(f"\nWrote {options.out}.")


def _check_options(options: Namespace) -> None:
    """Before the work, so that none is done in vain. They are read as a formula's arguments are."""
    if options.by and (options.plot or options.id):
        raise UserError("--by gives one table of all the groups, so leave out --plot and --id")
    if options.level is not None and not options.predict:
        raise UserError("--level is for the ranges of --predict. For intervals, give --alpha")
    for name in "alpha", "nboots", "seed", "level", "errors":
        setattr(options, name, option(name, getattr(options, name)))
    data_files = [path for path in (options.file, options.predict) if path]
    if options.out:
        check_output(options.out, "--out", [".xlsx"], data_files, options.force)
    if options.plot:
        check_output(options.plot, "--plot", [".png", ".svg", ".pdf"], data_files, options.force)


def _fit_whole(options: Namespace, loaded: Loaded, settings: Settings, progress: Progress) -> None:
    table, new = loaded.table, None
    if (options.out or options.plot) and not options.id:
        table = replace(table, is_anonymous=True)
    analysis = analyse(table, settings, progress=progress.count)
    # Asked for here, so that each wait has a name and a failure prints nothing.
    _ = analysis.fit
    progress.begin("bootstrap" if settings.method == "bootstrap" else "standard errors")
    _ = analysis.covariance
    if options.predict:
        progress.begin("predicting")
        file = load_new(options.predict, loaded, analysis.time, options.id)
        predictions = predictions_of(analysis, file.rows, options.level)
        new = NewTable(predictions, file.row_numbers, file.columns)
    progress.begin("outliers")
    findings = Findings(analysis, options.alpha, new)
    _ = analysis.outliers, findings.paragraphs

    progress.begin("writing")
    # matplotlib and the workbook's code are slow to load, so they wait until they are wanted.
    if options.plot:
        from ..plot import figure_of, picture_bytes

        if not findings.pictures:
            raise UserError("the model has no predictor to draw y against, so leave out --plot")
        save(options.plot, picture_bytes(figure_of(findings), options.plot.suffix[1:].lower()))
    if options.out:
        from ..books.report.workbook import report_book

        save(options.out, report_book(findings, f"the file {options.file.name}", loaded.weights))
    progress.close()
    if options.json:
        print_json(findings, loaded.notes)
    else:
        print_text(findings, loaded.notes)


def _fit_groups(options: Namespace, loaded: Loaded, settings: Settings, progress: Progress) -> None:
    table, new = loaded.table, None
    assert table.given_ids is not None
    heading, lines = table.given_ids.heading, group_lines(table, settings)
    if options.predict:
        file = load_new(options.predict, loaded, table.time, heading)
        source = file.source
        ids = source.columns[find_column(heading, source.headings, f"in {options.predict}, ")]
        predictions = group_predictions(table, settings, source, ids, options.level)
        new = NewTable(predictions, file.row_numbers, file.columns)
    if options.out:
        from ..books.report.workbook import groups_book

        title = f"{table.y_name}, fitted for each {options.by}"
        used = [table.source.headings[j] for j in [*table.model.columns, *table.model.role_columns]]
        save(options.out, groups_book(title, lines, new, [heading, *used]))
    progress.close()
    print_groups(lines, [*table.notes, *loaded.notes], new, options.json)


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


def family_of(options: Namespace, table: Table) -> Family:
    return family_for(table, option("family", options.family), option("param", options.param))


def load_file(options: Namespace) -> Loaded:
    if options.model is not None and options.x:
        raise UserError("--model names the predictors itself, so leave out --x")
    columns = options.model, options.y, options.x, options.weights, options.by or options.id
    name = option("family", options.family)
    request = Request(*columns, not options.no_intercept, name in YES_NO_NAMES, name == "binomial")
    spelling = DECIMALS.get(options.decimal), options.dates, options.encoding
    file = File(options.file, options.sheet, *spelling, options.na, options.marks, *options.rows)
    return load(file, request)
