"""Exercises that check themselves, and their answers on a sheet of their own."""

from dataclasses import dataclass
from math import exp, tanh

from ..kit.area import Area, at
from ..kit.book import PALE_GREEN, Book, Sheet
from .frame import Course, Lesson

EXERCISES = Lesson(
    "Exercises",
    "Twelve questions that mark themselves.",
    "Type each answer in its yellow cell, to two decimals. A formula will do too. The sheet "
    "Families has the weights.",
)
ANSWERS = Lesson(
    "Answers",
    "The answers to the exercises, with their reasons.",
    "Here is the answer to each exercise, with its reason and a formula that gives it.",
)


@dataclass(frozen=True)
class Exercise:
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
        "Where do those passes end? Answer without calculating them.",
        "=MEDIAN(1,2,9)",
        2,
        "At the median, which has the least sum of |residuals|. The 9 could as well be 900.",
    ),
    Exercise(
        "A point lies above the LAD line. You move it up by 100. How much does the slope change?",
        "=0",
        0,
        "Not at all. The condition for a minimum asks only which side of the line each point is "
        "on, and that has not changed.",
    ),
    Exercise(
        "A residual is 6 and the scale is 2. What is Huber's weight, with c = 1.345?",
        "=1.345/(6/2)",
        1.345 / 3,
        "e = 3 is beyond c, so the weight is c/|e|. The pull, weight × e, is c from there on.",
    ),
    Exercise(
        "What is the bisquare weight of that point, with c = 4.685?",
        "=(1-(3/4.685)^2)^2",
        (1 - (3 / 4.685) ** 2) ** 2,
        "Within c the weight is (1 − (e/c)²)². Beyond c it is 0.",
    ),
    Exercise(
        "The Cauchy loss is ln(1 + e²). A weight is the loss's derivative divided by e. What is it "
        "at e = 3?",
        "=2/(1+3^2)",
        2 / 10,
        "The derivative is 2e/(1 + e²), so the weight is 2/(1 + e²).",
    ),
    Exercise(
        "The logistic loss is 2 ln cosh(e/2). What is its weight at e = 3?",
        "=TANH(3/2)/3",
        tanh(3 / 2) / 3,
        "The derivative is tanh(e/2), which never exceeds 1: like LAD, it caps a point's pull.",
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


def write_lesson(course: Course) -> None:
    questions = _numbered_sheet(course.book, EXERCISES, ["Question", "Your answer", ""])
    answers = _numbered_sheet(course.book, ANSWERS, ["Why", "Answer", "Formula"])
    answers.widen(3, 38)
    for index, exercise in enumerate(ALL):
        text, answer, last = (Area(3 + index, column) for column in (1, 2, 3))
        questions.note(text, exercise.question)
        questions.put(answer, "", "input")
        right = f"ABS({answer}-{answer.on(ANSWERS.name)})<=0.00501"
        mark = f'IF({answer}="","",IF(IFERROR({right},FALSE),"Right","Not yet"))'
        questions.fill(last, mark, "", "label")
        answers.note(text, exercise.reason)
        answers.fill(answer, exercise.formula, exercise.value, "answer")
        answers.put(last, exercise.formula, "code")
    marks = Area(3, 3, len(ALL))
    questions.shade(marks, f'{marks.cell(0)}="Right"', PALE_GREEN)


def _numbered_sheet(book: Book, lesson: Lesson, headings: list[str]) -> Sheet:
    sheet = Sheet(book, lesson.name, lesson.name)
    sheet.widen_all([3.7, 100, 12.7])
    sheet.note(at("A2:D2"), lesson.text)
    sheet.put(at("A3:D3"), ["", *headings], "left heading")
    sheet.put(Area(3, 0, len(ALL)), range(1, len(ALL) + 1), "note")
    return sheet
