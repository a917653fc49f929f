"""Cut the text of a model into its words and signs."""

import itertools
import math
import re
from typing import NamedTuple

from ..errors import NUM, VALUE, CellError
from ..spelling import number

MOST_CHARACTERS = 2000
PLAIN_HEADING = re.compile(r"[^\W\d][\w.]*( [\w.]+)*")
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


def as_typed(heading: str) -> str:
    """A heading as a model must spell it."""
    if PLAIN_HEADING.fullmatch(heading):
        return heading
    escaped = re.sub(r"[][']", r"'\g<0>", heading)
    return f"[{escaped}]"


def tokens_of(text: str) -> list[Token]:
    if len(text) > MOST_CHARACTERS:
        limit = f"the limit is {MOST_CHARACTERS:,}"
        raise CellError(NUM, f"the model has {len(text):,} characters; {limit}")
    if "~" not in text:
        example = 'A model needs a ~, as in "Price ~ Area + Age"'
        raise CellError(VALUE, f'y is the text "{text[:40]}". {example}')
    tokens = []
    for found in TOKEN.finditer(text):
        kind, place = str(found.lastgroup), found.start() + 1
        word = found[kind]
        if kind == "unpaired":
            raise CellError(VALUE, f"{at_character(place)}this {word} has no partner")
        if kind == "bracketed":
            word = re.sub(r"'([][#@'])", r"\1", word)  # as in an Excel table
        elif kind == "quoted":
            word = word[1:-1].replace(word[0] * 2, word[0])
        tokens.append(Token(kind, word.strip() if kind == "word" else word, place))
    return [*tokens, Token("end", "", len(text.rstrip()) + 1)]


def text_of(tokens: list[Token]) -> str:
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


def at_character(place: int) -> str:
    return f"at character {place} of the model: "
