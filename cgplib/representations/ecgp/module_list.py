"""Modules join and leave the list (section IV-B). The main graph moves along, to stay last."""

import numpy as np

from cgplib.engine import State, helper, inline, kernel
from cgplib.engine.instructions import move
from cgplib.engine.spans import view
from cgplib.representations.ecgp.genotype import (
    EMPTY,
    FUNCTIONS,
    HEADER,
    LENGTH,
    any_graph,
    fill,
    function_list,
    header_of,
    holders,
    main_graph,
    module_graph,
    place_of,
)


@inline
def _set_count(ecgp: State, genotype: np.ndarray, functions: int) -> None:
    old, new = place_of(ecgp, genotype[FUNCTIONS]), place_of(ecgp, functions)
    move(genotype[old:], genotype[new:], genotype[LENGTH] - old)
    genotype[FUNCTIONS], genotype[LENGTH] = functions, genotype[LENGTH] + new - old


@inline
def add_modules(ecgp: State, genotype: np.ndarray, modules: np.ndarray) -> None:
    """Append copies of modules, which no node calls yet."""
    first = genotype[FUNCTIONS]
    _set_count(ecgp, genotype, first + len(modules))
    move(modules, genotype[place_of(ecgp, first) :], len(modules) * ecgp.module_length)
    for function in function_list(ecgp, genotype)[first:]:
        view(function, HEADER).uses = 0
    fit_main_graph(ecgp, genotype)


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
    for function in function_list(ecgp, genotype):
        rows = max(rows, view(function, HEADER).inputs)
    genotype[LENGTH], header.rows = end + (rows - header.rows) * ecgp.nodes, rows
    fill(genotype[end : genotype[LENGTH]], EMPTY)


@helper
def count_uses(ecgp: State, genotype: np.ndarray) -> None:
    main = main_graph(ecgp, genotype)
    for function in function_list(ecgp, genotype):
        view(function, HEADER).uses = 0
    for function in main.functions[: main.header.nodes]:
        header_of(ecgp, genotype, function).uses += 1


@kernel
def drop_unused_modules(ecgp: State, genotype: np.ndarray) -> None:
    """Section IV-B: the list that a winner passes on has only the modules present in it."""
    for level in range(ecgp.depth, 0, -1):  # dropping a module may leave those inside it unused
        for function in range(genotype[FUNCTIONS] - 1, ecgp.primitives - 1, -1):
            header = header_of(ecgp, genotype, function)
            if (
                header.uses == 0
                and header.level == level
                and not _is_nested(ecgp, genotype, function)
            ):
                _drop(ecgp, genotype, function)


@inline
def drop_last_unused(ecgp: State, genotype: np.ndarray) -> None:
    """Drop the unused modules at the end of a list without nesting, in one move."""
    count = genotype[FUNCTIONS]
    while count > ecgp.primitives and header_of(ecgp, genotype, count - 1).uses == 0:
        count -= 1
    if count < genotype[FUNCTIONS]:
        _set_count(ecgp, genotype, count)
        fit_main_graph(ecgp, genotype)


@inline
def _is_nested(ecgp: State, genotype: np.ndarray, function: int) -> bool:
    """Whether another module holds this one. `uses` already speaks for the main graph."""
    for number in range(holders(ecgp, genotype).start, genotype[FUNCTIONS]):
        graph = module_graph(ecgp, genotype, number)
        for inner in graph.functions[: graph.header.nodes]:
            if inner == function:
                return True
    return False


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
