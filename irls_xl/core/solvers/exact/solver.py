"""The exact LAD or quantile coefficients."""

from dataclasses import dataclass

import numpy as np

from ...algebra.design import Design, predict
from ...basics import Array
from ...families.power import Quantile
from . import tolerances
from .merging import merged
from .proof import Proof
from .search import find_vertex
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
        if _loss(design, tau, middle) > _loss(design, tau, vertex) * (1 + 1e-9):
            return ExactFit(vertex, unique=True)
    return ExactFit(middle, bool(unique))


def _loss(design: Design, tau: float, coefficients: Array) -> float:
    residuals = design.y - predict(design.x, coefficients)
    return float(design.weights.row @ Quantile(tau).rho(residuals))


def _refined(design: Design, tau: float, fit: ExactFit) -> ExactFit:
    """Fit the residuals too: the rounding error of one huge coefficient may hide the others."""
    residuals = design.with_y(design.residuals(fit.coefficients))
    rest = _answer(residuals, tau, find_vertex(residuals, tau))
    return ExactFit(fit.coefficients + rest.coefficients, rest.unique)
