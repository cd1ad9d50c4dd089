"""Turns a problem's loss into a SCORE kernel: find the active instructions, then run them."""

from typing import Any

import numpy as np
from numba import types

from cgplib.accelerators import Shortcuts
from cgplib.accelerators.early_exit import LOSS, block_scorer
from cgplib.accelerators.hints import hinted
from cgplib.accelerators.incremental_decoding import as_listed
from cgplib.accelerators.score_memory import remembering
from cgplib.engine import Kernel, State, kernel
from cgplib.engine.spans import Span
from cgplib.program.code import SCORE, Genes, prune
from cgplib.program.machine import run_all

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


def by_case(machine: State, judge: kernel, cases: int, real: bool = False, **table: Any) -> Kernel:
    """A SCORE kernel that leaves each case's error in its state's `errors`, and returns none.

    `judge(state)` works them out from `table` and from `outputs`, which has a row for each output.
    """
    results = np.zeros((machine.listing.outputs, *machine.columns.shape[1:]), np.uint64)
    errors, outputs = np.zeros(cases), results.reshape(len(results), -1)
    state = State(
        results=results,
        run=Kernel(run_all, machine, types.none(Genes, Span(types.uint64, 3))),
        judge=Kernel(judge, State(errors=errors, outputs=outputs, **table), types.none()),
        errors=errors,
        real=real,
    )
    return Kernel(_score_cases, state, SCORE)


@kernel
def _score_cases(state: State, code: np.ndarray, to_beat: float) -> tuple[float, bool]:
    state.run(code, state.results)
    state.judge()
    return 0.0, np.False_  # type: ignore[return-value]


def pruning(listing: State, score: Kernel) -> Kernel:
    """Lists the active instructions, and passes them on to `score`."""
    return Kernel(_prune_and_score, State(listing=listing, score=score), SCORE)


@kernel
def _prune_and_score(state: State, code: np.ndarray, to_beat: float) -> tuple[float, bool]:
    prune(state.listing, code)
    return state.score(state.listing.code, to_beat)
