"""A widget that generates problems, checks each answer, and shows the worked solution."""

from random import Random

import ipywidgets
import pandas as pd
from markupsafe import Markup

import dtviz
from dtviz.i18n import gettext, pgettext
from dtviz.model import Node
from dtviz.rendering.choices import check_choice
from dtviz.rendering.formatting import format_exact, round_half_up
from dtviz.widgets import BaseWidget, ViewState, controls, markup

from .problems import TOPICS, generate_problem
from .results import CheckResult, State


def practice(topic: str = "entropy", seed: int | None = None) -> PracticeWidget:
    """Open a widget with unlimited problems to work by hand.

    Parameters
    ----------
    topic : str, default="entropy"
        "entropy", "gain", "gain_ratio", "gini", "gini_index", "threshold", "missing_values",
        "alpha" or "regression".
    seed : int, optional
        Fixes the whole sequence of problems. By default, only the first problem is fixed.

    Returns
    -------
    PracticeWidget
        A widget to display in a notebook.

    Examples
    --------
    >>> practice("gain", seed=1)
    <PracticeWidget: problem 1, solved 0>
    """
    check_choice("topic", topic, TOPICS)
    return PracticeWidget(topic, seed)


class PracticeWidget(BaseWidget):
    """The widget that `practice` returns. Its controls are `topic` and `answer`."""

    def __init__(self, topic: str, seed: int | None) -> None:
        self._random = Random(seed)
        # The first problem is fixed, so that rerunning a saved notebook gives the same output.
        self.problem = generate_problem(topic, Random(f"{topic} {seed}"))
        self.result: CheckResult | None = None
        self.is_solution_shown, self.problem_number, self.solved_count = False, 1, 0
        titles = [(gettext(title), name) for name, (title, _) in TOPICS.items()]
        self.topic = controls.create_dropdown(gettext("Topic"), titles, value=topic)
        self.answer = ipywidgets.Text(
            description=gettext("Your answer"), continuous_update=False, layout={"width": "190px"}
        )
        buttons = controls.create_group(
            self.create_action_button(pgettext("button", "Check"), self.check_answer, primary=True),
            self.create_action_button(gettext("Show solution"), self.show_solution),
            self.create_action_button(gettext("Next problem"), self.load_next_problem),
        )
        super().__init__([self.topic, self.answer, buttons], fill_height=False)

    def check_answer(self) -> None:
        """Check the answer. A correct one counts as solved unless the solution was shown first."""
        with self.batch_update():
            text = self.answer.value.strip()
            self.result = self.problem.question.judge(text) if text else None
            if self.result and self.result.state == State.CORRECT and not self.is_solution_shown:
                self.solved_count += 1
                self.is_solution_shown = True

    def show_solution(self) -> None:
        with self.batch_update():
            self.is_solution_shown = True

    def load_next_problem(self) -> None:
        with self.batch_update():
            self.problem = generate_problem(self.topic.value, self._random)
            self.problem_number += 1
            self.answer.value, self.result, self.is_solution_shown = "", None, False

    def handle_change(self, control: ipywidgets.Widget) -> None:
        if control is self.topic:
            self.load_next_problem()
        else:
            self.check_answer()

    def render_view(self) -> ViewState:
        page = markup.render_heading(self.problem.prompt) + Markup(_render_data(self.problem.data))
        if self.result:
            page += Markup(self.result._repr_html_())
        stats = {
            pgettext("caption of a problem's number", "problem"): str(self.problem_number),
            pgettext("caption of a count of problems", "solved"): str(self.solved_count),
        }
        if not self.is_solution_shown:
            instruction = gettext(
                "Work it out on paper. Type a fraction, or a number to three decimals, and press "
                "Enter."
            )
            return ViewState([page], stats, [instruction])
        answers = (format_exact(round_half_up(answer, 3)) for answer in self.problem.answers)
        stats[gettext("the answer")] = pgettext("separator of tied answers", " or ").join(answers)
        return ViewState([page, self.problem.create_solution().html], stats)


def _render_data(data: pd.DataFrame | Node) -> str:
    if isinstance(data, Node):
        return dtviz.draw(data.tree, style="compact", selected=data.id).svg
    table = markup.render_table([data.columns.name, *data.columns], data.itertuples())
    return markup.render_tag("div", table, style="max-width:26em;margin:10px 0 14px")
