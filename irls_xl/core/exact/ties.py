"""The lexicographically smallest and largest minimisers, where the minimum is not unique.

The minimisers form a polytope. It is reached from a proven vertex along the level edges, and no
row may change side on the way. A small simplex tableau finds its two ends.
"""

import numpy as np

from ..basics import Array, Indices
from ..design import Design
from .band import noise
from .proof import Proof

NEGLIGIBLE = 1e-9


def extreme_vertices(design: Design, proof: Proof) -> list[Indices]:
    """The rows of the first and last minimiser, ordered by the slopes and then the intercept.

    Empty if no edge is level, which proves that there is only one.
    """
    level = proof.level.nonzero()[0]
    if not len(level):
        return []
    ways = np.sign(proof.multipliers[level])
    directions = proof.edges[level] * ways[:, None]
    sides = np.sign(proof.forces)
    sides[proof.through[level]] = -ways

    # Each row has some slack before it changes side, and each level edge uses it up at some rate.
    rates = directions @ design.columns
    rates *= sides
    rates /= design.reach()
    least = NEGLIGIBLE * np.linalg.norm(directions, axis=1, keepdims=True)
    rows = np.flatnonzero(((rates > least) | (rates < -least)).any(axis=0))
    slack = np.abs(proof.residuals[rows]) / design.reach(rows)
    # Unequal scraps of slack, too small to matter, keep the walk from cycling at ties.
    scrap = proof.rounding / 64 or 1e-30 * design.y_size
    slack += scrap * noise(len(rows))

    effects = np.roll(directions @ design.mixing * design.sizes, -design.intercept, axis=1)
    ends = []
    for sign in (1.0, -1.0):
        through = proof.through.copy()
        for edge, place in _walk(sign * effects, rates[:, rows], slack.copy()).items():
            through[level[edge]] = rows[place]
        ends.append(through)
    return ends


def _walk(effects: Array, rates: Array, slack: Array) -> dict[int, int]:
    """Follow edges whose first real effect is a fall. Returns the row that each edge ends on."""
    ends: dict[int, int] = {}
    while True:
        sizes = np.abs(effects).max(axis=1, keepdims=True)
        first = (np.abs(effects) > NEGLIGIBLE * sizes).argmax(axis=1)
        falling = np.flatnonzero(effects[np.arange(len(first)), first] < 0)
        if not len(falling):
            return ends
        edge = int(falling[first[falling].argmin()])
        blocking = np.flatnonzero(rates[edge] > NEGLIGIBLE * np.abs(rates[edge]).max())
        if not len(blocking):  # level only because tau is within rounding of 0 or 1
            effects[edge] = 0.0
            continue
        distances = slack[blocking] / rates[edge, blocking]
        row = ends[edge] = int(blocking[distances.argmin()])
        slack -= distances.min() * rates[edge]
        shares = rates[:, row] / rates[edge, row]
        shares[edge] = 2.0  # the edge itself turns round: it now leads away from that row
        touched = np.flatnonzero(np.abs(shares) > 1e-13)  # few, where groups are separate
        effects[touched] -= np.outer(shares[touched], effects[edge])
        rates[touched] -= np.outer(shares[touched], rates[edge])
