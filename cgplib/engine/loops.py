"""For each function, a compiled loop that applies it down a block of rows."""

import ctypes
import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
from numba import carray, types
from numba.cpython.unsafe.tuple import tuple_setitem

from cgplib.engine.compiling import Kernel, State, inline, kernel, signed
from cgplib.engine.instructions import call_c, pointer_to
from cgplib.engine.sine import sine_or_nan
from cgplib.functions import FUNCTIONS, ZERO, Function

GROUP = 32  # rows; loops over whole groups need no slow ending for leftovers
LOOP = types.none(types.int64, types.int64)  # loop(position of the instruction, slot to fill)


def registers(code: np.ndarray, addresses: np.ndarray, height: int, fallback: float) -> State:
    return State(
        code=code,
        addresses=addresses,  # where each slot's column is
        groups=height // GROUP,
        fallback=float(fallback),  # stands in for a result that is not finite
        rows=np.empty(height, np.uint32),
        numpy_loops=_NUMPY_LOOPS,
        numpy_call=np.array([0, 0, 0, height, 8, 8, 8]),  # three columns, their height and steps
    )


@cache
def compile_loop(function: Function) -> int:
    """The address of the function's loop."""
    example = registers(np.zeros(1, np.uint32), np.zeros(1, np.int64), 0, 1.0)
    return Kernel(_loop(function), example, LOOP).entry


@inline
def _array_at(address: int, length: int, dtype: Any) -> np.ndarray:
    return carray(pointer_to(address), length, dtype)


@inline
def column(slots: State, slot: int, dtype: Any) -> np.ndarray:
    return _array_at(slots.addresses[slot], slots.groups * GROUP, dtype)


def _loop(function: Function) -> Any:
    if function == ZERO:
        return _zero
    if function != FUNCTIONS.get(function.name):
        return _plain_loop(function, numba.njit(function.meaning, error_model="numpy"), False)
    if function.name in ("sin", "cos"):
        return _sine_loop(function.name)
    if function.name in _NUMPY_NAMES:
        return _numpy_loop(function)
    return _plain_loop(function, inline(function.meaning), True)


@kernel
def _zero(slots: State, at: int, slot: int) -> None:
    out = column(slots, slot, np.int64)
    for row in range(len(out)):
        out[row] = 0


def _plain_loop(function: Function, meaning: Callable, cached: bool) -> Any:
    arity, real = function.arity, function.kind == "real"
    dtype = np.float64 if real else np.uint64
    no_addresses, no_values = (0,) * arity, (dtype(0),) * arity

    def loop(slots: State, at: int, slot: int) -> None:
        out, fallback, operands = column(slots, slot, dtype), slots.fallback, no_addresses
        for k in range(arity):
            operands = tuple_setitem(operands, k, slots.addresses[slots.code[at + 1 + k]])
        for row in range(len(out)):
            values = no_values
            for k in range(arity):
                value = _array_at(operands[k], len(out), dtype)[row]
                values = tuple_setitem(values, k, value)
            result = meaning(*values)
            out[row] = fallback if real and not abs(result) < np.inf else result

    return kernel(loop, function.name if cached else "own", cache=cached, _nrt=not cached)


# numba's exp, log and power handle one number at a time. NumPy's own loops handle eight,
# and give exactly the numbers that an exported NumPy function will.


class _Ufunc(ctypes.Structure):
    """The start of PyUFuncObject, from NumPy's C API."""

    _fields_ = (
        ("head", ctypes.c_byte * object.__basicsize__),
        ("counts", ctypes.c_int * 4),
        ("functions", ctypes.POINTER(ctypes.c_ssize_t)),
        ("data", ctypes.POINTER(ctypes.c_ssize_t)),
    )


def _numpy_entry(ufunc: np.ufunc) -> tuple[int, int]:
    index, fields = ufunc.types.index("d" * ufunc.nin + "->d"), _Ufunc.from_address(id(ufunc))
    return fields.functions[index], fields.data[index]


_NUMPY_NAMES = ("exp", "log", "power")
_NUMPY_LOOPS = np.array([_numpy_entry(getattr(np, name)) for name in _NUMPY_NAMES])


def _numpy_loop(function: Function) -> Any:
    which, arity = _NUMPY_NAMES.index(function.name), function.arity
    absolute = function.name != "exp"

    def loop(slots: State, at: int, slot: int) -> None:
        out, first = column(slots, slot, np.float64), column(slots, slots.code[at + 1], np.float64)
        for row in range(len(out)):
            out[row] = abs(first[row]) if absolute else first[row]
        call = slots.numpy_call
        call[1] = slots.addresses[slots.code[at + 2]]
        call[0] = call[arity] = slots.addresses[slot]
        start, (entry, data) = signed(call.ctypes.data), slots.numpy_loops[which]
        call_c(entry, start, start + 3 * 8, start + 4 * 8, data)
        fallback = slots.fallback
        for row in range(len(out)):
            out[row] = out[row] if abs(out[row]) < np.inf else fallback

    return kernel(loop, function.name)


def _sine_loop(name: str) -> Any:
    quarter_turns = int(name == "cos")

    def loop(slots: State, at: int, slot: int) -> None:
        out, x = column(slots, slot, np.float64), column(slots, slots.code[at + 1], np.float64)
        for row in range(len(out)):
            out[row] = sine_or_nan(x[row], quarter_turns)
        unsettled = 0
        for row in range(len(out)):
            slots.rows[unsettled] = row
            unsettled += np.isnan(out[row])
        for row in slots.rows[:unsettled]:
            out[row] = math.cos(x[row]) if quarter_turns else math.sin(x[row])

    return kernel(loop, name)
