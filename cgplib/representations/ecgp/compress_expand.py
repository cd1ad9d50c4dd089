"""Compress and expand (section IV-C1). Neither changes what the genotype computes."""

import numpy as np

from cgplib.accelerators.link_filter import links_to_noted, note
from cgplib.engine import State, helper, inline, kernel
from cgplib.engine.instructions import move
from cgplib.engine.random import below
from cgplib.engine.searching import positions_of
from cgplib.representations.ecgp.genotype import (
    EMPTY,
    FUNCTIONS,
    TYPE_I,
    GraphView,
    fill,
    header_of,
    link,
    main_graph,
    module_graph,
    port_of,
    reader_of,
    renumber,
    source_of,
)
from cgplib.representations.ecgp.module_list import add_module, count_uses, fit_main_graph
from cgplib.representations.ecgp.module_operators import FEWEST_INPUTS, most_outputs


@kernel
def compress(ecgp: State, genotype: np.ndarray, start: int, stop: int) -> None:
    """Section IV-C1, figure 6. Nodes start to stop - 1 become a module and a type I node."""
    main, level, flat_size = main_graph(ecgp, genotype), 1, 0
    for function in main.functions[start:stop]:
        inner = header_of(ecgp, genotype, function)
        level, flat_size = max(level, 1 + inner.level), flat_size + inner.flat_size
    # Table I. With the paper's depth of 1, any node of type I or II in the section cancels it.
    if level > ecgp.depth or flat_size > ecgp.max_flat_size:
        return
    inputs, outputs = _links_in(ecgp, main, start, stop), _links_out(ecgp, main, start, stop)
    most = most_outputs(stop - start, level)
    within_bounds = FEWEST_INPUTS <= len(inputs) <= ecgp.arity * most and len(outputs) <= most
    if not within_bounds or genotype[FUNCTIONS] == ecgp.max_functions:
        return

    # Figure 6c: the section becomes a module.
    function = add_module(ecgp, genotype)
    main, module = main_graph(ecgp, genotype), module_graph(ecgp, genotype, function)
    header = module.header
    header.inputs, header.nodes, header.outputs = len(inputs), stop - start, len(outputs)
    header.level, header.flat_size = level, flat_size
    _copy_relabelled(ecgp, main, start, module, inputs, outputs)

    # Figures 6b and 6d: a type I node takes its place, and the later nodes read that.
    for at in _links_to(ecgp, main, start, stop):
        main.links[at] = link(main.header.inputs + start, _index(outputs, main.links[at]))
    _replace_nodes(main, start, stop, 1)
    fit_main_graph(ecgp, genotype)
    main.types[start], main.functions[start] = TYPE_I, function
    for k in range(len(inputs)):
        main_graph(ecgp, genotype).node_inputs[k, start] = inputs[k]
    count_uses(ecgp, genotype)


@kernel
def expand(ecgp: State, genotype: np.ndarray) -> None:
    """Section IV-C1. A random type I node gives way to its module's nodes. Type II is immune."""
    main = main_graph(ecgp, genotype)
    originals = positions_of(main.types, TYPE_I, ecgp.found)
    if len(originals) == 0:
        return
    start = originals[below(ecgp.rng, len(originals))]
    module, inputs = module_graph(ecgp, genotype, main.functions[start]), ecgp.links_in
    for k in range(module.header.inputs):
        inputs[k] = main.node_inputs[k, start]
    # The nodes always fit: compress took them out, so the first length is never passed.
    _replace_nodes(main, start, start + 1, module.header.nodes)
    relabel = link(main.header.inputs + start - module.header.inputs, 0)
    for at in _links_to(ecgp, main, start, start + 1):
        main.links[at] = module.outputs[port_of(main.links[at])] + relabel
    for node in range(module.header.nodes):
        main.types[start + node] = module.types[node]
        main.functions[start + node] = function = module.functions[node]
        for k in range(header_of(ecgp, genotype, function).inputs):
            gene = module.node_inputs[k, node]
            is_input = source_of(gene) < module.header.inputs
            gene = inputs[source_of(gene)] if is_input else gene + relabel
            main.node_inputs[k, start + node] = gene
    count_uses(ecgp, genotype)


@inline
def _links_in(ecgp: State, main: GraphView, start: int, stop: int) -> np.ndarray:
    """Section IV-C1: a module input for each link to what lies before, even a repeated one."""
    found, count = ecgp.links_in, 0
    for node in range(start, stop):
        for row in main.node_inputs:
            repeated = ecgp.shared_inputs and _index(found[:count], row[node]) < count
            if source_of(row[node]) < main.header.inputs + start and not repeated:
                found[count], count = row[node], count + 1
    return found[:count]


@inline
def _links_out(ecgp: State, main: GraphView, start: int, stop: int) -> np.ndarray:
    """Section IV-C1: module outputs for the links from what lies after.

    Links to one node share an output, or section IV-B's bound would fail. There is at least one.
    """
    found, count = ecgp.links_out, 0
    found[0] = link(main.header.inputs + stop - 1, 0)
    for at in _links_to(ecgp, main, start, stop):
        if reader_of(main, at) >= stop and _index(found[:count], main.links[at]) == count:
            found[count], count = main.links[at], count + 1
    return found[: max(count, 1)]


@inline
def _copy_relabelled(
    ecgp: State,
    main: GraphView,
    start: int,
    module: GraphView,
    inputs: np.ndarray,
    outputs: np.ndarray,
) -> None:
    """Fill a module with the nodes from `start` on, whose links in and out are given."""
    first, taken = main.header.inputs + start, 0
    relabel = link(len(inputs) - first, 0)
    for node in range(module.header.nodes):
        module.types[node] = main.types[start + node]
        module.functions[node] = main.functions[start + node]
        for k in range(min(main.header.rows, module.header.rows)):
            gene = main.node_inputs[k, start + node]
            if source_of(gene) < first:
                which = _index(inputs, gene) if ecgp.shared_inputs else taken
                module.node_inputs[k, node], taken = link(which, 0), taken + 1
            elif gene != EMPTY:
                module.node_inputs[k, node] = gene + relabel
    for k in range(len(outputs)):
        module.outputs[k] = outputs[k] + relabel


@inline
def _index(genes: np.ndarray, gene: int) -> int:
    """Where the gene is, or else the length."""
    for k in range(len(genes)):
        if genes[k] == gene:
            return k
    return len(genes)


@inline
def _links_to(ecgp: State, main: GraphView, start: int, stop: int) -> np.ndarray:
    """The places in `main.links` that read nodes start to stop - 1."""
    for node in range(start, stop):
        note(ecgp.filter, main.header.inputs + node)
    return links_to_noted(ecgp.filter, main.links, first_port=0)


@helper
def _replace_nodes(main: GraphView, start: int, stop: int, count: int) -> None:
    """Put so many empty nodes in place of these. The later ones move, and their links follow."""
    nodes, by = main.header.nodes, start + count - stop
    renumber(main.links, main.header.inputs + stop, by)
    _replace(main.types[:nodes], start, stop, count)
    _replace(main.functions[:nodes], start, stop, count)
    for row in main.node_inputs:
        _replace(row[:nodes], start, stop, count)
    main.header.nodes += by


@helper
def _replace(row: np.ndarray, start: int, stop: int, count: int) -> None:
    """row[start:stop] = [EMPTY] * count, where there is room after the row."""
    move(row[stop:], row[start + count :], len(row) - stop)
    fill(row[start : start + count], EMPTY)
    fill(row[len(row) + start + count - stop :], EMPTY)
