"""The data that people bring, with no effect in the last predictor."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from statistics import NormalDist

import numpy as np
from numpy.random import Generator

from irls_xl.core.basics import Array

ENGEL = Path(__file__).parents[1] / "tests" / "data" / "files" / "engel.csv"


def with_outliers(random: Generator, x: Array, share: Array | float) -> Array:
    """That share of the values is far too large."""
    wrong = random.random(len(x)) < share
    return random.normal(size=len(x)) + wrong * random.uniform(20, 1000, len(x))


def bunched(random: Generator, x: Array) -> Array:
    """In the top quarter of the last predictor, a quarter of the values is far too large."""
    return with_outliers(random, x, (x[:, -1] > np.quantile(x[:, -1], 0.75)) / 4)


def unequal(random: Generator, x: Array) -> Array:
    """Ten times as large at one end of a predictor, or three times as large in a group."""
    last = x[:, -1]
    spread = 1 + 2 * last if set(last) <= {0, 1} else 1 + 0.9 * last
    return spread * random.normal(size=len(x))


def price_list(random: Generator, x: Array) -> Array:
    """The logarithm of a list price less a discount of 0, 5, 10, 15 or 20%."""
    return np.log(1 - 0.05 * random.choice(5, len(x), p=random.dirichlet([8, 4, 4, 2, 2])))


NOISES: dict[str, Callable[[Generator, Array], Array]] = {
    "normal": lambda random, x: random.normal(size=len(x)),
    "heavy": lambda random, x: random.standard_t(2, len(x)),
    "skewed": lambda random, x: random.lognormal(size=len(x)),
    "unequal": unequal,
    "bow tie": lambda random, x: (0.5 + np.abs(x[:, -1] - 5)) * random.normal(size=len(x)),
    "5% outliers": partial(with_outliers, share=0.05),
    "20% outliers": partial(with_outliers, share=0.2),
    "bunched outliers": bunched,
    "price list": price_list,
    # In these y is the noise alone, so that it stays coarse.
    "rounded": lambda random, x: np.round(random.random() + 2 * random.normal(size=len(x))),
    "ratings": lambda random, x: (
        random.choice(5, len(x), p=random.dirichlet([1, 2, 4, 10, 4])) + 1.0
    ),
    "zeros": lambda random, x: random.lognormal(size=len(x)) * (random.random(len(x)) < 0.5),
}
COARSE = "rounded", "ratings", "zeros"
WILD_SHARES = {"5% outliers": 0.05, "20% outliers": 0.2, "bunched outliers": 0.25}


@cache
def engel_incomes() -> Array:
    """In hundreds of francs."""
    return np.genfromtxt(ENGEL, delimiter=",", names=True)["income"] / 100


@dataclass(frozen=True)
class Situation:
    noise: str
    rows: int
    group: int = 0  # the last predictor is a dummy on this many rows; 0 for a number
    others: int = 1  # predictors before it
    weights: str = ""  # "counts" or "1/variance"
    x: str = ""  # the last predictor is "lognormal" or "Engel", and otherwise uniform

    def __str__(self) -> str:
        parts = [self.noise, f"{self.rows:,} rows"]
        if self.x:
            parts.append(f"{self.x} x")
        if self.group:
            parts.append(f"group of {self.group:,}")
        if self.others > 1:
            parts.append(f"{self.others + 1} predictors")
        if self.weights:
            parts.append(f"weights {self.weights}")
        return ", ".join(parts)

    @property
    def is_stepped(self) -> bool:
        return self.noise in (*COARSE, "price list")

    @property
    def is_very_unequal(self) -> bool:
        return self.noise in ("unequal", "bow tie") or self.weights == "1/variance"

    def true_effect(self, tau: float) -> float:
        """Zero, except that noise which grows with the last predictor tilts its other quantiles."""
        growth = 0.0
        if self.noise == "unequal":
            growth = 2.0 if self.group else 0.9
        elif self.weights == "1/variance":
            growth = 1.0
        return growth * NormalDist().inv_cdf(tau)

    def draw(self, random: Generator) -> tuple[Array, Array, Array | None]:
        """x, y and the weights."""
        x = random.uniform(0, 10, (self.rows, self.others + 1))
        if self.group:
            x[:, -1] = np.arange(self.rows) < self.group
        elif self.x == "lognormal":
            x[:, -1] = 2 * random.lognormal(size=self.rows)
        elif self.x == "Engel":
            x[:, -1] = random.permutation(engel_incomes())[: self.rows]
        y, weights = NOISES[self.noise](random, x), None
        if self.weights == "counts":
            weights = 1.0 + random.poisson(random.exponential(4, self.rows))
        elif self.weights:
            weights = 1 / (1 + x[:, -1]) ** 2
            y /= np.sqrt(weights)
        if self.noise not in COARSE:
            y += 10 + 2 * x[:, :-1].sum(axis=1)
        return x, y, weights
