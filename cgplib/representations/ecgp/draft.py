"""Drafts the instructions of a genotype, by following links into and out of modules.

Each terminal, and each primitive inside a node of the main graph, has a name: a link to that
source, with the primitive's number as the port. A primitive's name is above those of all that it
can read. A draft is code whose slots were given to names in any order.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from cgplib.engine import State, helper, inline, signed
from cgplib.engine.code import clone
from cgplib.engine.instructions import pick
from cgplib.representations.ecgp.bodies import body_at, write_bodies
from cgplib.representations.ecgp.changes import BITS, OUTPUTS_BIT
from cgplib.representations.ecgp.layout import (
    HEAD,
    HEADER,
    NODES,
    function_in,
    head_at,
    main_at,
    node_link,
    port_in,
    source_in,
)
from cgplib.representations.ecgp.links import random_link


@inline
def _read(ecgp: State, g: np.ndarray, at: int, reader: int) -> int:
    """The gene at a position. Any bit in `reader` is noted as depending on it."""
    if reader:
        ecgp.readers[at] |= reader
    return signed(g[at])


@inline
def _behind(ecgp: State, g: np.ndarray, heads: int, at: int, reader: int) -> int:
    """The name that a link of the main graph leads to. Negative if the link is yet to be drawn."""
    gene = _read(ecgp, g, at, reader)
    node, port = source_in(ecgp, gene) - ecgp.first_node, port_in(ecgp, gene)
    reader *= node >= 0
    body = body_at(ecgp, function_in(_read(ecgp, g, heads + max(node, 0), reader)))
    _read(ecgp, g, body + NODES, reader)  # for `outdate_bodies`
    output = _read(ecgp, g, body + HEADER + port, reader)
    output = pick(node < 0, node_link(ecgp, 0, port), output)  # as if a terminal had a body
    return gene - port + source_in(ecgp, output) - ecgp.first_node | -port_in(ecgp, output)


@helper
def _draw(ecgp: State, g: np.ndarray, heads: int, node: int, at: int) -> int:
    g[at] = random_link(ecgp, g, main_at(ecgp, g), node, at)
    return _behind(ecgp, g, heads, at, 0)


@inline
def _draft_instruction(ecgp: State, g: np.ndarray, heads: int, slot: int, reader: int) -> None:
    """Write the function that fills a slot, and the names of its operands."""
    name, stride = signed(ecgp.names[slot]), ecgp.space.stride
    node, inner = source_in(ecgp, name) - ecgp.first_node, port_in(ecgp, name)
    head, to = _read(ecgp, g, heads + node, reader), 1 + (slot - ecgp.inputs) * stride
    body = body_at(ecgp, function_in(head))
    for k in range(stride):
        ecgp.draft[to + k] = 0
    if head < HEAD or inner >= _read(ecgp, g, body + NODES, reader):
        return  # it is gone, so nothing will read it
    inner_at = body + HEADER + ecgp.most_outputs + inner
    function = ecgp.draft[to] = function_in(_read(ecgp, g, inner_at, reader))
    for k in range(1, stride):
        if k <= ecgp.space.arities[function]:
            source = source_in(ecgp, _read(ecgp, g, inner_at + k * ecgp.body_room, reader))
            inside = source >= ecgp.first_node
            at = heads + node + pick(inside, 1, 1 + source) * ecgp.nodes
            outer = _behind(ecgp, g, heads, at, reader * (not inside))
            operand = pick(inside, name - inner + source - ecgp.first_node, outer)
            ecgp.draft[to + k] = operand if operand >= 0 else _draw(ecgp, g, heads, node, at)


@inline
def _slot_of(ecgp: State, name: int, slots: int) -> tuple[int, int]:
    """A name's slot, which is the next free one if it is new, and how many are then taken."""
    slot = ecgp.slots[name] = min(signed(ecgp.slots[name]), slots)
    ecgp.names[slots] = name
    return slot, slots + (slot == slots)


@inline
def _queue(ecgp: State, outdated: int) -> int:
    """List the kept slots that have these bits, and count them."""
    count, kept = 0, ecgp.kept[0]
    for first in range(ecgp.inputs, kept, BITS):
        bits = np.uint64(outdated) & ~np.uint64(0) >> np.uint64(max(0, first + BITS - kept))
        while bits:
            ecgp.queue[count], count = first + signed(trailing_zeros(bits)), count + 1
            bits &= bits - np.uint64(1)
    return count


@inline
def redraft(ecgp: State, g: np.ndarray, outdated: int, note_readers: bool) -> int:
    """Make `ecgp.draft` from the kept draft. Returns how many slots it has."""
    if ecgp.depth > 1:
        write_bodies(ecgp, g)
    draft, outputs, stride, main = ecgp.draft, ecgp.outputs, ecgp.space.stride, main_at(ecgp, g)
    heads, kept = head_at(g, main, 0), ecgp.kept[0]
    clone(ecgp.kept_draft, draft)
    slots, old, done = kept, _queue(ecgp, outdated), 0
    for k in range(len(outputs)):
        if outdated & OUTPUTS_BIT:
            at = main + HEADER + k
            name = _behind(ecgp, g, heads, at, OUTPUTS_BIT * note_readers)
            name = name if name >= 0 else _draw(ecgp, g, heads, signed(g[main + NODES]), at)
            outputs[k], slots = _slot_of(ecgp, name, slots)
        else:
            outputs[k] = draft[draft[0] - len(outputs) + k]
    # The outdated may need new primitives, and those may need more. Within a wave, none waits on
    # another, so the CPU can follow several links at once.
    while done < old + slots - kept:
        wave, done = range(done, old + slots - kept), old + slots - kept
        for k in wave:
            slot = ecgp.queue[k] = pick(k < old, ecgp.queue[k], kept + k - old)
            reader = signed(note_readers) << (slot - ecgp.inputs) % BITS
            _draft_instruction(ecgp, g, heads, slot, reader)
        for k in wave:
            to = 1 + (ecgp.queue[k] - ecgp.inputs) * stride
            for operand in range(1, stride):
                draft[to + operand], slots = _slot_of(ecgp, draft[to + operand], slots)
    end = 1 + (slots - ecgp.inputs) * stride
    for k in range(len(outputs)):
        draft[end + k] = outputs[k]
    draft[0] = end + len(outputs)
    return slots
