"""Point mutation of the main genotype or of a module (sections IV-C and IV-D)."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from cgplib.engine import State, helper, inline, signed
from cgplib.engine.instructions import pick
from cgplib.engine.random import below, fill_draws, scale, two_draws
from cgplib.representations.ecgp.changes import EVERYTHING, outdate, outdated
from cgplib.representations.ecgp.layout import (
    BLANK,
    EMPTY,
    FLAT_SIZE,
    HEAD,
    HEADER,
    LENGTH,
    LEVEL,
    MODULES,
    NODE_GENES,
    NODES,
    PER_FUNCTION,
    about,
    function_count,
    head,
    is_original,
    main_at,
    module_at,
    node_of,
)
from cgplib.representations.ecgp.links import random_link
from cgplib.representations.mutations import redraws


@helper
def flat_size(ecgp: State, g: np.ndarray, graph: int, start: int, stop: int) -> int:
    """The most primitives that these nodes stand for."""
    size = 0
    for node in range(start, stop):
        size += about(ecgp, g, graph, node, FLAT_SIZE)
    return size


@helper
def _nested_function(ecgp: State, g: np.ndarray, module: int, node: int) -> int:
    """A module holds only lower levels, so never itself, and never outgrows its first flat size."""
    room = g[module + FLAT_SIZE] - flat_size(ecgp, g, module, 0, signed(g[module + NODES]))
    room += about(ecgp, g, module, node, FLAT_SIZE)
    while True:
        function = below(ecgp.rng, function_count(ecgp, g))
        new = module_at(ecgp, function)
        if g[new + LEVEL] < g[module + LEVEL] and g[new + FLAT_SIZE] <= room:
            return function


@helper
def _unusual_function(ecgp: State, g: np.ndarray, graph: int, at: int) -> int:
    if g[graph + LEVEL]:
        return _nested_function(ecgp, g, graph, node_of(g, graph, at))
    if g[MODULES] and below(ecgp.rng, 2):  # the reading "even_odds"
        return ecgp.primitives + below(ecgp.rng, g[MODULES])
    return below(ecgp.rng, ecgp.primitives)


@inline
def _redraw(ecgp: State, g: np.ndarray, graph: int, at: int, function: int, unusual: bool) -> None:
    """A node whose function changes keeps the links that it still needs.

    Any more that it needs, and any links to ports that it has lost, are drawn like BLANK ones.
    """
    gene = signed(g[at])
    if unusual and gene >= HEAD:
        function = _unusual_function(ecgp, g, graph, at)
    new = head(function, False) + gene % PER_FUNCTION
    g[at] = pick(gene < HEAD, BLANK, pick(is_original(gene), gene, new))  # type I is immune


@helper
def mutate_main(ecgp: State, g: np.ndarray) -> int:
    """Genes are chosen evenly and with replacement. Returns a bit for each link in the draft."""
    genes = ecgp.nodes * (1 + ecgp.arity) if ecgp.fixed_count else signed(g[NODE_GENES])
    main, count = main_at(ecgp, g), redraws(ecgp.rate, genes)
    chosen, draws, tries, found = ecgp.chosen, ecgp.draws, (2 * count + 7) // 8 * 8, 0
    first, places = main + HEADER, g[main + LENGTH] - HEADER
    while found < count:  # a draw that lands on no gene is written over by the next
        fill_draws(ecgp.rng, draws, count + tries)
        for k in range(tries):
            at = chosen[found] = first + scale(draws[count + k], places)
            found += g[at] != EMPTY
    functions, readers, active = function_count(ecgp, g), 0, 0
    for k in range(count):
        at = signed(chosen[k])
        readers |= ecgp.readers[at]
        active |= signed((ecgp.readers[at] != 0) & (g[at] < HEAD)) << k % 64
        _redraw(ecgp, g, main, at, scale(draws[k], functions), ecgp.even_odds != 0)
    outdate(ecgp, g, readers)
    return active


@inline
def draw_early(ecgp: State, g: np.ndarray, active: int) -> None:
    """Draw the links that the decoder is sure to need: it runs faster with fewer surprises."""
    main = main_at(ecgp, g)
    while active and outdated(ecgp, g) != EVERYTHING:  # or they may have moved
        at, active = signed(ecgp.chosen[trailing_zeros(active)]), active & active - 1
        if g[at] == BLANK:
            g[at] = random_link(ecgp, g, main, node_of(g, main, at), at)


@helper
def mutate_module(ecgp: State, g: np.ndarray, module: int) -> None:
    while True:
        where, what = two_draws(ecgp.rng)
        at = module + HEADER + scale(where, g[module + LENGTH] - HEADER)
        if g[at] != EMPTY:
            break
    _redraw(ecgp, g, module, at, scale(what, ecgp.primitives), g[module + LEVEL] > 1)
    if g[at] == BLANK:
        g[at] = random_link(ecgp, g, module, node_of(g, module, at), at)
    outdate(ecgp, g, ecgp.readers[at])
