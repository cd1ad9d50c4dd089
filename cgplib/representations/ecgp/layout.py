"""How kernels hold an ECGP genotype and its module list, in one array `g`.

    [length, modules, main graph, module 0, module 1, ...]

The main graph and the modules have one form, so most operators serve both:

    [inputs, nodes, outputs, level, flat size, node, node, ..., output links]

A node is a head (its function, and whether it is of type I) and then its links, padded with
EMPTY to a fixed width. A link packs the paper's pair: which source, and which of its outputs.
Functions are numbered primitives first, then modules. A graph is named by its position in `g`.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from cgplib.engine import State, helper, inline, signed
from cgplib.engine.instructions import SCAN, move_genes, pick, within

MODULES, MAIN = 1, 2  # positions in g
INPUTS, NODES, OUTPUTS, LEVEL, FLAT_SIZE, HEADER = range(6)  # positions in a graph
HEAD, EMPTY = 1 << 31, (1 << 32) - 1  # above every link, so that a scan for links skips them
PORTS = 256  # the most outputs that a module can have


@inline
def link(source: int, port: int) -> int:
    return source * PORTS + port


@inline
def node_link(ecgp: State, node: int, port: int) -> int:
    # Nodes are numbered from a base above any count of inputs: adding an input renumbers nothing.
    return link(ecgp.first_node + node, port)


@inline
def head(function: int, original: bool) -> int:
    return HEAD + 2 * function + original


@inline
def function_in(head: int) -> int:
    return signed(head & HEAD - 1) >> 1


@inline
def is_original(head: int) -> bool:
    """Whether this node is of type I: it stands where compress took its module from."""
    return head & 1 == 1


@inline
def node_at(ecgp: State, graph: int, node: int) -> int:
    return graph + HEADER + node * ecgp.width


@inline
def outputs_at(ecgp: State, g: np.ndarray, graph: int) -> int:
    return node_at(ecgp, graph, g[graph + NODES])


@inline
def end_of(ecgp: State, g: np.ndarray, graph: int) -> int:
    return outputs_at(ecgp, g, graph) + g[graph + OUTPUTS]


@inline
def module_at(ecgp: State, function: int) -> int:
    return ecgp.first_module + (function - ecgp.primitives) * ecgp.module_length


@inline
def about(ecgp: State, g: np.ndarray, function: int, field: int) -> int:
    """A header field of a module, or what a primitive would have there."""
    of_module = signed(g[module_at(ecgp, max(function, ecgp.primitives)) + field])
    of_primitive = ecgp.arity if field == INPUTS else int(field != LEVEL)
    return pick(function < ecgp.primitives, of_primitive, of_module)


@inline
def function_count(ecgp: State, g: np.ndarray) -> int:
    return ecgp.primitives + g[MODULES]


@inline
def set_module_count(ecgp: State, g: np.ndarray, count: int) -> None:
    g[MODULES] = count
    g[0] = ecgp.first_module + count * ecgp.module_length


@inline
def most_inputs(ecgp: State, g: np.ndarray, module: int) -> int:
    return ecgp.arity * most_outputs(g, module)


@inline
def most_outputs(g: np.ndarray, module: int) -> int:
    """One for each node, as in the paper, and as many again for each level of nesting."""
    return signed(g[module + NODES]) * signed(g[module + LEVEL])


@inline
def fill(g: np.ndarray, start: int, stop: int, value: int) -> None:
    for at in range(start, stop):
        g[at] = value


@inline
def move(g: np.ndarray, start: int, stop: int, by: int) -> None:
    """Slide g[start:stop] along by `by` places."""
    move_genes(g, start, g, start + by, stop - start)


@inline
def count_between(g: np.ndarray, start: int, stop: int, low: int, high: int) -> int:
    """How many of g[start:stop] lie in range(low, high). The CPU tests 16 at a time."""
    count = np.uint32(0)
    for at in range(start, stop):
        count = np.uint32(count + (np.uint32(g[at] - low) < np.uint32(high - low)))
    return signed(count)


@helper
def links_between(
    ecgp: State, g: np.ndarray, start: int, stop: int, low: int, high: int
) -> np.ndarray:
    """The positions in g[start:stop] whose values lie in range(low, high)."""
    found = 0
    for first in range(start, stop, SCAN):
        matches = within(g, first, low, high)
        while matches:
            ecgp.found[found] = first + signed(trailing_zeros(matches))
            found += ecgp.found[found] < stop
            matches &= matches - np.uint64(1)
    return ecgp.found[:found]


@inline
def renumber(g: np.ndarray, start: int, stop: int, low: int, high: int, by: int) -> None:
    """Add `by` to those of g[start:stop] that lie in range(low, high)."""
    for at in range(start, stop):
        inside = np.uint32(g[at] - low) < np.uint32(high - low)
        g[at] += np.uint32(by * inside)
