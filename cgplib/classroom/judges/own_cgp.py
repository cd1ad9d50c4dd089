"""Lesson 2: a CGP of your own. Students may change its settings, so those are theirs too."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

from cgplib.classroom.answers import flat, shown
from cgplib.classroom.calling import call, expect, written
from cgplib.classroom.chance import SURPRISE, seeded, surprise
from cgplib.classroom.feedback import Wrong, exercise, require
from cgplib.classroom.judges.circuits import random_genotypes
from cgplib.problems.circuits import TruthTable
from cgplib.representations import CGP

TRIALS = 60  # random genotypes that a function is tried on
MAX_OFFSPRING = 60_000


def _is_index(value: Any) -> bool:
    """A list takes no 4.0 as an index, and nor does randrange as a limit."""
    return isinstance(value, int | np.integer)


@exercise(
    "2.1",
    *("choices", "problem", "library"),
    hint="position // 3 is the number of nodes before this gene's, and position % 3 is 0 for a "
    "function gene. The output gene has position 3 * NODES, so test for it first.",
)
def count_choices(choices: Callable, problem: TruthTable, library: CGP) -> str:
    for position in range(3 * library.nodes + 1):
        got = expect(choices, (position,), len(library.alleles(problem, position)))
        said = f"{written(choices, position)} gave {shown(got)}"
        require(_is_index(got), f"{said}, but random.randrange needs an int. // gives one.")
    return "Every gene has the library's range, so no genotype of yours can hold a loop."


@exercise(
    "2.2",
    *("run", "problem", "library"),
    hint="Loop over range(0, 3 * NODES, 3). Take gate, a, b = genes[k : k + 3] and append "
    "GATES[gate](values[a], values[b]) to values. The last gene says which value to return.",
)
def run_a_row(run: Callable, problem: TruthTable, library: CGP) -> str:
    rows = problem.inputs.astype(int).tolist()
    for genotype in random_genotypes(problem, library, TRIALS):
        for row, (wanted,) in zip(rows, genotype.program(rows).tolist(), strict=True):
            expect(run, (genotype.genes.tolist(), tuple(row)), wanted)  # TABLE holds tuples
    return f"It agrees with the library on every row, for {TRIALS} random genotypes."


@exercise(
    "2.3",
    *("error", "problem", "library"),
    hint="Finish 2.2 first. Then count the rows of TABLE where run(genes, row) != wanted.",
)
def score(error: Callable, problem: TruthTable, library: CGP) -> str:
    for genotype in random_genotypes(problem, library, TRIALS):
        expect(error, (genotype.genes.tolist(),), int(problem.error(genotype.program)))
    return f"It gives the library's error for {TRIALS} random genotypes."


@exercise(
    "2.4",
    *("mutate", "problem", "library", "MUTATIONS"),
    hint="Copy with child = list(parent). Then, MUTATIONS times, draw a position with "
    "random.randrange(len(child)) and give it the value random.randrange(choices(position)).",
)
def make_offspring(mutate: Callable, problem: TruthTable, library: CGP, mutations: int) -> str:
    require(mutations >= 1, f"MUTATIONS is {mutations}, but should be at least 1.")
    parents = np.array([each.genes for each in random_genotypes(problem, library, TRIALS)])
    choices = np.array([len(library.alleles(problem, k)) for k in range(parents.shape[1])])
    # Enough that even the rarest value of the widest gene will be missed if it never comes.
    needed = 1.3 * SURPRISE * len(choices) * choices.max() / mutations
    parents = np.resize(parents, (int(np.clip(needed, 5000, MAX_OFFSPRING)), len(choices)))
    limits = choices.tolist()
    with seeded():
        children = np.array([_child(mutate, each, limits, mutations) for each in parents.tolist()])
    _require_any_position(children != parents, choices, mutations)
    _require_any_value(parents, children, choices)
    mean = (children != parents).sum(axis=1).mean()
    return f"Its offspring are legal and unbiased. On average {mean:.1f} genes changed."


def _child(mutate: Callable, parent: list[int], choices: list[int], mutations: int) -> list[int]:
    """One offspring, which must be among those that a mutation can give."""
    child = flat(call(mutate, parent))
    edits = [k for k, (old, new) in enumerate(zip(parent, child, strict=False)) if new != old]
    illegal = [k for k in edits if child[k] not in range(choices[k])]
    if len(child) != len(parent) or set(map(type, child)) != {int}:
        fault = f"gave {shown(child)}, but should give a list of {len(parent)} ints"
    elif illegal:
        k = illegal[0]
        fault = f"gave gene {k} the value {child[k]}, but should give it 0 to {choices[k] - 1}"
    elif len(edits) > mutations:
        fault = f"changed the genes at {edits}, but should change at most {mutations}"
    else:
        return child
    raise Wrong(f"{written(mutate, parent)} {fault}.")


def _require_any_position(changed: np.ndarray, choices: np.ndarray, mutations: int) -> None:
    """Fewest change if a position or an old value may be drawn again, and most if neither may."""
    offspring, genes = changed.shape
    fewest = offspring * (1 - (1 - 1 / genes) ** mutations) * (1 - 1 / choices)
    most = np.full(genes, offspring * mutations / genes)
    seen, among = changed.sum(axis=0), f"In {offspring:,} offspring"
    require(
        surprise(seen.sum(), fewest.sum(), most.sum()) < SURPRISE,
        f"{among}, {seen.sum() / offspring:.1f} genes changed on average, "
        f"but {fewest.sum() / offspring:.1f} to {mutations} should.",
    )
    odd = surprise(seen, fewest, most)
    k = odd.argmax()
    require(
        odd[k] < SURPRISE,
        f"{among}, gene {k} changed {seen[k]:,} times, "
        f"but should change about {fewest[k]:,.0f} to {most[k]:,.0f} times.",
    )
    neighbours = (changed[:, 1:] & changed[:, :-1]).any(axis=1).sum()
    by_luck = offspring * mutations * (mutations - 1) / genes
    require(
        surprise(neighbours, 0, by_luck) < SURPRISE,
        f"{among}, neighbouring genes changed together {neighbours:,} times, "
        f"but about {by_luck:,.0f} are due. Draw each position afresh.",
    )


def _require_any_value(parents: np.ndarray, children: np.ndarray, choices: np.ndarray) -> None:
    """A gene that changes is as likely to get one of its other values as another."""
    cases = []
    for k in np.flatnonzero(choices > 1):
        changed = children[:, k] != parents[:, k]
        got = np.bincount(children[changed, k], minlength=choices[k])
        had = np.bincount(parents[changed, k], minlength=choices[k])
        shares = (changed.sum() - had) / (choices[k] - 1)
        cases += [(k, value, got[value], shares[value]) for value in range(choices[k])]
    genes, values, seen, due = zip(*cases, strict=True)
    odd = surprise(seen, due, due)
    worst = odd.argmax()
    # A slight bias shows only in the total, to which luck adds about a half for each case.
    require(
        odd[worst] < SURPRISE and odd.sum() < len(cases) + 2 * SURPRISE,
        f"In {len(children):,} offspring, gene {genes[worst]} became {values[worst]} in "
        f"{seen[worst]:,}, but should in about {due[worst]:,.0f}. "
        f"Its values, 0 to {choices[genes[worst]] - 1}, should be equally likely.",
    )


@exercise(
    "2.5",
    "winner",
    hint="errors.index(min(errors)) finds the first of the best, which favours the parent. "
    "You want the last of the best: try a loop that compares with <=.",
)
def select(winner: Callable) -> str:
    with seeded():  # Offspring that tie may be chosen between at random.
        for errors in map(list, [*product((1, 2, 3), repeat=5), *product((0, 7, 8), repeat=5)]):
            best = [k for k in range(1, 5) if errors[k] == min(errors)] or [0]
            chosen = call(winner, errors)
            said = f"{written(winner, errors)} gave {shown(chosen)}"
            said += f", but should give {' or '.join(map(str, best))}"
            require(_is_index(chosen) and -5 <= chosen < 5, f"{said}: a position, as an int.")
            require(errors[chosen] == min(errors), f"{said}: the lowest error is the best.")
            require(chosen % 5 in best, f"{said}: offspring win ties.")
    return "Offspring win ties. Lesson 3 is about that one small rule."
