"""The numbers that our article and the README's summary need, beyond those of any study."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

import pandas as pd

from cgplib.experiments import statistics as stats
from cgplib.papers import claims
from cgplib.papers.replication import scorecard, setups, wilson_banzhaf_claims
from cgplib.papers.replication.confirmatory import plan
from cgplib.papers.results import Results, concludes
from cgplib.papers.tables import plain_rows
from cgplib.representations import ECGP


def facts(sections: list[Results], medians: pd.DataFrame) -> dict[str, Any]:
    return {
        "confirmed": all(each.confirmed for each in sections if concludes(each.section)),
        "headline": scorecard.headline(medians),
        "scorecard": plain_rows(medians),
        "settings": _settings(),
    }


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
