"""Rank tests on several pairs of samples at once, for notebooks that judge no paper's claim."""

from __future__ import annotations

import pandas as pd

from cgplib.experiments import statistics as stats
from cgplib.experiments.effects import ALPHA
from cgplib.papers.claims import Pairs

TOO_FEW = f"Below {stats.FEWEST_RUNS} runs we make no test."


def rank_tests(pairs: Pairs) -> pd.DataFrame:
    """A row for each pair. `A` is the chance that a run of the first is lower than the second's.

    `p` is Mann-Whitney's with Holm's correction, or NaN for too few runs. `lower` and `higher`
    say whether the first is significantly so.
    """
    tests = [stats.mann_whitney(second, first) for first, second in pairs.values()]
    table = pd.DataFrame(
        {"A": [test.a12 for test in tests], "p": stats.holm([test.p for test in tests])},
        index=pd.Index(list(pairs)),
    )
    enough = [min(map(len, pair)) >= stats.FEWEST_RUNS for pair in pairs.values()]
    table["p"] = table.p.where(enough)
    shown = table.p < ALPHA
    return table.assign(lower=shown & (table.A > 0.5), higher=shown & (table.A < 0.5))
