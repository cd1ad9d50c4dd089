"""What an article can say, read from a results folder. cgplib.typ looks it up."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import pandas as pd

from cgplib.papers import declaration, report
from cgplib.papers.results import Results
from cgplib.papers.tables import plain_rows


def facts(folder: Path) -> dict[str, Any]:
    project = declaration.read()
    sections = [each for each in Results.read_all(folder) if project.is_default(each.paper)]
    entries = report.claim_entries(sections)
    named = [
        (f"{results.section}/{Path(each['files'][0]).stem.removeprefix(f'{results.name}_')}", each)
        for results in sections
        for each in results.exhibits.values()
    ]
    return {
        "title": project.title,
        "authors": project.authors,
        "full": all(results.full for results in sections),
        "claims": {f"{entry['paper']}/{entry['name']}": entry for entry in entries},
        "verdicts": {
            results.paper: _verdicts(
                [entry for entry in entries if entry["paper"] == results.paper]
            )
            for results in sections
        },
        "tables": {
            name: {"caption": each["caption"], **_table(folder / each["files"][0])}
            for name, each in named
            if each["html"]
        },
        # With what each picture shows, so that a new one makes a new article.
        "figures": {
            name: {"caption": each["caption"], "file": each["files"][-1], "data": each.get("data")}
            for name, each in named
            if not each["html"]
        },
        "values": {
            f"{results.section}/{name}": value
            for results in sections
            for name, value in (results.settings | results.quoted).items()
        },
        "machine": sections[-1].machine,
        **project.plugin.facts(sections),
    }


def _verdicts(entries: list[dict[str, Any]]) -> str:
    """Such as "12 claims: 9 reproduced, 3 contradicted"."""
    words = [f"{count} {verdict}" for verdict, count in report.verdict_counts(entries).items()]
    return f"{len(entries)} claim{'s' * (len(entries) != 1)}: {', '.join(words)}"


def _table(csv: Path) -> dict[str, Any]:
    """Its rows to reckon with, from the CSV, and its cells as they are shown, from the Markdown."""
    _, _, *lines = csv.with_suffix(".md").read_text("utf-8").splitlines()
    header, rules, *body = (
        [
            re.sub(r"\\(.)", r"\1", cell.strip())
            for cell in re.findall(r"((?:\\.|[^|\\])*)\|", line[1:])
        ]
        for line in lines
    )
    numeric = [rule.endswith(":") for rule in rules]
    rows = plain_rows(pd.read_csv(csv, keep_default_na=False, na_values=[""]))
    return {"rows": rows, "header": header, "body": body, "numeric": numeric}
