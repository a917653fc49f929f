"""The exact LAD or quantile coefficients."""

from dataclasses import dataclass

import numpy as np

from ..basics import Array
from ..design import Design
from .merging import merged
from .proof import Proof
from .search import find_vertex
from .ties import extreme_vertices


@dataclass(frozen=True)
class ExactFit:
    coefficients: Array
    unique: bool


def solve(design: Design, tau: float = 0.5) -> ExactFit:
    """The minimiser of the quantile loss; of several, the midpoint of the first and the last."""
    return solve_many(design, [tau])[0]


def solve_many(design: Design, taus: list[float]) -> list[ExactFit]:
    """A fit for each tau. From the middle outwards, the two before it foretell the next."""
    design = merged(design)
    positions: dict[float, Array] = {}
    fits = {}
    for tau in sorted(set(taus), key=lambda tau: abs(tau - 0.5)):
        proof = find_vertex(design, tau, _foretell(positions, tau))
        positions[tau], fits[tau] = proof.position, _answer(design, tau, proof)
    return [fits[tau] for tau in taus]


def _foretell(positions: dict[float, Array], tau: float) -> Array | None:
    """A straight line through the two nearest fits, if they are near enough to trust."""
    if len(positions) < 2 or abs(tau - 0.5) > 0.37:  # in the tails, quantiles bend
        return None
    near, next_near = sorted(positions, key=lambda known: abs(known - tau))[:2]
    stride = (tau - near) / (near - next_near)
    if abs(tau - near) > 0.11 or abs(stride) > 2:
        return None
    return positions[near] + stride * (positions[near] - positions[next_near])


def _answer(design: Design, tau: float, proof: Proof, refine: bool = True) -> ExactFit:
    if ends := extreme_vertices(design, proof):
        first, last = map(design.coefficients_through, ends)
        apart = np.abs(design.position(first) - design.position(last)).max()
        fit = ExactFit((first + last) / 2, unique=bool(apart <= 16 * proof.rounding))
    else:
        fit = ExactFit(design.coefficients_through(proof.through), unique=True)

    # Where one huge coefficient dwarfs most of y, its rounding error may have hidden the others.
    # Fitting the residuals brings them back.
    if refine and design.rounding(proof.position) > 1e-11 * design.y_size:
        residuals = design.with_y(design.residuals(fit.coefficients))
        rest = _answer(residuals, tau, find_vertex(residuals, tau), refine=False)
        return ExactFit(fit.coefficients + rest.coefficients, rest.unique)
    return fit
