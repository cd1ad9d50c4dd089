import copy
import pickle
import threading

import numpy as np
import pytest

import cgplib as cgp
from cgplib import problems

HARD = problems.multiplier(4)
NOISE = problems.regression(*np.random.default_rng(0).normal(size=(2, 30)))
GRAPH, ES = cgp.CGP(nodes=30), cgp.OnePlusLambda(4)
PROBLEMS = [HARD, NOISE, problems.polynomial(6), problems.heart(0), problems.hiff(1024)]


def record(run):
    return run.genotype, run.population, run.evaluations, run.history.tolist(), run.random_state


@pytest.mark.parametrize("problem", PROBLEMS, ids=lambda problem: problem.name)
def test_default_settings_give_a_true_error_and_a_seed_that_repeats_the_run(problem):
    run = cgp.evolve(problem, max_generations=20)
    assert run.problem.verify(run.program) == (pytest.approx(run.error), run.solved)
    assert record(cgp.evolve(problem, seed=run.seed, max_generations=20)) == record(run)
    assert cgp.evolve(problem, seed=run.seed + 1, max_generations=20).genotype != run.genotype


def test_with_no_budget_a_known_solution_is_found_and_any_other_search_ends():
    run = cgp.evolve(problems.even_parity(3), seed=0)
    assert (run.solved, run.stop_reason, run.error) == (True, "solved", 0)
    run = cgp.evolve(NOISE, GRAPH, search=ES, seed=0)
    assert run.stop_reason == "max_evaluations"
    assert 0 <= NOISE.default_evaluations - run.evaluations < 4


@pytest.mark.parametrize(
    ("budgets", "reason", "evaluations"),
    [
        ({"max_evaluations": 1e3}, "max_evaluations", 997),
        ({"max_generations": 0}, "max_generations", 5),
        ({"max_generations": 10, "max_evaluations": 100}, "max_generations", 45),
        ({"max_generations": 100, "max_evaluations": 10, "max_seconds": 99}, "max_evaluations", 9),
    ],
)
def test_the_tighter_budget_ends_the_run(budgets, reason, evaluations):
    run = cgp.evolve(HARD, GRAPH, search=ES, seed=0, **budgets)
    assert (run.stop_reason, run.evaluations, run.solved) == (reason, evaluations, False)


def test_a_run_cut_short_by_the_clock_is_the_start_of_the_same_run():
    timed = cgp.evolve(HARD, GRAPH, seed=0, max_seconds=0.05)
    counted = cgp.evolve(HARD, GRAPH, seed=0, max_evaluations=timed.evaluations)
    assert timed.stop_reason == "max_seconds" and record(timed) == record(counted)


def test_a_stop_signal_ends_the_run():
    stop = threading.Event()
    threading.Timer(0.1, stop.set).start()
    assert cgp.evolve(HARD, GRAPH, stop=stop).stop_reason == "interrupted"


def test_the_history_holds_the_start_and_every_improvement():
    evolution = cgp.Evolution(HARD, GRAPH, search=ES, seed=0)
    expected = [[5, evolution.error]]
    for _ in range(300):
        evolution.advance()
        if evolution.error != expected[-1][1]:
            expected.append([evolution.evaluations, evolution.error])
    run = cgp.evolve(HARD, GRAPH, search=ES, seed=0, max_generations=300)
    assert run.history.tolist() == expected and len(expected) > 2


def test_a_history_of_thousands_of_improvements_is_thinned_and_keeps_its_ends():
    errors = iter(range(10**6, 0, -1))
    problem = problems.simulation(lambda program: next(errors), 1)
    evolution = cgp.Evolution(problem, GRAPH, search=cgp.OnePlusLambda(1), shortcuts=False)
    first = [2, evolution.error]
    evolution.advance(5000)
    history = evolution.result().history
    assert 1000 < len(history) < 5000 and (np.diff(history[:, 1]) < 0).all()
    assert history[[0, -1]].tolist() == [first, [5002, evolution.error]]


def test_a_solved_run_goes_no_further():
    run = cgp.evolve(problems.even_parity(3), GRAPH, seed=0)
    assert run.history[-1].tolist() == [run.evaluations, 0]
    assert record(cgp.evolve(run.problem, start=run)) == record(run)


def test_a_run_can_go_on_under_another_search_or_seed():
    run = cgp.evolve(HARD, GRAPH, search=ES, seed=0, max_generations=50)
    more = [
        cgp.evolve(HARD, start=run, max_evaluations=100, **settings)
        for settings in ({}, {"seed": 1}, {"search": cgp.Tournament()})
    ]
    assert all(m.error <= run.error and m.evaluations == run.evaluations + 100 for m in more)
    assert len({m.genotype for m in more}) == 3


@pytest.mark.parametrize("problem", PROBLEMS, ids=lambda problem: problem.name)
@pytest.mark.parametrize("representation", [GRAPH, cgp.ECGP(30), cgp.LGP(registers=8)], ids=type)
def test_a_pickled_run_goes_on_as_the_original_does(problem, representation):
    run = cgp.evolve(problem, representation, search=cgp.Tournament(), seed=0, max_generations=30)
    program = run.program
    loaded = pickle.loads(pickle.dumps(run))
    assert loaded.program == program
    a, b = (cgp.evolve(r.problem, start=r, max_generations=30) for r in (run, loaded))
    assert record(a) == record(b)


def test_a_progress_bar_shows_when_asked_for_and_not_in_a_log(capsys):
    cgp.evolve(HARD, GRAPH, max_generations=100)
    assert capsys.readouterr() == ("", "")
    cgp.evolve(HARD, GRAPH, max_generations=100, progress=True)
    assert HARD.name in capsys.readouterr().err


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: cgp.evolve(problems.adder), "problem must be"),
        (lambda: cgp.evolve(HARD, cgp.CGP), "representation must be"),
        (lambda: cgp.evolve(HARD, search="tournament"), "search must be"),
        (lambda: cgp.evolve(HARD, seed=-1), "seed must be"),
        (lambda: cgp.evolve(HARD, max_evaluations=99.5), "max_evaluations must be"),
        (lambda: cgp.evolve(HARD, max_generations=-1), "max_generations must be"),
        (lambda: cgp.evolve(HARD, max_seconds=np.nan), "max_seconds must be"),
        (lambda: cgp.evolve(HARD, max_seconds="5"), "max_seconds must be"),
        (lambda: cgp.evolve(HARD, start=GRAPH.random(NOISE)), "uses"),
        (lambda: cgp.evolve(HARD, start=GRAPH.random(problems.multiplier(2))), "inputs"),
        (lambda: cgp.evolve(HARD, cgp.CGP(nodes=9), start=GRAPH.random(HARD)), "the start is"),
        (lambda: cgp.evolve(HARD, cgp.CGP(10**5), search=cgp.Tournament(10**5)), "memory"),
        (lambda: cgp.Evolution(HARD, GRAPH).advance(1.5), "generations must be"),
        (lambda: copy.deepcopy(cgp.Evolution(HARD, GRAPH)), "cannot be copied"),
    ],
)
def test_mistakes_are_named_in_one_line(mistake, message):
    with pytest.raises((ValueError, TypeError), match=message) as error:
        mistake()
    assert "\n" not in str(error.value)
