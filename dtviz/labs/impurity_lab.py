"""The impurity lab: three impurities of one set of class counts."""

import itertools
from collections.abc import Hashable, Mapping
from typing import Any

import ipywidgets
import numpy as np
from markupsafe import Markup

from dtviz import explain
from dtviz._utils.arrays import FloatArray
from dtviz.criteria import ENTROPY, ERROR_RATE, GINI
from dtviz.i18n import gettext, gettext_noop, ngettext
from dtviz.labs.base import BaseLab
from dtviz.labs.class_counts import MAX_CLASS_COUNT, MAX_ROW_COUNT, parse_class_counts
from dtviz.labs.controls import CheckedSlider
from dtviz.labs.formatting import render_legend_item, render_stacked_bar
from dtviz.rendering.colors import PALETTE, get_class_colors
from dtviz.rendering.formatting import format_decimal, format_value
from dtviz.widgets import Axis, ViewState, charts
from dtviz.widgets.controls import create_group
from dtviz.widgets.markup import render_paragraph, render_tag

MAX_DOT_COUNT = 100


class ImpurityLab(BaseLab):
    """Set the class counts, and see entropy, Gini impurity and the error rate worked out.

    Parameters
    ----------
    counts : dict, value_counts() result, sequence of labels, data frame or path, optional
        The counts of 2 to 10 classes. A table's last column holds the labels. The default is 8
        good and 9 bad melons.

    Attributes
    ----------
    sliders : dict of IntSlider
        One for each class.

    Examples
    --------
    >>> lab = ImpurityLab({"yes": 3, "no": 1})
    >>> lab.sliders["no"].value = 3
    >>> lab.entropy, lab.gini
    (1.0, 0.5)
    """

    def __init__(self, counts: Any = None) -> None:
        counts = parse_class_counts({"good": 8, "bad": 9} if counts is None else counts)
        self.sliders = {label: _create_slider(label, counts) for label in counts}
        self._last_changed_class = next(iter(counts))
        colors = get_class_colors(counts)  # fixed here, so that adding a class changes none
        self._colors = colors + [color for color in PALETTE if color not in colors]
        self._slider_row = create_group(*self.sliders.values(), name="row")
        buttons = create_group(
            self.create_button(
                gettext("Even"),
                self.even,
                lambda: np.ptp(self._count_array) or not self._count_array.any(),
                gettext("Give every class the same count"),
            ),
            self.create_button(
                gettext("Pure"),
                self.pure,
                lambda: np.count_nonzero(self._count_array) != 1,
                gettext("Put every row in the largest class"),
            ),
            self.create_button(
                gettext("Double"),
                self.double,
                lambda: 0 < 2 * self._count_array.max() <= MAX_ROW_COUNT,
                gettext("Twice the rows, in the same proportions"),
            ),
            self.create_button(
                gettext("Add class"), self._add_class, lambda: len(self.sliders) < MAX_CLASS_COUNT
            ),
            self.create_button(
                gettext("Remove class"), self._remove_class, lambda: len(self.sliders) > 2
            ),
        )
        super().__init__([self._slider_row, buttons], panel="Entropy")

    @property
    def counts(self) -> dict[Hashable, int]:
        """Each class's row count. Assign a dict to change some classes, or to add some."""
        return {label: slider.value for label, slider in self.sliders.items()}

    @counts.setter
    def counts(self, counts: Mapping[Hashable, int]) -> None:
        counts = parse_class_counts(self.counts | dict(counts))
        with self.batch_update():
            last_changed_class = self._last_changed_class
            high = max(sum(counts.values()), *(slider.max for slider in self.sliders.values()))
            for label, count in counts.items():
                if label not in self.sliders:
                    self.sliders[label] = _create_slider(label, counts)
                    self.observe_controls(self.sliders[label])
                self.sliders[label].max, self.sliders[label].value = high, count
            self._last_changed_class = last_changed_class
            self._slider_row.children = list(self.sliders.values())

    @property
    def entropy(self) -> float:
        """The entropy of `counts`, in bits."""
        return float(ENTROPY.compute_impurity(self._count_array))

    @property
    def gini(self) -> float:
        """The Gini impurity of `counts`."""
        return float(GINI.compute_impurity(self._count_array))

    @property
    def error_rate(self) -> float:
        """The fraction of the rows that are not in the majority class."""
        return float(ERROR_RATE.compute_impurity(self._count_array))

    def even(self) -> None:
        """Give every class the mean count.

        Examples
        --------
        >>> lab = ImpurityLab({"yes": 3, "no": 1})
        >>> lab.even()
        >>> lab.counts
        {'yes': 2, 'no': 2}
        """
        self.counts = dict.fromkeys(self.sliders, self._mean_count)

    def pure(self) -> None:
        """Put every row in the largest class.

        Examples
        --------
        >>> lab = ImpurityLab({"yes": 3, "no": 1})
        >>> lab.pure()
        >>> lab.counts
        {'yes': 4, 'no': 0}
        """
        counts = self.counts
        majority = max(counts, key=counts.__getitem__)
        self.counts = dict.fromkeys(counts, 0) | {majority: sum(counts.values()) or 1}

    def double(self) -> None:
        """Double every count.

        Examples
        --------
        >>> lab = ImpurityLab({"yes": 3, "no": 1})
        >>> lab.double()
        >>> lab.counts
        {'yes': 6, 'no': 2}
        """
        self.counts = {label: 2 * count for label, count in self.counts.items()}

    def handle_change(self, control: ipywidgets.Widget) -> None:
        self._last_changed_class = list(self.sliders)[list(self.sliders.values()).index(control)]

    def render_view(self) -> ViewState:
        counts, count_array = self.counts, self._count_array
        if not (row_count := sum(counts.values())):
            return ViewState(notes=[gettext("There are no rows to measure. Add some.")])
        stats = {ngettext("row", "rows", row_count): f"{row_count:,}"}
        for criterion in (ENTROPY, GINI, ERROR_RATE):
            impurity = float(criterion.compute_impurity(count_array))
            stats[gettext(criterion.impurity_label)] = format_decimal(impurity)
        panels = {
            gettext_noop("Entropy"): lambda: explain.entropy(counts).html,
            gettext_noop("Gini"): lambda: explain.gini(counts).html,
            gettext_noop("Error"): lambda: explain.error_rate(counts).html,
        }
        if np.count_nonzero(count_array) == 1:
            note = gettext("Pure: one class has every row, so all three are 0.")
        elif np.ptp(count_array) == 0:
            note = gettext("Even: {count} classes cannot be more mixed than this.")
            note = note.format(count=len(counts))
        else:
            note = gettext("Move a slider. Where are the three highest, and where 0?")
        return ViewState([self._render_rows() + self._draw_curves()], stats, [note], panels=panels)

    @property
    def _count_array(self) -> FloatArray:
        return np.array(list(self.counts.values()), float)

    @property
    def _mean_count(self) -> int:
        return max(round(self._count_array.mean()), 1)

    def _add_class(self) -> None:
        numbers = itertools.count(len(self.sliders) + 1)
        labels = (gettext("class {number}").format(number=number) for number in numbers)
        label = next(label for label in labels if label not in self.sliders)
        self.counts = {label: self._mean_count}

    def _remove_class(self) -> None:
        _, slider = self.sliders.popitem()
        self._slider_row.children = list(self.sliders.values())
        for widget in (slider.layout, slider.style, slider):
            widget.close()

    def _render_rows(self) -> Markup:
        """Return a legend, and a dot for each row, or a bar if there are many."""
        counts, colors = self.counts, self._colors[: len(self.sliders)]
        labels = (f"{format_value(label)}: {count:,}" for label, count in counts.items())
        legend = render_paragraph(*map(render_legend_item, colors, labels, strict=True))
        if sum(counts.values()) > MAX_DOT_COUNT:
            rows = render_stacked_bar(list(counts.values()), colors, height=18)
        else:
            dots = (
                render_tag("span", "● " * count, style=f"color:{color}")
                for color, count in zip(colors, counts.values(), strict=True)
            )
            rows = render_tag("div", *dots, style="font-size:24px;line-height:15px")
        return render_tag("div", legend, rows, style="min-height:72px")

    def _draw_curves(self) -> Markup:
        """Plot the impurities against one class's proportion, with the others' ratios fixed."""
        counts, labels, index = self._count_array, list(self.sliders), 0
        title = gettext("p, the share of {label}")
        if len(labels) > 2:
            title = gettext("p, the share of {label} (the others keep their proportions)")
            if self._last_changed_class in labels:
                index = labels.index(self._last_changed_class)
        one_hot, current_p = np.eye(len(counts))[index], counts[index] / counts.sum()
        others = (counts if current_p < 1 else 1) * (1 - one_hot)
        p = np.unique([*np.linspace(0, 1, 101), current_p])
        proportions = np.outer(one_hot, p) + np.outer(others / others.sum(), 1 - p)
        series = {
            gettext(criterion.impurity_label): criterion.compute_impurity(proportions)
            for criterion in (ERROR_RATE, ENTROPY, GINI)
        }
        x_title = title.format(label=format_value(labels[index]))
        y_axis = Axis.from_range(0, float(np.log2(len(counts))), title=gettext("impurity"))
        return charts.draw_curves(p, series, current_p, x_axis=x_title, y_axis=y_axis, height=260)


def _create_slider(label: Hashable, counts: Mapping[Hashable, int]) -> CheckedSlider:
    high = max(20, sum(counts.values()))
    return CheckedSlider(format_value(label), 0, high, counts[label], limit=MAX_ROW_COUNT)
