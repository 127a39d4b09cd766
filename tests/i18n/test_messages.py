"""Every message can be extracted and translated whole."""

import ast
import string

import pytest
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_file

from dtviz import i18n
from tests.setup.course import ROOT

SOURCES = sorted(ROOT.glob("dtviz/**/*.py"))
MESSAGE_ARGUMENTS = {"gettext": [0], "gettext_noop": [0], "ngettext": [0, 1], "pgettext": [0, 1]}


def find_problems(source):
    """Yield (line number, problem) for each message that a translator could not get whole."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Call(func=ast.Name(id=name), args=arguments) if name in MESSAGE_ARGUMENTS:
                for index in MESSAGE_ARGUMENTS[name]:
                    yield from check_message(arguments[index])
            case ast.Raise(exc=ast.Call(args=[ast.Constant(value=str(text)), *_])) if " " in text:
                yield node.lineno, "untranslated error"
            case ast.Raise(exc=ast.Call(args=[ast.JoinedStr(values=parts), *_])):
                literals = (part.value for part in parts if isinstance(part, ast.Constant))
                if any(character.isalpha() for text in literals for character in text):
                    yield node.lineno, "untranslated error"


def check_message(node):
    if isinstance(node, ast.JoinedStr | ast.BinOp):
        yield node.lineno, "built from fragments"
    elif isinstance(node, ast.Constant):
        names = [name for _, name, _, _ in string.Formatter().parse(node.value) if name is not None]
        if not all(name.isidentifier() for name in names):
            yield node.lineno, "unnamed placeholder"


def test_messages_are_literals_with_named_placeholders():
    problems = {
        f"{path.relative_to(ROOT)}:{line}": problem
        for path in SOURCES
        for line, problem in find_problems(path.read_text())
    }
    assert problems == {}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('gettext(f"{count} rows")', "built from fragments"),
        ('gettext("a " + noun)', "built from fragments"),
        ('ngettext("{} row", "{count} rows", count)', "unnamed placeholder"),
        ('raise ValueError("No rows.")', "untranslated error"),
        ('raise ValueError(f"No column {name}.")', "untranslated error"),
    ],
)
def test_problem_is_detected(source, expected):
    assert list(find_problems(source)) == [(1, expected)]


def test_babel_extracts_every_literal_message():
    keywords = DEFAULT_KEYWORDS | {"gettext_noop": None}
    for path in SOURCES:
        entries = extract_from_file("python", path, keywords)
        extracted = {m if isinstance(m, str) else m[0] for _, m, _, _ in entries}
        expected = {
            message.value
            for node in ast.walk(ast.parse(path.read_text()))
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) in MESSAGE_ARGUMENTS
            if isinstance(message := node.args[node.func.id == "pgettext"], ast.Constant)
        }
        assert expected <= extracted, path


@pytest.mark.parametrize(
    ("count", "expected"), [(1, "row"), (0.7 + 0.2 + 0.1, "row"), (0, "rows"), (1.5, "rows")]
)
def test_ngettext_takes_fractional_counts(count, expected):
    assert i18n.ngettext("row", "rows", count) == expected
