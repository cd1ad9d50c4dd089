"""Judging a random function by how often it does each thing."""

import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import ArrayLike

# A student's own generator cannot be seeded from here. So a count is refused only if luck would
# give it less than once in e²⁸, or 10¹², times.
SURPRISE = 28


@contextmanager
def seeded() -> Iterator[None]:
    """The same verdict each time, and the lesson's own random numbers go on undisturbed."""
    python, numpy = random.getstate(), np.random.get_state()
    random.seed(0)
    np.random.seed(0)
    try:
        yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)


def surprise(seen: ArrayLike, fewest: ArrayLike, most: ArrayLike) -> np.ndarray:
    """Chernoff's bound: if `fewest` to `most` are due, such a count has a chance below e⁻ˢ."""
    from scipy.special import kl_div

    return kl_div(seen, np.clip(seen, fewest, most))
