"""Loading of the explorer's table, from a data frame, a path or an upload."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from dtviz.data.column import is_rejected_text
from dtviz.data.frames import convert_to_pandas
from dtviz.files import LIMITS, Sheet
from dtviz.files.inference import KindAmbiguity
from dtviz.files.kinds import NUMBER
from dtviz.i18n import gettext
from dtviz.widgets.code_generation import find_variable_name
from dtviz.widgets.learning_task import LearningTask
from dtviz.widgets.table_file import TableFile


@dataclass(eq=False)
class TableLoader:
    """The current file and task. The arguments of `explore` apply to the first table only."""

    target: Hashable | None
    columns: Iterable[Hashable] | None
    read_options: Mapping[str, Any]
    file: TableFile | None = None
    task: LearningTask | None = None  # None before an upload, and while `file` is unreadable
    first_task: LearningTask | None = None
    _last_task: LearningTask | None = None  # of this file, so that its target survives an error
    _upload_buffer: bytearray = field(default_factory=bytearray, repr=False)

    def get_task(self) -> LearningTask:
        """Return the task, or raise the reason why there is none."""
        if self.file and isinstance(self.file.result, ValueError):
            raise self.file.result
        if self.task is None:
            raise ValueError(gettext("There is no table yet. Upload a file first."))
        return self.task

    def load_data_frame(self, table: Any) -> None:
        frame = convert_to_pandas(table)
        if not isinstance(frame, pd.DataFrame):
            message = gettext(
                "explore takes a DataFrame or a file's path, not a {type_name}. "
                "Put the features and the target in one table, as in X.assign(target=y)."
            )
            raise TypeError(message.format(type_name=type(table).__name__))
        if self.read_options:
            message = gettext("explore takes no {option}= with a DataFrame.")
            raise TypeError(message.format(option=next(iter(self.read_options))))
        name = find_variable_name(table, default="table")
        task = LearningTask.from_sheet(name, _read_data_frame(frame), None)
        self._set_task(replace(task, needs_conversion=frame is not table))

    def load_file(self, file: TableFile) -> None:
        """Read `file`. An unreadable one raises, but is kept so that its options can be changed."""
        self.file, self.task = file, None
        if isinstance(file.result, ValueError):
            raise file.result
        self._set_task(LearningTask.from_sheet(file.name, file.result, None, file.options))

    def set_read_option(self, option: str, value: Any) -> None:
        """Read the file again with one option changed. A chosen target stays if it still exists."""
        previous = self._last_task = self.task or self._last_task
        if self.file is None:
            raise ValueError(gettext("There is no file yet. Upload one first."))
        self.load_file(self.file.replace_option(option, value))
        task = self.get_task()
        is_chosen = previous and previous.target != previous.original_sheet.default_target
        if previous and is_chosen and previous.target in task.sheet.columns:
            self.task = task.change_target(previous.target)

    def receive_chunk(self, name: str, size: int, start: int, content: Any = b"") -> None:
        """Add a chunk of an upload. Jupyter drops the connection on a message over 10 MB."""
        LIMITS.check_file_size(size)
        if not size:
            raise ValueError(gettext("The file {name!r} is empty.").format(name=name))
        self._upload_buffer[start:] = content
        if len(self._upload_buffer) >= size:
            content, self._upload_buffer = bytes(self._upload_buffer), bytearray()
            self._last_task = None
            self.load_file(TableFile(name, content, {} if self.first_task else self.read_options))

    def _set_task(self, task: LearningTask) -> None:
        self.task = task  # displayed even if it lacks `target` or one of `columns`
        if self.first_task is None:
            if self.target is not None:
                task = task.change_target(self.target)
            if self.columns is not None:
                names = [self.columns] if isinstance(self.columns, str) else self.columns
                task = task.select_features(names)
            self.task = self.first_task = task


def _read_data_frame(frame: pd.DataFrame) -> Sheet:
    """Keep each column's kind, but leave it undecided for text that may be numbers."""
    sheet = Sheet.of(frame)
    columns = dict(sheet.columns)
    for name, column in sheet.columns.items():
        if not column.is_categorical or frame[name].dtype == "category":
            continue
        undecided = replace(column, kind=None)
        if NUMBER in column.choices and undecided.question:
            columns[name] = undecided
        elif is_rejected_text(frame[name]):
            cause = gettext("It holds numbers stored as text, among other values.")
            columns[name] = replace(undecided, _ambiguity=KindAmbiguity(cause, {}))
    return replace(sheet, columns=columns)
