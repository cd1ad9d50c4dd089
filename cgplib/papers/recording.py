"""How a study's notebook gets its runs: from the committed records, or by computing them."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cgplib.comparison import Comparison, Experiment, plan
from cgplib.experiments import cluster
from cgplib.experiments.fingerprint import fingerprint
from cgplib.experiments.repeat import run_seeds
from cgplib.papers import experiment, folders, pictures
from cgplib.papers.parameters import QUICK_EVALUATIONS, QUICK_RUNS
from cgplib.papers.presenting import Presenter
from cgplib.papers.results import OUTCOME, Name, Results, digest, file_name, slug

OPTIONS = ("representation", "search", "max_evaluations", "max_generations")
COMPARED = ["test_error", "size", "improvements"]  # What a Comparison needs beyond the outcome.


class Recorder(Presenter):
    """The part of a `Study` that makes experiments."""

    def __init__(
        self,
        results: Results,
        out: Path | None,
        shell: Any,
        recompute: bool,
        jobs: int | None,
        scheduler: str | None,
    ) -> None:
        super().__init__(results, out, shell)
        section, own = results.section, results.settings
        self._count, self.seed, self.quick = own["runs"], own["seed"], own["quick"]
        self.recompute, self.jobs = recompute, jobs
        self.runs: dict[Name, pd.DataFrame] = {}
        self._known: dict[Name, tuple[dict[str, Any], pd.DataFrame]] = {}  # With `runs_of`'s.
        self._names: dict[str, Name] = {}  # By the label of their file.
        self._figures = folders.committed(section)
        self._committed = Results.read(self._figures, section) or Results(section)
        self._client = cluster.connect(scheduler) if scheduler else None

    def repeat(
        self,
        name: Name,
        problem: Any,
        representation: Any = None,
        *,
        runs: int | None = None,
        search: Any = None,
        max_evaluations: int | None = None,
        max_generations: int | None = None,
        keep_genes: bool = False,
    ) -> pd.DataFrame:
        """`cgplib.repeat`, with a stream of seeds that follows from the study's seed and `name`.

        The result is also kept as `study.runs[name]`. A program that is read from the records is
        evolved again from its seed when first used, unless they were made with `keep_genes`.
        """
        if not isinstance(name, str):
            name = tuple(part.item() if isinstance(part, np.generic) else part for part in name)
        stream = int(fingerprint((self.seed, slug(name))), 16)
        seeds = run_seeds(stream, self._count if runs is None else self._limited(runs))
        options = zip(
            OPTIONS, (representation, search, max_evaluations, max_generations), strict=True
        )
        settings = self._settings(problem=problem, **dict(options))
        self._obtain({name: Experiment(seeds, settings)}, slug, ["genes"] * keep_genes)
        return self.runs[name].copy()

    def compare(
        self,
        name: str,
        problems: Any,
        methods: Any,
        *,
        runs: int | None = None,
        max_evaluations: Any = None,
        max_generations: Any = None,
        keep_seconds: bool = False,
    ) -> Comparison:
        """`cgplib.compare` with the study's seed. It keeps `study.runs[name, problem, method]`.

        With `keep_seconds` the records hold each run's CPU time too. A rerun that finds all the
        same runs goes on using those times, so that what is made of them does not change.
        """
        count = self._count if runs is None else self._limited(runs)
        budgets = {"max_evaluations": max_evaluations, "max_generations": max_generations}
        planned: dict[Any, Experiment] = {
            (str(name), *cell): Experiment(each.seeds, self._settings(**each.settings))
            for cell, each in plan(problems, methods, runs=count, seed=self.seed, **budgets).items()
        }
        found = self._obtain(planned, file_name, COMPARED + ["seconds"] * keep_seconds)
        labelled = [found[each].assign(problem=each[1], method=each[2]) for each in planned]
        return Comparison(pd.concat(labelled))

    def _settings(self, **given: Any) -> dict[str, Any]:
        """The arguments of `evolve`, in the order from which their key is made."""
        if given.get("max_seconds"):
            raise ValueError("a run with max_seconds never repeats: see keep_seconds instead")
        settings = dict.fromkeys(["problem", *OPTIONS]) | given
        if self.quick:
            cap = settings["max_evaluations"] or QUICK_EVALUATIONS
            settings["max_evaluations"] = min(cap, QUICK_EVALUATIONS)
        return settings

    def _obtain(
        self, planned: dict[Name, Experiment], label_of: Callable[[Name], str], more: list[str]
    ) -> dict[Name, pd.DataFrame]:
        """Read or compute each experiment, and write its outcomes and `more` columns."""
        for name in planned:
            if self._names.setdefault(label_of(name), name) != name:
                other = self._names[label_of(name)]
                raise ValueError(f"the names {name!r} and {other!r} would share a file")
        keys = {name: fingerprint(each.settings) for name, each in planned.items()}
        timed = "seconds" in more
        read = {n: self._read(label_of(n), keys[n], e.seeds, timed) for n, e in planned.items()}
        missing = {name: each for name, each in planned.items() if read[name] is None}
        if timed and missing:  # Times from two machines cannot be compared.
            missing = planned
        executor = self._client.get_executor(pure=False) if self._client else None
        computed, found = experiment.compute(missing, keys, self.jobs, executor), {}
        if timed and computed:
            self._keep_earlier_times({n: each for n, (each, _) in computed.items()}, label_of, keys)
        for name, each in planned.items():
            label, (records, resumed) = label_of(name), computed.get(name, (read[name], 0))
            table = experiment.with_programs(records, each.settings, name in missing)
            if name in missing and "size" in more:
                records = experiment.measured(records, table.program, each)
            kept = records[[column for column in (*OUTCOME, *more) if column in records]]
            entry = self._results.experiments[label] = {
                "name": name,
                **self._described(name, **each.settings),
                "key": keys[name],
                "digest": digest(kept),
                "runs": len(records),
                "solved": int(records.solved.sum()),
                "evaluations": int(records.evaluations.sum()),
                "read": name not in missing,
                "resumed": resumed,
            }
            self.runs[name], self._known[name], found[name] = table, (entry, table), records
            text = kept.to_csv(index=False, lineterminator="\n")
            self._update({self._results.records_path(label): text})
        return found

    def _keep_earlier_times(
        self, fresh: dict[Name, pd.DataFrame], label_of: Callable, keys: dict[Name, str]
    ) -> None:
        """If the results folder already has seconds for all these very runs, put those in."""
        folder = pictures.earlier_folder(self.out)
        earlier, times = folder and Results.read(folder, self._results.section), {}
        if not (folder and earlier):
            return
        for name, records in fresh.items():
            if earlier.experiments.get(label_of(name), {}).get("key") != keys[name]:
                return
            first = earlier.records(folder, label_of(name))
            if (
                first is None
                or not first[OUTCOME].equals(records[OUTCOME])
                or first.seconds.hasnans
            ):
                return
            times[name] = first.seconds
        for name, records in fresh.items():
            records["seconds"] = times[name]

    def _described(self, name: Name, problem: Any, **options: Any) -> dict[str, Any]:
        texts = {option: re.sub(" at 0x\\w+", "", repr(value)) for option, value in options.items()}
        return {"problem": problem.name, **texts}

    def _limited(self, runs: int) -> int:
        return min(runs, QUICK_RUNS) if self.quick else runs

    def _read(self, label: str, key: str, seeds: list[int], timed: bool) -> pd.DataFrame | None:
        if self.recompute or self._committed.experiments.get(label, {}).get("key") != key:
            return None
        records = self._committed.records(self._figures, label)
        if records is None or (timed and records.seconds.isna().any()):
            return None
        return records if records.seed.tolist() == seeds else None
