"""User-facing exceptions, messages and argument checks."""

import re
import sys
from importlib import import_module

# C0 and C1 controls other than tab and newline, and the bidirectional overrides.
_CONTROL_CHARACTER = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class InputError(ValueError):
    """Bad usage or bad input. The message names the parameter, its value and the fix."""


class UndecidedError(RuntimeError):
    """A solver returned unknown on a query whose result is required."""


def escape_controls(text: str) -> str:
    """Replace each character that a terminal would interpret by its Python escape sequence."""
    return _CONTROL_CHARACTER.sub(lambda match: ascii(match[0])[1:-1], text)


def print_message(message: str) -> None:
    print(f"rwverify: {escape_controls(message)}", file=sys.stderr)


def require_extra(extra: str, *, module: str, option: str) -> None:
    """Raise InputError if `module`, which `option` needs, is missing or fails to import."""
    try:
        import_module(module)
    except ImportError as error:
        raise InputError(
            f"{option} needs {module}: in rwverify's directory, run pip install '.[{extra}]'"
        ) from error


def require_at_least(minimum: int, **sizes: int) -> None:
    for name, size in sizes.items():
        if not isinstance(size, int) or size < minimum:
            raise InputError(f"{name} is {size!r}: give an integer, at least {minimum}")
