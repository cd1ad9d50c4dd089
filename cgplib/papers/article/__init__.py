"""article.pdf: the replication written up, with every number taken from a results folder."""

from __future__ import annotations

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from cgplib.experiments.fingerprint import fingerprint
from cgplib.papers.article.facts import CONCLUSIONS, facts
from cgplib.papers.results import Results
from cgplib.writing import write_whole

SOURCES = sorted(Path(__file__).parent.glob("*.typ"))


def build(folder: Path, afresh: bool = False) -> Path | None:
    """Write the article, if both papers have been concluded and it has anything new to say."""
    import typst

    if not all(Results.read(folder, section) for section in CONCLUSIONS):
        return None
    known, path = facts(folder), folder / "article.pdf"
    if not afresh and path.is_file() and key(known).encode() in path.read_bytes():
        return path  # Its bytes vary with Typst's version, so the same article is left alone.
    with TemporaryDirectory() as work:
        pictures = {name.replace("/", "."): folder / name for name in known["figures"]}
        for name, file in ({each.name: each for each in SOURCES} | pictures).items():
            Path(work, name).write_bytes(file.read_bytes())
        Path(work, "facts.json").write_text(json.dumps(known | {"key": key(known)}), "utf-8")
        try:
            pdf = typst.compile(str(Path(work, "article.typ")), ignore_system_fonts=True)
        except typst.TypstError as error:
            raise ValueError(f"cannot build the article: {error}") from None
    write_whole(path, pdf)
    return path


def key(known: dict) -> str:
    """Stands for all that the article says and shows. The PDF holds it among its keywords."""
    return fingerprint([json.dumps(known), *(each.read_text("utf-8") for each in SOURCES)])
