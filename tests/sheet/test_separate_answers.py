"""A formula gets its own answer, whatever was asked before it or is being asked beside it."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pytest import approx
from reference import EXACT, PASSES, X, Y, flat

import irls_xl as xl

ROWS = 2000  # so many that numpy lets other threads run while it compares two tables


@pytest.mark.parametrize(
    "coefficients",
    [
        lambda passes: xl.LADRegCoeff(X, Y, iter=passes),
        lambda passes: xl.LpRegCoeff(X, Y, iter=passes),
        lambda passes: xl.IRLSCoeff(X, Y, iter=passes),
    ],
    ids=["LADRegCoeff", "LpRegCoeff", "IRLSCoeff"],
)
def test_each_number_of_passes_on_one_table_gives_its_own_coefficients(coefficients):
    for passes in None, 1, 10, 0, None, 1:
        expected = EXACT if passes is None else PASSES[passes][0]
        assert flat(coefficients(passes)) == approx(expected, abs=1e-8)


@pytest.mark.parametrize(("errors", "shift"), [(xl.LADRegCoeffSE, 101), (xl.LpRegCoeffSE, 102)])
def test_a_fit_that_was_stopped_early_is_not_taken_for_the_finished_one(errors, shift):
    y = np.add(Y, shift)  # a table that nothing has fitted yet
    errors(X, y, iter=1, nboots=20)
    exact = np.add(EXACT, [shift, 0, 0])
    assert [line[1] for line in xl.IRLSReport(X, y)[1:4]] == approx(exact)
    assert xl.IRLSPredict(X, y, [[0, 0]])[0, 0] == approx(exact[0])


@pytest.fixture
def restless_threads():
    """Python switches between threads as often as it can."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(usual)


def test_four_threads_always_get_the_predictions_of_their_own_tables(restless_threads):
    x, end = np.random.default_rng(9).uniform(0, 10, ROWS), time.monotonic() + 2

    def wrong_answers(seed):
        """Two tables in turn, so that whatever keeps recent tables keeps reordering them."""
        random, wrong = np.random.default_rng(seed), []
        ys = random.normal(size=(2, ROWS))
        expected = [np.polyval(np.polyfit(x, y, 1), 20) for y in ys]
        while time.monotonic() < end:
            for y, own in zip(ys, expected, strict=True):
                answer = xl.IRLSPredict(x, y, [[20.0]], "ols")[0, 0]
                if not abs(answer - own) < 1e-9:
                    wrong.append((answer, own))
        return wrong

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(wrong_answers, range(4))) == [[]] * 4
