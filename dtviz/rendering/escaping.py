"""Escaping, so that users' text stays text in HTML and SVG."""

import re
from functools import lru_cache

import markupsafe

# XML cannot hold control characters, lone surrogates or the two non-characters.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def replace_unprintable(text: str) -> str:
    """Return `text` on one line, with a space for each character that cannot be displayed."""
    return text if text.isprintable() else _UNPRINTABLE.sub(" ", text)


@lru_cache(maxsize=4096)
def escape_text(text: str) -> str:
    """Escape one line of text for HTML or SVG, between tags or in an attribute.

    >>> escape_text("R&D <18")
    'R&amp;D &lt;18'
    """
    return str(markupsafe.escape(replace_unprintable(str(text))))


def create_image_tag(svg: str, alt: str) -> str:
    """Wrap `svg` in an `img` element, the one form that an untrusted notebook displays."""
    # Only what a URL or an attribute forbids is encoded, so stored numbers stay readable.
    data = svg
    for character in '%#"&<>\n\r\t':
        data = data.replace(character, f"%{ord(character):02X}")
    return f'<img src="data:image/svg+xml;charset=utf-8,{data}" alt="{escape_text(alt)}">'
