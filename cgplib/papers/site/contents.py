"""The chapters and claims, grouped by paper for the summary pages."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Any

from cgplib.papers import report
from cgplib.papers.claims import VERDICTS
from cgplib.papers.site.chapters import Chapter, Exhibit

TITLES = {"": "To begin with", **report.TITLES, "classroom": "Lessons"}


@dataclass(frozen=True)
class Group:
    """A folder of notebooks: a paper's, those that go beyond the papers, or the lessons."""

    name: str
    chapters: list[Chapter]

    @property
    def title(self) -> str:
        return TITLES.get(self.name, self.name)

    @property
    def is_paper(self) -> bool:
        return self.name in report.PAPERS

    @property
    def claims(self) -> list[dict[str, Any]]:
        """Each claim's entry, with its `number`, its bare `sentence` and its `chapter`."""
        run = [(chapter, chapter.results) for chapter in self.chapters if chapter.results]
        judged_in = {number: chapter for chapter, results in run for number in results.claims}
        claims = []
        for entry in report.claim_entries(results for _, results in run):
            number, _, sentence = entry["claim"].partition(". ")
            claims += [entry | {"number": number, "sentence": sentence}]
            claims[-1]["chapter"] = judged_in[number]
        return claims

    @property
    def verdict_counts(self) -> dict[str, int]:
        counts = Counter(claim["verdict"] for claim in self.claims)
        return {verdict: counts[verdict] for verdict in (*VERDICTS, *counts) if counts[verdict]}

    def numbered(self, kind: str) -> list[tuple[Chapter, Exhibit]]:
        """The paper's own exhibits of one kind, "Table" or "Figure", in its order."""
        found = [(c, e) for c in self.chapters for e in c.exhibits if e.title.startswith(kind)]
        return sorted(found, key=lambda pair: pair[1].anchor)


def groups(chapters: list[Chapter]) -> list[Group]:
    names = dict.fromkeys([*TITLES, *(chapter.paper for chapter in chapters)])
    every = (Group(name, [each for each in chapters if each.paper == name]) for name in names)
    return [group for group in every if group.chapters]
