"""What every representation provides: a way to make, mutate and decode genotypes."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import cached_property
from importlib import import_module
from typing import Any, NamedTuple, Protocol

import numpy as np

from cgplib import accelerators, checks
from cgplib.accelerators import Shortcuts
from cgplib.engine import Kernel, State, kernel
from cgplib.engine.random import seeded
from cgplib.engine.spans import LINE
from cgplib.program import Interface, Program
from cgplib.program.code import SCORE

MAX_NODES = 1_000_000


class Problem(Protocol):
    """All that a representation knows of one."""

    @property
    def interface(self) -> Interface: ...


def interface_of(problem: Problem | Interface) -> Interface:
    return problem if isinstance(problem, Interface) else problem.interface


class Kernels(NamedTuple):
    """A representation compiled for one run. Both work on a genotype in place."""

    create: Kernel
    mutate: Kernel
    length: int  # of the array that holds a genotype


class Representation(ABC):
    @abstractmethod
    def kernels(self, interface: Interface, rng: np.ndarray, shortcuts: Shortcuts) -> Kernels:
        """Raises ValueError if the representation has no meaning for this interface."""

    @abstractmethod
    def capacity(self, interface: Interface) -> int:
        """The most instructions that a genotype decodes to."""

    @abstractmethod
    def decoder(self, interface: Interface) -> Kernel | None:
        """Writes a genotype's code to its state's `listing`. None if a genotype is its own code."""

    @abstractmethod
    def pack(self, interface: Interface, genes: np.ndarray) -> np.ndarray:
        """Check genes from outside, and lay them out as the kernels expect."""

    def unpack(self, interface: Interface, packed: np.ndarray) -> np.ndarray:
        return packed[1:].astype(np.int64)

    def usable(self, shortcuts: Shortcuts) -> Shortcuts:
        return shortcuts - {"incremental_decoding"}

    def scorer(self, interface: Interface, score: Kernel, shortcuts: Shortcuts) -> Kernel:
        """A SCORE kernel for genotypes, from one for code."""
        if (decode := self.decoder(interface)) is None:
            return score
        state = State(decode=decode, code=decode.state.listing.code, score=score)
        return Kernel(_decode_and_score, state, SCORE)

    def program(self, genotype: Genotype) -> Program:
        code = genotype.packed
        if decode := self.decoder(genotype.interface):
            decode(code)
            code = decode.state.listing.code
        return Program.from_code(genotype.interface, code, genotype=genotype)

    def genotype(self, problem: Problem | Interface, genes: Any) -> Genotype:
        """The genotype with these genes, such as ones written by hand."""
        return Genotype(self, interface_of(problem), genes)

    def own(self, genotype: Genotype, interface: Interface | None = None) -> Genotype:
        """The same genes under these settings: kernels trust a genotype to fit them."""
        interface = interface or genotype.interface
        if (genotype.representation, genotype.interface) == (self, interface):
            return genotype
        return Genotype(self, interface, genotype.genes)

    def random(self, problem: Problem | Interface, seed: int | None = None) -> Genotype:
        interface = interface_of(problem)
        kernels = self.kernels(interface, seeded(seed), accelerators.ALL)
        packed = np.zeros(kernels.length + LINE, np.uint32)
        kernels.create(packed)
        return Genotype.from_kernel(self, interface, packed)


@kernel
def _decode_and_score(state: State, genotype: np.ndarray, to_beat: float) -> tuple[float, bool]:
    state.decode(genotype)
    return state.score(state.code, to_beat)


class Genotype:
    """One individual. It never changes: each operator gives a new one."""

    representation: Representation
    interface: Interface
    _packed: bytes
    run_seed: int | None = None  # Of the run that ended with it, which drew its problem from that.

    def __init__(self, representation: Representation, interface: Interface, genes: Any) -> None:
        genes = np.asarray(genes).ravel()
        if (
            genes.dtype.kind not in "biu"
            or not len(genes)
            or not 0 <= genes.min() <= genes.max() < 2**32
        ):
            raise ValueError("genes must be whole numbers, none of them negative or huge")
        packed = representation.pack(interface, genes.astype(np.int64))
        vars(self).update(vars(self.from_kernel(representation, interface, packed)))

    @classmethod
    def from_kernel(
        cls, representation: Representation, interface: Interface, packed: np.ndarray
    ) -> Genotype:
        """Unchecked, for genes that the representation's own kernels made."""
        genotype, genes = cls.__new__(cls), packed[: packed[0]].tobytes()
        vars(genotype).update(representation=representation, interface=interface, _packed=genes)
        return genotype

    def found_by(self, seed: int) -> Genotype:
        """Note which run ended with this genotype."""
        vars(self)["run_seed"] = int(seed)
        return self

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"a genotype never changes, so {name} cannot be set")

    @property
    def packed(self) -> np.ndarray:
        """The genes as kernels hold them, starting with their length. Read-only."""
        return np.frombuffer(self._packed, np.uint32)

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
        kernels = self.representation.kernels(self.interface, seeded(seed), accelerators.ALL)
        child = self.with_room(kernels.length)
        kernels.mutate(child)
        return Genotype.from_kernel(self.representation, self.interface, child)

    def with_room(self, length: int) -> np.ndarray:
        """A copy of the packed genes that kernels may change and lengthen."""
        return np.pad(self.packed, (0, length + LINE - len(self.packed)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Genotype) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple:
        return self.representation, self.interface, self.genes.tobytes()

    def __repr__(self) -> str:
        return f"<{type(self.representation).__name__} genotype: {len(self.genes)} genes>"

    def _repr_mimebundle_(self, **_: Any) -> dict:
        return import_module("cgplib.display").mimebundle(self)
