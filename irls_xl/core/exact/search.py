"""Search for a vertex that is a minimum: get near, descend on a band of rows, prove the result.

The sizes in this file were found by timing. They change the speed and never the answer.
"""

import math
from dataclasses import replace

import numpy as np

from ..basics import Array, FitError, Indices, typical_size
from ..design import Design
from .band import Band, close_in, noise, shake
from .descent import descend
from .interior import approach
from .proof import Problem, Proof, pose, prove, tilt_of

SHAKE = 1e-10  # of a typical y
MOST_ROUNDS = 40
MOST_REPAIRS = 4
MANY_ROWS = 200_000  # beyond this, a wider band costs less than a second look at every row
FEW_TERMS = 5  # up to here, vertices are so few that the descent needs no help


def find_vertex(design: Design, tau: float, guess: Array | None = None) -> Proof:
    """Any one minimiser, with its proof. Each round that fails keeps more rows in play."""
    n, m = design.n, design.m
    shaking = SHAKE * design.y_size
    spare = 4 * m + math.isqrt(n * m) // 3 + 20
    if n > MANY_ROWS:
        spare += n // 150
    large = n > 3 * spare + 20 * m + 200
    if not large:
        guess = np.zeros(m)
    elif guess is None or n > 50_000 or design.y_has_ties:  # then a sample is the better guess
        guess = _fit_sample(design, tau, shaking)
    problem = pose(design, design.case_weights, tau, guess)

    for _ in range(MOST_ROUNDS):
        forces = np.empty(n)
        band = _all_rows(problem, shaking)
        if large and n > 2 * spare:
            band = close_in(band, spare, forces)
        spare = 2 * max(spare, len(band.residuals))
        proof = _solve_band(problem, band, forces, shaking)
        if proof is None:
            continue
        if proof.holds:
            return proof

        # The shaking itself swapped some rows. Go on from this vertex, more gently.
        residuals = proof.residuals
        residuals[np.abs(residuals) <= proof.rounding * design.reach()] = 0.0
        misjudged = np.abs(residuals[residuals * np.sign(forces) < 0])
        shaking = min(shaking, 1e-4 * misjudged.min(initial=np.inf))
        problem = replace(problem, start=proof.position, residuals=residuals)
    raise FitError("no fit could be proved to be the minimum: the weights or data are too extreme")


def _all_rows(problem: Problem, shaking: float) -> Band:
    design, shaken = problem.design, shake(problem.residuals, shaking)
    return Band(design.columns, shaken, problem.weights, design.company, problem.tilt)


def _solve_band(problem: Problem, band: Band, forces: Array, shaking: float) -> Proof | None:
    """Descend on the band, taking in any row outside it that changes side. None if too narrow."""
    m = problem.design.m
    astray = m + 1
    for _ in range(MOST_REPAIRS):
        size = len(band.residuals)
        if m > FEW_TERMS and size > 4 * m and astray > m:
            force = problem.balance if band.rows is None else 0.0
            step = approach(band, m + m // 10 + 1, force, typical_size(band.residuals))
            band.residuals -= np.dot(step, band.columns)
        descent = descend(band.columns, band.residuals, band.weights, band.tilt, problem.tolerance)
        if not descent.settled:
            return None
        rows = np.arange(size) if band.rows is None else band.rows
        forces[rows] = descent.forces
        proof = prove(problem, rows[descent.through], forces)
        if proof.holds:
            return proof
        crossed = (proof.residuals < -shaking) & (forces > 0)
        crossed |= (proof.residuals > shaking) & (forces < 0)
        crossed[rows] = False
        if not (astray := int(np.count_nonzero(crossed))):
            return proof
        band = _band_at(problem, proof, np.concatenate([rows, crossed.nonzero()[0]]), shaking)
        del proof  # a large problem has no memory to spare
    return None


def _band_at(problem: Problem, proof: Proof, rows: Indices, shaking: float) -> Band:
    """A band of these rows, with the fit at the vertex of `proof`."""
    design = problem.design
    columns = design.columns.take(rows, axis=1)
    step = shake(problem.residuals, shaking, proof.through) @ proof.edges
    residuals = shake(problem.residuals, shaking, rows) - np.dot(step, columns)
    tilt = proof.pull - np.dot(columns, proof.forces[rows])
    return Band(columns, residuals, problem.weights[rows], design.company[rows], tilt, rows)


def _fit_sample(design: Design, tau: float, shaking: float) -> Array:
    """The rough fit of a sample of the rows.

    A row's chance of being drawn grows with its leverage, so no rare dummy is missed.
    """
    n, m = design.n, design.m
    rows_per_term = 0.7 * (n / m) ** (2 / 3) + 20
    rows = (noise(n) * design.company < rows_per_term).nonzero()[0]
    columns, company = design.columns.take(rows, axis=1), design.company[rows]
    weights = design.case_weights[rows] * np.maximum(company, rows_per_term)
    y = shake(design.y[rows] - design.y_centre, shaking)
    sample = Band(columns, y, weights, company, tilt_of(columns, weights, tau))
    undecided = min(3 * math.isqrt(len(rows) * m), len(rows) // 6)
    return approach(sample, undecided, 1 - 2 * tau, design.y_size)
