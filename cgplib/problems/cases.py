"""Scores a program on a table of fitness cases, doing no more work than the search needs."""

import numpy as np
from numba import types

from cgplib.engine import Kernel, State, inline, kernel
from cgplib.engine.code import SCORE, prune, take_hint
from cgplib.engine.machine import run_block
from cgplib.engine.random import scramble

# loss(block) -> (error, solved) over the blocks so far. It must never fall as blocks are added,
# so a loss that needs every row gives minus infinity until the last.
LOSS = types.Tuple((types.float64, types.boolean))(types.int64)
MEMORY = 1 << 12  # programs whose score is remembered
_REMEMBERED = np.dtype(
    [("key", "u8"), ("error", "f8"), ("solved", "?"), ("exact", "?")], align=True
)


def case_scorer(machine: State, loss: Kernel, shortcuts: bool) -> Kernel:
    cases = State(
        machine=machine,
        loss=loss,
        memory=np.zeros(MEMORY, _REMEMBERED),
        shortcuts=shortcuts,
        # A hint saves time in pruning, but costs a few needless instructions on every row.
        hints=shortcuts and machine.columns[0].size <= 128,
        hinted=np.zeros(1, np.uint64),
    )
    return Kernel(_score, cases, SCORE)


@inline
def _key(code: np.ndarray) -> np.uint64:
    """64 bits that two different programs will not share, in any run that will ever be made."""
    key = np.uint64(0)
    for at in range(np.int64(code[0])):
        key += scramble(np.uint64(at + 1 << 32 | code[at]))
    return key


@inline
def _recall_or_run(cases: State, key: np.uint64, bound: float) -> tuple[float, bool]:
    machine = cases.machine
    # Many offspring differ from a recent individual in inactive genes alone.
    known = cases.memory[key % np.uint64(MEMORY)]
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
    return error, solved


@kernel
def _score(cases: State, code: np.ndarray, bound: float) -> tuple[float, bool]:
    space = cases.machine.space
    prune(space, code)
    key = _key(space.code)
    error, solved = _recall_or_run(cases, key, bound)
    if cases.hints and error <= bound < np.inf and key != cases.hinted[0]:  # a new parent
        take_hint(space, code)
        cases.hinted[0] = _key(space.code)
    return error, solved
