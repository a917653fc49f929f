"""Descend from vertex to vertex (Barrodale and Roberts, 1973), by the steepest edge.

A vertex is a fit through m rows, its basis. Edge j lets go of row j and keeps the other m - 1.
Along an edge the objective falls until enough rows have changed side, and the row where that
happens takes the place of row j. That exchange is a pivot.

Every array may have one more axis in front, for many problems on the same rows at once. That is
how a bootstrap pays numpy's overhead once, not once per resample.
"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ...basics import Array, Indices, Mask
from .band import Band

LONGEST_EDGES = 1e8  # their squared lengths; beyond, a first basis is nearly singular
LEAST_PIVOT = 1e-2  # a row that adds less than this to those before it is left out of that basis


@dataclass(frozen=True)
class Descent:
    basis: Indices  # of the last vertex
    dual: Array  # of every row; 0 for the basis
    settled: Mask  # False where these rows could not stop the fit, or the pivots ran out


def descend(band: Band, tolerance: float) -> Descent:
    """Minimise the band's objective. Its residuals must be perturbed, or the walk could cycle."""
    m, n = band.columns.m, band.columns.n
    shape = band.linear.shape[:-1]  # of the problems
    found = Descent(np.zeros((*shape, m), np.intp), np.zeros((*shape, n)), np.zeros(shape, bool))
    walk = Walk(band, tolerance)
    for _ in range(50 * m + 200):
        steepest = walk.falls.argmax(-1)
        done = ~walk.bounded | (walk.falls[*walk.each, steepest] <= tolerance)
        finished = np.count_nonzero(done)
        if finished:
            where = walk.problems[done] if walk.each else done
            found.basis[where], found.dual[where] = walk.basis[done], walk.dual[done]
            found.settled[where] = walk.bounded[done]
            if finished == done.size:
                break
            walk.keep(~done)
            steepest = steepest[~done]
        walk.pivot(steepest)
    return found


class Walk:
    """The vertex of each problem that is still descending.

    A row of the basis has an infinite residual and no weight here, which keeps it out of the
    gradient and out of the line search. `basis_weights` has its weight meanwhile.
    """

    problems: Indices  # which ones, of those given
    dual: Array
    basis_dual: Array
    lengths: Array  # of the edges
    falls: Array  # how fast the objective falls along each edge, per unit of its length

    def __init__(self, band: Band, tolerance: float) -> None:
        """Start every problem at one vertex near the present fit."""
        self.columns, self.linear, self.tolerance = band.columns, band.linear, tolerance
        self.basis, self.edges, vacant = _nearest_basis(band)
        filled = self.basis[~vacant]
        step = np.where(vacant, 0.0, band.residuals[self.basis]) @ self.edges
        self.residuals = band.residuals - band.columns.combine(step)
        self.residuals[filled] = np.inf
        self.basis_weights = np.where(vacant, 0.0, band.weights[..., self.basis])
        self.weights = band.weights.copy()
        self.weights[..., filled] = 0.0
        self.bounded: Mask = np.ones(band.linear.shape[:-1], bool)
        # array[*each, index] takes one entry from each problem. For one problem it is empty.
        self.each: tuple[Indices, ...] = ()
        if band.linear.ndim == 2:
            count = len(band.linear)
            self.problems, self.each = np.arange(count), (np.arange(count),)
            self.basis = np.tile(self.basis, (count, 1))
            self.residuals = np.tile(self.residuals, (count, 1))
            self.edges = np.tile(self.edges, (count, 1, 1))
        self._price()
        for edge in vacant.nonzero()[0]:
            self.pivot(np.full(self.bounded.shape, edge), vacant=True)

    def pivot(self, edge: Indices, vacant: bool = False) -> None:
        """Go downhill along `edge`, and take the row that stops the fit into the basis."""
        each = self.each
        downhill = -np.copysign(1.0, self.basis_dual[*each, edge])
        moves = self.columns.combine(self.edges[*each, edge] * downhill[..., None])
        # Half a tolerance less, so that the walk stops where the edge becomes level.
        fall = np.maximum(self.falls[*each, edge] - self.tolerance / 2, self.tolerance / 2)
        fall *= self.lengths[*each, edge]
        entering, found = self._line_search(moves, fall)
        self.bounded = self.bounded & found if vacant else found

        distance = self.residuals[*each, entering] / moves[*each, entering]
        moves *= distance[..., None]
        self.residuals -= moves
        if not vacant:
            leaving = self.basis[*each, edge]
            self.residuals[*each, leaving] = -moves[*each, leaving]
            self.weights[*each, leaving] = self.basis_weights[*each, edge]
        self._enter(edge, entering)
        self._price()

    def keep(self, going: Mask) -> None:
        """Go on with these problems only."""
        self.problems, self.linear = self.problems[going], self.linear[going]
        self.residuals, self.weights = self.residuals[going], self.weights[going]
        self.basis, self.basis_weights = self.basis[going], self.basis_weights[going]
        self.edges, self.lengths = self.edges[going], self.lengths[going]
        self.dual, self.basis_dual = self.dual[going], self.basis_dual[going]
        self.falls = self.falls[going]
        self.each = (np.arange(len(self.problems)),)

    def _line_search(self, moves: Array, fall: Array) -> tuple[Indices, Mask]:
        """The row at which the objective stops falling, and whether there is one.

        This is a weighted median: each row that the fit crosses takes 2 * dual * move off the fall.
        """
        order = (-moves / self.residuals).argsort(-1)  # the row that the fit meets first is first
        each_row = tuple(index[:, None] for index in self.each)
        enough = (self.dual * moves)[*each_row, order].cumsum(-1) >= fall[..., None] / 2
        place = enough.argmax(-1)
        return order[*self.each, place], enough[*self.each, place]

    def _enter(self, edge: Indices, row: Indices) -> None:
        each = self.each
        self.basis[*each, edge] = row
        self.basis_weights[*each, edge] = self.weights[*each, row]
        self.residuals[*each, row] = np.inf
        self.weights[*each, row] = 0.0
        # A rank-one update: every other edge must now keep this row on the fit.
        lifts = np.vecdot(self.edges, self.columns.rows(row)[..., None, :])
        new_edge = self.edges[*each, edge] / lifts[*each, edge][..., None]
        self.edges -= lifts[..., None] * new_edge[..., None, :]
        self.edges[*each, edge] = new_edge

    def _price(self) -> None:
        """Find how steeply each edge leads down from the present vertex."""
        self.dual = np.copysign(self.weights, self.residuals)
        gradient = self.linear - self.columns.project(self.dual)
        self.basis_dual = np.vecdot(self.edges, gradient[..., None, :])
        self.lengths = np.sqrt(np.vecdot(self.edges, self.edges))
        self.falls = (np.abs(self.basis_dual) - self.basis_weights) / self.lengths


def _nearest_basis(band: Band) -> tuple[Indices, Array, Mask]:
    """The m rows nearest to the fit, and their edges.

    A row that depends on those before it leaves its place vacant, for the first pivots to fill.
    """
    m, basis = band.columns.m, band.columns.likely_basis(np.abs(band.residuals))
    with suppress(np.linalg.LinAlgError):
        edges = np.ascontiguousarray(band.columns.edges(basis))
        if np.vdot(edges, edges) < LONGEST_EDGES:
            return basis, edges, np.zeros(m, bool)
    rows = band.columns.rows(basis).T
    rotation, triangle = np.linalg.qr(rows)
    vacant = np.abs(triangle.diagonal()) < LEAST_PIVOT
    return basis, np.linalg.inv(np.where(vacant, rotation, rows)), vacant
