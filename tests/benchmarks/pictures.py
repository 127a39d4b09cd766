"""How long a picture takes, beside dtreeviz and scikit-learn's `export_graphviz`.

python -m tests.benchmarks.pictures          needs `pip install dtreeviz`, and `dot` on PATH
python -m tests.benchmarks.pictures --quick  leaves out the 500 leaves, which take dtreeviz a minute

Times are wall-clock, because the peers do part of their work in the `dot` program. Each of our
runs starts with empty caches, except in the last table.
"""

import argparse
import copy
import logging
import time
import warnings
from dataclasses import replace

import graphviz
import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, export_graphviz

import dtviz
from dtviz.diagram import diagram_model, layout
from dtviz.model import Tree
from dtviz.rendering import colors, escaping, svg, text


def measure_seconds(setup, budget=1.5):
    """Return the best time within `budget` seconds. `setup` returns the function to time."""
    times = []
    while sum(times) < budget and len(times) < 40:
        run = setup()
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times)


def clear_caches():
    for module in (colors, layout, svg, escaping, text):
        for function in vars(module).values():
            if hasattr(function, "cache_clear"):
                function.cache_clear()


def prepare_draw(model, *data, **options):
    def create_call():
        diagram_model._caches.clear()
        fresh = copy.deepcopy(model)
        if isinstance(fresh.tree_, Tree):  # deepcopy shares a Tree, with its cached properties
            fresh.tree_ = replace(fresh.tree_)
        clear_caches()
        return lambda: dtviz.draw(fresh, *data, **options)._repr_mimebundle_()

    return create_call


def prepare_dtreeviz(model, X, y):
    import dtreeviz

    names = {"feature_names": list(X), "target_name": "y"}
    return lambda: lambda: dtreeviz.model(model, X, y, **names).view().svg()


def prepare_export(model, X, y):
    def export_svg():
        source = export_graphviz(model, feature_names=list(X), filled=True, rounded=True)
        return graphviz.Source(source).pipe(format="svg")

    return lambda: export_svg


def load_encoded(name):
    table = dtviz.datasets.load(name)
    y = table.iloc[:, -1]
    return table.iloc[:, :-1], y.cat.codes.astype(int) if y.dtype == "category" else y


def generate_data(row_count):
    X, y = make_classification(row_count, 20, n_informative=10, flip_y=0.1, random_state=0)
    return pd.DataFrame(X).add_prefix("x"), pd.Series(y)


def iter_cases(quick):
    """Yield each case's name, data, tree parameters, `draw` options and peer."""
    charts, compact = {"style": "charts", "folded": []}, {"style": "compact", "folded": []}
    cancer, large, many = (
        load_encoded("breast_cancer"),
        generate_data(100_000),
        generate_data(5_000),
    )
    yield "breast cancer, depth 4, charts", cancer, {"max_depth": 4}, charts, prepare_dtreeviz
    yield "breast cancer, depth 4, compact", cancer, {"max_depth": 4}, compact, prepare_export
    yield "iris, depth 2, compact", load_encoded("iris"), {"max_depth": 2}, compact, prepare_export
    yield (
        "diabetes, depth 3, charts",
        load_encoded("diabetes"),
        {"max_depth": 3},
        charts,
        prepare_dtreeviz,
    )
    yield "100,000 rows, depth 3, charts", large, {"max_depth": 3}, charts, prepare_dtreeviz
    yield "100,000 rows, depth 3, compact", large, {"max_depth": 3}, compact, prepare_export
    yield "500 leaves in full, compact", many, {"max_leaf_nodes": 500}, compact, prepare_export
    if not quick:
        yield "500 leaves in full, charts", many, {"max_leaf_nodes": 500}, charts, prepare_dtreeviz


def compare_with_peers(quick):
    print("| picture | peer | peer, ms | our tree, ms | × | scikit-learn's tree, ms | × | kB |")
    print("|---|---|---:|---:|---:|---:|---:|---:|")
    for name, (X, y), params, options, peer in iter_cases(quick):
        is_regression = y.nunique() > 10
        model = (dtviz.CARTRegressor if is_regression else dtviz.CARTClassifier)(**params).fit(X, y)
        tree_type = DecisionTreeRegressor if is_regression else DecisionTreeClassifier
        reference = tree_type(random_state=0, **params).fit(X, y)
        data = (X, y) if options["style"] == "charts" else ()
        peer_seconds = measure_seconds(peer(reference, X, y))
        times = (
            measure_seconds(prepare_draw(model, **options)),
            measure_seconds(prepare_draw(reference, *data, **options)),
        )
        columns = " | ".join(f"{1000 * t:.1f} | {peer_seconds / t:.1f}" for t in times)
        size = len(dtviz.draw(model, **options).svg.encode()) / 1000
        peer_name = "dtreeviz" if peer is prepare_dtreeviz else "export_graphviz + dot"
        print(
            f"| {name} | {peer_name} | {1000 * peer_seconds:.0f} | {columns} | {size:.0f} |",
            flush=True,
        )


def measure_scaling():
    """Time unfolded pictures of growing size. The time for each leaf should stay constant."""
    print("\n| unfolded picture | leaves | depth | ms | ms a leaf |\n|---|---:|---:|---:|---:|")
    X, _ = generate_data(30_000)
    models = [
        ("regression", dtviz.CARTRegressor(max_leaf_nodes=count).fit(X, X["x0"] * X["x1"]))
        for count in (200, 2_000, 20_000)
    ]
    models += [
        ("chain", dtviz.CARTClassifier().fit({"x": range(count)}, np.arange(count) % 2))
        for count in (200, 2_000)
    ]
    for name, model in models:
        milliseconds, count = (
            1000 * measure_seconds(prepare_draw(model, folded=[])),
            model.get_n_leaves(),
        )
        columns = f"{model.get_depth():,} | {milliseconds:,.0f} | {milliseconds / count:.2f}"
        print(f"| {name} | {count:,} | {columns} |", flush=True)


def measure_slider():
    print("\n| a move of the α slider | first picture, ms | median move, ms |\n|---|---:|---:|")
    for name, table in [
        ("breast cancer", load_encoded("breast_cancer")),
        ("20,000 rows", generate_data(20_000)),
    ]:
        full_tree = dtviz.CARTClassifier().fit(*table).tree_
        alphas = dtviz.cost_complexity_path(full_tree)["alpha"]
        for style in ("small", "charts"):
            times = []
            for alpha in alphas[:: 1 + len(alphas) // 30]:
                tree, start = dtviz.prune_at(full_tree, alpha), time.perf_counter()
                dtviz.draw(tree, ghosts=full_tree, style=style)
                times.append(1000 * (time.perf_counter() - start))
            print(f"| {name}, {style} | {times[0]:.1f} | {pd.Series(times[1:]).median():.1f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    logging.disable(logging.WARNING)  # dtreeviz asks for a font that may be absent
    warnings.simplefilter("ignore")
    compare_with_peers(parser.parse_args().quick)
    measure_scaling()
    measure_slider()
