"""J48 beside Weka, the oblique tree beside axis-parallel ones, and the plots beside scikit-learn's.

python -m tests.benchmarks.variants [j48] [oblique] [plots]

Weka's column needs Java and `apt install weka`. Its clock runs inside a warm JVM, around
buildClassifier alone; dtviz's includes reading the DataFrame.
"""

import io
import sys
import time
from contextlib import nullcontext

import matplotlib
import numpy as np
import pandas as pd
from contourpy import contour_generator
from matplotlib.figure import Figure
from sklearn.datasets import make_moons
from sklearn.ensemble import RandomForestClassifier
from sklearn.inspection import DecisionBoundaryDisplay
from sklearn.model_selection import StratifiedKFold, cross_val_score, validation_curve
from sklearn.tree import DecisionTreeClassifier

import dtviz
from dtviz import plots
from dtviz.plots import geometry
from tests.benchmarks.learner import (
    make_continuous,
    make_few_valued,
    make_incomplete,
    make_text,
    to_named_frame,
)
from tests.helpers import load_xy
from tests.variants import weka


def find_min_seconds(function, budget=0.7):
    """Return the fewest seconds that `function` reports, in as many calls as fit in `budget`."""
    times, start = [function()], time.perf_counter()
    while time.perf_counter() - start < budget:
        times.append(function())
    return min(times)


def measure_milliseconds(function):
    def time_call():
        start = time.perf_counter()
        function()
        return time.perf_counter() - start

    return 1000 * find_min_seconds(time_call)


def print_header(*names):
    print("\n|", " | ".join(names), "|\n|" + "---|" * len(names))


def make_moons_xy(row_count):
    X, y = make_moons(row_count, noise=0.3, random_state=row_count)
    return to_named_frame(X), y


def print_j48_table():
    cases = {name: load_xy(name) for name in ("iris", "penguins", "breast_cancer")}
    for row_count in (1000, 10_000, 30_000):
        cases[f"{row_count:,} × 20, continuous"] = make_continuous(row_count)
    cases["10,000 × 20, few-valued"] = make_few_valued(10_000)
    cases["10,000 × 20, text"] = make_text(10_000)
    cases["10,000 × 20, with missing values"] = make_incomplete(10_000)
    print_header("J48 fit", "nodes", "dtviz, ms", "Weka, ms", "speed-up")
    with weka.run_weka() if weka.IS_INSTALLED else nullcontext() as fit:
        for name, (X, y) in cases.items():
            print_j48_row(name, X, pd.Series(y, X.index, "category"), fit)


def print_j48_row(name, X, y, weka_fit):
    X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category"))
    model = dtviz.J48Classifier()
    milliseconds, comparison = measure_milliseconds(lambda: model.fit(X, y)), "not installed | "
    if weka_fit:
        reference_milliseconds = 1000 * find_min_seconds(lambda: weka_fit(X, y)[0], budget=1.5)
        comparison = f"{reference_milliseconds:,.1f} | {reference_milliseconds / milliseconds:.2f}×"
    print(f"| {name} | {model.tree_.n_nodes:,} | {milliseconds:,.1f} | {comparison} |", flush=True)


def print_oblique_table():
    cases = {name: load_xy(name) for name in ("iris", "wine", "breast_cancer")}
    cases |= {
        "300 moons": make_moons_xy(300),
        "1,000 moons": make_moons_xy(1000),
        "3,000 × 20": make_continuous(3000),
    }
    print_header(
        "oblique fit", "ms", "leaves", "CART's leaves", "5-fold accuracy", "CART's accuracy"
    )
    for name, (X, y) in cases.items():
        print_oblique_row(name, X, y)


def print_oblique_row(name, X, y):
    models = dtviz.ObliqueClassifier(), DecisionTreeClassifier(random_state=0)
    folds = StratifiedKFold(shuffle=True, random_state=0)
    leaf_counts = [str(model.fit(X, y).get_n_leaves()) for model in models]
    scores = [f"{cross_val_score(model, X, y, cv=folds).mean():.3f}" for model in models]
    print(
        f"| {name} | {measure_milliseconds(lambda: models[0].fit(X, y)):,.1f} |",
        " | ".join(leaf_counts + scores),
        "|",
    )


def render_svg(draw):
    figure = Figure(layout="constrained")
    draw(figure.add_subplot())
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(io.StringIO(), format="svg")


def plot_reference_regions(model, X, y):
    def draw(ax):
        DecisionBoundaryDisplay.from_estimator(model, X, grid_resolution=200, ax=ax)
        ax.legend(*ax.scatter(*X.to_numpy().T, c=y).legend_elements())

    render_svg(draw)


def plot_reference_alpha_curve(X, y, train_count):
    model, folds = (
        DecisionTreeClassifier(),
        [(np.arange(train_count), np.arange(train_count, len(X)))],
    )
    alphas = model.cost_complexity_pruning_path(X[:train_count], y[:train_count]).ccp_alphas
    scores = validation_curve(model, X, y, param_name="ccp_alpha", param_range=alphas, cv=folds)
    render_svg(lambda ax: ax.legend(ax.plot(alphas, scores[0], alphas, scores[1]), ["a", "b"]))


def list_region_tasks(row_count):
    X, y = make_moons_xy(row_count)
    model = dtviz.CARTClassifier(max_depth=8).fit(X, y)
    reference = DecisionTreeClassifier(max_depth=8).fit(X, y)
    view = geometry.View.of(model.tree_.table)
    grid_points = to_named_frame(geometry.grid(view, 200).T)
    return {
        f"regions of a tree, {row_count:,} rows, to SVG": (
            lambda: plots.regions(model).svg,
            lambda: plot_reference_regions(reference, X, y),
        ),
        f"its {model.get_n_leaves()} leaves' shapes alone, against tracing a 200 × 200 grid": (
            lambda: geometry.regions(model.tree_, view),
            lambda: contour_generator(z=reference.predict(grid_points).reshape(200, 200)).filled(
                0.5, 1
            ),
        ),
    }


def print_plot_table():
    (X, y), (X_large, y_large) = make_moons_xy(300), make_continuous(1500)
    forest = RandomForestClassifier(random_state=0).fit(X, y)
    tasks = list_region_tasks(300) | list_region_tasks(20_000)
    tasks["regions of a forest, 300 rows, to SVG"] = (
        lambda: plots.regions(forest, X, y).svg,
        lambda: plot_reference_regions(forest, X, y),
    )
    tasks["accuracy against α, 1,000 rows, fit included, to SVG"] = (
        lambda: (
            plots.alpha_curve(
                dtviz.CARTClassifier().fit(X_large[:1000], y_large[:1000]),
                X_large[1000:],
                y_large[1000:],
            ).svg
        ),
        lambda: plot_reference_alpha_curve(X_large, y_large, 1000),
    )
    print_header("plot", "dtviz, ms", "scikit-learn, ms", "speed-up")
    for name, pair in tasks.items():
        milliseconds, reference_milliseconds = map(measure_milliseconds, pair)
        times = f"{milliseconds:,.1f} | {reference_milliseconds:,.1f}"
        print(f"| {name} | {times} | {reference_milliseconds / milliseconds:.2f}× |", flush=True)


if __name__ == "__main__":
    benchmarks = {"j48": print_j48_table, "oblique": print_oblique_table, "plots": print_plot_table}
    for name in sys.argv[1:] or benchmarks:
        benchmarks[name]()
