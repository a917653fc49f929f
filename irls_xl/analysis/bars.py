"""What the chart of the effects shows: a bar and an interval for each."""

import textwrap
from dataclasses import dataclass

import numpy as np

from ..core.basics import Array
from .effects import Effect, Scale, scale_of
from .findings import Findings
from .numerals import LARGEST_RATIO
from .pictures import LARGEST_DRAWN, round_limits
from .sentences import subject_of

MOST_BARS = 12
LABEL_WIDTH = 55  # characters in a line; more would leave no room for the bars


@dataclass(frozen=True)
class Bars:
    axis: str
    labels: list[str]
    values: Array  # a line of the size and its two limits, for each
    limits: tuple[float, float]  # of the axis
    is_clear: list[bool]

    @property
    def lines_each(self) -> int:
        """The lines of text that each bar needs room for, since no label is cut."""
        return max(len(textwrap.wrap(label, LABEL_WIDTH)) for label in self.labels)


def on_the_page(effects: list[Effect]) -> list[Effect]:
    """Where there are too many for one page, the clear ones come first."""
    chosen = sorted(effects, key=lambda effect: not effect.is_clear)[:MOST_BARS]
    return [effect for effect in effects if effect in chosen]


def bars_of(findings: Findings) -> Bars | None:
    scale, subject = scale_of(findings.analysis), subject_of(findings.analysis)
    # An interval that is all but endless would flatten the other bars. Its sentence tells of it.
    widest = LARGEST_RATIO if scale.is_ratio else LARGEST_DRAWN
    effects = [e for e in on_the_page(findings.effects) if abs(e.lower) + abs(e.upper) < widest]
    if not effects:
        return None
    values = np.array([[effect.size, effect.lower, effect.upper] for effect in effects])
    axis = f"Difference in {'the odds' if scale is Scale.ODDS else subject}"
    if scale.is_ratio:
        axis, values = f"{axis}, in percent", 100 * (values - 1)
    labels = [f"{e.change.label}, where {e.where}" if e.where else e.change.label for e in effects]
    return Bars(
        axis,
        labels,
        values,
        round_limits(np.append(values, 0.0)),
        [effect.is_clear for effect in effects],
    )
