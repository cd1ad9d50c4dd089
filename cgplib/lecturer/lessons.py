"""The lessons and their worked solutions, as everything in the kit reads them."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from cgplib import classroom
from cgplib.papers import folders

CHECK = re.compile(r'^.*\bcheck\(\s*"(\d+\.\d+)"', re.MULTILINE)  # The line that checks an answer.
BLANK = re.compile(r"^\w+ = \.\.\..*\n?", re.MULTILINE)  # A line for the student to fill in.


@dataclass(frozen=True)
class Lesson:
    number: int
    name: str  # Such as "03_neutrality".
    notebook: NotebookNode

    @classmethod
    def read(cls, path: Path) -> Lesson:
        return cls(int(path.stem.partition("_")[0]), path.stem, nbformat.read(path, as_version=4))

    @property
    def title(self) -> str:
        return self.notebook.cells[0].source.splitlines()[0].lstrip("# ")

    @property
    def exercises(self) -> list[classroom.Exercise]:
        return [each for each in classroom.exercises() if each.lesson == self.number]

    @property
    def code(self) -> list[str]:
        return [cell.source for cell in self.notebook.cells if cell.cell_type == "code"]

    def solved(self) -> NotebookNode:
        """The notebook as a student would hand it in, with every answer right."""
        worked, notebook = solutions(), nbformat.from_dict(self.notebook)
        for cell in notebook.cells:
            if check := check_in(cell):
                cell.source = worked[check[1]].code + cell.source[check.start() :]
        return notebook


@dataclass(frozen=True)
class Solution:
    explanation: str  # Markdown
    code: str


def lessons() -> list[Lesson]:
    folder = folders.home() / "notebooks/classroom"
    if not (paths := sorted(folder.glob("[0-9]*_*.ipynb"))):
        raise FileNotFoundError(f"the lessons are missing from {folder}")
    return list(map(Lesson.read, paths))


def solutions() -> dict[str, Solution]:
    """By exercise. Each has a heading in docs/solutions.md, some words and a block of code."""
    page = folders.home() / "docs/solutions.md"
    entry = re.compile(r"^### (\d+\.\d+) .*?\n(.*?)```python\n(.*?)```", re.MULTILINE | re.DOTALL)
    found = {number: Solution(*rest) for number, *rest in entry.findall(page.read_text("utf-8"))}
    if missing := [each.number for each in classroom.exercises() if each.number not in found]:
        raise ValueError(f"{page} has no solution to exercise {missing[0]}")
    return found


def is_tagged(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def check_in(cell: NotebookNode) -> re.Match[str] | None:
    """In an exercise's cell, where the answer ends and its check begins. Group 1 is its number."""
    return CHECK.search(cell.source) if is_tagged(cell, "exercise") else None


def asks_for_a_prediction(cell: NotebookNode) -> bool:
    is_code = cell.cell_type == "code"
    return is_code and not is_tagged(cell, "exercise") and bool(BLANK.search(cell.source))


def is_housekeeping(cell: NotebookNode) -> bool:
    """The seed, the imports or the tally of exercises, none of which is part of the story."""
    is_code = cell.cell_type == "code"
    opening = ("import ", "from ", "progress(")
    return is_code and (is_tagged(cell, "parameters") or cell.source.startswith(opening))


def without_links(markdown: str) -> str:
    """Links between notebooks lead nowhere from a slide or from paper."""
    return re.sub(r"(?<![\w!\]])\[([^]]+)\]\([^)\s]+\)", r"\1", markdown)
