"""The four operators that add and remove a module's inputs and outputs (section IV-D)."""

import numpy as np

from cgplib.engine import State, helper, signed
from cgplib.engine.instructions import pick
from cgplib.engine.random import below
from cgplib.representations.ecgp.changes import outdate
from cgplib.representations.ecgp.layout import (
    BLANK,
    EMPTY,
    GAP,
    HEADER,
    INPUTS,
    NODES,
    OUTPUTS,
    fit_main,
    function_count,
    function_in,
    genes_between,
    head,
    head_at,
    holders,
    link,
    link_at,
    links_to,
    module_at,
    most_inputs,
    most_outputs,
    port_in,
    renumber,
    source_in,
)
from cgplib.representations.ecgp.links import draw_blanks, random_link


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
    lost, step = link(ecgp, gone, 0), link(ecgp, 1, 0)
    renumber(g, module, lost, lost + 1, BLANK - lost)
    renumber(g, module, lost + step, link(ecgp, inputs, 0), -step)
    draw_blanks(ecgp, g, module)
    for at in range(head_at(g, module, 0), link_at(g, module, 0, 0)):
        outdate(ecgp, g, ecgp.readers[at])
    for graph in holders(ecgp, g):
        heads, low, high = head_at(g, graph, 0), head(function, False), head(function + 1, False)
        for caller in genes_between(ecgp, g, heads, heads + g[graph + NODES], low, high):
            node = caller - heads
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
            heads = head_at(g, graph, 0) - ecgp.first_node
            for at in links_to(ecgp, g, graph, 0, signed(g[graph + NODES])):
                to_module = function_in(g[heads + source_in(ecgp, g[at])]) == function
                port = pick(to_module, port_in(ecgp, g[at]), -1)
                g[at] = pick(port == gone, BLANK, g[at] - (port > gone))
