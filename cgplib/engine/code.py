"""Programs as kernels see them: one array of unsigned integers, called code.

    [length, function, operand, operand, ..., function, operand, operand, output, output, ...]

Operands and outputs name slots. The terminals (inputs, then constants) fill the first slots and
each instruction fills the next one. A genotype starts with its length too, so a CGP genotype
is its own code.
"""

import numpy as np
from numba import types

from cgplib.engine.compiling import Fixed, State, helper, inline, kernel
from cgplib.engine.instructions import move_genes, pick

Genes = types.uint32[::1]
CHANGE = types.none(Genes)  # create(genotype) and mutate(genotype) work in place
DECODE = Genes(Genes)  # decode(genotype) -> code
# score(code, bound) -> (error, solved). An error above the bound may be reported too low,
# though still above the bound: the search will discard that individual anyway.
SCORE = types.Tuple((types.float64, types.boolean))(Genes, types.float64)


UNSEEN = (1 << 32) - 1


def workspace(arities: np.ndarray, terminals: int, outputs: int, capacity: int) -> State:
    """The shape of some code of up to `capacity` instructions, and room to prune or unroll it."""
    stride = 1 + max(2, int(arities.max()))
    renamed = np.full(terminals + capacity, UNSEEN, np.uint32)
    renamed[:terminals] = range(terminals)
    order, hint, stack = np.zeros((3, capacity + outputs + 1), np.uint32)
    return State(
        arities=arities,
        stride=Fixed(stride),
        terminals=terminals,
        outputs=outputs,
        renamed=renamed,  # each slot's number in `code`
        order=order,  # how many instructions `code` has, then the slot that each came from
        hint=hint,  # an earlier order
        stack=stack,
        code=np.empty(1 + capacity * stride + outputs, np.uint32),
    )


@inline
def unsigned(index: int) -> int:
    """The same index. Known not to be negative, it needs no code for counting from the end."""
    return np.int64(np.uint32(index))


@inline
def copy(source: np.ndarray, target: np.ndarray) -> None:
    move_genes(source, 0, target, 0, source[0])


@helper
def prune(space: State, code: np.ndarray) -> None:
    """Put the active instructions in `space.code`, each after those that it reads.

    After `take_hint`, the hinted ones come too, active or not.
    """
    pruned, renamed, order, stack = space.code, space.renamed, space.order, space.stack
    for k in range(np.int64(order[0])):
        renamed[order[1 + k]] = UNSEEN
    last, hinted, count = max(code[0] - space.outputs, 1), np.int64(space.hint[0]), 0
    for root in range(hinted + space.outputs):
        slot = np.int64(space.hint[1 + root] if root < hinted else code[last + root - hinted])
        if renamed[slot] != UNSEEN or (slot - space.terminals + 1) * space.stride >= last:
            continue
        waiting = 0
        while True:  # depth first
            at, end = (
                unsigned(1 + (slot - space.terminals) * space.stride),
                1 + count * space.stride,
            )
            function, missing = code[at], 0
            for k in range(space.stride - 1, 0, -1):
                operand = unsigned(pick(k <= space.arities[function], code[at + k], 0))
                pruned[end + k] = known = renamed[operand]
                missing = pick(known == UNSEEN, operand, missing)
            if missing:
                stack[waiting], waiting, slot = slot, waiting + 1, unsigned(missing)
                continue
            pruned[end], renamed[slot], order[1 + count] = function, space.terminals + count, slot
            count += 1
            if waiting == 0:
                break
            waiting -= 1
            slot = np.int64(stack[unsigned(waiting)])
    end = 1 + count * space.stride
    for k in range(space.outputs):
        pruned[end + k] = renamed[code[last + k]]
    pruned[0], order[0] = end + space.outputs, count


@inline
def is_active(space: State, slot: int) -> bool:
    """Whether the last `prune` kept this slot."""
    return space.renamed[slot] != UNSEEN


@inline
def take_hint(space: State, code: np.ndarray) -> None:
    """Expect offspring of this code, which will mostly need its active slots, in its order.

    A search that finds nearly everything in place has no surprises for the CPU, and is four
    times as fast.
    """
    space.hint[0] = 0
    prune(space, code)
    move_genes(space.order, 0, space.hint, 0, 1 + space.order[0])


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
def simplify(first: State, second: State, code: np.ndarray, passes: int) -> None:
    """Unroll, then prune into `second.code`."""
    prune(second, unroll(first, code, passes))
