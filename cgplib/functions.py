"""The primitives. Each is defined here once: name, arity, meaning and how it prints.

Gates are written with & | ^ ~, so one call handles 64 rows. Real functions are protected by a
single rule, applied wherever they run: a result that is not finite, or an error, gives 1.
"""

import inspect
import itertools
from collections.abc import Callable, Iterable, Set
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numba import float64, uint64

from cgplib import checks
from cgplib.engine import elementary
from cgplib.engine.users_code import compile_users, explained, is_plain, through_python


@dataclass(frozen=True)
class Function:
    name: str
    kind: str  # "boolean", "real" or "action" (it moves a mower or a tape head)
    arity: int
    meaning: Callable
    template: str  # how it prints, with {0}, {1}, ... for its operands

    def __repr__(self) -> str:
        return self.name

    def truth_table(self) -> list[bool]:
        """A gate's output for each row of inputs, counting up from all zeros."""
        rows = itertools.product((np.False_, np.True_), repeat=self.arity)
        return [bool(self.meaning(*row)) for row in rows]

    @property
    def built_in(self) -> bool:
        return self in (ZERO, ONE, FUNCTIONS.get(self.name))

    def compiled(self) -> Any:
        """A user's function as numba compiles it, with its global variables as they are now."""
        number = float64 if self.kind == "real" else uint64
        if is_plain(self.meaning):
            return through_python(_in_python(self.meaning, self.kind), number)
        return compile_users(self.meaning, number(*[number] * self.arity), raises_as_python=True)


FUNCTIONS: dict[str, Function] = {}
OUTSIDE_DOMAIN = (ValueError, ArithmeticError, LookupError, AssertionError)


@cache
def _in_python(meaning: Callable, kind: str) -> Callable:
    """For a primitive marked `plain`. NumPy's numbers wrap and overflow as a kernel's do."""

    @np.errstate(all="ignore")
    def call(*values: Any) -> Any:
        if kind == "boolean":
            return meaning(*map(np.uint64, values))
        try:
            return float(meaning(*map(np.float64, values)))
        except OUTSIDE_DOMAIN:
            return np.nan

    return call


def _define(kind: str, template: str) -> Callable[[Callable], Callable]:
    def register(meaning: Callable) -> Callable:
        name, arity = meaning.__name__.strip("_"), meaning.__code__.co_argcount
        FUNCTIONS[name] = Function(name, kind, arity, meaning, template)
        return meaning

    return register


@_define("boolean", "{0} & {1}")
def and_(a: Any, b: Any) -> Any:
    return a & b


@_define("boolean", "{0} | {1}")
def or_(a: Any, b: Any) -> Any:
    return a | b


@_define("boolean", "{0} ^ {1}")
def xor(a: Any, b: Any) -> Any:
    return a ^ b


@_define("boolean", "~({0} & {1})")
def nand(a: Any, b: Any) -> Any:
    return ~(a & b)


@_define("boolean", "~({0} | {1})")
def nor(a: Any, b: Any) -> Any:
    return ~(a | b)


@_define("boolean", "~({0} ^ {1})")
def xnor(a: Any, b: Any) -> Any:
    return ~(a ^ b)


@_define("boolean", "{0} & ~{1}")
def and_not(a: Any, b: Any) -> Any:
    return a & ~b


@_define("boolean", "~{0}")
def not_(a: Any) -> Any:
    return ~a


@_define("boolean", "({0} & {1}) | (~{0} & {2})")
def mux(select: Any, if_set: Any, if_clear: Any) -> Any:
    return select & if_set | ~select & if_clear


@_define("real", "{0} + {1}")
def add(a: float, b: float) -> float:
    return a + b


@_define("real", "{0} - {1}")
def sub(a: float, b: float) -> float:
    return a - b


@_define("real", "{0} * {1}")
def mul(a: float, b: float) -> float:
    return a * b


@_define("real", "{0} / {1}")
def div(a: float, b: float) -> float:
    return a / b


@_define("real", "sin({0})")
def sin(a: float) -> float:
    return elementary.sine(a, 0)


@_define("real", "cos({0})")
def cos(a: float) -> float:
    return elementary.sine(a, 1)


@_define("real", "exp({0})")
def exp(a: float) -> float:
    return elementary.exp(a)


@_define("real", "log(abs({0}))")
def log(a: float) -> float:
    return elementary.log(abs(a))


@_define("real", "power(abs({0}), {1})")
def power(a: float, b: float) -> float:
    return elementary.power(abs(a), b)


@_define("real", "sqrt(abs({0}))")
def sqrt(a: float) -> float:
    return np.sqrt(abs(a))


# An action runs its operands in order, then gives the value below. frog also jumps by it.


@_define("action", "v8a({0}, {1})")
def v8a(a: Any, b: Any) -> Any:
    return a + b


@_define("action", "frog({0})")
def frog(a: Any) -> Any:
    return a


@_define("action", "progn({0}, {1})")
def progn(a: Any, b: Any) -> Any:
    return b


def zero() -> int:
    return 0


def one() -> int:
    return 1


# What an LGP register or a node of a cyclic graph holds before it is written. Never evolved.
ZERO = Function("zero", "any", 0, zero, "0")
ONE = Function("one", "real", 0, one, "1")  # with `initial=1`


def primitive(meaning: Callable, kind: str = "real", name: str | None = None) -> Function:
    """Make a function of your own, try it out, and compile it.

    A plain function given in `functions=` passes through here by itself.
    """
    checks.one_of("kind of function", kind, ("real", "boolean"))
    meaning = getattr(meaning, "py_func", meaning)  # already jitted by the user
    if not inspect.isfunction(meaning):
        raise TypeError(f"{meaning!r} is not a Python function; wrap it in one with def")
    name = name or meaning.__name__.strip("<>")
    arity = len(inspect.signature(meaning).parameters)
    checks.whole_number(f"the number of arguments of {name}", arity, 1, 16)
    operands = ", ".join(f"{{{k}}}" for k in range(arity))
    printed = name.replace("{", "{{").replace("}", "}}")
    function = Function(name, kind, arity, meaning, f"{printed}({operands})")
    need = "use & | ^ ~ alone" if kind == "boolean" else "return one number, and suit numba"
    mistakes = ArithmeticError, TypeError, ValueError, NameError
    with explained(f"the function {name} must {need}", *mistakes):
        _try_out(function)
        function.compiled()
    return function


def _try_out(function: Function) -> None:
    if function.kind == "real":
        with np.errstate(all="ignore"), suppress(*OUTSIDE_DOMAIN):
            float(function.meaning(*np.full(function.arity, 0.5)))
        return
    rows = np.array(list(itertools.product((0, 1), repeat=function.arity)), np.uint64)
    wanted = np.array(function.truth_table(), np.uint64)
    # Words that mix each row with its opposite tell `a & b` from `a and b`.
    for mask in (~np.uint64(0), np.uint64(1)):
        on_words = [function.meaning(*row) for row in rows * mask | rows[::-1] * ~mask]
        if on_words != list(wanted * mask | wanted[::-1] * ~mask):
            raise ValueError("it does not treat each of 64 bits as it treats one")


def function_set(functions: Iterable[str | Function | Callable], kind: str) -> tuple[Function, ...]:
    """Look up names and compile plain functions, for a problem of the given kind."""
    known = {name: f for name, f in FUNCTIONS.items() if f.kind == kind}
    if isinstance(functions, Set):  # its order, and so a seed's run, would differ between processes
        functions = sorted(functions, key=lambda f: getattr(f, "__name__", str(f)))
    if not isinstance(functions, Iterable):
        raise TypeError(f"functions must be a list such as {list(known)[:3]}, not {functions!r}")
    chosen = []
    for function in (
        functions.replace(",", " ").split() if isinstance(functions, str) else functions
    ):
        if isinstance(function, str):
            checks.one_of(f"{kind} function", function.lower(), known)
            function = known[function.lower()]
        elif not isinstance(function, Function):
            function = primitive(function, kind)
        if function.kind != kind:
            raise ValueError(f"{function.name} is a {function.kind} function, not a {kind} one")
        chosen.append(function)
    if not chosen:
        raise ValueError("functions is empty: give at least one")
    return tuple(chosen)
