"""Stopping in the middle of a generation, and sharing a run between threads."""

import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

import cgplib as cgp
from cgplib import problems
from cgplib.search import clock


@pytest.fixture
def slow(monkeypatch):
    """A problem whose every evaluation takes a second of a made-up clock, and beats the last."""
    seconds = [0]

    def error(program):
        seconds[0] += 1
        return -seconds[0]

    monkeypatch.setattr(clock.time, "perf_counter", lambda: seconds[0])
    problem = problems.simulation(error, 1)
    seconds[0] = 0
    return problem


@pytest.mark.parametrize("search", [cgp.OnePlusLambda(100), cgp.Tournament(100, 100)], ids=repr)
@pytest.mark.parametrize("max_seconds", [7, 130])
def test_a_long_generation_ends_on_time_and_keeps_what_it_found(slow, search, max_seconds):
    settings = {"search": search, "seed": 1, "progress": False}
    run = cgp.evolve(slow, cgp.CGP(nodes=3), max_seconds=max_seconds, **settings)
    assert (run.stop_reason, run.evaluations) == ("max_seconds", max_seconds)
    assert run.history[-1].tolist() == [max_seconds, -max_seconds] == [max_seconds, run.error]
    assert len(run.population) == search.kept
    assert cgp.evolve(slow, start=run, max_generations=1, progress=False).error < run.error


def test_going_on_with_a_large_population_ends_on_time_and_loses_none_of_it(slow):
    run = cgp.evolve(slow, cgp.CGP(3), search=cgp.Tournament(100), max_generations=0, seed=1)
    more = cgp.evolve(slow, start=run, max_seconds=5)
    assert (more.stop_reason, more.error) == ("max_seconds", run.error - 6)
    assert (more.genotype, more.population) == (run.genotype, run.population)


@pytest.mark.parametrize("search", [cgp.OnePlusLambda(4), cgp.Tournament(6, 4)], ids=repr)
def test_a_generation_that_was_cut_short_is_run_again(search):
    def run(interrupt_at):
        calls = count()

        def error(program):
            if next(calls) == interrupt_at:
                raise KeyboardInterrupt
            return 1.0

        problem = problems.simulation(error, 2)
        first = cgp.evolve(problem, cgp.CGP(nodes=9), search=search, seed=1, max_generations=20)
        rest = cgp.evolve(problem, start=first, max_generations=20 - first.generations)
        return first.stop_reason, (rest.genotype, rest.population, rest.evaluations)

    assert run(25) == ("interrupted", run(None)[1])


def test_ctrl_c_in_the_first_generation_keeps_the_best_so_far():
    errors = iter([9, 9, 5, 3])

    def error(program):
        if (value := next(errors, None)) is None:
            raise KeyboardInterrupt
        return value

    run = cgp.evolve(problems.simulation(error, 1), cgp.CGP(), seed=1)
    assert (run.stop_reason, run.error, run.evaluations) == ("interrupted", 3, 2)


def test_a_stop_that_is_already_set_returns_at_once():
    stop = threading.Event()
    stop.set()
    run = cgp.evolve(problems.even_parity(9), cgp.CGP(), search=cgp.Tournament(5000), stop=stop)
    assert (run.stop_reason, run.evaluations, len(run.population)) == ("interrupted", 1, 5000)


def test_threads_that_share_an_evolution_take_turns():
    shared, alone = (cgp.Evolution(problems.even_parity(9), cgp.ECGP(), seed=1) for _ in range(2))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: (shared.advance(500), shared.result().program), range(8)))
    alone.advance(4000)
    assert shared.result().genotype == alone.result().genotype


def test_a_simulation_cannot_advance_its_own_evolution():
    running = []
    problem = problems.simulation(lambda program: len([e.advance() for e in running]), 1)
    running.append(cgp.Evolution(problem, seed=1))
    with pytest.raises(RuntimeError, match="function that scores it"):
        running[0].advance()
