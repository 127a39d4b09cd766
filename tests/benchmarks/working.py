"""How long a worked solution takes, from the call to its HTML.

python -m tests.benchmarks.working        the last table needs `pip install dtreeviz`

No other tool shows a node's arithmetic. So the first table gives times alone, the second
compares a node's whole solution with scikit-learn merely finding that node's split, and the third
compares a prediction's sentences with dtreeviz's list of conditions.
"""

import time
from functools import partial
from importlib.util import find_spec

import pandas as pd
from sklearn.datasets import make_classification
from sklearn.tree import DecisionTreeClassifier

import dtviz
from dtviz import explain


def measure_milliseconds(function, budget=0.4):
    """Return the minimum processor time of the runs that fit in `budget` seconds."""
    times = []
    while len(times) < 2 or (sum(times) < budget and len(times) < 50):
        start = time.process_time()
        function()
        times.append(time.process_time() - start)
    return 1000 * min(times)


def measure_solution(create_solution, *arguments):
    return measure_milliseconds(lambda: create_solution(*arguments).html)


def generate_datasets():
    for name in "watermelon3", "penguins", "breast_cancer":
        table = dtviz.datasets.load(name)
        yield name, table.iloc[:, :-1], table.iloc[:, -1]
    X, y = make_classification(100_000, 20, n_informative=10, flip_y=0.1, random_state=0)
    yield "100,000 × 20", pd.DataFrame(X).add_prefix("x"), pd.Series(y)


def list_calls(model, X, y):
    numeric = X.select_dtypes("number").columns[0]
    pruned = dtviz.post_prune(model, X[::3], y[::3])
    return {
        "entropy": (explain.entropy, y),
        "split": (explain.split, model),
        "thresholds": (explain.thresholds, model, numeric),
        "node (the root)": (explain.node, model),
        "leaf": (explain.leaf, model, model.tree_.leaves[0].id),
        "prediction": (explain.prediction, model, X.iloc[0]),
        "prediction, all missing": (explain.prediction, model, dict.fromkeys(X.columns)),
        "pruning, one decision": (explain.pruning, pruned, 0),
        "weakest_link": (explain.weakest_link, model),
        "cost_complexity": (explain.cost_complexity, model, 0.001),
    }


def print_table(header, rows):
    for cells in header, ["---"] * len(header), *rows:
        print("|", " | ".join(f"{c:.2f}" if isinstance(c, float) else c for c in cells), "|")
    print()


def measure_dtreeviz(X, y):
    """Return its time for one row, after its model of the tree has been built."""
    import dtreeviz

    y = pd.factorize(y)[0]
    model = DecisionTreeClassifier(max_depth=8, random_state=0).fit(X, y)
    view = dtreeviz.model(model, X, y, feature_names=list(X), target_name="y")
    return measure_milliseconds(partial(view.explain_prediction_path, X.iloc[0].to_numpy()))


def main():
    times, node_rows, prediction_rows = {}, [], []
    for name, X, y in generate_datasets():
        model = dtviz.CARTClassifier(max_depth=8).fit(X, y)
        times[name] = {
            label: measure_solution(*call) for label, call in list_calls(model, X, y).items()
        }
        if X.select_dtypes("number").shape == X.shape:
            stump_time = measure_milliseconds(
                partial(DecisionTreeClassifier(max_depth=1).fit, X, y)
            )
            dtviz_time = times[name]["node (the root)"]
            node_rows.append([name, dtviz_time, stump_time, f"{stump_time / dtviz_time:.2f}×"])
            if find_spec("dtreeviz"):
                dtviz_time, dtreeviz_time = times[name]["prediction"], measure_dtreeviz(X, y)
                prediction_rows.append(
                    [name, dtviz_time, dtreeviz_time, f"{dtreeviz_time / dtviz_time:.2f}×"]
                )
    by_calculation = pd.DataFrame(times).itertuples()
    print_table(["ms, for a tree of depth 8", *times], by_calculation)
    print_table(["table", "explain.node, ms", "scikit-learn's stump, ms", "speed-up"], node_rows)
    print_table(["table", "explain.prediction, ms", "dtreeviz, ms", "speed-up"], prediction_rows)


if __name__ == "__main__":
    main()
