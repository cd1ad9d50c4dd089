"""A paper's claim, judged on a notebook's own runs or on those of the confirmatory study."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import replace
from typing import Any

from cgplib.experiments.effects import Effect
from cgplib.experiments.statistics import FEWEST_RUNS
from cgplib.papers import claims
from cgplib.papers.claims import Finding
from cgplib.papers.replication import walker_miller_claims, wilson_banzhaf_claims
from cgplib.papers.replication.confirmatory import plan, records
from cgplib.papers.replication.evidence import Claim, Evidence

CLAIMS = {
    "walker_miller": walker_miller_claims.CLAIMS,
    "wilson_banzhaf": wilson_banzhaf_claims.CLAIMS,
}


def on_own_runs(claim: Claim, data: Evidence) -> tuple[Finding, dict[str, Any]]:
    finding = claim.judge(data)
    tested = finding.verdict != claims.UNTESTED
    if finding.numbers and min(data.used.values()) < FEWEST_RUNS:
        finding = replace(finding, parts=tuple(map(_bare, finding.numbers)))
    return finding, {"source": f"From the runs made here: {_counted(data)}."} if tested else {}


def on_confirmatory_runs(claim: Claim) -> tuple[Finding, dict[str, Any], Evidence]:
    """The finding, what the other readings make of it, and the evidence that it used."""
    data = records.evidence()
    finding = claim.judge(data)
    _, *readings = plan.readings_of(data.used)
    others = {reading: claim.judge(records.evidence(reading)) for reading in readings}
    tally = Counter(other.verdict for other in others.values())
    same = tally.pop(finding.verdict, 0)
    rest = ", ".join(f"{verdict} under {count}" for verdict, count in tally.items())
    more = {
        "source": f"From the confirmatory study: {_counted(data)}.",
        "robustness": f"The same verdict under {same} of {len(others)} other readings"
        + (f"; {rest}." if rest else "."),
        "readings": {
            reading: {"verdict": other.verdict, "parts": list(other.numbers)}
            for reading, other in others.items()
        },
    }
    return finding, more, data


def _bare(part: dict[str, Any]) -> claims.Part:
    """An estimate alone: from so few runs, a remark on samples of 50 would be guesswork."""
    estimate = math.nan if part["estimate"] is None else part["estimate"]
    text = f"{part['label']}: {claims.interval_text(Effect(estimate, runs=1))}"
    if part["published"] is not None:
        text += f", published {part['published']:.3g}"
    return claims.Part(text, part["verdict"])


def _counted(data: Evidence) -> str:
    fewest, most = min(data.used.values()), max(data.used.values())
    return f"{fewest:,}" + f" to {most:,}" * (most > fewest) + " runs a cell"
