"""The claims of a results folder, and its summary files."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

import pandas as pd

from cgplib.papers import declaration
from cgplib.papers.claims import VERDICTS
from cgplib.papers.results import Results, concludes
from cgplib.papers.tables import Table

COLUMNS = ["paper", "claim", "test", "evidence", "verdict"]


def claims_frame(sections: Iterable[Results]) -> pd.DataFrame:
    def evidence(row: dict) -> str:
        basis = " ".join(row[name] for name in ("source", "robustness") if name in row)
        return "; ".join(row["evidence"]) + f". {basis}" * bool(basis)

    rows = [row | {"evidence": evidence(row)} for row in claim_entries(sections)]
    return pd.DataFrame(rows, columns=COLUMNS)


def claim_entries(sections: Iterable[Results]) -> list[dict[str, Any]]:
    """Each claim with its `paper`, `section`, `name` and bare `sentence`; numbered ones first.

    Conclusions overrule the other notebooks. If two others share a name, each adds its own to it.
    """
    made = [
        (results, name, claim) for results in sections for name, claim in results.claims.items()
    ]
    final = {(results.paper, name) for results, name, _ in made if concludes(results.section)}
    made = [
        (r, name, c) for r, name, c in made if concludes(r.section) or (r.paper, name) not in final
    ]
    made.sort(key=lambda each: (each[0].paper, _place(each[1])))
    uses, entries = Counter((results.paper, name) for results, name, _ in made), []
    for results, name, claim in made:
        if uses[results.paper, name] > 1:
            name = f"{name} ({results.name})"
        where = {"paper": results.paper, "section": results.section, "name": name}
        entries += [
            claim | where | {"sentence": claim["claim"], "claim": f"{name}. {claim['claim']}"}
        ]
    return entries


def _place(name: str) -> tuple[float, str]:
    numbered = re.fullmatch(r"(\d+)([a-z]?)", name)
    return (int(numbered[1]), numbered[2]) if numbered else (float("inf"), "")


def verdict_counts(entries: Iterable[dict[str, Any]]) -> dict[str, int]:
    counts = Counter(entry["verdict"] for entry in entries)
    return {verdict: counts[verdict] for verdict in (*VERDICTS, *counts) if counts[verdict]}


def summary(sections: list[Results]) -> dict[str, str]:
    """The text of each summary file, by its name."""
    claims = Table(claims_frame(sections), "").csv()
    return declaration.read().plugin.summary(sections) | {"claims.csv": claims}
