"""Pictures as Chromium renders them: with its fonts, in both themes, and untrusted."""

import io

import nbformat
import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread

import dtviz
from tests.helpers import load_xy, make_random_xy

LONG_NAMES = [
    "systolic_blood_pressure_measured_at_the_first_visit_mmHg",
    "WWW MMM 过去十二个月内的平均每月信用卡消费总金额（人民币）",
    "Средняя ширина лепестка, измеренная в сантиметрах",
    "<5 or >9 & 🌸🌸🌸 " + "m" * 40,
]

#: Every text must lie in the box or pill behind it and touch no other text.
#: Boxes and pills must lie in the picture, and those of different nodes must not overlap.
FIND_LAYOUT_ERRORS = """() => {
  const errors = [], svg = document.querySelector('svg');
  const getBounds = e => e.getBoundingClientRect();
  // A line's box is taller than its letters, and includes no trailing space.
  const getGlyphBounds = e => {
    const r = getBounds(e), middle = (r.top + r.bottom) / 2;
    return {left: r.left, right: r.right, top: middle - 6, bottom: middle + 6};
  };
  const isInside = (a, b) =>
    a.left >= b.left && a.right <= b.right && a.top >= b.top && a.bottom <= b.bottom;
  const intersects = (a, b) =>
    a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const texts = [...svg.querySelectorAll('text')].map(e => [e, getGlyphBounds(e)]);
  texts.forEach(([text, bounds], n) => {
    const box = text.parentNode.querySelector(':scope > rect') ?? svg;
    if (!isInside(bounds, getBounds(box))) errors.push(`outside its box: ${text.textContent}`);
    for (const [other, otherBounds] of texts.slice(0, n))
      if (intersects(bounds, otherBounds))
        errors.push(`${text.textContent} touches ${other.textContent}`);
  });
  const boxes = [...svg.querySelectorAll('.box, .pill')];
  const getGroup = e => e.closest('[data-id]');
  boxes.forEach((box, n) => {
    if (!isInside(getBounds(box), getBounds(svg)))
      errors.push(`clipped: ${getGroup(box).textContent}`);
    for (const other of boxes.slice(0, n))
      if (getGroup(box) !== getGroup(other) && intersects(getBounds(box), getBounds(other)))
        errors.push(`${getGroup(box).textContent} overlaps ${getGroup(other).textContent}`);
  });
  return errors;
}"""


def create_long_name_data(class_count):
    X, y = make_random_xy(
        5, 300, ["text", "continuous", "text", "few"], class_count, missing_rate=0.15
    )
    X = X.set_axis(LONG_NAMES, axis=1).replace(dict(zip("abcd", LONG_NAMES, strict=True)))
    X[LONG_NAMES[1]] *= 1e-7
    return X, (y.map(lambda n: f"{LONG_NAMES[n % 4]}{n}") if class_count else y * 1e6).rename(
        LONG_NAMES[1]
    )


def iter_trees():
    melons = dtviz.datasets.load("watermelon2a", language="zh")
    dates = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=30, freq="37h")})
    outliers = pd.DataFrame({"x": [-1e9, *range(40), 1e6], "id": range(42)})
    for model, (X, y) in [
        (dtviz.C45Classifier(), (melons.iloc[:, :-1], melons.iloc[:, -1])),
        (dtviz.ID3Classifier(max_depth=2), create_long_name_data(3)),
        (dtviz.CARTClassifier(class_weight="balanced"), create_long_name_data(9)),
        (dtviz.CARTRegressor(max_depth=3), create_long_name_data(0)),
        (dtviz.ObliqueClassifier(max_depth=2), load_xy("breast_cancer")),
        (dtviz.CARTClassifier(), load_xy("penguins")),
        (dtviz.CARTRegressor(max_depth=2), (outliers, outliers["x"].to_numpy()[::-1])),
        (
            dtviz.CARTClassifier(),
            (dates.mask(dates.index.to_frame().values < 3), np.arange(30) // 8),
        ),
    ]:
        yield model.fit(X, y).tree_, X


@pytest.fixture
def page(lab):
    with lab.context.new_page() as new_page:
        yield new_page


def find_layout_errors(page, svg):
    page.set_content(svg)
    return page.evaluate(FIND_LAYOUT_ERRORS)


def test_text_is_inside_its_box_and_boxes_do_not_overlap(page):
    for tree, X in iter_trees():
        pruned = {"ghosts": tree, "marked": [0], "notes": {0: LONG_NAMES[1], 1: "weakest link"}}
        for style in ("charts", "compact", "small"):
            for picture in (
                dtviz.draw(tree, style=style),
                dtviz.draw(tree, row=X.iloc[7], style=style, notes={0: "root"}),
                dtviz.draw(tree.cut(1), style=style, **pruned),
            ):
                assert find_layout_errors(page, picture.svg) == []


def test_layout_check_detects_overflow_and_overlap(page):
    svg = dtviz.draw(dtviz.ID3Classifier().fit({"sky": ["a", "b"]}, [0, 1])).svg
    assert "outside its box: " + "sky" * 30 in find_layout_errors(
        page, svg.replace("sky", "sky" * 30)
    )
    assert any(
        "overlaps" in error
        for error in find_layout_errors(page, svg.replace("rx=", "transform='scale(3)' rx="))
    )


def test_stored_picture_displays_untrusted_in_both_themes(open_notebook, tmp_path):
    tree, _ = next(iter_trees())
    picture = dtviz.draw(tree.cut(1))
    output = nbformat.v4.new_output("display_data", picture._repr_mimebundle_())
    stored = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("tree", outputs=[output])])
    stored.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(stored, tmp_path / "stored.ipynb")

    notebook = open_notebook(tmp_path / "stored.ipynb")
    image = notebook.locate_output(0).locator("img")
    assert image.evaluate("image => image.decode().then(() => image.naturalWidth)") == picture.width
    assert image.get_attribute("alt") == picture.description
    for theme, brightness in [("light", 1), ("dark", 0.07)]:
        notebook.set_theme(theme)
        pixels = imread(io.BytesIO(image.screenshot()))[..., :3]
        assert pixels[4, 4].mean() == pytest.approx(brightness, abs=0.02)
        assert (abs(pixels - (0, 0x72 / 255, 0xB2 / 255)).max(axis=2) < 0.02).sum() > 500
    assert notebook.console_errors == []
