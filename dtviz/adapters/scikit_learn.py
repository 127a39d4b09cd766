"""A fitted scikit-learn tree as a `Tree`, with its own numbers and its own routing."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
lazy from sklearn.preprocessing import OrdinalEncoder
lazy from sklearn.utils.validation import check_is_fitted

from dtviz._utils.arrays import FloatArray, IntArray
from dtviz.adapters.params import ConvertedParams
from dtviz.adapters.scikit_learn_splits import convert_splits
from dtviz.criteria import ENTROPY, GINI, SQUARED_ERROR, WEIGHT_TOLERANCE, find_majority
from dtviz.data import Column, Dataset, Schema
from dtviz.data.frames import convert_to_pandas
from dtviz.data.inputs import to_series
from dtviz.data.target import Target
from dtviz.i18n import gettext, gettext_noop
from dtviz.model import Tree
from dtviz.model.frontier import NodeStats
from dtviz.model.topology import TreeTopology

# These two only label the impurities that scikit-learn stored. No split is scored with them.
_ABSOLUTE_ERROR = replace(
    SQUARED_ERROR,
    name="absolute_error",
    label=gettext_noop("absolute loss"),
    impurity_label=gettext_noop("absolute loss"),
    score_label=gettext_noop("absolute loss"),
    chinese_term="绝对损失",
    abbreviation="MAE",
    formula="1/|D| Σᵢ |yᵢ − median(y)|",
)
_POISSON = replace(
    SQUARED_ERROR,
    name="poisson",
    label=gettext_noop("half Poisson deviance"),
    impurity_label=gettext_noop("half Poisson deviance"),
    score_label=gettext_noop("half Poisson deviance"),
    chinese_term="半泊松偏差",
    abbreviation=gettext_noop("½ deviance"),
    formula="1/|D| Σᵢ yᵢ ln(yᵢ / y\u0304)",
)
_CRITERIA = {c.name: c for c in (GINI, ENTROPY, SQUARED_ERROR, _ABSOLUTE_ERROR, _POISSON)}
_CRITERIA["log_loss"] = ENTROPY


class _NumericColumn(Column):
    """scikit-learn reads a feature as numbers, even the True and False of `get_dummies`."""

    def encode_series(self, series: pd.Series) -> FloatArray:
        with suppress(ValueError, TypeError):  # Column raises an error that names the value
            series = series.astype("Float64")
        return super().encode_series(series)


class _CategoricalColumn(Column):
    """To scikit-learn, None is a category like any other. Only NaN is missing."""

    def encode_series(self, series: pd.Series) -> FloatArray:
        codes = super().encode_series(series)
        if None in self.category_codes:
            codes[[value is None for value in series]] = self.category_codes[None]
        return codes


def is_tree(model: Any) -> bool:
    """Return whether `model` is a scikit-learn tree, without importing scikit-learn."""
    return any(base.__name__ == "BaseDecisionTree" for base in type(model).__mro__)


def find_overridden_method(model: Any) -> str | None:
    """Return a prediction method that a subclass replaces, so that `tree_` may not describe it."""
    methods = {name: getattr(model, name, None) for name in ("predict", "predict_proba")}
    overridden = (
        name
        for name, method in methods.items()
        if method and not method.__module__.startswith("sklearn.")
    )
    return next(overridden, None)


class ScikitLearnAdapter:
    """One fitted tree, or the tree at `tree_index` in a forest.

    `X` and `y` supply the names that the model does not store.
    """

    def __init__(self, model: Any, X: Any, y: Any, tree_index: int | None = None) -> None:
        self._model, self._tree_index = model, tree_index
        self.estimator = model if tree_index is None else _select_tree(model, tree_index)
        _check_supported(self.estimator)
        X = convert_to_pandas(X)
        names, has_names = _get_feature_names(model, X)
        target_name = None if y is None else to_series(y, "y").name
        target = Target("y" if target_name is None else target_name, _get_classes(model, y))
        self.schema = Schema(tuple(map(_NumericColumn, names)), target, has_names)
        if self.estimator.is_categorical_ is not None:
            encoder = model._categorical_encoder or self._refit_encoder(X)
            self.schema = self._add_categories(encoder)

    @cached_property
    def has_adjusted_values(self) -> bool:
        """Whether monotonic constraints or boosting changed node values from counts or means."""
        source = self.estimator.tree_
        if np.any(self.estimator.monotonic_cst):
            return True
        if self.estimator.criterion != "squared_error":
            return False
        # With true means, the decrease in squared error equals the between-children sum of squares.
        weight, mean = source.weighted_n_node_samples, source.value[:, 0, 0]
        loss, left, right = weight * source.impurity, source.children_left, source.children_right
        between = weight[left] * weight[right] / weight * (mean[left] - mean[right]) ** 2
        errors = abs(loss - loss[left] - loss[right] - between)[left >= 0]
        return bool((errors > 1e-6 * loss[0] + 1e-9 * weight[0] * mean[0] ** 2).any())

    def convert_tree(self, values: FloatArray) -> Tree:
        """Return the tree, in breadth-first order. It routes `values` exactly as the model does."""
        source = self.estimator.tree_
        node_ids, topology = _convert_topology(source)
        splits = convert_splits(source, node_ids, topology, self.schema.category_counts, values)
        weight, value = source.weighted_n_node_samples[node_ids], source.value[node_ids, 0]
        if self.schema.target.classes:
            # scikit-learn lets rounding error decide a tie. Raise its choice above our tolerance.
            predicted = value.argmax(axis=1)
            near_ties = np.flatnonzero(predicted != find_majority(value.T))
            value[near_ties, predicted[near_ties]] *= 1 + 2 * WEIGHT_TOLERANCE
            value *= weight[:, None]
        row_counts = source.n_node_samples[node_ids].astype(float)
        stats = NodeStats(row_counts, weight, value, np.maximum(source.impurity[node_ids], 0))
        params = ConvertedParams(
            _CRITERIA[self.estimator.criterion],
            predicts_median=self.estimator.criterion == "absolute_error",
            has_adjusted_values=self.has_adjusted_values,
        )
        return Tree(self.schema, params, topology, splits, stats)

    def restore_weights(self, dataset: Dataset) -> Dataset:
        """If `dataset` has the training rows, give them the weights that the tree counted.

        The model stores only the total of each class in each leaf, which its rows share equally.
        That is exact for class weights. A forest also knows each tree's bootstrap sample.
        """
        source, weights = self.estimator.tree_, np.ones(len(dataset))
        if self._tree_index is not None and self._model._n_samples == len(dataset):
            sampled = self._model.estimators_samples_[self._tree_index]
            weights = np.bincount(sampled, minlength=len(dataset)).astype(float)
        elif np.array_equal(source.weighted_n_node_samples, source.n_node_samples):
            return dataset
        leaves = self._find_leaves(dataset.values)
        if self._count_surplus_rows(leaves[weights > 0]).any():
            return dataset
        totals, groups = source.weighted_n_node_samples, leaves
        if (classes := dataset.schema.target.classes) and not self.has_adjusted_values:
            totals = (source.value[:, 0] * totals[:, None]).ravel()
            groups = leaves * len(classes) + dataset.y
        if not totals[groups[weights > 0]].all():  # `y` is not the training target
            return dataset
        group_weights = np.bincount(groups, weights)[groups]
        return replace(dataset, weights=weights * totals[groups] / np.maximum(group_weights, 1))

    def _find_leaves(self, values: FloatArray) -> IntArray:
        """Return the model's leaf id for each row of `values`, shape (n_features, n_rows)."""
        return self.estimator.tree_.apply(values.T.astype(np.float32))

    def _count_surplus_rows(self, leaves: IntArray) -> IntArray:
        """For each leaf, return its count in `leaves` less its count in training."""
        source = self.estimator.tree_
        counts = np.bincount(leaves, minlength=source.node_count)
        return (counts - source.n_node_samples)[source.children_left < 0]

    def _add_categories(self, encoder: Any) -> Schema:
        """Return the schema with the categories of `encoder`, in the order of their codes."""
        columns, indices = list(self.schema.columns), self.estimator.is_categorical_.nonzero()[0]
        for index, categories in zip(indices, encoder.categories_, strict=True):
            known = tuple(value for value in categories.tolist() if value == value)  # not NaN
            columns[index] = _CategoricalColumn(columns[index].name, "category", known)
        return replace(self.schema, columns=tuple(columns))

    def _refit_encoder(self, X: Any) -> Any:
        """Rebuild a forest's encoder, which its trees lack, if `X` reproduces the tree's counts."""
        is_categorical = self.estimator.is_categorical_
        if X is not None:
            encoder = OrdinalEncoder().fit(self.schema.align_columns(X).loc[:, is_categorical])
            schema = self._add_categories(encoder)
            if (schema.category_counts == self.estimator._categorical_counts)[is_categorical].all():
                leaves = self._find_leaves(schema.encode_features(X))
                if self._count_surplus_rows(leaves).min() >= 0:
                    return encoder
        raise ValueError(
            gettext(
                "This tree's categorical_features were encoded by its forest. Pass the forest's "
                "training rows as X and y, or call draw(forest, tree_index=0)."
            )
        )


def _select_tree(forest: Any, tree_index: int) -> Any:
    """Return a tree of a random forest or of extra trees."""
    if not any(base.__name__ == "BaseForest" for base in type(forest).__mro__):
        raise TypeError(
            gettext("tree_index needs a scikit-learn forest, but the model is a {type}.").format(
                type=type(forest).__name__
            )
        )
    check_is_fitted(forest)
    count = len(forest.estimators_)
    if not (isinstance(tree_index, Integral) and -count <= tree_index < count):
        raise ValueError(
            gettext("tree_index must be an integer from 0 to {last}, not {value!r}.").format(
                last=count - 1, value=tree_index
            )
        )
    return forest.estimators_[tree_index]


def _check_supported(estimator: Any) -> None:
    """Raise an error that names any setting that the conversion would misrepresent."""
    check_is_fitted(estimator)
    if estimator.n_outputs_ > 1:
        raise ValueError(
            gettext(
                "This model predicts several targets (n_outputs_={count}). Fit a tree to one."
            ).format(count=estimator.n_outputs_)
        )
    if estimator.criterion not in _CRITERIA:
        raise ValueError(
            gettext("Trees with criterion={criterion!r} are not supported.").format(
                criterion=estimator.criterion
            )
        )
    if method := find_overridden_method(estimator):
        raise TypeError(
            gettext(
                "{type} overrides {method}, so its tree_ may not show what it predicts."
            ).format(type=type(estimator).__name__, method=method)
        )


def _get_feature_names(model: Any, X: Any) -> tuple[list[Any], bool]:
    """Return the feature names, and whether they are real names rather than x0, x1, …"""
    if hasattr(model, "feature_names_in_"):
        return model.feature_names_in_.tolist(), True
    if isinstance(X, pd.DataFrame) and X.shape[1] == model.n_features_in_:
        return X.columns.tolist(), True
    return [f"x{index}" for index in range(model.n_features_in_)], False


def _get_classes(model: Any, y: Any) -> tuple[Any, ...]:
    """Return the class labels. A forest gives its trees 0.0, 1.0, … for its sorted labels."""
    classes = np.asarray(getattr(model, "classes_", []))
    is_encoded = len(classes) and classes.tolist() == list(range(len(classes)))
    if y is None or not is_encoded or hasattr(model, "feature_names_in_"):
        return tuple(classes.tolist())
    labels = to_series(y, "y").dropna()
    if classes.dtype.kind == "f" and labels.nunique() == len(classes):
        return tuple(sorted(labels.unique().tolist()))
    if not labels.isin(classes.tolist()).all():
        raise ValueError(
            gettext(
                "y does not match this tree's classes, which are numbered 0 to {last}. For a "
                "forest's tree, pass a y with every class, or call draw(forest, tree_index=0)."
            ).format(last=len(classes) - 1)
        )
    return tuple(classes.tolist())


def _convert_topology(source: Any) -> tuple[IntArray, TreeTopology]:
    """Return scikit-learn's node ids in breadth-first order, and the topology in that order."""
    children = np.column_stack([source.children_left, source.children_right])
    levels = [np.array([0])]
    while len(next_level := children[levels[-1]][children[levels[-1], 0] >= 0].ravel()):
        levels.append(next_level)
    node_ids = np.concatenate(levels)
    internal = np.flatnonzero(children[node_ids, 0] >= 0)
    # scikit-learn sends a row with a missing value down one branch, so the shares are 1 and 0.
    left_share = source.missing_go_to_left[node_ids[internal]].astype(float)
    shares = np.append(1, np.column_stack([left_share, 1 - left_share]))
    depths = np.repeat(np.arange(len(levels)), [len(level) for level in levels])
    topology = TreeTopology.create_leaves(np.append(0, internal.repeat(2)), depths, shares)
    topology.first_child[internal] = np.arange(1, len(node_ids), 2)
    return node_ids, topology
