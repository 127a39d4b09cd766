"""Key press latency, against other tools: python -m tests.benchmarks.explorer [TABLE]

The other tools need Graphviz's `dot` on PATH, and one needs dtreeviz. A tool with a missing
dependency is skipped. Each round has new widgets and new trees, so no result is cached.
"""

import importlib.util
import shutil
import sys
from collections import defaultdict
from statistics import median

from tests.benchmarks.key_press import (
    find_slider,
    measure_key_presses,
    print_table,
    run_cell,
    summarize_times,
)
from tests.browser.harness import JupyterLab

IMPORTS = """
import logging, warnings, anywidget, graphviz, ipywidgets, pandas as pd, traitlets, dtviz
from sklearn.datasets import make_classification
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier, export_graphviz
warnings.simplefilter("ignore"); logging.disable(logging.WARNING)
"""
# Each round shuffles the rows, for other trees. Every tool fits 70% of them.
SPLIT = """
table = table.sample(frac=1, random_state=0)
X, _, y, _ = train_test_split(table.iloc[:, :-1], table.iloc[:, -1], test_size=0.3, random_state=0)
y, labels = pd.factorize(y, sort=True)
classes = [str(label) for label in labels]
"""
TABLES = {
    "breast cancer": 'table = dtviz.datasets.load("breast_cancer")',
    "100,000 × 20": (
        "X, y = make_classification(100_000, 20, n_informative=10, random_state=1)\n"
        'table = pd.DataFrame(X).add_prefix("x").assign(y=y)'
    ),
}
INTERACT = """
@ipywidgets.interact(Depth=ipywidgets.IntSlider(1, 1, 9))
def show(Depth):
    model = DecisionTreeClassifier(max_depth=Depth, random_state=0).fit(X, y)
    display({})
"""
GRAPHVIZ = "`@interact` + scikit-learn + `export_graphviz`"
DTREEVIZ = "`@interact` + scikit-learn + dtreeviz"
DEPTH, ALPHA, FLOOR = "explorer, depth", "explorer, α", "a ready-made picture (the floor)"
CELLS = {
    DEPTH: 'dtviz.explore(table, criterion="gini", depth=1)',
    ALPHA: 'dtviz.explore(table, criterion="gini", depth=5)',
    GRAPHVIZ: INTERACT.format(
        "graphviz.Source(export_graphviz(model, feature_names=X.columns, class_names=classes, "
        "filled=True))"
    ),
    DTREEVIZ: "import dtreeviz\n"
    + INTERACT.format(
        "dtreeviz.model(model, X, y, feature_names=list(X), class_names=classes).view()"
    ),
    FLOOR: """
class Ready(anywidget.AnyWidget):
    _esm = '''export default { render({ model, el }) { el.className = "dtv-main";
      el.innerHTML = "."; model.on("change:svg", () => { el.innerHTML = model.get("svg") }) } }'''
    svg = traitlets.Unicode().tag(sync=True)
ready, depth = Ready(), ipywidgets.IntSlider(1, 1, 8, description="Depth")
depth.observe(lambda change: setattr(ready, "svg", f"<svg><text y='20'>{change.new}</text></svg>"), "value")
ipywidgets.VBox([depth, ready])
""",  # noqa: E501
}
#: The number of rounds, by table and variant.
ROUND_COUNTS = {
    "breast cancer": {DEPTH: 5, ALPHA: 3, GRAPHVIZ: 5, DTREEVIZ: 1, FLOOR: 3},
    "100,000 × 20": {DEPTH: 2, ALPHA: 1, GRAPHVIZ: 1},
}
#: The number of key presses in a round. Each raises the depth, from 1.
KEY_PRESS_COUNTS = {"breast cancer": 4, "100,000 × 20": 8}


def is_installed(variant):
    needs_dot = variant in (GRAPHVIZ, DTREEVIZ)
    has_package = variant != DTREEVIZ or importlib.util.find_spec("dtreeviz")
    return has_package and (shutil.which("dot") or not needs_dot)


def measure_latencies(lab, table):
    """Return each variant's times. Rounds are interleaved, so system load affects all equally."""
    variants = list(filter(is_installed, ROUND_COUNTS[table]))
    times, keys = defaultdict(list), ["ArrowRight"] * KEY_PRESS_COUNTS[table]
    with lab.open([CELLS[variant] for variant in variants]) as notebook:
        notebook.execute(IMPORTS + TABLES[table])
        for round_index in range(max(ROUND_COUNTS[table].values())):
            notebook.execute(SPLIT)
            for cell, variant in enumerate(variants):
                if round_index < ROUND_COUNTS[table][variant]:
                    run_cell(notebook, cell)
                    handle = find_slider(notebook, cell, "α" if variant == ALPHA else "Depth")
                    times[variant] += measure_key_presses(notebook, cell, handle, keys)
                    notebook.run_command("notebook:clear-all-cell-outputs")
    return times


def main():
    rows = []
    with JupyterLab() as lab:
        for table in TABLES:
            if all(word in table for word in sys.argv[1:]):
                times = measure_latencies(lab, table)
                depth_median = median(times[DEPTH])
                for variant, variant_times in times.items():
                    rows.append(
                        [
                            table,
                            variant,
                            *summarize_times(variant_times),
                            f"{median(variant_times) / depth_median:.1f}×",
                        ]
                    )
    print_table(["table", "recipe", "median ms", "slowest ms", "time ÷ explorer's depth"], rows)


if __name__ == "__main__":
    main()
