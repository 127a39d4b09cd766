"""Typical wrong answers, written independently of the question bank's rules.

A line of mistakes.txt has a question, a mistake, and either the wrong answer or `old => new`
edits, separated by `&&`, that put the mistake into the solution.
"""

from pathlib import Path
from typing import NamedTuple

from tests.exercises.notebooks import get_solution


class WrongAnswer(NamedTuple):
    exercise: str
    question: str
    mistake: str
    answer: str

    @property
    def code(self):
        """The student's answer cell."""
        if " => " not in self.answer:
            return f"from math import log, log2, log10\n{self.question} = {self.answer}"
        code = get_solution(self.exercise, self.question)
        for edit in self.answer.split(" && "):
            old, new = edit.split(" => ")
            assert old in code, f"The solution of {self.question} no longer has {old!r}."
            code = code.replace(old, new.replace("\\n", "\n"))
        return f"from math import log\n{code}"


def _read_wrong_answers():
    text = Path(__file__).with_name("mistakes.txt").read_text()
    for block in text.strip().split("\n\n"):
        exercise, *lines = block.splitlines()
        yield from (WrongAnswer(exercise, *line.split(maxsplit=2)) for line in lines)


WRONG_ANSWERS = list(_read_wrong_answers())
