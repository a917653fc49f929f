"""The exact LAD or quantile fit, of one table or of many resamples of it.

The search gets near the minimum, descends on a band of rows, and proves the vertex that it finds.
"""

import math
from dataclasses import dataclass

import numpy as np

from ...algebra.design import Design, predict
from ...basics import Array, FitError, blocks, fixed_random, repeats_in, typical_size
from . import settings
from .band import Band, approach, close_in, has_crowd, perturb, thin_out
from .descent import descend
from .proof import MOST_ROUNDING, SAME_VERTEX, Problem, Proof, linear_term
from .ties import extreme_bases

MOST_ROUNDS = 40  # the band doubles in each, so it holds every row long before the last


@dataclass(frozen=True)
class ExactFit:
    coefficients: Array
    unique: bool


def solve(design: Design, tau: float = 0.5) -> ExactFit:
    """The minimiser of the quantile loss; of several, the midpoint of the first and the last."""
    design = merged(design)
    proof = find_vertex(design, tau)
    fit = _answer(design, proof)
    if design.rounding(proof.position) <= MOST_ROUNDING * design.typical_y:
        return fit
    # Fit the residuals too: the rounding error of one huge coefficient may hide the others.
    residuals = design.with_y(design.residuals(fit.coefficients))
    rest = _answer(residuals, find_vertex(residuals, tau))
    return ExactFit(fit.coefficients + rest.coefficients, rest.unique)


def _answer(design: Design, proof: Proof) -> ExactFit:
    if np.abs(proof.edges).max() * design.column_error > 1:
        # Only rounding error tells the rows of this basis apart, so they cannot be solved for.
        return ExactFit(design.coefficients(proof.position), unique=not proof.level.any())
    if not proof.level.any():
        return ExactFit(design.coefficients_through(proof.basis), unique=True)
    first_basis, last_basis = extreme_bases(design, proof)
    first, last = design.coefficients_through(first_basis), design.coefficients_through(last_basis)
    apart = np.abs(predict(design.x[last_basis], first - last)) / design.row_norms(last_basis)
    return ExactFit((first + last) / 2, bool(apart.max() <= SAME_VERTEX * proof.rounding))


def merged(design: Design) -> Design:
    """One row for each set of copies, with their total weight; or the design, if few are copies.

    Copies lie on the same fits, and with many terms the descent takes seconds to order them.
    """
    if not settings.worth_merging(design.n, design.columns.k):
        return design
    if not repeats_in(design.leverage, 1000)[0]:  # a quick look: copies have the same leverage
        return design
    keys = design.residuals_at(fixed_random(design.m) * design.typical_y)
    if np.count_nonzero(np.diff(np.sort(keys))) >= design.n / 2:
        return design
    _, firsts, sets = np.unique(keys, return_index=True, return_inverse=True)
    originals = firsts[sets]
    # Rounding can give one key to rows that differ. Those stay apart.
    for run in blocks(design.n, design.m):
        same = (design.x[run] == design.x[originals[run]]).all(axis=1)
        same &= design.y[run] == design.y[originals[run]]
        differing = run.start + (~same).nonzero()[0]
        originals[differing] = differing
    totals = np.bincount(originals, design.weights.row, design.n)
    return design.resample(np.asarray(totals, float))


def solve_resamples(design: Design, tau: float, start: Array, weights: Array) -> Array:
    """The position of a minimiser for each row of `weights`. `start` is the full sample's.

    All share one band and one first vertex near it (Chernozhukov, Fernandez-Val and Melly, 2022).
    """
    n, m = design.n, design.m
    positions, unsolved = np.empty((len(weights), m)), np.arange(len(weights))
    for width in settings.RESAMPLE_BANDS if len(weights) > 1 else ():
        problem = Problem(design, weights[unsolved], tau, start)
        whole, count = problem.all_rows(), int(width * math.sqrt(n * m)) + 4 * m
        dual = np.copysign(whole.weights, whole.residuals)
        kept = whole.nearest(count)[0] if count < n else np.arange(n)
        descent = descend(whole.keep(kept, dual, whole.gradient(dual)), problem.tolerance)
        if descent.settled.any():
            dual[:, kept], basis = descent.dual, kept[descent.basis]
            basis[~descent.settled] = basis[descent.settled.argmax()]  # so that each has an inverse
            proof = Proof(problem, basis, dual)
            positions[unsolved] = proof.position
            unsolved = unsolved[~(descent.settled & proof.holds)]
        if count >= n or not len(unsolved):
            break
    for index in unsolved:
        positions[index] = find_vertex(design.resample(weights[index]), tau).position
    return positions


def find_vertex(design: Design, tau: float) -> Proof:
    """Any one minimiser, with its proof."""
    n, m, weights = design.n, design.m, design.weights.row
    band_size = settings.least_band(n, m, levels=m - design.columns.k)
    if not settings.worth_a_band(n, m, band_size):
        # Start from least squares, with y cut off so that no outlier throws it far.
        limit = settings.FAR_Y * design.typical_y
        guess = design.columns.project((design.y - design.y_centre).clip(-limit, limit)) / n
        return _solve_in_rounds(Problem(design, weights, tau, guess), n)

    repeats, size = repeats_in(design.y, 50)
    has_ties = repeats > size / 10
    width = design.typical_y * (settings.CROWD_WIDTH if has_ties else 10 * settings.PERTURBATION)
    problem = Problem(design, weights, tau, first_guess(design, tau, has_ties, finest=width / 30))
    if has_crowd(problem.residuals, width, m):
        dual = np.empty(n)
        band = thin_out(problem.all_rows(), width, dual)
        proof = _solve_band(problem, band, dual) if band else None
        if proof and proof.holds and not problem.started_too_far(proof.position):
            return proof
        # Newton steps cannot leave a crowd, so start again from a rougher guess beside it.
        problem = Problem(
            design, weights, tau, first_guess(design, tau, has_ties=False, finest=0.0)
        )
    return _solve_in_rounds(problem, band_size)


def _solve_in_rounds(problem: Problem, band_size: int) -> Proof:
    """Each round that fails keeps more rows in play."""
    design = problem.design
    for _ in range(MOST_ROUNDS):
        band, dual = problem.all_rows(), np.empty(design.n)
        if design.n > 2 * band_size:
            band = close_in(band, band_size, dual)
        band_size = 2 * max(band_size, len(band.residuals))
        proof = _solve_band(problem, band, dual)
        if proof is None:
            if band.rows is None:  # it cycled: ties far out, where rounding hid the perturbation
                problem.perturbation *= 1000
        elif problem.started_too_far(proof.position):
            problem.start, problem.residuals = proof.position, design.residuals_at(proof.position)
        elif proof.holds:
            return proof
        else:  # the perturbation itself moved some rows across, so go on with a smaller one
            residuals, misplaced = proof.residuals, np.abs(proof.residuals[proof.strays])
            residuals[np.abs(residuals) <= proof.rounding * design.row_norms()] = 0.0
            if len(misplaced):  # a long edge magnifies it, so it may have to shrink again and again
                problem.perturbation = 1e-4 * min(problem.perturbation, misplaced.min())
            problem.start, problem.residuals = proof.position, residuals
    raise FitError("no fit could be proved to be the minimum: the weights or data are too extreme")


def _solve_band(problem: Problem, band: Band, dual: Array) -> Proof | None:
    """Descend on the band, taking in any row outside it that changes side. None if too narrow."""
    m = problem.design.m
    far_from_minimum = True
    for _ in range(settings.MOST_REPAIRS):
        size = len(band.residuals)
        if far_from_minimum and m > settings.FEW_TERMS and size > 4 * m:
            first_dual = 1 - 2 * problem.tau if band.rows is None else 0.0
            step = approach(band, m + m // 10 + 1, first_dual, typical_size(band.residuals))
            band.residuals -= band.columns.combine(step)
        descent = descend(band, problem.tolerance)
        if not descent.settled:
            return None
        rows = np.arange(size) if band.rows is None else band.rows
        dual[rows] = descent.dual
        proof = Proof(problem, rows[descent.basis], dual)
        if proof.holds:
            return proof
        crossed = proof.strays[np.abs(proof.residuals[proof.strays]) > problem.perturbation]
        newcomers = crossed[~np.isin(crossed, rows, kind="table")]
        if proof.balanced and not len(newcomers):
            return proof
        # Going on from the proof's vertex also sheds the rounding error that pivots pile up.
        far_from_minimum = len(newcomers) > m
        band = problem.all_rows()
        step = band.residuals[proof.basis] @ proof.edges
        band = band.keep(np.concatenate([rows, newcomers]), dual, proof.gradient)
        band.residuals -= band.columns.combine(step)
    return None


def first_guess(design: Design, tau: float, has_ties: bool, finest: float) -> Array:
    """The rough fit of a sample. A bad guess costs time, but changes no answer."""
    # A row's chance of being drawn grows with its leverage, so no rare dummy is missed.
    rows_per_term = settings.sample_rows_per_term(design.n, design.m)
    rows = (fixed_random(design.n) < rows_per_term * design.leverage).nonzero()[0]
    columns, leverage = design.columns.take(rows), design.leverage[rows]
    weights = design.weights.row[rows] * np.maximum(1 / leverage, rows_per_term)
    y = perturb(design.y[rows] - design.y_centre, settings.PERTURBATION * design.typical_y)
    sample = Band(columns, y, weights, leverage, linear_term(columns, weights, tau))

    undecided = min(4 * math.isqrt(len(rows) * design.m), len(rows) // 3)
    if has_ties:  # only the sample's own fit can show a crowd, and a small one takes more steps
        undecided //= 3
    return approach(sample, undecided, 1 - 2 * tau, 1.5 * design.typical_y, finest)
