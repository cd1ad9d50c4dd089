"""Programs as kernels see them: one array of unsigned integers, called code.

    [length, function, operand, operand, ..., function, operand, operand, output, output, ...]

Operands and outputs name slots. The terminals (inputs, then constants) fill the first slots and
each instruction fills the next one. A genotype starts with its length too, so a CGP genotype
is its own code.
"""

import numpy as np
from numba import types
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from cgplib.engine.compiling import State, helper, inline, kernel

Genes = types.uint32[::1]
CHANGE = types.none(Genes)  # create(genotype) and mutate(genotype) work in place
DECODE = Genes(Genes)  # decode(genotype) -> code
# score(code, bound) -> (error, solved). An error above the bound may be reported too low,
# though still above the bound: the search will discard that individual anyway.
SCORE = types.Tuple((types.float64, types.boolean))(Genes, types.float64)


def workspace(arities: np.ndarray, terminals: int, outputs: int, capacity: int) -> State:
    """The shape of some code of up to `capacity` instructions, and room to prune or unroll it."""
    stride = 1 + max(2, int(arities.max()))
    slots = terminals + capacity
    return State(
        arities=arities,
        stride=stride,
        terminals=terminals,
        outputs=outputs,
        reached=np.zeros(slots // 64 + 1, np.uint64),  # a bit for each slot
        renamed=np.arange(slots, dtype=np.uint32),
        code=np.empty(1 + capacity * stride + outputs, np.uint32),
    )


@inline
def copy(source: np.ndarray, target: np.ndarray) -> None:
    for i in range(np.int64(source[0])):
        target[i] = source[i]


@inline
def _bit(slot: int) -> np.uint64:
    return np.uint64(1) << np.uint64(slot & 63)


@inline
def is_active(space: State, slot: int) -> bool:
    """Whether the last `find_active` found that an output depends on this slot."""
    return space.reached[slot >> 6] & _bit(slot) != 0


@inline
def find_active(space: State, code: np.ndarray) -> None:
    """Walk back from the outputs, jumping over inactive slots 64 at a time."""
    reached = space.reached
    for word in range(len(reached)):
        reached[word] = 0
    for at in range(code[0] - space.outputs, np.int64(code[0])):
        reached[code[at] >> 6] |= _bit(code[at])
    for word in range(len(reached) - 1, -1, -1):
        waiting = reached[word]
        while waiting:
            slot = 64 * word + 63 - np.int64(leading_zeros(waiting))
            if slot < space.terminals:
                return
            at = 1 + (slot - space.terminals) * space.stride
            for k in range(space.arities[code[at]]):
                operand = code[at + 1 + k]
                reached[operand >> 6] |= _bit(operand)
            waiting = reached[word] & _bit(slot) - np.uint64(1)


@helper
def prune(space: State, code: np.ndarray) -> np.ndarray:
    """The same program without its inactive instructions and unused operands."""
    find_active(space, code)
    pruned, renamed = space.code, space.renamed
    end, next_slot = 1, space.terminals
    for word in range(len(space.reached)):
        waiting = space.reached[word]
        while waiting:
            slot = 64 * word + np.int64(trailing_zeros(waiting))
            waiting &= waiting - np.uint64(1)
            if slot >= space.terminals:
                at = 1 + (slot - space.terminals) * space.stride
                function = pruned[end] = code[at]
                for k in range(1, space.stride):
                    pruned[end + k] = renamed[code[at + k]] * (k <= space.arities[function])
                renamed[slot] = next_slot
                end, next_slot = end + space.stride, next_slot + 1
    for k in range(space.outputs):
        pruned[end + k] = renamed[code[code[0] - space.outputs + k]]
    pruned[0] = end + space.outputs
    return pruned


@helper
def unroll(space: State, code: np.ndarray, passes: int) -> np.ndarray:
    """Code without cycles that computes what `passes` passes over cyclic code would."""
    unrolled, latest, stride = space.code, space.renamed, space.stride
    last = code[0] - space.outputs
    for k in range(1, 1 + stride):
        unrolled[k] = 0
    unrolled[1] = len(space.arities) - 1  # the zero instruction: what a node holds before it runs
    for node in range((last - 1) // stride):
        latest[space.terminals + node] = space.terminals
    end, next_slot = 1 + stride, space.terminals + 1
    for _ in range(passes):
        for node, at in enumerate(range(1, last, stride)):
            unrolled[end] = code[at]
            for k in range(1, stride):
                unrolled[end + k] = latest[code[at + k]]
            latest[space.terminals + node] = next_slot
            end, next_slot = end + stride, next_slot + 1
    for k in range(space.outputs):
        unrolled[end + k] = latest[code[last + k]]
    unrolled[0] = end + space.outputs
    return unrolled


@kernel
def simplify(first: State, second: State, code: np.ndarray, passes: int) -> int:
    """Unroll, then prune into `second.code`; returns the length."""
    return prune(second, unroll(first, code, passes))[0]
