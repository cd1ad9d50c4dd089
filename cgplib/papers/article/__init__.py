"""article.pdf: a project written up in Typst, with every number taken from a results folder."""

from __future__ import annotations

import json
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cgplib.experiments.fingerprint import fingerprint
from cgplib.papers import declaration, selection
from cgplib.papers.article.facts import facts
from cgplib.papers.results import Results
from cgplib.writing import write_whole

LIBRARY = Path(__file__).with_name("cgplib.typ")


class ArticleError(ValueError):
    """Typst refused the article."""


def build(folder: Path, afresh: bool = False) -> Path | None:
    """Write the article, if there is one, its notebooks have run and it has anything new to say."""
    import typst

    project, sections = declaration.read(), Results.read_all(folder)
    needed = set(selection.by_default())
    ready = needed and needed <= {results.section for results in sections}
    if not (
        ready and project.plugin.suffice(sections) and (project.article / "article.typ").is_file()
    ):
        return None
    known, path = facts(folder), folder / "article.pdf"
    known["key"] = key(known)
    if not afresh and path.is_file() and known["key"].encode() in path.read_bytes():
        return path  # Its bytes vary with Typst's version, so the same article is left alone.
    pictures = {
        each["file"]: (folder / each["file"]).read_bytes() for each in known["figures"].values()
    }
    with TemporaryDirectory() as work:
        for name, content in (_sources() | pictures | {"facts.json": json.dumps(known)}).items():
            write_whole(Path(work, name), content)
        try:
            pdf = typst.compile(str(Path(work, "article.typ")), ignore_system_fonts=True)
        except typst.TypstError as error:
            # The first place that it names in the author's own files.
            places = re.findall(r"([^\s/\\]+\.typ):(\d+)", error.diagnostic)
            own = [f" ({file}, line {line})" for file, line in places if file != LIBRARY.name]
            cause = error.message.removeprefix("assertion failed: ")
            raise ArticleError(
                f"cannot build the article{''.join(own[:1])}: {cause}"
                + "; article.pdf is still the earlier one" * path.exists()
            ) from None
    write_whole(path, pdf)
    return path


def key(known: dict[str, Any]) -> str:
    """Stands for all that the article says and shows. The PDF holds it among its keywords."""
    return fingerprint([json.dumps(known), _sources()])


def _sources() -> dict[str, bytes]:
    source = declaration.read().article
    files = sorted(path for path in source.rglob("[!.]*") if path.is_file())
    named = {path.relative_to(source).as_posix(): path for path in files} | {LIBRARY.name: LIBRARY}
    return {name: path.read_bytes() for name, path in named.items() if "/." not in f"/{name}"}
