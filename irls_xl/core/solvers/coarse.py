"""A coarse y: ratings, rounded values, or one value on many rows.

Many rows then lie exactly on some fit, which looks like no noise at all. The scale must not be
fooled by that, while a real exact fit must keep its scale of zero.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..algebra.design import Design
from ..basics import Array, Mask, median, repeats_in
from .exact.solver import solve

SAME_VALUE = 1e-13  # of their size, so that 0.3 and 0.1 + 0.2 count as one value
MOST_DISTINCT = 0.75  # of the rows, in a y that counts as rounded
TIED = 0.4  # with this share of the rows on one fit, a median or a Cauchy scale nears zero
FEW_OFF = 0.02  # this share of the rows, or two rows, off a fit are outliers and not noise
NEXT_STEP = 1.5  # steps: a residual below this is that of a neighbouring value of y


@dataclass(frozen=True)
class CoarseY:
    design: Design

    @cached_property
    def has_repeats(self) -> bool:
        """Whether one value in twenty of a sample repeats an earlier one. Most y have none."""
        n = self.design.observations
        rows = self.design.counts.rows_at(np.arange(0, n, n // 500 + 1))
        repeats, size = repeats_in(self.design.y[rows], 501)
        return repeats >= max(2, size // 20)

    @cached_property
    def step(self) -> float:
        """The step that y is rounded to, or 0 if few of its values repeat."""
        if not self.has_repeats:
            return 0.0
        values, counts = self._tally
        if not 1 < len(values) <= MOST_DISTINCT * self.design.observations:
            return 0.0
        # A gap counts by the rows on its emptier side, so that stray values do not set the step.
        gaps, rows = np.diff(values), np.minimum(counts[1:], counts[:-1])
        if rows.max() == 1:  # one value, and nothing but strays
            return float(np.array_equal(values, values.round()))
        return float(median(gaps, rows**2))

    @cached_property
    def has_ties(self) -> bool:
        """Whether y is rounded, or has a mode with a tenth of the rows and thrice any other's."""
        if not self.has_repeats:
            return False
        counts = np.sort(self._tally[1])
        n = self.design.observations
        return bool(self.step or (len(counts) > 1 and counts[-1] >= max(3 * counts[-2], n / 10)))

    def floored(self, scale: Array) -> Array:
        """The scale, but at least half of what the ties hide."""
        if not self._is_mostly_one_value and scale.min() >= self.step / 2:
            return scale  # spares the exact fit that `hidden_noise` needs
        return np.maximum(scale, self.hidden_noise / 2)

    @property
    def least_noise(self) -> float:
        """The noise that the ties may hide, whether or not many of them lie on one fit."""
        return max(self.step, self.hidden_noise) if self._is_mostly_one_value else self.step

    @cached_property
    def hidden_noise(self) -> float:
        """Where ties put many rows on one fit, the typical residual of the others. Otherwise 0."""
        design = self.design
        if not self.has_repeats:
            return 0.0
        distances = np.abs(design.residuals(solve(design).coefficients))
        off_fit = distances > design.floor
        if self._is_mostly_one_value:
            off_fit &= ~self._on_mode  # at just half of the rows, the fit may only graze them
        count = design.counts.how_many(off_fit)
        if count <= max(2, FEW_OFF * design.observations):
            return 0.0
        typical = float(design.counts.of(off_fit).median(distances[off_fit]))
        if self._is_mostly_one_value:
            return max(typical, self.step)
        many_on_fit = design.df - count >= TIED * design.df
        return self.step if many_on_fit and typical <= NEXT_STEP * self.step else 0.0

    @cached_property
    def _is_mostly_one_value(self) -> bool:
        return self.has_repeats and bool(self._tally[1].max() >= TIED * self.design.observations)

    @cached_property
    def _on_mode(self) -> Mask:
        values, counts = self._tally
        return np.isclose(self.design.y, values[counts.argmax()], rtol=SAME_VALUE, atol=0)

    @cached_property
    def _tally(self) -> tuple[Array, Array]:
        """The distinct values of y, and how often each occurs."""
        ordered, before = self.design.counts.sort(self.design.y)
        is_new = np.diff(ordered) > SAME_VALUE * np.abs(ordered[1:])
        starts = np.concatenate([[0], is_new.nonzero()[0] + 1])
        return ordered[starts], np.diff(before[starts], append=before[-1])
