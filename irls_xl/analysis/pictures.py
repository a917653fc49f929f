"""What the charts show: y against its main predictor, actual against fitted, and the effects.

The workbook and the plot both draw this, and differ only in their tools.
"""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ..core.basics import Array, Indices, Mask, fixed_random, thinned
from ..core.families import Binomial
from ..tables.dates import calendar_places
from ..tables.headings import shortened
from ..tables.spelling import can_be_date
from .effects import Effect, Margins, Scale, importance, with_limits
from .predicting import Predictions
from .sentences import name_of_y, subject_of
from .variables import Values, Variable

MOST_BARS = 12
MOST_POINTS = 2000  # more would only be a blot. Outliers have as many again
MOST_NAMED = 4  # outliers
MOST_GROUPS = 3  # lines, one for each level of a category
PREDICTION, OUTLIER = MOST_GROUPS, MOST_GROUPS + 1  # their colours follow those of the groups
MOST_ACROSS = 8  # levels of a category along the x axis
LETTERS_ACROSS, LINES_UP = 64, 14  # about how much text fits a chart
CURVE_POINTS = 60
BINS = 10  # into which rows are gathered where single rows, being mostly 0 or 1, show nothing
LARGEST_DRAWN = 1e300  # an axis that went further could overflow
LONGEST_AXIS_TITLE = 45


class Layer(NamedTuple):
    kind: Literal["dots", "line", "dashes", "marks"]
    name: str
    colour: int
    values: Array  # a line of x and y for each point. A mark also has the two ends of its bar


class Axis(NamedTuple):
    title: str
    low: float
    high: float
    step: float
    kind: str  # number, share or date


@dataclass(frozen=True)
class Picture:
    caption: str
    x: Axis
    y: Axis
    layers: list[Layer]
    ticks: Sequence[str] = ()  # the names of x = 1, 2 and so on, if it has any
    labels: Sequence[tuple[float, float, str, str]] = ()  # x, y, a text, and left or right

    @property
    def dot_size(self) -> int:
        count = sum(len(layer.values) for layer in self.layers if layer.kind == "dots")
        return 6 if count < 60 else 4 if count < 300 else 3 if count < 1000 else 2


def axis_for(title: str, parts: list[Array], kind: str, most_steps: int = 8) -> Axis:
    """Round numbers that hold all these values."""
    values = np.concatenate([part.ravel() for part in parts])
    low, high = (float(end(values[np.abs(values) < LARGEST_DRAWN])) for end in (np.min, np.max))
    if low == high:
        low, high = low - (abs(low) or 1) / 2, high + (abs(low) or 1) / 2
    power = 10.0 ** math.floor(math.log10((high - low) / most_steps))
    step = power * next(k for k in (1, 2, 5, 10) if (high - low) / (power * k) <= most_steps)
    if kind != "date":
        low, high = math.floor(low / step) * step, math.ceil(high / step) * step
    return Axis(shortened([title], LONGEST_AXIS_TITLE)[0], low, high, step, kind)


def on_the_page(effects: list[Effect]) -> list[Effect]:
    """Where there are too many, each predictor's largest clear effect goes before a second one."""
    largest = {effect.variable: effect for effect in sorted(effects, key=importance)}.values()
    ranked = sorted(effects, key=lambda e: (e.is_clear, e in largest, importance(e)), reverse=True)
    return [effect for effect in effects if effect in ranked[:MOST_BARS]]


def bars_of(effects: list[Effect]) -> tuple[Array, tuple[float, float]]:
    """Each bar with its interval, and the ends of their axis. There is no bar without an interval.

    One that is far wider than the rest is cut off, or it would flatten them.
    """
    bars = np.array([effect.limits for effect in effects])
    bars[~(np.abs(bars) < LARGEST_DRAWN).all(axis=1)] = 0.0
    reach = 2 * max(np.abs(bars[:, 0]).max(), np.median(np.abs(bars).max(axis=1))) or 1.0
    bars = bars.clip(-reach, reach)
    return bars, (min(bars.min(), 0) - reach / 50, max(bars.max(), 0) + reach / 50)


class Pictures:
    """The two scatter charts of a fit that has some effects."""

    @np.errstate(all="ignore")
    def __init__(self, margins: Margins, effects: list[Effect]) -> None:
        analysis, table = margins.analysis, margins.analysis.table
        self.margins, self.analysis = margins, analysis
        main, by = _to_draw(effects)
        self._main, self._by, self._stops = main, by, _stops_of(main)
        self._y_kind = "share" if isinstance(analysis.family, Binomial) else "number"
        is_sparse = analysis.family.has_link and bool(np.mean(table.y == 0) >= 0.5)
        self._is_binned = analysis.is_yes_no or is_sparse

        # A line over time follows the seasons. The dots are adjusted for all that is not drawn.
        seasons = [v for v in analysis.variables if v.season and v.column == main.column]
        self._seasons = seasons if main.is_date and not self._is_binned else []
        self._is_adjusted = bool(set(analysis.variables) - {main, by, *self._seasons})

        # For each row: the main predictor, y and the fit, in y's own units and per exposure.
        both = table.terms.in_y_units(np.array([table.y, table.y - analysis.fit.residuals]))
        both = both if table.exposures is None else both / table.exposures
        self._rows = np.column_stack([main.values, *both])

    def actual_against_fitted(self) -> Picture:
        fitted, everyone = self._rows[:, 2], np.ones(len(self._rows), bool)
        usual, outliers = self._usual(fitted, everyone), self._rows[self._worst(everyone)]
        x = axis_for("Fitted", [usual[:, 2], outliers[:, 2]], self._y_kind, most_steps=3)
        layers = [
            Layer("dots", "Rows", 0, usual[:, [2, 1]]),
            Layer("dashes", "Equal", 0, np.array([[x.low, x.low], [x.high, x.high]])),
            Layer("dots", "Outlier", OUTLIER, outliers[:, [2, 1]]),
        ]
        y = _reaching(axis_for("Actual", [usual[:, 1:]], self._y_kind), layers[-1].values)
        caption = "Right: the nearer to the diagonal, the better the fit."
        if len(outliers):
            caption += " Outliers are orange, and any beyond a chart stand at its edge."
        return Picture(caption, x, y, layers)

    @np.errstate(all="ignore")
    def against_main(self, new: Predictions | None) -> Picture:
        analysis, main, by, stops = self.analysis, self._main, self._by, self._stops
        is_shown = np.isin(main.values, stops) | (not len(stops))
        layers = []
        names = shortened([f"{by.title}: {level}" for level in by.levels], 50) if by else ["Fit"]
        for level, name in enumerate(names):
            if (members := is_shown & (by.values == level) if by else is_shown).any():
                dots = self._adjusted(self._usual(main.values, members), level)
                layers += [Layer("dots", "Rows", level, dots), *self._fit(name, level, members)]
        if new and not self._is_adjusted and not len(stops):
            layers += self._predictions(new)
        worst = self._worst(is_shown)
        outliers = self._adjusted(self._rows[worst], by.values[worst] if by else 0)
        # The fit's band may run off the chart, since a wide one would flatten the dots.
        held = [each for each in layers if each.kind != "dashes" or each.colour == PREDICTION]
        layers.append(Layer("dots", "Outlier", OUTLIER, outliers))

        is_date = main.is_date and can_be_date(main.values.max()) and not len(stops)
        across = [layer.values[:, 0] for layer in layers]
        x = axis_for(main.title, across, "date" if is_date else "number")
        x = x._replace(low=0.5, high=len(stops) + 0.5) if len(stops) else x
        title = "Chance" if analysis.is_yes_no else name_of_y(analysis)
        title += ", adjusted" if self._is_adjusted else ""
        heights = [layer.values[:, 1:] for layer in held]
        y = _reaching(axis_for(title, heights, self._y_kind), outliers)
        ticks = shortened(main.names_of(stops))
        ticks = [textwrap.fill(name, LETTERS_ACROSS // len(ticks)) for name in ticks]
        texts = [analysis.label_of(i) or f"row {analysis.name_of(i)}" for i in worst[:MOST_NAMED]]
        labels = _labels(outliers, shortened(texts), x, y)
        return Picture(self._caption(layers), x, y, layers, ticks, labels)

    def _caption(self, layers: list[Layer]) -> str:
        fit, count = "marks show" if len(self._stops) else "line shows", len(self._main.levels)
        said = f"Left: the {fit} the {subject_of(self.analysis)}"
        ends = [each for each in layers if each.kind in ("dashes", "marks") and not each.colour]
        said += " (95% intervals)." if any(np.isfinite(e.values).all() for e in ends) else "."
        if count > MOST_ACROSS:
            said += f" These are the {MOST_ACROSS} most common of {count} levels."
        said += f" Each dot is {'the average of similar rows' if self._is_binned else 'a row'}"
        return said + (", adjusted for the other predictors." if self._is_adjusted else ".")

    # The dots

    def _worst(self, members: Mask) -> Indices:
        verdicts = self.analysis.verdicts
        is_marked = verdicts.flagged & members & (not self._is_binned)
        return verdicts.worst_first(is_marked)[:MOST_POINTS]

    def _usual(self, x: Array, members: Mask) -> Array:
        """Those of `_rows` that are no outliers, or else their means in bins of x."""
        if not self._is_binned:
            return thinned(self._rows[members & ~self.analysis.verdicts.flagged], MOST_POINTS)
        exposures = self.analysis.table.exposures
        weights = self.analysis.design.weights.row[members]
        weights = weights if exposures is None else weights * exposures[members]
        edges = np.unique(x[members])
        if len(edges) > BINS:
            edges = np.quantile(x[members], np.arange(BINS) / BINS)
        bins = edges.searchsorted(x[members], "right")
        totals, *sums = (np.bincount(bins, weights * each) for each in (1, *self._rows[members].T))
        is_full = totals > totals.mean() / BINS  # the mean of a few rows would only distract
        return np.asarray(np.column_stack(sums)[is_full] / totals[is_full, None])

    def _adjusted(self, rows: Array, level: Array | int) -> Array:
        """Partial residuals: each dot lies as far from the line as its row lies from its fit."""
        x, y, fitted = rows.T
        if self._is_adjusted and len(x):
            line = self._in_units(self.margins.at(self._given(x, level))[0])
            y = line * y / fitted if self.margins.scale is Scale.RATIO else line + y - fitted
        beside = 0.15 + 0.3 * fixed_random(len(x)) * (not self._is_binned)  # clear of the marks
        y = y.clip(0, 1) if self._y_kind == "share" else y
        return np.column_stack([self._across(x, level - beside), y])

    # The fit

    def _fit(self, name: str, level: int, members: Mask) -> list[Layer]:
        """Only as far as the group's own rows reach."""
        x = thinned(np.unique(self._main.values[members]), MOST_POINTS)
        if not len(self._stops) and not self._seasons:
            x = np.linspace(x[0], self._main.values[members].max(), CURVE_POINTS)
        fit = with_limits(self.analysis, *self.margins.at(self._given(x, level)), 0.05)
        curve = np.column_stack([self._across(x, level), self._in_units(fit)])
        if len(self._stops):
            return [Layer("marks", name, level, curve)]
        layers = _with_band(name, level, curve)
        return layers[-1:] if self._by or self._seasons else layers  # bands would cross each other

    def _predictions(self, predictions: Predictions) -> list[Layer]:
        new = predictions.new
        exposures = 1 if new.exposures is None else new.exposures[:, None]
        values = predictions.values[:, :3] / exposures
        curve = np.column_stack([new.inputs[:, self._main.column], values])
        curve = thinned(curve[curve[:, 0].argsort()], MOST_POINTS)
        if len(curve) > 1 and not self._by and curve[0, 0] > self._main.values.max():
            return _with_band("Forecast", PREDICTION, curve)
        return [Layer("marks", "Prediction", PREDICTION, curve)]

    def _given(self, x: Array, level: Array | int) -> Values:
        x = x.round() if self._main.levels else x  # the mean of a bin has rounding error
        given = {each: calendar_places(each.season, x, each.levels) for each in self._seasons}
        return {self._main: x, **given, **({self._by: level} if self._by else {})}

    def _in_units(self, values: Array) -> Array:
        values = np.exp(values) if self.margins.scale is Scale.RATIO else values
        return values.clip(0, 1) if self._y_kind == "share" else values

    def _across(self, x: Array, level: Array | int) -> Array:
        """Levels stand at 1, 2 and so on, with their groups side by side."""
        if not len(self._stops):
            return x
        shift = (level + 0.5) / (len(self._by.levels) if self._by else 1) - 0.5
        return np.asarray(np.abs(x[:, None] - self._stops).argmin(axis=1) + 1 + 0.7 * shift)


def _to_draw(effects: list[Effect]) -> tuple[Variable, Variable | None]:
    """The main predictor, and any category that gets a line for each level.

    The first is time, or else the largest effect whose levels fit the chart. The second is small,
    and interacts with the first or is one of the two largest.
    """
    ranked = [effect.variable for effect in effects]
    main = min(ranked, key=lambda v: (not v.is_date, len(v.levels) > MOST_ACROSS))
    clear = dict.fromkeys(effect.variable for effect in effects if effect.is_clear)
    wanted = [*main.partners, *list(clear)[:2]]
    small = (v for v in wanted if 1 < len(v.levels) <= MOST_GROUPS and not v.season)
    return main, next((v for v in small if v is not main), None)


def _stops_of(main: Variable) -> Array:
    """The values that stand side by side. A number has none, unless it has only two values."""
    if not main.levels and not main.is_binary:
        return np.empty(0)
    values, counts = np.unique(main.values, return_counts=True)
    return np.sort(values[np.argsort(-counts, kind="stable")[:MOST_ACROSS]])


def _reaching(y: Axis, outliers: Array) -> Axis:
    """One step further for outliers. Any beyond that move to the edge, so as to flatten nothing."""
    low = y.low - y.step * bool((outliers[:, 1] < y.low).any())
    high = y.high + y.step * bool((outliers[:, 1] > y.high).any())
    outliers[:, 1] = outliers[:, 1].clip(low, high)
    return y._replace(low=low, high=high)


def _with_band(name: str, colour: int, curve: Array) -> list[Layer]:
    return [
        Layer("dashes", "Lower", colour, curve[:, [0, 2]]),
        Layer("dashes", "Upper", colour, curve[:, [0, 3]]),
        Layer("line", name, colour, curve[:, :2]),
    ]


def _labels(
    points: Array, texts: list[str], x: Axis, y: Axis
) -> list[tuple[float, float, str, str]]:
    """Each points into the chart. One on the same line of text as an earlier one is left out."""
    labels: list[tuple[float, float, str, str]] = []
    for (across, up), text in zip(points.tolist(), texts, strict=False):
        if all(abs(up - label[1]) > (y.high - y.low) / LINES_UP for label in labels):
            labels.append((across, up, text, "right" if across < (x.low + x.high) / 2 else "left"))
    return labels
