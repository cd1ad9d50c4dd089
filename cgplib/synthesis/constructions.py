"""Circuits built straight from a truth table: correct, but not yet small.

A function of n inputs is an integer of 2**n bits, a bit for each row. Its upper and lower halves
are what is left of it when the first input is 1 and 0. A signal is 2 * node, plus 1 if inverted.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from cgplib.problems.circuits import TruthTable
from cgplib.synthesis.netlist import ALL, WIRE, A, B, Netlist, with_inverted

FALSE, TRUE = -2, -1  # signals that need no node
Column = tuple[int, int]  # the rows where an output must be 1, and those where it must be 0


class TooLarge(Exception):
    """The circuit has passed the limit on its gates."""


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
        return sum(((on & off >> step | off & on >> step) & zero).bit_count() for on, off in columns)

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


class Builder:
    """Takes each output apart, one input at a time, and builds no part twice."""

    def __init__(self, order: Sequence[int], most_gates: int) -> None:
        self.order, self.most_gates = order, most_gates
        self.nodes: dict[tuple[int, int, int], int] = {}
        self.built: dict[tuple[int, int, int], tuple[int, int]] = {}

    def gate(self, gate: int, a: int, b: int) -> int:
        for operand, signal in enumerate((a, b)):
            gate = with_inverted(gate, operand) if signal & 1 else gate
        if len(self.nodes) > self.most_gates:
            raise TooLarge
        return 2 * self.nodes.setdefault((gate, a // 2, b // 2), len(self.order) + len(self.nodes))

    def both(self, a: int, b: int) -> int:
        a, b = sorted((a, b))
        return FALSE if a == FALSE else b if a in (TRUE, b) else self.gate(A & B, a, b)

    def either(self, a: int, b: int) -> int:
        return self.both(a ^ 1, b ^ 1) ^ 1

    def differ(self, a: int, b: int) -> int:
        a, b = sorted((a, b))
        return b ^ a & 1 if a < 0 else self.gate(A ^ B, a & ~1, b & ~1) ^ (a ^ b) & 1

    def build(self, on: int, off: int, method: str, level: int = 0) -> tuple[int, int]:
        """A signal that is 1 on `on` and 0 on `off`, and all the rows on which it is 1."""
        size = 1 << len(self.order) - level
        if not on or not off:
            return (TRUE, (1 << size) - 1) if on else (FALSE, 0)
        if method != "cover" and (opposite := self.built.get((level, off, on))):
            return opposite[0] ^ 1, opposite[1] ^ (1 << size) - 1
        if (level, on, off) not in self.built:
            self.built[level, on, off] = self._expand(on, off, method, level)
        return self.built[level, on, off]

    def _expand(self, on: int, off: int, method: str, level: int) -> tuple[int, int]:
        x, half = 2 * self.order[level], 1 << len(self.order) - level - 1
        lower = (1 << half) - 1
        on0, off0, on1, off1 = on & lower, off & lower, on >> half, off >> half

        def part(on: int, off: int) -> tuple[int, int]:
            return self.build(on, off, method, level + 1)

        if not (on0 & off1 or on1 & off0):  # x is not needed
            signal, low = part(on0 | on1, off0 | off1)
            return signal, low << half | low
        if method == "cover":
            (a, low), (b, high) = part(on0 & off1, off0), part(on1 & off0, off1)
            c, rest = part(on0 & ~low | on1 & ~high, off0 | off1)
            signal = self.either(self.either(self.both(x ^ 1, a), self.both(x, b)), c)
            return signal, (high | rest) << half | low | rest
        a, low = part(on0, off0)
        if method == "Davio":
            b, change = part(on1 & ~low | off1 & low, on1 & low | off1 & ~low)
            return self.differ(a, self.both(x, b)), (low ^ change) << half | low
        b, high = part(on1, off1)
        if a == b ^ 1:
            signal = self.differ(x, a)
        elif not low & ~high:
            signal = self.either(a, self.both(x, b))
        elif not high & ~low:
            signal = self.either(b, self.both(x ^ 1, a))
        else:
            signal = self.either(self.both(x ^ 1, a), self.both(x, b))
        return signal, high << half | low


def construct(columns: list[Column], order: Sequence[int], method: str, most_gates: int) -> Netlist:
    builder, outputs = Builder(order, most_gates), []
    for on, off in columns:
        signal, _ = builder.build(reordered(on, order), reordered(off, order), method)
        signal = builder.gate(ALL * (signal & 1), 0, 0) if signal < 0 else signal
        outputs.append((WIRE ^ ALL * (signal & 1), signal // 2, signal // 2))
    return Netlist(len(order), np.array([*builder.nodes, *outputs]), len(outputs))
