"""Fits all the constants of a small formula at once, by Levenberg and Marquardt's method."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cgplib.engine import State, elementary, helper, kernel
from cgplib.estimators.model import INSTRUCTION_PRICE
from cgplib.estimators.next_term import dot
from cgplib.estimators.products import Sum, to_term, with_constants
from cgplib.estimators.table import Table
from cgplib.estimators.targets import EXACT, Numbers, has_one_sign, relative_weights
from cgplib.program import Interface
from cgplib.program.code import prune
from cgplib.program.machine import as_columns, machine, output, run_block
from cgplib.terms import Column, is_call, parts

MOST_CONSTANTS, MOST_INSTRUCTIONS = 14, 40
EFFORT = 2500  # steps times the square of the constants: a law has few, often in a narrow valley
recent = lru_cache(256)  # keeping more would give the garbage collector a quarter of the time


class Fit(NamedTuple):
    error: float  # the mean of the squared residuals
    size: int  # instructions and constants
    formula: Sum


class Fitter:
    """Residuals are `relative` (log ratios, if y has one sign) or in standard deviations of y."""

    def __init__(self, table: Table, y: np.ndarray, relative: bool) -> None:
        self.table, self.y, self.relative, target = table, y, relative, Numbers(y)
        self.floor = EXACT if relative else target.floor
        self.weights = relative_weights(y) if relative else np.full(len(y), 1 / target.scale)
        inputs = ("x",) * table.X.shape[1]
        interface = Interface(table.functions, inputs, ("y",), (0.0,) * MOST_CONSTANTS)
        listing = interface.listing(MOST_INSTRUCTIONS)
        columns = as_columns(table.X).reshape(len(inputs), 1, -1)
        self.state = State(
            machine=machine(listing, interface.operations, columns, interface.constants, np.nan),
            y=np.array(y, np.float64),
            logs=int(relative and has_one_sign(y)),
            weights=self.weights,
            floor=self.floor * len(y),
            constants=np.zeros(MOST_CONSTANTS),
            trial=np.zeros(MOST_CONSTANTS),
            free=np.zeros(MOST_CONSTANTS, np.int64),
            values=np.zeros(len(y)),
            slopes=np.zeros((MOST_CONSTANTS + 1, len(y))),  # of the residuals, which come last
            lengths=np.zeros(MOST_CONSTANTS),
            products=np.zeros((MOST_CONSTANTS, MOST_CONSTANTS + 1)),
            equations=np.zeros((MOST_CONSTANTS, MOST_CONSTANTS + 1)),
        )
        self._code, self.values = recent(self._compile), recent(self._values)

    def _compile(self, shape: Sum) -> np.ndarray:
        term, listing = to_term(shape, self.table.numbers), self.state.machine.listing
        calls = list(filter(is_call, parts([term])))
        if len(calls) > MOST_INSTRUCTIONS:
            raise OverflowError("the formula is too long")
        slots = {call: slot for slot, call in enumerate(calls, listing.terminals)}
        code = []
        for head, *operands in calls:
            code += [head, *(slots.get(each) or each.number for each in operands)]
            code += [0] * (listing.stride - 1 - len(operands))
        return np.array([len(code) + 2, *code, slots.get(term) or term.number], np.uint32)

    def split(self, formula: Sum) -> tuple[Sum, list[float]]:
        """Its shape, which reads the constants as if they were more columns, and its constants."""
        constants: list[float] = []

        def column(value: float) -> Column:
            constants.append(value)
            return Column(self.table.X.shape[1] + len(constants) - 1)

        return with_constants(formula, column), constants

    def fit(self, shape: Sum, constants: list[float], fixed: Iterable[int] = ()) -> Fit:
        free = [k for k in range(len(constants)) if k not in fixed]
        error, code = (
            self._run(shape, constants, free, EFFORT // max(len(free), 4) ** 2),
            self._code(shape),
        )
        fitted = self.state.constants[: len(constants)].tolist()
        formula = with_constants(shape, lambda slot: fitted[slot.number - self.table.X.shape[1]])
        error = (
            max(error / len(self.y), self.floor) if math.isfinite(error + sum(fitted)) else math.inf
        )
        return Fit(error, len(code) // self.state.machine.listing.stride + len(fitted), formula)

    def refit(self, fit: Fit) -> Fit:
        return self.fit(*self.split(fit.formula))

    def cost(self, fit: Fit) -> float:
        """Its description length: lower is better, on unseen rows too."""
        return len(self.y) * math.log(fit.error) + INSTRUCTION_PRICE * fit.size

    def _values(self, formula: Sum) -> np.ndarray:
        self._run(*self.split(formula), [], 0)
        return self.state.values.copy()

    def residuals(self, formula: Sum) -> np.ndarray:
        self._run(*self.split(formula), [], 0)
        return self.state.slopes[0].copy()

    def slopes(self, formula: Sum) -> np.ndarray:
        """For each constant, the direction in which it moves the residuals."""
        shape, constants = self.split(formula)
        self._run(shape, constants, list(range(len(constants))), 0)
        return self.state.slopes[: len(constants)]

    def _run(self, shape: Sum, constants: list[float], free: list[int], steps: int) -> float:
        if len(constants) > MOST_CONSTANTS:
            raise OverflowError("the formula has too many constants")
        self.state.constants[: len(constants)], self.state.free[: len(free)] = constants, free
        return _descend(self.state, self._code(shape), len(constants), len(free), steps)


@helper
def _residuals(state: State, constants: np.ndarray, residuals: np.ndarray) -> float:
    """Fill them in for these constants, and return their sum of squares."""
    for k in range(len(constants)):
        slot, value = state.machine.values[k], constants[k]
        for row in range(len(slot)):
            slot[row] = value
    run_block(state.machine, 0)
    values, y, weights = output(state.machine, 0, np.float64), state.y, state.weights
    if state.logs:
        for row in range(len(y)):
            ratio = values[row] / y[row]
            residuals[row] = elementary.log(ratio) if ratio > 0 else np.nan
    else:
        for row in range(len(y)):
            residuals[row] = (values[row] - y[row]) * weights[row]
    return dot(residuals, residuals)


@helper
def _linearise(state: State, count: int, free: int) -> None:
    """The slopes by finite differences, and the products of each pair, scaled to length 1."""
    slopes, constants, lengths = state.slopes, state.constants[:count], state.lengths
    residuals = slopes[free]
    for i in range(free):
        k, slope = state.free[i], slopes[i]
        value, nudge = constants[k], 1e-7 * constants[k] if constants[k] else 1e-7
        constants[k] = value + nudge
        _residuals(state, constants, slope)
        constants[k] = value
        for row in range(len(slope)):
            slope[row] -= residuals[row]
        length = np.sqrt(dot(slope, slope)) + 1e-100
        lengths[i], unit = length / nudge, 1 / length
        for row in range(len(slope)):
            slope[row] *= unit
    for i in range(free):
        for j in range(i, free + 1):
            state.products[i, j] = dot(slopes[i], slopes[j])


@helper
def _step(state: State, count: int, free: int, damping: float) -> None:
    """Solve the damped normal equations by elimination, and put the new constants in `trial`."""
    equations = state.equations
    for i in range(free):
        for j in range(i, free + 1):
            equations[i, j] = state.products[i, j] + damping * (i == j)
        for above in range(i):
            ratio = equations[above, i] / equations[above, above]
            for j in range(i, free + 1):
                equations[i, j] -= ratio * equations[above, j]
    for k in range(count):
        state.trial[k] = state.constants[k]
    for i in range(free - 1, -1, -1):
        for j in range(i + 1, free):
            equations[i, free] -= equations[i, j] * equations[j, free]
        equations[i, free] /= equations[i, i]
        state.trial[state.free[i]] -= equations[i, free] / state.lengths[i]


@kernel
def _descend(state: State, code: np.ndarray, count: int, free: int, steps: int) -> float:
    prune(state.machine.listing, code)
    residuals, damping = state.slopes[free], 1e-3
    error = _residuals(state, state.constants[:count], residuals)
    for row in range(len(state.y)):
        state.values[row] = output(state.machine, 0, np.float64)[row]
    _linearise(state, count, free)
    for _ in range(steps if error < np.inf else 0):
        _step(state, count, free, damping)
        trial = _residuals(state, state.trial[:count], residuals)
        if not trial < error:
            damping = max(4 * damping, 1e-11)
            if damping > 1e3 or error <= state.floor:
                break
            continue
        settled = error - trial < 0.02 * error / len(state.y) and damping < 1e-5
        error, damping = trial, max(damping / 5, 1e-13)
        for k in range(count):
            state.constants[k] = state.trial[k]
        if settled:
            break
        _linearise(state, count, free)
    return error
