"""Outputs are equal if their text and numbers are, however they are laid out or encoded."""

import base64
import re
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.ticker import MaxNLocator

import dtviz
from dtviz.rendering.escaping import create_image_tag
from lesson_outputs import diff_outputs, is_tick_sequence


def encode_base64(svg):
    data = base64.b64encode(svg.encode()).decode()
    return {"text/html": f'<img src="data:image/svg+xml;base64,{data}">'}


ENCODERS = {
    "svg": lambda svg: {"image/svg+xml": svg},
    "inline": lambda svg: {"text/html": f"<div>{svg}</div>"},
    "img": lambda svg: {"text/html": create_image_tag(svg, "A picture")},
    "base64": encode_base64,
}
for_each_encoder = pytest.mark.parametrize("encode", ENCODERS.values(), ids=ENCODERS)


def diff_bundles(stored, actual):
    return diff_outputs(
        *([{"output_type": "display_data", "data": bundle}] for bundle in (stored, actual))
    )


def draw_plot(tick_count=5, width=6, category="density"):
    axes = dtviz.plots.panels()
    axes.figure.set_figwidth(width)
    axes.barh([category, "sugar", "color"], [0.381, -0.262, 0.108], label="1")
    axes.annotate("0.381", (0.381, 0))
    axes.set_title("Gain of 17 melons")
    axes.legend()
    axes.xaxis.set_major_locator(MaxNLocator(tick_count))
    twin = axes.twinx()
    twin.plot([0, 0.3], [0, 4000])
    twin.yaxis.set_major_locator(MaxNLocator(tick_count))
    twin.yaxis.set_major_formatter("{x:,.0f}")
    return axes.svg


def draw_tree():
    model = dtviz.CARTClassifier().fit({"x": [1, 2, 3, 4, 5, 6]}, list("aabbcc"))
    return dtviz.draw(model).svg


@for_each_encoder
@pytest.mark.parametrize("tick_count", [3, 10])
def test_plot_with_other_coordinates_and_ticks_is_equal(encode, tick_count):
    stored, actual = draw_plot(), draw_plot(tick_count, width=8)
    assert stored.count("<text") != actual.count("<text")
    assert diff_bundles(encode(stored), encode(actual)) == []


@for_each_encoder
@pytest.mark.parametrize("draw", [draw_plot, draw_tree])
def test_every_changed_digit_is_detected(encode, draw):
    svg = draw()
    digit_indices = [
        index
        for label in re.finditer(r"(?<=>)[^<>]+(?=</text>|</tspan>)", svg)
        for index in range(*label.span())
        if svg[index].isdigit()
    ]
    assert len(digit_indices) > 20
    for index in digit_indices:
        changed = f"{svg[:index]}{(int(svg[index]) + 1) % 10}{svg[index + 1 :]}"
        assert diff_bundles(encode(svg), encode(changed)), svg[index - 80 : index + 20]


def test_changed_category_tick_is_detected():
    encode = ENCODERS["img"]
    diff = diff_bundles(encode(draw_plot()), encode(draw_plot(category="texture")))
    assert {"-density", "+texture"} <= set(diff)


def test_escaping_styles_comments_and_line_breaks_are_ignored():
    stored = "<svg><style>a{x:1}</style><text x='1'>it's &lt; 0.5 好</text></svg>"
    actual = (
        '<?xml version="1.0"?><!DOCTYPE svg><svg><!-- 3.12 --><metadata>3.12</metadata>'
        '<g><text x="2">it&#39;s &#60;</text>\n<text>0.5 &#x597D;</text></g></svg>'
    )
    quoted = f"<img alt='A picture' src='data:image/svg+xml,{quote(actual)}'/>"
    assert diff_bundles(ENCODERS["img"](stored), {"text/html": quoted}) == []


@pytest.mark.parametrize(
    ("mime_type", "template"),
    [
        ("text/plain", "gain {}"),
        ("text/markdown", "**{}**"),
        ("text/latex", "${}$"),
        ("text/html", "<table><tr><td>{}</td></tr></table>"),
        ("text/html", "<img alt='{} leaves'>"),
        ("text/html", "<img src='data:image/png;base64,AAA{}'>"),
        ("image/png", "AAA{}"),  # with no SVG beside it, only its bytes can be compared
    ],
)
def test_no_mime_type_is_exempt(mime_type, template):
    stored, changed = ({mime_type: template.format(digit)} for digit in (1, 2))
    assert diff_bundles(stored, stored) == []
    assert diff_bundles(stored, changed)
    assert diff_bundles(stored, {})


def test_indentation_of_plain_text_is_compared():
    assert diff_bundles({"text/plain": "root\n  leaf"}, {"text/plain": "root\nleaf"})


@pytest.mark.parametrize("labels", ["7", "3 3", "3 5", "1 2 4", "0.381 0.289 0.143"])
def test_data_is_not_a_tick_sequence(labels):
    assert not is_tick_sequence(labels.split())


@given(st.integers(-1000, 1000), st.integers(1, 5000), st.integers(2, 10))
def test_locator_output_is_a_tick_sequence(start, span, tick_count):
    ticks = MaxNLocator(tick_count).tick_values(start / 10, (start + span) / 10)
    assert is_tick_sequence([f"{tick:.6f}" for tick in ticks])
