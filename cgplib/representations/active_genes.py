"""Goldman & Punch's operators (2013), which take account of which nodes are active."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from cgplib.engine import Kernel, State, kernel
from cgplib.engine.random import below
from cgplib.program import Interface
from cgplib.program.code import STEP, UNSEEN, copy, prune
from cgplib.representations.cgp import CGP
from cgplib.representations.genes import FixedGenes, Mutation, other_allele
from cgplib.representations.mutations import as_mutation


@dataclass(frozen=True)
class SingleActive(Mutation):
    """Change random genes until one of them belongs to an active node or an output.

    No offspring is wasted on a silent change, and there is no rate to choose. An active gene
    that has only one possible value ends the search too, or a tiny genotype would never finish.
    """

    def kernel(self, space: State, representation: FixedGenes, interface: Interface) -> Kernel:
        if not isinstance(representation, CGP):
            raise ValueError("SingleActive needs CGP, where each gene belongs to one acyclic node")
        graph = interface.listing(representation.nodes)
        return Kernel(_single_active, State(space=space, graph=graph), STEP)


@kernel
def _single_active(mutation: State, genotype: np.ndarray) -> None:
    space, graph, genes = mutation.space, mutation.graph, genotype[1:]
    prune(graph, genotype)
    while True:
        gene = below(space.rng, space.mutable)
        genes[gene] = other_allele(space, gene, genes[gene])
        node = graph.terminals + gene // graph.stride
        if gene >= space.node_genes or graph.slots[node] != UNSEEN:
            return


@dataclass(frozen=True)
class Reorder(Mutation):
    """Shuffle the nodes without changing what they compute, and `then` mutate.

    Active nodes crowd at the start of a genotype, where they have little to connect to;
    shuffling spreads them out. Each offspring gets a shuffle of its own.
    """

    then: Mutation = SingleActive()

    def __post_init__(self) -> None:
        object.__setattr__(self, "then", as_mutation(self.then))

    def kernel(self, space: State, representation: FixedGenes, interface: Interface) -> Kernel:
        if not is_free_row(representation):
            raise ValueError("Reorder needs CGP with one row, no levels_back and evolved outputs")
        mutation = State(
            rng=space.rng,
            graph=interface.listing(space.node_genes // (1 + interface.arity)),
            then=self.then.kernel(space, representation, interface),
            lists=np.empty((4, interface.terminals + space.node_genes), np.uint32),
        )
        return Kernel(_reorder, mutation, STEP)


def is_free_row(representation: object) -> bool:
    """Whether any node may read any earlier one, so that nodes can be moved about."""
    return (
        isinstance(representation, CGP)
        and representation.reads_any_earlier_node
        and representation.outputs != "last"
    )


@kernel
def _reorder(mutation: State, genotype: np.ndarray) -> None:
    """Place, again and again, a random one of the nodes whose operands are all placed."""
    graph, lists = mutation.graph, mutation.lists
    shuffled, renamed, stride, terminals = graph.code, graph.slots, graph.stride, graph.terminals
    # The genes that read each slot form a chain: first_reader, then next_reader, until 0.
    first_reader, next_reader, missing, ready = lists[0], lists[1], lists[2], lists[3]
    nodes, candidates = len(renamed) - terminals, 0
    for slot in range(len(renamed)):
        first_reader[slot] = 0
    for node in range(nodes):
        missing[node] = 0
        for at in range(2 + node * stride, 1 + (node + 1) * stride):
            next_reader[at], first_reader[genotype[at]] = first_reader[genotype[at]], at
            missing[node] += genotype[at] >= terminals
        ready[candidates] = node
        candidates += missing[node] == 0
    for place in range(nodes):
        pick, candidates = below(mutation.rng, candidates), candidates - 1
        node, ready[pick] = ready[pick], ready[candidates]
        renamed[terminals + node] = terminals + place
        shuffled[1 + place * stride] = genotype[1 + node * stride]
        for k in range(2, 1 + stride):
            shuffled[k + place * stride] = renamed[genotype[k + node * stride]]
        at = first_reader[terminals + node]
        while at:
            reader = ready[candidates] = (at - 1) // stride
            missing[reader] -= 1
            candidates += missing[reader] == 0
            at = next_reader[at]
    shuffled[0] = genotype[0]
    for at in range(1 + nodes * stride, genotype[0]):
        shuffled[at] = renamed[genotype[at]]
    copy(shuffled, genotype)
    mutation.then(genotype)
