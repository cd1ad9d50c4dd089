"""Problems whose error is worked out by a function of the user's."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from numbers import Real
from typing import Any
from weakref import WeakValueDictionary

import numba
import numpy as np
from numba.core.errors import NumbaError
from numba.extending import is_jitted

from cgplib import checks
from cgplib.engine import Kernel, State, kernel
from cgplib.engine.code import SCORE, prune
from cgplib.engine.machine import as_columns, keep_outputs
from cgplib.functions import function_set
from cgplib.interpreter import interpret
from cgplib.problems.base import Problem, column_names
from cgplib.problems.cases import LOSS, case_scorer
from cgplib.problems.circuits import ALL_GATES
from cgplib.problems.symbolic_regression import ARITHMETIC, real_interface
from cgplib.program import Interface, Program


@dataclass(frozen=True, eq=False, repr=False)
class Fitness(Problem):
    name: str
    interface: Interface
    X: np.ndarray
    function: Callable  # jitted: (rows, outputs) -> error
    goal: float

    default_evaluations = 100_000

    @cached_property
    def _columns(self) -> np.ndarray:
        return as_columns(self.X)

    def scorer(self, capacity: int, shortcuts: bool = True) -> Kernel:
        machine = self.interface.machine(capacity, self._columns)
        results = np.zeros((len(self.interface.outputs), *self._columns.shape[1:]))
        state = State(machine=machine, results=results, rows=len(self.X), goal=self.goal)
        return case_scorer(machine, Kernel(_loss_by(self.function), state, LOSS), shortcuts)

    def verify(self, program: Program) -> tuple[float, bool]:
        error = _as_error(self.function(interpret(program, self.X)))
        return error, error <= self.goal


@cache
def _loss_by(function: Callable) -> Any:
    def loss(state: State, block: int) -> tuple[float, bool]:
        results = state.results
        keep_outputs(state.machine, block, results)
        if block < results.shape[1] - 1:
            return -np.inf, False
        error = np.float64(function(results.reshape(len(results), -1)[:, : state.rows].T))
        return error, error <= state.goal

    return kernel(loss, cache=False, _nrt=True)


@dataclass(frozen=True, eq=False, repr=False)
class Simulation(Problem):
    name: str
    interface: Interface
    function: Callable[[Program], float]
    goal: float

    default_evaluations = 10_000

    def scorer(self, capacity: int, shortcuts: bool = True) -> Kernel:
        _SIMULATIONS[id(self)] = self
        state = State(space=self.interface.workspace(capacity), key=id(self), goal=self.goal)
        return Kernel(_ask_python, state, SCORE)

    def verify(self, program: Program) -> tuple[float, bool]:
        error = _as_error(self.function(program))
        return error, error <= self.goal


_SIMULATIONS: WeakValueDictionary[int, Simulation] = WeakValueDictionary()


def _simulate(key: int, code: np.ndarray) -> float:
    problem = _SIMULATIONS[key]
    return problem.verify(Program.from_code(problem.interface, code))[0]


def _score_in_python(state: State, code: np.ndarray, bound: float) -> tuple[float, bool]:
    prune(state.space, code)
    key, pruned = state.key, state.space.code[: state.space.code[0]].copy()
    with numba.objmode(error="float64"):
        error = _simulate(key, pruned)
    return error, error <= state.goal


_ask_python = kernel(_score_in_python, cache=False, nogil=False, _nrt=True)


def _as_error(value: Any) -> float:
    if not isinstance(value, Real | np.bool_):
        raise TypeError(f"the error function must return one number, not {type(value).__name__}")
    return np.inf if np.isnan(float(value)) else float(value)


def _tried_out(problem: Problem) -> Any:
    """Score one program now, so that a mistake is reported where it was made."""
    outputs = np.zeros(len(problem.interface.outputs), np.int64)
    wire = Program(problem.interface, np.zeros((0, 1 + problem.interface.arity), np.int64), outputs)
    try:
        problem.verify(wire)
        problem.error(wire)
    except NumbaError as error:
        cause = checks.cause(error)
        raise ValueError(f"the error function does not suit numba: {cause}") from error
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
