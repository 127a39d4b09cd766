"""A file in the explorer: its read options, their dropdowns, and its first rows for a preview."""

import io
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import ipywidgets
lazy from python_calamine import CalamineWorkbook

from dtviz.files import ReadOptionError, Sheet
from dtviz.files.decoding import decode_text
from dtviz.i18n import gettext, pgettext
from dtviz.widgets.controls import create_dropdown, set_options

PREVIEW_ROW_COUNT = 30
PREVIEW_BYTE_COUNT = 2**18
ENCODINGS = ("utf-8", "utf-16", "gb18030", "big5", "cp949", "cp1251", "cp1252")
#: The dropdown value that leaves an option to the reader. ipywidgets reserves None.
AUTOMATIC = ""


@dataclass(frozen=True, eq=False)
class TableFile:
    """A path or an upload, and the options of `read_table` that the user has set."""

    name: str
    source: str | os.PathLike[str] | bytes = field(repr=False)
    options: Mapping[str, Any]
    known_worksheets: tuple[str, ...] = ()  # from a previous read, in case this one fails

    def replace_option(self, option: str, value: Any) -> TableFile:
        """Set or unset one option, and drop those that describe the previous table."""
        stale = {option, "kinds"} | ({"header_row", "names"} if option == "sheet" else set())
        options = {name: old for name, old in self.options.items() if name not in stale}
        if value != AUTOMATIC:
            options[option] = value
        return replace(self, options=options, known_worksheets=self.worksheets)

    @cached_property
    def result(self) -> Sheet | ValueError:
        """The table, or the error that reading it raised."""
        try:
            return Sheet.read(self.source, **self.options)
        except ValueError as error:
            return error

    @property
    def effective_options(self) -> Mapping[str, Any]:
        """The options that were used, detected ones included. After an error, the user's."""
        return self.result.options if isinstance(self.result, Sheet) else self.options

    @cached_property
    def is_workbook(self) -> bool:
        return self._read_bytes(2) == b"PK"  # an xlsx file is a zip archive

    @cached_property
    def worksheets(self) -> tuple[str, ...]:
        if isinstance(self.result, Sheet):
            return self.result.worksheets
        workbook = self._open_workbook()
        return tuple(workbook.sheet_names) if workbook else self.known_worksheets

    @cached_property
    def preview_rows(self) -> list[list[Any]]:
        """The first rows, unparsed: a workbook's cells, or one cell for each line of text."""
        if not self.is_workbook:
            lines = re.split("\r\n|\r|\n", self._decode_start().rstrip())[:PREVIEW_ROW_COUNT]
            return [[line.replace("\t", " ⇥ ")] for line in lines]
        if not (workbook := self._open_workbook()) or not self.worksheets:
            return []
        name = self.effective_options.get("sheet")
        name = name if name in self.worksheets else self.worksheets[0]
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        return sheet.to_python(skip_empty_area=False, nrows=PREVIEW_ROW_COUNT)

    def _decode_start(self) -> str:
        content = self._read_bytes(PREVIEW_BYTE_COUNT)
        encoding = self.effective_options.get("encoding")
        try:
            if encoding:
                return content.decode(encoding, "replace")
            return decode_text(self._read_bytes(), None)[0][:PREVIEW_BYTE_COUNT]
        except LookupError, ReadOptionError:  # the encoding is already the displayed error
            return content.decode("utf-8", "replace")

    def _open_workbook(self) -> CalamineWorkbook | None:
        """Open the file only if it is a workbook that passed the reader's size checks."""
        if self.is_workbook and isinstance(self.result, Sheet | ReadOptionError):
            return CalamineWorkbook.from_filelike(io.BytesIO(self._read_bytes()))
        return None

    def _read_bytes(self, max_count: int | None = None) -> bytes:
        if isinstance(self.source, bytes):
            return self.source[:max_count]
        with Path(self.source).expanduser().open("rb") as file:
            return file.read(max_count)


def create_option_dropdowns() -> dict[str, ipywidgets.Dropdown]:
    """Return an empty dropdown for each read option, by the option's name."""
    return {
        "sheet": create_dropdown(gettext("Worksheet"), []),
        "header_row": create_dropdown(gettext("Header row"), []),
        "separator": create_dropdown(gettext("Separator"), []),
        "encoding": create_dropdown(gettext("Encoding"), []),
    }


def update_option_dropdowns(
    dropdowns: Mapping[str, ipywidgets.Dropdown], file: TableFile | None
) -> None:
    """Show the options that apply to `file`, and highlight the one that an error asks for."""
    labels: dict[str, dict[Any, str]] = {
        "sheet": {name: name for name in file.worksheets} if file else {},
        "header_row": {0: pgettext("header row", "none")}
        | {number: str(number) for number in range(1, PREVIEW_ROW_COUNT + 1)},
        "separator": {
            ",": gettext("comma"),
            ";": gettext("semicolon"),
            "\t": pgettext("separator", "tab"),
            " ": gettext("spaces"),
            "|": "|",
        },
        "encoding": {name: name for name in ENCODINGS},
    }
    for option, control in dropdowns.items():
        is_visible = file is not None and _is_applicable(option, file)
        control.layout.display = None if is_visible else "none"
        if file is None:
            continue
        value = file.effective_options.get(option)
        value = AUTOMATIC if value is None else value
        value = value.lower() if option == "encoding" else value
        choices = {AUTOMATIC: gettext("automatic")} | labels[option]
        choices.setdefault(value, str(value))
        set_options(control, [(label, choice) for choice, label in choices.items()], value)
        is_requested = isinstance(file.result, ReadOptionError) and file.result.option == option
        (control.add_class if is_requested else control.remove_class)("dtv-invalid")


def _is_applicable(option: str, file: TableFile) -> bool:
    if option == "sheet":
        return len(file.worksheets) > 1
    if isinstance(file.result, Sheet):
        return file.result.options[option] is not None
    return option == "header_row" or not file.is_workbook
