"""Every number that the article and the README's summary give, read from a results folder."""

from __future__ import annotations

import json
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from cgplib.experiments import statistics as stats
from cgplib.papers import claims, report, setups, wilson_banzhaf_claims
from cgplib.papers.confirmatory import plan
from cgplib.papers.results import Results
from cgplib.representations import ECGP

CONCLUSIONS = ("walker_miller/13_conclusions", "wilson_banzhaf/06_conclusions")
TABLES = {
    "numbers": "walker_miller/13_conclusions_numbers",
    "families": "walker_miller/13_conclusions_scorecard",
    "fits": "walker_miller/13_conclusions_fits",
    "heart": "wilson_banzhaf/05a_heart_readings",
    "hat": "wilson_banzhaf/05b_mexican_hat_readings",
}


def facts(folder: Path) -> dict[str, Any]:
    sections = [each for each in Results.read_all(folder) if each.paper != "beyond"]
    entries, scorecard = report.claim_entries(sections), report.scorecard_frame(sections)
    files = {name: folder / f"{stem}.csv" for name, stem in TABLES.items()}
    exhibits = [exhibit for results in sections for exhibit in results.exhibits.values()]
    return {
        "confirmed": all(each.confirmed for each in sections if each.section in CONCLUSIONS),
        "headline": report.headline(scorecard),
        "scorecard": _rows(scorecard),
        "tables": {name: _rows(pd.read_csv(f)) for name, f in files.items() if f.is_file()},
        "claims": {
            paper: {e["claim"].partition(".")[0]: e for e in entries if e["paper"] == paper}
            for paper in {results.paper: 0 for results in sections}
        },
        "verdicts": {results.paper: verdicts(entries, results.paper) for results in sections},
        # What each picture shows, so that a new one makes a new article.
        "figures": {e["files"][-1]: e.get("data") for e in exhibits if not e["html"]},
        "settings": _settings(),
        "machine": sections[-1].machine,
    }


def verdicts(entries: list[dict[str, Any]], paper: str) -> str:
    """Such as "12 claims: 9 reproduced, 3 contradicted"."""
    counts = Counter(entry["verdict"] for entry in entries if entry["paper"] == paper)
    words = [f"{counts[verdict]} {verdict}" for verdict in claims.VERDICTS if counts[verdict]]
    return f"{counts.total()} claims: {', '.join(words)}"


def _settings() -> dict[str, Any]:
    """The settings too come from the code that ran."""
    experiments = plan.experiments()
    primary = [each.runs for each in experiments if each.reading == plan.PRIMARY]
    others = [each.runs for each in experiments if each.reading != plan.PRIMARY]
    graph, _, cyclic, linear, _ = setups.variants().values()
    named = {"ecgp": ECGP(), "cgp": graph, "dcg": cyclic, "lgp": linear}
    named["tournament"] = setups.settings("hat", 0, "DCG")["search"]
    return {
        **{name: asdict(each) for name, each in named.items()},  # type: ignore[call-overload]
        "seed": plan.SEED,
        "nodes": setups.NODES,
        "sizes": setups.SIZES,
        "rounds": setups.ROUNDS,
        "constants": list(setups.HAT_CONSTANTS),
        "caps": plan.CAPS,
        "run_on": plan.RUN_ON,
        "primary_runs": primary,
        "other_runs": others,
        "readings": {name: reading.says for name, reading in plan.READINGS.items()},
        "papers_runs": stats.PAPERS_RUNS,
        "replicas": stats.REPLICAS,
        "level": 1 - claims.ALPHA,
        "matters": {
            "ratio": claims.LEAST_FACTOR,
            "accuracy": wilson_banzhaf_claims.MORE_ACCURATE.matters,
            "error": wilson_banzhaf_claims.MORE_ERROR.matters,
        },
    }


def _rows(frame: pd.DataFrame) -> list[dict[str, Any]]:
    return json.loads(frame.to_json(orient="records", double_precision=5))
