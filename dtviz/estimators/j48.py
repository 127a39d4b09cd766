"""Real C4.5 as a scikit-learn estimator."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from dtviz import c45
from dtviz.c45.pruning import check_confidence
from dtviz.data import Dataset
from dtviz.data.unlabeled import separate_unlabeled
from dtviz.estimators.base import TreeClassifier, warn_of_column_vector
from dtviz.estimators.progress import show_progress
from dtviz.i18n import gettext
from dtviz.model import J48Params, Tree
from dtviz.training.builder import ProgressCallback, build_tree


@dataclass(eq=False, repr=False)
class J48Classifier(TreeClassifier):
    """C4.5 as Weka's J48 implements it. `C45Classifier` is the simpler rule of the notes.

    Parameters
    ----------
    confidence : float, default 0.25
        Above 0 and at most 0.5. A lower value prunes more.
    min_cases : int, default 2
        The rows that at least two branches of a split must hold.
    prune : bool, default True
        Whether to prune pessimistically. An unpruned tree is still collapsed.
    subtree_raising : bool, default True
        Whether a node's largest branch may replace it.

    Examples
    --------
    >>> print(J48Classifier().fit({"x": [1, 2, 3, 7, 8, 9]}, list("aaabbb")).tree_)
    x ≤ 3 → a  (a: 3)
    x > 3 → b  (b: 3)
    """

    confidence: float = 0.25
    min_cases: int = 2
    prune: bool = True
    subtree_raising: bool = True

    def fit(self, X: Any, y: Any) -> Self:  # type: ignore[override]
        """Learn a tree.

        Parameters
        ----------
        X : data frame, dict of columns, list of dicts or array
        y : column
            As in Weka, rows without a class are left out.

        Returns
        -------
        self

        Examples
        --------
        >>> J48Classifier().fit({"x": [1, 2, 3]}, ["a", "b", None]).tree_.root.n_rows
        2.0
        """
        warn_of_column_vector(y)
        dataset = separate_unlabeled(y, lambda labels: Dataset.from_data(X, labels))
        with show_progress() as progress:
            self.tree_ = self._build_tree(dataset, progress)
        return self

    def _build_tree(self, dataset: Dataset, progress: ProgressCallback) -> Tree:
        self._check_parameters()
        min_cases = int(self.min_cases)
        params = J48Params(min_samples_split=2 * min_cases, min_cases=min_cases)
        tree = build_tree(dataset, params, c45.J48Splitter.from_dataset(dataset, params), progress)
        tree = c45.collapse_useless_splits(tree)
        if not self.prune:
            return tree
        return c45.prune_pessimistically(tree, self.confidence, self.subtree_raising)

    def _check_parameters(self) -> None:
        check_confidence(self.confidence)
        if not isinstance(self.min_cases, int | np.integer) or self.min_cases < 1:
            message = gettext("min_cases must be an integer from 1 up, not {value!r}.")
            raise ValueError(message.format(value=self.min_cases))
        for name in ("prune", "subtree_raising"):
            if not isinstance(value := getattr(self, name), bool | np.bool_):
                message = gettext("{name} must be True or False, not {value!r}.")
                raise ValueError(message.format(name=name, value=value))
