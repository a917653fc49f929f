"""`irls-xl fit`: a quick check of a file."""

from argparse import Namespace
from dataclasses import replace

from ..analysis.analysis import Analysis
from ..analysis.by_group import group_lines
from ..analysis.findings import Findings, NewTable
from ..analysis.glm import analyse
from ..analysis.predicting import predictions_of
from ..analysis.report import Lines
from ..analysis.shown_columns import given_of
from ..core.inference.resampling import DEFAULT_SEED
from ..files.load import Loaded
from ..saving import check_output, save
from ..sheet.arguments import make_settings, option
from ..user_errors import UserError
from .as_json import print_groups_as_json, print_json
from .as_text import print_text
from .data import family_of, load_file, load_new_rows
from .printing import print_table
from .progress import stages

PICTURES = ".png", ".svg", ".pdf"


def run(options: Namespace) -> None:
    alpha, resamples = option("alpha", options.alpha, 0.05), option("nboots", options.nboots)
    seed, level = option("seed", options.seed, DEFAULT_SEED), option("level", options.level, 0.95)
    errors = option("errors", options.errors)
    _check_outputs(options)

    with stages(options.file) as stage:
        stage.begin("reading")
        loaded = load_file(options)
        settings = make_settings(family_of(options, loaded.table), errors, resamples, seed)
        if options.by:
            stage.begin("fitting")
            groups = group_lines(loaded.table, settings)
        else:
            table = loaded.table
            if (options.out or options.plot) and not options.id:
                table = replace(table, is_anonymous=True)
            analysis = analyse(table, settings, progress=stage.count)
            # Asked for here, so that each wait has a name and a failure prints nothing.
            stage.begin("fitting")
            _ = analysis.fit
            stage.begin("bootstrap" if settings.method == "bootstrap" else "standard errors")
            _ = analysis.covariance
            new = None
            if options.predict:
                stage.begin("predicting")
                new = _predict(options, loaded, analysis, level)
            stage.begin("outliers")
            findings = Findings(analysis, loaded.table.row_number, alpha, loaded.notes, new)
            _ = analysis.outliers, findings.summary
            stage.begin("writing")
            _write(options, findings, loaded)

    if options.by:
        _show_groups(options, groups, loaded)
    elif options.json:
        print_json(findings)
    else:
        print_text(findings, options.out)


def _write(options: Namespace, findings: Findings, loaded: Loaded) -> None:
    """matplotlib and the workbook's code are slow to load, so they wait until they are wanted."""
    if options.plot:
        from ..plot import figure_of, picture_bytes

        if findings.picture is None:
            raise UserError("the model has no predictor to draw y against, so leave out --plot")
        save(options.plot, picture_bytes(figure_of(findings), options.plot.suffix[1:].lower()))
    if options.out:
        from ..books.report.workbook import report_book

        given = given_of(f"the file {options.file.name}", findings.analysis, loaded.weights)
        save(options.out, report_book(findings, given))


def _show_groups(options: Namespace, lines: Lines, loaded: Loaded) -> None:
    if options.out:
        from ..books.report.workbook import groups_book

        save(
            options.out, groups_book(f"{loaded.table.y_name}, fitted for each {options.by}", lines)
        )
    if options.json:
        print_groups_as_json(lines, loaded.notes)
        return
    for note in [*loaded.table.notes, *loaded.notes]:
        print(note)
    print_table(lines)
    if options.out:
        print(f"\nWrote {options.out}.")


def _check_outputs(options: Namespace) -> None:
    """Before the work, so that none is done in vain."""
    if options.plot and options.plot.suffix.lower() not in PICTURES:
        raise UserError(f"the name after --plot must end in {', '.join(PICTURES)}")
    if options.by and (options.plot or options.predict or options.id):
        raise UserError(
            "--by gives one table of all the groups, so leave out --plot, --predict and --id"
        )
    if options.level is not None and not options.predict:
        raise UserError("--level is for the ranges of --predict. For intervals, give --alpha")
    if options.out and options.out.suffix.lower() != ".xlsx":
        raise UserError(f"the name after --out must end in .xlsx, unlike {options.out}")
    data_files = [path for path in (options.file, options.predict) if path]
    if options.out:
        check_output(options.out, "--out", data_files, options.force)
    if options.plot:
        check_output(options.plot, "--plot", data_files, options.force)


def _predict(options: Namespace, loaded: Loaded, analysis: Analysis, level: float) -> NewTable:
    new = load_new_rows(options.predict, options, loaded, analysis.time)
    return NewTable(predictions_of(analysis, new.rows, level), new.row_numbers, new.columns)
