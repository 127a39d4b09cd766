"""Exercise 9: cost-complexity pruning.

A leaf costs its proportion of the rows times its Gini impurity, as for `ccp_alpha`.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import combinations, pairwise
from operator import truediv
from random import Random
from typing import Any

import dtviz
from dtviz.i18n import gettext_noop
from dtviz.model import Tree

from ..answers import AnswerForm, AnyOf, ValidatedAnswer
from ..questions import EXACT_TOLERANCE, Calculation, Function, Rule, choice, such_that
from . import load_table

POTS = load_table("pots")
ROW_COUNT = len(POTS)

type NodeDict = dict[str, Any]  # {"cost": its cost as a leaf, "children": [nodes]}
type PruningPath = list[tuple[float, int]]


@cache
def _fit_tree() -> Tree:
    return dtviz.CARTClassifier().fit(POTS[["heat"]], POTS["pot"]).tree_


def _compute_cost(tree: Tree, alpha: float = 0) -> float:
    impurity = sum(leaf.weight * leaf.impurity for leaf in tree.leaves) / tree.root.weight
    return impurity + alpha * tree.n_leaves


def _measure_collapse(tree: Tree, node_id: int) -> tuple[float, int]:
    """Return the cost increase from collapsing a node, and the leaf count of its subtree."""
    pruned = tree.collapse(node_id)
    return _compute_cost(pruned) - _compute_cost(tree), tree.n_leaves - pruned.n_leaves + 1


def _compute_alpha(tree: Tree, node_id: int) -> float:
    increase, leaf_count = _measure_collapse(tree, node_id)
    return increase / (leaf_count - 1)


def _compute_child_alpha(tree: Tree, node_id: int) -> float:
    return _compute_alpha(tree.cut(tree.node(node_id).depth + 1), node_id)


EFFECTIVE_ALPHA = Rule(
    _compute_alpha,
    leaves_not_less_one=lambda tree, node_id: truediv(*_measure_collapse(tree, node_id)),
    increase_not_divided=lambda tree, node_id: _measure_collapse(tree, node_id)[0],
    children_for_leaves=_compute_child_alpha,
    increase_reversed=lambda tree, node_id: -_compute_alpha(tree, node_id),
    alpha_unit=lambda tree, node_id: _compute_alpha(tree, node_id) * tree.root.weight,
    cost_not_scaled=lambda tree, node_id: (
        _compute_alpha(tree, node_id) * tree.root.weight / tree.node(node_id).weight
    ),
)
COST = Rule(
    _compute_cost,
    alpha_unit=lambda tree, alpha: _compute_cost(tree) * ROW_COUNT + alpha * tree.n_leaves,
    leaves_unweighted=lambda tree, alpha: sum(leaf.impurity + alpha for leaf in tree.leaves),
    all_nodes_charged=lambda tree, alpha: _compute_cost(tree) + alpha * tree.n_nodes,
)


def _count_leaves_by_initial_alphas(tree: Tree, alpha: float) -> int:
    internal_ids = [node.id for node in tree if not node.is_leaf]
    return tree.collapse([i for i in internal_ids if _compute_alpha(tree, i) < alpha]).n_leaves


PRUNED_LEAF_COUNT = Rule(
    lambda tree, alpha: dtviz.prune_at(tree, alpha).n_leaves,
    alphas_not_recomputed=_count_leaves_by_initial_alphas,
)


def _compute_min_costs(node: NodeDict) -> dict[int, float]:
    """Return the minimum cost of a pruning of `node` for each leaf count."""
    min_costs = {0: 0.0} if node["children"] else {}
    for child_costs in map(_compute_min_costs, node["children"]):
        pairs = [(m + n, a + b) for m, a in min_costs.items() for n, b in child_costs.items()]
        min_costs = dict(sorted(pairs, reverse=True))
    return {1: node["cost"], **min_costs}


def _compute_penalized_costs(node: NodeDict, alpha: float) -> list[float]:
    """Return the minimum C_α for each leaf count, in ascending order of leaf count."""
    return [cost + alpha * count for count, cost in sorted(_compute_min_costs(node).items())]


def _is_break_even(node: NodeDict, alpha: float, tolerance: float = 10 * EXACT_TOLERANCE) -> bool:
    leaf_cost, *_, subtree_cost = _compute_penalized_costs(node, alpha)
    return abs(leaf_cost - subtree_cost) <= tolerance


def _expect_break_even(fix_alpha: Callable[[float, int], float]) -> Callable[..., ValidatedAnswer]:
    """Expect a result for which `fix_alpha(result, leaf_count)` is the break-even α."""

    def is_valid(node: NodeDict, alpha: float) -> bool:
        return _is_break_even(node, fix_alpha(alpha, len(_compute_min_costs(node))))

    return such_that(is_valid, AnswerForm.NUMBER)


def _is_break_even_with_children(node: NodeDict, alpha: float) -> bool:
    children = [{**child, "children": []} for child in node["children"]]
    return _is_break_even({**node, "children": children}, alpha)


BREAK_EVEN = Rule(
    _expect_break_even(lambda alpha, n: alpha),
    leaves_not_less_one=_expect_break_even(lambda alpha, n: alpha * n / (n - 1)),
    increase_not_divided=_expect_break_even(lambda alpha, n: alpha / (n - 1)),
    increase_reversed=_expect_break_even(lambda alpha, n: -alpha),
    children_for_leaves=such_that(_is_break_even_with_children, AnswerForm.NUMBER),
    rounded_result=such_that(partial(_is_break_even, tolerance=0.04), AnswerForm.NUMBER),
)


def _iter_internal_nodes(node: NodeDict) -> Iterator[NodeDict]:
    if node["children"]:
        yield node
        for child in node["children"]:
            yield from _iter_internal_nodes(child)


def _has_optimal_steps(tree: NodeDict, path: PruningPath) -> bool:
    """Return whether the leaf counts before and after each step both minimize C_α at its α."""
    for (_, before), (alpha, after) in pairwise(path):
        costs = dict(enumerate(_compute_penalized_costs(tree, alpha), start=1))
        limit = min(costs.values()) + 10 * EXACT_TOLERANCE
        if after >= before or not {before, after} <= {n for n in costs if costs[n] <= limit}:
            return False
    return True


def _validate_path(tree: NodeDict, actual: Any) -> str:
    start = (0.0, len(_compute_min_costs(tree)))
    path = [(float(alpha), int(leaf_count)) for alpha, leaf_count in actual]
    steps = path[1:] if path[:1] == [start] else path
    if _has_optimal_steps(tree, [start, *steps]):
        return "" if steps != path and path[-1][1] == 1 else "path_end_missing"
    first_alpha, nodes = steps[0][0], list(_iter_internal_nodes(tree))
    if _has_optimal_steps(tree, [start, steps[0]]):
        is_stale = all(any(_is_break_even(node, alpha) for node in nodes) for alpha, _ in steps)
        return "alphas_not_recomputed" if is_stale else "path_differs"
    if any(_has_optimal_steps(tree, [start, (first_alpha, n)]) for n in range(1, start[1])):
        return "leaves_miscounted"
    if len(nodes) > 1 and any(_is_break_even(node, first_alpha) for node in nodes):
        return "strongest_link"
    compute = BREAK_EVEN.mistakes["leaves_not_less_one"]
    is_mistake = any(compute(node).validator(first_alpha) == "" for node in nodes)
    return "leaves_not_less_one" if is_mistake else "path_differs"


def _generate_tree(random: Random, leaf_count: int) -> NodeDict:
    if leaf_count == 1:
        return {"cost": random.randint(0, 4), "children": []}
    left = random.randint(1, leaf_count - 1)
    children = [_generate_tree(random, left), _generate_tree(random, leaf_count - left)]
    cost = sum(child["cost"] for child in children) + random.randint(1, 12)
    return {"cost": cost, "children": children}


def _may_tie(tree: NodeDict) -> bool:
    """Return whether three leaf counts have equal C_α at some α, as any tie in α_eff implies."""
    triples = combinations(_compute_min_costs(tree).items(), 3)
    return any((b - a) * (n - k) == (c - a) * (m - k) for (k, a), (m, b), (n, c) in triples)


def _generate_tree_case(random: Random, size: int) -> tuple[NodeDict]:
    while _may_tie(tree := _generate_tree(random, size + 1)):
        pass
    return (tree,)


PATH_FORM = gettext_noop("a list of `(alpha, leaves)` pairs")
PATH = Rule(lambda tree: ValidatedAnswer(partial(_validate_path, tree), PATH_FORM))
CCP_ALPHA = Rule(lambda a: a / ROW_COUNT, alpha_unit=lambda a: AnyOf((a, a * ROW_COUNT)))

QUESTIONS = (
    Calculation("cost_shallow", COST, (_fit_tree().cut(2), 0.05)),
    Calculation("alpha_hot", EFFECTIVE_ALPHA, (_fit_tree(), _fit_tree().root.children[">"].id)),
    Calculation("leaves_left", PRUNED_LEAF_COUNT, (_fit_tree(), 0.15), EXACT_TOLERANCE),
    Calculation("ccp_alpha", CCP_ALPHA, (2.5,)),
    Function("effective_alpha", BREAK_EVEN, _generate_tree_case, sizes=range(1, 8)),
    Function("weakest_link_path", PATH, _generate_tree_case, sizes=range(1, 8)),
    choice(
        "picked_on_test",
        "0129646e",
        tuned_on_test="bbee7423",
        tuned_on_training="9e7caba0",
        tuning_bias_reversed="b6693648",
    ),
)
