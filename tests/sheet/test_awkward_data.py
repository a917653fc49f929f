"""Small, tied and lopsided tables: every function gives an answer or names a cause."""

import math

import numpy as np
import pytest

import irls_xl as xl
from irls_xl.core.families import FAMILIES


def awkward(seed):
    random = np.random.default_rng(seed)
    k = random.integers(1, 4)
    n = random.choice([k + 1, k + 2, k + 4, 12, 30, 90])
    columns = [
        lambda: random.normal(size=n),
        lambda: random.integers(0, 3, n) * 1.0,
        lambda: 1.0 * (random.random(n) < 0.25),
        lambda: random.lognormal(0, 3, n),
        lambda: 45_000 + np.arange(n) * 1.0,
        lambda: random.lognormal(size=n) * (random.random(n) < 0.4),
    ]
    x = np.column_stack([random.choice(columns)() for _ in range(k)])
    y = random.choice(columns)() + random.integers(2) * x.sum(axis=1)
    y[0] += random.choice([0, 0, 50, 1e9])
    weights = random.choice([None, None, 1, 4])
    weights = weights and random.lognormal(0, weights, n)
    return x, y, random.choice(list(FAMILIES)), bool(random.random() < 0.85), weights


def check(seed):
    x, y, family, con, weights = awkward(seed)
    try:
        coefficients = xl.IRLSCoeff(x, y, family, None, con, weights)
    except xl.CellError as error:
        assert error.code == "#NUM!"
        assert "too extreme" not in error.message
        return
    # Whatever has coefficients has all the rest.
    lines = xl.IRLSReport(x, y, family, None, con, weights)
    terms, said = lines[1:-9], lines[-4][-1]
    assert [line[1] for line in terms] == coefficients[:, 0].tolist()
    for _, _, error, df, _, p, *_ in terms:
        assert (error > 0 and 0 <= p <= 1 and df >= 1) or (math.isnan(error) and said)
    assert max(len(line[-1]) for line in lines[-9:]) <= 255
    assert set(xl.IRLSResiduals(x, y, family, None, con, weights)[:, 3]) <= {0, 1}
    for interval in "new", "fit":
        predicted, lower, upper, _ = xl.IRLSPredict(
            x, y, x, family, None, con, weights, 0.8, interval
        ).T
        assert np.isfinite(predicted).all()
        assert not (lower > upper).any()
    assert xl.IRLSTest(x, y, family, None, con, weights)[-1][0] == "all terms"
    assert xl.IRLSOutliers(x, y, None, con, weights)[0][0] == "row"
    assert xl.IRLSCompare(x, y, family, con, weights)[0][1] == family
    assert xl.QuantRegReport(x, y, [0.3, 0.6], con, weights, None, 20)[-1][0] == "equal at all taus"


@pytest.mark.parametrize("first", range(0, 200, 50))
def test_an_answer_or_a_cause(first):
    for seed in range(first, first + 50):
        check(seed)


@pytest.mark.parametrize("seed", [243, 264, 388, 756, 940, 1703, 2233, 3433])
def test_a_handful_of_rows_that_defeat_a_helper_fit_or_the_sandwich(seed):
    check(seed)
