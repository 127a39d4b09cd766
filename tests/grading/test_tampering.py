"""Calls that the course teaches are not reported as tampering."""

import pytest

from dtviz.grading.batch import TAMPERING_PATTERN


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('dtviz.checks.practice("entropy")', False),
        ('if exercise.passed("id3"):', False),
        ("dtviz.checks.practice.__globals__", True),
        ("from dtviz.checks.question_bank import entropy", True),
    ],
)
def test_tampering_pattern_matches_only_access_to_internals(line, expected):
    assert bool(TAMPERING_PATTERN.search(line)) == expected
