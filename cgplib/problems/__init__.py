"""The papers' problems, and ways to state your own."""

from cgplib.problems.base import Problem
from cgplib.problems.circuits import adder, comparator, even_parity, multiplier, truth_table
from cgplib.problems.classes import classification, heart
from cgplib.problems.curves import mexican_hat, polynomial, regression
from cgplib.problems.own import fitness, simulation
from cgplib.problems.walks import hiff, lawnmower

__all__ = [
    "Problem",
    "adder",
    "classification",
    "comparator",
    "even_parity",
    "fitness",
    "heart",
    "hiff",
    "lawnmower",
    "mexican_hat",
    "multiplier",
    "polynomial",
    "regression",
    "simulation",
    "truth_table",
]
