"""Scores circuits of two-input gates on tables of up to 256 rows: the papers' main workload.

So few rows fit one machine word or vector, and a gate then takes a few cycles. Running every
node of a short genotype is quicker than finding out which ones are active.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from cgplib.engine import Kernel, State, inline, kernel
from cgplib.engine.instructions import count_ones, pick, repeat
from cgplib.engine.spans import WORD, aligned, data_of
from cgplib.functions import Function
from cgplib.program import Interface
from cgplib.program.code import SCORE

MAX_WORDS = 4
WORTH_PRUNING = 3 * 150  # genes


def gate_terms(functions: tuple[Function, ...]) -> np.ndarray:
    """For each gate, a mask for each of the terms a&b, a, b and 1 whose XOR it is."""
    return np.array([_built_in(f) if f.built_in else _terms(f) for f in functions])


def _terms(function: Function) -> np.ndarray:
    neither, b, a, both = np.repeat(function.truth_table(), 4 >> function.arity)
    terms = [neither ^ a ^ b ^ both, neither ^ a, neither ^ b, neither]
    return np.array(terms, np.uint64) * ~np.uint64(0)


_built_in = cache(_terms)


def gate_of(builder: Any, x: Any, y: Any, mask: Callable[[int], Any], and_or: bool) -> Any:
    """Any gate, from the mask for each of its terms: there is no branch for the CPU to guess."""
    # AND, NAND, OR and NOR all have the first term, and the next two together: two masks do.
    with_x = builder.xor(y if and_or else builder.and_(y, mask(0)), mask(1))
    without_x = builder.xor(builder.and_(y, mask(1 if and_or else 2)), mask(3))
    return builder.xor(builder.and_(x, with_x), without_x)


@intrinsic(prefer_literal=True)
def apply_gate(typing: Any, words: Any, values: Any, out: Any, a: Any, b: Any, terms: Any) -> Any:
    """values[out] = gate(values[a], values[b]), for rows of a constant number of `words`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        width = words.literal_value
        rows = data_of(builder, args[1], ir.VectorType(WORD, width))
        x, y = (builder.load(builder.gep(rows, [row]), align=8) for row in args[3:5])

        def mask(term: int) -> Any:
            word = builder.gep(data_of(builder, args[5], WORD), [WORD(term)])
            return repeat(builder, builder.load(word), width)

        result = gate_of(builder, x, y, mask, and_or=False)
        builder.store(result, builder.gep(rows, [args[2]]), align=8)
        return context.get_dummy_value()

    return types.none(words, values, *[types.int64] * 3, terms), generate


def gate_tables(
    interface: Interface, words: tuple[np.ndarray, ...], rows: int, width: int
) -> dict[str, np.ndarray]:
    """A truth table's `words`, and room for gates' values, in rows of `width` words."""
    values = aligned(rows, width, np.uint64)
    wanted, care = np.zeros((2, len(interface.outputs), width), np.uint64)
    for target, table in zip((values, wanted, care), words, strict=True):
        target[: table.shape[1], : len(table)] = table.T
    terms = gate_terms(interface.operations).ravel()
    return {"terms": terms, "values": values, "wanted": wanted, "care": care}


def gate_scorer(interface: Interface, capacity: int, words: tuple[np.ndarray, ...]) -> Kernel:
    width = 1 if len(words[0]) == 1 else MAX_WORDS
    tables = gate_tables(interface, words, interface.terminals + capacity, width)
    return Kernel(_scorer(width), State(terminals=interface.terminals, **tables), SCORE)


@inline
def wrong_bits(circuit: State, output: int, slot: int, first: int, width: int) -> int:
    """In so many words of a slot's row."""
    wrong = 0
    for word in range(width):
        differs = circuit.values[slot, first + word] ^ circuit.wanted[output, word]
        wrong += count_ones(differs & circuit.care[output, word])
    return wrong


@cache
def _scorer(width: int) -> kernel:
    def score(circuit: State, code: np.ndarray, to_beat: float) -> tuple[float, bool]:
        outputs, needed = code[code[0] - len(circuit.wanted) : code[0]], 0
        for slot in outputs:
            needed = pick(slot < needed, needed, slot + 1)
        for node in range(needed - circuit.terminals):  # no later node can be active
            gate, a, b = code[1 + 3 * node], code[2 + 3 * node], code[3 + 3 * node]
            out, terms = circuit.terminals + node, circuit.terms[4 * gate :]
            apply_gate(width, circuit.values, out, a, b, terms)
        wrong = 0
        for k, slot in enumerate(outputs):
            wrong += wrong_bits(circuit, k, slot, 0, width)
        return float(wrong), wrong == 0

    return kernel(score, str(width))
