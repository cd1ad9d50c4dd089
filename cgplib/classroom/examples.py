"""The lessons' examples once more, so that a mark does not rest on a student's copy of them."""

from itertools import product

from cgplib.problems.circuits import TruthTable, even_parity, truth_table
from cgplib.representations import CGP, ECGP, Genotype
from cgplib.representations.ecgp import Graph, Node

GATES = ["and", "nand", "or", "nor"]
AND, NAND, OR, NOR = range(4)
BASELINE = {"mutation": 0.03, "nodes": 50, "inputs": 4, "gates": GATES}
RIGGED = {"mutation": 0.1, "nodes": 80, "inputs": 4, "gates": ["and", "xor", "or", "nor"]}


def stairs() -> TruthTable:
    return truth_table([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0], GATES)


def majority() -> TruthTable:
    votes = list(product((0, 1), repeat=3))
    return truth_table(votes, [sum(row) >= 2 for row in votes], GATES)


def attempt() -> Genotype:
    return CGP(nodes=5).genotype(stairs(), [2, 0, 1, 3, 0, 2, 1, 0, 1, 2, 2, 4, 0, 3, 5, 5])


def mystery() -> Genotype:
    genes = [0, 0, 1, 3, 1, 1, 2, 2, 3, 1, 3, 0, 0, 5, 3, 2, 4, 6, 6]
    return CGP(nodes=6).genotype(stairs(), genes)


def stuck() -> Genotype:
    return CGP(nodes=3).genotype(stairs(), [2, 0, 1, 3, 0, 1, 0, 2, 2, 4])


def ecgp() -> ECGP:
    return ECGP(nodes=20, max_module_size=5)


def _xnor(a: int, b: int, address: int) -> list[Node]:
    gates = (AND, a, b), (NOR, a, b), (OR, address, address + 1)
    return [Node(gate, type=0, links=((x, 0), (y, 0))) for gate, x, y in gates]


def chain() -> Genotype:
    nodes = _xnor(0, 1, address=4) + _xnor(6, 2, address=7) + _xnor(9, 3, address=10)
    return ecgp().from_graphs(even_parity(4).interface, [Graph(4, nodes, outputs=[(12, 0)])])


def calling(problem: TruthTable, wiring: list[list[int]]) -> Genotype:
    inputs = len(problem.interface.inputs)
    calls = [Node(4, type=2, links=((a, 0), (b, 0))) for a, b in wiring]
    main = Graph(inputs, calls, outputs=[(inputs + len(calls) - 1, 0)])
    module = Graph(2, _xnor(0, 1, address=2), outputs=[(4, 0)], level=1, flat_size=3)
    return ecgp().from_graphs(problem.interface, [main, module])
