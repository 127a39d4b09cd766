"""The parameters that a tree is built with."""

from dataclasses import dataclass

import numpy as np

from dtviz._utils.arrays import IntArray
from dtviz.criteria import ENTROPY, GAIN_RATIO, Criterion
from dtviz.data import Schema

BRANCHING_OPTIONS = ("multiway", "binary")


@dataclass(frozen=True)
class TreeParams:
    """An algorithm's parameters. The defaults are ID3's.

    The names are scikit-learn's, with every fraction already converted to a row count, a weight or
    a feature count.
    """

    criterion: Criterion = ENTROPY
    branching: str = "multiway"
    splitter: str = "best"
    max_depth: int | None = None
    max_leaf_nodes: int | None = None
    min_samples_split: float = 1
    min_samples_leaf: float = 0
    min_weight_leaf: float = 0
    min_impurity: float = 0
    min_impurity_decrease: float = 0
    max_features: int | None = None
    max_bins: int | None = None
    class_weights: tuple[float, ...] | None = None  # already part of the training set's weights
    seed: int = 0

    @property
    def requires_gain(self) -> bool:
        """Whether a split that gains nothing is rejected."""
        return self.criterion.requires_gain

    def count_nominal_categories(self, schema: Schema) -> IntArray:
        """Return each column's number of categories, or 0 if it is split at a threshold."""
        if self.branching == "multiway" or not schema.has_ordered:
            return schema.category_counts
        return np.where(schema.is_ordered, 0, schema.category_counts)


@dataclass(frozen=True)
class J48Params(TreeParams):
    """`min_cases` is the weight that at least two branches of a split must have."""

    criterion: Criterion = GAIN_RATIO
    splitter: str = "c45"
    min_cases: int = 2

    @property
    def requires_gain(self) -> bool:
        return True
