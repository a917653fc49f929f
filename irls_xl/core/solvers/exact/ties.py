"""The lexicographically smallest and largest minimisers, where the minimum is not unique.

The minimisers form a polytope. It is reached from a proven vertex along the level edges, and no
row may change side on the way. A small simplex tableau finds its two ends.
"""

import numpy as np

from ...algebra.design import Design
from ...algebra.grouping import GroupedColumns
from ...basics import Array, Indices, Mask, fixed_random
from .proof import Proof

MOST_STEPS_PER_EDGE = 200  # a walk usually takes a few

# A rate below some share of the largest is zero, since a pivot on rounding error would derail the
# walk. That share is a few times the error in the columns, but stays between these two.
LEAST_NOISE, MOST_NOISE = 1e-9, 1e-5


def extreme_bases(design: Design, proof: Proof) -> list[Indices]:
    """The bases of the first and last minimiser, ordered by the slopes and then the intercept."""
    level = proof.level.nonzero()[0]
    leaving_sides = np.sign(proof.basis_dual[level])
    directions = proof.edges[level] * -leaving_sides[:, None]
    # 0 for a row whose dual value is within its bounds, which may leave the fit on neither side.
    sides = np.trunc(proof.dual / design.weights.row)
    sides[proof.basis[level]] = leaving_sides

    effects = np.roll(directions @ design.mixing * design.sizes, -design.intercept, axis=1)
    columns, noise = design.columns, min(max(8 * design.column_error, LEAST_NOISE), MOST_NOISE)
    if isinstance(columns, GroupedColumns) and not _real(directions, noise)[:, : columns.k].any():
        return _level_by_level(columns, proof, directions, _first_effects(effects, noise)[1], sides)

    # Each row has some slack before it changes side, and each level edge uses it up at some rate.
    rates = columns.combine(directions)
    rates /= design.row_norms()
    least = noise * np.linalg.norm(directions, axis=1, keepdims=True)
    rows = np.flatnonzero(((rates > least) | (rates < -least)).any(axis=0))
    above, below = rows[sides[rows] >= 0], rows[sides[rows] <= 0]
    rows, rates = np.hstack([above, below]), np.hstack([rates[:, above], -rates[:, below]])
    slack = np.abs(proof.residuals[rows]) / design.row_norms(rows)
    # Unequal scraps of slack, too small to matter, keep the walk from cycling at ties.
    scrap = proof.rounding / 64 or 1e-30 * design.typical_y
    slack += scrap * fixed_random(len(rows))

    ends = []
    for sign in (1.0, -1.0):
        basis = proof.basis.copy()
        for edge, place in _walk(sign * effects, rates.copy(), slack.copy(), noise).items():
            basis[level[edge]] = rows[place]
        ends.append(basis)
    return ends


def _level_by_level(
    columns: GroupedColumns, proof: Proof, directions: Array, is_falling: Mask, sides: Array
) -> list[Indices]:
    """The same ends without a walk, where each edge moves one level of a category alone.

    That is the usual case, since a level with an even number of rows has two middle ones.
    """
    places = proof.level.nonzero()[0]
    ways = np.sign(columns.combine(directions.sum(axis=0)))
    in_the_way = sides * ways >= 0
    blocking = in_the_way & columns.is_nearest(np.where(in_the_way, abs(proof.residuals), np.inf))
    far_ends = np.empty(len(columns.heights), np.intp)
    levels = columns.levels[proof.basis[places]]
    far_ends[levels] = proof.basis[places]  # stays if no row blocks, as when tau is nearly 0 or 1
    far_ends[columns.levels[blocking]] = blocking.nonzero()[0]

    first, last = proof.basis.copy(), proof.basis.copy()
    first[places[is_falling]] = far_ends[levels[is_falling]]
    last[places[~is_falling]] = far_ends[levels[~is_falling]]
    return [first, last]


def _first_effects(effects: Array, noise: float) -> tuple[Indices, Mask]:
    """The first coefficient that each edge really changes, and whether it falls."""
    first = _real(effects, noise).argmax(axis=1)
    return first, effects[np.arange(len(first)), first] < 0


def _real(rates: Array, noise: float) -> Mask:
    """Which numbers in each line are more than its rounding error."""
    sizes = np.abs(rates)
    return sizes > noise * sizes.max(axis=1, keepdims=True)


def _walk(effects: Array, rates: Array, slack: Array, noise: float) -> dict[int, int]:
    """Follow edges whose first real effect is a fall. Returns the row that each edge ends on."""
    ends: dict[int, int] = {}
    first, is_falling = _first_effects(effects, noise)
    for _ in range(MOST_STEPS_PER_EDGE * len(effects)):
        if not is_falling.any():
            return ends
        falling = is_falling.nonzero()[0]
        edge = int(falling[first[falling].argmin()])
        blocking = np.flatnonzero(rates[edge] > noise * np.abs(rates[edge]).max())
        if not len(blocking):  # level only because tau is within rounding of 0 or 1
            effects[edge], is_falling[edge] = 0.0, False
            continue
        # Over a long walk the edges would drift apart in length, and a real share pass for none.
        size = rates[edge, blocking].max()
        rates[edge] /= size
        effects[edge] /= size
        distances = slack[blocking] / rates[edge, blocking]
        row = int(blocking[distances.argmin()])
        ends[edge] = row
        slack -= distances.min() * rates[edge]
        shares = rates[:, row] / rates[edge, row]
        shares[edge] = 2.0  # the edge itself turns round: it now leads away from that row
        touched = np.flatnonzero(np.abs(shares) > 1e-13)  # few, where groups are separate
        effects[touched] -= np.outer(shares[touched], effects[edge])
        rates[touched] -= np.outer(shares[touched], rates[edge])
        first[touched], is_falling[touched] = _first_effects(effects[touched], noise)
    return {}  # rounding error has made the walk go round in circles, so the proven vertex stays
