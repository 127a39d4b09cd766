"""The parameters that mark a `Tree` as converted from another library."""

from dataclasses import dataclass

from dtviz.model import TreeParams


@dataclass(frozen=True)
class ConvertedParams(TreeParams):
    """A converted tree has its own node ids, and sends a row with a missing value one way only."""

    branching: str = "binary"
    predicts_median: bool = False
    has_adjusted_values: bool = False  # node values are predictions, not counts or means
