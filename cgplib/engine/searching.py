"""Finds numbers in an array, 64 at a time. The array needs that much spare room after its end."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from cgplib.engine.compiling import helper, inline
from cgplib.engine.instructions import count_ones, lowest_one, repeat
from cgplib.engine.spans import WORD, data_of

BATCH = 64
_NUMBER = ir.IntType(32)


@helper
def positions_of(numbers: np.ndarray, wanted: int, found: np.ndarray) -> np.ndarray:
    """np.flatnonzero(numbers == wanted), for 32-bit numbers, in the start of `found`."""
    count = 0
    for at in range(0, len(numbers), BATCH):
        count = list_ones(_equal(numbers, at, wanted), at, len(numbers), found, count)
    return found[:count]


@inline
def differ(first: np.ndarray, second: np.ndarray, count: int) -> bool:
    """Whether first[:count] != second[:count] anywhere, for 32-bit numbers."""
    bits = 0
    for at in range(0, count, BATCH):
        bits |= lowest_bits(_unequal(first, second, at), count - at)
    return bits != 0


@inline
def lowest_bits(bits: int, count: int) -> int:
    """The word with all but its lowest `count` bits cleared."""
    return bits if count >= 64 else bits & (1 << count) - 1


@inline
def list_ones(bits: int, first: int, stop: int, found: np.ndarray, count: int) -> int:
    """Append to found[:count] the places of a word's ones, from `first` and below `stop`."""
    bits = lowest_bits(bits, stop - first)
    end = count + count_ones(np.uint64(bits))
    while True:
        for k in range(4):  # a few too many cost less than a wrong guess at the loop's length
            found[count + k], bits = first + lowest_one(bits), bits & bits - 1
        count += 4
        if count >= end:
            return end


def batch_at(builder: Any, numbers: Any, at: Any) -> Any:
    """numbers[at : at + BATCH], as a vector."""
    start = builder.gep(data_of(builder, numbers, _NUMBER), [at])
    return builder.load(builder.bitcast(start, ir.VectorType(_NUMBER, BATCH).as_pointer()), align=4)


@intrinsic
def _unequal(typing: Any, first: Any, second: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        batches = (batch_at(builder, numbers, args[2]) for numbers in args[:2])
        return builder.bitcast(builder.icmp_unsigned("!=", *batches), WORD)

    return types.int64(first, second, types.int64), generate


@intrinsic
def _equal(typing: Any, numbers: Any, at: Any, wanted: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        each = repeat(builder, builder.trunc(args[2], _NUMBER), BATCH)
        return builder.bitcast(
            builder.icmp_unsigned("==", batch_at(builder, *args[:2]), each), WORD
        )

    return types.int64(numbers, types.int64, types.int64), generate
