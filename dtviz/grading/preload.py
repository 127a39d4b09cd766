"""Imported once by the fork server, so that workers start with the libraries loaded."""

import importlib

import dtviz
from dtviz.checks import question_bank

for name in ("dtviz.grading.worker", "matplotlib.pyplot", "sklearn.ensemble", "sklearn.tree"):
    importlib.import_module(name)
for name in ("draw", "CARTClassifier", "cost_complexity_path"):
    getattr(dtviz, name)
for name in question_bank.EXERCISE_NAMES:
    question_bank.load_questions(name)
