"""Are flags rare on clean data, and are bad leverage points and mistyped values found?"""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from irls_xl import IRLSResiduals
from irls_xl.core.basics import Array

from .situations import Situation
from .timing import print_table

RUNS = 400
ROWS = 8, 12, 20, 50, 200, 2000
FAN_RUNS = 100
FAN_ROWS = 60, 500, 5000


def false_alarms(random: Generator, situation: Situation, runs: int) -> float:
    """The share of sets with any flag. The family makes no difference, so it is the quickest."""
    sets = (situation.draw(random) for _ in range(runs))
    return float(np.mean([IRLSResiduals(x, y, "ols", Rw=w)[:, 3].any() for x, y, w in sets]))


def cluster_found(random: Generator, n: int, k: int, runs: int) -> float:
    """The share of sets in which a whole cluster of 15% of the rows is flagged.

    It lies 5 to 20 standard deviations out in one predictor, and its y are ordinary.
    """
    found, wrong = 0, round(0.15 * n)
    for _ in range(runs):
        x = random.normal(size=(n, k))
        y = 3 * x.sum(axis=1) + random.normal(size=n)
        x[:wrong] = 0.3 * random.normal(size=(wrong, k))
        x[:wrong, 0] += random.uniform(5, 20)
        y[:wrong] = 0.5 * random.normal(size=wrong)
        found += bool(IRLSResiduals(x, y, "ols")[:wrong, 3].all())
    return found / runs


def proportional(random: Generator, n: int, base: float) -> tuple[Array, Array]:
    """A lognormal x in rising order, and a y whose noise is 10% of base + 100 x."""
    x = np.sort(random.lognormal(size=n))
    return x, (base + 100 * x) * (1 + 0.1 * random.normal(size=n))


def fan_alarms(random: Generator, n: int, base: float, runs: int) -> float:
    """The share of such sets with any flag."""
    sets = (proportional(random, n, base) for _ in range(runs))
    return float(np.mean([IRLSResiduals(x, y, "ols")[:, 3].any() for x, y in sets]))


def lost_digit_found(random: Generator, n: int, base: float, place: float, runs: int) -> float:
    """The share of such sets in which a y that lacks a digit is flagged.

    Its `place` runs from 0, at the least x, to 1 at the greatest.
    """
    found, row = 0, round(place * (n - 1))
    for _ in range(runs):
        x, y = proportional(random, n, base)
        y[row] /= 10
        found += bool(IRLSResiduals(x, y, "ols")[row, 3])
    return found / runs


def line(name: str, shares: list[float]) -> list[str]:
    return [name, *(f"{100 * share:.1f}" for share in shares)]


def lines(random: Generator, runs: int) -> Iterator[list[str]]:
    kinds = [("normal", ""), ("normal", "counts"), ("normal", "1/variance")]
    for noise, weights in [*kinds, ("rounded", ""), ("ratings", ""), ("unequal", "")]:
        shares = [false_alarms(random, Situation(noise, n, weights=weights), runs) for n in ROWS]
        yield line(f"any flag: {noise}, weights {weights or 'none'}", shares)
    for k in 1, 4:
        shares = [cluster_found(random, n, k, runs) for n in ROWS]
        yield line(f"cluster found: {k} of x", shares)


def fan_lines(random: Generator, runs: int) -> Iterator[list[str]]:
    for base in 50, 0:
        shares = [fan_alarms(random, n, base, runs) for n in FAN_ROWS]
        yield line(f"{base} + 100 x: any flag when clean", shares)
        for name, place in ("least", 0), ("middle", 0.5), ("greatest", 1):
            shares = [lost_digit_found(random, n, base, place, runs) for n in FAN_ROWS]
            yield line(f"{base} + 100 x: lost digit found at the {name} x", shares)


def run(seed: int) -> None:
    headings = ["percent of sets", *(f"{n:,} rows" for n in ROWS)]
    print_table("Outlier flags", headings, lines(np.random.default_rng(seed), RUNS))
    headings = ["percent of sets", *(f"{n:,} rows" for n in FAN_ROWS)]
    print_table(
        "Noise in proportion to y", headings, fan_lines(np.random.default_rng(seed), FAN_RUNS)
    )
