"""Runs code on many fitness cases at once: a block of rows at a time, an instruction at a time.

A value is 8 bytes: a real number, or 64 rows of a truth table. The machine only passes addresses
to a compiled loop for each function, so it serves both kinds, and users' own functions.
"""

from collections.abc import Sequence

import numpy as np

from cgplib.engine import State, helper, inline, kernel
from cgplib.engine.calls import call_compiled
from cgplib.engine.spans import address_of, aligned
from cgplib.functions import Function
from cgplib.program.code import outputs_of, prune
from cgplib.program.loops import GROUP, column, loop_address, registers

BLOCK = 256  # rows: a few dozen columns of this height fit the CPU's fastest cache


def as_columns(table: np.ndarray) -> np.ndarray:
    """A (rows, n) table as n columns, padded to whole blocks of equal height."""
    rows, n = table.shape
    # Even a small table is cut in two, since most offspring have lost by the half-way point.
    blocks = 2 if GROUP < rows <= 2 * GROUP else max(1, -(-rows // BLOCK))
    height = max(1, -(-rows // (blocks * GROUP))) * GROUP
    columns = aligned(n, blocks * height, table.dtype.type)
    columns[:, :rows] = table.T
    return columns.reshape(n, blocks, height)


def pack_bits(table: np.ndarray) -> np.ndarray:
    """A (rows, n) table of bits as (words, n) words of 64 rows each, padded with zeros."""
    packed = np.zeros((table.shape[1], -(-len(table) // 64) * 8), np.uint8)
    packed[:, : -(-len(table) // 8)] = np.packbits(table.T, axis=1, bitorder="little")
    return packed.view(np.uint64).T


def unpack_bits(words: np.ndarray, rows: int) -> np.ndarray:
    octets = np.ascontiguousarray(words.T).view(np.uint8)
    return np.unpackbits(octets, axis=1, count=rows, bitorder="little").T


def machine(
    listing: State,
    functions: Sequence[Function],
    columns: np.ndarray,
    constants: Sequence[float],
    fallback: float,
) -> State:
    """A machine for the code in `listing`, whose inputs are `columns` (see `as_columns`)."""
    inputs, blocks, height = columns.shape
    values = aligned(len(listing.slots) - inputs, height, np.float64)
    values[: len(constants)] = np.reshape(constants, (-1, 1))
    addresses = values.ctypes.data + 8 * height * (np.arange(len(listing.slots)) - inputs)
    return State(
        listing=listing,
        slots=registers(listing.code, addresses, height, fallback),
        loops=np.array([loop_address(function, height) for function in functions]),
        columns=columns.view(np.int64),
        values=values,
    )


@inline
def run_block(machine: State, block: int) -> None:
    """Run the listed code on one block of rows."""
    listing = machine.listing
    for slot, blocks in enumerate(machine.columns):
        machine.slots.addresses[slot] = address_of(blocks[block])
    for number in range(listing.written.count):
        at, slot = 1 + number * listing.stride, listing.terminals + number
        call_compiled(machine.loops[listing.code[at]], machine.slots, at, slot)


@inline
def output(machine: State, k: int, dtype: type) -> np.ndarray:
    """What output k gave for the last block."""
    return column(machine.slots, outputs_of(machine.listing, machine.listing.code)[k], dtype)


@helper
def keep_outputs(machine: State, block: int, results: np.ndarray) -> None:
    for k in range(len(results)):
        values, kept = output(machine, k, np.uint64), results[k, block]
        for row in range(len(values)):
            kept[row] = values[row]


@kernel
def run_all(machine: State, code: np.ndarray, results: np.ndarray) -> None:
    """Fill `results`, which is (outputs, blocks, height) of 64-bit words."""
    prune(machine.listing, code)
    for block in range(results.shape[1]):
        run_block(machine, block)
        keep_outputs(machine, block, results)
