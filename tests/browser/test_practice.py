"""An exercise check and the practice widget, in JupyterLab."""

import math

from playwright.sync_api import expect

EXERCISE = """
from dtviz.checks import Exercise
exercise = Exercise("02_entropy")

def entropy_of_counts(nets):
    from math import log2
    shares = [sum(column) / sum(map(sum, nets)) for column in zip(*nets)]
    return -sum(p * log2(p) for p in shares)

exercise.check("entropy_of_counts")
"""
DOLLAR_ANSWER = 'ent_dawn = "$x^2$"\nexercise.check("ent_dawn")'
PRACTICE = "from dtviz.checks import practice\n(widget := practice('entropy'))"


def test_check_and_practice_widget_in_jupyterlab(open_notebook):
    notebook = open_notebook([EXERCISE.strip(), PRACTICE, DOLLAR_ANSWER]).run_all()

    check = notebook.locate_output(0)
    expect(check).to_contain_text("0 log 0 = 0")
    expect(check).to_contain_text("line 7 of its cell")
    expect(check.get_by_text("Hint 2 of 3")).to_be_hidden()
    check.get_by_text("Hint 1 of 3").click()
    expect(check.get_by_text("Hint 2 of 3")).to_be_visible()
    expect(check.get_by_text("Hint 3 of 3")).to_be_hidden()

    widget = notebook.locate_output(1).locator(".dtv.widget-box")
    widget.locator(".dtv-table").wait_for()
    counts = [int(cell) for cell in widget.locator(".dtv-table td").all_inner_texts()[1:]]
    nats = -sum(n / sum(counts) * math.log(n / sum(counts)) for n in counts if n)
    answer_box = widget.get_by_label("Your answer")
    answer_box.fill(f"{nats:.3f}")
    answer_box.press("Enter")
    expect(widget).to_contain_text("natural logarithms")
    expect(widget.locator(".dtviz-working")).to_have_count(0)

    answer_box.fill(f"{nats / math.log(2):.3f}")
    widget.get_by_role("button", name="Check").click()
    expect(widget.locator(".dtviz-working")).to_be_visible()
    assert notebook.evaluate("widget.solved_count") == 1

    widget.get_by_role("button", name="Next problem").click()
    expect(answer_box).to_have_value("")
    expect(widget.locator(".dtviz-working")).to_have_count(0)
    expect(notebook.locate_output(2)).to_contain_text("'$x^2$'")
    expect(notebook.locate_output(2).locator("mjx-container")).to_have_count(0)
    assert notebook.console_errors == []
