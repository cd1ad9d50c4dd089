"""A paper notebook's bookkeeping, so that its cells hold only the experiment and the argument."""

from __future__ import annotations

import ast
import base64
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
from cgplib.papers import experiment, folders, pictures, setups, verdicts, walker_miller
from cgplib.papers.claims import Finding, untested
from cgplib.papers.confirmatory import plan
from cgplib.papers.confirmatory import records as confirmatory
from cgplib.papers.evidence import Evidence
from cgplib.papers.measures import has_measures, measures
from cgplib.papers.parameters import OWN_PARAMETERS, check_injected, declared
from cgplib.papers.provenance import machine
from cgplib.papers.report import claim_entries, claims_frame, scorecard_frame
from cgplib.papers.results import OUTCOME, Name, Results, digest, slug
from cgplib.papers.tables import Table
from cgplib.writing import check_writable, write_together

DEFAULTS = {
    "runs": 50,
    "seed": 1,
    "recompute": False,
    "quick": False,
    "jobs": None,
    "scheduler": None,
    "out": None,
}
QUICK_RUNS, QUICK_EVALUATIONS = 5, 20_000
STATUS = {"cgplib": "status"}  # Marks the one output that says how the runs were obtained.


class Study:
    """The runs, tables, figures and claims of one notebook, such as "walker_miller/06_parity".

    Its settings are those in DEFAULTS. They come from `parameters`, the notebook's `globals()`, or
    from keywords. With `recompute=False`, an experiment whose settings match the committed records
    is read from them; any other runs. Files are written only if `out` names a folder.

    With a paper's own settings, verdicts come from the confirmatory study; with any others, from
    the runs made here.
    """

    def __init__(
        self, section: str, parameters: Mapping[str, Any] | None = None, **keywords: Any
    ) -> None:
        from IPython import get_ipython

        for name in keywords:
            checks.one_of("setting", name, DEFAULTS)
        given: dict[str, Any] = {**DEFAULTS, **(parameters or {}), **keywords}
        runs, seed, recompute, quick, jobs, scheduler, out = (given[name] for name in DEFAULTS)
        self._shell = get_ipython()
        check_injected(self._shell.user_ns.get("In", []) if self._shell else [])
        if not re.fullmatch(r"\w+/\w+", section):
            raise ValueError(f"a section is named like 'walker_miller/06_parity', not {section!r}")
        run_seeds(seed, runs)  # Refuses bad ones.
        checks.whole_number("seed", seed, 0)
        for name, flag in (("recompute", recompute), ("quick", quick)):
            if flag not in (True, False):
                raise TypeError(f"{name} must be True or False, not {flag!r}")
        self.out = Path(out) if out else None
        if self.out:
            there = Results.read(self.out, section)
            if there and there.full:
                raise ValueError(
                    f"{out} holds the full results of {section}, which only `cgplib reproduce` "
                    "replaces: set out to another folder"
                )
            check_writable(self.out, "results")
        self.seed, self.jobs, self.recompute, self.quick = seed, jobs, recompute, quick
        self.runs: dict[Name, pd.DataFrame] = {}
        self._count = self._limited(runs)
        self._results = Results(section, {"runs": self._count, "seed": seed, "quick": bool(quick)})
        own = declared(folders.home() / "notebooks" / f"{section}.ipynb") | DEFAULTS
        as_declared = all(given.get(k, v) == v for k, v in own.items() if k not in OWN_PARAMETERS)
        self._results.confirmed = as_declared and self._results.paper in verdicts.CLAIMS
        self._results.machine = machine() if self.out else {}
        self._known: dict[Name, tuple[dict[str, Any], pd.DataFrame]] = {}  # With `runs_of`'s.
        self._committed = Results.read(folders.committed(), section) or Results(section)
        self._client = cluster.connect(scheduler) if scheduler else None
        self._status: Any = None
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
        if name not in self._known:
            return None
        entry, runs = self._known[name]
        cap = ast.literal_eval(entry["max_evaluations"])  # The tests allow for any cap.
        settings = setups.settings(*name) | {"max_evaluations": cap}
        if fingerprint(settings) != entry["key"]:
            return None
        return runs if "program" in runs else experiment.with_programs(runs, settings, False)

    @property
    def confirmed(self) -> bool:
        """Whether these are the paper's own settings, so that the confirmatory study speaks."""
        return self._results.confirmed

    def needs_plan(self, what: str) -> bool:
        """Whether `what`, which shows the confirmatory study, applies. If not, it says so."""
        if not self.confirmed:
            self._show({"text/plain": f"{what} applies only with the paper's own settings."})
        return self.confirmed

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

    def table(
        self, number: int | str, frame: pd.DataFrame, caption: str = "", *, show: bool = True
    ) -> None:
        """Write a table as CSV, Markdown and LaTeX, and `show` it unless it is too long to read.

        `number` is the paper's (3 gives table_03), or a name for an extra table.
        """
        stem, title = self._naming("table", number)
        table = Table(frame, f"{title}. {caption}" if title else caption)
        files = {"csv": table.csv(), "md": table.markdown()}
        files["tex"] = Table(frame, caption).latex()  # LaTeX numbers its captions itself.
        self._exhibit(stem, title, caption, files, html=table.html())
        if show:
            text = f"{table.caption}\n{table.text()}"
            self._show({"text/html": _captioned(title, caption) + table.html(), "text/plain": text})

    def effort_table(self, number: int, caption: str = "") -> None:
        """One of Walker & Miller's tables of computational effort, from this study's runs."""
        frame, note = walker_miller.effort_table(number, self.runs)
        self.table(number, frame, f"{caption} {note}".strip())

    def median_table(self, number: int, caption: str = "") -> None:
        """One of their tables of medians. Its cells join the scorecard."""
        cells = [cell for cell in setups.tabulated() if self.confirmed and self._ran(cell)]
        large = {cell: confirmatory.read(plan.under(plan.PRIMARY, cell)) for cell in cells}
        frame, note = walker_miller.median_table(number, self.runs, large)
        self._results.scores[str(number)] = walker_miller.scores(number, self.runs, large)
        self.table(number, frame, f"{caption} {note}".strip())

    def figure(self, number: int | str, figure: Any, caption: str = "") -> None:
        """Show a matplotlib figure (or axes, or a seaborn grid) and write it as PNG and PDF."""
        import matplotlib.pyplot as plt

        stem, title = self._naming("figure", number)
        figure = getattr(figure, "figure", figure)
        files, key = {}, ""
        if self.out:
            key = pictures.data_key(figure)
            files = pictures.earlier(self.out, self._results.section, stem, key) or {
                kind: pictures.rendered(figure, kind, 200) for kind in ("png", "pdf")
            }
        self._exhibit(stem, title, caption, files, data=key)
        picture = base64.b64encode(pictures.rendered(figure, "png", 100)).decode()
        plt.close(figure)
        self._show({"image/png": picture, "text/plain": title or stem})
        if title or caption:
            self._show({"text/html": _captioned(title, caption), "text/plain": caption})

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
        heading = _captioned(f"Claim {number}: {verdict}", claim)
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

    def claims(self, *, whole_paper: bool = False) -> pd.DataFrame:
        """The rows of claims.csv for this notebook so far, or for the whole paper."""
        return claims_frame(self._sections(whole_paper))

    def findings(self) -> dict[str, dict[str, Any]]:
        """Each of the whole paper's claims by its number, with its effects under every reading."""
        entries = claim_entries(self._sections(whole_paper=True))
        return {entry["claim"].partition(".")[0]: entry for entry in entries}

    def _ran(self, cell: setups.Cell) -> bool:
        return self.as_published(*cell) is not None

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
        raise ValueError(f"no results to draw on yet: run `cgplib reproduce {own.paper} {flags}`")

    def _limited(self, runs: int) -> int:
        return min(runs, QUICK_RUNS) if self.quick else runs

    def _read(self, label: str, key: str, seeds: list[int]) -> pd.DataFrame | None:
        if self.recompute or self._committed.experiments.get(label, {}).get("key") != key:
            return None
        records = self._committed.records(folders.committed(), label)
        return records if records is not None and records.seed.tolist() == seeds else None

    def _naming(self, kind: str, number: int | str) -> tuple[str, str]:
        """A file stem and a title. An extra is filed under its notebook, and has no title."""
        if isinstance(number, str):
            return f"{self._results.section.partition('/')[2]}_{slug(number)}", ""
        roman = kind == "table" and self._results.paper == "walker_miller"
        shown = walker_miller.NUMERALS[number - 1] if roman else number
        return f"{kind}_{number:02}", f"{kind.title()} {shown}"

    def _exhibit(
        self, stem: str, title: str, caption: str, formats: dict[str, Any], **content: str
    ) -> None:
        files = {f"{self._results.paper}/{stem}.{kind}": data for kind, data in formats.items()}
        entry = {"title": title, "caption": caption, "files": list(files), "html": "", **content}
        self._results.exhibits[f"{stem} {'table' if entry['html'] else 'figure'}"] = entry
        self._update(files)

    def _update(self, files: dict[str, Any] | None = None) -> None:
        """Write what is new, and bring the status line up to date."""
        if self.out:
            files = {**(files or {}), self._results.path: self._results.text()}
            write_together({self.out / name: content for name, content in files.items()})
        entries = self._results.experiments.values()
        read = sum(entry["read"] for entry in entries)
        text = f"Seed {self.seed}."
        if self.quick:
            text += (
                f" A quick look, no replication: at most {QUICK_RUNS} runs "
                f"of {QUICK_EVALUATIONS:,} evaluations."
            )
        if entries:
            text += (
                f" Experiments: {len(entries) - read} computed, {read} read from the committed "
                f"records; {sum(entry['runs'] for entry in entries):,} runs in all."
            )
        if solved := sum(entry["solved"] for entry in entries):
            text += f" The plain interpreter confirmed all {solved:,} solutions."
        if self._shell:
            from IPython.display import display

            bundle = {"text/html": f"<i>{text}</i>", "text/plain": text}
            if self._status is None:
                self._status = display(bundle, raw=True, metadata=STATUS, display_id=True)
            else:
                self._status.update(bundle, raw=True, metadata=STATUS)

    def _show(self, bundle: dict[str, str]) -> None:
        if self._shell:
            from IPython.display import display

            display(bundle, raw=True)
        else:
            print(bundle["text/plain"])


def _captioned(title: str, caption: str) -> str:
    bold = f"<b>{escape(title)}.</b> " if title else ""
    return f"<p>{bold}{escape(caption)}</p>"
