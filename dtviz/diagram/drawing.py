"""`draw`, which validates its arguments and creates a `Picture`."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from dtviz.adapters.scikit_learn import ScikitLearnAdapter, is_tree
from dtviz.data import Dataset, Schema
from dtviz.diagram.decision_path import DecisionPath
from dtviz.diagram.diagram_model import DiagramModel
from dtviz.diagram.folding import MAX_UNFOLDED_LEAVES
from dtviz.diagram.node_data import NodeData
from dtviz.diagram.picture import Picture
from dtviz.i18n import gettext
from dtviz.model import LinearSplit, Split, Tree
from dtviz.model.tree import get_tree
from dtviz.rendering.choices import check_choice
from dtviz.rendering.formatting import format_list

#: The widest picture, in pixels, that is readable in a notebook.
MAX_READABLE_WIDTH = 1200


def draw(
    model_or_tree: Any,
    X: Any = None,
    y: Any = None,
    row: Any = None,
    *,
    style: str = "auto",
    ghosts: Any = None,
    folded: Iterable[int] | None = None,
    selected: int | None = None,
    marked: Iterable[int] = (),
    notes: Mapping[int, str] | None = None,
    legend: bool = True,
    tree_index: int | None = None,
) -> Picture:
    """Draw a fitted tree, from dtviz or scikit-learn. The picture displays itself in a notebook.

    Parameters
    ----------
    model_or_tree : estimator or Tree
        A fitted dtviz model or tree, a scikit-learn tree, or a forest with `tree_index`.
    X, y : array-like, optional
        The rows that the charts show. A fitted dtviz tree shows its training rows by default;
        a loaded tree or a scikit-learn tree has charts only with these.
    row : dict, Series or list, optional
        One row, whose path is highlighted.
    style : {"auto", "charts", "compact", "small"}
        "charts" shows the rows inside each split, "compact" suits slides and large trees, and
        "small" has two lines for each node, to fit in a widget.
    ghosts : estimator or Tree, optional
        The tree before pruning. The pruned nodes are drawn faded, and the others do not move.
    folded : iterable of int, optional
        The ids of the nodes to fold. By default a large tree is folded; `[]` shows every node.
    selected : int, optional
        The id of a node to outline.
    marked : iterable of int
        The ids of the nodes to mark with a dashed ring.
    notes : dict of int to str, optional
        A short tag to show below each of these nodes.
    legend : bool
        Whether to draw the color key and the sentences above and below the tree.
    tree_index : int, optional
        Which tree of a scikit-learn forest to draw, with the forest's names and classes.

    Returns
    -------
    Picture

    Examples
    --------
    >>> import dtviz
    >>> model = dtviz.ID3Classifier().fit({"sky": ["sun", "sun", "rain"]}, ["go", "go", "stay"])
    >>> draw(model, row={"sky": "rain"})
    <Picture. Decision tree for y: depth 1, 2 leaves>
    """
    check_choice("style", style, ("auto", "charts", "compact", "small"))
    if is_tree(model_or_tree) or tree_index is not None:
        tree, full_tree, dataset = _convert_trees(model_or_tree, ghosts, X, y, row, tree_index)
    else:
        tree = _get_single_tree(model_or_tree)
        full_tree, dataset = _attach_rows(
            tree if ghosts is None else _get_single_tree(ghosts), X, y
        )
    tree = full_tree if ghosts is None else _align_ids(tree, full_tree)
    data = NodeData(full_tree, dataset)
    if style == "charts" and data.chart_rows is None:
        raise ValueError(gettext("This tree keeps no rows. Pass X and y to draw charts."))
    model = DiagramModel(
        tree,
        full_tree,
        data,
        style,
        None if row is None else DecisionPath(tree, row),
        None if folded is None else _validate_ids(full_tree, folded),
        None if selected is None else full_tree.node(selected).id,
        _validate_ids(full_tree, marked),
        {} if notes is None else {full_tree.node(id).id: str(note) for id, note in notes.items()},
    )
    is_slightly_large = MAX_UNFOLDED_LEAVES < full_tree.n_leaves <= 1.5 * MAX_UNFOLDED_LEAVES
    if folded is None and not model.is_small and is_slightly_large:
        unfolded = Picture(replace(model, requested_folds=frozenset()), legend)
        if unfolded.width <= MAX_READABLE_WIDTH:  # short labels let more leaves fit
            return unfolded
    return Picture(model, legend)


def _get_single_tree(model: Any) -> Tree:
    if hasattr(model, "estimators_") or (hasattr(model, "steps") and hasattr(model, "fit")):
        raise TypeError(
            gettext(
                "draw takes one tree, not a {type}. Pass tree_index=0 with a forest, "
                "model.estimators_[0] from another ensemble, or model[-1] from a pipeline."
            ).format(type=type(model).__name__)
        )
    return get_tree(model)


def _attach_rows(tree: Tree, X: Any, y: Any) -> tuple[Tree, Dataset | None]:
    """Return the tree and the charts' rows, or None for the tree's own training rows."""
    if X is None and y is None:
        return tree, None
    training_data = tree.training_data
    if training_data is None:
        with suppress(ValueError):  # other rows are drawn too, and invalid ones raise again below
            return tree.attach_data(X, y), None
    dataset = _encode_rows(tree.schema, X, y)
    is_training_data = (
        training_data is not None
        and np.array_equal(dataset.y, training_data.y)
        and np.array_equal(dataset.values, training_data.values, equal_nan=True)
    )
    return tree, None if is_training_data else dataset


def _convert_trees(
    model: Any, ghosts: Any, X: Any, y: Any, row: Any, tree_index: int | None
) -> tuple[Tree, Tree, Dataset | None]:
    """Return scikit-learn's tree, the tree before pruning, and the charts' rows."""
    adapter, dataset = ScikitLearnAdapter(model, X, y, tree_index), None
    schema = adapter.schema
    values = np.zeros((len(schema.columns), 0)) if row is None else schema.encode_row(row)[1]
    if X is not None or y is not None:
        dataset = adapter.restore_weights(_encode_rows(schema, X, y))
        values = np.hstack([dataset.values, values])
    tree = adapter.convert_tree(values)
    if ghosts is None:
        return tree, tree, dataset
    if is_tree(ghosts) or tree_index is not None:
        return tree, ScikitLearnAdapter(ghosts, X, y, tree_index).convert_tree(values), dataset
    return tree, _get_single_tree(ghosts), dataset


def _encode_rows(schema: Schema, X: Any, y: Any) -> Dataset:
    dataset = Dataset.from_schema(schema, X, y)
    if schema.target.classes and (dataset.y < 0).any():
        message = gettext(
            "y holds the class {label!r}, but the tree knows only {classes}. Leave those rows out."
        )
        label = np.asarray(y, object).ravel()[(dataset.y < 0).argmax()]
        raise ValueError(message.format(label=label, classes=format_list(schema.target.classes)))
    return dataset


def _validate_ids(tree: Tree, ids: Any) -> frozenset[int]:
    return frozenset(tree.node(id).id for id in (ids if isinstance(ids, Iterable) else [ids]))


def _align_ids(pruned_tree: Tree, full_tree: Tree) -> Tree:
    """Return `pruned_tree` with the ids of `full_tree`, as a new object even if they are equal."""
    ids = pruned_tree.ids
    if pruned_tree.stats is full_tree.stats and full_tree.is_used[ids].all():
        return full_tree.collapse(ids[~pruned_tree.is_split[ids]])
    pairs, leaf_ids = [(pruned_tree.root, full_tree.root)], []
    for node, original in pairs:
        has_same_rows = np.isclose(node.weight, original.weight)
        has_same_test = node.is_leaf or _get_test(node.split) == _get_test(original.split)
        if not (has_same_rows and has_same_test and pruned_tree.classes == full_tree.classes):
            message = gettext(
                "ghosts must be the larger tree that this one was pruned from, "
                "but they differ at its node {id}."
            )
            raise ValueError(message.format(id=original.id))
        if node.is_leaf:
            leaf_ids.append(original.id)
        pairs += zip(node.children.values(), original.children.values(), strict=False)
    return full_tree.collapse(leaf_ids)


def _get_test(split: Split | None) -> object:
    """Return a key to compare splits by. It omits untested columns, which saving changes."""
    return (split.coefficients, split.threshold) if isinstance(split, LinearSplit) else split
