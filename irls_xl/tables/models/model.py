"""What a model says once it is parsed, and how to write it as text again."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...core.basics import Array
from ..columns import Source
from ..errors import NUM, CellError

MOST_TERMS = 256
LONGEST_MODEL = 235  # characters. With a family, that is all that a cell or Excel's box holds
PLAIN_HEADING = re.compile(r"[^\W\d][\w.]*( [\w.]+)*")


class Function(NamedTuple):
    apply: Callable[[Array], Array]
    undo: Callable[[Array], Array]  # never decreasing, so that a range keeps its order
    needs: str


FUNCTIONS = {
    "LN": Function(np.log, np.exp, "a number above 0"),
    "LOG10": Function(np.log10, lambda values: 10.0**values, "a number above 0"),
    "SQRT": Function(np.sqrt, lambda values: np.maximum(values, 0) ** 2, "0 or more"),
}


@dataclass(frozen=True)
class Factor:
    """One column of the table, and what the model does to it."""

    column: int
    name: str = field(compare=False)
    steps: tuple[str | float, ...] = ()  # functions and powers, innermost first
    category: bool = False  # asked for with CAT or one of its relatives
    base: str | None = None
    spline: int = 0  # its number of terms
    exact: bool = False  # letter case matters
    lump: int = 0  # a level with fewer rows than this becomes Other
    calendar: str = ""  # MONTH, QUARTER or WEEKDAY
    from_dot: bool = field(default=False, compare=False)

    def with_step(self, step: str | float) -> "Factor":
        name = f"{step}({self.name})" if isinstance(step, str) else f"{self.name}^{step:g}"
        return replace(self, name=name, steps=(*self.steps, step))

    def typed(self, heading: str) -> str:
        """As a model spells it."""
        text = f"{self.calendar}({as_typed(heading)})" if self.calendar else as_typed(heading)
        for step in self.steps:
            text = f"{step}({text})" if isinstance(step, str) else f"{text}^{step:.15g}"
        if self.spline:
            return f"SPLINE({text}, {self.spline})"
        text = f"EXACT({text})" if self.exact else text
        text = f"LUMP({text}, {self.lump})" if self.lump else text
        if self.base is not None:
            return "CAT({}, '{}')".format(text, self.base.replace("'", "''"))
        is_bare = not (self.calendar or self.exact or self.lump)
        return f"CAT({text})" if self.category and is_bare else text


Product = tuple[Factor, ...]  # one term: a factor, or an interaction of several


@dataclass(frozen=True)
class Model:
    y: Factor
    terms: list[Product]
    intercept: bool = True
    roles: Mapping[str, tuple[int, ...]] = field(default_factory=dict)  # columns; none for TIME()
    text: str = ""  # as it would be typed. Empty for ranges x and y
    named: Sequence[int] = ()  # the columns that the text mentions
    has_dot: bool = False
    notes: Sequence[str] = ()

    @cached_property
    def columns(self) -> list[int]:
        """Those that the terms are made from, in the order of the model."""
        return list(dict.fromkeys(factor.column for term in self.terms for factor in term))

    @property
    def role_columns(self) -> list[int]:
        return [column for columns in self.roles.values() for column in columns]


def plain_model(headings: Sequence[str], intercept: bool = True) -> Model:
    """For ranges x and y side by side: the last column is y, and each other is a term."""
    *x, y = headings
    terms: list[Product] = [(Factor(j, name or f"x{j + 1}"),) for j, name in enumerate(x)]
    return Model(Factor(len(x), y or "y"), terms, intercept)


def replacing_dot(terms: list[Product]) -> set[int]:
    """The columns that "." leaves out, because they are terms as a category or a spline."""
    alone = [term[0] for term in terms if len(term) == 1]
    return {f.column for f in alone if f.spline or (f.category and not f.calendar)}


def check_terms(count: float) -> None:
    if count > MOST_TERMS:
        raise CellError(NUM, f"the model has more terms than the limit of {MOST_TERMS}")


def as_typed(heading: str) -> str:
    """A heading as a model must spell it."""
    if PLAIN_HEADING.fullmatch(heading):
        return heading
    escaped = re.sub(r"[][']", r"'\g<0>", heading)
    return f"[{escaped}]"


def written(model: Model, source: Source) -> str:
    """It names the terms or, where that is too long, the columns to take away from the dot."""
    headings = source.headings

    def text_of(first: list[str], terms: list[Product]) -> str:
        parts = first + [":".join(f.typed(headings[f.column]) for f in term) for term in terms]
        for role, places in model.roles.items():
            parts.append(f"{role}({', '.join(as_typed(headings[j]) for j in places)})")
        y, end = model.y.typed(headings[model.y.column]), "" if model.intercept else " - 1"
        return f"{y} ~ {' + '.join(parts) or 1}{end}"

    named = text_of([], model.terms)
    if not is_too_long(named):
        return named
    in_dot = {j for j, c in enumerate(source.columns) if not c.why_no_predictor} - {model.y.column}
    plain = {(Factor(j, ""),) for j in in_dot}
    others = [term for term in model.terms if term not in plain]
    # The dot gives way by itself to a category, a spline or a cluster of the same column.
    wanted = {term[0].column for term in plain.intersection(model.terms)}
    wanted |= replacing_dot(model.terms) | set(model.roles.get("CLUSTER", ()))
    unwanted = [headings[j] for j in sorted(in_dot - wanted)]
    if any(headings.count(name) > 1 for name in unwanted):
        return named
    return min(named, text_of([" - ".join([".", *map(as_typed, unwanted)])], others), key=len)


def is_too_long(text: str) -> bool:
    """Excel counts units of two bytes, and an emoji takes two of them."""
    return len(text.encode("utf-16-le", errors="replace")) > 2 * LONGEST_MODEL
