import pandas as pd
import pytest
from matplotlib.figure import Figure

import cgplib as cgp
from cgplib.papers import Study, experiment
from cgplib.papers.parameters import check_injected
from cgplib.papers.results import Results

SECTION = "walker_miller/06_parity"
PARITY, SMALL = cgp.problems.even_parity(3), cgp.CGP(nodes=30)


@pytest.fixture
def computed(home, monkeypatch):
    """The seeds of the runs really made."""
    seeds, run_each = [], experiment.run_each

    def counting(missing, *arguments, **options):
        seeds.extend(missing)
        run_each(missing, *arguments, **options)

    monkeypatch.setattr(experiment, "run_each", counting)
    return seeds


@pytest.fixture
def committed(home, computed, monkeypatch):
    runs = Study(SECTION, runs=4, out=home / "figures").repeat("a", PARITY, SMALL)
    monkeypatch.setenv("CGPLIB_RUN_CACHE", str(home / "fresh"))
    computed.clear()
    return runs


def test_matching_records_are_read(committed, computed):
    assert Study(SECTION, runs=4).repeat("a", PARITY, SMALL).equals(committed)
    assert not computed
    assert list(committed) == list(cgp.repeat(PARITY, SMALL, runs=1))
    assert cgp.evolve(PARITY, SMALL, seed=committed.seed[2]).program == committed.program[2]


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
    path.write_text(damage(path.read_text()))
    again = Study(SECTION, runs=4).repeat("a", PARITY, SMALL)
    assert len(computed) == 4 and again.evaluations.equals(committed.evaluations)


def test_only_unfinished_runs_are_made_and_each_name_has_its_own_seeds(computed):
    few = Study(SECTION, runs=3).repeat("a", PARITY, SMALL)
    more = Study(SECTION, runs=5).repeat("a", PARITY, SMALL)
    assert computed == more.seed.tolist() and more.head(3).equals(few)
    assert not set(Study(SECTION, runs=5).repeat("b", PARITY, SMALL).seed) & set(more.seed)


def test_a_false_solution_is_caught(home, monkeypatch):
    to_record = experiment.to_record
    monkeypatch.setattr(experiment, "to_record", lambda row: to_record(row) | {"solved": True})
    with pytest.raises(RuntimeError, match="plain interpreter"):
        Study(SECTION, runs=2).repeat("a", PARITY, SMALL, max_evaluations=5)


def test_nothing_is_written_without_out_and_never_into_full_results(home):
    Study(SECTION).table(3, pd.DataFrame({"a": [1]}))
    assert not list(home.iterdir())
    Results(SECTION, overrides={}).write(home)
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
