"""Writes nested modules out as bodies of primitives, so that the decoder meets only one level.

The bodies have a module's form, and lie in the spare room at the end of `g`. Each is followed by a
copy of the module that it was made from, so it is written again only when that has changed.
Where modules cannot nest, each module is its own body.
"""

import numpy as np

from cgplib.engine import State, helper, inline, signed
from cgplib.representations.ecgp.changes import outdate
from cgplib.representations.ecgp.layout import (
    EMPTY,
    FLAT_SIZE,
    HEADER,
    HEADS,
    INPUTS,
    LEVEL,
    NODES,
    OUTPUTS,
    ROOM,
    about,
    fill,
    function_count,
    function_in,
    head,
    head_at,
    link,
    link_at,
    module_at,
    move,
    node_link,
    port_in,
    source_in,
)
from cgplib.representations.ecgp.links import settle_graph


@inline
def body_at(ecgp: State, function: int) -> int:
    return ecgp.first_body + function * ecgp.body_length


@helper
def write_primitive(ecgp: State, g: np.ndarray, graph: int, function: int) -> None:
    """Make an open graph a primitive's: one node, which reads the inputs and is the output."""
    g[graph + INPUTS], g[graph + NODES], g[graph + OUTPUTS] = ecgp.arity, 1, 1
    g[graph + LEVEL], g[graph + FLAT_SIZE] = 0, 1
    g[graph + HEADER], g[head_at(g, graph, 0)] = node_link(ecgp, 0, 0), head(function, False)
    for k in range(ecgp.arity):
        g[link_at(g, graph, 0, k)] = link(ecgp, k, 0)


@inline
def _in_body(ecgp: State, g: np.ndarray, module: int, gene: int) -> int:
    """What a module's link becomes in its body."""
    node = source_in(ecgp, gene) - ecgp.first_node
    if node < 0:
        return signed(gene)
    ports = body_at(ecgp, function_in(g[head_at(g, module, node)])) + HEADER
    return g[ports + port_in(ecgp, gene)] + link(ecgp, ecgp.starts[node], 0)


@helper
def _write_body(ecgp: State, g: np.ndarray, function: int) -> None:
    module, body, size = module_at(ecgp, function), body_at(ecgp, function), 0
    g[body + HEADS], g[body + ROOM] = HEADER + ecgp.most_outputs, ecgp.body_room
    fill(g, body + HEADER, head_at(g, body, 0), EMPTY)
    if function < ecgp.primitives:
        write_primitive(ecgp, g, body, function)
        return
    if g[module + LEVEL] > 1:
        settle_graph(ecgp, g, module)
    for node in range(signed(g[module + NODES])):
        for k in range(about(ecgp, g, module, node, INPUTS)):
            ecgp.outer[k] = _in_body(ecgp, g, module, g[link_at(g, module, node, k)])
        called, ecgp.starts[node] = body_at(ecgp, function_in(g[head_at(g, module, node)])), size
        for inner in range(signed(g[called + NODES])):
            g[head_at(g, body, size + inner)] = g[head_at(g, called, inner)]
            for k in range(ecgp.arity):
                gene = signed(g[link_at(g, called, inner, k)])
                source, shifted = source_in(ecgp, gene), gene + link(ecgp, size, 0)
                gene = ecgp.outer[source] if source < ecgp.first_node else shifted
                g[link_at(g, body, size + inner, k)] = gene
        size += g[called + NODES]
    g[body + NODES] = size
    for at in range(HEADER, HEADER + g[module + OUTPUTS]):
        g[body + at] = _in_body(ecgp, g, module, g[module + at])


@inline
def _holds_any(g: np.ndarray, module: int, marked: np.ndarray) -> bool:
    found = False
    for node in range(signed(g[module + NODES])):
        found |= marked[function_in(g[head_at(g, module, node)])] != 0
    return found


@helper
def write_bodies(ecgp: State, g: np.ndarray) -> None:
    rewritten, count, length = ecgp.used, function_count(ecgp, g), ecgp.module_length
    written, g[ecgp.first_body - 1] = g[ecgp.first_body - 1], count
    for function in range(count):
        module, copy = module_at(ecgp, function), body_at(ecgp, function + 1) - length
        differences = np.uint32(function >= written)
        for k in range(length):
            differences |= g[module + k] ^ g[copy + k]
        rewritten[function] = differences
    for level in range(ecgp.depth + 1):  # a body is made from those of lower levels
        for function in range(count):
            module, copy = module_at(ecgp, function), body_at(ecgp, function + 1) - length
            if g[module + LEVEL] == level:
                rewritten[function] |= level > 1 and _holds_any(g, module, rewritten)
                if rewritten[function]:
                    _write_body(ecgp, g, function)
                    move(g, module, module + length, copy - module)


@helper
def outdate_bodies(ecgp: State, g: np.ndarray, changed: int) -> None:
    """A module has changed, and with it the body of each that holds it, however deeply."""
    affected, count = ecgp.used, function_count(ecgp, g)
    fill(affected, 0, count, 0)
    affected[changed] = 1
    for level in range(g[module_at(ecgp, changed) + LEVEL] + 1, ecgp.depth + 1):
        for function in range(ecgp.primitives, count):
            module = module_at(ecgp, function)
            affected[function] |= g[module + LEVEL] == level and _holds_any(g, module, affected)
    for function in range(ecgp.primitives, count):
        if affected[function]:
            outdate(ecgp, g, ecgp.readers[body_at(ecgp, function) + NODES])
