import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from cgplib.papers import claims

BASE = 1000 * np.exp(0.5 * norm.ppf(np.linspace(0.01, 0.99, 50)))  # An ideal log-normal sample.


def capped_at(cap, needed):
    return pd.DataFrame({"evaluations": np.minimum(needed, cap), "solved": needed <= cap})


@pytest.mark.parametrize(
    ("factor", "verdict"), [(0.3, "reproduced"), (1.02, "inconclusive"), (3, "contradicted")]
)
def test_each_directed_test_gives_each_verdict(factor, verdict):
    ours = BASE * factor
    assert claims.better({"x": (ours, BASE)}).verdict == verdict
    assert claims.better({"x": (BASE, ours)}, higher=True).verdict == verdict
    assert claims.less_spread({"x": (ours, BASE)}).verdict == verdict
    assert claims.less_effort({"x": (ours, 3000)}).verdict == verdict
    assert claims.falling({"x": {1: BASE, 2: ours, 3: ours * factor}}).verdict == verdict
    assert claims.falling({"x": {1: (BASE, BASE), 2: (9 * ours, 9 * BASE)}}).verdict == verdict


def test_no_difference_needs_evidence_of_sameness():
    assert claims.no_difference({"x": (BASE, BASE)}).verdict == "reproduced"
    assert claims.no_difference({"x": (BASE[::16], BASE[::16])}).verdict == "inconclusive"
    assert claims.no_difference({"x": (BASE, 2 * BASE)}).verdict == "contradicted"
    accuracy = np.linspace(0.78, 0.82, 50)
    for gap, verdict in ((0.001, "reproduced"), (0.05, "contradicted")):
        assert (
            claims.no_difference({"x": (accuracy, accuracy + gap)}, margin=0.02).verdict == verdict
        )


def test_holm_takes_away_a_marginal_result():
    marginal = {"marginal": (BASE * 0.8, BASE)}
    assert claims.better(marginal).verdict == "reproduced"
    among_many = claims.better(marginal | dict.fromkeys("abc", (BASE, BASE)))
    assert among_many.parts[0][1] == "inconclusive"
    assert "Holm" in among_many.test


def test_one_contradiction_sinks_a_claim():
    yes, no, unsure = (claims.fact(holds, "count", "seen") for holds in (True, False, None))
    assert claims.all_of(yes, yes).verdict == "reproduced"
    assert claims.all_of(yes, unsure).verdict == "inconclusive"
    assert claims.all_of(yes, unsure, no).verdict == "contradicted"


def test_a_cap_cannot_fake_sameness_or_a_small_spread():
    short = capped_at(800, BASE)
    finding = claims.no_difference({"x": (short, short)})
    assert finding.verdict == "inconclusive"
    assert "≥800" in finding.evidence and "runs capped" in finding.evidence
    assert claims.less_spread({"x": (short, BASE)}).verdict == "inconclusive"
    assert claims.falling({"x": {1: BASE * 3, 2: short}}).verdict == "inconclusive"


def test_samples_without_spread_and_empty_claims():
    assert claims.less_spread({"x": ([5] * 9, [5] * 9)}).verdict == "inconclusive"
    assert claims.better({"x": ([5] * 9, [5] * 9)}).verdict == "inconclusive"
    with pytest.raises(ValueError, match="at least one comparison"):
        claims.better({})
