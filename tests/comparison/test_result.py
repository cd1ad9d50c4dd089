"""On records made up for the purpose, so that the right answers are known."""

import io
import json
import math

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, friedmanchisquare, mannwhitneyu

from cgplib.comparison import Comparison, runs_to_show
from cgplib.comparison.ranks import Ranks
from cgplib.experiments import statistics as stats

pytestmark = pytest.mark.filterwarnings("error")


def runs(method, needed, cap=math.inf, problem="p", error=1.0, pace=1e-3, **more):
    """Runs that would solve after so many evaluations, and stand at `error` until then."""
    made, solved = np.minimum(needed, cap).astype(int), np.less_equal(needed, cap)
    errors = np.broadcast_to(error, len(made))
    steps = [f"1:{e}" + f" {n}:0.0" * int(s) for e, n, s in zip(errors, made, solved, strict=True)]
    columns = {"problem": problem, "method": method, "seed": range(len(made)), "solved": solved}
    columns |= {"error": np.where(solved, 0, errors), "test_error": np.nan, "size": 1}
    columns |= {"evaluations": made, "seconds": made * pace, "improvements": steps}
    columns |= {"stop_reason": np.where(solved, "solved", "max_evaluations")}
    return pd.DataFrame(columns | more)


def compared(*tables):
    return Comparison(pd.concat(tables))


TENS, NEVER = np.arange(10, 101, 10), np.full(10, 10**9)


def test_a_table_worked_by_hand():
    table = compared(runs("a", TENS, 95), runs("b", 3 * TENS + 1, 95)).table().loc["p"]
    a, b = table.loc["a"], table.loc["b"]
    # Of 10 runs, the 2nd and the 9th hold the median between them 97.9% of the time.
    assert (a.measure, a.solved, a["median"], a.low, a.high) == ("evaluations", 9, 55, 20, 90)
    assert (b.solved, format(b["median"], "g"), b.low, b.high) == (3, "≥95", 61, math.inf)
    # b's 31, 61 and 91 beat 7, 4 and 1 of a's runs, and its 7 capped ones tie with a's one.
    assert pytest.approx((7 + 4 + 1 + 7 / 2) / 100) == b.A
    assert b.p == b.p_holm == mannwhitneyu([*TENS[:9], 99], [31, 61, 91, *[99] * 7]).pvalue
    assert 1 < b.ratio_low < b.ratio < b.ratio_high and table.verdict.tolist() == [
        "baseline",
        "worse",
    ]


def test_the_ratio_sees_through_caps_and_the_baseline_can_be_named():
    lengths = np.random.default_rng(0).lognormal(8, 1, (2, 400))
    result = compared(runs("a", lengths[0], 6000), runs("b", 2 * lengths[1], 6000))
    a = result.table(baseline="b").loc["p", "a"]
    assert 0.4 < a.ratio_low < 0.5 < a.ratio_high < 0.62 and a.verdict == "better"


def test_each_problem_gets_its_measure():
    result = compared(
        *(runs(m, TENS, 50, "half") for m in "ab"),
        *(runs(m, TENS, 40, "few", error=e) for m, e in (("a", 3), ("b", 2))),
        *(runs(m, NEVER, 9, "held", test_error=TENS + e) for m, e in (("a", 0), ("b", 100))),
    )
    table = result.table().xs("b", level="method")
    assert table.measure.tolist() == ["evaluations", "error", "test_error"]
    assert table["median"].tolist() == [50, 2, 155]
    assert table.A.tolist() == pytest.approx([0.5, (4 * 6 + 4 * 4 / 2 + 6 * 6) / 100, 0])
    assert table.p_holm.tolist() == stats.holm(table.p).tolist()
    assert set(result.table("error").measure) == {"error"}
    with pytest.raises(ValueError, match="'half' have no test_error"):
        result.table("test_error")


def test_few_runs_get_effects_but_no_intervals():
    b = compared(runs("a", [10, 20]), runs("b", [30, 60])).table().loc["p", "b"]
    assert (b.A, b.ratio, b.verdict) == (0, pytest.approx(3, rel=1e-3), "untested")
    assert b.filter(regex="low|high|^p").isna().all()


def test_rounding_does_not_part_solutions():
    exact, rounded = runs("a", TENS), runs("b", TENS).assign(error=1e-16)
    result = compared(exact, rounded)
    assert result.table("error").A["p", "b"] == 0.5
    assert result.ranks("error").mean.tolist() == [1.5, 1.5]


def test_equal_time_can_reverse_equal_evaluations():
    result = compared(runs("a", 2 * TENS, 190), runs("b", TENS, 95, pace=1e-2))
    assert result.table().ratio["p", "b"] == pytest.approx(0.5, rel=0.1)
    assert "unequal budgets" in repr(result)
    timed = result.at_equal("seconds")  # a's capped run had 0.19 s, in which b makes 19.
    assert "unequal budgets" not in repr(timed)
    b = timed.records.query("method == 'b'")
    assert b.evaluations.tolist() == [10, *[19] * 9] and b.error.tolist() == [0, *[1] * 9]
    assert b.seconds.max() == 0.19 and b["size"].count() == 1
    assert timed.table().loc[("p", "b"), ["measure", "verdict"]].tolist() == ["seconds", "worse"]


def test_a_cut_within_the_first_generation_leaves_no_error():
    late = runs("a", NEVER, 100, improvements="50:1.0")
    assert set(Comparison(late).at_equal("evaluations", 10).records.error) == {math.inf}


def test_curves_worked_by_hand():
    curves = compared(runs("a", TENS, 75, error=np.arange(1.0, 11)), runs("b", 9 * TENS)).curves()
    a = curves[curves.method == "a"].set_index("evaluations")
    assert a.index[[0, -1]].tolist() == [1, 75] and curves.evaluations.max() == 900
    assert a.iloc[0][["error", "error_low", "error_high", "solved"]].tolist() == [5.5, 2, 9, 0]
    assert a.loc[:39].iloc[-1][["error", "solved"]].tolist() == [5.5, 0.3]
    assert a.iloc[-1][["error", "error_low", "error_high", "solved"]].tolist() == [0, 0, 9, 0.7]
    for solved, row in ((0, a.iloc[0]), (7, a.iloc[-1]), (10, curves.iloc[-1])):
        wanted = binomtest(solved, 10).proportion_ci()
        assert (row.solved_low, row.solved_high) == pytest.approx(tuple(wanted))


def test_ranks_worked_by_hand():
    ranks = Ranks(pd.DataFrame([[1, 2, 3]] * 4, columns=[*"abc"]))
    # Only the 6 unanimous tables of 6⁴ are as extreme. Demšar's q for three methods is 2.343.
    assert (ranks.statistic, ranks.p) == pytest.approx((8, 6 / 6**4))
    assert ranks.critical_difference == pytest.approx(2.343 * math.sqrt(12 / 24), abs=1e-3)
    assert ranks.groups == [["a", "b"], ["b", "c"]]
    two = Ranks(pd.DataFrame([[1, 2]] * 4, columns=[*"ab"]))  # The sign test.
    assert two.p == pytest.approx(2 / 16) and two.groups == [["a", "b"]]


def test_friedmans_statistic_is_scipys():
    scores = np.random.default_rng(0).integers(4, size=(30, 5))
    ranks, theirs = Ranks(pd.DataFrame(scores)), friedmanchisquare(*scores.T)
    assert ranks.statistic == pytest.approx(theirs.statistic)
    assert ranks.p == pytest.approx(theirs.pvalue, abs=0.02)


def test_capped_runs_rank_last_and_by_their_errors():
    tables = [runs("c", NEVER, 500, error=1), runs("d", NEVER, 400, error=2)]
    ranks = compared(*tables, runs("b", 2 * TENS), runs("a", TENS)).ranks()
    assert ranks.mean.to_dict() == {"a": 1, "b": 2, "c": 3, "d": 4}


@pytest.mark.parametrize("count", [10, 25, 101])
def test_the_medians_interval_holds_it(count):
    lengths = np.random.default_rng(0).exponential(size=(20_000, count))
    low, high = stats.median_limits(np.minimum(lengths, 1), np.where(lengths > 1, np.inf, lengths))
    assert 0.95 <= np.mean((low <= math.log(2)) & (math.log(2) <= high)) < 0.995


@pytest.mark.slow
def test_equal_methods_are_seldom_told_apart():
    """Half of the runs solve, so that the measure varies too. One method has a lower cap."""
    random, trials, alarms = np.random.default_rng(0), 200, []
    for _ in range(trials):
        result = compared(
            *(
                runs(
                    method,
                    2 + random.exponential(1400, 12),
                    cap,
                    problem,
                    random.integers(1, 4, 12),
                )
                for problem in "pqr"
                for method, cap in (("a", 1000), ("b", 1000), ("c", 1500))
            )
        )
        equal = result.at_equal("evaluations")
        tables = result.table("evaluations"), equal.table()
        alarms.append([*(t.p_holm.min() < 0.05 for t in tables), equal.ranks().p < 0.05])
    assert np.mean(alarms, axis=0).max() < 0.05 + 2 * math.sqrt(0.05 * 0.95 / trials)


@pytest.mark.parametrize(("cap", "ratio"), [(math.inf, 1.5), (math.inf, 3), (3000, 2), (1000, 2)])
def test_the_runs_needed_have_their_power(cap, ratio):
    random = np.random.default_rng(0)
    pilot = Comparison(runs("a", random.lognormal(8, 1, 3000), cap))
    count = int(pilot.runs_needed(ratio, measure="evaluations").a["p"])
    a, b = (np.minimum(k * random.lognormal(8, 1, (1000, count)), cap) for k in (1, ratio))
    assert 0.75 < np.mean(mannwhitneyu(a, b, axis=1).pvalue < 0.05) < 0.9


def test_noethers_formula():
    assert runs_to_show(0.6) == runs_to_show(0.4) == math.ceil((1.960 + 0.842) ** 2 / 6 / 0.01)
    assert runs_to_show(0.6, 0.9, tests=5) == math.ceil((2.5758 + 1.2816) ** 2 / 6 / 0.01)
    assert (runs_to_show(0.5), runs_to_show(1)) == (math.inf, 10)


NAMES = ["_a $x^$", "<b>&", "=1+1", "'NA", "NA", "007", 'line\nbreak, "é"', ""]


@pytest.mark.parametrize("file", ["records.csv", "records.json"])
def test_saved_records_give_the_same_tables(file, tmp_path):
    errors = [1 / 3, 1e-300, math.inf, *np.random.default_rng(0).random(7)]
    result = compared(*(runs(name, TENS, 5, "1e3", errors) for name in NAMES))
    result.save(tmp_path / file)
    loaded, text = Comparison.load(tmp_path / file), (tmp_path / file).read_text("utf-8")
    assert loaded.records.equals(result.records) and loaded.table().equals(result.table())
    assert ",=1" not in text and (
        file.endswith("csv") or json.loads(text, parse_constant=pytest.fail)
    )


def test_records_that_make_no_sense_are_refused():
    table = runs("a", TENS)
    for bad, message in [
        (table.drop(columns="error"), "lack the columns error"),
        (pd.concat([table, table]), "twice"),
        (table.assign(solved=None), "blanks in the column solved"),
    ]:
        with pytest.raises(ValueError, match=message):
            Comparison(bad)
    with pytest.raises(ValueError, match="without their seconds"):
        Comparison(table.assign(seconds=np.nan)).at_equal("seconds")


CASES = {
    "one run": [runs("a", [5]), runs("b", [1])],
    "one method": [runs("a", TENS)],
    "nothing solved": [runs(m, NEVER, 50, p, error=-2.5) for m in "ab" for p in "pq"],
    "solved at once": [runs(m, [1] * 10, problem=p, pace=0) for m in "ab" for p in "pq"],
    "infinite": [runs(m, NEVER, 50, error=math.inf) for m in "ab"],
    "unfinished": [runs("a", TENS), runs("b", TENS, problem="q")],
    "names": [runs(name, TENS, 50, p) for name in NAMES for p in NAMES[:2]],
}


@pytest.mark.parametrize("case", CASES)
def test_odd_results_show_themselves_and_claim_nothing(case):
    result = compared(*CASES[case])
    assert set(result.table().verdict) <= {"baseline", "untested", "unclear"}
    assert set(result.at_equal("seconds").table().verdict) <= {"baseline", "untested", "unclear"}
    assert not (result.runs_needed() < 10).any(axis=None)
    assert "<b>" not in result._repr_html_() and "95%" in repr(result)
    figures = [result.plot_convergence(), result.plot_success()]
    if case not in ("one method", "unfinished"):
        assert result.ranks().p == 1 and len(result.ranks().groups) == 1
        figures.append(result.ranks().plot().figure)
    for figure in figures:
        figure.savefig(io.BytesIO(), dpi=30)
        plt.close(figure)
    legend = [text.get_text() for text in figures[0].legends[0].get_texts()]
    assert legend == result.records.method.unique().tolist()
