"""Message translation through gettext.

Every message is a whole sentence or label with named placeholders, translated when it is
displayed: ``gettext("Column {name!r} is empty.").format(name=name)``.
"""

from gettext import NullTranslations

_catalog = NullTranslations()


def gettext(message: str) -> str:
    """Translate `message` into the current language."""
    return _catalog.gettext(message)


def ngettext(singular: str, plural: str, count: float) -> str:
    """Translate the form that agrees with `count`. A fractional count takes the plural."""
    return _catalog.ngettext(singular, plural, round(count) if round(count, 9) % 1 == 0 else 2)


def pgettext(context: str, message: str) -> str:
    """Translate a short `message` whose meaning depends on `context`."""
    return _catalog.pgettext(context, message)


def gettext_noop(message: str) -> str:
    """Mark a constant for extraction. The caller passes it to `gettext` when it is displayed."""
    return message
