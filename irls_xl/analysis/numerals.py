"""Numbers, dates and names as a sentence gives them."""

import math

from ..tables.spelling import as_date, can_be_date

LARGEST_RATIO = 1_000_000  # beyond it, as with separation, the digits tell a reader nothing
MINUTES_A_DAY = 24 * 60


def rounded(value: float, precision: float | None = None) -> str:
    """To two digits of `precision`, such as an interval's width, or else to three of its own."""
    if math.isinf(value):
        return "over 1e+308" if value > 0 else "under -1e+308"
    size = precision if precision and math.isfinite(precision) else abs(value) / 10
    if not size or math.isnan(value):
        return f"{value:g}"
    decimals = 1 - math.floor(math.log10(size))
    if abs(value) >= 1e15 or decimals > 9:
        return f"{value:.3g}"
    text = f"{round(value, decimals) + 0.0:,.{max(decimals, 0)}f}"
    return text.rstrip("0").removesuffix(".") if precision is None and "." in text else text


def as_given(value: float, is_date: bool = False) -> str:
    """A value of the table itself. A year such as 2024 gets no comma."""
    if is_date and can_be_date(value):
        moment = as_date(round(value * MINUTES_A_DAY) / MINUTES_A_DAY)
        return moment.isoformat(" ", "minutes").removesuffix(" 00:00")
    return f"{value:,.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:.4g}"


def percent(share: float) -> str:
    size = 100 * abs(share)
    if share < -0.995:
        return "over 99%"  # "100% lower" would say that nothing is left
    if share > LARGEST_RATIO:
        return f"over {100 * LARGEST_RATIO:,}%"
    if size >= 1000:
        return f"{rounded(size)}%"
    return f"{size:,.0f}%" if size >= 9.95 else f"{rounded(size, max(size, 0.01))}%"


def joined(names: list[str]) -> str:
    """Such as "Age, Sex and Region"."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
