"""Generate and group columns, as plain lists."""

from collections import Counter
from collections.abc import Iterable, Sequence
from random import Random
from typing import Any

from ..answers import AnyOf, best

type Column = Sequence[Any]

CLASSES = ("yes", "no", "maybe")
COLORS = ("red", "blue", "green", "grey", "pink")


def generate_column(random: Random, size: int, categories: Column) -> list[Any]:
    """Draw `size` values from a random prefix of two or more `categories`."""
    return random.choices(categories[: random.randint(2, len(categories))], k=size)


def generate_labels(random: Random, size: int) -> list[str]:
    return generate_column(random, size, CLASSES)


def generate_values_and_labels(random: Random, size: int) -> tuple[list[str], list[str]]:
    return generate_column(random, size, COLORS), generate_labels(random, size)


def generate_numbers(random: Random, size: int) -> list[int]:
    """Draw unsorted integers, which may repeat or be negative."""
    return [random.randint(-2, size + 4) for _ in range(size)]


def expand_counts(counts: Iterable[int]) -> list[int]:
    """Return labels with these class counts.

    >>> expand_counts([2, 0, 1])
    [0, 0, 2]
    """
    return [label for label, count in enumerate(counts) for _ in range(count)]


def group_labels(x: Column, y: Column) -> list[list[Any]]:
    """Return the labels of each value of `x`, in order of first appearance.

    >>> group_labels("aba", [1, 2, 3])
    [[1, 3], [2]]
    """
    groups: dict[Any, list[Any]] = {}
    for value, label in zip(x, y, strict=True):
        groups.setdefault(value, []).append(label)
    return list(groups.values())


def find_majorities(y: Column) -> AnyOf:
    return best(Counter(y))
