"""Computing the confirmatory study's records: all of them, or a sample as a check."""

from __future__ import annotations

import lzma
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from cgplib.experiments.fingerprint import fingerprint
from cgplib.experiments.saved import SavedRuns, checksum, genes_text
from cgplib.experiments.stopping import Halt
from cgplib.papers import folders
from cgplib.papers.provenance import machine
from cgplib.papers.replication.confirmatory import plan, records
from cgplib.papers.replication.confirmatory.plan import Experiment
from cgplib.papers.replication.measures import measures
from cgplib.papers.tally import Tally
from cgplib.search.evolve import evolve
from cgplib.writing import write_together

BATCH = 25  # Runs that travel, and are saved, together.
Batch = tuple[Experiment, range]
Rows = list[dict[str, Any]]


def recompute(
    families: Sequence[str], executor: Executor, folder: Path, replace: bool, say: Callable
) -> Tally:
    """Compute every run of these families, or take it from an interrupted attempt.

    Records that differ from those in `folder` go beside it, unless `replace`.
    """
    chosen = [each for each in plan.experiments() if each.cell[0] in families]
    saved = {each: SavedRuns(folders.cache(), _key(each)) for each in chosen}
    done = {each: set(saved[each].read()) for each in chosen}
    batches = [(each, runs) for each in chosen for runs in _batches(each)]
    missing = [(each, runs) for each, runs in batches if runs.start not in done[each]]
    # A short run is mostly Python, which only one thread runs at a time, so the experiments take
    # turns. That also starts each one's first runs, which may go on for minutes, early.
    missing.sort(key=lambda batch: batch[1].start / batch[0].runs)
    total, left = (sum(len(runs) for _, runs in these) for these in (batches, missing))
    tally, spoke = Tally(resumed=total - left), time.monotonic()
    say(f"Confirmatory study: {left:,} of {total:,} runs to compute")
    for (experiment, runs), rows in _computed(missing, executor):
        saved[experiment].add({"seed": runs.start, "rows": rows})
        left -= len(runs)
        if time.monotonic() > spoke + 30:
            say(f"Confirmatory study: {left:,} runs to go")
            spoke = time.monotonic()
    for family in families:
        found = {e: _gathered(saved[e]) for e in plan.experiments() if e.cell[0] == family}
        tally += _publish(family, records.text(found), folder, replace, say)
    return tally


def check_sample(families: Sequence[str], executor: Executor) -> Tally:
    """Recompute the shortest run of each primary experiment of these families, and under each
    other reading that of each family's and method's smallest."""
    chosen = [each for each in plan.experiments() if each.cell[0] in families]
    smallest = {(e.reading, e.cell[0], e.cell[2].partition("-")[0]): e for e in reversed(chosen)}
    chosen = [e for e in chosen if e.reading == plan.PRIMARY or e in smallest.values()]
    shortest = {each: int(records.read(each).evaluations.idxmin()) for each in chosen}
    tally = Tally()
    batches = [(each, range(run, run + 1)) for each, run in shortest.items()]
    for (experiment, runs), (ours,) in _computed(batches, executor):
        recorded = records.read(experiment).loc[runs.start, list(ours)]
        same = recorded.equals(pd.Series(ours, dtype=object))
        tally += Tally(identical=1) if same else Tally(different=1, where=(experiment.label,))
    return tally


def run_batch(experiment: Experiment, runs: range, halt: threading.Event) -> Rows:
    """What a worker does. The plain interpreter must confirm the first of its runs."""
    settings, seeds = _prepared(experiment)
    rows: Rows = []
    for index in runs:
        budget: dict[str, Any] = settings | {"max_evaluations": experiment.cap(index)}
        run = evolve(**budget, seed=seeds[index], progress=False, stop=halt)
        if halt.is_set() or run.stop_reason == "interrupted":
            return []
        if not rows and run.problem.verify(run.program) != (run.error, run.solved):
            raise RuntimeError(f"the plain interpreter disputes run {index} of {experiment.label}")
        outcome = {"solved": run.solved, "error": run.error, "evaluations": run.evaluations}
        genes = {"genes_crc": checksum(genes_text(run.genotype))}
        rows.append(outcome | genes | measures(experiment.cell, run.problem, run.program))
    return rows


@cache
def _prepared(experiment: Experiment) -> tuple[dict[str, Any], list[int]]:
    return experiment.settings(), experiment.seeds()


def _key(experiment: Experiment) -> str:
    caps = experiment.cap(0), experiment.cap(experiment.runs)
    return fingerprint((plan.SEED, experiment.label, experiment.runs, caps, experiment.settings()))


def _batches(experiment: Experiment) -> list[range]:
    """A run that may go on for minutes is a batch of its own."""
    alone = [n for n in range(experiment.runs) if experiment.cap(n) == plan.RUN_ON]
    starts = [*alone, *range(len(alone), experiment.runs, BATCH)]
    return list(map(range, starts, [*starts[1:], experiment.runs]))


def _computed(batches: Iterable[Batch], executor: Executor) -> Iterator[tuple[Batch, Rows]]:
    """Each batch with its rows, as it ends. Whatever ends the loop early stops the others."""
    halt = Halt(processes=not isinstance(executor, ThreadPoolExecutor))
    tasks = {}
    try:
        for batch in batches:
            tasks[executor.submit(run_batch, *batch, halt)] = batch
        for task in as_completed(tasks):
            if not task.result():
                raise KeyboardInterrupt  # Ctrl-C reached a worker first.
            yield tasks.pop(task), task.result()
    finally:
        halt.stop([task for task in tasks if not task.cancel()])


def _gathered(saved: SavedRuns) -> pd.DataFrame:
    return pd.DataFrame(row for _, batch in sorted(saved.read().items()) for row in batch["rows"])


def _publish(family: str, text: str, folder: Path, replace: bool, say: Callable) -> Tally:
    """Compare a family's records with the committed ones, and write them if they are new there."""
    ours, committed = text.splitlines()[1:], records.stored_text(family).splitlines()[1:]
    differing = Counter(
        a.partition(",")[0] for a, b in zip(ours, committed, strict=False) if a != b
    )
    compared = min(len(ours), len(committed))
    same, new = compared - differing.total(), len(ours) - compared
    there = records.stored_text(family, folder)
    if there != text:
        if there and not replace:
            folder = folders.workspace() / "results" / "differing"
            say(f"  wrote the {family} records to {folder}; --replace replaces the earlier ones")
        file = records.path(family, folder)
        made_by = "".join(f"{name}: {value}\n" for name, value in machine().items())
        write_together({file: lzma.compress(text.encode()), file.with_name("made_by.txt"): made_by})
    return Tally(same, differing.total(), new, where=tuple(differing))
