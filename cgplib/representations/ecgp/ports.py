"""The four operators that add and remove a module's inputs and outputs (section IV-D)."""

import numpy as np

from cgplib.engine import State, helper, signed
from cgplib.engine.random import below
from cgplib.representations.ecgp.changes import outdate
from cgplib.representations.ecgp.layout import (
    EMPTY,
    GAP,
    HEADER,
    INPUTS,
    NODES,
    OUTPUTS,
    fit_main,
    function_count,
    genes_between,
    head,
    head_at,
    holders,
    link,
    link_at,
    module_at,
    most_inputs,
    most_outputs,
    node_link,
    renumber,
)
from cgplib.representations.ecgp.links import blank_links, draw_blanks, random_link


@helper
def _callers(ecgp: State, g: np.ndarray, graph: int, function: int) -> np.ndarray:
    """The positions of the graph's heads that stand for this module."""
    heads, low = head_at(g, graph, 0), head(function, False)
    return genes_between(ecgp, g, heads, heads + g[graph + NODES], low, head(function + 1, False))


@helper
def _close_gap(g: np.ndarray, graph: int, gone: int, beyond: int, step: int) -> None:
    """Links equal to `gone` are to be redrawn, and those up to `beyond` go down a step."""
    blank_links(g, graph, gone, gone + 1)
    renumber(g, graph, gone + step, beyond, -step)


@helper
def add_input(ecgp: State, g: np.ndarray, function: int) -> None:
    module = module_at(ecgp, function)
    if g[module + INPUTS] < most_inputs(ecgp, g, module):
        g[module + INPUTS] += 1
        fit_main(ecgp, g)


@helper
def remove_input(ecgp: State, g: np.ndarray, function: int) -> None:
    module = module_at(ecgp, function)
    inputs = signed(g[module + INPUTS])
    if inputs <= 2:
        return
    gone = below(ecgp.rng, inputs)
    g[module + INPUTS] -= 1
    _close_gap(g, module, link(ecgp, gone, 0), link(ecgp, inputs, 0), link(ecgp, 1, 0))
    draw_blanks(ecgp, g, module)
    for at in range(head_at(g, module, 0), link_at(g, module, 0, 0)):
        outdate(ecgp, g, ecgp.readers[at])
    for graph in holders(ecgp, g):
        for caller in _callers(ecgp, g, graph, function):
            node = caller - head_at(g, graph, 0)
            for k in range(gone, inputs - 1):
                g[link_at(g, graph, node, k)] = g[link_at(g, graph, node, k + 1)]
            g[link_at(g, graph, node, inputs - 1)] = EMPTY


@helper
def add_output(ecgp: State, g: np.ndarray, function: int) -> None:
    module = module_at(ecgp, function)
    if g[module + OUTPUTS] < most_outputs(g, module):
        at = module + HEADER + g[module + OUTPUTS]
        g[at] = random_link(ecgp, g, module, signed(g[module + NODES]), at)
        g[module + OUTPUTS] += 1


@helper
def remove_output(ecgp: State, g: np.ndarray, function: int) -> None:
    """The port leaves a gap, since only a winner is worth renumbering the links to the others."""
    module = module_at(ecgp, function)
    if g[module + OUTPUTS] > 1:
        gone = g[module + GAP] = below(ecgp.rng, g[module + OUTPUTS])
        g[module + HEADER + gone], g[module + OUTPUTS] = EMPTY, g[module + OUTPUTS] - 1
        outdate(ecgp, g, ecgp.readers[module + HEADER + gone])


@helper
def close_output_gaps(ecgp: State, g: np.ndarray) -> None:
    for function in range(ecgp.primitives, function_count(ecgp, g)):
        module = module_at(ecgp, function)
        gone, last = signed(g[module + GAP]), signed(g[module + OUTPUTS])
        if gone == ecgp.most_outputs:
            continue
        for at in range(module + HEADER + gone, module + HEADER + last):
            g[at] = g[at + 1]
            outdate(ecgp, g, ecgp.readers[at + 1])
        g[module + HEADER + last], g[module + GAP] = EMPTY, ecgp.most_outputs
        for graph in holders(ecgp, g):
            for caller in _callers(ecgp, g, graph, function):
                low = node_link(ecgp, caller - head_at(g, graph, 0), 0)
                _close_gap(g, graph, low + gone, low + last + 1, 1)
