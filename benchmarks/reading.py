"""The reader: models on real tables beside R, and then workbooks and wide CSV files."""

import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import pandas as pd

import irls_xl as xl

from .peers import formula_in_r
from .real_tables import as_cells, real_table
from .timing import ms, print_table, timed, times

# Real tables of 4,000 rows or more, with categories as text.
MODELS = {
    ("AER", "CPS1988"): "wage ~ education + experience + ethnicity + smsa + region + parttime",
    ("AER", "CollegeDistance"): "score ~ gender + ethnicity + fcollege + urban + distance + region",
    ("AER", "CPSSW8"): "earnings ~ gender + age + region + education",
    ("AER", "NMES1988"): "income ~ health + region + age + gender + married + school + employed",
    ("Ecdat", "Computers"): "price ~ speed + hd + ram + screen + cd + multi + premium + trend",
    ("ggplot2", "diamonds"): "price ~ carat + cut + color + clarity",
    ("mlmRev", "Exam"): "normexam ~ standLRT + sex + schgend + vr + intake",
    ("nlme", "MathAchieve"): "MathAch ~ Minority + Sex + SES + MEANSES",
}


def models() -> Iterator[list[str]]:
    ratios: list[list[float]] = []
    for (package, name), model in MODELS.items():
        table = real_table(package, name)
        theirs = formula_in_r(table, f'rq({model}, data = d, method = "fn")')
        ours = [timed(partial(xl.LADRegCoeff, data, model))[0] for data in (table, as_cells(table))]
        ratios.append([theirs / seconds for seconds in ours])
        yield [name, f"{len(table):,}", ms(theirs), *map(ms, ours), *map(times, ratios[-1])]
    means = map(geometric_mean, zip(*ratios, strict=True))
    yield ["geometric mean", "", "", "", "", *map(times, means)]


def processor_seconds(*arguments: str) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, *arguments], stdout=subprocess.DEVNULL, check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def speeds(seed: int) -> Iterator[list[str]]:
    rng = np.random.default_rng(seed)
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "data.xlsx"))
        numbers(rng, 100_000, 10).to_excel(path, index=False, engine="xlsxwriter")
        yield ["irls-xl fit on 100,000 x 10 cells of xlsx", *map(ms, beside_pandas(path))]

        path = str(Path(folder, "data.csv"))
        numbers(rng, 100, 2500).to_csv(path, index=False)
        yield [
            "irls-xl fit on 100 x 2,500 cells of CSV",
            *map(ms, beside_pandas(path, "--x", "x1")),
        ]


def numbers(rng: np.random.Generator, rows: int, columns: int) -> pd.DataFrame:
    names = ["y", *(f"x{j}" for j in range(1, columns))]
    return pd.DataFrame(rng.normal(size=(rows, columns)).round(4), columns=names)


def beside_pandas(path: str, *options: str) -> tuple[float, float]:
    """The seconds of `irls-xl fit` and of pandas' reading, each as a whole process."""
    reader = "read_excel({!r}, engine='calamine')" if path.endswith("xlsx") else "read_csv({!r})"
    ours = "-m", "irls_xl", "fit", path, "--y", "y", *options
    theirs = "-c", f"import pandas; pandas.{reader.format(path)}"
    runs = [(processor_seconds(*ours), processor_seconds(*theirs)) for _ in range(3)]
    fit, read = np.median(runs, axis=0)
    return fit, read


def run(seed: int) -> None:
    headings = ["table", "rows", "rq", "DataFrame", "cells", "times, DataFrame", "times, cells"]
    print_table("LADRegCoeff with a model, in milliseconds", headings, models())
    print_table("Reading, in milliseconds", ["job", "ours", "pandas' reading"], speeds(seed))
