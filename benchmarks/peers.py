"""The other solvers, each through its quickest route to the coefficients.

They get the matrix ready-made, with its column of ones and in the memory order that they want.
"""

import math
import signal
import subprocess
import tempfile
import threading
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyqreg
import statsmodels.api as sm
from pinball.linear.solvers import get_solver
from sklearn.linear_model import QuantileRegressor

from irls_xl.core.basics import Array

from .timing import timed

ACCURACY = 1e-6  # a peer counts only if its objective is this near the best


@dataclass(frozen=True)
class Timing:
    name: str
    seconds: float  # infinite for a peer that failed or ran out of time
    answer: Array


def terms_of(x: Array) -> Array:
    return np.asfortranarray(np.column_stack([np.ones(len(x)), x]))


def loss(terms: Array, y: Array, coefficients: Array, tau: float) -> float:
    residuals = y - terms @ coefficients
    return float(residuals @ (tau - (residuals < 0)))


def race(terms: Array, y: Array, taus: list[float], ours: Array) -> list[Timing]:
    """Every peer that finds the minimum for all `taus`, fastest first. Also checks our answer."""
    n = len(y)
    python: dict[str, Callable[[float], Any]] = {
        "pyqreg2 preproc": lambda t: pyqreg.QuantReg(y, terms).fit_preproc_ipm(
            t, np.random.default_rng(0)
        ),
        "pinball pfn": lambda t: get_solver("pfn").solve(terms, y, t).coefficients,
        "pyqreg2 ipm": lambda t: pyqreg.QuantReg(y, terms).fit_ipm(t),
    }
    r = ["pfn"]
    if n <= 12_000:  # beyond this, fn is behind pyqreg2's ipm, and br takes minutes
        r += ["fnb", "br"]
        python["pinball fn"] = lambda t: get_solver("fn").solve(terms, y, t).coefficients
        python["pinball br"] = lambda t: get_solver("br").solve(terms, y, t).coefficients
    if n <= 12_000 and len(taus) == 1:
        python["statsmodels"] = lambda t: sm.QuantReg(y, terms).fit(t).params
    if n <= 2000 and len(taus) == 1:
        model = QuantileRegressor(alpha=0, fit_intercept=False)
        python["scikit-learn"] = lambda t: model.set_params(quantile=t).fit(terms, y).coef_

    def losses(answer: Array) -> Array:
        return np.array(
            [loss(terms, y, b, t) for b, t in zip(answer.reshape(len(taus), -1), taus, strict=True)]
        )

    least, finishers = losses(ours.T), []

    def enter(timing: Timing) -> None:
        if timing.seconds < math.inf and timing.answer.size == ours.size:
            theirs = losses(timing.answer)
            if (theirs < least * (1 - 1e-9) - 1e-9).any():
                raise AssertionError(f"{timing.name} found a lower objective than ours")
            if (theirs <= least * (1 + ACCURACY) + 1e-9).all():
                finishers.append(timing)

    def limit() -> float:
        """A peer that takes twice as long as the leader is out of the race."""
        return 0.2 + 2 * min((timing.seconds for timing in finishers), default=30)

    listed = f"c({', '.join(map(str, taus))})"
    for name, solve in python.items():
        # On many rows a method without preprocessing is slow, but it can win where y has ties.
        once = n > 50_000 and name.endswith("ipm")
        enter(in_python(name, lambda: [solve(tau) for tau in taus], limit(), once))  # noqa: B023
    for method in r:
        code = f"sapply({listed}, function(t) rq.fit.{method}(X, y, t)$coefficients)"
        enter(in_r(f"R {method}", code, terms, y, limit()))
    if len(taus) > 1:  # quantreg's own routines for many quantiles
        for method in "qfnb", "pfnb":
            enter(
                in_r(
                    f"R {method}",
                    f"rq.fit.{method}(X, y, {listed})$coefficients",
                    terms,
                    y,
                    limit(),
                )
            )
    return sorted(finishers, key=lambda timing: timing.seconds)


def in_python(name: str, job: Callable[[], Any], limit: float, once: bool = False) -> Timing:
    def give_up(*_: Any) -> None:
        raise TimeoutError

    signal.signal(signal.SIGALRM, give_up)
    signal.setitimer(signal.ITIMER_REAL, 4 * limit)
    try:
        with warnings.catch_warnings(action="ignore"):
            seconds, answer = timed(job, once)
        return Timing(name, seconds, np.array(answer))
    except Exception:
        return Timing(name, math.inf, np.zeros(0))
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def in_r(
    name: str, code: str, terms: Array, y: Array, limit: float = 600, once: bool = False
) -> Timing:
    """`code` is an R expression in X and y. R times it, or runs it just `once`."""
    process = _r_process()
    with tempfile.TemporaryDirectory() as folder:
        terms.T.tofile(Path(folder, "x"))
        y.tofile(Path(folder, "y"))
        print(folder, *terms.shape, limit, code, once, sep="\t", file=process.stdin, flush=True)
        timer = threading.Timer(4 * limit + 3, process.kill)  # R cannot interrupt its Fortran
        timer.start()
        line = next((line for line in process.stdout if line.startswith("answer")), None)
        timer.cancel()
    if line is None:
        _r_process.cache_clear()
        return Timing(name, math.inf, np.zeros(0))
    seconds, *answer = (float(word.replace("NA", "nan")) for word in line.split()[1:])
    return Timing(name, seconds, np.array(answer))


def sparse_in_r(terms: Array, y: Array, ours: Array) -> float:
    """The seconds of quantreg's sfn, with its sparse matrix ready. Also checks our answer."""
    code = "{if (is.null(kept$S)) kept$S <- as.matrix.csr(X); rq.fit.sfn(kept$S, y)$coefficients}"
    peer = in_r("sfn", code, terms, y)
    assert loss(terms, y, ours, 0.5) <= loss(terms, y, peer.answer, 0.5) * (1 + ACCURACY)
    return peer.seconds


def formula_in_r(table: pd.DataFrame, code: str) -> float:
    """The seconds of an R expression in the data frame d, whose factors are ready."""
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder, "table.csv"), index=False)
        read = f'if (is.null(kept$d)) kept$d <- read.csv("{path}", stringsAsFactors = TRUE)'
        return in_r(
            "R", f"{{ {read}; d <- kept$d; {code}; 0 }}", np.ones((1, 1)), np.ones(1)
        ).seconds


@cache
def _r_process() -> Any:
    script, pipe = Path(__file__).with_name("peers.R"), subprocess.PIPE
    process: Any = subprocess.Popen(["Rscript", script], stdin=pipe, stdout=pipe, text=True)
    process.stdout.readline()  # once it is ready, so that its start counts against no time limit
    return process
