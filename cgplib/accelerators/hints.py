"""Finds an offspring's active nodes by first trying those of its parent.

Following links from the outputs is full of branches that no CPU can guess. Going down a list in
which nearly everything is in place has none. A wrong hint only adds inactive instructions.
"""

import numpy as np

from cgplib.engine import Kernel, State, helper, inline, kernel, record
from cgplib.engine.instructions import copy_line
from cgplib.engine.spans import LINE
from cgplib.program.code import (
    SCORE,
    UNSEEN,
    begin,
    instruction,
    mark_active,
    no_slots,
    visit_node,
    visit_outputs,
)

FEW_SLOTS = 512  # so many are quicker to wipe whole than name by name


def no_hint(listing: State) -> np.ndarray:
    """Room for a hint: a count, and then so many names in rising order."""
    return np.zeros(1 + len(listing.names), np.uint32)


@helper
def take_hint(listing: State, hint: np.ndarray) -> None:
    """Make the active instructions of the listing the hint."""
    live, kept = mark_active(listing, listing.code), 0
    for number in range(listing.written.count):
        if live[listing.terminals + number]:  # sorted, so that all it may read comes before it
            name, place, kept = listing.names[number], kept, kept + 1
            while place and hint[place] > name:
                hint[1 + place], place = hint[place], place - 1
            hint[1 + place] = name
    hint[0] = kept


@inline
def try_in_place(listing: State, node: np.ndarray, name: int, count: int) -> bool:
    """List a node as the next instruction, if all its operands have slots."""
    target, highest = instruction(listing, listing.code, count), 0
    target[0] = node[0]
    for k in range(1, listing.stride):
        target[k] = slot = listing.slots[node[k]]
        highest |= slot
    if highest == UNSEEN:
        return False
    listing.slots[name], listing.names[count] = listing.terminals + count, name
    return True


def hinted(listing: State, score: Kernel, shortest: int = 0, cheap: bool = False) -> Kernel:
    """Prunes code of more than `shortest` genes, and passes it on to `score`.

    A search with no error to beat has no one parent. The best so far then gives a looser hint,
    which pays only where instructions are `cheap`.
    """
    state = State(
        listing=listing,
        hint=no_hint(listing),
        blank=no_slots(listing.terminals, len(listing.slots)),
        score=score,
        shortest=shortest,
        best=record(error=np.inf if cheap else -np.inf),
    )
    return Kernel(_score, state, SCORE)


@inline
def _prune(listing: State, hint: np.ndarray, blank: np.ndarray, code: np.ndarray) -> None:
    if len(listing.slots) > FEW_SLOTS:
        begin(listing)
    else:  # this loop is always as long, so the CPU guesses where it ends
        for line in range((len(listing.slots) + LINE - 1) // LINE):
            copy_line(blank, listing.slots, line * LINE)
    count, end = 0, listing.terminals + (code[0] - 1 - listing.outputs) // listing.stride
    for address in hint[1 : 1 + hint[0]]:
        if address >= end:
            break
        node = instruction(listing, code, address - listing.terminals)
        if try_in_place(listing, node, address, count):
            count += 1
        else:
            count = visit_node(listing, listing, code, address, count)
    visit_outputs(listing, code, count)


@kernel
def _score(state: State, code: np.ndarray, to_beat: float) -> tuple[float, bool]:
    if code[0] <= state.shortest:
        return state.score(code, to_beat)
    _prune(state.listing, state.hint, state.blank, code)
    error, solved = state.score(state.listing.code, to_beat)
    # It may well be the next parent. One that ties and needed nothing new is mostly the same.
    bar = to_beat if to_beat < np.inf else state.best.error
    if error < bar or (error == bar and state.listing.written.count > state.hint[0]):
        take_hint(state.listing, state.hint)
        state.best.error = min(error, state.best.error)
    return error, solved
