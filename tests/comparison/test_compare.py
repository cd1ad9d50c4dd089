import re
import signal
import threading
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest

import cgplib as cgp
from cgplib.comparison import Comparison, plan
from cgplib.experiments import repeat
from cgplib.experiments.fingerprint import fingerprint
from cgplib.papers import experiment

PARITY, HARMONIC = cgp.problems.even_parity(3), cgp.problems.keijzer(6)
IMPOSSIBLE = cgp.problems.even_parity(2, functions=["and"])
SMALL, WIDE = cgp.CGP(nodes=30), cgp.OnePlusLambda(8)
METHODS = {"a": SMALL, "b": (SMALL, WIDE)}
OPTIONS = {"runs": 3, "seed": 1, "max_evaluations": 2000}


def records(problems=(PARITY, HARMONIC), methods=METHODS, **options):
    return cgp.compare(problems, methods, **OPTIONS | options).records.drop(columns="seconds")


def test_a_record_is_its_seeds_run():
    result = cgp.compare(HARMONIC, METHODS, **OPTIONS)
    row = result.records.iloc[4]
    run = cgp.evolve(HARMONIC, SMALL, search=WIDE, seed=row.seed, max_evaluations=2000)
    assert (row.method, row.error, row.evaluations) == ("b", run.error, run.evaluations)
    assert (row.test_error, row["size"]) == (HARMONIC.test_error(run.program), run.program.size)
    own = result.improvements().query("seed == @row.seed")
    assert own[["evaluations", "error"]].to_numpy().tolist() == run.history.tolist()
    assert own.seconds.tolist() == pytest.approx(run.history[:, 0] / 1993 * row.seconds)


def test_a_classifiers_test_error_is_the_share_it_gets_wrong():
    heart = cgp.problems.heart()
    row = records(heart, SMALL, runs=1).iloc[0]
    program = cgp.evolve(heart, SMALL, seed=row.seed, max_evaluations=2000).program
    wrong = heart.predict(program, heart.X_test) != heart.y_test
    assert row.test_error == pytest.approx(wrong.mean())


def test_adding_problems_methods_or_runs_changes_no_other_run(monkeypatch):
    few = records(HARMONIC, {"b": METHODS["b"]}, runs=2, jobs=1)
    monkeypatch.setattr(repeat, "MAX_TASKS", 7)
    many = records()
    assert many.iloc[9:11].reset_index(drop=True).equals(few)
    assert many.seed.nunique() == 12 and not set(many.seed) & set(records(seed=2).seed)


def test_other_processes_give_the_same_records():
    methods = METHODS | {"made": lambda problem: WIDE}
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert records(methods=methods, executor=pool).equals(records(methods=methods))


def test_saved_runs_give_the_same_records(tmp_path, monkeypatch):
    monkeypatch.setenv("CGPLIB_RUN_CACHE", str(tmp_path))
    for resumed in (0, 3):
        rows, planned = [], plan([PARITY, HARMONIC], METHODS, **OPTIONS)
        keys = {name: fingerprint(each.settings) for name, each in planned.items()}
        for name, (saved, found) in experiment.compute(planned, keys, 1, None).items():
            each = planned[name]
            runs = experiment.with_programs(saved, each.settings, True).join(saved.improvements)
            rows += [each.record(name, row) for row in runs.to_dict("records")]
            assert found == resumed
        assert Comparison(rows).records.drop(columns="seconds").equals(records())


def test_a_cut_run_is_the_run_with_that_budget():
    long = cgp.compare([PARITY, HARMONIC], METHODS, **OPTIONS | {"runs": 8})
    cut, short = long.at_equal("evaluations", 801), records(runs=8, max_evaluations=801)
    same = ["seed", "solved", "error", "evaluations", "stop_reason", "improvements"]
    assert cut.records[same].equals(short[same])
    assert not long.records[same].equals(short[same])


def sized(problem):
    return {"representation": cgp.CGP(nodes=len(problem.inputs)), "max_evaluations": 9}


def test_every_way_to_give_a_method():
    planned = plan(PARITY, [SMALL, WIDE, (SMALL, WIDE), sized], max_evaluations={PARITY.name: 50})
    found = {
        method: (s["representation"].nodes, s["search"].offspring, s["max_evaluations"])
        for (_, method), (_, s) in planned.items()
    }
    assert found == {
        "CGP(nodes=30)": (30, 4, 50),
        "OnePlusLambda(offspring=8)": (200, 8, 50),
        "CGP(nodes=30), OnePlusLambda(offspring=8)": (30, 8, 50),
        "sized": (8, 4, 9),
    }
    for one in (SMALL, (SMALL, WIDE), {"representation": SMALL, "search": WIDE}, sized):
        assert len(plan(PARITY, one)) == 1
    assert list(plan({3: PARITY}, {0.5: SMALL})) == [("3", "0.5")]
    named_alike = plan(PARITY, {"representation": SMALL, "other": WIDE})
    assert [method for _, method in named_alike] == ["representation", "other"]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"problems": []}, "at least one problem"),
        ({"methods": {}}, "at least one method"),
        ({"problems": "parity"}, "problem 'parity' is"),
        ({"problems": [PARITY, PARITY]}, "two problems are named 'even-3 parity'"),
        ({"methods": {1: SMALL, "1": WIDE}}, "two methods"),
        ({"methods": {"a": {"serach": WIDE}}}, "method 'a' is .*serach.*search"),
        ({"methods": {"a": {"search": SMALL}}}, "search must be"),
        ({"methods": {"a": lambda problem: 3}}, "method 'a' gave 3"),
        ({"methods": [cgp.CGP]}, r"CGP\(\)"),
        ({"max_evaluations": {"other": 5}}, "no budget for the problem 'even-3 parity'"),
        ({"runs": 0}, "runs"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_input_is_named(bad, message):
    with pytest.raises((TypeError, ValueError), match=message):
        records(**bad)


def test_a_failing_method_is_named_before_the_other_runs_are_made(monkeypatch):
    begun, evolve = [], repeat.evolve
    monkeypatch.setattr(repeat, "evolve", lambda **given: begun.append(1) or evolve(**given))
    methods = {"fine": SMALL, "broken": {"representation": SMALL, "max_evaluations": 1}}
    with pytest.raises(ValueError, match="max_evaluations") as failure:
        cgp.compare(IMPOSSIBLE, methods, runs=200, jobs=1, max_seconds=0.05)
    assert "('even-2 parity', 'broken')" in failure.value.__notes__[0] and len(begun) < 100


def test_ctrl_c_ends_every_thread():
    records(IMPOSSIBLE)  # Compiled.
    before = set(threading.enumerate())
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        cgp.compare(IMPOSSIBLE, METHODS, max_seconds=60)
    for thread in set(threading.enumerate()) - before:
        thread.join(10)
        assert not thread.is_alive()


def test_stop_keeps_only_finished_runs(monkeypatch):
    whole, stop, begun, evolve = records(PARITY), threading.Event(), [], repeat.evolve

    def stopping(**given):
        begun.append(given)
        if len(begun) == 4:
            stop.set()
            given["stop"].wait(60)
        return evolve(**given)

    monkeypatch.setattr(repeat, "evolve", stopping)
    assert records(PARITY, jobs=1, stop=stop).equals(whole.iloc[[0, 1, 3]].reset_index(drop=True))
    nothing = cgp.compare(IMPOSSIBLE, METHODS, stop=stop)
    assert "no run has finished" in repr(nothing)
    with pytest.raises(ValueError, match="no run has finished"):
        nothing.table()


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "comparing.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.S)), names := {})
    plt.close("all")
    assert np.isfinite(names["result"].records.seconds).all()
