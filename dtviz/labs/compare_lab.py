"""The compare lab: ID3, C4.5 and CART on one table."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import ipywidgets
import pandas as pd
from markupsafe import Markup

from dtviz import explain
from dtviz.diagram import Picture
from dtviz.estimators.parameters import validate_integer
from dtviz.i18n import gettext, gettext_noop, ngettext
from dtviz.labs.base import BaseLab
from dtviz.labs.comparison import AlgorithmComparison, describe_difference
from dtviz.labs.controls import CheckedSlider
from dtviz.labs.inputs import LabInputs, TableSource
from dtviz.labs.outline import render_outline
from dtviz.model import Tree
from dtviz.widgets import TreePane, ViewState, inspector
from dtviz.widgets.explorer_state import MIN_ROWS_FOR_VALIDATION

MAX_NUMBERED_ROWS = 1_000
#: A tree with more leaves does not fit in a third of a small screen, and is shown as an outline.
MAX_DRAWN_LEAVES = 3
_TABS = ("Working", gettext_noop("Scores"), gettext_noop("Outlines"), gettext_noop("Pictures"))


class CompareLab(BaseLab):
    """See where ID3, C4.5 and CART differ on one table.

    Parameters
    ----------
    table : data frame or path, optional
        The default is "watermelon2".
    target : hashable, optional
        A column of classes. The default is the last column.
    valid : data frame or path, optional
        The validation rows. Without it, 30% of a table of 30 rows or more is held out.
    depth : int, default 1
        The initial depth of the trees.
    row_number : bool, default False
        Whether the row labels are a categorical feature.

    Attributes
    ----------
    depth : IntSlider
    row_number : Checkbox

    Examples
    --------
    >>> lab = CompareLab(row_number=True)
    >>> lab.trees["ID3"].root.feature, lab.trees["C4.5"].root.feature
    ('row number', 'texture')
    """

    def __init__(
        self,
        table: TableSource | None = None,
        target: Hashable | None = None,
        *,
        valid: TableSource | None = None,
        depth: int = 1,
        row_number: bool = False,
    ) -> None:
        self._inputs = LabInputs.from_table(
            table, target, valid=valid, min_rows_to_split=MIN_ROWS_FOR_VALIDATION
        )
        if self._inputs.is_regression:
            message = gettext(
                "ID3 and C4.5 predict classes, but {target!r} is numeric. "
                "Name a column of classes as the target, or use dtviz.explore(table)."
            )
            raise ValueError(message.format(target=self._inputs.y.name))
        self._comparisons: dict[bool, AlgorithmComparison] = {}  # by `row_number`
        self._explained_index: int | None = None  # of the one tree beside the worked solution
        self.row_number = ipywidgets.Checkbox(
            bool(row_number), description=gettext("Row number as a column"), indent=False
        )
        initial, max_depth = validate_integer("depth", depth, 0), self._comparison.max_depth
        initial = 1 if initial is None else min(initial, max_depth)
        self.depth = CheckedSlider(gettext("Depth"), 0, max_depth, initial)
        super().__init__([self.depth, self.row_number])
        self.add_class("dtv-wide-notes")

    @property
    def trees(self) -> dict[str, Tree]:
        """The three trees at the selected depth, keyed by "ID3", "C4.5" and "CART"."""
        return {name: tree.cut(self.depth.value) for name, tree in self._comparison.trees.items()}

    @property
    def scores(self) -> dict[str, dict[str, float]]:
        """Each tree's accuracy, keyed by "train", and by "validation" if there are such rows."""
        return {name: self._comparison.inputs.score_tree(tree) for name, tree in self.trees.items()}

    @property
    def train(self) -> pd.DataFrame:
        """The training rows, with the target last."""
        return self._comparison.inputs.train

    @property
    def valid(self) -> pd.DataFrame | None:
        """The validation rows in the same columns, or None."""
        return self._comparison.inputs.valid

    @property
    def picture(self) -> Picture:
        index = self._explained_index or self.selected_pane_index
        return TreePane(list(self.trees.values())[index]).draw_for_export()

    def handle_change(self, control: ipywidgets.Widget) -> None:
        if control is self.row_number:
            self.selected = None
            self.show_busy_indicator()

    def handle_action(self, action: str, value: Any) -> None:
        """Explain the node whose line was clicked in an outline."""
        self._explained_index, self.selected = map(int, value.split())
        self.panel = "Working"

    def update_controls(self) -> None:
        self.depth.max = max(self._comparison.max_depth, self.depth.value)
        super().update_controls()

    def render_view(self) -> ViewState:
        trees, comparison, stats = self.trees, self._comparison, {}
        for name, tree in trees.items():
            caption = ngettext("{name} leaf", "{name} leaves", tree.n_leaves).format(name=name)
            stats[caption] = f"{tree.n_leaves:,}"
        summaries = [comparison.render_summary(name, tree) for name, tree in trees.items()]
        main: list[Any] = [TreePane(tree, name) for name, tree in trees.items()]
        panels = dict.fromkeys(_TABS, "")  # three trees leave no space, so a tab replaces them
        if self.panel == "Working":
            if self._explained_index is None:
                self._explained_index = self.selected_pane_index
            self.selected_pane_index, pane = 0, main[self._explained_index]
            node = self.get_selected_node(pane.tree) or pane.tree.root
            panels["Working"] = inspector.render_title(node) + Markup(explain.node(node).html)
            note = gettext("Close this tab to see all three trees again.")
            return ViewState([pane], stats, [note], summaries, panels)

        if self._explained_index is not None:
            self.selected_pane_index, self._explained_index = self._explained_index, None
        is_wide = max(tree.n_leaves for tree in trees.values()) > MAX_DRAWN_LEAVES
        if self.panel == "Scores":
            main = [comparison.render_root_scores()]
        elif self.panel == "Outlines" or (is_wide and self.panel not in panels):
            main = [render_outline(name, tree, i) for i, (name, tree) in enumerate(trees.items())]
        advice = []
        if self.depth.value < comparison.max_depth:
            advice.append(gettext("Try a greater depth."))
        if not self.row_number.value:
            advice.append(gettext("Try adding the row number."))
        notes = [*describe_difference(trees, advice), *self._inputs.notes]
        return ViewState(main, stats, notes, summaries, panels)

    @property
    def _comparison(self) -> AlgorithmComparison:
        has_row_number = self.row_number.value
        if has_row_number not in self._comparisons:
            inputs = _add_row_number(self._inputs) if has_row_number else self._inputs
            self._comparisons[has_row_number] = AlgorithmComparison(inputs)
        return self._comparisons[has_row_number]


def _add_row_number(inputs: LabInputs) -> LabInputs:
    """Return `inputs` with the row labels as a first, categorical feature."""
    if len(inputs.y) > MAX_NUMBERED_ROWS:
        message = gettext(
            "The row number would give {count:,} branches. Clear the checkbox, or pass a table of "
            "at most {limit:,} rows."
        )
        raise ValueError(message.format(count=len(inputs.y), limit=MAX_NUMBERED_ROWS))
    name = gettext("row number")
    while name in inputs.X.columns:
        name += "'"

    def prepend_column(X: pd.DataFrame, values: Any) -> pd.DataFrame:
        return pd.concat([pd.Series(values, X.index, name=name), X], axis=1)

    # A validation row's number has no branch, so it is a missing value.
    X_valid = None if inputs.X_valid is None else prepend_column(inputs.X_valid, None)
    X = prepend_column(inputs.X, pd.Categorical(inputs.X.index))
    return replace(inputs, X=X, X_valid=X_valid)
