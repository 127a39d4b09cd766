"""The grow lab's edits of a tree, and how they compare with the algorithm's choices."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dtviz.i18n import gettext, ngettext
from dtviz.labs.formatting import format_node_name, format_score
from dtviz.model import Node, NodeSamples, Split, StopReason, Tree, TreeParams, stopping
from dtviz.training import SplitEvaluation, SplitRanking, evaluate_split


class GrowStep(NamedTuple):
    """One entry of the undo history: the tree after an edit, and the node that was edited."""

    tree: Tree
    notes: list[str]
    node_id: int | None = None
    is_initial: bool = False


def get_stop_reason(samples: NodeSamples, best_gain: float, params: TreeParams) -> StopReason:
    """Return why the learner would not split `samples`. `best_gain` is −∞ if no split exists."""
    gain = np.array([best_gain])
    return StopReason(stopping.check_after_search(samples.frontier, gain, gain, params)[0])


def apply_best_split(node: Node, ranking: SplitRanking) -> GrowStep:
    """Split the leaf `node` as the learner does, or record why the learner stops there."""
    tree, best = node.tree, ranking.best
    reason = get_stop_reason(node.samples, best.gain if best else -np.inf, tree.params)
    if best and not reason:
        tree = tree.split_leaf(node.id, best.split)
        notes = [
            _describe_split(gettext("The algorithm split {node} on {split}."), tree, node, best)
        ]
        if count := len(ranking.tied):
            message = ngettext(
                "{count} feature tied, and the leftmost won.",
                "{count} features tied, and the leftmost won.",
                count,
            )
            notes.append(message.format(count=count))
        return GrowStep(tree, notes, node.id)
    if best:
        message = gettext("Growth stops at {node}: no split lowers its {impurity}.")
    else:
        message = gettext("Growth stops at {node}: no split can separate its rows.")
    impurity = gettext(tree.params.criterion.impurity_label)
    stop_reason = tree.topology.stop_reason.copy()
    stop_reason[node.id] = reason
    tree = replace(tree, topology=replace(tree.topology, stop_reason=stop_reason))
    return GrowStep(tree, [message.format(node=format_node_name(node), impurity=impurity)], node.id)


def apply_manual_split(node: Node, split: Split, ranking: SplitRanking) -> GrowStep:
    """Replace the subtree of `node` by `split`, and compare that with the learner's choice."""
    tree = node.tree.collapse(node.id).split_leaf(node.id, split)
    samples, best = node.samples, ranking.best
    if best is None or get_stop_reason(samples, best.gain, tree.params):
        comparison = gettext("The algorithm would stop here.")
    elif samples.is_same_partition(best.split, split):
        comparison = gettext("The algorithm would do the same.")
    elif any(samples.is_same_partition(tied.split, split) for tied in ranking.tied):
        comparison = gettext("That ties with the algorithm's choice, {split}.")
        comparison = comparison.format(split=best.split)
    else:
        comparison = gettext("The algorithm would take {split}.")
        comparison = comparison.format(split=_format_scored_split(best.split, best, tree))
    evaluation = evaluate_split(samples, split, tree.params.criterion)
    note = _describe_split(gettext("You split {node} on {split}."), tree, node, evaluation)
    return GrowStep(tree, [note, comparison], node.id)


def compare_trees(manual: Tree, greedy: Tree) -> str:
    """Return a sentence that compares the size of two finished trees."""
    if manual.n_leaves < greedy.n_leaves:
        return gettext("Yours has fewer leaves: the best step need not lead to the smallest tree.")
    if manual.n_leaves > greedy.n_leaves:
        return gettext("The greedy tree has fewer leaves.")
    if manual.depth < greedy.depth:
        return gettext("They have as many leaves, but yours is shallower.")
    if manual.depth > greedy.depth:
        return gettext("They have as many leaves, but yours is deeper.")
    if _have_same_splits(manual, greedy):
        return gettext("The two trees are the same.")
    return gettext("They have as many leaves, and the same depth.")


def _have_same_splits(first_tree: Tree, second_tree: Tree) -> bool:
    """Compare how the nodes partition the rows, because ids depend on the order of growth."""
    pending = [(first_tree.root, second_tree.root)]
    for first, second in pending:
        children = [list(node.children.values()) for node in (first, second)]
        if first.split != second.split:
            if not (first.split and second.split):
                return False
            if not first.samples.is_same_partition(first.split, second.split):
                return False
            for siblings in children:  # the two branches may be in either order
                siblings.sort(key=lambda child: child.samples.rows.tolist())
        pending += zip(*children, strict=True)
    return True


def _describe_split(message: str, tree: Tree, node: Node, evaluation: SplitEvaluation) -> str:
    """Name the split as `tree` has it: with the categories that no row at `node` has."""
    split = _format_scored_split(tree.node(node.id).split, evaluation, tree)
    return message.format(node=format_node_name(node), split=split)


def _format_scored_split(split: Split | None, evaluation: SplitEvaluation, tree: Tree) -> str:
    criterion = tree.params.criterion
    score = format_score(evaluation.get_score(criterion), criterion)
    return f"{split} ({gettext(criterion.score_label)} {score})"
