"""The rows that the follow lab's dropdown lists."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dtviz.data import Dataset, Schema
from dtviz.data.frames import convert_to_pandas
from dtviz.i18n import gettext
from dtviz.model import Tree
from dtviz.rendering.formatting import format_list, format_significant, format_value

MAX_EXAMPLE_ROWS = 200


class ExampleRow(NamedTuple):
    label: str
    values: dict[Hashable, Any]  # by feature name; None is a missing value


def list_example_rows(tree: Tree, row: Any) -> list[ExampleRow]:
    """Return `row`, which is a label, one row's values or None, and the first training rows."""
    schema, dataset, row = tree.schema, tree.training_data, convert_to_pandas(row)
    examples, indices = [], [] if dataset is None else [*range(min(len(dataset), MAX_EXAMPLE_ROWS))]
    if isinstance(row, pd.DataFrame) and len(row) == 1:
        row = row.astype(object).iloc[0]
    elif row is None and dataset is None:
        row = {}
    if isinstance(row, Mapping | pd.Series):
        values = {name: value for name, value in row.items() if name != schema.target.name}
        values = validate_row(schema, dict.fromkeys(schema.names) | values)
        examples.append(ExampleRow(gettext("yours"), values))
    elif pd.api.types.is_list_like(row):
        raise ValueError(gettext("row must be one row: its label, a dict of values, or X.iloc[0]."))
    elif row is not None:
        labels = tree.table.index
        if not len(matches := np.flatnonzero(labels == row)):
            message = gettext("There is no training row {row!r}. The first labels are {labels}.")
            raise ValueError(message.format(row=row, labels=format_list(labels[:5].tolist())))
        indices = list(dict.fromkeys([int(matches[0]), *indices]))
    return examples + [_decode_row(tree.table, index) for index in indices]


def validate_row(schema: Schema, values: dict[Hashable, Any]) -> dict[Hashable, Any]:
    """Return `values` with None for each missing value. Raise if `schema` cannot encode them."""
    for name, value in values.items():
        schema.get_index(name)
        if pd.api.types.is_list_like(value):
            message = gettext("Give {name!r} one value, or None for a missing value.")
            raise ValueError(message.format(name=name))
    values = {name: None if pd.isna(value) else value for name, value in values.items()}
    schema.encode_row(values)
    return values


def _decode_row(dataset: Dataset, index: int) -> ExampleRow:
    classes, y = dataset.schema.target.classes, dataset.y[index]
    target = format_value(classes[y]) if classes else format_significant(y)
    pairs = zip(dataset.schema.columns, dataset.values[:, index], strict=True)
    values = {column.name: column.decode_value(value) for column, value in pairs}
    return ExampleRow(f"{dataset.index[index]} ({target})", values)
