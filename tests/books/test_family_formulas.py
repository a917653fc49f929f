"""The workbooks' table of formulas against the core's families, and the objective that falls."""

import re
from fractions import Fraction

import numpy as np
import pytest
from pytest import approx
from reference import EXACT, X, Y, flat, with_ones
from scipy import stats
from statsmodels.robust.norms import TukeyBiweight
from tools import PROJECT

from irls_xl.books.kit.area import copied
from irls_xl.books.passes.formulas import FORMULAS, FamilyFormulas, objective_of
from irls_xl.core.algebra.design import build_design
from irls_xl.core.families import FAMILIES, Bisquare
from irls_xl.core.solvers.fitting import trace
from irls_xl.sheet.arguments import make_family

RESIDUALS = np.array([-5000, -9.4, -2.7, -0.3, 0, 1e-14, 0.8, 2.6, 9.3, 40])
NAMES = [name for name in FORMULAS if name in FAMILIES]
PARAMS = {"quantile": 0.3, "lp": 1.5, "t": 2.5}


@pytest.mark.parametrize("name", NAMES)
def test_the_weight_and_the_loss_agree_with_the_core(calc, name):
    family = make_family(name, PARAMS.get(name))
    formulas, e = FamilyFormulas(family), RESIDUALS if family.scale_free else RESIDUALS / 2
    calc.open()
    calc.put("A1:A10", RESIDUALS[:, None].tolist())
    calc.put(
        "B1:B10",
        [[f"={formulas.weight(f'A{i}', '2', '1E-12')}".replace(",", ";")] for i in range(1, 11)],
    )
    calc.put_array("D1:D10", f"={formulas.loss('A1:A10', '2')}".replace(",", ";"))
    assert flat(calc.get("B1:B10")) == approx(family.weight(e))
    assert flat(calc.get("D1:D10")) == approx((family.power or 1) * family.rho(e))


@pytest.mark.parametrize(
    ("name", "density"),
    [("cauchy", stats.cauchy), ("t", stats.t(2.5)), ("logistic", stats.logistic)],
)
def test_the_peak_of_each_density(calc, name, density):
    calc.open()
    calc.put("A1", [["=" + FORMULAS[name].log_peak.format(c=2.5)]])
    assert calc.get("A1") == [[approx(density.logpdf(0))]]


def designs(count):
    random = np.random.default_rng(0)
    for _ in range(count):
        x = random.uniform(0, 10, (15, 2))
        yield build_design(x, x @ [2, 3] + random.standard_t(2, 15))


@pytest.mark.parametrize("name", [name for name in NAMES if name not in ("huber", "bisquare")])
def test_no_pass_raises_the_objective_that_is_drawn(name):
    family = make_family(name, PARAMS.get(name))
    for design in designs(40):
        objectives = [objective_of(step) for step in trace(design, family, 25)]
        assert np.diff(objectives).max() <= 1e-10 * abs(objectives[0])


def test_under_a_median_scale_the_objective_is_the_sum_of_the_losses_at_that_scale():
    [design] = designs(1)
    steps = list(trace(design, Bisquare(), 5))
    for step, objective in zip(steps, [objective_of(step) for step in steps], strict=True):
        e = step.residuals / (np.median(np.abs(step.residuals)) / stats.norm.ppf(0.75))
        assert objective == approx((TukeyBiweight().rho(e) - TukeyBiweight().rho(0)).sum(), 1e-4)


def test_at_a_fixed_scale_the_objective_is_the_sum_of_the_losses():
    [design] = designs(1)
    steps = list(trace(design, Bisquare(sigma=2), 25))
    e = np.array([step.residuals for step in steps]) / 2
    losses = TukeyBiweight().rho(e) - TukeyBiweight().rho(0)
    assert [objective_of(step) for step in steps] == approx(losses.sum(axis=1))


def test_the_forces_on_the_page_for_students_balance():
    page = (PROJECT / "docs" / "technical" / "method.md").read_text(encoding="utf-8")
    [row] = re.findall(r"^\| s \|(.*)\|$", page.replace("−", "-"), re.MULTILINE)
    forces = np.array([Fraction(cell.strip()) for cell in row.split("|")])
    signs = np.sign(np.round(flat(Y) - with_ones(X) @ EXACT, 9))
    assert (forces @ with_ones(X).astype(int)).tolist() == [0, 0, 0]
    assert (forces == signs)[signs != 0].all()
    assert max(abs(forces)) <= 1


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("A1+$A1+A$1+$A$1", "C2+$A2+C$1+$A$1"),
        ("SUM(Z9:Z10)*1E-9+1E9", "SUM(AB10:AB11)*1E-9+1E9"),
        ("""IF('Q1 it'!B2="B2's",B2,"")""", """IF('Q1 it'!D3="B2's",D3,"")"""),
    ],
)
def test_a_copied_formula_moves_as_in_a_spreadsheet(formula, expected):
    assert copied(formula, down=1, across=2) == expected
