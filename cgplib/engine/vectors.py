"""Steps that work on many genes, or on several circuits, at once.

They are written as LLVM vectors, which become whatever vector instructions the CPU has, if any.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from cgplib.engine.compiling import inline
from cgplib.engine.instructions import WORD, data_of, repeat

LINE = 16  # genes in a cache line
SCAN = 64  # genes that `within` tests at once
BROOD = 4  # circuits that run side by side
_GENE = ir.IntType(32)


def _genes(context: Any, builder: Any, kind: Any, array: Any, at: Any, count: int) -> Any:
    """A pointer to array[at : at + count]."""
    first = builder.gep(data_of(context, builder, kind, array, _GENE), [at])
    return builder.bitcast(first, ir.VectorType(_GENE, count).as_pointer())


def _each(builder: Any, number: Any, count: int) -> Any:
    return repeat(builder, builder.trunc(number, _GENE), count)


def _shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_GENE, len(order))(order))


@intrinsic
def copy_line(typing: Any, source: Any, target: Any, at: Any) -> Any:
    """target[at : at + LINE] = source[at : at + LINE]"""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        old, new = (_genes(context, builder, source, array, args[2], LINE) for array in args[:2])
        builder.store(builder.load(old, align=4), new, align=4)
        return context.get_dummy_value()

    return types.none(source, target, types.int64), generate


@intrinsic
def within(typing: Any, genes: Any, start: Any, low: Any, high: Any) -> Any:
    """A bit for each of genes[start : start + SCAN], set where it lies in range(low, high)."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = builder.load(_genes(context, builder, genes, args[0], args[1], SCAN), align=4)
        least, beyond = (_each(builder, limit, SCAN) for limit in args[2:])
        inside = builder.icmp_unsigned("<", builder.sub(values, least), builder.sub(beyond, least))
        return builder.bitcast(inside, WORD)

    return types.uint64(genes, *[types.int64] * 3), generate


@inline
def first_bits(count: int) -> np.uint64:
    """A mask for the first `count` bits of a word, from 1 up."""
    return ~np.uint64(0) >> np.uint64(max(0, 64 - count))


@intrinsic
def count_above(typing: Any, keys: Any, counts: Any, at: Any, key: Any, stop: Any) -> Any:
    """counts[at : at + LINE] += keys[at : at + LINE] > key

    Returns how many of those keys, up to keys[stop], are below it.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        line, tally = (_genes(context, builder, keys, array, args[2], LINE) for array in args[:2])
        line, key = builder.load(line, align=4), _each(builder, args[3], LINE)
        above = builder.zext(builder.icmp_unsigned(">", line, key), line.type)
        builder.store(builder.add(builder.load(tally, align=4), above), tally, align=4)
        left = _each(builder, builder.sub(args[4], args[2]), LINE)
        wanted = builder.icmp_unsigned("<", line.type([*range(LINE)]), left)
        below = builder.and_(builder.icmp_unsigned("<", line, key), wanted)
        return builder.ctpop(builder.zext(builder.bitcast(below, ir.IntType(LINE)), WORD))

    return types.int64(keys, counts, *[types.int64] * 3), generate


@intrinsic(prefer_literal=True)
def interleave(typing: Any, words: Any, brood: Any, genes: Any, at: Any) -> Any:
    """genes[at : at + LINE] = brood[:, at : at + LINE].T * BROOD * words, as 16-bit numbers.

    Scaled so, a slot is the position of its row in the `values` of `apply_gates`.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        length = builder.extract_value(
            context.make_array(brood)(context, builder, args[1]).shape, 1
        )
        starts = (builder.add(args[3], builder.mul(length, WORD(k))) for k in range(BROOD))
        a, b, c, d = (
            builder.load(_genes(context, builder, brood, args[1], start, LINE), align=4)
            for start in starts
        )
        scale, sixteen = a.type([BROOD * words.literal_value] * LINE), a.type([16] * LINE)
        ab, cd = (builder.or_(x, builder.shl(y, sixteen)) for x, y in ((a, b), (c, d)))
        order = [k // 2 + k % 2 * LINE for k in range(2 * LINE)]
        mixed = _shuffle(builder, builder.mul(ab, scale), builder.mul(cd, scale), order)
        target = builder.mul(args[3], WORD(2))
        builder.store(mixed, _genes(context, builder, genes, args[2], target, 2 * LINE), align=4)
        return context.get_dummy_value()

    return types.none(words, brood, genes, types.int64), generate


@intrinsic(prefer_literal=True)
def apply_gates(
    typing: Any, words: Any, values: Any, out: Any, genes: Any, at: Any, terms: Any
) -> Any:
    """`apply_gate` for the instruction at one position of each of BROOD interleaved circuits.

    A row of `values` holds each circuit's `words` in turn. Each of the four `terms` has a bit for
    the gates that include it.
    """
    width = getattr(words, "literal_value", 1)
    lanes = [word // width for word in range(BROOD * width)]
    row = ir.VectorType(WORD, len(lanes))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        rows = data_of(context, builder, values, args[1], WORD)
        instruction = builder.gep(data_of(context, builder, genes, args[3], WORD), [args[4]])
        slots = builder.bitcast(instruction, ir.IntType(16).as_pointer())

        def load(k: int, lane: int) -> Any:
            """The four words around a circuit's own, in the row that its operand k names."""
            slot = builder.load(builder.gep(slots, [WORD(k * BROOD + lane)]))
            start = builder.gep(rows, [builder.zext(slot, WORD)])
            quads = builder.bitcast(start, ir.VectorType(WORD, 4).as_pointer())
            return builder.load(builder.gep(quads, [WORD(lane * width // 4)]), align=8)

        def operand(k: int) -> Any:
            a, b, c, d = (load(k, lane) for lane in range(BROOD))
            if width == 1:
                ab, cd = (
                    _shuffle(builder, a, b, [0, 5, 2, 3]),
                    _shuffle(builder, c, d, [0, 1, 2, 7]),
                )
                return _shuffle(builder, ab, cd, [0, 1, 6, 7])
            ab, cd = _shuffle(builder, a, b, [*range(8)]), _shuffle(builder, c, d, [*range(8)])
            return _shuffle(builder, ab, cd, [*range(16)])

        shifts = row([16 * lane + len(lanes).bit_length() - 1 for lane in lanes])
        gates = builder.lshr(repeat(builder, builder.load(instruction), len(lanes)), shifts)
        rotate = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(row, [row] * 3), f"llvm.fshl.v{len(lanes)}i64"
        )

        def mask(term: int) -> Any:
            users = repeat(builder, builder.extract_value(args[5], term), len(lanes))
            return builder.ashr(builder.call(rotate, [users, users, gates]), row([63] * len(lanes)))

        x, y = operand(1), operand(2)
        with_x, without_x = (builder.xor(builder.and_(y, mask(t)), mask(t + 1)) for t in (0, 2))
        target = builder.gep(builder.bitcast(rows, row.as_pointer()), [args[2]])
        builder.store(builder.xor(builder.and_(x, with_x), without_x), target, align=8)
        return context.get_dummy_value()

    return types.none(words, values, types.int64, genes, types.int64, terms), generate
