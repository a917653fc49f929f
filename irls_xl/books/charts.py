"""Native scatter charts in the house style."""

from typing import Any

from .area import Area
from .book import NAVY, Sheet

Series = dict[str, Any]
Label = str | list[Any]  # a user's own text goes in as a cell reference, never as a string


def points(sheet: Sheet, name: str, x: Area, y: Area, colour: str = NAVY) -> Series:
    size = 7 if x.height < 100 else 3
    marker = {
        "type": "circle",
        "size": size,
        "fill": {"color": colour},
        "border": {"color": colour},
    }
    return line(sheet, name, x, y) | {"marker": marker, "line": {"none": True}}


def line(
    sheet: Sheet, name: str, x: Area, y: Area, colour: str = NAVY, dashes: str = "solid"
) -> Series:
    return {
        "name": name,
        "categories": sheet.reference(x),
        "values": sheet.reference(y),
        "marker": {"type": "none"},
        "line": {"color": colour, "width": 2, "dash_type": dashes},
    }


def add_chart(
    sheet: Sheet,
    area: Area,
    title: str,
    axes: tuple[Label, Label],
    series: list[Series],
    x_range: tuple[float, float] | None = None,
) -> None:
    """A chart that covers `area`, whose cells must be empty and of the usual size."""
    chart = sheet.book.writer.add_chart({"type": "scatter", "subtype": "straight_with_markers"})
    for one in series:
        chart.add_series(one)
    x_axis, y_axis = (
        {
            "name": name,
            "name_font": {"size": 10, "bold": False},
            "num_format": "General",
            "label_position": "low",
            "major_gridlines": {"visible": True, "line": {"color": "#E6E6E6"}},
        }
        for name in axes
    )
    chart.set_x_axis(x_axis | ({"min": x_range[0], "max": x_range[1]} if x_range else {}))
    chart.set_y_axis(y_axis)
    chart.set_title({"name": title, "name_font": {"size": 12, "color": NAVY}})
    chart.set_legend({"position": "bottom"} if len(series) > 1 else {"none": True})
    chart.set_size({"width": 80 * area.width - 4, "height": 20 * area.height - 4})
    sheet.writer.insert_chart(area.top, area.left, chart, {"description": title})
