"""IRLSCompare gives its errors in y's own units, whatever the model does to y."""

import numpy as np
import pytest
from pytest import approx

import irls_xl as xl

# So few rows that cross-validation leaves out one at a time.
AREA = np.array([31.0, 45, 52, 60, 74, 83, 97, 110, 128])
PRICE = np.array([1200.0, 1900, 1700, 2600, 3900, 3500, 6100, 7000, 13000])


def errors(price, y, family):
    table = [["Area", "Price"], *np.column_stack([AREA, price]).tolist()]
    *_, (_, mean), (_, median) = xl.IRLSCompare(table, f"{y} ~ Area", family)
    return np.array([mean, median])


@pytest.mark.parametrize(
    ("y", "there", "back"),
    [
        ("LN(Price)", np.log, np.exp),
        ("LOG10(Price)", np.log10, lambda value: 10**value),
        ("SQRT(Price)", np.sqrt, np.square),
    ],
)
def test_the_errors_are_the_misses_in_price_of_fits_that_leave_out_a_row(y, there, back):
    misses = []
    for row, (area, price) in enumerate(zip(AREA, PRICE, strict=True)):
        line = np.polyfit(np.delete(AREA, row), there(np.delete(PRICE, row)), 1)
        misses.append(abs(price - back(np.polyval(line, area))))
    assert errors(PRICE, y, "ols") == approx([np.mean(misses), np.median(misses)], rel=1e-4)


@pytest.mark.parametrize("family", ["lad", "huber", "mm"])
def test_prices_in_cents_have_errors_in_cents(family):
    in_dollars = errors(PRICE, "LN(Price)", family)
    assert errors(100 * PRICE, "LN(Price)", family) == approx(100 * in_dollars, rel=1e-2)
