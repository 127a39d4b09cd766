"""The options and size limits of reading, and the errors that ask for an argument."""

from collections.abc import Sequence
from dataclasses import dataclass

from dtviz.i18n import gettext
from dtviz.rendering.choices import check_choice
from dtviz.rendering.formatting import join_items

#: The header is searched for in this many rows.
HEAD_ROW_COUNT = 50


@dataclass(frozen=True)
class ReadOptions:
    """The arguments of `read_table` that describe the file. None means detect."""

    names: Sequence[str] | None = None
    sheet: str | None = None
    header_row: int | None = None
    separator: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    dayfirst: bool | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.header_row, int | None) or (self.header_row or 0) < 0:
            raise ValueError(gettext("header_row must be a row number from 1, or 0 for no header."))
        if self.separator is not None and len(str(self.separator).encode()) != 1:
            raise ValueError(gettext("separator must be one ASCII character, such as ',' or ';'."))
        names = [] if self.names is None else self.names
        if isinstance(names, str) or len(set(names)) < len(names):
            raise ValueError(gettext("names must be a list of distinct column names."))
        if self.decimal is not None:
            check_choice("decimal", self.decimal, (".", ","))


class ReadOptionError(ValueError):
    """Another value of `option` (header_row, separator, encoding or sheet) may fix the error.

    `cause` names no Python argument. The message adds `examples` of the option's value.
    """

    def __init__(self, option: str, cause: str, *examples: object) -> None:
        self.option, self.cause, self.examples = option, cause, examples

    def __str__(self) -> str:
        arguments = join_items(f"{self.option}={example!r}" for example in self.examples)
        advice = gettext("Pass the right value, for example: {arguments}.")
        return f"{self.cause} {advice.format(arguments=arguments)}"


class ColumnKindError(ValueError):
    """Some columns need a kind. `cause` has a line for each, and names no Python argument."""

    def __init__(self, cause: str, example: object) -> None:
        self.cause, self.example = cause, example

    def __str__(self) -> str:
        advice = gettext("For example, pass kinds={kinds!r}.").format(kinds=self.example)
        return f"{self.cause}\n{advice}"


class FileLimits:
    """Each limit is checked before the work that a larger file would make slow."""

    max_megabytes = 100
    max_xml_megabytes = 300  # An xlsx file, when unpacked.
    max_rows = 1_000_000
    max_columns = 2_000
    max_cells = 20_000_000
    max_categories = 1_000

    def check_file_size(self, byte_count: int, limit: int = max_megabytes) -> None:
        if byte_count > limit * 2**20:
            message = gettext("The file is larger than the limit of {limit} MB. Use fewer rows.")
            raise ValueError(message.format(limit=limit))

    def check_shape(self, row_count: int, column_count: int) -> int:
        """Return the row limit for `column_count`, or raise ValueError if a limit is exceeded."""
        if column_count > self.max_columns:
            message = gettext("The table has {count:,} columns, and the limit is {limit:,}.")
            raise ValueError(message.format(count=column_count, limit=self.max_columns))
        if row_count > (limit := min(self.max_rows, self.max_cells // max(column_count, 1))):
            message = gettext("The table has more than {limit:,} rows, the limit for its width.")
            raise ValueError(message.format(limit=limit))
        return limit


LIMITS = FileLimits()
