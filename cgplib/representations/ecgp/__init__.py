"""Embedded CGP: CGP that acquires, evolves and reuses modules (Walker & Miller, section IV)."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from cgplib import checks
from cgplib.engine import Kernel, State
from cgplib.engine.code import CHANGE, DECODE
from cgplib.engine.random import generator, seeded
from cgplib.program import Interface, Program
from cgplib.representations.base import MAX_NODES, Genotype, Kernels, Representation
from cgplib.representations.ecgp import structure
from cgplib.representations.ecgp.flatten import flatten
from cgplib.representations.ecgp.layout import MAX_PORTS
from cgplib.representations.ecgp.offspring import (
    MODULE_MUTATION,
    OPERATORS,
    create,
    mutate,
    promote,
    sketch,
)
from cgplib.representations.ecgp.state import READINGS, state
from cgplib.representations.ecgp.structure import Graph, Node
from cgplib.representations.mutations import PointMutation, as_mutation

__all__ = ["ECGP", "OPERATORS", "READINGS", "Graph", "Node"]


@dataclass(frozen=True)
class ECGP(Representation):
    """The probabilities are those of Table II; the last five apply to each module in turn.

    With `depth` above 1, modules may hold modules, as long as none stands for more than
    `max_flat_size` primitives, inactive ones included. That is what keeps bloat out.
    """

    nodes: int = 100
    max_module_size: int = 5
    mutation: PointMutation = PointMutation(0.03)
    compress: float = 0.1
    expand: float = 0.2
    module_mutation: float = 0.04
    add_input: float = 0.01
    remove_input: float = 0.02
    add_output: float = 0.01
    remove_output: float = 0.02
    depth: int = 1
    max_flat_size: int = 100
    reading: str | None = None  # one of READINGS

    def __post_init__(self) -> None:
        checks.plain_integers(self)
        checks.whole_number("nodes", self.nodes, 1, MAX_NODES)
        checks.whole_number("depth", self.depth, 1, 8)
        checks.whole_number("max_module_size", self.max_module_size, 2, MAX_PORTS // self.depth)
        checks.whole_number("max_flat_size", self.max_flat_size, self.max_module_size, 10_000)
        for operator in OPERATORS[1:]:
            checks.probability(operator, getattr(self, operator))
        if self.reading is not None:
            checks.one_of("reading", self.reading, READINGS)
        object.__setattr__(self, "mutation", as_mutation(self.mutation))
        if not isinstance(self.mutation, PointMutation):
            raise ValueError(
                f"ECGP takes only PointMutation, since its genes come and go; not {self.mutation!r}"
            )

    def kernels(self, interface: Interface, rng: np.ndarray) -> Kernels:
        ecgp = state(self, interface, rng)
        steps = {"sketch": Kernel(sketch, ecgp, CHANGE), "promote": Kernel(promote, ecgp, CHANGE)}
        return Kernels(
            Kernel(create, ecgp, CHANGE),
            Kernel(mutate, State(**steps), CHANGE),
            Kernel(flatten, ecgp, DECODE),
            length=ecgp.length,
            capacity=ecgp.capacity,
            **steps,
        )

    def pack(self, interface: Interface, genes: np.ndarray) -> np.ndarray:
        return structure.write(_shape(self, interface), structure.graphs_of(genes))

    def unpack(self, interface: Interface, packed: np.ndarray) -> np.ndarray:
        return structure.genes_of(structure.read(_shape(self, interface), packed))

    def program(self, genotype: Genotype) -> Program:
        ecgp = state(self, genotype.interface, generator(0))
        code = flatten(ecgp, genotype.with_room(ecgp.length))
        return Program.from_code(genotype.interface, code, genotype=genotype)

    def graphs(self, genotype: Genotype) -> list[Graph]:
        """The main graph, then the module list."""
        return structure.read(_shape(self, genotype.interface), self.own(genotype).packed)

    def from_graphs(self, interface: Interface, graphs: list[Graph]) -> Genotype:
        return self.genotype(interface, structure.genes_of(graphs))

    def module_program(self, genotype: Genotype, function: int) -> Program:
        """What the module with this function number computes, as a program of its own."""
        _, *modules = self.graphs(genotype)
        module = modules[self._module_index(genotype, function)]
        inputs = tuple(f"i{k}" for k in range(module.inputs))
        outputs = tuple(f"o{k}" for k in range(len(module.outputs)))
        interface = replace(genotype.interface, inputs=inputs, outputs=outputs, constants=())
        call = Node(function, 2, tuple((k, 0) for k in range(module.inputs)))
        main = Graph(module.inputs, (call,), tuple((module.inputs, k) for k in range(len(outputs))))
        return replace(self.from_graphs(interface, [main, *modules]).program, genotype=None)

    def apply(
        self,
        genotype: Genotype,
        operator: str,
        seed: int | None = None,
        *,
        module: int | None = None,
        span: range | None = None,
    ) -> Genotype:
        """Apply one of OPERATORS. As in a run, it does nothing where a rule or bound forbids it.

        `module` is the function number of the module to work on (by default the first), and
        `span` the nodes to compress, counted from 0 (by default random ones).
        """
        checks.one_of("operator", operator, OPERATORS)
        ecgp = state(self, genotype.interface, seeded(seed))
        main, *modules = self.graphs(genotype)
        ecgp.request[0] = OPERATORS.index(operator)
        if ecgp.request[0] >= MODULE_MUTATION:
            if not modules:
                return genotype
            index = 0 if module is None else self._module_index(genotype, module)
            ecgp.request[1] = ecgp.primitives + index
        elif operator == "compress" and span is not None:
            checks.whole_number("the span's length", len(span), 2, self.max_module_size)
            checks.whole_number("the span's start", span.start, 0, len(main.nodes) - len(span))
            ecgp.request[1:] = span.start, span.start + len(span)
        child = self.own(genotype).with_room(ecgp.length)
        sketch(ecgp, child)
        promote(ecgp, child)
        return Genotype(self, genotype.interface, child)

    def _module_index(self, genotype: Genotype, function: int) -> int:
        first = len(genotype.interface.functions)
        checks.whole_number("module", function, first, first + len(self.graphs(genotype)) - 2)
        return function - first


@lru_cache(maxsize=32)
def _shape(representation: ECGP, interface: Interface) -> State:
    return state(representation, interface, generator(0))
