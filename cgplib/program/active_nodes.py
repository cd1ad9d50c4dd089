"""The active nodes of each of many codes: as a list, and as a set with a bit for each slot."""

import numpy as np

from cgplib.engine import State, helper, inline
from cgplib.engine.instructions import count_ones, highest_one, pick
from cgplib.engine.searching import lowest_bits
from cgplib.program.code import instruction, outputs_of


def active_nodes(listing: State, codes: int) -> State:
    nodes = len(listing.names)
    words = (listing.terminals + nodes) // 64 + 1
    is_terminal = np.arange(64 * words) < listing.terminals
    return State(
        listing=listing,
        terminals=np.packbits(is_terminal, bitorder="little").view(np.int64),
        sets=np.zeros((codes, words), np.int64),  # each also holds every terminal
        lists=np.zeros((codes, nodes), np.uint32),  # each lies at the end of its row
        counts=np.zeros(codes, np.uint32),
        later=np.zeros((codes, words), np.uint32),  # how many lie in the words after each
    )


@helper
def find_active(active: State, row: int, code: np.ndarray) -> None:
    """Go back from the outputs: the last node that waits is active, and then its operands wait."""
    listing, needed, found, count = active.listing, active.sets[row], active.lists[row], 0
    for word, terminals in enumerate(active.terminals):
        needed[word] = terminals
    for slot in outputs_of(listing, code):
        needed[slot >> 6] |= 1 << (slot & 63)
    for word in range(len(needed) - 1, -1, -1):
        active.later[row, word], waiting = count, needed[word]
        while waiting != active.terminals[word]:
            slot, count = 64 * word + highest_one(waiting), count + 1
            found[len(found) - count], waiting = slot, waiting ^ 1 << (slot & 63)
            node = instruction(listing, code, slot - listing.terminals)
            for k in range(1, listing.stride):
                bit = np.int64(k <= listing.arities[node[0]]) << (node[k] & 63)
                needed[node[k] >> 6] |= bit
                waiting |= pick(node[k] >> 6 == word, bit, 0)
    active.counts[row] = count


@inline
def listed(active: State, row: int) -> np.ndarray:
    """Their slots, in rising order."""
    return active.lists[row][len(active.lists[row]) - active.counts[row] :]


@inline
def split(active: State, row: int, cut: int) -> tuple[np.ndarray, np.ndarray]:
    """Those before a node's slot, and the rest."""
    nodes, rest = listed(active, row), active.sets[row, cut >> 6] & -1 << (cut & 63)
    before = len(nodes) - active.later[row, cut >> 6] - count_ones(np.uint64(rest))
    return nodes[:before], nodes[before:]


@inline
def only_in(active: State, row: int, other: int, cut: int, only: np.ndarray) -> bool:
    """Fill a set with the nodes before the cut that the other code lacks. Are there any?"""
    any_bits = 0
    for word, bits in enumerate(active.sets[row]):
        only[word] = lowest_bits(bits & ~active.sets[other, word], max(cut - 64 * word, 0))
        any_bits |= only[word]
    return any_bits != 0


@inline
def holds(nodes: np.ndarray, slot: int) -> bool:
    return nodes[slot >> 6] >> (slot & 63) & 1 == 1
