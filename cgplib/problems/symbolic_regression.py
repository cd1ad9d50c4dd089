"""Symbolic regression: find a formula that maps X to y."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from cgplib import checks
from cgplib.engine import Kernel, State, kernel
from cgplib.engine.instructions import total
from cgplib.engine.machine import as_columns, output
from cgplib.functions import function_set
from cgplib.interpreter import interpret
from cgplib.problems.base import Problem, column_names
from cgplib.problems.cases import LOSS, case_scorer
from cgplib.program import Interface, Program

ARITHMETIC = ("add", "sub", "mul", "div")
LOSSES = ("absolute", "squared")


@dataclass(frozen=True, eq=False, repr=False)
class Regression(Problem):
    name: str
    interface: Interface
    X: np.ndarray  # (rows, inputs)
    y: np.ndarray  # (rows, outputs)
    loss: str
    tolerance: float  # solved when no output is further than this from its target

    default_evaluations: ClassVar[int | None] = 100_000

    @cached_property
    def _columns(self) -> tuple[np.ndarray, np.ndarray]:
        return as_columns(self.X), as_columns(self.y)

    def scorer(self, capacity: int, shortcuts: bool = True) -> Kernel:
        inputs, targets = self._columns
        machine = self.interface.machine(capacity, inputs)
        fit = State(
            machine=machine,
            targets=targets,
            rows=len(self.y),
            squared=self.loss == "squared",
            tolerance=float(self.tolerance),
            losses=np.zeros(targets.shape[2]),
            so_far=np.zeros(2),
        )
        return case_scorer(machine, Kernel(_loss, fit, LOSS), shortcuts)

    def verify(self, program: Program) -> tuple[float, bool]:
        with np.errstate(over="ignore"):
            distances = np.abs(interpret(program, self.X) - self.y)
            error = (distances**2 if self.loss == "squared" else distances).sum()
        return float(error), bool(distances.max() <= self.tolerance)


@kernel
def _loss(fit: State, block: int) -> tuple[float, bool]:
    error, misses = (fit.so_far[0], fit.so_far[1]) if block else (0.0, 0.0)
    losses, tolerance, missed = fit.losses, fit.tolerance, 0
    rows = fit.rows - block * len(losses)  # the rest is padding
    for k in range(len(fit.targets)):
        got, wanted = output(fit.machine, k, np.float64), fit.targets[k, block]
        for row in range(len(losses)):
            distance = abs(got[row] - wanted[row])
            distance = distance if row < rows else 0.0
            missed += distance > tolerance
            losses[row] = distance * distance if fit.squared else distance
        error += total(losses)
    fit.so_far[0], fit.so_far[1] = error, misses + missed
    return error, misses + missed == 0


def real_interface(
    functions: Iterable,
    inputs: tuple[str, ...],
    outputs: tuple[str, ...],
    constants: Iterable[float],
    fallback: float,
) -> Interface:
    given = constants if isinstance(constants, Iterable) else [constants]
    numbers = checks.table("constants and fallback", [*given, fallback]).ravel().tolist()
    return Interface(
        function_set(functions, "real"), inputs, outputs, tuple(numbers[:-1]), numbers[-1]
    )


def regression(
    X: Any,
    y: Any,
    functions: Iterable = ARITHMETIC,
    *,
    loss: str = "absolute",
    constants: Iterable[float] = (),
    tolerance: float | None = None,
    fallback: float = 1.0,
    input_names: Iterable[str] | None = None,
    output_names: Iterable[str] | None = None,
    name: str = "regression",
) -> Regression:
    """The error is the sum of absolute or squared differences.

    A run is solved when every difference is within `tolerance`. By default that allows for
    rounding and no more. `constants` are extra terminals.
    """
    inputs, targets = checks.table("X", X).copy(), checks.table("y", y).copy()
    checks.same_rows(X=inputs, y=targets)
    checks.one_of("loss", loss, LOSSES)
    if tolerance is None:
        tolerance = 2e-12 * float(np.ptp(targets / 2, axis=0).min())  # halved: it cannot overflow
    if not tolerance >= 0:
        raise ValueError(f"tolerance must be 0 or more, not {tolerance!r}")
    names = (
        column_names(X, input_names, inputs.shape[1], "x"),
        column_names(y, output_names, targets.shape[1], "y"),
    )
    interface = real_interface(functions, *names, constants, fallback)
    return Regression(name, interface, inputs, targets, loss, tolerance)


@dataclass(frozen=True, eq=False, repr=False)
class Polynomial(Regression):
    degree: int

    default_evaluations = None

    def for_seed(self, seed: int) -> Polynomial:
        x = np.random.default_rng(seed).uniform(-1, 1, self.X.shape)
        return replace(self, X=x, y=self.target(x))

    def target(self, x: np.ndarray) -> np.ndarray:
        # Only products and differences, which round alike on every machine.
        return (x * x - 1) * (x * x - 1) * (x * x if self.degree == 6 else x)


def polynomial(
    degree: int, functions: Iterable = ARITHMETIC, *, points: int = 50, **options: Any
) -> Polynomial:
    """x⁶ − 2x⁴ + x² or x⁵ − 2x³ + x, to within 0.01 on points from −1 to 1 that each run draws."""
    checks.whole_number("the degree", degree, 5, 6)
    checks.whole_number("points", points, 1, 10**8)
    name, blank = "sextic polynomial" if degree == 6 else "quintic polynomial", np.zeros(points)
    options = {"tolerance": 0.01, "input_names": ["x"], "name": name, **options}
    return Polynomial(
        **vars(regression(blank, blank, functions, **options)), degree=degree
    ).for_seed(0)


@dataclass(frozen=True, eq=False, repr=False)
class MexicanHat(Regression):
    random_points: bool

    def for_seed(self, seed: int) -> MexicanHat:
        if not self.random_points:
            return self
        points = np.random.default_rng(seed).uniform(-4, 4, self.X.shape)
        return replace(self, X=points, y=self.target(points))

    @staticmethod
    def target(points: np.ndarray) -> np.ndarray:
        squared_radius = (points**2).sum(axis=1, keepdims=True)
        # Rounded, because the last digit of exp depends on the CPU.
        return np.round((1 - squared_radius / 4) * np.exp(-squared_radius / 8), 10)


def mexican_hat(
    functions: Iterable = (*ARITHMETIC, "power"), *, random_points: bool = False, **options: Any
) -> MexicanHat:
    """Wilson & Banzhaf's surface, by squared error on 400 points: a grid, or drawn for each run."""
    axis = np.linspace(-4, 4, 20)
    grid = np.column_stack([np.repeat(axis, 20), np.tile(axis, 20)])
    options = {
        "loss": "squared",
        "input_names": ["x", "y"],
        "output_names": ["z"],
        "name": "Mexican hat",
        **options,
    }
    plain = regression(grid, MexicanHat.target(grid), functions, **options)
    return MexicanHat(**vars(plain), random_points=random_points).for_seed(0)
