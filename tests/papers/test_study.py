import math
import shutil
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.figure import Figure

import cgplib as cgp
from cgplib.comparison import Comparison
from cgplib.experiments.statistics import median
from cgplib.papers import Study, claims, experiment, pictures, report
from cgplib.papers.parameters import check_injected
from cgplib.papers.results import Results
from cgplib.writing import write_whole

SECTION = "walker_miller/06_parity"
PARITY, SMALL = cgp.problems.even_parity(3), cgp.CGP(nodes=30)


@pytest.fixture
def computed(home, monkeypatch):
    """The seeds of the runs really made."""
    seeds, run_all = [], experiment.run_all

    def counting(missing, *arguments, **options):
        seeds.extend(seed for own, _ in missing.values() for seed in own)
        run_all(missing, *arguments, **options)

    monkeypatch.setattr(experiment, "run_all", counting)
    return seeds


@pytest.fixture
def committed(home, computed, monkeypatch):
    runs = Study(SECTION, runs=4, out=home / "figures").repeat("a", PARITY, SMALL)
    monkeypatch.setenv("CGPLIB_RUN_CACHE", str(home / "fresh"))
    computed.clear()
    return runs


def test_matching_records_are_read(committed, computed):
    read = Study(SECTION, {"runs": 4, "other": 0}).repeat("a", PARITY, SMALL)
    assert read.drop(columns="seconds").equals(committed.drop(columns="seconds"))
    assert read.seconds.isna().all() and committed.seconds.notna().all()
    assert not computed
    assert list(committed) == list(cgp.repeat(PARITY, SMALL, runs=1))
    assert cgp.evolve(PARITY, SMALL, seed=committed.seed[2]).program == committed.program[2]


@pytest.mark.parametrize("keep_genes", [False, True])
def test_a_program_comes_from_its_genes_or_else_from_its_seed(home, monkeypatch, keep_genes):
    study = Study(SECTION, runs=4, out=home / "figures")
    made = study.repeat("a", PARITY, SMALL, keep_genes=keep_genes)
    columns = list(pd.read_csv(home / "figures/walker_miller/runs/06_parity.a.csv"))
    assert ("genes" in columns) == keep_genes and "seconds" not in columns
    again = []
    monkeypatch.setattr(experiment, "evolve", lambda **s: again.append(s) or cgp.evolve(**s))
    read = Study(SECTION, runs=4).repeat("a", PARITY, SMALL).sort_values("seed")
    assert not again
    program = read.program[1]
    assert program.genotype == made.program[1].genotype and program == made.program[1]
    assert type(program) is cgp.Program and len(again) == (not keep_genes)


def test_a_seed_that_no_longer_gives_its_program_is_an_error(committed, monkeypatch):
    monkeypatch.setattr(experiment, "evolve", lambda **s: cgp.evolve(**s | {"seed": 0}))
    with pytest.raises(RuntimeError, match="no longer gives"):
        Study(SECTION, runs=4).repeat("a", PARITY, SMALL).program[0].pruned()


def test_only_the_papers_settings_count_as_published(home):
    study, name = Study(SECTION, runs=2), ("parity", 3, "CGP")
    assert study.as_published(*name) is None
    for problem, nodes in ((PARITY, 30), (cgp.problems.even_parity(2), 50)):
        study.repeat(name, problem, cgp.CGP(nodes=nodes))
        assert study.as_published(*name) is None
    runs = study.repeat(name, PARITY, cgp.CGP(nodes=50))
    assert study.pair("parity", 3)[0] is None and study.pair("parity", 3)[1].equals(runs)


def test_a_quick_study_gives_no_verdict(home):
    study = Study(SECTION, quick=True)
    study.claim(1, "It holds.", claims.fact(True, "Count", "seen"))
    assert study.claims().verdict.tolist() == ["untested"]


def test_a_table_keeps_the_bound_of_a_capped_statistic(home, capsys):
    study = Study(SECTION, runs=3, out=home)
    capped = study.repeat("a", PARITY, SMALL, max_evaluations=9)
    study.table("t", pd.DataFrame({"median": [median(capped), 2.5]}))
    assert "≥9" in capsys.readouterr().out
    for kind in ("csv", "md"):
        assert "≥9" in (home / f"walker_miller/06_parity_t.{kind}").read_text("utf-8")


def test_results_of_the_first_release_open_whole(home):
    shutil.copytree(Path(__file__).with_name("first_release"), home / "figures")
    (results,) = Results.read_all(home / "figures")
    assert results.full and all((home / "figures" / name).is_file() for name in results.files)
    study = Study("walker_miller/13_conclusions", runs=3)
    runs = study.runs_of("06_parity")["parity", 3, "CGP"]
    assert runs.seconds.gt(0).all() and runs.genes.str.len().gt(0).all()
    assert study.scorecard(whole_paper=True).ours.tolist() == [runs.evaluations.median()]
    assert "IV,parity" in report.summary([results])["scorecard.csv"]


@pytest.mark.parametrize(
    ("study", "change"),
    [
        ({"recompute": True}, {}),
        ({"seed": 2}, {}),
        ({"quick": True}, {}),
        ({}, {"representation": cgp.CGP(nodes=31)}),
        ({}, {"problem": cgp.problems.even_parity(2)}),
        ({}, {"max_evaluations": 50}),
        ({}, {"search": cgp.OnePlusLambda(5)}),
    ],
)
def test_changed_settings_always_run(committed, computed, study, change):
    Study(SECTION, runs=4, **study).repeat(
        "a", **{"problem": PARITY, "representation": SMALL, **change}
    )
    assert len(computed) == 4


@pytest.mark.parametrize(
    "damage", [lambda t: t[:-30], lambda t: t.replace("True", "False"), lambda t: ""]
)
def test_damaged_records_are_recomputed(home, committed, computed, damage):
    path = home / "figures/walker_miller/runs/06_parity.a.csv"
    path.write_text(damage(path.read_text("utf-8")))
    again = Study(SECTION, runs=4).repeat("a", PARITY, SMALL)
    assert len(computed) == 4 and again.evaluations.equals(committed.evaluations)


def test_only_unfinished_runs_are_made_and_each_name_has_its_own_seeds(computed):
    few = Study(SECTION, runs=3).repeat("a", PARITY, SMALL)
    more = Study(SECTION, runs=5).repeat("a", PARITY, SMALL)
    assert computed == more.seed.tolist() and more.head(3).equals(few)
    assert not set(Study(SECTION, runs=5).repeat("b", PARITY, SMALL).seed) & set(more.seed)


@pytest.mark.parametrize(
    "wrong",
    [lambda row: {"solved": True}, lambda row: {"error": math.nextafter(row["error"], 0)}],
)
def test_any_difference_from_the_interpreter_is_an_error(home, monkeypatch, wrong):
    to_record = experiment.to_record
    monkeypatch.setattr(experiment, "to_record", lambda row: to_record(row) | wrong(row))
    with pytest.raises(RuntimeError, match="plain interpreter"):
        Study(SECTION, runs=2).repeat("a", PARITY, SMALL, max_evaluations=5)


def test_nothing_is_written_without_out_and_never_into_full_results(home):
    Study(SECTION).table(3, pd.DataFrame({"a": [1]}))
    assert not list(home.iterdir())
    full = Results(SECTION, overrides={})
    write_whole(home / full.path, full.text())
    with pytest.raises(ValueError, match="holds the full results"):
        Study(SECTION, runs=3, out=home)


def test_figures_are_the_same_bytes_each_time(home):
    for folder in "ab":
        axes = Figure(figsize=(1, 1)).subplots()
        axes.plot([1, 3, 2])
        Study(SECTION, out=home / folder).figure(8, axes)
    for kind, start in (("png", b"\x89PNG"), ("pdf", b"%PDF")):
        a, b = ((home / f"{each}/walker_miller/figure_08.{kind}").read_bytes() for each in "ab")
        assert a == b and a.startswith(start) and b"CreationDate" not in a


def test_conclusions_get_runs_made_with_their_own_settings_only(committed):
    runs = Study("walker_miller/13_conclusions", runs=4).runs_of("06_parity")
    assert runs["a"].evaluations.equals(committed.evaluations)
    with pytest.raises(ValueError, match="cgplib reproduce walker_miller --runs 4 --seed 2"):
        Study("walker_miller/13_conclusions", runs=4, seed=2).runs_of("06_parity")


def test_a_parameter_misspelt_to_papermill_is_refused():
    check_injected(["", "runs = 50", "# Parameters\nruns = 5\n"])
    with pytest.raises(ValueError, match="did you mean 'runs'"):
        check_injected(["", "runs = 50", "# Parameters\nrnus = 5\n"])


def compared(study, **options):
    methods = {"μ": SMALL, "λ": cgp.CGP(nodes=20)}
    problems = [PARITY, cgp.problems.heart(0)]
    call = partial(study.compare, "both") if study else partial(cgp.compare, runs=4, seed=1)
    return call(problems, methods, max_evaluations=300, **options)


def test_a_comparison_is_the_same_computed_read_or_made_without_a_study(home, computed):
    made = compared(Study(SECTION, runs=4, out=home / "figures"))
    assert len(computed) == 16
    shutil.rmtree(home / ".run_cache")
    read = compared(Study(SECTION, runs=4))
    assert len(computed) == 16 and read.records.seconds.isna().all()
    for other in (read, compared(None)):
        assert other.records.drop(columns="seconds").equals(made.records.drop(columns="seconds"))

    held_out = Comparison(read.records.dropna(subset="test_error"))
    ((ours, theirs),) = claims.pairs(held_out, "λ", "μ", "test_error").values()
    assert [*theirs, *ours] == made.records.test_error.dropna().tolist()
    assert "ratio of seconds" in claims.better(claims.pairs(made, "λ", "μ", "seconds")).test
    with pytest.raises(ValueError, match="never repeats"):
        Study(SECTION).compare("timed", PARITY, {"a": {"max_seconds": 1}})


def test_kept_seconds_are_read_and_outlast_a_rerun(home):
    compared(Study(SECTION, runs=4, out=home / "figures"))  # Records without them do not serve.
    first = compared(Study(SECTION, runs=4, out=home / "figures"), keep_seconds=True)
    shutil.rmtree(home / ".run_cache")
    write_whole(home / "staging" / pictures.EARLIER, str(home / "figures"))
    for settings in ({}, {"recompute": True, "out": home / "staging"}):
        again = compared(Study(SECTION, runs=4, **settings), keep_seconds=True)
        assert again.records.equals(first.records)


@pytest.mark.parametrize("recompute", [False, True])
def test_a_new_method_is_not_compared_with_times_from_another_machine(home, recompute):
    def seconds(methods, out="staging", **settings):
        study = Study(SECTION, runs=4, out=home / out, **settings)
        problem, options = cgp.problems.even_parity(5), {"max_evaluations": 300}
        return study.compare("c", problem, methods, keep_seconds=True, **options).records.seconds

    seconds({"old": SMALL}, "figures")
    write_whole(home / "staging" / pictures.EARLIER, str(home / "figures"))
    (path,) = (home / "figures").rglob("*old.csv")
    pd.read_csv(path, dtype=str).assign(seconds=1000).to_csv(path, index=False)
    assert (seconds({"old": SMALL}, recompute=recompute) == 1000).all()
    assert (seconds({"new": SMALL, "old": SMALL}, recompute=recompute) < 1000).all()
