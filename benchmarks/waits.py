"""Categories and mm beside R, reports and bootstraps beside 0.1.0, and all beside least squares."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module, util
from pathlib import Path
from statistics import geometric_mean
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

import irls_xl as xl
from irls_xl.core.basics import Array
from irls_xl.core.families import FAMILIES

from .peers import ACCURACY, in_r, loss, terms_of
from .s_scale import contaminated
from .solvers import draw
from .timing import ms, print_table, timed, times

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
RELEASED = import_module("tools").RELEASED / "irls_xl"  # .ci/install puts 0.1.0 there
LSTSQ_TIMES, NO_WAIT = 20, 0.5  # a call is a wait if it takes that many times and seconds


def released() -> ModuleType:
    spec: Any = util.spec_from_file_location("irls_xl_released", RELEASED / "__init__.py")
    module = sys.modules[spec.name] = util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def with_category(seed: int, n: int, levels: int) -> tuple[Array, Array, pd.DataFrame]:
    """Four numbers and a category with levels of unequal size: as dummies, and as a table."""
    random = np.random.default_rng([seed, n, levels])
    shares = random.uniform(1, 4, levels)
    codes = np.concatenate(
        [
            np.arange(3 * levels) % levels,
            random.choice(levels, n - 3 * levels, p=shares / shares.sum()),
        ]
    )
    numbers = random.normal(size=(n, 4))
    x = np.column_stack([numbers, codes[:, None] == np.arange(1, levels)])
    y = x @ random.normal(size=x.shape[1]) + random.standard_t(3, n)
    table = pd.DataFrame(numbers, columns=list("abcd")).assign(level=pd.Categorical(codes), y=y)
    return x, y, table


def categories(seed: int) -> Iterator[list[str]]:
    for n, levels in (
        (2000, 40),
        (5000, 35),
        (5000, 200),
        (6000, 120),
        (20_000, 180),
        (80_000, 60),
        (240_000, 150),
    ):
        x, y, table = with_category(seed, n, levels)
        terms = terms_of(x)
        # The sparse matrix is made once, outside the timing.
        code = (
            "{if (is.null(kept$S)) kept$S <- as.matrix.csr(X); rq.fit.sfn(kept$S, y)$coefficients}"
        )
        peer = in_r("sfn", code, terms, y)
        dummies, ours = timed(partial(xl.LADRegCoeff, x, y))
        column = timed(partial(xl.LADRegCoeff, table, "y ~ ."))[0]
        assert loss(terms, y, ours[:, 0], 0.5) <= loss(terms, y, peer.answer, 0.5) * (1 + ACCURACY)
        ratios = peer.seconds / dummies, peer.seconds / column
        yield [f"{n:,}", str(levels), ms(dummies), *map(times, ratios)]


def mm(seed: int) -> Iterator[list[str]]:
    for n, k in (20, 3), (1000, 2), (1200, 7), (4000, 3), (15_000, 12), (120_000, 6):
        random, seconds, ratios = np.random.default_rng([seed, n]), [], []
        for _ in range(3):
            x, y = contaminated(random, n, k, levels=1)
            peer = in_r("lmrob", "lmrob.fit(X, y, lmrob.control())$scale", terms_of(x), y)
            seconds.append(timed(partial(xl.IRLSCoeff, x, y, "mm"))[0])
            ratios.append(peer.seconds / seconds[-1])
        yield [f"{n:,}", str(k), ms(max(seconds)), times(geometric_mean(ratios))]


def filled_down(module: ModuleType, x: Array, y: Array) -> None:
    """0.1.0 had no IRLSPredict, so this is one cell of a report, 100 times."""
    for _ in range(100):
        module.IRLSReport(x, y)


def against_released(seed: int) -> Iterator[list[str]]:
    old = released()

    def line(job: str, x: Array, y: Array, call: Callable[[ModuleType], object]) -> list[str]:
        before, now = timed(partial(call, old))[0], timed(partial(call, xl))[0]
        return [job, f"{len(y):,}", str(x.shape[1]), ms(now), times(before / now)]

    def timing(job: str, x: Array, y: Array, function: str, **options: Any) -> list[str]:
        return line(job, x, y, lambda module: getattr(module, function)(x, y, **options))

    for n, k in (400, 50), (1500, 120), (10_000, 55), (10_001, 55):
        yield timing("IRLSReport", *draw("outliers", n, k, seed), "IRLSReport")
    yield timing("IRLSReport, a category", *with_category(seed, 4000, 90)[:2], "IRLSReport")
    for n, k in (11, 2), (120, 3), (1000, 4):
        x, y = draw("skewed", n, k, seed)
        yield timing("Lp bootstrap", x, y, "LpRegCoeffSE", p=1.4, nboots=500)
        yield timing("LAD bootstrap, 25 passes", x, y, "LADRegCoeffSE", iter=25, nboots=500)
        for family in "huber", "t":
            yield timing(f"{family} bootstrap", x, y, "IRLSReport", family=family, nboots=500)
    x, y = draw("skewed", 300, 4, seed)
    yield line("100 formulas on one table", x, y, partial(filled_down, x=x, y=y))
    for n, k in (11, 2), (2000, 6), (150_000, 6):
        x, y = draw("gaussian", n, k, seed)
        yield timing("LADRegCoeff", x, y, "LADRegCoeff")
        yield timing("huber coefficients", x, y, "IRLSCoeff", family="huber")


def slowest(seed: int) -> Iterator[list[str]]:
    """Every function and family with default options, at the corners of 100,000 rows by 100."""
    for n, k in (300, 99), (8000, 99), (40_000, 45), (100_000, 3), (100_000, 20), (100_000, 99):
        for kind in "skewed", "outliers", "whole":
            x, y = draw(kind, n, k, seed)
            calls: dict[str, Callable[[], object]] = {
                **{f"IRLSReport {f}": partial(xl.IRLSReport, x, y, f) for f in FAMILIES},
                "IRLSPredict": partial(xl.IRLSPredict, x, y, x[:100]),
                "IRLSTest": partial(xl.IRLSTest, x, y),
                "IRLSOutliers": partial(xl.IRLSOutliers, x, y),
                "IRLSCompare": partial(xl.IRLSCompare, x, y),
                "IRLSTrace": partial(xl.IRLSTrace, x, y),
                "LADRegWeights": partial(xl.LADRegWeights, x, y),
                "QuantRegReport": partial(xl.QuantRegReport, x, y, [0.25, 0.5, 0.75]),
            }
            lstsq = timed(partial(np.linalg.lstsq, terms_of(x), y))[0]
            seconds = {name: timed(call, once=True)[0] for name, call in calls.items()}
            limit = max(LSTSQ_TIMES * lstsq, NO_WAIT)
            waits = [f"{name} {ms(value)}" for name, value in seconds.items() if value > limit]
            cells = ms(lstsq), ms(seconds["IRLSReport lad"]), ", ".join(waits) or "none"
            yield [f"{n:,}", str(k), kind, *cells]


def run(seed: int) -> None:
    headings = ["rows", "levels", "our ms", "given dummies", "given the column"]
    print_table("quantreg's sfn over an exact fit with a category", headings, categories(seed))
    print_table("lmrob.fit over mm", ["rows", "predictors", "our ms", "ratio"], mm(seed))
    headings = ["job", "rows", "predictors", "our ms", "ratio"]
    print_table("0.1.0 over today", headings, against_released(seed))
    headings = ["rows", "predictors", "data", "lstsq, ms", "IRLSReport, ms", "waits, ms"]
    print_table("Calls that take over half a second and 20 times lstsq", headings, slowest(seed))
