"""Export of SVG pictures as SVG, PNG or PDF files. Typst does the conversion."""

import math
import re
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

lazy import matplotlib
lazy import typst

from dtviz.i18n import gettext
from dtviz.rendering.formatting import format_list
from dtviz.rendering.text import CHINESE_FONT, FONT

#: PNG pixels per CSS pixel, reduced where the image would exceed either limit.
PNG_SCALE, MAX_PNG_PIXELS, MAX_PNG_SIDE = 2, 60_000_000, 32_000

_CHINESE_TEXT = re.compile("(?<=>)(?=[^<]*[\u2e80-\u9fff\uff00-\uffef])[^<>]+(?=</text>)")

# The SVG is an input of this document, never part of its source, so no label is read as code.
_TYPST_DOCUMENT = b"""
#set document(date: none)
#set page(width: auto, height: auto, margin: 0pt)
#image(bytes(sys.inputs.svg), width: float(sys.inputs.width) * 1pt)
"""


def save_svg(svg: str, path: str | Path, extra_extensions: Iterable[str] = ()) -> None:
    """Write `svg` in the format of `path`'s extension.

    `extra_extensions` are those that the caller handles itself. The error message lists them too.
    """
    path = Path(path).expanduser()
    converters: dict[str, Callable[[str], bytes]]
    converters = {".svg": str.encode, ".png": _convert_to_png, ".pdf": _convert_to_pdf}
    extension = path.suffix.lower()
    if extension not in converters:
        raise ValueError(
            gettext("Unsupported file extension in {name!r}. Use one of {extensions}.").format(
                name=path.name, extensions=format_list([*converters, *extra_extensions])
            )
        )
    if extension != ".svg" and _CHINESE_TEXT.search(svg) and not _has_chinese_font():
        raise ValueError(
            gettext(
                "This picture has Chinese text, and the machine that runs Python has no Chinese "
                "font. Save it as SVG, which uses the viewer's fonts, or install Noto Sans CJK "
                "and restart the kernel."
            )
        )
    path.write_bytes(converters[extension](svg))


def _convert_to_png(svg: str) -> bytes:
    width, height = _read_size(svg)
    scale = min(
        PNG_SCALE, math.sqrt(MAX_PNG_PIXELS / (width * height)), MAX_PNG_SIDE / max(width, height)
    )
    return _compile_page(svg, "png", width * scale)


def _convert_to_pdf(svg: str) -> bytes:
    width, _ = _read_size(svg)
    return _compile_page(svg, "pdf", width)


def _read_size(svg: str) -> tuple[float, float]:
    """Return the width and height in CSS pixels. matplotlib states them in points."""
    attributes = ElementTree.fromstring(svg).attrib
    _, _, width, height = attributes["viewBox"].split()
    pixels_per_unit = 96 / 72 if attributes.get("width", "").endswith("pt") else 1
    return float(width) * pixels_per_unit, float(height) * pixels_per_unit


def _compile_page(svg: str, file_format: Literal["png", "pdf"], width: float) -> bytes:
    """Render `svg` on one page of `width` PDF points or PNG pixels."""
    # Typst uses the first installed family of a list, and then any font that has the character.
    svg = _CHINESE_TEXT.sub(rf'<tspan font-family="{CHINESE_FONT},{FONT}">\g<0></tspan>', svg)
    return typst.compile(
        _TYPST_DOCUMENT,
        format=file_format,
        ppi=72,
        font_paths=_load_fonts(),
        sys_inputs={"svg": svg, "width": str(width)},
        pdf_tags=False,
    )


@cache
def _load_fonts() -> typst.Fonts:
    """Load the system's fonts, and matplotlib's for a machine that has none."""
    return typst.Fonts(font_paths=[Path(matplotlib.get_data_path(), "fonts", "ttf")])


def _has_chinese_font() -> bool:
    """Compare two characters: without a font for them, both render as the same placeholder."""
    sample = (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 20"><text y="16">{}</text></svg>'
    )
    return _convert_to_png(sample.format("大")) != _convert_to_png(sample.format("小"))
