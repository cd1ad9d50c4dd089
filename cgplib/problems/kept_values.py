"""Another reading of Wilson & Banzhaf: a DCG's nodes are not reset between fitness cases.

A row's output then depends on the rows before it, so the rows cannot run side by side as they do
everywhere else. The rule belongs to this problem alone: called or exported, a program starts
afresh on each row.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cgplib.accelerators import Shortcuts
from cgplib.engine import Kernel, State, elementary, inline, kernel
from cgplib.engine.instructions import LANES, add_to_lanes
from cgplib.engine.spans import aligned
from cgplib.functions import function_set
from cgplib.interpreter import trace
from cgplib.problems.symbolic_regression import MexicanHat, mexican_hat
from cgplib.program import Interface, Program
from cgplib.program.code import SCORE

FUNCTIONS = function_set("add sub mul div power", "real")  # as `_apply` numbers them
STRIDE = 3  # a function and two operands


@dataclass(frozen=True, eq=False, repr=False)
class HatWithKeptValues(MexicanHat):
    """Only a cycle can read an old value, so for CGP and LGP this is the plain Mexican hat."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.interface.functions != FUNCTIONS or len(self.interface.outputs) != 1:
            raise ValueError(f"{self.name} needs one output and the functions {FUNCTIONS}")

    def scorer(self, capacity: int, shortcuts: Shortcuts) -> Kernel:
        score = super().scorer(capacity, shortcuts)
        vars(score)["for_cycles"] = self._cyclic_scorer  # which DCG takes in its place
        return score

    def case_scorer(self, capacity: int) -> Kernel:
        raise ValueError(f"lexicase needs cases that stand alone, unlike those of {self.name}")

    def _cyclic_scorer(self, interface: Interface, nodes: int, passes: int, initial: int) -> Kernel:
        """A SCORE kernel for code that still has its cycles."""
        rows, values = len(self.X), np.zeros(interface.terminals + nodes)
        values[len(interface.inputs) : interface.terminals] = interface.constants
        graph = State(
            X=np.ascontiguousarray(self.X),
            y=self.y[:, 0].copy(),
            allowed=self._allowed[:, 0].copy(),
            squared=self.loss == "squared",
            terminals=interface.terminals,
            fallback=float(interface.fallback),
            passes=passes,
            initial=float(initial),
            values=values,
            active=np.zeros(len(values), bool),
            losses=aligned(1, rows + -rows % LANES, float)[0],
            sums=aligned(1, LANES, float)[0],
        )
        return Kernel(_score, graph, SCORE)

    def error(self, program: Program) -> float:
        if not _has_cycles(program):
            return super().error(program)
        self.check_fits(program.interface)
        code, nodes = program.code(), len(program.instructions)
        if any(function not in FUNCTIONS for _, function, _ in program.steps()):
            raise ValueError(f"{self.name} runs cycles of the functions {FUNCTIONS} alone")
        score = self._cyclic_scorer(program.interface, nodes, program.passes, program.initial)
        return score(code, np.inf)[0]

    def interpret(self, program: Program, rows: np.ndarray) -> np.ndarray:
        """The rule in plain Python: each row starts from what the row before left."""
        outputs = super().interpret(program, rows)  # right already, if there are no cycles
        held: list[float] = []
        for k, row in enumerate(rows if _has_cycles(program) else ()):
            values = trace(program, row, active_only=True, held=held)[-1]
            outputs[k], held = values[program.outputs[0]], values[program.interface.terminals :]
        return outputs


def mexican_hat_with_kept_values(**options: Any) -> HatWithKeptValues:
    """`mexican_hat(**options)`, on which a DCG's nodes get their initial value only once."""
    return HatWithKeptValues(**vars(mexican_hat(**{"name": "Mexican hat, values kept", **options})))


def _has_cycles(program: Program) -> bool:
    return any(read >= slot for slot, _, reads in program.steps() for read in reads)


@kernel
def _score(graph: State, code: np.ndarray, to_beat: float) -> tuple[float, bool]:
    values, output, solved = graph.values, code[code[0] - 1], True
    _mark_active(graph, code, output)
    for slot in range(graph.terminals, len(values)):
        values[slot] = graph.initial  # once, and not for each row
    for row in range(len(graph.X)):
        for k in range(graph.X.shape[1]):
            values[k] = graph.X[row, k]
        for _ in range(graph.passes):
            for slot in range(graph.terminals, len(values)):
                if graph.active[slot]:
                    at = 1 + (slot - graph.terminals) * STRIDE
                    value = _apply(code[at], values[code[at + 1]], values[code[at + 2]])
                    values[slot] = value if abs(value) < np.inf else graph.fallback
        distance = abs(values[output] - graph.y[row])
        graph.losses[row] = distance * distance if graph.squared else distance
        solved &= distance <= graph.allowed[row]
    for lane in range(LANES):  # summed in the order of any regression, to get the same last digit
        graph.sums[lane] = 0.0
    return add_to_lanes(graph.losses, graph.sums), solved


@inline
def _mark_active(graph: State, code: np.ndarray, output: int) -> None:
    """A node may read later ones, so sweep until a sweep finds nothing new."""
    active, growing = graph.active, True
    for slot in range(len(active)):
        active[slot] = slot == output
    while growing:
        growing = False
        for slot in range(graph.terminals, len(active)):
            at = 1 + (slot - graph.terminals) * STRIDE
            for read in code[at + 1 : at + STRIDE]:
                if active[slot] and not active[read]:
                    active[read] = growing = True


@inline
def _apply(function: int, a: float, b: float) -> float:
    if function == 0:
        return a + b
    if function == 1:
        return a - b
    if function == 2:
        return a * b
    return a / b if function == 3 else elementary.power(abs(a), b)
