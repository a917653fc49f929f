"""Choose rows at random, in a way that neither their order nor their units can change."""

import numpy as np

from .design import Design


def sample(design: Design, size: int, rows_per_term: int) -> Design:
    """About `size` rows that stand for all of them, or the design itself if it is that small.

    A small group keeps `rows_per_term` of its rows, or all, and they weigh less to make up.
    """
    if design.n <= size:
        return design
    chances = np.clip(rows_per_term * design.leverage, size / design.n, 1.0)
    if design.counts.values is not None:  # a row with a large count must not be left to chance
        chances = np.clip(size * design.counts.values / design.observations, chances, 1.0)
    # Evenly along the standard order, so that the outliers get their fair share and no more.
    order = design.standard_order
    drawn = order[np.diff(np.floor(chances[order].cumsum() + 0.4321), prepend=0) > 0]
    weights = np.zeros(design.n)
    weights[drawn] = design.weights.row[drawn] / chances[drawn]
    return design.resample(weights)
