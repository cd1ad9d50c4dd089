"""What the lessons on circuits share."""

from collections.abc import Iterator

import numpy as np

from cgplib.classroom.feedback import Wrong, require
from cgplib.problems.circuits import TruthTable, truth_table
from cgplib.representations import CGP, Genotype

GATES = ["and", "nand", "or", "nor"]


def stairs() -> TruthTable:
    return truth_table([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0], GATES)


def require_solves(problem: TruthTable, genotype: Genotype) -> None:
    got = genotype.program(problem.inputs)[:, 0]
    wrong = np.flatnonzero(got != problem.outputs[:, 0])
    if len(wrong):
        row, bit = problem.inputs[wrong[0]].astype(int).tolist(), int(got[wrong[0]])
        raise Wrong(
            f"The circuit is wrong on {len(wrong)} of {len(got)} rows. "
            f"For the inputs {row} it gave {bit}, but should give {1 - bit}."
        )


def changed(genotype: Genotype, position: int, value: int) -> Genotype:
    last = len(genotype.genes) - 1
    require(0 <= position <= last, f"The positions run from 0 to {last}, and you gave {position}.")
    return genotype.with_gene(position, value)


def random_genotypes(problem: TruthTable, representation: CGP, count: int) -> Iterator[Genotype]:
    """Unlike those that start a run, these may have their output anywhere."""
    generator, positions = np.random.default_rng(0), range(3 * representation.nodes + 1)
    choices = [len(representation.alleles(problem, position)) for position in positions]
    return (representation.genotype(problem, generator.integers(choices)) for _ in range(count))
