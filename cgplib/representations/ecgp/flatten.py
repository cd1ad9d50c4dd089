"""Decodes an ECGP genotype into a plain list of instructions.

An offspring has nearly its parent's program. So the parent's draft is kept, in the order of its
names, and only the instructions that a mutation has outdated are drafted again.
"""

import numpy as np

from cgplib.engine import State, helper, inline, kernel, signed
from cgplib.engine.code import UNSEEN, clone, is_active, prune
from cgplib.engine.vectors import LINE, copy_line, count_above
from cgplib.representations.ecgp.bodies import body_at
from cgplib.representations.ecgp.changes import EVERYTHING, make_ancestor, outdated
from cgplib.representations.ecgp.draft import redraft
from cgplib.representations.ecgp.layout import NODES, fill, function_count, genes_between, node_link

FEW = 32  # new instructions: each that is slotted in costs a pass over all the names


@inline
def _forget(ecgp: State, start: int, stop: int) -> None:
    for slot in range(start, stop):
        ecgp.slots[ecgp.names[slot]] = UNSEEN


@helper
def _prune_draft(ecgp: State) -> None:
    prune(ecgp.space, ecgp.draft)


@helper
def _slot_in(ecgp: State, slots: int) -> None:
    """Write the draft to `space.code`, with each new instruction where its name puts it."""
    draft, code, names, places = ecgp.draft, ecgp.space.code, ecgp.names, ecgp.places
    stride, lines = ecgp.space.stride, (slots + LINE - 1) // LINE
    for line in range(lines):
        copy_line(ecgp.unmoved, places, line * LINE)
    # Each new name moves those above it along. Its own place waits in the queue until all have.
    for new in range(ecgp.kept[0], slots):
        name, below = names[new], 0
        for line in range(lines):
            below += count_above(names, places, line * LINE, name, slots)
        ecgp.queue[new - ecgp.kept[0]], ecgp.slots[name] = below, UNSEEN
    for new in range(ecgp.kept[0], slots):
        places[new] = ecgp.queue[new - ecgp.kept[0]]
    for node in range(slots - ecgp.inputs):
        at, to = 1 + node * stride, 1 + (places[ecgp.inputs + node] - ecgp.inputs) * stride
        code[to] = draft[at]
        for k in range(1, stride):
            code[to + k] = places[draft[at + k]]
    for at in range(draft[0] - ecgp.space.outputs, signed(draft[0])):
        code[at] = places[draft[at]]
    code[0] = draft[0]


@kernel
def flatten(ecgp: State, g: np.ndarray) -> np.ndarray:
    """What an output reaches, each primitive after those that it reads.

    After `keep_draft`, that draft's primitives may come too, active or not.
    """
    slots, kept = redraft(ecgp, g, outdated(ecgp, g), False), ecgp.kept[0]
    if slots == kept:
        return ecgp.draft
    if kept == ecgp.inputs or slots - kept > FEW:
        _forget(ecgp, kept, slots)
        _prune_draft(ecgp)
    else:
        _slot_in(ecgp, slots)
    return ecgp.space.code


@helper
def _renumber(ecgp: State, slots: int) -> None:
    """Keep only the draft's active names, and give them slots in order."""
    _prune_draft(ecgp)
    for slot in range(ecgp.inputs, slots):
        if not is_active(ecgp.space, slot):
            ecgp.slots[ecgp.names[slot]] = UNSEEN
    first, last, slot = node_link(ecgp, 0, 0), node_link(ecgp, ecgp.nodes, 0), ecgp.inputs
    for name in genes_between(ecgp, ecgp.slots, first, last, 0, slots):
        ecgp.slots[name], ecgp.names[slot], slot = slot, name, slot + 1
    ecgp.kept[0] = slot


@helper
def _redraft_noting_readers(ecgp: State, g: np.ndarray, outdated: int) -> int:
    return redraft(ecgp, g, outdated, True)


@helper
def keep_draft(ecgp: State, g: np.ndarray) -> None:
    """Expect offspring of g."""
    if outdated(ecgp, g) == EVERYTHING:
        _forget(ecgp, ecgp.inputs, ecgp.kept[0])
        ecgp.kept[0] = ecgp.inputs
    slots = _redraft_noting_readers(ecgp, g, outdated(ecgp, g))
    if slots > ecgp.kept[0]:
        _renumber(ecgp, slots)
        fill(ecgp.readers, 0, signed(g[0]), 0)
        for function in range(function_count(ecgp, g)):
            ecgp.readers[body_at(ecgp, function) + NODES] = 0
        _redraft_noting_readers(ecgp, g, EVERYTHING)
    clone(ecgp.draft, ecgp.kept_draft)
    make_ancestor(ecgp, g)
