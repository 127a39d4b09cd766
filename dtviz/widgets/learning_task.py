"""What to learn from a table: the target, the features, and how each column is read."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from dtviz._utils.arrays import IntArray
from dtviz.data.column import is_rejected_text
from dtviz.files import SKIP, ColumnReport, Sheet
from dtviz.i18n import gettext


@dataclass(frozen=True, eq=False)
class LearningTask:
    """An immutable choice of target and features. Each change returns a new task."""

    source_name: str  # of the file, or of the variable that holds the data frame
    original_sheet: Sheet  # before the user's changes
    sheet: Sheet
    target: Hashable
    read_options: Mapping[str, Any] | None = None  # of `read_table`; None for a data frame
    prefers_classes: bool | None = None  # the user's choice for a target with few distinct numbers
    needs_conversion: bool = False  # the variable is not a NumPy-backed pandas DataFrame

    @classmethod
    def from_sheet(
        cls, source_name: str, sheet: Sheet, target: Hashable | None, options: Any = None
    ) -> LearningTask:
        """`target` defaults to the file's declared class, or else the last column."""
        task = cls(source_name, sheet, sheet, sheet.default_target, options)
        return task if target is None else task.change_target(target)

    def change_target(self, target: Hashable) -> LearningTask:
        task = self.include_column(target) if self.sheet.get_column(target).kind == SKIP else self
        return replace(task, target=target, prefers_classes=None)

    def change_kind(self, name: Hashable, kind: str) -> LearningTask:
        """Read the column `name` as `kind`, as in `Sheet.change`."""
        return replace(self, sheet=self.sheet.change(name, kind))

    def include_column(self, name: Hashable, is_included: bool = True) -> LearningTask:
        """Include the column `name` with its original kind, or skip it."""
        if not is_included:
            return self.change_kind(name, SKIP)
        column = self.original_sheet.get_column(name)
        if column.kind is None:  # it is ambiguous again
            columns = {**self.sheet.columns, name: column}
            return replace(self, sheet=replace(self.sheet, columns=columns))
        return self.change_kind(name, column.choices[0] if column.kind == SKIP else column.kind)

    def select_features(self, names: Iterable[Hashable]) -> LearningTask:
        """Include the columns `names` and the target, and skip every other column."""
        selected_names = [self.sheet.get_column(name).name for name in names]
        task = self
        for name in self.sheet.columns:
            if name != self.target:
                task = task.include_column(name, name in selected_names)
        return task

    @property
    def target_column(self) -> ColumnReport:
        return self.sheet.columns[self.target]

    @cached_property
    def feature_names(self) -> list[Hashable]:
        return [column.name for column in self.sheet.get_features(self.target)]

    @cached_property
    def is_regression(self) -> bool:
        """A few distinct integers, such as 0 and 1, are classes unless `prefers_classes` is set."""
        column = self.target_column
        if not column.may_be_classes:
            return column.is_numeric
        return not (column.is_integer if self.prefers_classes is None else self.prefers_classes)

    @property
    def has_float_classes(self) -> bool:
        """Whether the classes are fractional, which a classifier takes only as a Categorical."""
        column = self.target_column
        return column.is_numeric and not self.is_regression and not column.is_integer

    @cached_property
    def data(self) -> tuple[pd.DataFrame, pd.Series]:
        """X and y."""
        column = self.target_column
        if column.kind and not (column.is_numeric or column.is_categorical):
            message = gettext(
                "The target {target!r} holds dates or times, and a tree predicts a class "
                "or a number. Choose another target, or read this one as a category."
            )
            raise ValueError(message.format(target=self.target))
        frame = self.sheet.for_learning(self.target)
        X, y = frame.iloc[:, :-1], frame.iloc[:, -1]
        return X, y.astype("category") if self.has_float_classes else y

    @cached_property
    def notes(self) -> list[str]:
        """What was left out, and the notes on a data frame's text columns."""
        notes = list(self.sheet.learning_notes(self.target))
        if self.read_options is not None:  # a file's notes are on the columns page
            return notes
        message = gettext("Column {name!r}: {note}")
        for name in [*self.feature_names, self.target]:
            column = self.sheet.columns[name]
            if column.is_categorical and not column.is_chosen and not column.is_identifier:
                notes += [message.format(name=name, note=note) for note in column.notes]
        return notes

    def find_columns_to_cast(self, train_rows: IntArray | slice) -> list[Hashable]:
        """Return the text features that `fit` accepts on `train_rows` only as Categoricals.

        A column that is rejected on all rows too is listed only if the user chose its kind.
        """
        return [
            name
            for name, series in self.data[0].items()
            if (column := self.sheet.columns[name]).is_categorical
            and is_rejected_text(series.iloc[train_rows])
            and (column.is_chosen or not is_rejected_text(series))
        ]
