"""From a path or bytes to a report on each column, and on the file as a whole."""

import os
from pathlib import Path

from dtviz.files import arff, delimited, inference, layout, workbook
from dtviz.files.decoding import decode_text
from dtviz.files.options import LIMITS
from dtviz.files.report import ColumnReport
from dtviz.i18n import gettext

type FileSource = str | os.PathLike[str] | bytes | bytearray | memoryview
#: For file choosers. The reader recognizes a format by its content.
FILE_EXTENSIONS = (".csv", ".tsv", ".txt", ".xlsx", ".arff", ".tab", ".data", ".dat", ".test")


def load_columns(source: FileSource, table: layout.RawTable) -> list[ColumnReport]:
    """Return a report for each column. `table` holds the options, and collects the file's notes."""
    data = _load_bytes(source)
    if data.startswith(workbook.SIGNATURES):
        workbook.read_workbook(data, table)
    else:
        text, encoding = decode_text(data, table.options.encoding)
        table.used_options["encoding"] = encoding
        if not text.isascii() and not encoding.lower().startswith("utf"):
            note = gettext("Read as {encoding}. If letters look wrong, choose another encoding.")
            table.notes.append(note.format(encoding=encoding))
        if arff.RELATION.match(text):
            attributes = arff.read_arff(text)
            pairs = zip(table.apply_names(list(attributes)), attributes.values(), strict=True)
            return [ColumnReport.from_series(name, series) for name, series in pairs]
        delimited.read_delimited(text, table)
    columns = layout.extract_columns(table)
    inference.apply_missing_markers(columns, table)
    preferred = inference.find_preferred_kinds([*columns.values()], table)
    return [ColumnReport.from_cells(name, cells, preferred) for name, cells in columns.items()]


def _load_bytes(source: FileSource) -> bytes:
    if isinstance(source, str | os.PathLike):
        if not (path := Path(source).expanduser().absolute()).is_file():
            message = gettext("There is no {path!r}. In JupyterLab, drag the file to the sidebar.")
            raise FileNotFoundError(message.format(path=str(path)))
        LIMITS.check_file_size(path.stat().st_size)
        source = path.read_bytes()
    if not isinstance(source, bytes | bytearray | memoryview):
        message = gettext("source must be a file's path or its bytes, not {type_name}.")
        raise TypeError(message.format(type_name=type(source).__name__))
    LIMITS.check_file_size(len(source))
    if not source:
        raise ValueError(gettext("The file is empty. Save it again."))
    return bytes(source)
