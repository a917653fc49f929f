"""Every worksheet function on up to 100,000 rows and 100 terms, and categories beside R."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

import irls_xl as xl
from irls_xl.core.basics import Array
from irls_xl.core.families import FAMILIES, GLM_FAMILIES
from irls_xl.sheet.declare import DECLARATIONS

from .calls import arguments, ranges_of
from .peers import sparse_in_r, terms_of
from .solvers import draw
from .timing import ms, print_table, timed, times

Calls = dict[str, Callable[[], object]]

SHAPES = [(1000, 5), (10_000, 20), (100_000, 5), (100_000, 99)]


def dependent_table(x: Array, y: Array) -> tuple[pd.DataFrame, str]:
    """The data with a time, clusters of 10 rows, counts and noise with a memory; and a model."""
    random, rows = np.random.default_rng(len(y)), np.arange(len(y))
    memory = np.convolve(random.normal(size=len(y)), np.full(10, 0.3), "same")
    table = pd.DataFrame(x).add_prefix("x")
    model = "y ~ " + " + ".join(table.columns)
    others = pd.DataFrame({"y": y + memory, "t": rows, "store": rows // 10, "n": 1 + rows % 4})
    return table.join(others), model


def functions(x: Array, y: Array) -> Calls:
    ranges = ranges_of(x, y)
    return {
        name: partial(DECLARATIONS[name].call, *arguments(name, ranges)) for name in DECLARATIONS
    }


def families(x: Array, y: Array) -> Calls:
    chances = 1 / (1 + np.exp(-x.sum(axis=1) / np.sqrt(x.shape[1])))
    events = 1.0 * (np.random.default_rng(len(y)).random(len(y)) < chances)
    ys = dict.fromkeys(FAMILIES, y) | dict.fromkeys(GLM_FAMILIES, events)
    return {f"IRLSReport, {name}": partial(xl.IRLSReport, x, ys[name], name) for name in ys}


def models(x: Array, y: Array) -> Calls:
    table, model = dependent_table(x, y)
    calls: Calls = {}
    for term in "TIME(t)", "CLUSTER(store)", "COUNT(n)":
        for name in "IRLSReport", "IRLSSummary", "IRLSCompare":
            calls[f"{name}, {term}"] = partial(getattr(xl, name), table, f"{model} + {term}")
    future = table.tail(12).assign(t=len(y) + np.arange(12))
    calls["IRLSPredict, 12 forecasts"] = partial(
        xl.IRLSPredict, table, f"{model} + TIME(t)", future
    )
    return calls


def every_call(seed: int) -> Iterator[list[str]]:
    columns = []
    for n, k in SHAPES:
        x, y = draw("outliers", n, k, seed)
        xl.IRLSReport(x[:500, :2], y[:500])  # so that no call pays for loading scipy
        calls = functions(x, y) | families(x, y) | models(x, y)
        columns.append({name: ms(timed(call, once=True)[0]) for name, call in calls.items()})
    for name in columns[0]:
        yield [name, *(column[name] for column in columns)]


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
    for n, levels in (2000, 40), (5000, 35), (5000, 200), (20_000, 180):
        x, y, table = with_category(seed, n, levels)
        dummies, ours = timed(partial(xl.LADRegCoeff, x, y))
        column = timed(partial(xl.LADRegCoeff, table, "y ~ ."))[0]
        theirs = sparse_in_r(terms_of(x), y, ours[:, 0])
        ratios = theirs / dummies, theirs / column
        yield [f"{n:,}", str(levels), ms(dummies), *map(times, ratios)]


def run(seed: int) -> None:
    headings = ["call", *(f"{n:,} × {k}" for n, k in SHAPES)]
    print_table("Milliseconds for one call. The target is 1,000", headings, every_call(seed))
    headings = ["rows", "levels", "our ms", "given dummies", "given the column"]
    print_table("quantreg's sfn over an exact fit with a category", headings, categories(seed))
