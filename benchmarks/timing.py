"""Timing and printing."""

import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from irls_xl.analysis import cache

BUDGET = 0.1  # seconds of repeats
LONG = 1.0  # a first run this long is taken as it is: warming up would not change it


def timed(job: Callable[[], Any], once: bool = False) -> tuple[float, Any]:
    """The median seconds of a few warm runs, and the result. No run recalls an earlier fit."""
    times: list[float] = []
    while len(times) < 4 or sum(times[1:]) < BUDGET:
        cache.forget()
        started = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - started)
        if once or times[0] > LONG:
            return times[0], result
    return statistics.median(times[1:]), result


def ms(seconds: float) -> str:
    value = 1000 * seconds
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


def times(ratio: float) -> str:
    return f"{ratio:.1f}" if ratio >= 1 else f"{ratio:.2f}"


def print_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    print(f"\n{title}\n")
    for row in headings, ["---"] * len(headings):
        print("|", " | ".join(row), "|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)
