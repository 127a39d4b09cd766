"""The visible nodes of a large tree. A folded node hides its descendants."""

from collections.abc import Iterable
from heapq import heappop, heappush

from dtviz.model import Tree

#: A tree with more leaves is folded by default, as is a node with more branches.
MAX_UNFOLDED_LEAVES = 16
#: The default folds leave about this many terminal boxes (leaves and folded nodes) and levels.
MAX_TERMINALS, MAX_LEVELS = 9, 6


def get_child_ids(tree: Tree, id: int) -> range:
    first = int(tree.topology.first_child[id])
    return range(first, first + int(tree.splits.branch_count[id]))


def _get_ancestor_ids(tree: Tree, id: int) -> list[int]:
    ids = [id]
    while ids[-1]:
        ids.append(int(tree.topology.parent[ids[-1]]))
    return ids[1:]


def choose_folds(
    full_tree: Tree, pruned_tree: Tree, required_ids: Iterable[int], max_leaves: int
) -> frozenset[int]:
    """Return the ids to fold so that `full_tree` is readable and `required_ids` are visible.

    Nodes are unfolded in order of weighted impurity. All of `pruned_tree`, which may be `full_tree`
    itself, is visible if it has at most `max_leaves` leaves.
    """
    if full_tree.n_leaves <= max_leaves:
        return frozenset()
    branch_counts = full_tree.splits.branch_count
    loss = full_tree.stats.weight * full_tree.stats.impurity
    unfolded, heap, terminal_count = set(), [(0.0, 0)], 1
    while heap:
        id = heappop(heap)[1]
        fits = terminal_count + branch_counts[id] - 1 <= MAX_TERMINALS or id == 0
        if branch_counts[id] and fits and full_tree.topology.depth[id] < MAX_LEVELS:
            unfolded.add(id)
            terminal_count += branch_counts[id] - 1
            for child in get_child_ids(full_tree, id) if terminal_count < MAX_TERMINALS else ():
                heappush(heap, (-float(f"{loss[child]:.9g}"), child))  # ties go to the lower id
    if pruned_tree.n_leaves <= max_leaves:
        unfolded.update(pruned_tree.internal_ids.tolist())
    for id in required_ids:
        unfolded.update(_get_ancestor_ids(full_tree, id))
    children = {child for id in unfolded for child in get_child_ids(full_tree, id)}
    folded = {id for id in children - unfolded if branch_counts[id]}
    return frozenset(folded | {id for id in unfolded if branch_counts[id] > MAX_UNFOLDED_LEAVES})


def find_visible_nodes(
    tree: Tree, folded: frozenset[int], required_ids: Iterable[int]
) -> dict[int, list[int]]:
    """Map each visible node's id to its visible children's, in breadth-first order.

    A folded node with more than `MAX_UNFOLDED_LEAVES` branches keeps the heaviest, if it is the
    root or on the path to one of `required_ids`.
    """
    path_ids = {0, *(id for end in required_ids for id in (end, *_get_ancestor_ids(tree, end)))}
    visible, queue = {}, [0]
    for id in queue:
        children = list(get_child_ids(tree, id))
        if id in folded:
            is_partly_visible = len(children) > MAX_UNFOLDED_LEAVES and id in path_ids
            children.sort(key=lambda child: (child not in path_ids, -tree.stats.weight[child]))
            children = sorted(children[:MAX_TERMINALS]) if is_partly_visible else []
        visible[id] = children
        queue += children
    return visible
