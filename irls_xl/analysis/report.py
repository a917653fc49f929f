"""An analysis in words and cells. Counts are ints, so that a workbook can style them apart."""

import math
from dataclasses import dataclass
from typing import Any

from ..core.families.family import Family
from .analysis import Analysis
from .remarks import Caution, Remarks, RowName, from_top, in_one_cell, remarks, skipped_words

Lines = list[list[Any]]  # a labelled table: "" is an empty cell and NaN an error

ESTIMATE_COLUMNS = ["term", "coeff", "std err", "df", "t stat", "p-value", "lower", "upper"]
OUTLIER_COLUMNS = ["row", "id", "y", "expected", "standardised", "leverage", "drags the fit"]
TEST_COLUMNS = ["term", "df", "F", "p-value"]
UNIQUENESS = {True: ["yes"], False: ["no", "one of many"], None: ["unknown", "local minimum"]}


@dataclass(frozen=True)
class Fact:
    """A line below the coefficients. A phrase comes in parts, since cells cannot overflow."""

    label: str
    parts: list[Any]
    remark: Caution

    @property
    def value(self) -> Any:
        """The number, or the whole phrase."""
        return self.parts[0] if len(self.parts) == 1 else ", ".join(self.parts)


def report_lines(analysis: Analysis, alpha: float) -> Lines:
    lines = estimate_lines(analysis, alpha)
    for fact in facts(analysis, remarks(analysis)):
        cells = [fact.label, *fact.parts]
        # A remark goes last, where it can run on into the empty cells beside the report.
        gap = [""] * (len(ESTIMATE_COLUMNS) - len(cells) - 1)
        lines.append([*cells, *gap, in_one_cell(str(fact.remark))])
    return lines


def estimate_lines(analysis: Analysis, alpha: float) -> Lines:
    return [[*ESTIMATE_COLUMNS], *map(list, analysis.estimates(alpha))]


def term_test_lines(analysis: Analysis) -> Lines:
    return [[*TEST_COLUMNS], *([name, test.df, test.f, test.p] for name, test in analysis.tests)]


def outlier_lines(analysis: Analysis, row_name: RowName = from_top) -> Lines:
    return [[*OUTLIER_COLUMNS], *([row_name(row), *rest] for row, *rest in analysis.outliers)]


def facts(analysis: Analysis, said: Remarks) -> list[Fact]:
    fit, skipped = analysis.fit, skipped_words(analysis.table)
    on_reading = sum(said.reading, Caution(skipped and f"{skipped}."))
    passes = f"{fit.passes} passes" if fit.passes else "exact"
    return [
        Fact("objective", [fit.objective], said.shape),
        Fact("scale", [fit.scale], said.coarse),
        Fact("pseudo R squared", [analysis.pseudo_r_squared], said.ranges),
        Fact("rows used", [analysis.table.observations], said.outliers),
        Fact("rows skipped", [len(analysis.table.rows.skipped)], on_reading),
        Fact("standard errors", list(analysis.covariance.name), said.errors),
        Fact("converged", ["yes", passes], said.separation),
        Fact("unique minimum", UNIQUENESS[fit.unique], said.dependence),
        Fact("family", family_words(fit.family), said.family),
    ]


def family_words(family: Family) -> list[str]:
    return [family.name] if math.isnan(family.param) else [family.name, f"{family.param:g}"]
