"""Scores four short circuits side by side, each in its own quarter of a vector."""

from functools import cache, partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from cgplib.accelerators.small_tables import (
    MAX_WORDS,
    WORTH_PRUNING,
    gate_of,
    gate_tables,
    gate_terms,
    wrong_bits,
)
from cgplib.engine import Kernel, State, inline, kernel
from cgplib.engine.compiling import cpu
from cgplib.engine.instructions import call_llvm, lowest_one, pick, repeat
from cgplib.engine.spans import LINE, WORD, aligned, data_of
from cgplib.program import Interface
from cgplib.program.code import SCORE_ALL

FOUR = 4
FOLLOWED = 5  # active nodes that are found one by one; all before them are simply run
GENE = ir.IntType(32)


def four_scorer(
    interface: Interface, capacity: int, words: tuple[np.ndarray, ...], count: int
) -> Kernel | None:
    """A SCORE_ALL kernel for so many codes of one length, if they are short enough."""
    width, slots = 1 if len(words[0]) == 1 else MAX_WORDS, interface.terminals + capacity
    fits = slots * FOUR * width < 2**16 and len(interface.functions) <= 64 // FOUR
    if 3 * capacity > WORTH_PRUNING or not fits:
        return None
    tables = gate_tables(interface, words, interface.terminals, width)
    values = aligned(slots, FOUR * width, np.uint64)
    values[: interface.terminals] = np.tile(tables["values"], FOUR)
    terms = gate_terms(interface.functions)
    and_or = bool(terms[:, 0].all() and (terms[:, 1] == terms[:, 2]).all())
    bits = np.uint64(2**63) >> np.arange(0, FOUR * len(terms), FOUR, dtype=np.uint64)
    circuits = State(
        **tables | {"values": values},
        terminals=interface.terminals,
        genes=aligned(1 + 3 * capacity + LINE, FOUR, np.uint16),
        # For each term, every fourth bit from the top says whether a gate has it.
        users=(terms.T & bits).sum(axis=1).view(np.int64),
        followed=np.zeros(FOLLOWED, np.uint32),
        slot_bits=np.append(np.zeros(slots, np.int64), 1 << np.arange(64, dtype=np.int64)[::-1]),
    )
    score_four = Kernel(_scorer(width, and_or), circuits, SCORE_ALL)
    return score_four if count <= FOUR else Kernel(_in_fours, State(score=score_four), SCORE_ALL)


@kernel
def _in_fours(state: State, codes: np.ndarray, scores: np.ndarray, to_beat: float) -> None:
    for first in range(0, len(codes), FOUR):
        state.score(codes[first : min(first + FOUR, len(codes))], scores[first:], to_beat)


@inline
def _follow_outputs(circuits: State, four: tuple, last: int) -> tuple[int, int]:
    """Note the last few nodes that any of the four needs. Returns how many, and the one before.

    Links lead backwards, so active nodes are few at the end of a genotype and crowd its start.
    Finding one costs more than running one, which pays only where it skips many.
    """
    top, waiting = 0, 0
    for k, _ in enumerate(circuits.wanted):
        for lane in range(FOUR):
            top = pick(four[lane][last + k] > top, four[lane][last + k], top)
    # Bit k of `waiting` says that slot top - k is needed. Slots further back have no bit, and
    # count as needed: with no bit set, `lowest_one` gives 64.
    bit = circuits.slot_bits[len(circuits.slot_bits) - 1 - top :]
    for k, _ in enumerate(circuits.wanted):
        for lane in range(FOUR):
            waiting |= bit[four[lane][last + k]]
    for count, _ in enumerate(circuits.followed):
        node = top - lowest_one(waiting) - circuits.terminals
        if node < 0 or not waiting:
            return count, node
        circuits.followed[count], waiting = node, waiting & waiting - 1
        for lane in range(FOUR):
            waiting |= bit[four[lane][2 + 3 * node]] | bit[four[lane][3 + 3 * node]]
    return FOLLOWED, top - lowest_one(waiting) - circuits.terminals


@cache
def _scorer(width: int, and_or: bool) -> kernel:
    def score_four(circuits: State, codes: np.ndarray, scores: np.ndarray, to_beat: float) -> None:
        values, genes, end = circuits.values, circuits.genes, len(codes) - 1
        users = circuits.users[0], circuits.users[1], circuits.users[2], circuits.users[3]
        four = codes[0], codes[min(1, end)], codes[min(2, end)], codes[end]
        last = codes[0, 0] - len(circuits.wanted)
        count, rest = _follow_outputs(circuits, four, last)
        for line in range((last + LINE - 1) // LINE):
            _interleave(width, four, genes, line * LINE)
        for node in range(rest + 1):
            slot, at = circuits.terminals + node, 1 + 3 * node
            _apply_gates(width, and_or, values, slot, genes, at, users, circuits.terms)
        for k in range(count):
            node = circuits.followed[count - 1 - k]
            slot, at = circuits.terminals + node, 1 + 3 * node
            _apply_gates(width, and_or, values, slot, genes, at, users, circuits.terms)
        for lane, code in enumerate(codes):
            wrong = 0
            for k, slot in enumerate(code[last : code[0]]):
                wrong += wrong_bits(circuits, k, slot, lane * width, width)
            scores[lane].error, scores[lane].solved = wrong, wrong == 0

    return kernel(score_four, f"{width} {and_or}")


def _shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(GENE, len(order))(order))


@intrinsic(prefer_literal=True)
def _interleave(typing: Any, words: Any, four: Any, genes: Any, at: Any) -> Any:
    """genes[at : at + LINE] = four[:, at : at + LINE].T * FOUR * words, as 16-bit numbers.

    Scaled so, a slot is the position of its row in `values`.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        line = ir.VectorType(GENE, LINE)

        def scaled(lane: int, shift: int) -> Any:
            code = data_of(builder, builder.extract_value(args[1], lane), GENE)
            start = builder.bitcast(builder.gep(code, [args[3]]), line.as_pointer())
            factor = FOUR * words.literal_value << shift
            return builder.mul(builder.load(start, align=4), line([factor] * LINE))

        ab, cd = (builder.or_(scaled(lane, 0), scaled(lane + 1, 16)) for lane in (0, 2))
        mixed = _shuffle(builder, ab, cd, [k // 2 + k % 2 * LINE for k in range(2 * LINE)])
        target = builder.gep(data_of(builder, args[2], WORD), [args[3]])
        builder.store(mixed, builder.bitcast(target, mixed.type.as_pointer()), align=4)
        return context.get_dummy_value()

    return types.none(words, four, genes, types.int64), generate


@intrinsic(prefer_literal=True)
def _apply_gates(
    typing: Any,
    words: Any,
    and_or: Any,
    values: Any,
    out: Any,
    genes: Any,
    at: Any,
    users: Any,
    terms: Any,
) -> Any:
    """`apply_gate` for the instruction at one position of each of the interleaved circuits."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        width = words.literal_value
        quad, rows = ir.VectorType(WORD, 4), data_of(builder, args[2], WORD)
        instruction = builder.gep(data_of(builder, args[4], WORD), [args[5]])
        slots = builder.bitcast(instruction, ir.IntType(16).as_pointer())

        def gene(k: int, lane: int) -> Any:
            return builder.zext(builder.load(builder.gep(slots, [WORD(k * FOUR + lane)])), WORD)

        def load(k: int, lane: int) -> Any:
            """The four words around a circuit's own, in the row that its operand k names."""
            quads = builder.bitcast(builder.gep(rows, [gene(k, lane)]), quad.as_pointer())
            return builder.load(builder.gep(quads, [WORD(lane * width // 4)]), align=8)

        def joined(k: int) -> Any:
            a, b, c, d = (load(k, lane) for lane in range(FOUR))
            if width == 1:
                for lane, other in enumerate((b, c, d), 1):
                    a = _shuffle(builder, a, other, [w + 4 * (w == lane) for w in range(4)])
                return a
            ab, cd = _shuffle(builder, a, b, [*range(8)]), _shuffle(builder, c, d, [*range(8)])
            return _shuffle(builder, ab, cd, [*range(16)])

        def joined_mask(term: int) -> Any:
            """Each word's gate shifts its own bit of the term's `users` to the top."""
            size, row = FOUR * width, ir.VectorType(WORD, FOUR * width)
            bits = repeat(builder, builder.extract_value(args[6], term), size)
            if width == 1:
                four = builder.bitcast(instruction, ir.VectorType(ir.IntType(16), 4).as_pointer())
                moved = builder.shl(bits, builder.zext(builder.load(four, align=8), row))
            else:  # a rotation looks only at the lowest bits of its count
                shifts = row([word // width * 16 + 2 for word in range(size)])
                gates = builder.lshr(repeat(builder, builder.load(instruction), size), shifts)
                moved = call_llvm(builder, f"fshl.v{size}i64", bits, bits, gates)
            return builder.ashr(moved, row([63] * size))

        def own_mask(lane: int, term: int) -> Any:
            table = builder.gep(data_of(builder, args[7], ir.IntType(16)), [gene(0, lane)])
            word = builder.gep(builder.bitcast(table, WORD.as_pointer()), [WORD(term)])
            return repeat(builder, builder.load(word), 4)

        if width == 1 or "+avx512f" in cpu():  # a vector holds more than one circuit
            operands: list = [(joined(1), joined(2), joined_mask)]
        else:
            operands = [(load(1, k), load(2, k), partial(own_mask, k)) for k in range(FOUR)]
        results = [gate_of(builder, x, y, mask, and_or.literal_value) for x, y, mask in operands]
        first = builder.gep(rows, [builder.mul(args[3], WORD(FOUR * width))])
        for k, result in enumerate(results):
            builder.store(
                result,
                builder.gep(builder.bitcast(first, result.type.as_pointer()), [WORD(k)]),
                align=8,
            )
        return context.get_dummy_value()

    return types.none(
        words, and_or, values, types.int64, genes, types.int64, users, terms
    ), generate
