"""The notes' measures as plain functions of labels and columns."""

from collections.abc import Mapping, ValuesView
from typing import Any

import numpy as np
import pandas as pd

from dtviz._utils.arrays import FloatArray
from dtviz.criteria import ENTROPY, ERROR_RATE, GINI, Criterion
from dtviz.data import Dataset, Target
from dtviz.data.column import infer_feature_type
from dtviz.data.inputs import to_series
from dtviz.i18n import gettext
from dtviz.model import NodeSamples, Split
from dtviz.model.split import split_on
from dtviz.training import SplitEvaluation, evaluate_split


def entropy(y: Any = None, *, counts: Any = None) -> float:
    """Ent(D) (信息熵): −Σₖ pₖ log₂ pₖ, in bits.

    Parameters
    ----------
    y : column, optional
        One class label for each row.
    counts : list, dict or Series, optional
        Instead of `y`: the count or proportion of each class, such as `y.value_counts()`.

    Returns
    -------
    float

    Examples
    --------
    >>> entropy(["a", "a", "b", "b"]), round(entropy(counts=[9, 5]), 3)
    (1.0, 0.94)
    """
    return float(ENTROPY.compute_impurity(count_classes(y, counts)))


def gini(y: Any = None, *, counts: Any = None) -> float:
    """Gini impurity (基尼值): 1 − Σₖ pₖ², the chance that two draws with replacement differ.

    Parameters
    ----------
    y : column, optional
        One class label for each row.
    counts : list, dict or Series, optional
        Instead of `y`: the count or proportion of each class, such as `y.value_counts()`.

    Returns
    -------
    float

    Examples
    --------
    >>> gini(["a", "a", "b", "b"]), gini(counts=[3, 1])
    (0.5, 0.375)
    """
    return float(GINI.compute_impurity(count_classes(y, counts)))


def error_rate(y: Any = None, *, counts: Any = None) -> float:
    """The error rate (错误率): the fraction of the rows outside the majority class.

    Parameters
    ----------
    y : column, optional
        One class label for each row.
    counts : list, dict or Series, optional
        Instead of `y`: the count or proportion of each class, such as `y.value_counts()`.

    Returns
    -------
    float

    Examples
    --------
    >>> error_rate(["a", "a", "b", "b"]), error_rate(counts=[3, 1])
    (0.5, 0.25)
    """
    return float(ERROR_RATE.compute_impurity(count_classes(y, counts)))


def gain(x: Any, y: Any, *, threshold: Any = None, subset: Any = None) -> float:
    """Gain(D, a) (信息增益): how much splitting on `x` lowers the entropy of `y`.

    With missing values in `x`, the gain on the other rows is multiplied by their fraction ρ.

    Parameters
    ----------
    x : column
        The feature. Each of its values gets a branch, even a number, unless the split is binary.
    y : column
        One class label for each row.
    threshold : number, date or ordered category, optional
        Make the split binary: `x ≤ threshold`, and the rest.
    subset : value or list of values, optional
        Make the split binary: these values, and the rest.

    Returns
    -------
    float

    Examples
    --------
    >>> round(gain([1, 2, 3, 4], ["a", "a", "b", "b"], threshold=1.5), 3)
    0.311
    """
    return _evaluate_column(x, y, threshold, subset, ENTROPY).gain


def gain_ratio(x: Any, y: Any, *, threshold: Any = None, subset: Any = None) -> float:
    """The gain ratio (增益率): Gain(D, a) / IV(a), or 0 if all rows take one branch.

    Parameters
    ----------
    x : column
        The feature. Each of its values gets a branch, even a number, unless the split is binary.
    y : column
        One class label for each row.
    threshold : number, date or ordered category, optional
        Make the split binary: `x ≤ threshold`, and the rest.
    subset : value or list of values, optional
        Make the split binary: these values, and the rest.

    Returns
    -------
    float

    Examples
    --------
    >>> gain_ratio([1, 2, 3, 4], ["a", "a", "b", "b"])
    0.5
    """
    return _evaluate_column(x, y, threshold, subset, ENTROPY).gain_ratio


def gini_index(x: Any, y: Any, *, threshold: Any = None, subset: Any = None) -> float:
    """The Gini index (基尼指数): the branches' weighted Gini impurity, where `x` is known.

    Parameters
    ----------
    x : column
        The feature. Each of its values gets a branch, even a number, unless the split is binary.
    y : column
        One class label for each row.
    threshold : number, date or ordered category, optional
        Make the split binary: `x ≤ threshold`, and the rest.
    subset : value or list of values, optional
        Make the split binary: these values, and the rest.

    Returns
    -------
    float

    Examples
    --------
    >>> gini_index(["u", "u", "v", "w"], ["a", "b", "b", "b"], subset="u")
    0.25
    """
    return _evaluate_column(x, y, threshold, subset, GINI).impurity_after


def intrinsic_value(x: Any, *, threshold: Any = None, subset: Any = None) -> float:
    """IV(a) (固有值): the entropy of the branch sizes, where `x` is known.

    Parameters
    ----------
    x : column
        The feature. Each of its values gets a branch, even a number, unless the split is binary.
    threshold : number, date or ordered category, optional
        Make the split binary: `x ≤ threshold`, and the rest.
    subset : value or list of values, optional
        Make the split binary: these values, and the rest.

    Returns
    -------
    float

    Examples
    --------
    >>> intrinsic_value([1, 2, 3, 4])
    2.0
    """
    series = to_series(x, "x")
    labels = np.zeros(len(series), int)
    return _evaluate_column(series, labels, threshold, subset, ENTROPY).intrinsic_value


def create_column_split(
    x: Any, y: Any, threshold: Any = None, subset: Any = None, is_regression: bool = False
) -> tuple[NodeSamples, Split]:
    """Return the rows and the split that the arguments of `gain` describe."""
    series = to_series(x, "x")
    if threshold is None and infer_feature_type(series.name, series) != "category":
        series = series.astype("category")
    dataset = Dataset.from_column(series, y, is_regression)
    if series.isna().all():
        raise ValueError(
            gettext("x is missing in every row, so it cannot be split. Pass another column.")
        )
    split = split_on(dataset, dataset.schema.names[0], threshold, subset)
    return NodeSamples.create_root(dataset), split


def _evaluate_column(
    x: Any, y: Any, threshold: Any, subset: Any, criterion: Criterion
) -> SplitEvaluation:
    return evaluate_split(*create_column_split(x, y, threshold, subset), criterion)


def is_class_counts(series: pd.Series) -> bool:
    """Return whether `series` evidently has a count or proportion for each class, not labels."""
    if (dtype_kind := series.dtype.kind) not in "iuf":
        return False
    if dtype_kind == "f" and (np.modf(series.to_numpy(float, na_value=0))[0] > 0).any():
        return True
    index = series.index
    is_value_counts = series.name in ("count", "proportion")  # as value_counts names its result
    is_by_class = index.name is not None  # as groupby and crosstab name their index
    if not (is_value_counts or is_by_class) or len(series) < 2 or not index.is_unique:
        return False
    values = series.to_numpy(float, na_value=np.nan)
    if values.min() <= 0 and index.dtype != "category":  # only a declared class can be absent
        return False
    # Labels may have such names too. But they are small, they repeat, and their index is row ids.
    is_varied = series.nunique() > len(series) / 2
    if is_value_counts:
        is_sorted = series.is_monotonic_decreasing and not isinstance(index, pd.RangeIndex)
        return is_varied or is_sorted
    if series.name == index.name:
        return series.tolist() != index.tolist()
    if not index.is_monotonic_increasing:
        return False
    if series.name is None:
        return values.min() > 9 or (is_varied and values.max() > 2)
    has_class_index = index.dtype.kind not in "iu" or index[-1] == len(index) - 1
    return has_class_index and series.is_unique and values.max() > 9


def count_classes(y: Any, counts: Any) -> FloatArray:
    """Return class counts from exactly one of `y` and `counts`."""
    if (y is None) == (counts is None):
        raise ValueError(gettext("Pass either the labels y or counts=, as in counts=[9, 5]."))
    if counts is not None:
        counts = counts.values() if isinstance(counts, Mapping) else counts
        series = to_series(list(counts) if isinstance(counts, ValuesView) else counts, "counts")
        is_numeric = infer_feature_type("counts", series.astype(object)) == "number"
        numbers = series.to_numpy(float, na_value=np.nan) if is_numeric else np.zeros(1)
        if not (np.isfinite(numbers).all() and numbers.min() >= 0 and numbers.any()):
            message = gettext(
                "counts must be finite numbers from 0 up, not all 0, but is {counts!r}."
            )
            raise ValueError(message.format(counts=series.tolist()[:8]))
        return numbers
    if isinstance(y, Mapping) or is_class_counts(y := to_series(y, "y")):
        raise ValueError(
            gettext(
                "y must hold one class for each row, such as ['a', 'a', 'b'], but looks like "
                "counts or proportions. Pass those as counts=, as in "
                "entropy(counts=y.value_counts()). If they are labels, pass y.astype('category')."
            )
        )
    _, codes = Target.from_values(y, is_regression=False)
    if len(codes) == 0:
        raise ValueError(gettext("y has no rows. Pass at least one label."))
    return np.bincount(codes)
