"""Are the default p-values honest, and the intervals no wider than they need be?"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from irls_xl.core.algebra.design import build_design
from irls_xl.core.basics import Array, FitError
from irls_xl.core.families.family import Family
from irls_xl.core.inference.methods import covariance_of
from irls_xl.core.inference.wald import t_tests
from irls_xl.core.solvers.fitting import fit
from irls_xl.sheet.arguments import make_family

from .situations import WILD_SHARES
from .situations import Situation as S
from .timing import print_table

RUNS = 1000
FAMILIES = {
    "lad": make_family("lad"),
    **{f"τ {tau}": make_family("quantile", tau) for tau in (0.75, 0.9)},
    "lp 1.5": make_family("lp", 1.5),
    **{name: make_family(name) for name in ("huber", "bisquare", "mm", "cauchy", "t", "logistic")},
    "ols": make_family("ols"),
}
SITUATIONS = [
    *(S(noise, 8) for noise in ("normal", "unequal")),
    S("heavy", 12),
    *(S(noise, 25) for noise in ("normal", "heavy", "unequal", "5% outliers", "ratings")),
    S("normal", 25, others=3),
    *(S(noise, 100) for noise in ("skewed", "unequal", "bow tie", "5% outliers", "price list")),
    S("bunched outliers", 100),
    *(S(noise, n, x="lognormal") for noise in ("normal", "unequal") for n in (25, 200)),
    *(S(noise, 235, x="Engel") for noise in ("normal", "unequal")),
    *(S("normal", 100, weights=kind) for kind in ("counts", "1/variance")),
    S("normal", 100, others=19),
    *(S(noise, 1200) for noise in ("heavy", "unequal", "price list")),
    S("normal", 12, group=3, others=0),
    *(S(noise, 60, group=3) for noise in ("normal", "unequal")),
    *(S(noise, 60, group=5) for noise in ("5% outliers", "ratings")),
    S("unequal", 100, group=10),
    S("20% outliers", 100, group=50),
    S("unequal", 200, group=20),
    *(S(noise, 400, group=200, others=0) for noise in ("ratings", "zeros")),
    S("rounded", 4000, group=2000, others=0),
]


@dataclass(frozen=True)
class Outcome:
    """For the last coefficient. A withheld standard error counts as not significant."""

    size: float  # the share of runs with p < 0.05
    width: float  # of the median 95% interval, over the one that holds 95% of the estimates
    withheld: float


def most_size(situation: S, family: Family) -> float:
    is_excused = situation.is_very_unequal and family.name in ("bisquare", "mm", "cauchy")
    return 0.12 if is_excused else 0.08


def most_width(situation: S, family: Family) -> float:
    is_far = family.tau is not None and abs(family.tau - 0.5) > 0.3
    return 2.0 if situation.rows < 25 or 0 < situation.group <= 20 or is_far else 1.5


def is_beyond_breakdown(situation: S, family: Family) -> bool:
    """Whether the outliers decide the fit. Those of the situations all lie above it."""
    wild = WILD_SHARES.get(situation.noise, 0.0)
    return wild > 0 and (not family.withstands_y or wild >= (1 - (family.tau or 0.5)) / 2 + 1e-9)


def has_no_effect(situation: S, family: Family) -> bool:
    """Outliers at one end of x move every fit that gives them any weight."""
    if situation.noise == "bunched outliers":
        return not family.convex and family.name != "t"
    return situation.noise != "bow tie" or family.tau in (None, 0.5)


def simulate(situation: S, families: dict[str, Family], runs: int, seed: int) -> dict[str, Outcome]:
    random = np.random.default_rng([seed, situation.rows, situation.group])
    # For each run: the coefficient's distance from the truth, and half of its interval.
    results = {name: np.full((runs, 2), np.nan) for name in families}
    for run in range(runs):
        design = build_design(*situation.draw(random))
        for name, family in families.items():
            with suppress(FitError), np.errstate(all="ignore"):
                result = fit(design, family)
                names = [""] * result.design.m
                upper = t_tests(names, result.coefficients, covariance_of(result), 0.05)[-1].upper
                estimate, truth = result.coefficients[-1], situation.true_effect(family.tau or 0.5)
                results[name][run] = estimate - truth, upper - estimate
    return {name: outcome_of(*columns.T) for name, columns in results.items()}


def outcome_of(misses: Array, margins: Array) -> Outcome:
    given = np.isfinite(margins)
    ideal = np.nanquantile(np.abs(misses), 0.95)
    width = np.median(margins[given]) / ideal if given.any() and ideal > 1e-9 else np.nan
    return Outcome(float(np.mean(np.abs(misses) > margins)), float(width), 1 - given.mean())


def cell(situation: S, family: Family, outcome: Outcome) -> str:
    if outcome.withheld == 1:
        return "none"
    if is_beyond_breakdown(situation, family):
        return f"({100 * outcome.size:.1f})"
    size = f"{100 * outcome.size:.1f}"
    if not has_no_effect(situation, family):
        size = f"({size})"
    elif outcome.size > most_size(situation, family):
        size = f"**{size}**"
    if np.isnan(outcome.width) or (situation.is_stepped and family.tau):
        return size  # a quantile of a stepped y is nearly always exactly right, or a step off
    is_wide = outcome.width > most_width(situation, family)
    return f"{size}, **{outcome.width:.2f}**" if is_wide else f"{size}, {outcome.width:.2f}"


def lines(families: dict[str, Family], runs: int, seed: int) -> Iterator[list[str]]:
    for situation in SITUATIONS:
        outcomes = simulate(situation, families, runs, seed)
        yield [str(situation), *(cell(situation, families[n], o) for n, o in outcomes.items())]


def run(seed: int) -> None:
    title = (
        "Percent with p < 0.05, and the width over the ideal one. Bold misses a target. "
        "In brackets, the outliers or the noise give the fit a real slope"
    )
    print_table(title, ["data", *FAMILIES], lines(FAMILIES, RUNS, seed))
