"""Declare a worksheet function once, so that Python and every host call it in the same way."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from inspect import Parameter, Signature
from typing import Any, Generic, TypeVar

import numpy as np

from ..tables.cells import Cells
from ..tables.errors import NUM, VALUE, CellError, cell_errors, remember
from ..tables.spelling import SERIAL_OFFSET
from .arguments import ARGUMENTS, HELP_ALONE, Argument, Arguments

SENTENCE = "one sentence"

Result = TypeVar("Result")
Rows = list[list[Any]]
ShowError = Callable[[CellError], Any]  # the cell that this host shows an error as


@dataclass(frozen=True)
class WithTexts(Generic[Result]):
    """A result in which a sheet shows some rows as text, such as blanks. Python gets the values."""

    values: Result
    texts: Mapping[int, Sequence[str]]  # by row


def heading_line(row: int | None, names: Sequence[str]) -> dict[int, Sequence[str]]:
    """The names of a result's columns, for the line that stands beside the input's headings."""
    return {} if row is None else {row: names}


@dataclass(frozen=True)
class Declaration:
    name: str
    help: str
    parameters: list[Argument]
    shape: str  # of the result, in words
    example: str  # the arguments of a formula on the worked example: x in A4:B14, y in C4:C14
    per_row: bool  # NaN in the result is a skipped row, to show as a blank and not as an error
    call: Callable[..., Any]
    for_python: Callable[..., Any]

    @property
    def explains(self) -> bool:
        """Whether the result is a message, so that a host can put its own trouble there."""
        return self.shape == SENTENCE

    @property
    def formula(self) -> str:
        return f"={self.name}({self.example})"

    @property
    def usage(self) -> str:
        names = (f"[{p.name}]" if p.optional else p.name for p in self.parameters)
        return f"{self.name}({', '.join(names)})"


DECLARATIONS: dict[str, Declaration] = {}


def worksheet_function(
    usage: str, shape: str, example: str, per_row: bool = False, ranges: str = "", **defaults: Any
) -> Callable[[Callable[[Arguments], WithTexts[Result] | Result]], Callable[..., Result]]:
    """`usage` names the arguments, with the optional ones in brackets. The docstring is the help.

    `ranges` names options that the function reads itself, and `defaults` replace the usual ones.
    """
    parameters, required = {}, re.findall(r"\w+", usage.partition("[")[0])
    for name in re.findall(r"\w+", usage):
        each = ARGUMENTS[name]
        parameters[name] = replace(
            each,
            meaning=each.meaning if "Rx, Ry" in usage else HELP_ALONE.get(name, each.meaning),
            read=None if name in ranges.split() else each.read,
            default=defaults.get(name, each.default),
            optional=name not in required,
        )
    signature = Signature([*map(_in_python, parameters.values())])

    def declare(function: Callable[..., WithTexts[Result] | Result]) -> Callable[..., Result]:
        def call(*given: Cells, **named: Cells) -> WithTexts[Result] | Result:
            named = signature.bind(*given, **named).arguments
            with cell_errors():
                values = {name: parameters[name].value(cells) for name, cells in named.items()}
                return function(Arguments(**defaults | values))

        @wraps(function, assigned=["__module__", "__name__", "__qualname__", "__doc__"])
        def for_python(*given: Cells, **named: Cells) -> Result:
            result = call(*given, **named)
            return result.values if isinstance(result, WithTexts) else result

        for_python.__dict__["__signature__"] = signature
        name, help_text = function.__name__, " ".join((function.__doc__ or "").split())
        DECLARATIONS[name] = Declaration(
            name, help_text, [*parameters.values()], shape, example, per_row, call, for_python
        )
        return for_python

    return declare


def _in_python(argument: Argument) -> Parameter:
    default = argument.default if argument.optional else Parameter.empty
    return Parameter(argument.name, Parameter.POSITIONAL_OR_KEYWORD, default=default)


def evaluate(
    name: str, arguments: Sequence[Any], show_error: ShowError, serial_offset: int = 0
) -> Rows:
    """For a host, which wants no exception: floats, text, "" for a blank, and shown errors."""
    before = SERIAL_OFFSET.set(serial_offset)
    try:
        declaration = DECLARATIONS[name]
        result = declaration.call(*arguments)
    except CellError as error:
        return [[show_error(error)]]
    except Exception as cause:  # out of memory, or a fault of ours: a cell cannot show a traceback
        failure = CellError(VALUE, f"{name} failed unexpectedly: {cause!r}")
        remember(failure)
        return [[show_error(failure)]]
    finally:
        SERIAL_OFFSET.reset(before)

    no_number = show_error(CellError(NUM))
    gap = "" if declaration.per_row else no_number

    def shown(cell: Any) -> Any:
        if isinstance(cell, str):
            return cell
        if math.isfinite(cell):
            return float(cell)
        return gap if math.isnan(cell) else no_number

    result, texts = (result.values, result.texts) if isinstance(result, WithTexts) else (result, {})
    if isinstance(result, np.ndarray):
        rows = result.tolist()
        for row, column in np.argwhere(~np.isfinite(result)).tolist():
            rows[row][column] = shown(rows[row][column])
        for row, line in texts.items():
            rows[row] = list(line)
        return rows
    # Finite floats, which are nearly all cells, skip the call.
    return [
        [cell if cell.__class__ is float and math.isfinite(cell) else shown(cell) for cell in row]
        for row in (result if isinstance(result, list) else [[result]])
    ]
