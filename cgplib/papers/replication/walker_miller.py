"""Walker & Miller's published numbers, and their two kinds of table with ours beside them.

Runs are found by name: `(problem, size, method)`, such as `("parity", 6, "ECGP-5")`.
"""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cgplib.experiments import statistics as stats
from cgplib.experiments.statistics import FEWEST_RUNS, PAPERS_RUNS, Estimate

NUMERALS = "I II III IV V VI VII VIII IX X XI XII XIII XIV XV XVI".split()  # noqa: SIM905
SIZE_NAMES = {"polynomial": "Degree", "lawnmower": "Squares"}  # The others count bits.
SPEED_UPS = {  # (slower, faster) for the tables that print such ratios.
    **dict.fromkeys(["V", "VII", "IX"], [("CGP", "ECGP-5")]),
    "XIII": [("CGP", "ECGP-5"), ("PDGP", "CGP"), ("GP", "CGP"), ("GP-ADF", "ECGP-5")],
}
PAIRS = PAPERS_RUNS**2  # What U is counted out of.
Runs = Mapping[Any, pd.DataFrame]
Rows = dict[tuple[int, str], dict[str, Any]]  # (size, "ours" or "published") -> column -> value


def published(table: int | str | None = None) -> pd.DataFrame:
    """The paper's numbers, a row each: all, or those of one table (4 or "IV").

    `origin` says whether the authors measured a number or quoted it from other work.
    """
    numbers = _numbers().copy()
    if table is None:
        return numbers
    name = dict(enumerate(NUMERALS, 1)).get(table, table)  # type: ignore[arg-type]
    if name not in set(numbers.table):
        raise ValueError(f"Walker & Miller publish no results in table {table}: try III to XVI")
    return numbers[numbers.table == name]


@cache
def _numbers() -> pd.DataFrame:
    return pd.read_csv(Path(__file__).with_name("walker_miller_2008.csv"), keep_default_na=False)


@cache
def measured() -> dict[tuple[Any, str], Any]:
    """The rows of the authors' own numbers, by cell and statistic."""
    return {
        (
            (row.problem, row.size, row.method, *[row.note] * ("nodes" in row.note)),
            row.statistic,
        ): row
        for row in _numbers().query("origin == 'measured'").itertuples()
    }


def printed(cell: tuple[Any, ...], statistic: str) -> float:
    """One of the authors' own numbers, or NaN if they print none."""
    row = measured().get((cell, statistic))
    return row.value if row else math.nan


def every_40th(evaluations: Any) -> Any:
    """When a run would be found solved, if one looked only at every 40th generation."""
    return np.ceil((evaluations - 1) / 160) * 160 + 1


def as_looked_at(runs: pd.DataFrame) -> pd.DataFrame:
    return runs.assign(evaluations=every_40th(runs.evaluations))


def effort(runs: pd.DataFrame) -> Estimate:
    """The effort as the paper seems to take it: over every 40th generation."""
    return stats.effort(as_looked_at(runs))


STATISTICS = {  # Each takes many samples at once, a row each.
    "effort": lambda rows: stats.efforts(every_40th(rows)),
    "median": stats.medians,
    "mad": stats.mads,
    "iqr": stats.iqrs,
}


def against_gp() -> pd.DataFrame:
    """The paper's comparisons with tree GP: the name of a cell, its effort, and the rival's."""
    efforts = published().query("statistic == 'effort' and table in @NUMERALS")
    own, quoted = efforts.query("origin == 'measured'"), efforts.query("method in ['GP', 'GP-ADF']")
    pairs = own.merge(quoted, on=["problem", "size"], suffixes=("", "_rival"))
    pairs = pairs.sort_values("method_rival", kind="stable")
    rows = {
        f"{row.problem} {row.size}, {row.method} against {row.method_rival}": {
            "cell": (row.problem, row.size, row.method),
            "effort": row.value,
            "rival": row.value_rival,
        }
        for row in pairs.itertuples()
    }
    return pd.DataFrame.from_dict(rows, orient="index")


def effort_table(table: int | str, runs: Runs) -> tuple[pd.DataFrame, str]:
    """A table of computational effort, and the note that explains it."""
    numbers = _published(table, "effort")
    quoted = numbers[numbers.origin == "quoted"]
    rows: Rows = {}
    for size, ours, theirs in _sizes(numbers, runs):
        paper = {row.method: Estimate(row.value) for row in theirs.itertuples()}
        elsewhere = {method: paper[method] for method in quoted.method if method in paper}
        own = {method: effort(sample) for method, sample in ours.items()}
        rows[size, "ours"] = own | _solved(ours)
        rows[size, "published"] = {
            f"{method} (quoted)" if method in elsewhere else method: value
            for method, value in paper.items()
        }
        for source, known in (("ours", own | elsewhere), ("published", paper)):
            for slow, fast in SPEED_UPS.get(numbers.table.iloc[0], []):
                if slow in known and fast in known:
                    rows[size, source][f"{slow} ÷ {fast}"] = known[slow].over(known[fast])
    frame = _frame(rows, numbers)
    order = sorted(frame, key=lambda name: ("solved" in name, "÷" in name, "quoted" in name))
    note = "Evaluations needed to succeed with probability 0.99, over every 40th generation."
    if len(quoted):
        note += " The authors quoted the columns so marked from other work; we did not run those."
    if len(certain := quoted[quoted.note == "z=1.0"]):
        cells = ", ".join(f"{row.method} at {row.size}" for row in certain.itertuples())
        note += f" Quoted for probability 1: {cells}."
    return frame[order], note + _caveats(frame, numbers)


def median_table(
    table: int | str, runs: Runs, scored: list[dict[str, Any]] | None = None, source: str = "ours"
) -> tuple[pd.DataFrame, str]:
    """A table of median, MAD, IQR and U, and the note that explains it.

    The verdicts are the `scores` of `runs`, or else those `scored` on the runs of `source`.
    """
    numbers = _published(table, "median")
    scored = scores(table, runs) if scored is None else scored
    verdicts = {(row["size"], row["method"]): row["verdict"] for row in scored}
    pairs: set[int] = set()
    titles = {"median": "ME", "mad": "MAD", "iqr": "IQR", "u_vs_cgp": "U"}
    rows: Rows = {}
    for size, ours, theirs in _sizes(numbers, runs):
        own = rows[size, "ours"] = _solved(ours)
        paper = rows[size, "published"] = {}
        for method, sample in ours.items():
            own[f"{method} ME"] = stats.median(sample)
            own[f"{method} MAD"] = stats.mad(sample)
            own[f"{method} IQR"] = stats.iqr(sample)
            own[f"{method} verdict"] = verdicts.get((size, method), math.nan)
            if method != "CGP" and "CGP" in ours:
                u, p, share = stats.mann_whitney(sample, ours["CGP"])
                pairs.add(len(sample) * len(ours["CGP"]))
                if len(sample) >= FEWEST_RUNS and (sample.solved.any() or ours["CGP"].solved.any()):
                    own[f"{method} p"] = p
                own[f"{method} U"] = Estimate(round(share * PAIRS, 1), u.bound)
        for row in theirs.itertuples():
            paper[f"{row.method} {titles[row.statistic]}"] = row.value
            if row.note.startswith("p<"):
                paper[f"{row.method} p"] = row.note.removeprefix("p")
    frame = _frame(rows, numbers)
    methods = _methods(numbers, runs)
    order = [f"{m} {name}" for m in methods for name in ("ME", "MAD", "IQR", "verdict", "solved")]
    order += [f"{m} {name}" for m in methods for name in ("U", "p")]
    note = (
        "Median evaluations (ME), median absolute deviation (MAD) and interquartile range (IQR). "
        "A published median agrees if it lies in the central 95% of the medians of 50 runs drawn "
        f"from {source}. U says in how many of {PAIRS:,} "
        "pairs of runs ECGP took longer than CGP, and p is two-sided."
    )
    if others := sorted(pairs - {PAIRS}):
        counted = " or ".join(f"{count:,}" for count in others)
        note += f" Our U is scaled from {counted} to the paper's {PAIRS:,} pairs."
    if min(pairs, default=PAIRS) < FEWEST_RUNS**2:
        note += f" Below {FEWEST_RUNS} runs we give no p, and no median is judged."
    return frame[[name for name in order if name in frame]], note + _caveats(frame, numbers)


def scores(table: int | str, runs: Runs, unlike: Collection[Any] = ()) -> list[dict[str, Any]]:
    """The scorecard's rows for one table of medians. Cells `unlike` the paper's are untested."""
    numbers = _published(table, "median")
    return [
        {
            "table": row.table,
            "problem": row.problem,
            "size": row.size,
            "method": row.method,
            "published": row.value,
            "ours": float(stats.median(sample)),
            "ratio": round(stats.median(sample) / row.value, 4),
            "verdict": _verdict(sample, row.value, cell not in unlike),
            "runs": len(sample),
            "solved": int(sample.solved.sum()),
        }
        for row in numbers[numbers.statistic == "median"].itertuples()
        if (sample := runs.get(cell := (row.problem, row.size, row.method))) is not None
    ]


def _verdict(sample: pd.DataFrame, median: float, comparable: bool) -> str:
    verdict = stats.agreement(sample, median)
    return verdict if comparable or stats.median(sample).bound else "untested"


def _published(table: int | str, statistic: str) -> pd.DataFrame:
    numbers = published(table)
    if statistic not in set(numbers.statistic):
        raise ValueError(f"table {table} of Walker & Miller is no table of {statistic}s")
    return numbers


def _methods(numbers: pd.DataFrame, runs: Runs) -> list[str]:
    """The paper's methods and ours, from CGP to the largest modules."""
    problem = numbers.problem.iloc[0]
    named = {name[2] for name in runs if len(name) == 3 and name[0] == problem}
    modular = {method for method in named if re.fullmatch(r"ECGP-\d+", str(method))}
    methods = modular.union(numbers[numbers.origin == "measured"].method)
    return sorted(methods, key=lambda method: (len(method), method))


def _sizes(numbers: pd.DataFrame, runs: Runs) -> Iterator[tuple[int, Runs, pd.DataFrame]]:
    """Each size with our runs by method and the paper's rows. Either may be empty."""
    problem = numbers.problem.iloc[0]
    methods = _methods(numbers, runs)
    names = [name for name in runs if len(name) == 3 and name[0] == problem and name[2] in methods]
    if not names:
        example = (problem, int(numbers["size"].iloc[0]), methods[0])
        raise ValueError(f"table {numbers.table.iloc[0]} needs runs with names such as {example}")
    sizes = {*numbers["size"].tolist(), *(name[1] for name in names)}
    for size in sorted(sizes, reverse=problem == "polynomial"):  # As the paper has them.
        ours = {m: runs[problem, size, m] for m in methods if (problem, size, m) in runs}
        yield size, ours, numbers[numbers["size"] == size]


def _solved(ours: Runs) -> dict[str, Any]:
    return {f"{method} solved": f"{r.solved.sum()} of {len(r)}" for method, r in ours.items()}


def _frame(rows: Rows, numbers: pd.DataFrame) -> pd.DataFrame:
    rows = {label: row for label, row in rows.items() if row}
    names = [SIZE_NAMES.get(numbers.problem.iloc[0], "Bits"), "Source"]
    index = pd.MultiIndex.from_tuples(list(rows), names=names)
    frame = pd.DataFrame(list(rows.values()), index=index, dtype=object)
    counts = [name for name in frame if name.endswith(" solved")]
    tallies = (text.split(" of ") for name in counts for text in frame[name].dropna())
    return frame.drop(columns=counts) if all(a == b for a, b in tallies) else frame


def _caveats(frame: pd.DataFrame, numbers: pd.DataFrame) -> str:
    note = ""
    if (numbers.note == "printed in thousands").any():
        note += " The paper prints this whole table in thousands. We multiply its rows out."
    if any(name.endswith(" solved") for name in frame):
        note += (
            " Some runs hit the cap on evaluations: ≥, ≤ and ≈ mark the numbers that this leaves "
            "as a bound or inexact, and a number that it leaves unknown is blank."
        )
    return note
