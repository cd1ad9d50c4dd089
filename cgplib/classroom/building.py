"""The exercises in which students build things: genotypes, a CGP of their own, modules.

Each judge works the truth out with the library, so a lecturer can change a lesson's example.
"""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

from cgplib.classroom import examples
from cgplib.classroom.feedback import call, exercise, expect, require
from cgplib.papers.modules import calls
from cgplib.problems.circuits import TruthTable, even_parity
from cgplib.representations import CGP, ECGP, Genotype, PointMutation

TRIALS = 30  # random genotypes that a student's function is tried on


def _active_nodes(genotype: Genotype) -> set[int]:
    return {slot for slot in genotype.program.active() if slot >= genotype.interface.terminals}


def _require_solves(problem: TruthTable, genotype: Genotype) -> None:
    wrong = np.flatnonzero((genotype.program(problem.inputs) != problem.outputs).any(axis=1))
    if len(wrong):
        row = problem.inputs[wrong[0]].astype(int).tolist()
        count = f"{len(wrong)} of {len(problem.inputs)} rows"
        require(False, f"The circuit is wrong on {count}, such as the inputs {row}.")


def _changed(genotype: Genotype, change: Any) -> Genotype:
    require(np.shape(change) == (2,), "A change is two numbers: (position, value).")
    position, value = change
    last = len(genotype.genes) - 1
    require(position in range(last + 1), f"The positions run from 0 to {last}.")
    require(isinstance(value, int | np.integer), "A gene's value is a whole number.")
    return genotype.with_gene(position, value)


def _samples(problem: TruthTable, representation: CGP) -> list[Genotype]:
    """Mutated, because the output of a new genotype is always on the last node."""
    stirred = CGP(nodes=representation.nodes, mutation=PointMutation(1.0))
    return [stirred.random(problem, seed).mutated(seed) for seed in range(TRIALS)]


# Lesson 1: genotype and phenotype


@exercise(
    "1.1",
    "node",
    hint="Look the gate up in the list of functions. Input a has address 0, and b has 1.",
    example=lambda: (examples.stairs(),),
)
def write_a_node(genes: Any, problem: TruthTable) -> str:
    require(np.shape(genes) == (3,), "A node is a list of three numbers.")
    names = [function.name for function in problem.interface.functions]
    require(genes[0] == names.index("nand"), "The first gene should be the number of NAND.")
    require(sorted(genes[1:]) == [1, 2], "The gate is right. Now the addresses of b and node 2.")
    return "The two connections may come in either order, so two genotypes mean this same node."


@exercise(
    "1.2",
    "active",
    hint="The last gene names the output's node. That node's second and third genes name two more "
    "addresses. Keep going until you reach the inputs.",
    example=lambda: (examples.mystery(),),
)
def decode_by_hand(nodes: Any, genotype: Genotype) -> str:
    nodes, active = set(nodes), _active_nodes(genotype)
    require(not nodes & set(range(genotype.interface.terminals)), "List nodes only, not inputs.")
    require(nodes <= active, f"No path leads from {nodes - active} to the output.")
    require(nodes == active, f"Those are active, but so are {len(active - nodes)} more.")
    return "You decoded it as the library does: backwards from the output."


@exercise(
    "1.3",
    "change",
    hint="The lamp should be on if at least one switch is up AND not both are. Two nodes already "
    "compute those halves. Node 2 has positions 0 to 2, node 3 has 3 to 5, and so on.",
    example=lambda: (examples.attempt(), examples.stairs()),
)
def repair(change: Any, genotype: Genotype, problem: TruthTable) -> str:
    _require_solves(problem, _changed(genotype, change))
    return "The lamp works. One lucky mutation could have done the same."


@exercise(
    "1.4",
    "design",
    hint="One way is (a AND b) OR (c AND (a OR b)). There are three inputs now, so the first node "
    "has address 3. End the list with the address of the output.",
    example=lambda: (examples.majority(),),
)
def design(genes: Any, problem: TruthTable) -> str:
    require(len(genes) >= 4 and len(genes) % 3 == 1, "Give three genes a node, then the output.")
    genotype = CGP(nodes=len(genes) // 3).genotype(problem, genes)
    _require_solves(problem, genotype)
    return f"Your circuit counts the votes with {genotype.program.size} active gates."


@exercise(
    "1.5",
    "active_nodes",
    hint="Keep a list of addresses to visit, starting with genes[-1]. Pop one; if it is a node, "
    "note it and add its two connections. Its genes start at 3 * (address - n_inputs).",
)
def decode_in_code(active_nodes: Callable) -> str:
    for inputs in (2, 3):
        for genotype in _samples(even_parity(inputs), CGP(nodes=6)):
            expect(active_nodes, (genotype.genes.tolist(), inputs), _active_nodes(genotype))
    return f"It agrees with the library on {2 * TRIALS} random genotypes."


# Lesson 2: a CGP of your own


@exercise(
    "2.1",
    "choices",
    "problem",
    "library",
    hint="position // 3 is the number of nodes before this gene's, and position % 3 is 0 for a "
    "function gene. The output gene has position 3 * NODES, so test for it first.",
)
def count_choices(choices: Callable, problem: TruthTable, representation: CGP) -> str:
    for position in range(3 * representation.nodes + 1):
        expect(choices, (position,), len(representation.alleles(problem.interface, position)))
    return "Every gene has the library's range, so no genotype of yours can hold a loop."


@exercise(
    "2.2",
    "run",
    "problem",
    "library",
    hint="Loop over range(0, 3 * NODES, 3). Take gate, a, b = genes[k : k + 3] and append "
    "GATES[gate](values[a], values[b]) to values. The last gene says which value to return.",
)
def run_a_row(run: Callable, problem: TruthTable, representation: CGP) -> str:
    rows = problem.inputs.astype(int).tolist()
    for genotype in _samples(problem, representation):
        for row, (wanted,) in zip(rows, genotype.program(rows).tolist(), strict=True):
            expect(run, (genotype.genes.tolist(), row), wanted)
    return f"It agrees with the library on every row, for {TRIALS} random genotypes."


@exercise(
    "2.3",
    "error",
    "problem",
    "library",
    hint="Finish 2.2 first. Then count the rows of TABLE where run(genes, row) != wanted.",
)
def score(error: Callable, problem: TruthTable, representation: CGP) -> str:
    for genotype in _samples(problem, representation):
        expect(error, (genotype.genes.tolist(),), int(problem.error(genotype.program)))
    return f"It gives the library's error for {TRIALS} random genotypes."


@exercise(
    "2.4",
    "mutate",
    "problem",
    "library",
    "MUTATIONS",
    hint="Copy with child = list(parent). Then, MUTATIONS times, draw a position with "
    "random.randrange(len(child)) and give it the value random.randrange(choices(position)).",
)
def make_offspring(mutate: Callable, problem: TruthTable, representation: CGP, count: int) -> str:
    changes = []
    for genotype in _samples(problem, representation) * 100:
        genes, parent = genotype.genes, genotype.genes.tolist()
        child = call(mutate, parent)
        require(parent == genes.tolist(), "It changed the parent. Work on a copy.")
        changes.append(representation.genotype(problem, child).genes != genes)
    most = np.sum(changes, axis=1).max()
    enough = min(count, 3)  # Many redraws seldom all hit different genes.
    require(enough <= most <= count, f"Up to {most} genes changed at once, not {count}.")
    never = np.flatnonzero(~np.any(changes, axis=0)).tolist()
    require(not never, f"In {len(changes):,} offspring, the genes at {never} never changed.")
    mean = np.sum(changes, axis=1).mean()
    return f"All offspring are legal. On average {mean:.1f} genes changed: a redraw can repeat."


@exercise(
    "2.5",
    "winner",
    hint="errors.index(min(errors)) finds the first of the best, which favours the parent. You "
    "want the last of the best: try a loop that compares with <=.",
)
def select(winner: Callable) -> str:
    for errors in map(list, product((1, 2, 3), repeat=5)):
        chosen = call(winner, list(errors))
        said = f"For the errors {errors} it chose {chosen!r}"
        require(chosen in range(5), f"{said}, which is not a position from 0 to 4.")
        require(errors[chosen] == min(errors), f"{said}, which is not one of the best.")
        require(chosen or errors[0] < min(errors[1:]), f"{said}, but offspring should win ties.")
    return "Offspring win ties. Lesson 3 is about that one small rule."


# Lesson 3: neutrality


@exercise(
    "3.2",
    "changes",
    hint="Node 3 is inactive, so it can change for free. What would it have to compute for (node 2"
    " AND node 3) to be right? Prepare it first, then connect it.",
    example=lambda: (examples.stuck(), examples.stairs()),
)
def two_steps(changes: Any, genotype: Genotype, problem: TruthTable) -> str:
    require(
        np.shape(changes) == (2, 2), "Give two changes: [(position, value), (position, value)]."
    )
    between = _changed(genotype, changes[0])
    before, after = problem.error(genotype.program), problem.error(between.program)
    require(after <= before, f"The first change raises the error to {after:g}, so it is rejected.")
    _require_solves(problem, _changed(between, changes[1]))
    return "The first change earned nothing, and the second was impossible without it."


# Lesson 4: modules


@exercise(
    "4.1",
    "gates_needed",
    hint="How many blocks join 2 inputs? And 3? Each block has the same number of gates.",
)
def count_gates(gates_needed: Callable) -> str:
    for inputs in (2, 4, 6, 20):
        expect(gates_needed, (inputs,), 3 * (inputs - 1))
    return "A plain genotype must get every one of those gates right separately."


@exercise(
    "4.2",
    "span",
    hint="A block is three gates in a row: AND, NOR and the OR that joins them. Nodes count from 0"
    " here, not by address, and range(4, 7) means 4, 5 and 6.",
    example=lambda: (examples.chain(), examples.ecgp()),
)
def compress_a_block(span: Any, genotype: Genotype, ecgp: ECGP) -> str:
    require(isinstance(span, range), "Give a range, such as range(2, 4).")
    found = calls(ecgp.apply(genotype, "compress", span=span))
    require(len(span) == 3, f"That module holds {len(span)} gates, and a block has three.")
    require([each.name for each in found] == ["XNOR"], "Those three gates are not one block.")
    require(span.start, "That is the first block. Take another.")
    return "That module is an XNOR, and any later mutation can call it."


@exercise(
    "4.3",
    "wiring",
    hint="The inputs have addresses 0 to 5, so your first call has address 6. Feed each call the "
    "one before it and one input that has not been used yet.",
    example=lambda: (examples.calling, even_parity(6)),
)
def reuse_a_module(wiring: Any, build: Callable, problem: TruthTable) -> str:
    inputs = len(problem.interface.inputs)
    require(np.ndim(wiring) == 2 and np.shape(wiring)[1] == 2, "Give a list of pairs.")
    for address, pair in enumerate(wiring, inputs):
        earlier = all(source in range(address) for source in pair)
        require(earlier, f"The call at address {address} can read 0 to {address - 1}, not {pair}.")
    genotype = build(problem, wiring)
    _require_solves(problem, genotype)
    return f"{len(wiring)} nodes and one module do the work of {genotype.program.size} gates."
