"""Search for a vertex that is a minimum: get near, descend on a band of rows, prove the result."""

import math
from dataclasses import replace

import numpy as np

from ..basics import Array, FitError, Indices, noise, thinned, typical_size
from ..design import Design
from . import settings
from .band import Band, close_in
from .crowd import has_crowd, thin_out
from .descent import descend
from .interior import approach
from .perturbing import perturb, typical_y
from .proof import Problem, Proof, linear_term, pose, prove

MOST_ROUNDS = 40  # the band doubles in each, so it holds every row long before the last


def find_vertex(design: Design, tau: float, guess: Array | None = None) -> Proof:
    """Any one minimiser, with its proof. Each round that fails keeps more rows in play."""
    n, m = design.n, design.m
    perturbation = settings.PERTURBATION * typical_y(design)
    band_size = settings.least_band(n, m, levels=m - design.columns.k)
    use_band = settings.worth_a_band(n, m, band_size)
    has_ties = use_band and _has_ties(design.y)
    # Sorting out a crowd would double the sample's steps, and is seldom needed.
    finest = settings.FINEST_GUESS * typical_y(design) if has_ties else perturbation / 3
    if not use_band:
        guess = np.zeros(m)
    elif guess is None or n > settings.MOST_ROWS_FOR_A_GUESS or has_ties:
        guess = _fit_sample(design, tau, has_ties, finest)
    problem = pose(design, design.case_weights, tau, guess)
    if use_band and has_crowd(problem.residuals, 30 * finest, m):
        if proof := _solve_on_crowd(problem, 30 * finest, perturbation):
            return proof
        problem = pose(design, design.case_weights, tau, _fit_sample(design, tau, True, 0.0))

    for _ in range(MOST_ROUNDS):
        dual = np.empty(n)
        band = all_rows(problem, perturbation)
        if use_band and n > 2 * band_size:
            band = close_in(band, band_size, dual)
        band_size = 2 * max(band_size, len(band.residuals))
        proof = _solve_band(problem, band, dual, perturbation)
        if proof is None:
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


def _has_ties(y: Array) -> bool:
    sample = thinned(y, 50).tolist()
    return len(set(sample)) < 0.9 * len(sample)


def _solve_on_crowd(problem: Problem, width: float, perturbation: float) -> Proof | None:
    dual = np.empty(problem.design.n)
    band = thin_out(all_rows(problem, perturbation), width, dual)
    proof = _solve_band(problem, band, dual, perturbation) if band else None
    return proof if proof and proof.holds else None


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
        proof = prove(problem, rows[descent.basis], dual)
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


def _fit_sample(design: Design, tau: float, has_ties: bool, finest: float) -> Array:
    """The rough fit of a sample of the rows.

    A row's chance of being drawn grows with its leverage, so no rare dummy is missed.
    """
    n, m = design.n, design.m
    rows_per_term = settings.sample_rows_per_term(n, m)
    rows = (noise(n) < rows_per_term * design.leverage).nonzero()[0]
    columns, leverage = design.columns.take(rows), design.leverage[rows]
    weights = design.case_weights[rows] * np.maximum(1 / leverage, rows_per_term)
    y = perturb(design.y[rows] - design.y_centre, settings.PERTURBATION * typical_y(design))
    sample = Band(columns, y, weights, leverage, linear_term(columns, weights, tau))
    undecided = min(4 * math.isqrt(len(rows) * m), len(rows) // 3) // (3 if has_ties else 1)
    return approach(sample, undecided, 1 - 2 * tau, 1.5 * typical_y(design), finest)
