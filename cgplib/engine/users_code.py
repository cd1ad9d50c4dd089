"""Compiles a user's function so that it behaves as it would in Python.

Left to itself, numba keeps the first values of global variables for good, reads beyond the end of
an array, and gives a number where Python would raise an error.
"""

import inspect
import math
import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import ir
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.errors import NumbaError
from numba.core.untyped_passes import IRProcessing
from numba.extending import is_jitted, overload

_OPTIONS = {"nopython": True, "boundscheck": True, "error_model": "numpy"}
_COMPILED: dict[tuple, tuple[Any, list]] = {}
_IN_PYTHON: dict[int, Callable] = {}


def plain(function: Any) -> Any:
    """Mark a function of yours to run as plain Python, so that `print` and a debugger work in it.

    It may be a primitive, a fitness, a mutation operator, a crossover or a selection.
    """
    original = getattr(function, "py_func", function)
    if not inspect.isfunction(original):
        raise TypeError(f"plain takes a Python function, not {function!r}")
    marked = _copy(original)
    marked.__qualname__, marked.__module__ = original.__qualname__, original.__module__
    vars(marked).update(vars(original), runs_as_python=True)
    return marked


def is_plain(function: Any) -> bool:
    return hasattr(function, "runs_as_python")


def _copy(f: Any) -> FunctionType:
    return FunctionType(f.__code__, f.__globals__, f.__name__, f.__defaults__, f.__closure__)


def as_users(given: Any, role: str, arguments: str) -> Callable:
    """The Python function behind what a user gave, if it can take these arguments."""
    function = getattr(given, "py_func", given)
    if not inspect.isfunction(function):
        raise ValueError(f"the {role} must be a Python function, not {given!r}")
    try:
        inspect.signature(function).bind(*arguments.split())
    except TypeError:
        name = function.__name__
        raise ValueError(f"the {role} {name} must take ({arguments}) as its arguments") from None
    return function


@cache
def through_python(function: Callable, returns: Any) -> Any:
    """A jitted function that goes back to Python to call this one."""
    _IN_PYTHON[key := id(function)] = function  # numba would pickle it, and all that it names

    def call(*values: Any) -> Any:
        with numba.objmode(result=returns):
            result = _call_in_python(key, values)
        return result

    return numba.njit(call)


def _call_in_python(key: int, values: tuple) -> Any:
    return _IN_PYTHON[key](*values)


def compile_users(function: Any, signature: Any = None, raises_as_python: bool = False) -> Any:
    """The function jitted with bounds checks, and anew whenever a value that it names has changed.

    The same goes for the jitted functions that it calls. With `raises_as_python`, `math` and
    `int` raise outside their domains too.
    """
    named = list(_named_by(function, set()))
    key = (function, signature, raises_as_python, *map(_summary, named))
    if key not in _COMPILED:
        options = {**getattr(function, "targetoptions", {}), **_OPTIONS}
        options["pipeline_class"] = _AsPython if raises_as_python else _Checked
        copy = _copy(getattr(function, "py_func", function))  # or numba would mistake its recursion
        jitted = numba.jit(signature, **options)(copy)
        _COMPILED[key] = jitted, named  # the machine code holds the addresses of large arrays
    return _COMPILED[key][0]


@contextmanager
def explained(need: str, *others: type[Exception]) -> Iterator[None]:
    """Turn a failure to compile into one line: numba's run to pages."""
    try:
        yield
    except (NumbaError, *others) as error:
        lines = [line for line in str(error).splitlines() if line.strip()]
        cause = [line for line in lines if not line.startswith("Failed in ")][:2]
        raise ValueError(f"{need}: {' '.join(' '.join(cause).split())}") from error


def _named_by(function: Any, seen: set) -> Iterator[Any]:
    """The values that numba would build into a function."""
    function = getattr(function, "py_func", function)
    names = sorted(names_in(function.__code__))
    waiting = [function.__globals__[name] for name in names if name in function.__globals__]
    waiting += [function.__defaults__, *(cell.cell_contents for cell in function.__closure__ or ())]
    while waiting:
        yield (value := waiting.pop())
        if isinstance(value, tuple):
            waiting += value
        elif (is_jitted(value) or inspect.ismodule(value)) and (value, function) not in seen:
            seen.add((value, function))
            if is_jitted(value):
                yield from _named_by(value, seen)
            else:
                waiting += [vars(value)[name] for name in names if name in vars(value)]


def names_in(code: CodeType) -> set[str]:
    """The global variables and attributes that code names, in its inner functions too."""
    inner = (names_in(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner)


def _summary(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype, value.shape, hash(value.tobytes())
    return repr(value) if isinstance(value, int | float | str) else id(value)


def _dividing(operation: Callable) -> Callable:
    """Python refuses to divide whole numbers by 0. The arguments, being NumPy's floats, do not."""

    def divide(a: Any, b: Any) -> Any:
        return operation(a, b)

    @overload(divide, jit_options={"error_model": "numpy"})
    def in_kernels(a, b):  # type: ignore[no-untyped-def]
        whole = all(isinstance(kind, types.Integer | types.Boolean) for kind in (a, b))

        def checked(a, b):  # type: ignore[no-untyped-def]
            if b == 0:
                raise ZeroDivisionError("integer division or modulo by zero")
            return operation(a, b)

        return checked if whole else lambda a, b: operation(a, b)

    return divide


@cache
def _raising(function: Callable) -> Any:
    """One of `math`'s functions, or `int`, with the errors that Python raises."""

    def to_whole(x: Any) -> Any:
        if not abs(x) < 2.0**63:
            raise OverflowError("too large for a 64-bit integer")
        return function(x)

    def to_float(*arguments: Any) -> Any:
        result, x, y = function(*arguments), arguments[0], arguments[-1]  # they take one or two
        if not math.isfinite(result) and math.isfinite(x) and math.isfinite(y):
            raise ValueError("math domain or range error")
        return result

    return numba.njit(to_whole if function in _TO_WHOLE else to_float, error_model="numpy")


_TO_WHOLE = (int, math.floor, math.ceil, math.trunc)
_MAY_FAIL = "sqrt exp expm1 log log2 log10 log1p pow sin cos tan asin acos sinh cosh acosh atanh"
_RAISING = {*_TO_WHOLE, *(getattr(math, name) for name in _MAY_FAIL.split())}
_DIVISIONS = {each: _dividing(each) for each in (operator.truediv, operator.floordiv, operator.mod)}


@register_pass(mutates_CFG=False, analysis_only=False)
class _Substitute(FunctionPass):
    """Points each call, and each division, at its checked form."""

    _name = "cgplib_substitute"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        as_python, code = isinstance(state.pipeline, _AsPython), state.func_ir
        steps = [step for block in code.blocks.values() for step in block.find_insts(ir.Assign)]
        called = {step.value.func.name for step in steps if getattr(step.value, "op", "") == "call"}
        known: dict[str, Any] = {}
        for step in steps:
            name, value, operation = step.target.name, step.value, getattr(step.value, "op", "")
            if isinstance(value, ir.Global | ir.FreeVar):
                known[name] = value.value
            elif operation == "getattr" and isinstance(known.get(value.value.name), ModuleType):
                known[name] = getattr(known[value.value.name], value.attr, None)
            elif operation == "binop":
                value.fn = _DIVISIONS.get(value.fn, value.fn)
            elif operation == "inplace_binop":
                value.immutable_fn = _DIVISIONS.get(value.immutable_fn, value.immutable_fn)
            if is_jitted(known.get(name)):
                step.value = ir.Global(name, compile_users(known[name]), step.loc)
            elif as_python and name in called and any(known.get(name) is f for f in _RAISING):
                step.value = ir.Global(name, _raising(known[name]), step.loc)
        return True


class _Checked(CompilerBase):
    def define_pipelines(self) -> list:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.add_pass_after(_Substitute, IRProcessing)
        pipeline.finalize()
        return [pipeline]


class _AsPython(_Checked):
    pass
