"""The kinds of data that the benchmarks use."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from irls_xl.core.basics import Array

Data = tuple[Array, Array]


def gaussian(random: Generator, n: int, k: int) -> Data:
    x = random.normal(size=(n, k))
    return x, 1 + x @ random.uniform(-2, 2, k) + random.normal(size=n)


def skewed(random: Generator, n: int, k: int) -> Data:
    """Lognormal predictors, and noise that grows with the first."""
    x = random.lognormal(size=(n, k))
    return x, 1 + x @ random.uniform(-2, 2, k) + (0.2 + x[:, 0]) * random.standard_t(3, n)


def dated(random: Generator, n: int, k: int) -> Data:
    """Rows in time order: a date column, drifting predictors and a drifting level."""
    x = random.normal(size=(n, k)) + random.normal(size=(n, k)).cumsum(axis=0) * 2 / n**0.5
    x[:, 0] = 44000 + np.floor(np.linspace(0, 1500, n))
    slopes = random.uniform(-2, 2, k)
    slopes[0] = 0.01
    drift = random.normal(size=n).cumsum() * 2 / n**0.5
    return x, x @ slopes + drift + random.normal(size=n)


def whole(random: Generator, n: int, k: int) -> Data:
    """Small whole numbers, a third of the predictors rare dummies, and rounded y.

    Half of the seeds have whole slopes too, which puts a third of all rows on the fit.
    """
    x = random.integers(0, 5, (n, k)).astype(float)
    for column in range(k - k // 3, k):
        x[:, column] = 0
        x[random.choice(n, random.integers(2, n // 200 + 4), replace=False), column] = 1
    slopes = random.uniform(-3, 3, k)
    if random.random() < 0.5:
        slopes = slopes.round()
    return x, np.round(1 + x @ slopes + random.normal(size=n))


def outliers(random: Generator, n: int, k: int) -> Data:
    """Gaussian, with one y in ten grossly wrong."""
    x, y = gaussian(random, n, k)
    wrong = random.random(n) < 0.1
    y[wrong] += random.uniform(50, 1000, wrong.sum())
    return x, y


KINDS: dict[str, Callable[[Generator, int, int], Data]] = {
    kind.__name__: kind for kind in (gaussian, skewed, dated, whole, outliers)
}
