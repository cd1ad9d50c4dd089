"""Point mutation of the main genotype or of a module (sections IV-C and IV-D)."""

import numpy as np

from cgplib.engine import State, helper, inline, signed
from cgplib.engine.instructions import pick
from cgplib.engine.random import below, draws_at, reserve, scale, two_draws
from cgplib.representations.ecgp.layout import (
    EMPTY,
    FLAT_SIZE,
    HEAD,
    HEADER,
    INPUTS,
    LEVEL,
    MAIN,
    MODULES,
    NODES,
    OUTPUTS,
    PORTS,
    about,
    end_of,
    function_count,
    function_in,
    head,
    is_original,
    link,
    links_between,
    node_at,
    node_link,
)


@inline
def node_of(ecgp: State, g: np.ndarray, graph: int, at: int) -> int:
    """The node that holds a gene. An output gene gets the number after the last node."""
    return min(signed(np.uint32(at - graph - HEADER) // np.uint32(ecgp.width)), g[graph + NODES])


@inline
def random_link(ecgp: State, g: np.ndarray, graph: int, node: int) -> int:
    """Any input or earlier node, then any of its outputs."""
    # A module's output may not read an input: that would bypass the module.
    inputs = signed(g[graph + INPUTS]) * ((graph == MAIN) | (node < g[graph + NODES]))
    which_source, which_port = two_draws(ecgp.rng)
    source = scale(which_source, inputs + node)
    earlier = max(source - inputs, 0)
    ports = about(ecgp, g, function_in(g[node_at(ecgp, graph, earlier)]), OUTPUTS)
    to_node = node_link(ecgp, earlier, scale(which_port, ports))
    return pick(source < inputs, link(source, 0), to_node)


@helper
def redraw_link(ecgp: State, g: np.ndarray, graph: int, at: int) -> None:
    g[at] = random_link(ecgp, g, graph, node_of(ecgp, g, graph, at))


@helper
def flat_size(ecgp: State, g: np.ndarray, graph: int, start: int, stop: int) -> int:
    """The most primitives that these nodes stand for."""
    size = 0
    for node in range(start, stop):
        size += about(ecgp, g, function_in(g[node_at(ecgp, graph, node)]), FLAT_SIZE)
    return size


@inline
def _random_function(ecgp: State, g: np.ndarray, graph: int, old: int) -> int:
    if graph == MAIN:
        if ecgp.even_odds and g[MODULES]:
            to_module = below(ecgp.rng, 2)
            count = signed(g[MODULES]) if to_module else ecgp.primitives
            return to_module * ecgp.primitives + below(ecgp.rng, count)
        return below(ecgp.rng, function_count(ecgp, g))
    if g[graph + LEVEL] == 1:
        return below(ecgp.rng, ecgp.primitives)
    # A module holds only lower levels, so never itself, and never outgrows its first flat size.
    room = g[graph + FLAT_SIZE] - flat_size(ecgp, g, graph, 0, signed(g[graph + NODES]))
    while True:
        new = below(ecgp.rng, function_count(ecgp, g))
        growth = about(ecgp, g, new, FLAT_SIZE) - about(ecgp, g, old, FLAT_SIZE)
        if about(ecgp, g, new, LEVEL) < g[graph + LEVEL] and growth <= room:
            return new


@inline
def _redraw_function(ecgp: State, g: np.ndarray, graph: int, node: int) -> None:
    """The node keeps the links that it still needs, and draws any more."""
    at = node_at(ecgp, graph, node)
    old = function_in(g[at])
    new = _random_function(ecgp, g, graph, old)
    g[at] = head(new, False)
    had, needs = about(ecgp, g, old, INPUTS), about(ecgp, g, new, INPUTS)
    for k in range(had, needs):
        g[at + 1 + k] = random_link(ecgp, g, graph, node)
    for k in range(needs, had):
        g[at + 1 + k] = EMPTY
    ports = about(ecgp, g, new, OUTPUTS)
    if ports < about(ecgp, g, old, OUTPUTS):
        low, high = node_link(ecgp, node, ports), node_link(ecgp, node, PORTS)
        for dangling in links_between(ecgp, g, at, end_of(ecgp, g, graph), low, high):
            redraw_link(ecgp, g, graph, dangling)


@helper
def redraw_genes(ecgp: State, g: np.ndarray, graph: int, count: int) -> None:
    """Redraw `count` genes, chosen evenly and with replacement."""
    first, chosen, found = graph + HEADER, ecgp.chosen, 0
    places = end_of(ecgp, g, graph) - first
    stream, step = reserve(ecgp.rng, 0), 0
    while found < count:  # a draw that lands on padding is written over by the next
        for draw in draws_at(stream, step):
            at = chosen[found] = first + scale(draw, places)
            found += g[at] != EMPTY
        step += 1
    reserve(ecgp.rng, step)
    for k in range(count):
        at = signed(chosen[k])
        if g[at] < HEAD:
            g[at] = random_link(ecgp, g, graph, node_of(ecgp, g, graph, at))
        elif not is_original(g[at]):  # a type I function is immune, and EMPTY reads as one
            _redraw_function(ecgp, g, graph, node_of(ecgp, g, graph, at))
