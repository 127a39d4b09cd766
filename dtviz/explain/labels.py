"""The labels of splits, branches and nodes, and the sentences that several solutions share."""

from dtviz.explain.markup import format_name, join_names
from dtviz.i18n import gettext, ngettext
from dtviz.model import MultiwaySplit, Node, Split, SubsetSplit, Tree
from dtviz.rendering.formatting import format_weight

MAX_CANDIDATES = 10
MAX_SUBSET_SIZE = 6


def format_branch(split: Split, branch: int) -> str:
    """Label a branch without its feature, such as `clear` or `≤ 0.3815`."""
    if isinstance(split, MultiwaySplit):
        return format_name(split.keys[branch])
    if isinstance(split, SubsetSplit):
        return f"{{{join_names(split.keys[branch], MAX_SUBSET_SIZE, conjunction=False)}}}"
    return format_name(split.labels[branch])


def format_condition(split: Split, branch: int) -> str:
    """Return a branch's condition as a rule has it, but with a long subset truncated."""
    if isinstance(split, SubsetSplit) and len(split.keys[branch]) > MAX_SUBSET_SIZE:
        return f"{format_name(split.feature_text)} ∈ {format_branch(split, branch)}"
    return format_name(split.format_condition(branch))


def format_split(split: Split | None) -> str:
    """Label a split, such as `texture` or `density ≤ 0.3815`."""
    assert split
    if isinstance(split, MultiwaySplit):
        return format_name(split.feature_text)
    return format_condition(split, 0)


def format_node(node: Node) -> str:
    """Label a node, such as `node 3 (texture = clear)`."""
    if (parent := node.parent) and parent.split:
        condition = format_condition(parent.split, node.branch)
        return gettext("node {id} ({condition})").format(id=node.id, condition=condition)
    return gettext("node 0 (the root)")


def format_title(title: str, node: Node | None) -> str:
    return gettext("{title} at node {id}").format(title=title, id=node.id) if node else title


def format_other_classes(count: int) -> str:
    return ngettext("{count:,} other class", "{count:,} other classes", count).format(count=count)


def describe_truncation(listed_count: int, total_count: int) -> str:
    if listed_count == total_count:
        return ""
    message = gettext("Listed are the best {listed} of {total:,}.")
    return message.format(listed=listed_count, total=total_count)


def describe_absent_categories(categories: list[object]) -> str:
    return ngettext(
        "The category {categories} has no training row here, so it takes the heavier branch "
        "(the first on a tie).",
        "The categories {categories} have no training row here, so they take the heavier branch "
        "(the first on a tie).",
        len(categories),
    ).format(categories=join_names(categories))


def describe_class_tie(classes: tuple[object, ...]) -> str:
    if len(classes) < 2:
        return ""
    message = gettext("The classes {classes} tie, and a tie goes to the first class.")
    return message.format(classes=join_names(classes))


def describe_prediction(leaf: Node) -> list[str]:
    """Return the sentences that say what a leaf predicts, and why."""
    tied, counts, row_count = leaf.tied, leaf.counts, leaf.n_rows
    if leaf.is_empty:
        message = gettext(
            "It predicts <b>{prediction}</b>, as its parent does, because it has no training rows "
            "of its own."
        )
    elif not counts:
        message = ngettext(
            "It predicts <b>{prediction}</b>, the mean of its {rows} training row.",
            "It predicts <b>{prediction}</b>, the mean of its {rows} training rows.",
            row_count,
        )
    elif tied:
        message = gettext("It predicts <b>{prediction}</b>.")
    elif has_weights(leaf.tree):
        message = gettext(
            "It predicts <b>{prediction}</b>, the heaviest class, with {majority} of its training "
            "weight of {weight}."
        )
    elif sum(map(bool, counts.values())) == 1:
        message = ngettext(
            "It predicts <b>{prediction}</b>, the class of its {rows} training row.",
            "It predicts <b>{prediction}</b>, the class of all its {rows} training rows.",
            row_count,
        )
    else:
        message = ngettext(
            "It predicts <b>{prediction}</b>, the class of {majority} of its {rows} training row.",
            "It predicts <b>{prediction}</b>, the class of {majority} of its {rows} training rows.",
            row_count,
        )
    sentence = message.format(
        prediction=format_name(leaf.prediction_text),
        rows=format_weight(row_count),
        majority=format_weight(max(counts.values(), default=0)),
        weight=format_weight(leaf.weight),
    )
    return [sentence, describe_class_tie(tied)]


def has_weights(tree: Tree) -> bool:
    """Return whether the tree was fitted with class or sample weights, even if it was loaded."""
    if tree.training_data is not None:
        return tree.training_data.weights is not None
    differs = abs(tree.stats.weight - tree.stats.row_count) > 1e-9 * tree.stats.row_count
    return bool(differs.any() or set(tree.params.class_weights or ()) - {1})
