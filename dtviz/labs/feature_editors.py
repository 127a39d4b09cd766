"""The follow lab's controls: one for each tested feature, holding a value or None."""

from typing import Any

import ipywidgets
import numpy as np

from dtviz._utils.arrays import FloatArray
from dtviz.i18n import gettext
from dtviz.model import Tree, routing
from dtviz.rendering.formatting import format_significant, format_value
from dtviz.widgets import controls

_QUANTILE_COUNT = _MAX_THRESHOLDS = 21
_MISSING = object()  # to ipywidgets, None means that nothing is selected


class CategoryEditor:
    """A dropdown whose last option is the missing value."""

    def __init__(self, tree: Tree, feature_index: int) -> None:
        self.column = tree.schema.columns[feature_index]
        self.widget = controls.create_dropdown(format_value(self.column.name), [])

    def get_value(self, changed_control: ipywidgets.Widget) -> Any:
        return None if self.widget.value is _MISSING else self.widget.value

    def set_value(self, value: Any) -> None:
        unseen = [] if value is None or value in self.column.category_codes else [value]
        options = controls.label_values([*self.column.categories, *unseen])
        options.append((gettext("(missing)"), _MISSING))
        controls.set_options(self.widget, options, _MISSING if value is None else value)


class NumberEditor:
    """A slider with values on both sides of the thresholds, and a checkbox for a missing value."""

    def __init__(self, tree: Tree, feature_index: int) -> None:
        self.column = tree.schema.columns[feature_index]
        self._encoded_values = set(_choose_slider_values(tree, feature_index).tolist())
        self.slider = controls.create_selection_slider(
            format_value(self.column.name), self._create_options(self._encoded_values)
        )
        self.checkbox = ipywidgets.Checkbox(description=gettext("missing"), indent=False)
        self.widget = controls.create_group(self.slider, self.checkbox)
        self.widget.layout = {"flex": "1 1 340px", "flex_flow": "row nowrap"}

    def get_value(self, changed_control: ipywidgets.Widget) -> Any:
        is_missing = changed_control is self.checkbox and self.checkbox.value
        return None if is_missing else self.slider.value

    def set_value(self, value: Any) -> None:
        self.checkbox.value = value is None
        if value is None:
            return
        if any(value == option for _, option in self.slider.options):
            self.slider.value = value
        else:
            encoded = self.column.encode_value(value)
            options = self._create_options({*self._encoded_values, encoded})
            controls.set_options(self.slider, options, self.column.decode_value(encoded))

    def _create_options(self, encoded_values: set[float]) -> list[tuple[str, Any]]:
        values = map(self.column.decode_value, sorted(encoded_values))
        if self.column.feature_type == "number":
            return [(format_significant(value, 7), value) for value in values]
        return controls.label_values(values)


def create_editor(tree: Tree, feature_index: int) -> CategoryEditor | NumberEditor:
    is_categorical = tree.schema.columns[feature_index].is_categorical
    return (CategoryEditor if is_categorical else NumberEditor)(tree, feature_index)


def _choose_slider_values(tree: Tree, feature_index: int) -> FloatArray:
    """Return the training values at some quantiles and next to the thresholds, encoded."""
    splits = tree.splits.select_records(tree.internal_ids)
    is_tested = (splits.split_type == routing.THRESHOLD) & (splits.feature_index == feature_index)
    thresholds = splits.threshold[is_tested]
    # Without rows, the thresholds give the range. A linear split gives none, so it needs rows.
    if tree.training_data is None and routing.LINEAR not in splits.split_type:
        low, high = thresholds.min(), thresholds.max()
        step = max(splits.margin[is_tested].max(), (high - low) / len(thresholds)) or 1
        return np.array([low - step, *thresholds, high + step])
    values = np.unique(tree.table.values[feature_index])
    values = values[~np.isnan(values)]
    above = values.searchsorted(thresholds[:_MAX_THRESHOLDS], side="right")
    quantiles = np.linspace(0, len(values) - 1, _QUANTILE_COUNT).round().astype(int)
    return values.take([*quantiles, *above, *above - 1], mode="clip")
