"""Decide from their paths whether the files in one directory belong to one student.

A file's labels are the parts of its path that could identify a person: what remains without the
exercise's name, version markers and generic words. Files with conflicting labels are never
assigned to one student, because the better score would then count for both authors.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath

SEPARATORS = r"[\s_.\-]+"
# File extensions, the "(1)" of a second download, and ISO dates.
SUFFIX_PATTERN = re.compile(r"(?i)\.(ipynb|json|txt|zip)\b|[(（]\d{1,2}[)）]|\b\d{4}-\d\d-\d\d\b")
GENERIC_WORD_PATTERN = re.compile(
    r"(?i)(assignment|backup|checkpoint|copy|course|draft|dtviz|ex|exercise|final|fixed|homework"
    r"|hw|lesson|my|new|notebook|old|solution|solved|submission|untitled|v|version"
    r"|(第.{1,2}[次章周])?作业|练习|副本|最终版|未命名)s?\d{0,2}"
)
STUDENT_NUMBER_PATTERN = re.compile(r"\d{4,}")


@dataclass(frozen=True)
class _LabeledFile:
    path: PurePath
    exercise: str
    labels: tuple[str, ...]


def assign_owners(directory_name: str, exercises: Mapping[PurePath, str]) -> dict[PurePath, str]:
    """Return each file's student. `exercises` maps a relative path to its exercise, or to "".

    >>> paths = [PurePath("1001_Ann.ipynb"), PurePath("1002_Bo.ipynb")]
    >>> list(assign_owners("class1", dict.fromkeys(paths, "02_entropy")).values())
    ['class1/1001_Ann', 'class1/1002_Bo']
    >>> paths = [PurePath("02_entropy.ipynb"), PurePath("02_entropy (1).ipynb")]
    >>> list(assign_owners("Ann", dict.fromkeys(paths, "02_entropy")).values())
    ['Ann', 'Ann']
    """
    files = [
        _LabeledFile(path, exercise, _extract_labels(path, exercise, directory_name))
        for path, exercise in exercises.items()
    ]
    return _split_by_label(directory_name, files, depth=0)


def _split_by_label(owner: str, files: Sequence[_LabeledFile], depth: int) -> dict[PurePath, str]:
    """Group `files`, whose first `depth` labels are equal, until no group has a conflict."""
    if not _has_conflict(files):
        return {file.path: owner for file in files}
    groups = defaultdict(list)
    for file in files:
        groups["/".join((owner, *file.labels[depth : depth + 1]))].append(file)
    owners: dict[PurePath, str] = {}
    for name, group in groups.items():
        owners |= _split_by_label(name, group, depth + 1)
    return owners


def _has_conflict(files: Sequence[_LabeledFile]) -> bool:
    """Return whether the labels of `files` could belong to different people."""
    labels = {(file.exercise, "/".join(file.labels)) for file in files}
    matched_labels = {(exercise, label) for exercise, label in labels if exercise}
    has_two_labels_for_exercise = len(matched_labels) > len(dict(matched_labels))
    # Across exercises, a short number is the assignment's: week2 and week3 do not conflict.
    names = {re.sub(r"[\d_/]", "", label).lower() for _, label in matched_labels} - {""}
    numbers = {tuple(STUDENT_NUMBER_PATTERN.findall(label)) for _, label in labels} - {()}
    return has_two_labels_for_exercise or len(names) > 1 or len(numbers) > 1


def _extract_labels(path: PurePath, exercise: str, directory_name: str) -> tuple[str, ...]:
    """Return one label for each part of `path` that could identify a person."""
    exercise_pattern = SEPARATORS.join(map(re.escape, _split_words(exercise)))
    uninformative_words = set(_split_words(f"{exercise} {directory_name}".lower()))
    uninformative_words |= {word.lstrip("0") for word in uninformative_words}
    topic_words = {word.lower() for word in _split_words(exercise) if not word.isdecimal()}
    labels = []
    for part in path.parts:
        if exercise:
            part = re.sub(rf"(?i)(?<!\d){exercise_pattern}", " ", part)
        words = _split_words(SUFFIX_PATTERN.sub(" ", part))
        words = [word for word in words if not GENERIC_WORD_PATTERN.fullmatch(word)]
        words = [word for word in words if word.lower() not in topic_words]
        if not uninformative_words.issuperset(map(str.lower, words)):
            labels.append("_".join(words))
    return tuple(labels)


def _split_words(text: str) -> list[str]:
    return [word for word in re.split(SEPARATORS, text) if word]
