"""An analysis in plain sentences, in y's own units. They never claim a cause.

No word depends on the grammar of a heading: the subject is always "the median of Sales".
"""

import math
from functools import cached_property

import numpy as np

from ..core.basics import Array, counted
from ..core.families import Binomial
from ..core.inference.wald import all_zero
from .analysis import Analysis
from .cross_checks import chances_given, misses, overlapping, unlike_the_average
from .effects import Effect, Margins, Scale, effects_of, importance, scale_of, step_of
from .numerals import LARGEST_RATIO, as_given, joined, percent, rounded
from .predicting import Predictions
from .remarks import skipped_words

MOST_NAMED = 3  # predictors in a title, and outliers or disagreements in a caution


def title_of(analysis: Analysis) -> str:
    title, names = analysis.table.y_heading, [variable.name for variable in analysis.variables]
    others = [variable for variable in analysis.variables if not variable.season]
    if others and all(variable.is_date for variable in others):
        title += " over time"
    elif names:
        title += f" by {joined(names)}" if len(names) <= MOST_NAMED else ", and what goes with it"
    return title[:1].upper() + title[1:] if analysis.table.y_heading.islower() else title


def name_of_y(analysis: Analysis) -> str:
    """Such as "Price" or "Claims per unit of Holders"."""
    table = analysis.table
    exposure = table.terms.exposure
    return f"{table.y_heading} per unit of {exposure.heading}" if exposure else table.y_heading


def subject_of(analysis: Analysis) -> str:
    """What the fit predicts, such as "median of Price" or "chance that Churn is Yes"."""
    table, family, name = analysis.table, analysis.family, name_of_y(analysis)
    if analysis.is_yes_no:
        return f"chance that {name} is {table.outcomes[1] if table.outcomes else 1}"
    if family.tau:
        quantile = "median" if family.tau == 0.5 else f"{100 * family.tau:g}% quantile"
        return f"{quantile} of {name}"
    if family.withstands_y or not family.fits_mean:
        return f"robust average of {name}"
    if list(table.terms.y_steps) in (["LN"], ["LOG10"]) and not family.has_link:
        return f"geometric average of {name}"
    return f"back-transformed average of {name}" if table.terms.y_steps else f"average of {name}"


def accuracy(analysis: Analysis) -> str:
    """How well the model predicts, beside knowing nothing."""
    name = analysis.table.y_heading
    if not analysis.variables or not analysis.design.has_enough_df or not len(analysis.held_out[0]):
        return ""
    is_series = analysis.time is not None and analysis.time.is_dated
    test = "Carried far beyond the rows it had seen" if is_series else "On rows it had not seen"
    if analysis.is_yes_no:
        chances = chances_given(analysis)
        if not np.isfinite(chances).all():
            return ""
        yes, no, anyone = map(percent, chances.tolist())
        return (
            f"{test}, the model put the {subject_of(analysis)} at {yes} on "
            f"average where it was so, and at {no} where it was not. Knowing nothing, one would "
            f"say {anyone} for both."
        )
    own, blind = misses(analysis)
    kind = "a median" if analysis.family.withstands_y else "an average"
    precision = max(min(own, blind), blind / 100)
    return (
        f"{test}, the model missed {name} by {kind} of "
        f"{rounded(own, precision)}. Knowing nothing, one would miss by "
        f"{rounded(blind, precision)}{'' if own < blind else ', so the model predicts no better'}."
    )


def basis(analysis: Analysis, alpha: float) -> str:
    """What the effects rest on, and how to read them."""
    table, family, subject = analysis.table, analysis.family, subject_of(analysis)
    rows = counted(len(table.y), "row")
    if table.counts is not None:
        rows = f"{counted(table.observations, 'observation')} in {rows}"
    if skipped := skipped_words(table):
        rows += f" ({skipped})"
    said = [f"This describes the {subject}, from {rows}."]
    if table.rows.predicted:
        said.append(f"It gives a prediction for {counted(len(table.rows.predicted), 'other row')}.")
    if family.tau not in (None, 0.5):
        said.append(f"That is the level that {100 * family.param:g}% of such rows stay below.")
    if subject.startswith("robust"):
        said.append("A robust average gives outliers less weight.")
    if len(analysis.variables) > 1:
        said.append("Each comparison holds the other predictors equal.")
    if len(analysis.variables) > 1 and scale_of(analysis) is Scale.AVERAGED:
        said.append("Its figures are averaged over the rows.")
    if analysis.variables:
        said.append(f"The intervals have {100 * (1 - alpha):g}% confidence.")
        said.append("These are patterns in the data, and do not show what causes what.")
    return " ".join(said)


class Wording:
    """A fit's effects as sentences and as lines of a table. All are rounded alike."""

    def __init__(self, analysis: Analysis, alpha: float) -> None:
        self.analysis, self.alpha, self.margins = analysis, alpha, Margins(analysis)
        self.effects, self.scale = effects_of(self.margins, alpha), self.margins.scale
        self._points = " points" if isinstance(analysis.family, Binomial) else ""

    def sentence(self, effect: Effect, subject: str = "") -> str:
        variable, step = effect.variable, step_of(effect, self.scale)
        start, end = variable.names_of(effect.ends)
        if effect.is_extreme:
            start, end = f"{start}, the lowest", f"{end}, the highest of {len(variable.levels)},"
        opening = f"Where {_where(effect)}, the" if effect.held else "The"
        size, interval = self._in_words(effect.limits, self._precision)
        text = f"{opening} {subject or subject_of(self.analysis)} is {size} "
        text += f"where {variable.name} is {end} than where it is {start} ({interval})."
        if self.scale is Scale.AVERAGED:
            text += f" It goes {self._from_and_to(effect)}."
        if step:
            size, interval = self._in_words(step[1] * effect.limits)
            text += f" That is {size} for each {step[0]} ({interval})."
        is_unclear = effect.has_interval and not effect.is_clear
        return f"{text} This is no clear difference." if is_unclear else text

    @property
    def headline(self) -> str:
        largest = max(self.effects, key=importance)
        if len(self.analysis.variables) == 1:
            return self.sentence(largest)
        if not largest.is_clear:
            return "With the others held equal, no predictor goes with a clear difference."
        name = largest.variable.name
        return f"The largest clear difference goes with {name}. {self.sentence(largest)}"

    def table(self, effects: list[Effect]) -> list[list[str]]:
        interval = f"{100 * (1 - self.alpha):g}% interval"
        difference = "In points" if self._points else "Difference"
        headings = ["Predictor", "From → to", difference, interval, "In other words"]
        return [headings, *map(self._line, effects)]

    def key(self, effects: list[Effect]) -> str:
        """How to read the table and the bars of these effects."""
        said = []
        variables = [effect.variable for effect in effects]
        if not all(v.levels or v.is_binary or v.is_date for v in variables):
            said.append(
                "A number goes from low to high, with up to a tenth of rows beyond each end."
            )
        if self._points:
            said.append("Differences are in percentage points.")
        if any(effect.is_extreme for effect in effects):
            said.append("Where levels are counted, the lowest is compared with the highest.")
        if not all(effect.is_clear for effect in effects):
            said.append("Grey marks a difference that is not clear: it may be none at all.")
        if not all(effect.has_interval for effect in effects):
            said.append("An interval is missing where the data cannot show how sure a line is.")
        if self.scale is Scale.RATIO:
            said.append("A halving has as long a bar as a doubling.")
        return " ".join(said)

    def _line(self, effect: Effect) -> list[str]:
        variable, step = effect.variable, step_of(effect, self.scale)
        compared = " → ".join(variable.names_of(effect.ends))
        compared += f", where {_where(effect)}" if effect.held else ""
        size, lower, upper = (self._signed(value, self._precision) for value in effect.limits)
        note = "along a curve" if variable.is_curved else ""
        if self.scale is Scale.AVERAGED:
            note = self._from_and_to(effect)
        elif step:
            each = step[1] * effect.limits
            note = f"{self._signed(each[0], self._precision_for([each]))} per {step[0]}"
        interval = f"{lower} to {upper}" if effect.has_interval else "none"
        name = variable.title
        if effect.is_extreme:
            name += f" ({len(variable.levels)} levels)"
        return [name, compared, size, interval, note]

    def on_average(self) -> list[str]:
        others = unlike_the_average(self.margins, self.effects)
        subject = f"average of {name_of_y(self.analysis)}"
        names = joined(list(dict.fromkeys(effect.variable.name for effect in others)))
        first = f"For {names}, the plain average, which counts for totals, tells another story."
        said = [self.sentence(effect, subject) for effect in others[:MOST_NAMED]]
        return [f"{first} {said[0]}", *said[1:]] if said else []

    @cached_property
    def _precision(self) -> float:
        limits = [effect.limits for effect in self.effects if effect.has_interval]
        return self._precision_for(limits or [self.effects[0].limits])

    def _precision_for(self, limits: list[Array]) -> float:
        """For two digits of the usual margin of error, and at least one digit of each."""
        sizes, lower, upper = self._shown(np.array(limits)).T
        margins = np.where(upper > lower, (upper - lower) / 2, np.abs(sizes))
        precision = max(min(np.median(margins), 3 * margins.min()), np.abs(sizes).max() / 100)
        is_percent = self.scale is Scale.RATIO or self._points
        return float(min(precision, 10) if is_percent else precision)

    def _shown(self, differences: Array) -> Array:
        if self.scale is Scale.RATIO:
            return 100 * np.expm1(np.minimum(differences, math.log(2 * LARGEST_RATIO)))
        return 100 * differences if self._points else differences

    def _amount(self, difference: float, precision: float) -> str:
        shown = float(self._shown(np.array(difference)))
        if self.scale is not Scale.RATIO:
            return rounded(abs(shown), precision)
        is_extreme = not -99.5 < shown < 100
        return percent(shown / 100) if is_extreme else f"{rounded(abs(shown), precision)}%"

    def _signed(self, difference: float, precision: float) -> str:
        amount = self._amount(difference, precision)
        sign = "\N{MINUS SIGN}" if difference < 0 else "+"
        if amount.startswith("over "):
            return amount.replace("over ", f"beyond {sign}")
        return sign + amount if amount.strip("0.%") else amount

    def _in_words(self, limits: Array, precision: float = 0.0) -> tuple[str, str]:
        """Such as "25% lower" and "18% to 31% lower"."""
        precision = precision or self._precision_for([limits])
        amounts = [self._amount(value, precision) for value in limits]
        ways = [f"{self._points} {'lower' if value < 0 else 'higher'}" for value in limits]
        size, lower, upper = (amount + way for amount, way in zip(amounts, ways, strict=True))
        if math.isnan(limits[1]):
            return size, "there is no interval for this"
        if ways[1] != ways[2]:
            return size, f"{lower} to {upper}"
        return size, f"{amounts[2]} to {lower}" if limits[0] < 0 else f"{amounts[1]} to {upper}"

    def _from_and_to(self, effect: Effect) -> str:
        start, end = (rounded(value, self._precision) for value in self._shown(effect.fitted))
        return f"from {start}% to {end}%" if self._points else f"from {start} to {end}"


def _where(effect: Effect) -> str:
    held = effect.held.items()
    return " and ".join(f"{other.name} is {other.names_of([value])[0]}" for other, value in held)


def on_overlap(analysis: Analysis, effects: list[Effect], alpha: float) -> str:
    """Where predictors that overlap leave an effect unclear, or hide it altogether."""
    told = {effect.variable for effect in effects}
    if hidden := [variable.name for variable in analysis.variables if variable not in told]:
        return f"The data cannot tell the effect of {joined(hidden)} from the other predictors."
    unclear = told - {effect.variable for effect in effects if effect.is_clear}
    found = overlapping(analysis) if unclear else []
    if unclear.isdisjoint(found):
        return ""
    names = joined([variable.name for variable in found])
    said = f"The predictors overlap, which blurs the separate effect of {names}."
    places = [1 + j for variable in found for j in variable.x_columns]
    is_hidden = len(found) > 1 and unclear.issuperset(found)
    is_clear = is_hidden and all_zero(analysis.fit, analysis.covariance, places).p < alpha
    return f"{said} Taken together, these do go with a clear difference." if is_clear else said


def outlook(analysis: Analysis, predictions: Predictions) -> str:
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


def outliers_named(analysis: Analysis) -> str:
    worst = analysis.outlier_rows.tolist()
    if not worst:
        return "No row is an outlier."
    named = "; ".join(_described(analysis, row) for row in worst[:MOST_NAMED])
    if len(worst) == 1:
        return f"One row is an outlier: {named}."
    if len(worst) <= MOST_NAMED:
        return f"{len(worst)} rows are outliers: {named}."
    return f"{len(worst):,} rows are outliers. The furthest are {named}."


def _described(analysis: Analysis, used_row: int) -> str:
    table, label = analysis.table, analysis.label_of(used_row)
    name = f"row {analysis.name_of(used_row)}"
    name = f"{label} ({name})" if label else name
    pair = np.array([table.y[used_row], analysis.verdicts.expected[used_row]])
    y, expected = table.terms.in_y_units(pair).tolist()
    if analysis.is_yes_no:
        return f"{name}, whose outcome had a chance of {percent(1 - abs(y - expected))}"
    miss = abs(y - expected)
    precision = min(miss, max(abs(expected), miss / 100))  # so that 128 does not become 100
    return f"{name}, with {as_given(y)} where {rounded(expected, precision)} was expected"
