"""The data that a workbook shows."""

from dataclasses import dataclass

import numpy as np

from ...core.algebra.design import Design, build_design
from ...core.basics import Array


@dataclass(frozen=True)
class Data:
    names: list[str]  # of the predictors, then of y
    values: Array  # the same columns

    @property
    def x(self) -> Array:
        return self.values[:, :-1]

    @property
    def y(self) -> Array:
        return self.values[:, -1]

    @property
    def design(self) -> Design:
        return build_design(self.x, self.y)

    @property
    def terms(self) -> list[str]:
        return ["Intercept", *self.names[:-1]]


def data_of(**columns: list[float]) -> Data:
    return Data(list(columns), np.array(list(columns.values()), float).T)


def series(*y: float) -> Data:
    """y against x = 1, 2, 3, ..."""
    return data_of(x=list(range(1, len(y) + 1)), y=list(y))


ONE_TOO_LOW = series(3.0, 7.3, 7.9, 10.6, 10.8, 12.1, 16.9, 17.4, 18.9, 3.0)

# From Charles Zaiontz's "LAD regression using IRLS" at real-statistics.com.
PRICES = data_of(
    Color=[7, 3, 5, 8, 9, 5, 4, 2, 8, 6, 9],
    Quality=[5, 7, 8, 1, 3, 4, 0, 6, 7, 4, 2],
    Price=[65, 38, 51, 38, 55, 43, 25, 33, 71, 51, 49],
)
