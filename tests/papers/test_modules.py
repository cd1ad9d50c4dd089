import numpy as np
import pytest

import cgplib as cgp
from cgplib.functions import function_set
from cgplib.papers import modules
from cgplib.problems.circuits import ALL_GATES
from cgplib.program import Interface, Program
from cgplib.representations.ecgp import Graph, Node

AND, OR, XOR, NAND, NOR, XNOR = range(6)
MODULE = len(ALL_GATES)


def circuit(inputs, gates, outputs):
    names = tuple(f"i{k}" for k in range(inputs)), tuple(f"o{k}" for k in outputs)
    interface = Interface(function_set(ALL_GATES, "boolean"), *names)
    return Program(interface, np.array(gates), np.array(outputs))


FULL_ADDER = [(XOR, 0, 1), (XOR, 3, 2), (AND, 0, 1), (AND, 3, 2), (OR, 5, 6)]


@pytest.mark.parametrize(
    ("name", "inputs", "gates", "outputs"),
    [
        ("XOR", 2, [(OR, 0, 1), (NAND, 0, 1), (AND, 2, 3)], [4]),
        ("XNOR", 4, [(NOR, 3, 1), (AND, 1, 3), (OR, 4, 5)], [6]),
        ("half adder", 2, [(XOR, 0, 1), (AND, 1, 0)], [3, 2]),
        ("half adder with inversions", 2, [(OR, 0, 1), (NAND, 0, 1), (AND, 2, 3)], [3, 4]),
        ("XOR", 3, [(XOR, 0, 1), (AND, 1, 2)], [3, 4]),  # The AND is no carry of that sum.
        ("full adder", 3, FULL_ADDER, [7, 4]),
        ("wider parity", 3, FULL_ADDER, [4]),
        ("majority", 3, FULL_ADDER, [7]),
        ("2×1 multiplier", 3, [(AND, 0, 2), (AND, 1, 2)], [3, 4]),
        ("AND", 4, [(AND, 0, 1), (AND, 2, 3)], [4, 5]),
        ("wire", 2, [(AND, 0, 1), (OR, 0, 2)], [3]),  # It reads an input that does not matter.
        ("constant", 2, [(XOR, 0, 0)], [2]),
        ("other", 3, [(AND, 0, 1), (OR, 2, 3)], [4]),
        ("other", 40, [(AND, 39 + k, k) for k in range(39)], [78]),  # Too wide to tabulate.
    ],
)
def test_circuits_are_named_by_their_truth_tables(name, inputs, gates, outputs):
    assert modules.name_of(circuit(inputs, gates, outputs)) == name


def node(function, *sources, kind=0):
    return Node(function, kind, tuple((source, 0) for source in sources))


@pytest.fixture
def genotype():
    """(a | b) & ~(c & d), called as an XOR twice, once untied, and once by an inactive node."""
    body = (node(OR, 0, 1), node(NAND, 2, 3), node(AND, 5, 6))
    module = Graph(5, body, ((7, 0),), 1, 3)
    main = (
        node(MODULE, 0, 1, 0, 1, 2, kind=1),
        node(MODULE, 0, 2, 2, 0, 1, kind=2),  # Read only by an input that the module ignores.
        node(MODULE, 3, 2, 2, 3, 4, kind=2),
        node(MODULE, 5, 0, 1, 2, 0, kind=2),
    )
    interface = cgp.problems.even_parity(3, ALL_GATES).interface
    return cgp.ECGP(nodes=10).from_graphs(interface, [Graph(3, main, ((6, 0),)), module])


def test_each_active_call_is_named_as_it_is_wired(genotype):
    assert modules.calls(genotype) == [(0, MODULE, "XOR"), (2, MODULE, "XOR"), (3, MODULE, "other")]
    assert modules.captions(genotype) == {MODULE: "XOR (2), other (1)"}
    assert modules.most_reused(genotype) == 3
    assert modules.most_reused(genotype, ["XOR", "XNOR"]) == 2
    assert modules.most_reused(genotype, ["half adder"]) == 0


def test_the_census_counts_circuits_calls_and_reuse(genotype):
    bare = genotype.representation.random(genotype.interface, seed=1)
    table = modules.census([genotype, bare])
    assert table.loc["XOR"].tolist() == pytest.approx([50, 200 / 3, 1, 100, 2])
    assert table.loc["other"].tolist() == pytest.approx([50, 100 / 3, 1, 0, 1])
    assert modules.census([bare]).empty


@pytest.mark.parametrize("depth", [1, 2])
def test_an_evolved_call_can_be_replaced_by_the_gate_that_it_is_named_after(depth):
    problem, ecgp = cgp.problems.even_parity(4, ALL_GATES), cgp.ECGP(nodes=20, depth=depth)
    checked = 0
    for seed in range(30):
        evolved = cgp.evolve(problem, ecgp, seed=seed, max_evaluations=2000).genotype
        main, *rest = ecgp.graphs(evolved)
        for index, module, name in modules.calls(evolved):
            if name.lower() not in ALL_GATES or len(rest[module - MODULE].outputs) > 1:
                continue
            links, nodes, same = main.nodes[index].links, list(main.nodes), False
            for pair in {(a, b) for a in links for b in links}:
                nodes[index] = Node(ALL_GATES.index(name.lower()), 0, pair)
                graphs = [main._replace(nodes=tuple(nodes)), *rest]
                program = ecgp.from_graphs(problem.interface, graphs).program
                same |= (program(problem.inputs) == evolved.program(problem.inputs)).all()
            assert same
            checked += 1
    assert checked


def test_only_ecgp_has_modules():
    with pytest.raises(TypeError, match="only ECGP"):
        modules.calls(cgp.CGP().random(cgp.problems.adder(1), seed=1))
