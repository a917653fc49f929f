"""What a message calls an option. A formula has arguments, and the command line has flags."""

from contextvars import ContextVar

IN_TERMINAL = ContextVar("in_terminal", default=False)


def option(name: str, value: object = "") -> str:
    """Such as "the family mm" in a sheet, and "--family mm" in a terminal."""
    if IN_TERMINAL.get():
        return f"--{name} {value}".strip()
    return f"the family {value}" if name == "family" else f"{name} {value}".strip()


def leave_out(name: str) -> str:
    return f"leave out --{name}" if IN_TERMINAL.get() else f"leave {name} empty"


def in_a_model() -> str:
    return "in --model" if IN_TERMINAL.get() else "in a model"
