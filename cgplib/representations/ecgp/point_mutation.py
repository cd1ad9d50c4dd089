"""Point mutation of the genotype (section IV-C2) and of a module (section IV-D1)."""

import numpy as np

from cgplib.accelerators.link_filter import NO_SOURCES, links_that_may_read, with_source
from cgplib.engine import State, helper, inline, kernel
from cgplib.engine.instructions import pick
from cgplib.engine.random import below, scale, two_draws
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
    link,
    port_of,
    reader_of,
    source_of,
)
from cgplib.representations.mutations import redraws


@kernel
def genotype_point_mutation(ecgp: State, genotype: np.ndarray) -> None:
    """Section IV-C2. So many genes of the main graph are redrawn; the modules are immune."""
    node_genes = 0
    for function in function_list(ecgp, genotype):
        header = view(function, HEADER)
        node_genes += header.uses * (1 + header.inputs)
    count = redraws(ecgp.rate, ecgp.nodes * (1 + ecgp.arity) if ecgp.fixed_count else node_genes)
    _redraw_genes(ecgp, genotype, genotype[FUNCTIONS], count)


@kernel
def module_point_mutation(ecgp: State, genotype: np.ndarray, function: int) -> None:
    """Section IV-D1. One gene of the module is redrawn: a function, a node's input or an output."""
    _redraw_genes(ecgp, genotype, function, 1)


@inline
def _random_genes(ecgp: State, graph: GraphView, count: int) -> np.ndarray:
    """The places of so many genes, each as likely, with replacement."""
    chosen, found = ecgp.chosen, 0
    while found < count:
        for draw in two_draws(ecgp.rng):
            chosen[found] = place = scale(draw, len(graph.genes))
            found += graph.genes[place] != EMPTY
    return chosen[:count]


@helper
def _redraw_genes(ecgp: State, genotype: np.ndarray, number: int, count: int) -> None:
    graph, narrowed = any_graph(ecgp, genotype, number), NO_SOURCES
    for place in _random_genes(ecgp, graph, count):
        node, at = place, place - len(graph.functions)
        if at >= 0:
            if graph.links[at] != EMPTY:  # unless its node has just lost that input
                graph.links[at] = random_link(ecgp, genotype, graph, reader_of(graph, at))
        elif graph.types[node] != TYPE_I:  # table I: the function of a type I node is immune
            had = header_of(ecgp, genotype, graph.functions[node]).outputs
            _set_function(
                ecgp, genotype, graph, node, _random_function(ecgp, genotype, graph, node)
            )
            fewer = header_of(ecgp, genotype, graph.functions[node]).outputs < had
            narrowed = pick(fewer, with_source(narrowed, graph.header.inputs + node), narrowed)
    # A link to an output that its node no longer has is redrawn. The paper is silent on this.
    for at in links_that_may_read(ecgp.filter, graph.links, narrowed, 1):
        if port_of(graph.links[at]) >= _ports(ecgp, genotype, graph, source_of(graph.links[at])):
            graph.links[at] = random_link(ecgp, genotype, graph, reader_of(graph, at))


@inline
def _ports(ecgp: State, genotype: np.ndarray, graph: GraphView, source: int) -> int:
    """How many outputs a source has. An input has one, like the primitive 0."""
    node = source - graph.header.inputs
    return header_of(ecgp, genotype, pick(node < 0, 0, graph.functions[max(node, 0)])).outputs


@inline
def random_link(ecgp: State, genotype: np.ndarray, graph: GraphView, node: int) -> int:
    """Section IV-C2: any input or earlier node, and at the same time any of its outputs."""
    # Section IV-D1: a module's output never reads its input, which would bypass the module.
    is_module_output = graph.header.level > 0 and node == graph.header.nodes
    first = graph.header.inputs if is_module_output else 0
    which_source, which_port = two_draws(ecgp.rng)
    source = first + scale(which_source, graph.header.inputs + node - first)
    return link(source, scale(which_port, _ports(ecgp, genotype, graph, source)))


@inline
def _set_function(
    ecgp: State, genotype: np.ndarray, graph: GraphView, node: int, function: int
) -> None:
    """Section IV-C2: the node keeps as many of its inputs as it needs, and draws any more."""
    old, new = header_of(ecgp, genotype, graph.functions[node]), header_of(ecgp, genotype, function)
    had, needs = old.inputs, new.inputs
    if graph.header.level == 0:
        old.uses -= 1
        new.uses += 1
    graph.functions[node] = function
    graph.types[node] = PRIMITIVE if function < ecgp.primitives else TYPE_II
    for row in graph.node_inputs[needs:had]:
        row[node] = EMPTY
    for row in graph.node_inputs[had:needs]:
        row[node] = random_link(ecgp, genotype, graph, node)


@inline
def _random_function(ecgp: State, genotype: np.ndarray, graph: GraphView, node: int) -> int:
    """In the genotype, any primitive or module (IV-C2). In a module, only a primitive (IV-D1)."""
    rng, modules = ecgp.rng, genotype[FUNCTIONS] - ecgp.primitives
    if graph.header.level == 0 and ecgp.even_odds:
        to_module = modules and below(rng, 2)
        return ecgp.primitives + below(rng, modules) if to_module else below(rng, ecgp.primitives)
    if graph.header.level <= 1:
        return below(rng, ecgp.primitives + modules * (graph.header.level == 0))
    # Beyond the paper: a nested module holds lower levels, and never outgrows its flat size.
    room = graph.header.flat_size + header_of(ecgp, genotype, graph.functions[node]).flat_size
    for function in graph.functions[: graph.header.nodes]:
        room -= header_of(ecgp, genotype, function).flat_size
    while True:
        function = below(rng, genotype[FUNCTIONS])
        new = header_of(ecgp, genotype, function)
        if new.level < graph.header.level and new.flat_size <= room:
            return function
