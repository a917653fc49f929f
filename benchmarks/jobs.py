"""Whole jobs beside their peers, each with its target."""

import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from glum import GeneralizedLinearRegressor

import irls_xl as xl
from irls_xl.core.basics import Array
from irls_xl.hosts import report_button

from .datasets import KINDS
from .peers import formula_in_r, in_r, sparse_in_r, terms_of
from .reading import beside_pandas, numbers
from .real_tables import as_cells, real_table
from .s_scale import contaminated
from .timing import ms, print_table, timed, times
from .waits import dependent_table, with_category

Lines = Iterator[list[str]]

MILLION, PRIME = 1_000_000, 999_983
GLM_SHAPES = [(10_000, 3), (10_000, 20), (100_000, 1), (100_000, 10), (110_000, 30)]
GLM_TARGETS = {"binomial": 2.5, "poisson": 1.5}  # on 110,000 × 30
REAL_MODELS = [
    ("AER", "CPS1985", "wage ~ education + experience + gender + occupation"),
    ("openintro", "ncbirths", "weight ~ weeks + mage + gained + habit"),
    ("Ecdat", "Schooling", "lwage76 ~ ed76 + exp76 + black + south76"),
    ("Ecdat", "Computers", "price ~ speed + hd + ram + screen + premium"),
    ("mosaicData", "Gestation", "wt ~ gestation + age + ht + smoke"),
    ("AER", "HealthInsurance", "age ~ family + gender + married + education"),
]
AGREEMENT = 1e-3  # glum's own tolerance leaves its coefficients about this near


def faster(job: str, ours: float, peer: str, theirs: float, target: float) -> list[str]:
    return [job, ms(ours), peer, ms(theirs), times(theirs / ours), str(target)]


def slower(job: str, ours: float, base: str, its: float, limit: float) -> list[str]:
    return [job, ms(ours), base, ms(its), times(ours / its), str(limit)]


def mm(seed: int) -> Lines:
    random, ours, theirs = np.random.default_rng(seed), [], []
    for _ in range(5):
        x, y = contaminated(random, 1500, 4, levels=1)
        ours.append(timed(partial(xl.IRLSCoeff, x, y, "mm"))[0])
        code = "lmrob.fit(X, y, lmrob.control())$scale"
        theirs.append(in_r("lmrob", code, terms_of(x), y).seconds)
    yield faster("mm, 1,500 × 4", geometric_mean(ours), "lmrob.fit", geometric_mean(theirs), 3)


def reports() -> Lines:
    """R needs lmrob too, since a report names the outliers. rq takes its faster method."""
    for package, name, model in REAL_MODELS:
        table = real_table(package, name)
        code = 'summary(rq({0}, data = d, method = "{1}"), se = "nid"); lmrob({0}, data = d)'
        theirs = min(formula_in_r(table, code.format(model, method)) for method in ("br", "fn"))
        ours = timed(partial(xl.IRLSReport, as_cells(table), model))[0]
        job = f"IRLSReport, {name}, {len(table):,} × {model.count('+') + 1}"
        yield faster(job, ours, "rq, summary and lmrob", theirs, 4)


def groups(seed: int) -> Lines:
    x, y = KINDS["gaussian"](np.random.default_rng(seed), 50_000, 2)
    ours, lines = timed(partial(xl.IRLSBy, x, y, np.arange(len(y)) // 50.0))
    one = "function(i) coef(summary(rq(y[i] ~ X[i, -1])))[2, 1]"
    code = f"sapply(split(seq_along(y), (seq_along(y) - 1) %/% 50), {one})"
    peer = in_r("rq", code, terms_of(x), y)
    np.testing.assert_allclose([line[5] for line in lines[1:]], peer.answer)
    yield faster("IRLSBy, 1,000 groups of 50 × 2", ours, "rq and summary", peer.seconds, 3)


def glm_data(family: str, n: int, k: int, seed: int) -> tuple[Array, Array]:
    random = np.random.default_rng(seed)
    x = random.normal(size=(n, k))
    odds = np.exp(x.sum(axis=1) / np.sqrt(k) - 0.5)
    y = random.poisson(odds) if family == "poisson" else random.random(n) < odds / (1 + odds)
    return x, np.asarray(y, float)


def by_glum(x: Array, y: Array, family: str) -> Array:
    model = GeneralizedLinearRegressor(family=family, alpha=0).fit(x, y)
    return np.append(model.intercept_, model.coef_)


def glms(seed: int) -> Lines:
    for family in "binomial", "poisson":
        for n, k in GLM_SHAPES:
            x, y = glm_data(family, n, k, seed)
            ours, answer = timed(partial(xl.IRLSCoeff, x, y, family))
            glum, glum_answer = timed(partial(by_glum, np.asfortranarray(x), y, family))
            r = in_r("R", f"glm.fit(X, y, family = {family}())$coefficients", terms_of(x), y)
            np.testing.assert_allclose([glum_answer, r.answer], [answer[:, 0]] * 2, atol=AGREEMENT)
            theirs, peer = min((glum, "glum"), (r.seconds, "glm.fit"))
            target = GLM_TARGETS[family] if n == 110_000 else 1
            yield faster(f"{family}, {n:,} × {k}", ours, peer, theirs, target)


def dummies(seed: int) -> Lines:
    for n, count in (3000, 80), (10_000, 100), (30_000, 120):
        x, y, _ = with_category(seed, n, count + 1)
        ours, answer = timed(partial(xl.LADRegCoeff, x, y))
        theirs = sparse_in_r(terms_of(x), y, answer[:, 0])
        yield faster(f"LADRegCoeff, {n:,} rows, {count} dummies", ours, "sfn", theirs, 2)


def peak_bytes(job: Callable[[], object]) -> int:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def glm_memory(seed: int) -> Lines:
    for k in 1, 3, 10:
        ratios = []
        for family in "binomial", "poisson":
            x, y = glm_data(family, 100_000, k, seed)
            ratios.append(peak_bytes(partial(xl.IRLSCoeff, x, y, family)) / (x.nbytes + y.nbytes))
        yield [str(k), *map(times, ratios), "4"]


def dependent_rows(seed: int) -> Lines:
    for job, n, term in (
        ("a series of 1,000,000 rows", MILLION, "TIME(t)"),
        ("a series of 999,983 rows, a prime", PRIME, "TIME(t)"),
        ("1,000,000 rows in 100,000 clusters", MILLION, "CLUSTER(store)"),
    ):
        table, model = dependent_table(*KINDS["gaussian"](np.random.default_rng(seed), n, 3))
        plain = timed(partial(xl.IRLSReport, table, model))[0]
        ours = timed(partial(xl.IRLSReport, table, f"{model} + {term}"))[0]
        yield slower(job, ours, "the plain report", plain, 2)


def csv_files(seed: int) -> Lines:
    random = np.random.default_rng(seed)
    plain = numbers(random, MILLION, 5)
    mixed = plain.assign(
        Name=[f"row {row}" for row in range(MILLION)],
        Date=np.datetime64("2020-01-01T00:00") + np.arange(MILLION),
        Region=random.choice(["North", "East", "South", "West"], MILLION),
    )
    for job, table in ("5 numbers", plain), ("also a name, a date and a category", mixed):
        with tempfile.TemporaryDirectory() as folder:
            path = str(Path(folder, "data.csv"))
            table.to_csv(path, index=False)
            ours, pandas = beside_pandas(path)
        yield slower(f"irls-xl fit, 1,000,000 rows: {job}", ours, "pandas.read_csv", pandas, 2.5)


def clicked(seed: int) -> Lines:
    x, y = KINDS["outliers"](np.random.default_rng(seed), 10_000, 4)
    cells = [list("abcdy"), *np.column_stack([x, y]).tolist()]

    def report() -> None:
        table = [cells, "Data", 1, 1, [], [], 0]
        Path(report_button.answer("report", table, "y ~ a + b + c + d").result).unlink()

    yield ["10,000 × 4", ms(timed(report)[0]), "2,000"]


def run(seed: int) -> None:
    headings = ["job", "our ms", "peer", "its ms", "times as fast", "target"]
    lines = chain(mm(seed), reports(), groups(seed), glms(seed), dummies(seed))
    print_table("Beside the fastest peer", headings, lines)
    headings = ["job", "our ms", "beside", "its ms", "times as long", "limit"]
    print_table("Beside a simpler job", headings, chain(dependent_rows(seed), csv_files(seed)))
    headings = ["predictors", "binomial", "poisson", "limit"]
    print_table("Peak memory over that of 100,000 rows of data", headings, glm_memory(seed))
    print_table("The report of one click", ["table", "ms", "limit"], clicked(seed))
