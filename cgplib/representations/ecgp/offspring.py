"""A first genotype, and the order in which the operators make an offspring."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from cgplib.engine import State, helper, inline, kernel, signed
from cgplib.engine.random import below, fill_draws, two_draws
from cgplib.engine.vectors import LINE, find_between
from cgplib.representations.ecgp.acquisition import (
    compress,
    drop_unused_modules,
    expand,
    random_span,
)
from cgplib.representations.ecgp.bodies import outdate_bodies, write_primitive
from cgplib.representations.ecgp.changes import descends, outdated
from cgplib.representations.ecgp.flatten import keep_draft
from cgplib.representations.ecgp.layout import (
    FLAT_SIZE,
    HEADER,
    INPUTS,
    LEVEL,
    MODULES,
    NODES,
    OUTDATED,
    OUTPUTS,
    SEED,
    end_of,
    fill,
    head,
    head_at,
    link,
    main_at,
    module_at,
    node_link,
    open_graph,
)
from cgplib.representations.ecgp.links import reseed, settle
from cgplib.representations.ecgp.point import draw_early, mutate_main, mutate_module
from cgplib.representations.ecgp.ports import (
    add_input,
    add_output,
    close_output_gaps,
    remove_input,
    remove_output,
)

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
    limits = subsets.cumsum() / subsets.cumsum()[-1]
    return {
        "odds": (np.array(probabilities) * 2**32).astype(np.int64),
        "subset_odds": (limits * (2**32 - 1)).astype(np.uint32),
    }


@helper
def open_genotype(ecgp: State, g: np.ndarray, modules: int) -> None:
    """Write the primitives, and make room for the modules and the main graph."""
    g[MODULES] = modules
    fill(g, OUTDATED, OUTDATED + 2, 2**32 - 1)  # it descends from no kept draft
    for function in range(ecgp.primitives + modules):
        module = module_at(ecgp, function)
        open_graph(g, module, ecgp.most_outputs, ecgp.max_module_size, ecgp.module_links)
        if function < ecgp.primitives:
            write_primitive(ecgp, g, module, function)
    main = main_at(ecgp, g)
    open_graph(g, main, len(ecgp.ending), ecgp.nodes, ecgp.arity)
    g[0], g[main + LEVEL], g[main + FLAT_SIZE] = end_of(g, main), 0, 0


@kernel
def create(ecgp: State, g: np.ndarray) -> None:
    open_genotype(ecgp, g, 0)
    main = main_at(ecgp, g)
    g[main + INPUTS], g[main + NODES], g[main + OUTPUTS] = ecgp.inputs, ecgp.nodes, len(ecgp.ending)
    for node in range(ecgp.nodes):
        g[head_at(g, main, node)] = head(below(ecgp.rng, ecgp.primitives), False)
    for k, slot in enumerate(ecgp.ending):
        to_node = node_link(ecgp, slot - ecgp.inputs, 0)
        g[main + HEADER + k] = to_node if slot >= ecgp.inputs else link(ecgp, slot, 0)
    reseed(ecgp, g)
    settle(ecgp, g)


@helper
def _change_module(ecgp: State, g: np.ndarray, operator: int, function: int) -> None:
    if operator == MODULE_MUTATION:
        mutate_module(ecgp, g, module_at(ecgp, function))
    elif operator == ADD_INPUT:
        add_input(ecgp, g, function)
    elif operator == REMOVE_INPUT:
        remove_input(ecgp, g, function)
    elif operator == ADD_OUTPUT:
        add_output(ecgp, g, function)
    else:
        remove_output(ecgp, g, function)
    if ecgp.depth > 1:  # the module may lie within others
        close_output_gaps(ecgp, g)
        outdate_bodies(ecgp, g, function)


@inline
def _mutate_modules(ecgp: State, g: np.ndarray) -> None:
    first, count = ecgp.primitives, signed(g[MODULES])
    if ecgp.one_module and count:
        first, count = first + below(ecgp.rng, count), 1
    luck, limits = ecgp.luck, ecgp.subset_odds
    for k in range(find_between(luck, 0, count, limits[0], limits[-1], ecgp.lucky)):
        module = signed(ecgp.lucky[k])
        subset = find_between(limits, 0, 2 * LINE, 0, luck[module] + 1, ecgp.found)  # limits passed
        while subset:
            _change_module(ecgp, g, MODULE_MUTATION + trailing_zeros(subset), first + module)
            subset &= subset - 1


@kernel
def sketch(ecgp: State, g: np.ndarray) -> None:
    """Make an offspring, or carry out the one `request` of somebody exploring the operators."""
    reseed(ecgp, g)
    only, target, stop = ecgp.request[0], ecgp.request[1], ecgp.request[2]
    compress_draw, expand_draw = two_draws(ecgp.rng)
    # One draw settles all five operators for a module, and compress may add one more.
    fill_draws(ecgp.rng, ecgp.luck, g[MODULES] + 1)
    active = mutate_main(ecgp, g) if only in (ALL, POINT_MUTATION) else 0
    if only == COMPRESS or (only == ALL and compress_draw < ecgp.odds[COMPRESS]):
        start, stop = (target, stop) if stop else random_span(ecgp, g)
        compress(ecgp, g, start, stop)
    if only == EXPAND or (only == ALL and expand_draw < ecgp.odds[EXPAND]):
        expand(ecgp, g)
    if only == ALL:
        _mutate_modules(ecgp, g)
    elif only >= MODULE_MUTATION:
        _change_module(ecgp, g, only, target)
    draw_early(ecgp, g, active)


@kernel
def promote(ecgp: State, g: np.ndarray) -> None:
    """Complete an offspring that lives on. As in the paper, this is when the list is pruned."""
    close_output_gaps(ecgp, g)
    settle(ecgp, g)
    drop_unused_modules(ecgp, g)
    # In a population the next parent is seldom this one, and any recent draft serves as well.
    one_line = descends(ecgp, g) or ecgp.kept[0] == ecgp.inputs
    if outdated(ecgp, g) and (one_line or g[SEED] % 64 == 0):
        keep_draft(ecgp, g)


@kernel
def mutate(steps: State, g: np.ndarray) -> None:
    steps.sketch(g)
    steps.promote(g)
