"""Remembers the scores of recent programs: many offspring differ in inactive genes alone."""

from functools import lru_cache

import numpy as np

from cgplib.engine import Kernel, State, inline, kernel
from cgplib.engine.random import scramble
from cgplib.engine.spans import aligned
from cgplib.program.code import SCORE
from cgplib.program.loops import GROUP

_ENTRY = np.dtype([("key", "u8"), ("error", "f8"), ("solved", "?"), ("exact", "?")], align=True)


def remembering(listing: State, score: Kernel, entries: int) -> Kernel:
    """`score`, for the code of a listing. `entries` is a power of 2."""
    memory, weights = np.zeros(entries, _ENTRY), _weights(len(listing.code))
    return Kernel(_score, State(score=score, memory=memory, weights=weights), SCORE)


@lru_cache(maxsize=16)
def _weights(count: int) -> np.ndarray:
    (weights,) = aligned(1, count, np.uint64)
    weights[:] = np.random.PCG64(0).random_raw(count)
    return weights


@inline
def _key(code: np.ndarray, weights: np.ndarray) -> np.uint64:
    """64 bits that two different programs will not share, in any run that will ever be made."""
    key, length = np.uint64(0), code[0]
    for at in range((length + GROUP - 1) // GROUP * GROUP):  # whole groups have no slow ending
        key += weights[at] * np.uint64(code[at] * (at < length))
    return scramble(key)


@kernel
def _score(state: State, code: np.ndarray, to_beat: float) -> tuple[float, bool]:
    key = _key(code, state.weights)
    known = state.memory[key & np.uint64(len(state.memory) - 1)]
    if known.key != key or not (known.exact or known.error > to_beat):
        known.error, known.solved = state.score(code, to_beat)
        known.key, known.exact = key, known.error <= to_beat
    return known.error, known.solved
