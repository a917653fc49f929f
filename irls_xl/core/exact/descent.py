"""Descend from vertex to vertex (Barrodale and Roberts, 1973), by the steepest edge.

A vertex is a fit through m rows. Edge j lets go of row j and keeps the other m - 1. Along an
edge the objective falls until enough rows have changed side, and the row where that happens
takes the place of row j.

Every array may have one more axis in front, for many problems on the same rows at once. That is
how a bootstrap pays numpy's overhead once, not once per resample.
"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ..basics import Array, Indices, Mask

Each = tuple[Indices, ...]  # indexes the problems' axis; empty for a single problem


@dataclass(frozen=True)
class Descent:
    through: Indices  # the m rows of the last vertex
    forces: Array  # of every row; 0 for those m
    settled: Mask  # False where these rows could not stop the fit, or the turns ran out


@dataclass
class Walk:
    """The problems that are still descending.

    A row that the fit passes through has an infinite residual and no weight here, which keeps it
    out of the pull and out of the line search. `held` has its weight meanwhile.
    """

    problems: Indices
    residuals: Array
    weights: Array
    tilt: Array
    through: Indices
    held: Array
    edges: Array

    def move(self, each: Each, edge: Indices, moves: Array, row: Indices, release: bool) -> None:
        """Go along `edge`, where the fit `moves` at these rates, until it meets `row`."""
        distance = self.residuals[*each, row] / moves[*each, row]
        moves *= distance[..., None]
        self.residuals -= moves
        if release:
            old = self.through[*each, edge]
            self.residuals[*each, old] = -moves[*each, old]
            self.weights[*each, old] = self.held[*each, edge]
        self.through[*each, edge] = row
        self.held[*each, edge] = self.weights[*each, row]
        self.residuals[*each, row] = np.inf
        self.weights[*each, row] = 0.0

    def turn_edges(self, each: Each, edge: Indices, terms: Array) -> None:
        """A rank-one update: every other edge must keep the row with these `terms` on the fit."""
        lifts = np.vecdot(self.edges, terms[..., None, :])
        new_edge = self.edges[*each, edge] / lifts[*each, edge][..., None]
        self.edges -= lifts[..., None] * new_edge[..., None, :]
        self.edges[*each, edge] = new_edge


def descend(
    columns: Array, residuals: Array, weights: Array, tilt: Array, tolerance: float
) -> Descent:
    """Minimise sum(weights * |residuals - step @ columns|) - tilt @ step over all steps.

    The residuals must be free of ties (see `band.shake`), or the walk could cycle.
    """
    (m, n), shape, count = columns.shape, tilt.shape[:-1], tilt.size // len(columns)
    found = Descent(np.zeros((count, m), np.intp), np.zeros((count, n)), np.zeros(count, bool))
    walk, vacancies = _start_walk(columns, residuals, weights, tilt)
    each: Each = (walk.problems,) if shape else ()
    bounded, reach = np.ones(shape, bool)[()], n // 16 + 32

    for turn in range(50 * m + 200):
        forces = np.copysign(walk.weights, walk.residuals)
        pull = np.dot(forces, columns.T) + walk.tilt
        multipliers = np.vecdot(walk.edges, pull[..., None, :])
        lengths = np.sqrt(np.vecdot(walk.edges, walk.edges))
        slopes = (np.abs(multipliers) - walk.held) / lengths
        if filling := turn < len(vacancies):
            edge, done = np.full(walk.problems.shape, vacancies[turn])[()], ~bounded
        else:
            edge = slopes.argmax(-1)
            done = ~bounded | (slopes[*each, edge] <= tolerance)

        if finished := np.count_nonzero(done):
            found.through[walk.problems[done]] = walk.through[done]
            found.forces[walk.problems[done]] = forces[done]
            found.settled[walk.problems[done]] = bounded[done]
            if finished == walk.problems.size:
                break
            walk = Walk(*(array[~done] for array in vars(walk).values()))
            forces, edge, slopes = forces[~done], edge[~done], slopes[~done]
            multipliers, lengths = multipliers[~done], lengths[~done]
            each = (np.arange(len(edge)),)

        way = 1.0 - 2.0 * (multipliers[*each, edge] < 0)
        moves = np.dot(walk.edges[*each, edge] * way[..., None], columns)
        # Each row that changes side takes twice its force off the slope.
        slope = np.maximum(slopes[*each, edge] - tolerance / 2, tolerance / 2)
        needed = slope * lengths[*each, edge] / 2
        row, bounded, reach = _line_search(walk.residuals, moves, forces, needed, reach, each)
        walk.move(each, edge, moves, row, release=not filling)
        walk.turn_edges(each, edge, columns.T[row])

    through, forces = found.through.reshape(*shape, m), found.forces.reshape(*shape, n)
    return Descent(through, forces, found.settled.reshape(shape))


def _start_walk(
    columns: Array, residuals: Array, weights: Array, tilt: Array
) -> tuple[Walk, Indices]:
    """All problems at one vertex near the present fit, and the places still vacant in it."""
    through, edges, vacant = _first_vertex(columns, residuals)
    taken = ~vacant
    residuals = residuals - np.dot(residuals[through] * taken @ edges, columns)
    residuals[through[taken]] = np.inf
    held, weights = weights[..., through] * taken, weights.copy()
    weights[..., through[taken]] = 0.0
    problems = np.arange(tilt.size // len(columns)).reshape(tilt.shape[:-1])
    if problems.ndim:
        residuals, edges = (np.repeat([array], len(problems), 0) for array in (residuals, edges))
        through = np.tile(through, (len(problems), 1))
    return Walk(problems, residuals, weights, tilt, through, held, edges), vacant.nonzero()[0]


def _first_vertex(columns: Array, residuals: Array) -> tuple[Indices, Array, Mask]:
    """The m rows nearest to the fit, and their edges.

    A row that depends on those before it leaves its place vacant, for the first turns to fill.
    """
    m = len(columns)
    through = np.abs(residuals).argpartition(m - 1)[:m]
    rows = columns[:, through]
    with suppress(np.linalg.LinAlgError):
        edges = np.linalg.inv(rows)
        if np.vdot(edges, edges) < 1e8:
            return through, edges, np.zeros(m, bool)
    rotation, triangle = np.linalg.qr(rows)
    vacant = np.abs(triangle.diagonal()) < 1e-2
    return through, np.linalg.inv(np.where(vacant, rotation, rows)), vacant


def _line_search(
    residuals: Array, moves: Array, forces: Array, needed: Array, reach: int, each: Each
) -> tuple[Indices, Mask, int]:
    """The row at which those crossed so far supply the `needed` force: a weighted median.

    Only the first `reach` rows are put in order. Also returns whether such a row exists, and
    the reach to try next time.
    """
    n = residuals.shape[-1]
    down = tuple(index[:, None] for index in each)
    urgency = moves / residuals  # largest for the row that the fit meets first
    while True:
        if urgency.size < 400 or 3 * reach > n:
            order = urgency.argsort(-1)[..., : -reach - 1 : -1]
        else:
            first = urgency.argpartition(-reach, -1)[..., -reach:]
            order = first[*down, urgency[*down, first].argsort(-1)[..., ::-1]]
        supplied = (forces[*down, order] * moves[*down, order]).cumsum(-1)
        enough = supplied >= needed[..., None]
        place = enough.argmax(-1)
        bounded = enough[*each, place]
        if reach >= n or not np.count_nonzero(~bounded):
            furthest = int(place.max() if each else place)
            return order[*each, place], bounded, max(reach // 2, 2 * furthest + 16)
        reach *= 4
