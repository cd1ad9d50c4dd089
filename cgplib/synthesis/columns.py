"""A truth table's columns as integers, on which one operation treats every row.

A function of n inputs has 2**n bits. Its lower and upper halves are what is left of it when the
first input is 0 and 1.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from cgplib.problems.circuits import TruthTable

Column = tuple[int, int]  # the rows where an output must be 1, and those where it must be 0


def columns_of(problem: TruthTable) -> list[Column]:
    numbers = np.zeros(len(problem.inputs), np.uint32)
    for bits in problem.inputs.T:
        numbers = numbers << 1 | bits

    def rows(chosen: np.ndarray) -> int:
        bits = np.zeros(2 ** problem.inputs.shape[1], bool)
        bits[numbers[chosen]] = True
        return int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")

    pairs = zip(problem.outputs.T, problem.care.T, strict=True)
    return [(rows(wanted & care), rows(~wanted & care)) for wanted, care in pairs]


@cache
def rows_with_zero(inputs: int) -> list[int]:
    """For each input, the rows in which it is 0."""
    if inputs == 0:
        return []
    half = 1 << inputs - 1
    return [(1 << half) - 1, *(rows << half | rows for rows in rows_with_zero(inputs - 1))]


def by_influence(columns: list[Column], inputs: int) -> list[int]:
    """The inputs, first those that most often change an output. Like bits of two numbers meet."""

    def influence(k: int) -> int:
        step, zero = 1 << inputs - 1 - k, rows_with_zero(inputs)[k]
        changes = ((on & off >> step | off & on >> step) & zero for on, off in columns)
        return sum(rows.bit_count() for rows in changes)

    return sorted(range(inputs), key=influence, reverse=True)


def reordered(rows: int, order: Sequence[int]) -> int:
    """The same function with its inputs in this order."""
    now, zero, last = sorted(order), rows_with_zero(len(order)), len(order) - 1
    for i, wanted in enumerate(order):
        if (j := now.index(wanted)) != i:
            step = (1 << last - i) - (1 << last - j)
            differing = (rows ^ rows >> step) & (zero[i] ^ zero[i] & zero[j])
            rows ^= differing | differing << step
            now[i], now[j] = now[j], now[i]
    return rows


def within_reach(problem: TruthTable, columns: list[Column]) -> list[Column]:
    """The columns, with the rows that the gates settle filled in. Refuses what they cannot make."""
    inputs, functions = len(problem.interface.inputs), problem.interface.functions
    tables = [np.reshape(f.truth_table(), (2,) * f.arity).astype(int) for f in functions]
    keep_zero, keep_one = (all(t.flat[-bit] == bit for t in tables) for bit in (0, 1))
    monotone = all((np.diff(t, axis=k) >= 0).all() for t in tables for k in range(t.ndim))
    settled, gates = [], ", ".join(map(str, functions))
    for name, (on, off) in zip(problem.interface.outputs, columns, strict=True):
        on, off = on | keep_one << 2**inputs - 1, off | keep_zero  # the last row, and the first
        bit = 0 if on & off & 1 else 1
        rule = f"give {bit} when all inputs are {bit}"
        if monotone and not on & off:
            rule = "never turn an output off as an input turns on"
            for k, zero in enumerate(rows_with_zero(inputs)):
                on |= (on & zero) << (1 << inputs - 1 - k)
            off |= on ^ (1 << 2**inputs) - 1
        if on & off:
            raise ValueError(f"circuits of {gates} {rule}, so none gives {name!r}; add nand")
        settled.append((on, off))
    return settled
