"""Scores circuits of two-input gates on tables of up to 256 rows: the papers' main workload.

So few rows fit one machine word or vector, and a gate then takes a few cycles. Running every
node of a short genotype is quicker than finding out which ones are active, and quicker still
for a brood of four at once.
"""

from functools import cache
from typing import Any

import numpy as np

from cgplib.engine import Fixed, Kernel, State, inline, kernel
from cgplib.engine.broods import BROOD, apply_gates, interleave
from cgplib.engine.code import SCORE, SCORE_BROOD, prune, take_hint
from cgplib.engine.instructions import apply_gate, count_ones
from cgplib.engine.machine import aligned
from cgplib.engine.vectors import LINE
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


@inline
def _wrong(circuit: State, output: int, slot: int, first: int, width: int) -> int:
    """The wrong bits in so many words of a slot's row."""
    wrong = 0
    for word in range(width):
        differs = circuit.values[slot, first + word] ^ circuit.wanted[output, word]
        wrong += count_ones(differs & circuit.care[output, word])
    return wrong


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
            wrong += _wrong(circuit, k, code[last + k], 0, width)
        if long and wrong <= bound < np.inf:
            take_hint(space)
        return float(wrong), wrong == 0

    return kernel(score, f"{width}_words")


def gate_brood_scorer(
    interface: Interface, capacity: int, words: tuple[np.ndarray, ...]
) -> Kernel | None:
    width, slots = 1 if len(words[0]) == 1 else MAX_WORDS, interface.terminals + capacity
    fits = slots * BROOD * width < 2**16 and len(interface.functions) < 64
    if 3 * capacity > WORTH_PRUNING or not fits:
        return None
    tables = gate_tables(interface, words, interface.terminals, width)
    values = aligned(slots, BROOD * width, np.uint64)
    values[: interface.terminals] = np.tile(tables["values"], BROOD)
    circuits = State(
        values=values,
        wanted=tables["wanted"],
        care=tables["care"],
        terminals=interface.terminals,
        genes=aligned(1 + 3 * capacity + LINE, BROOD, np.uint16),
        **_term_users(interface.functions),
    )
    return Kernel(_brood_scorer(width), circuits, SCORE_BROOD)


@cache
def _term_users(functions: tuple[Function, ...]) -> dict[str, Any]:
    """For each term, a bit for each gate that has it, as `apply_gates` takes them."""
    terms = gate_terms(functions)
    bits = np.uint64(2**63) >> np.arange(len(functions), dtype=np.uint64)
    # AND, NAND, OR and NOR differ in only two ways, and so need only two masks.
    two_masks = terms[:, 0].all() and (terms[:, 1] == terms[:, 2]).all()
    return {"users": (terms.T & bits).sum(axis=1).view(np.int64), "two_masks": Fixed(two_masks)}


@cache
def _brood_scorer(width: int) -> Any:
    def score(circuits: State, codes: np.ndarray, errors: np.ndarray) -> None:
        values, genes, outputs = circuits.values, circuits.genes, len(circuits.wanted)
        both, first, second, one = (
            circuits.users[0],
            circuits.users[1],
            circuits.users[2],
            circuits.users[3],
        )
        terms = (-1, first, first, one) if circuits.two_masks else (both, first, second, one)
        last, needed = codes[0, 0] - outputs, 0
        for k in range(outputs):
            for lane in range(BROOD):
                needed = max(needed, codes[lane, last + k] + 1)
        for line in range((last + LINE - 1) // LINE):
            interleave(width, codes, genes, line * LINE)
        for node in range(needed - circuits.terminals):
            apply_gates(width, values, circuits.terminals + node, genes, 1 + 3 * node, terms)
        for lane in range(BROOD):
            errors[lane] = 0
        for k in range(outputs):
            for lane in range(BROOD):
                errors[lane] += _wrong(circuits, k, codes[lane, last + k], lane * width, width)

    return kernel(score, f"brood_{width}_words")
