"""The summary of a results folder: scorecard.csv, claims.csv and index.html."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from cgplib.papers.results import Results
from cgplib.papers.tables import Table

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
    rows = [row | {"evidence": "; ".join(row["evidence"])} for row in _claims(sections)]
    return pd.DataFrame(rows, columns=CLAIMS)


def _claims(sections: Iterable[Results]) -> list[dict]:
    """Each claim once, in order. Of two notebooks that judge the same claim, the later counts."""
    latest = {
        (results.paper, int(number)): claim
        for results in sections
        for number, claim in results.claims.items()
    }
    return [
        claim | {"paper": paper, "claim": f"{number}. {claim['claim']}"}
        for (paper, number), claim in sorted(latest.items())
    ]


def summary(sections: list[Results]) -> dict[str, str]:
    """The text of each summary file, by its name."""
    from jinja2 import Environment, FileSystemLoader

    replications = [results for results in sections if results.paper != "beyond"]
    scorecard = scorecard_frame(replications)
    papers = []
    for paper in dict.fromkeys([*TITLES, *(results.paper for results in sections)]):
        own = [results for results in sections if results.paper == paper]
        exhibits = [item for results in own for item in results.exhibits.items()]
        if own:
            papers.append(
                {
                    "name": paper,
                    "title": TITLES.get(paper, paper),
                    "claims": _claims(own),
                    "numbered": sorted(
                        (item for item in exhibits if item[1]["title"]),
                        key=lambda item: (not item[1]["html"], item[0]),
                    ),
                    "extras": [item for item in exhibits if not item[1]["title"]],
                }
            )
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("index.html.jinja").render(
        papers=papers,
        sections=sections,
        scorecard=scorecard.to_dict("records"),
        headline=headline(scorecard),
        machines=list({str(results.machine): results.machine for results in sections}.values()),
    )
    return {
        "scorecard.csv": Table(scorecard, "").csv(),
        "claims.csv": Table(claims_frame(replications), "").csv(),
        "index.html": page,
    }


def headline(scorecard: pd.DataFrame) -> str:
    if scorecard.empty:
        return ""
    known = scorecard[scorecard.verdict != "capped"]
    text = (
        f"{(known.verdict == 'agrees').sum()} of {len(scorecard)} medians agree with the published "
        f"ones, and {known.ratio.between(0.5, 2).sum()} lie within a factor of 2."
    )
    capped = len(scorecard) - len(known)
    return text + f" Capped runs leave {capped} unknown." * bool(capped)
