"""The report's two native charts, and the sheet that holds their numbers."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...analysis.bars import Bars
from ...analysis.effects import YEAR
from ...analysis.pictures import Picture, axis_limits
from ...core.basics import Array
from ..kit.area import Area
from ..kit.book import BLUE, GREY, GROUPS, ORANGE, Book
from ..kit.charts import FONT, Options, Series, axis, line, points, reference, scatter_chart

NAME = "Chart data"


class ChartData:
    """Columns, side by side. A chart refers to all text too, so that none is read as a formula."""

    def __init__(self, book: Book) -> None:
        self.book, self.width = book, 0
        self.writer = book.writer.get_worksheet_by_name(NAME)
        self.writer.set_column(0, 60, 14)

    def text(self, text: str) -> Area:
        return self.column(text, []).row(-1)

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
    drawn: list[Series] = []
    count = sum(len(group.points) for group in picture.groups)
    size = 6 if count < 60 else 4 if count < 300 else 3 if count < 1000 else 2
    for group, (colour, pale) in zip(picture.groups, GROUPS, strict=False):
        if len(group.points):
            drawn.append(points(*data.xy("Rows", *group.points.T), pale, size).unlisted())
        if picture.ticks:
            drawn.append(_with_error_bars(data, "Fit", group.curve, colour, 9, "diamond"))
        else:
            drawn += _with_band(data, group.name or "Fit", group.curve, colour)
    if len(picture.predictions) and picture.is_forecast:
        drawn += _with_band(data, "Forecast", picture.predictions, BLUE)
    elif len(picture.predictions):
        drawn.append(_with_error_bars(data, "Prediction", picture.predictions, BLUE, 7, "square"))
    if len(picture.outliers):
        drawn.append(points(*data.xy("Outlier", *picture.outliers.T), ORANGE, max(size, 5)))
        named = data.xy("Named", *picture.outliers[: len(picture.names)].T)
        drawn.append(Series(*named, _labels(picture.names, "right", ORANGE), in_legend=False))

    (left, right), (bottom, top) = axis_limits(picture)
    x_axis = axis(data.text(picture.x_label), (left, right))
    y_axis = axis(data.text(picture.y_label), (bottom, top))
    if picture.is_date:
        x_axis |= _date_axis(left, right)
    if picture.is_share:
        y_axis["num_format"] = "0%"
    elif max(abs(bottom), abs(top)) >= 1e4:
        y_axis["num_format"] = "#,##0"
    if picture.ticks:  # a scatter chart has only numbers on its axes
        x_axis |= {"label_position": "none", "major_gridlines": {}, "major_tick_mark": "none"}
        places = np.arange(1.0, len(picture.ticks) + 1)
        levels = data.xy("Levels", places, np.full(len(places), bottom))
        drawn.append(Series(*levels, _labels(picture.ticks, "above", "#404040"), in_legend=False))
    drawn.sort(key=lambda series: series.in_legend)  # Excel draws the last on top
    return scatter_chart(data.book, drawn, x_axis, y_axis)


def effects_chart(data: ChartData, bars: Bars) -> Any:
    sizes, lower, upper = bars.values.T
    chart = data.book.writer.add_chart({"type": "bar"})
    colours = [GROUPS[0][1] if is_clear else GREY for is_clear in bars.is_clear]
    chart.add_series(
        {
            "categories": reference(data.column("Comparison", bars.labels)),
            "values": reference(data.column("Effect", sizes)),
            "points": [{"fill": {"color": colour}} for colour in colours],
            "x_error_bars": data.error_bars(sizes, lower, upper, GROUPS[0][0]),
            "gap": 70,
        }
    )
    chart.set_x_axis(axis(data.text(bars.axis), bars.limits) | {"label_position": "high"})
    chart.set_y_axis(
        {"reverse": True, "label_position": "low", "num_font": FONT, "major_tick_mark": "none"}
    )
    chart.set_title({"none": True})
    chart.set_legend({"none": True})
    return chart


def _date_axis(first: float, last: float) -> Options:
    """Over several years, a line at the start of each, or of every few."""
    if last - first < 3 * YEAR:
        return {"num_format": "mmm yyyy" if last - first > 200 else "d mmm yyyy"}
    years = math.ceil((last - first) / YEAR / 12)
    # Serial 2 is New Year of 1900, and whole years after it fall on the 1st or 2nd of January.
    start = 2 + YEAR * math.floor((first + (last - first) / 40) / YEAR)
    return {"num_format": "yyyy", "min": start, "major_unit": years * YEAR}


def _with_band(data: ChartData, name: str, curve: Array, colour: str) -> list[Series]:
    x, fitted, lower, upper = curve.T
    edges = [data.xy("Lower", x, lower), data.xy("Upper", x, upper)]
    band = [line(*edge, colour, "dash", 0.75).unlisted() for edge in edges]
    return [*band, line(*data.xy(name, x, fitted), colour)]


def _with_error_bars(data: ChartData, name: str, curve: Array, colour: str, *marker: Any) -> Series:
    x, fitted, lower, upper = curve.T
    bars = data.error_bars(fitted, lower, upper, colour)
    return points(*data.xy(name, x, fitted), colour, *marker).styled(y_error_bars=bars)


def _labels(texts: list[str], position: str, colour: str) -> Options:
    # XlsxWriter takes a label such as Sheet1!A1 for a formula, so its mark becomes a look-alike.
    custom = [{"value": text.replace("!", "\u01c3")} for text in texts]
    font = FONT | {"color": colour}
    return {"data_labels": {"value": True, "position": position, "custom": custom, "font": font}}
