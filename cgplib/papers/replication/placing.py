"""Every number that Walker & Miller measured, placed among samples of 50 from our runs."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from cgplib.experiments import statistics as stats
from cgplib.experiments.effects import Effect, Z, pooled
from cgplib.experiments.statistics import FEWEST_RUNS, PAPERS_RUNS, Limits
from cgplib.papers.replication import walker_miller
from cgplib.papers.replication.confirmatory import plan, records
from cgplib.papers.replication.evidence import Evidence
from cgplib.papers.replication.setups import Cell

NAMES = {"effort": "effort", "median": "median", "mad": "MAD", "iqr": "IQR", "u_vs_cgp": "U"}
COLUMNS = ["table", "problem", "size", "method", "statistic", "published", "ours", "ratio"]
COLUMNS += ["percentile", "verdict", "error"]


def placed(data: Evidence, statistics: Collection[str] = NAMES) -> pd.DataFrame:
    """A row for each published number of a cell that has runs enough.

    `ours` is the median of all our runs, or else the middle value over the samples of 50. `error`
    is how far chance alone would move the logarithm of `ratio`.
    """
    rows = []
    for (cell, statistic), number in walker_miller.measured().items():
        runs = data.find(cell) if statistic in statistics else None
        plain = data.find((*cell[:2], "CGP")) if statistic == "u_vs_cgp" else runs
        if runs is None or plain is None or min(len(runs), len(plain)) < FEWEST_RUNS:
            continue
        if statistic == "u_vs_cgp":
            draws = _u(runs, plain)
        else:
            picks = stats.picks_of_50(len(runs))
            draws = stats.limits(runs, walker_miller.STATISTICS[statistic], picks)
        coarse = number.note == "printed in thousands" and statistic in ("effort", "u_vs_cgp")
        percentile, verdict = stats.place(number.value, draws, rounding=50 * coarse)
        ours = stats.median(runs) if statistic == "median" else np.median(draws[0])
        verdict = "capped" if np.median(draws[0]) != np.median(draws[1]) else verdict
        # The draws hold the paper's share of the chance, and from a small sample ours as well.
        our_share = PAPERS_RUNS / len(runs) * (len(runs) >= stats.LARGE)
        error = np.log(np.maximum(draws[0], 1)).std() * math.sqrt(1 + our_share)
        name = number.table, *cell[:3], NAMES[statistic]
        found = float(ours), ours / number.value, round(percentile, 1), verdict, round(error, 4)
        rows.append((*name, number.value, *found))
    return pd.DataFrame(rows, columns=COLUMNS)


def ratios(numbers: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """For groups of `placed` rows: how many agree, and the geometric mean of ours ÷ published.

    Group by statistic, or pass only one: the numbers of one cell share their chance. `by` may
    name "kind", which is CGP or ECGP.
    """
    numbers = numbers.assign(kind=numbers.method.str.replace(r"-\d+", "", regex=True))
    table = []
    for group, rows in numbers.query("verdict != 'capped' and ratio > 0").groupby(by, sort=False):
        logs = zip(np.log(rows.ratio), Z * rows.error, strict=True)
        mean = pooled(Effect(centre, centre - reach, centre + reach) for centre, reach in logs)
        ends = np.exp([mean.estimate, mean.low, mean.high]).round(4)
        table.append((*group, len(rows), (rows.verdict == "agrees").sum(), *ends))
    return pd.DataFrame(table, columns=[*by, "numbers", "agree", "ratio", "low", "high"])


def ratios_by_reading(groups: Mapping[str, Collection[Cell]]) -> pd.DataFrame:
    """`ratios` of the confirmatory medians in named groups of cells, under each reading that
    changes any of a group's cells."""
    tables = []
    for group, cells in groups.items():
        for reading in plan.readings_of(cells):
            runs = {cell: records.read(plan.under(reading, cell)) for cell in cells}
            medians = placed(Evidence(runs.get), ["median"]).assign(group=group, reading=reading)
            tables.append(ratios(medians, ["group", "reading"]))
    return pd.concat(tables, ignore_index=True)


def _u(modular: pd.DataFrame, plain: pd.DataFrame) -> Limits:
    """U for each pair of samples. Two capped runs tie."""
    a, b = (
        stats.values(runs, stats.NEVER)[stats.picks_of_50(len(runs), stream)]
        for stream, runs in enumerate((modular, plain))
    )
    longer, shorter = (np.sum(x[:, :, None] > y[:, None], axis=(1, 2)) for x, y in ((a, b), (b, a)))
    u = (walker_miller.PAIRS + longer - shorter) / 2
    return u, u
