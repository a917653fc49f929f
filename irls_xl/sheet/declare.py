"""Declare a worksheet function once. Every host and the reference page read these declarations."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from ..core.basics import FitError
from ..tables.cells import Cells
from ..tables.errors import NUM, VALUE, CellError, remember
from .arguments import ARGUMENTS, HELP_ALONE

SENTENCE = "one sentence"

Result_co = TypeVar("Result_co", covariant=True)
Result = TypeVar("Result")


class WorksheetFunction(Protocol[Result_co]):
    """Any argument may be a range, a cell or None, as in a formula. The result has a type."""

    def __call__(self, *given: Cells, **named: Cells) -> Result_co: ...


@dataclass(frozen=True)
class WithTexts(Generic[Result]):
    """A result in which a sheet shows some rows as text, such as blanks. Python gets the values."""

    values: Result
    texts: Mapping[int, Sequence[str]]  # by row


def heading_line(row: int | None, names: Sequence[str]) -> dict[int, Sequence[str]]:
    """The names of a result's columns, for the line that stands beside the input's headings."""
    return {} if row is None else {row: names}


@dataclass(frozen=True)
class Parameter:
    name: str
    optional: bool
    default: Any
    meaning: str

    @property
    def default_text(self) -> str:
        """The default as a formula would spell it; "" where it is simply empty."""
        if isinstance(self.default, bool):
            return str(self.default).upper()
        if isinstance(self.default, str):
            return f'"{self.default}"'
        return "" if self.default is None else f"{self.default:g}"

    @property
    def help(self) -> str:
        default = f" Default {self.default_text}." if self.default_text else ""
        return self.meaning + default


@dataclass(frozen=True)
class Declaration:
    name: str
    help: str
    parameters: tuple[Parameter, ...]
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
    def usage(self) -> str:
        names = (f"[{p.name}]" if p.optional else p.name for p in self.parameters)
        return f"{self.name}({', '.join(names)})"


DECLARATIONS: dict[str, Declaration] = {}


@contextmanager
def cell_errors() -> Iterator[None]:
    """Run numeric code so that every failure is a CellError, which IRLSLastError can recall."""
    try:
        try:
            with np.errstate(all="ignore"):  # the core divides by zero on purpose, and checks
                yield
        except FitError as error:
            raise CellError(NUM, str(error)) from None
        except (np.linalg.LinAlgError, OverflowError):
            raise CellError(NUM, "the numbers are too extreme to calculate with") from None
    except CellError as error:
        remember(error)
        raise


def worksheet_function(
    shape: str, example: str, per_row: bool = False
) -> Callable[[Callable[..., WithTexts[Result] | Result]], WorksheetFunction[Result]]:
    """The function's docstring is its help. It receives options already read and checked."""

    def declare(function: Callable[..., WithTexts[Result] | Result]) -> WorksheetFunction[Result]:
        signature = inspect.signature(function)
        parameters = {name: _parameter(signature, name) for name in signature.parameters}
        # A function that declares an option as Cells reads it itself.
        arguments = {name: ARGUMENTS[name] for name in parameters}
        for name, each in signature.parameters.items():
            if each.annotation is Cells:
                arguments[name] = replace(arguments[name], read=None)

        def call(*given: Cells, **named: Cells) -> WithTexts[Result] | Result:
            named = signature.bind(*given, **named).arguments
            values = {}
            with cell_errors():
                for name, cells in named.items():
                    value = arguments[name].value(cells, name)
                    if value is not None:
                        values[name] = value
                    elif not parameters[name].optional:
                        raise CellError(VALUE, f"{name} is empty, but it is required")
                return function(**values)

        @wraps(function)
        def for_python(*given: Cells, **named: Cells) -> Result:
            result = call(*given, **named)
            return result.values if isinstance(result, WithTexts) else result

        name, help_text = function.__name__, " ".join((function.__doc__ or "").split())
        DECLARATIONS[name] = Declaration(
            name, help_text, tuple(parameters.values()), shape, example, per_row, call, for_python
        )
        return for_python

    return declare


def _parameter(signature: inspect.Signature, name: str) -> Parameter:
    default, meaning = signature.parameters[name].default, ARGUMENTS[name].help
    if name in HELP_ALONE and not {"Rx", "Ry"} <= set(signature.parameters):
        meaning = HELP_ALONE[name]
    if default is inspect.Parameter.empty:
        return Parameter(name, optional=False, default=None, meaning=meaning)
    return Parameter(name, optional=True, default=default, meaning=meaning)
