"""The numbers that change the speed and never the answer. They were found by timing.

A bad guess fails the proof and costs another round. The tests also run with these made bad.
"""

import math

# Searching
PERTURBATION = 1e-10  # of a typical y
MOST_REPAIRS = 4  # of one band, before a wider one is taken
FEW_TERMS = 5  # up to here, vertices are so few that the descent needs no interior steps
FAR_Y = 10  # times a typical y; the guess for few rows cuts y off here

# The band
MOST_NEWTON_STEPS = 12
HIGH_LEVERAGE = 1 / 70  # rows above this stay in every band
ROWS_PER_MISPLACED = 3.5  # kept for each row that is on the wrong side
RIDGE = 0.01  # keeps a Newton step short in a direction that has no rows near the fit
RESAMPLE_BANDS = 4, 12, 36  # tried in turn, in units of sqrt(n m) rows

# A crowd of rows on the fit
LEAST_CROWD = 0.03  # of the rows
CROWD_WIDTH = 1e-4  # of a typical y, where y has ties
CROWD_PER_TERM = 10  # rows of it that stay in the band
MOST_BALANCING_STEPS = 8

# Interior steps
MOST_INTERIOR_STEPS = 50
MOST_OF_THE_WAY = 0.99  # to the boundary, in one step
FAR = 1e3  # typical residuals; only the side of a row beyond this matters, not its distance


def least_band(n: int, m: int, levels: int) -> int:
    """The fewest rows that a band keeps. One level with too few would spoil it for all."""
    return 4 * m + math.isqrt(n * m) // 3 + 20 + 14 * levels


def worth_a_band(n: int, m: int, band_size: int) -> bool:
    return n > 3 * band_size + 20 * m + 200


def worth_merging(n: int, dense_columns: int) -> bool:
    """With fewer rows or columns, looking for copies takes about as long as the fit."""
    return n > 2000 and dense_columns > 15


def sample_rows_per_term(n: int, m: int) -> float:
    return 0.6 * (n / m) ** (2 / 3) + 16
