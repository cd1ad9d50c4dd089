"""The committed records cannot drift from the code: a sample is recomputed from its seeds."""

import hashlib
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import cgplib as cgp
from cgplib.papers import Study, folders, recheck
from cgplib.papers.replication import setups
from cgplib.papers.replication.confirmatory import plan, records, running
from cgplib.papers.results import Results

COMMITTED = Results.read_all(folders.committed())
WITH_RUNS = [results for results in COMMITTED if results.experiments]


@pytest.mark.parametrize("results", COMMITTED, ids=lambda results: results.section)
def test_committed_results_are_full_and_whole(results):
    assert results.full
    assert all((folders.committed() / name).is_file() for name in results.files)
    assert all(results.records(folders.committed(), n) is not None for n in results.experiments)


@pytest.mark.parametrize("results", WITH_RUNS, ids=lambda results: results.section)
def test_a_sample_of_each_notebook_comes_out_the_same(results):
    assert all(map(recheck.settings_of, results.experiments.values()))
    assert recheck.main([results.section, "--experiments", "2"]) == 0


def test_the_confirmatory_records_are_those_of_the_plan_and_never_change():
    assert all(len(records.read(each)) == each.runs for each in plan.experiments())
    text = "".join(map(records.stored_text, setups.SECTIONS))
    assert hashlib.sha256(text.encode()).hexdigest().startswith("6711acb49e6ddf7fa863a583faeb9d27")


@pytest.mark.parametrize("family", ["comparator", "lawnmower", "hat"])  # `recheck` does them all.
def test_a_sample_of_the_confirmatory_study_comes_out_the_same(family):
    with ThreadPoolExecutor(1) as pool:
        tally = running.check_sample([family], pool)
    assert tally.identical and not tally.different


def test_the_recheck_notices_a_difference(home, monkeypatch, capsys):
    study = Study("beyond/small", runs=3, out=home / "figures")
    study.repeat("a", cgp.problems.even_parity(3), cgp.CGP(nodes=30))
    assert recheck.main(["--evaluations", "10000000"]) == 0
    assert "3 records identical and 0 different" in capsys.readouterr().out
    evolve = cgp.evolve
    monkeypatch.setattr(cgp, "evolve", lambda **settings: evolve(**settings | {"seed": 0}))
    assert recheck.main(["--evaluations", "0"]) == 1
    assert "0 records identical and 1 different" in capsys.readouterr().out
    assert recheck.main(["no such notebook"]) == 1


def test_stored_text_is_never_executed():
    experiment = dict.fromkeys(recheck.OPTIONS, "__import__('os').getcwd()")
    with pytest.raises(ValueError, match="malformed"):
        recheck.settings_of(experiment)


def test_the_recheck_needs_neither_jupyter_nor_plots():
    script = "import sys, cgplib.papers.recheck; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"IPython", "nbformat", "matplotlib", "jinja2", "sklearn", "typer"} & set(loaded)
