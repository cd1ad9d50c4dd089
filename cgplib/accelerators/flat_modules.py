"""Decodes ECGP without branches, where modules hold only primitives, starting from a hint.

A link then leaves at most one module and enters at most one, so the steps are always the same. And
a primitive can be named by its node and its place in that node's module, which an offspring mostly
shares with its parent: the parent's active names make a good hint (see hints.py).
"""

from functools import cache
from types import ModuleType

import numpy as np

from cgplib.accelerators.hints import no_hint, take_hint
from cgplib.engine import Kernel, State, inline, kernel
from cgplib.engine.instructions import pick
from cgplib.program import Interface
from cgplib.program.code import SCORE, UNSEEN, begin, depth_first, finish, instruction


def flat_scorer(layout: ModuleType, ecgp: State, interface: Interface, score: Kernel) -> Kernel:
    """Decodes a genotype for `score`. `layout` has the functions that read one."""
    bits, sources = (ecgp.max_module_size - 1).bit_length(), ecgp.inputs + ecgp.nodes
    listing = interface.listing(ecgp.nodes * ecgp.max_module_size, sources << bits)
    listing.slots[:] = UNSEEN
    listing.slots[: ecgp.inputs << bits : 1 << bits] = range(ecgp.inputs)
    state = State(
        ecgp=ecgp,
        listing=listing,
        bits=bits,  # a name is a source, and in its lowest bits a node of that source's module
        hint=no_hint(listing),
        lowest=np.full(1, np.inf),
        outputs=np.zeros(ecgp.outputs, np.uint32),
        score=score,
    )
    return Kernel(_scorer(layout), state, SCORE)


@cache
def _scorer(layout: ModuleType) -> kernel:
    main_graph, module_graph = layout.main_graph, layout.module_graph
    source_of, port_of = layout.source_of, layout.port_of

    @inline
    def behind(state: State, genotype: np.ndarray, link: int) -> int:
        """The name that a link of the main graph leads to. A terminal passes for primitive 0."""
        ecgp, node = state.ecgp, source_of(link) - state.ecgp.inputs
        function = pick(node < 0, 0, main_graph(ecgp, genotype).functions[max(node, 0)])
        module = module_graph(ecgp, genotype, function)
        inner = source_of(module.outputs[port_of(link)]) - module.header.inputs
        return (source_of(link) << state.bits) + inner

    @inline
    def write_flat(state: State, genotype: np.ndarray, name: int, target: np.ndarray) -> int:
        ecgp, listing, main = state.ecgp, state.listing, main_graph(state.ecgp, genotype)
        node, inner = (name >> state.bits) - ecgp.inputs, name & (1 << state.bits) - 1
        module, missing = module_graph(ecgp, genotype, main.functions[node]), 0
        target[0] = function = module.functions[inner]
        for k in range(listing.stride - 1):
            source = source_of(module.node_inputs[k, inner])
            inside = source >= module.header.inputs
            outer = behind(state, genotype, main.node_inputs[pick(inside, 0, source), node])
            operand = pick(inside, name - inner + source - module.header.inputs, outer)
            operand = pick(k < listing.arities[function], operand, 0)
            target[1 + k] = slot = listing.slots[operand]
            missing = pick(slot == UNSEEN, operand, missing)
        return missing

    visit = depth_first(write_flat)

    def score(state: State, genotype: np.ndarray, to_beat: float) -> tuple[float, bool]:
        ecgp, listing, main = state.ecgp, state.listing, main_graph(state.ecgp, genotype)
        begin(listing)
        count = 0
        for name in state.hint[1 : 1 + state.hint[0]]:
            node, inner = (name >> state.bits) - ecgp.inputs, name & (1 << state.bits) - 1
            if node >= main.header.nodes:
                break
            if inner >= module_graph(ecgp, genotype, main.functions[node]).header.nodes:
                continue
            if write_flat(state, genotype, name, instruction(listing, listing.code, count)):
                count = visit(listing, state, genotype, name, count)
            else:
                listing.slots[name], listing.names[count] = listing.terminals + count, name
                count += 1
        for k in range(len(main.outputs)):
            state.outputs[k] = name = behind(state, genotype, main.outputs[k])
            if listing.slots[name] == UNSEEN:
                count = visit(listing, state, genotype, name, count)
        finish(listing, count, state.outputs)
        error, solved = state.score(listing.code, to_beat)
        if error <= state.lowest[0]:  # it may well be the next parent
            state.lowest[0] = error
            take_hint(listing, state.hint)
        return error, solved

    return kernel(score)
