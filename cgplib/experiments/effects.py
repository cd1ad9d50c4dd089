"""Effects, each within its 95% interval: how far two methods differ, and how surely.

Samples are those of `statistics`. A ratio is held as its logarithm, so that effects add.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from cgplib import checks
from cgplib.experiments import statistics as stats
from cgplib.experiments.statistics import FEWEST_RUNS, PAPERS_RUNS, Sample

ALPHA = 0.05
Z = NormalDist().inv_cdf(1 - ALPHA / 2)
FAR = 32.0  # No ratio of evaluations has a logarithm beyond this.


@dataclass(frozen=True)
class Effect:
    estimate: float  # NaN if capped runs hide it.
    low: float = -math.inf
    high: float = math.inf
    runs: int = 0  # In the smallest sample behind it.

    @classmethod
    def exactly(cls, value: float) -> Effect:
        return cls(value, value, value)

    def __sub__(self, other: Effect) -> Effect:
        return weighted([(1, self), (-1, other)])

    def __abs__(self) -> Effect:
        nearest = max(self.low, -self.high, 0)
        return Effect(abs(self.estimate), nearest, max(-self.low, self.high), self.runs)

    def among(self, count: int) -> Effect:
        """Widened so that `count` intervals all hold 19 times in 20 (Bonferroni)."""
        if not math.isfinite(self.estimate):
            return self
        below, above = np.multiply(self.reach, NormalDist().inv_cdf(1 - ALPHA / 2 / count) / Z)
        return Effect(self.estimate, self.estimate - below, self.estimate + above, self.runs)

    @property
    def reach(self) -> tuple[float, float]:
        """How far the interval goes below the estimate, and above it."""
        if not math.isfinite(self.estimate):
            return math.inf, math.inf
        return self.estimate - self.low, self.high - self.estimate


def weighted(terms: Iterable[tuple[float, Effect]]) -> Effect:
    """A weighted sum of effects from separate runs. Their errors add as squares, on each side."""
    terms = [(weight, effect) for weight, effect in terms if weight]
    total = sum(weight * effect.estimate for weight, effect in terms)
    runs = min((effect.runs for _, effect in terms if effect.runs), default=0)
    if not math.isfinite(total):
        return Effect(math.nan, runs=runs)
    reaches = [np.multiply(abs(w), effect.reach[:: 1 if w > 0 else -1]) for w, effect in terms]
    below, above = (math.hypot(*side) for side in zip(*reaches, strict=True))
    return Effect(total, total - below, total + above, runs)


def pooled(effects: Iterable[Effect]) -> Effect:
    effects = list(effects)
    return weighted((1 / len(effects), effect) for effect in effects)


def trend(points: Mapping[Any, Effect]) -> Effect:
    """How much a straight line through `{x: effect}` changes from the least x to the most."""
    if len(points) < 2:
        raise ValueError(f"a trend needs at least two points, not {len(points)}")
    x = np.array(list(points), float)
    slope = (x - x.mean()) / ((x - x.mean()) ** 2).sum()  # A slope is a weighted sum.
    return weighted(zip((slope * np.ptp(x)).tolist(), points.values(), strict=True))


def mean(sample: Sample) -> Effect:
    """Student's interval, for plain numbers."""
    numbers = stats.values(sample)
    centre, runs = math.fsum(numbers) / len(numbers), len(numbers)
    if runs < FEWEST_RUNS:
        return Effect(centre, runs=runs)
    reach = _student(runs - 1) * float(numbers.std(ddof=1)) / math.sqrt(runs)
    return Effect(centre, centre - reach, centre + reach, runs)


def ratio(first: Sample, second: Sample) -> Effect:
    """How many times as long the first's runs take, as a logarithm. Capped runs are censored.

    The interval holds each factor by which the first's runs can be divided without Gehan's test
    telling them from the second's. So it excludes 1 just when that test finds a difference.
    """
    (a, a_solved), (b, b_solved) = map(_in_order, (first, second))
    a, b, runs = np.log(a), np.log(b), min(len(a), len(b))

    def crossing(level: float) -> tuple[float, float]:
        """Where the test's z falls to a level, approached from below and from above."""

        def z(shift: float) -> float:
            lead, error, _ = _gehan(a - shift, a_solved, b, b_solved)
            return lead / error if error else 0

        return _last(lambda x: z(x) > level), -_last(lambda x: z(-x) < level)

    estimate = sum(crossing(0)) / 2
    estimate = estimate if math.isfinite(estimate) else math.nan
    if runs < FEWEST_RUNS:
        return Effect(estimate, runs=runs)
    return Effect(estimate, crossing(Z)[0], crossing(-Z)[1], runs)


def superiority(first: Sample, second: Sample) -> Effect:
    """The chance that a run of the first exceeds one of the second, however capped runs end."""
    a, b = map(_in_order, (first, second))
    lead, error, unknown = _gehan(*a, *b)
    centre, runs = (1 + lead) / 2, min(len(a[0]), len(b[0]))
    reach = (Z * error + unknown) / 2 if runs >= FEWEST_RUNS else math.inf
    return Effect(centre, centre - reach, centre + reach, runs)


def typical(sample: Sample, statistic: Callable, *, minimum: bool = False) -> Effect:
    """The mean logarithm of a statistic over groups of 50 runs: what a paper would typically print.

    An effort is a `minimum`, so it depends on the number of runs, and its own bootstrap misleads.
    This mean has neither fault. Its error follows from how the groups differ (the delete-d
    jackknife), so with fewer than 100 runs a group holds half of them.
    """
    runs = len(stats.values(sample))
    size = max(1, min(PAPERS_RUNS, runs // 2))
    dealt = np.tile(np.arange(runs), (math.ceil(stats.REPLICAS / (runs // size)), 1))
    groups = np.random.default_rng(0).permuted(dealt, axis=1)[:, : runs - runs % size]
    with np.errstate(all="ignore"):
        least, most = np.log(stats.limits(sample, statistic, groups.reshape(-1, size)))
        centre, spread = float(least.mean()), float(least.std())
    if not math.isfinite(centre) or runs < FEWEST_RUNS:
        return Effect(centre if math.isfinite(centre) else math.nan, runs=runs)
    # The spread is itself uncertain, about as much as if it came from a fifth of the runs.
    reach = _student(runs // 5) * spread * math.sqrt(size / (runs - size) + 1 / len(least))
    if minimum:  # It rests on rare, lucky runs, which a sample may lack. Simulation set the factor.
        reach *= 1 + 1.75 * math.sqrt(size / runs)
    return Effect(centre, centre - reach, float(most.mean()) + reach, runs)


def chance_to_show(superior: Effect) -> Effect:
    """How often a rank test on 50 runs each would find a difference, given the `superiority`."""
    runs = PAPERS_RUNS
    error = math.sqrt((2 * runs + 1) / 12) / runs
    gap = abs(superior - Effect.exactly(0.5))

    def power(size: float) -> float:
        return NormalDist().cdf(size / error - Z) + NormalDist().cdf(-size / error - Z)

    low, high = (power(gap.low), power(gap.high)) if gap.high < math.inf else (-math.inf, math.inf)
    return Effect(power(gap.estimate), low, high, superior.runs)


def runs_to_show(chance: float, power: float = 0.8, tests: int = 1, untied: float = 1) -> float:
    """The runs of each method that a rank test needs to show this `superiority` (Noether, 1987).

    It then succeeds with probability `power`, even if corrected for so many `tests`. Ties leave
    only the share `untied` of the ranks' variance.
    """
    checks.probability("chance", chance)
    checks.whole_number("tests", tests, 1)
    if not 0.5 <= power < 1:
        raise ValueError(f"power must be at least 0.5 and below 1, not {power}")
    if chance == 0.5:
        return math.inf
    z = NormalDist().inv_cdf(1 - ALPHA / 2 / tests) + NormalDist().inv_cdf(power)
    return max(FEWEST_RUNS, math.ceil(untied * z * z / 6 / (chance - 0.5) ** 2))


def notches_apart(higher: Sample, lower: Sample) -> float:
    """How often box plots of 50 trials would put the first's notch wholly above the second's."""

    def edge(sample: Sample, side: int, stream: int) -> np.ndarray:
        numbers = stats.values(sample)
        rows = numbers[stats.picks_of_50(len(numbers), stream)]
        return stats.medians(rows) + side * 1.57 * stats.iqrs(rows) / math.sqrt(PAPERS_RUNS)

    return float(np.mean(edge(higher, -1, 0) > edge(lower, 1, 1)))


def _student(freedom: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 1 - ALPHA / 2))


def _in_order(sample: Sample) -> tuple[np.ndarray, np.ndarray]:
    """A sample's numbers from the least up, and which of them are no caps."""
    numbers = stats.values(sample)
    order = np.argsort(numbers, kind="stable")
    return numbers[order], (stats.values(sample, math.inf) < math.inf)[order]


def _gehan(
    a: np.ndarray, a_solved: np.ndarray, b: np.ndarray, b_solved: np.ndarray
) -> tuple[float, float, float]:
    """The share of pairs in which a is surely longer, less that in which b is; its standard
    error; and the share of pairs that caps leave undecided."""

    def outlasted(x: np.ndarray, solved: np.ndarray, by: tuple[np.ndarray, np.ndarray]) -> Any:
        """For each x, how many runs it surely outlasts, and how many surely outlast it."""
        ended, capped = by[0][by[1]], by[0][~by[1]]
        before, up_to = ended.searchsorted(x), ended.searchsorted(x, "right")
        longer = len(ended) - up_to + len(capped) - capped.searchsorted(x)
        return np.where(solved, before, up_to), longer * solved, (up_to - before) * solved

    n, m, ours, theirs = len(a), len(b), (a, a_solved), (b, b_solved)
    wins, losses, ties = outlasted(*ours, theirs)
    a_lead, b_lead = wins - losses, np.subtract(*outlasted(*theirs, ours)[:2])
    a_all = a_lead + np.subtract(*outlasted(*ours, ours)[:2])
    b_all = b_lead + np.subtract(*outlasted(*theirs, theirs)[:2])
    # Gehan's variance supposes one distribution, and the other kind many runs: take the larger.
    shuffled = (a_all @ a_all + b_all @ b_all) / (n * m * (n + m) * (n + m - 1))
    observed = a_lead.var() / (m * m * max(n - 1, 1)) + b_lead.var() / (n * n * max(m - 1, 1))
    undecided = 1 - (wins + losses + ties).sum() / (n * m)
    return a_lead.sum() / (n * m), math.sqrt(max(shuffled, observed)), undecided


def _last(holds: Callable[[float], bool]) -> float:
    """By bisection, the greatest logarithm up to which something holds."""
    low, high = -FAR, FAR
    if not holds(low):
        return -math.inf
    while high - low > 2e-4:
        middle = (low + high) / 2
        low, high = (middle, high) if holds(middle) else (low, middle)
    return low if high < FAR else math.inf
