"""What the paper notebooks share, and the command that executes them."""

from cgplib.papers import claims
from cgplib.papers.study import Study
from cgplib.papers.walker_miller import published

__all__ = ["Study", "claims", "published"]
