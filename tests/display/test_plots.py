import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from cgplib.display import plots
from cgplib.experiments import statistics as stats


@pytest.fixture(autouse=True)
def rendered():
    """Whatever a test plots must also draw, without a warning."""
    yield
    for number in plt.get_fignums():
        plt.figure(number).canvas.draw()
    plt.close("all")


pytestmark = pytest.mark.filterwarnings("error")


def runs(evaluations, cap=np.inf):
    evaluations = np.array(evaluations)
    return pd.DataFrame({"evaluations": np.minimum(evaluations, cap), "solved": evaluations <= cap})


def line(ax, label):
    return next(each for each in ax.lines if each.get_label() == label)


def test_a_success_curve_stops_short_by_the_capped_runs():
    ax = plots.success({"CGP": runs([30, 10, 20, 900], cap=100)}, published={"CGP": 25})
    assert line(ax, "CGP").get_xydata().tolist() == [
        [10, 0],
        [10, 25],
        [20, 50],
        [30, 75],
        [100, 75],
    ]
    assert [[25, 50]] in [each.get_xydata().tolist() for each in ax.lines]


def test_no_run_solved_gives_a_flat_curve():
    assert not line(plots.success({"CGP": runs([50, 60], cap=10)}), "CGP").get_ydata().any()


def test_distributions_show_every_run_and_set_capped_ones_apart():
    ax = plots.distributions({"a": runs([1, 2, 3, 99], cap=9), "b": [5.0, 6.0]}, log=True)
    dots = {marker: [] for marker in ".^"}
    for each in ax.lines:
        dots.get(each.get_marker(), []).extend(each.get_ydata())
    assert dots == {".": [1, 2, 3, 5, 6], "^": [9]}
    assert [label.get_text() for label in ax.get_xticklabels()] == ["a", "b"]


@pytest.mark.parametrize("statistic", ["median", "effort"])
def test_against_size_plots_the_statistic_and_marks_bounds(statistic):
    points = {2: runs([10, 20, 30]), 4: runs([500, 600, 700], cap=100)}
    ax = plots.against_size({"CGP": points}, statistic=statistic, published={"CGP": {2: 15}})
    wanted = [getattr(stats, statistic)(sample) for sample in points.values()]
    assert list(line(ax, "CGP").get_ydata()) == wanted
    assert [arrow.xy for arrow in ax.texts] == [(4, wanted[1])]


def test_an_unknown_statistic_is_refused():
    with pytest.raises(ValueError, match="mean"):
        plots.against_size({}, statistic="mean")


def test_only_medians_that_differ_are_ringed():
    rows = [("parity", 10, 11, "agrees"), ("adder", 100, 400, "differs"), ("adder", 9, 5, "capped")]
    scorecard = pd.DataFrame(rows, columns=["problem", "published", "ours", "verdict"])
    ax = plots.against_published(scorecard)
    assert line(ax, "differs").get_xydata().tolist() == [[100, 400]]
    assert len(line(ax, "adder").get_xdata()) == 2


def test_panels_leave_no_empty_axes_and_share_one_legend():
    figure, axes = plots.panels("abcd")
    for ax in axes.values():
        plots.success({"CGP": runs([10, 20])}, ax)
    assert len(figure.axes) == 4
    assert sum(ax.get_legend() is not None for ax in figure.axes) == 1


def test_each_size_gets_a_panel_with_the_series_that_have_it():
    series = {"CGP": {3: runs([1, 2]), 4: runs([5, 6])}, "ECGP": {3: runs([3, 4])}}
    three, four = plots.success_by_size(series, published={"CGP": {3: 2}}, title="{} bits").axes
    assert (three.get_title(), four.get_title()) == ("3 bits", "4 bits")
    assert three.get_legend_handles_labels()[1] == ["CGP", "ECGP", "published median"]
    assert four.get_legend_handles_labels()[1] == ["CGP"]
