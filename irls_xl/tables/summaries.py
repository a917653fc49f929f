"""Which rows are totals, means and the like. docs/technical/tables.md states the rule."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, product
from typing import NamedTuple

import numpy as np

from ..core.basics import Array, Indices, Mask
from .cells import CellColumn
from .columns import Column, Source
from .errors import VALUE, CellError
from .spelling import is_word

# Words that are also common names or categories are left out: Max, SD, Media, Somme and Soma.
TOTAL_WORDS = (
    "grand total|sub total|total|totals|subtotal|subtotals|sum|summe|zwischensumme|gesamtsumme|"
    "gesamt|insgesamt|gesamtergebnis|totaux|totale|subtotale|totaal|subtotaal|totalt|suma|summa|"
    "razem|итого|всего|合计|总计|小计|合計|総計|小計"
)
STATISTIC_WORDS = (
    "mean|average|avg|median|std dev|stdev|stddev|standard deviation|mittelwert|durchschnitt|"
    "standardabweichung|moyenne|médiane|écart type|promedio|mediana|gemiddelde"
)
LABEL_WORDS = f"{TOTAL_WORDS}|{STATISTIC_WORDS}"
PART_WORDS = "of which|thereof|davon|darunter|waarvan"  # such a row is data, but not in the total
AT_AN_END = re.compile(rf"^({LABEL_WORDS}|{PART_WORDS})\b|\b({LABEL_WORDS})$")
LAST_WORDS = {phrase.split()[-1] for phrase in f"{LABEL_WORDS}|{PART_WORDS}".split("|")}
# Every label contains one of these. "subtotal" contains "total", so it needs no search of its own.
STEMS = [word for word in LAST_WORDS if sum(other in word for other in LAST_WORDS) == 1]

FEWEST_SUMMED = 8  # among fewer rows a real one is too often the sum, as in 10, 20, 30, 40, 100
EXACTLY = 1e-12  # of the numbers' sizes: it allows for floating point and for a file's 15 digits
MOST_ROUNDING = 0.01  # of a sum, so that 2 + 3 does not pass for 6
MOST_CHANCE = 0.01  # that rows of data would add up as well as labelled rows do


class Labelled(NamedTuple):
    """The rows that have one summary word in one column."""

    word: str
    rows: Indices
    texts: Indices  # the same number for the same text
    is_bare: Mask  # whether the cell is nothing but the word

    @property
    def is_total(self) -> bool:
        return self.word in TOTAL_WORDS.split("|")

    @property
    def is_level(self) -> bool:
        """A level of a category often stands on two rows in a row, and a subtotal does not."""
        sizes = np.bincount(self.texts)
        neighbours = int(np.count_nonzero(np.diff(self.rows) == 1))
        return 1 not in sizes and neighbours > 2 * len(sizes)

    def is_alone(self, count: Column | None) -> Mask:
        """Which rows have a text that no other has. The grade Average may have a COUNT above 1."""
        is_alone: Mask = np.bincount(self.texts)[self.texts] == 1
        if count and not self.is_total:
            is_alone &= ~(count.numbers[self.rows] > 1)
        return is_alone


def find_summaries(
    source: Source, y: Column, x: Sequence[Column], rows: Indices, count: Column | None
) -> tuple[list[int], int | None]:
    """The summaries among `rows`, and any row that is the sum of too few others to be one.

    `x` are the numeric predictors, and `count` is the column of COUNT.
    """
    found, totals = _labelled_summaries(source, rows, count)
    rest = np.delete(rows, rows.searchsorted(found)) if found else rows
    end = exact_sum(y.numbers[rest], (column.numbers[rest] for column in x))
    possible_total = None if end is None else int(rest[end])
    if end is not None and len(rest) - 1 >= FEWEST_SUMMED:
        found, rest, possible_total = sorted([*found, int(rest[end])]), np.delete(rest, end), None
    for column, total in product([y, *x], totals):
        _refuse_subtotals(column, total, rest)
    return found, possible_total


def _labelled_summaries(
    source: Source, rows: Indices, count: Column | None
) -> tuple[list[int], list[int]]:
    """Which of `rows` are summaries by their labels, and which of those are totals on trust."""
    columns = [column.cells for column in [*source.columns, *source.index]]
    every = [labelled for column in columns for labelled in _labelled_in(column, rows)]
    if all(each.is_level for each in every):
        return [], []
    unlabelled = np.setdiff1d(rows, np.concatenate([each.rows for each in every]))
    every = [each for each in every if each.word not in PART_WORDS.split("|")]
    numbers = [c.numbers for c in source.columns if c.has_numbers]
    bare = [(i, each) for each in every for i in each.rows[each.is_alone(count) & each.is_bare]]
    # The oil company Total has a country and a trade beside its name, as other companies do.
    trusted = [(int(i), each) for i, each in bare if sum(is_word(c.cell(i)) for c in columns) == 1]
    found, proved = {row for row, _ in trusted}, set[int]()
    # Once the subtotals are gone, the total of a region has its own rows beside it.
    while more := _adding_up(every, numbers, unlabelled, np.setdiff1d(rows, list(found)), proved):
        proved |= more
        found |= more

    rest = np.setdiff1d(rows, list(found))
    for each in every:
        # A word that other rows of data have too, as in "Total hip" and "Total knee", is a name.
        left = np.intersect1d(each.rows, rest).tolist()
        if left in (rest[:1].tolist(), rest[-1:].tolist()):
            trusted += [(row, each) for row in left if row in each.rows[each.is_alone(count)]]
    totals = [row for row, each in trusted if row not in proved and each.is_total]
    return sorted(found.union(row for row, _ in trusted)), totals


def _labelled_in(column: CellColumn, rows: Indices) -> Iterator[Labelled]:
    """The rows whose cell begins or ends with a summary word, for each such word."""
    if column.codes is None or (column.spelled is not None and np.isfinite(column.spelled).all()):
        return
    # Most columns have none of the words anywhere, which one long text shows most quickly.
    everything = " ".join([cell for cell in column.texts if isinstance(cell, str)]).casefold()
    if not (stems := [stem for stem in STEMS if stem in everything]):
        return
    has_stem = re.compile("|".join(stems), re.IGNORECASE).search
    by_word: dict[str, dict[int, str]] = defaultdict(dict)
    for code, cell in enumerate(column.texts):
        if isinstance(cell, str) and has_stem(cell):
            text = " ".join(re.findall(r"[^\W_]+", cell.casefold()))
            if label := AT_AN_END.search(text):
                by_word[label[0]][code] = text
    for word, texts in by_word.items():
        numbering = {text: number for number, text in enumerate({word, *texts.values()})}
        text_of_code = np.full(len(column.texts) + 1, -1)
        text_of_code[list(texts)] = [numbering[text] for text in texts.values()]
        text_of_row = text_of_code[column.codes[rows]]
        if len(found := np.flatnonzero(text_of_row >= 0)):
            own = text_of_row[found]
            yield Labelled(word, rows[found], own, own == numbering[word])


def _adding_up(
    every: list[Labelled],
    numbers: list[Array],
    unlabelled: Indices,
    rest: Indices,
    proved: set[int],
) -> set[int]:
    """The labelled rows that add up. All rows with the same text must, and in the same column."""
    adding: set[int] = set()
    for each in every:
        is_open = ~np.isin(each.rows, list(proved))
        labelled, texts = each.rows[is_open], each.texts[is_open]
        if not len(labelled) or each.is_level:
            continue
        is_alone, tries = np.bincount(texts)[texts] == 1, len(numbers) * len(set(texts))
        # Other labels may be summaries too, or grades such as Average among the rows of data.
        others = np.setdiff1d(rest, each.rows)
        for parts in [unlabelled] if len(others) == len(unlabelled) else [unlabelled, others]:
            for values in numbers:
                sums, means = _chances(values, labelled, parts)
                # A pivot table of averages calls them totals too.
                adding.update(labelled[_is_beyond_chance(means, texts, tries)].tolist())
                if each.is_total and (is_sum := _is_beyond_chance(sums, texts, tries)).any():
                    # Among other subtotals, that of a single row is one too.
                    adding.update(labelled[is_sum | (is_alone & np.isfinite(sums))].tolist())
    return adding


def _is_beyond_chance(chances: Array, texts: Indices, tries: int) -> Mask:
    """The chances of rows with the same text multiply. The limit has Bonferroni's correction."""
    return np.bincount(texts, np.log(chances))[texts] <= np.log(MOST_CHANCE / tries)


@np.errstate(all="ignore")
def _chances(values: Array, labelled: Indices, parts: Indices) -> tuple[Array, Array]:
    """For each labelled row, the chance that a row of data would be as near to a sum, and a mean.

    They are those of the parts just above it, just below it, or of all. Infinite if it is not near.
    """
    parts = parts[np.isfinite(values[parts])]
    size, numbers = len(labelled), np.tile(values[parts], 2)
    groups = np.concatenate([labelled.searchsorted(parts), np.full(len(parts), size + 1)])
    lowest, highest = np.full(size + 2, np.inf), np.full(size + 2, -np.inf)
    np.minimum.at(lowest, groups, numbers)
    np.maximum.at(highest, groups, numbers)
    beside = np.array([np.arange(size), np.arange(size) + 1, np.full(size, size + 1)])
    count = np.bincount(groups, minlength=size + 2)[beside]
    total = np.bincount(groups, numbers, size + 2)[beside]
    largest = np.maximum(highest, -lowest)[beside]
    count[2, 1:-1] = 0  # a summary of all rows comes first or last

    own = values[labelled]
    digit = _last_digit(own)
    rounding = np.minimum(digit * np.sqrt(count), MOST_ROUNDING * np.abs(total))
    is_sum = (np.abs(own - total) <= rounding) & (count > 0)
    is_mean = (np.abs(own - total / count) <= digit / 2 + EXACTLY * largest) & (count > 0)
    chance = np.minimum(digit / (highest - lowest)[beside], 1)
    # A sum that is larger than each of its parts is unlike any row of data.
    chance_of_sum = np.where(np.abs(total) > largest, EXACTLY, chance)
    sums, means = np.where(is_sum, chance_of_sum, np.inf), np.where(is_mean, chance, np.inf)
    return sums.min(axis=0), means.min(axis=0)


def _last_digit(values: Array) -> Array:
    """What each number seems to be rounded to: 1 for 43, and 0.01 for 43.25."""
    digit = EXACTLY * np.abs(values)
    for decimals in range(8, -1, -1):
        digit[values.round(decimals) == values] = 10.0**-decimals
    return digit


def _refuse_subtotals(column: Column, total: int, rows: Indices) -> None:
    """If `rows` add up to two or more times the row `total`, some of them are subtotals."""
    parts = column.numbers[rows][np.isfinite(column.numbers[rows])]
    if len(parts) and np.abs(parts).max() < abs(column.numbers[total]) < np.inf:
        times = parts.sum() / column.numbers[total]
        if times > 1.5 and abs(times - round(times)) <= EXACTLY * len(parts):
            raise CellError(
                VALUE,
                f"the rows add up to {times:.0f} times the total in {column.at(total)}, so some "
                "of them are subtotals, as in a pivot table. Switch its subtotals off, or use "
                "the rows that it was made from",
            )


@np.errstate(over="ignore", invalid="ignore")
def exact_sum(y: Array, x: Iterable[Array]) -> int | None:
    """The last or the first row, if it is the sum of the others in y and in each column of x."""
    ends = [len(y) - 1, 0] if len(y) else []
    for column in chain([y], x):
        numbers, total = column, column.sum()
        if not np.isfinite(total):  # as in SUM, text counts as 0
            numbers = column[np.isfinite(column)]
            total = numbers.sum()
        tolerance = EXACTLY * np.sqrt(len(numbers) * (numbers @ numbers))
        ends = [row for row in ends if abs(2 * column[row] - total) <= tolerance < np.inf]
        if not ends:
            return None
    # Among zeros, or small whole numbers such as -1, 0 and 1, a real row is often the sum.
    return next((row for row in ends if y[row] != 0 and np.count_nonzero(y == y[row]) == 1), None)
