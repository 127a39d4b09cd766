"""The stability lab: how much three models change when their rows are resampled or rotated."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import ipywidgets
import numpy as np
import pandas as pd
from markupsafe import Markup

from dtviz._utils.arrays import BoolArray, has_variation
from dtviz.criteria import GINI, SQUARED_ERROR
from dtviz.data import Dataset
from dtviz.diagram import Picture, draw
from dtviz.i18n import gettext, ngettext
from dtviz.labs.base import BaseLab
from dtviz.labs.bootstrap import (
    ENSEMBLE,
    OBLIQUE_TREE,
    SINGLE_TREE,
    BootstrapModels,
    can_rotate,
    rotate_features,
)
from dtviz.labs.controls import CheckedSlider
from dtviz.labs.inputs import LabInputs, TableSource
from dtviz.labs.region_maps import RegionMaps
from dtviz.model import Tree
from dtviz.plots.view import select_top_features
from dtviz.rendering.formatting import format_decimal, format_significant
from dtviz.training import build_tree
from dtviz.widgets import ViewState, charts
from dtviz.widgets.controls import create_dropdown, create_group, label_values
from dtviz.widgets.markup import render_heading, render_hint, render_tag

MAX_DEPTH, MAX_TREE_COUNT, MAX_SAMPLE_SEED = 8, 50, 50
#: A longer legend takes the full width, above the maps.
MAX_CLASSES_UNDER_MAP = 6


class StabilityLab(BaseLab):
    """Resample or rotate two features, and see a tree, an oblique tree and an average change.

    Parameters
    ----------
    table : data frame or path, optional
        At most 400 of its rows are used. The default is "wine".
    target : hashable, optional
        The target column. The default is the last.
    features : pair of column names, optional
        The default is the two most important, numeric ones first.

    Attributes
    ----------
    sample : IntSlider
        0 is the table itself, and each other value is a fixed bootstrap sample.
    angle : IntSlider
        The rotation, in degrees counterclockwise.
    x, y : Dropdown
        The features on the axes.
    n_trees, depth : IntSlider

    Examples
    --------
    >>> lab = StabilityLab()
    >>> lab.angle.value = 45
    >>> lab.changes["One tree"] > lab.changes["Oblique tree"]
    True
    """

    def __init__(
        self,
        table: TableSource | None = None,
        target: Hashable | None = None,
        *,
        features: Sequence[Hashable] | None = None,
    ) -> None:
        self._inputs = inputs = LabInputs.from_table(table, target, "wine")
        criterion = SQUARED_ERROR if inputs.is_regression else GINI
        self._params = inputs.create_params(criterion, "binary")
        # Each change of a control refits the models, so a large table is subsampled.
        self._dataset = inputs.dataset.select_rows(charts.sample_rows(inputs.dataset))
        if features is None:
            is_default = table is None and target is None
            features = ["alcohol", "hue"] if is_default else self._choose_features()
        if isinstance(features, str) or len(features := list(features)) != 2:
            raise ValueError(
                gettext("This lab draws two features. Pass a table with two, or name two.")
            )
        self._fit_baseline(features, MAX_DEPTH, MAX_TREE_COUNT)
        options = label_values(self._dataset.schema.names)
        self.x, self.y = (
            create_dropdown(label, options, value=name, layout={"max_width": "190px"})
            for label, name in zip([gettext("X axis"), gettext("Y axis")], features, strict=True)
        )
        self.sample = CheckedSlider(
            gettext("Sample"), 0, MAX_SAMPLE_SEED, 0, tooltip=gettext("0 is the table itself")
        )
        self.angle = CheckedSlider(
            gettext("Rotate"), 0, 90, 0, step=5, tooltip=gettext("Degrees, counterclockwise")
        )
        self.n_trees = CheckedSlider(
            gettext("Trees"), 1, MAX_TREE_COUNT, 20, tooltip=gettext("How many are averaged")
        )
        self.depth = CheckedSlider(
            gettext("Depth"), 1, MAX_DEPTH, 3, tooltip=gettext("The most splits on any path")
        )
        self.n_trees.layout.flex = self.depth.layout.flex = "1 1 150px"
        self._shifts_by_sample: dict[int, dict[str, float]] = {}
        self._full_models = self._full_baseline
        self._update_models()
        slider_row = create_group(self.sample, self.angle, name="row")
        super().__init__([slider_row, self.x, self.y, self.n_trees, self.depth])

    @property
    def tree(self) -> Tree:
        """The CART tree of the selected sample and angle."""
        return self._models.trees[SINGLE_TREE]

    @property
    def oblique(self) -> Tree | None:
        """The oblique tree, or None unless there are classes and two numeric features."""
        return self._models.trees.get(OBLIQUE_TREE)

    @property
    def predictions(self) -> pd.DataFrame:
        """Each row's prediction, with a column for each model."""
        encoded = self._models.predictions
        columns = {name: self.tree.decode_predictions(encoded[name]) for name in encoded}
        return pd.DataFrame(columns, self._models.dataset.index)

    @property
    def changes(self) -> dict[str, float]:
        """The fraction of each model's predictions that differ from those at sample and angle 0."""
        return {name: float(self._find_changed_rows(name).mean()) for name in self._models.trees}

    @property
    def shifts(self) -> dict[str, float]:
        """Each model's mean distance from its probabilities or numbers at sample and angle 0.

        The keys are "One tree", "Oblique tree" and "Average of trees".
        """
        scale = 0.5 if self.tree.classes else 1  # what one class loses, another gains
        return {
            name: scale * float(abs(outputs - self._baseline.outputs[name]).sum(axis=1).mean())
            for name, outputs in self._models.outputs.items()
        }

    @property
    def picture(self) -> Picture:
        return draw(self.tree, folded=())

    def handle_change(self, control: ipywidgets.Widget) -> None:
        names, size = self._unrotated.schema.names, (self.depth.value, self.n_trees.value)
        if control in (self.x, self.y):
            is_swap = self.x.value == self.y.value
            self._fit_baseline(names[::-1] if is_swap else [self.x.value, self.y.value], *size)
            with self.sample.hold_trait_notifications(), self.angle.hold_trait_notifications():
                self.sample.value = self.angle.value = 0
        elif control in (self.depth, self.n_trees) and not self._full_baseline.can_truncate(*size):
            self._fit_baseline(names, MAX_DEPTH, MAX_TREE_COUNT)
        if control is not self.sample:
            self._shifts_by_sample.clear()
        self._update_models(control)

    def update_controls(self) -> None:
        self.x.value, self.y.value = self._unrotated.schema.names
        super().update_controls()
        self.angle.disabled = not can_rotate(self._unrotated)

    def render_view(self) -> ViewState:
        shifts, maps = self.shifts, RegionMaps(self._models, self._degrees)
        if self.sample.value:
            self._shifts_by_sample[self.sample.value] = shifts
        pages = [self._render_model(name, shift, maps) for name, shift in shifts.items()]
        legends = [render_hint(maps.render_legend())]
        if len(self.tree.classes) <= MAX_CLASSES_UNDER_MAP:
            pages[-1] += legends.pop()
        notes = [*self._describe_settings(), charts.describe_outliers(maps.view)]
        notes += [*self._describe_limits(), *self._inputs.notes]
        return ViewState(pages, notes=list(filter(None, notes)), charts=legends)

    @property
    def _unrotated(self) -> Dataset:
        """The two selected features, in the rows that have both."""
        return self._full_baseline.dataset

    @property
    def _degrees(self) -> int:
        return int(self.angle.value) if can_rotate(self._unrotated) else 0

    def _choose_features(self) -> list[Hashable]:
        """Rank the features by having two values, then by being numeric, then by importance."""
        dataset = self._dataset
        importances = build_tree(dataset, replace(self._params, max_depth=4)).importances
        is_number = np.array([column.feature_type == "number" for column in dataset.schema.columns])
        priorities = 4 * has_variation(dataset.values) + 2 * is_number + importances
        return select_top_features(dataset, priorities)

    def _fit_baseline(self, features: Sequence[Hashable], depth: int, tree_count: int) -> None:
        """Fit the models of sample 0 and angle 0. Smaller sizes are truncations of them."""
        dataset = _select_features(self._dataset, *features)
        self._full_baseline = BootstrapModels.fit(dataset, self._params, 0, depth, tree_count)

    def _update_models(self, control: ipywidgets.Widget | None = None) -> None:
        """Set `_baseline` and `_models`, and refit only what the changed `control` requires."""
        depth, tree_count, seed = self.depth.value, self.n_trees.value, self.sample.value
        self._baseline = self._full_baseline.truncate_trees(depth, tree_count)
        if not (seed or self._degrees):
            self._models = self._baseline
            return
        can_truncate = self._full_models.can_truncate(depth, tree_count)
        if control is self.n_trees and not can_truncate:
            self._full_models = self._models.fit_ensemble(seed, tree_count)
        elif control not in (self.depth, self.n_trees) or not can_truncate:
            # After one change of depth, more are likely, and they then need no refit.
            full_depth = MAX_DEPTH if control is self.depth else depth
            dataset = rotate_features(self._unrotated, self._degrees)
            self._full_models = BootstrapModels.fit(
                dataset, self._params, seed, full_depth, tree_count
            )
        self._models = self._full_models.truncate_trees(depth, tree_count)

    def _find_changed_rows(self, name: str) -> BoolArray:
        return self._models.predictions[name] != self._baseline.predictions[name]

    def _format_shift(self, shift: float) -> str:
        return format_decimal(shift) if self.tree.classes else format_significant(shift, 3)

    def _render_model(self, name: str, shift: float, maps: RegionMaps) -> Markup:
        """Return one model's title, shift, map and details."""
        is_changed, details = self._find_changed_rows(name) & bool(self.tree.classes), []
        if self.tree.classes:
            shift_message = gettext("Probabilities moved by {shift}")
            message = gettext("{count} of {total} predictions changed (ringed).")
            details.append(message.format(count=is_changed.sum(), total=len(is_changed)))
        else:
            shift_message = gettext("Predictions moved by {shift}")
        if (count := len(self._shifts_by_sample)) > 1:
            mean = float(np.mean([shifts[name] for shifts in self._shifts_by_sample.values()]))
            message = gettext("Mean move over {count} samples: {shift}.")
            details.append(message.format(count=count, shift=self._format_shift(mean)))
        if name == ENSEMBLE:
            count = self.n_trees.value
            title = ngettext("Average of {count} tree", "Average of {count} trees", count)
            title = title.format(count=count)
        else:
            title = gettext(name)
            if split := self._models.trees[name].root.split:
                details.append(gettext("Root: {split}").format(split=split))
        number = render_tag("b", self._format_shift(shift), style="font-size:17px")
        return (
            render_heading(title)
            + render_tag(
                "div", Markup.escape(shift_message).format(shift=number), class_="dtv-shift"
            )
            + maps.draw_model(name, is_changed)
            + render_hint(*(render_tag("span", line, style="display:block") for line in details))
        )

    def _describe_settings(self) -> list[str]:
        if self.sample.value or self._degrees:
            notes = [
                gettext("A move is the mean over the rows, measured from Sample 0 and Rotate 0.")
            ]
            if self.sample.value:
                notes.append(gettext("Hollow dots are rows that are not in this sample."))
            return notes
        if can_rotate(self._unrotated):
            prompt = gettext("Move Sample to resample the rows, or Rotate to turn them.")
        else:
            prompt = gettext("Move Sample to resample the rows.")
        return [prompt, gettext("Which model moves least?")]

    def _describe_limits(self) -> list[str]:
        """Name the rows and models that are excluded."""
        notes = []
        if len(self._dataset) < len(self._inputs.y):
            message = gettext("A random {count} of the {total:,} rows are used.")
            notes.append(message.format(count=len(self._dataset), total=len(self._inputs.y)))
        if count := len(self._dataset) - len(self._unrotated):
            message = ngettext(
                "Left out {count} row with a missing value.",
                "Left out {count} rows with a missing value.",
                count,
            )
            notes.append(message.format(count=count))
        if not can_rotate(self._unrotated):
            notes.append(gettext("Rotation and oblique trees need two numeric features."))
        elif not self.tree.classes:
            notes.append(gettext("Oblique trees predict only classes."))
        return notes


def _select_features(dataset: Dataset, x_name: Hashable, y_name: Hashable) -> Dataset:
    """Return two columns of `dataset`, in the rows that have a value in both."""
    indices = [dataset.schema.get_index(x_name), dataset.schema.get_index(y_name)]
    if x_name == y_name:
        message = gettext("features names {name!r} twice. Choose two different columns.")
        raise ValueError(message.format(name=x_name))
    columns, values = tuple(dataset.schema.columns[i] for i in indices), dataset.values[indices]
    for column, varies in zip(columns, has_variation(values), strict=True):
        if not varies:
            message = gettext("{name!r} has too few values to draw. Choose another column.")
            raise ValueError(message.format(name=column.name))
    rows = np.flatnonzero(~np.isnan(values).any(axis=0))
    if not (len(rows) and has_variation(values[:, rows]).all()):
        message = gettext("Too few rows have both {x!r} and {y!r}. Choose another column.")
        raise ValueError(message.format(x=x_name, y=y_name))
    return dataset.replace_columns(columns, values).select_rows(rows)
