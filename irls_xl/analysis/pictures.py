"""What the chart of a fit shows: y against its main predictor, in their own units.

The workbook and the plot both draw this, and differ only in their tools.
"""

import textwrap
from dataclasses import dataclass

import numpy as np

from ..core.algebra.design import predict
from ..core.basics import Array, Indices, Mask, fixed_random, thinned
from ..core.families import Binomial
from ..tables.dates import calendar_places
from ..tables.headings import shortened
from .analysis import Analysis
from .effects import value_of
from .numerals import joined
from .predicting import Predictions
from .remarks import RowName
from .sentences import subject_of
from .variables import Variable, made_up_rows

MOST_POINTS = 2000  # more would only be a blot. Outliers have as many again
MOST_NAMED = 4  # outliers
MOST_GROUPS = 3  # curves, one for each level of a category
MOST_ACROSS = 25  # levels of a category along the x axis
CURVE_POINTS = 80
FEWEST_JOINED = 10  # distinct values of x, that make a smooth enough curve when they are joined
MOST_DATES = 400  # in a curve that follows the seasons
SHARE_BINS = 8  # into which yes/no rows are gathered, since 0 and 1 show nothing
LEVEL = 0.95
LARGEST_DRAWN = 1e300  # an axis that went further could overflow
LONGEST_AXIS_TITLE = 60
LETTERS_ACROSS = 100  # that the names of the levels share


@dataclass(frozen=True)
class Group:
    name: str  # empty where there is only one
    points: Array  # a line of x and y for each
    curve: Array  # a line of x, the fit, and the lower and upper edge of its band


@dataclass(frozen=True)
class Picture:
    caption: str
    x_label: str
    y_label: str
    is_date: bool  # x holds serial dates
    is_share: bool  # y runs from 0 to 1
    ticks: list[str]  # the names of x = 1, 2 and so on, if x is a category
    groups: list[Group]
    outliers: Array  # x and y, worst first
    names: list[str]  # of the first outliers
    predictions: Array  # as a curve
    is_forecast: bool  # the predictions continue the data, so they are joined up


def picture_of(analysis: Analysis, row_name: RowName, new: Predictions | None) -> Picture | None:
    """None if there is no predictor."""
    if not analysis.variables:
        return None
    main, table = _main_variable(analysis), analysis.table
    by = _grouping(analysis, main)
    seasons = [v for v in analysis.variables if v.is_season and v.column == main.column]
    hidden = [v for v in analysis.variables if v not in [main, by, *seasons]]
    is_share = isinstance(analysis.family, Binomial)
    is_alone = not hidden and by is None and not is_share and table.exposures is None
    band = "new" if is_alone else "fit"

    x, y = main.values, table.terms.in_y_units(table.y)
    y = y if table.exposures is None else y / table.exposures
    is_shown, ticks = np.ones(len(x), bool), _ticks(main)
    if ticks:
        is_shown, x = x < MOST_ACROSS, x + 1 + 0.3 * (fixed_random(len(x)) - 0.5) * (not is_share)
    flagged = analysis.verdicts.flagged & is_shown & (not analysis.is_yes_no)

    groups = []
    names = shortened([f"{by.title}: {level}" for level in by.levels], 50) if by else [""]
    for level, name in enumerate(names):
        members = is_shown & (by.values == level) if by else is_shown
        held = {by: float(level)} if by else {}
        curve = _curve(analysis, main, members, held, seasons, band)
        groups.append(Group(name, _points(analysis, x, y, members & ~flagged), curve))

    worst = analysis.verdicts.worst_first(flagged)[:MOST_POINTS]
    predictions = _predictions(main, new)
    subject = subject_of(analysis)
    subject = f"Chance that {subject}" if analysis.is_yes_no else subject
    x_label, y_label = shortened([main.title, subject], LONGEST_AXIS_TITLE)
    return Picture(
        caption=_caption(analysis, hidden, band, bool(ticks)),
        x_label=x_label,
        y_label=y_label,
        is_date=main.is_date,
        is_share=is_share,
        ticks=ticks,
        groups=groups,
        outliers=np.column_stack([x[worst], y[worst]]),
        names=_names(analysis, worst[:MOST_NAMED], row_name),
        predictions=predictions,
        is_forecast=bool(len(predictions) > 1 and predictions[0, 0] > x.max()),
    )


def axis_limits(picture: Picture) -> tuple[tuple[float, float], tuple[float, float]]:
    """For x and for y: round numbers that hold all that is drawn."""
    curves = np.vstack([picture.predictions, *(group.curve for group in picture.groups)])
    points = np.vstack([picture.outliers, *(group.points for group in picture.groups)])
    x = np.concatenate([points[:, 0], curves[:, 0]])
    y = np.concatenate([points[:, 1], curves[:, 1:].ravel()])
    across = (0.5, len(picture.ticks) + 0.5) if picture.ticks else round_limits(x)
    if picture.is_date:
        across = float(x.min() - np.ptp(x) / 50), float(x.max() + np.ptp(x) / 50)
    if picture.is_share:
        return across, (0.0, min(round_limits(y)[1], 1.0))
    return across, round_limits(y, room=bool(picture.names or picture.ticks))


def round_limits(values: Array, room: bool = False) -> tuple[float, float]:
    """With `room` for a label beside the furthest value."""
    low, high = (float(end(values[np.abs(values) < LARGEST_DRAWN])) for end in (np.min, np.max))
    span = (high - low) or abs(high) or 1.0
    power = 10.0 ** np.floor(np.log10(span / 4))
    step = power * next(k for k in (1, 2, 5, 10) if span / (power * k) <= 8)
    margin = span / 20 if room or low == high else 0.0
    low = max(low - margin, 0.0) if low >= 0 else low - margin
    return float(np.floor(low / step) * step), float(np.ceil((high + margin) / step) * step)


def _main_variable(analysis: Analysis) -> Variable:
    """Time if it is a predictor, or else the number across which the fit changes most."""
    table, variables = analysis.table, analysis.variables
    numbers = [v for v in variables if not v.levels]
    if dates := [v for v in numbers if v.is_date]:
        return dates[0]

    def change(variable: Variable) -> float:
        values = (
            np.arange(len(variable.levels))
            if variable.levels
            else variable.quantiles(0.1, 0.5, 0.9)
        )
        x = made_up_rows(table, variables, {variable: np.array(values)})
        return float(np.ptp(np.nan_to_num(predict(x - x[0], analysis.fit.coefficients))))

    many_valued = [v for v in numbers if len(np.unique(thinned(v.values, 500))) > 5]
    return max(many_valued or numbers or variables, key=change)


def _ticks(main: Variable) -> list[str]:
    """A long name takes several lines, so that it keeps clear of its neighbours."""
    names = shortened(main.levels[:MOST_ACROSS])
    return [textwrap.fill(name, max(LETTERS_ACROSS // len(names), 12)) for name in names]


def _grouping(analysis: Analysis, main: Variable) -> Variable | None:
    """The model's first small category."""
    if main.levels:
        return None
    small = (v for v in analysis.variables if 1 < len(v.levels) <= MOST_GROUPS and not v.is_season)
    return next(small, None)


def _curve(
    analysis: Analysis,
    main: Variable,
    members: Mask,
    held: dict[Variable, float],
    seasons: list[Variable],
    band: str,
) -> Array:
    """Only as far as the group's own rows reach."""
    given: dict[Variable, Array | float] = dict(held)
    own = main.values[members]
    across = np.linspace(own.min(), own.max(), CURVE_POINTS)
    distinct = np.unique(own)
    if main.levels or (FEWEST_JOINED <= len(distinct) <= CURVE_POINTS and not seasons):
        across = distinct
    elif seasons:
        across = thinned(distinct, MOST_DATES)
        given |= {
            s: calendar_places(s.codings[0].factor.calendar, across, s.levels) for s in seasons
        }
    x = made_up_rows(analysis.table, analysis.variables, given | {main: across})
    valid = np.isfinite(x).all(axis=1)
    values = analysis.fitted_with_limits(x[valid], LEVEL, band)
    return np.column_stack([across[valid] + bool(main.levels), values])


def _points(analysis: Analysis, x: Array, y: Array, members: Mask) -> Array:
    rows = np.flatnonzero(members)
    if not analysis.is_yes_no or not len(rows):
        rows = thinned(rows, MOST_POINTS)
        return np.column_stack([x[rows], y[rows]])
    x, y, weights = x[rows], y[rows], analysis.design.weights.row[rows]
    edges = np.unique(x)
    if len(edges) > MOST_ACROSS:
        edges = np.unique(np.quantile(x, np.arange(SHARE_BINS) / SHARE_BINS))
    bins = np.unique(edges.searchsorted(x, "right"), return_inverse=True)[1]
    sums = [np.bincount(bins, weights * values) for values in (x, y)]
    return np.column_stack(sums) / np.bincount(bins, weights)[:, None]


def _predictions(main: Variable, predictions: Predictions | None) -> Array:
    if predictions is None or main.levels:
        return np.empty((0, 4))
    new = predictions.new
    values = predictions.values[:, :3] / (1 if new.exposures is None else new.exposures[:, None])
    lines = np.column_stack([new.inputs[:, main.column], values])
    return thinned(lines[lines[:, 0].argsort()], MOST_DATES)


def _names(analysis: Analysis, used_rows: Indices, row_name: RowName) -> list[str]:
    rows = analysis.table.rows.indices[used_rows].tolist()
    labels = [analysis.label_of(row) for row in used_rows.tolist()]
    names = [label or f"row {row_name(row)}" for label, row in zip(labels, rows, strict=True)]
    return shortened(names)


def _caption(analysis: Analysis, hidden: list[Variable], band: str, is_category: bool) -> str:
    fit, edges = ("mark", "bars") if is_category else ("line", "dashed lines")
    sentences = ["Each dot is the share among similar rows."] if analysis.is_yes_no else []
    if band == "new":
        sentences.append(f"About 95% of new rows should fall within the {edges}.")
        if analysis.assumes_normal_noise(LEVEL):
            sentences.append("With so few rows, that assumes normal noise.")
    else:
        sentences.append(f"The {edges} show how well the fit itself is known (95%).")
    if 0 < len(hidden) <= 2:
        values = [f"{v.name} is {value_of(v, v.typical)}" for v in hidden]
        sentences.append(f"The {fit} is for rows where {joined(values)}.")
    elif hidden:
        sentences.append(f"The {fit} holds the other predictors at typical values.")
    return " ".join(sentences)
