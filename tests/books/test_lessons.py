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
    "Watch the line": ("A4:B14", "F16:F18"),
    CLASSIC: ("A3:C14", "AD16:AD18"),
    "One outlier": ("A4:B14", "E5:F6"),
    "Median": ("A4:A9", "J11"),
    "Location": ("A4:A14", "M16"),
    "Likelihood": ("A5:B15", "J17:J18"),
    "Huber and bisquare": ("A5:B15", "F17:F18"),
    "Outlier in x": ("A4:B14", "E5:G6"),
    "Logistic regression": ("A4:B14", "G16:G18"),
    "When 25 is not enough": ("A4:B13", "F4:G5"),
}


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
    names, minutes = zip(*reader.go_to("Start here").rows("A4:B16"), strict=True)
    assert sum(minutes) == 90
    assert list(names) == [lesson.name for lesson in LESSONS][:13]
    for lesson in LESSONS:
        if "Try it" in str(reader.cell(f"{lesson.name}!A2")):
            assert answer_to(reader, lesson.name)


def test_watch_the_line_pass_by_pass(reader):
    x, y = points_of(reader.go_to("Watch the line"))
    weights = np.ones(10)
    for number in range(11):
        reader.type("E3", number)
        fit = sm.WLS(y, with_ones(x), weights).fit()
        total = np.abs(fit.resid).sum()
        assert reader.cells("E5:E14") == approx(weights, rel=1e-5)
        assert reader.cells("F5:F14") == approx(fit.resid, abs=1e-7)
        assert reader.cells("F16:F18") == approx([*fit.params, total])
        if number in (0, 10):
            assert_answer_gives(reader, fit.params[1], total)
        if number == 1:
            assert_answer_gives(reader, weights[-1])
        weights = 1 / np.abs(fit.resid)


def test_a_wild_price_moves_pass_0_but_not_pass_25(reader):
    reader.go_to(CLASSIC).type("C4", 650)
    assert reader.cells("E16:E18") == approx(least_squares(X, [650, *flat(Y[1:])]))
    assert reader.cells("AD16:AD18") == approx(EXACT, abs=0.005)
    assert reader.cells("E22:E24") == approx(EXACT)
    assert_answer_gives(reader, reader.cell("E16"), *EXACT)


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


@pytest.mark.parametrize("seed", range(3))
def test_both_editions_settle_a_tie_by_the_same_rule(reader, seed):
    x, y = np.repeat([1, 2, 3, 4, 5], 2), np.random.default_rng(seed).integers(0, 5, 10)
    reader.go_to("One outlier").paste("A5:B14", np.column_stack([x, y]).tolist())
    assert reader.cells("F5:F6") == approx(enumerate_minimum(x, y)[0])


def test_a_tie_is_named(reader):
    x, y = [0, 0, 0, 0, 1, 1, 1], [0, 1, 5, 30, 2, 4, 9]
    reader.go_to("When 25 is not enough").paste("J5:K11", np.column_stack([x, y]).tolist())
    assert reader.cell("O5") != approx(reader.cell("P5"), abs=0.1)
    assert reader.cell("M7").startswith("A tie")


@pytest.mark.parametrize(
    ("start", "words"),
    [(-0.5, "reached"), (3, "on their way"), (1, "Stalled"), (-1, "Stalled"), (5, "Stalled")],
)
def test_a_start_for_the_median(reader, start, words):
    assert reader.go_to("Median").cells("D11:F11") == approx(
        [0.302788845, 0.133468754, 0.032753165]
    )
    reader.type("D3", start)
    assert words in reader.cell("C15")
    assert (reader.cell("J11") == approx(start, abs=1e-4)) == (words == "Stalled")


def test_location_from_the_median_and_in_the_wrong_minimum(reader):
    y = np.array(reader.go_to("Location").cells("A5:A14"))
    best = optimize.minimize_scalar(lambda m: -stats.cauchy.logpdf(y, m).sum(), (9, 11)).x
    assert reader.cell("C16") == np.median(y)
    for start, passes in (None, 5), (14, 10):
        reader.type("D3", start)
        assert reader.cell("M16") == approx(best)
        assert (np.array(reader.cells("D18:M18")) >= 1e-6).sum() + 1 == passes
        assert "have settled" in reader.cell("C19")
    assert reader.cell("M17") == approx(np.log1p((y - best) ** 2).sum())
    assert_answer_gives(reader, best)
    reader.type("G3", 0.1)
    assert reader.cell("M16") == approx(14.2, abs=0.05)


def least_loss(loss, x, y):
    """The line with the least sum of losses at the lessons' fixed scale."""

    def total(line):
        return loss((y - line[0] - line[1] * x) / 1.5).sum()

    return optimize.minimize(total, [2, 2], method="Nelder-Mead", tol=1e-10).x


def test_likelihood(reader):
    x, y = points_of(reader.go_to("Likelihood"), "A6:B15")
    for columns, density in ("DEF", stats.cauchy), ("HIJ", stats.t(4)), ("LMN", stats.logistic):
        first, _, last = columns
        e, _, losses = points_of(reader, f"{first}6:{last}15")
        assert losses == approx(density.logpdf(0) - density.logpdf(e))
        line = least_loss(lambda e, density=density: -density.logpdf(e), x, y)
        assert reader.cells(f"{last}16:{last}18") == approx([losses.sum(), *line], abs=1e-4)
    assert reader.cell("N18") < min(reader.cell("F18"), reader.cell("J18"))
    reader.type("J4", 1)
    assert reader.cells("H6:J15") == approx(reader.cells("D6:F15"))
    reader.type("J4", 1000)
    assert reader.cells("J17:J18") == approx(least_squares(x, y), abs=0.15)


def test_huber_and_bisquare(reader):
    x, y = points_of(reader.go_to("Huber and bisquare"), "A6:B15")
    assert reader.cells("F17:F18") == reader.cells("J17:J18") == approx(least_squares(x, y))
    reader.type("B3", 25)
    lines = []
    for first, last, norm in ("D", "F", HuberT()), ("H", "J", TukeyBiweight()):
        e, weights, losses = points_of(reader, f"{first}6:{last}15")
        assert weights == approx(norm.weights(e))
        assert losses == approx(norm.rho(e) - norm.rho(0))
        lines.append(least_loss(norm.rho, x, y))
        assert reader.cells(f"{last}16:{last}18") == approx([losses.sum(), *lines[-1]], abs=1e-4)
        assert_answer_gives(reader, lines[-1][1])
    reader.type("B15", -5)
    assert reader.cells("F17:F18") + reader.cells("J17:J18") == approx(flat(lines), abs=1e-4)
    assert "has settled" in reader.cell("A19")
    reader.type("F4", 100)
    assert reader.cells("F17:F18") == approx(least_squares(*points_of(reader, "A6:B15")))
    reader.type("F3", 0.001)
    assert "Too few points" in reader.cell("A19")


def test_the_table_of_families(reader):
    reader.go_to("Families").type("I3", -3)
    losses, pulls, weights = points_of(reader, "G5:I11")
    assert weights[[0, 1, 2, 3]] == approx(
        [1, 1 / 3, HuberT().weights(3), (1 - (3 / 4.685) ** 2) ** 2]
    )
    densities = stats.cauchy, stats.t(4), stats.logistic
    assert losses[4:] == approx([one.logpdf(0) - one.logpdf(3) for one in densities])
    reader.type("I3", -3 + 1e-6)
    assert pulls == approx((reader.cells("G5:G11") - losses) / 1e-6, abs=1e-4)
    reader.type("I3", 100)
    assert reader.cells("H5:H11") == approx([100, 1, 1.345, 0, 0, 0, 1], abs=0.05)


def test_the_price_of_robustness(reader):
    reader.go_to("The price of robustness")
    for c in 0.1, 1, 2, 1.345:
        reader.type("C4", c)
        inside = stats.norm.cdf(c) - stats.norm.cdf(-c)
        efficiency = inside**2 / stats.norm.expect(lambda e, c=c: min(e * e, c * c))
        assert reader.cell("C5") == approx(efficiency, abs=1e-4)
        assert_answer_gives(reader, efficiency, form=".0%")
    for wild in 1, 4, 5:
        reader.type("C8", wild)
        assert reader.cell("F8") > 100
        assert (reader.cell("I8") < 11) == (wild < 5)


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
        assert reader.cells("G16:G18") == approx([*fit.params, fit.deviance])
    assert sorted(np.argsort(reader.cells("F5:F14"))[-2:] + 1) == [5, 6]
    assert_answer_gives(reader, fit.params[1])
    assert "has settled" in reader.cell("A19")
    reader.type("B10", 1)
    assert reader.cell("G17") > 10
    assert "separate" in reader.cell("A19")


@pytest.mark.parametrize("last_x", [10, 15, 20, 30, 1000])
def test_mm_withstands_an_outlier_in_x(reader, last_x):
    mm = [1.141531, 1.983978] if last_x == 10 else [1.179971, 1.973182]  # robustbase's lmrob
    reader.go_to("Outlier in x").type("A14", last_x)
    x, y = points_of(reader)
    assert reader.cells("G5:G6") == approx(mm, abs=1e-4)
    assert reader.cells("G5:G6") == approx(flat(xl.IRLSCoeff(x, y, "mm")), abs=1e-4)
    assert np.abs(y - with_ones(x) @ reader.cells("F5:F6")).sum() == approx(2 * highs(x, y)[0])
    assert (reader.cell("F6") > 1.5) == (last_x <= 20)
    if last_x == 1000:
        assert_answer_gives(reader, mm[1])
    if last_x == 10:
        assert reader.cells("E6:G6") == approx([2, 2, 2], abs=0.05)


def test_the_stalled_case_moves_once_least_squares_misses_the_point(reader):
    reader.go_to("When 25 is not enough")
    assert reader.cell("D7") == reader.cell("M7") == "The last pass stops short of the exact fit."
    reader.type("K8", 8)
    least = 2 * highs(*points_of(reader, "J5:K11"))[0]
    assert reader.cells("O6:P6") == approx([least, least], abs=0.02)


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
    assert reader.cells("D4:D15") == [""] * 12
    answers = 0.25, 3.03, 2, 0, 0.45, 0.35, 0.2, 0.3, 6, 50, 0.83, 0.1
    reader.paste("C4:C15", [[answer] for answer in answers])
    assert reader.cells("D4:D15") == ["Right"] * 12
    reader.paste("C4:C5", [[0.27], ["three"]])
    assert reader.cells("D4:D5") == ["Not yet"] * 2


def test_the_last_exercise_has_the_right_answer():
    assert highs([1, 2, 3, 4, 5.99], [0, 0, 0, 0, 9])[1] == approx([0, 0])
    assert highs([1, 2, 3, 4, 6.01], [0, 0, 0, 0, 9])[1][1] > 1


def test_building_it_by_the_steps(reader):
    steps = [row for row in reader.go_to("Build it yourself").rows("B4:E11") if row[0]]
    calc = reader.calc
    reader.sheet = "Practice"
    assert "Follow the steps" in reader.cell("A2")
    for cells, entry, keys, copy_to in steps:
        first = cells.partition(":")[0]
        targets = list(rows_from_range(copy_to or cells))
        for cell in [first, *(flat(targets) if keys == "Enter" else targets[0])]:
            formula = Translator(entry, first).translate_formula(cell).replace(",", ";")
            if keys == "Enter":
                calc.put(f"Practice!{cell}", [[formula]])
            else:
                calc.put_array(f"Practice!{at(cell).sized(3, 1)}", formula)
    assert np.round(reader.cells("AD16:AD18"), 3).tolist() == [7.667, 4.333, 2.778]
    assert np.round(reader.cells("E19:AD19"), 3)[[0, -1]].tolist() == [48.432, 44.111]
    assert "Well done" in reader.cell("A2")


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
    assert reader.cell("A21").startswith("No fit")
    assert reader.go_to(CLASSIC).cell("L32") == approx(LEAST_SUM)


@pytest.mark.parametrize(
    ("sheet", "cell", "value", "results", "words"),
    [
        ("Watch the line", "E3", 26, "F16:F18", "from 0 to 25"),
        ("Watch the line", "E3", None, "F16:F18", "from 0 to 25"),
        ("Median", "D3", None, "C11:J11", "start"),
        ("Location", "G3", 0, "C16:M16", "above 0"),
        ("Likelihood", "J4", "four", "J17:J18", "above 0"),
        ("Logistic regression", "B6", 2, "G16:G18", "Every y must be 0, 1"),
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
