"""Native scatter charts in the house style."""

from dataclasses import dataclass, replace
from typing import Any

from .area import Area
from .book import FAINT, GREY, NAVY, Book, Sheet

Label = str | Area  # a user's own text goes in as a cell, so that none is read as a formula
Options = dict[str, Any]  # as XlsxWriter takes them
FONT = {"size": 9, "color": "#404040", "bold": False}


@dataclass(frozen=True)
class Series:
    name: Label  # one with no name stays out of the legend
    x: Area
    y: Area
    look: Options
    in_legend: bool = True

    def styled(self, **changes: Any) -> "Series":
        return replace(self, look=self.look | changes)


def points(
    name: Label, x: Area, y: Area, colour: str = NAVY, size: int = 0, shape: str = "circle"
) -> Series:
    size = size or (7 if x.height < 100 else 3)
    marker = {"type": shape, "size": size, "fill": {"color": colour}, "border": {"color": colour}}
    return Series(name, x, y, {"marker": marker})


def line(
    name: Label, x: Area, y: Area, colour: str = NAVY, dashes: str = "solid", width: float = 2
) -> Series:
    return Series(name, x, y, {"line": {"color": colour, "width": width, "dash_type": dashes}})


def reference(label: Label) -> str | list[Any]:
    """Cells, which must name their sheet, as a chart refers to them."""
    return label if isinstance(label, str) else [label.sheet, *label.corners]


def axis(name: Label, limits: tuple[float, float] | None = None) -> Options:
    options = {
        "name": reference(name),
        "name_font": FONT,
        "num_font": FONT,
        "num_format": "General",
        "label_position": "low",
        "line": {"color": GREY},
        "major_gridlines": {"visible": True, "line": {"color": FAINT}},
    }
    return options | {"min": limits[0], "max": limits[1]} if limits else options


def scatter_chart(
    book: Book,
    series: list[Series],
    x: Options,
    y: Options,
    title: str = "",
    legend: str = "bottom",
) -> Any:
    """`x` and `y` are the axes. There is a legend only if it would list several series."""
    chart = book.writer.add_chart({"type": "scatter", "subtype": "straight_with_markers"})
    for one in series:
        cells = {"categories": reference(one.x), "values": reference(one.y)}
        unseen = {"line": {"none": True}, "marker": {"type": "none"}}
        chart.add_series({"name": reference(one.name)} | cells | unseen | one.look)
    chart.set_x_axis(x)
    chart.set_y_axis(y)
    chart.set_title({"name": title, "name_font": {"size": 11, "color": NAVY}, "none": not title})
    unlisted = [index for index, one in enumerate(series) if not (one.name and one.in_legend)]
    if len(series) - len(unlisted) > 1:
        chart.set_legend({"position": legend, "font": FONT, "delete_series": unlisted})
    else:
        chart.set_legend({"none": True})
    return chart


def add_chart(
    sheet: Sheet,
    area: Area,
    title: str,
    axes: tuple[Label, Label],
    series: list[Series],
    x_range: tuple[float, float] | None = None,
    y_range: tuple[float, float] | None = None,
    legend: str = "bottom",
) -> None:
    """A scatter chart that covers `area`, whose cells must be empty."""
    x, y = axis(axes[0], x_range), axis(axes[1], y_range)
    chart = scatter_chart(sheet.book, series, x, y, title, legend)
    chart.show_hidden_data()  # such as folded passes
    width, height = sheet.pixels_of(area)
    chart.set_size({"width": width - 4, "height": height - 4})
    sheet.writer.insert_chart(area.top, area.left, chart, {"description": title or f"{axes[1]}"})
