"""For each function, a compiled loop that applies it down a block of rows."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
from numba import types

from cgplib.engine import Kernel, State, inline, kernel
from cgplib.engine.elementary import MODERATE, moderate_sine, sine
from cgplib.engine.instructions import gather, row_of
from cgplib.engine.spans import view
from cgplib.engine.users_code import is_plain
from cgplib.functions import ONE, ZERO, Function

GROUP = 32  # rows; loops over whole groups need no slow ending for leftovers
LOOP = types.none(types.int64, types.int64)  # loop(position of the instruction, slot to fill)


def registers(code: np.ndarray, addresses: np.ndarray, height: int, fallback: float) -> State:
    return State(
        code=code,
        addresses=addresses,  # where each slot's column is
        groups=height // GROUP,
        fallback=float(fallback),  # stands in for a result that is not finite
    )


@inline
def column(slots: State, slot: int, dtype: Any) -> np.ndarray:
    return view(slots.addresses[slot], dtype, slots.groups * GROUP)


def loop_address(function: Function, height: int) -> int:
    """The loop for blocks of so many rows."""
    meaning = function.meaning if function.built_in else function.compiled()
    # With its length built in, a loop has no branches, so the CPU guesses the next call better.
    # Not for gates: LLVM would unroll a loop so simple, and then leave it without vectors.
    return _compile(function, meaning, height == GROUP and function.kind == "real")


@cache
def _compile(function: Function, meaning: Callable, one_group: bool) -> int:
    if not function.built_in:
        loop = kernel(_loop(function, _protected(meaning, function), one_group), None)
    elif function.name in ("sin", "cos"):
        loop = kernel(_sine_loop(int(function.name == "cos")), function.name)
    elif function in (ZERO, ONE):
        loop = _zero if function == ZERO else _one
    else:
        loop = kernel(_loop(function, inline(meaning), one_group), f"{function.name} {one_group}")
    example = registers(np.zeros(1, np.uint32), np.zeros(1, np.int64), 0, 1.0)
    _KEPT.append(Kernel(loop, example, LOOP))
    return _KEPT[-1].entry


_KEPT: list[Kernel] = []  # machines hold only their addresses


@kernel
def _zero(slots: State, at: int, slot: int) -> None:
    out = column(slots, slot, np.int64)
    for row in range(len(out)):
        out[row] = 0


@kernel
def _one(slots: State, at: int, slot: int) -> None:
    out = column(slots, slot, np.float64)
    for row in range(len(out)):
        out[row] = 1.0


def _protected(meaning: Callable, function: Function) -> Callable:
    def nan_if_it_raises(*values: float) -> float:
        try:
            return meaning(*values)
        except Exception:
            return np.nan

    protect = function.kind == "real" and not is_plain(function.meaning)  # that protects itself
    return numba.njit(nan_if_it_raises, forceinline=True) if protect else meaning


def _loop(function: Function, meaning: Callable, one_group: bool) -> Callable:
    arity, real = function.arity, function.kind == "real"
    dtype = np.float64 if real else np.uint64

    def loop(slots: State, at: int, slot: int) -> None:
        out, fallback = column(slots, slot, dtype), slots.fallback
        operands = gather(slots.addresses, slots.code[at + 1 :], arity)
        for row in range(GROUP if one_group else len(out)):
            result = meaning(*row_of(operands, row, dtype))
            out[row] = fallback if real and not abs(result) < np.inf else result

    return loop


def _sine_loop(quarter_turns: int) -> Callable:
    """Huge angles are rare, and cannot be worked out a vector at a time."""

    def loop(slots: State, at: int, slot: int) -> None:
        out, x = column(slots, slot, np.float64), column(slots, slots.code[at + 1], np.float64)
        huge = 0
        for row in range(len(out)):
            out[row] = moderate_sine(x[row], quarter_turns)
            huge += abs(x[row]) >= MODERATE
        for row in range(len(out) if huge else 0):
            if abs(x[row]) >= MODERATE:
                out[row] = sine(x[row], quarter_turns)

    return loop
