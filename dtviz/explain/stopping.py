"""The sentences that say why a node is a leaf."""

from dtviz.i18n import gettext, gettext_noop, ngettext
from dtviz.model import J48Params, Node, StopReason, TreeParams
from dtviz.rendering.formatting import format_significant, format_weight
from dtviz.training import rank_splits

# A placeholder names a field of `TreeParams`, or one of the values in `describe_stop_reason`.
_MESSAGES = {
    StopReason.NOT_STOPPED: gettext_noop("Nothing stops it: it has just not been split yet."),
    StopReason.EMPTY: gettext_noop("No training row comes here, so there is nothing to split."),
    StopReason.PURE: gettext_noop("All its rows have the same class, so no split could do better."),
    StopReason.INSEPARABLE: gettext_noop(
        "Its rows differ in class, but no feature has two values among them, so no split can "
        "separate them."
    ),
    StopReason.LESS_THAN_A_ROW: gettext_noop(
        "It holds less than one whole row, only fractions of rows with missing values, and such a "
        "node is never split."
    ),
    StopReason.NO_GAIN: gettext_noop(
        "No split that was tried lowers the {impurity}, and under this criterion a split must."
    ),
    StopReason.MAX_DEPTH: gettext_noop(
        "It is at depth {depth}, the deepest that max_depth allows."
    ),
    StopReason.MAX_LEAF_NODES: gettext_noop(
        "The tree may have only max_leaf_nodes={max_leaf_nodes} leaves, and this node's split did "
        "not fit in: the best splits are made first."
    ),
    StopReason.MIN_SAMPLES_SPLIT: gettext_noop(
        "A split needs at least min_samples_split={min_samples_split:g} rows, and it holds {rows}."
    ),
    StopReason.MIN_SAMPLES_LEAF: gettext_noop(
        "Every split that was tried leaves a branch too small."
    ),
    StopReason.MAX_BINS: gettext_noop(
        "Thresholds may fall only between the max_bins={max_bins} bins, and no such split can "
        "separate its rows."
    ),
    StopReason.MIN_IMPURITY: gettext_noop(
        "Its {impurity} is already no more than min_impurity={min_impurity:g}."
    ),
    StopReason.MIN_IMPURITY_DECREASE: gettext_noop(
        "Its best gain, times its share of all the rows, is less than "
        "min_impurity_decrease={min_impurity_decrease:g}."
    ),
    StopReason.PRUNED: gettext_noop("It could be split, but pruning (剪枝) made it a leaf."),
}
_REGRESSION_MESSAGES = _MESSAGES | {
    StopReason.PURE: gettext_noop(
        "All its rows have the same target, so no split could do better."
    ),
    StopReason.INSEPARABLE: gettext_noop(
        "Its rows differ in target, but no feature has two values among them, so no split can "
        "separate them."
    ),
}
_J48_MESSAGES = _MESSAGES | {
    StopReason.MIN_SAMPLES_SPLIT: gettext_noop(
        "Two branches need min_cases={min_cases} rows each, and it holds only {rows}."
    ),
    StopReason.MIN_SAMPLES_LEAF: gettext_noop(
        "No feature can fill two branches as C4.5 asks, with at least min_cases={min_cases} rows "
        "each."
    ),
    StopReason.NO_GAIN: gettext_noop("C4.5 found no candidate that gains anything by its rules."),
    StopReason.PRUNED: gettext_noop(
        "Pruning (剪枝) made it a leaf, or gave it these rows. C4.5 drops a subtree that saves no "
        "training errors, or whose pessimistic estimate of the errors is no better."
    ),
}


def describe_stop_reason(leaf: Node) -> list[str]:
    params, reason = leaf.tree.params, leaf.stop
    messages = _REGRESSION_MESSAGES if params.criterion.is_regression else _MESSAGES
    message = gettext((_J48_MESSAGES if isinstance(params, J48Params) else messages)[reason])
    impurity, rows = gettext(params.criterion.impurity_label), format_weight(leaf.n_rows)
    sentences = [message.format(**vars(params), impurity=impurity, depth=leaf.depth, rows=rows)]
    if reason in (StopReason.MIN_SAMPLES_LEAF, StopReason.MAX_BINS):
        sentences += _describe_size_limits(params)
    is_repeatable = params.splitter == "best" and params.max_features is None
    has_rows = leaf.tree.training_data is not None
    if reason is StopReason.MIN_IMPURITY_DECREASE and is_repeatable and has_rows:
        best = rank_splits(leaf.samples, params).best
        assert best
        product = format_significant(best.gain * leaf.weight / leaf.tree.root.weight)
        sentences.append(gettext("That product is {product}.").format(product=product))
    return sentences


def _describe_size_limits(params: TreeParams) -> list[str]:
    sentences = []
    if count := params.min_samples_leaf:
        message = ngettext(
            "Each branch needs min_samples_leaf={count:g} row.",
            "Each branch needs min_samples_leaf={count:g} rows.",
            count,
        )
        sentences.append(message.format(count=count))
    if params.min_weight_leaf:
        message = gettext("Each branch needs a weight of {weight} (min_weight_fraction_leaf).")
        sentences.append(message.format(weight=format_weight(params.min_weight_leaf)))
    return sentences
