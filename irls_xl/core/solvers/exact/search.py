"""Search for a vertex that is a minimum: get near, descend on a band of rows, prove the result."""

import math
from dataclasses import replace

import numpy as np

from ...algebra.design import Design
from ...basics import Array, FitError, Indices, fixed_random, repeats_in, typical_size
from . import settings, tolerances
from .band import Band, close_in, perturb
from .crowd import has_crowd, thin_out
from .descent import descend
from .interior import approach
from .proof import Problem, Proof, linear_term, pose

MOST_ROUNDS = 40  # the band doubles in each, so it holds every row long before the last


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
        if tolerances.started_too_far(design, problem.start, proof.position):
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
    if proof is None or tolerances.started_too_far(problem.design, problem.start, proof.position):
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
