"""The lawnmower and H-IFF against a simulator that takes every step (sections XI and XII)."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

import cgplib as cgp
from cgplib import problems
from cgplib.display.network import networks
from cgplib.problems.lawn_and_tape import hiff_score
from cgplib.representations.ecgp import Graph, Node


class TooLong(Exception):
    pass


def simulate(problem, genotype, limit=3000):
    """Each move and jump, with the square reached. It reads the graphs, not the flat program."""
    (width, length), tape = problem.shape, problem.shape[0] == 1
    if isinstance(genotype.representation, cgp.ECGP):
        graphs = genotype.representation.graphs(genotype)
    else:
        *genes, output = genotype.genes.tolist()
        triples = zip(genes[::3], genes[1::3], genes[2::3], strict=True)
        graphs = [(3, [(f, 0, [(a, 0), (b, 0)]) for f, a, b in triples], [(output, 0)])]
    path, x, y, dx, dy, steps = [], width // 2, length // 2, 0, 1, 0

    def go(action, across, along):
        nonlocal x, y
        x, y = (x + across) % width, (y + along) % length
        path.append((action, (x, y)))

    def terminal(source):
        nonlocal dx, dy
        if source == 0:
            go("move", dx, dy)
        elif source == 1:
            dx, dy = (0, -dy) if tape else (dy, -dx)
        return problem.constant if source == 2 else (0, 0)

    def run(graph, link, argument):
        nonlocal steps
        if (steps := steps + 1) > limit:
            raise TooLong
        (inputs, nodes, *_), (source, port) = graph, link
        if source < inputs:
            return argument(source)
        function, kind, links = nodes[source - inputs]
        if kind:
            module = graphs[function - 2]
            whole = genotype.representation.reading == "whole_module"
            values = {
                each: run(module, module.outputs[each], lambda k: run(graph, links[k], argument))
                for each in (range(len(module.outputs)) if whole else [port])
            }
            return values[port]
        name, a = ("v8a", "frog", "progn")[function], run(graph, links[0], argument)
        if name == "frog":
            go("frog", a[0], a[1] * dy if tape else a[1])
            return a
        b = run(graph, links[1], argument)
        return b if name == "progn" else (a[0] + b[0], a[1] + b[1])

    run(graphs[0], graphs[0][2][0], terminal)
    return path


def error_of(problem, path):
    width, length = problem.shape
    if width > 1:
        return width * length - len(set(path))
    tape = [None] * length
    for _, y in path:
        tape[y] = {None: 0, 0: 1, 1: 0}[tape[y]]
    sizes = [2**level for level in range(length.bit_length())]
    blocks = [tape[start : start + size] for size in sizes for start in range(0, length, size)]
    return sum(len(block) for block in blocks if set(block) not in ({0}, {1}))


@pytest.mark.parametrize(
    "representation",
    [
        cgp.CGP(nodes=25),
        cgp.ECGP(nodes=25, compress=0.8),
        cgp.ECGP(nodes=25, compress=1, depth=3),
        cgp.ECGP(nodes=16, compress=0.8, reading="whole_module"),
        cgp.ECGP(nodes=12, compress=1, depth=3, reading="whole_module"),
    ],
    ids=["CGP", "ECGP", "nested", "whole modules", "whole nested modules"],
)
@pytest.mark.parametrize(
    "world",
    [
        *map(problems.lawnmower, (8, 24, 64, 264, 2056)),
        *(problems.lawnmower(squares, frog_mows=False) for squares in (24, 264)),
        *map(problems.hiff, (2, 8, 64, 512)),
    ],
    ids=lambda problem: problem.name,
)
def test_scoring_equals_a_step_by_step_simulator(world, representation):
    compared = 0
    for seed in range(12):
        problem, genotype = world.for_seed(seed), representation.random(world, seed)
        for step in range(5):
            genotype = genotype.mutated(5 * seed + step)
        if seed % 2:  # evolved programs travel further than random ones
            genotype = cgp.evolve(world, start=genotype, seed=seed, max_generations=6).genotype
        with suppress(TooLong):
            steps = simulate(problem, genotype)
            path = [square for action, square in steps if action == "move" or problem.frog_mows]
            error, program = error_of(problem, path), genotype.program
            assert cgp.Evolution(world, start=genotype, seed=seed).error == error
            assert problem.error(program) == error
            assert problem.verify(program) == (error, error == 0)
            assert [step for step in problem.walk(program) if step[0] != "turn"] == steps
            visits = problem.visits(program)
            assert all(visits[square] == n for square, n in Counter(path).items())
            assert visits.sum() == len(path)
            compared += 1
    assert compared >= 5


@pytest.mark.parametrize(("frog_mows", "mown"), [(True, [[6, 7], [6, 0]]), (False, [[6, 0]])])
def test_a_frog_that_does_not_mow_still_jumps(frog_mows, mown):
    lawn = replace(problems.lawnmower(64, frog_mows=frog_mows), constant=(2, 3))
    jump_then_move = cgp.CGP(nodes=2).genotype(lawn, [1, 2, 0, 2, 3, 0, 4]).program
    assert np.argwhere(lawn.visits(jump_then_move)).tolist() == sorted(mown)
    assert lawn.error(jump_then_move) == 64 - len(mown)
    assert ("does not mow" in repr(lawn)) != frog_mows


@pytest.mark.parametrize(
    ("reading", "steps"),
    [
        (None, [("frog", (6, 7)), ("frog", (0, 2))]),
        (
            "whole_module",
            [
                *[("move", (4, 5)), ("move", (4, 6))],
                ("frog", (6, 1)),
                *[("turn", (6, 1)), ("turn", (6, 1))],
                ("frog", (0, 4)),
            ],
        ),
    ],
)
def test_a_whole_module_runs_its_outputs_in_order_and_gives_the_one_asked_for(reading, steps):
    lawn, (v8a, frog, progn) = replace(problems.lawnmower(64), constant=(2, 3)), range(3)
    two_moves, jump, two_turns = (
        Node(function, 0, ((source, 0),) * 2)
        for function, source in ((v8a, 0), (frog, 2), (progn, 1))
    )
    module = Graph(3, (two_moves, jump, two_turns), ((3, 0), (4, 0), (5, 0)), 1, 3)
    call, jump_by_output_1 = Node(3, 2, ((0, 0), (1, 0), (2, 0))), Node(frog, 0, ((3, 1),) * 2)
    main = Graph(3, (call, jump_by_output_1), ((4, 0),))
    genotype = cgp.ECGP(nodes=2, reading=reading).from_graphs(lawn.interface, [main, module])
    assert list(lawn.walk(genotype.program)) == steps
    assert networks(genotype)[0][3].live == ({0, 1, 2} if reading else {2})


def test_whole_modules_need_the_functions_that_join_their_outputs():
    with pytest.raises(ValueError, match="needs v8a and progn"):
        cgp.evolve(problems.hiff(8, ["v8a", "frog"]), cgp.ECGP(reading="whole_module"))


def test_frog_mows_is_true_or_false():
    with pytest.raises(ValueError, match="frog_mows"):
        problems.lawnmower(64, frog_mows="no")


def test_a_64_bit_solution_scores_448():
    run = cgp.evolve(problems.hiff(64), cgp.CGP(nodes=50), seed=0, max_evaluations=10**7)
    tape = run.problem.tape(run.program)
    assert run.solved and tape in ("0" * 64, "1" * 64) and hiff_score(tape) == 448


def test_blanks_score_nothing():
    assert [hiff_score(tape) for tape in ("----", "0---", "0011", "01-1", "1111")] == [
        0,
        1,
        8,
        3,
        12,
    ]


def test_each_run_draws_its_constant_from_its_seed():
    lawn = problems.lawnmower(24)
    drawn = [lawn.for_seed(seed).constant for seed in range(400)]
    assert set(drawn) == {(x, y) for x in range(8) for y in range(3)}
    assert cgp.Evolution(lawn, cgp.CGP(), seed=7).problem.constant == drawn[7]


@pytest.mark.parametrize(
    ("make", "size", "message"),
    [
        (problems.hiff, 12, "power of 2"),
        (problems.hiff, 2**40, "number of bits"),
        (problems.lawnmower, 60, "multiple of 8"),
        (problems.lawnmower, 0, "number of squares"),
    ],
)
def test_a_size_that_makes_no_sense_is_refused(make, size, message):
    with pytest.raises(ValueError, match=message):
        make(size)
