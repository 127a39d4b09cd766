"""Saving SVG pictures as SVG, PNG and PDF files."""

import os
import re
import subprocess
import sys

import pytest
from matplotlib.image import imread

from dtviz.rendering import export
from dtviz.rendering.export import save_svg
from dtviz.rendering.text import FONT

SAVE_SCRIPT = """
import dtviz

for name, column in ("english", "texture"), ("chinese", "\\u7eb9\\u7406"):
    model = dtviz.ID3Classifier().fit({column: ["a", "b"]}, ["no", "yes"])
    for extension in "svg", "png", "pdf":
        try:
            dtviz.draw(model).save(f"{name}.{extension}")
        except ValueError as error:
            print(error)
"""


def create_svg(label="gain", width=120, height=60, unit=""):
    """Return a picture with a red right half and `label` at the left."""
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}{unit}" height="{height}{unit}" '
        f'viewBox="0 0 {width} {height}" font-family="{FONT}"><text y="20">{label}</text>'
        '<rect x="50%" width="50%" height="100%" fill="red"/></svg>'
    )


@pytest.mark.parametrize(("unit", "expected_shape"), [("", (120, 240)), ("pt", (160, 320))])
def test_png_has_two_pixels_per_css_pixel(tmp_path, unit, expected_shape):
    save_svg(create_svg(unit=unit), tmp_path / "树.PNG")
    pixels = imread(tmp_path / "树.PNG")[..., :3]
    assert pixels.shape[:2] == expected_shape
    assert pixels[-1, 0].tolist() == [1, 1, 1]
    assert pixels[-1, -1].tolist() == [1, 0, 0]
    assert (pixels.max(axis=2) < 0.2).sum() > 50  # the label


@pytest.mark.parametrize(
    ("width", "height", "expected_shape"), [(64_000, 20, (10, 32_000)), (4000, 1000, (500, 2000))]
)
def test_large_png_is_scaled_to_the_limits(tmp_path, monkeypatch, width, height, expected_shape):
    monkeypatch.setattr(export, "MAX_PNG_PIXELS", 1_000_000)
    save_svg(create_svg(width=width, height=height), tmp_path / "large.png")
    assert imread(tmp_path / "large.png").shape[:2] == expected_shape


def test_pdf_is_one_page_of_the_pictures_size_with_embedded_fonts_and_no_date(tmp_path):
    save_svg(create_svg(), tmp_path / "picture.pdf")
    content = (tmp_path / "picture.pdf").read_bytes()
    assert re.findall(rb"/MediaBox ?\[(.*?)\]", content) == [b"0 0 120 60"]
    assert b"/FontFile" in content
    assert b"Date" not in content


def test_typst_syntax_in_a_label_is_rendered_as_text(tmp_path):
    save_svg(create_svg('") #panic() $ \\g ]', width=400), tmp_path / "picture.png")
    assert (imread(tmp_path / "picture.png")[..., :3].max(axis=2) < 0.2).sum() > 50


def test_unsupported_extension_raises_and_writes_nothing(tmp_path):
    with pytest.raises(ValueError, match=r"'picture\.jpg'.*'\.svg', '\.png', '\.pdf'"):
        save_svg(create_svg(), tmp_path / "picture.jpg")
    assert not any(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="only fontconfig can hide fonts")
def test_without_system_fonts_latin_text_is_drawn_and_chinese_raises(tmp_path):
    config = tmp_path / "fonts.conf"
    config.write_text(f"<fontconfig><dir>{tmp_path}</dir></fontconfig>")
    # A new process, because the system's fonts are listed only once.
    environment = os.environ | {"FONTCONFIG_FILE": str(config)}
    command = [sys.executable, "-c", SAVE_SCRIPT]
    stdout = subprocess.check_output(command, cwd=tmp_path, env=environment)
    assert stdout.count(b"no Chinese font") == 2
    file_names = {path.name for path in tmp_path.iterdir()} - {config.name}
    assert file_names == {"english.svg", "english.png", "english.pdf", "chinese.svg"}
    assert b"DejaVuSans" in (tmp_path / "english.pdf").read_bytes()
    assert "纹理" in (tmp_path / "chinese.svg").read_text()
