"""The report's two pictures, drawn by matplotlib."""

import io
import textwrap
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from .analysis.bars import LABEL_WIDTH, Bars, bars_of
from .analysis.findings import Findings
from .analysis.pictures import Picture, axis_limits
from .books.kit.book import BLUE, FAINT, GREY, GROUPS, ORANGE
from .core.basics import Array
from .tables.spelling import DAY_ZERO

# Users' text is shown as it is, even with two dollar signs in it.
STYLE: Any = {
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "date.converter": "concise",
}
OUTLIER_NAME: Any = {"color": ORANGE, "fontsize": 8, "ha": "center", "textcoords": "offset points"}


@mpl.rc_context(STYLE)
def figure_of(findings: Findings) -> Figure:
    picture, bars = findings.picture, bars_of(findings)
    heights = [4.6, 0.9 + (0.12 + 0.16 * bars.lines_each) * len(bars.labels)] if bars else [4.6]
    figure = Figure(figsize=(8.5, sum(heights)), layout="constrained")
    figure.suptitle(findings.summary.title, wrap=True)
    parts = figure.subfigures(len(heights), 1, height_ratios=heights, squeeze=False)[:, 0]
    if picture:
        _draw_fit(parts[0].subplots(), picture)
        parts[0].supxlabel(textwrap.fill(picture.caption, 130), fontsize=8, color="#595959")
    if bars:
        _draw_effects(parts[1].subplots(), bars)
    return figure


@mpl.rc_context(STYLE)
def picture_bytes(figure: Figure, kind: str) -> bytes:
    """`kind` is png, svg or pdf."""
    picture = io.BytesIO()
    figure.savefig(picture, format=kind, dpi=110)
    return picture.getvalue()


def _draw_fit(axes: Axes, picture: Picture) -> None:
    def across(x: Array) -> np.ndarray:
        if picture.is_date:
            return np.datetime64(DAY_ZERO, "s") + (86400 * x).astype("timedelta64[s]")
        return x

    def draw(curve: Array, label: str, colour: str, is_line: bool) -> None:
        x, middle, lower, upper = curve.T
        if is_line:
            axes.plot(across(x), middle, color=colour, label=label)
            axes.plot(across(x), curve[:, 2:], "--", color=colour, linewidth=0.7)
        else:
            axes.vlines(across(x), lower, upper, color=colour)
            axes.plot(across(x), middle, "D", color=colour, label=label)

    size = 24 if sum(len(group.points) for group in picture.groups) < 300 else 7
    for group, (colour, pale) in zip(picture.groups, GROUPS, strict=False):
        axes.scatter(across(group.points[:, 0]), group.points[:, 1], size, pale)
        draw(group.curve, group.name or "Fit", colour, not picture.ticks)
    if len(picture.predictions):
        label = "Forecast" if picture.is_forecast else "Prediction"
        draw(picture.predictions, label, BLUE, picture.is_forecast)
    if len(picture.outliers):
        x, y = across(picture.outliers[:, 0]), picture.outliers[:, 1]
        axes.scatter(x, y, 24, ORANGE, label="Outlier")
        for name, *place in zip(picture.names, x, y, strict=False):
            axes.annotate(name, (place[0], place[1]), (0, 5), **OUTLIER_NAME)

    x_limits, y_limits = axis_limits(picture)
    axes.set(xlim=across(np.array(x_limits)), ylim=y_limits)
    axes.set(xlabel=picture.x_label, ylabel=picture.y_label)
    if picture.ticks:
        turn = 45 if len(picture.ticks) > 8 else 0
        axes.set_xticks(range(1, len(picture.ticks) + 1), picture.ticks, rotation=turn)
    if picture.is_share:
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(color=FAINT)
    axes.set_axisbelow(True)
    if len(axes.get_legend_handles_labels()[0]) > 1:
        axes.legend(frameon=False)


def _draw_effects(axes: Axes, bars: Bars) -> None:
    sizes, lower, upper = bars.values.T
    places = np.arange(len(sizes))
    colours = [GROUPS[0][1] if is_clear else GREY for is_clear in bars.is_clear]
    axes.barh(places, sizes, 0.6, color=colours)
    axes.hlines(places, lower, upper, color=GROUPS[0][0])
    axes.axvline(0, color="#404040", linewidth=0.8)
    labels = [textwrap.fill(label, LABEL_WIDTH) for label in bars.labels]
    axes.set_yticks(places, labels, fontsize=9)
    axes.set(xlabel=bars.axis, xlim=bars.limits, ylim=(len(sizes) - 0.5, -0.5))
