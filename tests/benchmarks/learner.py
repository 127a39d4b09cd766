"""The learner's speed beside scikit-learn's, through the public estimators on DataFrames.

python -m tests.benchmarks.learner            up to 100,000 rows, about four minutes
python -m tests.benchmarks.learner --million  adds 1,000,000 rows and peak memory
python -m tests.benchmarks.learner text       only the cases whose name contains "text"
"""

import argparse
import time
import tracemalloc
from functools import partial
from itertools import product
from statistics import geometric_mean

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits, make_classification, make_friedman1
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import dtviz
from tests.helpers import load_xy


def measure_seconds(function, budget):
    """Return the shortest processor time of as many calls as fit in `budget` seconds."""
    times = []
    while sum(times) < budget and len(times) < 200:
        start = time.process_time()
        function()
        times.append(time.process_time() - start)
    return min(times)


def measure_interleaved(*functions, budget=1.5):
    """Return each function's shortest time. They alternate, so machine load affects all equally."""
    rounds, start = [], time.process_time()
    while time.process_time() - start < budget:
        rounds.append([measure_seconds(function, budget / 50) for function in functions])
    return np.min(rounds, axis=0)


def to_named_frame(X):
    return pd.DataFrame(X).add_prefix("x")


def make_continuous(row_count, class_count=2, column_count=20):
    X, y = make_classification(
        row_count, column_count, n_informative=10, n_classes=class_count, random_state=row_count
    )
    return to_named_frame(X), y


def make_rounded(row_count, class_count=2):
    X, y = make_continuous(row_count, class_count)
    return X.round(1), y


def make_few_valued(row_count, class_count=2):
    X, y = make_continuous(row_count, class_count)
    return X.apply(pd.qcut, q=5, labels=False), y


def make_text(row_count, class_count=2):
    """Return twenty columns of 3 to 10 categories, whose alphabetical order is random."""
    X, y = make_continuous(row_count, class_count)
    generator = np.random.default_rng(row_count)
    for index, name in enumerate(X):
        categories = generator.permutation([f"word {i}" for i in range(3 + index % 8)])
        X[name] = categories[pd.qcut(X[name], len(categories), labels=False)]
    return X, y


def make_regression(row_count):
    X, y = make_friedman1(row_count, 20, noise=1, random_state=row_count)
    return to_named_frame(X), y


def make_incomplete(row_count):
    X, y = make_continuous(row_count)
    return X.mask(np.random.default_rng(row_count).random(X.shape) < 0.1), y


DATA_FACTORIES = {
    "continuous": make_continuous,
    "rounded": make_rounded,
    "few-valued": make_few_valued,
    "text": make_text,
}


def list_fit_cases(row_counts):
    """Yield (name, a function that returns X and y, criterion)."""
    yield "iris", partial(load_xy, "iris"), "gini"
    yield "breast cancer", partial(load_xy, "breast_cancer"), "gini"
    yield "digits", partial(load_digits, return_X_y=True, as_frame=True), "gini"
    for row_count in row_counts:
        for name, class_count, criterion in product(DATA_FACTORIES, (2, 10), ("gini", "entropy")):
            if row_count < 1_000_000 or (name, class_count) == ("continuous", 2):
                make_xy = partial(DATA_FACTORIES[name], row_count, class_count)
                yield f"{name}, {class_count} classes", make_xy, criterion
        if row_count < 1_000_000:
            yield "regression", partial(make_regression, row_count), "squared_error"
    for row_count, column_count in ((1_000, 1_000), (10_000, 200)):
        yield "wide, 2 classes", partial(make_continuous, row_count, 2, column_count), "gini"


def measure_fit(X, y, criterion, needs_encoding):
    """Return the seconds of dtviz and of scikit-learn, whose time includes one-hot encoding."""
    is_regression = criterion == "squared_error"
    model = (dtviz.CARTRegressor if is_regression else dtviz.CARTClassifier)(criterion)
    reference_class = DecisionTreeRegressor if is_regression else DecisionTreeClassifier
    reference = reference_class(criterion=criterion)
    return measure_interleaved(
        lambda: model.fit(X, y),
        lambda: reference.fit(pd.get_dummies(X) if needs_encoding else X, y),
    )


def print_fit_table(row_counts, name_filter):
    print("| table | size | criterion | dtviz ms | scikit-learn ms | speed |\n" + "|---" * 6 + "|")
    ratios = []
    for name, make_xy, criterion in list_fit_cases(row_counts):
        if name_filter not in name:
            continue
        X, y = make_xy()
        seconds, reference_seconds = measure_fit(X, y, criterion, name.startswith("text"))
        ratio = reference_seconds / seconds
        if len(X) >= 1000:
            ratios.append(ratio)
        size = f"{len(X):,} × {X.shape[1]:,}"
        times = f"{seconds * 1e3:,.1f} | {reference_seconds * 1e3:,.1f} | {ratio:.2f}×"
        print(f"| {name} | {size} | {criterion} | {times} |", flush=True)
    if ratios:
        mean = geometric_mean(ratios)
        print(f"\nFrom 1,000 rows up: geometric mean {mean:.2f}×, lowest {min(ratios):.2f}×.\n")


def benchmark_missing_values(row_count):
    complete, incomplete = make_continuous(row_count), make_incomplete(row_count)
    complete_seconds, seconds, reference_seconds = measure_interleaved(
        lambda: dtviz.CARTClassifier().fit(*complete),
        lambda: dtviz.CARTClassifier().fit(*incomplete),
        lambda: DecisionTreeClassifier().fit(*incomplete),
        budget=8,
    )
    return (
        f"{seconds / complete_seconds:.1f}× the time without them; "
        f"{reference_seconds / seconds:.2f}× scikit-learn's speed"
    )


def benchmark_pruning_path(row_count):
    X, y = make_continuous(row_count + row_count // 2)
    train, valid = (X[:row_count], y[:row_count]), (X[row_count:], y[row_count:])

    def refit_each_alpha():
        path = DecisionTreeClassifier(random_state=0).cost_complexity_pruning_path(*train)
        for alpha in path.ccp_alphas:
            model = DecisionTreeClassifier(random_state=0, ccp_alpha=alpha).fit(*train)
            model.score(*train), model.score(*valid)

    def compute_path():
        dtviz.cost_complexity_path(dtviz.CARTClassifier().fit(*train), *valid)

    seconds, reference_seconds = measure_interleaved(compute_path, refit_each_alpha, budget=6)
    return f"{seconds * 1e3:.1f} ms, {reference_seconds / seconds:.0f}× the refit loop"


def benchmark_predict(row_count, train_count):
    X, y = make_continuous(row_count + train_count)
    train, X_new = (X[:train_count], y[:train_count]), X[train_count:].copy()
    models = dtviz.CARTClassifier().fit(*train), DecisionTreeClassifier().fit(*train)
    seconds, reference_seconds = measure_interleaved(*(partial(m.predict, X_new) for m in models))
    return f"{seconds * 1e3:.2f} ms, {reference_seconds / seconds:.2f}× scikit-learn's speed"


def benchmark_memory(row_count):
    X, y = make_continuous(row_count)
    tracemalloc.start()
    dtviz.CARTClassifier().fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{peak / 1e6:.0f} MB beside the table, {peak / X.to_numpy().nbytes:.2f}× its size"


def print_task_table(has_million, name_filter):
    tasks = {
        f"fit with 10% missing values, {count:,} rows": partial(benchmark_missing_values, count)
        for count in (1_000, 10_000, 100_000)
    }
    tasks["scores of every α, 2,000 rows"] = partial(benchmark_pruning_path, 2_000)
    tasks["predict 1 row, trained on 1,000"] = partial(benchmark_predict, 1, 1_000)
    for count in (1_000, 100_000):
        name = f"predict 100,000 rows, trained on {count:,}"
        tasks[name] = partial(benchmark_predict, 100_000, count)
    if has_million:
        tasks["peak memory, 1,000,000 × 20"] = partial(benchmark_memory, 1_000_000)
    print("| task | result |\n|---|---|")
    for name, run_task in tasks.items():
        if name_filter in name:
            print(f"| {name} | {run_task()} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("name_filter", nargs="?", default="")
    parser.add_argument("--million", action="store_true")
    parser.add_argument("--rows", type=int, nargs="+", default=[1_000, 10_000, 100_000])
    options = parser.parse_args()
    print_fit_table(options.rows + [1_000_000] * options.million, options.name_filter)
    print_task_table(options.million, options.name_filter)
