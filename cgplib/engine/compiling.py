"""Compiles the parts of a run separately, and joins them when the run starts.

A search calls `mutate`, `decode` and `score` through pointers. So each part is compiled once,
whatever it is later combined with, and a part written in a notebook is as fast as a built-in one.
"""

import ctypes
import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    models,
    register_model,
    unbox,
)
from numba.np.arrayobj import populate_array

from cgplib.engine.pipelines import ForwardIndices, KeptApart, callable_from_kernels


def _source_key() -> str:
    package = Path(__file__).parents[1]
    folders = ("engine", "representations", "problems", "search", "estimators")
    core = (*(f"{folder}/**/*" for folder in folders), "program", "functions")
    digest = hashlib.sha256(f"{numba.__version__} {np.__version__}".encode())
    for path in sorted(path for pattern in core for path in package.glob(f"{pattern}.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


SOURCE_KEY = _source_key()

# Genes are unsigned. numba makes a float of a variable that is now signed and now unsigned.
signed: Any = np.int64


def _options(function: Callable) -> dict[str, Any]:
    # Kernels never allocate, so they can do without reference counting (_nrt),
    # though numba insists on it wherever an array is returned.
    returns_array = function.__annotations__.get("return") in (np.ndarray, "np.ndarray")
    return {
        "_nrt": returns_array,
        "error_model": "numpy",
        "no_cfunc_wrapper": True,
        "pipeline_class": ForwardIndices,
    }


def helper(function: Callable) -> Any:
    """Mark a function that kernels call."""
    return callable_from_kernels(function, {**_options(function), "pipeline_class": KeptApart})


def inline(function: Callable) -> Any:
    """Mark a function that kernels call and that is too small to be worth a jump."""
    return callable_from_kernels(function, {**_options(function), "forceinline": True})


def kernel(function: Callable, variant: str = "", **options: Any) -> Any:
    """Compile on first use, release the GIL, and keep the machine code on disk."""
    # numba notices edits to a function's own file only. It names cache files after the
    # function, so a name that holds the key of all the sources can never be stale.
    function.__qualname__ += f"_{variant}_{SOURCE_KEY}"
    return numba.njit(**{**_options(function), "nogil": True, "cache": True, **options})(function)


class State:
    """Named numbers, arrays and kernels, which compiled code reads through a single pointer.

    The fields are fixed once given; what changes during a run lives in the arrays.
    """

    def __init__(self, **fields: Any) -> None:
        self.__dict__.update(fields)
        words: list[int] = []
        layout = {}
        for name, value in fields.items():
            kind, packed = _pack(value)
            layout[name] = kind, len(words)
            words += packed
        self._words = np.array(words, np.int64)
        self._address = address_of(self._words)
        key = " ".join([f"{name}:{kind.name}" for name, (kind, _) in layout.items()])
        if key not in _STATE_TYPES:  # by name, since hashing numba's types is slow
            _STATE_TYPES[key] = StateType(key, layout)
        self._numba_type_ = _STATE_TYPES[key]

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(name)

    def __reduce__(self) -> Any:
        # A copy would keep the original's addresses, and write to memory that it does not own.
        raise TypeError("a run in progress cannot be copied or pickled; use its result()")


class Fixed(int):
    """A State's field that is built into the machine code: another value compiles anew."""


class Kernel:
    """A compiled function bound to its first argument, a State. Other kernels can call it."""

    def __init__(self, function: Any, state: State, signature: Any) -> None:
        self.function, self.state = function, state
        self.type, self.entry = _compile(function, state._numba_type_, signature)

    def __call__(self, *arguments: Any) -> Any:
        return self.function(self.state, *arguments)


def address_of(array: np.ndarray) -> int:
    """The first field of NumPy's C struct: ten times quicker to read than `array.ctypes.data`."""
    return ctypes.c_ssize_t.from_address(id(array) + object.__basicsize__).value


# The rest teaches numba the two classes above.


class StateType(types.Type):
    def __init__(self, key: str, layout: dict[str, tuple[types.Type, int]]) -> None:
        self.fields = layout
        super().__init__(f"State_{hashlib.sha256(key.encode()).hexdigest()[:12]}")


class KernelType(types.Callable, types.Type):
    def __init__(self, signature: Any) -> None:
        self.signature = signature
        super().__init__(f"Kernel[{signature}]")

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        return self.signature.replace(recvr=self)

    def get_call_signatures(self) -> tuple:
        return [self.signature], False

    def get_impl_key(self, sig: Any) -> type:
        return KernelType


register_model(StateType)(models.OpaqueModel)
register_model(KernelType)(models.OpaqueModel)
_STATE_TYPES: dict[str, StateType] = {}
_literal = cache(types.literal)
_WORD, _POINTER = ir.IntType(64), cgutils.voidptr_t


@cache
def _array_type(dtype: np.dtype, dimensions: int) -> types.Array:
    return types.Array(numba.from_dtype(dtype), dimensions, "C")


@cache
def _compile(function: Any, state: StateType, signature: Any) -> tuple[KernelType, int]:
    arguments = (state, *signature.args)
    function.compile(arguments)
    result = function.overloads[arguments]
    if result.signature.return_type != signature.return_type:
        raise TypeError(f"{function.__name__} must return {signature.return_type}")
    entry = result.library.get_pointer_to_function(result.fndesc.llvm_func_name)
    return KernelType(signature), entry


def _pack(value: Any) -> tuple[types.Type, list[int]]:
    """The type that compiled code sees for a field, and the 64-bit words that hold it."""
    if isinstance(value, np.ndarray) and value.flags.c_contiguous:
        return _array_type(value.dtype, value.ndim), [address_of(value), *value.shape]
    if isinstance(value, Fixed):
        return _literal(int(value)), []
    if isinstance(value, int | np.integer) and value >= 0:
        return types.int64, [int(value)]
    if isinstance(value, float):
        return types.float64, [int(np.float64(value).view(np.int64))]
    if isinstance(value, State):
        return value._numba_type_, [value._address]
    if isinstance(value, Kernel):
        return value.type, [value.entry, value.state._address]
    raise TypeError(f"a State cannot hold {value!r}")


def _word(builder: Any, pointer: Any, offset: int) -> Any:
    """Load a word that never changes and is not negative, which spares indices their checks."""
    words = builder.bitcast(pointer, _WORD.as_pointer())
    word = builder.load(builder.gep(words, [_WORD(offset)]))
    word.set_metadata("invariant.load", builder.module.add_metadata([]))
    word.set_metadata("range", builder.module.add_metadata([_WORD(0), _WORD(-(2**63))]))
    return word


@infer_getattr
class _StateFields(AttributeTemplate):
    key = StateType

    def generic_resolve(self, state: StateType, name: str) -> types.Type | None:
        return types.unliteral(state.fields[name][0]) if name in state.fields else None


@lower_getattr_generic(StateType)
def _read_field(context: Any, builder: Any, state: StateType, pointer: Any, name: str) -> Any:
    kind, offset = state.fields[name]
    if isinstance(kind, types.IntegerLiteral):
        return _WORD(kind.literal_value)
    place = builder.gep(pointer, [_WORD(8 * offset)])
    if isinstance(kind, KernelType):
        return place
    if kind == types.float64:
        return builder.load(builder.bitcast(place, ir.DoubleType().as_pointer()))
    first = _word(builder, place, 0)
    if isinstance(kind, StateType):
        return builder.inttoptr(first, _POINTER)
    if kind == types.int64:
        return first
    array = context.make_array(kind)(context, builder)
    shape = [_word(builder, place, 1 + axis) for axis in range(kind.ndim)]
    strides = [_WORD(context.get_abi_sizeof(context.get_data_type(kind.dtype)))]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    data = builder.inttoptr(first, array.data.type)
    return populate_array(array, data, shape, strides, strides[-1], meminfo=None)._getvalue()


def call_entry(context: Any, builder: Any, entry: Any, signature: Any, arguments: Any) -> Any:
    """Call the compiled function at an address, and pass on any exception that it raises."""
    convention, result = context.call_conv, signature.return_type
    kind = convention.get_function_type(result, signature.args)
    function = builder.inttoptr(entry, kind.as_pointer())
    status, value = convention.call_function(builder, function, result, signature.args, arguments)
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return value


@lower_builtin(KernelType, KernelType, types.VarArg(types.Any))
def _call_kernel(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    entry, state = (_word(builder, arguments[0], offset) for offset in (0, 1))
    bound = [builder.inttoptr(state, _POINTER), *arguments[1:]]
    return call_entry(context, builder, entry, signature, bound)


@unbox(StateType)
def _unbox_state(kind: StateType, state: Any, c: Any) -> NativeValue:
    address = c.pyapi.object_getattr_string(state, "_address")
    pointer = c.pyapi.long_as_voidptr(address)
    c.pyapi.decref(address)
    return NativeValue(pointer)
