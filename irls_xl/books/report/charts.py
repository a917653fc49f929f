"""The report's native charts, and the sheet that holds their numbers."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...analysis.effects import YEAR, Effect
from ...analysis.pictures import OUTLIER, Axis, Layer, Picture, bars_of
from ...core.basics import Array
from ..kit.area import Area
from ..kit.book import BLUE, GREY, GROUPS, NAVY, ORANGE, Book
from ..kit.charts import FONT, Options, Series, axis, line, points, reference, scatter_chart

NAME = "Chart data"
COLOURS = [*GROUPS, (BLUE, BLUE), (ORANGE, ORANGE)]  # of a layer's lines, and of its dots


class ChartData:
    """Columns, side by side. A chart refers to all text too, so that none is read as a formula."""

    def __init__(self, book: Book) -> None:
        self.book, self.width = book, 0
        self.writer = book.writer.add_worksheet(NAME)
        self.writer.set_column(0, 60, 14)

    def column(self, heading: str, values: Sequence[Any] | Array) -> Area:
        place = self.width
        self.width += 1
        self.writer.write_string(0, place, heading, self.book.text_look("heading", heading))
        for row, value in enumerate(values, 1):
            if isinstance(value, str):
                self.writer.write_string(row, place, value, self.book.text_look("plain", value))
            elif math.isfinite(value):
                self.writer.write_number(row, place, value)
        return Area(1, place, len(values), sheet=NAME)

    def xy(self, name: str, x: Array, y: Array) -> tuple[Area, Area, Area]:
        """The name and the cells of a series."""
        across, up = self.column("x", x), self.column(name, y)
        return up.row(-1), across, up

    def error_bars(self, sizes: Array, lower: Array, upper: Array, colour: str) -> Options:
        bars: Options = {"type": "custom", "line": {"color": colour, "width": 1.25}}
        for side, lengths in ("minus", sizes - lower), ("plus", upper - sizes):
            cells = f"={self.column(side, lengths):$}"
            bars |= {f"{side}_values": cells, f"{side}_data": np.nan_to_num(lengths).tolist()}
        return bars


def fit_chart(data: ChartData, picture: Picture) -> Any:
    layers = [layer for layer in picture.layers if len(layer.values)]
    drawn = [_series(data, layer, picture.dot_size) for layer in layers]
    x_axis, y_axis = _axis(data, picture.x), _axis(data, picture.y)
    for x, y, text, side in picture.labels:
        named = data.xy("Named", np.array([x]), np.array([y]))
        drawn.append(Series(*named, _labels([text], side, ORANGE), in_legend=False))
    if picture.ticks:  # a scatter chart has only numbers on its axes
        lines = max(tick.count("\n") for tick in picture.ticks) + 1
        # Blank labels keep the room below the axis free for the names.
        x_axis |= {"num_format": '" "', "num_font": {"size": 11 * lines}}
        x_axis |= {"major_gridlines": {}, "major_tick_mark": "none"}
        places = np.arange(1.0, len(picture.ticks) + 1)
        levels = data.xy("Levels", places, np.full(len(places), picture.y.low))
        drawn.append(Series(*levels, _labels(picture.ticks, "below", "#404040"), in_legend=False))
    return scatter_chart(data.book, drawn, x_axis, y_axis, legend="top")


def _series(data: ChartData, layer: Layer, dot_size: int) -> Series:
    (colour, pale), (x, y, *ends) = COLOURS[layer.colour], layer.values.T
    cells = data.xy(layer.name, x, y)
    if layer.kind == "dots":
        size = max(dot_size, 4 * (layer.colour == OUTLIER))
        return replace(points(*cells, pale, size), in_legend=False)
    if layer.kind == "marks":
        bars = data.error_bars(y, ends[0], ends[1], colour)
        return points(*cells, colour, 8, "diamond").styled(y_error_bars=bars)
    if layer.kind == "line":
        return line(*cells, colour)
    return replace(line(*cells, colour, "dash", 0.75), in_legend=False)


def effects_chart(data: ChartData, effects: list[Effect], labels: list[str]) -> Any:
    """Bare bars that fill the chart, so that each stands beside its line of the table."""
    bars, (least, most) = bars_of(effects)
    chart, (sizes, lower, upper) = data.book.writer.add_chart({"type": "bar"}), bars.T
    series = {
        "categories": reference(data.column("Comparison", labels)),
        "values": reference(data.column("Effect", sizes)),
        "points": [{"fill": {"color": GROUPS[0][1] if e.is_clear else GREY}} for e in effects],
        "x_error_bars": data.error_bars(sizes, lower, upper, NAVY),
    }
    chart.add_series(series | {"gap": 60})
    unseen = {"visible": False}
    chart.set_x_axis(unseen | {"min": least, "max": most, "major_gridlines": unseen})
    chart.set_y_axis({"reverse": True, "label_position": "none", "major_tick_mark": "none"})
    whole_chart = {"x": 0.001, "y": 0.001, "width": 0.998, "height": 0.998}
    chart.set_plotarea({"layout": whole_chart, "fill": {"none": True}})
    chart.set_title({"none": True})
    chart.set_legend({"none": True})
    return chart


def _axis(data: ChartData, wanted: Axis) -> Options:
    title, low, high, step, kind = wanted
    options = axis(data.column(title, []).row(-1), (low, high))
    if kind == "date":
        return options | _date_axis(low, high)
    digits = "#,##0" if max(-low, high) >= 1e4 and step >= 1 else "General"
    share = "0%" if step >= 0.01 else "0.00%"
    return options | {"major_unit": step, "num_format": share if kind == "share" else digits}


def _date_axis(first: float, last: float) -> Options:
    """Over several years, a line at the start of each, or of every few."""
    if last - first < 3 * YEAR:
        return {"num_format": "mmm yyyy" if last - first > 200 else "d mmm yyyy"}
    years = math.ceil((last - first) / YEAR / 8)
    # Serial 2 is New Year of 1900, and whole years after it fall on the 1st or 2nd of January.
    start = 2 + YEAR * math.floor(first / YEAR)
    return {"num_format": "yyyy", "min": start, "major_unit": years * YEAR}


def _labels(texts: Sequence[str], position: str, colour: str) -> Options:
    # XlsxWriter takes a label such as Sheet1!A1 for a formula, so its mark becomes a look-alike.
    custom = [{"value": text.replace("!", "\u01c3")} for text in texts]
    look = {"font": FONT | {"color": colour}, "fill": {"color": "white", "transparency": 25}}
    return {"data_labels": {"value": True, "position": position, "custom": custom} | look}
