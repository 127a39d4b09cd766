"""A worked solution, and its blocks: paragraphs, equations and tables."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any
from unicodedata import combining, east_asian_width

from dtviz.explain.markup import format_math, get_equality_sign, inline_fractions, to_html, to_text

# Translucent colors suit both the light and the dark theme.
_BORDER = "1px solid rgba(128,128,128,.55)"
_HIGHLIGHT = "rgba(66,135,245,.17)"
_PARAGRAPH_STYLES = {
    "title": "margin:0 0 .4em;font-size:1.12em;font-weight:bold",
    "heading": "margin:1.1em 0 .3em;font-weight:bold",
    "plain": "margin:.45em 0",
    "note": "margin:.45em 0;font-size:.93em;opacity:.8",
    "conclusion": f"margin:.6em 0;padding:.35em .7em;background-color:{_HIGHLIGHT};"
    "border-left:3px solid rgb(66,135,245)",
}


class Paragraph:
    """Whole sentences in markup. Empty ones are skipped."""

    def __init__(self, *sentences: str, style: str = "plain", indent: int = 0) -> None:
        self.markup, self.style, self.indent = " ".join(filter(None, sentences)), style, indent

    @property
    def text(self) -> str:
        return "  " * self.indent + to_text(self.markup)

    @property
    def html(self) -> str:
        indent = f";padding-left:{1.2 * self.indent:g}em" if self.indent else ""
        style = _PARAGRAPH_STYLES[self.style] + indent
        return f'<div style="{style}">{to_html(inline_fractions(self.markup))}</div>'


class Equation:
    """A left side and the lines that it equals. A line is one step, or a list of short steps."""

    def __init__(self, left: str, *lines: str | Sequence[str]) -> None:
        self.left, self.lines = left, lines

    def _format_lines(self) -> list[str]:
        """Put = or ≈ before each step, and skip a step that repeats the previous one."""
        lines, previous = [], None
        for line in self.lines:
            steps = []
            for step in [line] if isinstance(line, str) else line:
                if (text := to_text(step)) != previous:
                    steps.append(f"{get_equality_sign(step)}\N{NO-BREAK SPACE}{step}")
                previous = text
            if steps:
                lines.append(" ".join(steps))
        return lines

    @property
    def text(self) -> str:
        left = f"  {to_text(self.left)} "
        lines = [to_text(line).replace("\N{NO-BREAK SPACE}", " ") for line in self._format_lines()]
        return left + f"\n{' ' * _measure_width(left)}".join(lines)

    @property
    def html(self) -> str:
        left, *lines = (to_html(format_math(line)) for line in [self.left, *self._format_lines()])
        right = "".join(f"<div>{line}</div>" for line in lines)
        return (
            '<div style="display:flex;flex-wrap:wrap;align-items:baseline;margin:.3em 0 .3em .8em;'
            f'line-height:1.9"><div style="margin-right:.35em">{left}</div>'
            f'<div style="flex:1 1 17em">{right}</div></div>'
        )


@dataclass(frozen=True)
class TableBlock:
    """A table. `text_columns` are left-aligned, and a negative index counts from the end."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    highlighted: Collection[int] = ()  # row indices
    text_columns: Collection[int] = (0,)
    has_total: bool = False

    @property
    def _alignments(self) -> list[str]:
        text_columns = {index % len(self.header) for index in self.text_columns}
        return ["left" if index in text_columns else "right" for index in range(len(self.header))]

    @property
    def text(self) -> str:
        rows = [[to_text(cell) for cell in row] for row in (self.header, *self.rows)]
        widths = [max(map(_measure_width, column)) for column in zip(*rows, strict=True)]
        alignments = self._alignments

        def pad_cell(index: int, cell: str) -> str:
            padding = " " * (widths[index] - _measure_width(cell))
            return cell + padding if alignments[index] == "left" else padding + cell

        lines = ["  ".join(pad_cell(*cell) for cell in enumerate(row)).rstrip() for row in rows]
        separator = "-" * (sum(widths) + 2 * len(widths) - 2)
        lines.insert(1, separator)
        if self.has_total:
            lines.insert(-1, separator)
        return "\n".join(f"  {line}" for line in lines)

    @property
    def html(self) -> str:
        alignments = self._alignments

        def format_row(cells: Sequence[str], tag: str, style: str) -> str:
            content = "".join(
                f'<{tag} style="padding:2px .6em;text-align:{alignment}">{cell}</{tag}>'
                for alignment, cell in zip(alignments, cells, strict=True)
            )
            return f'<tr style="background-color:{style}">{content}</tr>'

        rows = [format_row(self.header, "th", f"transparent;border-bottom:{_BORDER}")]
        for index, row in enumerate(self.rows):
            style = _HIGHLIGHT if index in self.highlighted else "transparent"
            if self.has_total and index == len(self.rows) - 1:
                style += f";border-top:{_BORDER}"
            rows.append(format_row(row, "td", style))
        return (
            '<div style="overflow-x:auto;margin:.5em 0 .6em .8em"><table style="margin:0;'
            "width:auto;table-layout:auto;border-collapse:collapse;font-size:1em;color:inherit;"
            f'overflow-wrap:normal">{to_html(inline_fractions("".join(rows)))}</table></div>'
        )


type Block = Paragraph | Equation | TableBlock


class Working:
    """A worked solution, which every function of `dtviz.explain` returns.

    A notebook displays it as typeset math, and `print` as plain text.

    Attributes
    ----------
    value
        The result, unrounded.
    numbers : dict
        The intermediate results by name, unrounded.
    text : str
        The plain text.
    html : str
        A fragment for a web page or `ipywidgets.HTML`.

    Examples
    --------
    >>> from dtviz import explain
    >>> solution = explain.gini(counts=[3, 1])
    >>> solution.value, solution.numbers["weight"]
    (0.375, 4.0)
    """

    def __init__(self, title: str, blocks: Iterable[Block], value: Any, **numbers: Any) -> None:
        self.value, self.numbers = value, numbers
        self._blocks: list[Block] = [Paragraph(title, style="title"), *blocks]

    @cached_property
    def text(self) -> str:
        parts = [self._blocks[0].text]
        for previous, block in pairwise(self._blocks):
            is_run = type(block) is type(previous) and getattr(block, "style", "plain") == "plain"
            parts += ["\n" if is_run else "\n\n", block.text]
        return "".join(parts)

    @cached_property
    def html(self) -> str:
        # The two "ignore" classes stop MathJax 3 and MathJax 2 from reading users' dollar signs.
        return (
            '<div class="dtviz-working mathjax_ignore tex2jax_ignore" style="max-width:56em;'
            'line-height:1.45;text-align:left;overflow-wrap:break-word">\n'
            + "\n".join(block.html for block in self._blocks)
            + "\n</div>"
        )

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return self.html


def _measure_width(text: str) -> int:
    """Return the width in terminal columns, where a Chinese character takes two."""
    return sum(1 + (east_asian_width(c) in "WF") for c in text if not combining(c))
