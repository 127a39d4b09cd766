"""A tree as IF-THEN rules: a disjunction (析取) of conjunctions (合取)."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dtviz._utils.arrays import BoolArray, FloatArray
from dtviz.i18n import gettext, pgettext
from dtviz.model.node import Node
from dtviz.model.split import (
    LinearSplit,
    MultiwaySplit,
    Split,
    SubsetSplit,
    ThresholdSplit,
    format_membership,
)
from dtviz.model.traversal import visit_leaves
from dtviz.rendering.choices import suggest_choice
from dtviz.rendering.formatting import format_value


@dataclass(frozen=True)
class IntervalCondition:
    """low < x ≤ high. One of the bounds may be absent."""

    low: ThresholdSplit | LinearSplit | None
    high: ThresholdSplit | LinearSplit | None

    def match_rows(self, values: FloatArray) -> BoolArray:
        bounds = [(split, branch) for split, branch in ((self.low, 1), (self.high, 0)) if split]
        return np.all([split.route_rows(values) == branch for split, branch in bounds], axis=0)

    def __str__(self) -> str:
        # Bounds are printed in full, so that a rule applied by hand agrees with the model.
        if self.high is None:
            return self.low.exact.format_condition(1) if self.low else ""
        lower_bound = f"{self.low.exact.threshold_text} < " if self.low else ""
        return lower_bound + self.high.exact.format_condition(0)


@dataclass(frozen=True)
class MembershipCondition:
    """A categorical column has one of these codes."""

    split: MultiwaySplit | SubsetSplit
    codes: tuple[int, ...]

    def match_rows(self, values: FloatArray) -> BoolArray:
        return np.isin(values[self.split.feature_index], self.codes)

    def __str__(self) -> str:
        categories = [self.split.column.categories[code] for code in self.codes]
        return format_membership(self.split.feature_text, categories)


type Condition = IntervalCondition | MembershipCondition


@dataclass(frozen=True, repr=False)
class DecisionRule:
    """The path to one leaf, with the tests of each column merged into one condition.

    Parameters
    ----------
    conditions : tuple
        The conditions, which `str` prints.
    leaf : Node
        The leaf at the end of the path.

    Examples
    --------
    >>> import dtviz
    >>> rule = dtviz.CARTClassifier().fit({"x": [1, 2, 3]}, list("abb")).tree_.rules()[0]
    >>> rule.premise, rule.prediction
    ('x ≤ 1.5', 'a')
    """

    conditions: tuple[Condition, ...]
    leaf: Node = field(compare=False)

    @property
    def prediction(self) -> Any:
        """The leaf's prediction."""
        return self.leaf.prediction

    @property
    def premise(self) -> str:
        """The conditions, joined by AND."""
        conjunction = pgettext("rule", " AND ").join(map(str, self.conditions))
        return conjunction or pgettext("rule", "true")

    def matches(self, X: Any) -> BoolArray:
        """Return which rows meet every condition.

        Parameters
        ----------
        X : table or one row
            A missing value meets no condition: `RuleSet.compute_shares` divides such a row.

        Returns
        -------
        ndarray of bool, shape (n_rows,)

        Examples
        --------
        >>> import dtviz
        >>> rule = dtviz.CARTClassifier().fit({"x": [1, 2, 3]}, list("abb")).tree_.rules()[0]
        >>> rule.matches({"x": [0, 5]}).tolist()
        [True, False]
        """
        values = self.leaf.tree.schema.encode_features(X)
        masks = [condition.match_rows(values) for condition in self.conditions]
        return np.all([np.ones(values.shape[1], bool), *masks], axis=0)

    def __repr__(self) -> str:
        return gettext("IF {premise} THEN {target} = {prediction}").format(
            premise=self.premise,
            target=format_value(self.leaf.tree.schema.target.name),
            prediction=self.leaf.prediction_text,
        )


class RuleSet(tuple[DecisionRule, ...]):
    """The rules of a tree. A complete row of known values matches exactly one of them."""

    def compute_shares(self, X: Any) -> FloatArray:
        """Return the share of each row that each rule gets.

        Parameters
        ----------
        X : table or one row

        Returns
        -------
        ndarray, shape (n_rows, n_rules)
            Each row sums to 1. A missing value divides a row among rules as `predict` does.

        Examples
        --------
        >>> import dtviz
        >>> rules = dtviz.CARTClassifier().fit({"x": [1, 2, 3, 4]}, list("abbb")).tree_.rules()
        >>> rules.compute_shares({"x": [0, None]}).tolist()
        [[1.0, 0.0], [0.25, 0.75]]
        """
        tree = self[0].leaf.tree
        values = tree.schema.encode_features(X)
        visits = visit_leaves(tree, values)
        rule_index = np.zeros(tree.id_count, np.intp)
        rule_index[[rule.leaf.id for rule in self]] = np.arange(len(self))
        shares = np.zeros((values.shape[1], len(self)))
        shares[visits.rows, rule_index[visits.nodes]] = visits.fractions
        return shares

    def disjunction(self, label: Any) -> str:
        """Return the condition under which the tree predicts a class, as one formula.

        Parameters
        ----------
        label : class label

        Returns
        -------
        str

        Examples
        --------
        >>> import dtviz
        >>> rules = dtviz.CARTClassifier().fit({"x": [1, 2, 3]}, list("aba")).tree_.rules()
        >>> print(rules.disjunction("a"))
        (x ≤ 1.5)
        OR (x > 2.5)
        """
        classes = self[0].leaf.tree.classes
        if label not in classes:
            message = gettext("There is no class {label!r}. {suggestion}")
            raise ValueError(message.format(label=label, suggestion=suggest_choice(label, classes)))
        premises = [f"({rule.premise})" for rule in self if rule.prediction == label]
        return pgettext("rule", "\nOR ").join(premises) or pgettext("rule", "false")

    def __repr__(self) -> str:
        return "\n".join(map(repr, self))

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))


def extract_rules(nodes: Iterable[Node]) -> RuleSet:
    """Return one rule for each leaf among `nodes`, which are a tree in preorder."""
    rules = []
    conditions_by_node: dict[int, dict[Hashable, Condition]] = {0: {}}
    for node in nodes:
        conditions, split = conditions_by_node.pop(node.id), node.split
        if split is None:
            rules.append(DecisionRule(tuple(conditions.values()), node))
            continue
        # Two linear splits can print equally and still differ.
        is_threshold = isinstance(split, ThresholdSplit)
        key = split.slopes if isinstance(split, LinearSplit) else (split.feature, is_threshold)
        for branch, child in enumerate(node.children.values()):
            merged = _merge_condition(conditions.get(key), split, branch)
            conditions_by_node[child.id] = {**conditions, key: merged}
    return RuleSet(rules)


def _merge_condition(previous: Condition | None, split: Split, branch: int) -> Condition:
    """Intersect a branch with the path's previous condition on the same column."""
    if isinstance(split, MultiwaySplit | SubsetSplit):
        codes = (split.first, split.second)[branch] if isinstance(split, SubsetSplit) else (branch,)
        if isinstance(previous, MembershipCondition):
            codes = tuple(sorted(set(codes) & set(previous.codes)))
        return MembershipCondition(split, codes)
    assert isinstance(split, ThresholdSplit | LinearSplit)
    low = high = None
    if isinstance(previous, IntervalCondition):
        low, high = previous.low, previous.high
    if branch == 0:
        return IntervalCondition(low, high if high and high.threshold < split.threshold else split)
    return IntervalCondition(low if low and low.threshold > split.threshold else split, high)
