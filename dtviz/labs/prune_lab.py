"""The prune lab: prune a tree one decision at a time."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import ipywidgets
import numpy as np
import pandas as pd
from markupsafe import Markup

from dtviz import datasets
from dtviz.i18n import gettext, gettext_noop
from dtviz.labs.base import BaseLab
from dtviz.labs.controls import CheckedSlider, CriterionDropdown, create_branching_dropdown
from dtviz.labs.inputs import LabInputs, TableSource
from dtviz.labs.pruning_steps import ValidationPruningSteps, WeakestLinkSteps
from dtviz.model import Tree
from dtviz.pruning import post_prune, pre_prune
from dtviz.rendering.choices import check_choice
from dtviz.rendering.formatting import join_items
from dtviz.training import build_tree
from dtviz.widgets import Axis, TreePane, ViewState, charts, inspector, tree_stats
from dtviz.widgets.controls import create_dropdown, create_group
from dtviz.widgets.markup import render_hint, render_paragraph, render_table
from dtviz.widgets.tree_cache import find_best_index

METHOD_LABELS = {
    "pre": gettext_noop("Pre-pruning"),
    "post": gettext_noop("Post-pruning"),
    "weakest": gettext_noop("Weakest link"),
}
MIN_ROW_COUNT, MAX_LISTED_STEPS, MAX_TAGGED_NODES = 4, 8, 6


class PruneLab(BaseLab):
    """Step through pre-pruning, post-pruning or weakest-link pruning, with the evidence.

    Parameters
    ----------
    table : data frame or path, optional
        The default is `datasets.watermelon_holdout()`, with its validation rows.
    target : hashable, optional
        The target column. The default is the last.
    valid : data frame or path, optional
        The validation rows. Without it, 30% of `table` is held out.
    method : {"pre", "post", "weakest"}, default "post"
    criterion : str or function, optional
        As in the estimators. The default is "entropy", or "squared_error" in regression.
    branching : {"multiway", "binary"}, optional
        The default is "multiway", or "binary" in regression.

    Attributes
    ----------
    method, criterion, branching : Dropdown
        A change returns to step 0.
    step : IntSlider
        The number of decisions made.

    Examples
    --------
    >>> lab = PruneLab(method="pre")
    >>> lab.next()
    >>> lab.tree.root.feature, round(7 * lab.scores["validation"])
    ('umbilicus', 5)
    """

    def __init__(
        self,
        table: TableSource | None = None,
        target: Hashable | None = None,
        *,
        valid: TableSource | None = None,
        method: str = "post",
        criterion: Any = None,
        branching: str | None = None,
    ) -> None:
        if table is None:
            table, default_valid = datasets.watermelon_holdout()
            valid = default_valid if valid is None else valid
        self._inputs = LabInputs.from_table(
            table, target, valid=valid, min_rows_to_split=MIN_ROW_COUNT
        )
        if "validation" not in self._inputs.scoring_sets:
            message = gettext(
                "Pruning needs validation rows. Pass {count} rows or more, or valid=."
            )
            raise ValueError(message.format(count=MIN_ROW_COUNT))
        check_choice("method", method, METHOD_LABELS)
        options = [(gettext(label), name) for name, label in METHOD_LABELS.items()]
        self.method = create_dropdown(gettext("Method"), options, value=method)
        self.criterion = CriterionDropdown(criterion, self._inputs.is_regression)
        self.branching = create_branching_dropdown(branching, self._inputs.is_regression)
        self._steps = self._compute_steps()
        tooltip = gettext("The number of decisions made")
        self.step = CheckedSlider(gettext("Step"), 0, self._step_count, 0, tooltip=tooltip)
        buttons = create_group(
            self.create_button(gettext("Back"), self.back, lambda: self.step.value),
            self.create_button(gettext("Next"), self.next, lambda: not self._is_done, primary=True),
        )
        step_row = create_group(buttons, self.step, name="row")
        super().__init__([self.method, self.criterion, self.branching, step_row], "Evidence")
        self.add_class("dtv-narrow-panel")

    @property
    def tree(self) -> Tree:
        """The tree after `step` decisions."""
        return self._steps.get_tree(self.step.value)

    @property
    def scores(self) -> dict[str, float]:
        """The accuracy or R² of `tree`, keyed by "train" and "validation"."""
        return self._inputs.score_tree(self.tree)

    @property
    def train(self) -> pd.DataFrame:
        """The training rows, with the target last."""
        return self._inputs.train

    @property
    def valid(self) -> pd.DataFrame | None:
        """The validation rows, in the same columns."""
        return self._inputs.valid

    def next(self) -> None:
        """Make the next decision, if one remains.

        Examples
        --------
        >>> lab = PruneLab()
        >>> lab.next()
        >>> lab.step.value, lab.tree.n_leaves
        (1, 9)
        """
        self.step.value = min(self.step.value + 1, self._step_count)

    def back(self) -> None:
        """Revert the last decision, if one was made.

        Examples
        --------
        >>> lab = PruneLab()
        >>> lab.step.value = 3
        >>> lab.back()
        >>> lab.step.value
        2
        """
        self.step.value = max(self.step.value - 1, 0)

    def handle_change(self, control: ipywidgets.Widget) -> None:
        self.selected = None
        if control is not self.step:
            self.show_busy_indicator()
            self._steps = self._compute_steps()
            self.step.value, self.step.max = 0, self._step_count

    def render_view(self) -> ViewState:
        steps, step, tree = self._steps, self.step.value, self.tree
        pending_ids = [] if self._is_done else steps.get_node_ids(step)[:MAX_TAGGED_NODES]
        decided_ids = steps.get_node_ids(step - 1)[:MAX_TAGGED_NODES] if step else []
        tags = {id: steps.format_tag(step - 1) for id in decided_ids}
        tags |= dict.fromkeys(pending_ids, steps.pending_tag)
        focus_id = [*pending_ids, *decided_ids, 0][0]
        pane = TreePane(
            tree, focus_id=focus_id, ghosts=steps.unpruned, marked=pending_ids, notes=tags
        )
        scores = tree_stats.format_scores(tree, self._inputs.score_tree(tree))
        panels = {
            gettext_noop("Evidence"): self._render_evidence,
            gettext_noop("On trial"): self._render_preview,
            gettext_noop("Steps"): self._render_history,
        }
        notes = [self._describe_status(), *self._inputs.notes]
        return ViewState([pane], tree_stats.format_leaf_count(tree) | scores, notes, panels=panels)

    @property
    def _step_count(self) -> int:
        return len(self._steps.scores) - 1

    @property
    def _is_done(self) -> bool:
        return bool(self.step.value == self._step_count)

    def _compute_steps(self) -> ValidationPruningSteps | WeakestLinkSteps:
        inputs, settings = self._inputs, (self.criterion.get_criterion(), self.branching.value)
        valid = inputs.X_valid, inputs.y_valid
        if self.method.value == "pre":
            estimator = inputs.create_estimator(*settings)
            return ValidationPruningSteps(pre_prune(estimator, inputs.X, inputs.y, *valid))
        tree = build_tree(inputs.dataset, inputs.create_params(*settings))
        if self.method.value == "post":
            return ValidationPruningSteps(post_prune(tree, *valid))
        return WeakestLinkSteps(tree, inputs.scoring_sets["validation"])

    def _find_best_step(self) -> int | None:
        """Return the step that validation selects, once weakest-link pruning has finished."""
        if self._is_done and self.method.value == "weakest":
            return find_best_index({"validation": self._steps.scores}, tie_index=-1)
        return None

    def _describe_status(self) -> str:
        if (best_step := self._find_best_step()) is not None:
            message = gettext("Only the root is left. The validation rows choose step {step}.")
            return message.format(step=best_step)
        return gettext("No node is left to try.") if self._is_done else self._steps.prompt

    def _render_evidence(self) -> str:
        if node := self.get_selected_node(self.tree):
            return inspector.render_title(node) + inspector.render_worked_solution(node)
        if self.step.value:
            return self._steps.render_explanation(self.step.value - 1)
        return render_paragraph(self._steps.description) + self._render_preview()

    def _render_preview(self) -> Markup:
        if self._is_done:
            return render_hint(gettext("No node is left to try."))
        return self._steps.render_preview(self.step.value)

    def _render_history(self) -> Markup:
        """Chart and list the steps so far. Later ones stay hidden, so they can be predicted."""
        steps, current = self._steps, self.step.value

        def format_score(step: int) -> tuple[str, str]:  # the caption and the number
            score = {"validation": steps.scores[step]}
            return tree_stats.format_scores(steps.unpruned, score).popitem()

        def create_row(step: int) -> list[object]:
            ids = steps.get_node_ids(step - 1) if step else []
            splits = join_items((str(steps.unpruned.node(id).split) for id in ids), max_count=1)
            decision = steps.format_decision(step - 1) if step else gettext("start")
            return [step, splits, decision, format_score(step)[1]]

        x_axis = Axis.from_range(0, self._step_count or 1, title=gettext("step"))
        x_axis = replace(x_axis, ticks=[tick for tick in x_axis.ticks if tick[0] % 1 == 0])
        low, high = np.floor([10 * steps.scores.min(), 10 * steps.scores.max() + 1]) / 10
        y_axis = Axis.from_range(low, min(high, 1), title=format_score(0)[0])
        done = np.arange(current + 1)
        series, best = {"": steps.scores[done]}, self._find_best_step()
        chart = charts.draw_curves(
            done, series, current, best, x_axis=x_axis, y_axis=y_axis, height=80
        )
        header = [gettext("step"), gettext("test"), gettext("decision"), gettext("validation")]
        rows = list(map(create_row, done[-MAX_LISTED_STEPS:].tolist()))
        return chart + render_table(header, rows, highlighted_index=len(rows) - 1)
