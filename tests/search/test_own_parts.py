"""Users' crossovers, selections and tools, compiled and as plain Python."""

import bdb
import threading

import numba
import numpy as np
import pytest

import cgplib as cgp
from cgplib import problems

PROBLEM = problems.multiplier(3, "and xor not mux")
GRAPH = cgp.CGP(nodes=20)


def active_nodes_of_other(genes, other, tools):
    active = tools.active_genes(other)
    for gene in range(len(genes)):
        if active[gene] and not tools.is_output(gene) and tools.node_of(gene) % 2 == 0:
            genes[gene] = other[gene]
    other[0] = 10**6  # which must not reach that parent


def by_rank(errors, tools):
    return int(tools.uniform() ** 2 * len(errors))


def active_connection(genes, tools):
    active = tools.active_genes(genes)
    for _ in range(20):
        gene = tools.below(len(genes))
        if active[gene] and tools.is_connection(gene):
            tools.change(genes, gene)
        elif tools.is_function(gene) and genes[-1] - tools.terminals != tools.node_of(gene):
            tools.redraw(genes, gene)


def evolved(mark, generations=15):
    search = cgp.Population(5, 5, 1, mark(by_rank), mark(active_nodes_of_other))
    graph = cgp.CGP(nodes=20, mutation=mark(active_connection))
    return cgp.evolve(PROBLEM, graph, search=search, seed=1, max_generations=generations)


def genes_of(run):
    return [genotype.genes.tolist() for genotype in (run.genotype, *run.population)]


def test_plain_python_makes_the_same_run():
    compiled = evolved(numba.njit)
    assert genes_of(evolved(cgp.plain)) == genes_of(compiled) != genes_of(evolved(numba.njit, 0))


def test_a_selection_sees_the_errors_in_order_and_its_choice_is_the_parent():
    seen = []

    @cgp.plain
    def worst(errors, tools):
        seen.append(errors.tolist())
        return -1

    graph = cgp.CGP(nodes=20, mutation=cgp.OneGene(0))
    evolution = cgp.Evolution(PROBLEM, graph, search=cgp.Population(6, 6, False, worst), seed=1)
    errors = sorted(PROBLEM.error(each.program) for each in evolution.result().population)
    evolution.advance(2)
    assert seen == [errors] * 6 + [errors[-1:] * 6] * 6


@pytest.mark.parametrize(
    "graph", [GRAPH, cgp.CGP(20, outputs="last"), cgp.DCG(12, 2, outputs="evolved")]
)
def test_the_tools_describe_each_gene(graph):
    told = {}

    @cgp.plain
    def look(genes, tools):
        told["active"] = tools.active_genes(genes).tolist()
        questions = tools.is_function, tools.is_connection, tools.is_output, tools.node_of
        told["kinds"] = [tuple(ask(gene) for ask in questions) for gene in range(len(genes))]

    for seed in range(10):
        genotype = type(graph)(**vars(graph) | {"mutation": look}).random(PROBLEM, seed)
        genotype.mutated()
        program, outputs = genotype.program, 0 if graph.outputs == "last" else 6
        active = [
            slot in program.active() and k <= function.arity
            for slot, function, _ in program.steps()
            for k in range(4)
        ]
        assert told["active"] == active + [True] * outputs
        kinds = [(k == 0, k > 0, False, node) for node in range(graph.nodes) for k in range(4)]
        assert told["kinds"] == kinds + [(False, False, True, -1)] * outputs


def test_a_plain_primitive_and_fitness_give_the_same_runs_and_can_print(capsys):
    def ratio(a, b):
        return a / b + int(a) % int(b)

    def gate(a, b):
        return a & ~b

    def miss(outputs):
        return np.abs(outputs[:, 0] - 3).max()

    x = np.arange(-4.0, 5)
    for make in (
        lambda mark: problems.regression(x, np.exp(x), ["add", mark(ratio)]),
        lambda mark: problems.even_parity(4, ["or", mark(gate)]),
        lambda mark: problems.fitness(mark(miss), x),
    ):
        a, b = (
            cgp.evolve(make(mark), GRAPH, seed=1, max_generations=20)
            for mark in (numba.njit, cgp.plain)
        )
        assert (genes_of(a), a.history.tolist()) == (genes_of(b), b.history.tolist())
        assert b.problem.verify(b.program) == (a.error, a.solved)

    loud = cgp.plain(lambda a: print(f"saw {a:.2f}") or a)
    problem = problems.regression([7.25], [1], [loud])
    problem.error(cgp.CGP(1).genotype(problem, [0, 0, 0, 1]).program)
    assert "saw 7.25" in capsys.readouterr().out


def test_a_plain_primitive_may_use_what_cannot_be_pickled():
    lock, seen = threading.Lock(), set()

    def watched(a):
        with lock:
            seen.add(a)
        return a

    cgp.evolve(
        problems.regression([7.0], [1], [cgp.plain(watched)]), GRAPH, seed=1, max_generations=1
    )
    assert 7.0 in seen


def test_quitting_a_debugger_ends_the_run():
    def quit_at_two(a):
        if a == 2:
            raise bdb.BdbQuit
        return a

    def give_up(genes, tools):
        raise bdb.BdbQuit

    with pytest.raises(bdb.BdbQuit):
        cgp.evolve(problems.regression([2.0], [1], [cgp.plain(quit_at_two)]), GRAPH, seed=1)
    with pytest.raises(bdb.BdbQuit):
        cgp.evolve(PROBLEM, cgp.CGP(mutation=cgp.plain(give_up)))


def test_a_saved_run_needs_the_same_functions_again(tmp_path):
    run, path = evolved(lambda function: function, 5), tmp_path / "run.json"
    cgp.save(run, path)
    own = [by_rank, active_nodes_of_other, active_connection]
    rest = cgp.evolve(PROBLEM, start=cgp.load(path, own), max_generations=10)
    assert genes_of(rest) == genes_of(evolved(numba.njit))
    assert cgp.load(path, map(cgp.plain, own)).error == run.error
    with pytest.raises(ValueError, match="needs your own 'by_rank'"):
        cgp.load(path, own[1:])
    edited = {f.__name__: f for f in own} | {"by_rank": cgp.plain(lambda errors, tools: 0)}
    with pytest.raises(ValueError, match="no longer makes"):
        cgp.load(path, edited)


def too_far(errors, tools):
    return len(errors)


def illegal(genes, other, tools):
    genes[1] = -1


def which_node(genes, tools):
    tools.node_of(0)


@pytest.mark.parametrize("mark", [numba.njit, cgp.plain])
def test_mistakes_in_a_run_are_named(mark):
    with pytest.raises(IndexError, match="parent that does not exist"):
        cgp.evolve(PROBLEM, GRAPH, search=cgp.Population(selection=mark(too_far)))
    with pytest.raises(ValueError, match="outside its range"):
        cgp.evolve(PROBLEM, GRAPH, search=cgp.Population(crossover=mark(illegal)))
    with pytest.raises(ValueError, match="LGP's genes are bits"):
        cgp.evolve(PROBLEM, cgp.LGP(registers=6, mutation=mark(which_node)))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"crossover": which_node}, r"must take \(genes, other, tools\)"),
        ({"selection": illegal}, r"must take \(errors, tools\)"),
        ({"selection": lambda errors, tools: errors[0]}, "whole number"),
        ({"crossover": lambda genes, other, tools: tools.nothing()}, "must suit numba"),
    ],
)
def test_mistakes_in_a_function_are_named_at_once(settings, message):
    with pytest.raises(ValueError, match=message):
        cgp.Population(**settings)
