"""The first sheet of a report: one page that a manager can read and print."""

import textwrap
from typing import Any

from ...analysis.bars import bars_of, on_the_page
from ...analysis.findings import Findings
from ...analysis.sentences import sentence
from ..kit.book import Book
from .charts import ChartData, effects_chart, fit_chart

NAME = "Report"
WIDTH = 104  # letters of the default font, which is 733 pixels
# The letters that fit on a line in any program, and in points a line's height and the gap below.
SPACING = {
    "title": (70, 21, 5),
    "section": (90, 18, 6),
    "text": (120, 15, 2),
    "small": (135, 12, 4),
}
TALLEST_ROW = 409  # points, in Excel
CHART_WIDTH, FIT_HEIGHT, TALLEST_CHART = 730, 360, 535  # pixels; the last fills the tallest row


class Page:
    """One wide column, written from the top down."""

    def __init__(self, book: Book) -> None:
        self.writer, self.row = book.writer.get_worksheet_by_name(NAME), 0
        self.book = book
        self.writer.hide_gridlines(2)
        self.writer.set_column(0, 0, WIDTH)
        self.writer.set_paper(9)  # A4
        self.writer.set_margins(0.6, 0.6, 0.6, 0.6)
        self.writer.fit_to_pages(1, 1)
        self.writer.center_horizontally()

    def say(self, text: str, look: str = "text") -> None:
        letters, line, gap = SPACING[look]
        height = line * len(textwrap.wrap(text, letters)) + gap
        self.writer.set_row(self.row, min(height, TALLEST_ROW))
        self.writer.write_string(self.row, 0, text, self.book.text_look(f"page {look}", text))
        self.row += 1

    def show(self, chart: Any, height: int, description: str) -> None:
        height = min(height, TALLEST_CHART)
        chart.set_chartarea({"border": {"none": True}})
        chart.set_size({"width": CHART_WIDTH, "height": height})
        self.writer.set_row_pixels(self.row, height + 8)
        self.writer.insert_chart(self.row, 0, chart, {"y_offset": 6, "description": description})
        self.row += 1


def write_page(book: Book, findings: Findings, data: ChartData, source: str) -> None:
    page, summary, picture = Page(book), findings.summary, findings.picture
    page.say(summary.title, "title")
    page.say(" ".join(summary.opening))
    if picture:
        page.show(fit_chart(data, picture), FIT_HEIGHT, "The data and the fit")
        page.say(picture.caption, "small")

    effects = on_the_page(findings.effects)
    if effects:
        page.say("What the data shows", "section")
    for effect in effects:
        page.say(sentence(findings.analysis, effect))
    if more := len(findings.effects) - len(effects):
        page.say(f"The sheet Statistics has {more} more comparisons.", "small")
    if summary.outlook:
        page.say(summary.outlook)
    if (bars := bars_of(findings)) and len(bars.labels) > 1:
        height = 70 + (6 + 14 * bars.lines_each) * len(bars.labels)
        page.show(effects_chart(data, bars), height, "The effects and their intervals")

    page.say("What to keep in mind", "section")
    for text in summary.cautions:
        page.say(text)
    page.say(
        f"The data is from {source}. The other sheets hold the statistics and every row.", "small"
    )
    page.writer.print_area(0, 0, page.row - 1, 0)
