"""Each way to save work gives what the long way gives."""

import numpy as np
import pytest

from irls_xl.core.algebra.design import build_design
from irls_xl.core.algebra.least_squares import fit_variances
from irls_xl.core.counting import Counts
from irls_xl.tables.summaries import LABEL_WORDS, labels_among


@pytest.mark.parametrize("n", [1, 2, 7, 100])
@pytest.mark.parametrize("method", ["linear", "weibull"])
def test_quantiles_are_those_of_numpy(n, method):
    values, shares = np.random.default_rng(n).normal(size=n), [0, 0.025, 0.3, 0.5, 0.99, 1]
    found = Counts().quantiles(values, shares, weibull=method == "weibull")
    np.testing.assert_allclose(found, np.quantile(values, shares, method=method), atol=1e-14)


@pytest.mark.parametrize("copies", [None, [2.0, 0.0, 1.0] * 20])
def test_unweighted_variances_are_the_leverages_in_a_resample_too(copies):
    random = np.random.default_rng(0)
    design = build_design(random.normal(size=(60, 3)), random.normal(size=60))
    if copies:
        design = design.resample(np.array(copies))
    q = np.linalg.qr(np.column_stack([np.ones(design.n), design.x])).Q
    np.testing.assert_allclose(fit_variances(design, np.ones(design.n)), np.vecdot(q, q))


def test_every_label_is_found_among_other_cells():
    for words in LABEL_WORDS.split("|"):
        assert labels_among(["North", 3.0, words.title(), None]) == {2: (words, words)}
