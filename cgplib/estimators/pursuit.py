"""Sparse regression: the few of many candidates whose weighted sum comes nearest to a target."""

import numpy as np


def pursue(
    candidates: np.ndarray, wanted: np.ndarray, odds: np.ndarray, known: np.ndarray, steps: int
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Choices of 1, 2, ... candidates, each as their positions and their weights.

    `known` has orthonormal rows, which come free. The candidate with the best gain times odds is
    added so many times, and then the least useful dropped again, since early picks are often wrong.
    """
    lengths = np.einsum("cr,cr->c", candidates, candidates)
    basis, chosen = known, []
    novel = lengths - ((candidates @ known.T) ** 2).sum(axis=1)
    left = wanted = wanted - known @ wanted @ known
    while len(chosen) < steps and left @ left > 1e-20 * (wanted @ wanted):
        gains = np.where(novel > 1e-11 * lengths, (candidates @ left) ** 2 / novel, 0)
        chosen.append(
            best := np.argmax(np.log(np.maximum(1 - gains / (left @ left), 1e-9)) * -odds)
        )
        new = candidates[best] - basis @ candidates[best] @ basis
        new -= basis @ new @ basis
        new /= np.sqrt(new @ new)
        basis, left = np.vstack([basis, new]), left - (new @ left) * new
        novel -= (candidates @ new) ** 2
    choices, positions = [], np.array(chosen)
    design = candidates[positions] @ basis[len(known) :].T
    target = basis[len(known) :] @ wanted
    while len(positions):
        Q, R = np.linalg.qr(design.T)
        inverse = np.linalg.inv(R)
        weights = inverse @ (target @ Q)
        choices.append((positions, weights))
        kept = np.arange(len(weights)) != np.argmin(weights**2 / (inverse**2).sum(axis=1))
        positions, design = positions[kept], design[kept]
    return choices[::-1]
