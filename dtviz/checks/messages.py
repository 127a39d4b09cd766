"""Hints and mistake messages: stored in English in two TOML files, translated when displayed."""

import tomllib
from collections.abc import Iterator
from importlib import resources
from typing import Any, BinaryIO

from dtviz.i18n import gettext

_DIRECTORY = resources.files("dtviz.checks")
MISTAKES: dict[str, str] = tomllib.loads((_DIRECTORY / "mistakes.toml").read_text())
HINTS: dict[str, dict[str, list[str]]] = tomllib.loads((_DIRECTORY / "hints.toml").read_text())


def get_mistake_message(mistake: str) -> str:
    """Return the translated message for a key of `MISTAKES`."""
    return gettext(MISTAKES[mistake])


def get_hints(exercise: str, question: str) -> tuple[str, ...]:
    """Return the translated hints of a question."""
    return tuple(map(gettext, HINTS[exercise][question]))


def extract_messages(
    file: BinaryIO, *args: Any, **options: Any
) -> Iterator[tuple[int, str, str, list[str]]]:
    """Babel extraction method for the TOML files. Each message's comment is its key."""
    table = tomllib.load(file)
    for name, entry in table.items():
        for key, messages in entry.items() if isinstance(entry, dict) else [(name, [entry])]:
            for message in messages:
                yield 0, "gettext", message, [key]
