"""The chapters and claims, grouped by paper for the summary pages."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from cgplib.papers import report
from cgplib.papers.declaration import Declaration
from cgplib.papers.site.chapters import Chapter, Exhibit


@dataclass(frozen=True)
class Group:
    """A folder of notebooks."""

    name: str
    title: str
    is_default: bool
    chapters: list[Chapter]

    @property
    def claims(self) -> list[dict[str, Any]]:
        """Each claim's entry, with its `chapter`."""
        chapters = {chapter.section: chapter for chapter in self.chapters}
        entries = report.claim_entries(each.results for each in self.chapters if each.results)
        return [entry | {"chapter": chapters[entry["section"]]} for entry in entries]

    @property
    def verdict_counts(self) -> dict[str, int]:
        return report.verdict_counts(self.claims)

    def numbered(self, kind: str) -> list[tuple[Chapter, Exhibit]]:
        """The paper's own exhibits of one kind, "Table" or "Figure", in its order."""
        found = [(c, e) for c in self.chapters for e in c.exhibits if e.title.startswith(kind)]
        return sorted(found, key=lambda pair: pair[1].anchor)


def groups(chapters: list[Chapter], project: Declaration) -> list[Group]:
    """In the order in which they are declared."""
    return [
        Group(name, project.study(name).title, project.is_default(name), own)
        for name in dict.fromkeys([*project.studies, *(chapter.paper for chapter in chapters)])
        if (own := [each for each in chapters if each.paper == name])
    ]
