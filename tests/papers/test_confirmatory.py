"""The machinery of the confirmatory study, on a tiny plan with another seed."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

import cgplib as cgp
from cgplib import cli
from cgplib.papers import Study
from cgplib.papers.notebooks import Kernels
from cgplib.papers.replication import setups
from cgplib.papers.replication.confirmatory import plan, records, running
from cgplib.papers.reproduce import reproduce
from cgplib.papers.tally import Tally

LAWNS = """\
for cell in cgp.papers.setups.tabulated("lawnmower"):
    settings = cgp.papers.setups.settings(*cell)
    study.repeat(cell, settings["problem"], settings["representation"])
study.median_table(14)
study.judge(5)"""


@pytest.fixture(autouse=True)
def tiny_plan(monkeypatch, home):
    monkeypatch.setattr(plan, "SEED", 7)
    monkeypatch.setattr(plan, "READINGS", {"frog does not mow": plan.READINGS["frog does not mow"]})
    monkeypatch.setitem(plan.RUNS, ("lawnmower",), (60, 60, 10))
    monkeypatch.setitem(setups.SIZES, "lawnmower", (32, 48))
    running._prepared.cache_clear()
    yield
    running._prepared.cache_clear()


def recompute(home, replace=False, executor=None):
    with executor or ThreadPoolExecutor(2) as pool:
        return running.recompute(["lawnmower"], pool, home / "figures", replace, print)


def check_sample():
    with ThreadPoolExecutor(2) as pool:
        return running.check_sample(["lawnmower"], pool)


def test_a_record_is_the_run_of_its_seed(home):
    assert recompute(home) == Tally(new=280)
    experiment = plan.under("frog does not mow", ("lawnmower", 48, "CGP"))
    lawn = cgp.problems.lawnmower(48, frog_mows=False)
    run = cgp.evolve(lawn, cgp.CGP(nodes=50), seed=experiment.seeds()[7])
    assert records.read(experiment).evaluations[7] == run.evaluations
    assert check_sample() == Tally(identical=6)


def test_an_interrupted_study_resumes_and_ends_the_same(home, monkeypatch):
    recompute(home)
    shutil.rmtree(home / ".run_cache")
    run_batch, budget = running.run_batch, iter(range(3))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(running, "run_batch", lambda *a: run_batch(*a) if next(budget, 9) < 9 else [])
        recompute(home, executor=ThreadPoolExecutor(1))
    assert recompute(home) == Tally(identical=280, resumed=75)


def test_differing_records_never_replace_the_committed_ones(home, monkeypatch):
    recompute(home)
    committed = records.path("lawnmower").read_bytes()
    monkeypatch.setattr(plan, "SEED", 8)
    running._prepared.cache_clear()
    assert check_sample().different == 6
    assert recompute(home).different == 280
    assert records.path("lawnmower").read_bytes() == committed
    assert records.path("lawnmower", home / "results/differing").is_file()


def test_damaged_records_are_named_and_mended(home):
    recompute(home)
    file = records.path("lawnmower")
    file.write_bytes(file.read_bytes()[:300])
    with pytest.raises(ValueError, match="lawnmower.csv.xz is missing or damaged"):
        check_sample()
    recompute(home)
    assert check_sample() == Tally(identical=6)


def judged(**settings):
    study = Study("walker_miller/11_lawnmower", **settings)
    exec(LAWNS, {"cgp": cgp, "study": study})
    return study.claims().evidence.item(), set(study.scorecard().runs)


def test_only_the_papers_settings_draw_on_the_confirmatory_study(home):
    recompute(home)
    evidence, runs = judged()
    assert "From the confirmatory study: 60 runs a cell. The same verdict under" in evidence
    assert runs == {60}
    for settings, count in (({"runs": 12}, 12), ({"seed": 2}, 50)):
        evidence, runs = judged(**settings)
        assert f"From the runs made here: {count} runs a cell" in evidence and runs == {count}


def test_a_cell_that_did_not_run_as_published_leaves_no_verdict(home):
    recompute(home)
    study = Study("walker_miller/11_lawnmower")
    for cell in setups.tabulated("lawnmower"):
        study.repeat(cell, setups.problem(*cell[:2]), cgp.CGP(nodes=60))
    study.judge(5)
    assert study.claims().verdict.item() == "untested"


def test_the_command_checks_a_sample_or_everything(home, notebook, monkeypatch, capsys):
    def execute(_, book, parameters):
        exec(LAWNS, {"cgp": cgp, "study": Study(book.section, parameters)})
        return book.source.decode(), []

    monkeypatch.setattr(Kernels, "execute", execute)
    path = notebook("walker_miller/11_lawnmower")
    path.write_text(path.read_text("utf-8").replace("runs = 4", "runs = 50"), "utf-8")
    assert reproduce(full=True) == Tally(new=280 + 200)
    assert reproduce().identical == 6 + 200
    assert "read its records, and computed a sample again: 6 records" in capsys.readouterr().out
    assert set(pd.read_csv(home / "figures/scorecard.csv").runs) == {60}
    monkeypatch.setattr("sys.argv", ["cgplib", "reproduce", "--full", "--seed", "2"])
    with pytest.raises(SystemExit):
        cli.main()
    assert "--full follows a fixed plan" in capsys.readouterr().err


@pytest.mark.slow
def test_dask_gives_the_same_records(home):
    from distributed import Client

    recompute(home)
    shutil.rmtree(home / ".run_cache")
    with Client(processes=False, n_workers=1, threads_per_worker=2, dashboard_address=None) as dask:
        assert recompute(home, executor=dask.get_executor(pure=False)) == Tally(identical=280)
