"""Get near the minimum through the interior (Portnoy and Koenker, 1997).

Each step is a weighted least squares, as in IRLS, but the weights also use a running estimate of
each row's force. A dozen steps then do the work of hundreds of passes or vertices, and ties do
not slow them. The result is only a starting point for the descent.
"""

import numpy as np

from ..basics import Array
from ..wls import weighted_gram
from .band import Band

MOST_STEPS = 50
SIDES = np.array([[-1.0], [1.0]])
MOST_OF_THE_WAY = 0.99
FAR = 1e3  # typical residuals; only the side of a row beyond this matters, not its distance


def approach(band: Band, undecided: int, force: float, size: float) -> Array:
    """The step after which only `undecided` rows are not clearly above or below the fit.

    Every row starts with `force` times its weight, which should about cancel the tilt.
    `size` is that of a typical residual.
    """
    columns, weights = band.columns, band.weights
    m, n = columns.shape
    # Row 0 is the part of each residual above the fit, and how much more its force could pull
    # up. Row 1 is the same downwards. At the minimum every product parts * room is zero.
    parts = np.minimum(np.maximum(-SIDES * band.residuals, 0.0), FAR * size) + size
    room = weights * (1 + SIDES * force)
    clear = 0.2 * room[0] * room[1]
    pull = band.tilt + force * np.dot(columns, weights)
    total = np.zeros(m)
    shrink = 0.1
    for _ in range(MOST_STEPS):
        ratios = parts / room
        row_weights = 1 / (ratios[0] + ratios[1])
        aims = shrink * np.vdot(parts, room) / (2 * n) / room - parts
        target = aims[1] - aims[0]
        gram = weighted_gram(columns, row_weights)
        try:
            step = np.linalg.solve(gram, np.dot(columns, row_weights * target) + pull)
        except np.linalg.LinAlgError:  # these rows leave a direction open; the descent will tell
            break
        target -= np.dot(step, columns)
        room_change = SIDES * (row_weights * target)
        parts_change = aims - ratios * room_change

        parts_length, room_length = (
            _safe_length(parts, parts_change),
            _safe_length(room, room_change),
        )
        parts += parts_length * parts_change
        room += room_length * room_change
        total += parts_length * step
        pull = pull * (1 - room_length)
        shorter = min(parts_length, room_length)
        shrink = 0.02 if shorter > 0.95 else 0.3 - 0.2 * shorter  # aim lower after a long step
        if np.count_nonzero(room[0] * room[1] > clear) <= undecided or room_length < 1e-4:
            break
    return total if np.isfinite(total).all() else np.zeros(m)


def _safe_length(values: Array, change: Array) -> float:
    """How much of `change`, at most all, keeps the values positive."""
    shares = (change / values).ravel()
    return MOST_OF_THE_WAY / max(-shares[shares.argmin()], MOST_OF_THE_WAY)
