"""Babel extracts every hint and mistake message, and a check translates them when it runs."""

from gettext import NullTranslations
from pathlib import Path

import pytest
from babel.messages.extract import extract_from_file

from dtviz import i18n
from dtviz.checks import Exercise, messages
from dtviz.checks.results import State


def extract_messages(file_name):
    path = Path(messages.__file__).with_name(file_name)
    entries = extract_from_file("dtviz.checks.messages:extract_messages", path)
    return [message for _, message, _, _ in entries]


def test_babel_extracts_mistakes_and_hints():
    assert extract_messages("mistakes.toml") == list(messages.MISTAKES.values())
    hints = [hint for table in messages.HINTS.values() for row in table.values() for hint in row]
    assert extract_messages("hints.toml") == hints
    assert len(hints) == 3 * 85


class BracketTranslations(NullTranslations):
    def gettext(self, message):
        return f"«{message}»"


@pytest.mark.parametrize(
    ("question", "answer", "state", "mistake"),
    [
        ("ent_dawn", 0.598, State.WRONG, "natural_log"),
        ("ent_dawn", "one bit", State.WRONG, ""),
        ("ent_dawn", ..., State.NOT_ATTEMPTED, ""),
        ("entropy", lambda labels: str(len(labels)), State.WRONG, "text_for_number"),
    ],
)
def test_translation_changes_text_but_not_diagnosis(question, answer, state, mistake, monkeypatch):
    monkeypatch.setattr(i18n, "_catalog", BracketTranslations())
    result = Exercise("02_entropy", {question: answer}).evaluate_answer(question)
    assert (result.state, result.mistake) == (state, mistake)
    assert all(text.startswith("«") for text in (repr(result), result.message, *result.hints))
