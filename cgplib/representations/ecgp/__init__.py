"""Embedded CGP: CGP that acquires, evolves and reuses modules (Walker & Miller, section IV)."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from cgplib import checks
from cgplib.engine import Kernel, State
from cgplib.engine.code import CHANGE, DECODE
from cgplib.engine.instructions import SCAN
from cgplib.engine.random import generator, seeded
from cgplib.program import Interface, Program
from cgplib.representations.base import MAX_NODES, Genotype, Kernels, Representation
from cgplib.representations.cgp import last_slots
from cgplib.representations.ecgp import structure
from cgplib.representations.ecgp.flatten import DRAFT, KNOWN, flatten
from cgplib.representations.ecgp.layout import HEADER, MAIN, PORTS
from cgplib.representations.ecgp.offspring import (
    ALL,
    MODULE_MUTATION,
    OPERATORS,
    create,
    mutate,
    odds,
)
from cgplib.representations.ecgp.structure import Graph, Node
from cgplib.representations.mutations import PointMutation, as_mutation

__all__ = ["ECGP", "OPERATORS", "READINGS", "Graph", "Node"]

# Other ways to read what the paper leaves open.
READINGS = {
    "fixed_count": "point mutation redraws as many genes as it did in the first generation",
    "one_module": "the module operators are tried on one random module, not on each",
    "even_odds": "a function gene becomes a module as often as a primitive",
    "shared_inputs": "compress gives repeated connections one module input",
}
MAX_GENES = 50_000_000  # of the array that holds a genotype: 200 MB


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
        checks.whole_number("max_module_size", self.max_module_size, 2, (PORTS - 1) // self.depth)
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
        ecgp = self._state(interface, rng)
        return Kernels(
            Kernel(create, ecgp, CHANGE),
            Kernel(mutate, ecgp, CHANGE),
            Kernel(flatten, ecgp, DECODE),
            length=ecgp.length,
            capacity=len(ecgp.stack),
        )

    def pack(self, interface: Interface, genes: np.ndarray) -> np.ndarray:
        return structure.write(_shape(self, interface), structure.graphs_of(genes))

    def unpack(self, interface: Interface, packed: np.ndarray) -> np.ndarray:
        return structure.genes_of(structure.read(_shape(self, interface), packed))

    def program(self, genotype: Genotype) -> Program:
        ecgp = self._state(genotype.interface, generator(0))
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
        ecgp = self._state(genotype.interface, seeded(seed))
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
        mutate(ecgp, child)
        return Genotype(self, genotype.interface, child)

    def _module_index(self, genotype: Genotype, function: int) -> int:
        first = len(genotype.interface.functions)
        checks.whole_number("module", function, first, first + len(self.graphs(genotype)) - 2)
        return function - first

    def _state(self, interface: Interface, rng: np.ndarray) -> State:
        """All that the kernels need: sizes, probabilities and room to work in."""
        most_outputs = self.max_module_size * self.depth
        width = 1 + interface.arity * most_outputs
        first_module = MAIN + HEADER + self.nodes * width + len(interface.outputs)
        module_length = HEADER + self.max_module_size * width + most_outputs
        max_modules = self.nodes * self.depth + 1  # only nested modules can come near it
        length = first_module + max_modules * module_length + SCAN
        capacity = self.nodes * min(self.max_flat_size, self.max_module_size**self.depth)
        if max(length, capacity * (DRAFT + KNOWN)) > MAX_GENES:
            raise ValueError(
                f"{self.nodes:,} nodes with such large modules would not fit in memory"
            )
        return State(
            rng=rng,
            inputs=interface.terminals,
            nodes=self.nodes,
            ending=last_slots(interface, self.nodes),
            primitives=len(interface.functions),
            arity=interface.arity,
            max_module_size=self.max_module_size,
            max_flat_size=self.max_flat_size,
            max_modules=max_modules,
            depth=self.depth,
            width=width,
            first_node=max(interface.terminals, width - 1),
            first_module=first_module,
            module_length=module_length,
            length=length,
            rate=float(self.mutation.rate),
            **odds([1.0, *(getattr(self, name) for name in OPERATORS[1:])]),
            **{reading: reading == self.reading for reading in READINGS},
            request=np.array([ALL, 0, 0]),
            chosen=np.empty(first_module + module_length, np.uint32),
            found=np.empty(first_module + module_length, np.int64),
            outer=np.empty(width, np.uint32),
            used=np.empty(len(interface.functions) + max_modules, np.uint32),
            space=interface.workspace(capacity),
            frames=np.empty((KNOWN + 2) * (capacity + 1), np.uint32),
            stack=np.empty((capacity, DRAFT + 1), np.uint32),
            drafts=np.empty(
                (capacity + 1) * (1 + interface.arity) + len(interface.outputs), np.uint32
            ),
        )


@lru_cache(maxsize=32)
def _shape(representation: ECGP, interface: Interface) -> State:
    return representation._state(interface, generator(0))
