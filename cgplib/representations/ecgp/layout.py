"""How kernels hold an ECGP genotype and its module list, in one array `g`.

    [length, modules, notes, function 0, function 1, ..., main graph]

Functions are numbered primitives first, then modules. A primitive is held as a module of one
node, and the main graph has that form too, so most code serves all three:

    [header, output links, heads, first links, second links, ...]

A row has a gene for each node. A head is a function, and whether the node is of type I. A link
packs the paper's pair: which source, and which of its outputs (its port). Places that no gene
needs are EMPTY. A graph is named by its position in `g`.
"""

import numpy as np

from cgplib.engine import State, helper, inline, signed
from cgplib.engine.instructions import move_genes
from cgplib.engine.vectors import LINE, find_between

# Positions in g. links.py explains SEED, and changes.py the two words of 64 bits after it.
MODULES, NODE_GENES, SEED, ANCESTOR, OUTDATED, FUNCTIONS = 1, 2, 3, 4, 6, LINE
# Positions in a graph. HEADS is where its first row starts and ROOM the length of a row. GAP is the
# port that an offspring has lost, if any.
INPUTS, NODES, OUTPUTS, LEVEL, FLAT_SIZE, HEADS, ROOM, LENGTH, GAP, HEADER = range(10)
HEAD = 1 << 31  # above every link, so that a scan for links skips the heads
MAX_PORTS = 255
# A head's low bits are its type, and above that the ports that the node had when last settled.
PER_FUNCTION = 2 * (MAX_PORTS + 1)
BLANK, EMPTY = 1, 2  # links to ports that the first input lacks


@inline
def link(ecgp: State, source: int, port: int) -> int:
    return (source << ecgp.port_bits) + port


@inline
def node_link(ecgp: State, node: int, port: int) -> int:
    # Nodes are numbered from a base above any count of inputs: adding an input renumbers nothing.
    return link(ecgp, ecgp.first_node + node, port)


@inline
def source_in(ecgp: State, link: int) -> int:
    return signed(link) >> ecgp.port_bits


@inline
def port_in(ecgp: State, link: int) -> int:
    return signed(link) & (1 << ecgp.port_bits) - 1


@inline
def head(function: int, original: bool) -> int:
    return HEAD + function * PER_FUNCTION + original


@inline
def function_in(head: int) -> int:
    return signed(head) // PER_FUNCTION - HEAD // PER_FUNCTION


@inline
def is_original(head: int) -> bool:
    """Whether this node is of type I: it stands where compress took its module from."""
    return head & 1 == 1


@inline
def module_at(ecgp: State, function: int) -> int:
    return FUNCTIONS + function * ecgp.module_length


@inline
def function_count(ecgp: State, g: np.ndarray) -> int:
    return ecgp.primitives + g[MODULES]


@inline
def main_at(ecgp: State, g: np.ndarray) -> int:
    return module_at(ecgp, function_count(ecgp, g))


@inline
def head_at(g: np.ndarray, graph: int, node: int) -> int:
    return graph + g[graph + HEADS] + node


@inline
def link_at(g: np.ndarray, graph: int, node: int, k: int) -> int:
    return head_at(g, graph, node) + (1 + k) * g[graph + ROOM]


@inline
def end_of(g: np.ndarray, graph: int) -> int:
    return graph + g[graph + LENGTH]


@inline
def node_of(g: np.ndarray, graph: int, at: int) -> int:
    """The node that holds a gene. An output gene gets the number after the last node."""
    offset = at - head_at(g, graph, 0)
    return signed(g[graph + NODES] if offset < 0 else np.uint32(offset) % g[graph + ROOM])


@inline
def about(ecgp: State, g: np.ndarray, graph: int, node: int, field: int) -> int:
    """A header field of a node's function."""
    return signed(g[module_at(ecgp, function_in(g[head_at(g, graph, node)])) + field])


@inline
def most_inputs(ecgp: State, g: np.ndarray, module: int) -> int:
    return ecgp.arity * most_outputs(g, module)


@inline
def most_outputs(g: np.ndarray, module: int) -> int:
    """One for each node, as in the paper, and as many again for each level of nesting."""
    return signed(g[module + NODES]) * signed(g[module + LEVEL])


@helper
def open_graph(g: np.ndarray, graph: int, outputs: int, nodes: int, links: int) -> None:
    """Make room for so many outputs, nodes, and links to a node."""
    g[graph + HEADS], g[graph + ROOM] = HEADER + outputs, nodes
    g[graph + GAP] = outputs
    g[graph + LENGTH] = HEADER + outputs + (1 + links) * nodes
    fill(g, graph + HEADER, end_of(g, graph), EMPTY)


@helper
def fit_main(ecgp: State, g: np.ndarray) -> None:
    """Give the main graph just the rows that the widest function needs: fewer to copy."""
    main, widest = main_at(ecgp, g), 0
    for function in range(function_count(ecgp, g)):
        widest = max(widest, signed(g[module_at(ecgp, function) + INPUTS]))
    g[0] = link_at(g, main, 0, widest)
    fill(g, end_of(g, main), g[0], EMPTY)
    g[main + LENGTH] = g[0] - main


@helper
def set_module_count(ecgp: State, g: np.ndarray, count: int) -> None:
    """The main graph moves along, to stay after the last module."""
    main, by = main_at(ecgp, g), (count - g[MODULES]) * ecgp.module_length
    move(g, main, g[0], by)
    g[0], g[MODULES] = g[0] + by, count


@inline
def holders(ecgp: State, g: np.ndarray) -> range:
    """The graphs that may hold modules."""
    main = main_at(ecgp, g)
    first = module_at(ecgp, ecgp.primitives) if ecgp.depth > 1 else main
    return range(first, main + 1, ecgp.module_length)


@inline
def fill(g: np.ndarray, start: int, stop: int, value: int) -> None:
    for at in range(start, stop):
        g[at] = value


@inline
def move(g: np.ndarray, start: int, stop: int, by: int) -> None:
    """Slide g[start:stop] along by `by` places."""
    move_genes(g, start, g, start + by, stop - start)


@helper
def genes_between(
    ecgp: State, g: np.ndarray, start: int, stop: int, low: int, high: int
) -> np.ndarray:
    """The positions in g[start:stop] whose values lie in range(low, high)."""
    return ecgp.found[: find_between(g, start, stop, low, high, ecgp.found)]


@inline
def links_to(ecgp: State, g: np.ndarray, graph: int, start: int, stop: int) -> np.ndarray:
    """The positions of the graph's links to nodes start to stop - 1."""
    low, high = node_link(ecgp, start, 0), node_link(ecgp, stop, 0)
    return genes_between(ecgp, g, graph + HEADER, end_of(g, graph), low, high)


@helper
def renumber(g: np.ndarray, graph: int, low: int, high: int, by: int) -> None:
    """Add `by` to the graph's genes that lie in range(low, high)."""
    for at in range(graph + HEADER, end_of(g, graph)):
        inside = np.uint32(g[at] - low) < np.uint32(high - low)
        g[at] += np.uint32(by * inside)
