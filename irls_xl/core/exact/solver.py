"""The exact LAD or quantile coefficients."""

from dataclasses import dataclass

import numpy as np

from ..basics import Array
from ..design import Design
from .merging import merged
from .search import find_vertex
from .ties import extreme_vertices


@dataclass(frozen=True)
class ExactFit:
    coefficients: Array
    unique: bool


def solve(design: Design, tau: float = 0.5, refine: bool = True) -> ExactFit:
    """The minimiser of the quantile loss; of several, the midpoint of the first and the last."""
    design = merged(design)
    proof = find_vertex(design, tau)
    if ends := extreme_vertices(design, proof):
        first, last = map(design.coefficients_through, ends)
        apart = np.abs(design.position(first) - design.position(last)).max()
        fit = ExactFit((first + last) / 2, unique=bool(apart <= 16 * proof.rounding))
    else:
        fit = ExactFit(design.coefficients_through(proof.through), unique=True)

    # Where one huge coefficient dwarfs most of y, its rounding error may have hidden the others.
    # Fitting the residuals brings them back.
    if refine and design.rounding(proof.position) > 1e-11 * design.y_size:
        rest = solve(design.with_y(design.residuals(fit.coefficients)), tau, refine=False)
        return ExactFit(fit.coefficients + rest.coefficients, rest.unique)
    return fit
