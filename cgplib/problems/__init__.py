"""The papers' problems, and ways to state your own."""

from cgplib.problems.base import Problem
from cgplib.problems.circuits import adder, comparator, even_parity, multiplier, truth_table
from cgplib.problems.kept_values import mexican_hat_with_kept_values
from cgplib.problems.labelled_data import classification, heart
from cgplib.problems.lawn_and_tape import hiff, lawnmower
from cgplib.problems.symbolic_regression import mexican_hat, polynomial, regression
from cgplib.problems.user_fitness import fitness, simulation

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
    "mexican_hat_with_kept_values",
    "multiplier",
    "polynomial",
    "regression",
    "simulation",
    "truth_table",
]
