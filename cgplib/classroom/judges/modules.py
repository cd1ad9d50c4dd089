"""Lesson 4: modules."""

from collections.abc import Callable
from itertools import permutations
from typing import Any

from cgplib.classroom.answers import pairs, shown, whole_numbers
from cgplib.classroom.calling import expect
from cgplib.classroom.feedback import exercise, require
from cgplib.classroom.judges.circuits import require_solves
from cgplib.classroom.judges.runs import table
from cgplib.experiments.statistics import median
from cgplib.papers.modules import calls
from cgplib.problems.circuits import TruthTable, even_parity
from cgplib.representations import ECGP, Genotype
from cgplib.representations.ecgp import Graph, Node

AND, NAND, OR, NOR, XNOR = range(5)
LESSONS_ECGP = ECGP(nodes=20, max_module_size=5)


def _block(a: int, b: int, address: int) -> tuple[Node, ...]:
    gates = (AND, a, b), (NOR, a, b), (OR, address, address + 1)
    return tuple(Node(gate, type=0, links=((x, 0), (y, 0))) for gate, x, y in gates)


def _chain() -> Genotype:
    nodes = _block(0, 1, address=4) + _block(6, 2, address=7) + _block(9, 3, address=10)
    return LESSONS_ECGP.from_graphs(even_parity(4).interface, [Graph(4, nodes, ((12, 0),))])


def _calling(problem: TruthTable, wiring: list[list[int]]) -> Genotype:
    inputs = len(problem.interface.inputs)
    nodes = tuple(Node(XNOR, type=2, links=((a, 0), (b, 0))) for a, b in wiring)
    main = Graph(inputs, nodes, outputs=((inputs + len(nodes) - 1, 0),))
    module = Graph(2, _block(0, 1, address=2), outputs=((4, 0),), level=1, flat_size=3)
    return LESSONS_ECGP.from_graphs(problem.interface, [main, module])


@exercise(
    "4.1",
    "gates_needed",
    hint="How many blocks join 2 inputs? And 3? Each block has the same number of gates.",
)
def count_gates(gates_needed: Callable) -> str:
    for inputs in (4, 2, *range(6, 42, 2)):  # For an odd number the chain gives odd parity.
        expect(gates_needed, (inputs,), 3 * (inputs - 1))
    return "A plain genotype must get every one of those gates right separately."


@exercise(
    "4.2",
    "span",
    hint="A block is three gates in a row: AND, NOR and the OR that joins them. Nodes count from "
    "0 here, not by address, and range(4, 7) means 4, 5 and 6.",
    example=lambda: (_chain(), LESSONS_ECGP),
)
def compress_a_block(answer: Any, genotype: Genotype, ecgp: ECGP) -> str:
    gates = [genotype.interface.functions[node.function] for node in ecgp.graphs(genotype)[0].nodes]
    everything = range(len(gates))
    answer = everything[answer] if isinstance(answer, slice) else answer
    nodes = sorted(whole_numbers(answer, "a range, such as range(2, 4)"))
    if len(nodes) == 2 and not isinstance(answer, range):  # (first, one past the last)
        nodes = list(range(*nodes))
    said = f"That is the nodes {shown(nodes)}"
    require(set(nodes) <= set(everything), f"{said}, but they run from 0 to {everything[-1]}.")
    in_a_row = nodes and nodes == list(span := range(nodes[0], nodes[0] + 3))
    require(in_a_row, f"{said}, but a block is three in a row.")
    require(
        [call.name for call in calls(ecgp.apply(genotype, "compress", span=span))] == ["XNOR"],
        f"{said}, which are {', '.join(gates[k].name.upper() for k in nodes)}, "
        "but a block is AND, NOR, OR.",
    )
    require(span.start, f"{said}, which are the first block. Take another.")
    return "That module is an XNOR, and any later mutation can call it."


@exercise(
    "4.3",
    "wiring",
    hint="The inputs have addresses 0 to 5, so your first call has address 6. Feed each call the "
    "one before it and one input that has not been used yet.",
    example=lambda: (_calling, even_parity(6)),
)
def reuse_a_module(answer: Any, build: Callable, problem: TruthTable) -> str:
    wiring = pairs(answer, "a list of pairs of addresses")
    for address, pair in enumerate(wiring, len(problem.interface.inputs)):
        earlier = all(source in range(address) for source in pair)
        require(earlier, f"The call at address {address} can read 0 to {address - 1}, not {pair}.")
    genotype = build(problem, wiring)
    require_solves(problem, genotype)
    return f"{len(wiring)} nodes and one module do the work of {genotype.program.size} gates."


@exercise(
    "4.4",
    "speed_up",
    hint="Each table has a column of evaluations, and each column has a .median(). Runs that were "
    "cut off unsolved count too: they were the slowest.",
)
def measure_a_speed_up(speed_up: Callable) -> str:
    # Too few runs are cut off to hide a median, so every way of finding one agrees.
    tables = table([60, 20, 700], []), table([30, 10, 20], []), table([90, 5, 45, 13, 77], [997])
    for cgp_runs, ecgp_runs in permutations(tables, 2):
        expect(speed_up, (cgp_runs, ecgp_runs), median(cgp_runs) / median(ecgp_runs))
    return "Above 1 the modules helped. Lesson 5 asks how far above 1 is more than luck."
