"""The time to a first result in a fresh process, beside scikit-learn and dtreeviz.

python -m tests.benchmarks.start_up          about a minute

Each figure is the minimum of three interleaved runs. It includes the imports, but not the start of
Python itself. dtreeviz comes with the `benchmark` extra.
"""

import os
import subprocess
import sys
from importlib.util import find_spec

ROUND_COUNT = 3
SCIKIT_LEARN, DTREEVIZ = "import sklearn.tree", "import dtreeviz"
LOAD_TABLE = "import dtviz; table = dtviz.datasets.load('watermelon2'); "
LOAD_X_Y = LOAD_TABLE + "X, y = table.iloc[:, :-1], table.iloc[:, -1]; "

CASES = {
    SCIKIT_LEARN: SCIKIT_LEARN,
    DTREEVIZ: DTREEVIZ,
    "import dtviz": "import dtviz",
    "first table": LOAD_TABLE,
    "first worked gain": LOAD_X_Y + "dtviz.explain.gain(X['texture'], y)._repr_html_()",
    "first plot": "from dtviz import plots; plots.chord([[4, 1], [3, 2]]).svg",
    "first check": "from dtviz.checks import Exercise; most_bits = 1; "
    "Exercise('02_entropy').check('most_bits')",
    "first fit": LOAD_X_Y + "dtviz.ID3Classifier().fit(X, y)",
    "first picture": LOAD_X_Y + "dtviz.draw(dtviz.ID3Classifier().fit(X, y)).svg",
    "first explorer": LOAD_TABLE + "dtviz.explore(table).svg",
}


def measure_seconds(code):
    script = f"from time import perf_counter as now; start = now()\n{code}\nprint(now() - start)"
    # Enable the bytecode cache, so that only the first round compiles anything.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
    output = subprocess.check_output([sys.executable, "-c", script], env=environment)
    return float(output.split()[-1])


def main():
    if not find_spec("dtreeviz"):
        sys.exit('dtreeviz is missing. Run: pip install -e ".[benchmark]"')
    rounds = [
        {name: measure_seconds(code) for name, code in CASES.items()} for _ in range(ROUND_COUNT)
    ]
    best = {name: min(times[name] for times in rounds) for name in CASES}
    print("| from a fresh process | seconds | ÷ scikit-learn's import | ÷ dtreeviz's import |")
    print("|---|--:|--:|--:|")
    for name, seconds in best.items():
        ratios = " | ".join(
            f"{seconds / best[baseline]:.2f}" for baseline in (SCIKIT_LEARN, DTREEVIZ)
        )
        print(f"| {name} | {seconds:.3f} | {ratios} |")


if __name__ == "__main__":
    main()
