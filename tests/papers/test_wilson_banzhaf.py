"""The plots of Wilson & Banzhaf's notebooks, and what their captions say."""

import matplotlib.pyplot as plt
import pandas as pd
import pytest

import cgplib as cgp
from cgplib.papers import Study
from cgplib.papers.replication import setups
from cgplib.papers.replication import wilson_banzhaf as wb


@pytest.mark.parametrize(("items", "text"), [("", "none"), ("a", "a"), ("abc", "a, b and c")])
def test_listed(items, text):
    assert wb.listed(items) == text


def test_a_box_plot_has_room_for_a_folded_notch_and_a_distant_mark():
    results = pd.DataFrame({"DCG": [0, 0, 10, 10, 10] * 2})
    figure = wb.box_plot(results, "Error", {"Baseline": -50})
    low, high = figure.axes[0].get_ylim()
    plt.close(figure)
    assert low < -50 and high > 10 + 1.57 * 10 / 10**0.5


@pytest.mark.parametrize(("worst", "scale"), [(70, "linear"), (1e6, "log")])
def test_a_wild_trial_makes_the_scale_logarithmic(worst, scale):
    figure = wb.box_plot(pd.DataFrame({"DCG": [40, 50, 60, 60, worst]}), "Error")
    plt.close(figure)
    assert figure.axes[0].get_yscale() == scale


def test_an_example_is_repeatable_and_picked_by_the_measure_given():
    hat, row = cgp.problems.mexican_hat(), cgp.CGP(nodes=8)
    smallest = wb.example(row, hat, 1, most=lambda genotype: -genotype.program.size)
    assert wb.example(row, hat, 1) == wb.example(row, hat, 1)
    assert wb.example(row, hat, 1).program.size > smallest.program.size


def test_the_papers_three_variants_are_drawn_and_a_better_twin_is_named(home):
    study = Study("wilson_banzhaf/05b_mexican_hat")
    errors = [[5, 3, 4], [3, 9, 9], [2, 1, 1], [9, 8, 7], [9, 6, 9]]
    for name, error in zip(setups.variants(), errors, strict=True):
        study.runs["hat", 0, name] = pd.DataFrame({"error": error})
    best, note = wb.best_runs(study, "hat")
    assert {name: run.name for name, run in best.items()} == {
        "CGP l=16": 1,
        "LGP 2 inputs": 2,
        "DCG": 1,
    }
    assert "LGP 1 input, which is not drawn" in note and "6 against 7" in note
    assert "CGP l=2" not in note
