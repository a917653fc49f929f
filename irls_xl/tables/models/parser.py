"""Parse a model such as "LN(Price) ~ Area + Region". The text is never run as code.

model       = (category | factor) "~" sum
sum         = product, joined by "+" or "-". The outer sum may also hold 0, 1 and roles
role        = TIME() | TIME(year, month) | (TIME | CLUSTER | COUNT | EXPOSURE) "(" heading ")"
product     = interaction, joined by "*"
interaction = item, joined by ":"
item        = "." | "(" sum ")" | category | SPLINE(factor, count) | factor
category    = CAT(column, base) | EXACT(column, base) | LUMP(column, rows)
              | (MONTH | QUARTER | WEEKDAY) "(" heading ")"
column      = heading | category
factor      = heading | function "(" factor ")" | factor ("^" | "**") number
"""

import itertools
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from ..columns import Source
from ..dates import CALENDAR
from ..errors import NUM, VALUE, CellError
from ..headings import columns_named, find_column, listed
from ..spelling import number
from .model import FUNCTIONS, Factor, Model, Product, as_typed, check_terms, replacing_dot

AT_CHARACTER = "at character {} of the model: "
MOST_CHARACTERS = 2000
MOST_NESTING = 20  # parentheses within parentheses
ROLES = "TIME", "CLUSTER", "COUNT", "EXPOSURE"
TOKEN = re.compile(
    r"""(?P<sign>\*\*|[-~+*:^(),;])
    |\[(?P<bracketed>(?:'[][#@']|[^]])*+)\]
    |(?P<quoted>"(?:""|[^"])*+"|'(?:''|[^'])*+')
    |(?P<word>[^-~+*:^(),;\[\]"'\s][^-~+*:^(),;\[\]"]*)
    |(?P<unpaired>\S)""",
    re.VERBOSE,
)


class Token(NamedTuple):
    kind: str  # a group of TOKEN, or "end"
    text: str
    place: int  # counted from 1


def tokens_of(text: str) -> list[Token]:
    if len(text) > MOST_CHARACTERS:
        limit = f"the limit is {MOST_CHARACTERS:,}"
        raise CellError(NUM, f"the model has {len(text):,} characters; {limit}")
    if "~" not in text:
        example = 'A model needs a ~, as in "Price ~ Area + Age"'
        raise CellError(VALUE, f'y is the text "{text[:40]}". {example}')
    tokens, depth = [], 0
    for found in TOKEN.finditer(text):
        kind, place = str(found.lastgroup), found.start() + 1
        word = found[kind]
        if kind == "unpaired":
            raise _mistake(place, f"this {word} has no partner")
        depth += (found[0] == "(") - (found[0] == ")")
        if depth > MOST_NESTING:
            raise _mistake(place, f"parentheses go more than {MOST_NESTING} deep")
        if kind == "bracketed":
            word = re.sub(r"'([][#@'])", r"\1", word)  # as in an Excel table
        elif kind == "quoted":
            word = word[1:-1].replace(word[0] * 2, word[0])
        tokens.append(Token(kind, word.strip() if kind == "word" else word, place))
    return [*tokens, Token("end", "", len(text.rstrip()) + 1)]


def _text_of(tokens: list[Token]) -> str:
    """The model, evenly spaced."""
    parts = []
    for kind, text, _ in tokens:
        if kind == "bracketed":
            text = as_typed(text)
        elif kind == "quoted":
            text = "'{}'".format(text.replace("'", "''"))
        elif kind == "sign" and text in ("~", "+", "-", "*"):
            text = f" {text} "
        parts.append(f"{text} " if kind == "sign" and text in ",;" else text)
    return "".join(parts)


def names_in(tokens: list[Token]) -> list[str]:
    """The tokens that may be headings, y's first."""
    names = []
    for token, following in itertools.pairwise(tokens):
        is_name = token.kind == "word" and token.text != "." and following[:2] != ("sign", "(")
        if token.kind in ("bracketed", "quoted") or (is_name and math.isinf(number(token.text))):
            names.append(token.text)
    return names


def parse_model(tokens: list[Token], source: Source, taken: Sequence[int] = ()) -> Model:
    """`taken` are the columns of weights and ids, which "." leaves out."""
    return Parser(tokens, source, taken).model(_text_of(tokens))


class Parser:
    def __init__(self, tokens: list[Token], source: Source, taken: Sequence[int]) -> None:
        self.tokens = tokens[::-1]  # so that the next one is the last
        self.source, self.headings, self.taken = source, source.headings, taken
        self.y_column, self.intercept, self.has_dot = -1, True, False
        self.roles: dict[str, tuple[int, ...]] = {}
        self.named: list[int] = []
        self.written: set[Factor] = set()  # the factors that the text itself names
        self.left_out: dict[int, str] = {}  # by ".", and why

    def model(self, text: str) -> Model:
        start = self.tokens[-1].place
        y = self.category() or self.factor()
        if y.lump or y.calendar or y.exact:
            raise _mistake(start, "of the functions for categories, y can take only CAT")
        if not all(step in FUNCTIONS for step in y.steps):
            raise _mistake(start, f"y can take {', '.join(FUNCTIONS)}, but no power")
        self.y_column = y.column
        self.expect("~")
        terms = self.sum(is_outer=True)
        if self.tokens[-1].kind != "end":
            raise self.unexpected("a + between the terms")
        terms = sorted(self.without_repeats(terms), key=len)  # interactions last, as in R
        notes = self.notes(terms)
        return Model(y, terms, self.intercept, self.roles, text, self.named, self.has_dot, notes)

    def without_repeats(self, terms: list[Product]) -> list[Product]:
        """In ". + CAT(Year)" or ". + CLUSTER(Store)", the dot does not bring that column in too."""
        columns = replacing_dot(terms)
        for role, places in self.roles.items():
            if role != "TIME" and Factor(places[0], "") not in self.written:
                columns.update(places)
        repeated = {Factor(column, "") for column in columns if self.has_dot}
        return [term for term in terms if repeated.isdisjoint(term)]

    def notes(self, terms: list[Product]) -> list[str]:
        named = {factor.column for term in terms for factor in term}
        named.update(*self.roles.values())
        names = [
            f"{self.headings[column][:20] or f'column {column + 1}'} ({why})"
            for column, why in self.left_out.items()
            if column not in named and (self.headings[column] or why != "empty")
        ]
        return [f'The "." in the model left out {listed(names, 4)}.'] if names else []

    def sum(self, is_outer: bool = False) -> list[Product]:
        terms: list[Product] = []
        sign: str | None = self.take("-") or "+"
        while sign:
            start = self.tokens[-1]
            if is_outer and (self.intercept_mark(sign) or self.role(sign)):
                pass
            elif sign == "+":
                terms += self.product()
            else:
                terms = self.take_away(terms, self.product(), start)
            sign = self.take("+", "-")
        return _distinct(terms)

    def take_away(self, terms: list[Product], others: list[Product], at: Token) -> list[Product]:
        present = set(map(frozenset, terms))
        if self.has_dot:  # ". - ID" is no mistake, though the dot has left ID out already
            present |= {frozenset([Factor(j, "")]) for j in [*self.left_out, *self.taken]}
        for term in others:
            if frozenset(term) not in present:
                name = ":".join(factor.name for factor in term)[:60]
                cause = f'"{name}" cannot be taken away, since it is not among the terms before it'
                raise _mistake(at.place, cause)
        unwanted = set(map(frozenset, others))
        return [term for term in terms if frozenset(term) not in unwanted]

    def intercept_mark(self, sign: str) -> bool:
        """Move past a 0 or a 1. As in R, "+ 0" and "- 1" take the intercept away."""
        if self.tokens[-1][:2] not in [("word", "0"), ("word", "1")]:
            return False
        self.intercept = (self.tokens.pop().text == "1") == (sign == "+")
        return True

    def role(self, sign: str) -> bool:
        """Move past TIME(…) or the like, which adds no term."""
        token, role = self.tokens[-1], self.call(*ROLES)
        if role is None:
            return False
        if sign == "-":
            raise _mistake(token.place, f"{role} cannot be taken away. Write a + before it")
        if role in self.roles:
            raise _mistake(token.place, f"a model can have only one {role}")
        is_own_order = role == "TIME" and self.tokens[-1][:2] == ("sign", ")")
        self.roles[role] = () if is_own_order else (self.heading().column,)
        if role == "TIME" and self.take(",", ";"):
            self.roles[role] += (self.heading().column,)
        self.expect(")")
        return True

    def product(self) -> list[Product]:
        terms, *rest = self.operands("*", self.interaction)
        for others in rest:
            terms = _distinct(terms + others + self.crossed(terms, others))
        return terms

    def interaction(self) -> list[Product]:
        return reduce(self.crossed, self.operands(":", self.item))

    def operands(self, sign: str, read: Callable[[], list[Product]]) -> list[list[Product]]:
        """Those that this sign joins. In x*g*x, the two x become x^2."""
        operands, merged = [read()], []
        while self.take(sign):
            operands.append(read())
        for place, terms in enumerate(operands):
            times = operands.count(terms) if [*map(len, terms)] == [1] else 1
            if times == 1 or not self.has_powers(terms[0][0]):
                merged.append(terms)
            elif operands.index(terms) == place:
                merged.append([(terms[0][0].with_step(float(times)),)])
        return merged

    def crossed(self, left: list[Product], right: list[Product]) -> list[Product]:
        """Each term times each other. As in R, (A + B):(A + B) has no squares."""
        check_terms(len(left) * len(right) / 4)  # many may prove to be the same
        has_squares = len(left) == 1 or len(right) == 1
        terms = []
        for a, b in itertools.product(left, right):
            twice = [f for f in a + b if f in a and f in b]
            squared = twice if has_squares and not any(f.from_dot for f in twice) else []
            squared = [f for f in squared if self.has_powers(f)]
            factors = (f.with_step(2.0) if f in squared else f for f in a + b)
            terms.append(tuple(dict.fromkeys(factors)))
        return _distinct(terms)

    def has_powers(self, factor: Factor) -> bool:
        """A category times itself is only that category."""
        if factor.category or factor.spline or factor.from_dot:
            return False
        return not self.source.columns[factor.column].is_category

    def item(self) -> list[Product]:
        if self.tokens[-1][:2] == ("word", "."):
            self.tokens.pop()
            return self.other_columns()
        if self.take("("):
            terms = self.sum()
            self.expect(")")
            return terms
        if self.call("SPLINE"):
            factor, count = self.factor(), self.whole_number("terms", "a spline")
            check_terms(count)
            self.expect(")")
            return [(replace(factor, name=f"SPLINE({factor.name}, {count})", spline=count),)]
        factor = self.category() or self.factor()
        self.written.add(factor)
        return [(factor,)]

    def other_columns(self) -> list[Product]:
        self.has_dot = True
        terms: list[Product] = []
        for column, heading in enumerate(self.headings):
            if column == self.y_column or column in self.taken:
                continue
            if why := self.source.columns[column].why_no_predictor:
                self.left_out[column] = why
            else:
                terms.append((Factor(column, heading, from_dot=True),))
        return _distinct(terms)

    def category(self) -> Factor | None:
        function = self.call("CAT", "EXACT", "LUMP", *CALENDAR)
        if function is None:
            return None
        if function in CALENDAR:
            factor = self.heading()
            factor = replace(factor, name=f"{function}({factor.name})", calendar=function)
        else:
            factor = self.category() or self.heading()
            factor = replace(factor, exact=factor.exact or function == "EXACT")
            if function == "LUMP":
                factor = replace(factor, lump=self.whole_number("rows", "LUMP"))
            elif self.take(",", ";"):
                sign = self.take("-") or ""
                if self.tokens[-1].kind not in ("quoted", "word"):
                    raise self.unexpected("the base level")
                factor = replace(factor, base=sign + self.tokens.pop().text)
        self.expect(")")
        return replace(factor, category=True)

    def whole_number(self, things: str, owner: str) -> int:
        """A function's second argument."""
        if not self.take(",", ";"):
            raise self.unexpected(f"a comma and the number of {things}")
        token, count = self.tokens[-1], self.number()
        if not (count >= 1 and count.is_integer()):
            raise _mistake(token.place, f"{owner} needs a whole number of {things}, 1 or more")
        return int(count)

    def factor(self) -> Factor:
        if function := self.call(*FUNCTIONS):
            factor = self.factor().with_step(function)
            self.expect(")")
        else:
            factor = self.heading()
        while self.take("^", "**"):
            factor = factor.with_step(self.number())
        return factor

    def heading(self) -> Factor:
        token = self.tokens[-1]
        if token.kind in ("sign", "end"):
            raise self.unexpected("a heading")
        self.tokens.pop()
        if token.kind == "word" and self.take("("):
            raise _mistake(token.place, _why_no_function(token.text))
        if token.kind == "word" and math.isfinite(number(token.text)):
            raise _mistake(token.place, f"a number is no term. Write [{token.text}] for a heading")
        column = find_column(token.text, self.headings, AT_CHARACTER.format(token.place))
        if column == self.y_column:
            raise _mistake(token.place, f'"{token.text}" is y, so it cannot be a predictor too')
        self.named.append(column)
        return Factor(column, self.headings[column])

    def number(self) -> float:
        sign = -1 if self.take("-") else 1
        if not math.isfinite(value := number(self.tokens[-1].text)):
            raise self.unexpected("a number")
        self.tokens.pop()
        return sign * value

    def take(self, *signs: str) -> str | None:
        """Move past the next token if it is one of these."""
        if self.tokens[-1].kind == "sign" and self.tokens[-1].text in signs:
            return self.tokens.pop().text
        return None

    def call(self, *functions: str) -> str | None:
        """Move past the name of one of these functions and its opening parenthesis."""
        token = self.tokens[-1]
        name = token.text.upper()
        if token.kind != "word" or name not in functions or self.tokens[-2][:2] != ("sign", "("):
            return None  # a column may be called Cat
        spelled = "".join(each.text for each in self.tokens[:-5:-1])
        if name in [*ROLES, *CALENDAR] and columns_named(spelled, self.headings):
            return None  # a heading such as Time (s), which lacks its brackets
        del self.tokens[-2:]
        return name

    def expect(self, sign: str) -> None:
        if not self.take(sign):
            raise self.unexpected(sign)

    def unexpected(self, wanted: str) -> CellError:
        token = self.tokens[-1]
        found = "the end" if token.kind == "end" else f'"{token.text[:40]}"'
        return _mistake(token.place, f"expected {wanted}, but found {found}")


def _mistake(place: int, message: str) -> CellError:
    return CellError(VALUE, AT_CHARACTER.format(place) + message)


def _why_no_function(name: str) -> str:
    if name.upper() in ROLES:
        cause = f"{name.upper()} is a term of its own, between + signs"
    else:
        whole = ", ".join(["CAT", "SPLINE", "EXACT", "LUMP", *CALENDAR])
        cause = f"The functions are {', '.join(FUNCTIONS)} and, for a whole predictor, {whole}"
    return f"{name}( cannot stand here. {cause}. Put a heading like [Area (m2)] in brackets"


def _distinct(terms: list[Product]) -> list[Product]:
    """A:B and B:A are one term."""
    by_factors: dict[frozenset[Factor], Product] = {}
    for term in terms:
        by_factors.setdefault(frozenset(term), term)
    check_terms(len(by_factors))
    return list(by_factors.values())
