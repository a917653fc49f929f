"""Reference numbers and oracles. Nothing here comes from the code under test."""

import itertools
from fractions import Fraction

import numpy as np
from pytest import approx
from scipy import sparse
from scipy.optimize import linprog

# The example of Charles Zaiontz's "LAD regression using IRLS" (real-statistics.com).
COLOR = [7, 3, 5, 8, 9, 5, 4, 2, 8, 6, 9]
QUALITY = [5, 7, 8, 1, 3, 4, 0, 6, 7, 4, 2]
PRICE = [65, 38, 51, 38, 55, 43, 25, 33, 71, 51, 49]
X = [[float(c), float(q)] for c, q in zip(COLOR, QUALITY, strict=True)]
Y = [[float(p)] for p in PRICE]

# Computed with 80 digits: the coefficients of each pass, and its sum of absolute residuals.
PASSES = {
    0: ([1.7514036586, 4.8952883645, 3.7584154829], 48.43204223),
    1: ([2.8494359298, 4.7986063798, 3.5642418642], 47.59076726),
    10: ([7.568583527, 4.3401278697, 2.7923057772], 44.15549119),
    24: ([7.666663688918, 4.333333519459, 2.777778212027], 44.11111229),
    25: ([7.666665260522, 4.333333421222, 2.777777982839], 44.1111116677),
}
EXACT = [23 / 3, 13 / 3, 25 / 9]
LEAST_SUM = 397 / 9


def flat(result):
    return np.ravel(result).tolist()


def close_to(rows, rel):
    """Rows of cells whose numbers may differ by `rel` and whose texts must be equal."""
    return [
        [cell if isinstance(cell, str) else approx(cell, rel, 0) for cell in row] for row in rows
    ]


def with_ones(x, con=True):
    x = np.asarray(x, float)
    return np.column_stack([np.ones(len(x)), x]) if con else x


def quantile_loss(x, y, coefficients, tau=0.5, weights=None, con=True):
    residuals = np.ravel(y) - with_ones(x, con) @ np.ravel(coefficients)
    losses = residuals * (tau - (residuals < 0))
    return losses.sum() if weights is None else losses @ weights


def highs(x, y, tau=0.5, weights=None, con=True):
    """The least quantile loss by HiGHS, from the dual programme, and coefficients that reach it."""
    terms, y = with_ones(x, con), np.ravel(y)
    weights = np.ones(len(y)) if weights is None else np.asarray(weights, float)
    result = linprog(
        -y,
        A_eq=sparse.csr_array(terms.T),
        b_eq=np.zeros(terms.shape[1]),
        bounds=np.column_stack([(tau - 1) * weights, tau * weights]),
        options={"dual_feasibility_tolerance": 1e-10, "primal_feasibility_tolerance": 1e-10},
    )
    assert result.success
    return -result.fun, -result.eqlin.marginals


def solve_exactly(matrix, right):
    """Gauss-Jordan on fractions. None for a singular matrix."""
    rows = [[*map(Fraction, row), Fraction(b)] for row, b in zip(matrix, right, strict=True)]
    for j in range(len(rows)):
        pivot = next((i for i in range(j, len(rows)) if rows[i][j]), None)
        if pivot is None:
            return None
        rows[j], rows[pivot] = rows[pivot], rows[j]
        rows[j] = [value / rows[j][j] for value in rows[j]]
        for i in set(range(len(rows))) - {j}:
            rows[i] = [a - rows[i][j] * b for a, b in zip(rows[i], rows[j], strict=True)]
    return [row[-1] for row in rows]


def exact_wls(x, y, weights):
    terms = np.vectorize(Fraction)(with_ones(x))
    weighted = terms.T * [Fraction(w) for w in weights]
    right = weighted @ [Fraction(value) for value in flat(y)]
    return [float(b) for b in solve_exactly(weighted @ terms, right)]


def enumerate_minimum(x, y, tau=Fraction(1, 2), con=True):
    """Try every vertex, in fractions. Returns the tie rule's answer and whether it is unique."""
    terms = with_ones(x, con).astype(int).tolist()
    y = [int(value) for value in y]
    losses = {}
    for rows in itertools.combinations(range(len(y)), len(terms[0])):
        fit = solve_exactly([terms[i] for i in rows], [y[i] for i in rows])
        if fit is not None and tuple(fit) not in losses:
            residuals = np.array(y) - np.array(terms, object) @ fit
            losses[tuple(fit)] = sum(r * (tau - (r < 0)) for r in residuals)
    least = min(losses.values())
    best = sorted((b for b in losses if losses[b] == least), key=lambda b: (b[con:], b[0]))
    return [float(a + b) / 2 for a, b in zip(best[0], best[-1], strict=True)], len(best) == 1


def ids_of(table):
    """What each used row is called, or None."""
    return table.id_column and [table.id_of(row) for row in table.rows.indices]
