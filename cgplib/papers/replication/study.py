"""The `Study` of our own notebooks, which also knows the two papers' cells, tables and claims."""

from __future__ import annotations

import ast
from typing import Any

import pandas as pd

from cgplib import checks
from cgplib.experiments.fingerprint import fingerprint
from cgplib.papers import experiment
from cgplib.papers.claims import untested
from cgplib.papers.replication import scorecard, setups, verdicts, walker_miller
from cgplib.papers.replication.confirmatory import plan
from cgplib.papers.replication.confirmatory import records as confirmatory
from cgplib.papers.replication.evidence import Evidence
from cgplib.papers.replication.measures import has_measures, measures
from cgplib.papers.results import Name
from cgplib.papers.study import Study


class PaperStudy(Study):
    """With a paper's own settings, verdicts come from the confirmatory study; with any others,
    from the runs made here."""

    _confirmable = verdicts.CLAIMS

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
            f"{cell[0]} has {nodes} nodes, not {setups.NODES[cell[0]]}"
            if (nodes := self._known[cell][0].get("nodes"))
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
        scored = walker_miller.scores(number, self.runs | large, self._unlike_the_paper())
        source = "the confirmatory study" if large else "ours"
        frame, note = walker_miller.median_table(number, self.runs, scored, source)
        self._results.scores[str(number)] = scored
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

    def scorecard(self, *, whole_paper: bool = False) -> pd.DataFrame:
        """The rows of scorecard.csv for this notebook so far, or for the whole paper."""
        return scorecard.frame(self._sections(whole_paper))

    def headline(self, *, whole_paper: bool = False) -> str:
        """The scorecard in a sentence."""
        text = scorecard.headline(self.scorecard(whole_paper=whole_paper))
        return text or "The paper prints no median for these sizes."

    def _ran(self, cell: setups.Cell) -> bool:
        known = self._known.get(cell)
        return known is not None and known[0]["key"] == fingerprint(self._papers_settings(cell))

    def _papers_settings(self, cell: setups.Cell) -> dict[str, Any]:
        """With the cap that the cell had here, as the tests allow for any."""
        cap = ast.literal_eval(self._known[cell][0]["max_evaluations"])
        return setups.settings(*cell) | {"max_evaluations": cap}

    def _unlike_the_paper(self) -> list[setups.Cell]:
        return [cell for cell in setups.tabulated() if cell in self._known and not self._ran(cell)]

    def _described(self, name: Name, problem: Any, **options: Any) -> dict[str, Any]:
        nodes = getattr(options["representation"], "nodes", None)
        unlike = name in setups.tabulated() and nodes not in (None, setups.NODES[name[0]])
        return super()._described(name, problem, **options) | ({"nodes": nodes} if unlike else {})

    def _naming(self, kind: str, number: int | str) -> tuple[str, str]:
        stem, title = super()._naming(kind, number)
        roman = title and kind == "table" and self._results.paper == "walker_miller"
        return stem, f"Table {walker_miller.NUMERALS[int(number) - 1]}" if roman else title
