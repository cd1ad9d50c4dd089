"""The records of one experiment: computing them, resuming them and checking them."""

from __future__ import annotations

import math
import os
from concurrent.futures import Executor
from typing import Any

import numpy as np
import pandas as pd

from cgplib.experiments.repeat import Row, run_each
from cgplib.experiments.saved import SavedRuns, to_record
from cgplib.papers import folders
from cgplib.papers.results import parse_records
from cgplib.writing import check_writable


def compute(
    seeds: list[int],
    settings: dict[str, Any],
    key: str,
    jobs: int | None,
    executor: Executor | None,
) -> tuple[pd.DataFrame, int]:
    """A record for each seed, and how many of them an earlier attempt had already saved."""
    check_writable(folders.cache(), "saved runs (CGPLIB_RUN_CACHE moves them)")
    saved = SavedRuns(folders.cache(), key)
    records = saved.read()
    missing = [seed for seed in seeds if seed not in records]

    def keep(row: Row) -> None:
        records[row["seed"]] = to_record(row)
        saved.add(records[row["seed"]])

    progress = False if os.environ.get("TQDM_DISABLE") else None  # `reproduce` sets it.
    run_each(missing, settings, keep, jobs=jobs, executor=executor, progress=progress)
    # Through text, so that a notebook sees the same whether it computes its records or reads them.
    text = pd.DataFrame([records[seed] for seed in seeds]).to_csv(index=False)
    return parse_records(text), len(seeds) - len(missing)


def with_programs(
    records: pd.DataFrame, problem: Any, representation: Any, check_unsolved: bool
) -> tuple[pd.DataFrame, int]:
    """Records as `repeat` returns them, each solution confirmed by the plain interpreter.

    Also counts the runs whose error the interpreter does not get. That is no failure, because
    a last-bit difference in `sin` or `exp` can grow without limit inside an evolved program.
    """
    programs, inexact = [], 0
    for run in records.itertuples():
        drawn = problem.for_seed(run.seed)
        program = representation.genotype(drawn, np.array(run.genes.split(), dtype=int)).program
        programs.append(program)
        if run.solved or check_unsolved:
            error, solved = drawn.verify(program)
            if run.solved and not solved:
                raise RuntimeError(
                    f"the run with seed {run.seed} is recorded as solved, "
                    f"but the plain interpreter finds an error of {error}"
                )
            inexact += not math.isclose(error, run.error, rel_tol=1e-4, abs_tol=1e-6)
    return records.drop(columns="genes").assign(program=pd.Series(programs, dtype=object)), inexact
