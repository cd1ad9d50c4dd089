"""All that the ECGP kernels need for one run: sizes, probabilities and room to work in."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from cgplib.engine import State
from cgplib.engine.code import UNSEEN
from cgplib.engine.vectors import LINE
from cgplib.program import Interface
from cgplib.representations.cgp import last_slots
from cgplib.representations.ecgp.layout import FUNCTIONS, HEADER
from cgplib.representations.ecgp.offspring import ALL, OPERATORS, odds

if TYPE_CHECKING:
    from cgplib.representations.ecgp import ECGP

# Other ways to read what the paper leaves open.
READINGS = {
    "fixed_count": "point mutation redraws as many genes as it did in the first generation",
    "one_module": "the module operators are tried on one random module, not on each",
    "even_odds": "a function gene becomes a module as often as a primitive",
    "shared_inputs": "compress gives repeated connections one module input",
}
MAX_GENES = 50_000_000  # of the array that holds a genotype: 200 MB


def state(ecgp: ECGP, interface: Interface, rng: np.ndarray) -> State:
    nodes, size, depth, arity = ecgp.nodes, ecgp.max_module_size, ecgp.depth, interface.arity
    most_outputs = size * depth
    most_inputs = arity * most_outputs
    module_links = arity * max(1, size * (depth - 1))  # the most that a node in a module has
    body_room = min(ecgp.max_flat_size, size**depth)  # the most primitives in a module
    module_length = _graph_length(most_outputs, size, module_links)
    body_length = _graph_length(most_outputs, body_room, arity) + module_length * (depth > 1)
    main_length = _graph_length(len(interface.outputs), nodes, most_inputs)
    max_modules = nodes * depth + 1  # only nested modules can come near it
    functions, capacity = len(interface.functions) + max_modules, nodes * body_room
    length, first_body = FUNCTIONS + functions * module_length + main_length, FUNCTIONS
    if depth > 1:
        length, first_body = length + LINE + functions * body_length, length + LINE
    first_node = max(interface.terminals, most_inputs)
    port_bits = max(3, most_outputs - 1, body_room - 1).bit_length()
    names = first_node + max(nodes, size) << port_bits
    if max(length, 7 * capacity, names) > MAX_GENES:
        raise ValueError(f"{nodes:,} nodes with such large modules would not fit in memory")
    return State(
        rng=rng,
        inputs=interface.terminals,
        nodes=nodes,
        ending=last_slots(interface, nodes),
        primitives=len(interface.functions),
        arity=arity,
        max_module_size=size,
        max_flat_size=ecgp.max_flat_size,
        max_modules=max_modules,
        depth=depth,
        most_outputs=most_outputs,
        module_links=module_links,
        module_length=module_length,
        main_length=main_length,
        first_body=first_body,
        body_room=body_room,
        body_length=body_length,
        first_node=first_node,
        port_bits=port_bits,
        length=length + LINE,
        capacity=capacity,
        rate=float(ecgp.mutation.rate),
        **odds([1.0, *(getattr(ecgp, name) for name in OPERATORS[1:])]),
        **{reading: reading == ecgp.reading for reading in READINGS},
        request=np.array([ALL, 0, 0]),
        draws=_room(3 * main_length),
        luck=_room(max_modules),
        lucky=_room(max_modules),
        chosen=_room(3 * main_length),
        found=_room(max(main_length, module_length, capacity)),
        outer=_room(most_inputs),
        used=_room(functions),
        needs=_room(nodes + size),
        starts=_room(size),
        readers=np.zeros(length, np.int64),  # for each gene, the kept instructions that it is in
        **_drafts(interface, capacity, names, port_bits),
    )


def _drafts(interface: Interface, capacity: int, names: int, port_bits: int) -> dict:
    space, terminals = interface.workspace(capacity), interface.terminals
    slots = np.full(names + LINE, UNSEEN, np.uint32)
    slots[: terminals << port_bits : 1 << port_bits] = range(terminals)
    unmoved = np.arange(terminals + capacity + LINE, dtype=np.uint32)
    draft, kept_draft = np.zeros((2, len(space.code)), np.uint32)
    return {
        "space": space,
        "draft": draft,
        "kept_draft": kept_draft,
        "kept": np.array([terminals]),  # how many slots the kept draft has
        "ancestor": np.zeros(1, np.int64),  # the fingerprint of its genotype
        "slots": slots,  # of each name
        "names": unmoved << port_bits,  # of each slot
        "places": _room(len(unmoved)),  # of each slot, once the draft is in order
        "unmoved": unmoved,
        "queue": _room(capacity),
        "outputs": np.empty(len(interface.outputs), np.uint32),
    }


def _room(count: int) -> np.ndarray:
    """With some to spare, for steps that work on many at once."""
    return np.empty(count + LINE, np.uint32)


def _graph_length(outputs: int, nodes: int, links: int) -> int:
    """Rounded up to whole cache lines."""
    return -(-(HEADER + outputs + nodes * (1 + links)) // LINE) * LINE
