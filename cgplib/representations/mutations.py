"""Ways to make an offspring from a copy of its parent."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from cgplib import checks
from cgplib.engine import Kernel, State, helper, inline, kernel
from cgplib.engine.code import CHANGE
from cgplib.engine.random import below, draws_at, reserve, scale, steps_between, uniform
from cgplib.program import Interface
from cgplib.representations.genes import FixedGenes, allele, change

AHEAD = 576  # redraws that point mutation prepares at a time


class Mutation(ABC):
    @abstractmethod
    def kernel(self, space: State, representation: FixedGenes, interface: Interface) -> Kernel:
        """`space` has the run's generator and the range of each gene."""


def as_mutation(mutation: Any) -> Mutation:
    """A bare number is the rate of a point mutation, and a bare function an operator."""
    from cgplib.representations.own_operator import Operator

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
        count = redraws(self.rate, space.random)
        genes, values = np.empty((2, max(count, AHEAD)), np.uint32)
        start = space.rng ^ np.uint64(2**63)  # as far off as can be: nothing is drawn yet
        mutation = State(space=space, count=count, genes=genes, values=values, start=start)
        return Kernel(_point_mutation, mutation, CHANGE)


@inline
def redraws(rate: float, genes: int) -> int:
    return max(1, int(rate * genes + 1e-9))  # 0.29 * 100 falls just short of 29


@helper
def _draw_ahead(mutation: State, stream: np.uint64) -> None:
    """The gene and value that each next step of the stream stands for. In bulk they cost less."""
    space, genes, values = mutation.space, mutation.genes, mutation.values
    mutation.start[0] = stream
    for step in range(len(genes)):
        where, values[step] = draws_at(stream, step)
        genes[step] = scale(where, space.mutable)
    for step, gene in enumerate(genes):
        values[step] = allele(space, gene, scale(values[step], space.choices[gene]))


@kernel
def _point_mutation(mutation: State, genotype: np.ndarray) -> None:
    stream = reserve(mutation.space.rng, mutation.count)
    first = steps_between(mutation.start[0], stream)
    if not 0 <= first <= len(mutation.genes) - mutation.count:
        _draw_ahead(mutation, stream)
        first = 0
    for step in range(first, first + mutation.count):
        genotype[1 + mutation.genes[step]] = mutation.values[step]


@dataclass(frozen=True)
class OneGene(Mutation):
    """Wilson & Banzhaf's: with this probability, one gene or bit changes."""

    probability: float = 0.9

    def __post_init__(self) -> None:
        checks.probability("the mutation probability", self.probability)

    def kernel(self, space: State, representation: FixedGenes, interface: Interface) -> Kernel:
        return Kernel(_one_gene, State(space=space, probability=float(self.probability)), CHANGE)


@kernel
def _one_gene(mutation: State, genotype: np.ndarray) -> None:
    space = mutation.space
    if uniform(space.rng) < mutation.probability:
        change(space, genotype[1:], below(space.rng, space.mutable))


@dataclass(frozen=True)
class PerGene(Mutation):
    """Probabilistic mutation: each gene changes with probability `rate`."""

    rate: float = 0.03

    def __post_init__(self) -> None:
        checks.probability("the mutation rate", self.rate)

    def kernel(self, space: State, representation: FixedGenes, interface: Interface) -> Kernel:
        hazard = -math.log1p(-self.rate) if self.rate < 1 else math.inf
        return Kernel(_per_gene, State(space=space, hazard=abs(hazard)), CHANGE)


@kernel
def _per_gene(mutation: State, genotype: np.ndarray) -> None:
    space = mutation.space
    gene = -1.0
    while True:  # the gaps between changed genes are geometric, so jump from one to the next
        gene += 1 + np.floor(-math.log(uniform(space.rng)) / mutation.hazard)
        if gene >= space.mutable:
            return
        change(space, genotype[1:], int(gene))
