"""What the claims need to know of a run's final program, beyond its error and evaluations."""

from __future__ import annotations

import math
from collections import Counter
from typing import Any

from cgplib.papers import modules
from cgplib.papers.replication.setups import CIRCUITS, Cell
from cgplib.program import Program


def has_measures(cell: Cell) -> bool:
    family, size, *rest = cell
    largest = family in modules.PARTS and size == CIRCUITS[family][-1]
    return family == "heart" or (largest and rest == ["ECGP-5"])


def measures(cell: Cell, problem: Any, program: Program) -> dict[str, float]:
    if not has_measures(cell):
        return {}
    if cell[0] == "heart":
        return {"accuracy": problem.test_accuracy(program)}
    return _module_shares(program.genotype, modules.PARTS[cell[0]])


def _module_shares(genotype: Any, parts: tuple[str, ...]) -> dict[str, float]:
    """The paper speaks of the nodes of the genotype, so inactive ones count too."""
    nodes = genotype.representation.graphs(genotype)[0].nodes
    uses = Counter(node.function for node in nodes if node.type)
    calls = modules.calls(genotype)
    active, known = {c.module for c in calls}, {c.module for c in calls if c.name in parts}
    return {
        "module_nodes": uses.total() / len(nodes),
        "reused_modules": sum(n > 1 for n in uses.values()) / len(uses) if uses else math.nan,
        "known_parts": len(known) / len(active) if active else math.nan,
    }
