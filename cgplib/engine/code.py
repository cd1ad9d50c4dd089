"""Programs as kernels see them: one array of unsigned integers, called code.

    [length, function, operand, operand, ..., function, operand, operand, output, output, ...]

Operands and outputs name slots. The terminals (inputs, then constants) fill the first slots and
each instruction fills the next one. A genotype starts with its length too, so a CGP genotype
is its own code.
"""

import numpy as np
from numba import types

from cgplib.engine.compiling import Fixed, State, helper, inline, kernel, signed
from cgplib.engine.instructions import move_genes, pick
from cgplib.engine.vectors import LINE, copy_line

Genes = types.uint32[::1]
CHANGE = types.none(Genes)  # create(genotype) and mutate(genotype) work in place
DECODE = Genes(Genes)  # decode(genotype) -> code
# score(code, bound) -> (error, solved). An error above the bound may be reported too low,
# though still above the bound: the search will discard that individual anyway.
SCORE = types.Tuple((types.float64, types.boolean))(Genes, types.float64)
# score_brood(codes, errors) fills in the errors of BROOD codes of one length. 0 means solved.
SCORE_BROOD = types.none(types.uint32[:, ::1], types.int64[::1])


UNSEEN = (1 << 32) - 1


def workspace(arities: np.ndarray, terminals: int, outputs: int, capacity: int) -> State:
    """The shape of some code of up to `capacity` instructions, and room to prune or unroll it."""
    stride = 1 + max(2, int(arities.max()))
    renamed = np.full(terminals + capacity, UNSEEN, np.uint32)
    renamed[:terminals] = range(terminals)
    order, hint, stack = np.zeros((3, terminals + capacity + 1), np.uint32)
    return State(
        arities=arities,
        stride=Fixed(stride),
        terminals=terminals,
        outputs=outputs,
        renamed=renamed,  # each slot's number in `code`
        order=order,  # how many instructions `code` has, then the slot that each came from
        hint=hint,  # an earlier order
        stack=stack,
        # With room to spare, since it is copied and hashed in whole vectors.
        code=np.empty(1 + capacity * stride + outputs + 2 * LINE, np.uint32),
    )


@inline
def copy(source: np.ndarray, target: np.ndarray) -> None:
    move_genes(source, 0, target, 0, source[0])


@inline
def clone(source: np.ndarray, target: np.ndarray) -> None:
    """A quicker `copy`, between arrays that have room for whole cache lines."""
    for line in range((source[0] + LINE - 1) // LINE):
        copy_line(source, target, line * LINE)


@inline
def _emit(space: State, code: np.ndarray, slot: int, count: int, exact: bool) -> int:
    """Write out an instruction as number `count`, or return an operand that must come first."""
    at, end, missing = 1 + (slot - space.terminals) * space.stride, 1 + count * space.stride, 0
    function = space.code[end] = code[at]
    for k in range(space.stride - 1, 0, -1):
        operand = pick(k <= space.arities[function], code[at + k], 0) if exact else code[at + k]
        space.code[end + k] = known = space.renamed[operand]
        missing = pick(known == UNSEEN, operand, missing) if exact else missing | (known == UNSEEN)
    if not missing:
        space.renamed[slot], space.order[1 + count] = space.terminals + count, slot
    return missing


@helper
def _emit_depth_first(space: State, code: np.ndarray, slot: int, count: int) -> int:
    waiting = 0
    while True:
        missing = _emit(space, code, slot, count, True)
        if missing:
            space.stack[waiting], waiting, slot = slot, waiting + 1, missing
        elif waiting:
            slot, waiting, count = signed(space.stack[waiting - 1]), waiting - 1, count + 1
        else:
            return count + 1


@inline
def prune(space: State, code: np.ndarray) -> None:
    """Put the active instructions in `space.code`, each after those that it reads.

    After `take_hint`, the hinted ones come too, active or not.
    """
    for k in range(signed(space.order[0])):
        space.renamed[space.order[1 + k]] = UNSEEN
    last, count = code[0] - space.outputs, 0
    slots = space.terminals + signed(np.uint32(last) // np.uint32(space.stride))
    for k in range(signed(space.hint[0])):
        slot = signed(space.hint[1 + k])
        if slot >= slots:
            break
        surprised = _emit(space, code, slot, count, False)
        count = _emit_depth_first(space, code, slot, count) if surprised else count + 1
    for k in range(space.outputs):
        if not is_active(space, code[last + k]):
            count = _emit_depth_first(space, code, signed(code[last + k]), count)
    end = 1 + count * space.stride
    for k in range(space.outputs):
        space.code[end + k] = space.renamed[code[last + k]]
    space.code[0], space.order[0] = end + space.outputs, count


@inline
def is_active(space: State, slot: int) -> bool:
    """Whether the last `prune` kept this slot."""
    return space.renamed[slot] != UNSEEN


@helper
def take_hint(space: State) -> None:
    """Expect offspring of the code just pruned: they will mostly need its active slots, in order.

    A search that finds nearly everything in place has no surprises for the CPU.
    """
    pruned, live, count, kept = space.code, space.stack, signed(space.order[0]), 0
    for slot in range(space.terminals + count):
        live[slot] = 0
    for k in range(space.outputs):
        live[pruned[1 + count * space.stride + k]] = 1
    for node in range(count - 1, -1, -1):
        for k in range(2, 1 + space.stride):
            live[pruned[node * space.stride + k]] |= live[space.terminals + node]
    for node in range(count):
        if live[space.terminals + node]:  # sorted, so that whatever it may read comes before it
            slot, place, kept = space.order[1 + node], kept, kept + 1
            while place and space.hint[place] > slot:
                space.hint[1 + place], place = space.hint[place], place - 1
            space.hint[1 + place] = slot
    space.hint[0] = kept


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
