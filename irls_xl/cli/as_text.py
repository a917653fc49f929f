"""The findings of `irls-xl fit`, for a person at a terminal."""

import textwrap
from pathlib import Path

from ..analysis.findings import Findings
from ..analysis.report import outlier_lines, term_test_lines
from .printing import print_table, shown

MOST_OUTLIERS = 10
WIDTH = 100


def print_text(findings: Findings, workbook: Path | None) -> None:
    analysis, summary = findings.analysis, findings.summary
    _print_sentences([" ".join(summary.opening)])
    _print_sentences([*summary.effects, summary.outlook])
    _print_sentences([*summary.cautions, findings.remarks.family, *findings.notes])
    print(findings.what_was_fitted)
    print_table(findings.term_lines)
    print()
    for fact in findings.facts:
        print(f"{fact.label:18}{shown(fact.value)}")
    # Otherwise they only repeat the p-values above.
    if any(len(term.columns) > 1 for term in analysis.table.terms.groups):
        print("\nDoes each term matter?")
        print_table(term_test_lines(analysis))
    if analysis.outliers:
        print("\nOutliers, worst first:")
        print_table(outlier_lines(analysis, findings.row_name)[: MOST_OUTLIERS + 1])
    if findings.new:
        print(f"\n{findings.new.predictions.caption}:")
        print_table(findings.new.lines)
    if workbook:
        print(f"\nWrote {workbook}.")


def _print_sentences(sentences: list[str]) -> None:
    said = [*filter(None, sentences)]
    wrap = textwrap.TextWrapper(WIDTH, subsequent_indent="  ", break_on_hyphens=False)
    if said:
        print(*map(wrap.fill, said), "", sep="\n")
