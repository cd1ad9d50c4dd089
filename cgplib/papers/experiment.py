"""The records of one experiment: computing them, resuming them and checking them."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from dataclasses import fields
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from cgplib.comparison import Experiment
from cgplib.experiments.repeat import COLUMNS, Row, run_all
from cgplib.experiments.saved import SavedRuns, checksum, genes_text, to_record
from cgplib.papers import folders
from cgplib.papers.results import Name, parse_records
from cgplib.program import Program
from cgplib.search.defaults import default_settings
from cgplib.search.evolve import evolve
from cgplib.writing import check_writable


def compute(
    experiments: Mapping[Name, Experiment],
    keys: Mapping[Name, str],
    jobs: int | None,
    executor: Executor | None,
) -> dict[Name, tuple[pd.DataFrame, int]]:
    """For each, a record for every seed, and how many of them an earlier attempt had saved."""
    if not experiments:
        return {}
    check_writable(folders.cache(), "saved runs (CGPLIB_RUN_CACHE moves them)")
    saved = {name: SavedRuns(folders.cache(), keys[name]) for name in experiments}
    records = {name: each.read() for name, each in saved.items()}
    missing = {
        name: ([seed for seed in seeds if seed not in records[name]], settings)
        for name, (seeds, settings) in experiments.items()
    }

    def keep(name: Name, row: Row) -> None:
        records[name][row["seed"]] = to_record(row)
        saved[name].add(records[name][row["seed"]])

    _send_own_modules_along()
    progress = False if os.environ.get("TQDM_DISABLE") else None  # `reproduce` sets it.
    run_all(missing, keep, jobs=jobs, executor=executor, progress=progress)
    found = {}
    for name, (seeds, _) in experiments.items():
        # Through text, so that a notebook sees the same whether it computes or reads its records.
        text = pd.DataFrame([records[name][seed] for seed in seeds]).to_csv(index=False)
        found[name] = parse_records(text), len(seeds) - len(missing[name][0])
    return found


def measured(records: pd.DataFrame, programs: pd.Series, experiment: Experiment) -> pd.DataFrame:
    """With what a comparison measures of each run's program."""
    rows = records.assign(program=programs).to_dict("records")
    more = pd.DataFrame(experiment.record(("", ""), row) for row in rows)
    return records.join(more[["test_error", "size"]])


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
        start = settings.get("start")
        given = start.representation if start else settings["representation"]
        genotype = default_settings(problem, given, settings["search"])[0].genotype(problem, genes)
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
