"""Merge rows that are the same, as a few categories and a rating give by the thousand.

Each copy would lie on the same fits, and with many terms the descent takes seconds to order them.
"""

import numpy as np

from ...algebra.design import Design
from ...basics import blocks, fixed_random, repeats_in
from . import settings


def merged(design: Design) -> Design:
    """One row for each set of copies, with their total weight; or the design, if few are copies."""
    if not settings.worth_merging(design.n, design.columns.k):
        return design
    if not repeats_in(design.leverage, 1000)[0]:  # a quick look: copies have the same leverage
        return design
    keys = design.residuals_at(fixed_random(design.m) * design.typical_y)
    _, firsts, sets = np.unique(keys, return_index=True, return_inverse=True)
    if len(firsts) > design.n / 2:
        return design
    originals = firsts[sets]
    # Rounding can give one key to rows that differ. Those stay apart.
    for run in blocks(design.n, design.m):
        same = (design.x[run] == design.x[originals[run]]).all(axis=1)
        same &= design.y[run] == design.y[originals[run]]
        differing = run.start + (~same).nonzero()[0]
        originals[differing] = differing
    totals = np.bincount(originals, design.weights.row, design.n)
    return design.resample(np.asarray(totals, float))
