"""Cost-complexity pruning (代价复杂度剪枝).

C_α(T) = C(T) + α |T|, where |T| counts the leaves and C(T) sums their impurities, each weighted by
its fraction of the rows. That is scikit-learn's unit. Weighting by row counts, as the notes do,
multiplies every α by the number of rows.
"""

import heapq
from dataclasses import dataclass
from decimal import ROUND_CEILING, Context, Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from dtviz._utils.arrays import FloatArray, IntArray
from dtviz.criteria import WEIGHT_TOLERANCE
from dtviz.i18n import gettext
from dtviz.model import Tree
from dtviz.model.tree import get_tree
from dtviz.pruning.subtree_scores import compute_score_columns, count_leaves

#: α = 0 prunes nothing, as in scikit-learn. Splits that gain nothing are pruned at this α.
MIN_POSITIVE_ALPHA = float(np.finfo(float).tiny)


@dataclass(frozen=True, eq=False)
class PruningSequence:
    """The nested subtrees of weakest-link pruning. Step 0 is the tree, and the last its root."""

    tree: Tree
    alphas: FloatArray  # the α at which each step begins
    collapse_steps: IntArray  # for each node id, the first step at which it has no children

    @classmethod
    def from_tree(cls, tree: Tree) -> PruningSequence:
        alpha, ids = _compute_effective_alphas(tree), tree.internal_ids
        for level in tree.levels[1:]:  # a node is pruned with its parent, if not before
            alpha[level] = np.minimum(alpha[level], alpha[tree.topology.parent[level]])
        alphas, inverse = np.unique(np.maximum(alpha[ids], MIN_POSITIVE_ALPHA), return_inverse=True)
        is_new = np.diff(alphas, prepend=0) > alphas * WEIGHT_TOLERANCE  # tied links share a step
        collapse_steps = np.zeros(tree.id_count, np.intp)
        collapse_steps[ids] = is_new.cumsum()[inverse]
        return cls(tree, np.append(0, alphas[is_new]), collapse_steps)

    def __len__(self) -> int:
        return len(self.alphas)

    def find_step(self, alpha: float | FloatArray) -> Any:
        """Return the step whose subtree is optimal for `alpha`."""
        raised = np.maximum(alpha * (1 + WEIGHT_TOLERANCE / 2), MIN_POSITIVE_ALPHA)
        return self.alphas.searchsorted(np.where(alpha > 0, raised, 0), side="right") - 1

    def get_subtree(self, step: int | np.integer) -> Tree:
        return (
            self.tree.collapse(np.flatnonzero(self.collapse_steps <= step)) if step else self.tree
        )

    def find_weakest_links(self, step: int) -> list[int]:
        """Return the ids of the nodes that become leaves between this step and the next."""
        is_next = self.collapse_steps == step + 1
        is_parent_next = is_next[self.tree.topology.parent]
        is_parent_next[0] = False
        return np.flatnonzero(is_next & ~is_parent_next).tolist()

    @property
    def leaf_counts(self) -> IntArray:
        return count_leaves(self.tree, self.collapse_steps, len(self))

    @property
    def impurities(self) -> FloatArray:
        """C(T) at each step."""
        tree = self.tree
        leaves = tree.ids[~tree.is_split[tree.ids]]
        initial = tree.stats.weight[leaves] / tree.root.weight @ tree.stats.impurity[leaves]
        return (
            initial + np.bincount(self.collapse_steps, tree.impurity_decreases, len(self)).cumsum()
        )


def _compute_effective_alphas(tree: Tree) -> FloatArray:
    """Return each node's α_eff = (C(t) − C(Tₜ)) / (|Tₜ| − 1), after weaker links below are pruned.

    Going up the tree, each node inherits a max-heap of the links below it. Those with a larger α
    than the node's own are pruned together with it, so they are merged into it.
    """
    alpha = np.zeros(tree.id_count)
    heaps: dict[int, list[tuple[float, float, int]]] = {}  # (−α, impurity decrease, extra leaves)
    ids = tree.internal_ids[::-1]
    arrays = tree.topology.parent, tree.impurity_decreases, tree.splits.branch_count
    for node, parent, decrease, branch_count in zip(
        ids.tolist(), *(array[ids].tolist() for array in arrays), strict=True
    ):
        heap, extra_leaves = heaps.pop(node, []), branch_count - 1
        while heap and -heap[0][0] * extra_leaves >= decrease:
            _, link_decrease, link_leaves = heapq.heappop(heap)
            decrease, extra_leaves = decrease + link_decrease, extra_leaves + link_leaves
        alpha[node] = node_alpha = decrease / max(extra_leaves, 1)
        heapq.heappush(heap, (-node_alpha, decrease, extra_leaves))
        shorter, longer = sorted((heap, heaps.get(parent, [])), key=len)
        for link in shorter:
            heapq.heappush(longer, link)
        heaps[parent] = longer
    return alpha


def round_up_alpha(alphas: FloatArray, step: int, digits: int = 3) -> float:
    """Return an α with few digits that gives this step's subtree, so it is never rounded down.

    >>> round_up_alpha(np.array([0, 0.01231, 0.5]), step=1)
    0.0124
    """
    alpha, next_alpha = float(alphas[step]), np.append(alphas, np.inf)[step + 1]
    if alpha == MIN_POSITIVE_ALPHA:
        return float(f"{min(next_alpha, 1) / 10:.1g}")
    minimum = Decimal(alpha * (1 - WEIGHT_TOLERANCE / 4))
    candidates = (float(Context(n, ROUND_CEILING).plus(minimum)) for n in range(digits, 12))
    return next((x for x in candidates if x < next_alpha * (1 - WEIGHT_TOLERANCE)), alpha)


def prune_at(tree: Any, alpha: float) -> Tree:
    """Return the smallest subtree with the lowest C_α.

    Parameters
    ----------
    tree : Tree or fitted model
    alpha : float
        In the unit of `ccp_alpha`. 0 prunes nothing.

    Returns
    -------
    Tree
        Its nodes keep their ids.

    Examples
    --------
    >>> import dtviz
    >>> model = dtviz.CARTClassifier().fit({"x": [1, 2, 3, 4, 5, 6]}, list("aaabba"))
    >>> prune_at(model, 0.1).n_leaves, prune_at(model, 0.3).n_leaves
    (3, 1)
    """
    if not isinstance(alpha, Real) or not alpha >= 0:
        message = gettext("alpha must be a number from 0 up, not {alpha!r}.")
        raise ValueError(message.format(alpha=alpha))
    sequence = PruningSequence.from_tree(get_tree(tree))
    return sequence.get_subtree(sequence.find_step(alpha))


def cost_complexity_path(
    tree: Any,
    X_valid: Any = None,
    y_valid: Any = None,
    sample_weight_valid: Any = None,
    *,
    X: Any = None,
    y: Any = None,
) -> pd.DataFrame:
    """Return every subtree that cost-complexity pruning can give, without refitting.

    Parameters
    ----------
    tree : Tree or fitted model
    X_valid, y_valid, sample_weight_valid : optional
        The rows for `valid_score`. Both scores use the model's class and sample weights.
    X, y : optional
        The training rows, which a loaded tree needs for `train_score`.

    Returns
    -------
    DataFrame
        A row for each subtree, from the whole tree to its root, with the smallest `alpha` that
        gives it, `n_leaves`, `impurity`, `train_score` and `valid_score`. A score without rows is
        NaN.

    Examples
    --------
    >>> import dtviz
    >>> cost_complexity_path(dtviz.CARTClassifier().fit({"x": [1, 2, 3, 4]}, list("aabb")))
       alpha  n_leaves  impurity  train_score  valid_score
    0    0.0         2       0.0          1.0          NaN
    1    0.5         1       0.5          0.5          NaN
    """
    tree = get_tree(tree, X, y)
    sequence = PruningSequence.from_tree(tree)
    scores = compute_score_columns(
        tree, sequence.collapse_steps, len(sequence), X_valid, y_valid, sample_weight_valid
    )
    sizes = {"n_leaves": sequence.leaf_counts, "impurity": sequence.impurities}
    return pd.DataFrame({"alpha": sequence.alphas, **sizes, **scores})
