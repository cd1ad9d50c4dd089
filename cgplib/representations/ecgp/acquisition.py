"""Compress and expand, which never change the function, and the module list (IV-B, IV-C)."""

import numpy as np

from cgplib.engine import State, helper, inline, signed
from cgplib.engine.random import below
from cgplib.representations.ecgp.layout import (
    EMPTY,
    FLAT_SIZE,
    HEAD,
    INPUTS,
    LEVEL,
    MAIN,
    MODULES,
    NODES,
    OUTPUTS,
    PORTS,
    about,
    end_of,
    fill,
    function_count,
    function_in,
    head,
    is_original,
    link,
    links_between,
    module_at,
    most_inputs,
    most_outputs,
    move,
    node_at,
    node_link,
    outputs_at,
    renumber,
    set_module_count,
)
from cgplib.representations.ecgp.point import flat_size


@helper
def _resize(ecgp: State, g: np.ndarray, node: int, by: int) -> None:
    """Move the nodes from `node` on by `by` places; the links to them follow."""
    start, end = node_at(ecgp, MAIN, node), end_of(ecgp, g, MAIN)
    renumber(g, start, end, node_link(ecgp, node, 0), HEAD, link(by, 0))
    move(g, start, end, by * ecgp.width)
    g[MAIN + NODES] += by


@inline
def _position(values: np.ndarray, start: int, count: int, value: int) -> int:
    for k in range(count):
        if values[start + k] == value:
            return k
    return count


@helper
def _make_module(ecgp: State, g: np.ndarray, module: int, start: int, stop: int) -> bool:
    """Copy the nodes into a module and its outside links into `ecgp.outer`, if the bounds allow."""
    low, high, shift = node_link(ecgp, start, 0), node_link(ecgp, stop, 0), link(start, 0)
    first, after, inputs = node_at(ecgp, MAIN, start), node_at(ecgp, MAIN, stop), 0
    for at in range(first, after):
        gene = signed(g[at])
        if gene < low:  # an input for each outside link
            port = _position(ecgp.outer, 0, inputs, gene) if ecgp.shared_inputs else inputs
            if port == most_inputs(ecgp, g, module):
                return False
            ecgp.outer[port], gene, inputs = gene, link(port, 0), max(inputs, port + 1)
        elif gene < high:
            gene -= shift
        g[node_at(ecgp, module, 0) + at - first] = gene
    ports, outputs, end = outputs_at(ecgp, g, module), 0, end_of(ecgp, g, MAIN)
    for at in links_between(ecgp, g, after, end, low, high):  # an output for each one in use
        if _position(g, ports, outputs, g[at] - shift) == outputs:
            if outputs == most_outputs(g, module):
                return False
            g[ports + outputs], outputs = g[at] - shift, outputs + 1
    if outputs == 0:
        g[ports], outputs = node_link(ecgp, stop - start - 1, 0), 1
    g[module + INPUTS], g[module + OUTPUTS] = inputs, outputs
    return inputs >= 2


@helper
def compress_span(ecgp: State, g: np.ndarray, start: int, stop: int) -> None:
    """Replace nodes start to stop - 1 with a type I node, unless a bound forbids it."""
    level = 1
    for node in range(start, stop):
        level = max(level, 1 + about(ecgp, g, function_in(g[node_at(ecgp, MAIN, node)]), LEVEL))
    size = flat_size(ecgp, g, MAIN, start, stop)
    if level > ecgp.depth or size > ecgp.max_flat_size or g[MODULES] == ecgp.max_modules:
        return
    function = function_count(ecgp, g)
    module = module_at(ecgp, function)
    g[module + NODES], g[module + LEVEL], g[module + FLAT_SIZE] = stop - start, level, size
    if not _make_module(ecgp, g, module, start, stop):
        return
    set_module_count(ecgp, g, g[MODULES] + 1)
    low, high, end = node_link(ecgp, start, 0), node_link(ecgp, stop, 0), end_of(ecgp, g, MAIN)
    ports = outputs_at(ecgp, g, module)
    for at in links_between(ecgp, g, node_at(ecgp, MAIN, stop), end, low, high):
        g[at] = low + _position(g, ports, signed(g[module + OUTPUTS]), g[at] - link(start, 0))
    _resize(ecgp, g, stop, start + 1 - stop)
    at = node_at(ecgp, MAIN, start)
    g[at] = head(function, True)
    fill(g, at + 1, at + ecgp.width, EMPTY)
    for k in range(g[module + INPUTS]):
        g[at + 1 + signed(k)] = ecgp.outer[k]


@helper
def compress(ecgp: State, g: np.ndarray) -> None:
    length = 2 + below(ecgp.rng, ecgp.max_module_size - 1)
    if length <= g[MAIN + NODES]:
        start = below(ecgp.rng, g[MAIN + NODES] - length + 1)
        compress_span(ecgp, g, start, start + length)


@helper
def expand(ecgp: State, g: np.ndarray) -> None:
    """Put the contents of a random type I node's module in its place."""
    originals = 0
    for node in range(signed(g[MAIN + NODES])):
        ecgp.chosen[originals] = node
        originals += is_original(g[node_at(ecgp, MAIN, node)])
    if originals == 0:
        return
    node = signed(ecgp.chosen[below(ecgp.rng, originals)])
    first = node_at(ecgp, MAIN, node)
    module = module_at(ecgp, function_in(g[first]))
    size, shift, low = signed(g[module + NODES]), link(node, 0), node_link(ecgp, node, 0)
    for k in range(ecgp.width - 1):
        ecgp.outer[k] = g[first + 1 + k]
    _resize(ecgp, g, node + 1, size - 1)
    after, end = node_at(ecgp, MAIN, node + size), end_of(ecgp, g, MAIN)
    for at in links_between(ecgp, g, after, end, low, low + PORTS):
        g[at] = g[outputs_at(ecgp, g, module) + g[at] - low] + shift
    for k in range(size * ecgp.width):
        gene = signed(g[node_at(ecgp, module, 0) + k])
        is_input = gene < node_link(ecgp, 0, 0)
        g[first + k] = ecgp.outer[gene // PORTS] if is_input else gene + shift * (gene < HEAD)


@inline
def holders(ecgp: State, g: np.ndarray) -> int:
    """How many graphs may hold modules; `holder` gives each."""
    return 1 + (signed(g[MODULES]) if ecgp.depth > 1 else 0)


@inline
def holder(ecgp: State, k: int) -> int:
    return MAIN if k == 0 else module_at(ecgp, ecgp.primitives + k - 1)


@helper
def drop_unused_modules(ecgp: State, g: np.ndarray) -> None:
    used = ecgp.used
    for _ in range(ecgp.depth):  # dropping a module may leave those inside it unused
        count = function_count(ecgp, g)
        fill(used, 0, count, 0)
        for k in range(holders(ecgp, g)):
            graph = holder(ecgp, k)
            for node in range(signed(g[graph + NODES])):
                used[function_in(g[node_at(ecgp, graph, node)])] = 1
        for function in range(count - 1, ecgp.primitives - 1, -1):
            if not used[function]:
                _drop(ecgp, g, function)


@helper
def _drop(ecgp: State, g: np.ndarray, function: int) -> None:
    """The last module takes this one's place and number."""
    last = function_count(ecgp, g) - 1
    set_module_count(ecgp, g, g[MODULES] - 1)
    if function < last:
        moved = module_at(ecgp, last)
        move(g, moved, moved + ecgp.module_length, module_at(ecgp, function) - moved)
        low, by = head(last, False), 2 * (function - last)
        for k in range(holders(ecgp, g)):
            graph = holder(ecgp, k)
            renumber(g, node_at(ecgp, graph, 0), outputs_at(ecgp, g, graph), low, low + 2, by)
