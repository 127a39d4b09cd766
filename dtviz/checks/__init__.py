"""Exercise checks and generated practice problems.

A check diagnoses a mistake by computing the result that the mistake would give. The questions are
in `question_bank`, the mistake messages in `mistakes.toml`, and the hints in `hints.toml`.
"""

lazy from .exercise import Exercise, require
lazy from .practice_widget import practice

__all__ = ["Exercise", "practice", "require"]
