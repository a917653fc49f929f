"""LADRegCoeff and QuantRegCoeff beside every exact peer."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from matplotlib.figure import Figure

from irls_xl import CellError, LADRegCoeff, QuantRegCoeff
from irls_xl.core.basics import Array

from .datasets import KINDS
from .peers import Timing, race, terms_of
from .timing import ms, print_table, timed, times

SHAPES = [
    *((11, 2), (150, 8), (1000, 1), (1000, 15), (5000, 5), (5000, 50)),
    *((n, k) for n in (10_000, 60_000) for k in (1, 5, 15, 50)),
    # With more predictors at these sizes, the peers would take minutes.
    *((250_000, k) for k in (1, 5, 15)),
    *((1_000_000, k) for k in (1, 5)),
]
PLOT = Path(__file__).parents[1] / "docs" / "technical" / "speed.png"


@dataclass(frozen=True)
class Case:
    n: int
    k: int
    kind: str
    seconds: float
    peers: list[Timing]

    def ratio(self, language: str = "") -> float:
        """The fastest peer's time over ours; of R's or Python's alone if `language` says so."""
        ours = (
            p for p in self.peers if not language or p.name.startswith("R ") == (language == "R")
        )
        return next(ours).seconds / self.seconds


def draw(kind: str, n: int, k: int, seed: int) -> tuple[Array, Array]:
    random = np.random.default_rng([seed, n, k])
    while True:
        x, y = KINDS[kind](random, n, k)
        try:
            LADRegCoeff(x, y, True, 0)
        except CellError:  # two rare dummies fell on the same rows
            continue
        return x, y


def measure(kind: str, n: int, k: int, tau: float, seed: int) -> Case:
    x, y = draw(kind, n, k, seed)
    seconds, ours = timed(lambda: LADRegCoeff(x, y) if tau == 0.5 else QuantRegCoeff(x, y, tau))
    return Case(n, k, kind, seconds, race(terms_of(x), y, [tau], ours))


def run(seed: int) -> None:
    cases: list[Case] = []

    def line(n: int, k: int) -> list[str]:
        # A third of the cases, spread over every kind, use another quantile.
        taus = [(0.5, 0.5, 0.75, 0.5, 0.5, 0.2)[(len(cases) + i) % 6] for i in range(len(KINDS))]
        row = [measure(kind, n, k, tau, seed) for kind, tau in zip(KINDS, taus, strict=True)]
        cases.extend(row)
        [(leader, _)] = Counter(case.peers[0].name for case in row).most_common(1)
        return [f"{n:,}", str(k), ms(row[0].seconds), *(times(c.ratio()) for c in row), leader]

    headings = ["rows", "predictors", "our ms, gaussian", *KINDS, "usual fastest peer"]
    print_table("The fastest peer's time over ours", headings, (line(*s) for s in SHAPES))
    groups = [
        ("10,000 and up", "any", [c.ratio() for c in cases if c.n >= 10_000]),
        ("1,000 to 5,000", "R", [c.ratio("R") for c in cases if 1000 <= c.n < 10_000]),
        ("1,000 to 5,000", "Python", [c.ratio("Python") for c in cases if 1000 <= c.n < 10_000]),
        ("11 to 150", "Python", [c.ratio("Python") for c in cases if c.n < 1000]),
    ]
    rows = [
        [
            size,
            peers,
            len(r),
            times(geometric_mean(r)),
            times(min(r)),
            sum(v > 1 for v in r),
            sum(v >= 2 for v in r),
        ]
        for size, peers, r in groups
    ]
    print_table(
        "Summary",
        ["rows", "peers", "cases", "geometric mean", "worst", "ahead", "2x or more"],
        rows,
    )
    plot(cases)


def plot(cases: list[Case]) -> None:
    figure = Figure(figsize=(8, 4.4), layout="constrained")
    axes = figure.subplots()
    for index, (kind, marker) in enumerate(zip(KINDS, "os^Dx", strict=True)):
        spread = 1.12 ** (index - 2)  # side by side, so that the kinds do not hide each other
        points = [(case.n * spread, case.ratio()) for case in cases if case.kind == kind]
        rows, ratios = np.array(points).T
        axes.scatter(rows, ratios, s=16, marker=marker, label=kind)
    for level, style in (1, "-"), (7, "--"):
        axes.axhline(level, color="grey", linestyle=style, linewidth=1)
    axes.set(xscale="log", yscale="log", xlabel="rows", ylabel="fastest peer's time / ours")
    axes.set_yticks(
        [0.1, 0.2, 0.5, 1, 2, 5, 10, 20], ["0.1", "0.2", "0.5", "1", "2", "5", "10", "20"]
    )
    axes.set_title("Exact LAD and quantile fits, 1 to 50 predictors. Above 1, irls_xl is faster")
    axes.legend(loc="lower right")
    figure.savefig(PLOT, dpi=100)
