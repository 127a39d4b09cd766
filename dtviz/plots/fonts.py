"""Font fallbacks that cover every character, so that Chinese text causes no warning."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from matplotlib.artist import Artist
from matplotlib.font_manager import findfont, fontManager, get_font
from matplotlib.text import Text

# Both ship with matplotlib. The second has a placeholder, about one em wide, for every character.
_LATIN_FONT, _PLACEHOLDER_FONT = "DejaVu Sans", "Last Resort High-Efficiency"
_CHINESE_FONTS = ("Noto Sans CJK SC", "PingFang SC", "Hiragino Sans GB", "Microsoft YaHei")


@contextmanager
def use_portable_fonts(artist: Artist) -> Iterator[None]:
    """Within this block, text measures the same on every machine. An SVG's viewer draws it."""

    def is_relevant(record: logging.LogRecord) -> bool:
        return "font weight" not in record.getMessage()  # the placeholder font has no bold face

    logger = logging.getLogger("matplotlib.font_manager")
    logger.addFilter(is_relevant)
    for text in artist.findobj(Text):
        text.set_fontfamily([_LATIN_FONT, _PLACEHOLDER_FONT])
    try:
        yield
    finally:
        logger.removeFilter(is_relevant)
        set_installed_fonts(artist)


def set_installed_fonts(artist: Artist, keep_bold: bool = True) -> None:
    """Set the fonts with which matplotlib itself rasterizes text, as in a pyplot figure.

    matplotlib logs a warning for each listed font that lacks a bold face. So bold text lists the
    fallbacks only if it needs them, and then loses its weight unless `keep_bold`.
    """
    for text in artist.findobj(Text):
        is_bold = text.get_fontweight() not in ("normal", 400)
        if is_bold and set(text.get_text()) <= _load_latin_characters():
            text.set_fontfamily(_LATIN_FONT)
            continue
        text.set_fontfamily([_LATIN_FONT, *_find_chinese_font(), _PLACEHOLDER_FONT])
        if not keep_bold:
            text.set_fontweight("normal")


@cache
def _load_latin_characters() -> set[str]:
    return {"\n", *map(chr, get_font(findfont(f"{_LATIN_FONT}:bold")).get_charmap())}


@cache
def _find_chinese_font() -> list[str]:
    installed = {font.name for font in fontManager.ttflist}
    return [name for name in _CHINESE_FONTS if name in installed][:1]
