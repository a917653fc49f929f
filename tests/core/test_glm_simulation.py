"""A quick, seeded part of benchmarks/glm.py. Each bound allows for the few runs."""

import tracemalloc

import numpy as np
import pytest

import irls_xl as xl
from benchmarks.glm import Situation, simulate_rows, simulate_tests

SITUATIONS = [
    Situation("yes/no", 100),
    Situation("overdispersed shares", 50),
    Situation("overdispersed counts", 100),
    Situation("gamma amounts", 100),
]
STEEP = Situation("Poisson counts", 200, "steep")


@pytest.mark.parametrize(
    ("situation", "param"),
    [*((s, None) for s in SITUATIONS), (SITUATIONS[2], 1.345), (STEEP, None)],
    ids=str,
)
def test_the_default_errors_are_neither_too_narrow_nor_too_wide(situation, param):
    outcome = simulate_tests(situation, param, 100 if param else 200, seed=1)
    assert outcome.size <= 0.1
    assert 0.8 < outcome.width < 1.5
    assert not outcome.withheld


@pytest.mark.parametrize("situation", SITUATIONS[1:], ids=str)
def test_new_rows_fall_in_their_range_and_clean_tables_are_seldom_flagged(situation):
    in_80, in_95, tables_flagged, _ = simulate_rows(situation, 50, seed=1)
    assert 0.77 < in_80 < 0.88
    assert 0.93 < in_95 < 0.98
    assert tables_flagged <= 0.12


def test_a_count_that_is_ten_times_its_mean_is_flagged_and_an_ordinary_1_is_not():
    random = np.random.default_rng(2)
    for _ in range(20):
        x, y, _ = Situation("Poisson counts", 60).draw(random, 60)
        x[0], y[0] = 0, 40
        assert xl.IRLSResiduals(x, y, "poisson")[0, 3] == 1
    assert simulate_rows(Situation("rare yes", 200), 30, seed=1)[2] <= 0.1


def test_a_fit_needs_at_most_four_times_the_memory_of_its_data():
    random = np.random.default_rng(0)
    x, y = random.normal(size=(100_000, 4)), 1.0 * (random.random(100_000) < 0.3)
    tracemalloc.start()
    xl.IRLSCoeff(x, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * (x.nbytes + y.nbytes)
