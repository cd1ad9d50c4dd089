"""Studies: what their notebooks share, and the command that executes them.

The runner knows no particular study. Our two papers are in `replication`.
"""

import sys

from cgplib.papers import claims
from cgplib.papers.replication import setups, walker_miller
from cgplib.papers.replication.walker_miller import published
from cgplib.papers.study import Study

__all__ = ["Study", "claims", "published", "setups", "walker_miller"]

# The manual gives it by this short name, so one must be able to import from it.
sys.modules[f"{__name__}.walker_miller"] = walker_miller
