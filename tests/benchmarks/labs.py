"""Key press to changed picture, for each lab's controls: python -m tests.benchmarks.labs [LAB]

The baseline is `@interact` + scikit-learn + `export_graphviz` on breast cancer, which needs
Graphviz's `dot` on PATH. It runs after each lab, so that load on the machine affects both.
"""

import sys
from collections import defaultdict
from statistics import median

from tests.benchmarks.explorer import CELLS, GRAPHVIZ, IMPORTS, SPLIT, TABLES, is_installed
from tests.benchmarks.key_press import (
    find_slider,
    measure_key_presses,
    print_table,
    run_cell,
    summarize_times,
)
from tests.browser.harness import JupyterLab

ROUND_COUNT = 3  # each with new widgets
RIGHT, DOWN, ENTER = ["ArrowRight"], ["ArrowDown"], ["Enter"]
ALTERNATE = ["ArrowDown", "ArrowUp"] * 2
#: For each lab, its controls in the order of use, with keys that each change the picture.
KEY_PRESSES = {
    "impurity": {"good": RIGHT * 5, "Add class": ENTER * 3, "Double": ENTER * 3},
    "threshold": {"Threshold": RIGHT * 5, "Criterion": DOWN * 2, "Column": ALTERNATE},
    "grow": {"Step": ENTER * 5, "Undo": ENTER * 4, "Split": ENTER * 3, "Finish": ENTER},
    "prune": {"Next": ENTER * 5, "Step": ["ArrowLeft"] * 5, "Method": ALTERNATE},
    "follow": {"texture": DOWN * 3, "Row": ["End", "Home"] * 2, "All missing": ENTER},
    "compare": {"Depth": RIGHT * 3, "Row number as a column": ["Space"]},
    "stability": {
        "Sample": RIGHT * 5,
        "Rotate": RIGHT * 5,
        "Trees": RIGHT * 4,
        "Depth": RIGHT * 3,
        "X axis": DOWN * 3,
    },
}


def find_control(notebook, cell, label):
    output = notebook.locate_output(cell)
    button = output.get_by_role("button", name=label, exact=True)
    return (
        find_slider(notebook, cell, label).or_(button).or_(output.get_by_label(label, exact=True))
    )


def main():
    names = sys.argv[1:] or list(KEY_PRESSES)
    cells = [CELLS[GRAPHVIZ], *(f"dtviz.labs.{name}()" for name in names)]
    times_by_control, baseline_times = defaultdict(list), []
    with JupyterLab() as lab, lab.open(cells) as notebook:
        notebook.execute(IMPORTS + TABLES["breast cancer"] + SPLIT)
        for cell, name in list(enumerate(names, 1)) * ROUND_COUNT:
            run_cell(notebook, cell, ".dtv-main > *")
            for label, keys in KEY_PRESSES[name].items():
                control = find_control(notebook, cell, label).first
                times_by_control[name, label] += measure_key_presses(notebook, cell, control, keys)
            notebook.run_command("notebook:clear-all-cell-outputs")
            if is_installed(GRAPHVIZ):
                run_cell(notebook, 0)
                baseline_times += measure_key_presses(
                    notebook, 0, find_slider(notebook, 0, "Depth"), RIGHT * 4
                )
                notebook.run_command("notebook:clear-all-cell-outputs")
    if baseline_times:
        times_by_control[GRAPHVIZ, "Depth"] = baseline_times
    rows = [
        [
            *key,
            *summarize_times(times),
            f"{median(baseline_times) / median(times):.1f}×" if baseline_times else "",
        ]
        for key, times in times_by_control.items()
    ]
    print_table(["lab", "control", "median ms", "slowest ms", "baseline ÷ time"], rows)


if __name__ == "__main__":
    main()
