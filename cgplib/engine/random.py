"""Random numbers for kernels: SplitMix64, whose whole state is one integer that a run can save."""

import numpy as np

from cgplib.engine.compiling import inline

_STEP = np.uint64(0x9E3779B97F4A7C15)


def generator(state: int) -> np.ndarray:
    return np.array([state], np.uint64)


def seeded(seed: int | None) -> np.ndarray:
    """A generator whose stream is unrelated to those of neighbouring seeds."""
    return np.random.SeedSequence(seed).generate_state(1, np.uint64)


@inline
def scramble(x: np.uint64) -> np.uint64:
    x = (x ^ x >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ x >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return x ^ x >> np.uint64(31)


@inline
def random_bits(rng: np.ndarray) -> np.uint64:
    rng[0] += _STEP
    return scramble(rng[0])


@inline
def two_draws(rng: np.ndarray) -> tuple[np.int64, np.int64]:
    """Two independent 32-bit draws: the halves of the stream's next number."""
    bits = random_bits(rng)
    return np.int64(bits >> np.uint64(32)), np.int64(np.uint32(bits))


@inline
def scale(draw: int, n: int) -> int:
    """Turn a draw into one of 0 to n - 1, by multiplying, since dividing is slow."""
    return draw * n >> 32 & 0xFFFFFFFF


@inline
def below(rng: np.ndarray, n: int) -> int:
    return scale(two_draws(rng)[0], n)


@inline
def places_without(
    rng: np.ndarray, numbers: np.ndarray, unwanted: int, count: int, found: np.ndarray
) -> np.ndarray:
    """So many random places that hold another number, in `found`, which needs one to spare."""
    kept = 0
    while kept < count:
        for draw in two_draws(rng):  # each is written, so that there is no branch to guess
            found[kept] = place = scale(draw, len(numbers))
            kept += numbers[place] != unwanted
    return found[:count]


@inline
def uniform(rng: np.ndarray) -> float:
    """A number between 0 and 1, never either end."""
    return (two_draws(rng)[0] + 0.5) * 2.0**-32


def odds(probability: float) -> int:
    return round(probability * 2**32)


@inline
def chance(rng: np.ndarray, odds: int) -> bool:
    return two_draws(rng)[0] < odds


@inline
def chances(rng: np.ndarray, first: int, second: int) -> tuple[bool, bool]:
    a, b = two_draws(rng)
    return a < first, b < second
