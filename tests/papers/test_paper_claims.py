"""The papers' claims, tried on numbers whose verdict is known."""

import numpy as np
import pandas as pd
import pytest

import cgplib as cgp
from cgplib.papers.replication import placing, setups, walker_miller
from cgplib.papers.replication.evidence import Evidence
from cgplib.papers.replication.measures import measures
from cgplib.papers.replication.verdicts import CLAIMS

WALKER_MILLER, WILSON_BANZHAF = CLAIMS.values()


def like_the_paper(factor=1.0, runs=400):
    """Runs around each published median."""
    random = np.random.default_rng(0)

    def find(cell):
        median = walker_miller.printed(cell, "median")
        needed = factor * median * random.lognormal(0, 0.6, runs)
        return pd.DataFrame({"evaluations": needed, "solved": True}) if median > 0 else None

    return Evidence(find)


@pytest.mark.parametrize("number", ["1", "2", "3", "4", "5", "6", "9", "10", "12"])
def test_the_papers_own_numbers_lie_on_the_claimed_side(number):
    comparisons = WALKER_MILLER[number].on_printed_numbers()
    assert comparisons
    for label, effect, side, *_ in comparisons:
        assert (effect.estimate - side.null) * (side.matters - side.null) > 0, label


@pytest.mark.parametrize("number", ["1", "2"])
def test_runs_like_the_papers_reproduce_it(number):
    assert WALKER_MILLER[number].judge(like_the_paper()).verdict == "reproduced"


def test_a_missing_cell_is_named():
    finding = WALKER_MILLER["9"].judge(like_the_paper())
    assert finding.verdict == "untested" and "parity 4 ECGP-20 400 nodes" in finding.evidence


def test_trials_in_wilson_and_banzhafs_order_reproduce_all_but_the_conflicting_claim():
    random = np.random.default_rng(0)
    accuracy = dict(zip(setups.variants(), [0.76, 0.74, 0.8, 0.7, 0.8], strict=True))
    error = dict(zip(setups.variants(), [(40, 2), (40, 2), (60, 2), (50, 8), (40, 2)], strict=True))

    def find(cell):
        results = random.normal(accuracy[cell[2]], 0.03, 300), random.normal(*error[cell[2]], 300)
        return pd.DataFrame({"accuracy": results[0], "error": results[1]})

    verdicts = {n: claim.judge(Evidence(find)).verdict for n, claim in WILSON_BANZHAF.items()}
    assert verdicts.pop("5b") == "contradicted"
    assert set(verdicts.values()) == {"reproduced"}


def test_published_medians_are_placed_and_a_shortfall_is_measured():
    same, lower = (placing.placed(like_the_paper(factor), ["median"]) for factor in (1, 0.6))
    assert len(same) == 90 and set(same.verdict) == {"agrees"} and set(lower.verdict) == {"differs"}
    assert same.percentile.mean() == pytest.approx(50, abs=5) and lower.percentile.min() > 97.5
    for row in placing.ratios(lower, ["kind"]).itertuples():
        assert row.low < 0.6 < row.high < 1.1 * row.low


def test_the_effort_counts_every_40th_generation():
    runs = pd.DataFrame({"evaluations": [5, 161, 165], "solved": True})
    assert walker_miller.as_looked_at(runs).evaluations.tolist() == [161, 161, 321]


def test_the_shares_of_modules_count_the_whole_genotype():
    problem, ecgp = cgp.problems.even_parity(8), cgp.ECGP(nodes=50)
    run = cgp.evolve(problem, ecgp, seed=1, max_evaluations=20_000)
    main, *modules = ecgp.graphs(run.genotype)
    called = [node.function for node in main.nodes if node.function >= 4]
    shares = measures(("parity", 8, "ECGP-5"), problem, run.program)
    assert shares["module_nodes"] == len(called) / len(main.nodes) > 0
    assert shares["reused_modules"] == sum(called.count(m) > 1 for m in set(called)) / len(modules)
