"""Statistics of a set of runs.

A `sample` is either the table that `repeat` returns, which stands for its evaluations, or plain
numbers. In a table, an unsolved run is capped: it would have needed more evaluations than it
shows. Each statistic says whether that matters to it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

Sample = Any
Limits = tuple[np.ndarray, np.ndarray]  # The least and the most of a statistic in each resample.
RESAMPLES = 10_000
PAPERS_RUNS, REPLICAS = 50, 4000  # The size of a published sample, and how many such we draw.
FEWEST_RUNS = 10  # Below this, no interval keeps its promise, so none is given.
LARGE = 200  # A sample of this many runs stands for its distribution.
NEVER = 1e300  # Stands for a capped run's true length; infinity would give NaN in differences.


class Estimate(float):
    """A number whose `bound` is "" if exact, "≥" or "≤" if caps leave only a limit, or "≈"."""

    bound: str

    def __new__(cls, value: float, bound: str = "") -> Estimate:
        if bound and not math.isnan(value):
            return Limit(float(value), bound)  # type: ignore[return-value]
        estimate = super().__new__(cls, value)
        estimate.bound = bound
        return estimate

    def __format__(self, spec: str) -> str:
        return self.bound + format(float(self), spec)

    def __repr__(self) -> str:
        return format(self)

    def over(self, other: Estimate) -> Estimate:
        """The ratio, with the bound that follows from the two."""
        bounds = {self.bound, {"≥": "≤", "≤": "≥"}.get(other.bound, other.bound)} - {""}
        if len(bounds) > 1 or other == 0:
            return Estimate(math.nan, "≈")
        return Estimate(self / other, "".join(bounds))


@Real.register
class Limit(NDArrayOperatorsMixin):
    """An Estimate that has a bound. It works as a float, but pandas would strip a real one bare."""

    def __init__(self, value: float, bound: str) -> None:
        self.value, self.bound = value, bound

    __format__, __repr__, over = Estimate.__format__, Estimate.__repr__, Estimate.over

    def __float__(self) -> float:
        return self.value

    def __int__(self) -> int:
        return int(self.value)

    def __bool__(self) -> bool:
        return bool(self.value)

    def __hash__(self) -> int:
        return hash(self.value)

    def __round__(self, digits: int | None = None) -> Limit | int:
        return round(self.value) if digits is None else Limit(round(self.value, digits), self.bound)

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return np.array(self.value, dtype)

    def __array_ufunc__(self, ufunc: Any, method: Any, *inputs: Any, **options: Any) -> Any:
        """Every operator comes here."""
        plain = (each.value if isinstance(each, Limit) else each for each in inputs)
        return getattr(ufunc, method)(*plain, **options)


def values(sample: Sample, capped_as: float | None = None) -> np.ndarray:
    """A sample's numbers, with those of capped runs replaced if `capped_as` is given."""
    is_table = hasattr(sample, "columns")
    numbers = np.array(sample["evaluations"] if is_table else sample, dtype=float)
    if numbers.ndim != 1 or not numbers.size or np.isnan(numbers).any():
        raise ValueError("a sample must be a table of runs or a list of numbers, none of them NaN")
    if is_table and capped_as is not None:
        numbers[~np.asarray(sample["solved"], dtype=bool)] = capped_as
    return numbers


def capped(sample: Sample) -> int:
    """How many runs ended unsolved."""
    return int((values(sample, NEVER) == NEVER).sum())


def _lower_bound(statistic: Callable[[np.ndarray], Any], sample: Sample) -> Estimate:
    """A statistic that can only grow as capped runs go on: exact if it would not."""
    now, at_worst = statistic(values(sample)), statistic(values(sample, NEVER))
    return Estimate(now, "" if now == at_worst else "≥")


def median(sample: Sample) -> Estimate:
    return _lower_bound(np.median, sample)


def mad(sample: Sample) -> Estimate:
    """The median absolute deviation from the median, unscaled. NaN if the median is capped."""
    centre = median(sample)
    if centre.bound:
        return Estimate(math.nan, "≈")
    return _lower_bound(lambda numbers: np.median(np.abs(numbers - centre)), sample)


def iqr(sample: Sample) -> Estimate:
    """The interquartile range. NaN if even the lower quartile is capped."""
    if _lower_bound(lambda numbers: np.percentile(numbers, 25), sample).bound:
        return Estimate(math.nan, "≈")
    return _lower_bound(iqrs, sample)


def medians(rows: np.ndarray) -> np.ndarray:
    ordered, last = np.sort(rows), np.shape(rows)[-1] - 1  # several times quicker than np.median
    return (ordered[..., last // 2] + ordered[..., -(last // 2) - 1]) / 2


def mads(rows: np.ndarray) -> np.ndarray:
    return medians(np.abs(rows - medians(rows)[..., None]))


def iqrs(rows: np.ndarray) -> np.ndarray:
    return np.diff(_quartiles(rows))[..., 0]


def _quartiles(rows: np.ndarray) -> np.ndarray:
    return np.percentile(rows, [25, 75], axis=-1).T


def runs_needed(success: Any, z: float = 0.99) -> np.ndarray:
    """Koza's R: the runs needed for one to succeed with probability z, at least 1."""
    with np.errstate(divide="ignore"):
        exact = math.log1p(-z) / np.log1p(-np.asarray(success, dtype=float))
    return np.maximum(1, np.ceil(exact.round(9)))  # Rounding keeps 2.0000000000000004 at 2.


def efforts(rows: np.ndarray, z: float = 0.99) -> np.ndarray:
    """The least R × evaluations over all moments at which a run could be cut off."""
    count = rows.shape[-1]
    return (runs_needed(np.arange(1, count + 1) / count, z) * np.sort(rows)).min(axis=-1)


def effort(sample: Sample, z: float = 0.99) -> Estimate:
    """Koza's computational effort. Under (1+4) this is R·(4i + 1) at the best generation i."""
    if not 0 < z < 1:
        raise ValueError(f"z is a probability between 0 and 1, not {z}")
    least, most = (float(efforts(values(sample, cap), z)) for cap in (None, math.inf))
    if math.isinf(most):
        return Estimate(least, "≥")
    return Estimate(most, "" if least == most else "≤")


class RankTest(NamedTuple):
    u: Estimate  # The pairs in which the first sample is larger, ties counting half.
    p: float  # Two-sided.
    a12: float  # Vargha and Delaney's effect size: U as a share of all pairs; 0.5 is no effect.


def up_to_lowest_cap(first: Sample, second: Sample) -> list[np.ndarray]:
    """Both samples as plain numbers, with NEVER for each run that outlasts the lowest cap."""
    used = np.concatenate([values(first), values(second)])
    needed = np.concatenate([values(first, NEVER), values(second, NEVER)])
    needed[needed > used[needed == NEVER].min(initial=math.inf)] = NEVER
    return np.split(needed, [len(values(first))])


def mann_whitney(first: Sample, second: Sample) -> RankTest:
    """Runs that outlast the lowest cap tie, since nobody knows which would have ended first.

    U is approximate if both samples have such runs.
    """
    from scipy.stats import mannwhitneyu

    a, b = up_to_lowest_cap(first, second)
    u, p = mannwhitneyu(a, b) if len({*a, *b}) > 1 else (a.size * b.size / 2, 1)
    bound = "≈" if NEVER in a and NEVER in b else ""
    return RankTest(Estimate(u, bound), float(p), float(u) / a.size / b.size)


def holm(p_values: Sequence[float]) -> np.ndarray:
    """Holm's adjusted p-values, in the order given."""
    p = np.asarray(p_values, dtype=float)
    order = np.argsort(p)
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(p.size, 0, -1))
    return np.minimum(adjusted, 1)


def bootstrap(
    sample: Sample,
    statistic: Callable[[np.ndarray], np.ndarray] = medians,
    *,
    size: int | None = None,
    stream: int = 0,
) -> np.ndarray:
    """`medians`, `iqrs` or `efforts` of 10,000 resamples. Independent samples need two streams."""
    numbers = values(sample, math.inf if statistic is efforts else None)
    random = np.random.default_rng(stream)
    shape = (RESAMPLES // 20, size or numbers.size)  # In 20 parts, to bound the memory.
    return np.concatenate([statistic(random.choice(numbers, shape)) for _ in range(20)])


def bootstrap_limits(
    sample: Sample, statistic: Callable[[np.ndarray], np.ndarray] = medians, *, stream: int = 0
) -> Limits:
    """The least and the most that each resample's statistic can be, however capped runs end."""
    random, runs = np.random.default_rng(stream), len(values(sample))
    shape = (RESAMPLES // 20, runs)
    parts = [limits(sample, statistic, random.integers(runs, size=shape)) for _ in range(20)]
    least, most = np.concatenate(parts, axis=1)
    return least, most


def median_limits(least: np.ndarray, most: np.ndarray) -> Limits:
    """An interval that holds the true median at least 19 times in 20, whatever the distribution.

    It runs between two of the runs, which lie along the last axis and have these limits.
    """
    from scipy.stats import binom

    runs = least.shape[-1]
    if runs < FEWEST_RUNS:
        return (np.full(least.shape[:-1], math.nan),) * 2
    place = int(binom.ppf(0.025, runs, 0.5))
    return np.sort(least)[..., place - 1], np.sort(most)[..., -place]


def interval(draws: np.ndarray, level: float = 0.95) -> tuple[float, float]:
    """The central share of bootstrap draws."""
    low, high = np.quantile(draws, [(1 - level) / 2, (1 + level) / 2], method="inverted_cdf")
    return float(low), float(high)


def picks_of_50(runs: int, stream: int = 0, size: int = PAPERS_RUNS) -> np.ndarray:
    """For each of many imagined papers, which of our runs it got.

    A small sample could well have come out otherwise, so it is first drawn anew for each.
    """
    random = np.random.default_rng(stream)
    picks = random.integers(runs, size=(REPLICAS, size))
    if runs >= LARGE:
        return picks
    return np.take_along_axis(random.integers(runs, size=(REPLICAS, runs)), picks, axis=1)


def limits(sample: Sample, statistic: Callable[[np.ndarray], np.ndarray], picks: Any) -> Limits:
    """The least and the most that a statistic is for each row of picks, however capped runs end."""
    least = statistic(early := values(sample)[picks])
    if not capped(sample):
        return least, least
    most = statistic(late := values(sample, NEVER)[picks])
    if statistic is iqrs:
        (first, third), (late_first, late_third) = _quartiles(early).T, _quartiles(late).T
        least, most = np.maximum(third - late_first, 0), late_third - first
    elif statistic is mads:  # It may be anything once the median is capped.
        hidden = medians(early) != medians(late)
        least, most = np.where(hidden, 0, least), np.where(hidden, NEVER, most)
    return least, np.where(most > NEVER / 1e6, math.inf, most)


class Place(NamedTuple):
    percentile: float  # Ties count half.
    verdict: str  # "agrees", "differs", or "capped" if caps hide which.


def place(published: float, draws: Limits, rounding: float = 0) -> Place:
    """Where a published number lies among imagined papers'. It agrees within their central 95%."""
    below = [np.mean(each < published - rounding) for each in draws]
    up_to = [np.mean(each <= published + rounding) for each in draws]
    surely = max(below) <= 0.975 and min(up_to) >= 0.025
    perhaps = min(below) <= 0.975 and max(up_to) >= 0.025
    verdict = "agrees" if surely else "capped" if perhaps else "differs"
    return Place(100 * float(np.mean([below, up_to])), verdict)


def agreement(sample: Sample, published: float, published_runs: int = PAPERS_RUNS) -> str:
    """Whether a published median "agrees" with these runs, as `place` has it."""
    if median(sample).bound:
        return "capped"
    if len(values(sample)) < FEWEST_RUNS:
        return "untested"
    picks = picks_of_50(len(values(sample)), size=published_runs)
    return place(published, limits(sample, medians, picks)).verdict
