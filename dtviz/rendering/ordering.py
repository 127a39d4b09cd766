"""The sort order of categories and class labels."""

from typing import Any

from dtviz.rendering.formatting import format_value


def argsort_values(values: list[Any]) -> list[int]:
    """Return the indices that sort `values`, by their text if they cannot be compared."""
    indices = range(len(values))
    try:
        return sorted(indices, key=lambda i: values[i])
    except TypeError:
        return sorted(indices, key=lambda i: (format_value(values[i]), type(values[i]).__name__))
