"""The reading "whole_module": on a lawn or tape, a call runs every output of its module.

Each time that a link to a type I or II node is followed, the module's outputs run once each, from
first to last. The link then gets the value of the output that it names. As ever, an output runs
only the nodes behind it, and a module's input runs the caller's operand whenever it is read.

So compress, expand and the operators on outputs can change what a genotype does.

The rule is spelt out in ordinary instructions, which are added to a copy of each module before it
is decoded. Nothing that scores, checks or prints a program need know of it.
"""

from typing import Any

import numpy as np

from cgplib.engine import Kernel, State, inline, kernel
from cgplib.engine.instructions import move
from cgplib.program import Interface
from cgplib.program.code import STEP
from cgplib.representations.ecgp.decoding import decoder
from cgplib.representations.ecgp.genotype import (
    FIRST_GRAPH,
    FUNCTIONS,
    HEADER_LENGTH,
    LENGTH,
    PRIMITIVE,
    GraphView,
    graph_length,
    link,
    module_graph,
    place_of,
)

ADDED = 3  # nodes, for each output of a module


def runs_whole_modules(ecgp: Any, interface: Interface) -> bool:
    """Without side effects, an output that nothing reads makes no difference."""
    return ecgp.reading == "whole_module" and interface.kind == "action"


def whole_module_decoder(sizes: Any, interface: Interface) -> Kernel:
    names = [function.name for function in interface.operations]
    if not {"v8a", "progn"} <= set(names):
        raise ValueError('the reading "whole_module" needs v8a and progn among the functions')
    size = sizes.max_module_size + ADDED * sizes.most_outputs
    length = graph_length(size, sizes.most_outputs, sizes.module_rows)
    roomy = State(**vars(sizes) | {"max_module_size": size, "module_length": length})
    decode = decoder(roomy, interface)
    state = State(
        ecgp=State(**vars(sizes)),
        roomy=roomy,  # the copy's sizes
        copy=np.zeros(FIRST_GRAPH + sizes.max_functions * length + sizes.main_length, np.uint32),
        later=np.zeros(sizes.most_outputs, np.uint32),
        decode=decode,
        listing=decode.state.listing,
        **{name: names.index(name) for name in ("v8a", "progn", "zero")},
    )
    return Kernel(decode_whole_modules, state, STEP)


@kernel
def decode_whole_modules(whole: State, genotype: np.ndarray) -> None:
    ecgp, roomy, copy, count = whole.ecgp, whole.roomy, whole.copy, genotype[FUNCTIONS]
    copy[FUNCTIONS], main = count, place_of(ecgp, count)
    move(genotype[main:], copy[place_of(roomy, count) :], genotype[LENGTH] - main)
    for function in range(ecgp.primitives, count):
        move(genotype[place_of(ecgp, function) :], copy[place_of(roomy, function) :], HEADER_LENGTH)
        old, new = module_graph(ecgp, genotype, function), module_graph(roomy, copy, function)
        move(old.types, new.types, old.header.nodes)
        move(old.functions, new.functions, old.header.nodes)
        move(old.outputs, new.outputs, old.header.outputs)
        for k in range(old.header.rows):
            move(old.node_inputs[k], new.node_inputs[k], old.header.nodes)
        if new.header.outputs > 1:
            _join_outputs(whole, new)
    whole.decode(copy)


@inline
def _join_outputs(whole: State, module: GraphView) -> None:
    """Make each output run them all: of a, b and c, b becomes v8a(progn(a, b), progn(c, 0))."""
    outputs, later, last = module.outputs, whole.later, module.header.outputs - 1
    later[last] = so_far = _add_node(module, whole.zero, 0, 0)
    for k in range(last, 0, -1):
        later[k - 1] = _add_node(module, whole.progn, outputs[k], later[k])
    for k in range(last + 1):
        so_far = _add_node(module, whole.progn, so_far, outputs[k])
        outputs[k] = _add_node(module, whole.v8a, so_far, later[k])


@inline
def _add_node(module: GraphView, function: int, first: int, second: int) -> int:
    """Returns a link to it."""
    node = module.header.nodes
    module.types[node], module.functions[node] = PRIMITIVE, function
    module.node_inputs[0, node], module.node_inputs[1, node] = first, second
    module.header.nodes += 1
    return link(module.header.inputs + node, 0)
