"""The kernel settings and the output comparison that nbval and refresh_lessons.py share.

A picture is compared by its text and numbers. Coordinates, colors, escaping and automatic axis
ticks are ignored, because a library release may change them in a lesson that is still right.
"""

import difflib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any
from urllib.request import urlopen

import matplotlib.font_manager  # noqa: F401  Builds the font cache, which a kernel would log.
from bs4 import BeautifulSoup, Tag

type Output = Mapping[str, Any]

WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json"
MARKUP_MIME_TYPES = {"text/html", "image/svg+xml"}
RASTER_MIME_TYPES = {"image/png", "image/jpeg"}
NUMBER = re.compile(r"[-−]?\d[\d,]*(\.\d+)?%?")

# A PNG has no readable text, so a pyplot figure is also output as SVG, and that is compared.
KERNEL_CONFIG = {
    "InlineBackend": {
        "figure_formats": ["png", "svg"],
        "rc": {"svg.fonttype": "none", "svg.hashsalt": "dtviz"},
    }
}


def create_kernel_environment(ipython_directory: Path) -> dict[str, str]:
    """Write an IPython profile, and return the environment variables that select it."""
    profile = ipython_directory / "profile_default"
    profile.mkdir()
    (profile / "ipython_kernel_config.json").write_text(json.dumps(KERNEL_CONFIG))
    return {
        "IPYTHONDIR": str(ipython_directory),
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "SOURCE_DATE_EPOCH": "0",  # the date in an SVG's metadata
    }


def diff_outputs(stored: Sequence[Output], actual: Sequence[Output]) -> list[str]:
    """Return a unified diff of one cell's outputs, which is empty if their content is equal."""
    stored_lines, actual_lines = (
        [line for output in outputs for line in extract_content(output)]
        for outputs in (stored, actual)
    )
    return list(difflib.unified_diff(stored_lines, actual_lines, "stored", "actual", lineterm=""))


def extract_content(output: Output) -> Iterator[str]:
    """Yield the lines of an output that are compared, under a heading for each MIME type."""
    if output["output_type"] == "stream":
        yield from [f"[{output['name']}]", *output["text"].split("\n")]
    elif output["output_type"] == "error":
        yield f"[error] {output['ename']}: {output['evalue']}"
    for mime_type, value in sorted(output.get("data", {}).items()):
        if mime_type == WIDGET_MIME_TYPE:  # a random id; the still picture is in text/html
            continue
        yield f"[{mime_type}]"
        if mime_type in MARKUP_MIME_TYPES:
            yield from extract_words(value)
        elif mime_type not in RASTER_MIME_TYPES or "image/svg+xml" not in output["data"]:
            yield from str(value).split("\n")


def extract_words(markup: str) -> Iterator[str]:
    """Yield the words of HTML or SVG in document order, including those of embedded images."""
    document = BeautifulSoup(f"<div>{markup}</div>", "html.parser")
    for element in [*document.select("style, script, metadata"), *find_tick_labels(document)]:
        element.extract()
    for element in document.descendants:
        if not isinstance(element, Tag):
            yield from element.get_text().split()  # empty for a comment or a declaration
            continue
        for attribute in ("alt", "title", "aria-label"):
            yield from element.get(attribute, "").split()
        source = element.get("src", "")
        if source.startswith("data:image/svg+xml"):
            with urlopen(source) as image:  # decodes both base64 and percent-encoding
                yield from extract_words(image.read().decode())
        elif source:
            yield source


def find_tick_labels(document: BeautifulSoup) -> Iterator[Tag]:
    """Yield the labels of automatic ticks: runs of aligned, evenly spaced numbers."""
    # Every number in a tree's nodes and edges is data.
    labels = document.select("text:not(.node text, .edge text)")
    for coordinate in ("x", "y"):
        for (_, is_numeric), group in groupby(labels, partial(get_run_key, coordinate)):
            run = list(group)
            if is_numeric and is_tick_sequence([label.text for label in run]):
                yield from run


def get_run_key(coordinate: str, label: Tag) -> tuple[str | None, bool]:
    """Return the label's position along `coordinate`, and whether its text is a number."""
    return label.get(coordinate), bool(NUMBER.fullmatch(label.text))


def is_tick_sequence(labels: Sequence[str]) -> bool:
    """Return whether `labels` are evenly spaced. Two labels must be multiples of their step."""
    values = [Fraction(re.sub("[,%]", "", label).replace("−", "-")) for label in labels]
    steps = {right - left for left, right in pairwise(values)}
    if len(steps) != 1 or 0 in steps:
        return False
    return len(values) > 2 or values[0] % steps.pop() == 0
