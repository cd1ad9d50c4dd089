"""Steps that work on many genes at once.

They are written as LLVM vectors, which become whatever vector instructions the CPU has, if any.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from cgplib.engine.compiling import inline
from cgplib.engine.instructions import WORD, call_llvm, data_of, repeat

LINE = 16  # genes in a cache line
GENE = ir.IntType(32)


def genes_at(context: Any, builder: Any, kind: Any, array: Any, at: Any) -> Any:
    """A pointer to array[at : at + LINE]."""
    first = builder.gep(data_of(context, builder, kind, array, GENE), [at])
    return builder.bitcast(first, ir.VectorType(GENE, LINE).as_pointer())


def _each(builder: Any, number: Any) -> Any:
    return repeat(builder, builder.trunc(number, GENE), LINE)


def _count(builder: Any, flags: Any) -> Any:
    return builder.ctpop(builder.zext(builder.bitcast(flags, ir.IntType(LINE)), WORD))


@intrinsic
def copy_line(typing: Any, source: Any, target: Any, at: Any) -> Any:
    """target[at : at + LINE] = source[at : at + LINE]"""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        old, new = (genes_at(context, builder, source, array, args[2]) for array in args[:2])
        builder.store(builder.load(old, align=4), new, align=4)
        return context.get_dummy_value()

    return types.none(source, target, types.int64), generate


@intrinsic
def _find_in_line(
    typing: Any, genes: Any, at: Any, stop: Any, low: Any, high: Any, found: Any, count: Any
) -> Any:
    """Append to found[:count] the positions in a line whose genes lie in range(low, high).

    Positions from `stop` on are left out. Returns the new count.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        line = builder.load(genes_at(context, builder, genes, args[0], args[1]), align=4)
        first, stop, low, high = (_each(builder, number) for number in args[1:5])
        positions = builder.add(first, line.type([*range(LINE)]))
        inside = builder.icmp_unsigned("<", builder.sub(line, low), builder.sub(high, low))
        inside = builder.and_(inside, builder.icmp_unsigned("<", positions, stop))
        name = f"experimental.vector.compress.v{LINE}i32"
        packed = call_llvm(builder, name, positions, inside, line.type(ir.Undefined))
        builder.store(packed, genes_at(context, builder, found, args[5], args[6]), align=4)
        return builder.add(args[6], _count(builder, inside))

    return types.int64(genes, *[types.int64] * 4, found, types.int64), generate


@inline
def find_between(
    genes: np.ndarray, start: int, stop: int, low: int, high: int, found: np.ndarray
) -> int:
    """Put in `found` the positions in genes[start:stop] that lie in range(low, high), and count."""
    count = 0
    for line in range((stop - start + LINE - 1) // LINE):
        count = _find_in_line(genes, start + line * LINE, stop, low, high, found, count)
    return count


@intrinsic
def count_above(typing: Any, keys: Any, counts: Any, at: Any, key: Any, stop: Any) -> Any:
    """counts[at : at + LINE] += keys[at : at + LINE] > key

    Returns how many of those keys, up to keys[stop], are below it.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        line, tally = (genes_at(context, builder, keys, array, args[2]) for array in args[:2])
        line, key = builder.load(line, align=4), _each(builder, args[3])
        above = builder.zext(builder.icmp_unsigned(">", line, key), line.type)
        builder.store(builder.add(builder.load(tally, align=4), above), tally, align=4)
        left = _each(builder, builder.sub(args[4], args[2]))
        wanted = builder.icmp_unsigned("<", line.type([*range(LINE)]), left)
        below = builder.and_(builder.icmp_unsigned("<", line, key), wanted)
        return _count(builder, below)

    return types.int64(keys, counts, *[types.int64] * 3), generate
