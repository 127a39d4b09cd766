"""Colors, contrast, and the files that a picture exports."""

from itertools import combinations

import graphviz
import numpy as np
import pandas as pd
import pygraphviz
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_rgb
from matplotlib.image import imread

import dtviz
from dtviz.rendering import colors, svg
from dtviz.rendering.text import measure_text, wrap_text
from tests.diagram.svg_parser import ParsedDiagram
from tests.helpers import load_xy

#: Linear RGB as seen without one cone type (Machado, Oliveira and Fernandes, 2009).
VISION_MATRICES = {
    "normal": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
}


def compute_luminance(color):
    rgb = np.array(to_rgb(color))
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722]


def compute_contrast(first, second):
    """Return the contrast ratio of two colors, as WCAG defines it."""
    dark, light = sorted(map(compute_luminance, (first, second)))
    return (light + 0.05) / (dark + 0.05)


@pytest.fixture(autouse=True)
def default_colors():
    yield
    dtviz.set_colors()


@pytest.fixture(scope="module")
def iris():
    return dtviz.CARTClassifier(max_depth=2).fit(*load_xy("iris"))


def test_class_colors_are_distinct():
    assert len(set(colors.get_class_colors(range(500)))) == 500


@pytest.mark.parametrize("vision", VISION_MATRICES)
def test_first_colors_are_distinct_under_color_blindness(vision):
    linear = np.array([to_rgb(color) for color in colors.get_class_colors(range(7))]) ** 2.2
    perceived = (linear @ np.transpose(VISION_MATRICES[vision])).clip(0, 1) ** (1 / 2.2)
    assert min(np.linalg.norm(a - b) for a, b in combinations(perceived, 2)) > 0.12


def test_set_colors_invalidates_cached_boxes(iris):
    before = dtviz.draw(iris).svg
    dtviz.set_colors({"setosa": "teal"})
    assert ParsedDiagram(dtviz.draw(iris)).nodes[1].tint[0] == "#008080"
    assert colors.PALETTE[0] not in dtviz.draw(iris).svg
    dtviz.set_colors()
    assert dtviz.draw(iris).svg == before


def test_custom_color_is_not_reused():
    dtviz.set_colors({"b": colors.PALETTE[0]})
    assert len(set(colors.get_class_colors("abc"))) == 3


def test_invalid_color_raises_and_keeps_previous_colors():
    dtviz.set_colors({"a": "red"})
    with pytest.raises(ValueError, match=r"'tael'.* class 'a'"):
        dtviz.set_colors({"a": "tael"})
    assert colors.get_class_colors("a") == ["#ff0000"]


@pytest.mark.parametrize("theme", [colors.LIGHT_THEME, colors.DARK_THEME])
def test_text_has_contrast_on_every_background(theme):
    pairs = [(theme[a], theme[b]) for a in ("text", "muted") for b in ("background", "node")]
    pairs += [(theme["background"], theme[tag]) for tag in ("accent", "alert")]
    pairs += [(theme["muted"], colors.mix_colors(theme["node"], theme["accent"], 0.2))]
    for color in [*colors.get_class_colors(range(30)), *colors.GRADIENT, "#000000", "#ffffff"]:
        pairs += [(theme["text"], colors.mix_colors(theme["neutral"], color, colors.FILL_OPACITY))]
        pairs += [
            (
                theme["faint"],
                colors.mix_colors(
                    theme["background"], color, colors.FILL_OPACITY * svg.FADED_OPACITY
                ),
            )
        ]
    pairs += [(theme["faint"], theme["node"])]
    assert min(compute_contrast(*pair) for pair in pairs) >= 4.5


@given(st.text(), st.integers(30, 200), st.booleans())
def test_wrap_text_respects_width_and_keeps_text(text, max_width, bold):
    lines = wrap_text(text, max_width, 12, bold)
    assert "".join(lines) == text
    assert all(measure_text(line, 12, bold) <= max_width + 1e-9 for line in lines)


def test_png_has_expected_size_colors_and_text(iris, tmp_path):
    picture = dtviz.draw(iris)
    picture.save(tmp_path / "树.PNG")
    pixels = imread(tmp_path / "树.PNG")[..., :3]
    assert pixels.shape[:2] == (2 * picture.height, 2 * picture.width)
    assert (pixels[0, 0] == 1).all()
    for color in [*colors.PALETTE[:3], colors.TEXT]:
        assert (abs(pixels - to_rgb(color)).max(axis=2) < 0.01).sum() > 500


def test_unknown_extension_raises_and_writes_no_file(iris, tmp_path):
    with pytest.raises(ValueError, match=r"'\.svg', '\.png', '\.pdf', '\.dot'"):
        dtviz.draw(iris).save(tmp_path / "tree.jpg")
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["R&amp;D", "<b>x</b>", '\\N "q" \\', "a:b", "花瓣宽度"])
def test_graphviz_renders_names_verbatim(name):
    model = dtviz.ID3Classifier().fit({name: [name, "z"]}, pd.Series([name, "z"]))
    graph = dtviz.draw(model).graphviz
    assert isinstance(graph, graphviz.Digraph)
    parsed = pygraphviz.AGraph(string=graph.source)
    assert sorted(parsed.edges()) == [("0", "1"), ("0", "2")]
    drawn = ParsedDiagram(parsed.draw(format="svg", prog="dot"))
    assert drawn.texts.count(name) == 3  # the title, the edge and the leaf


def test_fitted_model_displays_its_picture(iris):
    assert iris._repr_mimebundle_()["image/svg+xml"] == dtviz.draw(iris).svg
