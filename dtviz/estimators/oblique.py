"""The multivariate tree as a scikit-learn estimator."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

from dtviz.data import Dataset
from dtviz.estimators.base import TreeClassifier
from dtviz.estimators.greedy import CARTClassifier
from dtviz.estimators.parameters import document_parameters, resolve_params, validate_number
from dtviz.model import Tree
from dtviz.oblique import ObliqueSplitter
from dtviz.pruning import prune_at
from dtviz.rendering.choices import check_choice
from dtviz.training.builder import ProgressCallback, build_tree


@document_parameters
@dataclass(eq=False, repr=False)
class ObliqueClassifier(TreeClassifier):
    """CART whose nodes may test a weighted sum of numeric features, so that boundaries can slant.

    `criterion` is "gini", "entropy" or a function. `random_state` changes nothing.

    Examples
    --------
    >>> X = {"a": [0, 1, 2, 1, 2, 3], "b": [1, 2, 3, 0, 1, 2]}
    >>> ObliqueClassifier().fit(X, ["up"] * 3 + ["down"] * 3).get_n_leaves()
    2
    """

    criterion: Any = "gini"
    _: KW_ONLY
    max_depth: int | None = None
    max_leaf_nodes: int | None = None
    min_samples_split: float = 2
    min_samples_leaf: float = 1
    min_weight_fraction_leaf: float = 0.0
    min_impurity: float = 0.0
    min_impurity_decrease: float = 0.0
    ccp_alpha: float = 0.0
    class_weight: dict[Any, float] | str | None = None
    random_state: Any = None

    def _build_tree(self, dataset: Dataset, progress: ProgressCallback) -> Tree:
        if not callable(self.criterion):
            check_choice("criterion", self.criterion, ("gini", "entropy"))
        alpha = validate_number("ccp_alpha", self.ccp_alpha)
        dataset, params = resolve_params(CARTClassifier(**self.get_params(deep=False)), dataset)
        params = replace(params, splitter="oblique")
        tree = build_tree(dataset, params, ObliqueSplitter.from_dataset(dataset, params), progress)
        return prune_at(tree, alpha).renumber_nodes() if alpha else tree
