"""The kernel for `walks`: composes each node's effect from those of its operands.

For each slot and starting heading it keeps a shift and two bitmaps, with a byte for each row of
the world: the squares entered at all, and those entered an odd number of times.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from cgplib.engine import Kernel, State, inline, kernel, signed
from cgplib.engine.code import SCORE, prune
from cgplib.engine.instructions import count_ones

if TYPE_CHECKING:
    from cgplib.problems.lawn_and_tape import Walk

MOVE, TURN, CONSTANT = range(3)
V8A, FROG, PROGN, NOTHING = range(4)
ENTERED, ODD = range(2)
MAX_BYTES = 2**31


def effect_scorer(problem: Walk, capacity: int) -> Kernel:
    width, length = problem.shape
    slots, headings = 3 + capacity, len(problem.headings)
    if slots * headings * 2 * length > MAX_BYTES:
        raise ValueError(f"{capacity:,} instructions on a {problem.name} would not fit in memory")
    kinds = [("v8a", "frog", "progn", "zero").index(f.name) for f in problem.interface.operations]
    world = State(
        space=problem.interface.workspace(capacity),
        kinds=np.array(kinds),
        width=width,
        length=length,
        is_tape=problem.is_tape,
        value=np.zeros((slots, 2), np.int64),
        turns=np.zeros(slots, np.int64),
        shift=np.zeros((slots, headings, 2), np.int64),
        squares=np.zeros((slots, headings, 2, length), np.uint8),
        blocks=np.zeros(length, np.uint8),
    )
    world.shift[MOVE] = np.array(problem.headings) % problem.shape
    for heading, (x, y) in enumerate(world.shift[MOVE].tolist()):
        world.squares[MOVE, heading, :, y] = 1 << x
    world.turns[TURN] = 1
    world.value[CONSTANT] = problem.constant
    return Kernel(_score, world, SCORE)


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
        for plane in (ENTERED, ODD):
            new, old = theirs[plane, source:], ours[plane, target:]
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
    squares[ENTERED, shift[1]] |= 1 << shift[0]
    squares[ODD, shift[1]] ^= 1 << shift[0]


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
def _score(world: State, code: np.ndarray, bound: float) -> tuple[float, bool]:
    space, value, headings = world.space, world.value, world.shift.shape[1]
    prune(space, code)
    code = space.code
    for node, at in enumerate(range(1, code[0] - 1, space.stride)):
        slot, kind = space.terminals + node, world.kinds[code[at]]
        world.turns[slot] = value[slot, 0] = value[slot, 1] = 0
        for heading in range(headings):
            world.shift[slot, heading, 0] = world.shift[slot, heading, 1] = 0
            for row in range(world.length):
                world.squares[slot, heading, ENTERED, row] = world.squares[
                    slot, heading, ODD, row
                ] = 0
        for k in range(space.arities[code[at]]):
            operand = signed(code[at + 1 + k])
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
