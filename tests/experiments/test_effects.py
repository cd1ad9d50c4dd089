"""Each procedure by simulation: under a true null it errs no more often than it says."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, mannwhitneyu

from cgplib.experiments import effects
from cgplib.experiments import statistics as stats
from cgplib.experiments.effects import Effect

SHAPES = {  # Run lengths like those of circuits, of regression, and of a search without memory.
    "circuit": lambda random, size: random.lognormal(8, 0.8, size),
    "regression": lambda random, size: random.lognormal(8, 2.4, size),
    "memoryless": lambda random, size: 5 + random.exponential(3000, size),
}
TRIALS = [100, pytest.param(600, marks=pytest.mark.slow)]


@pytest.fixture(autouse=True)
def fewer_replicas(monkeypatch):
    monkeypatch.setattr(stats, "REPLICAS", 400)


def runs(needed, cap=math.inf):
    needed = np.ceil(needed)
    return pd.DataFrame({"evaluations": np.minimum(needed, cap), "solved": needed <= cap})


def assert_rare(errors, rate=0.05):
    """Allowing for the chance in the simulation itself."""
    assert sum(errors) <= binom.ppf(0.99, len(errors), rate), f"{np.mean(errors):.1%} errors"


def assert_covers(found, truth=0.0):
    assert_rare([not each.low <= truth <= each.high for each in found])
    assert np.mean([each.high - each.low < math.inf for each in found]) > 0.5  # and says something


@pytest.mark.parametrize("trials", TRIALS)
@pytest.mark.parametrize(
    ("shape", "sizes", "caps", "factor"),
    [
        ("circuit", (10, 10), (math.inf, math.inf), 1),
        ("circuit", (200, 30), (4000, 4000), 1),
        ("regression", (50, 50), (2000, 50_000), 1),
        ("memoryless", (50, 120), (5000, 5000), 2),
    ],
)
def test_the_interval_of_a_ratio_holds_the_true_one(shape, sizes, caps, factor, trials):
    random, draw = np.random.default_rng(1), SHAPES[shape]
    found = [
        effects.ratio(
            runs(factor * draw(random, sizes[0]), caps[0]), runs(draw(random, sizes[1]), caps[1])
        )
        for _ in range(trials)
    ]
    assert_covers(found, math.log(factor))


@pytest.mark.parametrize("trials", TRIALS)
def test_unequal_spreads_and_sizes_fake_no_difference(trials):
    random = np.random.default_rng(2)
    pairs = [(random.lognormal(8, 2, 25), random.lognormal(8, 0.5, 200)) for _ in range(trials)]
    assert_covers([effects.superiority(*pair) for pair in pairs], 0.5)
    assert_covers([effects.ratio(*pair) for pair in pairs])


@pytest.mark.parametrize("trials", TRIALS)
@pytest.mark.parametrize("statistic", [stats.efforts, stats.iqrs, stats.medians])
@pytest.mark.parametrize(
    ("shape", "size"), [("circuit", 50), ("regression", 400), ("memoryless", 200)]
)
def test_a_typical_value_is_within_its_interval(shape, size, statistic, trials):
    random, draw = np.random.default_rng(3), SHAPES[shape]
    truth = np.log(statistic(np.ceil(draw(random, (20_000, min(50, size // 2)))))).mean()
    cap, minimum = np.percentile(draw(random, 10_000), 97), statistic is stats.efforts
    found = [
        effects.typical(runs(draw(random, size), cap), statistic, minimum=minimum)
        for _ in range(trials)
    ]
    assert_covers(found, truth)


@pytest.mark.parametrize("trials", TRIALS)
def test_means_and_spreads_on_two_plateaus(trials):
    random = np.random.default_rng(4)
    samples = random.choice([35, 44, 61, 84], (trials, 2, 100), p=[0.05, 0.5, 0.44, 0.01])
    assert_covers([effects.mean(a) - effects.mean(b) for a, b in samples])
    spreads = [[effects.typical(each, lambda x: x.std(axis=-1)) for each in two] for two in samples]
    assert_covers([a - b for a, b in spreads])


@pytest.mark.parametrize("trials", TRIALS)
def test_pooling_and_trends_of_capped_runs(trials):
    random = np.random.default_rng(5)

    def lead():
        return effects.ratio(*(runs(SHAPES["circuit"](random, 30), 6000) for _ in range(2)))

    series = [{size: lead() for size in (1, 2, 5)} for _ in range(trials)]
    assert_covers([effects.trend(points) for points in series])
    assert_covers([effects.pooled(points.values()) for points in series])


@pytest.mark.parametrize("trials", TRIALS)
@pytest.mark.parametrize(("size", "rate"), [(50, 0.05), (200, 1 / 12), (2000, 0.05)])
def test_an_exact_replica_differs_as_seldom_as_the_plan_says(size, rate, trials):
    random, draw = np.random.default_rng(6), SHAPES["regression"]
    verdicts = [
        stats.agreement(runs(draw(random, size), 100_000), np.median(draw(random, 50)))
        for _ in range(trials)
    ]
    assert_rare([verdict != "agrees" for verdict in verdicts], rate)


def test_the_chance_to_show_is_how_often_a_rank_test_does():
    random = np.random.default_rng(7)
    a, b = random.lognormal(8.9, 2.4, (2000, 50)), random.lognormal(8, 2.4, (2000, 50))
    chance = effects.chance_to_show(effects.superiority(a.ravel(), b.ravel()))
    assert chance.estimate == pytest.approx(
        np.mean(mannwhitneyu(a, b, axis=1).pvalue < 0.05), abs=0.04
    )


def test_without_caps_the_ratio_is_hodges_and_lehmanns():
    a, b = np.random.default_rng(8).lognormal(8, 1, (2, 41))
    between = np.median(np.log(a[:, None] / b))
    assert effects.ratio(a, b).estimate == pytest.approx(between, abs=1e-3)
    assert effects.superiority(a, b).estimate == pytest.approx(stats.mann_whitney(a, b).a12)


def test_gehans_pairs_by_hand():
    # 9+ outlasts 3 and 9. Against 5+ and 20 it is undecided, as 7 is against 5+.
    first = pd.DataFrame({"evaluations": [7, 9], "solved": [True, False]})
    second = pd.DataFrame({"evaluations": [3, 5, 9, 20], "solved": [True, False, True, True]})
    assert effects.superiority(first, second).estimate == (1 + (3 - 2) / 8) / 2


def test_runs_that_are_all_capped_or_too_few_show_nothing():
    never = np.full(30, 1e6)
    few = effects.ratio([1, 2, 3], [100, 200, 300])
    for effect in (effects.ratio(runs(never, 19_997), runs(never, 19_999)), few):
        assert (effect.low, effect.high) == (-math.inf, math.inf)
    assert math.exp(few.estimate) == pytest.approx(0.01, rel=1e-3)


def test_errors_add_as_squares_on_their_own_side():
    difference = Effect(5, 2, 6) - Effect(1, 1, 5)
    assert (difference.estimate, difference.low, difference.high) == (4, -1, 5)
    line = effects.trend({x: Effect.exactly(3 * x) for x in (1, 2, 7)})
    assert line.estimate == pytest.approx(18)


def test_notches_part_only_on_the_side_of_the_difference():
    a, b = np.random.default_rng(9).normal(size=(2, 2000))
    assert effects.notches_apart(a + 2, b) == 1 and effects.notches_apart(b, a + 2) == 0
    assert effects.notches_apart(a, b) < 0.025
