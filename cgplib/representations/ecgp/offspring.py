"""A first genotype, and the order in which the operators make an offspring."""

import numpy as np

from cgplib.engine import State, helper, kernel
from cgplib.engine.random import below, two_draws
from cgplib.representations.ecgp.acquisition import (
    compress,
    compress_span,
    drop_unused_modules,
    expand,
)
from cgplib.representations.ecgp.layout import (
    EMPTY,
    INPUTS,
    MAIN,
    MODULES,
    NODES,
    OUTPUTS,
    count_between,
    fill,
    function_count,
    head,
    link,
    module_at,
    node_at,
    node_link,
    outputs_at,
    set_module_count,
)
from cgplib.representations.ecgp.point import random_link, redraw_genes
from cgplib.representations.ecgp.ports import add_input, add_output, remove_input, remove_output
from cgplib.representations.mutations import redraws

OPERATORS = (
    "point_mutation",
    "compress",
    "expand",
    "module_mutation",
    "add_input",
    "remove_input",
    "add_output",
    "remove_output",
)
POINT_MUTATION, COMPRESS, EXPAND, MODULE_MUTATION, ADD_INPUT, REMOVE_INPUT, ADD_OUTPUT = range(7)
ALL = len(OPERATORS)  # in place of one operator: each, with its probability


def odds(probabilities: list[float]) -> dict[str, np.ndarray]:
    """Limits for 32-bit draws: for each operator, and for each subset of the module operators."""
    subsets = np.ones(1)
    for probability in probabilities[MODULE_MUTATION:]:
        subsets = np.append(subsets * (1 - probability), subsets * probability)
    limits = {
        "odds": np.array(probabilities),
        "subset_odds": subsets.cumsum() / subsets.cumsum()[-1],
    }
    return {name: (limit * 2**32).astype(np.int64) for name, limit in limits.items()}


@kernel
def create(ecgp: State, g: np.ndarray) -> None:
    set_module_count(ecgp, g, 0)
    fill(g, MAIN, ecgp.first_module, EMPTY)
    g[MAIN + INPUTS], g[MAIN + NODES], g[MAIN + OUTPUTS] = ecgp.inputs, ecgp.nodes, len(ecgp.ending)
    for node in range(ecgp.nodes):
        at = node_at(ecgp, MAIN, node)
        g[at] = head(below(ecgp.rng, ecgp.primitives), False)
        for k in range(ecgp.arity):
            g[at + 1 + k] = random_link(ecgp, g, MAIN, node)
    for k, slot in enumerate(ecgp.ending):
        to_node = node_link(ecgp, slot - ecgp.inputs, 0)
        g[outputs_at(ecgp, g, MAIN) + k] = to_node if slot >= ecgp.inputs else link(slot, 0)


@helper
def _apply(ecgp: State, g: np.ndarray, operator: int, function: int) -> None:
    """`function` is the module to work on, for the five operators that need one."""
    if operator == POINT_MUTATION:
        genes = count_between(g, node_at(ecgp, MAIN, 0), outputs_at(ecgp, g, MAIN), 0, EMPTY)
        genes = ecgp.nodes * (1 + ecgp.arity) if ecgp.fixed_count else genes
        redraw_genes(ecgp, g, MAIN, redraws(ecgp.rate, genes))
    elif operator == COMPRESS:
        compress(ecgp, g)
    elif operator == EXPAND:
        expand(ecgp, g)
    elif operator == MODULE_MUTATION:
        redraw_genes(ecgp, g, module_at(ecgp, function), 1)
    elif operator == ADD_INPUT:
        add_input(ecgp, g, function)
    elif operator == REMOVE_INPUT:
        remove_input(ecgp, g, function)
    elif operator == ADD_OUTPUT:
        add_output(ecgp, g, function)
    else:
        remove_output(ecgp, g, function)


@kernel
def mutate(ecgp: State, g: np.ndarray) -> None:
    """Make an offspring, or carry out the one `request` of somebody exploring the operators."""
    operator, target, stop = ecgp.request
    if operator == COMPRESS and stop:
        compress_span(ecgp, g, target, stop)
    elif operator != ALL:
        _apply(ecgp, g, operator, target)
    else:
        for operator in range(MODULE_MUTATION):
            if two_draws(ecgp.rng)[0] < ecgp.odds[operator]:
                _apply(ecgp, g, operator, 0)
        first, after = ecgp.primitives, function_count(ecgp, g)
        if ecgp.one_module and g[MODULES]:
            first += below(ecgp.rng, g[MODULES])
            after = first + 1
        for function in range(first, after):
            draw, subset = two_draws(ecgp.rng)[0], 0  # one draw settles all five operators
            while draw >= ecgp.subset_odds[subset]:
                subset += 1
            for operator in range(MODULE_MUTATION, ALL if subset else 0):
                if subset >> operator - MODULE_MUTATION & 1:
                    _apply(ecgp, g, operator, function)
    # The paper prunes the list when a winner is promoted. Each offspring has a list of its own
    # here, so pruning it now comes to the same.
    drop_unused_modules(ecgp, g)
