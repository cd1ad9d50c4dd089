"""Scores a block of rows at a time, and stops once the error has passed the one to beat."""

import numpy as np
from numba import types

from cgplib.engine import Kernel, State, kernel
from cgplib.program.code import SCORE
from cgplib.program.machine import run_block

# loss(block) -> (error, solved) over the blocks so far. It must never fall as blocks are added,
# so a loss that needs every row gives minus infinity until the last.
LOSS = types.Tuple((types.float64, types.boolean))(types.int64)


def block_scorer(machine: State, loss: Kernel, early_exit: bool) -> Kernel:
    """For the code in the machine's listing."""
    return Kernel(_score, State(machine=machine, loss=loss, early_exit=early_exit), SCORE)


@kernel
def _score(state: State, code: np.ndarray, to_beat: float) -> tuple[float, bool]:
    error, solved = -np.inf, False
    for block, _ in enumerate(state.machine.columns[0]):
        if state.early_exit and error > to_beat:
            return error, False
        run_block(state.machine, block)
        error, solved = state.loss(block)
    return error if error == error else np.inf, solved
