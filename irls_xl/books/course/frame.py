"""What the lessons share: their words, their one screen, their checks and their fitted lines."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..kit.area import Area, at
from ..kit.book import GAP, Computed, Sheet
from ..kit.charts import Series, add_chart, line
from ..kit.data import Check, Data, Inputs, guarded, write_problem
from ..passes.layout import weighted_mean, weighted_slope
from .hidden import ChartNumbers, Workings

FILE_NAMES = {False: "irls_course_no_addin.xlsx", True: "irls_course.xlsx"}  # by `add_in`
REMEDY = f"Install it, or open {FILE_NAMES[False]}."
# A lesson's words take up to four lines. With them, 19 rows fit under Excel's ribbon at 1366 x 768.
SCREEN_ROWS = 19
FLOOR = "0.000001"  # the least that a weight divides by, in formulas that a student reads
X_AND_Y = [6.7, 6.7, GAP]  # the widths of the first columns, where those hold the data


@dataclass(frozen=True)
class Lesson:
    name: str
    shows: str  # its line in the contents
    text: str
    try_it: str = ""
    answer: str = ""
    minutes: int = 0  # in the class


class LessonSheet(Sheet):
    """With the hidden sheets that it adds to."""

    def __init__(self, lesson: Lesson, workings: Workings, charts: ChartNumbers) -> None:
        super().__init__(workings.book, lesson.name, lesson.name)
        self.lesson, self.workings, self.charts = lesson, workings, charts
        self.writer.fit_to_pages(1, 1)

    def lay_out(self, widths: list[float], rows: int = SCREEN_ROWS) -> None:
        """The columns of these widths fill one screen, and one page."""
        self.widen_all(widths)
        self.write_words(Area(1, 0, 1, len(widths)))
        self.writer.print_area(0, 0, rows - 1, len(widths) - 1)

    def write_words(self, area: Area) -> None:
        text, try_it = self.lesson.text, self.lesson.try_it
        self.note(area, f"{text}\nTry it: {try_it}" if try_it else text)
        if try_it:
            parts = f"{text}\n", self.book.look("bold"), "Try it: ", try_it
            self.writer.write_rich_string(area.top, area.left, *parts, self.book.look("note"))

    def write_inputs(self, data: Data, corner: str = "A5") -> Inputs:
        inputs = Inputs(at(corner, self.name).sized(*data.values.shape), data)
        inputs.write(self)
        return inputs

    def write_checks(self, *checks: Check) -> None:
        """For a sheet that calls the add-in, in the edition that has it."""
        write_problem(self, [*checks], REMEDY)

    def write_pass_picker(self, cell: Area, last: int) -> Check:
        self.control(cell, "Pass", 1, range(last + 1))
        wrong = f"IF(ISNUMBER({cell}),OR({cell}<0,{cell}>{last},{cell}<>INT({cell})),TRUE)"
        return wrong, f"The pass must be a whole number from 0 to {last}."

    def write_fit(self, cells: Area, found: Computed, style: str = "result") -> None:
        self.array(cells, guarded(found[0]), found[1], style)

    def write_line_before(self, cells: Area, fits: Area, chosen: Area) -> None:
        """The intercept and the slope of the pass before the chosen one, which is 1 at first."""
        self.label(cells, ["Old intercept", "Old slope"])
        formula = f'IF({chosen:$}=0,"",INDEX({fits.row(0):$col},{chosen:$}))'
        self.fill(cells, formula, self.stored(fits.column(0)))

    def write_weighted_line(self, corner: Area, x: Area, y: Area, w: Area, name: str = "y") -> Area:
        """The two weighted means, and below them the intercept and the slope, which it returns."""
        xs, ys, ws = map(self.stored, (x, y, w))
        mean_x, mean_y = corner, corner.row(1)
        slope, intercept = np.polyfit(xs, ys, 1, w=np.sqrt(ws))
        rows = {
            "Mean of x": (guarded(weighted_mean(w, x)), ws @ xs / ws.sum()),
            f"Mean of {name}": (guarded(weighted_mean(w, y)), ws @ ys / ws.sum()),
            "Intercept": (f"{mean_y}-{corner.row(3)}*{mean_x}", intercept),
            "Slope": (weighted_slope(w, f"{x}-{mean_x}", f"{y}-{mean_y}"), slope),
        }
        self.fill_rows(corner, rows)
        return corner.row(2).sized(2, 1).on(self.name)

    def fitted_line(self, name: str, inputs: Inputs, fit: Area, *look: Any) -> Series:
        return line(name, *self.charts.line_points(inputs.x, fit.on(self.name)), *look)

    def chart(
        self, address: str, title: str, axes: tuple[str, str], series: list[Series], **options: Any
    ) -> None:
        """As add_chart, once the cells of the series are written."""
        copies, columns = self.charts.take(series, self.name)
        add_chart(self, at(address), title, axes, copies, **options)
        self.fill(at(address).cell(0), f'IF(COUNT({columns})<0,0,"")', "", "plain")
