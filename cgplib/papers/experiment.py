"""The records of one experiment: computing them, resuming them and checking them."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import fields
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from cgplib.experiments.repeat import COLUMNS, Row, run_each
from cgplib.experiments.saved import SavedRuns, checksum, genes_text, to_record
from cgplib.papers import folders
from cgplib.papers.results import parse_records
from cgplib.program import Program
from cgplib.search.evolve import evolve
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

    _send_own_modules_along()
    progress = False if os.environ.get("TQDM_DISABLE") else None  # `reproduce` sets it.
    run_each(missing, settings, keep, jobs=jobs, executor=executor, progress=progress)
    # Through text, so that a notebook sees the same whether it computes its records or reads them.
    text = pd.DataFrame([records[seed] for seed in seeds]).to_csv(index=False)
    return parse_records(text), len(seeds) - len(missing)


def _send_own_modules_along() -> None:
    """A worker cannot import a module that lies beside the notebooks, so its code must travel."""
    import cloudpickle

    beside = f"{folders.notebooks()}{os.sep}"
    for module in list(sys.modules.values()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(beside):
            cloudpickle.register_pickle_by_value(module)


def with_programs(records: pd.DataFrame, settings: dict[str, Any], fresh: bool) -> pd.DataFrame:
    """Records as `repeat` returns them. The plain interpreter must confirm `fresh` ones exactly."""
    programs: list[Program] = []
    for run in records.itertuples():
        if "genes" not in records:
            programs.append(_Unrecorded(partial(_rerun, settings, run.seed, run.genes_crc)))
            continue
        problem = settings["problem"].for_seed(run.seed)
        genes = np.array(run.genes.split(), dtype=int)
        genotype = settings["representation"].genotype(problem, genes)
        programs.append(genotype.found_by(run.seed).program)
        if fresh:
            error, solved = problem.verify(programs[-1])
            if (error, solved) != (run.error, run.solved):
                raise RuntimeError(
                    f"the run with seed {run.seed} is recorded as {run.stop_reason} with an error "
                    f"of {run.error!r}, but the plain interpreter finds {error!r}"
                )
    return records.assign(program=pd.Series(programs, dtype=object))[COLUMNS]


def _rerun(settings: dict[str, Any], seed: int, genes_crc: str) -> Program:
    run = evolve(**settings, seed=seed, progress=False)
    if run.stop_reason == "interrupted":
        raise KeyboardInterrupt
    if checksum(genes_text(run.genotype)) != genes_crc:
        raise RuntimeError(f"seed {seed} no longer gives the recorded run: set recompute = True")
    return run.program


class _Unrecorded(Program):
    """A program whose genes were not kept. Its first use repeats the run from the seed."""

    def __init__(self, rerun: Callable[[], Program]) -> None:
        vars(self)["rerun"] = rerun

    def __getattribute__(self, name: str) -> Any:
        if name in _FIELDS:
            vars(self).update(vars(self.rerun()))
            del vars(self)["rerun"]
            object.__setattr__(self, "__class__", Program)  # From now on it is like any other.
        return object.__getattribute__(self, name)


_FIELDS = {field.name for field in fields(Program)}
