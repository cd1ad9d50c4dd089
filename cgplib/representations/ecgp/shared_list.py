"""The reading "shared_list": a generation's offspring have one module list (section IV-B).

It starts as the parent's. A module that an offspring compresses joins it. So does one that an
offspring changes, as a new module beside the old one (figure 7), and only that offspring's nodes
go over to the new one. Later offspring may call or change any of them. The winner's own modules
are the next generation's list.

A genotype still carries the modules that it uses, so only the newcomers are held here. They are
lent to each offspring while it mutates, as far as it has room: about one module for each node.
A module that holds modules is not shared, since their numbers differ between offspring.
"""

import numpy as np

from cgplib.engine import Kernel, State, inline, kernel, record
from cgplib.engine.instructions import move
from cgplib.engine.searching import differ
from cgplib.engine.spans import address_of
from cgplib.program.code import STEP
from cgplib.representations.ecgp.genotype import FUNCTIONS, HEADER_LENGTH, header_of, place_of
from cgplib.representations.ecgp.module_list import add_modules, drop_last_unused
from cgplib.representations.ecgp.offspring import apply_operators, operators


def shared_list_mutation(ecgp: State) -> Kernel:
    state = State(
        operators=operators(ecgp),
        newcomers=np.zeros((ecgp.max_functions, ecgp.module_length), np.uint32),
        generation=record(newcomers=0, last_offspring=0),
        before=np.zeros(ecgp.length, np.uint32),  # an offspring's list before it mutates
    )
    return Kernel(mutate_with_shared_list, state, STEP)


@kernel
def mutate_with_shared_list(shared: State, genotype: np.ndarray) -> None:
    ecgp, generation = shared.operators.ecgp, shared.generation
    # A search fills the rows of one array with offspring, so going back means a new generation.
    if address_of(genotype) <= generation.last_offspring:
        generation.newcomers = 0
    generation.last_offspring = address_of(genotype)

    room = ecgp.max_functions - genotype[FUNCTIONS] - 1  # compress may need the last place
    if generation.newcomers and room > 0:
        add_modules(ecgp, genotype, shared.newcomers[: min(generation.newcomers, room)])
    move(genotype, shared.before, place_of(ecgp, genotype[FUNCTIONS]))
    apply_operators(shared.operators, genotype)
    for function in range(ecgp.primitives, genotype[FUNCTIONS]):
        fits = generation.newcomers < len(shared.newcomers)
        is_flat = header_of(ecgp, genotype, function).level == 1
        if _is_new(ecgp, shared.before, genotype, function) and fits and is_flat:
            module = genotype[place_of(ecgp, function) :]
            move(module, shared.newcomers[generation.newcomers], ecgp.module_length)
            generation.newcomers += 1
    if ecgp.depth == 1:
        drop_last_unused(ecgp, genotype)  # most of those that were lent
    shared.operators.drop_unused(genotype)


@inline
def _is_new(ecgp: State, before: np.ndarray, after: np.ndarray, function: int) -> bool:
    if function >= before[FUNCTIONS]:
        return True
    # A module that has gained or lost callers is still the same module.
    old, new = header_of(ecgp, before, function), header_of(ecgp, after, function)
    genes, count = place_of(ecgp, function) + HEADER_LENGTH, ecgp.module_length - HEADER_LENGTH
    return differ(before[genes:], after[genes:], count) or old.inputs != new.inputs
