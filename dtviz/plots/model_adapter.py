"""One interface to a tree, a scikit-learn model, a function, or a list of these."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
lazy from sklearn.utils.validation import check_is_fitted

from dtviz._utils.arrays import BoolArray, FloatArray
from dtviz.adapters.scikit_learn import ScikitLearnAdapter, find_overridden_method, is_tree
from dtviz.data import Column, Dataset
from dtviz.data.inputs import to_frame, to_series
from dtviz.i18n import gettext
from dtviz.model import Tree, traversal
from dtviz.model.tree import find_tree
from dtviz.rendering.formatting import format_list
from dtviz.rendering.ordering import argsort_values

# Without a model, an integer target with more distinct values than this means regression.
_MAX_INTEGER_CLASSES = 12


@dataclass(frozen=True, eq=False)
class ModelAdapter:
    """A model, and the rows to draw with it."""

    dataset: Dataset
    #: From encoded rows, (n_features, n_rows), to shape (n_rows, n_classes or 1).
    compute_outputs: Callable[[FloatArray], FloatArray]
    importances: FloatArray | None
    tree: Tree | None = None  # if the model is a single tree, whose regions are known exactly

    @classmethod
    def from_model(
        cls, model: Any, X: Any, y: Any, is_regression: bool | None = None
    ) -> ModelAdapter:
        """Adapt `model`. `is_regression` applies only if it does not declare its task."""
        tree, members = find_tree(model), list_members(model)
        if tree is None and (X is None or y is None):
            raise ValueError(gettext("Only a single dtviz tree holds its rows. Pass both X and y."))
        members = [_convert_member(member, X, y) for member in members]
        if is_tree(model):
            tree = find_tree(members[0])
        if tree is not None:
            has_rows = X is not None or y is not None
            dataset = Dataset.from_schema(tree.schema, X, y) if has_rows else tree.table
            return cls(dataset, partial(traversal.compute_outputs, tree), tree.importances, tree)

        dataset = create_dataset(X, y, _is_regressor(members[0], default=is_regression))
        dataset = _mark_categorical(dataset, getattr(members[0], "is_categorical_", None))
        dataset = _add_classes(dataset, [c for member in members for c in _get_classes(member)])

        def compute_outputs(values: FloatArray) -> FloatArray:
            rows = _decode_rows(dataset, values)
            total: Any = sum(_predict_outputs(member, rows, dataset) for member in members)
            return total / len(members)

        importances = [
            values
            for values in map(get_importances, members)
            if values is not None and len(values) == len(dataset.schema.columns)
        ]
        return cls(dataset, compute_outputs, np.mean(importances, axis=0) if importances else None)


def list_members(model: Any) -> list[Any]:
    """Return the models in a list, or the one model, after checking that each can predict."""
    members = list(model) if isinstance(model, list | tuple) else [model]
    if not members:
        raise TypeError(gettext("model is an empty list. Pass at least one fitted model."))
    members = [find_tree(member) or member for member in members]
    for member in members:
        if not callable(getattr(member, "predict", member)):
            message = gettext(
                "Expected a fitted model, a list of them or a function that predicts, "
                "but got a {type}."
            )
            raise TypeError(message.format(type=type(member).__name__))
        if hasattr(member, "__sklearn_tags__"):
            check_is_fitted(member)
    return members


def get_importances(member: Any) -> FloatArray | None:
    if isinstance(member, Tree):
        return member.importances
    return getattr(member, "feature_importances_", None)


def create_dataset(X: Any, y: Any, is_regression: bool | None = None) -> Dataset:
    """Encode the rows to draw. If `is_regression` is None, infer it from `y`."""
    if is_regression is None:
        targets = to_series(y, "y")
        is_regression = targets.dtype.kind in "iuf" and (
            targets.nunique() > _MAX_INTEGER_CLASSES or (targets % 1).any()
        )
    return Dataset.from_data(X, y, is_regression=is_regression)


def _convert_member(member: Any, X: Any, y: Any) -> Any:
    """Convert a scikit-learn tree to a `Tree`, unless it overrides a prediction method."""
    if not is_tree(member) or find_overridden_method(member):
        return member
    adapter = ScikitLearnAdapter(member, X, y)
    return adapter.convert_tree(adapter.schema.encode_features(X))


def _is_regressor(member: Any, default: bool | None) -> bool | None:
    if isinstance(member, Tree):
        return not member.classes
    task = member.__sklearn_tags__().estimator_type if hasattr(member, "__sklearn_tags__") else ""
    return {"regressor": True, "classifier": False}.get(task, default)


def _get_classes(member: Any) -> list[Any]:
    if isinstance(member, Tree):
        return list(member.classes)
    return np.asarray(getattr(member, "classes_", [])).tolist()


def _mark_categorical(dataset: Dataset, is_categorical: BoolArray | None) -> Dataset:
    """Make categorical the numeric columns that an ensemble reads as category codes."""
    if is_categorical is None:
        return dataset
    columns, values = list(dataset.schema.columns), dataset.values.copy()
    for index in np.flatnonzero(is_categorical):
        if columns[index].feature_type == "number":
            series = pd.Series(values[index], dtype="category")
            columns[index], values[index] = Column.from_series(columns[index].name, series)
    return dataset.replace_columns(tuple(columns), values)


def _add_classes(dataset: Dataset, model_classes: list[Any]) -> Dataset:
    """Add the model's classes that the rows lack, so that each class keeps its color."""
    classes = dataset.schema.target.classes
    if model_classes and set(model_classes).isdisjoint(classes):
        message = gettext(
            "y holds {actual}, but the model's classes are {expected}. "
            "Write the classes as in training."
        )
        expected = format_list(dict.fromkeys(model_classes), 3)
        raise ValueError(message.format(actual=format_list(classes, 3), expected=expected))
    classes = tuple(dict.fromkeys([*classes, *model_classes]))
    target = replace(dataset.schema.target, classes=classes)
    return replace(dataset, schema=replace(dataset.schema, target=target))


def _decode_rows(dataset: Dataset, values: FloatArray) -> Any:
    """Decode rows to a DataFrame, or to an array if `X` was one."""
    pairs = zip(dataset.schema.columns, values, strict=True)
    frame = to_frame({column.name: _decode_column(column, numbers) for column, numbers in pairs})
    return frame if dataset.schema.has_feature_names else frame.to_numpy()


def _decode_column(column: Column, numbers: FloatArray) -> Any:
    if column.feature_type == "number":
        return numbers
    distinct, inverse = np.unique(numbers, return_inverse=True)
    return pd.Series([column.decode_value(number) for number in distinct]).array.take(inverse)


def _predict_outputs(member: Any, rows: Any, dataset: Dataset) -> FloatArray:
    """Return class probabilities in the dataset's class order, or one column of numbers."""
    classes = list(dataset.schema.target.classes)
    if classes and hasattr(member, "predict_proba"):
        result = np.asarray(member.predict_proba(rows))
        order = [classes.index(label) for label in _get_classes(member)]
    else:
        result = np.asarray(getattr(member, "predict", member)(rows))
        order = argsort_values(classes)
    if not classes:
        if result.size != len(rows):
            raise ValueError(gettext("For each row of X, the model must return one number."))
        return result.astype(float).reshape(-1, 1)
    if result.shape == (len(rows),):
        codes = dataset.schema.target.encode_values(result, "model.predict(X)")
        if (codes >= 0).all():
            return np.eye(len(classes))[codes]
    if result.shape == (len(rows), len(order)):
        probabilities = np.zeros((len(rows), len(classes)))
        probabilities[:, order] = result
        return probabilities
    raise ValueError(
        gettext(
            "For each row of X, the model must return one of y's classes, or their probabilities."
        )
    )
