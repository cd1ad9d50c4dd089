"""One step of shrinking: take a gate out, and make its signal in another way.

The new signal need agree with the old only on rows where some output would notice, so every step
leaves the circuit correct. It comes from an inner gate and an outer one, which also reads a
partner. Without a partner the outer gate is a wire or an inverter.
"""

import numpy as np

from cgplib.accelerators.small_tables import MAX_WORDS, apply_gate
from cgplib.engine import State, helper, inline, kernel
from cgplib.engine.elementary import log
from cgplib.engine.random import below, uniform
from cgplib.synthesis.netlist import ALL, WIRE, A, B, with_inverted
from cgplib.synthesis.replacements import (
    NOISE,
    add_reader,
    add_readers,
    covering,
    offer_ands,
    offer_xors,
    word_of,
)

TWO_GATES = 0.9  # the share of steps that try two gates before one, if they can afford them
PARTNERS = 2  # that such a step tries
FAR = 0.4  # the share of partners that are taken from anywhere in the circuit


@inline
def _run_gate(bench: State, out: int, gate: int, a: int, b: int) -> None:
    n, terms = bench.values.shape[1] // MAX_WORDS, bench.terms[gate]
    for k in range(bench.words // MAX_WORDS):
        apply_gate(MAX_WORDS, bench.values, out * n + k, a * n + k, b * n + k, terms)


@kernel
def simulate(bench: State) -> None:
    for node in range(bench.inputs, len(bench.gates)):
        _run_gate(bench, node, bench.gates[node, 0], bench.gates[node, 1], bench.gates[node, 2])


@inline
def _follow(bench: State, node: int) -> bool:
    """If the node reads an inverted signal, run it again, into its second row of values."""
    gate, nodes = bench.gates[node], len(bench.gates)
    a, b = bench.row_of[gate[1]], bench.row_of[gate[2]]
    if max(a, b) < nodes:
        return False
    bench.row_of[node], bench.cone[bench.move.cone] = nodes + node, node
    bench.move.cone += 1
    _run_gate(bench, nodes + node, gate[0], a, b)
    return True


@helper
def _find_care(bench: State, place: int) -> None:
    """Invert a node, and see on which rows an output changes.

    The nodes that depend on it move to `cone`. The others stay in `order`, as possible sources.
    """
    move, chosen, nodes = bench.move, bench.order[place], len(bench.gates)
    move.node, move.sources, move.cone, bench.row_of[chosen] = chosen, place, 0, nodes + chosen
    _run_gate(bench, nodes + chosen, WIRE ^ ALL, chosen, chosen)
    for node in bench.order[place + 1 : bench.tally.nodes]:
        bench.order[move.sources] = node
        move.sources += not _follow(bench, node)
    for word in range(bench.words):
        bench.care[word] = 0
    for k in range(len(bench.counts)):
        node = bench.first_output + k
        if _follow(bench, node):
            for word in range(bench.words):
                changed = bench.values[node, word] ^ bench.values[nodes + node, word]
                bench.care[word] |= changed & bench.counts[k, word]


@inline
def _adapted(bench: State, reader: int) -> int:
    """The gate that a reader would need if the chosen node were inverted."""
    gate = bench.gates[reader, 0]
    for operand in range(2):
        if bench.gates[reader, 1 + operand] == bench.move.node:
            gate = with_inverted(gate, operand)
    return gate


@helper
def _aim(bench: State, partner: int) -> int:
    """Set what the inner gate must give beside this partner, if any, and return the outer gate."""
    rows = bench.rows
    for word in range(bench.words):
        rows[1, word] = bench.care[word] & bench.values[bench.move.node, word]
        rows[0, word] = bench.care[word] ^ rows[1, word]
    if partner < 0:
        return WIRE
    for case in range(4):  # the partner, or its opposite, may be 1 wherever `value` is wanted
        signal, value, missed = 2 * partner + (case & 1), case >> 1, np.uint64(0)
        for word in range(bench.words):
            missed |= rows[value, word] & ~word_of(bench, signal, word)
        if not missed:
            for word in range(bench.words):
                rows[1 - value, word] &= word_of(bench, signal, word)
            gate = B ^ ALL * (case & 1)
            return A & gate if value else A | gate ^ ALL
    for word in range(bench.words):
        rows[1, word] ^= bench.care[word] & bench.values[partner, word]
        rows[0, word] = bench.care[word] ^ rows[1, word]
    return A ^ B


@inline
def _partner(bench: State) -> int:
    """A node shortly before the chosen one, or else any that could settle some of its rows."""
    if uniform(bench.rng) < FAR:
        _aim(bench, -1)
        count = covering(bench, below(bench.rng, 2))
        if count:
            return bench.signals[below(bench.rng, count)] >> 1
    node = bench.move.node
    for _ in range(1 + (below(bench.rng, 8) > 0) + (below(bench.rng, 4) == 0)):
        node = bench.gates[node, 1 + below(bench.rng, 2)]
    return node


@inline
def _outer_costs(bench: State, outer: int, inverted: int) -> tuple[float, float]:
    """Of the outer gate as it is, and of its opposite, to which the readers would adapt."""
    gate = with_inverted(outer, 0) if inverted else outer
    return bench.prices[gate], bench.prices[gate ^ ALL] + bench.move.adapting


@helper
def _search(bench: State, partner: int) -> None:
    """Offer each inner gate that would do beside this partner, or alone if that is -1."""
    move = bench.move
    move.outer, move.partner = _aim(bench, partner), partner
    cost = add_reader(bench, partner, 1) if partner >= 0 else 0.0
    for inverted in range(2):
        plain, opposite = _outer_costs(bench, move.outer, inverted)
        bench.outer_costs[inverted] = cost + min(plain, opposite)
    if min(bench.outer_costs[0], bench.outer_costs[1]) + (partner >= 0) < bench.best.cost:
        offer_ands(bench, 0)
        offer_ands(bench, 1)
        offer_xors(bench)
    if partner >= 0:
        add_reader(bench, partner, -1)


@inline
def _set(bench: State, node: int, gate: int, a: int, b: int) -> None:
    bench.gates[node, 0], bench.gates[node, 1], bench.gates[node, 2] = gate, a, b


@helper
def _install(bench: State, inner: int) -> None:
    best, chosen = bench.best, bench.move.node
    outer = with_inverted(best.outer, 0) if best.inverted else best.outer
    plain, opposite = _outer_costs(bench, outer, 0)
    if opposite < plain:
        outer ^= ALL
        for reader in bench.cone[: bench.move.cone]:
            bench.gates[reader, 0] = _adapted(bench, reader)
    _set(bench, inner, best.gate, best.a, best.b)
    _set(bench, chosen, outer, inner, inner if best.partner < 0 else best.partner)


@helper
def _refresh(bench: State, node: int) -> None:
    """Read past any mere wire, and run the gate."""
    gate = bench.gates[node]
    for at in range(1, 3):
        source = gate[at]
        if source >= bench.inputs and bench.gates[source, 0] == WIRE:
            gate[at] = bench.gates[source, 1]
            add_reader(bench, gate[at], 1)
            add_reader(bench, source, -1)
    _run_gate(bench, node, gate[0], gate[1], gate[2])


@inline
def _free_unread(bench: State) -> None:
    tally, kept = bench.tally, 0
    for node in bench.order[: tally.nodes]:
        if bench.readers[node]:
            bench.order[kept], kept = node, kept + 1
        else:
            bench.spare[tally.spare] = node
            tally.spare += 1
    tally.nodes = kept


@helper
def _choose(bench: State, temperature: float) -> bool:
    """Take the chosen gate out, and look for a replacement that the temperature allows."""
    move, best, old = bench.move, bench.best, bench.gates[bench.move.node]
    move.adapting = 0.0
    for node in bench.cone[: move.cone]:
        move.adapting += bench.prices[_adapted(bench, node)] - bench.prices[bench.gates[node, 0]]
    freed = bench.prices[old[0]] + add_readers(bench, old[1], old[2], -1)
    best.cost = allowed = freed + NOISE - temperature * log(uniform(bench.rng))
    if allowed > 2 and bench.tally.spare > 1 and uniform(bench.rng) < TWO_GATES:
        for _ in range(PARTNERS):
            _search(bench, _partner(bench))
    if best.cost == allowed:
        _search(bench, -1)
    return best.cost < allowed and bench.tally.spare > 0


@kernel
def walk(bench: State, steps: int, temperature: float) -> None:
    """A step may add a gate with probability exp(-1 / temperature)."""
    tally, move = bench.tally, bench.move
    for _ in range(steps):
        if tally.nodes == bench.inputs:
            return
        _find_care(bench, bench.inputs + below(bench.rng, tally.nodes - bench.inputs))
        changed, count = _choose(bench, temperature), move.sources
        if changed:
            tally.spare, tally.nodes = tally.spare - 1, tally.nodes + 1
            bench.order[count], count = bench.spare[tally.spare], count + 1
            _install(bench, bench.spare[tally.spare])
        add_readers(bench, bench.gates[move.node, 1], bench.gates[move.node, 2], 1)
        # The node and its cone go back behind the sources, which keeps `order` a working order.
        bench.order[count], bench.row_of[move.node], count = move.node, move.node, count + 1
        for node in bench.cone[: move.cone]:
            bench.order[count], bench.row_of[node], count = node, node, count + 1
        if changed:
            for node in bench.order[move.sources : count]:
                _refresh(bench, node)
            _free_unread(bench)
