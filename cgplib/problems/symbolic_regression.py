"""Symbolic regression: find a formula that maps X to y."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from cgplib import checks
from cgplib.accelerators import Shortcuts
from cgplib.engine import Fixed, Kernel, State, elementary, kernel, record
from cgplib.engine.instructions import LANES, add_to_lanes
from cgplib.engine.spans import aligned, view
from cgplib.functions import function_set
from cgplib.problems.base import Problem, column_names
from cgplib.problems.scoring import by_case, row_scorer
from cgplib.program import Interface, Program
from cgplib.program.machine import as_columns, output

ARITHMETIC = ("add", "sub", "mul", "div")
LOSSES = ("absolute", "squared")


@dataclass(frozen=True, eq=False, repr=False)
class Regression(Problem):
    name: str
    interface: Interface
    X: np.ndarray  # (rows, inputs)
    y: np.ndarray  # (rows, outputs)
    loss: str
    tolerance: float  # solved when no output is further than this from its target,
    relative: float = field(default=np.inf, kw_only=True)  # nor than this share of the target

    default_evaluations: ClassVar[int | None] = 100_000

    def __post_init__(self) -> None:
        self.check_kind("real")
        rows = len(checks.seal(self, "X", float, None, len(self.interface.inputs)))
        checks.seal(self, "y", float, rows, len(self.interface.outputs))
        checks.one_of("loss", self.loss, LOSSES)
        checks.number("tolerance", self.tolerance, 0)
        checks.number("relative", self.relative, 0)

    @cached_property
    def _allowed(self) -> np.ndarray:
        """How far each output may be from its target."""
        if self.relative == np.inf:
            return np.full_like(self.y, self.tolerance)
        sizes = np.abs(self.y)
        return np.minimum(self.tolerance, self.relative * np.maximum(sizes, _smallest(sizes)))

    @cached_property
    def _columns(self) -> tuple[np.ndarray, ...]:
        return as_columns(self.X), as_columns(self.y), as_columns(self._allowed)

    def scorer(self, capacity: int, shortcuts: Shortcuts) -> Kernel:
        inputs, targets, allowed = self._columns
        machine = self.interface.machine(capacity, inputs)
        fit = State(
            machine=machine,
            targets=targets,
            allowed=allowed,
            rows=len(self.y),
            squared=Fixed(self.loss == "squared"),
            losses=aligned(1, targets.shape[2], float)[0],
            sums=aligned(len(targets), LANES, float),
            so_far=record(misses=0),
        )
        return row_scorer(machine, _loss, fit, shortcuts)

    def case_scorer(self, capacity: int) -> Kernel:
        """A case's error is an output's distance from its target on one row, whatever the loss."""
        machine = self.interface.machine(capacity, self._columns[0])
        return by_case(machine, _distances, self.y.size, True, targets=self.y.T.copy())

    @np.errstate(over="ignore")
    def verify(self, program: Program) -> tuple[float, bool]:
        distances = np.abs(self.interpret(program, self.X) - self.y)
        losses = distances * distances if self.loss == "squared" else distances
        # The order of a sum decides its last digit: rows go to the lanes in turn, as in `_loss`.
        lanes = np.pad(losses, ((0, -len(losses) % LANES), (0, 0)))
        lanes = lanes.reshape(-1, LANES, losses.shape[1]).cumsum(axis=0)[-1]
        while len(lanes) > 1:
            lanes = lanes[::2] + lanes[1::2]
        return float(lanes.cumsum()[-1]), bool((distances <= self._allowed).all())


def _smallest(sizes: np.ndarray) -> np.ndarray:
    """Each column's smallest size, not counting zeros and the few that are zero but for rounding.

    Those lie in the smaller half, below a gap of ten orders of magnitude.
    """
    sizes = np.sort(sizes, axis=0)
    after_gap = sizes[1:] * (sizes[:-1] < 1e-10 * sizes[1:])
    zero_or_few = (sizes[:-1] == 0) | (np.arange(1, len(sizes)) <= len(sizes) // 2)[:, None]
    return (after_gap * zero_or_few).max(axis=0, initial=0)


@kernel
def _loss(fit: State, block: int) -> tuple[float, bool]:
    losses, error, misses = fit.losses, 0.0, fit.so_far.misses if block else 0
    rows = fit.rows - block * len(losses)  # the rest is padding
    for k in range(len(fit.targets)):
        got, sums = output(fit.machine, k, np.float64), fit.sums[k]
        wanted, allowed = fit.targets[k, block], fit.allowed[k, block]
        for row in range(len(got)):
            distance = abs(got[row] - wanted[row])
            distance = distance if row < rows else 0.0
            misses += distance > allowed[row]
            losses[row] = distance * distance if fit.squared else distance
        for lane in range(0 if block else LANES):
            sums[lane] = 0.0
        error += add_to_lanes(losses, sums)
    fit.so_far.misses = misses
    return error, misses == 0


@kernel
def _distances(fit: State) -> None:
    for k, wanted in enumerate(fit.targets):
        got, errors = view(fit.outputs[k], np.float64, len(wanted)), fit.errors[k * len(wanted) :]
        for row in range(len(wanted)):
            errors[row] = min(abs(got[row] - wanted[row]), 1e300)  # finite, to be subtracted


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
    rounding and no more, on small targets too. `constants` are extra terminals.
    """
    inputs, targets = checks.table("X", X).copy(), checks.table("y", y).copy()
    checks.same_rows(X=inputs, y=targets)
    relative = 1e-9 if tolerance is None else np.inf
    if tolerance is None:
        tolerance = 2e-12 * float(np.ptp(targets / 2, axis=0).min())  # halved: it cannot overflow
    names = (
        column_names(X, input_names, inputs.shape[1], "x"),
        column_names(y, output_names, targets.shape[1], "y"),
    )
    interface = real_interface(functions, *names, constants, fallback)
    return Regression(name, interface, inputs, targets, loss, tolerance, relative=relative)


@dataclass(frozen=True, eq=False, repr=False)
class Polynomial(Regression):
    degree: int

    default_evaluations = None

    def __post_init__(self) -> None:
        checks.whole_number("the degree", self.degree, 5, 6)
        super().__post_init__()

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
        squared_radius = (points * points).sum(axis=1, keepdims=True)
        return (1 - squared_radius / 4) * elementary.exp(-squared_radius / 8)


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
