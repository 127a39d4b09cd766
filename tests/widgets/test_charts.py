"""The line charts of the widgets."""

import re

from dtviz.widgets.charts import draw_curves


def test_labels_at_same_end_point_are_stacked_in_curve_order():
    series = {"error": [0, 0.25, 0], "entropy": [0, 0.81, 0], "gini": [0, 0.375, 0]}
    chart = draw_curves([0, 0.25, 1], series)
    labels = re.findall(r'dy="(-?\d+)"[^>]*>(error|entropy|gini)<', chart)
    top_to_bottom = [name for _, name in sorted(labels, key=lambda label: int(label[0]))]
    assert top_to_bottom == ["entropy", "gini", "error"]
