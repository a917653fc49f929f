"""The report's two native charts, and the sheet that holds their numbers."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from xlsxwriter.utility import xl_range_abs

from ...analysis.bars import Bars
from ...analysis.effects import YEAR
from ...analysis.pictures import Picture, axis_limits
from ...core.basics import Array
from ..kit.book import Book
from .colours import FAINT, GROUPS, OUTLIER, PREDICTION, UNCLEAR

NAME = "Chart data"
Reference = list[Any]  # the sheet's name and two corners, as XlsxWriter takes them
FONT = {"size": 9, "color": "#404040", "bold": False}


class ChartData:
    """Columns, side by side. A chart refers to all text too, so that none is read as a formula."""

    def __init__(self, book: Book) -> None:
        self.book, self.width = book, 0
        self.writer = book.writer.get_worksheet_by_name(NAME)
        self.writer.set_column(0, 60, 14)

    def text(self, text: str) -> Reference:
        self.column(text, [])
        return [NAME, 0, self.width - 1]

    def column(self, heading: str, values: Sequence[Any] | Array) -> Reference:
        place = self.width
        self.width += 1
        self.writer.write_string(0, place, heading, self.book.text_look("heading", heading))
        for row, value in enumerate(values, 1):
            if isinstance(value, str):
                self.writer.write_string(row, place, value, self.book.text_look("plain", value))
            elif math.isfinite(value):
                self.writer.write_number(row, place, value)
        return [NAME, 1, place, len(values), place]

    def series(self, name: str, x: Array, y: Array, **looks: Any) -> dict[str, Any]:
        across, values = self.column("x", x), self.column(name, y)
        series = {"categories": across, "values": values, "name": [NAME, 0, values[2]]}
        return series | {"line": {"none": True}, "marker": {"type": "none"}} | looks

    def error_bars(self, sizes: Array, lower: Array, upper: Array, colour: str) -> dict[str, Any]:
        bars: dict[str, Any] = {"type": "custom", "line": {"color": colour, "width": 1.25}}
        for side, lengths in ("minus", sizes - lower), ("plus", upper - sizes):
            _, top, column, bottom, _ = self.column(side, lengths)
            cells = f"='{NAME}'!{xl_range_abs(top, column, bottom, column)}"
            bars |= {f"{side}_values": cells, f"{side}_data": np.nan_to_num(lengths).tolist()}
        return bars


def fit_chart(data: ChartData, picture: Picture) -> Any:
    named: list[dict[str, Any]] = []  # the series that the legend shows
    others: list[dict[str, Any]] = []
    count = sum(len(group.points) for group in picture.groups)
    size = 6 if count < 60 else 4 if count < 300 else 3 if count < 1000 else 2
    for group, (colour, pale) in zip(picture.groups, GROUPS, strict=False):
        x, fitted, lower, upper = group.curve.T
        if len(group.points):
            others.append(data.series("Rows", *group.points.T, marker=_dot(pale, size)))
        if picture.ticks:
            bars = data.error_bars(fitted, lower, upper, colour)
            named.append(
                data.series("Fit", x, fitted, marker=_dot(colour, 9, "diamond"), y_error_bars=bars)
            )
        else:
            others += _edges(data, group.curve, colour)
            named.append(
                data.series(group.name or "Fit", x, fitted, line={"color": colour, "width": 2})
            )
    if len(picture.predictions):
        x, predicted, lower, upper = picture.predictions.T
        if picture.is_forecast:
            others += _edges(data, picture.predictions, PREDICTION)
            named.append(
                data.series("Forecast", x, predicted, line={"color": PREDICTION, "width": 2})
            )
        else:
            bars, marker = (
                data.error_bars(predicted, lower, upper, PREDICTION),
                _dot(PREDICTION, 7, "square"),
            )
            named.append(data.series("Prediction", x, predicted, marker=marker, y_error_bars=bars))
    if len(picture.outliers):
        outliers = data.series("Outlier", *picture.outliers.T, marker=_dot(OUTLIER, max(size, 5)))
        named.append(outliers)
        first = picture.outliers[: len(picture.names)]
        others.append(
            data.series("Named", *first.T, data_labels=_labels(picture.names, "right", OUTLIER))
        )

    (left, right), (bottom, top) = axis_limits(picture)
    x_axis = _axis(data.text(picture.x_label)) | {"min": left, "max": right}
    y_axis = _axis(data.text(picture.y_label)) | {"min": bottom, "max": top}
    if picture.is_date:
        x_axis |= _date_axis(left, right)
    if picture.is_share:
        y_axis["num_format"] = "0%"
    elif max(abs(bottom), abs(top)) >= 1e4:
        y_axis["num_format"] = "#,##0"
    if picture.ticks:  # a scatter chart has only numbers on its axes
        x_axis |= {
            "label_position": "none",
            "major_gridlines": {"visible": False},
            "major_tick_mark": "none",
        }
        places = np.arange(1.0, len(picture.ticks) + 1)
        labels = _labels(picture.ticks, "above", "#404040")
        others.append(
            data.series("Levels", places, np.full(len(places), bottom), data_labels=labels)
        )

    chart = data.book.writer.add_chart({"type": "scatter", "subtype": "straight_with_markers"})
    for series in [*others, *named]:
        chart.add_series(series)
    chart.set_x_axis(x_axis)
    chart.set_y_axis(y_axis)
    chart.set_title({"none": True})
    legend = {"position": "bottom", "font": FONT, "delete_series": list(range(len(others)))}
    chart.set_legend(legend if len(named) > 1 else {"none": True})
    chart.set_chartarea({"border": {"none": True}})
    return chart


def effects_chart(data: ChartData, bars: Bars) -> Any:
    sizes, lower, upper = bars.values.T
    chart = data.book.writer.add_chart({"type": "bar"})
    colours = [GROUPS[0][1] if is_clear else UNCLEAR for is_clear in bars.is_clear]
    chart.add_series(
        {
            "categories": data.column("Comparison", bars.labels),
            "values": data.column("Effect", sizes),
            "points": [{"fill": {"color": colour}} for colour in colours],
            "x_error_bars": data.error_bars(sizes, lower, upper, GROUPS[0][0]),
            "gap": 70,
        }
    )
    along = _axis(data.text(bars.axis)) | {"label_position": "high"}
    along |= {"min": bars.limits[0], "max": bars.limits[1]}
    chart.set_x_axis(along)
    chart.set_y_axis(
        {"reverse": True, "label_position": "low", "num_font": FONT, "major_tick_mark": "none"}
    )
    chart.set_title({"none": True})
    chart.set_legend({"none": True})
    chart.set_chartarea({"border": {"none": True}})
    return chart


def _date_axis(first: float, last: float) -> dict[str, Any]:
    """Over several years, a line at the start of each, or of every few."""
    if last - first < 3 * YEAR:
        return {"num_format": "mmm yyyy" if last - first > 200 else "d mmm yyyy"}
    years = math.ceil((last - first) / YEAR / 12)
    # Serial 2 is New Year of 1900, and whole years after it fall on the 1st or 2nd of January.
    start = 2 + YEAR * math.floor((first + (last - first) / 40) / YEAR)
    return {"num_format": "yyyy", "min": start, "major_unit": years * YEAR}


def _edges(data: ChartData, curve: Array, colour: str) -> list[dict[str, Any]]:
    line = {"color": colour, "width": 0.75, "dash_type": "dash"}
    edges = {"Lower": curve[:, 2], "Upper": curve[:, 3]}
    return [data.series(name, curve[:, 0], y, line=line) for name, y in edges.items()]


def _dot(colour: str, size: int, shape: str = "circle") -> dict[str, Any]:
    return {"type": shape, "size": size, "fill": {"color": colour}, "border": {"color": colour}}


def _labels(texts: list[str], position: str, colour: str) -> dict[str, Any]:
    # XlsxWriter takes a label such as Sheet1!A1 for a formula, so its mark becomes a look-alike.
    custom = [{"value": text.replace("!", "\u01c3")} for text in texts]
    return {"value": True, "position": position, "custom": custom, "font": FONT | {"color": colour}}


def _axis(name: Reference) -> dict[str, Any]:
    return {
        "name": name,
        "name_font": FONT,
        "num_font": FONT,
        "num_format": "General",
        "label_position": "low",
        "line": {"color": UNCLEAR},
        "major_gridlines": {"visible": True, "line": {"color": FAINT}},
    }
