"""Filling in the templates, and writing the pages."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader

from cgplib.papers import article, declaration
from cgplib.papers.declaration import Declaration
from cgplib.papers.results import Results
from cgplib.papers.site import contents, forest
from cgplib.papers.site.cells import PICTURES, Cells
from cgplib.papers.site.chapters import Chapter, read_chapters
from cgplib.papers.tables import shown
from cgplib.writing import write_together

TEMPLATES = Path(__file__).with_name("templates")
SIGNATURE = '<meta name="generator" content="cgplib">'


def build(folder: Path, afresh: bool = False) -> Path:
    """Write the article and the site for the results in `folder`, and return the front page."""
    folder = folder.resolve()
    sections = sorted(Results.read_all(folder), key=lambda results: results.section)
    if not sections:
        raise ValueError(f"there are no results in {folder}: `cgplib reproduce` makes them")
    try:
        article.build(folder, afresh)
    finally:  # A broken article is no reason to go without the site.
        _write_pages(folder, sections)
    return folder / "index.html"


def _write_pages(folder: Path, sections: list[Results]) -> None:
    project, chapters = declaration.read(), read_chapters(folder, sections)
    templates = _templates(folder, project, sections, chapters)

    def page(path: str, template: str, **values: Any) -> dict[str, str]:
        root = "../" * path.count("/")
        text = templates.get_template(f"{template}.html.jinja").render(
            root=root, path=path, **values
        )
        return {path: text + "\n"}

    files: dict[str, str | bytes] = {**page("index.html", "front")}
    for name, title in _summaries(project).items():
        files |= page(f"site/{name}.html", name, title=title)
    for chapter in chapters:
        if chapter.exhibits:
            files |= page(chapter.gallery, "gallery", title=chapter.title, chapter=chapter)
        if chapter.notebook:
            cells = Cells(chapter, chapters, folder)
            values = {"title": chapter.title, "chapter": chapter, "blocks": list(cells.blocks())}
            files |= page(chapter.page, "notebook", **values) | cells.pictures
    files["site/site.css"] = (TEMPLATES / "site.css").read_text("utf-8")
    files["notebooks/built.css"] = (TEMPLATES / "built.css").read_text("utf-8")

    outdated = dict.fromkeys(_written_before(folder))
    write_together(outdated | {folder / name: content for name, content in files.items()})


def _summaries(project: Declaration) -> dict[str, str]:
    """The title of each page of the menu, by the name of its template."""
    further = {path.name.partition(".")[0]: title for title, path in project.plugin.pages.items()}
    return {
        "claims": "Claims",
        **further,
        "exhibits": "Tables and figures",
        "notebooks": "Notebooks",
        "provenance": "Provenance",
    }


def _templates(
    folder: Path, project: Declaration, sections: list[Results], chapters: list[Chapter]
) -> Environment:
    """The templates, with everything that more than one page shows."""
    loader = FileSystemLoader([TEMPLATES, *(path.parent for path in project.plugin.pages.values())])
    templates = Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    templates.filters["shown"] = shown
    templates.globals.update(
        signature=SIGNATURE,
        project=project,
        summaries=_summaries(project),
        forest=forest,
        groups=contents.groups(chapters, project),
        sections=sections,
        machines=list({str(results.machine): results.machine for results in sections}.values()),
        facts=project.plugin.facts(sections),
        headline=project.plugin.headline(sections),
        other_settings=not all(results.full for results in sections),
        not_run=[each for each in chapters if project.is_default(each.paper) and not each.results],
        exists=lambda name: (folder / name).exists(),
    )
    return templates


def _written_before(folder: Path) -> Iterator[Path]:
    """The pages and pictures of an earlier build. A user's own files in these folders are not."""
    for path in (*folder.glob("site/*/*.html"), *folder.glob("notebooks/**/*.html")):
        if SIGNATURE.encode() in path.read_bytes():
            yield path
    for path in (folder / PICTURES).glob("*"):
        if re.fullmatch(r"[0-9a-f]{24}", path.stem):
            yield path
