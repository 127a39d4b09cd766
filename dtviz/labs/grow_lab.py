"""The grow lab: build a tree one node at a time, by the algorithm or manually."""

from collections import deque
from collections.abc import Hashable
from typing import Any

import ipywidgets
from markupsafe import Markup

from dtviz import explain
from dtviz.i18n import gettext, gettext_noop, pgettext
from dtviz.labs.base import BaseLab
from dtviz.labs.completion import complete_tree
from dtviz.labs.controls import CriterionDropdown, create_branching_dropdown
from dtviz.labs.formatting import format_node_name
from dtviz.labs.grow_steps import GrowStep, apply_best_split, apply_manual_split, compare_trees
from dtviz.labs.inputs import LabInputs, TableSource
from dtviz.labs.split_table import render_split_table
from dtviz.model import Node, StopReason, Tree
from dtviz.model.split import split_on
from dtviz.training import SplitRanking, build_tree, rank_splits
from dtviz.widgets import TreePane, ViewState, inspector, tree_stats
from dtviz.widgets.controls import create_group
from dtviz.widgets.markup import render_hint, render_paragraph

MAX_UNDO_COUNT = 100
_CHOOSE_TAB, _COMPARE_TAB = gettext_noop("Choose"), gettext_noop("Compare")
_STOP_TAGS = {
    StopReason.PURE: gettext_noop("pure"),
    StopReason.EMPTY: gettext_noop("empty"),
    StopReason.INSEPARABLE: gettext_noop("inseparable"),
}
_SPLITTABLE_REASONS = (StopReason.NOT_STOPPED, StopReason.NO_GAIN)


class GrowLab(BaseLab):
    """Step through the algorithm, or choose each split yourself and compare the two trees.

    Parameters
    ----------
    table : data frame or path, optional
        The training rows. The default is "watermelon2".
    target : hashable, optional
        The target column. The default is the last.
    criterion : str or function, optional
        As in the estimators. The default is "entropy", or "squared_error" in regression.
    branching : {"multiway", "binary"}, optional
        The default is "multiway", or "binary" in regression.

    Attributes
    ----------
    criterion, branching : Dropdown
        A change starts over.
    show_scores : Checkbox

    Examples
    --------
    >>> lab = GrowLab()
    >>> lab.split("color")
    >>> lab.finish()
    >>> lab.tree.root.feature, lab.greedy.root.feature
    ('color', 'texture')
    """

    def __init__(
        self,
        table: TableSource | None = None,
        target: Hashable | None = None,
        *,
        criterion: Any = None,
        branching: str | None = None,
    ) -> None:
        self._inputs = LabInputs.from_table(table, target)
        self.criterion = CriterionDropdown(criterion, self._inputs.is_regression)
        self.branching = create_branching_dropdown(branching, self._inputs.is_regression)
        self.show_scores = ipywidgets.Checkbox(
            True, description=gettext("Show scores"), indent=False
        )
        self._history = deque([self._create_initial_step()], MAX_UNDO_COUNT + 1)
        self._greedy: Tree | None = None
        self._last_ranking: tuple[Node, SplitRanking] | None = None
        buttons = create_group(
            self.create_button(
                pgettext("button", "Step"),
                self.step,
                self._find_next_leaf,
                gettext("The algorithm processes the marked leaf"),
                primary=True,
            ),
            self.create_button(
                gettext("Finish"),
                self.finish,
                self._find_next_leaf,
                gettext("The algorithm processes every remaining leaf"),
            ),
            self.create_button(gettext("Undo"), self.undo, lambda: len(self._history) > 1),
            self.create_button(
                gettext("Start over"), self.reset, lambda: not self._history[-1].is_initial
            ),
        )
        super().__init__([buttons, self.criterion, self.branching, self.show_scores], _CHOOSE_TAB)

    @property
    def tree(self) -> Tree:
        """The tree so far."""
        return self._history[-1].tree

    @property
    def greedy(self) -> Tree:
        """The tree that the algorithm builds with no manual split."""
        if self._greedy is None or self._greedy.params != self.tree.params:
            self._greedy = build_tree(self.tree.table, self.tree.params)
        return self._greedy

    def step(self) -> None:
        """Let the algorithm process the selected leaf, or else the next in depth-first order.

        Examples
        --------
        >>> lab = GrowLab()
        >>> lab.step()
        >>> lab.tree.root.feature
        'texture'
        """
        if (node := self._find_next_leaf()) is None:
            raise ValueError(
                gettext("Every leaf is finished. Press Undo or Start over to try again.")
            )
        self._push_step(apply_best_split(node, self._rank_splits(node)))

    def split(self, column: Hashable, *, threshold: Any = None, subset: Any = None) -> None:
        """Split the `selected` node, or else the next leaf.

        Parameters
        ----------
        column : hashable
            The feature to test. Without `threshold` or `subset`, its best split is used.
        threshold : number, date or ordered category, optional
            Values up to this one take the first branch.
        subset : category or list of categories, optional
            These take the first branch.

        Examples
        --------
        >>> lab = GrowLab()
        >>> lab.split("color", subset="green")
        >>> print(lab.tree.root.split)
        color = green
        """
        node = self._get_selection() or self._find_next_leaf()
        if node is None or node.stop not in _SPLITTABLE_REASONS:
            raise ValueError(gettext("There is nothing to split here. Select an impure node."))
        schema, ranking = self.tree.schema, self._rank_splits(node)
        if threshold is None and subset is None:
            splits = {each.split.feature_indices[0]: each.split for each in ranking.candidates}
            if (split := splits.get(schema.get_index(column))) is None:
                message = gettext("Column {name!r} cannot separate the rows at {node}.")
                raise ValueError(message.format(name=column, node=format_node_name(node)))
        else:
            split = split_on(schema, column, threshold, subset)
        self._push_step(apply_manual_split(node, split, ranking))

    def finish(self) -> None:
        """Let the algorithm process every remaining leaf.

        Examples
        --------
        >>> lab = GrowLab()
        >>> lab.finish()
        >>> lab.tree.n_leaves
        9
        """
        if self._find_next_leaf():
            self.show_busy_indicator()
            note = gettext("The algorithm did the rest.")
            self._push_step(GrowStep(complete_tree(self.tree), [note]))

    def undo(self) -> None:
        """Revert the last step, split, reset or change of a dropdown.

        Examples
        --------
        >>> lab = GrowLab()
        >>> lab.finish()
        >>> lab.undo()
        >>> lab.tree.n_leaves
        1
        """
        if len(self._history) > 1:
            self._history.pop()
        self._clear_selection()

    def reset(self) -> None:
        """Return to a tree of one node. `undo` reverts this too.

        Examples
        --------
        >>> lab = GrowLab()
        >>> lab.finish()
        >>> lab.reset()
        >>> lab.tree.n_leaves
        1
        """
        self._push_step(self._create_initial_step())

    def handle_change(self, control: ipywidgets.Widget) -> None:
        if control is self.show_scores:
            self.panel = _CHOOSE_TAB  # the only tab that it affects
        else:
            self.reset()

    def handle_action(self, action: str, value: Any) -> None:
        node_id, feature_index = map(int, value.split())
        # A click may arrive after its button has been replaced.
        if (node := self._get_selection() or self._find_next_leaf()) and node.id == node_id:
            self.split(self.tree.schema.names[feature_index])

    def update_controls(self) -> None:
        params = self.tree.params  # `undo` may have restored other parameters
        self.criterion.value, self.branching.value = params.criterion.name, params.branching
        super().update_controls()

    def render_view(self) -> ViewState:
        tree, notes, edited_id, _ = self._history[-1]
        selection, next_leaf = self._get_selection(), self._find_next_leaf()
        edited = None if edited_id is None else tree.node(edited_id)
        new_nodes = [edited, *edited.children.values()] if edited else []
        tags = {n.id: gettext(_STOP_TAGS[n.stop]) for n in new_nodes if n.stop in _STOP_TAGS}
        marked = [next_leaf.id] if next_leaf else []
        tags |= dict.fromkeys(marked, pgettext("node tag", "next"))
        focus_id = next_leaf.id if next_leaf else edited_id
        pane = TreePane(tree, focus_id=focus_id, marked=marked, notes=tags)

        node = selection or next_leaf or tree.root
        panels: dict[str, Any] = {
            _CHOOSE_TAB: lambda: self._render_candidates(node),
            "Working": inspector.create_node_panels(selection or edited or node)["Working"],
            "Rows": inspector.create_node_panels(node)["Rows"],
            _COMPARE_TAB: "",  # the second tree takes the panel's space
        }
        stats = self._format_stats(tree)
        if self.panel != _COMPARE_TAB:
            if not next_leaf:
                notes = [*notes, gettext("Every leaf is finished. Open Compare.")]
            return ViewState([pane], stats, [*notes, *self._inputs.notes], panels=panels)

        self.show_busy_indicator()
        pane.title, greedy_stats = gettext("Yours"), self._format_stats(self.greedy)
        captions = stats if tree.n_leaves > 1 else greedy_stats  # plural if either count is
        pairs = zip(captions, stats.values(), greedy_stats.values(), strict=True)
        notes = [
            gettext("Yours : greedy."),
            gettext("Yours is not finished.") if next_leaf else compare_trees(tree, self.greedy),
        ]
        stats = {caption: f"{manual} : {greedy}" for caption, manual, greedy in pairs}
        panes = [pane, TreePane(self.greedy, gettext("Greedy"))]
        return ViewState(panes, stats, notes, panels=panels)

    def _get_selection(self) -> Node | None:
        """Return the selected node, unless it is in the greedy tree."""
        return self.get_selected_node(self.tree) if self.selected_pane_index == 0 else None

    def _find_next_leaf(self) -> Node | None:
        """Return the selected leaf if it is unfinished, or else the first in depth-first order."""
        tree, selection = self.tree, self._get_selection()
        is_pending = tree.is_used & ~tree.is_split
        is_pending &= tree.topology.stop_reason == StopReason.NOT_STOPPED
        if selection and is_pending[selection.id]:
            return selection
        return next(node for node in tree if is_pending[node.id]) if is_pending.any() else None

    def _create_initial_step(self) -> GrowStep:
        params = self._inputs.create_params(self.criterion.get_criterion(), self.branching.value)
        note = gettext(
            "Press Step to let the algorithm split the root, or choose a split yourself."
        )
        return GrowStep(Tree.create_root(self._inputs.dataset, params), [note], is_initial=True)

    def _push_step(self, step: GrowStep) -> None:
        self._history.append(step)
        self._clear_selection()

    def _clear_selection(self) -> None:
        with self.batch_update():
            self.selected, self.selected_pane_index = None, 0

    def _rank_splits(self, node: Node) -> SplitRanking:
        if self._last_ranking is None or self._last_ranking[0] != node:
            self._last_ranking = node, rank_splits(node.samples, node.tree.params)
        return self._last_ranking[1]

    def _format_stats(self, tree: Tree) -> dict[str, str]:
        scores = tree_stats.format_scores(tree, self._inputs.score_tree(tree))
        return tree_stats.format_leaf_count(tree) | {gettext("depth"): str(tree.depth)} | scores

    def _render_candidates(self, node: Node) -> Markup:
        if not (self._get_selection() or self._find_next_leaf() or node.is_leaf):
            return render_paragraph(
                gettext("The tree is finished. To try another split, click a node that has a test.")
            )
        title = inspector.render_title(node)
        if node.stop in _SPLITTABLE_REASONS and (ranking := self._rank_splits(node)).candidates:
            return title + render_split_table(node, ranking, self.show_scores.value)
        if node.is_leaf and not node.stop:
            return title + render_hint(gettext("No split can separate its rows."))
        return title + Markup(explain.node(node).html)
