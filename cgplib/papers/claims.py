"""Tests that call a paper's claim reproduced, contradicted or inconclusive.

Each takes labelled comparisons, such as `{"6 bits": (ecgp_runs, cgp_runs)}`, and corrects over
them by Holm's method. A claim about several comparisons is reproduced when all of them are, and
contradicted when any is.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from cgplib.experiments import statistics as stats
from cgplib.experiments.statistics import Sample

ALPHA = 0.05
REPRODUCED, CONTRADICTED, INCONCLUSIVE = "reproduced", "contradicted", "inconclusive"
Pairs = Mapping[Any, tuple[Sample, Sample]]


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
        return _verdict(verdicts == {REPRODUCED}, CONTRADICTED in verdicts)

    @property
    def lines(self) -> list[str]:
        several = len(self.parts) > 1
        return [f"{text} ({verdict})" if several else text for text, verdict in self.parts]

    @property
    def evidence(self) -> str:
        return "; ".join(self.lines)


def better(pairs: Pairs, *, higher: bool = False) -> Finding:
    """The first of each pair is lower than the second, or higher if `higher`."""
    parts = []
    for label, a, b, a12, p in _rank_tests(pairs):
        ahead = (a12 > 0.5) == higher
        verdict = _verdict(p < ALPHA and ahead, p < ALPHA and not ahead)
        parts.append((f"{label}: {_compared(a, b, a12, p)}", verdict))
    return Finding(_corrected("Two-sided Mann-Whitney at 0.05", pairs), tuple(parts))


def no_difference(pairs: Pairs, *, margin: float | None = None) -> Finding:
    """The medians are within a factor of 1.5, or within `margin` of each other (for accuracy).

    An interval inside those limits settles it, even if so small a difference is significant.
    """
    least, most = (2 / 3, 3 / 2) if margin is None else (-margin, margin)
    name, contrast = ("ratio", _ratio) if margin is None else ("difference", np.subtract)
    parts = []
    for label, a, b, a12, p in _rank_tests(pairs):
        low, high = stats.interval(contrast(stats.bootstrap(a), stats.bootstrap(b, stream=1)), 0.9)
        exact = not (stats.median(a).bound or stats.median(b).bound)
        evidence = f"{label}: {_compared(a, b, a12, p)}, {name} {low:.3g} to {high:.3g}"
        parts.append((evidence, _verdict(exact and least <= low and high <= most, p < ALPHA)))
    test = (
        f"90% bootstrap interval of the {name} of medians within {least:.2g} to {most:.2g}, "
        "or else contradicted by two-sided Mann-Whitney at 0.05"
    )
    return Finding(_corrected(test, pairs), tuple(parts))


def less_spread(pairs: Pairs) -> Finding:
    """The first of each pair has the smaller interquartile range."""
    effects = {}
    for label, (a, b) in pairs.items():
        draws = _ratio(stats.bootstrap(a, stats.iqrs), stats.bootstrap(b, stats.iqrs, stream=1))
        effects[label] = stats.iqr(a).over(stats.iqr(b)), draws
    return _below("Bootstrap of the ratio of IQRs", "IQR ratio", effects, 1)


def less_effort(pairs: Mapping[Any, tuple[Sample, float]]) -> Finding:
    """The computational effort of our runs is below a figure quoted from elsewhere."""
    effects = {
        label: (
            stats.effort(runs).over(stats.Estimate(quoted)),
            stats.bootstrap(runs, stats.efforts) / quoted,
        )
        for label, (runs, quoted) in pairs.items()
    }
    return _below("Bootstrap of our effort over the quoted effort", "effort ratio", effects, 1)


def falling(series: Mapping[Any, Mapping[float, Any]]) -> Finding:
    """In each labelled series `{x: sample}`, the median falls as x grows.

    With `{x: (first, second)}` the ratio of their medians falls: the first's lead grows.
    """
    effects = {}
    for label, points in series.items():
        if len(points) < 2:
            raise ValueError(f"a trend needs at least two points, and {label!r} has {len(points)}")
        logs, draws, bound = np.zeros(len(points)), np.zeros((len(points), stats.RESAMPLES)), ""
        for i, point in enumerate(points.values()):
            for side, sample in enumerate(point if isinstance(point, tuple) else [point]):
                sign, centre = (-1) ** side, stats.median(sample)
                logs[i] += sign * np.log(centre)
                draws[i] += sign * np.log(stats.bootstrap(sample, stream=2 * i + side))
                bound = "≈" if centre.bound else bound
        x = list(points)
        slope = stats.Estimate(np.polyfit(x, logs, 1)[0], bound)
        effects[label] = slope, np.polyfit(x, draws, 1)[0]
    return _below("Bootstrap of the slope of log medians", "slope", effects, 0)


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
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(a == b, 1.0, a / b)


def _below(
    test: str, name: str, effects: Mapping[Any, tuple[stats.Estimate, np.ndarray]], null: float
) -> Finding:
    """Judge bootstrapped effects that a claim puts below `null`.

    The p-value is the level at which the interval just reaches `null`, which Holm's method needs.
    An effect that caps leave as a bound can still decide in the direction of that bound.
    """
    tails = [((draws >= null).mean(), (draws <= null).mean()) for _, draws in effects.values()]
    adjusted = stats.holm([2 * max(min(tail), 1 / stats.RESAMPLES) for tail in tails])
    parts = []
    for (label, (effect, draws)), p in zip(effects.items(), adjusted, strict=True):
        low, high = stats.interval(draws)
        verdict = _verdict(
            p < ALPHA and high < null and effect.bound in ("", "≤"),
            p < ALPHA and low > null and effect.bound in ("", "≥"),
        )
        size = "unknown" if np.isnan(effect) else f"{effect:.3g}"
        evidence = f"{label}: {name} {size}, 95% interval {low:.3g} to {high:.3g}, p = {p:.2g}"
        parts.append((evidence, verdict))
    return Finding(_corrected(f"{test} at 0.05", effects), tuple(parts))
