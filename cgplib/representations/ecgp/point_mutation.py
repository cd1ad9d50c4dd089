"""Point mutation of the genotype (section IV-C2) and of a module (section IV-D1)."""

import numpy as np

from cgplib.accelerators.link_filter import links_to_noted, note
from cgplib.engine import State, helper, inline, kernel
from cgplib.engine.instructions import pick
from cgplib.engine.random import below, places_without, scale, two_draws
from cgplib.engine.spans import view
from cgplib.representations.ecgp.genotype import (
    EMPTY,
    FUNCTIONS,
    HEADER,
    PRIMITIVE,
    TYPE_I,
    TYPE_II,
    GraphView,
    any_graph,
    function_list,
    header_of,
    is_main,
    link,
    port_of,
    reader_of,
    source_of,
)
from cgplib.representations.mutations import redraws


@kernel
def genotype_point_mutation(ecgp: State, genotype: np.ndarray) -> None:
    """Section IV-C2. Table II's 3% of the nodes' genes, 9 of 300 at first. Modules are immune."""
    genes = ecgp.nodes * (1 + ecgp.arity) if ecgp.fixed_count else _node_genes(ecgp, genotype)
    redraw_genes(ecgp, genotype, genotype[FUNCTIONS], redraws(ecgp.rate, genes))


@kernel
def module_point_mutation(ecgp: State, genotype: np.ndarray, function: int) -> None:
    """Section IV-D1. One gene of the module is redrawn: a function, a node's input or an output."""
    redraw_genes(ecgp, genotype, function, 1)


@helper
def redraw_genes(ecgp: State, genotype: np.ndarray, number: int, count: int) -> None:
    """Give so many random genes, of the graph with this number, a random valid value."""
    graph = any_graph(ecgp, genotype, number)
    nodes, links = _random_genes(ecgp, graph, count)
    for node in nodes:
        if graph.types[node] != TYPE_I:  # table I: the function of a type I node is immune
            set_function(ecgp, genotype, graph, node, random_function(ecgp, genotype, graph, node))
    for at in links:
        if graph.links[at] != EMPTY:  # unless its node has just lost that input
            graph.links[at] = random_link(ecgp, genotype, graph, reader_of(graph, at))
    # A link to an output that its node no longer has is redrawn. The paper is silent on this.
    for at in links_to_noted(ecgp.filter, graph.links, first_port=1):
        if port_of(graph.links[at]) >= _ports(ecgp, genotype, graph, source_of(graph.links[at])):
            graph.links[at] = random_link(ecgp, genotype, graph, reader_of(graph, at))


@inline
def random_link(ecgp: State, genotype: np.ndarray, graph: GraphView, node: int) -> int:
    """Section IV-C2: any input or earlier node, and at the same time any of its outputs."""
    # Section IV-D1: a module's output never reads its input, which would bypass the module.
    is_module_output = not is_main(graph) and node == graph.header.nodes
    first = graph.header.inputs if is_module_output else 0
    which_source, which_port = two_draws(ecgp.rng)
    source = first + scale(which_source, graph.header.inputs + node - first)
    return link(source, scale(which_port, _ports(ecgp, genotype, graph, source)))


@inline
def random_function(ecgp: State, genotype: np.ndarray, graph: GraphView, node: int) -> int:
    if graph.header.level > 1 or (ecgp.even_odds and is_main(graph)):
        return _unusual_function(ecgp, genotype, graph, node)
    if is_main(graph):
        return below(ecgp.rng, genotype[FUNCTIONS])  # section IV-C2: any primitive or module
    return below(ecgp.rng, ecgp.primitives)  # section IV-D1: no type II node in a module


@inline
def set_function(
    ecgp: State, genotype: np.ndarray, graph: GraphView, node: int, function: int
) -> None:
    """Section IV-C2: the node keeps as many of its inputs as it needs, and draws any more."""
    old, new = header_of(ecgp, genotype, graph.functions[node]), header_of(ecgp, genotype, function)
    graph.functions[node] = function
    graph.types[node] = PRIMITIVE if function < ecgp.primitives else TYPE_II
    for row in graph.node_inputs[new.inputs : old.inputs]:
        row[node] = EMPTY
    for row in graph.node_inputs[old.inputs : new.inputs]:
        row[node] = random_link(ecgp, genotype, graph, node)
    if new.outputs < old.outputs:
        note(ecgp.filter, graph.header.inputs + node)
    if is_main(graph):
        old.uses -= 1
        new.uses += 1


@inline
def _node_genes(ecgp: State, genotype: np.ndarray) -> int:
    """Each node of the main graph has a gene for its function, and one for each input."""
    genes = 0
    for function in function_list(ecgp, genotype):
        header = view(function, HEADER)
        genes += header.uses * (1 + header.inputs)
    return genes


@inline
def _random_genes(ecgp: State, graph: GraphView, count: int) -> tuple[np.ndarray, np.ndarray]:
    """So many genes, each as likely, with replacement: nodes' functions, and places of links."""
    nodes, links = 0, 0  # the links overwrite only places that have been read
    for place in places_without(ecgp.rng, graph.genes, EMPTY, count, ecgp.found):
        ecgp.chosen[nodes], ecgp.found[links] = place, place - len(graph.functions)
        nodes += place < len(graph.functions)
        links += place >= len(graph.functions)
    return ecgp.chosen[:nodes], ecgp.found[:links]


@inline
def _ports(ecgp: State, genotype: np.ndarray, graph: GraphView, source: int) -> int:
    """How many outputs a source has. An input has one, like the primitive 0."""
    node = source - graph.header.inputs
    return header_of(ecgp, genotype, pick(node < 0, 0, graph.functions[max(node, 0)])).outputs


@helper
def _unusual_function(ecgp: State, genotype: np.ndarray, graph: GraphView, node: int) -> int:
    """Not in the paper: the reading "even_odds", and modules within modules."""
    rng, modules = ecgp.rng, genotype[FUNCTIONS] - ecgp.primitives
    if is_main(graph):
        to_module = modules and below(rng, 2)
        return ecgp.primitives + below(rng, modules) if to_module else below(rng, ecgp.primitives)
    # A nested module holds only lower levels, and never outgrows its first flat size.
    room = graph.header.flat_size + header_of(ecgp, genotype, graph.functions[node]).flat_size
    for function in graph.functions[: graph.header.nodes]:
        room -= header_of(ecgp, genotype, function).flat_size
    while True:
        function = below(rng, genotype[FUNCTIONS])
        new = header_of(ecgp, genotype, function)
        if new.level < graph.header.level and new.flat_size <= room:
            return function
