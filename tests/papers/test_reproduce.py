"""The command's rules. Cells run in this process here; test_notebooks.py uses real kernels."""

import shutil
import sys

import matplotlib
import nbformat
import pandas as pd
import pytest

from cgplib import cli
from cgplib.papers import reproduce as module
from cgplib.papers.notebooks import Kernels, NotebookError
from cgplib.papers.publishing import Tally
from cgplib.papers.reproduce import reproduce
from cgplib.papers.selection import select

PARITY = """\
ours = study.repeat(("parity", 3, "CGP"), cgp.problems.even_parity(3), cgp.CGP(nodes=nodes))
study.median_table(4, "<script>")"""
CONCLUSIONS = """\
ours = study.runs_of("06_parity")["parity", 3, "CGP"]
study.claim(11, "All runs succeed.", claims.fact(ours.solved.all(), "Count", str(len(ours))))"""


@pytest.fixture(autouse=True)
def paper(notebook, monkeypatch):
    def execute(_, book, parameters):
        first, *cells = nbformat.reads(book.source.decode(), as_version=4).cells
        scope = book.parameters | parameters
        try:
            for cell in cells:
                exec(cell.source, scope)
        except ZeroDivisionError as error:
            raise NotebookError(str(error)) from None
        return book.source.decode(), []

    monkeypatch.setattr(Kernels, "execute", execute)
    monkeypatch.setattr(module, "AT_ONCE", 1)
    notebook("walker_miller/06_parity", PARITY)
    notebook("walker_miller/13_conclusions", CONCLUSIONS)


def contents(folder):
    """Without the notebooks' pages, which follow any edit of a notebook and which git ignores."""
    files = set(folder.rglob("*")) - set(folder.glob("notebooks/**/*.html"))
    return {path: path.read_bytes() for path in files if path.is_file()}


def test_a_full_run_writes_the_summary(home):
    reproduce()
    scorecard, claims = (pd.read_csv(home / f"figures/{n}.csv") for n in ("scorecard", "claims"))
    assert (
        " ".join(scorecard) == "table problem size method published ours ratio verdict runs solved"
    )
    records = pd.read_csv(home / "figures/walker_miller/runs/06_parity.parity_3_cgp.csv")
    assert scorecard.iloc[0, :6].tolist() == [
        "IV",
        "parity",
        3,
        "CGP",
        5993,
        records.evaluations.median(),
    ]
    assert claims.values.tolist() == [
        ["walker_miller", "11. All runs succeed.", "Count", 4, "reproduced"]
    ]
    page = (home / "figures/index.html").read_text("utf-8")
    assert "All runs succeed" in page and "not the full results" not in page


def test_a_fresh_clone_recomputes_and_says_what_it_got(home, capsys):
    reproduce()
    reproduce()
    assert "none different; 4 came from saved runs" in capsys.readouterr().out
    shutil.rmtree(home / ".run_cache")
    reproduce(["parity"], {"runs": 4})  # The notebook's own value: still the full results.
    last = capsys.readouterr().out.splitlines()[-1]
    assert last == "In all: 4 records identical to the committed ones, none different."
    assert not (home / "results").exists()
    assert reproduce(["parity"], {"runs": 6}) == Tally(identical=4, new=2, resumed=4)


def test_a_rerun_on_another_machine_changes_no_file(home, notebook, monkeypatch):
    figure = "study.figure(8, (ours.evaluations * {}).plot())"
    notebook("walker_miller/06_parity", PARITY, figure.format(1))
    reproduce()
    before = contents(home / "figures") | contents(home / "notebooks")
    shutil.rmtree(home / ".run_cache")
    monkeypatch.setattr("platform.machine", lambda: "another")
    monkeypatch.setitem(matplotlib.rcParams, "font.family", "serif")
    reproduce()
    assert before == contents(home / "figures") | contents(home / "notebooks")

    picture = home / "figures/walker_miller/figure_08.png"
    reproduce(replace=True)
    assert picture.read_bytes() != before[picture]
    assert "another" in (home / "figures/walker_miller/runs/06_parity.json").read_text("utf-8")
    in_serif = picture.read_bytes()
    notebook("walker_miller/06_parity", PARITY, figure.format(2))
    reproduce()
    assert picture.read_bytes() != in_serif


def test_a_file_that_cannot_be_replaced_leaves_all_the_earlier_ones(home, notebook, capsys):
    reproduce()
    (home / "figures/claims.csv").unlink()
    (home / "figures/claims.csv").mkdir()
    before = contents(home / "figures")
    notebook("walker_miller/06_parity", PARITY.replace("nodes=nodes", "nodes=31"))
    with pytest.raises(NotebookError, match="06_parity failed"):
        reproduce(replace=True)
    assert before == contents(home / "figures") and "claims.csv" in capsys.readouterr().out


def test_without_a_terminal_progress_is_plain_lines(monkeypatch, capsys):
    monkeypatch.setattr(module, "PATIENCE", 0)
    reproduce()
    out, err = capsys.readouterr()
    assert out.startswith("Running 06_parity") and "\r" not in out and not err


@pytest.mark.parametrize("overrides", [{"quick": True}, {"runs": 3}, {"seed": 2}, {"nodes": 40}])
def test_other_settings_never_touch_full_results(home, overrides):
    reproduce()
    before = contents(home / "figures") | contents(home / "notebooks")
    reproduce(["conclusions"], overrides)
    with pytest.raises(ValueError, match="holds full results"):
        reproduce([], overrides, out=home / "figures", replace=True)
    assert before == contents(home / "figures") | contents(home / "notebooks")
    (page,) = home.glob("results/*/index.html")
    assert "not the full results" in page.read_text("utf-8")


def test_different_records_replace_full_ones_only_on_request(home, notebook, capsys):
    reproduce()
    before = contents(home / "figures")
    notebook("walker_miller/06_parity", "study.repeat('b', cgp.problems.even_parity(2), cgp.CGP())")
    assert cli.app(["reproduce", "parity"], standalone_mode=False) == 3
    assert "8 DIFFERENT (in parity_3_cgp, b)" in capsys.readouterr().out.splitlines()[-1]
    assert before == contents(home / "figures")
    assert (home / "results/differing/walker_miller/runs/06_parity.b.csv").exists()
    assert (home / "results/differing/index.html").exists()
    reproduce(["parity"], replace=True)
    assert [path.name for path in home.glob("figures/walker_miller/**/*.csv")] == [
        "06_parity.b.csv"
    ]


def test_a_failure_leaves_earlier_results_whole(home, notebook, capsys):
    reproduce()
    before = contents(home / "figures")
    (home / "figures/index.html").unlink()  # The site is built all the same.
    notebook("walker_miller/06_parity", PARITY.replace("<script>", "Changed"), "1 / 0")
    with pytest.raises(NotebookError, match="06_parity failed"):
        reproduce()
    assert before == contents(home / "figures")
    assert "13_conclusions: skipped" in capsys.readouterr().out


def test_a_notebook_saved_meanwhile_is_left_alone(home, notebook):
    path = home / "notebooks/beyond/edited.ipynb"
    notebook("beyond/edited", f"import pathlib; pathlib.Path({str(path)!r}).write_text('mine')")
    reproduce(["beyond"])
    assert path.read_text("utf-8") == "mine"
    assert (home / "figures/notebooks/beyond/edited.ipynb").exists()


def test_a_second_command_on_the_same_notebook_is_refused(home):
    with (
        module._lock(home / "figures", "walker_miller/06_parity"),
        pytest.raises(ValueError, match="another `cgplib reproduce` is writing"),
    ):
        reproduce()


def test_sections_go_by_any_natural_name(home, notebook):
    notebook("beyond/extra")
    notebook("wilson_banzhaf/06_conclusions")
    parity = home / "notebooks/walker_miller/06_parity.ipynb"
    for name in ("Parity", "06_parity", "walker-miller/06", str(parity)):
        assert select([name]) == [parity]
    assert len(select([])) == 3
    with pytest.raises(ValueError, match="ambiguous"):
        select(["06"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["partiy"], "did you mean 'parity'"),
        (["-p", "ndoes=5"], "did you mean 'nodes'"),
        (["-p", "nodes"], "NAME=VALUE"),
        (["--runs", "0"], "runs must be"),
        (["--runs", "many"], "--runs"),
        (["--jobs", "0"], "jobs must be"),
        (["--quik"], "--quick"),
        (["--out", "notebooks/walker_miller/06_parity.ipynb/x"], "cannot write results"),
    ],
)
def test_bad_input_is_one_line_before_any_work(home, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(home)
    monkeypatch.setattr(sys, "argv", ["cgplib", "reproduce", *arguments])
    monkeypatch.setattr(cli.signal, "signal", lambda *_: None)
    with pytest.raises(SystemExit) as exit:
        cli.main()
    error = capsys.readouterr().err
    assert exit.value.code and message in error and error.count("\n") == 1
    assert not list(home.rglob("*.runs")) and not (home / "figures").exists()
