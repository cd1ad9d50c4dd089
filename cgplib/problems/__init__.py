"""The papers' problems, later benchmarks, and ways to state your own."""

from cgplib.problems.base import Problem
from cgplib.problems.benchmark_circuits import alu, demultiplexer, encoder, majority, multiplexer
from cgplib.problems.benchmark_formulas import keijzer, koza, nguyen, pagie
from cgplib.problems.circuits import adder, comparator, even_parity, multiplier, truth_table
from cgplib.problems.kept_values import mexican_hat_with_kept_values
from cgplib.problems.labelled_data import classification, heart
from cgplib.problems.lawn_and_tape import hiff, lawnmower
from cgplib.problems.symbolic_regression import mexican_hat, polynomial, regression
from cgplib.problems.user_fitness import fitness, simulation

__all__ = [
    "Problem",
    "adder",
    "alu",
    "classification",
    "comparator",
    "demultiplexer",
    "encoder",
    "even_parity",
    "fitness",
    "heart",
    "hiff",
    "keijzer",
    "koza",
    "lawnmower",
    "majority",
    "mexican_hat",
    "mexican_hat_with_kept_values",
    "multiplexer",
    "multiplier",
    "nguyen",
    "pagie",
    "polynomial",
    "regression",
    "simulation",
    "truth_table",
]
