"""The harness must be able to fail, or the tests built on it would prove nothing."""

import pytest


def test_a_key_press_reaches_the_kernel_and_every_error_is_seen(open_notebook):
    cells = ["import ipywidgets\nslider = ipywidgets.IntSlider(4)\nslider", "1 / 0"]
    notebook = open_notebook(cells)
    with pytest.raises(AssertionError, match="ZeroDivisionError"):
        notebook.run_all()

    notebook.locate_output(0).locator(".noUi-handle").press("ArrowRight")
    notebook.wait_for("slider.value == 5")
    notebook.execute("word = '西瓜'")
    assert notebook.evaluate("[word, slider.value]") == ["西瓜", 5]
    with pytest.raises(AssertionError, match="NameError"):
        notebook.evaluate("absent")

    assert notebook.console_errors == []
    notebook.page.evaluate("console.error('trouble')")
    assert notebook.console_errors == ["trouble"]

    notebook.set_theme("dark")
    assert notebook.page.locator("body").get_attribute("data-jp-theme-light") == "false"
