"""What our two papers add to the runner: rules, the confirmatory study and the scorecard."""

from __future__ import annotations

from collections.abc import Mapping
from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from typing import Any

from cgplib.experiments.statistics import PAPERS_RUNS
from cgplib.papers.kinds import Kind
from cgplib.papers.plugin import Plugin, Settings
from cgplib.papers.replication import facts, rules, scorecard, setups
from cgplib.papers.replication.confirmatory import running
from cgplib.papers.replication.study import PaperStudy
from cgplib.papers.replication.verdicts import CLAIMS
from cgplib.papers.results import Results, concludes
from cgplib.papers.tables import Table
from cgplib.papers.tally import Tally


class Replication(Plugin):
    study = PaperStudy
    pages = {"Scorecard": Path(__file__).with_name("scorecard.html.jinja")}

    def rules(self, section: str) -> Mapping[str, Kind]:
        return rules.RULES.get(section, {})

    def check_together(self, section: str, settings: Settings) -> None:
        rules.check_together(section, settings)

    def confirm(
        self,
        notebooks: Mapping[str, Settings],
        executor: Executor,
        folder: Path,
        full: bool,
        replace: bool,
    ) -> Tally:
        sections = {name for name, own in notebooks.items() if own.get("runs") == PAPERS_RUNS}
        families = [name for name, homes in setups.SECTIONS.items() if sections.intersection(homes)]
        if not families:
            return Tally()
        say = partial(print, flush=True)
        if full:
            tally = running.recompute(families, executor, folder, replace, say)
            say(f"Confirmatory study: {tally}")
        else:
            tally = running.check_sample(families, executor)
            say(
                f"Confirmatory study: read its records, and computed a sample again: {tally}. "
                "--full computes them all."
            )
        return tally

    def summary(self, sections: list[Results]) -> dict[str, str]:
        return {"scorecard.csv": Table(_scorecard(sections), "").csv()}

    def headline(self, sections: list[Results]) -> str:
        text = scorecard.headline(_scorecard(sections))
        return text and f"Walker & Miller's numbers: {text}"

    def suffice(self, sections: list[Results]) -> bool:
        concluded = {results.paper for results in sections if concludes(results.section)}
        claims = (claim for results in sections for claim in results.claims.values())
        # The first release kept no effects.
        return concluded >= set(CLAIMS) and all("parts" in claim for claim in claims)

    def facts(self, sections: list[Results]) -> dict[str, Any]:
        return facts.facts(sections, _scorecard(sections))


def _scorecard(sections: list[Results]) -> Any:
    return scorecard.frame(results for results in sections if results.paper in CLAIMS)
