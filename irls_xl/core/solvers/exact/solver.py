"""The exact LAD or quantile fit, of one table or of many resamples of it.

The search gets near the minimum, descends on a band of rows, and proves the vertex that it finds.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from ...algebra.design import Design, predict
from ...basics import Array, FitError, Indices, Mask, blocks, fixed_random, repeats_in, typical_size
from ...families.losses import Quantile
from . import settings
from .band import Band, close_in, has_crowd, perturb, thin_out
from .descent import descend
from .interior import approach
from .proof import (
    LONG_EDGE,
    MOST_ROUNDING,
    SAME_VERTEX,
    Problem,
    Proof,
    linear_term,
    pose,
    started_too_far,
)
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
    fit = _answer(design, tau, proof)
    if design.rounding(proof.position) > MOST_ROUNDING * design.typical_y:
        return _refined(design, tau, fit)
    return fit


def _answer(design: Design, tau: float, proof: Proof) -> ExactFit:
    if not proof.level.any():
        return ExactFit(design.coefficients_through(proof.basis), unique=True)
    first_basis, last_basis = extreme_bases(design, proof)
    first, last = design.coefficients_through(first_basis), design.coefficients_through(last_basis)
    apart = np.abs(predict(design.x[last_basis], first - last)) / design.row_norms(last_basis)
    unique = apart.max() <= SAME_VERTEX * proof.rounding
    middle = (first + last) / 2
    if np.abs(proof.edges).max() > LONG_EDGE:
        vertex = design.coefficients_through(proof.basis)
        residuals = design.y - np.array([predict(design.x, middle), predict(design.x, vertex)])
        at_middle, at_vertex = Quantile(tau).rho(residuals) @ design.weights.row
        if at_middle > at_vertex * (1 + 1e-9):
            return ExactFit(vertex, unique=True)
    return ExactFit(middle, bool(unique))


def _refined(design: Design, tau: float, fit: ExactFit) -> ExactFit:
    """Fit the residuals too: the rounding error of one huge coefficient may hide the others."""
    residuals = design.with_y(design.residuals(fit.coefficients))
    rest = _answer(residuals, tau, find_vertex(residuals, tau))
    return ExactFit(fit.coefficients + rest.coefficients, rest.unique)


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
    if len(weights) == 1 and m > settings.MOST_TERMS_BY_PIVOTS:
        return find_vertex(design.resample(weights[0]), tau).position[None]
    positions = np.empty((len(weights), m))
    unsolved = np.arange(len(weights))
    for width in settings.RESAMPLE_BANDS:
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
    design = problem.design
    whole = all_rows(problem, settings.PERTURBATION * design.typical_y)
    dual = np.copysign(problem.weights, whole.residuals)
    kept = whole.nearest(count)[0] if count < design.n else np.arange(design.n)
    descent = descend(whole.keep(kept, dual, whole.gradient(dual)), problem.tolerance)
    settled = descent.settled
    if not settled.any():
        return np.zeros(problem.linear.shape), settled
    dual[:, kept] = descent.dual
    basis = kept[descent.basis]
    basis[~settled] = basis[settled.argmax()]  # borrowed, so that every matrix has an inverse
    proof = Proof(problem, basis, dual)
    return proof.position, settled & proof.holds


def find_vertex(design: Design, tau: float) -> Proof:
    """Any one minimiser, with its proof."""
    n, m, weights = design.n, design.m, design.weights.row
    perturbation = settings.PERTURBATION * design.typical_y
    band_size = settings.least_band(n, m, levels=m - design.columns.k)
    if not settings.worth_a_band(n, m, band_size):
        return _solve_in_rounds(pose(design, weights, tau, quick_guess(design)), n, perturbation)

    # Where y has ties, the sample is fitted only closely enough to show a crowd.
    repeats, size = repeats_in(design.y, 50)
    has_ties = repeats > size / 10
    width = settings.CROWD_WIDTH * design.typical_y if has_ties else 10 * perturbation
    guess = first_guess(design, tau, has_ties, finest=width / 30)
    problem = pose(design, weights, tau, guess)
    if has_crowd(problem.residuals, width, m):
        if proof := _solve_on_crowd(problem, width, perturbation):
            return proof
        # Newton steps cannot leave a crowd, so start again from a rougher guess beside it.
        problem = pose(design, weights, tau, first_guess(design, tau, has_ties=False, finest=0.0))
    return _solve_in_rounds(problem, band_size, perturbation)


def _solve_in_rounds(problem: Problem, band_size: int, perturbation: float) -> Proof:
    """Each round that fails keeps more rows in play."""
    design, n = problem.design, problem.design.n
    for _ in range(MOST_ROUNDS):
        dual = np.empty(n)
        band = all_rows(problem, perturbation)
        if n > 2 * band_size:
            band = close_in(band, band_size, dual)
        band_size = 2 * max(band_size, len(band.residuals))
        proof = _solve_band(problem, band, dual, perturbation)
        if proof is None:
            if band.rows is None:  # it cycled: ties far out, where rounding hid the perturbation
                perturbation *= 1000
            continue
        if started_too_far(design, problem.start, proof.position):
            problem = pose(design, problem.weights, problem.tau, proof.position)
            continue
        if proof.holds:
            return proof

        # The perturbation itself moved some rows across. Go on from this vertex with a smaller one.
        residuals, misplaced = proof.residuals, np.abs(proof.residuals[proof.strays])
        residuals[np.abs(residuals) <= proof.rounding * design.row_norms()] = 0.0
        if len(misplaced):  # a long edge magnifies it, so it may have to shrink again and again
            perturbation = 1e-4 * min(perturbation, misplaced.min())
        problem = replace(problem, start=proof.position, residuals=residuals)
    raise FitError("no fit could be proved to be the minimum: the weights or data are too extreme")


def all_rows(problem: Problem, perturbation: float) -> Band:
    design, residuals = problem.design, perturb(problem.residuals, perturbation)
    return Band(design.columns, residuals, problem.weights, design.leverage, problem.linear)


def _solve_on_crowd(problem: Problem, width: float, perturbation: float) -> Proof | None:
    """None if the minimum is not where the crowd is."""
    dual = np.empty(problem.design.n)
    band = thin_out(all_rows(problem, perturbation), width, dual)
    if band is None:
        return None
    proof = _solve_band(problem, band, dual, perturbation)
    if proof is None or started_too_far(problem.design, problem.start, proof.position):
        return None
    return proof if proof.holds else None


def _solve_band(problem: Problem, band: Band, dual: Array, perturbation: float) -> Proof | None:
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
        crossed = proof.strays[np.abs(proof.residuals[proof.strays]) > perturbation]
        newcomers = crossed[~np.isin(crossed, rows, kind="table")]
        if proof.balanced and not len(newcomers):
            return proof
        # Going on from the proof's vertex also sheds the rounding error that pivots pile up.
        far_from_minimum = len(newcomers) > m
        band = _band_at(problem, proof, np.concatenate([rows, newcomers]), perturbation)
        del proof  # it holds a residual for every row, and so will the next one
    return None


def _band_at(problem: Problem, proof: Proof, rows: Indices, perturbation: float) -> Band:
    """A band of these rows, with the fit at the vertex of `proof`."""
    design = problem.design
    columns = design.columns.take(rows)
    step = perturb(problem.residuals, perturbation, proof.basis) @ proof.edges
    residuals = perturb(problem.residuals, perturbation, rows) - columns.combine(step)
    linear = proof.gradient + columns.project(proof.dual[rows])
    return Band(columns, residuals, problem.weights[rows], design.leverage[rows], linear, rows)


def quick_guess(design: Design) -> Array:
    """For few rows: least squares, with y cut off so that no outlier throws it far."""
    limit = settings.FAR_Y * design.typical_y
    return design.columns.project((design.y - design.y_centre).clip(-limit, limit)) / design.n


def first_guess(design: Design, tau: float, has_ties: bool, finest: float) -> Array:
    """For many rows: the rough fit of a sample. A bad guess costs time, but changes no answer."""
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
