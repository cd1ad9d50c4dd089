"""What the methods on one problem are judged by, and how they differ in it."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import pandas as pd

from cgplib import checks
from cgplib.experiments import effects
from cgplib.experiments import statistics as stats
from cgplib.experiments.statistics import Sample

COSTS = ("evaluations", "seconds")  # of solving, so an unsolved run is capped
MEASURES = (*COSTS, "error", "test_error", "size")


def chosen(runs: pd.DataFrame, measure: str | None, cost: str) -> str:
    """The measure for one problem's runs. It ignores whose they are, which keeps tests valid."""
    if measure is None:
        held_out = runs.test_error.notna().all()
        measure = cost if runs.solved.mean() >= 0.5 else "test_error" if held_out else "error"
    checks.one_of("measure", measure, MEASURES)
    if runs[measure].isna().any():
        raise ValueError(f"some runs on {runs.problem.iloc[0]!r} have no {measure}")
    return measure


def sample(runs: pd.DataFrame, measure: str) -> Sample:
    """As `statistics` takes it. There a cost of any kind goes by the name of evaluations."""
    if measure in COSTS:
        return pd.DataFrame({"evaluations": runs[measure], "solved": runs.solved})
    return runs[measure].to_numpy(float)


def solutions_tied(runs: pd.DataFrame) -> pd.DataFrame:
    """For ranking. Solutions' errors differ only within the tolerance, often by mere rounding."""
    return runs.assign(error=runs.error.mask(runs.solved, runs.error.min()))


def described(runs: pd.DataFrame, measure: str) -> dict[str, Any]:
    ours = sample(runs, measure)
    low, high = map(float, stats.median_limits(stats.values(ours), stats.values(ours, math.inf)))
    counts = {"runs": len(runs), "solved": int(runs.solved.sum()), "measure": measure}
    return counts | {"median": stats.median(ours), "low": low, "high": high}


def contrasted(runs: pd.DataFrame, baseline: pd.DataFrame, measure: str) -> dict[str, float]:
    """A is the chance that one of these runs beats one of the baseline's, a tie counting half."""
    ours, theirs = sample(runs, measure), sample(baseline, measure)
    chance = effects.superiority(*stats.up_to_lowest_cap(theirs, ours))
    found = {"A": chance.estimate, "A_low": max(chance.low, 0), "A_high": min(chance.high, 1)}
    if measure in COSTS:
        ratio = effects.ratio(ours, theirs)
        factors = np.exp([ratio.estimate, ratio.low, ratio.high]).tolist()
        found |= zip(("ratio", "ratio_low", "ratio_high"), factors, strict=True)
    if chance.runs < stats.FEWEST_RUNS:  # No interval, and no test.
        return {name: found[name] for name in ("A", "ratio") if name in found}
    return found | {"p": stats.mann_whitney(theirs, ours).p}


def mean_places(runs: pd.DataFrame, measure: str) -> pd.Series:
    """Each method's mean place among all these runs. Capped ones come last, in order of error."""
    runs = solutions_tied(runs)
    value = stats.values(sample(runs, measure), math.inf)
    order = runs.groupby([value, runs.error if measure in COSTS else value]).ngroup()
    return order.rank().groupby(runs.method).mean()


def runs_for_ratio(runs: pd.DataFrame, measure: str, ratio: float, **options: Any) -> float:
    """The runs needed to tell these from those of a method that takes `ratio` times as much."""
    from scipy.stats import rankdata, tiecorrect

    if (count := len(runs)) < stats.FEWEST_RUNS:
        return math.nan
    other = runs.assign(**{measure: runs[measure] * max(ratio, 1 / ratio)})
    ours, theirs = stats.up_to_lowest_cap(sample(runs, measure), sample(other, measure))
    own_copies = (np.sum(theirs > ours) + np.sum(theirs >= ours)) / 2  # no independent pairs
    chance = (stats.mann_whitney(theirs, ours).a12 * count**2 - own_copies) / (count**2 - count)
    untied = tiecorrect(rankdata([ours, theirs]))
    return effects.runs_to_show(round(float(chance), 12), untied=untied, **options)
