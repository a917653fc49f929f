"""A spline's knots are quantiles of the rows that are used."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from reference import flat
from tools import FILES

import irls_xl as xl
from irls_xl.tables.reading import read_table

X = [1, 2, 4, 5, 7, 8, 11, 13, 14, 17, 19, 20]
Y = [3, 6, 8, 7, 12, 11, 10, 14, 18, 17, 25, 31]
# From R 4.2.2: lm(y ~ ns(x, 3)), and its predictions at 3, 10 and 30.
COEFFICIENTS = [3.4975642899, 4.1514937697, 26.5279517998, 20.2725532436]
PREDICTIONS = [6.4271021165, 11.4991633462, 56.2896021595]


@pytest.mark.parametrize(
    "skipped",
    [
        [],
        [[2.5, None, 1], [3, None, 1]],
        [[90, None, 1]],
        [[-40, 5, 0], [18, 9, 0]],
        [[60, 5, None]],
    ],
    ids=["none", "no y, inside", "no y, outside", "zero weights", "no weight"],
)
def test_skipped_rows_move_no_knot(skipped):
    used = [[x, y, 1] for x, y in zip(X, Y, strict=True)]
    table, model = [["x", "y", "w"], *used[:5], *skipped, *used[5:]], "y ~ SPLINE(x, 3)"
    assert flat(xl.IRLSCoeff(table, model, "ols", Rw="w")) == approx(COEFFICIENTS)
    predicted = xl.IRLSPredict(table, model, [[3], [10], [30]], "ols", Rw="w")
    assert predicted[:, 0] == approx(PREDICTIONS)


def test_a_predictor_that_is_mostly_one_value_takes_its_knots_among_the_others():
    frame = pd.read_csv(FILES / "rain.csv")
    table = read_table(frame, "Visitors ~ SPLINE(Rain, 3)")
    # The 18 different values, counted from 0: places 17/3 and 34/3 lie between these pairs.
    inner = [6.4 + (6.8 - 6.4) * 2 / 3, 11.4 + (12.5 - 11.4) / 3]
    assert table.terms.groups[0].codings[0].knots == approx([0, *inner, 46.7])
    assert (table.design.n, np.linalg.matrix_rank(table.x)) == (60, 3)
