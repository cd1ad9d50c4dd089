"""Compress and expand, which never change the function, and the module list (IV-B, IV-C)."""

import numpy as np

from cgplib.engine import State, helper, inline, signed
from cgplib.engine.random import below
from cgplib.representations.ecgp.changes import EVERYTHING, outdate
from cgplib.representations.ecgp.layout import (
    EMPTY,
    FLAT_SIZE,
    HEAD,
    HEADER,
    INPUTS,
    LEVEL,
    MODULES,
    NODES,
    OUTPUTS,
    PER_FUNCTION,
    ROOM,
    about,
    end_of,
    fill,
    fit_main,
    function_count,
    function_in,
    head,
    head_at,
    holders,
    is_original,
    link,
    link_at,
    links_to,
    main_at,
    module_at,
    most_inputs,
    most_outputs,
    move,
    node_link,
    node_of,
    open_graph,
    renumber,
    set_module_count,
    source_in,
)
from cgplib.representations.ecgp.links import reseed, settle
from cgplib.representations.ecgp.point import flat_size


@helper
def _prepare_to_move(ecgp: State, g: np.ndarray) -> None:
    """Links that are yet to be drawn depend on where they lie, and so does the kept draft."""
    settle(ecgp, g)
    reseed(ecgp, g)
    outdate(ecgp, g, EVERYTHING)


@helper
def _replace_nodes(ecgp: State, g: np.ndarray, start: int, stop: int, count: int) -> None:
    """Put `count` empty nodes in place of these. The later ones move, and their links follow."""
    main, by = main_at(ecgp, g), start + count - stop
    nodes = signed(g[main + NODES])
    renumber(g, main, node_link(ecgp, stop, 0), HEAD, link(ecgp, by, 0))
    for row in range(head_at(g, main, 0), end_of(g, main), g[main + ROOM]):
        move(g, row + stop, row + nodes, by)
        fill(g, row + start, row + start + count, EMPTY)
        fill(g, row + nodes + by, row + nodes, EMPTY)
    g[main + NODES] += by


@inline
def _position(values: np.ndarray, start: int, count: int, value: int) -> int:
    for k in range(count):
        if values[start + k] == value:
            return k
    return count


@helper
def _make_module(ecgp: State, g: np.ndarray, module: int, start: int, stop: int) -> bool:
    """Copy the nodes into a module and its outside links into `ecgp.outer`, if the bounds allow."""
    main, shift, inputs, outputs = main_at(ecgp, g), link(ecgp, start, 0), 0, 0
    for node in range(start, stop):
        g[head_at(g, module, node - start)] = g[head_at(g, main, node)]
        for k in range(about(ecgp, g, main, node, INPUTS)):
            gene = signed(g[link_at(g, main, node, k)])
            if gene < node_link(ecgp, start, 0):  # an input for each outside link
                port = _position(ecgp.outer, 0, inputs, gene) if ecgp.shared_inputs else inputs
                if port == most_inputs(ecgp, g, module):
                    return False
                ecgp.outer[port], gene, inputs = gene, link(ecgp, port, 0), max(inputs, port + 1)
            else:
                gene -= shift
            g[link_at(g, module, node - start, k)] = gene
    ports = module + HEADER
    for at in links_to(ecgp, g, main, start, stop):  # an output for each one that is used later
        if node_of(g, main, at) >= stop and _position(g, ports, outputs, g[at] - shift) == outputs:
            if outputs == most_outputs(g, module):
                return False
            g[ports + outputs], outputs = g[at] - shift, outputs + 1
    if outputs == 0:
        g[ports], outputs = node_link(ecgp, stop - start - 1, 0), 1
    g[module + INPUTS], g[module + OUTPUTS] = inputs, outputs
    return inputs >= 2


@helper
def compress(ecgp: State, g: np.ndarray, start: int, stop: int) -> None:
    """Replace nodes start to stop - 1 with a type I node, unless a bound forbids it."""
    module, function, level = main_at(ecgp, g), function_count(ecgp, g), 1
    for node in range(start, stop):
        level = max(level, 1 + about(ecgp, g, module, node, LEVEL))
    if start == stop or level > ecgp.depth or g[MODULES] == ecgp.max_modules:
        return
    size = flat_size(ecgp, g, module, start, stop)
    if size > ecgp.max_flat_size:
        return
    _prepare_to_move(ecgp, g)
    set_module_count(ecgp, g, g[MODULES] + 1)  # the new module lies where the main graph did
    open_graph(g, module, ecgp.most_outputs, ecgp.max_module_size, ecgp.module_links)
    g[module + NODES], g[module + LEVEL], g[module + FLAT_SIZE] = stop - start, level, size
    if not _make_module(ecgp, g, module, start, stop):
        set_module_count(ecgp, g, g[MODULES] - 1)
        return
    main = main_at(ecgp, g)
    for at in links_to(ecgp, g, main, start, stop):
        port = _position(g, module + HEADER, g[module + OUTPUTS], g[at] - link(ecgp, start, 0))
        g[at] = node_link(ecgp, start, port)
    _replace_nodes(ecgp, g, start, stop, 1)
    fit_main(ecgp, g)
    g[head_at(g, main, start)] = head(function, True)
    for k in range(signed(g[module + INPUTS])):
        g[link_at(g, main, start, k)] = ecgp.outer[k]


@inline
def random_span(ecgp: State, g: np.ndarray) -> tuple[int, int]:
    """Where to compress. The span is empty if the length drawn is more than there are nodes."""
    length, nodes = 2 + below(ecgp.rng, ecgp.max_module_size - 1), g[main_at(ecgp, g) + NODES]
    if length > nodes:
        return 0, 0
    start = below(ecgp.rng, nodes - length + 1)
    return start, start + length


@helper
def expand(ecgp: State, g: np.ndarray) -> None:
    """Put the contents of a random type I node's module in its place."""
    main, originals = main_at(ecgp, g), np.uint32(0)
    heads = head_at(g, main, 0)
    for at in range(heads, heads + g[main + NODES]):
        originals = np.uint32(originals + is_original(g[at]))
    if originals == 0:
        return
    _prepare_to_move(ecgp, g)
    node, to_pass = -1, below(ecgp.rng, originals)
    while to_pass >= 0:
        node += 1
        to_pass -= is_original(g[heads + node])
    module = module_at(ecgp, function_in(g[heads + node]))
    size, shift = signed(g[module + NODES]), link(ecgp, node, 0)
    for k in range(signed(g[module + INPUTS])):
        ecgp.outer[k] = g[link_at(g, main, node, k)]
    _replace_nodes(ecgp, g, node, node + 1, size)
    for at in links_to(ecgp, g, main, node, node + 1):
        g[at] = g[module + HEADER + g[at] - node_link(ecgp, node, 0)] + shift
    for inner in range(size):
        g[heads + node + inner] = g[head_at(g, module, inner)]
        for k in range(about(ecgp, g, module, inner, INPUTS)):
            gene = signed(g[link_at(g, module, inner, k)])
            source = source_in(ecgp, gene)
            outside = source < ecgp.first_node
            g[link_at(g, main, node + inner, k)] = ecgp.outer[source] if outside else gene + shift


@helper
def drop_unused_modules(ecgp: State, g: np.ndarray) -> None:
    used = ecgp.used
    for _ in range(ecgp.depth):  # dropping a module may leave those inside it unused
        count = function_count(ecgp, g)
        fill(used, 0, count, 0)
        for graph in holders(ecgp, g):
            heads = head_at(g, graph, 0)
            for at in range(heads, heads + g[graph + NODES]):
                used[function_in(g[at])] = 1
        for function in range(count - 1, ecgp.primitives - 1, -1):
            if not used[function]:
                _drop(ecgp, g, function)
    fit_main(ecgp, g)


@helper
def _drop(ecgp: State, g: np.ndarray, function: int) -> None:
    """The last module takes this one's place and number."""
    last = function_count(ecgp, g) - 1
    moved = module_at(ecgp, last)
    move(g, moved, moved + ecgp.module_length, module_at(ecgp, function) - moved)
    set_module_count(ecgp, g, g[MODULES] - 1)
    for graph in holders(ecgp, g):
        renumber(
            g, graph, head(last, False), head(last + 1, False), (function - last) * PER_FUNCTION
        )
    outdate(ecgp, g, EVERYTHING)
