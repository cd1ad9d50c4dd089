"""Lesson 1: genotype and phenotype."""

from collections.abc import Callable
from itertools import product
from typing import Any

from cgplib.classroom.answers import shown, whole_numbers
from cgplib.classroom.calling import expect
from cgplib.classroom.feedback import Wrong, exercise, require
from cgplib.classroom.judges.circuits import (
    GATES,
    changed,
    random_genotypes,
    require_solves,
    stairs,
)
from cgplib.problems.circuits import TruthTable, even_parity, truth_table
from cgplib.representations import CGP, Genotype

ATTEMPT = [2, 0, 1, 3, 0, 2, 1, 0, 1, 2, 2, 4, 0, 3, 5, 5]
MYSTERY = [0, 0, 1, 3, 1, 1, 2, 2, 3, 1, 3, 0, 0, 5, 3, 2, 4, 6, 6]
VOTES = list(product((0, 1), repeat=3))


def _active_nodes(genotype: Genotype) -> set[int]:
    return {slot for slot in genotype.program.active() if slot >= genotype.interface.terminals}


@exercise(
    "1.1",
    "node",
    hint="Look the gate up in the list of functions. Input a has address 0, and b has 1.",
    example=lambda: (stairs(),),
)
def write_a_node(node: Any, problem: TruthTable) -> str:
    gate, *sources = whole_numbers(node, "three whole numbers: a gate and two addresses", 3)
    gates = [function.name.upper() for function in problem.interface.functions]
    require(gate in range(len(gates)), f"The gates run from 0 to {len(gates) - 1}, not {gate}.")
    first, second = ({0: "a", 1: "b"}.get(source, f"node {source}") for source in sources)
    require(
        gates[gate] == "NAND" and sorted(sources) == [1, 2],
        f"{[gate, *sources]} computes {first} {gates[gate]} {second}, "
        "but should compute b NAND node 2.",
    )
    return "The two connections may come in either order, so two genotypes mean this same node."


@exercise(
    "1.2",
    "active",
    hint="The last gene names the output's node. That node's second and third genes name two "
    "more addresses. Keep going until you reach the inputs.",
    example=lambda: (CGP(nodes=6).genotype(stairs(), MYSTERY),),
)
def decode_by_hand(answer: Any, genotype: Genotype) -> str:
    nodes, active = set(whole_numbers(answer, "a set of addresses")), _active_nodes(genotype)
    said, inputs = f"You gave {shown(nodes)}", set(range(genotype.interface.terminals))
    require(not nodes & inputs, f"{said}, but should list only nodes, not inputs.")
    require(nodes <= active, f"{said}, but no path leads from {nodes - active} to the output.")
    if missing := active - nodes:  # Naming one leaves the rest of the trail to the student.
        reads = {slot: sources for slot, _, sources in genotype.program.steps()}
        reader = next((f"node {k}" for k in nodes if max(missing) in reads[k]), "the output")
        raise Wrong(f"{said}, but {reader} reads node {max(missing)}, so that is active too.")
    return "You decoded it as the library does: backwards from the output."


@exercise(
    "1.3",
    "change",
    hint="The lamp should be on if at least one switch is up AND not both are. Two nodes already "
    "compute those halves. Node 2 has positions 0 to 2, node 3 has 3 to 5, and so on.",
    example=lambda: (CGP(nodes=5).genotype(stairs(), ATTEMPT), stairs()),
)
def repair(change: Any, genotype: Genotype, problem: TruthTable) -> str:
    position, value = whole_numbers(change, "two whole numbers: (position, value)", 2)
    require_solves(problem, changed(genotype, position, value))
    return "The lamp works. One lucky mutation could have done the same."


@exercise(
    "1.4",
    "design",
    hint="One way is (a AND b) OR (c AND (a OR b)). There are three inputs now, so the first "
    "node has address 3. End the list with the address of the output.",
    example=lambda: (truth_table(VOTES, [sum(row) >= 2 for row in VOTES], GATES),),
)
def design(answer: Any, problem: TruthTable) -> str:
    genes = whole_numbers(answer, "a list of whole numbers")
    require(
        len(genes) >= 4 and len(genes) % 3 == 1,
        f"You gave {len(genes)} genes, but should give three for each node and then the output.",
    )
    genotype = CGP(nodes=len(genes) // 3).genotype(problem, genes)
    require_solves(problem, genotype)
    return f"Your circuit counts the votes with {genotype.program.size} active gates."


@exercise(
    "1.5",
    "active_nodes",
    hint="Keep a list of addresses to visit, starting with genes[-1]. Pop one; if it is a node, "
    "note it and add its two connections. Its genes start at 3 * (address - n_inputs).",
)
def decode_in_code(active_nodes: Callable) -> str:
    sizes = list(product((2, 4, 12), (2, 3, 5)))  # small first, so that a fault is easy to trace
    for nodes, inputs in sizes:
        for genotype in random_genotypes(even_parity(inputs), CGP(nodes), 20):
            expect(active_nodes, (genotype.genes.tolist(), inputs), _active_nodes(genotype))
    return f"It agrees with the library on {20 * len(sizes)} random genotypes."
