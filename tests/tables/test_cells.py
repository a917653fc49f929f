"""The cell reader: what each kind of cell does, and what each message says."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from cell_tools import changed, fails
from pytest import approx
from reference import COLOR, EXACT, PASSES, PRICE, QUALITY, X, Y, flat

import irls_xl as xl
from irls_xl.tables.errors import COM_ERROR_BASE, ERROR_NUMBERS

ONES = [1] * 11


@pytest.mark.parametrize("blank", [None, "", "  ", "\u00a0", np.nan, pd.NA, pd.NaT])
def test_a_blank_skips_its_whole_row(blank):
    x, y = [[blank, 1], *X, [2, 2], [3, 3]], [[900], *Y, [blank], [900]]
    weights = [1, *ONES, 1, blank]
    assert flat(xl.WRegCoeff(x, y, weights, None, False)) == approx(PASSES[0][0])
    assert "11 rows used; 3 skipped for a blank or a zero weight: rows 1, 13, 14" in xl.IRLSCheck(
        x, y, True, weights
    )


def test_per_row_results_line_up_and_can_be_fed_back():
    x, y = [["a", "b"], *X[:4], [None, 1], *X[4:]], [["y"], *Y[:4], [5], *Y[4:]]
    weights = xl.LADRegWeights(x, y)
    for result in weights, xl.IRLSResiduals(x, y), xl.RegPredC(x, EXACT):
        assert np.flatnonzero(np.isnan(result[:, 0])).tolist() == [0, 5]
    assert flat(xl.WRegCoeff(x, y, weights, None, False)) == approx(PASSES[25][0], abs=1e-9)
    assert xl.IRLSTrace(x, y, None, None, None, None, 1)[6] == ["weight 6", "", ""]


def test_a_title_empty_rows_and_headings_above_whole_columns():
    empty = [[None, None]]
    x = [["Survey", None], *empty, [" Color ", "Quality"], *empty, *X, *empty * 50]
    y = [None, None, "Price", None, *PRICE, *[None] * 50]
    assert flat(xl.LADRegCoeff(x, y)) == approx(EXACT)
    assert xl.IRLSCheck(x, y) == "OK: 11 rows used; row 3 holds the headings (Color, Quality)."


def test_a_row_that_mixes_text_and_numbers_is_no_heading():
    fails("#VALUE!", 'row 1 of y holds the text "Price"', xl.LADRegCoeff, X, ["Price", *PRICE[1:]])


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        (dt.datetime(2024, 3, 1, 18, tzinfo=dt.UTC), 45352.75),
        (dt.date(2024, 3, 1), 45352),
        (pd.Timestamp("2024-03-01"), 45352),
        (np.datetime64("2024-03-01"), 45352),
        (dt.time(6), 0.25),
        (Decimal("0.00013"), 0.00013),
        (True, 1),
        (np.False_, 0),
        (" -1.5E+2 ", -150),
        (".5", 0.5),
    ],
)
def test_cells_that_are_numbers(cell, value):
    assert xl.RegPredC([[cell]], [1]) == value
    assert xl.RegPredC(cell, [1]) == value


@pytest.mark.parametrize("text", ["?", "-", "1,5", "1,000", "1_0", "...", "inf", "5%", "0x10", "٣"])
def test_other_text_names_its_cell(text):
    fails("#VALUE!", "row 3, column 2 of x", xl.LADRegCoeff, changed(X, 2, 1, text), Y)
    fails("#VALUE!", "row 3, column 2 of x", xl.LADRegCoeff, np.array(changed(X, 2, 1, text)), Y)


@pytest.mark.parametrize("code", ERROR_NUMBERS)
def test_an_error_cell_comes_back(code):
    for cell in code, COM_ERROR_BASE + ERROR_NUMBERS[code], xl.CellError(code):
        fails(code, "row 5 of y", xl.LADRegCoeff, X, changed(Y, 4, 0, cell))
        fails(code, "row 1, column 1 of x", xl.LADRegCoeff, [[cell, "b"], *X], [["y"], *Y])
        fails(code, "of the weights", xl.WRegCoeff, X, Y, [cell, *ONES[1:]])
        fails(code, "con holds", xl.LADRegCoeff, X, Y, cell)


def test_every_shape_of_input():
    frame = pd.DataFrame({"Color": COLOR, "Quality": pd.array(QUALITY, "Int64")})
    masked = np.ma.masked_equal([*PRICE, -1], -1)
    for x, y in [
        ([COLOR, QUALITY], [PRICE]),
        (np.array(X, np.float32), np.array(PRICE)),
        (tuple(map(tuple, X)), [PRICE]),
        (frame, pd.Series(PRICE)),
        ([*X, [1, 1]], masked),
    ]:
        assert flat(xl.LADRegCoeff(x, y)) == approx(EXACT)


def test_headings_and_bad_cells_in_rows_that_run_across():
    x, y = [["Color", *COLOR], ["Quality", *QUALITY]], [["Price", *PRICE]]
    assert [line[0] for line in xl.IRLSReport(x, y)[1:4]] == ["Intercept", "Color", "Quality"]
    fails("#VALUE!", "row 2, column 5 of x", xl.LADRegCoeff, changed(x, 1, 4, "?"), y)


@pytest.mark.parametrize(
    ("code", "message", "function", "arguments"),
    [
        ("#VALUE!", "x has 11 rows but y has 10", xl.LADRegCoeff, (X, Y[1:])),
        ("#VALUE!", "10 weights but 11 rows", xl.WRegCoeff, (X, Y, ONES[1:])),
        ("#VALUE!", "one column or one row", xl.LADRegCoeff, (X, X)),
        ("#VALUE!", "same length", xl.LADRegCoeff, ([[1, 2], [3], [4, 5, 6]], [1, 2, 3])),
        ("#VALUE!", "Ry is empty", xl.LADRegCoeff, (X, None)),
        ("#NUM!", "row 2 of the weights is negative", xl.WRegCoeff, (X, Y, [1, -1, *ONES[2:]])),
        ("#NUM!", "row 1 of y is infinite", xl.LADRegCoeff, (X, [np.inf, *PRICE[1:]])),
        ("#NUM!", "0 usable rows, 3 coefficients", xl.WRegCoeff, (X, Y, [0] * 11)),
        ("#NUM!", "0 usable rows", xl.LADRegCoeff, ([], [])),
        ("#NUM!", "iter must be .* 0 to 10,000", xl.LADRegCoeff, (X, Y, True, 10_001)),
        ("#NUM!", "iter must be a whole", xl.LADRegCoeff, (X, Y, True, 2.5)),
        ("#VALUE!", "iter must be a number", xl.LADRegCoeff, (X, Y, True, "many")),
        ("#VALUE!", "con must be TRUE or FALSE", xl.LADRegCoeff, (X, Y, "no")),
        ("#VALUE!", "con must be one value", xl.LADRegCoeff, (X, Y, ONES)),
        ("#NUM!", "nboots .* 100,000", xl.LADRegCoeffSE, (X, Y, True, None, 100_001)),
        ("#NUM!", "p must be from 1 to 2", xl.LpRegCoeff, (X, Y, True, 0.5)),
        ("#NUM!", "tau must be above 0 and below 1", xl.QuantRegCoeff, (X, Y, [0.5, 1])),
        ("#VALUE!", "row 2 of tau is blank", xl.QuantRegCoeff, (X, Y, [0.5, None])),
        ("#VALUE!", "one of lad, quantile, .*hubert", xl.IRLSCoeff, (X, Y, "hubert")),
        ("#VALUE!", "lad has no param", xl.IRLSCoeff, (X, Y, "lad", 0.75)),
        ("#NUM!", "sigma must be above 0", xl.IRLSLocation, (Y, "t", None, 0)),
        ("#VALUE!", "need 3 coefficients", xl.RegPredC, (X, [1, 2, 3, 4])),
        ("#VALUE!", "row 2 of the coefficients is blank", xl.RegPredC, (X, [1, None, 3])),
        ("#VALUE!", 'x holds the text "abc"', xl.RegPredC, ("abc", [1, 2])),
    ],
)
def test_bad_input_names_its_cause(code, message, function, arguments):
    fails(code, message, function, *arguments)


def test_a_dependent_predictor_is_named():
    x = [["a", "b", "sum"], *([a * 0.1, b + 1e6, a * 0.1 + b + 1e6] for a, b in X)]
    fails("#NUM!", r'predictor 3 \("sum"\) is a combination', xl.LADRegCoeff, x, [["y"], *Y])
    fails("#NUM!", "predictor 2 is 4 in every", xl.LADRegCoeff, [[a, 4] for a in COLOR], Y)
    fails("#NUM!", "predictor 1", xl.LADRegCoeff, [0.3, 0.1 + 0.2] * 3, range(6))


@pytest.mark.parametrize(
    ("shape", "message"),
    [((1_048_577, 1), "1,048,576"), ((300, 257), "256"), ((1_000_000, 51), "50,000,000")],
)
def test_input_past_a_limit_is_refused(shape, message):
    fails("#NUM!", message, xl.LADRegCoeff, np.broadcast_to(1.0, shape), np.ones(shape[0]))
    fails("#NUM!", message, xl.LADRegCoeff, [[1.0] * shape[1]] * shape[0], np.ones(shape[0]))


def test_a_result_larger_than_a_sheet_is_refused():
    x = np.arange(1_048_576.0)
    fails("#NUM!", "the result has", xl.IRLSTrace, x, x)


def test_empty_options_take_their_defaults_and_any_other_number_is_true():
    for con in None, "", [[None]], np.nan, -2, "true":
        assert flat(xl.LADRegCoeff(X, Y, con, [[25.0]])) == approx(PASSES[25][0])
    assert flat(xl.LADRegCoeff(X, Y, iter=25)) == approx(PASSES[25][0])


def test_one_blank_cell_is_no_weights_but_is_a_row_to_predict_for():
    assert flat(xl.IRLSCoeff(X, Y, None, None, None, [[None]])) == approx(EXACT)
    assert np.isnan([xl.RegPredC(None, [1, 2]), xl.IRLSWeight("")]).all()


def test_a_failed_formula_in_place_of_a_range_passes_its_error_on():
    fails("#REF!", "the weights holds", xl.WRegCoeff, X, Y, "#REF!")


def test_only_the_ratios_of_the_weights_matter():
    for size in 1e-310, 1e308:
        assert flat(xl.QuantRegCoeff(X, Y, 0.5, True, [size] * 11)) == approx(EXACT)


def test_predictions_from_every_shape_of_coefficients():
    for coefficients in [1, 2, 3], [[1, 2, 3]], [[1, "#NUM!"], [2, 9], [3, 9]]:
        assert xl.RegPredC([[10, 100], [1, 1]], coefficients).tolist() == [[321], [6]]
        assert xl.RegPredCC([[10], [100]], coefficients) == 321
    assert xl.RegPredC([[10, 100]], [2, 3]) == 320
    assert xl.RegPredC([[10], [100]], [2, 3]).tolist() == [[32], [302]]


def test_the_last_error_can_be_asked_for():
    fails("#NUM!", "iter", xl.LADRegCoeff, X, Y, True, -1)
    fails("#VALUE!", "family", xl.IRLSCoeff, X, Y, "?")
    assert xl.IRLSLastError().startswith("#VALUE! family must be")
    assert xl.IRLSLastError("#NUM!").startswith("#NUM! iter must be")


def test_the_callers_arrays_are_left_alone():
    x, y = np.array(X), np.array(Y)
    x.flags.writeable = y.flags.writeable = False
    assert xl.IRLSReport(x, y, "t", None, True, y)[1][0] == "Intercept"
