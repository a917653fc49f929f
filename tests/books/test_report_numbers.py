"""What a written report shows. Its charts are read through their own references to its cells."""

import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx
from report_tools import page_of, report, table_of
from tools import DOCS

import irls_xl as xl

CARS = pd.read_csv(DOCS / "cars93.csv")
CLASSICAL = "--family", "ols", "--errors", "classical"


def report_on(folder, table, model, *options):
    table.to_csv(folder / "in.csv", index=False)
    return report(folder, folder / "in.csv", "--model", model, *options)


def cells(book, reference):
    sheet, _, place = reference.replace("$", "").rpartition("!")
    left, top, right, bottom = openpyxl.utils.range_boundaries(place)
    rows = book[sheet.strip("'")].iter_rows(top, bottom, left, right, values_only=True)
    return np.array([cell for [cell] in rows])


def charts_of(book, kind):
    return [chart for chart in book["Report"]._charts if chart.tagname == kind]


def with_ends(book, values, error_bars):
    minus, plus = (cells(book, side.numRef.f) for side in (error_bars.minus, error_bars.plus))
    return np.column_stack([values, values - minus, values + plus])


def bars_in(book):
    """The label of each bar, and a line of its length and the two ends of its error bar."""
    [chart] = charts_of(book, "barChart")
    [bars] = chart.series
    labels = cells(book, (bars.cat.strRef or bars.cat.numRef).f).tolist()
    return labels, with_ends(book, cells(book, bars.val.numRef.f), bars.errBars)


def series_in(book, name, place=0):
    """x and y of a scatter chart's series of this name, and the ends of any error bars."""
    chart = charts_of(book, "scatterChart")[place]
    [series] = [each for each in chart.series if cells(book, each.tx.strRef.f)[0] == name]
    x, y = cells(book, series.xVal.numRef.f), cells(book, series.yVal.numRef.f)
    return x, with_ends(book, y, series.errBars) if series.errBars else y


def estimates(theirs, steps):
    lines = pd.concat([theirs.params, theirs.conf_int()], axis=1)
    return lines.loc[list(steps)].to_numpy() * np.c_[list(steps.values())]


def low_to_high(column):
    return np.ptp(np.quantile(column, [0.1, 0.9], method="inverted_cdf"))


@pytest.mark.parametrize(
    ("y", "theirs"),
    [("Price", "Price"), ("LN(Price)", "np.log(Price)"), ("LOG10(Price)", "np.log(Price)")],
)
def test_the_bars_are_the_effects_with_their_intervals_and_the_largest_is_first(
    tmp_path, y, theirs
):
    labels, bars = bars_in(report_on(tmp_path, CARS, f"{y} ~ Origin + Weight", *CLASSICAL))
    theirs = smf.ols(f"{theirs} ~ Weight + I(1 * (Origin == 'USA'))", CARS).fit()
    assert ["Weight" in labels[0], "non-USA → USA" in labels[1]] == [True, True]
    steps = {"Weight": low_to_high(CARS.Weight), theirs.params.index[2]: 1}
    assert bars == approx(estimates(theirs, steps))


def test_a_yes_no_outcome_has_chances_on_the_page_and_odds_ratios_behind_it(tmp_path):
    pima = pd.read_csv(DOCS / "pima.csv")
    book = report_on(tmp_path, pima, "Diabetes ~ Glucose + BMI")
    theirs = smf.glm("Diabetes ~ Glucose + BMI", pima, family=sm.families.Binomial()).fit()

    def chance(**values):
        return theirs.predict(pima.assign(**values)).mean()

    low, high = np.quantile(pima.Glucose, [0.1, 0.9], method="inverted_cdf")
    assert bars_in(book)[1][0, 0] == approx(chance(Glucose=high) - chance(Glucose=low))
    x, line = series_in(book, "Fit")
    assert line == approx([chance(Glucose=value) for value in x])
    assert f"from {chance(Glucose=low):.0%} to {chance(Glucose=high):.0%}" in page_of(book)
    assert "odds" not in page_of(book)
    ratios = table_of(book["Statistics"], "term")["odds ratio"]
    assert ratios.tolist() == approx(np.exp(theirs.params).tolist())


@pytest.mark.parametrize(("y", "family"), [("y", "ols"), ("LN(y)", "ols"), ("y", "poisson")])
def test_no_effect_is_a_bar_of_no_length(tmp_path, y, family):
    table = pd.DataFrame({"g": np.repeat(["a", "b", "c"], 20), "y": np.tile(np.arange(1, 21), 3)})
    _, bars = bars_in(report_on(tmp_path, table, f"{y} ~ g", "--family", family))
    assert bars[:, 0] == approx([0], abs=1e-6)
    assert (bars[:, 1] < 0).all()
    assert (bars[:, 2] > 0).all()


def test_the_line_and_its_band_are_the_fit_with_its_interval(tmp_path):
    book = report_on(tmp_path, CARS, "LN(Price) ~ Weight + Horsepower", *CLASSICAL)
    theirs = smf.ols("np.log(Price) ~ Weight + Horsepower", CARS).fit()
    x, line = series_in(book, "Fit")
    rows = pd.DataFrame({"Horsepower": x, "Weight": CARS.Weight.mean()})
    expected = np.exp(theirs.get_prediction(rows).summary_frame())
    assert (x.min(), x.max()) == (CARS.Horsepower.min(), CARS.Horsepower.max())
    assert line == approx(expected["mean"].to_numpy())
    assert series_in(book, "Lower")[1] == approx(expected["mean_ci_lower"].to_numpy())
    assert series_in(book, "Upper")[1] == approx(expected["mean_ci_upper"].to_numpy())


def test_the_marks_of_levels_have_the_ranges_of_the_fit(tmp_path):
    x, marks = series_in(report_on(tmp_path, CARS, "LN(Price) ~ Type", *CLASSICAL), "Fit")
    fit = smf.ols("np.log(Price) ~ Type", CARS).fit()
    theirs = fit.get_prediction(pd.DataFrame({"Type": sorted(set(CARS.Type))})).summary_frame()
    assert x.tolist() == [1, 2, 3, 4, 5, 6]
    assert marks == approx(np.exp(theirs[["mean", "mean_ci_lower", "mean_ci_upper"]].to_numpy()))


@pytest.mark.parametrize(
    ("y", "apply", "undo"), [("Price", np.array, np.array), ("LN(Price)", np.log, np.exp)]
)
def test_the_dots_are_partial_residuals_beside_actual_against_fitted(tmp_path, y, apply, undo):
    model = f"{y} ~ Weight + Horsepower"
    book = report_on(tmp_path, CARS, model, *CLASSICAL)
    theirs = sm.OLS(apply(CARS.Price), sm.add_constant(CARS[["Weight", "Horsepower"]])).fit()
    adjusted = undo(apply(CARS.Price) - theirs.params.Weight * (CARS.Weight - CARS.Weight.mean()))
    usual = CARS.index.drop(xl.fit(CARS, model).outliers.index)
    assert np.array(series_in(book, "Rows")) == approx(
        np.array([CARS.Horsepower, adjusted])[:, usual]
    )
    expected = np.array([undo(theirs.fittedvalues), CARS.Price])[:, usual]
    assert np.array(series_in(book, "Rows", place=1)) == approx(expected)


def test_the_dots_of_a_yes_no_outcome_are_the_shares_of_their_levels(tmp_path):
    book = report_on(tmp_path, CARS, "Origin ~ DriveTrain")
    shares = (CARS.Origin == "USA").groupby(CARS.DriveTrain).mean()
    assert series_in(book, "Rows")[1] == approx(shares.to_numpy())


def test_the_names_of_outliers_do_not_print_over_each_other():
    x = np.arange(60.0)
    y = x + np.random.default_rng(0).normal(size=60)
    y[[10, 11, 12, 58]] = 200, 201, 202, -100
    figure = xl.fit({"x": x, "y": y}, "y ~ x").plot()
    figure.draw_without_rendering()
    first, second = (text.get_window_extent() for text in figure.axes[0].texts)
    assert not first.overlaps(second)
    assert -50 < figure.axes[0].get_ylim()[0] < figure.axes[0].get_ylim()[1] < 100
    assert max(first.x1, second.x1) < figure.axes[0].get_window_extent().x1


def test_the_dots_are_the_rows_and_the_predictions_have_their_ranges(tmp_path):
    new = pd.DataFrame({"Horsepower": [100, 200]})
    new.to_csv(tmp_path / "new.csv", index=False)
    book = report_on(tmp_path, CARS, "LN(Price) ~ Horsepower", "--predict", tmp_path / "new.csv")
    fit = xl.fit(CARS, "LN(Price) ~ Horsepower")
    theirs = fit.predict(new, 0.95)[["predicted", "lower", "upper"]]
    x, drawn = series_in(book, "Prediction")
    assert (x.tolist(), drawn) == ([100, 200], approx(theirs.to_numpy()))
    listed = table_of(book["Predictions"], "row")[theirs.columns]
    assert listed.to_numpy(float) == approx(theirs.to_numpy())
    usual = CARS.drop(fit.outliers.index)[["Horsepower", "Price"]]
    assert np.column_stack(series_in(book, "Rows")) == approx(usual.to_numpy())


@pytest.mark.parametrize(
    ("y", "apply", "undo"), [("Price", np.array, np.array), ("LN(Price)", np.log, np.exp)]
)
def test_the_sheets_hold_the_fit_and_each_row_less_its_fitted_value(tmp_path, y, apply, undo):
    book = report_on(tmp_path, CARS, f"{y} ~ Horsepower", *CLASSICAL)
    theirs = sm.OLS(apply(CARS.Price), sm.add_constant(CARS.Horsepower)).fit()
    statistics = table_of(book["Statistics"], "term")
    columns = theirs.params, theirs.bse, theirs.tvalues, theirs.pvalues, theirs.conf_int()
    shown = statistics[["coeff", "std err", "t stat", "p-value", "lower", "upper"]]
    assert shown.to_numpy(float) == approx(np.column_stack(columns))

    rows = table_of(book["Rows"], "row")
    fitted = undo(theirs.fittedvalues)
    assert rows.fitted.tolist() == approx(fitted.tolist())
    assert rows.residual.tolist() == approx((CARS.Price - fitted).tolist())
    scores = xl.IRLSResiduals(CARS, f"{y} ~ Horsepower", "ols")[-len(CARS) :, 2]
    assert rows.standardised.tolist() == approx(scores.tolist())
    assert rows.residual[60] > 0 < rows.standardised[60]  # the dearest car


def test_the_plot_has_the_bars_of_the_workbook(tmp_path):
    _, bars = bars_in(report_on(tmp_path, CARS, "LN(Price) ~ Weight + Origin"))
    axes = xl.fit(CARS, "LN(Price) ~ Weight + Origin").plot().axes[2]
    assert [bar.get_width() for bar in axes.patches] == approx(bars[:, 0].tolist())
    assert np.array(axes.collections[0].get_segments())[:, :, 0] == approx(bars[:, 1:])


START, END = "Department of Clinical Research and Development", "at the main site in the north"


@pytest.mark.parametrize("end", ["", END])
@pytest.mark.parametrize("model", ["y ~ Unit", "y ~ x + Unit"])
def test_long_levels_can_be_told_apart_everywhere(tmp_path, model, end):
    levels = [f"{START} {word} {end}".strip() for word in ("One", "Six", "Ten")]
    random = np.random.default_rng(0)
    table = pd.DataFrame({"Unit": np.resize(levels, 60), "x": random.normal(size=60)})
    table["y"] = np.resize([0, 5, 9], 60) + random.normal(size=60)
    book = report_on(tmp_path, table, model)
    assert all(level in page_of(book) for level in levels)

    fit_axes, _, bar_axes = xl.fit(table, model).plot().axes
    names = fit_axes.get_xticklabels()
    assert len({name.get_text() for name in names[:3]}) == 3
    for labels in bars_in(book)[0], [label.get_text() for label in bar_axes.get_yticklabels()]:
        words = [re.findall("One|Six|Ten", label) for label in labels[:2]]
        assert words == [["One", "Ten"], ["One", "Six"]]


def test_a_remark_tells_long_levels_apart():
    table = CARS.assign(Type=[f"{START} One", f"{START} Two", *CARS.Type[2:]])
    remarks = [remark for remark in xl.fit(table, "Price ~ Type").remarks if START[:8] in remark]
    assert remarks
    assert all("One" in remark and "Two" in remark for remark in remarks)


X = np.arange(600.0)
DAYS = pd.date_range("2020-01-01", periods=len(X))
EXTREMES = {
    "separation on a curve": ({"x": X, "y": 1 * (X > 300)}, "y ~ x + x^2 + x^3"),
    "separation by a date": ({"x": DAYS[:100], "y": 1 * (X[:100] > 50)}, "y ~ x"),
    "one count": ({"x": DAYS[:100], "y": 500 * (X[:100] > 98)}, "y ~ x", "--family", "poisson"),
    "vast": ({"x": X[:4], "y": [1e-150, 1e100, 1e-90, 1e140]}, "LN(y) ~ x", "--family", "ols"),
    "vaster": ({"x": X[:5], "y": [2, 1e99, 3, 1e140, 5]}, "LN(LN(y)) ~ x", "--family", "ols"),
    "no noise": ({"x": X[:20], "y": 2 * X[:20]}, "y ~ x"),
    "no spare row": ({"x": X[:2], "y": X[1:3]}, "SQRT(y) ~ x"),
    "a far forecast": ({"x": DAYS[:30], "y": 2 ** (X[:30] + X[:30] % 3)}, "LN(y) ~ x"),
}


@pytest.mark.parametrize("case", EXTREMES)
def test_nothing_is_shown_as_inf_or_nan(tmp_path, capsys, case):
    columns, *options = EXTREMES[case]
    table = pd.DataFrame(columns)
    if "forecast" in case:
        (tmp_path / "new.csv").write_text("x\n2020-02-01\n2022-10-01\n2030-01-01\n")
        options += ["--predict", tmp_path / "new.csv"]
    report_on(tmp_path, table, *options, "--plot", tmp_path / "out.svg")
    with zipfile.ZipFile(tmp_path / "out.xlsx") as archive:
        parts = [archive.read(name).decode() for name in archive.namelist()]
    for text in capsys.readouterr().out, (tmp_path / "out.svg").read_text("utf-8"), *parts:
        assert not re.findall(r"(?i).{0,40}\b(?:inf|nan)\b.{0,20}", text)


@pytest.mark.parametrize("zones", [("-05:00", "+01:00"), ("-03:30", "-02:30"), ("EST", "CET")])
def test_times_in_zones_west_of_greenwich_keep_their_true_distances(tmp_path, zones):
    hours = np.arange(12) * 7
    offsets = [{"EST": "-05:00", "CET": "+01:00"}.get(zone, zone) for zone in zones]
    moments = pd.Timestamp("2026-01-05", tz="UTC") + pd.to_timedelta(hours, "h")
    times = [
        f"{moment.tz_convert(offsets[i % 2]):%Y-%m-%d %H:%M} {zones[i % 2]}"
        for i, moment in enumerate(moments)
    ]
    book = report_on(tmp_path, pd.DataFrame({"At": times, "Hours": hours}), "Hours ~ At")
    assert table_of(book["Statistics"], "term").coeff["At"] == approx(24)
    assert table_of(book["Rows"], "row").residual.tolist() == approx([0] * 12, abs=1e-6)
