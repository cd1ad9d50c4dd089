import numpy as np
import pandas as pd

from cgplib.papers.replication import readings


def around(median, solved=True):
    return pd.DataFrame({"evaluations": median * np.geomspace(0.5, 2, 51), "solved": solved})


def test_published_values_leave_out_the_experiments_outside_the_tables():
    efforts = readings.published_values("parity", "effort")
    assert efforts["ECGP-5"][8] == 4_032_002 and "ECGP-20" not in efforts
    assert readings.published_values("adder")["CGP"] == {1: 5_923, 2: 132_565, 3: 1_943_585}


def test_each_reading_gets_its_own_ratio_and_verdict():
    one, two = ("adder", 1, "CGP"), ("hiff", 8, "CGP")
    cards = readings.scorecards(
        {"A": {one: around(5_923), two: around(250, solved=False)}, "B": {one: around(3 * 5_923)}}
    )
    adder, hiff = (row for _, row in readings.side_by_side(cards).iterrows())
    assert list(adder) == [5_923, 1, "agrees", 3, "differs"]
    assert (f"{hiff['A ratio']:g}", hiff["A verdict"]) == ("≥2", "capped")
    assert pd.isna(hiff["B ratio"])


def test_a_tally_counts_no_capped_median_and_marks_its_ratio_as_a_bound():
    rows = [("A", 1.0, "agrees"), ("A", 4.0, "differs"), ("B", 1.0, "capped")]
    table = readings.tally(pd.DataFrame(rows, columns=["reading", "ratio", "verdict"]), ["reading"])
    assert [f"{value:g}" for value in table.loc["A"]] == ["2", "1", "1", "2"]
    assert [f"{value:g}" for value in table.loc["B"]] == ["1", "0", "0", "≥1"]
