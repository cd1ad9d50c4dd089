"""Decodes an ECGP offspring from a draft of its parent, where modules hold only primitives.

A primitive is named by its node and its place in that node's module. The draft has the function
and the operands' names of each that was active in a recent winner, and notes which genes each was
read from. Comparing an offspring with that winner shows the few that must be read again.
Only the cache lines that were read from are compared: most of a genotype is empty or inactive.
"""

from functools import cache
from types import ModuleType
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from cgplib.accelerators.hints import no_hint, take_hint, try_in_place
from cgplib.engine import Fixed, Kernel, State, helper, inline, kernel
from cgplib.engine.instructions import copy_line, lowest_one, move, pick
from cgplib.engine.searching import BATCH, lowest_bits, positions_of
from cgplib.engine.spans import LINE, WORD, address_of, aligned, data_of
from cgplib.program import Interface
from cgplib.program.code import (
    SCORE,
    UNSEEN,
    copy,
    depth_first,
    finish,
    instruction,
    slots_for_names,
)

BITS = 64  # drafted primitives share a word's bits in turn, which at worst rereads a few too many


def incremental_scorer(
    layout: ModuleType, sizes: Any, interface: Interface, score: Kernel
) -> Kernel:
    """Decodes a genotype for `score`. `layout` has the functions that read one."""
    # Places within a module are quicker to find when built in, which pays for the usual size.
    built_in = Fixed if sizes.max_module_size == 5 else int
    shape = {name: built_in(vars(sizes)[name]) for name in layout.MODULE_SHAPE}
    bits = built_in((sizes.max_module_size - 1).bit_length())
    capacity, names = sizes.nodes * sizes.max_module_size, sizes.inputs + sizes.nodes << bits
    listing = interface.listing(capacity, names)
    listing.slots[:] = UNSEEN
    listing.slots[: sizes.inputs << bits : 1 << bits] = range(sizes.inputs)
    lines = -(-sizes.length // LINE)
    (winner,), (readers,) = aligned(1, lines * LINE, np.uint32), aligned(1, lines * LINE, np.int64)
    state = State(
        ecgp=State(**vars(sizes) | shape),
        listing=listing,
        bits=bits,  # a name is a source, and in its lowest bits a node of that source's module
        lowest=np.full(1, np.inf),
        winner=winner,
        hint=no_hint(listing),  # its active names
        winners_draft=np.zeros_like(listing.code),
        readers=readers,  # for each of its genes, a bit for each primitive that was read from it
        is_read=np.zeros(lines + BATCH, np.uint32),  # for each cache line of its genes
        lines=np.zeros(1 + lines + BATCH, np.uint32),  # a count, then those that were read
        draft=np.zeros_like(listing.code),
        undrafted=np.zeros(len(listing.code), np.uint32),  # a count, then names that were read
        outputs=np.zeros(sizes.outputs, np.uint32),
        score=score,
    )
    return Kernel(_scorer(layout), state, SCORE)


def as_listed(listing: State, score: Kernel) -> Kernel:
    """In place of pruning: this decoder's code has few inactive instructions."""
    return Kernel(_as_listed, State(listing=listing, score=score), SCORE)


@kernel
def _as_listed(state: State, code: np.ndarray, to_beat: float) -> tuple[float, bool]:
    listing = state.listing
    copy(code, listing.code)
    listing.written.count = (code[0] - 1 - listing.outputs) // listing.stride
    return state.score(listing.code, to_beat)


@intrinsic
def _outdated(typing: Any, genes: Any, winner: Any, readers: Any, lines: Any) -> Any:
    """The OR of readers[at] wherever genes[at] != winner[at], within these cache lines."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        gene, words = ir.IntType(32), ir.VectorType(WORD, LINE)
        kinds = ir.VectorType(gene, LINE), ir.VectorType(gene, LINE), words
        bits = cgutils.alloca_once_value(builder, words(None))
        with cgutils.for_range(builder, builder.extract_value(args[3], [1, 0])) as loop:
            line = builder.load(builder.gep(data_of(builder, args[3], gene), [loop.index]))
            new, old, read_by = (
                builder.load(builder.gep(data_of(builder, span, kind), [line]), align=4)
                for span, kind in zip(args, kinds, strict=False)
            )
            changed = builder.select(builder.icmp_unsigned("!=", new, old), read_by, words(None))
            builder.store(builder.or_(builder.load(bits), changed), bits)
        name, kind = f"llvm.vector.reduce.or.v{LINE}i64", ir.FunctionType(WORD, [words])
        return builder.call(
            cgutils.get_or_insert_function(builder.module, kind, name), [builder.load(bits)]
        )

    return types.int64(genes, winner, readers, lines), generate


@inline
def _counted(numbers: np.ndarray) -> np.ndarray:
    return numbers[1 : 1 + numbers[0]]


@inline
def _forget(listing: State, counted_names: np.ndarray) -> None:
    for name in _counted(counted_names):
        listing.slots[name] = UNSEEN


@inline
def _note(state: State, genotype: np.ndarray, part: Any, at: int, bit: int) -> None:
    if bit:
        place = (address_of(part) - address_of(genotype) >> 2) + at
        state.readers[place] |= bit
        state.is_read[place // LINE] = 1


@inline
def _read(state: State, genotype: np.ndarray, part: np.ndarray, at: int, bit: int) -> int:
    _note(state, genotype, part, at, bit)
    return part[at]


@cache
def _scorer(layout: ModuleType) -> kernel:
    main_graph, module_graph = layout.main_graph, layout.module_graph
    source_of, port_of = layout.source_of, layout.port_of
    inputs_at, nodes_at = map(layout.HEADER.names.index, ("inputs", "nodes"))
    functions_at = layout.FUNCTIONS

    @inline
    def behind(state: State, genotype: np.ndarray, main: Any, link: int, bit: int) -> int:
        """The name that a link of the main graph leads to. A terminal passes for primitive 0."""
        node = source_of(link) - state.ecgp.inputs
        function = _read(state, genotype, main.functions, max(node, 0), bit * (node >= 0))
        module = module_graph(state.ecgp, genotype, pick(node < 0, 0, function))
        _note(state, genotype, module.header, inputs_at, bit)
        output = _read(state, genotype, module.outputs, port_of(link), bit)
        return (source_of(link) << state.bits) + source_of(output) - module.header.inputs

    @inline
    def describe(
        state: State, genotype: np.ndarray, name: int, target: np.ndarray, bit: int
    ) -> None:
        """Write a primitive's function and operands' names, noting `bit` on the genes read."""
        main, first = main_graph(state.ecgp, genotype), name >> state.bits << state.bits
        node = (name >> state.bits) - state.ecgp.inputs
        module = module_graph(
            state.ecgp, genotype, _read(state, genotype, main.functions, node, bit)
        )
        _note(state, genotype, module.header, inputs_at, bit)
        _note(state, genotype, module.header, nodes_at, bit)
        # The node may now call a smaller module. Nothing then reads this name, so any will do.
        inner, inputs = min(name - first, module.header.nodes - 1), module.header.inputs
        target[0] = _read(state, genotype, module.functions, inner, bit)
        for k in range(state.listing.stride - 1):
            source = source_of(_read(state, genotype, module.node_inputs[k], inner, bit))
            outside = source < inputs
            row, outer_bit = main.node_inputs[pick(outside, source, 0)], bit * outside
            link = _read(state, genotype, row, node, outer_bit)
            outer = behind(state, genotype, main, link, outer_bit)
            target[1 + k] = pick(outside, outer, first + source - inputs)

    @inline
    def write_flat(state: State, genotype: np.ndarray, name: int, target: np.ndarray) -> int:
        state.undrafted[0] += 1
        state.undrafted[state.undrafted[0]] = name
        describe(state, genotype, name, target, 0)
        return slots_for_names(state.listing, target, target)

    visit = depth_first(write_flat)

    @helper
    def draft_winner(state: State, genotype: np.ndarray) -> None:
        _forget(state.listing, state.hint)
        take_hint(state.listing, state.hint)
        for line in _counted(state.lines):
            state.is_read[line] = 0
            for at in range(LINE):
                state.readers[line * LINE + at] = 0
        _note(state, genotype, genotype, functions_at, -1)  # it says where the main graph lies
        for k in range(state.hint[0]):
            drafted = instruction(state.listing, state.winners_draft, k)
            describe(state, genotype, state.hint[1 + k], drafted, 1 << k % BITS)
        is_read = state.is_read[: genotype[0] // LINE + 1]
        state.lines[0] = len(positions_of(is_read, 1, state.lines[1:]))
        for line in _counted(state.lines):
            copy_line(genotype, state.winner, line * LINE)

    def score(state: State, genotype: np.ndarray, to_beat: float) -> tuple[float, bool]:
        listing, main, names = state.listing, main_graph(state.ecgp, genotype), state.hint[1:]
        drafted, count = state.hint[0], 0
        outdated = _outdated(genotype, state.winner, state.readers, _counted(state.lines))
        while drafted and names[drafted - 1] >> state.bits >= state.ecgp.inputs + main.header.nodes:
            drafted -= 1
        move(state.winners_draft, state.draft, 1 + drafted * listing.stride)
        for first in range(0, drafted, BITS):
            bits = lowest_bits(outdated, drafted - first)
            while bits:
                k, bits = first + lowest_one(bits), bits & bits - 1
                describe(state, genotype, names[k], instruction(listing, state.draft, k), 0)

        # A drafted name gets its new slot before anything reads it. Only the others are forgotten.
        _forget(listing, state.undrafted)
        state.undrafted[0] = 0
        for k in range(drafted):
            node = instruction(listing, state.draft, k)
            while not try_in_place(listing, node, names[k], count):
                for operand in node[1:]:
                    if listing.slots[operand] == UNSEEN:
                        count = visit(listing, state, genotype, operand, count)
            count += 1
        for k in range(len(main.outputs)):
            state.outputs[k] = name = behind(state, genotype, main, main.outputs[k], 0)
            if listing.slots[name] == UNSEEN:
                count = visit(listing, state, genotype, name, count)
        finish(listing, count, state.outputs)

        error, solved = state.score(listing.code, to_beat)
        if error <= state.lowest[0]:  # it may well be the next parent
            state.lowest[0] = error
            if outdated or count > drafted:
                draft_winner(state, genotype)
        return error, solved

    return kernel(score)
