"""Finds other ways to make a gate's signal from the rest of the circuit.

`bench.rows` holds the rows on which the signal must be 0, and those on which it must be 1. A
signal is 2 * node, plus 1 if inverted. The cheapest way found is left in `bench.best`.
"""

import numpy as np

from cgplib.engine import State, helper, inline
from cgplib.engine.instructions import count_ones
from cgplib.engine.random import below, scramble, uniform
from cgplib.synthesis.netlist import ALL, WIRE, A, B

NOISE = 0.05  # of a gate's price: it breaks ties at random
TRIES = 8  # signals for which every second operand of an AND is tried


@helper
def add_reader(bench: State, node: int, change: int) -> float:
    """Count one reader more or less. Returns the price of the gates that come alive or die."""
    stack, waiting, total = bench.stack, 1, 0.0
    stack[0] = node
    while waiting:
        waiting -= 1
        node = stack[waiting]
        bench.readers[node] += change
        if bench.readers[node] == max(change, 0):
            total += bench.prices[bench.gates[node, 0]]
            stack[waiting], stack[waiting + 1] = bench.gates[node, 1], bench.gates[node, 2]
            waiting += 2
    return total


@inline
def add_readers(bench: State, a: int, b: int, change: int) -> float:
    return add_reader(bench, a, change) + add_reader(bench, b, change)


@inline
def word_of(bench: State, signal: int, word: int) -> np.uint64:
    return bench.values[signal >> 1, word] ^ np.uint64(-(signal & 1))


@helper
def _offer(bench: State, gate: int, a: int, b: int) -> None:
    """Keep this gate, or its opposite, if it is the cheapest so far and is not the old one."""
    move, best, cost = bench.move, bench.best, NOISE * uniform(bench.rng)
    if a > b:
        a, b, gate = b, a, gate & 0b1001 | gate >> 1 & 0b0010 | gate << 1 & 0b0100
    if bench.readers[a] == 0 or bench.readers[b] == 0:
        cost += add_readers(bench, a, b, 1)
        add_readers(bench, a, b, -1)
    old = bench.gates[move.node]
    same = move.outer == WIRE and gate == old[0] and a == old[1] and b == old[2]
    for inverted in range(int(same), 2):
        total = cost + bench.prices[gate ^ ALL * inverted] + bench.outer_costs[inverted]
        if total < best.cost:
            best.cost, best.gate, best.a, best.b = total, gate ^ ALL * inverted, a, b
            best.outer, best.partner, best.inverted = move.outer, move.partner, inverted


@helper
def covering(bench: State, value: int) -> int:
    """List the signals that are 1 wherever `value` is wanted, sifting them a word at a time."""
    found, count = bench.signals, -1
    for word in range(bench.words):
        rows, kept = bench.rows[value, word], 0
        if rows == 0:
            continue
        if count < 0:
            for node in bench.order[: bench.move.sources]:
                ones = bench.values[node, word] & rows
                found[kept] = 2 * node + (ones == 0)
                kept += (ones == 0) | (ones == rows)
        for k in range(count):
            found[kept] = found[k]
            kept += word_of(bench, found[k], word) & rows == rows
        count = kept
    return max(count, 0)


@inline
def _never_both(bench: State, a: int, b: int, value: int, start: int) -> bool:
    for word in range(start, bench.words):
        if word_of(bench, a, word) & word_of(bench, b, word) & bench.rows[value, word]:
            return False
    return True


@helper
def offer_ands(bench: State, value: int) -> None:
    """Signals, and pairs of them, that are 1 just where `value` is wanted."""
    others, start = bench.rows[1 - value], 0
    while start < bench.words and others[start] == 0:
        start += 1
    count = covering(bench, value) if start < bench.words else 0
    offset, tries, opposite = below(bench.rng, count), TRIES, ALL * (1 - value)
    for k in range(offset - count, offset):
        a = bench.signals[k + count * (k < 0)]
        # One of a pair must be 0 on the first of the other rows.
        if word_of(bench, a, start) & others[start] & -others[start]:
            continue
        first = A ^ ALL * (a & 1)
        if _never_both(bench, a, a, 1 - value, start):
            _offer(bench, first ^ opposite, a >> 1, a >> 1)
        elif tries:
            tries -= 1
            for b in bench.signals[:count]:
                if _never_both(bench, a, b, 1 - value, start):
                    _offer(bench, first & (B ^ ALL * (b & 1)) ^ opposite, a >> 1, b >> 1)


@inline
def _folded(key: np.uint64, word: np.uint64) -> np.uint64:
    """Folding words into a key keeps XOR: the key of a ^ b is that of a, XOR that of b."""
    return (key << np.uint64(23) | key >> np.uint64(41)) ^ word


@helper
def offer_xors(bench: State) -> None:
    """Each source needs one particular partner, which is looked up by a key of some rows."""
    keys, sources, rows = bench.keys, bench.order[: bench.move.sources], bench.rows
    zeros, ones, seen = np.uint64(0), np.uint64(0), 0
    for word in range(bench.words):
        care = rows[0, word] | rows[1, word]
        if care and seen < 64:  # rows enough to tell signals apart
            for k, node in enumerate(sources):
                keys[k] = _folded(
                    keys[k] if seen else np.uint64(0), bench.values[node, word] & care
                )
            zeros, ones = _folded(zeros, rows[0, word]), _folded(ones, rows[1, word])
            seen += count_ones(care)
    either, last = zeros ^ ones, np.uint64(len(bench.places) - 1)
    for k, a in enumerate(sources):
        key = min(keys[k] ^ ones, keys[k] ^ zeros)  # a signal and its opposite share a key
        keys[k] = min(keys[k], keys[k] ^ either)
        place = bench.places[scramble(key) & last]
        bench.places[scramble(keys[k]) & last] = k
        if (keys[place] == key) & (place < k):
            _offer_if_xor(bench, a, sources[place])


@helper
def _offer_if_xor(bench: State, a: int, b: int) -> None:
    agrees, disagrees = np.uint64(0), np.uint64(0)
    for word in range(bench.words):
        xor = bench.values[a, word] ^ bench.values[b, word]
        agrees |= xor & bench.rows[1, word] | ~xor & bench.rows[0, word]
        disagrees |= xor & bench.rows[0, word] | ~xor & bench.rows[1, word]
        if agrees and disagrees:
            return
    _offer(bench, A ^ B ^ ALL * (agrees == 0), a, b)
