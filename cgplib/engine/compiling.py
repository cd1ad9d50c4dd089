"""Marks functions for numba, compiles them when first needed, and keeps the result on disk."""

import hashlib
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property, partial, update_wrapper, wraps
from pathlib import Path
from pkgutil import resolve_name
from types import FunctionType
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import binding
from numba import types
from numba.extending import lower_builtin, type_callable

from cgplib.engine.calls import BoundType, entry_of
from cgplib.engine.state import Bound, State, pack

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}  # x / 0 is infinite, as in NumPy
_CORE = ("engine", "program", "accelerators", "representations", "problems", "search")
_PACKAGE = Path(__file__).parents[1]
_COMPILING = threading.RLock()


def _digest(texts: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(texts).encode()).hexdigest()[:16]


@cache
def _sources(*patterns: str) -> str:
    paths = {path.as_posix(): path for each in patterns for path in _PACKAGE.glob(each)}
    return _digest(paths[name].read_text("utf-8") for name in sorted(paths))


SOURCE_KEY = _sources("functions.py", *(f"{folder}/**/*.py" for folder in _CORE))


def cpu() -> str:
    """The name and features of the CPU that numba compiles for."""
    name, features = numba.config.CPU_NAME or binding.get_host_cpu_name(), numba.config.CPU_FEATURES
    return f"{name} {binding.get_host_cpu_features().flatten() if features is None else features}"


class helper:
    """A function that kernels call. Called from Python, it runs as Python."""

    def __init__(self, function: Callable, variant: str = "", **options: Any) -> None:
        function.__qualname__ += variant  # numba tells those made from one `def` apart by name
        update_wrapper(self, function)
        self.py_func, self._options = function, {"forceinline": False, **options}
        # numba's `overload` would compile it again for each set of options that its callers have.
        type_callable(self)(lambda typing: wraps(function)(partial(self._signature, typing)))
        lower_builtin(self, types.VarArg(types.Any))(self._generate_call)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.py_func(*arguments, **named)

    def __reduce__(self) -> tuple:
        """By name. numba pickles a kernel's closure to find it in the cache."""
        return resolve_name, (f"{self.py_func.__module__}:{self.py_func.__qualname__}",)

    @cached_property
    def _dispatcher(self) -> Any:
        return numba.njit(self.py_func, no_cpython_wrapper=True, **_OPTIONS, **self._options)

    def _signature(self, typing: Any, *kinds: Any, **named: Any) -> Any:
        """Compiled once for integers, where a jitted function is compiled for each constant."""
        jitted = typing.resolve_value_type(self._dispatcher)
        return jitted.get_call_type(typing, tuple(map(types.unliteral, kinds)), named)

    def _generate_call(self, context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.get_function(numba.typeof(self._dispatcher), signature)(builder, args)


def inline(function: Callable) -> Any:
    """A helper that is too small to be worth a jump."""
    return helper(function, forceinline=True)


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """LLVM calls back into Python as it compiles or loads, and an exception there would be lost."""
    usual, pressed = signal.getsignal(signal.SIGINT), []
    if threading.current_thread() is not threading.main_thread() or usual is None:
        yield
        return
    signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
        if pressed:
            signal.raise_signal(signal.SIGINT)


class Compiled(NamedTuple):
    from_python: Callable
    entry: int  # the address at which other kernels call it
    returns: types.Type
    dispatcher: Any  # owns the machine code


class kernel:
    """A function that is compiled on its own, and runs without the GIL.

    Kernels that a factory makes from one `def` differ in `variant`. One that holds a user's code
    has the variant None, and is never kept on disk.
    """

    def __init__(self, function: Callable, variant: str | None = "") -> None:
        update_wrapper(self, function)
        self.py_func: Any = function
        self._variant, self._compiled = variant, dict[tuple, Compiled]()

    def __call__(self, *arguments: Any) -> Any:
        kinds, values = zip(*map(_argument, arguments), strict=True)
        return self.compiled(kinds).from_python(*values)

    def compiled(self, kinds: tuple) -> Compiled:
        key = tuple([kind.name for kind in kinds])
        if key not in self._compiled:
            with _COMPILING, _ctrl_c_held_back():
                self._compiled[key] = self._compiled.get(key) or self._compile(kinds)
        return self._compiled[key]

    def _compile(self, kinds: tuple) -> Compiled:
        if numba.config.DISABLE_JIT:
            raise RuntimeError("cgplib's kernels must be compiled: unset NUMBA_DISABLE_JIT")
        given = self.py_func
        function = FunctionType(given.__code__, given.__globals__, closure=given.__closure__)
        function.__qualname__ = f"{given.__name__}_{self._key(kinds)}"
        jit = partial(numba.njit, function, nogil=True, forceinline=False, **_OPTIONS)
        try:
            dispatcher = jit(cache=self._variant is not None)
        except RuntimeError:  # no folder can be written to: compile in each process
            dispatcher = jit()
        from_python, result = dispatcher.compile(kinds), dispatcher.overloads[kinds]
        return Compiled(from_python, entry_of(result), result.signature.return_type, dispatcher)

    def _key(self, kinds: tuple) -> str:
        """All that the machine code depends on.

        numba names its cache files after the function. Under such a name they are never stale,
        and two processes that compile at once can only write the same thing.
        """
        folder = self.py_func.__module__.split(".")[1:2]
        code = SOURCE_KEY, _sources(*(f"{name}/*.py" for name in folder)), self._variant, kinds
        compiler = cpu(), numba.config.BOUNDSCHECK, numba.__version__, np.__version__
        return _digest(map(str, (*code, *compiler)))


def _argument(value: Any) -> tuple[types.Type, Any]:
    kind, words = pack(value)
    if isinstance(value, np.ndarray):
        return kind, words
    return kind, words[0] if isinstance(value, State) else value


class Kernel(Bound):
    """A kernel bound to its first argument, a State. Other kernels can call it."""

    def __init__(self, function: Any, state: State, signature: Any) -> None:
        self.function, self.state = function, state
        result = function.compiled((state._type, *signature.args))
        if result.returns != signature.return_type:
            raise TypeError(f"{function.__name__} must return {signature.return_type}")
        self.type, self.entry = _bound_type(signature), result.entry

    def __call__(self, *arguments: Any) -> Any:
        return self.function(self.state, *arguments)


_bound_type = cache(BoundType)
