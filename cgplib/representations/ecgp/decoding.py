"""Decodes a genotype as in figure 2: from the outputs back, following links through modules.

A module stands for other primitives in each node that calls it. So each call that is reached gets
a block of names for its nodes. The first call is the main graph, whose names are its sources.
"""

import numpy as np

from cgplib.engine import Kernel, State, inline, kernel, record
from cgplib.program import Interface
from cgplib.program.code import STEP, UNSEEN, begin, depth_first, finish
from cgplib.representations.ecgp.genotype import (
    FUNCTIONS,
    PRIMITIVE,
    any_graph,
    main_graph,
    module_graph,
    port_of,
    source_of,
)

MAIN = 0
# The graph that is called, by which node of which call, and the name of the graph's first node.
_CALL = np.dtype([(name, np.int32) for name in ("graph", "caller", "node", "first")])


def decoder(ecgp: State, interface: Interface) -> Kernel:
    capacity = ecgp.capacity
    names = interface.terminals + 2 * capacity  # a module has at least two nodes
    state = State(
        ecgp=ecgp,
        listing=interface.listing(capacity, names),
        outputs=np.zeros(ecgp.outputs, np.uint32),
        calls=np.zeros(1 + capacity, _CALL),
        call_of=np.zeros(names, np.uint32),  # the call that each name belongs to
        call_by=np.zeros(names, np.uint32),  # the call that it makes, or 0
        taken=record(calls=0, names=0),
    )
    return Kernel(decode, state, STEP)


@inline
def _enter(decoder: State, graph: int, nodes: int, caller: int, node: int) -> int:
    """Start a call, and name its nodes."""
    number, first = decoder.taken.calls, decoder.taken.names
    call = decoder.calls[number]
    call.graph, call.caller, call.node, call.first = graph, caller, node, first
    for name in range(first, first + nodes):
        decoder.call_of[name], decoder.call_by[name] = number, 0
    decoder.taken.calls, decoder.taken.names = number + 1, first + nodes
    return number


@inline
def follow(decoder: State, genotype: np.ndarray, call: int, link: int) -> int:
    """The name of the primitive or terminal that a link, in some call, leads to."""
    ecgp, calls = decoder.ecgp, decoder.calls
    graph = any_graph(ecgp, genotype, calls[call].graph)
    # A module's input leads out, to whatever the calling node reads there.
    while source_of(link) < graph.header.inputs:
        if call == MAIN:
            return source_of(link)
        node, call = calls[call].node, calls[call].caller
        graph = any_graph(ecgp, genotype, calls[call].graph)
        link = graph.node_inputs[source_of(link), node]
    # A node of type I or II leads in, to whatever that output of its module reads.
    while True:
        node = source_of(link) - graph.header.inputs
        name, function = calls[call].first + node, graph.functions[node]
        if graph.types[node] == PRIMITIVE:
            return name
        graph = module_graph(ecgp, genotype, function)
        if not decoder.call_by[name]:
            decoder.call_by[name] = _enter(decoder, function, graph.header.nodes, call, node)
        call, link = decoder.call_by[name], graph.outputs[port_of(link)]


@inline
def _write_primitive(decoder: State, genotype: np.ndarray, name: int, target: np.ndarray) -> int:
    listing, call = decoder.listing, decoder.call_of[name]
    graph = any_graph(decoder.ecgp, genotype, decoder.calls[call].graph)
    node = name - decoder.calls[call].first
    target[0] = function = graph.functions[node]
    for k in range(listing.stride - 1):
        is_read = k < listing.arities[function]
        operand = follow(decoder, genotype, call, graph.node_inputs[k, node]) if is_read else 0
        target[1 + k] = listing.slots[operand]
        if target[1 + k] == UNSEEN:
            return operand
    return 0


_visit = depth_first(_write_primitive)


@kernel
def decode(decoder: State, genotype: np.ndarray) -> None:
    listing, main, count = decoder.listing, main_graph(decoder.ecgp, genotype), 0
    begin(listing)
    decoder.taken.calls, decoder.taken.names = MAIN, listing.terminals
    _enter(decoder, genotype[FUNCTIONS], main.header.nodes, MAIN, 0)
    for k in range(len(main.outputs)):
        decoder.outputs[k] = name = follow(decoder, genotype, MAIN, main.outputs[k])
        if listing.slots[name] == UNSEEN:
            count = _visit(listing, decoder, genotype, name, count)
    finish(listing, count, decoder.outputs)
