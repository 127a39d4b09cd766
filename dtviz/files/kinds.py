"""The ways to read a column. These strings are the values of `read_table`'s `kinds`."""

from dtviz.i18n import gettext, gettext_noop

NUMBER, DECIMAL_COMMA = gettext_noop("number"), gettext_noop("number, decimal comma")
DATE, YEAR_FIRST = gettext_noop("date"), gettext_noop("date, year first")
DAY_FIRST, MONTH_FIRST = gettext_noop("date, day first"), gettext_noop("date, month first")
TIME, MONTH, QUARTER = gettext_noop("time"), gettext_noop("month"), gettext_noop("quarter")
DURATION, HOURS_FIRST = gettext_noop("duration"), gettext_noop("duration, hours first")
MINUTES_FIRST = gettext_noop("duration, minutes first")
CATEGORY, ANY_CASE = gettext_noop("category"), gettext_noop("category, any case")
SKIP = gettext_noop("skip")

#: The kinds that resolve an ambiguity. The part before the comma is the general kind.
SPECIFIC = {DECIMAL_COMMA, YEAR_FIRST, DAY_FIRST, MONTH_FIRST, HOURS_FIRST, MINUTES_FIRST, ANY_CASE}
KIND_BY_DECIMAL_MARK = {".": NUMBER, ",": DECIMAL_COMMA}


def get_kind_label(kind: str) -> str:
    """Return the translated name of `kind`."""
    return gettext(kind)
