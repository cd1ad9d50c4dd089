"""The lawnmower and H-IFF: programs that steer something around a world that wraps at its edges.

A node acts by running its operands, so a node used twice acts twice, and n nodes can take 2ⁿ
steps. But no value depends on the world. A node's whole effect (how far it travels, how it turns,
which squares it enters) therefore follows from its operands' effects, exactly and in one pass.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from cgplib import checks
from cgplib.accelerators import Shortcuts
from cgplib.engine import Kernel
from cgplib.functions import function_set
from cgplib.problems.base import Problem
from cgplib.problems.walk_scoring import ACTIONS, Square, walk_scorer
from cgplib.program import Interface, Program

MAX_SQUARES = 2**16


class Effect(NamedTuple):
    """What running a node does, from the origin and a given heading."""

    value: np.ndarray
    shift: np.ndarray
    heading: int
    visits: np.ndarray  # how often it enters each square, as unbounded integers


@dataclass(frozen=True, eq=False, repr=False)
class Walk(Problem):
    """Squares are (x, y), with y pointing north or along the tape. The start is the centre."""

    name: str
    interface: Interface
    shape: tuple[int, int]
    constant: tuple[int, int]  # the third input; each run draws its own
    frog_mows: bool = True  # whether a jump counts as entering the square where it lands

    def __post_init__(self) -> None:
        self.check_kind("action")
        (width, length), (x, y) = self.shape, self.constant
        checks.whole_number("the width", width, 1, 8)
        checks.whole_number("the length", length, 1, MAX_SQUARES // width)
        if width not in (1, 8) or (self.is_tape and length & length - 1):
            raise ValueError("a lawn is 8 squares wide, and a tape's length is a power of 2")
        checks.whole_number("the constant's x", x, 0, width - 1)
        checks.whole_number("the constant's y", y, 0, length - 1)
        if (len(self.interface.inputs), len(self.interface.outputs)) != (3, 1):
            raise ValueError("a walk has three inputs and one output")
        if self.frog_mows not in (True, False):
            raise ValueError(f"frog_mows must be True or False, not {self.frog_mows!r}")

    @property
    def is_tape(self) -> bool:
        return self.shape[0] == 1

    @property
    def headings(self) -> tuple[Square, ...]:
        """The step that `move` takes, after each number of turns."""
        return ((0, 1), (0, -1)) if self.is_tape else ((0, 1), (1, 0), (0, -1), (-1, 0))

    @property
    def start(self) -> Square:
        return self.shape[0] // 2, self.shape[1] // 2

    def for_seed(self, seed: int) -> Walk:
        x, y = np.random.default_rng(seed).integers(self.shape).tolist()
        return replace(self, constant=(x, y))

    def scorer(self, capacity: int, shortcuts: Shortcuts) -> Kernel:
        world = self.shape, self.headings, self.constant, bool(self.frog_mows)
        return walk_scorer(self.interface, capacity, *world, shortcuts)

    def verify(self, program: Program) -> tuple[float, bool]:
        if self.is_tape:
            error = hiff_score("0" * self.shape[1]) - hiff_score(self.tape(program))
        else:
            error = int((self.visits(program) == 0).sum())
        return float(error), error == 0

    def tape(self, program: Program) -> str:
        """The tape that a program leaves: a first visit writes 0, and each later one flips it."""
        return "".join("-" if n == 0 else "10"[n % 2] for n in self.visits(program)[0])

    def visits(self, program: Program) -> np.ndarray:
        """How often the program enters each square, however long it would run."""
        nowhere, origin = np.zeros(self.shape, object), np.zeros(2, int)

        def then(first: Effect, second: Effect) -> Effect:
            visits = first.visits + np.roll(second.visits, first.shift, (0, 1))
            return Effect(
                second.value, (first.shift + second.shift) % self.shape, second.heading, visits
            )

        def jump(by: np.ndarray, heading: int, value: np.ndarray, mows: bool = True) -> Effect:
            visits = nowhere.copy()
            visits[tuple(by % self.shape)] = int(mows)
            return Effect(value, by, heading, visits)

        turns = range(len(self.headings))
        effects = [
            [jump(np.array(self.headings[h]), h, origin) for h in turns],
            [Effect(origin, origin, (h + 1) % len(turns), nowhere) for h in turns],
            [Effect(np.array(self.constant), origin, h, nowhere) for h in turns],
        ]
        program = program.pruned()
        for _, function, operands in program.steps():
            effects.append([])
            for heading in turns:
                effect = Effect(origin, origin, heading, nowhere)
                values: list[np.ndarray] = []
                for operand in operands:
                    effect = then(effect, effects[operand][effect.heading])
                    values.append(effect.value)
                value = (origin + function.meaning(*values)) % self.shape
                if function.name == "frog":
                    leap = self._leap(value, effect.heading)
                    effect = then(effect, jump(leap, effect.heading, value, self.frog_mows))
                effects[-1].append(effect._replace(value=value))
        return np.roll(effects[program.outputs[0]][0].visits, self.start, (0, 1))

    def walk(self, program: Program) -> Iterator[tuple[str, Square]]:
        """Each "move", "turn" and "frog" in order, with the square reached. It may take ages."""
        steps = {slot: (function, operands) for slot, function, operands in program.steps()}
        position, heading = np.array(self.start), 0
        values: list[np.ndarray] = []
        waiting = [(int(program.outputs[0]), False)]
        while waiting:
            slot, operands_done = waiting.pop()
            if slot in steps and not operands_done:
                waiting += [(slot, True), *((operand, False) for operand in steps[slot][1][::-1])]
                continue
            if slot in steps:
                function = steps[slot][0]
                given = [values.pop() for _ in range(function.arity)][::-1]
                action, value = (
                    function.name,
                    (np.zeros(2, int) + function.meaning(*given)) % self.shape,
                )
            else:
                action = ("move", "turn", "constant")[slot]
                value = np.array(self.constant if action == "constant" else (0, 0))
            values.append(value)
            if action == "turn":
                heading = (heading + 1) % len(self.headings)
            elif action in ("move", "frog"):
                step = self.headings[heading] if action == "move" else self._leap(value, heading)
                position = (position + step) % self.shape
            else:
                continue
            yield action, (int(position[0]), int(position[1]))

    def _leap(self, value: np.ndarray, heading: int) -> np.ndarray:
        """The mower jumps by the vector itself; the tape head jumps the way that it faces."""
        return value * self.headings[heading] if self.is_tape else value


def hiff_score(tape: str) -> int:
    """A block of k equal, filled squares scores k. The blocks are the tape, its halves, ..."""
    uniform = tape[0] != "-" and tape == tape[0] * len(tape)
    half = len(tape) // 2
    return len(tape) * uniform + (hiff_score(tape[:half]) + hiff_score(tape[half:]) if half else 0)


def _walk(name: str, shape: Square, functions: Iterable, frog_mows: bool = True) -> Walk:
    interface = Interface(function_set(functions, "action"), ("move", "turn", "constant"), ("run",))
    return Walk(name, interface, shape, (0, 0), frog_mows).for_seed(0)


def lawnmower(squares: int, functions: Iterable = ACTIONS, *, frog_mows: bool = True) -> Walk:
    """Mow a lawn 8 squares wide. The error is the number of squares left.

    Walker & Miller do not say whether `frog` mows where it lands. If not, only `move` mows.
    """
    checks.whole_number("the number of squares", squares, 8, MAX_SQUARES)
    if squares % 8:
        raise ValueError(
            f"the lawn is 8 squares wide, so its size must be a multiple of 8, not {squares}"
        )
    name = f"lawn of {squares} squares" + ("" if frog_mows else " (frog does not mow)")
    return _walk(name, (8, squares // 8), functions, frog_mows)


def hiff(bits: int, functions: Iterable = ACTIONS) -> Walk:
    """Fill a blank tape with zeros, or ones. The error is the distance to the top H-IFF score."""
    checks.whole_number("the number of bits", bits, 2, MAX_SQUARES)
    if bits & bits - 1:
        raise ValueError(
            f"H-IFF halves its tape down to single bits, so it needs a power of 2, not {bits}"
        )
    return _walk(f"{bits}-bit H-IFF", (1, bits), functions)
