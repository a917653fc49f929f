"""Does each remark appear where it should, and seldom on a clean table?"""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from numpy.random import Generator

import irls_xl as xl
from irls_xl.core.basics import Array

from .dependence import ar1
from .timing import print_table

RUNS = 300
ROWS = 30, 100, 500
TAUS = [0.1, 0.5, 0.9]


def noise(random: Generator, x: Array) -> Array:
    return random.normal(size=len(x))


def one_in_twenty_wild(random: Generator, x: Array) -> Array:
    return 20 + x + noise(random, x) + 100 * (np.arange(len(x)) % 20 == 7)


def by_store(random: Generator, x: Array) -> Array:
    return 20 + x + noise(random, x) + 1.5 * random.normal(size=10)[np.arange(len(x)) % 10]


# How y comes from x, and the words of the right remark. Any remark on a clean table is wrong.
CASES: dict[str, tuple[Callable[[Generator, Array], Array], str]] = {
    "clean": (lambda random, x: 20 + x + noise(random, x), ""),
    "clean, unequal noise": (lambda random, x: 40 + x + (1 + x / 2) * noise(random, x), ""),
    "a parabola": (lambda random, x: 20 + 0.3 * x**2 + noise(random, x), "follow a curve"),
    "dose and response": (lambda random, x: 2 * x / (1 + x) + noise(random, x) / 20, "a curve"),
    "lognormal y": (lambda random, x: np.exp(3 + x / 10 + noise(random, x)), "long tail"),
    "an unused store": (by_store, "+ CLUSTER(Store)"),
    "wild rows": (one_in_twenty_wild, "outlier"),
    "a random walk": (lambda random, x: ar1(random, len(x), 1.0), "wanders"),
    "quantiles that cross": (lambda random, x: x + x**3 / 100 * noise(random, x), "cross"),
}


def remarks_on(random: Generator, case: str, n: int) -> str:
    x = np.arange(n) * 10 / n if case == "a random walk" else random.uniform(0, 10, n)
    stores = [f"store {row % 10}" for row in range(n)]
    table = pd.DataFrame({"x": x, "y": CASES[case][0](random, x), "Store": stores})
    if case == "quantiles that cross":
        return str(xl.QuantRegReport(table, "y ~ x", TAUS)[-1][-1])
    if case == "a random walk":
        return " ".join(xl.fit(table, "y ~ x + TIME(x)").remarks)
    return " ".join(xl.fit(table, "y ~ x").remarks)


def share_with_remark(random: Generator, case: str, n: int, runs: int) -> float:
    said = (remarks_on(random, case, n) for _ in range(runs))
    return float(np.mean([bool(text) and CASES[case][1] in text for text in said]))


def lines(random: Generator) -> Iterator[list[str]]:
    for case in CASES:
        yield [case, *(f"{100 * share_with_remark(random, case, n, RUNS):.0f}" for n in ROWS)]


def run(seed: int) -> None:
    title = "Percent of tables with the right remark, or for a clean table with any"
    print_table(title, ["table", *(f"{n} rows" for n in ROWS)], lines(np.random.default_rng(seed)))
