"""The markup of a worked solution, which converts to HTML and to plain text.

Math is set in ordinary HTML with inline styles, because an untrusted notebook strips MathML and
style sheets, and MathJax would read the `$` in a user's column name.

    <m>…</m>      math: single letters are italic, and ₂ or ᵛ become subscripts or superscripts
    <n>…</n>      literal text, such as a user's name or value
    <f>…<o>…</f>  a fraction          <g>…</g>  tall parentheses    <t>…</t>  no line break
    <h>…</h>      only in plain text  <r>       the next number is rounded

>>> to_text(f"<m>{format_square(format_fraction(8, 17))} + p<sub>{format_name('R&D')}</sub></m>")
'(8/17)² + p_R&D'
"""

import html
import re
from collections.abc import Callable, Sequence

from dtviz.rendering.escaping import escape_text
from dtviz.rendering.formatting import format_exact, format_value, join_items

MAX_NAME_LENGTH = 120
ROUNDED = "<r>"

_MATH_STYLE = "font-family:'STIX Two Text',Cambria,'Times New Roman',serif;font-size:1.16em"
_SUPERSCRIPTS, _SUBSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹ᵛ", "₂ₖᵢₜᵥ"
_TO_SUPERSCRIPT = str.maketrans("0123456789v", _SUPERSCRIPTS)
_TO_BASELINE = str.maketrans(_SUPERSCRIPTS + _SUBSCRIPTS, "0123456789v2kitv")
_SYMBOL = re.compile(
    r"<n>.*?</n>|<[^>]*>|&#?\w+;"
    r"|(?P<i>(?<![A-Za-z0-9])[A-Za-zαρ](?![A-Za-z])[\u0303\u0304]?)"
    rf"|(?P<sup>[{_SUPERSCRIPTS}]+)|(?P<sub>[{_SUBSCRIPTS}])"
)
_MATH = re.compile(r"<m>.*?</m>")
_SIMPLE_FRACTION = re.compile(r"<f>((?:<r>)?[\d.]+)<o>((?:<r>)?[\d.]+)</f>")
_TAG = re.compile(r"<[^>]*>")
# Too small to see, but copied and read aloud, and what remains wherever styles are stripped.
_HIDDEN_SPAN = '<span style="font-size:0">'
_HTML_BY_TAG = {
    "<m>": f'<span style="{_MATH_STYLE}">',
    "<t>": '<span style="white-space:nowrap">',
    "<h>": _HIDDEN_SPAN,
    **dict.fromkeys(["</m>", "</t>", "</h>"], "</span>"),
    "<sub>": '<sub style="font-size:.72em;line-height:0">',
    "<sup>": '<sup style="font-size:.72em;line-height:0">',
    "<n>": "<bdi>",
    "</n>": "</bdi>",
    # Blocks, because JupyterLab 4.4 strips flex boxes from an untrusted notebook.
    "<f>": '<span style="display:inline-block;vertical-align:middle;text-align:center;'
    'line-height:1.25;margin:2px 3px"><span style="display:block">',
    "<o>": f"{_HIDDEN_SPAN}/</span></span>"
    '<span style="display:block;border-top:1px solid;padding-top:1px">',
    "</f>": "</span></span>",
    "<g>": '<span style="display:inline-block;border-left:1.5px solid;border-right:1.5px solid;'
    f'border-radius:7px/50%;padding:0 4px;margin:0 2px">{_HIDDEN_SPAN}(</span>',
    "</g>": f"{_HIDDEN_SPAN})</span></span>",
    "<power>": '<span style="font-size:.75em;vertical-align:1.1em">',
    "</power>": "</span>",
    "<sum>": '<span style="font-size:1.5em;vertical-align:-.12em;line-height:1">∑</span>',
    ROUNDED: "",
}
_TEXT_BY_TAG = {"<o>": "/", "<g>": "(", "</g>": ")", "<sub>": "_", "<sum>": "Σ", "<power>": "^"}


def to_html(markup: str) -> str:
    def typeset_symbol(match: re.Match[str]) -> str:
        tag, text = match.lastgroup, match[0]
        if tag in ("sub", "sup"):
            text = text.translate(_TO_BASELINE)
            text = f"<i>{text}</i>" if text.isalpha() else text
        return f"<{tag}>{text}</{tag}>" if tag else text

    markup = _MATH.sub(lambda match: _SYMBOL.sub(typeset_symbol, match[0]), markup)
    return _TAG.sub(lambda tag: _HTML_BY_TAG.get(tag[0], tag[0]), markup)


def to_text(markup: str) -> str:
    markup = markup.replace("<power>2</power>", "²")
    return html.unescape(_TAG.sub(lambda tag: _TEXT_BY_TAG.get(tag[0], ""), markup))


def inline_fractions(markup: str) -> str:
    """Write each fraction of two numbers with a slash, so that it fits a line of text."""
    return _SIMPLE_FRACTION.sub(r"\1/\2", markup)


def get_equality_sign(markup: str) -> str:
    """Return the sign that precedes `markup` in an equation."""
    return "≈" if ROUNDED in markup else "="


def format_name(value: object) -> str:
    """Return `value` as literal text. Everything from a user's table must pass through here."""
    text = format_value(value)
    if len(text) > MAX_NAME_LENGTH:
        text = f"{text[: MAX_NAME_LENGTH - 31]}…{text[-30:]}"
    return f"<n>{escape_text(text)}</n>"


def join_names(values: Sequence[object], max_count: int = 6, conjunction: bool = True) -> str:
    """List the first `max_count` values, and count the others without formatting them."""
    names = [format_name(value) for value in values[:max_count]]
    return join_items(names + [""] * (len(values) - max_count), max_count, conjunction)


def format_math(formula: object) -> str:
    return f"<m>{formula}</m>"


def format_number(number: float) -> str:
    """Format a number in full, with a typographic minus sign."""
    return format_exact(number).replace("-", "−")


def parenthesize_negative(number: str) -> str:
    return f"({number})" if number.removeprefix(ROUNDED).startswith("−") else number


def format_fraction(numerator: object, denominator: object) -> str:
    """Format a fraction. In plain text, a part that has an operator gets parentheses."""
    top, bottom = (
        f"<h>(</h>{part}<h>)</h>" if re.search(" [−+×] |<f>", part) else part
        for part in (str(numerator), str(denominator))
    )
    return f"<f>{top}<o>{bottom}</f>"


def format_group(formula: str) -> str:
    """Enclose `formula` in parentheses of its own height."""
    return f"<g>{formula}</g>" if "<f>" in formula else f"({formula})"


def format_square(formula: str) -> str:
    return format_group(formula) + ("<power>2</power>" if "<f>" in formula else "²")


def format_superscript(number: int) -> str:
    return str(number).translate(_TO_SUPERSCRIPT)


def format_series[T](
    items: Sequence[T], format_term: Callable[[T], str], max_count: int, operator: str = "+"
) -> str:
    """Join terms with `operator`. Beyond `max_count` terms, the middle ones are elided.

    >>> to_text(format_series(range(1, 101), str, max_count=4))
    '1 + 2 + 3 + ⋯ + 100'
    """
    if len(items) > max_count:
        terms = [*map(format_term, items[: max_count - 1]), "⋯", format_term(items[-1])]
    else:
        terms = [format_term(item) for item in items]
    return " ".join([f"<t>{terms[0]}</t>", *(f"<t>{operator} {term}</t>" for term in terms[1:])])
