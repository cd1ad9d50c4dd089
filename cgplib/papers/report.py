"""The summary of a results folder: scorecard.csv and claims.csv."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
import pandas as pd

from cgplib.papers.results import Results
from cgplib.papers.tables import Table

PAPERS = ("walker_miller", "wilson_banzhaf")
TITLES = {
    "walker_miller": "Walker & Miller 2008",
    "wilson_banzhaf": "Wilson & Banzhaf 2008",
    "beyond": "Beyond the papers",
}
SCORECARD = ["table", "problem", "size", "method", "published", "ours", "ratio", "verdict"]
CLAIMS = ["paper", "claim", "test", "evidence", "verdict"]


def scorecard_frame(sections: Iterable[Results]) -> pd.DataFrame:
    """A row per published median. If "capped", `ours` and `ratio` are lower bounds."""
    tables = {int(n): rows for results in sections for n, rows in results.scores.items()}
    rows = [row for number in sorted(tables) for row in tables[number]]
    return pd.DataFrame(rows, columns=[*SCORECARD, "runs", "solved"])


def claims_frame(sections: Iterable[Results]) -> pd.DataFrame:
    def evidence(row: dict) -> str:
        basis = " ".join(row[name] for name in ("source", "robustness") if name in row)
        return "; ".join(row["evidence"]) + f". {basis}" * bool(basis)

    rows = [row | {"evidence": evidence(row)} for row in claim_entries(sections)]
    return pd.DataFrame(rows, columns=CLAIMS)


def claim_entries(sections: Iterable[Results]) -> list[dict]:
    """Each claim once, in order. Of two notebooks that judge the same claim, the later counts."""
    latest = {
        (results.paper, int(number.rstrip("ab")), number): claim
        for results in sections
        for number, claim in results.claims.items()
    }
    return [
        claim | {"paper": paper, "claim": f"{number}. {claim['claim']}"}
        for (paper, _, number), claim in sorted(latest.items())
    ]


def summary(sections: list[Results]) -> dict[str, str]:
    """The text of each summary file, by its name."""
    replications = [results for results in sections if results.paper != "beyond"]
    return {
        "scorecard.csv": Table(scorecard_frame(replications), "").csv(),
        "claims.csv": Table(claims_frame(replications), "").csv(),
    }


def headline(scorecard: pd.DataFrame) -> str:
    if scorecard.empty:
        return ""
    known = scorecard[scorecard.verdict.isin(["agrees", "differs"])]
    if known.empty:
        return "These runs are too few, too short or too unlike the paper's to judge its medians."
    text = (
        f"{(known.verdict == 'agrees').sum()} of {len(scorecard)} published medians agree with our "
        f"runs. Ours are {np.exp(np.log(known.ratio).mean()):.2f} times the published ones "
        f"(geometric mean), and {known.ratio.between(0.5, 2).sum()} lie within a factor of 2."
    )
    unknown = len(scorecard) - len(known)
    return text + f" Caps, too few runs or other settings leave {unknown} unknown." * bool(unknown)
