"""The Python source that the explorer displays, which builds the displayed tree."""

import sys
from collections.abc import Hashable, Mapping
from typing import Any

from dtviz.files import SKIP
from dtviz.widgets.learning_task import LearningTask
from dtviz.widgets.tree_cache import TrainValidationSplit


def generate_code(
    task: LearningTask,
    split: TrainValidationSplit,
    validation_fraction: float,
    estimator_name: str,
    params: Mapping[str, Any],
) -> str:
    """Return statements that load the data, hold out the validation rows, and fit `model`."""
    imports, lines, fit_arguments = ["import dtviz"], _generate_loading(task), "X, y"
    if split.cast_names:
        dtypes = ", ".join(f"{_format_name(task, name)}: 'category'" for name in split.cast_names)
        lines.append(f"X = X.astype({{{dtypes}}})")
    if validation_fraction:
        imports.append("from sklearn.model_selection import train_test_split")
        stratify = ", stratify=y" if split.is_stratified else ""
        arguments = f"X, y, test_size={validation_fraction}, random_state=0{stratify}"
        lines.append(f"X_train, X_valid, y_train, y_valid = train_test_split({arguments})")
        fit_arguments = "X_train, y_train"
    model = _format_call(f"dtviz.{estimator_name}", **params)
    return "\n".join([*imports, "", *lines, f"model = {model}.fit({fit_arguments})"])


def find_variable_name(value: Any, default: str) -> str:
    """Return the name of the notebook's variable that holds `value`, or `default`."""
    variables = vars(sys.modules["__main__"]).items()
    return next((name for name, held in variables if held is value and name[0] != "_"), default)


def _generate_loading(task: LearningTask) -> list[str]:
    """Return the statements that assign X and y."""
    used_names = {*task.feature_names, task.target}
    unused_names = [name for name in task.sheet.columns if name not in used_names]
    kinds = {name: kind for name, kind in task.sheet.kinds.items() if name in used_names}
    lines = []
    if task.read_options is not None:
        # Unused columns are skipped, since an ambiguous one would make `read_table` raise.
        kinds, unused_names = kinds | dict.fromkeys(unused_names, SKIP), []
        options = {**task.read_options, "kinds": kinds or None}
        lines.append(f"data = {_format_call('dtviz.read_table', task.source_name, **options)}")
    else:
        changes = "".join(
            f".change({_format_name(task, name)}, {kind!r})"
            for name, kind in kinds.items()
            if kind != task.original_sheet.columns[name].kind
        )
        if changes or task.needs_conversion:
            lines.append("from dtviz.files import Sheet")
            lines.append(f"data = Sheet.of({task.source_name}){changes}.table()")
    variable = "data" if lines else task.source_name
    target = _format_name(task, task.target)
    if task.target_column.missing_count:
        lines.append(f"data = {variable}.dropna(subset=[{target}])")
        variable = "data"
    dropped = ", ".join(_format_name(task, name) for name in [*unused_names, task.target])
    cast = ".astype('category')" if task.has_float_classes else ""
    return [*lines, f"X, y = {variable}.drop(columns=[{dropped}]), {variable}[{target}]{cast}"]


def _format_name(task: LearningTask, name: Hashable) -> str:
    """Return an expression for a column name. One that is no str or int is looked up by index."""
    if type(name) in (str, int):
        return repr(name)
    return f"{task.source_name}.columns[{list(task.sheet.columns).index(name)}]"


def _format_call(function_name: str, /, *arguments: Any, **options: Any) -> str:
    """Return the source of a call, without the options that are None.

    >>> _format_call("f", "x", depth=3, alpha=None)
    "f('x', depth=3)"
    """
    keywords = (
        f"{key}={find_variable_name(value, key) if callable(value) else repr(value)}"
        for key, value in options.items()
        if value is not None
    )
    return f"{function_name}({', '.join([*map(repr, arguments), *keywords])})"
