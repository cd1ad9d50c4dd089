"""From effects to the verdict on a claim.

A claim is made of comparisons. Each has an effect with its interval, and a side on which the claim
puts it. `judged` turns them into a Finding; the tests below it do that for labelled samples, such
as `{"6 bits": (ecgp_runs, cgp_runs)}`. If one has None for its runs, the claim is untested.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from cgplib import checks
from cgplib.comparison import measures
from cgplib.experiments import effects
from cgplib.experiments import statistics as stats
from cgplib.experiments.effects import ALPHA, Effect
from cgplib.experiments.statistics import FEWEST_RUNS, Sample

REPRODUCED, PARTLY, NOT_REPRODUCED = "reproduced", "partly reproduced", "not reproduced"
CONTRADICTED, INCONCLUSIVE, UNTESTED = "contradicted", "inconclusive", "untested"
VERDICTS = (REPRODUCED, PARTLY, NOT_REPRODUCED, CONTRADICTED, INCONCLUSIVE, UNTESTED)
Pairs = Mapping[Any, tuple[Sample, Sample]]


class Side(NamedTuple):
    """Where a claim puts an effect: beyond `null`, towards the least effect that `matters`."""

    null: float
    matters: float
    log: bool = False
    sameness: bool = False  # The effect is the size of a gap, which the claim keeps below `null`.


LEAST_FACTOR = 1.2  # The least ratio of evaluations that matters.
FEWER = Side(0, -math.log(LEAST_FACTOR), log=True)
MOST, SELDOM = Side(0.5, 0.55), Side(0.5, 0.45)


class Comparison(NamedTuple):
    label: str
    effect: Effect
    side: Side = FEWER
    remark: str = ""
    published: float = math.nan  # The same effect, from the paper's printed numbers.

    def shown(self, value: float) -> float:
        return math.exp(value) if self.side.log else value

    def numbers(self) -> dict[str, Any]:
        """For a manifest: without the digits in which CPUs differ, and None where unknown."""
        effect, side = self.effect, self.side
        named = {"estimate": effect.estimate, "low": effect.low, "high": effect.high}
        named |= {"published": self.published, "null": side.null, "matters": side.matters}
        rounded = {
            name: float(f"{self.shown(value):.5g}") if math.isfinite(value) else None
            for name, value in named.items()
        }
        return {"label": self.label, **rounded, "scale": "log" if side.log else "linear"}


class Part(NamedTuple):
    evidence: str
    verdict: str


@dataclass(frozen=True)
class Finding:
    test: str
    parts: tuple[Part, ...]
    numbers: tuple[dict[str, Any], ...] = field(default=(), repr=False)  # Those with an effect.
    notes: tuple[str, ...] = ()  # What is reported and not judged.

    def __post_init__(self) -> None:
        if not self.parts:
            raise ValueError("a claim needs at least one comparison")

    @property
    def verdict(self) -> str:
        verdicts = {verdict for _, verdict in self.parts}
        if UNTESTED in verdicts or len(verdicts) == 1:
            return UNTESTED if UNTESTED in verdicts else verdicts.pop()
        failures = [each for each in (CONTRADICTED, NOT_REPRODUCED) if each in verdicts]
        if not failures:
            return INCONCLUSIVE
        return PARTLY if REPRODUCED in verdicts else failures[0]

    @property
    def lines(self) -> list[str]:
        several = len(self.parts) > 1
        lines = [f"{text} ({verdict})" if several else text for text, verdict in self.parts]
        return [*lines, *self.notes]

    @property
    def evidence(self) -> str:
        return "; ".join(self.lines)

    def only_if(self, tested: bool) -> Finding:
        """The same evidence, but no verdict unless the runs had the claim's settings."""
        parts = tuple(Part(evidence, UNTESTED) for evidence, _ in self.parts)
        return self if tested else replace(self, parts=parts, numbers=())


def judged(test: str, comparisons: Iterable[Comparison], notes: Iterable[str] = ()) -> Finding:
    comparisons = list(comparisons)
    verdicts = [_verdict(each, len(comparisons)) for each in comparisons]
    both = list(zip(comparisons, verdicts, strict=True))
    parts = tuple(Part(_evidence(each, verdict, len(both)), verdict) for each, verdict in both)
    numbers = tuple(each.numbers() | {"verdict": verdict} for each, verdict in both)
    return Finding(test, parts, numbers, tuple(notes))


def untested(absent: Iterable[object]) -> Finding:
    names = ", ".join(map(str, absent))
    return Finding("No test", (Part(f"not run with the claim's settings: {names}", UNTESTED),))


def _verdict(comparison: Comparison, count: int) -> str:
    """A claim needs all its parts, so success needs no correction. Failing any one of them does."""
    side = comparison.side
    towards = math.copysign(1, side.matters - side.null)
    plain, wide = comparison.effect, comparison.effect.among(count)
    least = min(towards * (end - side.null) for end in (plain.low, plain.high))
    most = max(towards * (end - side.null) for end in (wide.low, wide.high))
    if least > 0:
        return REPRODUCED
    if most < 0:
        return CONTRADICTED
    ruled_out = most < abs(side.matters - side.null) and not side.sameness
    return NOT_REPRODUCED if ruled_out else INCONCLUSIVE


def interval_text(effect: Effect, log: bool = False) -> str:
    """Such as "0.8 (95% interval 0.7 to 0.9)"."""
    estimate, low, high = (
        f"{math.exp(value) if log else value:.3g}" if math.isfinite(value) else ""
        for value in (effect.estimate, effect.low, effect.high)
    )
    if low and high:
        within = f"95% interval {low} to {high}"
    elif low or high:
        within = f"at least {low}" if low else f"at most {high}"
    else:
        few = effect.runs < FEWEST_RUNS
        within = f"no interval {f'below {FEWEST_RUNS} runs' if few else 'from these runs'}"
    return f"{estimate or 'unknown'} ({within})"


def _evidence(comparison: Comparison, verdict: str, count: int) -> str:
    effect, side = comparison.effect, comparison.side
    words = [interval_text(effect, side.log)]
    if math.isfinite(comparison.published):
        words.append(f"published {comparison.shown(comparison.published):.3g}")
    words += [comparison.remark] * bool(comparison.remark)
    # An interval that is shorter than the effect that matters always decides.
    width = max(effect.reach) + max(effect.among(count).reach)
    if verdict == INCONCLUSIVE and math.isfinite(width) and not side.sameness:
        needed = effect.runs * (width / (side.matters - side.null)) ** 2
        words.append(f"about {float(f'{needed:.2g}'):,.0f} runs would decide")
    return ": ".join(filter(None, [comparison.label, ", ".join(words)]))


def _each(
    test: str, samples: Mapping[Any, Any], measure: Callable[..., Effect], side: Side = FEWER
) -> Finding:
    """Judge `measure` on each labelled entry."""

    def missing(runs: Any) -> bool:
        parts = runs.values() if isinstance(runs, Mapping) else runs
        return any(map(missing, parts)) if isinstance(runs, Mapping | tuple) else runs is None

    if absent := [label for label, runs in samples.items() if missing(runs)]:
        return untested(absent)
    return judged(test, (Comparison(str(k), measure(each), side) for k, each in samples.items()))


def pairs(comparison: Any, first: str, second: str, measure: str | None = None) -> Pairs:
    """Two methods of a `Comparison` on each of its problems, in its cost or another `measure`."""
    found, measure = {}, measure or comparison.cost
    for method in (first, second):
        checks.one_of("method", method, comparison.records.method.unique())
    for problem, runs in comparison.records.groupby("problem", sort=False):
        measures.chosen(runs, measure, comparison.cost)
        runs = measures.solutions_tied(runs)
        a, b = (measures.sample(runs[runs.method == name], measure) for name in (first, second))
        if measure == "seconds":
            a.attrs["cost"] = measure  # type: ignore[union-attr]
        found[problem] = a, b
    return found


def _cost(pairs: Pairs) -> str:
    """What the runs' evaluations stand for."""
    first, _ = next(iter(pairs.values()), (None, None))
    return getattr(first, "attrs", {}).get("cost", "evaluations")


def better(pairs: Pairs, *, higher: bool = False) -> Finding:
    """The first of each pair is lower than the second, or higher if `higher`."""
    if all(hasattr(first, "columns") for first, _ in pairs.values()):
        side = FEWER._replace(matters=-FEWER.matters) if higher else FEWER
        test = f"The ratio of {_cost(pairs)}, by Gehan's test"
        return _each(test, pairs, lambda pair: effects.ratio(*pair), side)
    test, side = "The chance that the first is higher", Side(0.5, 0.56 if higher else 0.44)
    return _each(test, pairs, lambda pair: effects.superiority(*pair), side)


def better_overall(pairs: Pairs, label: str) -> Finding:
    """`better` over all the pairs together."""

    def overall(pairs: Pairs) -> Effect:
        return effects.pooled(effects.ratio(*pair) for pair in pairs.values())

    return _each(f"The mean ratio of {_cost(pairs)}, by Gehan's test", {label: pairs}, overall)


def no_difference(pairs: Pairs, *, margin: float | None = None) -> Finding:
    """The runs are within a factor of 1.5 of each other, or their means within `margin`."""

    def factor(pair: tuple[Sample, Sample]) -> Effect:
        hidden = any(stats.median(each).bound for each in pair)  # Most runs might yet differ.
        return Effect(math.nan, runs=min(map(len, pair))) if hidden else abs(effects.ratio(*pair))

    if margin is None:
        side = Side(math.log(1.5), 0, log=True, sameness=True)
        test = "The factor between them, by Gehan's test, is below 1.5"
        return _each(test, pairs, factor, side)
    test, side = f"The means are within {margin:g}", Side(margin, 0, sameness=True)
    return _each(test, pairs, lambda p: abs(effects.mean(p[0]) - effects.mean(p[1])), side)


def less_spread(pairs: Pairs) -> Finding:
    """The first of each pair has the smaller interquartile range."""

    def ratio(pair: tuple[Sample, Sample]) -> Effect:
        return effects.typical(pair[0], stats.iqrs) - effects.typical(pair[1], stats.iqrs)

    return _each("The ratio of IQRs", pairs, ratio)


def less_effort(pairs: Mapping[Any, tuple[Sample, float]]) -> Finding:
    """The computational effort of 50 of our runs is below a figure quoted from elsewhere."""

    def over_quoted(pair: tuple[Sample, float]) -> Effect:
        return _effort(pair[0]) - Effect.exactly(math.log(pair[1]))

    return _each("Our effort over the quoted effort", pairs, over_quoted)


def falling(series: Mapping[Any, Mapping[float, Any]]) -> Finding:
    """In each labelled series `{x: sample}`, the median falls as x grows.

    With `{x: (first, second)}` their ratio falls: the first's lead grows.
    """

    def at(point: Any) -> Effect:
        is_pair = isinstance(point, tuple)
        return effects.ratio(*point) if is_pair else effects.typical(point, stats.medians)

    def change(points: Mapping[float, Any]) -> Effect:
        return effects.trend({x: at(point) for x, point in points.items()})

    return _each("The factor from the least x to the most, on a fitted line", series, change)


def same_cut(cuts: Mapping[Any, tuple[Sample, Sample, float]]) -> Finding:
    """For each `(before, after, published)`, the effort falls by that factor, to within 1.5."""

    def gap(cut: tuple[Sample, Sample, float]) -> Effect:
        return abs(_effort(cut[0]) - _effort(cut[1]) - Effect.exactly(math.log(cut[2])))

    side = Side(math.log(1.5), 0, log=True, sameness=True)
    return _each("The factor between our cut and the published one", cuts, gap, side)


def majority(samples: Mapping[Any, Any], what: str) -> Finding:
    """More than half of each sample of true and false is true. `what` says what that means."""
    from scipy.stats import binomtest

    def share(sample: Any) -> Effect:
        test = binomtest(int(sum(sample)), len(sample))
        low, high = test.proportion_ci(1 - ALPHA)
        return Effect(test.statistic, low, high, test.n)

    return _each(f"The share of {what}, by the binomial test", samples, share, MOST)


def fact(holds: bool | None, test: str, evidence: str) -> Finding:
    """A claim that counting settles. `holds=None` is inconclusive."""
    verdict = INCONCLUSIVE if holds is None else REPRODUCED if holds else CONTRADICTED
    return Finding(test, (Part(evidence, verdict),))


def all_of(*findings: Finding) -> Finding:
    """A claim with several halves."""
    tests = "; ".join(dict.fromkeys(finding.test for finding in findings))
    parts, numbers, notes = (
        tuple(item for finding in findings for item in getattr(finding, name))
        for name in ("parts", "numbers", "notes")
    )
    return Finding(tests, parts, numbers, notes)


def _effort(sample: Sample) -> Effect:
    return effects.typical(sample, stats.efforts, minimum=True)
