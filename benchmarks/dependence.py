"""Are p-values and forecasts honest where rows come in time order or in clusters?"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy import signal

import irls_xl as xl
from irls_xl.core.basics import Array

from .timing import print_table

RUNS = 1000
FAMILIES = "lad", "huber", "mm", "ols"
POWER_80 = 2.8  # standard errors: the effect that a test which knew them would find in 80%
HORIZONS = 1, 6, 12

Draw = Callable[[Generator], pd.DataFrame]


def ar1(random: Generator, n: int, rho: float, spikes: bool = False) -> Array:
    """With spikes, one value in twenty is off by ten standard deviations or so."""
    shocks, deviation = random.normal(size=n), 1 / np.sqrt(1 - rho**2) if rho < 1 else 1.0
    shocks[0] *= deviation
    wild = spikes * (random.random(n) < 0.05) * 10 * deviation * random.normal(size=n)
    return np.asarray(signal.lfilter([1], [1, -rho], shocks) + wild)


def trend(random: Generator, n: int, rho: float, spikes: bool = False) -> pd.DataFrame:
    days = np.arange(n, dtype=float)
    return pd.DataFrame({"t": days, "x": days, "y": ar1(random, n, rho, spikes)})


def seasons(random: Generator, years: int, drift: float, period: int = 12) -> pd.DataFrame:
    """Each season is a random walk from year to year, whose steps have the deviation `drift`."""
    table, walks = trend(random, years * period, 0.5), random.normal(size=(years, period))
    return table.assign(season=table.t % period, y=table.y + drift * walks.cumsum(axis=0).ravel())


def two_walks(random: Generator, n: int) -> pd.DataFrame:
    return trend(random, n, 1.0).assign(x=ar1(random, n, 1.0))


def weekdays(random: Generator) -> pd.DataFrame:
    """Shuffled, without weekends, and with a tenth of the other days missing."""
    days = trend(random, 200, 0.8)
    return days[days.t % 7 < 5].sample(frac=0.9, random_state=random)


def panel(random: Generator, units: int, times: int) -> pd.DataFrame:
    """Each unit has a level of its own, and all share an AR(1) series."""
    unit, t = np.divmod(np.arange(units * times), times)
    y = random.normal(size=units)[unit] + ar1(random, times, 0.6)[t] + random.normal(size=len(t))
    return pd.DataFrame({"g": unit, "t": t, "x": t, "y": y})


def clusters(random: Generator, count: int, treated: int, equal: bool = True) -> pd.DataFrame:
    """Half of the variance is shared within a cluster."""
    sizes = np.full(count, 10) if equal else 2 + (7 * random.lognormal(size=count)).astype(int)
    g = np.repeat(np.arange(count), sizes)
    y = random.normal(size=count)[g] + random.normal(size=len(g))
    return pd.DataFrame({"g": g, "x": 1.0 * (g < treated), "y": y})


IN_TIME, CLUSTERED = "y ~ x + TIME(t)", "y ~ x + CLUSTER(g)"
SITUATIONS: dict[str, tuple[str, Draw]] = {
    **{
        f"trend, AR(1) {rho}, {n} rows{', spikes' * spikes}": (
            IN_TIME,
            partial(trend, n=n, rho=rho, spikes=spikes),
        )
        for rho, n in [
            (0.0, 30),
            (0.0, 100),
            (0.5, 30),
            (0.5, 100),
            (0.9, 30),
            (0.9, 100),
            (0.9, 250),
        ]
        for spikes in ([False, True] if rho else [False])
    },
    **{f"random walk on another, {n} rows": (IN_TIME, partial(two_walks, n=n)) for n in (30, 100)},
    "trend, AR(1) 0.8, weekdays with gaps": (IN_TIME, weekdays),
    "trend, 5 rows a date": (IN_TIME, partial(panel, units=5, times=40)),
    "trend, panel of 20 by 30": (f"{IN_TIME} + CLUSTER(g)", partial(panel, units=20, times=30)),
    **{
        f"{count} {'equal' if equal else 'unequal'} clusters, {treated} treated": (
            CLUSTERED,
            partial(clusters, count=count, treated=treated, equal=equal),
        )
        for count, treated in [(10, 5), (20, 3), (50, 25)]
        for equal in (True, False)
    },
}


def size_and_power(
    random: Generator, situation: str, family: str, runs: int, errors: str | None = None
) -> tuple[float, float]:
    """An effect only shifts the estimate, so the same runs show the power too."""
    model, draw = SITUATIONS[situation]
    results = np.empty((runs, 2))
    for result in results:
        line = xl.fit(draw(random), model, family, errors=errors).summary.loc["x"]
        result[:] = line["coeff"], line["upper"] - line["coeff"]
    slopes, margins = results.T
    effect = POWER_80 * np.quantile(np.abs(slopes), 0.95) / 1.96
    power = np.mean([np.abs(slopes + sign * effect) > margins for sign in (-1, 1)])
    return float(np.mean(np.abs(slopes) > margins)), float(power)


def forecast_coverage(random: Generator, draw: Draw, family: str, runs: int) -> Array:
    """Of the 95% range, at each of the last 12 rows."""
    inside = []
    for _ in range(runs):
        table = draw(random)
        past, future = table[:-12], table[-12:]
        model = IN_TIME + " + CAT(season)" * ("season" in table)
        ranges = xl.fit(past, model, family).predict(future, 0.95)
        inside.append(future.y.between(ranges["lower"], ranges["upper"]))
    return np.asarray(np.mean(inside, axis=0))


def size_lines(seed: int) -> Iterator[list[str]]:
    for name in SITUATIONS:
        line = [name]
        for family in FAMILIES:
            size, power = size_and_power(np.random.default_rng(seed), name, family, RUNS)
            line.append(f"{100 * size:.1f}, {100 * power:.0f}")
            if "AR(1) 0.0" in name:
                random = np.random.default_rng(seed)
                line[-1] += (
                    f" ({100 * size_and_power(random, name, family, RUNS, 'independent')[1]:.0f})"
                )
        yield line


def forecast_lines(seed: int) -> Iterator[list[str]]:
    draws = {
        "AR(1) 0.5, 60 rows": partial(trend, n=72, rho=0.5),
        "AR(1) 0.9, 30 rows": partial(trend, n=42, rho=0.9),
        "AR(1) 0.9, 100 rows, spikes": partial(trend, n=112, rho=0.9, spikes=True),
        "AR(1) 1.0, 100 rows": partial(trend, n=112, rho=1.0),
        "fixed months, 96 rows": partial(seasons, years=9, drift=0.0),
        "drifting months, 96 rows": partial(seasons, years=9, drift=0.7),
    }
    for name, draw in draws.items():
        shares = [forecast_coverage(np.random.default_rng(seed), draw, f, RUNS) for f in FAMILIES]
        cells = [", ".join(f"{100 * each[h - 1]:.0f}" for h in HORIZONS) for each in shares]
        yield [name, *cells]


def run(seed: int) -> None:
    title = "Percent with p < 0.05 under no effect, and the power (in brackets, without the dates)"
    print_table(title, ["data", *FAMILIES], size_lines(seed))
    title = "Percent inside the 95% range, 1, 6 and 12 steps ahead"
    print_table(title, ["data", *FAMILIES], forecast_lines(seed))
