"""The follow lab: one row's decision path from the root to its prediction."""

import os
from collections.abc import Hashable, Mapping
from typing import Any

import ipywidgets
import numpy as np
import pandas as pd
from markupsafe import Markup

from dtviz import explain
from dtviz._utils.arrays import FloatArray, IntArray
from dtviz.data.frames import convert_to_pandas
from dtviz.diagram import Picture, draw
from dtviz.diagram.decision_path import format_share
from dtviz.i18n import gettext, gettext_noop, ngettext
from dtviz.labs.base import BaseLab
from dtviz.labs.example_rows import list_example_rows, validate_row
from dtviz.labs.feature_editors import create_editor
from dtviz.labs.formatting import render_legend_item, render_stacked_bar
from dtviz.labs.inputs import LabInputs
from dtviz.labs.outline import render_outline
from dtviz.model import Tree, traversal
from dtviz.model.tree import get_tree
from dtviz.plots.view import get_split_features
from dtviz.rendering.colors import get_class_colors
from dtviz.rendering.formatting import format_significant, format_value
from dtviz.training import build_tree
from dtviz.widgets import TreePane, ViewState, inspector
from dtviz.widgets.controls import create_dropdown, create_group, iter_controls, set_options
from dtviz.widgets.explorer_state import MIN_ROWS_FOR_VALIDATION, get_default_branching
from dtviz.widgets.markup import render_paragraph, render_tag
from dtviz.widgets.tree_cache import MAX_INITIAL_LEAF_COUNT, choose_initial_depth

MAX_VISIBLE_EDITORS, MAX_LISTED_CLASSES, MAX_UNFOLDED_NODES = 6, 8, 50
_WHY_TAB = gettext_noop("Why")


class FollowLab(BaseLab):
    """Edit a row's values or make them missing, and see its path and its probabilities.

    Parameters
    ----------
    table : data frame, path, fitted dtviz model or Tree, optional
        From a table, the lab builds an ID3 tree, or CART's in regression. The default is
        "watermelon2a".
    target : hashable, optional
        The table's target column. The default is the last.
    row : hashable, dict, Series or data frame of one row, optional
        A training row's label, or values by feature. An omitted feature is missing.
    X, y : optional
        The training rows of a loaded tree. They fill the Row dropdown and give the nodes their
        worked solutions. A loaded oblique tree requires them.

    Attributes
    ----------
    tree : Tree

    Examples
    --------
    >>> lab = FollowLab()
    >>> lab.set(texture="blurry")
    >>> lab.prediction
    'bad'
    """

    def __init__(
        self,
        table: Any = None,
        target: Hashable | None = None,
        *,
        row: Any = None,
        X: Any = None,
        y: Any = None,
    ) -> None:
        table = convert_to_pandas(table)
        is_table = isinstance(table, pd.DataFrame | str | os.PathLike | None)
        if any(argument is not None for argument in ([X, y] if is_table else [target])):
            raise TypeError(
                gettext("Pass target= only with a table, and X= and y= only with a tree.")
            )
        if is_table:
            inputs = LabInputs.from_table(table, target, "watermelon2a")
            self.tree, self._notes = _build_default_tree(inputs)
        else:
            self.tree, self._notes = get_tree(table, X, y), []
        self._values: dict[Hashable, Any] = {}
        self._load_examples(row)
        self._editors = {
            self.tree.schema.names[index]: create_editor(self.tree, index)
            for index in get_split_features(self.tree)
        }
        self._row_dropdown = create_dropdown(gettext("Row"), [])
        editors = [editor.widget for editor in self._editors.values()]
        if len(editors) > MAX_VISIBLE_EDITORS:  # they scroll, to leave space for the tree
            editors = [create_group(*editors, name="row")]
            editors[0].layout = {"max_height": "100px", "overflow": "hidden auto"}
        buttons = create_group(
            self.create_button(
                gettext("All missing"),
                self.blank_all,
                lambda: any(value is not None for value in self._values.values()),
                gettext("What does the tree predict if every value is missing?"),
            ),
            self.create_button(
                gettext("Restore"),
                self.restore,
                lambda: self._values != self._examples[self._example_index].values,
                gettext("Restore the row's original values"),
            ),
        )
        super().__init__([self._row_dropdown, buttons, *editors])

    @property
    def row(self) -> dict[Hashable, Any]:
        """The current values, with None for a missing value. Assign a row's label, or a dict."""
        return dict(self._values)

    @row.setter
    def row(self, row: Any) -> None:
        self._load_examples(row)
        self.refresh_view()

    @property
    def prediction(self) -> Any:
        """The class or number that `tree` predicts for `row`."""
        return self.tree.predict(self._values).tolist()[0]

    @property
    def probabilities(self) -> dict[Any, float]:
        """Each class's probability for `row`."""
        return self.tree.predict_proba(self._values).iloc[0].to_dict()

    @property
    def picture(self) -> Picture:
        return TreePane(self.tree, row=self._values).draw_for_export()

    @property
    def pictures(self) -> dict[int, Picture]:
        """The static fallback has more space than the live view, so it folds fewer nodes."""
        return {0: draw(self.tree, row=self._values, style="small")}

    def set(self, values: Mapping[Hashable, Any] | None = None, /, **named_values: Any) -> None:
        """Change some of the row's values.

        Parameters
        ----------
        values : dict, optional
            New values by feature name. None is a missing value.
        **named_values
            The same, for names that are identifiers.

        Examples
        --------
        >>> lab = FollowLab()
        >>> lab.set({"root": "straight"}, color=None)
        >>> lab.row["root"], lab.row["color"]
        ('straight', None)
        """
        changes: dict[Any, Any] = {**(values or {}), **named_values}
        self._values = validate_row(self.tree.schema, self._values | changes)
        self.refresh_view()

    def blank_all(self) -> None:
        """Make every value missing.

        Examples
        --------
        >>> lab = FollowLab()
        >>> lab.blank_all()
        >>> round(17 * lab.probabilities["good"])
        8
        """
        self.set(dict.fromkeys(self._values))

    def restore(self) -> None:
        """Restore the values of the row that the Row dropdown names.

        Examples
        --------
        >>> lab = FollowLab()
        >>> lab.set(texture="blurry")
        >>> lab.restore()
        >>> lab.row["texture"]
        'clear'
        """
        self.set(self._examples[self._example_index].values)

    def handle_change(self, control: ipywidgets.Widget) -> None:
        if control is self._row_dropdown:
            self._example_index = control.value
            self.restore()
        for name, editor in self._editors.items():
            if control in iter_controls([editor.widget]):
                self._values[name] = editor.get_value(control)

    def handle_action(self, action: str, value: Any) -> None:
        """Select the node whose line was clicked in the outline."""
        self.selected = int(value.split()[1])

    def update_controls(self) -> None:
        options = [(example.label, index) for index, example in enumerate(self._examples)]
        set_options(self._row_dropdown, options, self._example_index)
        for name, editor in self._editors.items():
            editor.set_value(self._values[name])
        super().update_controls()

    def render_view(self) -> ViewState:
        tree, row, node = self.tree, self.row, self.get_selected_node(self.tree)
        _, encoded = tree.schema.encode_row(row)
        visits = traversal.traverse_tree(tree, encoded)
        outputs = traversal.compute_outputs(tree, encoded)
        (prediction,) = tree.decode_predictions(tree.reduce_outputs(outputs.T))
        leaf_count = int((~tree.is_split[visits.nodes]).sum())
        stats = {
            gettext("prediction"): (format_value if tree.classes else format_significant)(
                prediction
            ),
            ngettext("leaf reached", "leaves reached", leaf_count): f"{leaf_count:,}",
        }
        if leaf_count == 1:
            note = gettext("The row takes one path. Change a value on it, or make one missing.")
        else:
            note = gettext(
                "Where its value is missing, the row takes every branch, in the same shares as "
                "the training rows. The prediction is the weighted average of the leaves."
            )

        def render_explanation() -> str:
            if node:
                return inspector.render_title(node) + inspector.render_worked_solution(node)
            return explain.prediction(tree, row).html

        main: TreePane | str
        if leaf_count > 1 and self.panel == _WHY_TAB and not node:
            # Beside the panel, a picture has space for only one of the paths.
            shares = map(format_share, visits.fractions)
            notes = dict(zip(visits.nodes.tolist(), shares, strict=True))
            main = render_outline(gettext("The row's paths, and its share on each"), tree, 0, notes)
        else:
            folded = _choose_folded_nodes(tree, visits.nodes, is_narrow=self.panel == _WHY_TAB)
            focus_id = _find_last_common_node(tree, visits.nodes)
            main = TreePane(tree, focus_id=focus_id, row=row, folded=folded)
        bars = [_render_probabilities(tree, outputs[0])] if tree.classes else []
        return ViewState([main], stats, [note, *self._notes], bars, {_WHY_TAB: render_explanation})

    def _load_examples(self, row: Any) -> None:
        self._examples, self._example_index = list_example_rows(self.tree, row), 0
        self._values = dict(self._examples[0].values)


def _build_default_tree(inputs: LabInputs) -> tuple[Tree, list[str]]:
    """Return the explorer's initial tree, whose depth is limited on a large table, and notes."""
    params = inputs.create_params(None, get_default_branching(inputs.is_regression))
    tree = build_tree(inputs.dataset, params)
    depth = choose_initial_depth(tree)
    if len(inputs.y) < MIN_ROWS_FOR_VALIDATION or depth >= tree.depth:
        return tree, inputs.notes
    note = gettext("The tree stops at depth {depth}. For another, pass a fitted model.")
    return tree.cut(depth), [note.format(depth=depth), *inputs.notes]


def _find_last_common_node(tree: Tree, visited_ids: IntArray) -> int:
    """Return the id of the deepest node that is on all of the row's paths."""
    ids = np.array([0])
    while len(children := np.intersect1d(tree.get_children(ids), visited_ids)) == 1:
        ids = children
    return int(ids[0])


def _choose_folded_nodes(tree: Tree, visited_ids: IntArray, is_narrow: bool) -> list[int] | None:
    """If the tree does not fit, fold the subtrees that the row does not visit."""
    if tree.n_leaves <= MAX_INITIAL_LEAF_COUNT and not is_narrow:
        return []
    if len(visited_ids) > MAX_UNFOLDED_NODES:
        return None  # `draw` chooses
    unvisited_ids = np.setdiff1d(tree.get_children(visited_ids), visited_ids)
    return unvisited_ids[tree.is_split[unvisited_ids]].tolist()


def _render_probabilities(tree: Tree, probabilities: FloatArray) -> Markup:
    colors, legend = get_class_colors(tree.classes), []
    for code in sorted(np.argsort(-probabilities, kind="stable")[:MAX_LISTED_CLASSES]):
        share = format_share(probabilities[code]) if probabilities[code] else "0%"
        label = f"{format_value(tree.classes[code])} {share}"
        legend.append(render_legend_item(colors[code], label))
    bar = render_stacked_bar(probabilities.tolist(), colors, height=12)
    return render_tag("div", bar, render_paragraph(gettext("Probabilities:"), " ", *legend))
