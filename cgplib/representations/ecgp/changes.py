"""Tracks how a genotype differs from the one whose draft the decoder keeps (see flatten.py).

A genotype holds that one's fingerprint, and a bit for each of its instructions that a mutation has
outdated since. Instructions share the bits in turn, which at worst redrafts a few too many.
"""

import numpy as np

from cgplib.engine import State, inline, signed
from cgplib.engine.random import scramble
from cgplib.representations.ecgp.layout import ANCESTOR, OUTDATED

BITS, EVERYTHING = 64, -1
OUTPUTS_BIT = 1 << 62  # shared with an instruction, in a program that long


@inline
def _word(g: np.ndarray, at: int) -> int:
    return signed(g[at]) | signed(g[at + 1]) << 32


@inline
def _set_word(g: np.ndarray, at: int, word: int) -> None:
    g[at], g[at + 1] = word, word >> 32


@inline
def descends(ecgp: State, g: np.ndarray) -> bool:
    return _word(g, ANCESTOR) == ecgp.ancestor[0]


@inline
def outdated(ecgp: State, g: np.ndarray) -> int:
    return _word(g, OUTDATED) if descends(ecgp, g) else EVERYTHING


@inline
def outdate(ecgp: State, g: np.ndarray, instructions: int) -> None:
    """Whoever changes the gene at a position passes `ecgp.readers` of that position."""
    _set_word(g, OUTDATED, outdated(ecgp, g) | instructions)


@inline
def _fingerprint(numbers: np.ndarray, count: int, salt: np.uint64) -> np.uint64:
    total = salt
    for at in range(count):
        total += scramble(salt + np.uint64(at + 1 << 32 | numbers[at]))
    return total


@inline
def make_ancestor(ecgp: State, g: np.ndarray) -> None:
    """The fingerprint covers the draft's names too, which another run may number otherwise."""
    of_names = _fingerprint(ecgp.names, ecgp.kept[0], np.uint64(0))
    ecgp.ancestor[0] = _fingerprint(g, signed(g[0]), of_names)
    _set_word(g, ANCESTOR, ecgp.ancestor[0])
    _set_word(g, OUTDATED, 0)
