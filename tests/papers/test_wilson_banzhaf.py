"""What the notebooks say about a verdict follows from the verdict."""

import matplotlib.pyplot as plt
import pandas as pd
import pytest

import cgplib as cgp
from cgplib.papers import claims
from cgplib.papers import wilson_banzhaf as wb

HOLDS, FAILS, OPEN = (claims.fact(holds, "test", f"{holds} case") for holds in (True, False, None))


def test_a_claim_that_fails_is_said_to_with_the_comparisons_against_it():
    text = wb.plainly({1: HOLDS, 2: claims.all_of(HOLDS, FAILS, OPEN), 3: OPEN}).data
    assert text.splitlines() == [
        "- **Claim 1 holds** in these runs.",
        "- **Claim 2 does not hold** in these runs.",
        "    - False case",
        "- **Claim 3 is neither confirmed nor refuted** in these runs.",
        "    - None case",
    ]


def test_each_reading_is_reported_with_its_own_medians_and_verdicts():
    results = {"a": pd.DataFrame({"DCG": [1, 2, 9]}), "b": pd.DataFrame({"DCG": [5]})}
    findings = {"a": {6: HOLDS, 7: OPEN}, "b": {6: FAILS, 7: OPEN}}
    assert wb.readings_table(results, findings).to_dict("index") == {
        "a": {"Trials": 3, "DCG": 2, "Claim 6": "reproduced", "Claim 7": "inconclusive"},
        "b": {"Trials": 1, "DCG": 5, "Claim 6": "contradicted", "Claim 7": "inconclusive"},
    }
    assert wb.across_readings(findings).data.splitlines() == [
        "- **Claim 6** is reproduced under *a*; contradicted under *b*.",
        "- **Claim 7** is inconclusive under every reading.",
    ]


@pytest.mark.parametrize(("items", "text"), [("", "none"), ("a", "a"), ("abc", "a, b and c")])
def test_listed(items, text):
    assert wb.listed(items) == text


def test_a_box_plot_has_room_for_a_folded_notch_and_a_distant_mark():
    results = pd.DataFrame({"DCG": [0, 0, 10, 10, 10]})
    figure = wb.box_plot(results, "Error", {"Baseline": -50})
    low, high = figure.axes[0].get_ylim()
    plt.close(figure)
    assert low < -50 and high > 10 + 1.57 * 10 / 5**0.5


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
