"""Embedded CGP: CGP that acquires, evolves and reuses modules (Walker & Miller, section IV).

IV-A, IV-B   genotype.py, module_list.py, decoding.py
IV-C1        compress_expand.py
IV-C2, IV-D1 point_mutation.py
IV-D2, IV-D3 module_operators.py
Table II     offspring.py, and the defaults below
V-A          cgplib/search/one_plus_lambda.py
"""

from dataclasses import dataclass, replace

import numpy as np

from cgplib import accelerators, checks
from cgplib.accelerators import Shortcuts
from cgplib.accelerators.incremental_decoding import incremental_scorer
from cgplib.engine import Kernel, State, kernel
from cgplib.engine.random import seeded
from cgplib.program import Interface, Program
from cgplib.program.code import STEP
from cgplib.representations.base import MAX_NODES, Genotype, Kernels, Representation
from cgplib.representations.ecgp import genotype as layout
from cgplib.representations.ecgp import structure
from cgplib.representations.ecgp.decoding import decoder
from cgplib.representations.ecgp.offspring import (
    OPERATORS,
    create,
    mutate,
    operators,
    random_section,
)
from cgplib.representations.ecgp.settings import READINGS, settings, sizes
from cgplib.representations.ecgp.shared_list import shared_list_mutation
from cgplib.representations.ecgp.structure import Graph, Node
from cgplib.representations.ecgp.whole_module import runs_whole_modules, whole_module_decoder
from cgplib.representations.mutations import PointMutation, as_mutation

__all__ = ["ECGP", "OPERATORS", "READINGS", "Graph", "Node"]


@dataclass(frozen=True)
class ECGP(Representation):
    """The probabilities are those of Table II; the last five apply to each module in turn.

    With `depth` above 1, modules may hold modules, as long as none stands for more than
    `max_flat_size` primitives, inactive ones included. That is what keeps bloat out.

    `reading` picks one of READINGS. With "whole_module", each link to a module on a lawn or tape
    runs all the module's outputs once, first to last, and gets the value of the one that it names.
    With "shared_list", the modules that an offspring makes or changes join the parent's in a list
    that the generation's later offspring draw from.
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
        checks.whole_number(
            "max_module_size", self.max_module_size, 2, layout.MAX_PORTS // self.depth
        )
        least = self.max_module_size if self.depth > 1 else 2
        checks.whole_number("max_flat_size", self.max_flat_size, least, 10_000)
        for operator in OPERATORS[1:]:
            checks.probability(operator, getattr(self, operator))
        if self.reading is not None:
            checks.one_of("reading", self.reading, READINGS)
        object.__setattr__(self, "mutation", as_mutation(self.mutation))
        if not isinstance(self.mutation, PointMutation):
            raise ValueError(
                f"ECGP takes only PointMutation, since its genes come and go; not {self.mutation!r}"
            )

    def kernels(self, interface: Interface, rng: np.ndarray, shortcuts: Shortcuts) -> Kernels:
        ecgp = settings(self, interface, rng, shortcuts)
        step = (
            shared_list_mutation(ecgp)
            if ecgp.shared_list
            else Kernel(mutate, operators(ecgp), STEP)
        )
        return Kernels(Kernel(create, ecgp, STEP), step, ecgp.length)

    def capacity(self, interface: Interface) -> int:
        return sizes(self, interface).capacity

    def decoder(self, interface: Interface) -> Kernel:
        if runs_whole_modules(self, interface):
            return whole_module_decoder(sizes(self, interface), interface)
        return decoder(State(**vars(sizes(self, interface))), interface)

    def usable(self, shortcuts: Shortcuts) -> Shortcuts:
        return shortcuts if self.depth == 1 else super().usable(shortcuts)

    def scorer(self, interface: Interface, score: Kernel, shortcuts: Shortcuts) -> Kernel:
        incremental = "incremental_decoding" in self.usable(shortcuts)
        if incremental and not runs_whole_modules(self, interface):
            return incremental_scorer(layout, sizes(self, interface), interface, score)
        return super().scorer(interface, score, shortcuts)

    def pack(self, interface: Interface, genes: np.ndarray) -> np.ndarray:
        return structure.write(sizes(self, interface), structure.graphs_of(genes))

    def unpack(self, interface: Interface, packed: np.ndarray) -> np.ndarray:
        return structure.genes_of(structure.read(sizes(self, interface), packed))

    def graphs(self, genotype: Genotype) -> list[Graph]:
        """The main graph, then the module list."""
        return structure.read(sizes(self, genotype.interface), self.own(genotype).packed)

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
        genotype = self.own(genotype)
        ecgp = settings(self, genotype.interface, seeded(seed), accelerators.ALL)
        (main, *modules), child = self.graphs(genotype), genotype.with_room(ecgp.length)
        target: tuple[int, ...] = ()
        if operator in OPERATORS[3:]:
            if not modules and module is None:
                return genotype
            target = (
                ecgp.primitives + (0 if module is None else self._module_index(genotype, module)),
            )
        elif operator == "compress" and span is None:
            target = _random_section(ecgp, child)
        elif operator == "compress" and span is not None:
            checks.whole_number("the span's step", span.step, 1, 1)
            checks.whole_number("the span's length", len(span), 2, self.max_module_size)
            checks.whole_number("the span's start", span.start, 0, len(main.nodes) - len(span))
            target = span.start, span.start + len(span)
        compiled = operators(ecgp)
        getattr(compiled, operator)(child, *target)
        compiled.drop_unused(child)
        return Genotype.from_kernel(self, genotype.interface, child)

    def _module_index(self, genotype: Genotype, function: int) -> int:
        first = len(genotype.interface.functions)
        checks.whole_number("module", function, first, first + len(self.graphs(genotype)) - 2)
        return function - first


_random_section = kernel(random_section.py_func)
