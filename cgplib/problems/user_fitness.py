"""Problems whose error is worked out by a function of the user's."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from numbers import Real
from typing import Any

import numba
import numpy as np
from numba.extending import is_jitted

from cgplib import checks
from cgplib.accelerators import Shortcuts
from cgplib.engine import Kernel, State, kernel
from cgplib.engine.calls import call_python
from cgplib.engine.spans import pointer_to
from cgplib.engine.users_code import compile_users, explained
from cgplib.functions import function_set
from cgplib.problems.base import Problem, column_names
from cgplib.problems.circuits import ALL_GATES
from cgplib.problems.scoring import pruning, row_scorer
from cgplib.problems.symbolic_regression import ARITHMETIC, real_interface
from cgplib.program import Interface, Program
from cgplib.program.code import SCORE, SCORES
from cgplib.program.machine import as_columns, keep_outputs


@dataclass(frozen=True, eq=False, repr=False)
class Fitness(Problem):
    name: str
    interface: Interface
    X: np.ndarray
    function: Callable  # jitted: (rows, outputs) -> error
    goal: float

    default_evaluations = 100_000

    def __post_init__(self) -> None:
        self.check_kind("real")
        checks.seal(self, "X", float, None, len(self.interface.inputs))
        checks.number("goal", self.goal)

    @cached_property
    def _columns(self) -> np.ndarray:
        return as_columns(self.X)

    def scorer(self, capacity: int, shortcuts: Shortcuts) -> Kernel:
        machine = self.interface.machine(capacity, self._columns)
        results = np.zeros((len(self.interface.outputs), *self._columns.shape[1:]), np.uint64)
        state = State(
            machine=machine,
            results=results,
            outputs=results.view(np.float64).reshape(len(results), -1),
            rows=len(self.X),
            goal=float(self.goal),
        )
        return row_scorer(machine, _loss_by(compile_users(self.function)), state, shortcuts)

    def verify(self, program: Program) -> tuple[float, bool]:
        error = _as_error(compile_users(self.function)(self.interpret(program, self.X)))
        return error, error <= self.goal


@cache
def _loss_by(function: Callable) -> kernel:
    def loss(state: State, block: int) -> tuple[float, bool]:
        keep_outputs(state.machine, block, state.results)
        if block < state.results.shape[1] - 1:
            return -np.inf, False
        outputs = numba.carray(pointer_to(state.outputs), state.outputs.shape)
        error = np.float64(function(outputs[:, : state.rows].T))
        return error, error <= state.goal

    return kernel(loss, None)


@dataclass(frozen=True, eq=False, repr=False)
class Simulation(Problem):
    name: str
    interface: Interface
    function: Callable[[Program], float]
    goal: float

    default_evaluations = 10_000

    def __post_init__(self) -> None:
        checks.number("goal", self.goal)

    def scorer(self, capacity: int, shortcuts: Shortcuts) -> Kernel:
        listing, answer = self.interface.listing(capacity), np.zeros((), SCORES)

        def simulate() -> None:
            answer[()] = self.verify(Program.from_code(self.interface, listing.code))

        return pruning(listing, Kernel(_ask_python, State(simulate=simulate, answer=answer), SCORE))

    def verify(self, program: Program) -> tuple[float, bool]:
        error = _as_error(self.function(program))
        return error, error <= self.goal


@kernel
def _ask_python(state: State, code: np.ndarray, to_beat: float) -> tuple[float, bool]:
    call_python(state.simulate)
    return state.answer.error, state.answer.solved


def _as_error(value: Any) -> float:
    if not isinstance(value, Real | np.bool_):
        raise TypeError(f"the error function must return one number, not {type(value).__name__}")
    return np.inf if np.isnan(float(value)) else float(value)


def _tried_out(problem: Problem) -> Any:
    """Score one program now, so that a mistake is reported where it was made."""
    outputs = np.zeros(len(problem.interface.outputs), np.int64)
    wire = Program(problem.interface, np.zeros((0, 1 + problem.interface.arity), np.int64), outputs)
    with explained("the error function does not suit numba"):
        problem.verify(wire)
        problem.error(wire)
    return problem


def _names(names: int | Iterable[str], prefix: str) -> tuple[str, ...]:
    given = None
    if isinstance(names, Iterable):
        given = [names] if isinstance(names, str) else list(names)
        names = len(given)
    checks.whole_number("the number of inputs or outputs", names, 1, 1_000_000)
    return column_names(None, given, names, prefix)


def fitness(
    function: Callable[[np.ndarray], float],
    X: Any,
    functions: Iterable = ARITHMETIC,
    *,
    outputs: int | Iterable[str] = 1,
    constants: Iterable[float] = (),
    goal: float = -np.inf,
    name: str = "own fitness",
) -> Problem:
    """`function` turns a program's (rows, outputs) on X into an error; solved at `goal` or below.

    A function jitted with `numba.njit` runs at the engine's speed. A plain one works too.
    """
    inputs = checks.table("X", X).copy()
    if not inputs.size:
        raise ValueError("X is empty")
    names = column_names(X, None, inputs.shape[1], "x"), _names(outputs, "y")
    interface = real_interface(functions, *names, constants, 1.0)
    if is_jitted(function):
        return _tried_out(Fitness(name, interface, inputs, function, float(goal)))
    return _tried_out(Simulation(name, interface, _OnRows(function, inputs), float(goal)))


@dataclass(frozen=True, eq=False)
class _OnRows:
    function: Callable[[np.ndarray], float]
    X: np.ndarray

    def __call__(self, program: Program) -> float:
        return self.function(program(self.X))


def simulation(
    function: Callable[[Program], float],
    inputs: int | Iterable[str],
    outputs: int | Iterable[str] = 1,
    functions: Iterable = ARITHMETIC,
    *,
    kind: str = "real",
    constants: Iterable[float] = (),
    goal: float = -np.inf,
    name: str = "simulation",
) -> Problem:
    """`function` is plain Python: it gets a Program, calls it as it likes, and returns an error."""
    checks.one_of("kind", kind, ("real", "boolean"))
    names = _names(inputs, "x"), _names(outputs, "y")
    if kind == "boolean":
        if list(constants):
            raise ValueError("a boolean simulation takes no constants")
        interface = Interface(
            function_set(ALL_GATES if functions is ARITHMETIC else functions, kind), *names
        )
    else:
        interface = real_interface(functions, *names, constants, 1.0)
    return _tried_out(Simulation(name, interface, function, float(goal)))
