"""The notes' learner in plain pandas, one node at a time. It builds the fast learner's trees.

The notation is the notes': D is a set of rows, a is a feature, and Dᵛ holds the rows of D that take
branch v. Read from the top: counting, impurity, gain, the choice of a split, and the recursion.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dtviz._utils.arrays import FloatArray
from dtviz.criteria import ENTROPY, Criterion, compute_entropy, find_majority
lazy from dtviz.model import Tree
lazy from dtviz.training.manual import build_manually

#: The categories of each branch.
type Grouping = list[list[Any]]


@dataclass
class Rows:
    """A set D: features X, targets y, and a weight w that is 1 until a missing value divides it.

    Classes and categorical features have the dtype "category". All else is numbers.
    """

    X: pd.DataFrame
    y: pd.Series
    w: pd.Series

    @cached_property
    def counts(self) -> pd.DataFrame:
        """What each row adds to a table of counts: w to the size, and w to its own class."""
        if self.y.dtype == "category":
            columns = pd.get_dummies(self.y).to_numpy()
        else:  # regression has no classes, and sums what a variance needs
            deviation = self.y - predict_leaf(self)
            columns = np.column_stack([deviation, deviation**2])
        w = self.w.to_numpy()[:, None]
        return pd.DataFrame(np.hstack([w, w * columns]), self.y.index)


@dataclass
class FeatureTest:
    """A split of a feature: at a threshold, or into groups of categories."""

    feature: Hashable
    gain: float
    intrinsic_value: float
    threshold: Any = None
    groups: Grouping | None = None


@dataclass
class Leaf:
    prediction: Any


@dataclass
class InternalNode:
    split: FeatureTest
    children: list[Leaf | InternalNode]


def count_classes(D: Rows, a: Hashable) -> pd.DataFrame:
    """Return the contingency table. Each known value of a has its size, then its class counts."""
    return D.counts.groupby(D.X[a], observed=True).sum()


def compute_impurity(counts: FloatArray, criterion: Criterion) -> FloatArray:
    """Return Ent(D), Gini(D) or the like, from a size and class counts along the last axis."""
    p = counts[..., 1:] / counts[..., :1]
    if criterion.impurity is None:  # the variance: the mean square less the squared mean
        return p[..., 1] - p[..., 0] ** 2
    return criterion.impurity(p)


def compute_gain(branches: FloatArray, criterion: Criterion) -> FloatArray:
    """Return Gain(D, a) = Ent(D) − Σᵥ |Dᵛ|/|D| Ent(Dᵛ), from counts shaped (split, branch, …)."""
    node = branches.sum(axis=1)
    shares = branches[:, :, 0] / node[:, :1]  # |Dᵛ|/|D|
    after = (shares * compute_impurity(branches, criterion)).sum(axis=1)
    return compute_impurity(node, criterion) - after


def list_thresholds(table: pd.DataFrame) -> tuple[Any, FloatArray]:
    """Return the midpoints of adjacent values, and the counts on both sides of each."""
    if table.index.dtype == "category":  # ordered, such as S < M < L
        codes = table.index.codes.astype(int)
        thresholds = table.index.categories[(codes[:-1] + codes[1:]) // 2]
    else:
        low, high = table.index.to_numpy()[:-1], table.index.to_numpy()[1:]
        midpoints = low / 2 + high / 2
        thresholds = np.where(midpoints < high, midpoints, low)  # floats may have none between
    counts = table.to_numpy()
    below = counts[:-1].cumsum(axis=0)
    above = counts[:0:-1].cumsum(axis=0)[::-1]
    return thresholds, np.stack([below, above], axis=1)


def list_subsets(table: pd.DataFrame, criterion: Criterion) -> tuple[list[Grouping], FloatArray]:
    """Return the ways to put the categories in two groups, and the counts in both groups."""
    n, counts = len(table), table.to_numpy()
    proportions = [column / counts[:, 0] for column in counts.T[1:]]
    if not criterion.is_regression:
        proportions = [p for p in proportions if p.any()]  # of the classes in this table
    # With two classes or a numeric target, the best way is a threshold on the categories sorted
    # by class proportion or mean (Breiman et al., 1984).
    is_sortable = len(proportions) <= 2 and not criterion.is_custom
    if not is_sortable and n <= 12:  # try every way: bit i is the group of category i
        masks = [(bits >> np.arange(n)) & 1 == 1 for bits in range(2, 2**n, 2)]
    else:
        sort_keys = proportions[:1] if is_sortable else proportions  # or by each class in turn
        ranks = [key.round(12).argsort(kind="stable").argsort() for key in sort_keys]
        masks = [(rank >= i) != (rank[0] >= i) for rank in ranks for i in range(1, n)]
    values = table.index.to_numpy()
    groupings = [[list(values[~mask]), list(values[mask])] for mask in masks]
    return groupings, np.array([[~mask, mask] for mask in masks]) @ counts


def find_best_split(
    D: Rows, a: Hashable, criterion: Criterion, branching: str
) -> FeatureTest | None:
    """Return the split of feature a with the largest gain, or None if a has one value in D."""
    table = count_classes(D, a)
    if len(table) < 2:
        return None
    is_categorical = table.index.dtype == "category"
    thresholds: Any = None
    groupings: list[Grouping] = []
    if is_categorical and branching == "multiway":
        groupings = [[[value] for value in table.index.categories]]
        branches = np.array([table])
    elif is_categorical and not table.index.ordered:
        groupings, branches = list_subsets(table, criterion)
    else:
        thresholds, branches = list_thresholds(table)

    rho = table[0].sum() / D.w.sum()  # ρ: the fraction of D in which a is known
    gains = rho * compute_gain(branches, criterion)
    best = find_first_max(gains, get_tolerance(D, criterion))
    sizes = branches[best, :, 0]
    intrinsic_value = float(compute_entropy(sizes / sizes.sum()))  # IV(a)
    if groupings:
        return FeatureTest(a, gains[best], intrinsic_value, groups=groupings[best])
    return FeatureTest(a, gains[best], intrinsic_value, threshold=thresholds[best])


def choose_split(D: Rows, criterion: Criterion, branching: str) -> FeatureTest | None:
    """Return the best split of any feature. A tie goes to the leftmost column."""
    splits = [split for a in D.X if (split := find_best_split(D, a, criterion, branching))]
    if not splits or compute_node_impurity(D, criterion) <= 0:
        return None
    tolerance = get_tolerance(D, criterion)
    scores = [split.gain for split in splits]
    if criterion.uses_gain_ratio:  # C4.5: the best ratio among those with at least the mean gain
        splits = [split for split in splits if split.gain >= np.mean(scores) - tolerance]
        scores = [split.gain / split.intrinsic_value for split in splits]
    best = splits[find_first_max(scores, tolerance)]
    min_gain = tolerance if criterion.requires_gain else -tolerance
    return best if best.gain > min_gain else None


def divide_rows(D: Rows, split: FeatureTest) -> list[Rows]:
    """Return Dᵛ for each branch v. A row with a missing value is shared among the branches."""
    x = D.X[split.feature]
    if split.groups is None:
        masks = [x <= split.threshold, x > split.threshold]
    else:
        masks = [x.isin(group) for group in split.groups]
    is_missing = x.isna().to_numpy()
    subsets = []
    for is_in_branch in np.array(masks):
        share = D.w[is_in_branch].sum() / D.w[~is_missing].sum()
        w = D.w * (is_in_branch + is_missing * share)
        is_kept = w.to_numpy() > 0
        subsets.append(Rows(D.X[is_kept], D.y[is_kept], w[is_kept]))
    return subsets


def predict_leaf(D: Rows) -> Any:
    """Return the majority class of D, or its mean target."""
    if D.y.dtype != "category":
        return np.average(D.y, weights=D.w)
    class_counts = D.counts.to_numpy().sum(axis=0)[1:]
    return D.y.cat.categories[find_majority(class_counts)]


def generate(
    D: Rows, criterion: Criterion = ENTROPY, branching: str = "multiway", min_rows: float = 1
) -> Leaf | InternalNode:
    """Grow a tree from the rows D.

    Parameters
    ----------
    D : Rows
    criterion : Criterion, default ENTROPY
    branching : {"multiway", "binary"}, default "multiway"
    min_rows : float, default 1
        A node with fewer rows is a leaf.

    Returns
    -------
    Leaf or InternalNode

    Examples
    --------
    >>> X, y = pd.DataFrame({"x": [1, 2]}), pd.Series(["a", "b"], dtype="category")
    >>> generate(Rows(X, y, w=pd.Series([1, 1]))).children
    [Leaf(prediction='a'), Leaf(prediction='b')]
    """
    # Stop 1: every row has the same class.
    if D.y.nunique() == 1:
        return Leaf(predict_leaf(D))

    # Score each feature. One that is used up has a single value here, and drops out.
    best = choose_split(D, criterion, branching)

    # Stop 2: no feature tells the rows apart (or too few are left), so predict the majority.
    if best is None or round(D.w.sum(), 9) < min_rows:
        return Leaf(predict_leaf(D))

    children: list[Leaf | InternalNode] = []
    for D_v in divide_rows(D, best):
        if D_v.y.empty:
            # Stop 3: no row has this value, so predict the parent's majority.
            children.append(Leaf(predict_leaf(D)))
        else:
            children.append(generate(D_v, criterion, branching, min_rows))
    return InternalNode(best, children)


def compute_node_impurity(D: Rows, criterion: Criterion) -> FloatArray:
    """Return the impurity of all the rows of D."""
    return compute_impurity(D.counts.to_numpy().sum(axis=0), criterion)


def get_tolerance(D: Rows, criterion: Criterion) -> float:
    """Return the difference below which two gains tie, since floats are not exact."""
    return float(criterion.get_tolerance(compute_node_impurity(D, criterion)))


def find_first_max(scores: Any, tolerance: float) -> int:
    """Return the index of the first score that ties for the largest."""
    return int(np.argmax(scores >= np.max(scores) - tolerance))


def learn(X: Any, y: Any, criterion: Any = "entropy", branching: str = "multiway") -> Tree:
    """Run `generate` on a table.

    Parameters
    ----------
    X, y
        As for an estimator's `fit`.
    criterion : str or function, default "entropy"
    branching : {"multiway", "binary"}, default "multiway"

    Returns
    -------
    Tree
        The result, to draw or predict with.

    Examples
    --------
    >>> print(learn({"sky": ["sun", "sun", "rain"]}, ["go", "go", "stay"]))
    sky = rain → stay  (stay: 1)
    sky = sun → go  (go: 2)
    """

    def generate_root(X: pd.DataFrame, y: pd.Series, criterion: Criterion) -> Leaf | InternalNode:
        return generate(Rows(X, y, pd.Series(1.0, y.index)), criterion, branching)

    return build_manually(X, y, criterion, branching, generate_root)
