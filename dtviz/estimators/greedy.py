"""ID3, C4.5 and CART: one learner with different defaults.

The parameters are dataclass fields, and their documentation is shared, so each is written once.
"""

from dataclasses import KW_ONLY, dataclass
from typing import Any

from sklearn.base import RegressorMixin, clone
from sklearn.utils import Bunch

from dtviz.data import Dataset
from dtviz.estimators.base import TreeClassifier, TreeEstimator
from dtviz.estimators.parameters import document_parameters, resolve_params, validate_number
from dtviz.model import Tree
from dtviz.pruning import PruningSequence, prune_at
from dtviz.training.builder import ProgressCallback, build_tree


@dataclass(eq=False, repr=False)
class _GreedyEstimator(TreeEstimator):
    criterion: Any = "gini"
    _: KW_ONLY
    branching: str = "binary"
    splitter: str = "best"
    max_depth: int | None = None
    max_leaf_nodes: int | None = None
    min_samples_split: float = 2
    min_samples_leaf: float = 1
    min_weight_fraction_leaf: float = 0.0
    min_impurity: float = 0.0
    min_impurity_decrease: float = 0.0
    max_features: float | str | None = None
    max_bins: int | None = None
    ccp_alpha: float = 0.0
    random_state: Any = None

    def _build_tree(self, dataset: Dataset, progress: ProgressCallback) -> Tree:
        alpha = validate_number("ccp_alpha", self.ccp_alpha)
        tree = build_tree(*resolve_params(self, dataset), progress=progress)
        return prune_at(tree, alpha).renumber_nodes() if alpha else tree

    @property
    def max_features_(self) -> int:
        """The number of features that are drawn at each node."""
        return self._fitted_tree.params.max_features or self.n_features_in_

    def cost_complexity_pruning_path(self, X: Any, y: Any, sample_weight: Any = None) -> Bunch:
        """Compute the pruning path as scikit-learn does. The model is left unchanged.

        Parameters
        ----------
        X, y, sample_weight
            As for `fit`.

        Returns
        -------
        Bunch
            `ccp_alphas`, and the `impurities` of their subtrees.

        Examples
        --------
        >>> CARTClassifier().cost_complexity_pruning_path({"x": [1, 2]}, ["a", "b"]).ccp_alphas
        array([0. , 0.5])
        """
        tree = clone(self).set_params(ccp_alpha=0).fit(X, y, sample_weight).tree_
        sequence = PruningSequence.from_tree(tree)
        return Bunch(ccp_alphas=sequence.alphas, impurities=sequence.impurities)


@dataclass(eq=False, repr=False, kw_only=True)
class _GreedyClassifier(TreeClassifier, _GreedyEstimator):
    class_weight: dict[Any, float] | str | None = None


@document_parameters
@dataclass(eq=False, repr=False)
class ID3Classifier(_GreedyClassifier):
    """A tree that splits on the largest information gain, with one branch for each category.

    Examples
    --------
    >>> model = ID3Classifier().fit({"sky": ["sun", "sun", "rain"]}, ["go", "go", "stay"])
    >>> model.tree_.root.feature, model.predict({"sky": "rain"}).tolist()
    ('sky', ['stay'])
    """

    criterion: Any = "entropy"
    _: KW_ONLY
    branching: str = "multiway"
    min_samples_split: float = 1
    min_samples_leaf: float = 0


@document_parameters
@dataclass(eq=False, repr=False)
class C45Classifier(_GreedyClassifier):
    """A tree that splits on the largest gain ratio among the features with at least the mean gain.

    This is the notes' rule. `J48Classifier` has all that Quinlan's program adds.

    Examples
    --------
    >>> X = {"id": list("abcd"), "sky": ["sun", "sun", "rain", "rain"]}
    >>> C45Classifier().fit(X, ["go", "go", "stay", "stay"]).tree_.root.feature
    'sky'
    """

    criterion: Any = "gain_ratio"
    _: KW_ONLY
    branching: str = "multiway"
    min_samples_split: float = 1
    min_samples_leaf: float = 0


@document_parameters
@dataclass(eq=False, repr=False)
class CARTClassifier(_GreedyClassifier):
    """A tree of binary splits, each with the smallest Gini index.

    Examples
    --------
    >>> print(CARTClassifier().fit({"sky": ["sun", "fog", "rain"]}, ["go", "stay", "stay"]).tree_)
    sky ∈ {fog, rain} → stay  (stay: 2)
    sky = sun → go  (go: 1)
    """


@document_parameters
@dataclass(eq=False, repr=False)
class CARTRegressor(RegressorMixin, _GreedyEstimator):
    """A tree of binary splits, each with the smallest squared loss. A leaf predicts its mean.

    Examples
    --------
    >>> print(CARTRegressor(max_depth=1).fit({"x": [1, 2, 3]}, [10, 12, 30]).tree_)
    x ≤ 2.5 → 11  (2 rows)
    x > 2.5 → 30  (1 row)
    """

    criterion: Any = "squared_error"

    score = TreeEstimator.score
