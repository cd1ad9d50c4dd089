"""The `tools` that a user's operator, crossover or selection is given, compiled or not."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
from numba.extending import overload_method

from cgplib.engine import Kernel, State, inline, kernel, random
from cgplib.engine.spans import LINE
from cgplib.engine.state import StateType
from cgplib.program import Interface
from cgplib.program.code import STEP, copy, mark_active
from cgplib.representations.genes import FixedGenes, any_allele, check_legal, other_allele


def gene_tools(space: State, representation: FixedGenes | None, interface: Any) -> State:
    length = 1 + len(space.choices)
    genotype, active = np.zeros(length + LINE, np.uint32), np.zeros(length - 1, bool)
    genotype[0], genotype[length - len(space.ending) : length] = length, space.ending
    if representation is None or not space.node_length:
        mark = Kernel(_no_graph, space, STEP)
    else:
        mark = _marker(space, representation, interface, active)
    return State(
        terminals=space.terminals,
        _space=space,
        _genotype=genotype,
        _active=active,
        _mark=mark,
    )


class PlainTools:
    """For a function that runs as Python. `tool` gives it the same methods."""

    def __init__(self, state: State) -> None:
        vars(self).update(vars(state))


def tool(function: Callable) -> Callable:
    @wraps(function)
    @np.errstate(over="ignore")  # the generator counts on wrapping round
    def in_python(*arguments: Any) -> Any:
        result = function(*arguments)
        return result.item() if isinstance(result, np.generic) else result

    setattr(PlainTools, function.__name__, in_python)
    overload_method(StateType, function.__name__)(wraps(function)(lambda *_: function))
    return function


@tool
def below(tools: State, n: int) -> int:
    if not 1 <= n <= 2**32:
        raise ValueError("tools.below(n) needs an n from 1 to 2**32")
    return random.below(tools._space.rng, np.int64(n))


@tool
def uniform(tools: State) -> float:
    return random.uniform(tools._space.rng)


@tool
def redraw(tools: State, genes: np.ndarray, gene: int) -> None:
    place = _existing(tools._space, len(genes), np.int64(gene))
    genes[place] = any_allele(tools._space, place)


@tool
def change(tools: State, genes: np.ndarray, gene: int) -> None:
    place = _existing(tools._space, len(genes), np.int64(gene))
    genes[place] = other_allele(tools._space, place, np.int64(genes[place]))


@tool
def is_function(tools: State, gene: int) -> bool:
    return _position(tools._space, np.int64(gene))[1] == 0


@tool
def is_connection(tools: State, gene: int) -> bool:
    return _position(tools._space, np.int64(gene))[1] > 0


@tool
def is_output(tools: State, gene: int) -> bool:
    return _position(tools._space, np.int64(gene))[1] < 0


@tool
def node_of(tools: State, gene: int) -> int:
    return _position(tools._space, np.int64(gene))[0]


@tool
def active_genes(tools: State, genes: np.ndarray) -> np.ndarray:
    if len(genes) != tools._space.mutable:
        raise ValueError("tools.active_genes needs all the genes of a genotype")
    for gene in range(len(genes)):
        tools._genotype[1 + gene] = np.int64(genes[gene]) & 0xFFFFFFFF
    tools._mark(tools._genotype)
    active = np.empty(len(genes), np.bool_)
    for gene in range(len(genes)):
        active[gene] = tools._active[gene]
    return active


@inline
def _existing(space: State, genes: int, gene: int) -> int:
    place = gene + genes * (gene < 0)
    if not 0 <= place < min(genes, space.mutable):
        raise IndexError("your operator asked for a gene that does not exist")
    return place


@inline
def _position(space: State, gene: int) -> tuple[int, int]:
    """A gene's node, and its place there. An output has -1 for both."""
    if not space.node_length:
        raise ValueError("LGP's genes are bits, which belong to no fixed node")
    place = _existing(space, space.mutable, gene)
    return divmod(place, space.node_length) if place < space.node_genes else (-1, -1)


def _marker(
    space: State, representation: FixedGenes, interface: Interface, active: np.ndarray
) -> Kernel:
    if (decode := representation.decoder(interface)) is None:
        listing = interface.listing(representation.capacity(interface))
        decode = Kernel(_own_code, State(listing=listing), STEP)
    graph, passes = decode.state.listing, getattr(representation, "passes", 1)
    state = State(space=space, decode=decode, graph=graph, passes=passes, active=active)
    return Kernel(_mark, state, STEP)


@kernel
def _own_code(decoder: State, genotype: np.ndarray) -> None:
    copy(genotype, decoder.listing.code)


@kernel
def _mark(state: State, genotype: np.ndarray) -> None:
    """The outputs, and of each active node the function and the connections that it reads."""
    space, graph, genes = state.space, state.graph, genotype[1:]
    check_legal(space, genes)
    state.decode(genotype)
    slots, nodes = mark_active(graph, graph.code), space.node_genes // graph.stride
    for gene in range(len(state.active)):
        state.active[gene] = gene >= space.node_genes
    # The code ends with a slot for each node: in DCG, one in each pass.
    for start in range(len(slots) - nodes, len(slots) - 1 - state.passes * nodes, -nodes):
        for node, is_active in enumerate(slots[start : start + nodes]):
            first = node * graph.stride
            for k in range(graph.stride):
                state.active[first + k] |= is_active & (k <= graph.arities[genes[first]])


@kernel
def _no_graph(space: State, genotype: np.ndarray) -> None:
    _position(space, 0)
