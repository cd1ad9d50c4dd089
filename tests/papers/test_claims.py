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


def test_where_a_cap_fell_decides_nothing():
    early, late = capped_at(10, BASE), capped_at(12, BASE)
    for test in (claims.better, claims.no_difference, claims.less_spread):
        assert test({"x": (early, late)}).verdict == "inconclusive"
    assert claims.falling({"x": {1: late, 2: early}}).verdict == "inconclusive"
    assert claims.less_effort({"x": (early, 3000)}).verdict == "inconclusive"
    assert claims.same_cut({"x": (late, early, 1.2)}).verdict == "inconclusive"
    just_over_the_median = capped_at(1020, BASE)
    assert claims.no_difference({"x": (just_over_the_median,) * 2}).verdict == "inconclusive"


def test_a_cap_that_cannot_matter_leaves_the_verdict():
    slow = capped_at(4000, 5 * BASE)
    assert claims.better({"x": (BASE, slow)}).verdict == "reproduced"
    assert claims.falling({"x": {1: slow, 2: BASE}}).verdict == "reproduced"
    assert claims.less_effort({"x": (slow, 100)}).verdict == "contradicted"


def test_a_cut_in_effort_and_a_majority():
    assert claims.same_cut({"x": (4 * BASE, BASE, 4.2)}).verdict == "reproduced"
    assert claims.same_cut({"x": (4 * BASE, BASE, 40)}).verdict == "contradicted"
    for yes, verdict in ((45, "reproduced"), (27, "inconclusive"), (5, "contradicted")):
        assert claims.majority({"x": np.arange(50) < yes}, "hold").verdict == verdict


def test_missing_runs_or_other_settings_give_no_verdict():
    clear = {"4 bits": (BASE, 9 * BASE)}
    finding = claims.better(clear | {"5 bits": (BASE, None)})
    assert finding.verdict == "untested" and "5 bits" in finding.evidence
    assert claims.falling(series={"x": {1: (BASE, BASE), 2: (None, BASE)}}).verdict == "untested"
    assert claims.all_of(finding, claims.fact(False, "count", "seen")).verdict == "untested"
    assert claims.better(clear).only_if(False).verdict == "untested"
    assert claims.better(clear).only_if(True).verdict == "reproduced"
