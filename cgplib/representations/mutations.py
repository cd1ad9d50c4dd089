"""Ways to make an offspring from a copy of its parent."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from cgplib import checks
from cgplib.engine import Kernel, State, inline, kernel
from cgplib.engine.elementary import log
from cgplib.engine.random import below, scale, two_draws, uniform
from cgplib.program import Interface
from cgplib.program.code import STEP
from cgplib.representations.genes import FixedGenes, Mutation, allele, other_allele
from cgplib.representations.user_operator import Operator


def as_mutation(mutation: Any) -> Mutation:
    """A bare number is the rate of a point mutation, and a bare function an operator."""
    if isinstance(mutation, Mutation):
        return mutation
    if isinstance(mutation, Real):
        return PointMutation(float(mutation))
    if callable(mutation) and not isinstance(mutation, type):
        return Operator(mutation)
    raise TypeError(f"mutation must be an operator such as PointMutation(0.03), not {mutation!r}")


@dataclass(frozen=True)
class PointMutation(Mutation):
    """Walker & Miller's: redraw `rate` of the node genes' number, rounded down, at least one.

    Positions are drawn with replacement from node and output genes alike, and a redraw may
    repeat the old value.
    """

    rate: float = 0.03

    def __post_init__(self) -> None:
        checks.probability("the mutation rate", self.rate)

    def kernel(self, space: State, representation: FixedGenes, interface: Interface) -> Kernel:
        count = redraws(self.rate, space.node_genes)
        return Kernel(point_mutation, State(space=space, count=count), STEP)


@inline
def redraws(rate: float, genes: int) -> int:
    return max(1, int(rate * genes + 1e-9))  # 0.29 * 100 falls just short of 29


@kernel
def point_mutation(mutation: State, genotype: np.ndarray) -> None:
    """Walker & Miller, table II: each of so many random genes gets a random valid value."""
    space, genes = mutation.space, genotype[1:]
    for _ in range(mutation.count):
        where, what = two_draws(space.rng)
        gene = scale(where, space.mutable)
        genes[gene] = allele(space, gene, scale(what, space.choices[gene]))


@dataclass(frozen=True)
class OneGene(Mutation):
    """Wilson & Banzhaf's: with this probability, one gene or bit changes."""

    probability: float = 0.9

    def __post_init__(self) -> None:
        checks.probability("the mutation probability", self.probability)

    def kernel(self, space: State, representation: FixedGenes, interface: Interface) -> Kernel:
        return Kernel(one_gene, State(space=space, probability=float(self.probability)), STEP)


@kernel
def one_gene(mutation: State, genotype: np.ndarray) -> None:
    """Wilson & Banzhaf, table 2."""
    space, genes = mutation.space, genotype[1:]
    if uniform(space.rng) < mutation.probability:
        gene = below(space.rng, space.mutable)
        genes[gene] = other_allele(space, gene, genes[gene])


@dataclass(frozen=True)
class PerGene(Mutation):
    """Probabilistic mutation: each gene changes with probability `rate`."""

    rate: float = 0.03

    def __post_init__(self) -> None:
        checks.probability("the mutation rate", self.rate)

    def kernel(self, space: State, representation: FixedGenes, interface: Interface) -> Kernel:
        return Kernel(per_gene, State(space=space, hazard=abs(log(1.0 - self.rate))), STEP)


@kernel
def per_gene(mutation: State, genotype: np.ndarray) -> None:
    space, genes, place = mutation.space, genotype[1:], -1.0
    while True:  # the gaps between changed genes are geometric, so jump from one to the next
        place += 1 + np.floor(-log(uniform(space.rng)) / mutation.hazard)
        if place >= space.mutable:
            return
        genes[int(place)] = other_allele(space, int(place), genes[int(place)])
