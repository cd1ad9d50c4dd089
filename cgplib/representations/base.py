"""What every representation provides: a way to make, mutate and decode genotypes."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from cgplib import checks
from cgplib.engine import Kernel, State, kernel
from cgplib.engine.random import generator, seeded
from cgplib.program import Interface, Program

if TYPE_CHECKING:
    from cgplib.problems import Problem

MAX_NODES = 1_000_000


class Kernels(NamedTuple):
    """A representation compiled for one run."""

    create: Kernel
    mutate: Kernel
    decode: Kernel
    length: int  # of the array that holds a genotype
    capacity: int  # the most instructions that a genotype decodes to
    # `mutate` in two steps, for a search in which most offspring lose: `sketch` does enough to
    # decode one. `promote` does the rest, and neither changes its program nor draws a number.
    sketch: Kernel | None = None
    promote: Kernel | None = None


@kernel
def as_it_is(_: State, genotype: np.ndarray) -> np.ndarray:
    """Decodes a genotype that already is a list of instructions."""
    return genotype


def interface_of(problem: Problem | Interface) -> Interface:
    return problem if isinstance(problem, Interface) else problem.interface


class Representation(ABC):
    @abstractmethod
    def kernels(self, interface: Interface, rng: np.ndarray) -> Kernels:
        """Raises ValueError if the representation has no meaning for this interface."""

    @abstractmethod
    def pack(self, interface: Interface, genes: np.ndarray) -> np.ndarray:
        """Check genes from outside, and lay them out as the kernels expect."""

    def unpack(self, interface: Interface, packed: np.ndarray) -> np.ndarray:
        return packed[1:].astype(np.int64)

    def program(self, genotype: Genotype) -> Program:
        decode = self.kernels(genotype.interface, generator(0)).decode
        return Program.from_code(genotype.interface, decode(genotype.packed), genotype=genotype)

    def genotype(self, problem: Problem | Interface, genes: Any) -> Genotype:
        """The genotype with these genes, such as ones written by hand."""
        interface = interface_of(problem)
        genes = np.asarray(genes).ravel()
        if genes.dtype.kind not in "biu" or not len(genes) or genes.min() < 0:
            raise ValueError("genes must be whole numbers, none of them negative")
        return Genotype(self, interface, self.pack(interface, genes.astype(np.int64)))

    def own(self, genotype: Genotype) -> Genotype:
        """The same genes under these settings: kernels trust a genotype to fit them."""
        if genotype.representation == self:
            return genotype
        return self.genotype(genotype.interface, genotype.genes)

    def random(self, problem: Problem | Interface, seed: int | None = None) -> Genotype:
        interface = interface_of(problem)
        kernels = self.kernels(interface, seeded(seed))
        packed = np.zeros(kernels.length, np.uint32)
        kernels.create(packed)
        return Genotype(self, interface, packed)


@dataclass(frozen=True, eq=False)
class Genotype:
    """One individual. It never changes: each operator gives a new one."""

    representation: Representation
    interface: Interface
    packed: np.ndarray  # as the kernels hold it, starting with its length

    def __post_init__(self) -> None:
        object.__setattr__(self, "packed", self.packed[: self.packed[0]].copy())

    @property
    def genes(self) -> np.ndarray:
        return self.representation.unpack(self.interface, self.packed)

    @cached_property
    def program(self) -> Program:
        return self.representation.program(self)

    def with_gene(self, position: int, value: int) -> Genotype:
        checks.whole_number("a gene", value, 0, 2**32 - 1)
        genes = self.genes
        checks.whole_number("the position", position, -len(genes), len(genes) - 1)
        genes[position] = value
        return self.representation.genotype(self.interface, genes)

    def mutated(self, seed: int | None = None) -> Genotype:
        """An offspring, made just as the search makes one."""
        kernels = self.representation.kernels(self.interface, seeded(seed))
        child = self.with_room(kernels.length)
        kernels.mutate(child)
        return Genotype(self.representation, self.interface, child)

    def with_room(self, length: int) -> np.ndarray:
        """A copy of the packed genes that kernels may change and lengthen."""
        return np.pad(self.packed, (0, length - len(self.packed)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Genotype) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple:
        return self.representation, self.interface, self.genes.tobytes()

    def __repr__(self) -> str:
        return f"<{type(self.representation).__name__} genotype: {len(self.genes)} genes>"

    def _repr_mimebundle_(self, **_: Any) -> dict:
        from cgplib.display import mimebundle

        return mimebundle(self)
