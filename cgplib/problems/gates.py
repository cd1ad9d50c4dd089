"""Scores circuits of two-input gates on tables of up to 256 rows: the papers' main workload.

So few rows fit one machine word or vector, and a gate then takes a few cycles. Running every
node of a short genotype is quicker than finding out which ones are active.
"""

from functools import cache
from typing import Any

import numpy as np

from cgplib.engine import Kernel, State, kernel
from cgplib.engine.code import SCORE, prune, take_hint
from cgplib.engine.instructions import apply_gate, count_ones
from cgplib.engine.machine import aligned
from cgplib.functions import Function
from cgplib.program import Interface

MAX_WORDS = 4
WORTH_PRUNING = 3 * 150  # genes


@cache
def gate_terms(functions: tuple[Function, ...]) -> np.ndarray:
    """For each gate, a mask for each of the terms a&b, a, b and 1 whose XOR it is."""
    terms = []
    for function in functions:
        neither, b, a, both = np.repeat(function.truth_table(), 4 >> function.arity)
        terms.append([neither ^ a ^ b ^ both, neither ^ a, neither ^ b, neither])
    return np.array(terms, np.uint64) * ~np.uint64(0)


def gate_tables(
    interface: Interface, words: tuple[np.ndarray, ...], rows: int, width: int
) -> dict[str, np.ndarray]:
    """A truth table's `words`, and room for gates' values, in rows of `width` words."""
    values = aligned(rows, width, np.uint64)
    wanted, care = np.zeros((2, len(interface.outputs), width), np.uint64)
    for target, table in zip((values, wanted, care), words, strict=True):
        target[: table.shape[1], : len(table)] = table.T
    return {
        "terms": gate_terms(interface.operations),
        "values": values,
        "wanted": wanted,
        "care": care,
    }


def gate_scorer(interface: Interface, capacity: int, words: tuple[np.ndarray, ...]) -> Kernel:
    width = 1 if len(words[0]) == 1 else MAX_WORDS
    tables = gate_tables(interface, words, interface.terminals + capacity, width)
    return Kernel(_scorer(width), State(space=interface.workspace(capacity), **tables), SCORE)


@cache
def _scorer(width: int) -> Any:
    def score(circuit: State, code: np.ndarray, bound: float) -> tuple[float, bool]:
        space, values, long = circuit.space, circuit.values, code[0] > WORTH_PRUNING
        if long:
            prune(space, code)
            code = space.code
        last, needed = code[0] - space.outputs, 0
        for k in range(space.outputs):
            needed = max(needed, code[last + k] + 1)
        for node in range(needed - space.terminals):  # no later node can be active
            gate, a, b = code[1 + 3 * node], code[2 + 3 * node], code[3 + 3 * node]
            apply_gate(width, values, space.terminals + node, a, b, circuit.terms, gate)
        wrong = 0
        for k in range(space.outputs):
            for word in range(width):
                differs = values[code[last + k], word] ^ circuit.wanted[k, word]
                wrong += count_ones(differs & circuit.care[k, word])
        if long and wrong <= bound < np.inf:
            take_hint(space)
        return float(wrong), wrong == 0

    return kernel(score, f"{width}_words")
