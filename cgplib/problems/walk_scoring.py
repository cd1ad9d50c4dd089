"""The kernel for lawns and tapes: composes each node's effect from those of its operands.

For each slot and starting heading it keeps a shift and two bitmaps, with a byte for each row of
the world: the squares entered at all, and those entered an odd number of times.
"""

import numpy as np

from cgplib.accelerators import Shortcuts
from cgplib.accelerators.score_memory import remembering
from cgplib.engine import Kernel, State, inline, kernel
from cgplib.engine.instructions import count_ones
from cgplib.functions import ZERO
from cgplib.problems.scoring import pruning
from cgplib.program import Interface
from cgplib.program.code import SCORE

Square = tuple[int, int]
MOVE, TURN, CONSTANT = range(3)
ACTIONS = ("v8a", "frog", "progn")
V8A, FROG = range(2)
ENTERED, ODD = range(2)
MAX_BYTES = 2**31


def walk_scorer(
    interface: Interface,
    capacity: int,
    shape: Square,
    steps: tuple[Square, ...],
    constant: Square,
    frog_mows: bool,
    shortcuts: Shortcuts,
) -> Kernel:
    """`steps` has the step that `move` takes, for each heading."""
    (width, length), slots, headings = shape, 3 + capacity, len(steps)
    if slots * headings * 2 * length > MAX_BYTES:
        raise ValueError(f"{capacity:,} instructions on so many squares would not fit in memory")
    kinds = [(*ACTIONS, ZERO.name).index(f.name) for f in interface.operations]
    world = State(
        listing=interface.listing(capacity),
        kinds=np.array(kinds),
        width=width,
        length=length,
        is_tape=width == 1,
        frog_mows=frog_mows,
        value=np.zeros((slots, 2), np.int64),
        turns=np.zeros(slots, np.int64),
        shift=np.zeros((slots, headings, 2), np.int64),
        squares=np.zeros((slots, headings, 2, length), np.uint8),
        blocks=np.zeros(length, np.uint8),
    )
    world.shift[MOVE] = np.array(steps) % shape
    for heading, (x, y) in enumerate(world.shift[MOVE].tolist()):
        world.squares[MOVE, heading, :, y] = 1 << x
    world.turns[TURN] = 1
    world.value[CONSTANT] = constant
    score = Kernel(_score, world, SCORE)
    if "score_memory" in shortcuts:
        score = remembering(world.listing, score, 4096)
    return pruning(world.listing, score)


@inline
def _wrap(x: int, size: int) -> int:
    return x - size if x >= size else x


@inline
def _advance(world: State, shift: np.ndarray, x: int, y: int) -> None:
    shift[0], shift[1] = _wrap(shift[0] + x, world.width), _wrap(shift[1] + y, world.length)


@inline
def _append(world: State, slot: int, heading: int, operand: int) -> None:
    """Add to a slot's effect that of running an operand from where the slot has got to."""
    facing = _wrap(heading + world.turns[slot], world.shift.shape[1])
    shift, ours, theirs = (
        world.shift[slot, heading],
        world.squares[slot, heading],
        world.squares[operand, facing],
    )
    x, y = np.uint8(shift[0]), shift[1]
    for source, target, count in ((0, y, world.length - y), (world.length - y, 0, y)):
        for plane in range(1 + world.is_tape):  # a lawn needs only ENTERED
            new, old = theirs[plane][source:], ours[plane][target:]
            for row in range(count):
                moved = np.uint8(new[row] << x | new[row] >> (8 - x))  # the row wraps too
                old[row] = old[row] | moved if plane == ENTERED else old[row] ^ moved
    _advance(world, shift, world.shift[operand, facing, 0], world.shift[operand, facing, 1])


@inline
def _jump(world: State, slot: int, heading: int) -> None:
    x, y = world.value[slot, 0], world.value[slot, 1]
    backwards = world.is_tape and (heading + world.turns[slot]) % 2 == 1
    shift, squares = world.shift[slot, heading], world.squares[slot, heading]
    _advance(world, shift, x, world.length - y if backwards else y)
    squares[ENTERED, shift[1]] |= world.frog_mows << shift[0]
    squares[ODD, shift[1]] ^= world.frog_mows << shift[0]


@inline
def _hiff_error(world: State, squares: np.ndarray) -> int:
    """Each block that is not uniform costs its length.

    Starting at the centre only swaps the tape's halves, which the score cannot see.
    """
    blocks, error, count, size = world.blocks, 0, world.length, 1
    for row in range(count):
        blocks[row] = squares[ENTERED, row] + squares[ODD, row]  # 0 for a blank
    while count:
        for block in range(count):
            error += size * (blocks[block] == 0)
        count, size = count // 2, size * 2
        for block in range(count):
            blocks[block] = blocks[2 * block] * (blocks[2 * block] == blocks[2 * block + 1])
    return error


@kernel
def _score(world: State, code: np.ndarray, to_beat: float) -> tuple[float, bool]:
    listing, value, headings = world.listing, world.value, world.shift.shape[1]
    for node, at in enumerate(range(1, code[0] - 1, listing.stride)):
        slot, kind = listing.terminals + node, world.kinds[code[at]]
        world.turns[slot] = value[slot, 0] = value[slot, 1] = 0
        for heading in range(headings):
            world.shift[slot, heading, 0] = world.shift[slot, heading, 1] = 0
            entered, odd = world.squares[slot, heading, ENTERED], world.squares[slot, heading, ODD]
            for row in range(world.length):
                entered[row] = odd[row] = 0
        for k in range(listing.arities[code[at]]):
            operand = code[at + 1 + k]
            for heading in range(headings):
                _append(world, slot, heading, operand)
            world.turns[slot] = _wrap(world.turns[slot] + world.turns[operand], headings)
            if kind != V8A:
                value[slot, 0] = value[slot, 1] = 0
            _advance(world, value[slot], value[operand, 0], value[operand, 1])
        for heading in range(headings if kind == FROG else 0):
            _jump(world, slot, heading)
    squares = world.squares[code[code[0] - 1], 0]
    if world.is_tape:
        error = _hiff_error(world, squares)
    else:
        error = world.width * world.length
        for row in range(world.length):
            error -= count_ones(np.uint64(squares[ENTERED, row]))
    return float(error), error == 0
