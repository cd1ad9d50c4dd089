"""Circuits that later papers use as benchmarks. docs/comparing.md gives the sources."""

from collections.abc import Iterable

import numpy as np

from cgplib import checks
from cgplib.problems.circuits import (
    MAX_INPUTS,
    PAPER_GATES,
    TruthTable,
    all_rows,
    binary,
    bit_names,
    complete_table,
    two_numbers,
)

MULTIPLEXERS = {bits + 2**bits: bits for bits in range(1, 5)}  # inputs, and how many are address
LINES = {2**bits: bits for bits in range(1, 11)}


def _address_bits(what: str, size: int, known: dict[int, int]) -> int:
    checks.whole_number(what, size, 1)
    if size not in known:
        raise ValueError(f"{what} must be one of {', '.join(map(str, known))}, not {size}")
    return known[size]


def multiplexer(inputs: int, functions: Iterable = PAPER_GATES) -> TruthTable:
    """An address and some data bits in; the bit at that address out. 11 inputs are 3 and 8."""
    bits = _address_bits("a multiplexer's inputs", inputs, MULTIPLEXERS)
    rows, names = all_rows(inputs), bit_names("a", bits) + bit_names("d", 2**bits)
    address, data = np.divmod(np.arange(len(rows)), 2**2**bits)
    chosen = binary(data >> address, 1)
    return complete_table(f"{inputs}-multiplexer", functions, rows, chosen, names, ("y",))


def demultiplexer(outputs: int, functions: Iterable = PAPER_GATES) -> TruthTable:
    """An address and a data bit in; the bit comes out at that address, and 0 at the others."""
    bits = _address_bits("a demultiplexer's outputs", outputs, LINES)
    rows, names = all_rows(bits + 1), (*bit_names("a", bits), "d")
    routed = np.eye(outputs, dtype=bool).repeat(2, axis=0) & rows[:, -1:]
    lines = bit_names("y", outputs)[::-1]
    return complete_table(f"1-to-{outputs} demultiplexer", functions, rows, routed, names, lines)


def encoder(inputs: int, functions: Iterable = PAPER_GATES) -> TruthTable:
    """Just one input is 1; its address comes out. No other row counts."""
    bits = _address_bits("an encoder's inputs", inputs, LINES)
    rows, names = np.eye(inputs, dtype=bool), (bit_names("x", inputs)[::-1], bit_names("a", bits))
    return complete_table(f"{inputs}-to-{bits} encoder", functions, rows, all_rows(bits), *names)


def majority(n: int, functions: Iterable = PAPER_GATES) -> TruthTable:
    """1 when more than half of the n inputs are 1."""
    checks.whole_number("the number of bits", n, 1)
    rows = all_rows(n)
    most = rows.sum(axis=1, keepdims=True) > n / 2
    return complete_table(
        f"{n}-bit majority", functions, rows, most, bit_names("x", n), ("majority",)
    )


def alu(n: int, functions: Iterable = PAPER_GATES) -> TruthTable:
    """An operation from 0 to 4 and two n-bit numbers in; a carry and the n-bit result out."""
    checks.whole_number("the number of bits", n, 1, (MAX_INPUTS - 3) // 2)
    _, operands, a, b = two_numbers(n)
    results = np.concatenate([a & b, a | b, a ^ b, a + b, a - b])  # a borrow sets the carry
    rows, names = all_rows(3 + 2 * n)[: len(results)], bit_names("op", 3) + operands
    outputs = ("carry_out", *bit_names("y", n))
    return complete_table(f"{n}-bit ALU", functions, rows, binary(results, n + 1), names, outputs)
