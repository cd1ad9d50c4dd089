"""A paper notebook's bookkeeping, so that its cells hold only the experiment and the argument."""

from __future__ import annotations

import ast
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
from cgplib.papers import experiment, folders, setups, verdicts, walker_miller
from cgplib.papers.claims import Finding, untested
from cgplib.papers.confirmatory import plan
from cgplib.papers.confirmatory import records as confirmatory
from cgplib.papers.evidence import Evidence
from cgplib.papers.measures import has_measures, measures
from cgplib.papers.parameters import (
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
from cgplib.papers.report import claim_entries, claims_frame, headline, scorecard_frame
from cgplib.papers.results import OUTCOME, Name, Results, digest, slug
from cgplib.writing import check_writable

DEFAULTS = {
    "runs": 50,
    "seed": 1,
    "recompute": False,
    "quick": False,
    "jobs": None,
    "scheduler": None,
    "out": None,
}


class Study(Presenter):
    """The runs, tables, figures and claims of one notebook, such as "walker_miller/06_parity".

    Its settings are those in DEFAULTS. They come from `parameters`, the notebook's `globals()`, or
    from keywords. It checks all the notebook's parameters and puts them right in place, so that
    "[4, 3]" becomes [3, 4]. With `recompute=False`, an experiment whose settings match the
    committed records is read from them; any other runs. Files are written only if `out` names a
    folder.

    With a paper's own settings, verdicts come from the confirmatory study; with any others, from
    the runs made here.
    """

    def __init__(
        self, section: str, parameters: Mapping[str, Any] | None = None, **keywords: Any
    ) -> None:
        from IPython import get_ipython

        for name in keywords:
            checks.one_of("setting", name, DEFAULTS)
        if not re.fullmatch(r"\w+/\w+", section):
            raise ValueError(f"a section is named like 'walker_miller/06_parity', not {section!r}")
        shell = get_ipython()
        check_injected(shell.user_ns.get("In", []) if shell else [])
        own = declared(folders.home() / "notebooks" / f"{section}.ipynb") | DEFAULTS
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
        self._results.confirmed = as_declared and self._results.paper in verdicts.CLAIMS
        self._results.machine = machine() if self.out else {}
        self._known: dict[Name, tuple[dict[str, Any], pd.DataFrame]] = {}  # With `runs_of`'s.
        self._committed = Results.read(folders.committed(), section) or Results(section)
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
        options = {
            "representation": representation,
            "search": search,
            "max_evaluations": max_evaluations,
            "max_generations": max_generations,
        }
        settings = {"problem": problem, **options}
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
            "problem": problem.name,
            **{option: re.sub(" at 0x\\w+", "", repr(value)) for option, value in options.items()},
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

    def as_published(self, *name: Any) -> pd.DataFrame | None:
        """The runs of one of the papers' cells; None unless it ran with their settings."""
        if not self._ran(name):
            return None
        runs, settings = self._known[name][1], self._papers_settings(name)
        return runs if "program" in runs else experiment.with_programs(runs, settings, False)

    @property
    def confirmed(self) -> bool:
        """Whether these are the paper's own settings, so that the confirmatory study speaks."""
        return self._results.confirmed

    def needs_plan(self, what: str) -> bool:
        """Whether `what`, which shows the confirmatory study, applies. If not, it says so."""
        return self.applies(self.confirmed, f"{what} applies only with the paper's own settings.")

    @property
    def caveat(self) -> str:
        """To end a caption that sets our runs beside the paper's: how they differ, if they do."""
        lengths = {
            f"{cell[0]} has {nodes[1]} nodes, not {setups.NODES[cell[0]]}"
            if (nodes := re.search(r"nodes=(\d+)", self._known[cell][0]["representation"]))
            and int(nodes[1]) != setups.NODES[cell[0]]
            else f"{cell[0]} has others": None
            for cell in self._unlike_the_paper()
        }
        return f" Our runs do not have the paper's settings: {'; '.join(lengths)}." * bool(lengths)

    def evidence(self) -> Evidence:
        """The runs that verdicts rest on."""
        return confirmatory.evidence() if self.confirmed else Evidence(self._measured)

    def _measured(self, cell: setups.Cell) -> pd.DataFrame | None:
        runs = self.as_published(*cell)
        if runs is None or not has_measures(cell):
            return runs
        problem = setups.problem(*cell[:2])
        return runs.join(pd.DataFrame(measures(cell, problem, each) for each in runs.program))

    def pair(self, problem: str, size: int, ecgp: str = "ECGP-5") -> tuple[Any, Any]:
        """ECGP's runs and CGP's on one problem, each `as_published`."""
        return self.as_published(problem, size, ecgp), self.as_published(problem, size, "CGP")

    def effort_table(self, number: int, caption: str = "") -> None:
        """One of Walker & Miller's tables of computational effort, from this study's runs."""
        frame, note = walker_miller.effort_table(number, self.runs)
        self.table(number, frame, f"{caption} {note}{self.caveat}".strip())

    def median_table(self, number: int, caption: str = "") -> None:
        """One of their tables of medians. Its cells join the scorecard.

        Those that ran with other settings than the paper's are "untested", or "capped".
        """
        cells = [cell for cell in setups.tabulated() if self.confirmed and self._ran(cell)]
        large = {cell: confirmatory.read(plan.under(plan.PRIMARY, cell)) for cell in cells}
        unlike = self._unlike_the_paper()
        frame, note = walker_miller.median_table(number, self.runs, large, unlike)
        self._results.scores[str(number)] = walker_miller.scores(number, self.runs, large, unlike)
        self.table(number, frame, f"{caption} {note}{self.caveat}".strip())

    def judge(self, *numbers: int | str) -> None:
        """Test some of the paper's claims as the plan lays down, and enter each with `claim`."""
        known = verdicts.CLAIMS.get(self._results.paper, {})
        for number in map(str, numbers):
            checks.one_of("claim", number, known)
            claim = known[number]
            if not self.confirmed:
                finding, more = verdicts.on_own_runs(claim, self.evidence())
            else:
                finding, more, data = verdicts.on_confirmatory_runs(claim)
                if absent := [" ".join(map(str, c)) for c in data.used if not self._ran(c)]:
                    finding, more = untested(absent[:1]), {}
            self.claim(number, claim.statement, finding, title=claim.title, **more)

    def claim(self, number: int | str, claim: str, finding: Finding, **more: Any) -> None:
        """Show the verdict on a claim, such as 5 or "5a", and enter it in claims.csv."""
        if not re.fullmatch(r"[1-9]\d*[ab]?", str(number)):
            raise ValueError(f"a claim's number is like 5 or '5a', not {number!r}")
        finding = finding.only_if(not self.quick)
        verdict, test = finding.verdict, finding.test
        entry = {"claim": claim, "test": test, "evidence": finding.lines, "verdict": verdict}
        self._results.claims[str(number)] = entry | {"parts": list(finding.numbers), **more}
        self._update()
        basis = " ".join(filter(None, [f"{test}.", more.get("source"), more.get("robustness")]))
        items = "".join(f"<li>{escape(line)}</li>" for line in finding.lines)
        heading = captioned(f"Claim {number}: {verdict}", claim)
        page = f"{heading}<ul>{items}</ul><p><i>{escape(basis)}</i></p>"
        text = f"Claim {number}: {verdict}. {claim}\n{finding.evidence}\n{basis}"
        self._show({"text/html": page, "text/plain": text})

    def runs_of(self, *sections: str) -> dict[Name, pd.DataFrame]:
        """The runs of other notebooks of this paper, such as "06_parity". Kept `genes` are text."""
        folder, others = self._others()
        by_name = {results.section.partition("/")[2]: results for results in others}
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

    def scorecard(self, *, whole_paper: bool = False) -> pd.DataFrame:
        """The rows of scorecard.csv for this notebook so far, or for the whole paper."""
        return scorecard_frame(self._sections(whole_paper))

    def headline(self, *, whole_paper: bool = False) -> str:
        """The scorecard in a sentence."""
        text = headline(self.scorecard(whole_paper=whole_paper))
        return text or "The paper prints no median for these sizes."

    def claims(self, *, whole_paper: bool = False) -> pd.DataFrame:
        """The rows of claims.csv for this notebook so far, or for the whole paper."""
        return claims_frame(self._sections(whole_paper))

    def findings(self) -> dict[str, dict[str, Any]]:
        """Each of the whole paper's claims by its number, with its effects under every reading."""
        entries = claim_entries(self._sections(whole_paper=True))
        return {entry["claim"].partition(".")[0]: entry for entry in entries}

    def _ran(self, cell: setups.Cell) -> bool:
        known = self._known.get(cell)
        return known is not None and known[0]["key"] == fingerprint(self._papers_settings(cell))

    def _papers_settings(self, cell: setups.Cell) -> dict[str, Any]:
        """With the cap that the cell had here, as the tests allow for any."""
        cap = ast.literal_eval(self._known[cell][0]["max_evaluations"])
        return setups.settings(*cell) | {"max_evaluations": cap}

    def _unlike_the_paper(self) -> list[setups.Cell]:
        return [cell for cell in setups.tabulated() if cell in self._known and not self._ran(cell)]

    def _sections(self, whole_paper: bool) -> Iterable[Results]:
        return [*self._others()[1], self._results] if whole_paper else [self._results]

    def _others(self) -> tuple[Path, list[Results]]:
        """The first folder in which this paper's other notebooks ran with our settings."""
        own = self._results
        elsewhere = sorted((folders.workspace() / "results").glob("*"))
        for folder in filter(None, [self.out, folders.committed(), *elsewhere]):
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
        records = self._committed.records(folders.committed(), label)
        return records if records is not None and records.seed.tolist() == seeds else None
