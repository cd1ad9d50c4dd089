"""Scores a program on a table of fitness cases, doing no more work than the search needs."""

from functools import lru_cache

import numpy as np
from numba import types

from cgplib.engine import Kernel, State, inline, kernel, signed
from cgplib.engine.code import SCORE, prune, take_hint
from cgplib.engine.loops import GROUP
from cgplib.engine.machine import run_block
from cgplib.engine.random import scramble

# loss(block) -> (error, solved) over the blocks so far. It must never fall as blocks are added,
# so a loss that needs every row gives minus infinity until the last.
LOSS = types.Tuple((types.float64, types.boolean))(types.int64)
_REMEMBERED = np.dtype(
    [("key", "u8"), ("error", "f8"), ("solved", "?"), ("exact", "?")], align=True
)


def case_scorer(machine: State, loss: Kernel, shortcuts: bool) -> Kernel:
    few_rows = machine.columns[0].size <= 128
    cases = State(
        machine=machine,
        loss=loss,
        shortcuts=shortcuts,
        weights=_weights(len(machine.space.code)),
        memory=np.zeros(256 if few_rows else 4096, _REMEMBERED),
        # A hint saves time in pruning, but costs a few needless instructions on every row.
        hints=shortcuts and few_rows,
    )
    return Kernel(_score, cases, SCORE)


@lru_cache(maxsize=16)
def _weights(count: int) -> np.ndarray:
    return np.random.PCG64(0).random_raw(count)


@inline
def _key(code: np.ndarray, weights: np.ndarray) -> np.uint64:
    """64 bits that two different programs will not share, in any run that will ever be made."""
    key, length = np.uint64(0), signed(code[0])
    for at in range((length + GROUP - 1) // GROUP * GROUP):  # whole groups have no slow ending
        key += weights[at] * np.uint64(code[at] * (at < length))
    return scramble(key)


@kernel
def _score(cases: State, code: np.ndarray, bound: float) -> tuple[float, bool]:
    machine = cases.machine
    prune(machine.space, code)
    # Many offspring differ from a recent individual in inactive genes alone.
    key = _key(machine.space.code, cases.weights)
    known = cases.memory[key & np.uint64(len(cases.memory) - 1)]
    if cases.shortcuts and known.key == key and (known.exact or known.error > bound):
        return known.error, known.solved
    error, solved, exact = -np.inf, False, True
    for block in range(machine.columns.shape[1]):
        if cases.shortcuts and error > bound:  # it has lost already
            solved = exact = False
            break
        run_block(machine, block)
        error, solved = cases.loss(block)
    error = np.inf if np.isnan(error) else error
    known.key, known.error, known.solved, known.exact = key, error, solved, exact
    if cases.hints and error <= bound < np.inf:  # it will be the next parent
        take_hint(machine.space)
    return error, solved
