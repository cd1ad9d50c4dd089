"""The confirmatory study's records: a compressed CSV for each family, with a row for each run.

A row has no seed, as `Experiment.seeds` gives them in the rows' order.
"""

from __future__ import annotations

import lzma
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import pandas as pd

from cgplib.papers import folders
from cgplib.papers.replication import setups
from cgplib.papers.replication.confirmatory import plan
from cgplib.papers.replication.confirmatory.plan import Experiment
from cgplib.papers.replication.evidence import Evidence

FOLDER = Path("confirmatory", "runs")


def path(family: str, folder: Path | None = None) -> Path:
    return (folder or folders.home() / "figures") / FOLDER / f"{family}.csv.xz"


def text(records: Mapping[Experiment, pd.DataFrame]) -> str:
    labelled = {experiment.label: runs for experiment, runs in records.items()}
    table = pd.concat(labelled, names=["experiment", "run"]).reset_index("experiment")
    return table.to_csv(index=False, lineterminator="\n")


def stored_text(family: str, folder: Path | None = None) -> str:
    """A family's records as `text` wrote them; empty if they are missing or damaged."""
    try:
        return lzma.decompress(path(family, folder).read_bytes()).decode()
    except (FileNotFoundError, lzma.LZMAError):
        return ""


def read(experiment: Experiment) -> pd.DataFrame:
    """An experiment's committed records."""
    file = path(experiment.cell[0])
    runs = (_by_label(file, file.stat().st_mtime_ns) if file.is_file() else {}).get(
        experiment.label
    )
    if runs is None or len(runs) != experiment.runs:
        raise ValueError(f"{file} is missing or damaged: restore it, or `cgplib reproduce --full`")
    return runs


def evidence(reading: str = plan.PRIMARY) -> Evidence:
    return Evidence(lambda cell: read(plan.under(reading, cell)))


@lru_cache(len(setups.SECTIONS))
def _by_label(file: Path, written: int) -> dict[str, pd.DataFrame]:
    """`written` is there for the cache: a file that has been replaced is read again."""
    try:
        table = pd.read_csv(file, dtype=defaultdict(lambda: str, solved=bool, evaluations=int))
    except (lzma.LZMAError, EOFError):
        return {}
    # Python's float reads back every bit; the default parser of pandas 2 does not.
    reals = table.columns.difference(["experiment", "solved", "evaluations", "genes_crc"])
    table = table.astype(dict.fromkeys(reals, float))
    groups = table.groupby("experiment", sort=False)[list(table.columns[1:])]
    return {label: runs.reset_index(drop=True) for label, runs in groups}
