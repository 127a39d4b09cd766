"""The explorer's main page: the tree, its statistics, its score curves and its tabs."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from markupsafe import Markup

from dtviz._utils.arrays import FloatArray
from dtviz.i18n import gettext, gettext_noop
from dtviz.model import Node
from dtviz.rendering.formatting import format_percent, format_significant
from dtviz.rendering.ticks import compute_number_ticks
from dtviz.widgets import charts, inspector
from dtviz.widgets.axes import Axis
from dtviz.widgets.code_generation import find_variable_name
from dtviz.widgets.explorer_state import ExplorerState
from dtviz.widgets.markup import escape_value, render_hint, render_tag
from dtviz.widgets.tree_cache import find_best_index
from dtviz.widgets.tree_stats import format_leaf_count, format_scores
from dtviz.widgets.view_state import TreePane, ViewState

# Each curve is aligned with its slider, which has the same margins in explorer.css.
_DEPTH_MARGINS, _ALPHA_MARGINS = (54, 74), (54, 150)


def render_tree_page(state: ExplorerState, node: Node, features: Sequence[Hashable]) -> ViewState:
    """Return the page for `node.tree`. The tabs describe `node`, and plot the two `features`."""
    tree, sequence, step = node.tree, state.pruning_path.sequence, state.pruning_step
    weakest_ids = sequence.find_weakest_links(step)
    tags = dict.fromkeys(weakest_ids, gettext("next to go"))
    marks: dict[str, Any] = {"marked": weakest_ids, "notes": tags}
    pane = TreePane(
        tree,
        ghosts=sequence.tree,
        folded=() if state.is_small_table else None,  # a lesson's tree is displayed whole
        # At α = 0 nothing is pruned, so explorer.css shows the marks only while α has the focus.
        **(marks if step else {"live_options": marks}),
    )
    stats = format_leaf_count(tree) | format_scores(tree, state.scores)
    code = state.code
    panels = inspector.create_node_panels(node) | {
        gettext_noop("Regions"): lambda: _render_regions(node, features),
        gettext_noop("Python"): lambda: _render_code(state, code),
    }
    return ViewState([pane], stats, state.notes, _render_curves(state), panels, code)


def _render_curves(state: ExplorerState) -> list[str]:
    """Render the scores by depth and by α. They share one y axis, so they can be compared."""
    depth_scores, alpha_scores = state.get_tree_cache().depth_scores, state.pruning_path.scores
    min_score = min(scores.min() for scores in [*depth_scores.values(), *alpha_scores.values()])
    low = min(np.floor(min_score * 10) / 10, 0.9)
    ticks = compute_number_ticks(low, 1, max_count=4)
    if state.task.is_regression:
        titles = gettext("R² by depth, at α = 0"), gettext("R² by α, at this depth")
        y_axis = Axis(low, 1, [(tick, format_significant(tick)) for tick in ticks])
    else:
        titles = gettext("accuracy by depth, at α = 0"), gettext("accuracy by α, at this depth")
        y_axis = Axis(low, 1, [(tick, format_percent(tick, 0)) for tick in ticks])
    depth_axis, alpha_axis = (replace(y_axis, title=title) for title in titles)
    # A tie goes to the smallest tree: the first depth, and the last α.
    return [
        _render_curve(depth_scores, state.effective_depth, 0, depth_axis, _DEPTH_MARGINS),
        _render_curve(alpha_scores, state.pruning_step, -1, alpha_axis, _ALPHA_MARGINS),
    ]


def _render_curve(
    scores: dict[str, FloatArray],
    current_index: int,
    tie_index: int,
    y_axis: Axis,
    margins: tuple[int, int],
) -> str:
    x = np.arange(len(scores["train"]))
    x_axis, best_index = Axis(0, int(x[-1]) or 1), find_best_index(scores, tie_index)
    chart = charts.draw_curves(
        x,
        scores,
        current_index,
        best_index,
        x_axis=x_axis,
        y_axis=y_axis,
        height=44,
        margins=margins,
    )
    return render_tag("div", chart, data_index=current_index)


def _render_regions(node: Node, features: Sequence[Hashable]) -> str:
    if len(set(features)) < 2:
        content = render_hint(gettext("A region plot needs two different features."))
    else:
        content = charts.draw_regions(node.tree, features, node)
    return render_tag("div", content, class_="dtv-regions")


def _render_code(state: ExplorerState, code: str) -> str:
    task = state.task
    hint = gettext("This code builds the tree. {name} is the data frame that you gave to explore.")
    if task.read_options is not None:
        hint = gettext(
            "This code builds the tree. "
            "If you uploaded {name}, drag it into JupyterLab's file list first."
        )
    hints = render_hint(hint.format(name=task.source_name))
    if callable(state.criterion):
        name = find_variable_name(state.criterion, default="criterion")
        hints += render_hint(gettext("{name} is your impurity function.").format(name=name))
    # A long line wraps after a parenthesis, and not inside a name.
    lines = (
        render_tag("div", escape_value(line).replace("(", Markup("(<wbr>")))
        for line in code.splitlines()
    )
    return hints + render_tag("pre", *lines)
