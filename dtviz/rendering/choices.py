"""Error messages for an argument that is not one of its choices."""

from collections.abc import Iterable
from difflib import get_close_matches

from dtviz.i18n import gettext
from dtviz.rendering.formatting import format_list


def suggest_choice(value: object, choices: Iterable[object]) -> str:
    """Return sentences that list `choices` and name the one closest to `value`.

    >>> suggest_choice("colr", ["color", "root"])
    "Did you mean 'color'? Choose from 'color', 'root'."
    """
    choice_by_text = {str(choice).lower(): choice for choice in choices}
    listed = format_list(choice_by_text.values(), max_count=12)
    if matches := get_close_matches(str(value).lower(), choice_by_text, n=1):
        return gettext("Did you mean {closest!r}? Choose from {choices}.").format(
            closest=choice_by_text[matches[0]], choices=listed
        )
    return gettext("Choose from {choices}.").format(choices=listed)


def check_choice(parameter: str, value: object, choices: Iterable[str]) -> None:
    """Raise ValueError unless `value` is one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(
            gettext("Unknown {parameter} {value!r}. {suggestion}").format(
                parameter=parameter, value=value, suggestion=suggest_choice(value, choices)
            )
        )
