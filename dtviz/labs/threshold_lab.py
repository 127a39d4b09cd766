"""The threshold lab: the score of every threshold of one feature."""

from collections.abc import Hashable
from typing import Any

import ipywidgets
import numpy as np
from markupsafe import Markup

from dtviz import explain
from dtviz._utils.arrays import has_variation
from dtviz.data import Dataset
from dtviz.diagram import Picture, draw
from dtviz.i18n import gettext, ngettext
from dtviz.labs import formatting
from dtviz.labs.base import BaseLab
from dtviz.labs.controls import CriterionDropdown
from dtviz.labs.grow_steps import get_stop_reason
from dtviz.labs.inputs import LabInputs, TableSource
from dtviz.labs.threshold_chart import ThresholdChart
from dtviz.model import Node, ThresholdSplit, Tree
from dtviz.model.split import split_on
from dtviz.rendering.choices import suggest_choice
from dtviz.rendering.colors import get_class_colors
from dtviz.rendering.formatting import format_row_count, format_value, format_weight, join_items
from dtviz.training import evaluate_split, scan_thresholds
from dtviz.widgets import ViewState, controls
from dtviz.widgets.markup import render_heading, render_hint, render_tag

#: A slider has about this many pixels, so further options could not be reached.
MAX_SLIDER_OPTIONS = 600


class ThresholdLab(BaseLab):
    """Move a threshold along a feature, and see both branches and the score of every threshold.

    Parameters
    ----------
    table : data frame or path, optional
        The default is "watermelon3a".
    target : hashable, optional
        The target column. The default is the last.
    column : hashable, optional
        A column of numbers, dates or ordered categories. The default is the first.
    criterion : str or function, optional
        As in the estimators, except "gain_ratio", which chooses its thresholds by gain.

    Attributes
    ----------
    column, criterion : Dropdown
    threshold : SelectionSlider

    Examples
    --------
    >>> lab = ThresholdLab(column="sugar")
    >>> lab.best()
    >>> lab.threshold.value, round(lab.gain, 3)
    (0.126, 0.349)
    """

    def __init__(
        self,
        table: TableSource | None = None,
        target: Hashable | None = None,
        *,
        column: Hashable | None = None,
        criterion: Any = None,
    ) -> None:
        self._inputs = inputs = LabInputs.from_table(table, target, "watermelon3a")
        names = _list_ordered_features(inputs.dataset)
        if (column := names[0] if column is None else column) not in names:
            message = gettext("{name!r} is not an ordered column with two values or more. {hint}")
            raise ValueError(message.format(name=column, hint=suggest_choice(column, names)))
        options = controls.label_values(names)
        self.column = controls.create_dropdown(gettext("Column"), options, value=column)
        self.criterion = CriterionDropdown(criterion, inputs.is_regression, allow_gain_ratio=False)
        self._index = 0  # of the selected threshold in `_scan`
        self._scan_column()
        options = list(self._options.values())
        self.threshold = controls.create_selection_slider(gettext("Threshold"), options)
        button = self.create_button(
            gettext("Best cut"),
            self.best,
            lambda: self._index != self._chart.best_index,
            gettext("The threshold that the algorithm chooses"),
        )
        slider_row = controls.create_group(self.threshold, button, name="row")
        super().__init__([self.column, self.criterion, slider_row], panel="Working")

    @property
    def tree(self) -> Tree:
        """The tree whose only split is the selected threshold."""
        return self._root.tree.split_leaf(0, self._scan.get_split(self._index))

    @property
    def gain(self) -> float:
        """The gain of the selected threshold under the selected criterion."""
        split = self._scan.get_split(self._index)
        return evaluate_split(self._scan.samples, split, self.criterion.get_criterion()).gain

    @property
    def picture(self) -> Picture:
        return draw(self.tree)

    def best(self) -> None:
        """Select the threshold that the algorithm chooses.

        Examples
        --------
        >>> lab = ThresholdLab()
        >>> lab.best()
        >>> lab.threshold.value
        0.3815
        """
        self._index = self._chart.best_index
        self.refresh_view()

    def cut_at(self, value: Any) -> None:
        """Select the midpoint that partitions the rows as `column ≤ value` does.

        Parameters
        ----------
        value : number, date or ordered category
            A value that leaves a branch empty raises ValueError.

        Examples
        --------
        >>> lab = ThresholdLab()
        >>> lab.cut_at(0.41)
        >>> lab.threshold.value
        0.42
        """
        split, values = split_on(self._inputs.dataset, self.column.value, value), self._scan.values
        assert isinstance(split, ThresholdSplit)
        if not values[0] <= split.threshold < values[-1]:
            message = gettext(
                "A threshold of {value} leaves one branch empty. "
                "Pass a value that is at least {low} and less than {high}."
            )
            low, high = (format_value(split.column.decode_value(x)) for x in values[[0, -1]])
            raise ValueError(message.format(value=format_value(value), low=low, high=high))
        self._index = int(values.searchsorted(split.threshold, side="right")) - 1
        self.refresh_view()

    def handle_change(self, control: ipywidgets.Widget) -> None:
        if control is self.threshold:
            self._index = sorted(self._options)[control.index]
        else:
            self._scan_column()
            self._index = 0 if control is self.column else self._index

    def update_controls(self) -> None:
        _, value = self._options[self._index] = self._create_option(self._index)
        options = [self._options[index] for index in sorted(self._options)]
        controls.set_options(self.threshold, options, value)
        super().update_controls()

    def render_view(self) -> ViewState:
        chart, tree, criterion = self._chart, self.tree, self.criterion.get_criterion()
        score, best_score = (
            formatting.format_score(chart.scores[index], criterion)
            for index in (self._index, chart.best_index)
        )
        stats = {
            gettext("threshold"): self._scan.get_split(self._index).threshold_text,
            gettext(criterion.score_label): score,
            formatting.format_best_score_label(criterion): best_score,
        }
        branches = map(_render_branch, tree.leaves)
        page = render_tag("div", *branches, style="display:flex;gap:18px")
        page += chart.draw_threshold(self._index, tree)
        notes = [*self._describe_threshold(), *chart.notes, *self._inputs.notes]
        panels = {"Working": lambda: explain.split(tree.root).html}
        return ViewState([page], stats, notes, panels=panels)

    def _scan_column(self) -> None:
        """Score the selected column's thresholds, and choose the slider's options among them."""
        dataset, criterion = self._inputs.dataset, self.criterion.get_criterion()
        params = self._inputs.create_params(criterion, "binary")
        self._root = Tree.create_root(dataset, params).root
        feature_index = dataset.schema.get_index(self.column.value)
        self._scan = scan = scan_thresholds(self._root.samples, feature_index, params)
        self._chart = ThresholdChart(scan, criterion)
        spaced = np.linspace(0, len(scan) - 1, min(len(scan), MAX_SLIDER_OPTIONS)).round()
        indices = sorted({*spaced.astype(int).tolist(), self._chart.best_index})
        self._options = {index: self._create_option(index) for index in indices}

    def _create_option(self, index: int) -> tuple[str, Any]:
        """Return the slider's label and value for a threshold."""
        split = self._scan.get_split(index)
        # An ordered category's threshold is half a code above the last category on its left.
        encoded = split.threshold - 0.5 if split.column.is_categorical else split.shown
        return split.threshold_text, split.column.decode_value(encoded)

    def _describe_threshold(self) -> list[str]:
        scan, index, params = self._scan, self._index, self._root.tree.params
        tie_count, column = int(scan.is_best.sum()), scan.samples.get_column(scan.feature_index)
        if self._root.stop or get_stop_reason(scan.samples, scan.gain.max(), params):
            rating = gettext("No cut lowers the {impurity}, so the algorithm makes none.")
        elif not scan.is_best[index]:
            rating = gettext("Slide it to find a better one.")
        elif tie_count > 1:
            rating = gettext(
                "It is one of {count:,} that tie for best; the algorithm takes the first."
            )
        else:
            rating = gettext("It is the best.")
        labels = self._inputs.dataset.index
        left, right = (
            join_items(map(format_value, labels[column == value]), max_count=3)
            for value in scan.values[index : index + 2]
        )
        position = gettext("This is cut {number:,} of {total:,}.")
        neighbors = gettext("Nearest rows: {left} on the left; {right} on the right.")
        notes = [
            position.format(number=index + 1, total=len(scan)),
            rating.format(impurity=gettext(params.criterion.impurity_label), count=tie_count),
            neighbors.format(left=left, right=right),
        ]
        if missing_count := int(np.isnan(column).sum()):
            message = ngettext(
                "Both sides share {count:,} row with a missing value, which the score leaves out.",
                "Both sides share {count:,} rows with a missing value, which the score leaves out.",
                missing_count,
            )
            notes.append(message.format(count=missing_count))
        return notes


def _list_ordered_features(dataset: Dataset) -> list[Hashable]:
    """Return the names of the columns that have a threshold."""
    pairs = zip(dataset.schema.columns, has_variation(dataset.values), strict=True)
    names = [c.name for c, varies in pairs if varies and (c.is_ordered or not c.is_categorical)]
    if not names:
        raise ValueError(
            gettext(
                "A threshold needs two or more numbers, dates or ordered categories in a column. "
                "This table has none. To split on categories, use dtviz.labs.grow(table)."
            )
        )
    return names


def _render_branch(leaf: Node) -> Markup:
    """Return a branch's condition, its class counts or mean, and its impurity."""
    criterion, counts = leaf.tree.params.criterion, leaf.counts
    row_count = render_tag("small", f"({format_row_count(leaf.n_rows)})")
    value = formatting.format_score(leaf.impurity, criterion)
    impurity = f"{gettext(criterion.impurity_label)} {value}"
    if counts:
        colors = get_class_colors(counts)
        legend = (
            formatting.render_legend_item(color, f"{format_value(label)} {format_weight(count)}")
            for color, (label, count) in zip(colors, counts.items(), strict=True)
            if count or len(counts) < 4
        )
        details = formatting.render_stacked_bar(list(counts.values()), colors)
        details += render_hint(*legend, Markup("<br>"), impurity)
    else:
        mean = gettext("mean {value}").format(value=leaf.prediction_text)
        details = render_hint(join_items([mean, impurity]))
    heading = render_heading(leaf.condition, " ", row_count)
    return render_tag("div", heading, details, style="flex:1;min-width:0")
