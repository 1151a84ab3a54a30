"""Studies: many runs over settings and seeds, then a tournament and a report."""

from doublecross.train.sweeps.findings import Findings
from doublecross.train.sweeps.study import sweep

__all__ = ["Findings", "sweep"]
