"""Formulas on the same data share their work, and never an answer that has gone stale."""

import numpy as np
import pytest
from pytest import approx
from reference import highs, with_ones

import irls_xl as xl
from irls_xl.analysis import cache
from irls_xl.core.inference import resampling
from irls_xl.core.solvers import fitting


@pytest.fixture(autouse=True)
def data():
    cache.forget()
    random = np.random.default_rng(0)
    return random.normal(size=(61, 2)), random.normal(size=61)


def calls_to(monkeypatch, module, name):
    calls, real = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *given: calls.append(1) or real(*given))
    return calls


def test_a_formula_filled_down_fits_and_bootstraps_once(data, monkeypatch):
    x, y = data
    fits, bootstraps = (
        calls_to(monkeypatch, fitting, "fit"),
        calls_to(monkeypatch, resampling, "draw"),
    )
    options = {"interval": "fit", "errors": "bootstrap"}
    rows = [xl.IRLSPredict(x.tolist(), y.tolist(), [row], **options)[0] for row in x.tolist()]
    xl.IRLSReport(x, y, errors="bootstrap"), xl.IRLSTest(x, y, errors="bootstrap")
    assert (len(fits), len(bootstraps)) == (1, 1)
    assert np.array(rows) == approx(xl.IRLSPredict(x, y, x, **options))


def test_any_change_gives_a_new_answer(data):
    (x, y), weights = data, np.ones(61)

    def check(con=True, tau=0.5):
        theirs = with_ones(x, con) @ highs(x, y, tau, weights, con)[1]
        assert xl.IRLSResiduals(x, y, "quantile", tau, con, weights)[:, 0] == approx(theirs)

    check()
    for array in x, y, weights:
        array[:20] += 3  # in place, where a kept reference would change too
        check()
    check(con=False)
    check(tau=0.31)
    xl.IRLSResiduals(x, y, "quantile", 0.5, True, weights)[:] = 0
    check()


def test_what_is_kept_stays_within_its_limits(data, monkeypatch):
    x, y = data
    for shift in range(40):
        xl.IRLSResiduals(x, y + shift, "ols")
    assert len(cache._entries) == cache.MOST_ANALYSES
    monkeypatch.setattr(cache, "MOST_BYTES", 100_000)
    xl.LADRegCoeffSE(x, y, nboots=10_000)  # whose draws alone take 240,000 bytes
    assert not cache._entries
