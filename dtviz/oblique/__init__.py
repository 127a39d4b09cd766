"""Multivariate trees (多变量决策树), whose nodes may test a weighted sum of features."""

from dtviz.oblique.splitter import ObliqueSplitter, linear_split

__all__ = ["ObliqueSplitter", "linear_split"]
