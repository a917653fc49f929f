"""Columns of x that add nothing to the ones before them, which R's lm calls aliased."""

from typing import NamedTuple

import numpy as np

from ...core.basics import Array, Indices, Mask

NOTHING_NEW = 1e-7  # the share of its length that is left of such a column, as in R's lm
SAME = 1e-6  # of a column's greatest value


def adds_something(columns: Array, least: float = NOTHING_NEW) -> Mask:
    """Which columns are no combination of the ones before them, by Gram-Schmidt."""
    basis: Array = np.empty((0, len(columns)))
    is_new = np.zeros(columns.shape[1], bool)
    for j, column in enumerate(columns.T):
        rest = column - (basis @ column) @ basis
        rest -= (basis @ rest) @ basis  # a second time, for what rounding has left
        if np.linalg.norm(rest) > least * np.linalg.norm(column):
            is_new[j] = True
            basis = np.vstack([basis, rest / np.linalg.norm(rest)])
    return is_new


class Aliases(NamedTuple):
    columns: Indices  # of x
    null_space: Array  # a column of coefficients for each, intercept first

    def gaps(self, x: Array) -> Array:
        """They are 0 for a row whose prediction is the same, whichever columns were dropped."""
        return x @ self.null_space[1:] + self.null_space[0]


def aliases_in(x: Array, intercept: bool, order: list[int]) -> Aliases:
    """The columns that add nothing to the intercept and to those before them in `order`."""
    sizes = np.abs(x).max(axis=0, initial=0)
    sizes[sizes == 0] = 1
    # R of the QR decomposition has the same dependences as x, in few rows.
    scaled = np.column_stack([x / sizes, np.full(len(x), float(intercept))])
    r = np.asarray(np.linalg.qr(scaled, mode="r"))
    places = np.array([-1, *order])
    is_new = adds_something(r[:, places])
    kept, aliased = places[is_new], np.sort(places[1:][~is_new[1:]])
    null_space = np.eye(r.shape[1])[:, aliased]
    null_space[kept] = -np.linalg.lstsq(r[:, kept], r[:, aliased])[0]
    return Aliases(aliased, np.vstack([null_space[-1], null_space[:-1] / sizes[:, None]]))
