"""A lab's training and validation rows, read from its arguments."""

import os
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from dtviz import datasets
from dtviz.criteria import Criterion, list_criteria
from dtviz.data import Dataset, ValidationSet
from dtviz.data.frames import convert_to_pandas
from dtviz.estimators import CARTClassifier, CARTRegressor, ID3Classifier
from dtviz.estimators.parameters import resolve_params
from dtviz.files import Sheet, read_table
from dtviz.i18n import gettext, ngettext
from dtviz.model import Tree, TreeParams
from dtviz.rendering.formatting import format_list
from dtviz.widgets.explorer_state import DEFAULT_VALIDATION_FRACTION
from dtviz.widgets.learning_task import LearningTask
from dtviz.widgets.tree_cache import TrainValidationSplit

type TableSource = pd.DataFrame | str | os.PathLike[str]


@dataclass(frozen=True, eq=False)
class LabInputs:
    """Training rows, optional validation rows, and notes on what was excluded."""

    X: pd.DataFrame
    y: pd.Series
    is_regression: bool
    notes: list[str]
    X_valid: pd.DataFrame | None = None
    y_valid: pd.Series | None = None

    @classmethod
    def from_table(
        cls,
        table: TableSource | None,
        target: Hashable | None = None,
        default_name: str = "watermelon2",
        valid: TableSource | None = None,
        min_rows_to_split: int | None = None,
    ) -> LabInputs:
        """Without `valid`, a table of at least `min_rows_to_split` rows holds some out."""
        task = _create_task(datasets.load(default_name) if table is None else table, target)
        X, y = task.data
        inputs = cls(X, y, task.is_regression, task.notes)
        if valid is not None:
            rows = _read_validation_rows(valid, task)
            return replace(inputs, X_valid=rows[task.feature_names], y_valid=rows[task.target])
        if min_rows_to_split is None or len(y) < min_rows_to_split:
            return inputs
        training_rows = TrainValidationSplit.from_task(task, DEFAULT_VALIDATION_FRACTION).train
        is_train, count = X.index.isin(training_rows.index), len(y) - len(training_rows)
        note = ngettext(
            "{count:,} of the {total:,} rows is held out for validation.",
            "{count:,} of the {total:,} rows are held out for validation.",
            count,
        ).format(count=count, total=len(y))
        held_out = X.loc[~is_train], y.loc[~is_train]
        notes = [note, *task.notes]
        return cls(X.loc[is_train], y.loc[is_train], task.is_regression, notes, *held_out)

    @property
    def train(self) -> pd.DataFrame:
        """The training rows, with the target last."""
        return pd.concat([self.X, self.y], axis=1)

    @property
    def valid(self) -> pd.DataFrame | None:
        """The validation rows in the same columns, or None."""
        return None if self.X_valid is None else pd.concat([self.X_valid, self.y_valid], axis=1)

    @cached_property
    def dataset(self) -> Dataset:
        return Dataset.from_data(self.X, self.y, is_regression=self.is_regression)

    @cached_property
    def scoring_sets(self) -> dict[str, ValidationSet]:
        """The encoded rows to score a tree on, keyed by "train" and "validation"."""
        sets = {"train": self.dataset.to_validation_set()}
        if self.X_valid is not None:
            sets["validation"] = self.dataset.schema.encode_labeled(
                self.X_valid, self.y_valid, parameters=("valid", "valid")
            )
        return sets

    def score_tree(self, tree: Tree) -> dict[str, float]:
        """Return the accuracy or R² on each of the `scoring_sets`."""
        return {name: tree.score_encoded(rows) for name, rows in self.scoring_sets.items()}

    def create_estimator(self, criterion: Criterion | None, branching: str) -> Any:
        """Return ID3 for multiway classification, and CART otherwise."""
        classifier = CARTClassifier if branching == "binary" else ID3Classifier
        estimator_class: Any = CARTRegressor if self.is_regression else classifier
        default = list_criteria(self.is_regression)[0]
        return estimator_class(criterion or default, branching=branching)

    def create_params(self, criterion: Criterion | None, branching: str) -> TreeParams:
        return resolve_params(self.create_estimator(criterion, branching), self.dataset)[1]


def _create_task(table: TableSource, target: Hashable | None) -> LearningTask:
    table = convert_to_pandas(table)
    if not isinstance(table, pd.DataFrame):
        return LearningTask.from_sheet("table", Sheet.read(_to_path(table)), target, options={})
    if not table.index.is_unique or table.index.nlevels > 1:  # the labs identify rows by label
        table = table.set_axis(pd.RangeIndex(1, len(table) + 1))
    return LearningTask.from_sheet("table", Sheet.of(table), target)


def _read_validation_rows(valid: TableSource, task: LearningTask) -> pd.DataFrame:
    valid = convert_to_pandas(valid)
    rows = valid if isinstance(valid, pd.DataFrame) else read_table(_to_path(valid))
    if absent := [name for name in [*task.feature_names, task.target] if name not in rows]:
        message = gettext("valid lacks {names}. It needs the same columns as table.")
        raise ValueError(message.format(names=format_list(absent)))
    rows = rows.dropna(subset=[task.target])
    if rows.empty:
        message = gettext("valid has no row with a value for {target!r}.")
        raise ValueError(message.format(target=task.target))
    return rows


def _to_path(source: Any) -> str:
    if not isinstance(source, str | os.PathLike):
        message = gettext(
            "A lab takes a DataFrame or a file's path, not a {type}. "
            "Put the features and the target in one table, as in X.assign(target=y)."
        )
        raise TypeError(message.format(type=type(source).__name__))
    return os.fspath(source)
