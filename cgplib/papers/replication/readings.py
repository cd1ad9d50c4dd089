"""Several readings of Walker & Miller's text, side by side against their medians."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from cgplib.experiments.statistics import Estimate
from cgplib.papers.replication import placing, setups, walker_miller
from cgplib.papers.replication.study import PaperStudy
from cgplib.papers.replication.walker_miller import Runs


def published_values(problem: str, statistic: str = "median") -> dict[str, dict[int, float]]:
    """The paper's tabulated medians or efforts on a problem, as `{method: {size: value}}`."""
    numbers = walker_miller.published().query("problem == @problem and statistic == @statistic")
    tabulated = numbers[numbers.table.isin(walker_miller.NUMERALS)]
    return {
        method: dict(zip(rows["size"], rows.value, strict=True))
        for method, rows in tabulated.groupby("method", sort=False)
    }


def show_grid(study: PaperStudy, family: str) -> None:
    """The confirmatory study's medians over the published ones, under each reading of a family."""
    if study.needs_plan("The table of other readings"):
        groups = {kind: setups.tabulated(family, kind=kind) for kind in ("CGP", "ECGP")}
        caption = (
            "Our medians over the published ones under each reading, from the confirmatory study: "
            "the geometric mean, with its 95% interval."
        )
        study.table("readings", readable(placing.ratios_by_reading(groups)), caption)


def readable(ratios: pd.DataFrame) -> pd.DataFrame:
    """A table of `placing.ratios`, for people."""
    labels = list(ratios.columns[:-5])
    names = {"agree": "Agree", "ratio": "Ours ÷ published", "low": "From", "high": "To"}
    table = ratios.assign(agree=ratios.agree.astype(str) + " of " + ratios.numbers.astype(str))
    table = table.set_index(labels)[list(names)].rename(columns=names)
    return table.rename_axis(["Method" if n in ("kind", "group") else n.title() for n in labels])


def scorecards(readings: Mapping[str, Runs]) -> pd.DataFrame:
    """The scorecard's rows under each reading. Runs are named `(problem, size, method)`."""
    tables = walker_miller.published().query("statistic == 'median'").table.unique()
    return pd.DataFrame(
        {"reading": reading, **row}
        for reading, runs in readings.items()
        for table in tables
        for row in walker_miller.scores(table, runs)
    )


def side_by_side(cards: pd.DataFrame) -> pd.DataFrame:
    """A row for each published median, with the ratio to it and the verdict of each reading."""
    rows: dict[tuple[str, str], dict[str, object]] = {}
    for card in cards.itertuples():
        row = rows.setdefault((f"{card.problem} {card.size}", card.method), {})
        row["Published"] = card.published
        row[f"{card.reading} ratio"] = Estimate(card.ratio, "≥" * (card.verdict == "capped"))
        row[f"{card.reading} verdict"] = card.verdict
    index = pd.MultiIndex.from_tuples(list(rows), names=["Problem", "Method"])
    return pd.DataFrame(list(rows.values()), index=index, dtype=object)


def tally(cards: pd.DataFrame, by: list[Any]) -> pd.DataFrame:
    """Scorecard rows in groups: how many agree, and the geometric mean of ours ÷ published.

    The count is blank where the runs are too few for a verdict.
    """
    table = {}
    for group, rows in cards.groupby(by, sort=False):
        known = rows[rows.verdict != "capped"]
        table[group] = {
            "Medians": len(rows),
            "Agree": np.nan
            if (rows.verdict == "untested").any()
            else (rows.verdict == "agrees").sum(),
            "Within a factor of 2": known.ratio.between(0.5, 2).sum(),
            "Ratio": Estimate(np.exp(np.log(rows.ratio).mean()), "≥" * (len(known) < len(rows))),
        }
    index = pd.MultiIndex.from_tuples(list(table), names=by)
    index = index if len(by) > 1 else index.get_level_values(0)
    return pd.DataFrame(list(table.values()), index, dtype=object)
