"""Lesson: the steps that build LAD's passes, on the sheet where they are taken."""

from ..kit.area import at
from ..kit.book import PALE_GREEN
from . import lad
from .frame import FLOOR, Course, Lesson, write_checks

LESSON = Lesson(
    "Build it yourself",
    "Six steps that build those 25 passes.",
    "Take the six steps below. To select cells, type their address in the box above column A. "
    "Copy with Ctrl+C and Ctrl+V. Where the decimal mark is a comma, type ; for each comma in a "
    "formula, and a comma for the point.",
    minutes=15,
)
NAMES = " X is the name of A21:C31, and y of the prices."
DONE = "Well done: your pass 25 has the least sum, 44.111."
NOT_DONE = "This turns green when you are done."
STEPS, STATUS = at("E21"), at("A16:C19")


def write_lesson(course: Course) -> None:
    sheet, add_in = lad.classic_sheet(course, LESSON), course.book.add_in
    sheet.note(at("A2:P2"), LESSON.text + ("" if add_in else NAMES))
    write_checks(sheet, [])
    steps = {
        "Equal weights: type this in E4, and copy it to E5:E14.": "1",
        "The fit: select E16:E18, type, press Ctrl+Shift+Enter.": lad.FIT[add_in].format(
            w="E4:E14"
        ),
        "The sum of |r|: type this in E19.": lad.SUM,
        "New weights: type this in F4, and copy it to F5:F14.": lad.WEIGHT.format(floor=FLOOR),
        "Pass 1: copy E16:E19 to F16. The sum falls to 47.59.": "",
        "All other passes: copy F4:F19 to G4:AD19.": "",
    }
    for index, (words, entry) in enumerate(steps.items()):
        sheet.label(STEPS.row(index), f"Step {index + 1}")
        sheet.put(STEPS.row(index), words, "remark")
        sheet.put(STEPS.cell(index, 5), entry, "code")
    for cells, style in (lad.WEIGHTS, "weight"), (lad.FITS, "result"), (lad.SUMS, "number"):
        sheet.put(cells, [""] * (cells.height * cells.width), style)
    is_done = "IFERROR(ABS(AD19-397/9)<0.001,FALSE)"
    sheet.writer.merge_range(*STATUS.corners, "", course.book.look("status"))
    sheet.fill(STATUS.cell(0), f'IF({is_done},"{DONE}","{NOT_DONE}")', NOT_DONE, "status")
    sheet.shade(STATUS, f'{STATUS.cell(0):$}="{DONE}"', PALE_GREEN)
    sheet.writer.print_area("A1:R31")
