"""Parsers for numbers, dates and times as people write them. NaN or NaT marks a failure.

Each takes a column's distinct values. pandas parses the dates, but only the forms listed here and
in an explicit order: on its own it accepts nearly any text, and chooses the order for each value.
"""

import re
from collections import Counter
from datetime import date, timedelta
from numbers import Real
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from dtviz.files import kinds

type ValuesByKind = dict[str, np.ndarray]
#: In lower case, what stands for a missing value among numbers or dates.
MISSING_MARKERS = {"na", "n/a", "n.a.", "n.a", "nan", "nat", "null", "<na>"}
MISSING_MARKERS |= {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
_NUMBER = r"""(?x) [-+]?
    (?: (?: \d+ | [1-9]\d?\d? (?: [GROUP '’] \d\d\d )+ ) (?: [POINT]\d* )? | [POINT]\d+ )
    (?: [eE][-+]?\d+ )?"""
NUMBER_PATTERNS = {
    point: re.compile(_NUMBER.replace("POINT", point).replace("GROUP", group))
    for point, group in ((".", ","), (",", "."))
}
TO_PYTHON_SYNTAX = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}
# A sign, a currency, a number and a unit.
_QUANTITY = re.compile(r"([-+]?) ?([$€£¥]?) ?([-+]?[\d.,][\d., '’]*(?<=\d)) ?([^\d.,+-]\D{0,11})?")
# A negative amount in accounts. With no mark among its digits, (1) or 2- may be a label or a grade.
_AMOUNT = r"[$€£¥]?\d+(?:[.,]\d+)+(?: ?€)?"
_DEBIT = re.compile(rf"\(({_AMOUNT})\)|({_AMOUNT})-")
_ACCOUNTING_SIGN = re.compile(r"^[\d.,]+$|[$€£¥]|\.\d\d[)-]$")  # A credit, a currency or cents.

_MONTH_NAME = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_TIME = r"((?:[ T]\d{1,2}:\d\d[\d:.]*(?: ?[AaPp][Mm])?(?: ?(?:Z|UTC|[-+]\d\d:?\d\d))?)?)"
_GMT_OFFSET = re.compile(r"GMT(?:([-+])(\d\d?)(?::(\d\d))?)?$")  # As Google Forms writes it.
_ISO_ORDER_DATE = re.compile(r"(\d{4}|\d\d(?=年))[-/.年](\d\d?)[-/.月](\d\d?)日?" + _TIME)
_ANY_ORDER_DATE = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d|(?<=/)\d)" + _TIME)
_DAY_AND_MONTH = rf"(\d\d?[-/ ]{_MONTH_NAME}|{_MONTH_NAME}[- ]\d\d?)"
_NAMED_DATE = re.compile(rf"(?i){_DAY_AND_MONTH},?[-/ ](\d{{4}}|\d\d){_TIME}")
# The groups of year, month and day in _ANY_ORDER_DATE.
_ORDERS = {kinds.MONTH_FIRST: (3, 1, 2), kinds.DAY_FIRST: (3, 2, 1), kinds.YEAR_FIRST: (1, 2, 3)}
_CLOCK = re.compile(r"(?i)\d\d?(:[0-5]\d(:[0-5]\d(\.\d+)?)?|(?= ?[ap]))( ?[ap]\.?m\.?)?")
_DURATION = re.compile(r"(?:(\d{1,5}) days?,? )?(\d{1,6}):([0-5]\d)(?::([0-5]\d))?(\.\d+)?")
_YEAR, _ORDINAL = r"((?:1[89]|20)\d\d)", "(0?[1-9]|1[0-2])"
_YEAR_AND_MONTH = rf"{_YEAR}(-(?=\d\d)|[/年]){_ORDINAL}月?"  # 2024-1 is as often a school term.
_MONTH = re.compile(rf"(?i){_YEAR_AND_MONTH}|({_ORDINAL}[-/]|{_MONTH_NAME},?[- ]){_YEAR}")
_QUARTER = re.compile(rf"(?i){_YEAR}[- ]?q([1-4])|q([1-4])[-/ ]{_YEAR}")
#: Text that starts otherwise fits no parser.
PARSABLE_START = re.compile(rf"(?i)[-+$€£¥.,\d]|{_MONTH_NAME},?[- ]\d|q\d")


def normalize_symbols(values: list[Any]) -> list[Any]:
    """Write full-width characters as ASCII, and negative amounts with a leading "-".

    >>> normalize_symbols(["−１２", "($1,200.50)", "0,3-", "(1)", "2-"])
    ['-12', '-$1,200.50', '-0,3', '(1)', '2-']
    """
    cells = [normalize("NFKC", v).replace("−", "-") if isinstance(v, str) else v for v in values]
    debits = [isinstance(c, str) and c.endswith((")", "-")) and _DEBIT.fullmatch(c) for c in cells]
    if not any(debits) or not any(_ACCOUNTING_SIGN.search(str(cell)) for cell in cells):
        return cells  # Pairs such as (5,10) are not amounts.
    return [f"-{d[1] or d[2]}" if d else cell for cell, d in zip(cells, debits, strict=True)]


def strip_unit(values: list[Any]) -> tuple[list[Any], str]:
    """Remove the most frequent unit or currency sign, and return it too.

    >>> strip_unit(["5 kg", "-1.5kg", "7", "2 g"])
    (['5', '-1.5', '7', '2 g'], 'kg')
    """
    matches = [_QUANTITY.fullmatch(value) if isinstance(value, str) else None for value in values]
    units = [match and match[2] + (match[4] or "") for match in matches]
    unit = next((unit for unit, _ in Counter(filter(None, units)).most_common(1)), "")
    pairs = zip(values, matches, units, strict=True)
    return [m[1] + m[3] if m and unit and own == unit else value for value, m, own in pairs], unit


def parse_numbers(values: list[Any]) -> ValuesByKind:
    """Parse with each decimal mark.

    >>> parse_numbers(["1,234.5", "1,5", "1 234", "x"])[kinds.NUMBER].tolist()
    [1234.5, nan, 1234.0, nan]
    """
    marks = kinds.KIND_BY_DECIMAL_MARK.items()
    return {kind: np.array([_parse_number(v, mark) for v in values], float) for mark, kind in marks}


def _parse_number(value: Any, decimal: str) -> Any:
    if isinstance(value, str):
        is_number = NUMBER_PATTERNS[decimal].fullmatch(value)
        value = float(value.translate(TO_PYTHON_SYNTAX[decimal])) if is_number else np.nan
    is_real = isinstance(value, (float, Real)) and not isinstance(value, bool)
    return value if is_real and abs(value) != np.inf else np.nan


def parse_dates(values: list[Any]) -> ValuesByKind:
    """Parse in each order of day, month and year. A time with a zone is converted to UTC.

    >>> parse_dates(["31/1/24", "1/31/2024", "2024年2月1日"])[kinds.DAY_FIRST].astype("M8[D]")
    array(['2024-01-31',        'NaT', '2024-02-01'], dtype='datetime64[D]')
    """
    has_order = any(isinstance(value, str) and _ANY_ORDER_DATE.match(value) for value in values)
    orders = _ORDERS if has_order else [kinds.DAY_FIRST]
    return {order: _to_datetimes([_reorder_date(v, order) for v in values]) for order in orders}


def _reorder_date(value: Any, order: str) -> str | None:
    """Rewrite a date with a four-digit year, in a form that has one meaning."""
    if not isinstance(value, str):
        return value.isoformat() if isinstance(value, date) else None
    text = _GMT_OFFSET.sub(lambda m: f"{m[1] or '+'}{m[2] or 0:0>2}:{m[3] or '00'}", value)
    if match := _NAMED_DATE.fullmatch(text):
        return f"{re.sub('[-/]', ' ', match[1])} {_expand_year(match[2])}{match[3]}"
    if match := _ISO_ORDER_DATE.fullmatch(text):
        year, month, day, time = match.groups()
    elif match := _ANY_ORDER_DATE.fullmatch(text):
        year, month, day, time = match.group(*_ORDERS[order], 4)
    else:
        return None
    is_valid = len(year) > 1 and 1 <= int(month) <= 12 and len(day) <= 2
    return f"{_expand_year(year)}-{month:0>2}-{day:0>2}{time}" if is_valid else None


def _expand_year(year: str) -> str:
    """Two digits mean 1930 to 2029, as in Excel."""
    return year if len(year) == 4 else f"20{year}" if int(year) < 30 else f"19{year}"


def _to_datetimes(texts: list[Any]) -> np.ndarray:
    parsed = pd.to_datetime(texts, format="mixed", errors="coerce", utc=True)
    return parsed.tz_localize(None).to_numpy("M8[us]")


def parse_times(values: list[Any]) -> ValuesByKind:
    """Parse as times of day (moments of one day), durations, months and quarters (first months).

    >>> parsed = parse_times(["1pm", "45:10", "2024年4月", "Q3 2024"])
    >>> [str(parsed[kind][index]) for index, kind in enumerate(list(parsed)[:4])]
    ['2000-01-01T13:00:00.000000', '162600000000 microseconds', '2024-04', '2024-07']
    """
    texts = list(map(str, values))
    times = [m and f"2000-01-01 {m[0]}" for m in map(_CLOCK.fullmatch, texts)]
    months = [m and m[0].replace("年", "/").rstrip("月") for m in map(_MONTH.fullmatch, texts)]
    matches = map(_QUARTER.fullmatch, texts)
    quarters = [m and f"{m[1] or m[4]}-{3 * int(m[2] or m[3]) - 2:02}" for m in matches]
    return {
        kinds.TIME: _to_datetimes(times),
        kinds.HOURS_FIRST: np.array([_parse_duration(v, True) for v in values], "m8[us]"),
        kinds.MONTH: _to_datetimes(months).astype("M8[M]"),
        kinds.QUARTER: np.array(quarters, "M8[M]"),
        kinds.MINUTES_FIRST: np.array([_parse_duration(v, False) for v in values], "m8[us]"),
    }


def _parse_duration(value: Any, hours_first: bool) -> timedelta | None:
    """A duration with two parts, such as 45:10, starts with hours or with minutes."""
    if not (match := _DURATION.fullmatch(str(value))):
        return value if isinstance(value, timedelta) else None
    days, hours, minutes, seconds, fraction = (float(part or 0) for part in match.groups())
    if not match[4] and (match[5] or not hours_first):  # Only seconds have a fraction.
        hours, minutes, seconds = 0, hours, minutes
    return timedelta(days, hours=hours, minutes=minutes, seconds=seconds + fraction)
