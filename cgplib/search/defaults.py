"""The settings that a run gets when it is given none. docs/search.md says how they were chosen."""

from cgplib.problems import Problem
from cgplib.problems.circuits import TruthTable
from cgplib.representations import CGP, Representation, SingleActive
from cgplib.search.base import Search
from cgplib.search.one_plus_lambda import OnePlusLambda
from cgplib.search.rewire import Rewire, can_rewire


def default_settings(
    problem: Problem, representation: Representation | None, search: Search | None
) -> tuple[Representation, Search]:
    """Whoever names a representation gets the papers' (1+4) with it."""
    if representation is not None:
        return representation, search or OnePlusLambda(4)
    if isinstance(problem, TruthTable):
        search = search or (Rewire() if can_rewire(problem) else OnePlusLambda(4))
        # Spare nodes cost rewiring no time, only memory, and a table without any pattern needs
        # up to a gate for each of its bits.
        nodes = min(problem.outputs.size, 20_000, 2**30 // len(problem.inputs))
        if isinstance(search, Rewire):
            return CGP(nodes=max(100, nodes)), search
        return CGP(nodes=max(200, min(nodes, 2000)), mutation=SingleActive()), search
    return CGP(nodes=max(100, 10 * len(problem.interface.outputs))), search or OnePlusLambda(4)
