"""The four operators that add and remove a module's inputs and outputs (section IV-D)."""

import numpy as np

from cgplib.engine import State, helper, signed
from cgplib.engine.random import below
from cgplib.representations.ecgp.acquisition import holder, holders
from cgplib.representations.ecgp.layout import (
    EMPTY,
    HEAD,
    INPUTS,
    NODES,
    OUTPUTS,
    PORTS,
    end_of,
    function_in,
    link,
    links_between,
    module_at,
    most_inputs,
    most_outputs,
    move,
    node_at,
    node_link,
    outputs_at,
)
from cgplib.representations.ecgp.point import node_of, redraw_link

_DANGLING = HEAD - 1  # marks a link until all the others have been renumbered


@helper
def _callers(ecgp: State, g: np.ndarray, graph: int, function: int) -> np.ndarray:
    """The positions of the graph's nodes that stand for this module."""
    found = 0
    for node in range(signed(g[graph + NODES])):
        ecgp.chosen[found] = node_at(ecgp, graph, node)
        found += function_in(g[ecgp.chosen[found]]) == function
    return ecgp.chosen[:found]


@helper
def add_input(ecgp: State, g: np.ndarray, function: int) -> None:
    module = module_at(ecgp, function)
    if g[module + INPUTS] < most_inputs(ecgp, g, module):
        g[module + INPUTS] += 1
        for k in range(holders(ecgp, g)):
            for at in _callers(ecgp, g, holder(ecgp, k), function):
                redraw_link(ecgp, g, holder(ecgp, k), signed(at) + g[module + INPUTS])


@helper
def remove_input(ecgp: State, g: np.ndarray, function: int) -> None:
    module = module_at(ecgp, function)
    inputs = signed(g[module + INPUTS])
    if inputs <= 2:
        return
    gone = below(ecgp.rng, inputs)
    g[module + INPUTS] -= 1
    for at in range(node_at(ecgp, module, 0), outputs_at(ecgp, g, module)):
        if g[at] == link(gone, 0):
            redraw_link(ecgp, g, module, at)
        elif link(gone, 0) < g[at] < node_link(ecgp, 0, 0):
            g[at] -= link(1, 0)
    for k in range(holders(ecgp, g)):
        for at in _callers(ecgp, g, holder(ecgp, k), function):
            for port in range(gone + 1, inputs):
                g[at + port] = g[at + port + 1]
            g[at + inputs] = EMPTY


@helper
def add_output(ecgp: State, g: np.ndarray, function: int) -> None:
    module = module_at(ecgp, function)
    if g[module + OUTPUTS] < most_outputs(g, module):
        redraw_link(ecgp, g, module, end_of(ecgp, g, module))
        g[module + OUTPUTS] += 1


@helper
def remove_output(ecgp: State, g: np.ndarray, function: int) -> None:
    module = module_at(ecgp, function)
    if g[module + OUTPUTS] <= 1:
        return
    gone = below(ecgp.rng, g[module + OUTPUTS])
    move(g, outputs_at(ecgp, g, module) + gone + 1, end_of(ecgp, g, module), -1)
    g[module + OUTPUTS] -= 1
    for k in range(holders(ecgp, g)):
        graph = holder(ecgp, k)
        start, end = node_at(ecgp, graph, 0), end_of(ecgp, g, graph)
        for caller in _callers(ecgp, g, graph, function):
            low = node_link(ecgp, node_of(ecgp, g, graph, signed(caller)), gone)
            for at in links_between(ecgp, g, signed(caller), end, low, low + PORTS - gone):
                g[at] = _DANGLING if g[at] == low else g[at] - 1
        for at in links_between(ecgp, g, start, end, _DANGLING, _DANGLING + 1):
            redraw_link(ecgp, g, graph, at)
