"""Circuits built straight from a truth table: correct, but not yet small.

A signal is 2 * node, plus 1 if it is inverted.
"""

import heapq
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial, reduce

import numpy as np

from cgplib.synthesis.columns import Column, reordered
from cgplib.synthesis.netlist import ALL, WIRE, A, B, Netlist, with_inverted

FALSE, TRUE = -2, -1  # signals that need no node
MAX_PRODUCTS = 1000  # sharing their parts takes the square of this in time


class TooLarge(Exception):
    """A construction has passed a limit on its size or time."""


class Builder:
    """Makes gates, but none twice and none for a constant."""

    def __init__(self, order: Sequence[int], most_gates: int, deadline: float) -> None:
        self.order, self.most_gates, self.deadline = order, most_gates, deadline
        self.nodes: dict[tuple[int, int, int], int] = {}

    def check_limits(self) -> None:
        if len(self.nodes) > self.most_gates or time.perf_counter() > self.deadline:
            raise TooLarge

    def gate(self, gate: int, a: int, b: int) -> int:
        self.check_limits()
        for operand, signal in enumerate((a, b)):
            gate = with_inverted(gate, operand) if signal & 1 else gate
        return 2 * self.nodes.setdefault((gate, a // 2, b // 2), len(self.order) + len(self.nodes))

    def both(self, a: int, b: int) -> int:
        a, b = sorted((a, b))
        return FALSE if a == FALSE else b if a in (TRUE, b) else self.gate(A & B, a, b)

    def either(self, a: int, b: int) -> int:
        return self.both(a ^ 1, b ^ 1) ^ 1

    def differ(self, a: int, b: int) -> int:
        a, b = sorted((a, b))
        return b ^ a & 1 if a < 0 else self.gate(A ^ B, a & ~1, b & ~1) ^ (a ^ b) & 1

    def halves(self, level: int, *functions: int) -> tuple[int, ...]:
        """This level's input, the rows in a half, and each function's lower and upper half."""
        self.check_limits()
        half = 1 << len(self.order) - level - 1
        parts = (part for rows in functions for part in (rows & (1 << half) - 1, rows >> half))
        return 2 * self.order[level], half, *parts

    def everywhere(self, level: int) -> int:
        return (1 << (1 << len(self.order) - level)) - 1


def _diagram(builder: Builder, columns: Iterable[Column], davio: bool) -> list[int]:
    """A decision diagram. Shannon's f is `f1 if x else f0`, and Davio's is `f0 ^ x & (f0 ^ f1)`."""
    built: dict[tuple[int, int, int], tuple[int, int]] = {}

    def build(level: int, on: int, off: int) -> tuple[int, int]:
        """A signal that is 1 on `on` and 0 on `off`, and all the rows on which it is 1."""
        if not on or not off:
            return (TRUE, builder.everywhere(level)) if on else (FALSE, 0)
        if opposite := built.get((level, off, on)):
            return opposite[0] ^ 1, opposite[1] ^ builder.everywhere(level)
        if (level, on, off) not in built:
            built[level, on, off] = expand(level + 1, *builder.halves(level, on, off))
        return built[level, on, off]

    def expand(
        below: int, x: int, half: int, on0: int, on1: int, off0: int, off1: int
    ) -> tuple[int, int]:
        if not (on0 & off1 or on1 & off0):  # x is not needed
            signal, low = build(below, on0 | on1, off0 | off1)
            return signal, low << half | low
        a, low = build(below, on0, off0)
        if davio:
            b, change = build(below, on1 & ~low | off1 & low, on1 & low | off1 & ~low)
            return builder.differ(a, builder.both(x, b)), (low ^ change) << half | low
        b, high = build(below, on1, off1)
        if a == b ^ 1:
            return builder.differ(x, a), high << half | low
        a = builder.both(x ^ 1, a) if low & ~high else a  # a half within the other needs no guard
        b = builder.both(x, b) if high & ~low else b
        return builder.either(a, b), high << half | low

    return [build(0, on, off)[0] for on, off in columns]


def _sum_of_products(builder: Builder, columns: Iterable[Column]) -> list[int]:
    """Minato and Morreale's cover, in which no product or factor is needless."""

    @cache
    def cover(level: int, on: int, off: int) -> tuple[list[tuple[int, ...]], int]:
        if not on or not off:
            return ([()], builder.everywhere(level)) if on else ([], 0)
        x, half, on0, on1, off0, off1 = builder.halves(level, on, off)
        without_x, low = cover(level + 1, on0 & off1, off0)
        with_x, high = cover(level + 1, on1 & off0, off1)
        others, rest = cover(level + 1, on0 & ~low | on1 & ~high, off0 | off1)
        products = [(x ^ 1, *p) for p in without_x] + [(x, *p) for p in with_x] + others
        if len(products) > MAX_PRODUCTS:
            raise TooLarge
        return products, (high | rest) << half | low | rest

    sums, signals = [], dict[tuple[int, ...], int]()
    for on, off in columns:
        sums.append(cover(0, on, off)[0])
        signals |= dict.fromkeys(sums[-1], 0)
        if max(len(signals), len(sums)) > MAX_PRODUCTS:
            raise TooLarge
    signals = dict(zip(signals, _joined(list(signals), builder.both, TRUE), strict=True))
    return _joined([[signals[p] for p in each] for each in sums], builder.either, FALSE)


def _product_of_sums(builder: Builder, columns: Iterable[Column]) -> list[int]:
    return [signal ^ 1 for signal in _sum_of_products(builder, (c[::-1] for c in columns))]


def _joined(groups: Sequence[Sequence[int]], join: Callable, empty: int) -> list[int]:
    """Join each group's signals, always first the pair that the most groups hold."""
    holders: dict[int, int] = defaultdict(int)  # of each signal, a bit for each group
    for k, group in enumerate(groups):
        for signal in group:
            holders[signal] |= 1 << k
    pairs: list[tuple[int, int, int]] = []

    def note(a: int, others: Iterable[int]) -> None:
        for b in others:
            if a != b and (count := (holders[a] & holders[b]).bit_count()) > 1:
                heapq.heappush(pairs, (-count, a, b))

    for a in holders:
        note(a, (b for b in holders if b < a))
    while pairs and len(holders) < 3 * MAX_PRODUCTS:
        count, a, b = heapq.heappop(pairs)
        if (shared := holders[a] & holders[b]).bit_count() < -count:  # others took some since
            note(a, [b])
            continue
        holders[a], holders[b] = holders[a] ^ shared, holders[b] ^ shared
        holders[pair := join(a, b)] |= shared
        note(pair, holders)
    left = ([a for a, held in holders.items() if held >> k & 1] for k in range(len(groups)))
    return [reduce(join, signals, empty) for signals in left]


METHODS: dict[str, Callable[[Builder, Iterable[Column]], list[int]]] = {
    "Shannon diagram": partial(_diagram, davio=False),
    "sum of products": _sum_of_products,
    "Davio diagram": partial(_diagram, davio=True),
    "product of sums": _product_of_sums,
}


def construct(columns: list[Column], method: str, builder: Builder) -> Netlist:
    """The circuit that a method gives when it takes the inputs in the builder's order."""
    order = builder.order
    ordered = ((reordered(on, order), reordered(off, order)) for on, off in columns)
    signals = METHODS[method](builder, ordered)
    signals = [builder.gate(ALL * (s & 1), 0, 0) if s < 0 else s for s in signals]
    outputs = [(WIRE ^ ALL * (s & 1), s // 2, s // 2) for s in signals]
    return Netlist(len(order), np.array([*builder.nodes, *outputs]), len(outputs))
