"""Modules join and leave the list (section IV-B). The main graph moves along, to stay last."""

import numpy as np

from cgplib.engine import State, helper, inline, kernel
from cgplib.engine.instructions import move
from cgplib.representations.ecgp.genotype import (
    EMPTY,
    FUNCTIONS,
    LENGTH,
    any_graph,
    fill,
    header_of,
    holders,
    place_of,
)


@inline
def _set_count(ecgp: State, genotype: np.ndarray, functions: int) -> None:
    old, new = place_of(ecgp, genotype[FUNCTIONS]), place_of(ecgp, functions)
    move(genotype[old:], genotype[new:], genotype[LENGTH] - old)
    genotype[FUNCTIONS], genotype[LENGTH] = functions, genotype[LENGTH] + new - old


@inline
def add_module(ecgp: State, genotype: np.ndarray) -> int:
    """Returns the function number of a new, empty module."""
    function = genotype[FUNCTIONS]
    _set_count(ecgp, genotype, function + 1)
    fill(genotype[place_of(ecgp, function) : place_of(ecgp, function + 1)], EMPTY)
    header_of(ecgp, genotype, function).rows = ecgp.module_rows
    return function


@helper
def fit_main_graph(ecgp: State, genotype: np.ndarray) -> None:
    """Give each node of the main graph room for the inputs of the widest function."""
    header, rows, end = header_of(ecgp, genotype, genotype[FUNCTIONS]), 0, genotype[LENGTH]
    for function in range(genotype[FUNCTIONS]):
        rows = max(rows, header_of(ecgp, genotype, function).inputs)
    genotype[LENGTH], header.rows = end + (rows - header.rows) * ecgp.nodes, rows
    fill(genotype[end : genotype[LENGTH]], EMPTY)


@kernel
def drop_unused_modules(ecgp: State, genotype: np.ndarray) -> None:
    """Section IV-B: the list that a winner passes on has only the modules present in it."""
    used = ecgp.used
    while True:
        fill(used[: genotype[FUNCTIONS]], 0)
        for number in holders(ecgp, genotype):
            graph = any_graph(ecgp, genotype, number)
            for function in graph.functions[: graph.header.nodes]:
                used[function] = 1
        before = genotype[FUNCTIONS]
        for function in range(before - 1, ecgp.primitives - 1, -1):
            if not used[function]:
                _drop(ecgp, genotype, function)
        if genotype[FUNCTIONS] == before or ecgp.depth == 1:
            return  # otherwise, the modules inside a dropped one may now be unused


@inline
def _drop(ecgp: State, genotype: np.ndarray, function: int) -> None:
    """The last module takes this one's place and number."""
    last = genotype[FUNCTIONS] - 1
    move(genotype[place_of(ecgp, last) :], genotype[place_of(ecgp, function) :], ecgp.module_length)
    _set_count(ecgp, genotype, last)
    for number in holders(ecgp, genotype):
        functions = any_graph(ecgp, genotype, number).functions
        for node in range(len(functions)):
            functions[node] = function if functions[node] == last else functions[node]
    fit_main_graph(ecgp, genotype)
