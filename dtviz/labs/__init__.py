"""Seven interactive labs, one for each idea of the course. Each has a default table.

>>> from dtviz import labs
>>> labs.impurity()
<ImpurityLab: rows 17, entropy 0.998, Gini impurity 0.498, error rate 0.471>
"""

from dtviz.labs.compare_lab import CompareLab
from dtviz.labs.follow_lab import FollowLab
from dtviz.labs.grow_lab import GrowLab
from dtviz.labs.impurity_lab import ImpurityLab
from dtviz.labs.prune_lab import PruneLab
from dtviz.labs.stability_lab import StabilityLab
from dtviz.labs.threshold_lab import ThresholdLab

__all__ = ["compare", "follow", "grow", "impurity", "prune", "stability", "threshold"]

impurity = ImpurityLab
threshold = ThresholdLab
grow = GrowLab
prune = PruneLab
follow = FollowLab
compare = CompareLab
stability = StabilityLab
