"""All that the ECGP kernels need for one run: sizes, probabilities and room to work in."""

from functools import lru_cache
from types import SimpleNamespace
from typing import Any

import numpy as np

from cgplib.accelerators import Shortcuts
from cgplib.accelerators.link_filter import link_filter
from cgplib.engine import State
from cgplib.engine.random import odds
from cgplib.engine.searching import BATCH
from cgplib.program import Interface
from cgplib.representations.cgp import last_slots
from cgplib.representations.ecgp.genotype import FIRST_GRAPH, PORT_BITS, graph_length
from cgplib.representations.ecgp.offspring import OPERATORS
from cgplib.representations.ecgp.structure import Graph, Node, write
from cgplib.representations.ecgp.whole_module import ADDED, runs_whole_modules

# Other ways to read what the paper leaves open.
READINGS = {
    "fixed_count": "point mutation redraws as many genes as it did in the first generation",
    "one_module": "the module operators are tried on one random module, not on each",
    "even_odds": "a function gene becomes a module as often as a primitive",
    "shared_inputs": "compress gives repeated connections one module input",
    "random_outputs": "each output starts on any terminal or node, not on the last nodes",
    "whole_module": "on a lawn or tape, a call runs all of its module's outputs in order",
    "shared_list": "an offspring may use the modules that its elder siblings made or changed",
}
MAX_GENES = 50_000_000  # of the array that holds a genotype: 200 MB


@lru_cache(maxsize=32)
def sizes(ecgp: Any, interface: Interface) -> Any:
    nodes, size, depth, arity = ecgp.nodes, ecgp.max_module_size, ecgp.depth, interface.arity
    most_outputs, module_rows = size * depth, arity * max(1, size * (depth - 1))
    module_length = graph_length(size, most_outputs, module_rows)
    main_length = graph_length(nodes, len(interface.outputs), arity * most_outputs)
    max_functions = len(interface.functions) + nodes * depth + 1  # more than can be in use
    length = FIRST_GRAPH + max_functions * module_length + main_length + BATCH
    max_flat_size = ecgp.max_flat_size if depth > 1 else size
    capacity = nodes * min(max_flat_size, size**depth)
    if runs_whole_modules(ecgp, interface):
        # A module has up to `depth` outputs a node, and nesting at most doubles the nodes called.
        capacity += ADDED * depth * capacity * min(depth, 2)
    if max(length, 7 * capacity) > MAX_GENES or interface.terminals + nodes >= 2**24 - 1:
        raise ValueError(f"{nodes:,} nodes with such large modules would not fit in memory")
    return SimpleNamespace(
        inputs=interface.terminals,
        nodes=nodes,
        outputs=len(interface.outputs),
        primitives=len(interface.functions),
        arity=arity,
        max_module_size=size,
        max_flat_size=max_flat_size,
        max_functions=max_functions,
        depth=depth,
        most_outputs=most_outputs,  # of any module
        module_rows=module_rows,  # the most inputs of a node in a module
        module_length=module_length,
        main_length=main_length,
        length=length,
        capacity=capacity,
    )


@lru_cache(maxsize=32)
def _blank(ecgp: Any, interface: Interface) -> np.ndarray:
    nodes = (Node(0, 0, ((0, 0),) * interface.arity),) * ecgp.nodes
    outputs = tuple((slot, 0) for slot in last_slots(interface, ecgp.nodes).tolist())
    return write(sizes(ecgp, interface), [Graph(interface.terminals, nodes, outputs)])


def settings(ecgp: Any, interface: Interface, rng: np.ndarray, shortcuts: Shortcuts) -> State:
    shape = sizes(ecgp, interface)
    most_genes = max(shape.main_length, shape.module_length)
    chosen, found, links_in, links_out = np.empty((4, most_genes + BATCH), np.uint32)
    return State(
        **vars(shape),
        rng=rng,
        blank=_blank(ecgp, interface),  # a first genotype before its nodes are drawn
        rate=float(ecgp.mutation.rate),
        odds=State(**{name: odds(getattr(ecgp, name)) for name in OPERATORS[1:]}),
        **{reading: reading == ecgp.reading for reading in READINGS},
        filter=link_filter(
            shape.inputs + most_genes, most_genes, PORT_BITS, "link_filter" in shortcuts
        ),
        # Room for the lists that operators make.
        chosen=chosen,
        found=found,
        links_in=links_in,
        links_out=links_out,
    )
