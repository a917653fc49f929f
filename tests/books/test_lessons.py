"""Every "Try it" of the course, carried out in Calc, and the accidents that readers have."""

import numpy as np
import pytest
import statsmodels.api as sm
from openpyxl.formula.translate import Translator
from openpyxl.utils import rows_from_range
from pytest import approx
from reference import EXACT, LEAST_SUM, X, Y, enumerate_minimum, flat, highs, with_ones
from scipy import optimize, stats
from statsmodels.robust.norms import HuberT, TukeyBiweight
from workbook_tools import CLASSIC, Reader, answer_to

import irls_xl as xl
from irls_xl.books.course.editions import LESSONS
from irls_xl.books.kit.area import at

TABLES = {
    "One pass by hand": ("A4:B14", "K17:K18"),
    "Watch the line": ("A4:B14", "F17:F19"),
    CLASSIC: ("A3:C14", "AD16:AD18"),
    "One outlier": ("A4:B14", "E5:F6"),
    "Huber and bisquare": ("A4:B14", "E19:E20"),
    "Logistic regression": ("A4:B14", "G17:G18"),
}
LIKELIHOOD = "From likelihood to weights"


@pytest.fixture(scope="module", params=[False, True], ids=["no add-in", "add-in"])
def reader(request, calc, tmp_path_factory):
    return Reader(calc, tmp_path_factory.mktemp("course"), request.param)


def points_of(reader, address="A5:B14"):
    return np.array(reader.rows(address)).T


def least_squares(x, y):
    return sm.OLS(y, with_ones(x)).fit().params


def assert_answer_gives(reader, *numbers, form=".2f"):
    for number in numbers:
        assert format(number, form) in answer_to(reader, reader.sheet)


def test_the_contents_fill_90_minutes_and_every_try_it_has_an_answer(reader):
    names, minutes = zip(*reader.go_to("Start here").rows("A4:B11"), strict=True)
    assert sum(minutes) == 90
    assert list(names) == [lesson.name for lesson in LESSONS][:8]
    for lesson in LESSONS:
        if "Try it:" in str(reader.cell(f"{lesson.name}!A2")):
            assert answer_to(reader, lesson.name)


def test_one_pass_by_hand(reader):
    x, y = points_of(reader.go_to("One pass by hand"))
    old = sm.OLS(y, with_ones(x)).fit()
    new = sm.WLS(y, with_ones(x), 1 / np.abs(old.resid)).fit()
    assert reader.cells("E5:E14") == approx(np.abs(old.resid)) == reader.cells("G5:G14")
    assert reader.cells("K17:K18") == approx(new.params)
    sums = np.abs([old.resid, new.resid]).sum(axis=1)
    assert [reader.cell("E15"), reader.cell("L15")] == approx(sums)
    assert_answer_gives(reader, 1 / -old.resid[-1], old.params[1], new.params[1], *sums)
    assert reader.cell("D19") == ""
    reader.paste("B5:B14", [[2 * value] for value in x])
    assert "A residual is 0" in reader.cell("D19")


def test_watch_the_line_pass_by_pass(reader):
    x, y = points_of(reader.go_to("Watch the line"))
    weights = np.ones(10)
    for number in range(11):
        reader.type("E3", number)
        fit = sm.WLS(y, with_ones(x), weights).fit()
        total = np.abs(fit.resid).sum()
        assert reader.cells("E5:E14") == approx(weights, rel=1e-5)
        assert reader.cells("F5:F14") == approx(fit.resid, abs=1e-7)
        assert reader.cells("F17:F19") == approx([*fit.params, total])
        if number in (0, 10):
            assert_answer_gives(reader, fit.params[1], total)
        weights = 1 / np.maximum(np.abs(fit.resid), 1e-6)
    reader.type("E3", 25)
    on_the_line = np.flatnonzero(np.abs(y - with_ones(x) @ highs(x, y)[1]) < 1e-9)
    assert sorted(np.argsort(reader.cells("E5:E14"))[-2:]) == list(on_the_line)
    assert "Points {} and {} grow".format(*on_the_line + 1) in answer_to(reader, reader.sheet)


def test_a_wild_price_moves_pass_0_but_not_pass_25(reader):
    reader.go_to(CLASSIC).type("C4", 650)
    assert reader.cells("E16:E18") == approx(least_squares(X, [650, *flat(Y[1:])]))
    assert reader.cells("AD16:AD18") == approx(EXACT, abs=0.005)
    assert reader.cells("E22:E24") == approx(EXACT)
    assert_answer_gives(reader, reader.cell("E16"), *EXACT)
    assert reader.cell("M22") == "Pass 25 has reached the exact fit."
    reader.type("C10", 50)
    exact, last = highs(X, reader.cells("C4:C14"))[1], np.array(reader.cells("AD16:AD18"))
    assert_answer_gives(reader, last[0], exact[0])
    typical = np.abs(reader.cells("C4:C14") - with_ones(X) @ exact).mean()
    apart = np.abs(with_ones(X) @ (last - exact)).max()
    assert f"differ by up to {apart / typical:.1%}" in reader.cell("M22")


def test_the_classic_sheet_has_a_fit_without_an_intercept(reader):
    assert reader.go_to(CLASSIC).cells("AE22:AE23") == approx([77 / 16, 187 / 48])
    reader.type("C5", 90)
    y = reader.cells("C4:C14")
    assert reader.cells("AE22:AE23") == approx(highs(X, y, con=False)[1])
    if reader.add_in:
        assert 1 / np.array(reader.cells("AE4:AE14")) == approx(
            1 / np.array(reader.cells("AD4:AD14")), abs=1e-7
        )


def test_lad_moves_only_when_the_outlier_changes_sides(reader):
    before = reader.go_to("One outlier").cells("F5:F6")
    for value in 100, 1000, 0:
        reader.type("B13", value)
        x, y = points_of(reader)
        assert reader.cells("E5:E6") == approx(least_squares(x, y))
        exact, _ = enumerate_minimum(x, np.round(10 * y))
        assert reader.cells("F5:F6") == approx(np.array(exact) / 10)
        assert (reader.cells("F5:F6") == approx(before)) == (value > 0)


@pytest.mark.parametrize("last_x", [20, 40])
def test_lad_gives_way_to_an_outlier_in_x(reader, last_x):
    reader.go_to("One outlier").paste("A13:B14", [[9, 19], [last_x, 20.9]])
    x, y = points_of(reader)
    assert np.abs(y - with_ones(x) @ reader.cells("F5:F6")).sum() == approx(2 * highs(x, y)[0])
    assert (reader.cell("F6") > 1.5) == (last_x == 20)


@pytest.mark.parametrize("seed", range(3))
def test_where_lines_tie_the_one_shown_has_the_least_sum(reader, seed):
    x, y = np.repeat([1, 2, 3, 4, 5], 2), np.random.default_rng(seed).integers(0, 5, 10)
    reader.go_to("One outlier").paste("A5:B14", np.column_stack([x, y]).tolist())
    assert np.abs(y - with_ones(x) @ reader.cells("F5:F6")).sum() == approx(2 * highs(x, y)[0])


@pytest.mark.parametrize(
    ("noise", "density"), [("Cauchy", stats.cauchy), ("Laplace", stats.laplace)]
)
def test_the_passes_end_at_the_most_likely_location_and_scale(reader, noise, density):
    y = np.array(reader.go_to(LIKELIHOOD).cells("F3:L3"))
    reader.type("N3", noise)
    m, sigma, objective = points_of(reader, "M5:O30")
    assert [m[0], sigma[0]] == approx(stats.norm.fit(y))
    assert [m[-1], sigma[-1]] == approx(density.fit(y), abs=2e-4)
    assert objective == approx(-(density.logpdf(y[:, None], m, sigma) - density.logpdf(0)).sum(0))
    assert np.diff(objective).max() < 1e-6
    assert_answer_gives(reader, m[-1], *([sigma[-1]] if noise == "Laplace" else []))
    if noise == "Cauchy":
        assert_answer_gives(reader, reader.cell("L30"), form=".3f")


def least_loss(loss, x, y):
    """The line with the least sum of losses at the lessons' fixed scale."""

    def total(line):
        return loss((y - line[0] - line[1] * x) / 1.5).sum()

    return optimize.minimize(total, [2, 2], method="Nelder-Mead", tol=1e-10).x


def test_huber_and_bisquare(reader):
    x, y = points_of(reader.go_to("Huber and bisquare"))
    reader.type("B18", 0)
    assert reader.cells("E19:E20") == reader.cells("G19:G20") == approx(least_squares(x, y))
    reader.type("B18", 25)
    lines = []
    for first, last, norm in ("D", "E", HuberT()), ("F", "G", TukeyBiweight()):
        e, weights = points_of(reader, f"{first}5:{last}14")
        assert weights == approx(norm.weights(e))
        lines.append(least_loss(norm.rho, x, y))
        assert reader.cells(f"{last}19:{last}20") == approx(lines[-1], abs=1e-4)
        assert_answer_gives(reader, lines[-1][1])
    reader.type("B14", -5)
    assert reader.cells("E19:E20") + reader.cells("G19:G20") == approx(flat(lines), abs=1e-4)
    reader.type("E3", 100)
    assert reader.cells("E19:E20") == approx(least_squares(*points_of(reader)))
    reader.type("B19", 0.001)
    assert "Too few points" in reader.cell("A21")


def test_the_price_of_robustness(reader):
    reader.go_to("The price of robustness")
    for c in 0.1, 1, 2, 1.345:
        reader.type("C4", c)
        inside = stats.norm.cdf(c) - stats.norm.cdf(-c)
        efficiency = inside**2 / stats.norm.expect(lambda e, c=c: min(e * e, c * c))
        assert reader.cell("C5") == approx(efficiency, abs=1e-4)
        assert_answer_gives(reader, efficiency, form=".0%")


def test_stack_loss(reader):
    plant = sm.datasets.stackloss.load()
    x, y = plant.exog.to_numpy(), plant.endog.to_numpy()
    assert reader.go_to("Stack loss").rows("D4:X7") == np.column_stack([x, y]).T.tolist()
    squares, lad = points_of(reader, "B13:C16")
    assert (squares, lad) == (approx(least_squares(x, y)), approx(highs(x, y)[1]))
    worst = np.argsort(np.abs(reader.cells("D10:X10")))[-4:]
    assert sorted(worst + 1) == [1, 3, 4, 21]
    reader.paste("D8:X8", [[int(day not in worst) for day in range(21)]])
    without = least_squares(np.delete(x, worst, 0), np.delete(y, worst))
    assert reader.cells("B13:B16") == approx(without)
    assert_answer_gives(reader, squares[2], lad[2], without[2])


def test_logistic_regression(reader):
    x, y = points_of(reader.go_to("Logistic regression"))
    model = sm.GLM(y, with_ones(x), sm.families.Binomial())
    for number in 0, 1, 2, 5, 10:
        reader.type("E3", number)
        fit = model.fit(maxiter=number + 1, tol=0)
        assert reader.cells("G17:G18") == approx(fit.params)
    assert sorted(np.argsort(reader.cells("F5:F14"))[-2:] + 1) == [5, 6]
    assert_answer_gives(reader, fit.params[1])
    assert "has settled" in reader.cell("A19")
    reader.type("B10", 1)
    assert reader.cell("G18") > 10
    etas = with_ones(x) @ reader.cells("D16:D17")
    assert etas.min() < -50
    assert reader.cells("D5:D14") == approx(etas)  # not capped
    assert reader.cells("G5:G14") == approx(etas + np.sign(etas) * (1 + np.exp(-np.abs(etas))))
    assert "separate" in reader.cell("A19")


def test_the_resamples_are_those_of_the_bootstrap_and_none_is_a_tie(reader):
    fits = []
    for rows in np.array(reader.go_to("Standard errors").rows("B4:K14"), int).T - 1:
        fit, is_unique = enumerate_minimum(np.array(X)[rows], np.ravel(Y)[rows])
        assert is_unique
        fits.append(fit)
    assert approx(np.array(fits)) == np.array(reader.rows("B16:K18")).T
    errors = reader.cells("M16:M18")
    assert errors == approx(np.std(fits, axis=0, ddof=1))
    assert errors == approx(flat(xl.LADRegCoeffSE(X, Y, nboots=10, seed=2)))


def test_another_resample(reader):
    reader.go_to("Standard errors").paste("B4:B14", [[row] for row in range(1, 12)])
    assert reader.cells("B16:B18") == approx(EXACT)
    assert round(EXACT[1] / reader.cell("M17")) == 3
    reader.paste("B4:B14", [[1]] * 11)
    assert "too few different rows" in reader.cell("B19")


def test_the_exercises_mark_themselves(reader):
    reader.go_to("Exercises")
    assert reader.cells("D4:D11") == [""] * 8
    answers = 0.25, 3.03, 0.45, 0.38, 6, 50, 0.83, 0.1
    reader.paste("C4:C11", [[answer] for answer in answers])
    assert reader.cells("D4:D11") == ["Right"] * 8
    reader.paste("C4:C5", [[0.27], ["three"]])
    assert reader.cells("D4:D5") == ["Not yet"] * 2


def test_the_exercise_on_the_lever_has_the_right_answer():
    assert highs([1, 2, 3, 4, 5.99], [0, 0, 0, 0, 9])[1] == approx([0, 0])
    assert highs([1, 2, 3, 4, 6.01], [0, 0, 0, 0, 9])[1][1] > 1


def test_building_it_by_the_steps(reader):
    one, fit, total, weight = reader.go_to("Build it yourself").cells("J21:J24")
    assert "turns green" in reader.cell("A16")
    steps = [(one, "E4:E14"), (fit, "E16:AD16"), (total, "E19:AD19"), (weight, "F4:AD14")]
    for entry, cells in steps:
        for cell in flat(list(rows_from_range(cells))):
            formula = Translator(entry, cells.partition(":")[0]).translate_formula(cell)
            if entry == fit:
                reader.calc.put_array(
                    f"{reader.sheet}!{at(cell).sized(3, 1)}", formula.replace(",", ";")
                )
            else:
                reader.calc.put(f"{reader.sheet}!{cell}", [[formula.replace(",", ";")]])
    assert reader.cells("AD16:AD18") == approx(EXACT, abs=1e-5)
    assert np.round(reader.cells("E19:AD19"), 2)[[0, 1, -1]].tolist() == [48.43, 47.59, 44.11]
    assert "Well done" in reader.cell("A16")


def assert_refused(reader, results, words):
    assert words in reader.cell("G1")
    assert not any(isinstance(cell, float) for cell in reader.cells(results))


@pytest.mark.parametrize("sheet", TABLES)
def test_a_blank_text_or_an_extra_row_gives_a_message_and_no_number(reader, sheet):
    table, results = at(TABLES[sheet][0]), TABLES[sheet][1]
    last_y = table.cell(table.height - 1, table.width - 1)
    for cell, value, words in [
        (last_y, None, "needs a number"),
        (table.cell(2), "abc", "needs a number"),
        (last_y.row(1), 7, "takes exactly"),
    ]:
        assert reader.go_to(sheet).cell("G1") == ""
        reader.type(f"{cell}", value)
        assert_refused(reader, results, words)


def test_accidents_on_the_classic_sheet(reader):
    reader.go_to(CLASSIC).paste("A4:C18", np.random.default_rng(0).random((15, 3)).tolist())
    assert_refused(reader, "F16:AD19", "takes exactly 11 rows")
    assert_refused(reader, "J21:L32", "takes exactly 11 rows")
    reader.go_to(CLASSIC).type("B7", None)
    assert_refused(reader, "J21:L32", "needs a number")
    reader.go_to(CLASSIC).paste("B4:B14", [[3]] * 11)
    assert_refused(reader, "F16:AD19", "No fit")
    assert reader.go_to(CLASSIC).cell("L32") == approx(LEAST_SUM)


@pytest.mark.parametrize(
    ("sheet", "cell", "value", "results", "words"),
    [
        ("Watch the line", "E3", 26, "F17:F19", "from 0 to 25"),
        ("Watch the line", "E3", None, "F17:F19", "from 0 to 25"),
        (LIKELIHOOD, "F3", None, "M5:O30", "needs a number"),
        (LIKELIHOOD, "N3", "normal", "M5:O30", "Cauchy or Laplace"),
        ("Huber and bisquare", "G3", "four", "G19:G20", "above 0"),
        ("Huber and bisquare", "B19", 0, "E19:E20", "above 0"),
        ("Logistic regression", "B6", 2, "G17:G18", "Every y must be 0, 1"),
        ("The price of robustness", "C4", -1, "C5", "above 0"),
        ("Stack loss", "D8", 2, "B13:C16", "needs 1"),
        ("Standard errors", "B5", 12, "B16:K18", "from 1 to 11"),
        ("Standard errors", "B5", 2.5, "B16:K18", "from 1 to 11"),
    ],
)
def test_a_wrong_setting(reader, sheet, cell, value, results, words):
    reader.go_to(sheet).type(cell, value)
    assert_refused(reader, results, words)


def test_a_table_may_be_sorted_but_not_lengthened(reader):
    """One test, because the workbook must be opened again after the menus were used."""
    reader.go_to(CLASSIC)
    for sheet, (table, results) in TABLES.items():
        reader.sheet = sheet
        before, rows = reader.cells(results), reader.rows(table)[1:]
        assert reader.do("sort_from", f"{at(table).cell(2)}") == table
        assert reader.rows(table)[1:] == sorted(rows, key=lambda row: -row[0])
        assert reader.cells(results) == approx(before, abs=1e-6)
    reader.sheet = CLASSIC
    reader.do("insert_row", 15)
    reader.paste("A15:C15", [[1, 2, 3]])
    assert_refused(reader, "L33", "takes exactly 11 rows")
    reader.sheet = "One outlier"
    reader.do("insert_row", 9)
    reader.paste("A9:B9", [[4.5, 10]])
    assert_refused(reader, "E5:F6", "takes exactly 10 rows")
