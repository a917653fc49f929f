"""Small inputs on which other regression tools have gone wrong. Each case names its fault."""

import math

import pytest
from cases import CASES, ranges
from pytest import approx
from reference import flat

import irls_xl as xl


@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_hard_case(case):
    (x, y), expect, weights = ranges(case), case["expect"], case.get("weights")
    options = case["family"], case.get("param"), True, weights
    if "error" in expect:
        with pytest.raises(xl.CellError, match=expect["message_names"]) as raised:
            xl.IRLSCoeff(x, y, *options)
        assert raised.value.code == expect["error"]
        assert expect["message_names"] in xl.IRLSCheck(x, y)
        return

    lines = xl.IRLSReport(x, y, *options)
    terms, facts = lines[1:-9], {line[0]: line[1] for line in lines[-9:]}
    if "coef" in expect:
        right = approx(expect["coef"], rel=1e-9, abs=0)
        assert flat(xl.IRLSCoeff(x, y, *options)) == right
        assert [line[1] for line in terms] == right
        if case["family"] == "lad" and weights is None:
            assert flat(xl.LADRegCoeff(x, y)) == right
    if "se" in expect:
        assert flat(xl.WRegCoeff(x, y, weights).T) == approx(expect["coef"] + expect["se"], 1e-12)
    if "df" in expect:
        classical = xl.IRLSReport(x, y, *options, errors="classical")[1:-9]
        assert {line[3] for line in classical} == {expect["df"]}
    if "scale" in expect:
        assert facts["scale"] == approx(expect["scale"], rel=1e-9, abs=0)
    if "sum_abs" in expect:
        assert facts["objective"] == approx(expect["sum_abs"])
        assert lines[-2][:3] == ["unique minimum", "no", "one of many"]
    for _, _, error, _, _, p, *_ in terms:
        assert error > 1e-9 * abs(terms[-1][1]) or (math.isnan(error) and math.isnan(p))
