"""The kernel for lawns and tapes: composes each node's effect from those of its operands.

For each slot and starting heading it keeps a shift and two bitmaps: the squares entered at all, and
on a tape those entered an odd number of times. Square (x, y) is bit `y * width + x`, so a row of
a lawn is one byte. A bitmap lies between two stretches of zeros, so it can be read at any offset.
"""

from typing import Any

import numpy as np

from cgplib.accelerators import Shortcuts
from cgplib.accelerators.score_memory import remembering
from cgplib.engine import Fixed, Kernel, State, inline, kernel
from cgplib.engine.instructions import count_ones
from cgplib.engine.searching import lowest_bits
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
EACH_BYTE = 0x0101010101010101
# The bits of a word at which blocks of 1, 2, 4, ... 64 squares start.
BLOCK_STARTS = tuple(np.uint64((2**64 - 1) // (2 ** (2**level) - 1)) for level in range(7))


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
    bitmaps, words = 2 if width == 1 else 1, -(-width * length // 64)
    if slots * headings * bitmaps * 3 * words * 8 > MAX_BYTES:
        raise ValueError(f"{capacity:,} instructions on so many squares would not fit in memory")
    kinds = [(*ACTIONS, ZERO.name).index(f.name) for f in interface.operations]
    world = State(
        listing=interface.listing(capacity),
        kinds=np.array(kinds),
        width=width,
        length=length,
        is_tape=width == 1,
        words=Fixed(words) if words <= 4 else words,  # so few are quicker without a loop
        levels=length.bit_length(),  # of a tape's blocks
        frog_mows=frog_mows,
        value=np.zeros((slots, 2), np.int64),
        turns=np.zeros(slots, np.int64),
        shift=np.zeros((slots, headings, 2), np.int64),
        squares=np.zeros((slots, headings, bitmaps, 3 * words + 1), np.uint64),
    )
    world.shift[MOVE] = np.array(steps) % shape
    for heading, (x, y) in enumerate(world.shift[MOVE].tolist()):
        word, bit = divmod(y * width + x, 64)
        world.squares[MOVE, heading, :, words + word] = 1 << bit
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
def _bitmap(world: State, slot: int, heading: int, plane: int) -> np.ndarray:
    return world.squares[slot, heading, plane][world.words : 2 * world.words]


@inline
def _from_bit(world: State, padded: np.ndarray, word: int, offset: int) -> Any:
    """64 bits of a bitmap, from so many bits after the start of this word."""
    at, bit = world.words + word + (offset >> 6), offset & 63
    return np.int64(padded[at] >> bit | padded[at + 1] << 1 << 63 - bit)


@inline
def _start_as(world: State, slot: int, operand: int) -> None:
    """Give a slot the effect and the value of an operand."""
    world.turns[slot] = world.turns[operand]
    world.value[slot, 0], world.value[slot, 1] = world.value[operand, 0], world.value[operand, 1]
    for heading, shift in enumerate(world.shift[operand]):
        world.shift[slot, heading, 0], world.shift[slot, heading, 1] = shift[0], shift[1]
        for plane in range(1 + world.is_tape):
            ours, theirs = (
                _bitmap(world, slot, heading, plane),
                _bitmap(world, operand, heading, plane),
            )
            for word in range(world.words):
                ours[word] = theirs[word]


@inline
def _append(world: State, slot: int, heading: int, operand: int) -> None:
    """Add to a slot's effect that of running an operand from where the slot has got to."""
    facing = _wrap(heading + world.turns[slot], world.shift.shape[1])
    shift, size = world.shift[slot, heading], world.width * world.length
    x, wrapped = shift[0], ((1 << shift[0]) - 1) * EACH_BYTE
    for plane, theirs in enumerate(world.squares[operand, facing]):
        ours, back = _bitmap(world, slot, heading, plane), -shift[1] * world.width
        for word in range(world.words):
            rows = _from_bit(world, theirs, word, back) | _from_bit(
                world, theirs, word, back + size
            )
            moved = rows << x & ~wrapped | rows >> 8 - x & wrapped  # each row wraps too
            ours[word] = ours[word] | moved if plane == ENTERED else ours[word] ^ moved
        last = world.words - 1
        ours[last] = lowest_bits(np.int64(ours[last]), size - 64 * last)
    _advance(world, shift, world.shift[operand, facing, 0], world.shift[operand, facing, 1])


@inline
def _jump(world: State, slot: int, heading: int) -> None:
    x, y = world.value[slot, 0], world.value[slot, 1]
    backwards = world.is_tape and (heading + world.turns[slot]) % 2 == 1
    shift = world.shift[slot, heading]
    _advance(world, shift, x, world.length - y if backwards else y)
    square = shift[1] * world.width + shift[0]
    _bitmap(world, slot, heading, ENTERED)[square >> 6] |= world.frog_mows << (square & 63)
    if world.is_tape:
        _bitmap(world, slot, heading, ODD)[square >> 6] ^= world.frog_mows << (square & 63)


@inline
def _hiff_error(world: State, slot: int) -> int:
    """Each block that is not uniform costs its length.

    Starting at the centre only swaps the tape's halves, which the score cannot see.
    """
    error = world.length * world.levels
    for odd in (0, -1):  # blocks of ones, then of zeros
        whole_words = 0  # in a row, up to here
        for word, entered in enumerate(_bitmap(world, slot, 0, ENTERED)):
            uniform, size = np.uint64(entered & ~(_bitmap(world, slot, 0, ODD)[word] ^ odd)), 1
            for starts in BLOCK_STARTS:
                uniform &= (uniform >> size // 2) & starts
                error, size = error - size * count_ones(uniform), 2 * size
            whole_words, words = whole_words + 1 if uniform else 0, 2
            while words <= whole_words and (word + 1) % words == 0:
                error, words = error - 64 * words, 2 * words
    return error


@kernel
def _score(world: State, code: np.ndarray, to_beat: float) -> tuple[float, bool]:
    listing, value, headings = world.listing, world.value, world.shift.shape[1]
    for node, at in enumerate(range(1, code[0] - 1, listing.stride)):
        slot, kind = listing.terminals + node, world.kinds[code[at]]
        arity = listing.arities[code[at]]
        _start_as(world, slot, code[at + 1] if arity else CONSTANT)
        if arity == 0:  # the zero of LGP and DCG
            value[slot, 0] = value[slot, 1] = 0
        for k in range(1, arity):
            operand = code[at + 1 + k]
            for heading in range(headings):
                _append(world, slot, heading, operand)
            world.turns[slot] = _wrap(world.turns[slot] + world.turns[operand], headings)
            if kind != V8A:
                value[slot, 0] = value[slot, 1] = 0
            _advance(world, value[slot], value[operand, 0], value[operand, 1])
        for heading in range(headings if kind == FROG else 0):
            _jump(world, slot, heading)
    output = code[code[0] - 1]
    if world.is_tape:
        error = _hiff_error(world, output)
    else:
        error = world.width * world.length
        for word in _bitmap(world, output, 0, ENTERED):
            error -= count_ones(word)
    return float(error), error == 0
