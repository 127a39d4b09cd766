"""The estimators' parameters: their documentation, and their validation into `TreeParams`."""

import math
from collections.abc import Mapping
from dataclasses import fields
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from dtviz._utils.arrays import FloatArray
from dtviz.data import Dataset
from dtviz.i18n import gettext
from dtviz.model import TreeParams
from dtviz.model.custom_criterion import resolve_criterion
from dtviz.model.params import BRANCHING_OPTIONS
from dtviz.rendering.choices import check_choice, suggest_choice

_PARAMETER_DOCS = {
    "criterion": """str or function
    "entropy", "gain_ratio", "gini" or "error"; in regression "squared_error". A function maps
    class proportions, shape (..., n_classes), to impurities, shape (...).""",
    "branching": """{"multiway", "binary"}
    Whether a categorical feature gets a branch for each category, or two.""",
    "splitter": """{"best", "random"}
    "random" draws one threshold for each numeric feature, uniformly from the node's range.""",
    "max_depth": """int or None
    The root is at depth 0.""",
    "max_leaf_nodes": """int or None
    Grow the best split first, until the leaves run out.""",
    "min_samples_split": """int or float
    The fewest rows in a node that is split. A float is a fraction of all rows.""",
    "min_samples_leaf": """int or float
    The fewest rows in a non-empty leaf. A float is a fraction of all rows.""",
    "min_weight_fraction_leaf": """float
    The smallest fraction of the total weight in a leaf.""",
    "min_impurity": """float
    A node with at most this impurity is a leaf.""",
    "min_impurity_decrease": """float
    The smallest gain, times the node's fraction of the total weight.""",
    "max_features": """int, float, "sqrt", "log2" or None
    The number or fraction of features drawn at each node. More are drawn if none can split.""",
    "max_bins": """int or None
    Allow thresholds only between this many bins of about equal weight.""",
    "ccp_alpha": """float
    The α of cost-complexity pruning.""",
    "class_weight": """dict, "balanced" or None
    Multiplies the sample weights, in fitting and in the scores that pruning goes by.""",
    "random_state": """int, RandomState or None
    Used only by `splitter="random"` and `max_features`.""",
}


def document_parameters[T: type](estimator: T) -> T:
    """Insert the Parameters section, with the class's defaults, before its Examples section."""
    entries = (
        f"{field.name} : "
        + _PARAMETER_DOCS[field.name].replace("\n", f", default {field.default!r}\n", 1)
        for field in fields(estimator)
    )
    section = "\n".join(["Parameters", "----------", *entries, "", "Examples"])
    estimator.__doc__ = (estimator.__doc__ or "").replace("Examples", section, 1)
    return estimator


def validate_integer(name: str, value: Any, minimum: int) -> int | None:
    """Return `value`, which must be None or an integer of at least `minimum`."""
    if value is not None and not (_is_integer(value) and value >= minimum):
        message = gettext("{name} must be None or an integer from {minimum} up, not {value!r}.")
        raise ValueError(message.format(name=name, minimum=minimum, value=value))
    return None if value is None else int(value)


def validate_number(name: str, value: Any, maximum: float = math.inf) -> float:
    """Return `value`, which must be a number from 0 to `maximum`."""
    if isinstance(value, Real) and 0 <= float(value) <= maximum:
        return float(value)
    if maximum == math.inf:
        message = gettext("{name} must be a number from 0 up, not {value!r}.")
    else:
        message = gettext("{name} must be a number from 0 to {maximum}, not {value!r}.")
    raise ValueError(message.format(name=name, maximum=maximum, value=value))


def resolve_params(model: Any, dataset: Dataset) -> tuple[Dataset, TreeParams]:
    """Validate a model's parameters. Returns the dataset with class weights, and the parameters."""
    class_weights = _compute_class_weights(dataset, getattr(model, "class_weight", None))
    if class_weights is not None:
        dataset = dataset.multiply_weights(class_weights.take(dataset.y))
    check_choice("branching", model.branching, BRANCHING_OPTIONS)
    check_choice("splitter", model.splitter, ("best", "random"))
    max_features = _resolve_feature_count(model.max_features, len(dataset.schema.columns))
    is_random = model.splitter == "random" or max_features is not None
    total_weight = len(dataset) if dataset.weights is None else dataset.weights.sum()
    fraction = validate_number("min_weight_fraction_leaf", model.min_weight_fraction_leaf, 0.5)
    return dataset, TreeParams(
        criterion=resolve_criterion(model.criterion, dataset.schema.target.is_numeric),
        branching=model.branching,
        splitter=model.splitter,
        max_depth=validate_integer("max_depth", model.max_depth, 0),
        max_leaf_nodes=validate_integer("max_leaf_nodes", model.max_leaf_nodes, 2),
        min_samples_split=_resolve_row_count(
            "min_samples_split", model.min_samples_split, len(dataset)
        ),
        min_samples_leaf=_resolve_row_count(
            "min_samples_leaf", model.min_samples_leaf, len(dataset)
        ),
        min_weight_leaf=float(fraction * total_weight),
        min_impurity=validate_number("min_impurity", model.min_impurity),
        min_impurity_decrease=validate_number("min_impurity_decrease", model.min_impurity_decrease),
        max_features=max_features,
        max_bins=validate_integer("max_bins", model.max_bins, 2),
        class_weights=None if class_weights is None else tuple(class_weights.tolist()),
        seed=int(check_random_state(model.random_state).randint(2**31 - 1)) if is_random else 0,
    )


def _compute_class_weights(dataset: Dataset, class_weight: Any) -> FloatArray | None:
    if class_weight is None:
        return None
    classes, sizes = dataset.schema.target.classes, dataset.class_sizes
    if isinstance(class_weight, str) and class_weight == "balanced":
        return len(dataset) / (np.count_nonzero(sizes) * np.maximum(sizes, 1))
    if not isinstance(class_weight, Mapping):
        message = gettext("class_weight must be None, 'balanced' or a dict, not {value!r}.")
        raise ValueError(message.format(value=class_weight))
    unknown = [label for label in class_weight if label not in classes]
    # A fold may lack a class, so an unknown label is an error only if some class has no weight.
    if unknown and any(label not in class_weight for label in classes):
        message = gettext("class_weight names {label!r}, which y lacks. {suggestion}")
        suggestion = suggest_choice(unknown[0], classes)
        raise ValueError(message.format(label=unknown[0], suggestion=suggestion))
    return np.array([validate_number("class_weight", class_weight.get(c, 1)) for c in classes])


def _is_integer(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _is_fraction(value: Any) -> bool:
    return isinstance(value, float | np.floating) and 0 <= float(value) <= 1


def _resolve_row_count(name: str, value: Any, row_count: int) -> int:
    if _is_integer(value) and value >= 0:
        return int(value)
    if _is_fraction(value):
        return math.ceil(value * row_count)
    message = gettext("{name} must be an integer row count or a fraction up to 1.0, not {value!r}.")
    raise ValueError(message.format(name=name, value=value))


def _resolve_feature_count(value: Any, feature_count: int) -> int | None:
    """Return how many features to draw at each node, or None for all."""
    if value is None:
        return None
    if isinstance(value, str) and value in ("sqrt", "log2"):
        count = getattr(math, value)(feature_count)
    elif (_is_integer(value) or _is_fraction(value)) and value > 0:
        count = value if _is_integer(value) else value * feature_count
    else:
        message = gettext(
            "max_features must be None, 'sqrt', 'log2', a number of features or a fraction of "
            "them, not {value!r}."
        )
        raise ValueError(message.format(value=value))
    return max(1, int(count)) if count < feature_count else None
