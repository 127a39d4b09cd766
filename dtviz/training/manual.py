"""The bridge between `dtviz.textbook`, which works on plain pandas, and `Tree`."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from dtviz.criteria import Criterion
from dtviz.data import Dataset
from dtviz.model import MultiwaySplit, Split, SubsetSplit, ThresholdSplit, Tree, TreeParams
from dtviz.model.custom_criterion import resolve_criterion
from dtviz.model.params import BRANCHING_OPTIONS
from dtviz.model.routing import compute_midpoint, remove_rounding_error
from dtviz.model.samples import NodeSamples
from dtviz.rendering.choices import check_choice


def build_manually(
    X: Any,
    y: Any,
    criterion: Any,
    branching: str,
    generate_root: Callable[[pd.DataFrame, pd.Series, Criterion], Any],
) -> Tree:
    """Validate the arguments, call `generate_root` on pandas objects, and return it as a `Tree`."""
    check_choice("branching", branching, BRANCHING_OPTIONS)
    params = TreeParams(resolve_criterion(criterion), branching)
    dataset = Dataset.from_data(X, y, is_regression=params.criterion.is_regression)
    tree = Tree.create_root(dataset, params)
    pending = [(0, generate_root(*_to_pandas(dataset), params.criterion))]
    for id, node in pending:
        if test := getattr(node, "split", None):
            tree = tree.split_leaf(id, _convert_test(test, tree.node(id).samples, branching))
            child_ids = [child.id for child in tree.node(id).children.values()]
            pending += zip(child_ids, node.children, strict=True)
    return tree


def _to_pandas(dataset: Dataset) -> tuple[pd.DataFrame, pd.Series]:
    """Columns are named by index, categories are their codes, and dates are numbers."""
    schema = dataset.schema
    X = pd.DataFrame(dataset.values.T)
    for index, column in enumerate(schema.columns):
        if column.is_categorical:
            codes, categories = X[index].fillna(-1).astype(int), range(len(column.categories))
            X[index] = pd.Categorical.from_codes(codes, categories, column.is_ordered)
    if schema.target.is_numeric:
        exponent = np.frexp(np.ptp(dataset.y))[1]  # `list_subsets` rounds means to 12 decimals
        return X, pd.Series(np.ldexp(dataset.y, -exponent))
    return X, pd.Series(pd.Categorical.from_codes(dataset.y, range(len(schema.target.classes))))


def _convert_test(test: Any, samples: NodeSamples, branching: str) -> Split:
    index, column = test.feature, samples.dataset.schema.columns[test.feature]
    if test.groups and branching == "multiway":
        return MultiwaySplit(index, column)
    if test.groups:
        first, second = (tuple(map(int, group)) for group in test.groups)
        return SubsetSplit(index, column, first, second)
    if column.is_ordered:
        return ThresholdSplit(index, column, int(test.threshold) + 0.5, 0.5)
    x = samples.get_column(index)
    threshold, margin = compute_midpoint(x[x <= test.threshold].max(), x[x > test.threshold].min())
    threshold = remove_rounding_error(threshold, margin)
    return ThresholdSplit(index, column, float(threshold), float(margin))
