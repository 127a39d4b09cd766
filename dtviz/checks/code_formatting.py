"""Format values and calls as indented code that a student can paste into a cell."""

from collections.abc import Sequence
from pprint import pformat
from textwrap import indent
from typing import Any

import numpy as np

from dtviz.i18n import pgettext
from dtviz.rendering.formatting import round_half_up

from .answers import AnyOf

INDENT = "    "
MAX_LINE_LENGTH = 72
MAX_TEXT_LENGTH = 2000  # A faulty function can return a value of any size.


def format_literal(value: Any) -> str:
    """Format one value, or up to three tied values."""
    if isinstance(value, AnyOf):
        separator = pgettext("between tied results", "or")
        return f"\n{separator}\n".join(map(format_literal, value.options[:3]))
    text = pformat(_to_builtin(value), width=MAX_LINE_LENGTH, compact=True, sort_dicts=False)
    return indent(text[:MAX_TEXT_LENGTH] + " …" * (len(text) > MAX_TEXT_LENGTH), INDENT)


def format_call(name: str, arguments: Sequence[Any]) -> str:
    """Format a call on one line if it fits, and otherwise with one argument on each line.

    >>> format_call("f", ([1 / 3], "a"))
    "    f([0.3333333], 'a')"
    """
    literals = [format_literal(argument) for argument in arguments]
    line = f"{name}({', '.join(map(str.strip, literals))})"
    fits = len(line) <= MAX_LINE_LENGTH and "\n" not in line
    return indent(line if fits else f"{name}(\n" + ",\n".join(literals) + "\n)", INDENT)


def _to_builtin(value: Any, max_depth: int = 20) -> Any:
    """Convert to built-in types, with floats rounded to 7 decimals and lists cut to 100 items."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return round_half_up(value, 7)
    if max_depth and type(value) in (list, tuple):
        return type(value)(_to_builtin(item, max_depth - 1) for item in value[:100])
    if max_depth and isinstance(value, dict):
        return {key: _to_builtin(item, max_depth - 1) for key, item in value.items()}
    return set(value) if isinstance(value, frozenset) else value
