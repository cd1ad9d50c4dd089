"""Directed cyclic graphs: CGP in which a node may read any node, itself included."""

from dataclasses import dataclass

import numpy as np

from cgplib import checks
from cgplib.accelerators import Shortcuts
from cgplib.engine import Kernel, State, kernel
from cgplib.program import Interface, Program
from cgplib.program.code import STEP, unroll
from cgplib.representations.base import MAX_NODES, Genotype
from cgplib.representations.cgp import check_graph, graph_ranges
from cgplib.representations.genes import FixedGenes, Mutation, Ranges
from cgplib.representations.mutations import OneGene


@dataclass(frozen=True)
class DCG(FixedGenes):
    """Genes as in CGP. In each fitness case the nodes start at `initial` and run `passes` times."""

    nodes: int = 16
    passes: int = 5
    mutation: Mutation = OneGene(0.9)
    outputs: str = "last"
    initial: int = 0  # or 1, for real functions

    def __post_init__(self) -> None:
        check_graph(self)
        checks.whole_number("passes", self.passes, 1, MAX_NODES // self.nodes)
        checks.whole_number("initial", self.initial, 0, 1)

    def ranges(self, interface: Interface) -> Ranges:
        if interface.kind == "action":
            raise ValueError(
                "DCG has no meaning on a lawn or tape: a node acts by first running the nodes "
                "that it reads, so a cycle would never end"
            )
        interface.unwritten(self.initial)  # refuses 1 for gates
        everything = np.full(self.nodes, self.nodes)
        return graph_ranges(interface, everything, np.zeros(self.nodes), self.outputs)

    def capacity(self, interface: Interface) -> int:
        return 1 + self.nodes * self.passes

    def decoder(self, interface: Interface) -> Kernel:
        listing = interface.listing(self.capacity(interface))
        graph = State(
            listing=listing, passes=self.passes, unwritten=interface.unwritten(self.initial)
        )
        return Kernel(_decode, graph, STEP)

    def scorer(self, interface: Interface, score: Kernel, shortcuts: Shortcuts) -> Kernel:
        # Unrolling forgets which node an old value belongs to. So a problem that keeps values
        # between cases (`problems/kept_values.py`) offers to run the cycles itself.
        if for_cycles := getattr(score, "for_cycles", None):
            return for_cycles(interface, self.nodes, self.passes, self.initial)
        return super().scorer(interface, score, shortcuts)

    def program(self, genotype: Genotype) -> Program:
        interface, code = genotype.interface, genotype.packed
        return Program.from_code(
            interface, code, passes=self.passes, initial=self.initial, genotype=genotype
        )


@kernel
def _decode(graph: State, genotype: np.ndarray) -> None:
    unroll(graph.listing, genotype, graph.passes, graph.unwritten)
