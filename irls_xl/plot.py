"""The report's pictures, drawn by matplotlib."""

import io
import textwrap
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from .analysis.effects import Effect
from .analysis.findings import Findings
from .analysis.pictures import Picture, bars_of, on_the_page
from .analysis.sentences import subject_of, title_of
from .books.kit.book import FAINT, GREY, GROUPS, NAVY, ORANGE
from .books.report.charts import COLOURS
from .core.basics import Array
from .tables.spelling import DAY_ZERO

# Users' text is shown as it is, even with two dollar signs in it.
STYLE: Any = {
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "date.converter": "concise",
    "font.size": 9,
}
OUTLIER_NAME: Any = {"color": ORANGE, "fontsize": 8, "va": "center", "textcoords": "offset points"}
LABEL_WIDTH = 50  # characters in a line; more would leave no room for the bars


@mpl.rc_context(STYLE)
def figure_of(findings: Findings) -> Figure:
    effects = on_the_page(findings.effects)
    lines = findings.wording.table(effects)[1:]
    labels = [textwrap.fill(f"{line[0]}: {line[1]}", LABEL_WIDTH) for line in lines]
    tallest = max((label.count("\n") + 1 for label in labels), default=0)
    heights = [4.2, 0.9 + (0.12 + 0.15 * tallest) * len(labels)]
    figure = Figure(figsize=(9.5, sum(heights)), layout="constrained")
    figure.suptitle(title_of(findings.analysis), wrap=True, fontsize=12)
    top, bottom = figure.subfigures(2, 1, height_ratios=heights, squeeze=False)[:, 0]
    side_by_side = top.subplots(1, 2, width_ratios=[5, 3])
    for axes, picture in zip(side_by_side, findings.pictures, strict=False):
        _draw_fit(axes, picture)
    _caption(top, " ".join(picture.caption for picture in findings.pictures))
    if effects:
        sizes = [f"{line[2]} ({line[3]})" for line in lines]
        _draw_effects(bottom.subplots(), effects, labels, sizes)
        subject, key = subject_of(findings.analysis), findings.wording.key(effects)
        _caption(bottom, f"Differences in the {subject}. {key}")
    return figure


@mpl.rc_context(STYLE)
def picture_bytes(figure: Figure, kind: str) -> bytes:
    """`kind` is png, svg or pdf."""
    picture = io.BytesIO()
    figure.savefig(picture, format=kind, dpi=110)
    return picture.getvalue()


def _caption(part: Any, text: str) -> None:
    part.supxlabel(textwrap.fill(text, 145), fontsize=8, color="#595959")


def _draw_fit(axes: Axes, picture: Picture) -> None:
    def across(x: Array) -> np.ndarray:
        if picture.x.kind == "date":
            return np.datetime64(DAY_ZERO, "s") + (86400 * x).astype("timedelta64[s]")
        return x

    for kind, name, place, values in picture.layers:
        (colour, pale), x, y = COLOURS[place], across(values[:, 0]), values[:, 1]
        if kind == "dots":
            axes.scatter(x, y, picture.dot_size**2, pale, clip_on=False)
        elif kind == "dashes":
            axes.plot(x, y, "--", color=colour, linewidth=0.7)
        else:
            axes.plot(x, y, "D" if kind == "marks" else "-", color=colour, label=name)
        if kind == "marks":
            axes.vlines(x, values[:, 2], values[:, 3], color=colour)
    for left, up, text, side in picture.labels:
        offset, edge = (5, "left") if side == "right" else (-5, "right")
        axes.annotate(text, (across(np.array([left]))[0], up), (offset, 0), ha=edge, **OUTLIER_NAME)

    axes.set(xlabel=picture.x.title, xlim=across(np.array([picture.x.low, picture.x.high])))
    axes.set(ylabel=picture.y.title, ylim=(picture.y.low, picture.y.high), axisbelow=True)
    if picture.ticks:
        axes.set_xticks(range(1, len(picture.ticks) + 1), picture.ticks)
    for drawn, wanted in (axes.xaxis, picture.x), (axes.yaxis, picture.y):
        if wanted.kind == "share":
            drawn.set_major_formatter(PercentFormatter(1))
    axes.grid(color=FAINT)
    if len(axes.get_legend_handles_labels()[0]) > 1:
        axes.legend(frameon=False, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)


def _draw_effects(axes: Axes, effects: list[Effect], labels: list[str], sizes: list[str]) -> None:
    (limits, ends), places = bars_of(effects), np.arange(len(effects))
    colours = [GROUPS[0][1] if effect.is_clear else GREY for effect in effects]
    axes.barh(places, limits[:, 0], 0.6, color=colours)
    axes.hlines(places, limits[:, 1], limits[:, 2], color=NAVY)
    axes.axvline(0, color="#404040", linewidth=0.8)
    axes.set_yticks(places, labels)
    axes.secondary_yaxis("right").set_yticks(places, sizes)
    axes.set(xticks=[], xlim=ends, ylim=(len(effects) - 0.5, -0.5))
