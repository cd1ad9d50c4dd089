"""The genotype and its module list as kernels hold them (sections IV-A and IV-B).

Both lie in one array:

    [length, number of functions, function 0, function 1, ..., main graph]

The paper has one list for the population, and gives a mutated module a new identifier (figure 7).
Here each offspring has a copy of its parent's list, and changes a module in place. A module's
identifier is its place in the list. shared_list.py has a reading that is nearer to the paper.

The module list extends the list of primitives, each of which is held as a module of one node.
The main graph has a module's form too, and the number after the last function.

A link is the paper's pair of integers in one: a source, and which of its outputs (its port).
Sources count the graph's inputs and then its nodes. Places that no gene needs are EMPTY.
"""

from typing import Any, NamedTuple

import numpy as np

from cgplib.engine import State, helper, inline
from cgplib.engine.instructions import remainder
from cgplib.engine.spans import view

LENGTH, FUNCTIONS, FIRST_GRAPH = range(3)  # places in the array
PRIMITIVE, TYPE_I, TYPE_II = range(3)  # node types: type 0, an original section, a reuse
PORT_BITS, MAX_PORTS, EMPTY = 8, 255, 2**32 - 1
# The first three are the paper's header. `level` is 1 for a module, more for one that may hold
# modules, and otherwise 0. `flat_size` bounds nesting, `rows` is the length of `node_inputs`, and
# `uses` counts the nodes of the main graph that stand for this function.
_FIELDS = ("inputs", "nodes", "outputs", "level", "flat_size", "rows", "uses")
HEADER, HEADER_LENGTH = np.dtype([(name, np.int32) for name in _FIELDS]), len(_FIELDS)
MODULE_SHAPE = ("max_module_size", "most_outputs", "module_length")  # the settings that fix it


class GraphView(NamedTuple):
    """Names for the parts of the array that hold the main graph or a module."""

    header: Any
    types: np.ndarray  # of each node
    functions: np.ndarray  # of each node
    outputs: np.ndarray  # a link for each output of the graph
    node_inputs: np.ndarray  # [k, node]: a link for each input k of each node
    links: np.ndarray  # `outputs` and `node_inputs` together
    genes: np.ndarray  # `functions` and `links` together


def graph_length(nodes: int, outputs: int, rows: int) -> int:
    return HEADER_LENGTH + 2 * nodes + outputs + rows * nodes


@inline
def link(source: int, port: int) -> int:
    return (source << PORT_BITS) + port


@inline
def source_of(link: int) -> int:
    return link >> PORT_BITS


@inline
def port_of(link: int) -> int:
    return link & MAX_PORTS


@inline
def place_of(ecgp: State, number: int) -> int:
    return FIRST_GRAPH + number * ecgp.module_length


@inline
def function_list(ecgp: State, genotype: np.ndarray) -> np.ndarray:
    """A row for each primitive and module, which starts with its header."""
    return view(genotype[FIRST_GRAPH:], np.uint32, genotype[FUNCTIONS], ecgp.module_length)


@inline
def header_of(ecgp: State, genotype: np.ndarray, number: int) -> Any:
    return view(genotype[place_of(ecgp, number) :], HEADER)


@inline
def _graph(ecgp: State, genotype: np.ndarray, number: int, nodes: int, outputs: int) -> GraphView:
    """For a graph with room for so many nodes and outputs."""
    header, body = (
        header_of(ecgp, genotype, number),
        genotype[place_of(ecgp, number) + HEADER_LENGTH :],
    )
    genes = body[nodes : 2 * nodes + outputs + header.rows * nodes]
    links = genes[nodes:]
    node_inputs = view(links[outputs:], np.uint32, header.rows, nodes)
    return GraphView(
        header, body[:nodes], genes[:nodes], links[:outputs], node_inputs, links, genes
    )


@inline
def main_graph(ecgp: State, genotype: np.ndarray) -> GraphView:
    return _graph(ecgp, genotype, genotype[FUNCTIONS], ecgp.nodes, ecgp.outputs)


@inline
def module_graph(ecgp: State, genotype: np.ndarray, function: int) -> GraphView:
    return _graph(ecgp, genotype, function, ecgp.max_module_size, ecgp.most_outputs)


@inline
def any_graph(ecgp: State, genotype: np.ndarray, number: int) -> GraphView:
    is_main = number == genotype[FUNCTIONS]
    nodes = ecgp.nodes if is_main else ecgp.max_module_size
    return _graph(ecgp, genotype, number, nodes, ecgp.outputs if is_main else ecgp.most_outputs)


@inline
def holders(ecgp: State, genotype: np.ndarray) -> range:
    """The numbers of the graphs that may hold modules: in the paper, the main graph alone."""
    main = genotype[FUNCTIONS]
    return range(ecgp.primitives if ecgp.depth > 1 else main, main + 1)


@inline
def is_main(graph: GraphView) -> bool:
    return graph.header.level == 0


@inline
def reader_of(graph: GraphView, at: int) -> int:
    """The node whose input is `graph.links[at]`. An output gets the number after the last node."""
    place = at - len(graph.outputs)
    return graph.header.nodes if place < 0 else remainder(place, len(graph.functions))


@inline
def fill(genes: np.ndarray, value: int) -> None:
    for at in range(len(genes)):
        genes[at] = value


@helper
def renumber(links: np.ndarray, first: int, by: int) -> None:
    """Add `by` to each source from `first` on."""
    low, step = np.uint32(link(first, 0)), np.uint32(link(by, 0))
    for at in range(len(links)):
        gene = np.uint32(links[at])
        links[at] = gene + step * ((gene >= low) & (gene != EMPTY))
