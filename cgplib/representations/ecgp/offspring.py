"""A first genotype, and the operators that make an offspring, with the odds of table II."""

import numpy as np
from numba import types

from cgplib.engine import Kernel, State, inline, kernel
from cgplib.engine.instructions import move
from cgplib.engine.random import below, chance, chances
from cgplib.program.code import STEP, Genes
from cgplib.representations.ecgp import compress_expand, module_operators, point_mutation
from cgplib.representations.ecgp.genotype import FUNCTIONS, header_of, link, main_graph
from cgplib.representations.ecgp.module_list import count_uses, drop_unused_modules

_ON_A_MODULE, _ON_A_SECTION = types.none(Genes, types.int64), types.none(Genes, *[types.int64] * 2)
_KERNELS = {
    "point_mutation": (point_mutation.genotype_point_mutation, STEP),
    "compress": (compress_expand.compress, _ON_A_SECTION),
    "expand": (compress_expand.expand, STEP),
    "module_mutation": (point_mutation.module_point_mutation, _ON_A_MODULE),
    "add_input": (module_operators.add_input, _ON_A_MODULE),
    "remove_input": (module_operators.remove_input, _ON_A_MODULE),
    "add_output": (module_operators.add_output, _ON_A_MODULE),
    "remove_output": (module_operators.remove_output, _ON_A_MODULE),
}
OPERATORS = tuple(_KERNELS)


def operators(ecgp: State) -> State:
    """The operators compiled for one run."""
    bound = {name: Kernel(each, ecgp, signature) for name, (each, signature) in _KERNELS.items()}
    return State(ecgp=ecgp, drop_unused=Kernel(drop_unused_modules, ecgp, STEP), **bound)


@kernel
def create(ecgp: State, genotype: np.ndarray) -> None:
    """Random primitives and no modules (table II), with outputs on the last nodes (section III)."""
    move(ecgp.blank, genotype, len(ecgp.blank))
    main = main_graph(ecgp, genotype)
    for node in range(ecgp.nodes):
        main.functions[node] = below(ecgp.rng, ecgp.primitives)
        for k in range(ecgp.arity):
            main.node_inputs[k, node] = link(below(ecgp.rng, ecgp.inputs + node), 0)
    if ecgp.random_outputs:
        for k in range(ecgp.outputs):
            main.outputs[k] = link(below(ecgp.rng, ecgp.inputs + ecgp.nodes), 0)
    count_uses(ecgp, genotype)


@kernel
def mutate(operators: State, genotype: np.ndarray) -> None:
    apply_operators(operators, genotype)
    operators.drop_unused(genotype)


@inline
def apply_operators(operators: State, genotype: np.ndarray) -> None:
    """Table II gives each operator's probability. The order is ours."""
    ecgp, rng, odds = operators.ecgp, operators.ecgp.rng, operators.ecgp.odds
    operators.point_mutation(genotype)
    if chance(rng, odds.compress):
        start, stop = random_section(ecgp, genotype)
        operators.compress(genotype, start, stop)
    if chance(rng, odds.expand):
        operators.expand(genotype)
    first, modules = ecgp.primitives, genotype[FUNCTIONS] - ecgp.primitives
    if ecgp.one_module and modules:
        first, modules = first + below(rng, modules), 1
    for function in range(first, first + modules):
        mutates, gains_input = chances(rng, odds.module_mutation, odds.add_input)
        if mutates:
            operators.module_mutation(genotype, function)
        if gains_input:
            operators.add_input(genotype, function)
        loses_input, gains_output = chances(rng, odds.remove_input, odds.add_output)
        if loses_input:
            operators.remove_input(genotype, function)
        if gains_output:
            operators.add_output(genotype, function)
        if chance(rng, odds.remove_output):
            operators.remove_output(genotype, function)


@inline
def random_section(ecgp: State, genotype: np.ndarray) -> tuple[int, int]:
    """Section IV-C1: two random points, from 2 nodes to the largest module size apart."""
    length = 2 + below(ecgp.rng, ecgp.max_module_size - 1)
    nodes = header_of(ecgp, genotype, genotype[FUNCTIONS]).nodes
    if length > nodes:
        return 0, 0  # an empty section, which compress leaves alone
    start = below(ecgp.rng, nodes - length + 1)
    return start, start + length
