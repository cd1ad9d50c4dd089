"""Tests that call a paper's claim reproduced, contradicted or inconclusive.

Each takes labelled comparisons, such as `{"6 bits": (ecgp_runs, cgp_runs)}`, and corrects over
them by Holm's method. A claim about several comparisons is reproduced when all of them are, and
contradicted when any is. If a comparison lacks its runs (they are None), the claim is untested.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import wraps
from typing import Any

import numpy as np
import pandas as pd

from cgplib.experiments import statistics as stats
from cgplib.experiments.statistics import Sample

ALPHA = 0.05
REPRODUCED, CONTRADICTED, INCONCLUSIVE = "reproduced", "contradicted", "inconclusive"
UNTESTED = "untested"
Pairs = Mapping[Any, tuple[Sample, Sample]]
Limits = tuple[np.ndarray, np.ndarray]  # The least and the most of each bootstrap draw.


@dataclass(frozen=True)
class Finding:
    test: str
    parts: tuple[tuple[str, str], ...]  # The evidence and the verdict of each comparison.

    def __post_init__(self) -> None:
        if not self.parts:
            raise ValueError("a claim needs at least one comparison")

    @property
    def verdict(self) -> str:
        verdicts = {verdict for _, verdict in self.parts}
        if UNTESTED in verdicts:
            return UNTESTED
        return _verdict(verdicts == {REPRODUCED}, CONTRADICTED in verdicts)

    @property
    def lines(self) -> list[str]:
        several = len(self.parts) > 1
        return [f"{text} ({verdict})" if several else text for text, verdict in self.parts]

    @property
    def evidence(self) -> str:
        return "; ".join(self.lines)

    def only_if(self, tested: bool) -> Finding:
        """The same evidence, but no verdict unless the runs had the claim's settings."""
        return self if tested else Finding(self.test, tuple((e, UNTESTED) for e, _ in self.parts))


def _needs_runs(test: Callable[..., Finding]) -> Callable[..., Finding]:
    """Make a test answer "untested" where runs are missing."""

    def missing(runs: Any) -> bool:
        parts = runs.values() if isinstance(runs, Mapping) else runs
        return any(map(missing, parts)) if isinstance(runs, Mapping | tuple) else runs is None

    @wraps(test)
    def checked(*arguments: Any, **options: Any) -> Finding:
        comparisons = [*arguments, *(o for o in options.values() if isinstance(o, Mapping))][0]
        absent = ", ".join(str(label) for label, runs in comparisons.items() if missing(runs))
        if absent:
            return Finding("No test", ((f"not run with the claim's settings: {absent}", UNTESTED),))
        return test(*arguments, **options)

    return checked


@_needs_runs
def better(pairs: Pairs, *, higher: bool = False) -> Finding:
    """The first of each pair is lower than the second, or higher if `higher`."""
    parts = []
    for label, a, b, a12, p in _rank_tests(pairs):
        ahead = (a12 > 0.5) == higher
        verdict = _verdict(p < ALPHA and ahead, p < ALPHA and not ahead)
        parts.append((f"{label}: {_compared(a, b, a12, p)}", verdict))
    return Finding(_corrected("Two-sided Mann-Whitney at 0.05", pairs), tuple(parts))


@_needs_runs
def better_overall(pairs: Pairs, label: str) -> Finding:
    """`better` over all the pairs of tables together, each scaled by its own median."""
    scaled = []
    for pair in pairs.values():
        typical = pd.concat(pair).evaluations.median()
        scaled.append([runs.assign(evaluations=runs.evaluations / typical) for runs in pair])
    firsts, seconds = zip(*scaled, strict=True)
    return better({label: (pd.concat(firsts), pd.concat(seconds))})


@_needs_runs
def no_difference(pairs: Pairs, *, margin: float | None = None) -> Finding:
    """The medians are within a factor of 1.5, or within `margin` of each other (for accuracy).

    An interval inside those limits settles it, even if so small a difference is significant.
    """
    lowest, highest = (2 / 3, 3 / 2) if margin is None else (-margin, margin)
    name, contrast = ("ratio", _ratio) if margin is None else ("difference", np.subtract)
    parts = []
    for label, a, b, a12, p in _rank_tests(pairs):
        low, high = _interval(_contrasted(contrast, a, b, stats.medians), 0.9)
        evidence = f"{label}: {_compared(a, b, a12, p)}, {name} {low:.3g} to {high:.3g}"
        parts.append((evidence, _verdict(lowest <= low and high <= highest, p < ALPHA)))
    test = (
        f"90% bootstrap interval of the {name} of medians within {lowest:.2g} to {highest:.2g}, "
        "or else contradicted by two-sided Mann-Whitney at 0.05"
    )
    return Finding(_corrected(test, pairs), tuple(parts))


@_needs_runs
def less_spread(pairs: Pairs) -> Finding:
    """The first of each pair has the smaller interquartile range."""
    effects = {
        label: (stats.iqr(a).over(stats.iqr(b)), _contrasted(_ratio, a, b, stats.iqrs))
        for label, (a, b) in pairs.items()
    }
    return _below("Bootstrap of the ratio of IQRs", "IQR ratio", effects, 1)


@_needs_runs
def less_effort(pairs: Mapping[Any, tuple[Sample, float]]) -> Finding:
    """The computational effort of our runs is below a figure quoted from elsewhere."""
    effects = {}
    for label, (runs, quoted) in pairs.items():
        least, most = stats.bootstrap_limits(runs, stats.efforts)
        ratio = stats.effort(runs).over(stats.Estimate(quoted))
        effects[label] = ratio, (least / quoted, most / quoted)
    return _below("Bootstrap of our effort over the quoted effort", "effort ratio", effects, 1)


@_needs_runs
def falling(series: Mapping[Any, Mapping[float, Any]]) -> Finding:
    """In each labelled series `{x: sample}`, the median falls as x grows.

    With `{x: (first, second)}` the ratio of their medians falls: the first's lead grows.
    """
    effects = {}
    for label, points in series.items():
        if len(points) < 2:
            raise ValueError(f"a trend needs at least two points, and {label!r} has {len(points)}")
        x = np.array(list(points), float)
        weights = (x - x.mean()) / ((x - x.mean()) ** 2).sum()  # A slope is a weighted sum.
        slope, limits, bound = 0.0, np.zeros((2, stats.RESAMPLES)), ""
        for i, point in enumerate(points.values()):
            for side, sample in enumerate(point if isinstance(point, tuple) else [point]):
                weight, centre = weights[i] * (-1) ** side, stats.median(sample)
                slope += weight * np.log(centre)
                draws = np.log(stats.bootstrap_limits(sample, stream=2 * i + side))
                limits += np.sort(weight * draws, axis=0) if weight else 0
                bound = "≈" if centre.bound else bound
        least, most = limits.round(10) + 0  # The last bits of a logarithm vary with the CPU.
        effects[label] = stats.Estimate(round(slope, 10) + 0, bound), (least, most)
    return _below("Bootstrap of the slope of log medians", "slope", effects, 0)


@_needs_runs
def same_cut(cuts: Mapping[Any, tuple[Sample, Sample, float]]) -> Finding:
    """For each `(before, after, published)`, the effort falls by the published factor.

    Ours must be as near to that factor as two bootstrap replications are to each other.
    """
    ours, p_values = [], []
    for before, after, published in cuts.values():
        ours.append(stats.effort(before).over(stats.effort(after)))
        samples = enumerate((before, after, before, after))
        a, b, c, d = (stats.bootstrap(runs, stats.efforts, stream=k) for k, runs in samples)
        by_chance, ratio = _ratio(_ratio(a, b), _ratio(c, d)), ours[-1] / published
        beyond = min((by_chance <= ratio).sum(), (by_chance >= ratio).sum())
        p_values.append(min(1, 2 * (beyond + 1) / (stats.RESAMPLES + 1)))
    parts = []
    for (label, case), cut, p in zip(cuts.items(), ours, stats.holm(p_values), strict=True):
        known = not any(map(stats.capped, case[:2]))
        evidence = f"{label}: a cut of {cut:.2f} against the published {case[2]:.2f}, p = {p:.2g}"
        parts.append((evidence, _verdict(known and p >= ALPHA, known)))
    test = "each cut as near the published one as two bootstrap replications"
    return Finding(_corrected(test, cuts), tuple(parts))


@_needs_runs
def majority(samples: Mapping[Any, Any], what: str) -> Finding:
    """More than half of each sample of true and false is true. `what` says what that means."""
    from scipy.stats import binomtest

    counts = [(int(np.sum(sample)), len(sample)) for sample in samples.values()]
    adjusted = stats.holm([binomtest(*count).pvalue for count in counts])
    parts = []
    for label, (yes, total), p in zip(samples, counts, adjusted, strict=True):
        verdict = _verdict(p < ALPHA and yes > total / 2, p < ALPHA)
        parts.append((f"{label}: {yes} of {total} {what}, p = {p:.2g}", verdict))
    return Finding(_corrected("Two-sided binomial test at 0.05", samples), tuple(parts))


def fact(holds: bool | None, test: str, evidence: str) -> Finding:
    """A claim that counting settles. `holds=None` is inconclusive."""
    return Finding(test, ((evidence, _verdict(bool(holds), holds is not None)),))


def all_of(*findings: Finding) -> Finding:
    """A claim with several halves."""
    tests = dict.fromkeys(finding.test for finding in findings)
    return Finding("; ".join(tests), tuple(part for each in findings for part in each.parts))


def _verdict(reproduced: bool, contradicted: bool) -> str:
    return REPRODUCED if reproduced else CONTRADICTED if contradicted else INCONCLUSIVE


def _corrected(test: str, comparisons: Mapping[Any, Any]) -> str:
    return f"{test}, Holm-corrected" if len(comparisons) > 1 else test


def _rank_tests(pairs: Pairs) -> Iterable[tuple[Any, Sample, Sample, float, float]]:
    tests = [stats.mann_whitney(a, b) for a, b in pairs.values()]
    adjusted = stats.holm([test.p for test in tests])
    for (label, (a, b)), test, p in zip(pairs.items(), tests, adjusted, strict=True):
        yield label, a, b, test.a12, p


def _compared(a: Sample, b: Sample, a12: float, p: float) -> str:
    first, second = (f"{m:,.0f}" if m >= 1000 else f"{m:.4g}" for m in map(stats.median, (a, b)))
    capped = stats.capped(a) + stats.capped(b)
    note = f", {capped} runs capped" if capped else ""
    return f"median {first} against {second}, A = {a12:.2f}, p = {p:.2g}{note}"


def _ratio(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """a ÷ b, where 0 ÷ 0 is 1: two samples without any spread have the same spread."""
    with np.errstate(all="ignore"):
        return np.where(a == b, 1.0, a / b)


def _contrasted(contrast: Callable, a: Sample, b: Sample, statistic: Callable) -> Limits:
    """Draws of a ratio or a difference, with capped runs at their worst for each end."""
    first, second = (stats.bootstrap_limits(s, statistic, stream=k) for k, s in enumerate((a, b)))
    return contrast(first[0], second[1]), contrast(first[1], second[0])


def _interval(draws: Limits, level: float = 0.95) -> tuple[float, float]:
    return stats.interval(draws[0], level)[0], stats.interval(draws[1], level)[1]


def _below(
    test: str, name: str, effects: Mapping[Any, tuple[stats.Estimate, Limits]], null: float
) -> Finding:
    """Judge bootstrapped effects that a claim puts below `null`, however capped runs would end.

    The p-value is the level at which the interval just reaches `null`, which Holm's method needs.
    """
    tails = [
        min((most >= null).mean(), (least <= null).mean()) for _, (least, most) in effects.values()
    ]
    adjusted = stats.holm([2 * max(tail, 1 / stats.RESAMPLES) for tail in tails])
    parts = []
    for (label, (effect, draws)), p in zip(effects.items(), adjusted, strict=True):
        low, high = _interval(draws)
        verdict = _verdict(p < ALPHA and high < null, p < ALPHA and low > null)
        size = "unknown" if np.isnan(effect) else f"{effect:.3g}"
        evidence = f"{label}: {name} {size}, 95% interval {low:.3g} to {high:.3g}, p = {p:.2g}"
        parts.append((evidence, verdict))
    return Finding(_corrected(f"{test} at 0.05", effects), tuple(parts))
