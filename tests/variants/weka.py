"""Compares J48 with Weka on random datasets. It needs Java and `apt install weka`.

    python -m tests.variants.weka 500

uses that many datasets. WEKA_JAR names the jar if it is not Debian's.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from dtviz import J48Classifier

JAR = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))
IS_INSTALLED = JAR.exists() and shutil.which("javac") is not None
PARAMS_BY_OPTIONS = {
    "-C 0.25": {},
    "-U": {"prune": False},
    "-S": {"subtree_raising": False},
    "-U -M 1": {"prune": False, "min_cases": 1},
    "-C 0.1 -M 5": {"confidence": 0.1, "min_cases": 5},
    "-C 0.5 -M 1": {"confidence": 0.5, "min_cases": 1},
}


@contextmanager
def run_weka():
    """Yield a function from X, y and options to the seconds, nodes and probabilities of a fit."""
    command = ["java", "-Xss64m", "-cp", JAR, Path(__file__).with_name("Weka.java")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with tempfile.TemporaryDirectory() as directory, subprocess.Popen(command, **pipes) as java:

        def fit_j48(X, y, options="-C 0.25"):
            path = Path(directory, "table.arff")
            path.write_text(format_arff(X.assign(target=y)), encoding="ascii")
            print(path, options, sep="\t", file=java.stdin, flush=True)
            seconds, node_count, *probabilities = map(float, java.stdout.readline().split())
            return seconds, int(node_count), np.reshape(probabilities, (len(X), -1))

        yield fit_j48


def format_arff(frame):
    """Categories are written as their codes."""
    lines, values = ["@relation table"], {}
    for j, (_, column) in enumerate(frame.items()):
        attribute_type = "numeric"
        if column.dtype == "category":
            attribute_type = "{" + ",".join(map(str, range(len(column.cat.categories)))) + "}"
            column = column.cat.codes.astype("Int64").where(column.notna())
        lines.append(f"@attribute c{j} {attribute_type}")
        values[j] = column
    rows = pd.DataFrame(values).to_csv(header=False, index=False, na_rep="?")
    return "\n".join([*lines, "@data", rows])


def make_weka_xy(seed):
    """Few and many values, ties, near-equal numbers, missing values, and rows without a class."""
    generator = np.random.default_rng(seed)
    row_count, class_count = generator.choice([12, 30, 80, 200, 900]), generator.integers(2, 5)
    columns, signal = {}, generator.normal(0, generator.choice([0.3, 1]), row_count)
    for j in range(generator.integers(1, 7)):
        value_count = generator.choice([2, 3, 5, 12, 500])
        codes = generator.integers(0, value_count, row_count)
        if value_count < 500 and generator.random() < 0.55:
            values = pd.Categorical(codes, range(value_count + generator.integers(0, 2)))
            signal += generator.normal(size=value_count)[codes]
        else:
            values = codes * generator.choice([1, 0.1, 7e-6])
            signal += np.sin(codes / value_count * generator.uniform(1, 9))
        columns[f"c{j}"] = pd.Series(values).mask(
            generator.random(row_count) < [0, 0.1, 0.35][seed % 3]
        )
    y = pd.Series(pd.Categorical(signal.argsort().argsort() * class_count // row_count))
    return pd.DataFrame(columns), y.mask(generator.random(row_count) < 0.1 * (seed % 5 == 4))


def count_differences(dataset_count):
    differences = 0
    with run_weka() as fit_j48:
        for seed in range(dataset_count):
            X, y = make_weka_xy(seed)
            for options, params in PARAMS_BY_OPTIONS.items():
                _, node_count, probabilities = fit_j48(X, y, options)
                tree = J48Classifier(**params).fit(X, y).tree_
                max_error = abs(tree.predict_proba(X).to_numpy() - probabilities).max()
                if node_count != tree.n_nodes or not max_error < 1e-9:
                    differences += 1
                    sizes = f"{tree.n_nodes} and {node_count} nodes"
                    print(f"Dataset {seed}, {options}: {sizes}, error {max_error:.2g}")
    print(f"{differences} of {dataset_count * len(PARAMS_BY_OPTIONS)} trees differ from Weka's.")
    return differences


if __name__ == "__main__":
    if not IS_INSTALLED:
        sys.exit(f"This needs javac and {JAR}. Install Weka, or set WEKA_JAR.")
    sys.exit(count_differences(int(sys.argv[1])) > 0)
