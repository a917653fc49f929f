"""Exercises that check themselves, and their answers on a sheet of their own."""

from math import exp
from typing import NamedTuple

from ..kit.area import Area, at
from ..kit.book import PALE_GREEN
from .frame import Lesson, LessonSheet

EXERCISES = Lesson(
    "Exercises",
    "Eight questions that mark themselves.",
    "Type each answer in its yellow cell, to two decimals. A formula will do too.",
)
ANSWERS = Lesson(
    "Answers",
    'The answers to every "Try it", and to the exercises.',
    'The answers to every "Try it" come first. Those to the exercises are further down.',
)
SOLUTIONS = at("C16", ANSWERS.name)


class Exercise(NamedTuple):
    question: str
    formula: str
    value: float
    reason: str


ALL = [
    Exercise(
        "A point lies 4 below the line. What is its LAD weight in the next pass?",
        "=1/ABS(-4)",
        1 / 4,
        "The weight is 1/|residual|. Then weight × residual² is 4, which is the |residual|.",
    ),
    Exercise(
        "The values are 1, 2 and 9, and pass 0 is their mean. Where does one LAD pass put the "
        "location?",
        "=(1/3+2/2+9/5)/(1/3+1/2+1/5)",
        94 / 31,
        "The mean is 4, so the weights are 1/3, 1/2 and 1/5. Take the weighted mean.",
    ),
    Exercise(
        "A residual is 6 and the scale is 2. What is Huber's weight, with c = 1.345?",
        "=1.345/(6/2)",
        1.345 / 3,
        "e = 3 is beyond c, so the weight is c/|e|. The pull, weight × e, is c from there on.",
    ),
    Exercise(
        "Errors from Student's t with 4 degrees of freedom have the loss 2.5 ln(1 + e²/4). What is "
        "the weight at e = 3?",
        "=5/(4+3^2)",
        5 / 13,
        "The pull is the derivative, 5e/(4 + e²). Divide it by e for the weight.",
    ),
    Exercise(
        "Four points lie exactly on a line, at x = 1, 2, 3 and 4. A fifth is off that line. Beyond "
        "what x does it pull the LAD line away? Hint: turn the line about the point at x = 2.",
        "=2+(1+1+2)",
        6,
        "Each unit of slope adds 1 + 1 + 2 to the four |residuals| and takes x − 2 off the fifth, "
        "which pays once x is above 6. That is the lever of an outlier in x.",
    ),
    Exercise(
        "LAD's efficiency is 64%. How many rows of clean normal data match least squares on 32?",
        "=32/0.64",
        50,
        "Efficiency is the ratio of the numbers of rows that give the same precision.",
    ),
    Exercise(
        "On the sheet Stack loss, the air flow rises by 10 and all else stays. By how many "
        "percentage points does LAD expect the share of lost ammonia to rise?",
        "=10*0.8319/10",
        0.8319,
        "The slope is 0.8319, so the stack loss rises by 8.319. Its unit is a tenth of a percent.",
    ),
    Exercise(
        "In a logistic regression, a row has η = 2. What is its weight in the next pass?",
        "=1/(1+EXP(-2))*(1-1/(1+EXP(-2)))",
        exp(-2) / (1 + exp(-2)) ** 2,
        "Its p is 1/(1 + exp(−2)) = 0.88, and the weight is p × (1 − p).",
    ),
]


def write_exercises(sheet: LessonSheet) -> None:
    sheet.lay_out([3.7, 110, 12.7, 10.7])
    sheet.put(at("A3:D3"), ["", "Question", "Your answer", ""], "left heading")
    for index, exercise in enumerate(ALL):
        number, text, answer, mark = (Area(3 + index, column) for column in range(4))
        sheet.put(number, index + 1, "note")
        sheet.note(text, exercise.question)
        sheet.put(answer, "", "input")
        right = f"IFERROR(ABS({answer}-{SOLUTIONS.row(index)})<=0.00501,FALSE)"
        sheet.fill(mark, f'IF({answer}="","",IF({right},"Right","Not yet"))', "", "label")
        sheet.shade(mark, f'{mark}="Right"', PALE_GREEN)


def write_answers(sheet: LessonSheet, lessons: list[Lesson]) -> None:
    sheet.lay_out([25, 110, 8.7], rows=SOLUTIONS.top + len(ALL))
    for index, lesson in enumerate(lesson for lesson in lessons if lesson.try_it):
        sheet.jump(at("A3").row(index), lesson.name, at("A1", lesson.name))
        sheet.note(at("B3:C3").row(index), lesson.answer)
    for index, exercise in enumerate(ALL):
        cell = SOLUTIONS.row(index)
        sheet.put(cell.column(-2), f"Exercise {index + 1}", "equation")
        sheet.note(cell.column(-1), exercise.reason)
        sheet.fill(cell, exercise.formula, exercise.value, "answer")
