"""Shrinks a correct circuit by simulated annealing.

On a large table the steps see only a sample of the rows. Every so often the circuit is tried on all
of them; if it has gone wrong, those steps are undone, and rows that showed it join the sample.
"""

import threading
import time
from collections.abc import Iterator

import numpy as np

from cgplib.accelerators.small_tables import MAX_WORDS
from cgplib.engine import State, record
from cgplib.engine.random import seeded
from cgplib.engine.spans import aligned
from cgplib.problems.circuits import TruthTable
from cgplib.program.machine import pack_bits, unpack_bits
from cgplib.search.clock import SLICE
from cgplib.synthesis.moves import simulate, walk
from cgplib.synthesis.netlist import ALL, WIRE, Netlist, prices

SAMPLE = 4096  # rows to begin with
LESSONS = 16  # the most rows that one mistake adds
MAX_BITS = 2**31  # gates times rows on the bench, which takes 0.3 bytes for each
DISCOUNT = 0.2  # the share of an inverter's price that is charged at first

# For `apply_gate`: each gate as an XOR of the terms a & b, a, b and 1.
_TERMS = ~np.uint64(0) * np.array(
    [[(g & rows).bit_count() % 2 for rows in (15, 5, 3, 1)] for g in range(ALL + 1)], np.uint64
)


def _simulation(netlist: Netlist, words: int, spare: int = 0, copies: int = 1) -> dict:
    """What `simulate` needs: the gates, and a row of values for each."""
    wires = np.array([(WIRE, k, k) for k in range(netlist.inputs)])
    gates = np.vstack([wires, netlist.gates, np.zeros((spare, 3))]).astype(np.uint32)
    words += -words % MAX_WORDS
    width = words + 8 * (words > 8)  # rows a power of two apart would crowd each other in the cache
    values = aligned(copies * len(gates), width, np.uint64)
    sizes = {"inputs": netlist.inputs, "words": words}
    return sizes | {"gates": gates, "values": values, "terms": _TERMS}


def _bench(netlist: Netlist, problem: TruthTable, rows: np.ndarray, rng: np.ndarray) -> State:
    """Room to work on a circuit, with its values on these rows of the table."""
    given, counts = pack_bits(problem.inputs[rows]), pack_bits(problem.care[rows])
    used, spare = netlist.inputs + len(netlist.gates), len(netlist.gates) // 4 + 32
    nodes, first_output = used + spare, used - netlist.outputs
    parts = _simulation(netlist, len(given), spare, copies=2)
    parts["values"][: netlist.inputs, : len(given)] = given.T
    simulate(State(**parts))
    words, numbers = parts["words"], np.arange(nodes, dtype=np.uint32)
    return State(
        **parts,
        rng=rng,
        prices=np.zeros(ALL + 1),
        first_output=first_output,
        counts=np.pad(counts, ((0, words - len(counts)), (0, 0))).T.copy(),  # each output's care
        readers=np.bincount(parts["gates"][:used, 1:].ravel(), minlength=nodes),
        order=numbers.copy(),  # the nodes in use, each after those that it reads
        spare=np.roll(numbers, -used),
        tally=record(nodes=first_output, spare=spare),
        row_of=numbers.copy(),  # where a node's values are while the chosen one is inverted
        care=np.zeros(words, np.uint64),
        rows=np.zeros((2, words), np.uint64),
        move=record(node=0, sources=0, cone=0, outer=0, partner=0, adapting=0.0),
        best=record(cost=0.0, gate=0, a=0, b=0, outer=0, partner=0, inverted=0),
        outer_costs=np.zeros(2),  # with the inner gate as it is, and inverted
        keys=np.zeros(nodes, np.uint64),
        places=np.zeros(8 << nodes.bit_length(), np.uint32),  # of keys, by their hash
        **{name: np.zeros(nodes + 2, np.uint32) for name in ("cone", "stack", "signals")},
    )


def _netlist(bench: State) -> Netlist:
    outputs = bench.first_output + np.arange(len(bench.counts))
    order = np.append(bench.order[: bench.tally["nodes"]], outputs)
    numbers = np.zeros(len(bench.gates), np.int64)
    numbers[order] = np.arange(len(order))
    gates = bench.gates[order[bench.inputs :]].astype(np.int64)
    gates[:, 1:] = numbers[gates[:, 1:]]
    return Netlist(bench.inputs, gates, len(outputs))


class Annealer:
    """Holds what all the circuits for one table share. Several threads may use it at once."""

    def __init__(self, problem: TruthTable) -> None:
        self.problem, self.prices = problem, prices(problem.interface.functions)
        # Not `problem.words`, whose shuffling takes seconds on the largest tables.
        self.words = [pack_bits(bits) for bits in (problem.inputs, problem.outputs, problem.care)]
        self.learnt = np.zeros(0, np.int64)  # rows that have shown a mistake

    def blocks(self, words: int) -> Iterator[tuple[np.ndarray, ...]]:
        """The inputs, wanted outputs and care, so many words of each column at a time."""
        for start in range(0, len(self.words[0]), words):
            yield tuple(table[start : start + words].T for table in self.words)

    def _wrong_rows(self, netlist: Netlist) -> np.ndarray:
        """A few rows on which the circuit is wrong, if there are any."""
        block = min(len(self.words[0]), max(8, 2**17 // len(netlist.gates)))
        state = State(**_simulation(netlist, block))
        for k, (given, wanted, care) in enumerate(self.blocks(block)):
            values = state.values[:, : given.shape[1]]
            values[: netlist.inputs] = given
            simulate(state)
            wrong = np.bitwise_or.reduce((values[-netlist.outputs :] ^ wanted) & care)
            if wrong.any():
                rows = np.flatnonzero(unpack_bits(wrong[:, None], 64 * block))
                return 64 * block * k + rows[:: 1 + len(rows) // LESSONS]
        return np.zeros(0, np.int64)

    def compile(self, netlist: Netlist) -> None:
        """Beforehand, so that no cooling loses its time to it."""
        walk(_bench(netlist, self.problem, np.array([0]), seeded(0)), 0, 0.0)

    def anneal(self, netlist: Netlist, seconds: float, seed: int, stop: threading.Event) -> Netlist:
        """The smallest circuit that is met while cooling once."""
        functions, rows = self.problem.interface.functions, len(self.problem.inputs)
        began, gates, rng = time.perf_counter(), len(netlist.gates), seeded(seed)
        size = min(rows, max(SAMPLE, 8 * gates), MAX_BITS // gates)
        sample = np.random.default_rng(seed).choice(rows, size, replace=False)
        hot = np.clip(3.5 / gates**0.5, 0.1, 0.5)  # a large circuit has no time to wander
        smallest, bench, steps = netlist, None, 1
        while (progress := (time.perf_counter() - began) / seconds) < 1 and not stop.is_set():
            bench = bench or _bench(netlist, self.problem, np.append(self.learnt, sample), rng)
            # Cheap inverters open many more paths; only towards the end are they paid for in full.
            weight = np.interp(progress, [0.6, 0.9], [DISCOUNT, 1])
            bench.prices[:] = np.minimum(self.prices, 1 + (self.prices - 1) * weight)
            before = time.perf_counter()
            walk(bench, steps, float(hot * (1 - 0.8 * progress)))
            brief = time.perf_counter() - before < min(SLICE, seconds / 100)
            reached = _netlist(bench)
            if size < rows and len(wrong := self._wrong_rows(reached)):
                self.learnt, bench, steps = np.append(self.learnt, wrong), None, steps // 3 + 1
            else:
                netlist, steps = reached, min(steps * 3 // 2 + 1, 10**6) if brief else steps
                smallest = min(netlist, smallest, key=lambda each: each.price(functions))
        return smallest
