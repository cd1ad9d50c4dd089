"""A program as SymPy equations."""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy

from cgplib.functions import Function
from cgplib.io.formulas import ALWAYS_FINITE, equations
from cgplib.io.own_functions import alone
from cgplib.io.straight_line import Steps
from cgplib.terms import Term, is_call

MAX_TERMS = 10_000  # of an expression written out in full
_MEANINGS: dict[str, Callable] = {
    "+": operator.add,
    "-": lambda *parts: parts[0] - parts[1] if len(parts) == 2 else -parts[0],
    "*": operator.mul,
    "/": operator.truediv,
    "&": sympy.And,
    "|": sympy.Or,
    "^": sympy.Xor,
    "~": sympy.Not,
    "abs": sympy.Abs,
    "power": sympy.Pow,
}


class finite(sympy.Function):
    """finite(x, fallback) is x, or the fallback where x is undefined or too large for a float."""

    @classmethod
    def eval(cls, value: Any, fallback: Any) -> Any:
        if value.is_number:
            number = value.evalf()
            return value if number.is_real and abs(number) <= sys.float_info.max else fallback

    def fdiff(self, argindex: int = 1) -> Any:
        return sympy.Integer(argindex == 1)

    def _eval_is_real(self) -> bool:
        return True

    @staticmethod
    def _imp_(value: Any, fallback: float) -> Any:  # what lambdify calls
        return np.where(np.isfinite(value), value, fallback)


@dataclass(frozen=True)
class Equations:
    """Each symbol's expression, in the order of working. Those of the outputs are among them."""

    inputs: tuple[sympy.Symbol, ...]
    steps: dict[sympy.Symbol, Any]
    outputs: tuple[sympy.Symbol, ...]

    def expressions(self) -> list[Any]:
        """One expression for each output, in terms of the inputs alone."""
        sizes: dict[Any, int] = {}
        whole: dict[Any, Any] = {}
        for symbol, step in self.steps.items():
            sizes[symbol] = sum(sizes.get(part, 1) for part in sympy.preorder_traversal(step))
            if sizes[symbol] > MAX_TERMS:
                raise ValueError(f"written out, this has over {MAX_TERMS:,} terms; use its steps")
            with sympy.evaluate(not step.has(finite)):
                whole[symbol] = step.xreplace(whole)
        return [whole[symbol] for symbol in self.outputs]

    def lambdify(self) -> Callable:
        """A NumPy function from an array for each input to a list of the outputs."""
        plain = {s: sympy.Symbol(f"_{k}") for k, s in enumerate([*self.inputs, *self.steps])}
        with sympy.evaluate(False):
            steps = [(plain[symbol], step.xreplace(plain)) for symbol, step in self.steps.items()]
        inputs, outputs = ([plain[s] for s in group] for group in (self.inputs, self.outputs))
        calls = {call for _, step in steps for call in step.atoms(sympy.Function)}
        known = {call.func.__name__: call._imp_ for call in calls if hasattr(call, "_imp_")}
        run = sympy.lambdify(inputs, outputs, [known, "numpy"], cse=lambda _: (steps, outputs))
        dtype = float if self.inputs[0].is_real else bool

        @np.errstate(all="ignore")
        def function(*columns: Any) -> list[np.ndarray]:
            columns = np.broadcast_arrays(*(np.asarray(column, dtype) for column in columns))
            return [np.broadcast_to(output, columns[0].shape) for output in run(*columns)]

        return function


def to_sympy(program: Any, protected: bool = True) -> Equations:
    """With `protected=False` it is plain algebra, the same only where every step is finite."""
    steps = Steps(program)
    steps.need("SymPy", "real", "boolean")
    real, fallback = steps.kind == "real", steps.interface.fallback
    inputs, lines, outputs = equations(steps)
    own = {
        function: _own(function, fallback, k)
        for k, function in enumerate(each for each in steps.functions if not each.built_in)
    }

    def build(part: Term) -> Any:
        if isinstance(part, str):
            return sympy.Symbol(part, real=True) if real else sympy.Symbol(part)
        if not is_call(part):
            return _number(part) if real else sympy.false
        head, parts = part[0], list(map(build, part[1:]))
        if isinstance(head, Function):
            return own[head](*parts)
        meaning = _MEANINGS.get(head) or getattr(sympy, head)
        if not (real and protected):
            return meaning(*parts)
        with sympy.evaluate(False):  # or x / x would become 1, even at 0
            value = meaning(*parts)
            return value if head in ALWAYS_FINITE else finite(value, _number(fallback))

    built: dict[Any, Any] = {}
    settled: dict[Any, Any] = {}  # constant gates, which lambdify cannot mix with arrays
    for name, part in lines:
        symbol, value = build(name), build(part)
        built[symbol] = value = value if real else value.xreplace(settled)
        if value is sympy.true or value is sympy.false:
            settled[symbol] = value
    return Equations(tuple(map(build, inputs)), built, tuple(map(build, outputs)))


def _number(value: float) -> Any:
    whole = float(value).is_integer() and abs(value) < 2**31
    return sympy.Integer(int(value)) if whole else sympy.Float(repr(float(value)), 17)


def _own(function: Function, fallback: float, number: int) -> Callable:
    """A user's gate as logic; a user's real function as an opaque one that can be evaluated."""
    if function.kind == "boolean":
        ones = [row for row, bit in enumerate(function.truth_table()) if bit]
        symbols = sympy.symbols(f"x:{function.arity}", cls=sympy.Dummy)
        logic = sympy.SOPform(symbols, ones)
        return lambda *parts: logic.xreplace(dict(zip(symbols, parts, strict=True)))
    program = alone(function, fallback)

    def evaluate(*values: Any) -> Any:
        columns = np.broadcast_arrays(*(np.asarray(value, float) for value in values))
        rows = np.column_stack([column.ravel() for column in columns])
        return program(rows).reshape(columns[0].shape)[()]

    name = function.name if function.name.isidentifier() else "own"
    # Numbered, so that it is never taken for one of SymPy's functions or for another lambda.
    return sympy.Function(f"{name}_{number}", real=True, _imp_=staticmethod(evaluate))
