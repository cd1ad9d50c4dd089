"""Runs code on many fitness cases at once: a block of rows at a time, an instruction at a time.

A value is 8 bytes: a real number, or 64 rows of a truth table. The machine only passes addresses
to a compiled loop for each function, so it serves both kinds, and users' own functions.
"""

from collections.abc import Sequence

import numpy as np

from cgplib.engine.code import prune
from cgplib.engine.compiling import State, address_of, helper, inline, kernel, signed
from cgplib.engine.instructions import call_compiled
from cgplib.engine.loops import GROUP, column, compile_loop, registers
from cgplib.functions import Function

BLOCK = 256  # rows: a few dozen columns of this height fit the CPU's fastest cache


def aligned(rows: int, width: int, dtype: type) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    spare: np.ndarray = np.zeros(rows * width + 64, dtype)
    start = -address_of(spare) % 64 // spare.itemsize
    return spare[start : start + rows * width].reshape(rows, width)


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
    space: State,
    functions: Sequence[Function],
    columns: np.ndarray,
    constants: Sequence[float],
    fallback: float,
) -> State:
    """A machine for code of the shape `space`, whose inputs are `columns` (see `as_columns`)."""
    inputs, blocks, height = columns.shape
    values = aligned(len(space.renamed) - inputs, height, np.float64)
    values[: len(constants)] = np.reshape(constants, (-1, 1))
    addresses = address_of(values) + (np.arange(len(space.renamed)) - inputs) * values.strides[0]
    slots = registers(space.code, addresses, height, fallback)
    return State(
        space=space,
        slots=slots,
        loops=np.array([compile_loop(function) for function in functions]),
        columns=columns.view(np.int64),
        values=values,
    )


@helper
def run_block(machine: State, block: int) -> None:
    """Run the code that was last pruned into the machine's space on one block of rows."""
    space, columns = machine.space, machine.columns
    first = signed(columns.ctypes.data) + block * columns.strides[1]
    for slot in range(len(columns)):
        machine.slots.addresses[slot] = first + slot * columns.strides[0]
    for node in range(signed(space.order[0])):
        at = 1 + node * space.stride
        call_compiled(machine.loops[space.code[at]], machine.slots, at, space.terminals + node)


@inline
def output(machine: State, k: int, dtype: type) -> np.ndarray:
    """What output k gave for the last block."""
    code = machine.space.code
    return column(machine.slots, code[code[0] - machine.space.outputs + k], dtype)


@helper
def keep_outputs(machine: State, block: int, results: np.ndarray) -> None:
    for k in range(len(results)):
        values, kept = output(machine, k, results.dtype), results[k, block]
        for row in range(len(values)):
            kept[row] = values[row]


@kernel
def run_all(machine: State, code: np.ndarray, results: np.ndarray) -> None:
    """Fill `results`, which is (outputs, blocks, height)."""
    prune(machine.space, code)
    for block in range(results.shape[1]):
        run_block(machine, block)
        keep_outputs(machine, block, results)
