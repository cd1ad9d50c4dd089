"""Cartesian genetic programming: a grid of nodes, each reading from earlier columns."""

from dataclasses import dataclass

import numpy as np

from cgplib import checks
from cgplib.program import Interface
from cgplib.representations.base import MAX_NODES
from cgplib.representations.genes import FixedGenes, Mutation, Ranges
from cgplib.representations.mutations import PointMutation, as_mutation


@dataclass(frozen=True)
class CGP(FixedGenes):
    """Genes: for each node its function and then its connections, and last the outputs.

    Nodes are numbered down each column in turn. A node reads the inputs and the `levels_back`
    columns before its own (by default, all of them). The outputs start on the last nodes;
    with `outputs="last"` they stay there. With `outputs="random"` each starts on any terminal
    or node, and evolves.
    """

    nodes: int = 100
    rows: int = 1
    levels_back: int | None = None
    mutation: Mutation = PointMutation(0.03)
    outputs: str = "evolved"

    def __post_init__(self) -> None:
        check_graph(self)
        checks.whole_number("rows", self.rows, 1, self.nodes)
        if self.nodes % self.rows:
            raise ValueError(f"{self.nodes} nodes do not fill {self.rows} rows evenly")
        if self.levels_back is not None:
            checks.whole_number("levels_back", self.levels_back, 1)

    @property
    def columns(self) -> int:
        return self.nodes // self.rows

    @property
    def reads_any_earlier_node(self) -> bool:
        return self.rows == 1 and (self.levels_back or self.nodes) >= self.nodes

    def ranges(self, interface: Interface) -> Ranges:
        column = np.arange(self.nodes) // self.rows
        visible = np.minimum(column, min(self.levels_back or self.nodes, self.nodes))
        return graph_ranges(
            interface, visible * self.rows, (column - visible) * self.rows, self.outputs
        )

    def capacity(self, interface: Interface) -> int:
        return self.nodes

    def decoder(self, interface: Interface) -> None:
        """The genes are code already. `program.code.prune` finds the active nodes."""


def check_graph(settings: FixedGenes) -> None:
    checks.plain_integers(settings)
    checks.whole_number("nodes", vars(settings)["nodes"], 1, MAX_NODES)
    checks.one_of("outputs setting", vars(settings)["outputs"], ("evolved", "last", "random"))
    object.__setattr__(settings, "mutation", as_mutation(settings.mutation))


def last_slots(interface: Interface, nodes: int) -> np.ndarray:
    """Where the outputs start: on the last nodes."""
    slots = interface.terminals + nodes
    return (np.arange(slots - len(interface.outputs), slots) % slots).astype(np.uint32)


def graph_ranges(
    interface: Interface, visible: np.ndarray, skipped: np.ndarray, outputs: str
) -> Ranges:
    """Section III. Each node reads the terminals and `visible` nodes after the first `skipped`."""
    nodes, count = len(visible), len(interface.outputs)
    if outputs == "last" and count > nodes:
        raise ValueError(f"{count} outputs on the last nodes need at least {count} nodes")
    terminals, shape = interface.terminals, (nodes, 1 + interface.arity)  # a row of genes a node
    choices, gaps = np.zeros(shape, np.uint32), np.zeros(shape, np.uint32)
    choices[:, 0] = len(interface.functions)  # a function gene names any function
    choices[:, 1:] = terminals + visible[:, None]  # a connection, any terminal or visible node
    gaps[:, 1:] = skipped[:, None]
    anything = np.full(count, terminals + nodes, np.uint32)  # an output, any terminal or node
    return Ranges(
        choices=np.append(choices, anything),
        skipped=np.append(gaps, np.zeros(count, np.uint32)),
        node_genes=choices.size,
        node_length=shape[1],
        mutable=choices.size + (0 if outputs == "last" else count),
        ending=np.zeros(0, np.uint32) if outputs == "random" else last_slots(interface, nodes),
    )
