"""A user's table, validated and encoded: its `Schema`, and its rows as a `Dataset`."""

from dtviz.data.column import Column
from dtviz.data.dataset import Dataset
from dtviz.data.schema import Schema
from dtviz.data.target import Target
from dtviz.data.validation import ValidationSet

__all__ = ["Column", "Dataset", "Schema", "Target", "ValidationSet"]
