"""Rewriting a genotype in the other representation never changes what it computes."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cgplib as cgp
from cgplib.interpreter import interpret
from cgplib.papers.conversions import reach, registers_needed, to_cgp, to_lgp

HAT = cgp.problems.mexican_hat()
GATES = (["and", "nand", "or", "nor"], ["nand"], ["nor"], ["xor", "mux", "not"], ["and_not"])
PROBLEMS = [
    HAT,
    cgp.problems.mexican_hat(constants=[2, 3, 5]),
    cgp.problems.heart(0),
    *(cgp.problems.adder(1, functions=gates) for gates in GATES),
]
LINEAR = st.builds(
    cgp.LGP,
    bits=st.integers(1, 240),
    registers=st.integers(2, 6),
    sources=st.integers(1, 2),
    even_functions=st.booleans(),
)
GRAPHS = st.one_of(
    st.builds(cgp.CGP, nodes=st.integers(1, 30), levels_back=st.integers(1, 30)),
    st.builds(cgp.CGP, nodes=st.just(12), rows=st.sampled_from([2, 3])),
    st.builds(cgp.DCG, nodes=st.integers(2, 8), passes=st.integers(1, 3)),
)
SEEDS = st.integers(0, 2**32)
examples = settings(max_examples=150, deadline=None, derandomize=True, database=None)


@st.composite
def genotypes(draw, representations):
    problem, representation = draw(st.sampled_from(PROBLEMS)), draw(representations)
    if getattr(representation, "sources", 2) + 1 < problem.interface.arity:
        problem = HAT
    if hasattr(representation, "initial") and problem.interface.kind == "real":
        representation = replace(representation, initial=draw(st.integers(0, 1)))
    genotype = representation.random(problem, draw(SEEDS))
    if getattr(representation, "outputs", None) == "evolved":  # they may name inputs, or coincide
        slots = st.integers(0, problem.interface.terminals + representation.nodes - 1)
        for k in range(len(problem.interface.outputs)):
            genotype = genotype.with_gene(-1 - k, draw(slots))
    return genotype


def behaviour(genotype):
    inputs = len(genotype.interface.inputs)
    if genotype.interface.kind == "boolean":
        rows = np.array(list(itertools.product((0, 1), repeat=inputs)))
    else:
        rows = np.random.default_rng(0).uniform(-4, 4, (5, inputs))
    return interpret(genotype.program, rows).tolist()


@examples
@given(genotypes(LINEAR | GRAPHS))
def test_either_form_and_the_round_trip_compute_the_same(genotype):
    graph, linear = to_cgp(genotype), to_lgp(genotype)
    assert type(graph.representation) is cgp.CGP and type(linear.representation) is cgp.LGP
    for rewritten in (graph, linear, to_lgp(graph), to_cgp(linear)):
        assert behaviour(rewritten) == behaviour(genotype)


@examples
@given(st.integers(1, 2), SEEDS)
def test_a_register_machine_running_the_listing_agrees_with_the_graph(sources, seed):
    genotype = cgp.LGP(sources=sources).random(HAT, seed)
    values = {"x": 1.5, "y": -0.25} | {f"r{k}": 0.0 for k in range(4)}
    for line in genotype.representation.instructions(genotype):
        with np.errstate(all="ignore"):
            result = line.function.meaning(*(np.float64(values[name]) for name in line.operands))
        values[f"r{line.target}"] = result if np.isfinite(result) else 1.0
    assert interpret(to_cgp(genotype).program, [[1.5, -0.25]]).item() == values["r0"]


@examples
@given(genotypes(GRAPHS), st.integers(0, 5))
def test_enough_registers_work_and_one_fewer_is_refused(genotype, spare):
    needed = registers_needed(genotype)
    linear = to_lgp(genotype, needed + spare)
    assert linear.representation.registers == needed + spare
    assert behaviour(linear) == behaviour(genotype)
    assert all(line.effective for line in linear.representation.instructions(linear))
    with pytest.raises(ValueError, match=f"needs {needed} registers"):
        to_lgp(genotype, needed - 1)


@examples
@given(st.integers(1, 6), SEEDS)
def test_a_linear_programs_graph_needs_no_more_registers_than_it_had(registers, seed):
    assert registers_needed(to_cgp(cgp.LGP(registers=registers).random(HAT, seed))) <= registers


@examples
@given(st.integers(1, 16), SEEDS)
def test_levels_back_bounds_the_reach_and_the_registers(levels_back, seed):
    genotype = cgp.CGP(nodes=16, levels_back=levels_back, outputs="last").random(HAT, seed)
    assert set(reach(genotype)) <= set(range(1, levels_back + 1))
    assert registers_needed(genotype) <= levels_back


def test_reach_and_registers_of_graphs_worked_by_hand():
    # Slots 0 and 1 are x and y. Node 4 is inactive; nodes 2, 3 and 5 wait together.
    nodes = [[0, 0, 1], [1, 0, 1], [0, 2, 2], [2, 0, 0], [2, 2, 3], [3, 6, 5]]
    graph = cgp.CGP(nodes=6).genotype(HAT, [*np.ravel(nodes), 7])
    assert reach(graph).tolist() == [2, 2, 4, 3, 1, 2]
    assert reach(graph, active_only=True).tolist() == [4, 3, 1, 2]
    assert registers_needed(graph) == 3
    cyclic = cgp.DCG(nodes=2).genotype(HAT, [0, 2, 3, 0, 2, 1, 3])
    assert reach(cyclic).tolist() == [0, -1, 1]


def test_what_the_functions_cannot_express_is_refused():
    problem = cgp.problems.mexican_hat(["add", "mul"])
    with pytest.raises(ValueError, match="unwritten register's 0.*sub"):
        to_cgp(cgp.LGP(bits=11).genotype(problem, [0] * 11))  # r0 = r0 + r0
    with pytest.raises(ValueError, match="unwritten register's 1.*power with sub"):
        to_cgp(cgp.LGP(bits=11, initial=1).genotype(cgp.problems.mexican_hat(["power"]), [0] * 11))
    with pytest.raises(ValueError, match="copy of an input"):
        to_lgp(cgp.CGP(nodes=1).genotype(problem, [0, 0, 1, 0]))
