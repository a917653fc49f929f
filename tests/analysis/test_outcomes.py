"""The family that y suggests, successes out of trials, and small tables of counts."""

import numpy as np
import pandas as pd
import pytest
from cell_tools import fails
from pytest import approx

import irls_xl as xl
from irls_xl.analysis.analysis import Settings, analyse
from irls_xl.sheet.arguments import Arguments

X = [1, 2, 3, 4, 5, 6]
SMALL = pd.DataFrame({"x": X, "n": [40, 50, 45, 60, 55, 50], "k": [4, 15, 6, 30, 20, 35]})
SMALL["share"], SMALL["even"] = SMALL.k / SMALL.n, [5, 9, 11, 19, 23, 26]


def table_and_family(Rx, Ry, family, param=None, **others):
    return Arguments(Rx, Ry, family=family, param=param, **others).table_and_family()


def analysis(*arguments, **options):
    table, family = table_and_family(*arguments, **options)
    return analyse(table, Settings(family))


@pytest.mark.parametrize(
    ("y", "family"),
    [
        ([1, 2, 2, 1, 2, 1], "binomial"),
        ([0, 0, 0, 0, 0, 1], "binomial"),
        ([0, 5, 0, 0, 5, 0], "binomial"),
        ([7, 7, 7, 7, 7, 90], "lad"),
        ([0, 0, 0, 1, 2, 3.5], "poisson"),
        ([0, 0, 1, 1, 2, 3], "lad"),
        ([0, 0, 0, 1, 2, -3], "lad"),
        ([0] * 6, "lad"),
    ],
)
def test_an_empty_family_suits_y(y, family):
    for Rx, Ry in [(X, y), (pd.DataFrame({"x": X, "y": y}), "y ~ x")]:
        assert table_and_family(Rx, Ry, None)[1].name == family


def test_zeros_are_counted_by_observation_and_a_function_of_y_keeps_lad():
    frame = pd.DataFrame(
        {"x": X, "y": [0, 1, 2, 3, 4, 5], "n": [5, 1, 1, 1, 1, 1], "z": [1, 10] * 3}
    )
    assert table_and_family(frame, "y ~ x + COUNT(n)", None)[1].name == "poisson"
    assert table_and_family(frame, "LOG10(z) ~ x", None)[1].name == "lad"


def test_two_numbers_stay_as_they_are_where_they_are_no_outcomes():
    for y, family in [([0.2, 0.4] * 3, "binomial"), ([1, 2] * 3, "ols")]:
        assert table_and_family(X, y, family)[0].y.tolist() == y


def test_cat_names_the_base():
    frame = pd.DataFrame({"x": X, "y": [1, 2, 2, 1, 2, 2]})
    table = table_and_family(frame, "CAT(y, 2) ~ x", None)[0]
    assert (table.y.tolist(), table.outcomes) == ([1, 0, 0, 1, 0, 0], ("2", "1"))
    fails("#VALUE!", 'no value "3"', table_and_family, frame, "CAT(y, 3) ~ x", None)
    fails("#VALUE!", '"x" has 6', table_and_family, frame, "CAT(x) ~ y", None)
    fails("#VALUE!", "needs the family binomial", table_and_family, frame, "CAT(y) ~ x", "ols")


@pytest.mark.parametrize(
    ("model", "weights"),
    [("k ~ x + EXPOSURE(n)", None), ("share ~ x + COUNT(n)", None), ("share ~ x", "n")],
)
def test_few_shares_get_the_errors_of_r_s_quasibinomial(model, weights):
    found = analysis(SMALL, model, "binomial", Rw=weights)
    assert found.fit.coefficients == approx([-2.3667576, 0.47792386])
    assert found.covariance.errors == approx([0.74823612, 0.17563081], rel=1e-5)
    p_values = [term.p for term in found.estimates(0.05)]
    assert p_values == approx([0.034082001, 0.052922089], rel=1e-4)


def test_few_counts_get_quasipoisson_errors_but_never_less_than_poisson_s():
    spread_out = analysis(SMALL, "k ~ x + EXPOSURE(n)", None)
    assert spread_out.covariance.errors == approx([0.48980917, 0.10571863], rel=1e-4)
    even = analysis(SMALL, "even ~ x + EXPOSURE(n)", None)
    assert even.covariance.errors == approx([0.3130235, 0.068157459], rel=1e-4)


def test_amounts_and_longer_tables_keep_the_sandwich():
    counts = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8]
    for y, name in [(counts[:11], "quasi-likelihood"), (counts, "hc3"), ([*SMALL.share], "hc3")]:
        assert analysis([*range(len(y))], y, "poisson").covariance.name[0] == name


def test_impossible_successes_are_refused():
    fails("#NUM!", 'from 0 to "k"', xl.IRLSCoeff, SMALL, "n ~ x + EXPOSURE(k)", "binomial")
    fails("#NUM!", "write COUNT", xl.IRLSCoeff, SMALL, "share ~ x + EXPOSURE(n)", "binomial")


def test_a_number_that_repeats_a_category_is_named_wherever_it_stands():
    frame = pd.DataFrame({"g": [*"aabbcc"] * 2, "size": [1, 1, 5, 5, 7, 7] * 2, "y": np.arange(12)})
    for model in "y ~ size + g", "y ~ g + size":
        fails("#NUM!", '"size" is a combination', xl.IRLSCoeff, frame, model)
