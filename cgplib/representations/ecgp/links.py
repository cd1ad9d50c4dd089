"""Draws links when they are first needed, since most offspring lose without needing many.

An operator that wants a link redrawn leaves it pointing at a port that does not exist, such as
BLANK. Its new value is then fixed by the offspring's seed and the link's position alone. So the
decoder can look up the few that are active, and `settle` writes the same values into a winner.
"""

import numpy as np

from cgplib.engine import State, helper, inline, signed
from cgplib.engine.instructions import pick
from cgplib.engine.random import draws_at, scale, two_draws
from cgplib.representations.ecgp.layout import (
    BLANK,
    EMPTY,
    GAP,
    HEADER,
    INPUTS,
    LEVEL,
    NODE_GENES,
    NODES,
    OUTPUTS,
    PER_FUNCTION,
    ROOM,
    SEED,
    about,
    end_of,
    function_in,
    genes_between,
    head_at,
    holders,
    link,
    link_at,
    links_to,
    module_at,
    node_link,
    node_of,
    port_in,
    source_in,
)


@inline
def reseed(ecgp: State, g: np.ndarray) -> None:
    g[SEED] = two_draws(ecgp.rng)[0]


@inline
def random_link(ecgp: State, g: np.ndarray, graph: int, node: int, at: int) -> int:
    """Any input or earlier node, then any of its outputs."""
    # A module's output may not read an input: that would bypass the module.
    inputs = signed(g[graph + INPUTS]) * ((g[graph + LEVEL] == 0) | (node < g[graph + NODES]))
    which_source, which_port = draws_at(np.uint64(g[SEED]), at)
    source = scale(which_source, inputs + node)
    earlier = max(source - inputs, 0)
    port = scale(which_port, about(ecgp, g, graph, earlier, OUTPUTS))
    port += port >= about(ecgp, g, graph, earlier, GAP)
    return pick(source < inputs, link(ecgp, source, 0), node_link(ecgp, earlier, port))


@helper
def draw_blanks(ecgp: State, g: np.ndarray, graph: int) -> None:
    for at in genes_between(ecgp, g, graph + HEADER, end_of(g, graph), BLANK, BLANK + 1):
        g[at] = random_link(ecgp, g, graph, node_of(g, graph, at), at)


@helper
def settle_graph(ecgp: State, g: np.ndarray, graph: int) -> int:
    """Returns the number of node genes."""
    nodes, needs, heads, genes = signed(g[graph + NODES]), ecgp.needs, head_at(g, graph, 0), 0
    first, after = nodes, 0  # around the nodes that have lost ports
    for node in range(nodes):
        gene = g[heads + node]
        module = module_at(ecgp, function_in(gene))
        needs[node], genes = g[module + INPUTS], genes + 1 + g[module + INPUTS]
        had, ports = gene % PER_FUNCTION // 2, signed(g[module + OUTPUTS])
        if ports != had:
            g[heads + node] = gene + 2 * (ports - had)
            first, after = (min(first, node), node + 1) if ports < had else (first, after)
    if after:
        for at in links_to(ecgp, g, graph, first, after):
            ports = about(ecgp, g, graph, source_in(ecgp, g[at]) - ecgp.first_node, OUTPUTS)
            g[at] = pick(port_in(ecgp, g[at]) < ports, g[at], BLANK)
    for k, row in enumerate(range(link_at(g, graph, 0, 0), end_of(g, graph), g[graph + ROOM])):
        for node in range(nodes):
            gene = np.uint32(BLANK) if g[row + node] == EMPTY else g[row + node]
            g[row + node] = gene if np.uint32(k) < needs[node] else np.uint32(EMPTY)
    draw_blanks(ecgp, g, graph)
    return genes


@helper
def settle(ecgp: State, g: np.ndarray) -> None:
    """Draw every link that is needed and missing, and clear those that are not needed."""
    for graph in holders(ecgp, g):
        if g[graph + LEVEL] != 1:  # a module of primitives has its links drawn at once
            g[NODE_GENES] = settle_graph(ecgp, g, graph)  # the main graph is the last
