"""The names, types and categories of a table, which encode other rows as in training."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dtviz._utils.arrays import BoolArray, FloatArray, IntArray
from dtviz.data.column import Column
from dtviz.data.frames import convert_to_pandas
from dtviz.data.inputs import check_lengths, normalize_input, to_frame
from dtviz.data.target import Target
from dtviz.data.validation import ValidationSet
from dtviz.i18n import gettext
from dtviz.rendering.choices import suggest_choice
from dtviz.rendering.formatting import format_list


@dataclass(frozen=True)
class Schema:
    """The feature columns and the target. It holds no rows."""

    columns: tuple[Column, ...]
    target: Target
    has_feature_names: bool = True  # false if X was an array

    @cached_property
    def names(self) -> list[Hashable]:
        return [column.name for column in self.columns]

    @cached_property
    def category_counts(self) -> IntArray:
        """The number of categories of each column; 0 if it is not categorical."""
        return np.array([len(column.categories) for column in self.columns])

    @cached_property
    def is_ordered(self) -> BoolArray:
        """Whether each column is an ordered Categorical."""
        return np.array([column.is_ordered for column in self.columns])

    @cached_property
    def has_ordered(self) -> bool:
        return any(column.is_ordered for column in self.columns)

    def get_index(self, name: Hashable) -> int:
        """Return the index of the column called `name`."""
        if name not in self.names:
            message = gettext("There is no column {name!r}. {suggestion}")
            raise ValueError(message.format(name=name, suggestion=suggest_choice(name, self.names)))
        return self.names.index(name)

    def encode_features(self, X: Any, model_name: str = "Tree") -> FloatArray:
        """Encode rows, shape (n_features, n_rows). A dict or a Series stands for one row.

        Named columns are matched by name, in any order, and extra ones are ignored.
        """
        X = X if isinstance(X, pd.DataFrame) else normalize_input(X)  # see `_encode_frame`
        return self._encode_frame(self._select_columns(X, model_name))

    def encode_row(self, row: Any) -> tuple[list[Any], FloatArray]:
        """Return one row's values as passed, and encoded with shape (n_features, 1)."""
        row = convert_to_pandas(row)
        by_name = row.to_dict() if isinstance(row, pd.Series) else row
        if isinstance(by_name, dict) and all(
            name in by_name and pd.api.types.is_scalar(by_name[name]) for name in self.names
        ):
            raw_values = [by_name[name] for name in self.names]
        else:
            raw_values = self._flatten_row(row)
        pairs = zip(self.columns, raw_values, strict=True)
        values = np.array([[column.encode_value(value)] for column, value in pairs], float)
        check_finite(self.columns, values, pd.RangeIndex(1))
        return raw_values, values

    def encode_labeled(
        self, X: Any, y: Any, parameters: tuple[str, str] = ("X", "y"), model_name: str = "Tree"
    ) -> ValidationSet:
        """Encode rows with known targets. Errors call the arguments by `parameters`."""
        X_name, y_name = parameters
        if X is None or y is None:
            raise ValueError(gettext("Pass both {X} and {y}.").format(X=X_name, y=y_name))
        values, targets = self.encode_features(X, model_name), self.target.encode_values(y, y_name)
        check_lengths(values.shape[1], len(targets), X_name, y_name)
        index = X.index if isinstance(X, pd.DataFrame) else None
        return ValidationSet(values, targets, self.target.is_numeric, index=index)

    def align_columns(self, X: Any, model_name: str = "Tree") -> pd.DataFrame:
        """Return `X` as a DataFrame with this schema's columns in order, not yet encoded."""
        return self._select_columns(normalize_input(X), model_name)

    def _select_columns(self, X: Any, model_name: str) -> pd.DataFrame:
        if isinstance(X, pd.Series) and not (self.has_feature_names and self.names == [X.name]):
            X = X.to_dict()
        if isinstance(X, Mapping) and not any(map(pd.api.types.is_list_like, X.values())):
            X = {name: [value] for name, value in X.items()}
        frame = to_frame(X.to_frame() if isinstance(X, pd.Series) else X)
        actual_names = frame.columns.tolist()
        if actual_names == self.names:
            return frame
        present = set(actual_names)
        absent = [name for name in self.names if name not in present]
        if isinstance(X, pd.DataFrame | Mapping) and (self.has_feature_names or not absent):
            if absent:
                message = gettext(
                    "X lacks {names}, which the tree was trained with. "
                    "Add each such column, with None or NaN where the value is missing."
                )
                raise ValueError(message.format(names=format_list(absent)))
            frame = frame.iloc[:, frame.columns.get_indexer_for(self.names)]
        if frame.shape[1] != len(self.columns):
            message = gettext(
                "X has {actual} features, but {model} is expecting {expected} features as input. "
                "Pass each of these once: {names}."
            )
            raise ValueError(
                message.format(
                    actual=frame.shape[1],
                    model=model_name,
                    expected=len(self.columns),
                    names=format_list(self.names),
                )
            )
        return frame

    def _encode_frame(self, frame: pd.DataFrame) -> FloatArray:
        if is_all_numeric(frame) and all(c.feature_type == "number" for c in self.columns):
            values = frame.to_numpy(float).T
        else:
            # Looking for Arrow dtypes only here saves a sixth of a small numeric prediction.
            pairs = zip(self.columns, convert_to_pandas(frame).items(), strict=True)
            values = np.array([column.encode_series(series) for column, (_, series) in pairs])
        check_finite(self.columns, values, frame.index)
        return values

    def _flatten_row(self, row: Any) -> list[Any]:
        if isinstance(row, Mapping | pd.Series | pd.DataFrame):
            row = self.align_columns(row)
        values = np.asarray(row, object)
        if not values.ndim or values.size != len(self.columns):
            message = gettext(
                "row must be one row, with a value for each of {names}. "
                "Pass one row, such as X.iloc[0], or a dict from column to value."
            )
            raise ValueError(message.format(names=format_list(self.names)))
        return values.ravel().tolist()


def is_all_numeric(frame: pd.DataFrame) -> bool:
    dtypes = frame.dtypes.tolist()
    return all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in dtypes)


def check_finite(columns: tuple[Column, ...], values: FloatArray, index: pd.Index) -> None:
    """Raise ValueError if `values`, shape (n_features, n_rows), holds an infinity."""
    if np.isinf(values).any():
        column, row = np.argwhere(np.isinf(values))[0]
        message = gettext(
            "Column {name!r} holds an infinite value in row {row}. "
            "Replace it with a finite number, or with NaN to treat it as a missing value."
        )
        raise ValueError(message.format(name=columns[column].name, row=index[row]))
