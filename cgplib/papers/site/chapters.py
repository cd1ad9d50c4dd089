"""Each notebook together with its results: what the site has a page or two about."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cgplib.papers import folders
from cgplib.papers.results import Results
from cgplib.papers.selection import stored


@dataclass(frozen=True)
class Exhibit:
    """A table or a figure."""

    anchor: str
    title: str  # Such as "Table IV"; empty if the paper has no such exhibit.
    caption: str
    files: list[str]
    html: str  # Empty for a figure.


@dataclass(frozen=True)
class Chapter:
    section: str  # As in `Results`.
    results: Results | None  # None for a lesson, or a notebook that has not been run.
    notebook: list[dict[str, Any]]  # Its cells; none if the file is missing or damaged.
    is_of_this_run: bool  # Whether the cells' outputs came with these results.
    file_link: str  # From the results folder to the .ipynb file, if that can be relative.

    @property
    def paper(self) -> str:
        return self.section.rpartition("/")[0] or "."

    @property
    def page(self) -> str:
        return f"notebooks/{self.section}.html"

    @property
    def gallery(self) -> str:
        return f"site/{self.section}.html"

    @property
    def name(self) -> str:
        return self.section.rpartition("/")[2]

    @property
    def title(self) -> str:
        prose = (joined(c["source"]) for c in self.notebook if c["cell_type"] == "markdown")
        heading = re.search(r"^# (.+)", "\n".join(prose), re.MULTILINE)
        return heading[1] if heading else self.name

    @property
    def exhibits(self) -> list[Exhibit]:
        entries = self.results.exhibits if self.results else {}
        return [
            # A table and a figure may share a name, unless the paper numbers them.
            Exhibit(
                key.split()[0] if entry["title"] else key.replace(" ", "-"),
                *(entry[field] for field in ("title", "caption", "files", "html")),
            )
            for key, entry in entries.items()
        ]


def read_chapters(folder: Path, sections: list[Results]) -> list[Chapter]:
    """A chapter for every notebook that there is, and for all results that have lost theirs."""
    results = {each.section: each for each in sections}
    names = {*results, *stored()}
    return [_chapter(folder, section, results.get(section)) for section in sorted(names)]


def _chapter(folder: Path, section: str, results: Results | None) -> Chapter:
    name = f"notebooks/{section}.ipynb"
    in_checkout = folder == folders.committed()
    # A full run in a checkout stores its outputs in the source; any other leaves a copy.
    in_place = in_checkout and results is not None and results.full
    if results and not in_place and (executed := _cells(folder / name)):
        return Chapter(section, results, executed, True, name)
    source = _cells(folders.project() / name)
    return Chapter(section, results, source, in_place, f"../{name}" if in_checkout else "")


def _cells(path: Path) -> list[dict[str, Any]]:
    try:
        return json.loads(path.read_bytes())["cells"]  # nbformat would spend seconds validating.
    except (OSError, ValueError, KeyError, TypeError):
        return []


def joined(text: str | list[str]) -> str:
    """A notebook stores a text either whole or as its lines."""
    return "".join(text)
