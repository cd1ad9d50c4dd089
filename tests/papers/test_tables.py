import io
import re

import numpy as np
import pandas as pd
import pytest

from cgplib.experiments.statistics import Estimate
from cgplib.papers import published
from cgplib.papers.replication import walker_miller
from cgplib.papers.tables import Table


def runs(centre, cap=10**9):
    needed = (centre * np.exp(np.linspace(-1, 1, 51))).round()
    return pd.DataFrame({"evaluations": np.minimum(needed, cap), "solved": needed <= cap})


def squeezed(text):
    return re.sub(" +", " ", text)


def test_numbers_are_rounded_for_readers_and_whole_for_programs():
    frame = pd.DataFrame({"n": [1234567, 3], "x": [Estimate(2500.25, "≥"), 0.123456]}, dtype=object)
    table = Table(frame, "Caption")
    assert table.csv() == "n,x\n1234567,≥2500.25\n3,0.123456\n"
    assert "| 1,234,567 | ≥2,500 |\n| 3 | 0.123 |" in squeezed(table.markdown())
    assert r"1,234,567 & $\geq$2,500 \\" in table.latex()


def test_text_stays_text():
    frame = pd.DataFrame({"a<b>": ["x_{1} & 5%", "=1+1", "a|b"]}, index=["p", "q", "r"])
    table = Table(frame, "<i>_")
    assert "a&lt;b&gt;" in table.html() and "<b>" not in table.html()
    assert r"x\_\{1\} \& 5\%" in table.latex()
    assert r"| r | a\|b |" in squeezed(table.markdown())
    assert "q,'=1+1" in table.csv()


def test_last_bits_and_odd_shapes_make_no_difference():
    assert Table(pd.DataFrame({"p": [0.1 + 0.2, 1e12]}), "").csv() == "p\n0.3\n1000000000000\n"
    twice = Table(pd.DataFrame([["007", "1e3"]], columns=["a", "a"]), "")
    empty = Table(pd.DataFrame(columns=["a", "b"]), "")
    for form in (Table.csv, Table.markdown, Table.latex, Table.html, Table.text):
        assert "007" in form(twice) and "1e3" in form(twice) and "b" in form(empty)


def test_the_paper_has_90_medians():
    assert (published().statistic == "median").sum() == 90
    assert published(4).equals(published("IV"))


@pytest.mark.parametrize("number", range(3, 17))
def test_every_published_number_stands_in_its_table(number):
    numbers = published(number)
    first = numbers.iloc[0]
    build = walker_miller.effort_table if number % 2 else walker_miller.median_table
    frame, _ = build(number, {(first.problem, first["size"], "CGP"): runs(100)})
    written = pd.read_csv(io.StringIO(Table(frame, "").csv()))
    assert (written.Source == "ours").sum() == 1
    for row in numbers.itertuples():
        line = written[(written.iloc[:, 0] == row.size) & (written.Source == "published")]
        assert row.value in line.filter(regex=f"^{row.method}( |$)").iloc[0].tolist()


def test_quoted_columns_say_so_and_hold_nothing_of_ours():
    frame, note = walker_miller.effort_table(3, {("parity", 3, "CGP"): runs(100)})
    assert frame.loc[(3, "published"), "GP (quoted)"] == 96000
    assert frame.loc[(3, "ours")].filter(like="quoted").isna().all()
    assert "quoted" in note and "EP at 3" in note


def test_u_and_speed_up_point_the_papers_way():
    ours = {("adder", 3, "CGP"): runs(2_000_000), ("adder", 3, "ECGP-5"): runs(100_000)}
    medians, _ = walker_miller.median_table(6, ours)
    assert medians.loc[(3, "ours"), "ECGP-5 U"] == 0
    assert medians.loc[(3, "ours")].filter(like="verdict").tolist() == ["agrees", "differs"]
    speed_up = walker_miller.effort_table(5, ours)[0]["CGP ÷ ECGP-5"]
    assert speed_up[3].round(2).tolist() == pytest.approx([20, 2.52], abs=0.01)


def test_capped_runs_are_counted_and_marked():
    ours = {("hiff", 8, "CGP"): runs(125, cap=100)}
    frame, note = walker_miller.median_table(16, ours)
    assert "| 8 | ours | ≥100 | | ≥24.5 | capped | 20 of 51 |" in squeezed(
        Table(frame, "").markdown()
    )
    assert "cap" in note


def test_misnamed_runs_are_refused():
    with pytest.raises(ValueError, match=r"names such as \('parity', 3, 'CGP'\)"):
        walker_miller.median_table(4, {"parity 3": runs(100)})


@pytest.mark.parametrize("count", [1, 2, 12, 50])
def test_u_is_on_the_papers_scale_and_p_needs_ten_runs(count):
    sample = runs(10_000).head(count)
    ours = {("polynomial", 6, method): sample for method in ("CGP", "ECGP-3")}
    frame, note = walker_miller.median_table(12, ours)
    assert frame.loc[6, "ECGP-3 U"].tolist() == [1250, 1500]
    assert ("Our U is scaled" in note) == (count != 50)
    assert ("ECGP-3 p" in frame) == (count >= 10)


def test_sizes_and_methods_that_the_paper_lacks_are_listed_without_a_verdict():
    ours = {("hiff", 4, "CGP"): runs(50), ("hiff", 8, "ECGP-12"): runs(100)}
    frame, _ = walker_miller.median_table(16, ours)
    assert frame.index[0] == (4, "ours") and frame.loc[(8, "ours"), "ECGP-12 ME"] == 100
    assert frame.filter(like="verdict").isna().all(axis=None)
