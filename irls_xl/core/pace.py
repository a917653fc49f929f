"""Two changes of pace for the IRLS loop. Neither moves the point that it converges to."""

import numpy as np

from .basics import Array
from .design import Design
from .families import Power

UNDAMPED_PASSES = 40


class ScaleDamper:
    """A median scale that is renewed each pass can swing for ever. This shortens the swings."""

    def __init__(self) -> None:
        self.share = 1.0
        self.last_gap = 0.0

    def towards(self, scale: float, target: float, pass_number: int) -> float:
        gap = target - scale
        if pass_number >= UNDAMPED_PASSES:
            swung = gap * np.sign(self.last_gap) < 0
            # Too much damping makes slow swings of its own, so it is allowed only by stages.
            least = 0.3 / 3 ** min(pass_number // 1000, 3)
            self.share = max(self.share / 2, least) if swung else min(self.share * 1.02, 1.0)
        self.last_gap = gap
        return target if self.share == 1 else scale + self.share * gap


def newton_stride(design: Design, family: Power, residuals: Array, step: Array) -> float:
    """How many times its own length an Lp step can go, still downhill.

    Newton's step is the IRLS step over p - 1, so near p = 1 plain passes would creep.
    """
    moves = np.dot(step, design.columns)
    weighted_moves = moves * design.case_weights
    stride = 1 / (family.power - 1)
    while stride > 1:
        after = residuals - stride * moves
        if weighted_moves @ (after * family.weight(after, design.floor)) >= 0:
            return stride
        stride *= 0.9 if stride * (family.power - 1) > 0.95 else 0.5
    return 1.0
