"""Merge sort for kernels: it orders positions by their keys, and keeps ties in order."""

import numpy as np

from cgplib.engine.compiling import helper, inline
from cgplib.engine.instructions import move, pick

FEW = 64


@inline
def merge(keys: np.ndarray, first: np.ndarray, second: np.ndarray, merged: np.ndarray) -> None:
    """Two sorted lists of positions as one. In a tie, the first list's comes first."""
    i = j = 0
    while i < len(first) and j < len(second):
        from_first = keys[first[i]] <= keys[second[j]]
        merged[i + j] = pick(from_first, first[i], second[j])
        i, j = i + from_first, j + 1 - from_first
    for k, position in enumerate(first[i:]):
        merged[i + j + k] = position
    for k, position in enumerate(second[j:]):
        merged[i + j + k] = position


@helper
def argsort(keys: np.ndarray, positions: np.ndarray, spare: np.ndarray) -> None:
    count, width, source, target = len(keys), FEW, positions, spare
    for start in range(0, count, FEW):
        _place_by_counting(keys[start : min(start + FEW, count)], positions[start:], start)
    while width < count:
        for start in range(0, count, 2 * width):
            middle, stop = min(start + width, count), min(start + 2 * width, count)
            merge(keys, source[start:middle], source[middle:stop], target[start:])
        width, source, target = 2 * width, target, source
    move(source, positions, count)


@inline
def _place_by_counting(keys: np.ndarray, positions: np.ndarray, first: int) -> None:
    """Each goes after all that come before it. That is more work, but has no branch to guess."""
    for k, key in enumerate(keys):
        before = 0
        for other in range(len(keys)):
            before += (keys[other] < key) | (keys[other] == key) & (other < k)
        positions[before] = first + k
