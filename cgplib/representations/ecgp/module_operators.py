"""The four operators that add and remove a module's inputs and outputs (sections IV-D2, IV-D3).

Each does nothing where it would break the bounds of section IV-B: a module of n nodes has from
2 to 2n inputs, and from 1 to n outputs. No operator changes n.
"""

import numpy as np

from cgplib.accelerators.link_filter import links_to_noted, note
from cgplib.engine import State, inline, kernel
from cgplib.engine.random import below
from cgplib.engine.searching import positions_of
from cgplib.representations.ecgp.genotype import (
    EMPTY,
    GraphView,
    any_graph,
    holders,
    link,
    module_graph,
    port_of,
    reader_of,
    renumber,
    source_of,
)
from cgplib.representations.ecgp.module_list import fit_main_graph
from cgplib.representations.ecgp.point_mutation import random_link

FEWEST_INPUTS, FEWEST_OUTPUTS = 2, 1


@inline
def most_outputs(nodes: int, level: int) -> int:
    """One for each node and level of nesting. A module may have `arity` times as many inputs."""
    return nodes * level


@inline
def _callers(ecgp: State, graph: GraphView, function: int) -> np.ndarray:
    """The nodes, of type I and II, that stand for a module."""
    return positions_of(graph.functions, function, ecgp.found)


@kernel
def add_input(ecgp: State, genotype: np.ndarray, function: int) -> None:
    """Section IV-D2, figure 7b. Each node that calls the module gets one more, random, link."""
    module = module_graph(ecgp, genotype, function)
    new = module.header.inputs
    if new == ecgp.arity * most_outputs(module.header.nodes, module.header.level):
        return
    module.header.inputs += 1
    renumber(module.links, new, 1)
    fit_main_graph(ecgp, genotype)
    for number in holders(ecgp, genotype):
        graph = any_graph(ecgp, genotype, number)
        for node in _callers(ecgp, graph, function):
            graph.node_inputs[new, node] = random_link(ecgp, genotype, graph, node)


@kernel
def add_output(ecgp: State, genotype: np.ndarray, function: int) -> None:
    """Section IV-D2, figure 7c. The module gets one more gene, a link to a random node."""
    module = module_graph(ecgp, genotype, function)
    if module.header.outputs < most_outputs(module.header.nodes, module.header.level):
        new = random_link(ecgp, genotype, module, module.header.nodes)
        module.outputs[module.header.outputs] = new
        module.header.outputs += 1


@kernel
def remove_input(ecgp: State, genotype: np.ndarray, function: int) -> None:
    """Section IV-D3. Each node that stands for the module loses the gene of a random input."""
    module = module_graph(ecgp, genotype, function)
    if module.header.inputs == FEWEST_INPUTS:
        return
    gone, left = below(ecgp.rng, module.header.inputs), module.header.inputs - 1
    orphans = positions_of(module.links, link(gone, 0), ecgp.found)
    module.header.inputs = left
    renumber(module.links, gone + 1, -1)
    for at in orphans:  # what read that input is redrawn; the paper is silent on this
        module.links[at] = random_link(ecgp, genotype, module, reader_of(module, at))
    for number in holders(ecgp, genotype):
        graph = any_graph(ecgp, genotype, number)
        for node in _callers(ecgp, graph, function):
            for k in range(gone, left):
                graph.node_inputs[k, node] = graph.node_inputs[k + 1, node]
            graph.node_inputs[left, node] = EMPTY
    fit_main_graph(ecgp, genotype)


@kernel
def remove_output(ecgp: State, genotype: np.ndarray, function: int) -> None:
    """Section IV-D3. The module loses the gene of a random output."""
    module = module_graph(ecgp, genotype, function)
    if module.header.outputs == FEWEST_OUTPUTS:
        return
    gone, left = below(ecgp.rng, module.header.outputs), module.header.outputs - 1
    for k in range(gone, left):
        module.outputs[k] = module.outputs[k + 1]
    module.outputs[left], module.header.outputs = EMPTY, left
    for number in holders(ecgp, genotype):
        graph = any_graph(ecgp, genotype, number)
        for node in _callers(ecgp, graph, function):
            note(ecgp.filter, graph.header.inputs + node)
        for at in links_to_noted(ecgp.filter, graph.links, first_port=gone):
            source, port = source_of(graph.links[at]), port_of(graph.links[at])
            if port == gone:  # what read that output is redrawn; the paper is silent on this
                graph.links[at] = random_link(ecgp, genotype, graph, reader_of(graph, at))
            else:
                graph.links[at] = link(source, port - 1)
