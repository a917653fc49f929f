"""Exact fits of many bootstrap resamples at once.

A resample is the same rows with other weights, and its fit is near the full sample's
(Chernozhukov, Fernandez-Val and Melly, 2022). So all resamples share one band and one first
vertex, and descend side by side.
"""

import math

import numpy as np

from ..basics import Array, Mask
from ..design import Design
from .band import Band, shake
from .descent import descend
from .proof import Problem, pose, prove
from .search import SHAKE, find_vertex

WIDTHS = 4, 12, 36  # of the band, in units of sqrt(n m) rows; tried in turn


def solve_resamples(design: Design, tau: float, start: Array, weights: Array) -> Array:
    """The position of a minimiser for each row of `weights`. `start` is the full sample's."""
    n, m = design.n, design.m
    positions = np.empty((len(weights), m))
    unsolved = np.arange(len(weights))
    for width in WIDTHS:
        count = int(width * math.sqrt(n * m)) + 4 * m
        found, solved = _solve_on_band(pose(design, weights, tau, start), count)
        positions[unsolved] = found
        unsolved, weights = unsolved[~solved], weights[~solved]
        if count >= n or not len(unsolved):
            break
    for index, case_weights in zip(unsolved, weights, strict=True):
        positions[index] = find_vertex(design.resample(case_weights), tau).position
    return positions


def _solve_on_band(problem: Problem, count: int) -> tuple[Array, Mask]:
    """A position for each resample, and whether it is proved to be a minimiser."""
    design, weights = problem.design, problem.weights
    shaken = shake(problem.residuals, SHAKE * design.y_size)
    forces = np.copysign(weights, shaken)
    whole = Band(design.columns, shaken, weights, design.company, problem.tilt)
    kept = whole.nearest(count)[0] if count < design.n else np.arange(design.n)
    band = whole.keep(kept, forces, forces @ design.columns.T + problem.tilt)
    descent = descend(band.columns, band.residuals, band.weights, band.tilt, problem.tolerance)
    settled = descent.settled
    if not settled.any():
        return np.zeros(problem.tilt.shape), settled
    forces[:, kept] = descent.forces
    through = kept[descent.through]
    through[~settled] = through[settled.argmax()]  # borrowed, so that every matrix has an inverse
    proof = prove(problem, through, forces)
    return proof.position, settled & proof.holds
