"""The search for the S-estimate, on tables where only a subset with no outlier leads to it."""

import numpy as np
import pytest
from pytest import approx

import irls_xl as xl

# By seed, the scale and the first slope of lmrob in robustbase 0.95.0, with nResample = 5000.
LMROB = {
    0: (0.2637615, 0.9856743),
    1: (0.2769610, 1.0184714),
    2: (0.2245129, 0.9919054),
    3: (0.2165460, 0.9987374),
    4: (0.1823076, 1.0125266),
    5: (0.2262619, 0.9893896),
    6: (0.2203264, 1.0278570),
    7: (0.2543589, 1.0155073),
}


def clustered_outliers(seed):
    """A third of the rows drag LAD, yet their x is ordinary. One subset in 20 has none of them."""
    random = np.random.RandomState(seed)  # whose numbers no release of numpy changes
    x = random.normal(size=(60, 6))
    y = x.sum(axis=1) + 0.1 * random.normal(size=60)
    x[:20] *= 0.3
    x[:20, 0] += 1.5
    y[:20] += 10
    return x, y


@pytest.mark.parametrize("seed", LMROB)
def test_mm_finds_the_fit_of_lmrob_when_few_subsets_are_free_of_outliers(seed):
    report = {label: value for label, value, *_ in xl.IRLSReport(*clustered_outliers(seed), "mm")}
    assert (report["scale"], report["x1"]) == approx(LMROB[seed], rel=1e-4)
