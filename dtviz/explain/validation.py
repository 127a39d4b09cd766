"""The decisions of pre-pruning and post-pruning, with the validation rows behind them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtviz._utils.arrays import IntArray
from dtviz.data import ValidationSet
from dtviz.explain import labels
from dtviz.explain.decision_path import format_prediction
from dtviz.explain.markup import format_fraction, format_math, format_name, get_equality_sign
from dtviz.explain.notation import MEAN
from dtviz.explain.number_format import NumberFormatter, drop_repeated_footnotes
from dtviz.explain.working import Block, Equation, Paragraph, TableBlock, Working
from dtviz.i18n import gettext, ngettext, pgettext
from dtviz.model import traversal
from dtviz.pruning import PruningResult, PruningStep
from dtviz.rendering.formatting import count_decimals, format_weight

MAX_LISTED_STEPS, MAX_LISTED_ROWS = 25, 12


def pruning(result: PruningResult, step: int | None = None) -> Working:
    """Show the decisions of pre-pruning or post-pruning, or one decision in detail.

    Parameters
    ----------
    result : PruningResult
        From `pre_prune` or `post_prune`.
    step : int, optional
        An index into `result.steps`.

    Returns
    -------
    Working
        `value` is the validation score at the end, or after that step. `numbers` has `n_leaves`;
        for one step, `before`, `after` and `action`.

    Examples
    --------
    >>> import dtviz
    >>> model = dtviz.CARTClassifier().fit({"x": [1, 2, 3]}, list("aab"))
    >>> pruning(dtviz.post_prune(model, {"x": [1, 3]}, ["a", "a"]), step=0).numbers
    {'before': 0.5, 'after': 1.0, 'action': 'cut'}
    """
    if not isinstance(result, PruningResult):
        message = gettext(
            "Expected the result of pre_prune or post_prune, not a {type}. "
            "For pruning by α, use explain.weakest_link or explain.cost_complexity."
        )
        raise TypeError(message.format(type=type(result).__name__))
    if step is None:
        return _explain_all_steps(result)
    count = len(result.steps)
    if isinstance(step, int | np.integer) and -count <= step < count:
        return _explain_step(result, int(step) % count)
    if count:
        message = gettext("This pruning has no step {step!r}. Pass a step from 0 to {last}.")
    else:
        message = gettext("This pruning has no step {step!r}. The tree is a single leaf.")
    raise ValueError(message.format(step=step, last=count - 1))


def get_state_headers(result: PruningResult) -> tuple[str, str]:
    """Return the column headers for the current tree and for the tree with a step's change."""
    if result.is_pre_pruning:
        return gettext("as a leaf"), gettext("if split")
    return gettext("as it is"), gettext("as a leaf")


def _explain_all_steps(result: PruningResult) -> Working:
    steps, validation, tree = result.steps, result.validation_set, result.tree
    score, score_label = tree.score_encoded(validation), _get_score_label(validation)
    if result.is_pre_pruning:
        title = gettext("Pre-pruning (预剪枝)")
        rule = gettext(
            "Start from a single leaf. Try each node's best split, and make it only if that "
            "strictly raises the {score}."
        )
    else:
        title = gettext("Post-pruning (后剪枝)")
        rule = gettext(
            "Start from the full tree. From the deepest level up, make a node a leaf only if that "
            "strictly raises the {score}."
        )
    sentences = [rule.format(score=score_label), *_describe_validation_set(validation)]
    is_applied = np.array([_is_applied(step) for step in steps], bool)
    listed = _select_flagged_first(is_applied, MAX_LISTED_STEPS)
    if len(listed) < len(steps):
        message = gettext(
            "Of {total:,} trials, {count:,} changed the tree. Listed are {listed}, chosen first "
            "from those."
        )
        sentences += [message.format(total=len(steps), count=is_applied.sum(), listed=len(listed))]

    rows, action_labels = [], _get_action_labels()
    for index in listed.tolist():
        step, fmt = steps[index], _create_formatter(steps[index])
        scores = [_format_score(validation, score, fmt) for score in (step.before, step.after)]
        action = action_labels[step.action]
        if _is_tie(step):
            action = gettext("{action} (a tie)").format(action=action)
        split = labels.format_split(step.node.split)
        rows.append([str(index + 1), str(step.node.id), split, *scores, action])
    header = ["", gettext("node"), gettext("test"), *get_state_headers(result), gettext("decision")]
    table = TableBlock(header, rows, is_applied[listed].nonzero()[0], text_columns=(2, -1))
    size = ngettext(
        "The pruned tree has {count:,} leaf, where the unpruned one has {unpruned:,}.",
        "The pruned tree has {count:,} leaves, where the unpruned one has {unpruned:,}.",
        tree.n_leaves,
    ).format(count=tree.n_leaves, unpruned=result.unpruned.n_leaves)
    quality = gettext("Its {score} is {value}.").format(
        score=score_label, value=_format_score(validation, score, NumberFormatter())
    )
    blocks: list[Block] = [
        Paragraph(*sentences),
        table if rows else Paragraph(gettext("There is no split.")),
        Paragraph(size, quality, style="conclusion"),
    ]
    return Working(title, blocks, score, n_leaves=tree.n_leaves)


def _explain_step(result: PruningResult, index: int) -> Working:
    step, validation, current = result.steps[index], result.validation_set, result.tree_after(index)
    node, unpruned = step.node, result.unpruned
    if result.is_pre_pruning:
        changed = unpruned.collapse(np.setdiff1d(unpruned.ids, [*current.internal_ids, node.id]))
        title = gettext("Pre-pruning (预剪枝), decision {number} of {count}")
        question = gettext("Should {node} be split on {split}? As a leaf it predicts {prediction}.")
    else:
        changed = current.collapse(node.id)
        title = gettext("Post-pruning (后剪枝), decision {number} of {count}")
        question = gettext(
            "Should {node} lose its test, {split}? As a leaf it predicts {prediction}."
        )
    question = question.format(
        node=labels.format_node(node),
        split=labels.format_split(node.split),
        prediction=format_name(node.prediction_text),
    )
    visits = traversal.traverse_tree(current, validation.values)
    rows = np.sort(visits.rows[visits.nodes == node.id])
    predictions = [traversal.compute_predictions(t, validation.values) for t in (current, changed)]
    blocks = [Paragraph(question), *_create_row_blocks(result, step, rows, predictions)]

    heading = gettext("The whole tree's {score}:").format(score=_get_score_label(validation))
    blocks.append(Paragraph(*_describe_validation_set(validation), heading))
    scores = step.before, step.after
    for state, score, predicted in zip(get_state_headers(result), scores, predictions, strict=True):
        blocks += _create_score_blocks(validation, state, score, predicted, _create_formatter(step))
    blocks.append(_create_conclusion(validation, step))
    title = title.format(number=index + 1, count=len(result.steps))
    value = step.after if _is_applied(step) else step.before
    numbers = {"before": step.before, "after": step.after, "action": step.action}
    return Working(title, drop_repeated_footnotes(blocks), value, **numbers)


def _create_row_blocks(
    result: PruningResult, step: PruningStep, rows: IntArray, predictions: list[NDArray[Any]]
) -> list[Block]:
    """Tabulate the validation `rows` at a node, and their predictions without and with the step."""
    if not len(rows):
        return [Paragraph(gettext("No validation row reaches it, so nothing can change."))]
    validation, tree = result.validation_set, result.unpruned
    weights, is_regression = validation.weights, validation.is_regression
    size = ngettext(
        "It is reached by {count:,} validation row.",
        "It is reached by {count:,} validation rows.",
        len(rows),
    )
    if is_regression:
        better, worse = gettext("better"), gettext("worse")
        effect = gettext("{fixed:,} would be better and {broken:,} worse.")
    else:
        better, worse = gettext("fixed"), gettext("broken")
        effect = gettext("{fixed:,} would be fixed and {broken:,} broken.")
    sentences = [
        size.format(count=len(rows)),
        effect.format(fixed=len(step.fixed), broken=len(step.broken)),
    ]
    if weights is not None and not is_regression and (step.fixed or step.broken):
        fixed, broken = (format_weight(weights[list(r)].sum()) for r in (step.fixed, step.broken))
        message = gettext("The fixed rows weigh {fixed}, and the broken rows {broken}.")
        sentences.append(message.format(fixed=fixed, broken=broken))
    changes = dict.fromkeys(step.fixed, better) | dict.fromkeys(step.broken, worse)
    listed = rows[_select_flagged_first(np.isin(rows, list(changes)), MAX_LISTED_ROWS)].tolist()
    if len(listed) < len(rows):
        message = gettext("Listed are {count}, chosen first from those that change.")
        sentences.append(message.format(count=len(listed)))

    table_rows = []
    for row in listed:
        cells = [format_name(row if validation.index is None else validation.index[row])]
        if weights is not None:
            cells.append(format_weight(weights[row]))
        cells.append(format_prediction(tree, validation.y[row]))
        for predicted in predictions:
            mark = "" if is_regression else " ✓" if predicted[row] == validation.y[row] else " ✗"
            cells.append(format_prediction(tree, predicted[row]) + mark)
        table_rows.append([*cells, changes.get(row, "")])
    header = [gettext("row")] if weights is None else [gettext("row"), gettext("weight")]
    header += [format_name(tree.schema.target.name), *get_state_headers(result), ""]
    # In regression every row changes, so a highlight would say nothing.
    highlighted = [i for i, row in enumerate(listed) if row in changes and not is_regression]
    return [Paragraph(*sentences), TableBlock(header, table_rows, highlighted, range(len(header)))]


def _create_score_blocks(
    validation: ValidationSet, state: str, score: float, predicted: Any, fmt: NumberFormatter
) -> list[Block]:
    if not validation.is_regression:
        return [Paragraph(f"{state}: {_format_score(validation, score, fmt)}", indent=1)]
    if not validation.scale:
        return [Paragraph(f"{state}: {fmt.format_statement('R²', score)}", indent=1)]
    decimals = count_decimals(validation.scale, fmt.decimals + 3)
    residual = fmt.format_decimal(-validation.score_rows(predicted).sum(), decimals)
    total = fmt.format_decimal(validation.scale, decimals)
    fmt.check_result(1 - residual.value / total.value, score)
    sigma = "<sum>ᵢ" if validation.weights is None else "<sum>ᵢ wᵢ"
    formula = format_fraction(f"{sigma} (yᵢ − <i>ŷ</i>ᵢ)²", f"{sigma} (yᵢ − {MEAN})²")
    steps = [f"1 − {formula}", f"1 − {format_fraction(residual, total)}", *fmt.format_result(score)]
    return [Equation(f"R² <n>({state})</n>", steps), *fmt.footnote]


def _create_conclusion(validation: ValidationSet, step: PruningStep) -> Paragraph:
    if _is_applied(step):
        reason = gettext("The {score} rises.")
    elif _is_tie(step):
        reason = gettext("It is a tie, and a change needs a strict gain.")
    else:
        reason = gettext("The {score} would fall.")
    action = {
        "split": gettext("So <b>split</b> the node."),
        "stop": gettext("So <b>stop</b>: the node stays a leaf."),
        "cut": gettext("So <b>cut</b>: the node becomes a leaf."),
        "keep": gettext("So <b>keep</b> the test."),
    }[step.action]
    return Paragraph(reason.format(score=_get_score_label(validation)), action, style="conclusion")


def _format_score(validation: ValidationSet, score: float, fmt: NumberFormatter) -> str:
    """Format R², or an accuracy as the correct weight over the total: `3/7 ≈ 42.9%`."""
    if validation.is_regression:
        return format_math(fmt.format_decimal(score))
    scale, percent = validation.scale, fmt.format_decimal(100 * score, fmt.decimals - 2)
    if validation.weights is None:
        sign = get_equality_sign(percent)
        return format_math(f"<t>{round(score * scale)}/{len(validation)} {sign} {percent}%</t>")
    weight = score * scale
    for digits in range(4, 13):  # until the rounded weights give the printed percentage
        decimals = count_decimals(scale, digits)
        correct, total = fmt.format_decimal(weight, decimals), fmt.format_decimal(scale, decimals)
        recomputed = fmt.format_decimal(100 * correct.value / total.value, fmt.decimals - 2)
        if recomputed.value == percent.value:
            break
    sign = get_equality_sign(correct + total + percent)
    return format_math(f"<t>{correct}/{total} {sign} {percent}%</t>")


def _describe_validation_set(validation: ValidationSet) -> list[str]:
    size = ngettext(
        "There is {count:,} validation row.",
        "There are {count:,} validation rows.",
        len(validation),
    ).format(count=len(validation))
    if validation.weights is None:
        return [size]
    if validation.is_regression:
        return [size, gettext("Row <m>i</m> counts with its weight <m>wᵢ</m>.")]
    return [size, gettext("A score is the weight of the correct rows over the total weight.")]


def _get_score_label(validation: ValidationSet) -> str:
    if validation.weights is None:
        return "R²" if validation.is_regression else gettext("accuracy")
    return gettext("weighted R²") if validation.is_regression else gettext("weighted accuracy")


def _get_action_labels() -> dict[str, str]:
    return {
        "split": pgettext("pruning action", "<b>split</b>"),
        "stop": pgettext("pruning action", "stop"),
        "cut": pgettext("pruning action", "<b>cut</b>"),
        "keep": pgettext("pruning action", "keep"),
    }


def _select_flagged_first(is_flagged: NDArray[np.bool_], max_count: int) -> IntArray:
    """Return up to `max_count` indices in increasing order, preferring the flagged ones."""
    return np.sort(np.argsort(~is_flagged, kind="stable")[:max_count])


def _create_formatter(step: PruningStep) -> NumberFormatter:
    return NumberFormatter().distinguish_values([step.before, step.after])


def _is_applied(step: PruningStep) -> bool:
    return step.action in ("split", "cut")


def _is_tie(step: PruningStep) -> bool:
    return not _is_applied(step) and step.after >= step.before - 1e-12
