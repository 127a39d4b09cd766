"""Text metrics from a table of character widths, so that layout does not depend on fonts."""

import re
import unicodedata
from functools import lru_cache
from itertools import repeat

#: The Latin fonts here share one set of widths. A Chinese character is one em in any font.
CHINESE_FONT = "'PingFang SC','Microsoft YaHei','Noto Sans CJK SC'"
FONT = f"Arial,Helvetica,'Liberation Sans',{CHINESE_FONT},'DejaVu Sans',sans-serif"

# Widths in hundredths of an em, rounded up. Digits and the other lowercase letters take 56.
_CHARACTERS_BY_WIDTH = {
    23: "'ijl",
    28: " !,./:;I[\\]ft|",
    36: '()-r{}"`·',
    50: "Jcksvxyz*^",
    62: "+<=>~FTZ≤≥×−±",
    73: "&ABEKPSVXYCDHNRUw",
    84: "GOQMm",
    102: "%W@…→",
}
_WIDTHS = {character: width for width, group in _CHARACTERS_BY_WIDTH.items() for character in group}
_BOLD_EXTRA_WIDTH = 6
_WORD = re.compile(r"[^ _/]*[ _/]*")


@lru_cache(maxsize=4096)
def measure_text(text: str, size: float = 13, bold: bool = False) -> float:
    """Return an upper bound on the width of one line, in pixels.

    >>> measure_text("花瓣宽度", size=10)
    40.0
    """
    return sum(map(_measure_character, text, repeat(bold))) * size / 100


@lru_cache(maxsize=4096)
def _measure_character(character: str, bold: bool) -> int:
    """Return the width in hundredths of an em."""
    if unicodedata.east_asian_width(character) in "WF":
        return 100 if character.isalpha() else 130  # emoji are wider
    base = unicodedata.normalize("NFD", character)[0]
    if base in _WIDTHS or base.isascii():
        return _WIDTHS.get(base, 56) + _BOLD_EXTRA_WIDTH * (bold and not base.isdigit())
    return (75 if character.islower() else 100) + _BOLD_EXTRA_WIDTH * bold


def wrap_text(text: str, max_width: float, size: float = 13, bold: bool = False) -> list[str]:
    """Split `text` into lines of at most `max_width` pixels, whose concatenation is `text`.

    >>> wrap_text("mean concave points", 100)
    ['mean concave ', 'points']
    """
    if measure_text(text, size, bold) <= max_width:
        return [text]
    lines, line_width = [""], 0.0
    for word in _WORD.findall(text):
        for segment in [word] if measure_text(word, size, bold) <= max_width else word:
            segment_width = measure_text(segment, size, bold)
            if line_width and line_width + segment_width > max_width:
                lines.append("")
                line_width = 0
            lines[-1] += segment
            line_width += segment_width
    return lines
