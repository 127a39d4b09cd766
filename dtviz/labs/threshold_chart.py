"""The threshold lab's chart: the rows above, and every threshold's score below."""

from dataclasses import replace

import numpy as np
from markupsafe import Markup

from dtviz.criteria import Criterion
from dtviz.data import Column
from dtviz.i18n import gettext
from dtviz.labs.strip_plot import PLOT_HEIGHT, draw_labeled_points
from dtviz.model import Tree
from dtviz.plots.geometry import View
from dtviz.rendering.formatting import format_value
from dtviz.rendering.text import measure_text
from dtviz.training.evaluation import ThresholdScan
from dtviz.widgets import Axis, charts
from dtviz.widgets.axes import ACCENT, TEXT, draw_chart, draw_line
from dtviz.widgets.markup import render_tag


class ThresholdChart:
    """The parts of the chart that do not depend on the selected threshold, computed once."""

    def __init__(self, scan: ThresholdScan, criterion: Criterion) -> None:
        self.thresholds, self.best_index = scan.thresholds, int(scan.is_best.argmax())
        self.scores = scan.gain if criterion.ranks_by_gain else scan.impurity_after

        # With the target as a second column, the rows are an ordinary scatter plot.
        dataset = scan.samples.dataset
        column, target = dataset.schema.columns[scan.feature_index], dataset.schema.target
        target_column = Column(1, "category" if target.classes else "number", target.classes)
        values = np.array([dataset.values[scan.feature_index], dataset.y], float)
        points = dataset.replace_columns((replace(column, name=0), target_column), values)
        view = View.of(points, [0, 1]).exclude_outliers()
        titles = [format_value(column.name), format_value(target.name)]
        self._x_axis, self._y_axis = charts.create_axes(view, titles)
        self._dots = draw_labeled_points(points, self._x_axis, self._y_axis)
        self.notes = [note] if (note := charts.describe_outliers(view)) else []
        if len(dataset) > charts.MAX_POINTS:
            message = gettext("{count} of the {total:,} rows are drawn, and the scores count all.")
            self.notes.append(message.format(count=charts.MAX_POINTS, total=len(dataset)))

        low, high = float(self.scores.min()), float(self.scores.max())
        if criterion.ranks_by_gain:
            low, title = min(low, 0), gettext("{score} of each cut (higher is better)")
        else:
            title = gettext("{score} of each cut (lower is better)")
        title = title.format(score=gettext(criterion.score_label))
        self._score_axis = Axis.from_range(low, high + ((high - low) / 10 or 1), title=title)

    def draw_threshold(self, index: int, stump: Tree) -> Markup:
        """Draw both plots, with threshold `index` marked. `stump` is the tree that tests it."""
        x_axis, y_axis, threshold = self._x_axis, self._y_axis, self.thresholds[index]
        ticks = [*y_axis.ticks, *self._score_axis.ticks]
        left_margin = 10 + round(max(measure_text(text, 12) for _, text in ticks))
        x = x_axis.to_x_percent(threshold)
        shapes = [f'<rect width="{x}%" height="100%" style="fill:{ACCENT};opacity:.08"/>']
        if not stump.classes:
            for leaf, (start, end) in zip(stump.leaves, [(0, x), (x, 100)], strict=True):
                y = y_axis.to_y_percent(leaf.prediction)
                shapes.append(draw_line(start, y, end, y, f"stroke:{TEXT};stroke-width:2.5"))
        shapes += [draw_line(x, 0, x, 100, f"stroke:{ACCENT};stroke-width:2"), self._dots]
        unlabeled_axis = Axis(x_axis.low, x_axis.high)
        rows = draw_chart("".join(shapes), unlabeled_axis, y_axis, PLOT_HEIGHT, left_margin)
        curve = charts.draw_curves(
            self.thresholds,
            {"": self.scores},
            threshold,
            self.thresholds[self.best_index],
            x_axis=x_axis,
            y_axis=self._score_axis,
            height=110,
            margins=(left_margin, 12),
        )
        return rows + render_tag("div", curve, style="padding-top:4px")
