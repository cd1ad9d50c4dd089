"""Studies: what their notebooks share, and the command that executes them.

The runner knows no particular study. Our two papers are in `replication`.
"""

import sys

from cgplib.papers import claims
from cgplib.papers.replication import conversions, setups, walker_miller
from cgplib.papers.replication.walker_miller import published
from cgplib.papers.study import Study

__all__ = ["Study", "claims", "conversions", "published", "setups", "walker_miller"]

# The manual gives these two by their short names, so one can also import from them.
sys.modules[f"{__name__}.conversions"] = conversions
sys.modules[f"{__name__}.walker_miller"] = walker_miller
