"""Print the findings of `irls-xl fit`: as text for a person, or as JSON for a script."""

import json
import math
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..analysis.analysis import Analysis
from ..analysis.findings import Findings, Lines, NewTable
from ..analysis.remarks import on_family

MOST_OUTLIERS = 10
WIDTH = 100


def print_text(findings: Findings, notes: list[str]) -> None:
    analysis, (*first, last) = findings.analysis, findings.paragraphs
    wrap = textwrap.TextWrapper(WIDTH, subsequent_indent="  ", break_on_hyphens=False)
    for paragraph in *first, [*last, str(on_family(analysis)), *notes]:
        if said := [*filter(None, paragraph)]:
            print(*map(wrap.fill, said), "", sep="\n")
    print(findings.what_was_fitted)
    print_table(findings.term_lines)
    print()
    for label, value in findings.facts.items():
        print(f"{label:18}{shown(value)}")
    # Otherwise they only repeat the p-values above.
    if any(len(term.columns) > 1 for term in analysis.table.terms.groups):
        print("\nDoes each term matter?")
        print_table(findings.test_lines)
    if analysis.outliers:
        print("\nOutliers, worst first:")
        print_table(findings.outlier_lines[: MOST_OUTLIERS + 1])
    _print_predictions(findings.new)


def print_groups(lines: Lines, notes: list[str], new: NewTable | None, as_json: bool) -> None:
    if as_json:
        _print_strictly({"groups": _entries(lines), "notes": notes}, new)
        return
    for note in notes:
        print(note)
    print_table(lines)
    _print_predictions(new)


def _print_predictions(new: NewTable | None) -> None:
    if new:
        print(f"\n{new.predictions.caption}:")
        print_table(new.lines)


def print_json(findings: Findings, notes: list[str]) -> None:
    analysis = findings.analysis
    terms = analysis.estimates(findings.alpha)
    names = [term.name for term in terms]
    answer = {
        "y": analysis.table.y_name,
        "model": analysis.model_text,
        "coefficients": {term.name: term.coefficient for term in terms},
        "std_err": {term.name: term.std_err for term in terms},
        "df": analysis.table.observations - analysis.design.m,
        "term_df": {term.name: term.df for term in terms},
        "t_stat": {term.name: term.t for term in terms},
        "p_value": {term.name: term.p for term in terms},
        "lower": {term.name: term.lower for term in terms},
        "upper": {term.name: term.upper for term in terms},
        "least_squares": dict(zip(names, findings.least_squares, strict=False)),
        **{label.lower().replace(" ", "_"): value for label, value in findings.facts.items()},
        "tests": {name: test._asdict() for name, test in analysis.tests},
        "pulling_hardest": _outliers(analysis),
        "remarks": findings.remarks,
        "notes": [*analysis.table.notes, *notes],
        "sentences": findings.sentences,
    }
    _print_strictly(answer, findings.new)


def _entries(table: Lines) -> list[dict[str, Any]]:
    headings, *lines = table
    return [dict(zip(headings, line, strict=True)) for line in lines]


def _outliers(analysis: Analysis) -> list[dict[str, Any]]:
    table, entries = analysis.table, []
    fitted = table.terms.in_y_units(table.y - analysis.fit.residuals)[analysis.outlier_rows]
    for outlier, value in zip(analysis.outliers, fitted.tolist(), strict=True):
        on_this_fit = {"fitted": value, "residual": outlier.y - value, "outlier": True}
        entries.append(outlier._asdict() | on_this_fit)
    return entries


def _print_strictly(answer: dict[str, Any], new: NewTable | None) -> None:
    """JSON has no NaN and no infinity, so they become null."""
    if new:
        answer["predictions"] = entries = _entries(replace(new, columns={}).lines)
        # A column of the user's may be headed like one of ours, so theirs stand apart.
        for entry, cells in zip(entries, zip(*new.columns.values(), strict=True), strict=True):
            entry["given"] = dict(zip(new.columns, cells, strict=True))
    strict = json.loads(json.dumps(answer, default=str), parse_constant=lambda _: None)
    print(json.dumps(strict, indent=2))


def shown(value: Any) -> str:
    if isinstance(value, float):
        if 1e5 <= abs(value) < 1e12:  # a price is easier to read as 1247454 than as 1.24745e+06
            return f"{value:.0f}"
        return f"{value:.6g}" if math.isfinite(value) else "n/a"
    return str(value).removesuffix(" 00:00:00")


def print_table(lines: Sequence[Sequence[Any]]) -> None:
    """The first column and any remarks to the left, the others to the right."""
    texts = [list(map(shown, line)) for line in lines]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    if texts[0][-1] == "remark":
        widths[-1] = 0
    for label, *cells in texts:
        right = (cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True))
        print("  ".join([label.ljust(widths[0]), *right]).rstrip())
