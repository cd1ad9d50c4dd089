"""A notebook's bookkeeping, so that its cells hold only the experiment and the argument."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cgplib import checks
from cgplib.experiments import cluster
from cgplib.experiments.fingerprint import fingerprint
from cgplib.experiments.repeat import run_seeds
from cgplib.papers import declaration, experiment, folders
from cgplib.papers.claims import Finding
from cgplib.papers.parameters import (
    DEFAULTS,
    OWN_PARAMETERS,
    QUICK_EVALUATIONS,
    QUICK_RUNS,
    SettingError,
    check_injected,
    declared,
    settled,
)
from cgplib.papers.presenting import Presenter, captioned
from cgplib.papers.provenance import machine
from cgplib.papers.report import claim_entries, claims_frame
from cgplib.papers.results import OUTCOME, Name, Results, check_section, digest, slug
from cgplib.papers.tables import plain_rows
from cgplib.writing import check_writable


class Study(Presenter):
    """The runs, tables, figures and claims of one notebook, named "<its folder>/<its name>".

    Its settings are those in DEFAULTS. They come from `parameters`, the notebook's `globals()`, or
    from keywords. It checks all the notebook's parameters and puts them right in place, so that
    "[4, 3]" becomes [3, 4]. With `recompute=False`, an experiment whose settings match the
    committed records is read from them; any other runs. Files are written only if `out` names a
    folder.
    """

    _confirmable: Iterable[str] = ()  # The folders that have a confirmatory study.

    def __new__(cls, section: str, *_: Any, **__: Any) -> Study:
        check_section(section)
        return super().__new__(cls is Study and declaration.read(section).plugin.study or cls)

    def __init__(
        self, section: str, parameters: Mapping[str, Any] | None = None, **keywords: Any
    ) -> None:
        from IPython import get_ipython

        for name in keywords:
            checks.one_of("setting", name, DEFAULTS)
        shell = get_ipython()
        check_injected(shell.user_ns.get("In", []) if shell else [])
        file = folders.notebooks(section) / f"{section}.ipynb"
        own = (declared(file.read_bytes()) if file.is_file() else {}) | DEFAULTS
        given = settled(section, own, {**(parameters or {}), **keywords})
        runs, seed, recompute, quick, jobs, scheduler, out = (given[name] for name in DEFAULTS)
        if out := Path(out) if out else None:
            there = Results.read(out, section)
            if there and there.full:
                raise SettingError(
                    f"{out} holds the full results of {section}, which only `cgplib reproduce` "
                    "replaces: set out to another folder"
                )
            check_writable(out, "results")
        self.seed, self.jobs, self.recompute, self.quick = seed, jobs, recompute, quick
        self.runs: dict[Name, pd.DataFrame] = {}
        self._count = self._limited(runs)
        if isinstance(parameters, dict):
            made = given | {"runs": self._count}
            parameters.update({name: made[name] for name in made if name in parameters})
        results = Results(section, {"runs": self._count, "seed": seed, "quick": quick})
        super().__init__(results, out, shell)
        as_declared = all(given[k] == v for k, v in own.items() if k not in OWN_PARAMETERS)
        self._results.confirmed = as_declared and self._results.paper in self._confirmable
        self._results.machine = machine() if self.out else {}
        self._known: dict[Name, tuple[dict[str, Any], pd.DataFrame]] = {}  # With `runs_of`'s.
        self._figures = folders.committed(section)
        self._committed = Results.read(self._figures, section) or Results(section)
        self._client = cluster.connect(scheduler) if scheduler else None
        self._update()

    def repeat(
        self,
        name: Name,
        problem: Any,
        representation: Any,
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
        label = slug(name)
        if clash := [other for other in self.runs if other != name and slug(other) == label]:
            raise ValueError(f"the names {name!r} and {clash[0]!r} would share a file")
        if self.quick:
            max_evaluations = min(max_evaluations or QUICK_EVALUATIONS, QUICK_EVALUATIONS)
        settings = {
            "problem": problem,
            "representation": representation,
            "search": search,
            "max_evaluations": max_evaluations,
            "max_generations": max_generations,
        }
        key = fingerprint(settings)
        stream = int(fingerprint((self.seed, label)), 16)
        seeds = run_seeds(stream, self._count if runs is None else self._limited(runs))

        records, resumed = self._read(label, key, seeds), 0
        read = records is not None
        if records is None:
            executor = self._client.get_executor(pure=False) if self._client else None
            records, resumed = experiment.compute(seeds, settings, key, self.jobs, executor)
        table = self.runs[name] = experiment.with_programs(records, settings, not read)
        kept = records[[*OUTCOME, "genes"] if keep_genes and "genes" in records else OUTCOME]
        self._results.experiments[label] = {
            "name": name,
            **self._described(name, **settings),
            "key": key,
            "digest": digest(kept),
            "runs": len(records),
            "solved": int(records.solved.sum()),
            "evaluations": int(records.evaluations.sum()),
            "read": read,
            "resumed": resumed,
        }
        self._known[name] = self._results.experiments[label], table
        text = kept.to_csv(index=False, lineterminator="\n")
        self._update({self._results.records_path(label): text})
        return table.copy()

    def claim(self, number: int | str, claim: str, finding: Finding, **more: Any) -> None:
        """Show the verdict on a claim, such as 5, "5a" or "speed", and enter it in claims.csv."""
        if not isinstance(finding, Finding):
            raise TypeError(f"a claim needs a finding, as claims.better gives, not {finding!r:.40}")
        number = " ".join(str(number).split())
        if not number:
            raise ValueError("a claim needs a number or a name")
        finding = finding.only_if(not self.quick)
        verdict, test = finding.verdict, finding.test
        entry = {"claim": claim, "test": test, "evidence": finding.lines, "verdict": verdict}
        self._results.claims[number] = entry | {"parts": list(finding.numbers), **more}
        self._update()
        basis = " ".join(filter(None, [f"{test}.", more.get("source"), more.get("robustness")]))
        items = "".join(f"<li>{escape(line)}</li>" for line in finding.lines)
        heading = captioned(f"Claim {number}: {verdict}", claim)
        page = f"{heading}<ul>{items}</ul><p><i>{escape(basis)}</i></p>"
        text = f"Claim {number}: {verdict}. {claim}\n{finding.evidence}\n{basis}"
        self._show({"text/html": page, "text/plain": text})

    def quote(self, **values: Any) -> None:
        """Keep numbers, texts, or lists or dicts of them, for the article's `value(name)`."""
        self._results.quoted |= plain_rows(pd.DataFrame([values], dtype=object))[0]
        self._update()

    def runs_of(self, *sections: str) -> dict[Name, pd.DataFrame]:
        """The runs of other notebooks in this folder, such as "01_pilot". Kept `genes` are text."""
        folder, others = self._others()
        by_name = {results.name: results for results in others}
        found: dict[Name, pd.DataFrame] = {}
        for section in sections:
            checks.one_of("finished section", section, by_name)
            self._results.confirmed &= by_name[section].confirmed
            for label, entry in by_name[section].experiments.items():
                name = entry["name"] if isinstance(entry["name"], str) else tuple(entry["name"])
                records = by_name[section].records(folder, label)
                if records is None:
                    raise ValueError(f"the records of {label} are damaged: reproduce {section}")
                if name in found and not found[name][OUTCOME].equals(records[OUTCOME]):
                    raise ValueError(f"two of these sections have runs named {name!r}")
                found[name] = records
                self._known[name] = entry, records
        return found

    def claims(self, *, whole_paper: bool = False) -> pd.DataFrame:
        """The rows of claims.csv for this notebook so far, or for the whole paper."""
        return claims_frame(self._sections(whole_paper))

    def findings(self) -> dict[str, dict[str, Any]]:
        """Each of the whole paper's claims by its name, with its effects."""
        entries = claim_entries(self._sections(whole_paper=True))
        return {entry["name"]: entry for entry in entries}

    def _described(self, name: Name, problem: Any, **options: Any) -> dict[str, Any]:
        texts = {option: re.sub(" at 0x\\w+", "", repr(value)) for option, value in options.items()}
        return {"problem": problem.name, **texts}

    def _sections(self, whole_paper: bool) -> Iterable[Results]:
        return [*self._others()[1], self._results] if whole_paper else [self._results]

    def _others(self) -> tuple[Path, list[Results]]:
        """The first folder in which this paper's other notebooks ran with our settings."""
        own = self._results
        elsewhere = sorted((folders.workspace() / "results").glob("*"))
        for folder in filter(None, [self.out, self._figures, *elsewhere]):
            others = [r for r in Results.read_all(folder, own.paper) if r.section != own.section]
            others = [results for results in others if results.settings == own.settings]
            if any(results.experiments for results in others):
                return folder, others
        flags = f"--runs {self._count} --seed {self.seed}" + " --quick" * self.quick
        raise SettingError(f"no results to draw on yet: run `cgplib reproduce {own.paper} {flags}`")

    def _limited(self, runs: int) -> int:
        return min(runs, QUICK_RUNS) if self.quick else runs

    def _read(self, label: str, key: str, seeds: list[int]) -> pd.DataFrame | None:
        if self.recompute or self._committed.experiments.get(label, {}).get("key") != key:
            return None
        records = self._committed.records(self._figures, label)
        return records if records is not None and records.seed.tolist() == seeds else None
