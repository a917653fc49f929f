"""Numbers as people spell them: 1,234.5 and 1.234,5 and $12 and 7% and (3)."""

import re
from collections.abc import Iterable
from decimal import Decimal

from ..tables.spelling import CURRENCY, LONGEST_NUMBER, NUMBER, narrow

FORMATTED = re.compile(NUMBER)


def _digits_pattern(mark: str, other: str) -> re.Pattern[str]:
    group = rf"[{other}'\u2019\s]"
    grouped = (
        rf"[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}"  # or lakhs
    )
    return re.compile(rf"(?P<whole>\d*|{grouped})(?:[{mark}](?P<fraction>\d*))?")


DIGITS = {".": _digits_pattern(".", ","), ",": _digits_pattern(",", ".")}


def read_number(text: str, mark: str) -> float | None:
    """The value if `mark` is the decimal mark; None if the text is then no number."""
    formatted = FORMATTED.fullmatch(narrow(text)) if len(text) <= LONGEST_NUMBER else None
    digits = formatted and DIGITS[mark].fullmatch(formatted["digits"])
    if not formatted or not digits:
        return None
    symbols = formatted["before"] + formatted["after"]
    minuses = symbols.count("-") + symbols.count("\u2212") + symbols.count("(")
    if minuses > 1 or symbols.count("(") != symbols.count(")") or symbols.count("%") > 1:
        return None
    whole = re.sub(r"\D", "", digits["whole"])
    value = Decimal(f"0{whole}.{digits['fraction'] or 0}{formatted['exponent'] or ''}")
    return float(value.scaleb(-2 * symbols.count("%"))) * (-1) ** minuses


def currency_of(text: str) -> str | None:
    sign = re.search(CURRENCY, text)
    return sign[0].removesuffix(".") if sign else None


def decimals_in(texts: Iterable[str]) -> set[str]:
    """The decimal marks that these texts give away, by being numbers with that mark only."""
    found = set()
    # Numbers that differ only in their digits 1 to 9 are spelled alike, so one stands for all.
    for text in set(re.sub("[2-9]", "1", "\n".join(texts)).split("\n")):
        marks = [mark for mark in DIGITS if read_number(text, mark) is not None]
        if len(marks) == 1:
            found.add(marks[0])
    return found
