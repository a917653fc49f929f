"""What a model says, once it is parsed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ..errors import NUM, CellError
from .tokens import as_typed

MOST_TERMS = 256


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

    @property
    def replaces_dot(self) -> bool:
        """Whether "." leaves out the plain column where the model has this as a term."""
        return bool(self.spline or (self.category and not self.calendar))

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


def with_step(factor: Factor, step: str | float) -> Factor:
    name = f"{step}({factor.name})" if isinstance(step, str) else f"{factor.name}^{step:g}"
    return replace(factor, name=name, steps=(*factor.steps, step))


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

    @property
    def categories(self) -> set[int]:
        """The columns that it asks to have as categories."""
        return {f.column for term in self.terms for f in term if f.category and not f.calendar}


def plain_model(headings: Sequence[str], intercept: bool = True) -> Model:
    """For ranges x and y side by side: the last column is y, and each other is a term."""
    *x, y = headings
    terms: list[Product] = [(Factor(j, name or f"x{j + 1}"),) for j, name in enumerate(x)]
    return Model(Factor(len(x), y or "y"), terms, intercept)


def too_many_terms() -> CellError:
    return CellError(NUM, f"the model has more terms than the limit of {MOST_TERMS}")
