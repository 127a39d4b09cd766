"""The rule for columns that identify rows: a split on one fits every row and learns nothing."""

import re
from collections.abc import Hashable

import pandas as pd
from pandas.api.types import infer_dtype

_IDENTIFIER_NAME = re.compile(
    r"(?i:(.*[ _.-])?(u?u?id|identifier)|([a-z.]+[ _.-])?n[or]\.?|#"
    r"|index|idx|row|row[ _.]?(names?|num(ber)?)|obs|ticket"
    r"|(serial|sample code|case|record|employee|account|phone|ticket|id)[ _.]?num(ber)?"
    r"|id[ _.].*|unnamed: 0|(.*[ _.-]|sur|first|last|full|user)?name)"
    r"|.*[a-z](I[dD]|No|Name)|I[dD][A-Z].*|.*([编序学工考账单证卡]号|号码|ID)|姓名|名字"
)
# Such a name fits features too ("paid", or the first column of a file with no header).
_POSSIBLE_IDENTIFIER_NAME = re.compile(
    r"(?i:column 1|.*id|.*number|example|instan(ce|t)|sample|case|record|patient|subject)|样[本例]"
)
_NUMERIC_DTYPES = {"integer", "floating", "mixed-integer-float"}
_CATEGORICAL_DTYPES = {"string", "categorical", "mixed", "mixed-integer"}


def is_identifier(name: Hashable, values: pd.Series) -> bool:
    """Return whether a column is an identifier or a near-identifier, such as a name or a ticket.

    Text is one if most of its values do not recur. Integers may be measurements, so they also
    need a name such as "id". Fractions, dates and ordered categories are never identifiers.

    >>> values = pd.Series([1, 2, 3])
    >>> is_identifier("PassengerId", values), is_identifier("age", values)
    (True, False)
    """
    dtype = infer_dtype(values)
    if dtype in _NUMERIC_DTYPES:
        return _is_numeric_identifier(str(name), values)
    if dtype not in _CATEGORICAL_DTYPES or getattr(values.dtype, "ordered", False):
        return False
    counts = values.value_counts(sort=False).to_numpy()
    row_count, distinct_count = counts.sum(), (counts > 0).sum()
    if _IDENTIFIER_NAME.fullmatch(str(name)) and (
        distinct_count == len(values) > 2 or distinct_count >= 100
    ):
        return True
    # The fewer the values, the stronger the evidence must be. The share of rows with a unique value
    # estimates how often a new row has a value that training never saw.
    return bool(
        (distinct_count >= 8 and distinct_count >= 0.9 * row_count)
        or (distinct_count >= 30 and distinct_count > 0.5 * row_count)
        or (distinct_count >= 100 and (counts == 1).sum() >= 0.25 * row_count)
    )


def _is_numeric_identifier(name: str, values: pd.Series) -> bool:
    has_identifier_name = _IDENTIFIER_NAME.fullmatch(name)
    if not has_identifier_name and not _POSSIBLE_IDENTIFIER_NAME.fullmatch(name):
        return False
    values = values.dropna()
    row_count, distinct_count = len(values), values.nunique()
    if row_count < 3 or (values % 1 != 0).any():
        return False
    if has_identifier_name:
        return bool(distinct_count == row_count or distinct_count > max(30, 0.7 * row_count))
    is_counter = distinct_count == row_count and values.max() - values.min() < 2 * row_count
    is_serial_number = distinct_count >= max(200, 0.9 * row_count) and values.min() >= 1000
    return bool(is_counter or is_serial_number)
