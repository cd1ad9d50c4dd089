"""Methods compared over problems: records, curves, effects and ranks."""

from cgplib.comparison.result import Comparison
from cgplib.comparison.running import Experiment, compare, plan
from cgplib.experiments.effects import runs_to_show

__all__ = ["Comparison", "Experiment", "compare", "plan", "runs_to_show"]
