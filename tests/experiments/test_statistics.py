import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cgplib.experiments import statistics as stats


def capped_at(cap, needed):
    needed = np.array(needed)
    return pd.DataFrame({"evaluations": np.minimum(needed, cap), "solved": needed <= cap})


def test_median_mad_and_iqr_by_hand():
    sample = [1, 2, 4, 8, 100]
    assert (stats.median(sample), stats.mad(sample), stats.iqr(sample)) == (4, 3, 6)


def test_runs_needed_matches_kozas_values():
    assert stats.runs_needed([0.09, 0.68, 0.78, 0.9, 0.99, 1]).tolist() == [49, 5, 4, 2, 1, 1]


def test_effort_is_the_minimum_over_every_generation():
    generations = np.random.default_rng(0).geometric(0.01, 50)
    by_generation = []
    for i in range(generations.min(), generations.max() + 1):
        success = (generations <= i).mean()
        needed = 1 if success == 1 else math.ceil(round(math.log(0.01) / math.log(1 - success), 9))
        by_generation.append(needed * (4 * i + 1))
    assert stats.effort(4 * generations + 1) == min(by_generation)


@settings(deadline=None, derandomize=True, max_examples=200)
@given(st.lists(st.integers(1, 300), min_size=1, max_size=12), st.integers(1, 300))
def test_what_is_said_of_capped_runs_is_true_of_the_uncapped_ones(needed, cap):
    for statistic in (stats.median, stats.mad, stats.iqr, stats.effort):
        said, truth = statistic(capped_at(cap, needed)), statistic(needed)
        holds = {"": said == truth, "≥": truth >= said, "≤": truth <= said, "≈": math.isnan(said)}
        assert holds[said.bound], statistic.__name__


def test_a_cap_in_the_tail_changes_nothing_and_a_lower_one_shows():
    needed = [*range(10, 100, 10), 10**6]
    tail, low = capped_at(1000, needed), capped_at(45, needed)
    assert [f(tail).bound for f in (stats.median, stats.mad, stats.iqr, stats.effort)] == [""] * 4
    assert f"{stats.median(low):,.0f}" == "≥45"
    assert (stats.capped(tail), stats.capped(low)) == (1, 6)
    assert stats.agreement(low, 45) == "capped"
    assert stats.agreement(capped_at(65, needed), 200) == "capped"  # Exact, but its spread is not.
    assert stats.mann_whitney(low, needed).u.bound == "≈"


def test_runs_beyond_the_lowest_cap_tie():
    never = [10**6] * 30
    test = stats.mann_whitney(capped_at(19_997, never), capped_at(19_999, never))
    assert (test.p, test.a12) == (1, 0.5)
    assert stats.mann_whitney(capped_at(10, never), [500] * 30).p == 1
    at_the_cap = stats.mann_whitney(capped_at(500, never), [500] * 30)
    assert (at_the_cap.a12, at_the_cap.u.bound) == (1, "")


def test_a_bounded_statistic_works_as_a_number_and_survives_pandas():
    limit = stats.median(capped_at(45, [10, 50, 60]))
    assert (limit + 1, 90 / limit, int(limit), np.sqrt(limit * 5)) == (46, 2, 45, 15)
    assert 44 < limit <= 45 and sorted([50, limit, 3]) == [3, 45, 50] and math.isfinite(limit)
    assert np.sqrt([limit * 5, limit]).dtype == float and round(limit) == 45
    frame = pd.DataFrame({"median": [limit, stats.median([7])]})
    assert [f"{value:.0f}" for value in frame["median"]] == ["≥45", "7"]
    assert frame["median"].astype(float).tolist() == [45, 7]


def test_ratios_carry_their_bounds():
    exact, at_least = stats.Estimate(2), stats.Estimate(4, "≥")
    assert (repr(at_least.over(exact)), repr(exact.over(at_least))) == ("≥2.0", "≤0.5")
    assert math.isnan(at_least.over(at_least))


def test_u_counts_the_pairs_in_which_the_first_is_larger():
    test = stats.mann_whitney([3, 5, 9], [1, 5])
    assert (test.u, test.a12) == (4.5, 0.75)


def test_holm():
    assert stats.holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_an_exact_replica_nearly_always_agrees_and_a_threefold_one_never():
    random = np.random.default_rng(1)
    pairs = [(random.lognormal(size=50), np.median(random.lognormal(size=50))) for _ in range(30)]
    assert sum(stats.agreement(ours, theirs) == "agrees" for ours, theirs in pairs) >= 26
    assert {stats.agreement(ours, 3 * np.median(ours)) for ours, _ in pairs[:5]} == {"differs"}


@pytest.mark.parametrize("sample", [[], [1, math.nan], [[1, 2]]])
def test_bad_samples_are_refused(sample):
    with pytest.raises(ValueError, match="a sample must be"):
        stats.median(sample)
