"""Are the p-values, ranges and flags of binomial and poisson honest, from both sides?"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from irls_xl.analysis.analysis import Settings, analyse
from irls_xl.analysis.predicting import predictions_of
from irls_xl.core.basics import Array, FitError
from irls_xl.sheet.arguments import make_family
from irls_xl.tables.errors import CellError
from irls_xl.tables.reading import read_table

from .errors import Outcome, outcome_of
from .timing import print_table

RUNS = 1000
MOST_SIZE = 0.08
NEW_ROWS = 50
TRIALS = 20
BINOMIAL_KINDS = "yes/no", "rare yes", "overdispersed shares"


@dataclass(frozen=True)
class Situation:
    """The first predictor has an effect. The second, which is tested, has none unless steep."""

    kind: str
    rows: int
    x: str = "normal"  # or "lognormal"; "group", a dummy on ten rows; "steep", skewed and strong

    def __str__(self) -> str:
        return f"{self.kind}, {self.rows} rows" + ("" if self.x == "normal" else f", {self.x} x")

    @property
    def family(self) -> str:
        return "binomial" if self.kind in BINOMIAL_KINDS else "poisson"

    @property
    def effect(self) -> float:
        return 0.4 if self.x == "steep" else 0.0

    @property
    def most_width(self) -> float:
        return 2.0 if self.rows < 25 or self.x == "group" else 1.5

    def draw(self, random: np.random.Generator, n: int) -> tuple[Array, Array, Array | None]:
        x = random.normal(size=(n, 2))
        if self.x == "lognormal":
            x[:, 1] = np.exp(x[:, 1])
        if self.x == "group":
            x[:, 1] = np.arange(n) < 10 * n / self.rows
        if self.x == "steep":
            x[:, 1] = np.minimum(np.exp(0.7 * x[:, 1]), 8)
        y = _draw_y(self.kind, np.exp(x @ [0.5, self.effect]), random).astype(float)
        return x, y, np.full(n, float(TRIALS)) if "shares" in self.kind else None


def _draw_y(kind: str, effect: Array, random: np.random.Generator) -> Array:
    n = len(effect)
    odds = effect**2 / (15 if kind == "rare yes" else 1)
    chance = odds / (1 + odds)
    draws = {
        "yes/no": lambda: random.random(n) < chance,
        "rare yes": lambda: random.random(n) < chance,
        "overdispersed shares": lambda: (
            random.binomial(TRIALS, random.beta(8 * chance, 8 * (1 - chance))) / TRIALS
        ),
        "Poisson counts": lambda: random.poisson(4 * effect),
        "rare counts": lambda: random.poisson(0.3 * effect),
        "overdispersed counts": lambda: random.poisson(random.gamma(1, 5 * effect)),
        "gamma amounts": lambda: random.gamma(2, 500 * effect),
        "lognormal amounts": lambda: 1000 * effect * random.lognormal(size=n),
        "amounts, 70% zeros": lambda: random.gamma(2, 500 * effect) * (random.random(n) < 0.3),
    }
    return np.asarray(draws[kind]())


S = Situation
SITUATIONS = [
    *(S("yes/no", n) for n in (15, 25, 100, 500)),
    *(S("yes/no", 100, x) for x in ("lognormal", "group")),
    *(S("rare yes", 200, x) for x in ("normal", "group")),
    *(S("overdispersed shares", n) for n in (10, 50)),
    *(S("Poisson counts", n) for n in (12, 100)),
    *(S("rare counts", 100, x) for x in ("normal", "group")),
    *(S("overdispersed counts", n) for n in (25, 100, 500)),
    *(S("overdispersed counts", 100, x) for x in ("lognormal", "group")),
    *(S(kind, n, "steep") for kind in ("Poisson counts", "gamma amounts") for n in (30, 200)),
    *(S("gamma amounts", n) for n in (25, 200)),
    *(S("lognormal amounts", n) for n in (25, 200)),
    S("lognormal amounts", 200, "lognormal"),
    *(S("amounts, 70% zeros", 200, x) for x in ("normal", "group")),
]


def simulate_tests(situation: Situation, param: float | None, runs: int, seed: int) -> Outcome:
    random = np.random.default_rng([seed, situation.rows])
    settings = Settings(make_family(situation.family, param))
    results = np.full((runs, 2), np.nan)  # the estimate's miss, and half of its interval
    for run in range(runs):
        with suppress(CellError, FitError), np.errstate(all="ignore"):  # a y that never varies
            table = read_table(*situation.draw(random, situation.rows))
            line = analyse(table, settings).estimates(0.05)[-1]
            results[run] = line.coefficient - situation.effect, line.upper - line.coefficient
    return outcome_of(*results.T)


def simulate_rows(situation: Situation, runs: int, seed: int) -> Array:
    """The shares of new rows in their 80% and 95% ranges, of tables with a flag, and of flags."""
    random = np.random.default_rng([seed, situation.rows])
    settings, results = Settings(make_family(situation.family)), []
    for _ in range(runs):
        with suppress(CellError), np.errstate(all="ignore"):
            analysis = analyse(read_table(*situation.draw(random, situation.rows)), settings)
            x, y, _ = situation.draw(random, NEW_ROWS)
            new = analysis.read_new(x)
            ranges = [predictions_of(analysis, new, level).values for level in (0.8, 0.95)]
            covered = [np.mean((lines[:, 1] <= y) & (y <= lines[:, 2])) for lines in ranges]
            flagged = analysis.verdicts.flagged
            results.append([*covered, flagged.any(), flagged.mean()])
    return np.asarray(np.array(results).mean(axis=0))


def cell(situation: Situation, outcome: Outcome) -> str:
    size, width = f"{100 * outcome.size:.1f}", f"{outcome.width:.2f}"
    size = f"**{size}**" if outcome.size > MOST_SIZE else size
    return f"{size}, **{width}**" if outcome.width > situation.most_width else f"{size}, {width}"


def lines(runs: int, seed: int) -> Iterator[list[str]]:
    for situation in SITUATIONS:
        tests = [cell(situation, simulate_tests(situation, p, runs, seed)) for p in (None, 1.345)]
        shares = simulate_rows(situation, runs // 4, seed)
        yield [str(situation), *tests, *(f"{100 * share:.1f}" for share in shares)]


def run(seed: int) -> None:
    title = (
        "Percent with p < 0.05, and the width over the ideal one. Bold misses a target. "
        "Then the percent of new rows in their range, and of clean tables and rows with a flag"
    )
    headings = ["data", "plain", "resistant", "80% range", "95% range", "tables", "rows"]
    print_table(title, headings, lines(RUNS, seed))
