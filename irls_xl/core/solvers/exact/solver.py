"""The exact LAD or quantile fit, of one table or of many resamples of it."""

import math
from dataclasses import dataclass

import numpy as np

from ...algebra.design import Design, predict
from ...basics import Array, Mask, blocks, fixed_random, repeats_in
from ...families.power import Quantile
from . import settings, tolerances
from .descent import descend
from .proof import Problem, Proof, pose
from .search import all_rows, find_vertex
from .ties import extreme_bases


@dataclass(frozen=True)
class ExactFit:
    coefficients: Array
    unique: bool


def solve(design: Design, tau: float = 0.5) -> ExactFit:
    """The minimiser of the quantile loss; of several, the midpoint of the first and the last."""
    design = merged(design)
    proof = find_vertex(design, tau)
    fit = _answer(design, tau, proof)
    if design.rounding(proof.position) > tolerances.MOST_ROUNDING * design.typical_y:
        return _refined(design, tau, fit)
    return fit


def _answer(design: Design, tau: float, proof: Proof) -> ExactFit:
    if not proof.level.any():
        return ExactFit(design.coefficients_through(proof.basis), unique=True)
    first_basis, last_basis = extreme_bases(design, proof)
    first, last = design.coefficients_through(first_basis), design.coefficients_through(last_basis)
    apart = np.abs(predict(design.x[last_basis], first - last)) / design.row_norms(last_basis)
    unique = apart.max() <= tolerances.SAME_VERTEX * proof.rounding
    middle = (first + last) / 2
    if np.abs(proof.edges).max() > tolerances.LONG_EDGE:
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
