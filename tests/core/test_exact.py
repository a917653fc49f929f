"""The exact solver against HiGHS and against arithmetic in fractions."""

import tracemalloc
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from reference import enumerate_minimum, flat, highs, quantile_loss, with_ones
from tools import FILES

from benchmarks.datasets import KINDS
from irls_xl import CellError, IRLSLocation, IRLSReport, LADRegCoeff, QuantRegCoeff
from irls_xl.core.algebra.design import build_design
from irls_xl.core.algebra.grouping import GroupedColumns
from irls_xl.core.solvers.exact import settings, solver
from irls_xl.core.solvers.exact.proof import Problem, Proof
from irls_xl.core.solvers.exact.solver import merged, solve_resamples
from irls_xl.core.solvers.exact.ties import extreme_bases
from irls_xl.tables.reading import read_table

BAD_SETTINGS = {
    "PERTURBATION": 0.05,
    "MOST_REPAIRS": 2,
    "MOST_NEWTON_STEPS": 2,
    "HIGH_LEVERAGE": 2.0,
    "ROWS_PER_MISPLACED": 0.3,
    "RIDGE": 5.0,
    "RESAMPLE_BANDS": (0.1, 1),
    "MOST_INTERIOR_STEPS": 1,
    "CROWD_PER_TERM": 1,
    "CROWD_WIDTH": 0.03,
    "least_band": lambda n, m, levels: m + 2,
    "worth_a_band": lambda n, m, band_size: n > 8 * m,
    "worth_merging": lambda n, dense_columns: n % 2 == 0,
    "sample_rows_per_term": lambda n, m: 2,
}


@pytest.fixture(autouse=True, params=["tuned", "bad"])
def speed_settings(request, monkeypatch):
    """Every test runs twice. Bad guesses take the solver down all its paths of recovery."""
    if request.param == "bad":
        for name, value in BAD_SETTINGS.items():
            monkeypatch.setattr(settings, name, value)


def heavy_ties(random, n, k):
    return random.integers(0, 3, (n, k)).astype(float), random.integers(0, 3, n).astype(float)


def repeated_rows(random, n, k):
    x, y = KINDS["gaussian"](random, k + 4, k)
    rows = np.concatenate([np.arange(k + 1), random.integers(0, k + 4, n - k - 1)])
    return x[rows], y[rows]


def rare_dummies(random, n, k):
    x, y = heavy_ties(random, n, k)
    for column in range(k // 2, k):
        x[:, column] = 0
        x[random.choice(n, min(random.integers(1, 5), n - 1), replace=False), column] = 1
    return x, y


def perfect_fit(random, n, k):
    x = random.normal(size=(n, k)).round(2)
    return x, 0.3 + x @ random.normal(size=k).round(1)


def mostly_zero(random, n, k):
    return random.normal(size=(n, k)), random.lognormal(size=n) * (random.random(n) < 0.3)


ALL_KINDS = [*KINDS.values(), heavy_ties, repeated_rows, rare_dummies, perfect_fit, mostly_zero]


def draw(kind, random, n, k):
    while True:
        x, y = kind(random, max(n, 5), k)
        x, y = x[:n], y[:n]
        if np.linalg.matrix_rank(with_ones(x - x.mean(axis=0)), 1e-6) == k + 1:
            return x, y


def assert_minimal(x, y, tau, weights=None, con=True):
    coefficients = QuantRegCoeff(x, y, tau, con, weights)
    least, _ = highs(x - con * x.mean(axis=0).round(), y, tau, weights, con)
    ours = quantile_loss(x, y, coefficients, tau, weights, con)
    assert ours == approx(least, rel=1e-9, abs=1e-11 * np.abs(y).sum())


@pytest.mark.parametrize("kind", ALL_KINDS)
def test_small_problems_reach_the_highs_objective(kind):
    random = np.random.default_rng(1)
    for trial in range(40):
        k = random.integers(1, 8)
        n = k + 1 if trial < 4 else random.integers(k + 2, 120)
        x, y = draw(kind, random, n, k)
        weights = random.integers(1, 5, n) if trial % 3 == 0 else None
        assert_minimal(x, y, random.choice([0.5, 0.5, 0.25, 0.9]), weights, trial % 5 > 0)


@pytest.mark.parametrize("kind", ALL_KINDS)
def test_problems_that_use_a_band_reach_the_highs_objective(kind):
    random = np.random.default_rng(2)
    for n, k, tau in [(700, 1, 0.5), (2500, 3, 0.02), (3000, 12, 0.5), (4000, 6, 0.75)]:
        x, y = draw(kind, random, n, k)
        assert_minimal(x, y, tau, random.lognormal(size=n) if k == 6 else None)


@pytest.mark.parametrize("kind", ALL_KINDS)
def test_many_quantiles_in_any_order_are_each_minimal(kind):
    x, y = draw(kind, np.random.default_rng(11), 1500, 3)
    x -= x.mean(axis=0).round()
    taus = [0.7, 0.02, 0.5, 0.6, 0.55, 0.7, 0.65, 0.4]
    for tau, column in zip(taus, QuantRegCoeff(x, y, taus).T, strict=True):
        assert quantile_loss(x, y, column, tau) == approx(highs(x, y, tau)[0], rel=1e-9, abs=1e-9)


@pytest.mark.parametrize("seed", range(60))
def test_the_tie_rule_matches_enumeration_in_any_order_and_units(seed):
    random = np.random.default_rng(seed)
    k, con = random.integers(1, 4), seed % 6 > 0
    x, y = draw([heavy_ties, rare_dummies][seed % 2], random, random.integers(k + 2, 11), k)
    y = y * 3 + random.integers(0, 2, len(y))
    tau = [Fraction(1, 2), Fraction(1, 2), Fraction(1, 5)][seed % 3]
    expected, unique = enumerate_minimum(x, y, tau, con)
    assert flat(QuantRegCoeff(x, y, float(tau), con)) == approx(expected, abs=1e-10)
    report = {line[0]: line[1] for line in IRLSReport(x, y, "quantile", float(tau), con, nboots=2)}
    assert (report["unique minimum"] == "yes") == unique

    order, x_units, y_unit = random.permutation(len(y)), 10 ** random.uniform(-9, 9, k), 0.007
    moved = QuantRegCoeff(x[order] * x_units, y[order] * y_unit, float(tau), con)[:, 0] / y_unit
    moved[con:] *= x_units
    assert moved.tolist() == approx(expected, abs=1e-9)


@pytest.mark.parametrize("kind", [heavy_ties, rare_dummies, repeated_rows, KINDS["whole"]])
def test_row_order_and_units_do_not_change_a_large_tied_fit(kind):
    random = np.random.default_rng(3)
    for n, k in [(200, 4), (3000, 2), (5000, 9)]:
        x, y = draw(kind, random, n, k)
        order = np.argsort(y, kind="stable")
        moved = LADRegCoeff(x[order] * 0.3, y[order] * 0.3)[:, 0]
        moved[0] /= 0.3
        assert moved.tolist() == approx(flat(LADRegCoeff(x, y)), abs=1e-8)


@pytest.mark.parametrize(("n", "k", "seed"), [(300, 24, 4), (600, 30, 1), (600, 30, 2)])
def test_a_long_walk_among_the_minimisers_reaches_both_ends(n, k, seed):
    """Any fit from 1 below the plane to the plane is a lower quartile. The middle is halfway."""
    x = np.tile(np.random.default_rng(seed).integers(0, 40, (n, k)), (4, 1))
    y = x.sum(axis=1) + np.repeat([-1, 0, 0, 1], n)
    assert flat(QuantRegCoeff(x, y, 0.25)) == approx([-0.5] + [1] * k, abs=1e-9)


def crowded(random, n, k):
    """Whole slopes put a third of the rows on the fit. The last predictor is a group of `size`."""
    x, size = random.integers(0, 9, (n, k)).astype(float), random.choice([2, 8, 60, 200])
    x[:, -1] = random.permutation(n) < size
    return x, np.round(x @ random.integers(-3, 4, k) + x[:, -1] / 2 + random.normal(size=n))


@pytest.mark.parametrize("seed", range(12))
def test_a_crowd_on_the_fit_gives_the_same_answer_as_sorting_it_out(seed, monkeypatch):
    random = np.random.default_rng(seed)
    x, y = draw([crowded, crowded, mostly_zero][seed % 3], random, 3000, 6)
    tau, weights = [0.5, 0.3, 0.68, 0.8][seed % 4], random.integers(1, 2 + seed % 2, 3000)
    assert_minimal(x, y, tau, weights)
    ours = flat(QuantRegCoeff(x, y, tau, True, weights))
    monkeypatch.setattr(settings, "LEAST_CROWD", 2.0)
    assert ours == approx(flat(QuantRegCoeff(x, y, tau, True, weights)), abs=1e-9)


@pytest.mark.parametrize("tau", [0.5, 0.25])
@pytest.mark.parametrize("weighted", [False, True])
def test_merging_copies_of_rows_does_not_change_the_answer(tau, weighted, monkeypatch):
    random = np.random.default_rng(14)
    x = np.hstack([np.eye(10)[random.integers(0, 10, 2400), 1:] for _ in range(2)])
    y = random.integers(0, 4, 2400) * 1.0
    weights = random.integers(1, 4, 2400) * 1.0 if weighted else None
    assert merged(build_design(x, y, weights)).n <= 420  # 400 sets, unless rounding splits a few
    assert_minimal(x, y, tau, weights)
    ours = flat(QuantRegCoeff(x, y, tau, True, weights))
    monkeypatch.setattr(settings, "worth_merging", lambda *_: False)
    assert ours == approx(flat(QuantRegCoeff(x, y, tau, True, weights)), abs=1e-9)


def test_rows_that_differ_by_less_than_rounding_are_not_merged(monkeypatch):
    monkeypatch.setattr(settings, "worth_merging", lambda *_: True)
    x, y = np.tile([[0.0], [1.0]], (50, 1)), np.tile([0.0, 1.0], 50)
    x[10], y[20] = 1e-30, 1e-30
    design = merged(build_design(x, y))
    assert sorted(zip(design.x[:, 0], design.y, strict=True)) == [
        (0, 0),
        (0, 1e-30),
        (1e-30, 0),
        (1, 1),
    ]
    assert sorted(design.weights.total) == [1, 1, 48, 50]


def test_a_frozen_crowd_holds_the_fit_from_both_sides():
    """The edge upwards looks level, since two rows at 0 are frozen with a dual value of 0."""
    y = np.array([-1.0, 0, 0, 0, 1, 1])
    design = build_design(np.empty((6, 0)), y)
    proof = Proof(Problem(design, np.ones(6), 0.5, np.zeros(1)), np.array([1]), np.sign(y))
    assert proof.holds and proof.level.all()
    assert [y[basis[0]] for basis in extreme_bases(design, proof)] == [0, 0]


@pytest.mark.parametrize("kind", ALL_KINDS)
@pytest.mark.parametrize("layout", ["C", "F", "gaps"])
def test_the_layout_of_an_array_in_memory_does_not_matter(kind, layout):
    random = np.random.default_rng(len(layout))
    x, y = draw(kind, random, 2000, 4)
    x = np.repeat(x, 2, axis=1)[:, ::2] if layout == "gaps" else np.array(x, order=layout)
    assert_minimal(x, y, 0.5 if layout == "C" else 0.8, con=layout != "F")


def with_category(random, n, k, levels, whole=False):
    """The dummies stand between the other predictors."""
    dummies = np.eye(levels)[np.minimum(random.permutation(n) % (levels + 9), levels - 1)]
    x = np.column_stack(
        [random.normal(size=(n, k // 2)) + 1e4, dummies, random.normal(size=(n, k - k // 2))]
    )
    y = (x - x.mean(axis=0)) @ random.normal(size=k + levels) + random.standard_t(3, n)
    return x, y.round() if whole else y


@pytest.mark.parametrize(("n", "k", "levels"), [(600, 0, 20), (900, 1, 60), (5000, 3, 25)])
@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize("con", [True, False])
def test_a_large_category_is_solved_by_its_levels_with_the_same_answer(n, k, levels, whole, con):
    x, y = with_category(np.random.default_rng(n), n, k, levels, whole)
    table, model = as_table(x, y, k, levels)
    x = np.delete(x, k // 2, axis=1) if con else x
    assert isinstance(read_table(table, model, con=con).design.columns, GroupedColumns)
    for tau, weights in (0.5, None), (0.8, np.linspace(1, 2, n)):
        ours = QuantRegCoeff(table, model, tau, con, weights)
        least = highs(x - con * x.mean(axis=0).round(), y, tau, weights, con)[0]
        assert quantile_loss(x, y, ours, tau, weights, con) == approx(least, rel=1e-9)
    # Dummies are plain columns, which must apply the same tie rule.
    assert LADRegCoeff(table, model, con) == approx(LADRegCoeff(x, y, con), abs=1e-6)


@pytest.mark.parametrize("k", [0, 3])
def test_grouped_columns_solve_as_their_dummies_do(k):
    random = np.random.default_rng(k)
    n, m = 60, k + 7
    grouped = GroupedColumns(random.normal(size=(k, n)), np.arange(n) % 7, random.uniform(1, 3, 7))
    rows = grouped.rows(np.arange(n))
    weights, right_sides = random.random((2, n)), random.normal(size=(2, m))
    for ridge in 0.0, 0.1:
        for w, b, step in zip(
            weights, right_sides, grouped.solve(weights, right_sides, ridge), strict=True
        ):
            gram = rows.T * w @ rows
            assert (gram + ridge * gram.trace() / m * np.eye(m)) @ step == approx(b)
    basis = random.permutation(m) + 11
    assert grouped.edges(basis) @ rows[basis].T == approx(np.eye(m))
    with pytest.raises(np.linalg.LinAlgError):
        grouped.edges(np.flatnonzero(grouped.levels)[:m])


def as_table(x, y, k, levels):
    dummies = np.s_[k // 2 : k // 2 + levels]
    table = pd.DataFrame(np.delete(x, dummies, axis=1), columns=[f"x{j}" for j in range(k)])
    table.insert(k // 2, "level", pd.Categorical(x[:, dummies].argmax(axis=1)))
    return table.assign(y=y), "y ~ ."


def test_a_predictor_that_a_large_category_explains_is_named():
    x, y = with_category(np.random.default_rng(0), 800, 2, 30)
    with pytest.raises(CellError, match="predictor 31 is a combination"):
        LADRegCoeff(x, y)
    x[:, -1] = x[:, 2:-1] @ np.linspace(0.1, 3, 29)
    with pytest.raises(CellError, match='"x1" is a combination'):
        LADRegCoeff(*as_table(x, y, 2, 30))


def test_the_lad_location_is_the_median():
    random = np.random.default_rng(4)
    for n in [*range(1, 30), 1000, 1001, 20_000]:
        for y in random.normal(size=n), random.integers(0, 4, n):
            assert IRLSLocation(y)[0, 0] == approx(np.median(y), abs=1e-14)


@pytest.mark.parametrize("unit", [1e-200, 1e-30, 1e30, 1e200])
def test_extreme_units(unit):
    x, y = KINDS["gaussian"](np.random.default_rng(5), 900, 5)
    intercept, *slopes = highs(x, y)[1]
    assert flat(LADRegCoeff(x * unit, y * unit)) == approx([intercept * unit, *slopes], 1e-8, 0)


@pytest.mark.parametrize("n", [30, 3000])
@pytest.mark.parametrize("size", [1e9, 1e15, 1e100])
def test_how_far_an_outlier_lies_does_not_matter(n, size):
    x, y = KINDS["gaussian"](np.random.default_rng(6), n, 5)
    y[:2] = 1000
    expected = highs(x, y)[1]
    y[:2] = size
    assert flat(LADRegCoeff(x, y)) == approx(expected, rel=1e-9)


def test_a_huge_dummy_coefficient_does_not_blur_the_others():
    x, y = KINDS["gaussian"](np.random.default_rng(7), 200, 2)
    expected = highs(x[1:], y[1:])[1]
    y[0] = 1e14
    assert flat(LADRegCoeff(np.column_stack([x, np.arange(200) == 0]), y))[:3] == approx(expected)


@pytest.mark.parametrize("n", [40, 4000])
def test_a_huge_weight_pins_the_fit_and_the_light_rows_decide_the_rest(n):
    x, y = KINDS["gaussian"](np.random.default_rng(8), n, 5)
    weights = np.where(np.arange(n) == 0, 1e13, 1)
    slopes = highs(x[1:] - x[0], y[1:] - y[0], con=False)[1]
    assert flat(QuantRegCoeff(x, y, 0.5, True, weights))[1:] == approx(slopes, rel=1e-9)


def test_the_proof_rejects_a_vertex_that_is_not_the_minimum():
    y = np.array([1.0, 2, 4, 8, 16])
    problem = Problem(build_design(np.empty((5, 0)), y), np.ones(5), 0.5, np.zeros(1))

    def holds(row, forces):
        return Proof(problem, np.array([row]), np.array(forces, float)).holds

    assert holds(2, [-1, -1, 0, 1, 1])
    assert not holds(1, [-1, 0, 1, 1, 1])  # true signs that do not balance
    assert not holds(1, [-1, 0, -1, 1, 1])  # signs that balance but are not true
    assert not holds(1, [-1, 0, 0.2, 0.4, 0.4])  # true signs, but short of the weights


def test_the_proof_allows_a_row_on_the_fit_any_dual_value_up_to_its_weight():
    y = np.array([1.0, 1, 4, 8, 16])
    problem = Problem(build_design(np.empty((5, 0)), y), np.ones(5), 0.3, np.zeros(1))
    assert Proof(problem, np.array([0]), np.array([0, -0.5, 1, 1, 1])).holds
    problem = Problem(problem.design, np.ones(5), 0.5, np.zeros(1))
    assert not Proof(problem, np.array([0]), np.array([0, -2.5, 1, 1, 1])).holds


@pytest.mark.parametrize("n", [3, 1001])
def test_a_slope_of_one_part_in_a_billion_is_not_taken_for_level(n):
    y, weights = np.arange(n + 1.0), np.ones(n + 1)
    for heavy, median in (0, n // 2), (n, n // 2 + 1):
        weights[:] = 1
        weights[heavy] += 1e-9 * n
        assert QuantRegCoeff(np.ones(n + 1), y, 0.5, False, weights)[0, 0] == median


def test_the_proof_rejects_a_row_that_is_barely_on_the_wrong_side():
    y = np.array([1.0, 4 - 1e-11, 4, 8, 16])
    problem = Problem(build_design(np.empty((5, 0)), y), np.ones(5), 0.5, np.zeros(1))
    assert not Proof(problem, np.array([1]), np.array([-1.0, 0, -1, 1, 1])).holds


@pytest.mark.parametrize("kind", [KINDS["gaussian"], crowded])
@pytest.mark.parametrize("size", [1e6, 1e15, 1e40])
def test_a_wild_guess_costs_no_digits(kind, size, monkeypatch):
    monkeypatch.setattr(solver, "first_guess", lambda *_, **__: np.full(4, size))
    assert_minimal(*draw(kind, np.random.default_rng(13), 2000, 3), 0.5)


def test_a_vertex_that_fails_its_proof_is_never_returned(monkeypatch):
    def failed(*given):
        proof = Proof(*given)
        proof.holds = False
        return proof

    monkeypatch.setattr(solver, "Proof", failed)
    with pytest.raises(CellError, match="no fit could be proved"):
        LADRegCoeff([1, 2, 3, 4], [1, 3, 2, 5])


@pytest.mark.parametrize("kind", ALL_KINDS)
@pytest.mark.parametrize(("n", "tau"), [(60, 0.5), (1200, 0.75)])
def test_resamples_solved_side_by_side_are_each_minimal(kind, n, tau):
    random = np.random.default_rng(9)
    x, y = draw(kind, random, n, 3)
    x -= x.mean(axis=0).round()
    design = build_design(x, y)
    counts = random.poisson(1, (6, n)).astype(float)
    counts[:, design.leverage > 1 / 8] += 1  # keeps the columns independent
    with np.errstate(all="ignore"):
        positions = solve_resamples(design, tau, design.position(highs(x, y, tau)[1]), counts)
    for position, weights in zip(positions, counts, strict=True):
        ours = quantile_loss(x, y, design.coefficients(position), tau, weights)
        assert ours == approx(highs(x, y, tau, weights)[0], rel=1e-9, abs=1e-9)


def test_missing_codes_among_the_predictors():
    """999999999 makes some edges ten million times as long as others."""
    data = np.loadtxt(FILES / "missing-codes-no-proof.csv", delimiter=",")
    x, y = data[:, :-1], data[:, -1]
    assert quantile_loss(x, y, LADRegCoeff(x, y)) == approx(highs(x, y)[0], rel=1e-9)


@pytest.mark.parametrize("seed", [3912, 5380, 6538])
def test_a_very_long_edge_is_not_taken_for_level(seed):
    random = np.random.default_rng(seed)
    x, y = random.integers(0, 9, (10, 3)) * 1.0, random.integers(0, 9, 10) * 1.0
    x[random.random(x.shape) < 0.15] = 1e12
    y[random.random(10) < 0.2] = 1e12
    least = quantile_loss(x, y, np.array(enumerate_minimum(x, y)[0]))
    assert quantile_loss(x, y, LADRegCoeff(x, y)) == approx(least, rel=1e-9)


@pytest.mark.parametrize("seed", [11, 16, 18])
def test_a_quantile_among_missing_codes_in_y_is_that_code(seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(3000, 1))
    y = x[:, 0] + random.normal(size=3000)
    x[random.random(3000) < 0.02] = y[random.random(3000) < 0.3] = 999_999_999
    assert flat(QuantRegCoeff(x, y, 0.9)) == approx([999_999_999, 0], abs=1e-6)


def test_a_full_sheet_fits_exactly_in_under_a_gigabyte():
    x, y = KINDS["skewed"](np.random.default_rng(10), 1_048_576, 10)
    tracemalloc.start()
    coefficients = LADRegCoeff(x, y)[:, 0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak + x.nbytes + y.nbytes < 1e9

    terms = with_ones(x)
    residuals = y - terms @ coefficients
    through = np.argsort(np.abs(residuals))[:11]
    assert np.abs(residuals[through]).max() < 1e-10
    residuals[through] = 0
    assert np.abs(np.linalg.solve(terms[through].T, np.sign(residuals) @ terms)).max() <= 1


def test_a_walk_among_tied_fits_that_does_not_end_leaves_a_best_fit(monkeypatch):
    monkeypatch.setattr("irls_xl.core.solvers.exact.ties.MOST_STEPS_PER_EDGE", 0)
    assert IRLSLocation([1.0, 2, 4, 9])[0, 0] in (2, 4)


@pytest.mark.parametrize("seed", [189, 292])
def test_shares_that_add_up_to_one_in_single_precision_have_a_best_fit(seed):
    """Most rows lie on the fit, so rows that only rounding tells apart can enter the basis."""
    random = np.random.default_rng(seed)
    shares = np.eye(3)[random.integers(0, 3, 400)]
    shares[:40] = random.dirichlet([1, 1, 1], 40).astype(np.float32)
    x = np.column_stack([shares, np.eye(20)[np.arange(400) % 20, 1:], random.normal(size=(400, 4))])
    y = np.where(random.random(400) < 0.2, 18.0, 21.0)
    assert quantile_loss(x, y, LADRegCoeff(x, y)) == approx(highs(x, y)[0], rel=1e-6)
