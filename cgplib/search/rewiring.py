"""One step of semantic rewiring: reconnect one input of a circuit to whatever fits it best.

The idea is from Hodan, Mrazek & Vašíček's SOMO (arXiv 2004.11018); the details are ours.
"""

import numpy as np

from cgplib.accelerators.small_tables import MAX_WORDS, apply_gate, gate_tables
from cgplib.engine import Fixed, State, helper, inline
from cgplib.engine.instructions import count_ones, pick
from cgplib.engine.random import below, scale, two_draws
from cgplib.problems.circuits import TruthTable
from cgplib.program.code import copy, prune

MAX_BYTES = 2**32


def bench(problem: TruthTable, nodes: int, pool: int, rng: np.ndarray) -> State:
    """Room to work on a circuit of up to `nodes` gates, with `pool` spare ones."""
    interface, capacity = problem.interface, nodes + pool
    slots, vectors = interface.terminals + capacity, -(-len(problem.words[0]) // MAX_WORDS)
    width = vectors * MAX_WORDS
    if 2 * slots * width * 8 > MAX_BYTES:
        raise ValueError(
            f"{capacity:,} gates on {len(problem.inputs):,} rows would not fit in memory"
        )
    listing = interface.listing(capacity)
    return State(
        # Rows of values: each slot, each slot with the chosen input flipped, the flipped input.
        **gate_tables(interface, problem.words, 2 * slots + 1, width),
        rng=rng,
        pool=pool,
        vectors=Fixed(1) if vectors == 1 else vectors,
        listing=listing,
        circuit=np.zeros_like(listing.code),  # active gates only
        trial=np.zeros_like(listing.code),  # the circuit, then the spare gates
        flipped=np.zeros(slots, np.uint32),  # the row that has each slot's value after the flip
        sources=np.zeros(slots, np.uint32),
        best_input=np.zeros(width, np.uint64),
        stakes=np.zeros((len(interface.outputs).bit_length() + 1, width), np.uint64),
    )


@inline
def gates_in(bench: State) -> int:
    return (bench.circuit[0] - bench.listing.outputs - 1) // 3


@inline
def _run_gate(bench: State, out: int, gate: int, a: int, b: int) -> None:
    n, terms = bench.vectors, bench.terms[4 * gate :]
    for k in range(n):
        apply_gate(MAX_WORDS, bench.values, out * n + k, a * n + k, b * n + k, terms)


@helper
def load(bench: State, code: np.ndarray, most_gates: int) -> bool:
    """Put the code's active gates on the bench, unless there are too many."""
    prune(bench.listing, code)
    if bench.listing.written.count > most_gates:
        return False
    copy(bench.listing.code, bench.circuit)
    for node in range(gates_in(bench)):
        genes = bench.circuit[1 + 3 * node :]
        _run_gate(bench, bench.listing.terminals + node, genes[0], genes[1], genes[2])
    return True


@helper
def store(bench: State, genotype: np.ndarray) -> None:
    """Write the circuit into a CGP genotype, whose other nodes become inactive."""
    outputs = bench.listing.outputs
    last, end = bench.circuit[0] - outputs, genotype[0] - outputs
    for at in range(1, end):
        genotype[at] = bench.circuit[at] if at < last else 0
    for k in range(outputs):
        genotype[end + k] = bench.circuit[last + k]


@inline
def _operand(bench: State, at: int, chosen: int) -> int:
    return 2 * len(bench.flipped) if at == chosen else bench.flipped[bench.circuit[at]]


@inline
def _flip(bench: State, chosen: int) -> int:
    """Run the gates downstream of the chosen input with it inverted; list the others as sources."""
    values, slots, terminals = bench.values, len(bench.flipped), bench.listing.terminals
    for word in range(bench.vectors * MAX_WORDS):
        values[2 * slots, word] = ~values[bench.circuit[chosen], word]
    count = 0
    for slot in range(terminals + gates_in(bench)):
        at, bench.flipped[slot] = 1 + 3 * (slot - terminals), slot
        if slot >= terminals:
            a, b = _operand(bench, at + 1, chosen), _operand(bench, at + 2, chosen)
            if max(a, b) >= slots:
                bench.flipped[slot] = slots + slot
                _run_gate(bench, slots + slot, bench.circuit[at], a, b)
                continue
        bench.sources[count], count = slot, count + 1
    return count


@inline
def _weigh(bench: State, chosen: int) -> int:
    """For each row, what the input should be, and how many output bits depend on that.

    `stakes` holds those numbers in binary, a digit to a row of the array, so 64 are added at a
    time. Returns how many digits are in use.
    """
    values, stakes, words = bench.values, bench.stakes, bench.vectors * MAX_WORDS
    for digit in range(len(stakes)):
        for word in range(words):
            stakes[digit, word] = 0
    for k in range(
        bench.listing.outputs
    ):  # add 1 where flipping breaks a bit, -1 where it mends one
        at = bench.circuit[0] - bench.listing.outputs + k
        before, after = bench.circuit[at], _operand(bench, at, chosen)
        for word in range(0 if before == after else words):
            carry = (values[before, word] ^ values[after, word]) & bench.care[k, word]
            mends = values[before, word] ^ bench.wanted[k, word]
            for digit in range(len(stakes)):
                old = stakes[digit, word]
                stakes[digit, word], carry = old ^ carry, carry & (old ^ mends)
    digits = 0
    for word in range(words):  # a negative sum means that the flipped value is the better one
        negative, lower = stakes[len(stakes) - 1, word], np.uint64(0)
        bench.best_input[word] = values[bench.circuit[chosen], word] ^ negative
        for digit in range(len(stakes) - 1):
            old = stakes[digit, word]
            stakes[digit, word], lower = old ^ lower & negative, lower | old
            digits = max(digits, digit + 1 if stakes[digit, word] else 0)
    return digits


@inline
def _add_spare_gates(bench: State, chosen: int, count: int) -> None:
    """Random gates, mostly on active sources. A quarter build on what the input reads now."""
    gates, functions = gates_in(bench), len(bench.terms) // 4 - 1
    for spare in range(bench.pool):
        (first, second), (which, dice) = two_draws(bench.rng), two_draws(bench.rng)
        a = bench.sources[scale(first, count + pick(dice & 3 == 0, spare, 0))]
        b = bench.sources[scale(second, count + pick(dice & 12 == 0, spare, 0))]
        a, gate = pick(dice & 48 == 0, bench.circuit[chosen], a), scale(which, functions)
        at, slot = 1 + 3 * (gates + spare), bench.listing.terminals + gates + spare
        bench.trial[at], bench.trial[at + 1], bench.trial[at + 2] = gate, a, b
        bench.sources[count + spare] = slot
        _run_gate(bench, slot, gate, a, b)


@inline
def _cost(bench: State, slot: int, digits: int) -> int:
    """The wrong bits that this source would cause, beyond those that any source would."""
    cost = 0
    for digit in range(digits):
        rows = 0
        for word in range(bench.vectors * MAX_WORDS):
            differs = bench.values[slot, word] ^ bench.best_input[word]
            rows += count_ones(differs & bench.stakes[digit, word])
        cost += rows << digit
    return cost


@helper
def rewire(bench: State, explore: bool, tolerance: int, most_gates: int) -> int:
    """Take one step, and return by how much the error fell.

    Of equally good sources the earliest is taken, which keeps the circuit small; with `explore`,
    a random one, which gives later steps more to work with. A later source must also be better
    by more than `tolerance` bits, or the circuit would fill with patches for single rows.
    """
    circuit, trial, outputs = bench.circuit, bench.trial, bench.listing.outputs
    gates = gates_in(bench)
    link = below(bench.rng, 2 * gates + outputs)
    chosen = 2 + link + link // 2 if link < 2 * gates else 1 + gates + link
    count = _flip(bench, chosen)
    digits = _weigh(bench, chosen)
    copy(circuit, trial)
    _add_spare_gates(bench, chosen, count)
    best, least, ties = circuit[chosen], 1 << 62, 0
    for source in bench.sources[: count + bench.pool]:
        cost = _cost(bench, source, digits)
        if cost < least - tolerance or (explore and cost <= least):
            ties = ties + 1 if cost == least else 1
            if ties == 1 or (explore and below(bench.rng, ties) == 0):
                best, least = source, cost
    if best == circuit[chosen]:
        return 0
    mended = _cost(bench, circuit[chosen], digits) - least
    trial[0] += 3 * bench.pool
    for k in range(outputs):
        trial[trial[0] - outputs + k] = circuit[circuit[0] - outputs + k]
    trial[chosen + 3 * bench.pool * (link >= 2 * gates)] = best
    return mended if load(bench, trial, most_gates) else 0  # pruning puts the gates in order
