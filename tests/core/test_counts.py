"""COUNT against the same table with its rows repeated."""

import numpy as np
import pytest

import irls_xl as xl
from irls_xl.analysis.analysis import Settings, analyse
from irls_xl.core import counting
from irls_xl.core.inference.methods import methods_for
from irls_xl.sheet.arguments import Arguments
from irls_xl.tables.errors import CellError

LOSSES = [
    ("lad", None),
    ("quantile", 0.8),
    ("lp", 1.5),
    ("huber", None),
    ("bisquare", None),
    ("mm", None),
    ("cauchy", None),
    ("t", None),
    ("logistic", None),
    ("ols", None),
]
GLMS = [("binomial", None), ("binomial", 1.345), ("poisson", None), ("poisson", 1.345)]
FAMILIES = LOSSES + GLMS
HEADINGS = ["x", "g", "y", "w", "shop", "when", "k"]
NEW = [["x", "g"], [0.3, "a"], [-1.1, "b"], [2.0, "c"], [9.0, "a"]]


def cells(columns):
    return [HEADINGS, *map(list, zip(*(np.asarray(c).tolist() for c in columns), strict=True))]


def random_table(family, seed, n=36, most=4):
    """The noise grows with x and has a memory, two rows are wild, and many counts are 1."""
    random = np.random.default_rng(seed)
    x, level, when = random.normal(size=n), np.arange(n) % 3, np.arange(n) // 2
    eta = 0.7 * x + 0.3 * level + np.sin(when / 2)
    if family == "binomial":
        y = (
            random.binomial(8, 1 / (1 + np.exp(-eta))) / 8
            if seed % 2
            else eta > random.normal(size=n)
        )
    elif family == "poisson":
        y = random.poisson(3 * np.exp(eta)) + 90 * (np.arange(n) == 5)
    else:
        y = eta + 0.4 * np.exp(x / 2) * random.normal(size=n) + 25 * np.isin(np.arange(n), [5, 9])
    counts = np.maximum(random.integers(0, most + 1, n), 1)
    weights, shops = random.integers(4, 9, n), random.integers(0, 9, n)
    return cells([x, np.array(list("abc"))[level], 1.0 * y, weights, shops, when, counts])


def ratings(counts):
    """Two groups that each give the marks 1 to 5."""
    x, y = np.repeat([0, 1], 5), np.tile([1, 2, 3, 4, 5], 2)
    return cells([x, ["a"] * 10, y, *[np.ones(10)] * 3, counts])


def counts_of(table):
    return np.array([row[-1] for row in table[1:]], int)


def written_out(table):
    return [table[0], *(row for row in table[1:] for _ in range(int(row[-1])))]


def on_both(function, table, model, *arguments, **named):
    """With COUNT, and on the repeated rows. Left unused, `when` would be found to group those."""
    if "when" not in model:
        table = [row[:5] + row[6:] for row in table]
    short = function(table, f"{model} + COUNT(k)", *arguments, **named)
    return short, function(written_out(table), model, *arguments, **named)


def analysis(table, model, family, weights=None, **settings):
    name, param = family
    read, loss = Arguments(table, model, weights, family=name, param=param).table_and_family()
    return analyse(read, Settings(loss, **settings))


def assert_close(short, long, tolerance=1e-6):
    np.testing.assert_allclose(short, long, rtol=tolerance, atol=tolerance / 100)


def assert_same_cells(short, long, tolerance=1e-6):
    assert np.shape(np.array(short, object)) == np.shape(np.array(long, object))
    for one, other in zip(np.array(short, object).flat, np.array(long, object).flat, strict=True):
        if isinstance(other, str):
            assert one == other
        else:
            assert_close(one, other, tolerance)


def tolerance_for(family):
    """mm searches, and stops when its scale has nine digits."""
    return 1e-3 if family[0] == "mm" else 1e-6


def assert_same_inference(short, long, tolerance):
    assert short.covariance.name == long.covariance.name
    assert short.covariance.missing == long.covariance.missing
    assert_same_cells(short.estimates(0.05), long.estimates(0.05), tolerance)
    for (_, one), (_, other) in zip(short.tests, long.tests, strict=True):
        assert_close([one.f, one.p], [other.f, other.p], tolerance)


@pytest.mark.parametrize("seed", range(20))
def test_statistics_of_counted_values_are_those_of_numpy_on_repeated_ones(seed):
    random = np.random.default_rng(seed)
    values, counts = random.normal(size=7), random.integers(1, 5, 7)
    long, shares, counts = np.sort(values.repeat(counts)), [0, 0.03, 0.4, 0.99, 1], 1.0 * counts
    assert_close(counting.Counts(counts).quantiles(values, shares), np.quantile(long, shares))
    weibull = np.quantile(long, shares, method="weibull")
    assert_close(counting.Counts(counts).quantiles(values, shares, weibull=True), weibull)
    assert_close(counting.Counts(counts).variance(values), long.var())
    assert counting.Counts(counts).order_statistic(values, 5) == long[5]


@pytest.mark.parametrize("seed, weights", [(0, None), (1, "w")])
@pytest.mark.parametrize("family", FAMILIES, ids=str)
def test_fits_and_errors_by_formula(family, seed, weights):
    table, tolerance = random_table(family[0], seed), tolerance_for(family)
    short, long = on_both(analysis, table, "y ~ x + g", family, weights)
    assert short.design.n == 36 < short.design.observations == long.design.n
    assert_close(short.fit.scale, long.fit.scale, tolerance)
    assert_close(short.fit.objective, long.fit.objective, tolerance)
    assert_close(short.pseudo_r_squared, long.pseudo_r_squared, tolerance)
    assert short.fit.unique == long.fit.unique
    assert short.fit.is_held_by_ties == long.fit.is_held_by_ties
    assert_same_inference(short, long, tolerance)
    for errors in set(methods_for(short.family)) - {"bootstrap", "newey-west", "independent"}:
        model = "y ~ x + g + CLUSTER(shop)" if errors == "cr1" else "y ~ x + g"
        pair = on_both(analysis, table, model, family, weights, errors=errors)
        assert_same_inference(*pair, tolerance)


@pytest.mark.parametrize("roles", ["CLUSTER(shop)", "TIME(when)", "CLUSTER(shop) + TIME(when)"])
@pytest.mark.parametrize("family", [*LOSSES[:1], LOSSES[3], LOSSES[-1], *GLMS[::2]], ids=str)
def test_with_clusters_and_time(family, roles):
    table, model = random_table(family[0], 3, n=60), f"y ~ x + g + {roles}"
    assert_same_inference(*on_both(analysis, table, model, family, "w"), 1e-5)
    # Whole clusters and times are held out, so the folds of a series are the very same.
    if roles == "TIME(when)":
        new = [["x", "g", "when"], [0.3, "a", 30], [1.0, "b", 35]]
        trials = "w" if family[0] == "binomial" else None  # or else COUNT would be the trials
        assert_close(*on_both(xl.IRLSPredict, table, model, new, family[0], Rw=trials), 1e-5)
        assert_same_cells(*on_both(xl.IRLSCompare, table, model, family[0], Rw=trials), 0.01)


@pytest.mark.parametrize("family", FAMILIES, ids=str)
def test_passes(family):
    table = random_table(family[0], 1)
    short, long = on_both(xl.IRLSTrace, table, "y ~ x + g", *family, Rw="w", iter=3)
    assert len(short) == len(table) + 6
    assert_same_cells(short[-5:], long[-5:], tolerance_for(family))
    weights = np.repeat([line[-1] for line in short[2:-5]], counts_of(table))
    assert_close(weights, [line[-1] for line in long[2:-5]], 10 * tolerance_for(family))


@pytest.mark.parametrize("seed, weights", [(4, None), (5, "w")])
@pytest.mark.parametrize("family", [LOSSES[0], LOSSES[-1], *GLMS], ids=str)
def test_outliers_and_ranges(family, seed, weights):
    table = random_table(family[0], seed)
    short, long = on_both(analysis, table, "y ~ x + g", family, weights)
    counts = counts_of(table)
    assert short.verdicts.flagged.any() or family[0] == "binomial"
    assert np.array_equal(short.verdicts.flagged.repeat(counts), long.verdicts.flagged)
    assert np.array_equal(short.dragging.repeat(counts), long.dragging)
    # The verdicts rest on a rough fit.
    standardised = short.verdicts.standardised.repeat(counts)
    np.testing.assert_allclose(standardised, long.verdicts.standardised, rtol=0.02, atol=0.02)
    assert_close(short.verdicts.leverage.repeat(counts), long.verdicts.leverage, 0.02)
    for interval, level in ("new", 0.8), ("new", 0.98), ("new", 0.999), ("fit", 0.9):
        options = *family, True, weights, level, interval
        assert_close(*on_both(xl.IRLSPredict, table, "y ~ x + g", NEW, *options))


@pytest.mark.parametrize(
    "counts", [[3, 9, 14, 8, 2, 1, 4, 11, 15, 7], [1, 2, 60, 3, 1, 1, 1, 40, 30, 2]]
)
@pytest.mark.parametrize("family", [*LOSSES, *GLMS[2:]], ids=str)
def test_a_small_table_of_ratings(family, counts):
    short, long = on_both(analysis, ratings(counts), "y ~ x", family)
    assert_close(short.fit.scale, long.fit.scale, tolerance_for(family))
    assert short.fit.is_held_by_ties == long.fit.is_held_by_ties
    assert short.covariance.known.all()
    assert_same_inference(short, long, tolerance_for(family))
    assert np.array_equal(short.verdicts.flagged.repeat(counts), long.verdicts.flagged)


@pytest.mark.parametrize("rare", [[1], [2], [3], [1, 1], [1, 2]], ids=str)
@pytest.mark.parametrize("family", [LOSSES[0], LOSSES[3], LOSSES[-1]], ids=str)
def test_a_level_of_few_observations_loses_its_error_just_as_when_repeated(family, rare):
    table = random_table("lad", 6)
    for row, count in zip(table[1:], rare, strict=False):
        row[1], row[-1] = "d", count
    assert_same_inference(*on_both(analysis, table, "y ~ x + g", family), 1e-5)


@pytest.mark.parametrize("family", [LOSSES[0], LOSSES[3], LOSSES[-1], GLMS[2]], ids=str)
@pytest.mark.parametrize("model", ["y ~ x", "y ~ x + CLUSTER(shop)"])
def test_the_bootstrap(family, model):
    table = random_table("poisson", 7)
    table[6][2] -= 90
    short, long = on_both(analysis, table, model, family, "w", resamples=600)
    assert_close(short.covariance.errors, long.covariance.errors, 0.15)
    assert short.covariance.df.most == long.covariance.df.most


def test_cross_validation_splits_the_observations_of_a_row():
    # Were each row held out whole, its few neighbours would miss it by far more.
    table = random_table("lad", 8, n=8, most=200)
    short, long = on_both(xl.IRLSCompare, table, "y ~ x + g", "ols, huber")
    assert_same_cells(short[:-1], long[:-1], 0.05)


def test_reports_for_quantiles_groups_and_real_statistics():
    table, model = random_table("lad", 9, n=60), "y ~ x"
    short, long = on_both(xl.QuantRegReport, table, model, [[0.3, 0.5, 0.7]])
    assert_same_cells([line[:-1] for line in short], [line[:-1] for line in long])
    assert_same_cells(*on_both(xl.IRLSBy, table, model, "g"))
    assert_same_cells(*on_both(xl.IRLSTest, table, "y ~ x + g"))
    for function in xl.LADRegCoeff, xl.LADRegCoeffSE, xl.RegCoeff, xl.Reg0Coeff:
        assert_close(*on_both(function, table, model))
    for function in xl.WRegCoeff, xl.WRSquare:
        assert_close(*on_both(function, table, model, "w"))
    assert_close(*on_both(xl.LADRegCoeff, table, model, True, 5))
    assert_close(*on_both(xl.LpRegCoeffSE, table, model, True, 1.5))


def test_separation_gets_the_same_penalty():
    x, y, counts = [0, 0, 1], [0, 1, 1], [30, 12, 9]
    table = cells([x, ["a"] * 3, y, *[np.ones(3)] * 3, counts])
    short, long = on_both(analysis, table, "y ~ x", GLMS[0])
    # In a table of two by two, Firth's estimate adds a half to each cell.
    assert_close(short.fit.coefficients[1], np.log(9.5 / 0.5 * 30.5 / 12.5))
    assert_same_inference(short, long, 1e-6)


def test_newey_west_is_refused():
    with pytest.raises(CellError, match="COUNT have no order"):
        xl.IRLSReport(random_table("ols", 0), "y ~ x + COUNT(k)", "ols", errors="newey-west")


def test_a_count_of_one_everywhere_changes_nothing():
    table = random_table("lad", 0, most=1)
    short, long = on_both(xl.LADRegCoeffSE, table, "y ~ x", nboots=50)
    assert np.array_equal(short, long)


def test_billions_give_the_textbook_test_of_two_means():
    counts = np.array([1, 2, 4, 2, 1, 1, 2, 3, 3, 1]) * 1e9
    marks, groups = np.arange(1, 6), counts.reshape(2, 5)
    means = groups @ marks / 1e10
    pooled = (groups * (marks - means[:, None]) ** 2).sum() / (2e10 - 2)
    expected = [means[1] - means[0], np.sqrt(pooled * 2 / 1e10)]
    result = xl.RegCoeff(ratings(counts), "y ~ x + COUNT(k)")
    np.testing.assert_allclose(result[1], expected, rtol=1e-9)
    resampled = analysis(ratings(counts), "y ~ x + COUNT(k)", LOSSES[-1], resamples=1000)
    np.testing.assert_allclose(resampled.covariance.errors[1], expected[1], rtol=0.1)


@pytest.mark.parametrize("family", FAMILIES, ids=str)
def test_counts_of_one_have_no_say_among_billions(family):
    table, model = random_table(family[0], 10), "y ~ x + g + COUNT(k)"
    for row in table[7:]:
        row[-1] = round(row[-1] * (5 + row[0]) * 2e8)  # uneven, or the light rows would break ties
    whole, heavy = analysis(table, model, family), analysis([table[0], *table[7:]], model, family)
    assert_close(whole.fit.coefficients, heavy.fit.coefficients, 1e-3)
    assert whole.covariance.known.all()
    assert_close(whole.fit.scale, heavy.fit.scale, 1e-3)
    assert np.isfinite(xl.IRLSPredict(table, model, NEW, *family)[1:]).all()
    assert len(xl.IRLSResiduals(table, model, *family)) == len(table)
    assert xl.IRLSSummary(table, model, *family)
    assert np.isfinite(xl.IRLSCompare(table, model, family[0])[-1][1])


@pytest.mark.parametrize("roles", ["", "+ CLUSTER(shop)"])
@pytest.mark.parametrize("family", [LOSSES[0], LOSSES[3], LOSSES[-1], GLMS[2]], ids=str)
def test_billions_do_not_drown_the_error_of_a_small_level(family, roles):
    """That error rests on the level's own few observations, however many the others have."""
    errors = []
    for factor in 1e7, 1e10:
        table = random_table(family[0], 11)
        for row in table[1:5]:
            row[1] = "d"
        for row in table[5:]:
            row[-1] = round(row[-1] * (5 + row[0]) * factor / 5)
        errors.append(
            analysis(table, f"y ~ x + g + COUNT(k) {roles}", family).covariance.errors[-1]
        )
    np.testing.assert_allclose(*errors, rtol=0.05, equal_nan=False)


def test_with_an_exposure():
    short, long = on_both(analysis, random_table("poisson", 12), "y ~ x + EXPOSURE(w)", GLMS[2])
    assert_close(short.pseudo_r_squared, long.pseudo_r_squared)
    assert_same_inference(short, long, 1e-6)
