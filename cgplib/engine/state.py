"""Named numbers, arrays and functions, which compiled code reads through a single pointer."""

import hashlib
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import NativeValue, lower_getattr_generic, models, register_model, unbox

from cgplib.engine.calls import BoundType
from cgplib.engine.records import Fields, field
from cgplib.engine.spans import WORD, Span, fixed_word, make_span, span_of


class State:
    """The fields are fixed once given; what changes during a run lives in arrays and records."""

    def __init__(self, **fields: Any) -> None:
        self.__dict__.update(fields)
        words: list[int] = []
        layout = {}
        for name, value in fields.items():
            kind, packed = pack(value)
            layout[name] = kind, 8 * len(words)
            words += packed
        self._words = np.array(words, np.int64)
        self._address = self._words.ctypes.data
        key = " ".join([f"{name}:{kind.name}" for name, (kind, _) in layout.items()])
        if key not in _STATE_TYPES:  # by name, since hashing numba's types is slow
            _STATE_TYPES[key] = StateType(key, layout)
        self._type = _STATE_TYPES[key]

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(name)

    def __reduce__(self) -> Any:
        # A copy would keep the original's addresses, and write to memory that it does not own.
        raise TypeError("a run in progress cannot be copied or pickled; use its result()")


class Fixed(int):
    """A State's field that is built into the machine code: another value compiles anew."""


class Bound:
    """Compiled code at an address, with the State that it takes as its first argument."""

    type: BoundType
    entry: int
    state: State


def pack(value: Any) -> tuple[types.Type, list[int]]:
    """The type that compiled code sees for a value, and the 64-bit words that hold it."""
    if isinstance(value, np.ndarray) and value.flags.c_contiguous:
        return _span_of(value.dtype, value.ndim), [value.ctypes.data, *value.shape]
    if isinstance(value, Fixed):
        return _literal(int(value)), []
    if isinstance(value, int | np.integer) and value >= 0:
        return types.int64, [int(value)]
    if isinstance(value, float):
        return types.float64, [int(np.float64(value).view(np.int64))]
    if isinstance(value, State):
        return value._type, [value._address]
    if isinstance(value, Bound):
        return value.type, [value.entry, value.state._address]
    if callable(value):  # for `call_python`
        return types.voidptr, [id(value)]
    raise TypeError(f"a State cannot hold {value!r}")


# The rest teaches numba the classes above.


class StateType(Fields):
    def __init__(self, key: str, layout: dict[str, tuple[types.Type, int]]) -> None:
        self.fields = layout
        super().__init__(f"State_{hashlib.sha256(key.encode()).hexdigest()[:12]}")


register_model(StateType)(models.OpaqueModel)
_STATE_TYPES: dict[str, StateType] = {}
_literal, _span_of = cache(types.literal), cache(span_of)


def _unpack(context: Any, builder: Any, kind: types.Type, place: Any) -> Any:
    """The reverse of `pack`."""
    if isinstance(kind, types.IntegerLiteral):
        return WORD(kind.literal_value)
    if isinstance(kind, BoundType):
        return place
    if kind == types.float64:
        return builder.load(builder.bitcast(place, ir.DoubleType().as_pointer()))
    if kind == types.int64:
        return fixed_word(builder, place, 0)
    pointer = builder.inttoptr(fixed_word(builder, place, 0), cgutils.voidptr_t)
    if isinstance(kind, Span):
        shape = [fixed_word(builder, place, 1 + axis) for axis in range(kind.ndim)]
        return make_span(context, builder, kind, pointer, shape)
    return builder.bitcast(pointer, context.get_value_type(kind))


@lower_getattr_generic(StateType)
def _read_field(context: Any, builder: Any, state: StateType, pointer: Any, name: str) -> Any:
    return _unpack(context, builder, *field(context, builder, state, pointer, name))


@unbox(StateType)
def _state_from_python(kind: StateType, address: Any, c: Any) -> NativeValue:
    return NativeValue(c.pyapi.long_as_voidptr(address))


@unbox(Span)
def _span_from_python(kind: Span, words: Any, c: Any) -> NativeValue:
    first, *shape = (
        c.pyapi.long_as_longlong(c.pyapi.list_getitem(words, k)) for k in range(1 + kind.ndim)
    )
    data = c.builder.inttoptr(first, cgutils.voidptr_t)
    return NativeValue(make_span(c.context, c.builder, kind, data, shape))
