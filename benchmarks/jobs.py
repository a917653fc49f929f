"""The bootstrap, many quantiles and the M-estimators beside their peers."""

from collections.abc import Callable
from statistics import geometric_mean

import numpy as np

from irls_xl import IRLSCoeff, LADRegCoeffSE, QuantRegCoeff
from irls_xl.core.basics import Array

from .datasets import KINDS
from .peers import in_r, race, terms_of
from .solvers import draw
from .timing import ms, print_table, timed, times

Job = Callable[[Array, Array], tuple[float, float]]  # our seconds, and the fastest peer's
TAUS = [round(0.05 * step, 2) for step in range(1, 20)]


def bootstrap(x: Array, y: Array) -> tuple[float, float]:
    seconds, ours = timed(lambda: LADRegCoeffSE(x, y, nboots=500)[:, 0])
    fit = "coef = rq.fit.fnb(X, y)$coefficients"
    peers = []
    for method in ["pxy", "xy"][: 1 + (len(y) <= 3000)]:  # beyond that, xy is ten times slower
        code = f'apply(boot.rq(X, y, R = 500, bsmethod = "{method}", {fit})$B, 2, sd)'
        peers.append(in_r(method, code, terms_of(x), y, limit=60))
    if not any(np.isfinite(peer.seconds) for peer in peers):
        peers.append(in_r("xy", code.replace("pxy", "xy"), terms_of(x), y))
    best = min(peers, key=lambda peer: peer.seconds)
    # Other resamples give similar figures, unless ties make them hang on a few resamples.
    if len(np.unique(y)) == len(y):
        assert 0.7 < np.median(ours / best.answer) < 1.4
    return seconds, best.seconds


def quantiles(x: Array, y: Array) -> tuple[float, float]:
    seconds, ours = timed(lambda: QuantRegCoeff(x, y, TAUS))
    return seconds, race(terms_of(x), y, TAUS, ours)[0].seconds


def m_estimator(family: str) -> Job:
    def job(x: Array, y: Array) -> tuple[float, float]:
        seconds, ours = timed(lambda: IRLSCoeff(x, y, family)[:, 0])
        code = f"rlm(X, y, psi = psi.{family}, acc = 1e-10, maxit = 1000)$coefficients"
        peer = in_r("rlm", code, terms_of(x), y)
        # rlm rounds the normal quartile to 0.6745, which shows in the fifth digit.
        assert np.abs(terms_of(x) @ (ours - peer.answer)).mean() < 1e-4 * y.std()
        return seconds, peer.seconds

    return job


def run(seed: int) -> None:
    large = [(10_000, 2), (20_000, 15), (120_000, 6)]
    jobs: list[tuple[str, Job, list[tuple[int, int]]]] = [
        ("500 resamples", bootstrap, [(1000, 2), (1000, 15), (2500, 6), (10_000, 3)]),
        ("19 quantiles", quantiles, [(2000, 5), *large]),
        ("Huber", m_estimator("huber"), large),
        ("bisquare", m_estimator("bisquare"), large),
    ]

    def line(name: str, job: Job, n: int, k: int) -> list[str]:
        results = [job(*draw(kind, n, k, seed)) for kind in KINDS]
        ratios = [theirs / ours for ours, theirs in results]
        return [
            name,
            f"{n:,}",
            str(k),
            ms(results[0][0]),
            *map(times, [*ratios, geometric_mean(ratios)]),
        ]

    headings = ["job", "rows", "predictors", "our ms, gaussian", *KINDS, "geometric mean"]
    rows = (line(name, job, *shape) for name, job, shapes in jobs for shape in shapes)
    print_table("The fastest peer's time over ours", headings, rows)
