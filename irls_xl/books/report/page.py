"""The first sheet of a report: one page that a manager can read and print."""

import textwrap
from typing import Any

from ...analysis.findings import Findings
from ...analysis.pictures import on_the_page
from ...analysis.sentences import subject_of, title_of
from ...analysis.shown_columns import Columns
from ...tables.headings import listed
from ..kit.book import Book
from .charts import ChartData, effects_chart, fit_chart

NAME = "Report"
WIDTHS = [135, 175, 80, 125, 105, 150]  # pixels, of the table's columns
BARS = 4  # the column that they cover
PIXELS_A_LETTER = 5.8
# The letters that fit on a line in any program, and in points a line's height and the gap below.
SPACING = {
    "title": (70, 21, 5),
    "section": (90, 24, 0),
    "text": (125, 15, 3),
    "small": (148, 12, 4),
}
TALLEST_ROW = 409  # points, in Excel
CHART_WIDTHS, CHART_HEIGHT = [480, 285], 320  # pixels


class Page:
    """Written from the top down."""

    def __init__(self, book: Book) -> None:
        self.writer, self.row = book.writer.get_worksheet_by_name(NAME), 0
        self.book = book
        self.writer.hide_gridlines(2)
        for column, width in enumerate(WIDTHS):
            self.writer.set_column_pixels(column, column, width)
        self.writer.set_paper(9)  # A4
        self.writer.set_margins(0.6, 0.6, 0.6, 0.6)
        self.writer.fit_to_pages(1, 1)
        self.writer.center_horizontally()

    def say(self, text: str, look: str = "text") -> None:
        if text:
            letters, line, gap = SPACING[look]
            across = self.row, 0, self.row, len(WIDTHS) - 1
            self.writer.merge_range(*across, "", self.book.look(f"page {look}"))
            self.put([text], f"page {look}", line * len(textwrap.wrap(text, letters)) + gap)

    def put(self, cells: list[str], style: str, height: float) -> None:
        self.writer.set_row(self.row, min(height, TALLEST_ROW))
        for column, text in enumerate(cells):
            self.writer.write_string(self.row, column, text, self.book.text_look(style, text))
        self.row += 1

    def show(
        self, chart: Any, row: int, left: int, size: tuple[int, float], description: str
    ) -> None:
        chart.set_chartarea({"border": {"none": True}, "fill": {"none": True}})
        chart.set_size({"width": size[0], "height": size[1]})
        self.writer.insert_chart(row, 0, chart, {"x_offset": left, "description": description})


def write_page(book: Book, findings: Findings, source: str, shown: Columns) -> None:
    page, data = Page(book), ChartData(book)
    page.say(title_of(findings.analysis), "title")
    for text in findings.opening:
        page.say(text)
    if findings.effects:
        for text in findings.wording.headline, *findings.on_effects:
            page.say(text)
        _write_effects(page, findings, data)
        lefts = 0, CHART_WIDTHS[0]
        for picture, left, width in zip(findings.pictures, lefts, CHART_WIDTHS, strict=True):
            chart = fit_chart(data, picture)
            page.show(chart, page.row, left, (width, CHART_HEIGHT), picture.caption)
        page.put([], "plain", 0.75 * CHART_HEIGHT + 3)
        page.say(" ".join(picture.caption for picture in findings.pictures), "small")

    page.say("What to keep in mind", "section")
    for caution in findings.cautions:
        page.say(caution.limitation)
    table = findings.analysis.table
    headings = [table.source.headings[j] for j in table.unused]
    left_out = [name for name in headings if name and not any(shown.get(name, []))]
    without = f" Columns that are not in the model: {listed(left_out, 20)}." if left_out else ""
    rest = "The other sheets hold the statistics and every row."
    page.say(f"The data is from {source}.{without} {rest}", "small")
    page.writer.print_area(0, 0, page.row - 1, len(WIDTHS) - 1)


def _write_effects(page: Page, findings: Findings, data: ChartData) -> None:
    """A table whose lines are equally tall, with a bar beside each."""
    effects = on_the_page(findings.effects)
    table = findings.wording.table(effects)
    headings, *lines = ([*line[:BARS], "", *line[BARS:]] for line in table)
    page.say(f"Differences in the {subject_of(findings.analysis)}", "section")
    page.put(headings, "page heading", 18)
    wrapped = [
        textwrap.wrap(text, int(width / PIXELS_A_LETTER))
        for line in lines
        for text, width in zip(line, WIDTHS, strict=True)
    ]
    height = min(13.5 * max(map(len, wrapped)) + 3, TALLEST_ROW)
    chart = effects_chart(data, effects, [f"{line[0]}: {line[1]}" for line in lines])
    size = WIDTHS[BARS] - 10, height * len(lines) / 0.75
    page.show(chart, page.row, sum(WIDTHS[:BARS]), size, "The effects and their intervals")
    for effect, line in zip(effects, lines, strict=True):
        page.put(line, "page clear" if effect.is_clear else "page unclear", height)
    key, others = findings.wording.key(effects), len(findings.effects) - len(effects)
    page.say(f"{key} The sheet Statistics has {others} more." if others else key, "small")
