"""Ways to mix two parents. The offspring starts as a copy of the first."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types

from cgplib import checks
from cgplib.engine import Kernel, State, helper, inline, kernel
from cgplib.engine.instructions import mix_lines, move, pick
from cgplib.engine.random import below, scale, two_draws
from cgplib.engine.spans import LINE
from cgplib.program import Interface
from cgplib.program.code import Genes, copy, instruction, mark_active, outputs_of
from cgplib.representations.base import Representation
from cgplib.representations.cgp import CGP
from cgplib.representations.genes import FixedGenes
from cgplib.representations.user_operator import checked_operator, operator_kernel

CROSSOVERS = ("one_point", "uniform", "subgraph")
CROSS = types.none(Genes, types.int64, types.int64)  # cross(offspring, each parent's place)


def checked_crossover(crossover: Any) -> str | Callable | None:
    if callable(crossover):
        return checked_operator(crossover, "crossover", "genes, other, tools")
    if crossover is not None:
        checks.one_of("crossover", crossover, CROSSOVERS)
    return crossover


def crossover_kernel(
    crossover: str | Callable | None,
    parents: State,
    representation: Representation,
    interface: Interface,
) -> Kernel:
    """`parents` has the `genotypes`, the generator, and each place's count of `tenants`."""
    if crossover is None:
        return Kernel(_none, parents, CROSS)
    if not isinstance(representation, FixedGenes):
        raise ValueError(
            f"crossover has no meaning for {type(representation).__name__}: "
            "its genes come and go, and its modules' numbers differ between parents"
        )
    if callable(crossover):
        space = representation.space(interface, parents.rng)
        mix = operator_kernel(crossover, space, representation, interface, crosses=True)
        return Kernel(_own, State(parents=parents, other=mix.state.other, mix=mix), CROSS)
    if crossover != "subgraph":
        return Kernel(one_point if crossover == "one_point" else uniform, parents, CROSS)
    if not (isinstance(representation, CGP) and representation.reads_any_earlier_node):
        raise ValueError("subgraph crossover needs CGP with one row and no levels_back")
    count, slots = len(parents.genotypes), interface.terminals + representation.nodes
    state = State(
        parents=parents,
        graph=interface.listing(representation.nodes),
        known=np.zeros(count, np.int64),  # the tenant of each place whose active nodes these are
        active=np.zeros((count, slots), np.uint32),
        active_before=np.zeros((count, slots + 1), np.uint32),
        inactive=np.zeros((count, slots), bool),
    )
    return Kernel(subgraph, state, CROSS)


@kernel
def one_point(parents: State, child: np.ndarray, first: int, second: int) -> None:
    """The genes after a random cut are the second parent's. The cut may split a node."""
    cut = 2 + below(parents.rng, child[0] - 2)  # the length and at least one gene come before it
    _copy_from(cut, parents.genotypes[second], child)


@inline
def _copy_from(cut: int, source: np.ndarray, target: np.ndarray) -> None:
    move(source[cut:], target[cut:], source[0] - cut)


@kernel
def uniform(parents: State, child: np.ndarray, first: int, second: int) -> None:
    """Each gene is from either parent, by the toss of a coin: one bit of a draw."""
    for at in range(0, child[0], LINE):
        coins = two_draws(parents.rng)[0]
        mix_lines(parents.genotypes[first], parents.genotypes[second], child, at, coins)


@kernel
def subgraph(crossover: State, child: np.ndarray, first: int, second: int) -> None:
    """Kalkreuth, Rudolph & Droschinsky (2017): join the front of one active graph to the back of
    the other, and keep the two parts active."""
    graph, rng = crossover.graph, crossover.parents.rng
    ours, theirs = active_nodes(crossover, first), active_nodes(crossover, second)
    if len(ours) == 0 or len(theirs) == 0:
        return
    # Cut after a node within the range of each parent's active ones: the earlier of the two.
    one, two = two_draws(rng)
    cut = 1 + min(_within(ours, one), _within(theirs, two))
    at = 1 + (cut - graph.terminals) * graph.stride
    _copy_from(at, crossover.parents.genotypes[second], child)
    before, inactive = crossover.active_before, crossover.inactive[first]
    front, back = ours[: before[first, cut]], theirs[before[second, cut] :]

    # Neighbourhood connect: the first active node behind the cut reads the last one before it.
    if len(front) and len(back):
        instruction(graph, child, back[0] - graph.terminals)[1] = front[len(front) - 1]

    # Random active connect: what read a node that is now inactive reads something active instead.
    for k, slot in enumerate(back):
        node = instruction(graph, child, slot - graph.terminals)
        for gene in range(1, graph.stride):
            if inactive[node[gene]] & (node[gene] < cut) and gene <= graph.arities[node[0]]:
                node[gene] = _any_active(graph, rng, front, back[:k])
    outputs = outputs_of(graph, child)
    for k, slot in enumerate(outputs):
        if inactive[slot] & (slot < cut):
            outputs[k] = _any_active(graph, rng, front, back)


@inline
def _within(nodes: np.ndarray, draw: int) -> int:
    return nodes[0] + scale(draw, nodes[len(nodes) - 1] - nodes[0] + 1)


@inline
def _any_active(graph: State, rng: np.ndarray, front: np.ndarray, back: np.ndarray) -> int:
    """A terminal or, as often, one of these nodes."""
    coin, draw = two_draws(rng)
    if coin & 1 or len(front) + len(back) == 0:
        return scale(draw, graph.terminals)
    k = scale(draw, len(front) + len(back))
    return front[k] if k < len(front) else back[k - len(front)]


@inline
def active_nodes(crossover: State, place: int) -> np.ndarray:
    """A parent's, in order. They are found when it is first crossed."""
    before = crossover.active_before[place]
    if crossover.known[place] != crossover.parents.tenants[place]:
        _list_active(crossover, place)
    return crossover.active[place][: before[len(before) - 1]]


@helper
def _list_active(crossover: State, place: int) -> None:
    graph, count = crossover.graph, 0
    is_active = mark_active(graph, crossover.parents.genotypes[place])
    active, before = crossover.active[place], crossover.active_before[place]
    for slot in range(graph.terminals, len(active)):
        active[count] = slot
        count += is_active[slot]
        before[slot + 1], crossover.inactive[place, slot] = count, not is_active[slot]
    crossover.known[place] = crossover.parents.tenants[place]


@kernel
def _own(crossover: State, child: np.ndarray, first: int, second: int) -> None:
    copy(crossover.parents.genotypes[second], crossover.other)  # the user's function may change it
    crossover.mix(child)


@kernel
def _none(parents: State, child: np.ndarray, first: int, second: int) -> None:
    pass
