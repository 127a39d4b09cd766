"""Weka's ARFF format.

No library fits: SciPy reads neither sparse rows nor strings, and liac-arff has no dates or wheel.
"""

import re

import pandas as pd

from dtviz.files.options import LIMITS
from dtviz.i18n import gettext

RELATION = re.compile(r"(?im)\A\s*+(?:%(?s:.*?)^[ \t]*)?@relation\b")  # Comments may come first.
# A quoted value, a brace, a comment or a bare value. Commas and whitespace separate tokens.
_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+"|[{}]|%.*|[^\s,{}%]+""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
# Java's date fields as strftime's. Any other run of one letter, such as dd or HH, is that letter.
_DATE_FIELD = re.compile(r"'([^']+)'|([A-Za-z])\2*")
_DIRECTIVES = {"yyyy": "Y", "M": "m", "MM": "m", "MMM": "b", "MMMM": "B", "mm": "M", "m": "M"}
_DIRECTIVES |= {"hh": "I", "h": "I", "ss": "S", "SSS": "f", "a": "p", "EEE": "a", "Z": "z"}
_DIRECTIVES |= {"z": "Z", "X": "z", "XXX": "z", "EEEE": "A"}


def read_arff(text: str) -> dict[str, pd.Series]:
    """Return each attribute's values, with the declared types and category order."""
    types, rows = dict[str, list[str]](), list[list[str]]()
    defaults = None  # What a sparse row omits, known from @data on.
    for line_number, line in enumerate(text.split("\n"), 1):
        try:
            match [token for token in _TOKEN.findall(line) if token[0] != "%"]:
                case [keyword, name, *declaration] if keyword.lower() == "@attribute":
                    types[_strip_quotes(name)] = declaration
                case [keyword] if keyword.lower() == "@data":
                    defaults = [_get_sparse_default(declaration) for declaration in types.values()]
                case [_, *_] as tokens if defaults is not None:
                    rows.append(_parse_row(tokens, defaults))
        except ValueError, IndexError:
            message = gettext("Line {line} does not match the file's @attribute declarations.")
            raise ValueError(message.format(line=line_number)) from None
        LIMITS.check_shape(len(rows), len(types))
    if not rows:
        raise ValueError(gettext("The file has no rows of data."))
    columns = zip(types, zip(*rows, strict=True), strict=True)
    return {name: _convert_column(name, types[name], tokens) for name, tokens in columns}


def _strip_quotes(token: str) -> str:
    is_bare = token[0] not in "'\""
    return token if is_bare else re.sub(r"\\(.)", lambda m: _ESCAPES.get(m[1], m[1]), token[1:-1])


def _get_sparse_default(declaration: list[str]) -> str:
    """A sparse row omits zeros, and zero is a nominal attribute's first category."""
    type_name = declaration[0].lower()
    return declaration[1] if type_name == "{" else "?" if type_name in ("string", "date") else "0"


def _parse_row(tokens: list[str], defaults: list[str]) -> list[str]:
    """A sparse row is in braces, with an index before each value."""
    row, is_sparse = defaults.copy(), tokens[0] == "{"
    indices = map(int, tokens[1:-1:2]) if is_sparse else range(len(row))
    for index, token in zip(indices, tokens[2:-1:2] if is_sparse else tokens, strict=True):
        row[index] = token
    return row


def _convert_column(name: str, declaration: list[str], tokens: tuple[str, ...]) -> pd.Series:
    texts = [None if token == "?" else _strip_quotes(token) for token in tokens]
    cells = pd.Series(texts, range(1, len(texts) + 1), dtype=object)
    match declaration[0].lower():
        case "{":
            categories = pd.Index(dict.fromkeys(map(_strip_quotes, declaration[1:-1])))
            values = pd.Categorical.from_codes(categories.get_indexer(cells), categories)
        case "string":
            values = pd.Categorical(texts)
        case "date":
            pattern = _strip_quotes(declaration[1]) if declaration[1:] else ""
            fields = _DATE_FIELD.sub(lambda m: m[1] or f"%{_DIRECTIVES.get(m[0], m[2])}", pattern)
            dates = pd.to_datetime(cells, format=fields or "ISO8601", errors="coerce", utc=True)
            values = dates.dt.tz_localize(None).array
        case _:
            values = pd.to_numeric(cells, errors="coerce").to_numpy()
    if len(invalid := cells[pd.isna(values) & cells.notna()]):
        message = gettext("Column {name!r} holds {value!r}, which its @attribute does not allow.")
        raise ValueError(message.format(name=name, value=invalid.iloc[0]))
    return pd.Series(values, cells.index)
