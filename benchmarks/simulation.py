"""Do the intervals cover, are the flags rare on clean data, and does every family converge?"""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from numpy.random import Generator
from scipy import stats

from irls_xl import CellError, IRLSCoeff, IRLSReport, IRLSResiduals
from irls_xl.core.basics import Array
from irls_xl.core.families import FAMILIES

from .timing import print_table

RUNS = 1000
CONVERGENCE_RUNS = 10_000
TRUTH = np.array([10.0, 2.0, 5.0])
PARAMS = {"quantile": 0.75, "lp": 1.5}


def sample(random: Generator, noise: Array, unequal: bool = False) -> tuple[Array, Array]:
    """With `unequal`, the noise is ten times as large at one end of the first predictor."""
    x = random.uniform(0, 10, (len(noise), 2))
    return x, TRUTH[0] + x @ TRUTH[1:] + noise * (1 + 0.9 * x[:, 0] if unequal else 5)


def coverage(random: Generator, family: str, n: int, unequal: bool) -> str:
    # Shifted so that the fitted quantile of the noise is zero, and TRUTH is the true line.
    shift = stats.t.ppf(PARAMS["quantile"], 3) if family == "quantile" else 0
    covered = np.zeros(3)
    for _ in range(RUNS):
        x, y = sample(random, random.standard_t(3, n) - shift, unequal)
        lines = IRLSReport(x, y, family, PARAMS.get(family))[1:4]
        covered += [line[6] <= true <= line[7] for line, true in zip(lines, TRUTH, strict=True)]
    return ", ".join(f"{100 * share:.1f}" for share in covered / RUNS)


def false_alarms(random: Generator, family: str, n: int) -> str:
    flagged = []
    for _ in range(RUNS):
        with suppress(CellError):  # how often a fit fails is measured by `convergence`
            flagged.append(
                IRLSResiduals(*sample(random, random.normal(size=n)), family)[:, 3].any()
            )
    return f"{100 * np.mean(flagged):.1f}"


def convergence(random: Generator) -> Iterator[str]:
    sets = [sample(random, random.standard_t(3, 11)) for _ in range(CONVERGENCE_RUNS)]
    for family in FAMILIES:
        failures = 0
        for x, y in sets:
            try:
                IRLSCoeff(x, y, family, PARAMS.get(family))
            except CellError:
                failures += 1
        yield f"{100 * (1 - failures / len(sets)):.2f}"


def run(seed: int) -> None:
    random = np.random.default_rng(seed)
    cases = [(family, 200) for family in ("lad", "quantile", "huber", "t")] + [("lad", 20_000)]
    print_table(
        "Percent of 95% intervals that cover the truth: intercept, slope 1, slope 2",
        ["family", "rows", "equal variance", "unequal variance"],
        ([f, f"{n:,}", *(coverage(random, f, n, u) for u in (False, True))] for f, n in cases),
    )
    print_table(
        "Percent of clean normal data sets with any outlier flag",
        ["family", "11 rows", "50 rows", "1,000 rows"],
        (
            [f, *(false_alarms(random, f, n) for n in (11, 50, 1000))]
            for f in ("lad", "huber", "bisquare", "t", "ols")
        ),
    )
    print_table(
        "Percent of 11-row data sets that converge", list(FAMILIES), [list(convergence(random))]
    )
