"""What every problem provides: an interface for programs, and their error. Lower is better."""

from __future__ import annotations

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, ClassVar

import numpy as np

from cgplib.accelerators import Shortcuts
from cgplib.engine import Kernel
from cgplib.interpreter import interpret
from cgplib.program import Interface, Program


class Problem(ABC):
    name: str
    interface: Interface

    # The evaluations that a run gets when it is given no budget; None if a solution is known.
    default_evaluations: ClassVar[int | None] = None

    @abstractmethod
    def scorer(self, capacity: int, shortcuts: Shortcuts) -> Kernel:
        """A SCORE kernel for one run, for code of up to `capacity` instructions."""

    def batch_scorer(self, capacity: int, count: int, shortcuts: Shortcuts) -> Kernel | None:
        """A SCORE_ALL kernel for so many codes of one length, if they are quicker together."""
        return None

    def case_scorer(self, capacity: int) -> Kernel:
        """For lexicase: a kernel from `scoring.by_case`."""
        raise ValueError(f"lexicase needs a table of cases, but {self.name} gives only one error")

    @abstractmethod
    def verify(self, program: Program) -> tuple[float, bool]:
        """The error, and whether the problem is solved, worked out in plain Python."""

    def for_seed(self, seed: int) -> Problem:
        """The problem as the run with this seed meets it: some draw points or a constant."""
        return self

    def error(self, program: Program) -> float:
        self.check_fits(program.interface)
        problem, pruned = copy.copy(self), program.pruned()
        vars(problem)["interface"] = program.interface  # its constants and fallback are its own
        return problem.scorer(len(pruned.instructions), frozenset())(pruned.code(), np.inf)[0]

    def interpret(self, program: Program, rows: np.ndarray) -> np.ndarray:
        """The program's outputs, by the plain interpreter."""
        ours, theirs = (
            f"{len(i.inputs)} {i.kind} inputs and {len(i.outputs)} outputs"
            for i in (self.interface, program.interface)
        )
        if ours != theirs:
            raise ValueError(f"{self.name} has {ours}, but the program {theirs}")
        return interpret(program, rows)

    def check_kind(self, kind: str) -> None:
        if self.interface.kind != kind:
            raise ValueError(f"{self.name} needs {kind} functions, not {self.interface.kind} ones")

    def check_fits(self, theirs: Interface) -> None:
        ours = self.interface
        if theirs.functions != ours.functions:
            raise ValueError(f"{self.name} uses {ours.functions}, not {theirs.functions}")
        shapes = [(len(i.inputs), len(i.constants), len(i.outputs)) for i in (ours, theirs)]
        if shapes[0] != shapes[1]:
            raise ValueError(
                f"{self.name} has (inputs, constants, outputs) {shapes[0]}, not {shapes[1]}"
            )

    def __repr__(self) -> str:
        interface = self.interface
        shape = f"{len(interface.inputs)} inputs, {len(interface.outputs)} outputs"
        return f"<{self.name}: {shape}, functions {', '.join(f.name for f in interface.functions)}>"


def column_names(
    table: Any, given: Iterable[str] | None, count: int, prefix: str
) -> tuple[str, ...]:
    """The names given, or a DataFrame's or Series' own, or numbered ones."""
    if given is None:
        own = list(getattr(table, "columns", [getattr(table, "name", None)]))
        numbered = ["y"] if (prefix, count) == ("y", 1) else [f"{prefix}{k}" for k in range(count)]
        given = own if all(isinstance(name, str) for name in own) else numbered
    names = (given,) if isinstance(given, str) else tuple(map(str, given))
    if len(names) != count:
        raise ValueError(f"{len(names)} names were given for {count} columns")
    return names
