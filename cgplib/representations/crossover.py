"""Ways to make an offspring from two parents."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types

from cgplib import checks
from cgplib.engine import Kernel, State, inline, kernel
from cgplib.engine.instructions import mix_lines, move
from cgplib.engine.random import below, random_bits, scale, two_draws
from cgplib.engine.spans import LINE
from cgplib.program import Interface
from cgplib.program.active_nodes import active_nodes, find_active, holds, listed, only_in, split
from cgplib.program.code import Genes, copy, instruction, outputs_of
from cgplib.representations.base import Representation
from cgplib.representations.cgp import CGP
from cgplib.representations.genes import FixedGenes
from cgplib.representations.user_operator import checked_operator, operator_kernel

CROSSOVERS = ("one_point", "uniform", "subgraph")
CROSS = types.none(Genes, types.int64, types.int64)  # cross(room for a child, each parent's place)


def checked_crossover(crossover: Any) -> str | Callable | None:
    if callable(crossover):
        return checked_operator(crossover, crosses=True)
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
    graph, count = interface.listing(representation.nodes), len(parents.genotypes)
    active = active_nodes(graph, count)
    known = np.zeros(count, np.int64)  # the tenant of each place whose active nodes these are
    state = State(parents=parents, active=active, known=known, lost=active.sets[0].copy())
    return Kernel(subgraph, state, CROSS)


@kernel
def one_point(parents: State, child: np.ndarray, first: int, second: int) -> None:
    """The genes after a random cut are the second parent's. The cut may split a node."""
    length = parents.genotypes[first, 0]
    cut = 2 + below(parents.rng, length - 2)  # the length and at least one gene come before it
    _join(parents.genotypes[first], parents.genotypes[second], cut, child)


@inline
def _join(front: np.ndarray, back: np.ndarray, cut: int, child: np.ndarray) -> None:
    move(front, child, cut)
    move(back[cut:], child[cut:], back[0] - cut)


@kernel
def uniform(parents: State, child: np.ndarray, first: int, second: int) -> None:
    """Each gene is from either parent, by the toss of a coin: one bit of a draw."""
    ours, theirs = parents.genotypes[first], parents.genotypes[second]
    for at in range(0, ours[0], LINE):
        if at % 64 == 0:
            coins = np.int64(random_bits(parents.rng))
        mix_lines(ours, theirs, child, at, coins >> at % 64)


@kernel
def subgraph(crossover: State, child: np.ndarray, first: int, second: int) -> None:
    """Kalkreuth, Rudolph & Droschinsky (2017): join the front of one active graph to the back of
    the other, and keep the two parts active."""
    active, graph, rng = crossover.active, crossover.active.listing, crossover.parents.rng
    ours, theirs = _active_in(crossover, first), _active_in(crossover, second)
    genotypes = crossover.parents.genotypes
    if len(ours) == 0 or len(theirs) == 0:
        copy(genotypes[first], child)
        return
    # Cut after a node within the range of each parent's active ones: the earlier of the two.
    one, two = two_draws(rng)
    cut = 1 + min(_within(ours, one), _within(theirs, two))
    _join(genotypes[first], genotypes[second], 1 + (cut - graph.terminals) * graph.stride, child)
    front, back = split(active, first, cut)[0], split(active, second, cut)[1]

    # Neighbourhood connect: the first active node behind the cut reads the last one before it.
    if len(front) and len(back):
        instruction(graph, child, back[0] - graph.terminals)[1] = front[len(front) - 1]

    # Random active connect: what read a node that is now inactive reads something active instead.
    lost = crossover.lost
    if not only_in(active, second, first, cut, lost):
        return
    for k, slot in enumerate(back):
        node = instruction(graph, child, slot - graph.terminals)
        for gene in range(1, graph.stride):
            if holds(lost, node[gene]) and gene <= graph.arities[node[0]]:
                node[gene] = _any_active(graph, rng, front, back[:k])
    outputs = outputs_of(graph, child)
    for k, slot in enumerate(outputs):
        if holds(lost, slot):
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
def _active_in(crossover: State, place: int) -> np.ndarray:
    """A parent's active nodes, which are found when it is first crossed."""
    parents = crossover.parents
    if crossover.known[place] != parents.tenants[place]:
        find_active(crossover.active, place, parents.genotypes[place])
        crossover.known[place] = parents.tenants[place]
    return listed(crossover.active, place)


@kernel
def _own(crossover: State, child: np.ndarray, first: int, second: int) -> None:
    copy(crossover.parents.genotypes[first], child)
    copy(crossover.parents.genotypes[second], crossover.other)  # the user's function may change it
    crossover.mix(child)


@kernel
def _none(parents: State, child: np.ndarray, first: int, second: int) -> None:
    pass
