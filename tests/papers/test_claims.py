import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, norm

from cgplib.experiments import effects
from cgplib.experiments.effects import Effect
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
    assert claims.less_effort({"x": (ours, 2700)}).verdict == verdict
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


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (0.9, 0.99, "reproduced"),
        (0.85, 1.1, "not reproduced"),
        (0.8, 1.1, "inconclusive"),
        (1.01, 1.1, "contradicted"),
    ],
)
def test_the_verdict_follows_from_the_interval(low, high, verdict):
    ends = np.log([low, high])
    finding = claims.judged("", [claims.Comparison("x", Effect(ends.mean(), *ends, runs=100))])
    assert finding.verdict == verdict and f"{low} to {high}" in finding.evidence
    assert ("about 310 runs would decide" in finding.evidence) == (verdict == "inconclusive")


def test_only_a_failure_is_corrected_for_the_number_of_parts():
    equal = dict.fromkeys("abc", (BASE, BASE))
    assert claims.better({"x": (BASE * 0.8, BASE)} | equal).parts[0].verdict == "reproduced"
    assert claims.better({"x": (BASE / 0.8, BASE)}).verdict == "contradicted"
    assert claims.better({"x": (BASE / 0.8, BASE)} | equal).parts[0].verdict != "contradicted"


@pytest.mark.parametrize(
    ("truth", "wrong"), [(0, "contradicted"), (claims.FEWER.matters, "not reproduced")]
)
def test_a_claim_of_six_parts_seldom_fails_by_chance(truth, wrong):
    samples = np.random.default_rng(0).normal(truth, 0.5, (500, 6, 60))
    findings = (
        claims.judged("", (claims.Comparison("", effects.mean(each)) for each in parts))
        for parts in samples
    )
    errors = sum(any(part.verdict == wrong for part in each.parts) for each in findings)
    assert errors <= binom.ppf(0.99, 500, 0.025)


def test_the_parts_make_the_verdict():
    yes, no, unsure = (claims.fact(holds, "count", "seen") for holds in (True, False, None))
    small = claims.judged("", [claims.Comparison("", Effect(0, -0.01, 0.01))])
    assert claims.all_of(yes, yes).verdict == "reproduced"
    assert claims.all_of(yes, unsure).verdict == "inconclusive"
    assert claims.all_of(yes, unsure, no).verdict == "partly reproduced"
    assert claims.all_of(unsure, small).verdict == "not reproduced"
    assert claims.all_of(small, no).verdict == "contradicted"


def test_a_few_runs_decide_nothing():
    finding = claims.better({"x": (capped_at(1e9, BASE[:2]), capped_at(1e9, 99 * BASE[:2]))})
    assert finding.verdict == "inconclusive" and "no interval below 10 runs" in finding.evidence


def test_a_cap_cannot_fake_sameness_or_a_small_spread():
    short = capped_at(800, BASE)
    finding = claims.no_difference({"x": (short, short)})
    assert finding.verdict == "inconclusive"
    assert "inf" not in finding.evidence and "nan" not in finding.evidence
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


def test_a_cap_that_cannot_matter_leaves_the_verdict():
    slow = capped_at(4000, 5 * BASE)
    assert claims.better({"x": (BASE, slow)}).verdict == "reproduced"
    assert claims.falling({"x": {1: slow, 2: BASE}}).verdict == "reproduced"
    assert claims.less_effort({"x": (slow, 100)}).verdict == "contradicted"


def test_a_cut_in_effort_and_a_majority():
    many = np.tile(BASE, 20)
    assert claims.same_cut({"x": (4 * many, many, 4.2)}).verdict == "reproduced"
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
