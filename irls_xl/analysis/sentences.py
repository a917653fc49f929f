"""An analysis in plain sentences, in y's own units. They never claim a cause."""

import math
import re
import textwrap
from dataclasses import dataclass

import numpy as np

from ..core.basics import counted
from ..core.families import Binomial, Normal, Poisson
from .analysis import Analysis
from .effects import Effect, Scale, scale_of
from .numerals import as_given, joined, percent, ratio, rounded
from .predicting import Predictions
from .records import LONGEST_CELL
from .remarks import Remarks, RowName, skipped_words

MOST_NAMED = 4  # predictors in one sentence
MOST_OUTLIERS = 3
PLURAL = re.compile(r"[^aiosu\W\d]s$")  # Sales and Claims, but not Mass or Bonus


@dataclass(frozen=True)
class Summary:
    title: str
    opening: list[str]
    effects: list[str]
    outlook: str  # on a forecast, if there is one
    cautions: list[str]  # the outliers, and what to beware of

    @property
    def sentences(self) -> list[str]:
        """Each fits a cell."""
        sentences = [*self.opening, *self.effects, self.outlook, *self.cautions]
        return [part for text in sentences for part in textwrap.wrap(text, LONGEST_CELL)]


def summary_of(
    analysis: Analysis,
    alpha: float,
    effects: list[Effect],
    said: Remarks,
    row_name: RowName,
    predictions: Predictions | None = None,
) -> Summary:
    title, names = analysis.table.y_heading, [variable.name for variable in analysis.variables]
    others = [variable for variable in analysis.variables if not variable.is_season]
    if others and all(variable.is_date for variable in others):
        title += " over time"
    elif names:
        title += f" by {joined(names)}" if len(names) <= 3 else ", and what goes with it"
    return Summary(
        title[:1].upper() + title[1:] if analysis.table.y_heading.islower() else title,
        _opening(analysis, alpha),
        [sentence(analysis, effect) for effect in effects],
        _outlook(analysis, predictions) if predictions else "",
        [*_on_outliers(analysis, row_name), *map(str, said.cautions)],
    )


def _outlook(analysis: Analysis, predictions: Predictions) -> str:
    """The first and the last of the predictions that lie past the end of a series."""
    times, time = predictions.new.times, analysis.time
    if times is None or time is None or not (times > time.times.max()).any():
        return ""
    if not time.is_asked and time.inputs[0].heading not in analysis.table.terms.headings:
        return ""  # a report quotes no column that its model does not name
    ahead = np.flatnonzero(times > time.times.max())
    if len(np.unique(times[ahead])) < len(ahead):
        return ""  # as in a panel, where a time does not say which row is meant
    is_date = len(time.inputs) > 1 or any(each.is_date for each in time.inputs)
    parts = []
    for row in dict.fromkeys(ahead[times[ahead].argsort()][[0, -1]]):
        value, lower, upper, _ = predictions.values[row]
        width = (upper - lower) / 2 if upper > lower else None
        limits = f" ({rounded(lower, width)} to {rounded(upper, width)})" if width else ""
        parts.append(f"{rounded(value, width)}{limits} for {as_given(times[row], is_date)}")
    subject = analysis.table.y_heading
    level = f"{100 * predictions.level:g}%"
    return f"The forecast of {subject}, with its {level} range, is {joined(parts)}."


def subject_of(analysis: Analysis) -> str:
    """What the model predicts, such as "Price" or "Churn is Yes"."""
    table, name = analysis.table, analysis.table.y_heading
    if analysis.is_yes_no:
        return f"{name} is {table.outcomes[1] if table.outcomes else 1}"
    if table.terms.exposure:
        return f"{name} per unit of {table.terms.exposure.heading}"
    return name


def _opening(analysis: Analysis, alpha: float) -> list[str]:
    table, names = analysis.table, [variable.name for variable in analysis.variables]
    rows = counted(len(table.y), "row")
    if table.counts is not None:
        rows = f"{counted(int(table.counts.sum()), 'observation')} in {rows}"
    if skipped := skipped_words(table):
        rows += f" ({skipped})"
    if not names:
        return [f"This describes {_what_is_fitted(analysis)}, from {rows}."]
    predictors = joined(names) if len(names) <= MOST_NAMED else f"{len(names)} predictors"
    held = "at typical values" if scale_of(analysis) is Scale.LOCAL else "equal"
    equal = f" Each comparison holds the other predictors {held}." if len(names) > 1 else ""
    return [
        f"This shows how {_what_is_fitted(analysis)} varies with {predictors}, in {rows}.",
        f"The brackets hold {100 * (1 - alpha):g}% confidence intervals.{equal} "
        "These are patterns in the data, and do not show what causes what.",
    ]


def _what_is_fitted(analysis: Analysis) -> str:
    family, subject = analysis.family, subject_of(analysis)
    if analysis.is_yes_no:
        return f"the chance that {subject}"
    if family.tau not in (None, 0.5):
        return f"the level that {100 * family.param:g}% of {subject} stays below"
    is_mean = isinstance(family, Normal | Poisson | Binomial) and not analysis.table.terms.y_steps
    return f"the {'average' if is_mean else 'typical'} {subject}"


def sentence(analysis: Analysis, effect: Effect) -> str:
    scale, subject, change = scale_of(analysis), subject_of(analysis), effect.change
    verb = "are" if PLURAL.search(analysis.table.y_heading) else "is"
    if scale is Scale.ODDS:
        subject, verb = f"the odds {'that' if analysis.is_yes_no else 'of'} {subject}", "are"
    size, lower, upper = _sizes(effect, scale)
    text = f"{subject} {verb} {size} {change.phrase}"
    if math.isnan(effect.lower):
        text += ", but there is no interval for this"
    elif scale is Scale.ODDS and effect.is_clear:
        text += f" ({_odds_ratio(effect)})"
    elif effect.is_clear:
        near, far = (upper, lower) if lower.endswith("lower") else (lower, upper)
        text += f" ({near.rpartition(' ')[0]} to {far})"
    else:
        text = f"{_unclear(analysis, change.name)}: {subject} may be {lower} to {upper}"
        text += "" if change.phrase.startswith("where") else f" {change.phrase}"
        text += f" ({_odds_ratio(effect)})" if scale is Scale.ODDS else ""
    if effect.where:
        return f"Where {effect.where}, {text}."
    # A heading keeps its own spelling, such as pH.
    return f"{text}." if text.startswith(f"{subject_of(analysis)} {verb}") else f"T{text[1:]}."


def _unclear(analysis: Analysis, name: str) -> str:
    """With separation, even a predictor that tells every outcome has a very wide interval."""
    if analysis.fit.separated is not None:
        return f"the data cannot measure the effect of {name} well"
    return f"there is no clear effect of {name}"


def _sizes(effect: Effect, scale: Scale) -> list[str]:
    """The size and its two limits, each such as "25% lower"."""
    values = effect.size, effect.lower, effect.upper
    if scale.is_ratio:
        return [f"{percent(value - 1)} {_direction(value - 1)}" for value in values]
    width = (effect.upper - effect.lower) / 2
    precision = width if width > 0 else abs(effect.size)
    return [f"{rounded(abs(value), precision)} {_direction(value)}" for value in values]


def _direction(difference: float) -> str:
    return "lower" if difference < 0 else "higher"


def _odds_ratio(effect: Effect) -> str:
    precision = (effect.upper - effect.lower) * 5
    values = effect.size, effect.lower, effect.upper
    size, lower, upper = (ratio(value, precision) for value in values)
    return f"odds ratio {size}, from {lower} to {upper}"


def _on_outliers(analysis: Analysis, row_name: RowName) -> list[str]:
    worst = analysis.verdicts.worst_first(analysis.verdicts.flagged).tolist()
    if not worst:
        return ["No row is an outlier."]
    named = "; ".join(_described(analysis, row, row_name) for row in worst[:MOST_OUTLIERS])
    if len(worst) == 1:
        return [f"One row is an outlier: {named}."]
    if len(worst) <= MOST_OUTLIERS:
        return [f"{len(worst)} rows are outliers: {named}."]
    return [f"{len(worst):,} rows are outliers. The furthest are {named}."]


def _described(analysis: Analysis, used_row: int, row_name: RowName) -> str:
    table, label = analysis.table, analysis.label_of(used_row)
    name = f"row {row_name(int(table.rows.indices[used_row]))}"
    name = f"{label} ({name})" if label else name
    pair = np.array([table.y[used_row], analysis.verdicts.expected[used_row]])
    y, expected = table.terms.in_y_units(pair).tolist()
    if analysis.is_yes_no:
        return f"{name}, whose outcome had a chance of {percent(1 - abs(y - expected))}"
    miss = abs(y - expected)
    precision = min(miss, max(abs(expected), miss / 100))  # so that 128 does not become 100
    return f"{name}, with {as_given(y)} where {rounded(expected, precision)} was expected"
