"""Turns a problem's loss into a SCORE kernel: find the active instructions, then run them."""

import numpy as np

from cgplib.accelerators import Shortcuts
from cgplib.accelerators.early_exit import LOSS, block_scorer
from cgplib.accelerators.hints import hinted
from cgplib.accelerators.incremental_decoding import as_listed
from cgplib.accelerators.score_memory import remembering
from cgplib.engine import Kernel, State, kernel
from cgplib.program.code import SCORE, prune

FEW_ROWS = 128


def row_scorer(machine: State, loss: kernel, state: State, shortcuts: Shortcuts) -> Kernel:
    """For a table of fitness cases. `loss(state, block)` is a LOSS kernel."""
    score = block_scorer(machine, Kernel(loss, state, LOSS), "early_exit" in shortcuts)
    few_rows = machine.columns[0].size <= FEW_ROWS
    if "score_memory" in shortcuts:
        score = remembering(machine.listing, score, 256 if few_rows else 4096)
    # These two save time in pruning, but cost a few needless instructions on every row.
    if few_rows and "incremental_decoding" in shortcuts:
        return as_listed(machine.listing, score)
    return (hinted if few_rows and "hints" in shortcuts else pruning)(machine.listing, score)


def pruning(listing: State, score: Kernel) -> Kernel:
    """Lists the active instructions, and passes them on to `score`."""
    return Kernel(_prune_and_score, State(listing=listing, score=score), SCORE)


@kernel
def _prune_and_score(state: State, code: np.ndarray, to_beat: float) -> tuple[float, bool]:
    prune(state.listing, code)
    return state.score(state.listing.code, to_beat)
