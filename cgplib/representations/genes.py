"""Genotypes of fixed length in which each gene has its own range: CGP, DCG and LGP."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cgplib.accelerators import Shortcuts
from cgplib.engine import Fixed, Kernel, State, inline, kernel
from cgplib.engine.random import below
from cgplib.program import Interface
from cgplib.program.code import STEP
from cgplib.representations.base import Kernels, Problem, Representation, interface_of


class Ranges(NamedTuple):
    """Gene g has `choices[g]` values: the terminals, then a gap of `skipped[g]`, then the rest.

    The gap holds the nodes that levels-back puts out of reach.
    """

    choices: np.ndarray
    skipped: np.ndarray
    node_genes: int  # so many genes come before the outputs
    mutable: int  # so many genes can mutate
    ending: np.ndarray  # the last genes start as these; the others start at random
    node_length: int = 0  # the genes of each node, if they form nodes


def gene_space(ranges: Ranges, terminals: int, rng: np.ndarray) -> State:
    return State(rng=rng, terminals=terminals, gaps=Fixed(ranges.skipped.any()), **ranges._asdict())


@inline
def allele(space: State, gene: int, choice: int) -> int:
    """The gene's value for one of its choices."""
    return choice + (choice >= space.terminals) * space.skipped[gene] if space.gaps else choice


@inline
def choice_of(space: State, gene: int, value: int) -> int:
    return value - (value >= space.terminals) * space.skipped[gene] if space.gaps else value


@inline
def any_allele(space: State, gene: int) -> int:
    return allele(space, gene, below(space.rng, space.choices[gene]))


@inline
def other_allele(space: State, gene: int, value: int) -> int:
    """Any value but this one, if the gene has another."""
    if space.choices[gene] == 1:
        return value
    choice = below(space.rng, space.choices[gene] - 1)
    return allele(space, gene, choice + (choice >= choice_of(space, gene, value)))


@inline
def check_legal(space: State, genes: np.ndarray) -> None:
    """After a user's function: a gene out of range would send the kernels astray in memory."""
    illegal = False
    for gene in range(space.mutable):
        choice = np.uint32(choice_of(space, gene, genes[gene]))
        in_gap = (genes[gene] >= space.terminals) & (choice < space.terminals)
        illegal |= in_gap | (choice >= np.uint32(space.choices[gene]))
    if illegal:
        raise ValueError("your operator gave a gene a value outside its range")


@kernel
def create(space: State, genotype: np.ndarray) -> None:
    genotype[0] = 1 + len(space.choices)
    genes, drawn = genotype[1:], len(space.choices) - len(space.ending)
    for gene in range(drawn):
        genes[gene] = any_allele(space, gene)
    for k in range(len(space.ending)):
        genes[drawn + k] = space.ending[k]


class Mutation(ABC):
    @abstractmethod
    def kernel(self, space: State, representation: FixedGenes, interface: Interface) -> Kernel:
        """A STEP kernel. `space` has the run's generator and the range of each gene."""


class FixedGenes(Representation):
    mutation: Mutation

    @abstractmethod
    def ranges(self, interface: Interface) -> Ranges: ...

    def alleles(self, problem: Problem | Interface, gene: int) -> list[int]:
        """The values that a gene may take."""
        interface = interface_of(problem)
        ranges = _ranges(self, interface)
        if gene >= ranges.mutable:
            return [int(ranges.ending[gene - ranges.node_genes])]
        choices = np.arange(ranges.choices[gene], dtype=np.int64)
        return (choices + (choices >= interface.terminals) * ranges.skipped[gene]).tolist()

    def space(self, interface: Interface, rng: np.ndarray) -> State:
        return gene_space(_ranges(self, interface), interface.terminals, rng)

    def kernels(self, interface: Interface, rng: np.ndarray, shortcuts: Shortcuts) -> Kernels:
        space = self.space(interface, rng)
        mutate = self.mutation.kernel(space, self, interface)
        return Kernels(Kernel(create, space, STEP), mutate, 1 + len(space.choices))

    def pack(self, interface: Interface, genes: np.ndarray) -> np.ndarray:
        choices, skipped, node_genes, mutable, ending, _ = _ranges(self, interface)
        if len(genes) != len(choices):
            raise ValueError(f"{self!r} needs {len(choices)} genes here, not {len(genes)}")
        in_gap = (genes >= interface.terminals) & (genes < interface.terminals + skipped)
        wrong = in_gap | (genes >= choices + skipped)
        wrong[mutable:] = genes[mutable:] != ending[mutable - node_genes :]
        if wrong.any():
            gene = int(wrong.argmax())
            allowed = np.array2string(np.array(self.alleles(interface, gene)), threshold=12)
            raise ValueError(f"gene {gene} is {genes[gene]}, but must be one of {allowed}")
        return np.concatenate([[1 + len(genes)], genes]).astype(np.uint32)


@lru_cache(maxsize=32)
def _ranges(representation: FixedGenes, interface: Interface) -> Ranges:
    return representation.ranges(interface)
