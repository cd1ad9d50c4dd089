"""Random numbers for kernels: SplitMix64, whose whole state is one integer that a run can save."""

import numpy as np

from cgplib.engine.compiling import inline, signed

_STEP = np.uint64(0x9E3779B97F4A7C15)
_PER_STEP = np.uint64(pow(int(_STEP), -1, 2**64))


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
def reserve(rng: np.ndarray, count: int) -> np.uint64:
    """Set aside `count` steps of the stream for `draws_at`: a loop then need not wait on each."""
    start = rng[0]
    rng[0] = start + np.uint64(count) * _STEP
    return start


@inline
def steps_between(earlier: np.uint64, later: np.uint64) -> int:
    """How far the stream has moved from one `reserve` to another."""
    return signed((later - earlier) * _PER_STEP)


@inline
def draws_at(start: np.uint64, step: int) -> tuple[np.uint32, np.uint32]:
    """Two independent 32-bit draws for the price of one."""
    bits = scramble(start + np.uint64(step + 1) * _STEP)
    return np.uint32(bits >> np.uint64(32)), np.uint32(bits)


@inline
def fill_draws(rng: np.ndarray, draws: np.ndarray, count: int) -> None:
    """At least so many 32-bit draws: the CPU makes eight at a time."""
    count = (count + 7) // 8 * 8
    start = reserve(rng, count)
    for step in range(count):
        draws[step] = draws_at(start, step)[0]


@inline
def two_draws(rng: np.ndarray) -> tuple[np.uint32, np.uint32]:
    return draws_at(reserve(rng, 1), 0)


@inline
def scale(draw: np.uint32, n: int) -> np.int64:
    """Turn a draw into one of 0 to n - 1, by multiplying, since dividing is slow."""
    return signed(np.uint64(draw) * np.uint64(n) >> np.uint64(32))


@inline
def below(rng: np.ndarray, n: int) -> int:
    return scale(two_draws(rng)[0], n)


@inline
def uniform(rng: np.ndarray) -> float:
    """A number between 0 and 1, never either end."""
    return (two_draws(rng)[0] + 0.5) * 2.0**-32
