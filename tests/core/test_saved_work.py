"""Each way to save work gives what the long way gives."""

import numpy as np
import pytest
from scipy import optimize, sparse, special

import irls_xl as xl
from irls_xl.core.algebra.design import build_design, fit_variances
from irls_xl.core.algebra.grouping import GroupedColumns, large_category_in
from irls_xl.core.counting import Counts
from irls_xl.core.families import Binomial, Poisson
from irls_xl.core.solvers.fitting import fit
from irls_xl.tables.reading import read_table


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


def with_dummies(intercept=True):
    """A number, then the dummies of 21 levels, then a yes/no that crosses them."""
    random = np.random.default_rng(3)
    levels = random.integers(0, 21, 600)
    dummies = levels[:, None] == np.arange(intercept, 21)
    x = np.column_stack([random.normal(size=600), dummies, random.random(600) < 0.4])
    return x, x @ random.normal(size=x.shape[1]) + random.standard_t(3, 600), levels


@pytest.mark.parametrize("intercept", [True, False])
def test_dummies_side_by_side_are_read_as_one_category(intercept):
    x, y, levels = with_dummies(intercept)
    design = read_table(x, y, con=intercept).design
    [category] = design.categories
    assert category.dummies == slice(1, x.shape[1] - 1)
    np.testing.assert_array_equal(category.levels, levels)
    assert isinstance(design.columns, GroupedColumns)


def test_numbers_and_crossed_dummies_are_no_category():
    random = np.random.default_rng(0)
    for x in random.normal(size=(600, 20)), (random.random((600, 20)) < 0.05) * 1.0:
        assert large_category_in(x, intercept=True) == []


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("stray", [None, 0.0, 1.0, 2.0, -1.0, 0.5])
@pytest.mark.parametrize("column", [2, 10])
def test_a_stray_cell_among_dummies_leaves_the_fit_exact(intercept, stray, column):
    x, y, _ = with_dummies(intercept)
    if stray is not None:  # in rows that the first look skips, with and without a 1 there
        for value in 0, 1:
            rows = np.flatnonzero(x[:, column] == value)
            x[rows[rows % 7 > 0][0], column] = stray
    terms, ones = np.column_stack([np.ones(600), x]) if intercept else x, sparse.eye(600)
    m = terms.shape[1]
    programme = optimize.linprog(
        np.repeat([0, 1], [m, 1200]),
        A_eq=sparse.hstack([terms, ones, -ones]),
        b_eq=y,
        bounds=[(None, None)] * m + [(0, None)] * 1200,
    )
    found = xl.LADRegCoeff(x, y, intercept)[:, 0]
    assert np.abs(y - terms @ found).sum() == pytest.approx(programme.fun, rel=1e-9)


def large_glm(family, level):
    """Enough rows and terms to start from a sample, with a long tail and a rare dummy."""
    random = np.random.default_rng(1)
    x = random.normal(size=(12_000, 8))
    x[:, 0], x[:, 1] = random.lognormal(size=12_000), np.arange(12_000) < 12
    odds = np.exp(level + x @ np.linspace(-0.4, 0.4, 8))
    y = random.poisson(odds) if family is Poisson else random.random(12_000) < odds / (1 + odds)
    y[:2] = 0, 1
    return x, y.astype(float), random.uniform(0.5, 2, 12_000)


@pytest.mark.parametrize("family", [Binomial, Poisson])
@pytest.mark.parametrize("level", [0, -5])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_a_large_glm_solves_the_likelihood_equations(family, level, is_weighted):
    x, y, weights = large_glm(family, level)
    found = fit(build_design(x, y, weights if is_weighted else None), family(np.nan))
    terms = np.column_stack([np.ones(len(y)), x])
    means = (np.exp if family is Poisson else special.expit)(terms @ found.coefficients)
    scores = (y - means) * (weights if is_weighted else 1)
    np.testing.assert_allclose(scores @ terms, 0, atol=1e-7)


@pytest.mark.parametrize("family", [Binomial, Poisson])
def test_a_large_glm_still_finds_separated_rows(family):
    x, y, _ = large_glm(family, 0)
    y[:12] = 0
    found = fit(build_design(x, y), family(np.nan))
    np.testing.assert_array_equal(np.flatnonzero(found.separated), np.arange(12))


def test_a_large_glm_without_noise_is_exact():
    x = large_glm(Poisson, 0)[0]
    assert fit(build_design(x, np.exp(x @ np.linspace(-0.4, 0.4, 8))), Poisson(np.nan)).is_exact
