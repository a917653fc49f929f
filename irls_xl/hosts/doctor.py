"""What `irls-xl doctor` needs for every host."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    text: str
    cure: str = ""  # empty when all is well


# A call that any working host answers with the line 1 + 2x, whatever the outlier says.
TRIAL_CALL = (
    "LADRegCoeff",
    [((1.0,), (2.0,), (3.0,), (4.0,), (5.0,)), ((3.0, 5.0, 70.0, 9.0, 11.0),)],
)
TRIAL_ANSWER = [1.0, 2.0]


def is_trial_answer(rows: object) -> bool:
    cells = [cell for row in rows for cell in row] if isinstance(rows, list | tuple) else []
    return [round(cell, 9) for cell in cells if isinstance(cell, float)] == TRIAL_ANSWER
