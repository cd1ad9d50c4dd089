"""Genotypes of fixed length in which each gene has its own range: CGP, DCG and LGP."""

from __future__ import annotations

from abc import abstractmethod
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cgplib.engine import Fixed, Kernel, State, inline, kernel, signed
from cgplib.engine.code import CHANGE
from cgplib.engine.instructions import pick
from cgplib.engine.random import below
from cgplib.program import Interface
from cgplib.representations.base import Kernels, Representation, interface_of

if TYPE_CHECKING:
    from cgplib.problems import Problem
    from cgplib.representations.mutations import Mutation


class Ranges(NamedTuple):
    """Gene g has `choices[g]` values: the terminals, then a gap of `skipped[g]`, then the rest.

    The gap holds the nodes that levels-back puts out of reach.
    """

    choices: np.ndarray
    skipped: np.ndarray
    random: int  # so many genes start at random; the others start as `ending`
    mutable: int  # so many genes can mutate
    ending: np.ndarray


@inline
def allele(space: State, gene: int, choice: int) -> int:
    if not space.gaps:
        return choice
    return choice + pick(choice >= space.terminals, space.skipped[gene], 0)


@inline
def choice_of(space: State, gene: int, value: int) -> int:
    return value - (value >= space.terminals) * signed(space.skipped[gene])


@inline
def redraw(space: State, genes: np.ndarray, gene: int) -> None:
    """Give a gene any of its values, perhaps the one it has."""
    genes[gene] = allele(space, gene, below(space.rng, space.choices[gene]))


@inline
def change(space: State, genes: np.ndarray, gene: int) -> None:
    """Give a gene another value, if it has one."""
    if space.choices[gene] > 1:
        choice = below(space.rng, space.choices[gene] - 1)
        choice += choice >= choice_of(space, gene, genes[gene])
        genes[gene] = allele(space, gene, choice)


@kernel
def create(space: State, genotype: np.ndarray) -> None:
    genotype[0] = 1 + len(space.choices)
    genes = genotype[1:]
    for gene in range(space.random):
        redraw(space, genes, gene)
    for k, value in enumerate(space.ending):
        genes[space.random + k] = value


class FixedGenes(Representation):
    mutation: Mutation

    @abstractmethod
    def ranges(self, interface: Interface) -> Ranges: ...

    @abstractmethod
    def decoder(self, interface: Interface) -> tuple[Kernel, int]:
        """The decode kernel, and the most instructions that it gives."""

    def alleles(self, problem: Problem | Interface, gene: int) -> list[int]:
        """The values that a gene may take."""
        interface = interface_of(problem)
        ranges = _ranges(self, interface)
        if gene >= ranges.mutable:
            return [int(ranges.ending[gene - ranges.random])]
        choices = np.arange(ranges.choices[gene], dtype=np.int64)
        return (choices + (choices >= interface.terminals) * ranges.skipped[gene]).tolist()

    def kernels(self, interface: Interface, rng: np.ndarray) -> Kernels:
        ranges = _ranges(self, interface)
        space = State(
            rng=rng,
            terminals=interface.terminals,
            gaps=Fixed(ranges.skipped.any()),
            **ranges._asdict(),
        )
        decode, capacity = self.decoder(interface)
        mutate = self.mutation.kernel(space, self, interface)
        length = 1 + len(ranges.choices)
        return Kernels(Kernel(create, space, CHANGE), mutate, decode, length, capacity)

    def pack(self, interface: Interface, genes: np.ndarray) -> np.ndarray:
        choices, skipped, random, mutable, ending = _ranges(self, interface)
        if len(genes) != len(choices):
            raise ValueError(f"{self!r} needs {len(choices)} genes here, not {len(genes)}")
        in_gap = (genes >= interface.terminals) & (genes < interface.terminals + skipped)
        wrong = in_gap | (genes >= choices + skipped)
        wrong[mutable:] = genes[mutable:] != ending[mutable - random :]
        if wrong.any():
            gene = int(wrong.argmax())
            allowed = np.array2string(np.array(self.alleles(interface, gene)), threshold=12)
            raise ValueError(f"gene {gene} is {genes[gene]}, but must be one of {allowed}")
        return np.concatenate([[1 + len(genes)], genes]).astype(np.uint32)


@lru_cache(maxsize=32)
def _ranges(representation: FixedGenes, interface: Interface) -> Ranges:
    return representation.ranges(interface)
