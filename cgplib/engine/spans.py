"""How kernels see a NumPy array: as a span, which is an address and a shape and nothing more.

A span can be indexed, sliced along its first axis, measured and iterated over. It differs from
numba's own arrays in three ways, which make kernels quicker both to compile and to run:

- It counts no references. Whoever made the array keeps it alive.
- An index never counts from the end, and a slice is not cut to fit. NUMBA_BOUNDSCHECK=1 checks
  each index.
- Small integers are read as int64, so arithmetic on genes is Python's own.
"""

import operator
from functools import reduce
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import (
    intrinsic,
    lower_builtin,
    make_attribute_wrapper,
    models,
    overload,
    register_model,
    type_callable,
)

from cgplib.engine.records import load, store, when_read

WORD = ir.IntType(64)
LINE = 16  # 32-bit numbers in a cache line


def aligned(rows: int, width: int, dtype: Any) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    spare: np.ndarray = np.zeros(rows * width + 64, dtype)
    start = -spare.ctypes.data % 64 // spare.itemsize
    return spare[start : start + rows * width].reshape(rows, width)


class Span(types.IterableType):
    def __init__(self, dtype: types.Type, ndim: int = 1) -> None:
        self.dtype, self.ndim = dtype, ndim
        super().__init__(f"Span({dtype}, {ndim})")

    @property
    def iterator_type(self) -> types.Type:
        return _Iterator(self)

    def after(self, indices: int) -> types.Type:
        """What so many indices select."""
        return (
            Span(self.dtype, self.ndim - indices) if indices < self.ndim else when_read(self.dtype)
        )


class _Iterator(types.IteratorType):
    def __init__(self, span: Span) -> None:
        self.span = span
        super().__init__(f"iter({span})")

    @property
    def yield_type(self) -> types.Type:
        return self.span.after(1)


@register_model(Span)
class _SpanModel(models.StructModel):
    def __init__(self, manager: Any, span: Span) -> None:
        shape = types.UniTuple(types.int64, span.ndim)
        super().__init__(manager, span, [("data", types.CPointer(span.dtype)), ("shape", shape)])


@register_model(_Iterator)
class _IteratorModel(models.StructModel):
    def __init__(self, manager: Any, iterator: _Iterator) -> None:
        members = [("span", iterator.span), ("index", types.EphemeralPointer(types.int64))]
        super().__init__(manager, iterator, members)


make_attribute_wrapper(Span, "shape", "shape")


def assemble(context: Any, builder: Any, kind: types.Type, *members: Any) -> Any:
    """A value of a type that is a struct, from its members."""
    value = context.get_value_type(kind)(ir.Undefined)
    for place, member in enumerate(members):
        value = builder.insert_value(value, member, place)
    return value


def make_span(context: Any, builder: Any, kind: Span, data: Any, shape: list) -> Any:
    data = builder.bitcast(data, context.get_data_type(kind.dtype).as_pointer())
    return assemble(context, builder, kind, data, cgutils.pack_array(builder, shape))


def data_of(builder: Any, span: Any, element: Any) -> Any:
    """A pointer to a span's first item, read as `element`."""
    return builder.bitcast(builder.extract_value(span, 0), element.as_pointer())


def fixed_word(builder: Any, pointer: Any, offset: int) -> Any:
    """Load a word, and tell LLVM that it never changes and is not negative."""
    word = builder.load(builder.gep(builder.bitcast(pointer, WORD.as_pointer()), [WORD(offset)]))
    word.set_metadata("invariant.load", builder.module.add_metadata([]))
    word.set_metadata("range", builder.module.add_metadata([WORD(0), WORD(-(2**63))]))
    return word


def _locate(context: Any, builder: Any, span: Any, indices: list) -> tuple[Any, list]:
    """Where the indices lead, and the shape of what lies there."""
    shape, offset = cgutils.unpack_tuple(builder, builder.extract_value(span, 1)), None
    for index, length in zip(indices, shape, strict=False):
        if context.enable_boundscheck:
            with builder.if_then(builder.icmp_unsigned(">=", index, length), likely=False):
                context.call_conv.return_user_exc(builder, IndexError, ("outside a span",))
        offset = index if offset is None else builder.add(builder.mul(offset, length), index)
    rest = shape[len(indices) :]
    return builder.gep(builder.extract_value(span, 0), [reduce(builder.mul, rest, offset)]), rest


def _item(context: Any, builder: Any, kind: Span, span: Any, indices: list) -> Any:
    pointer, rest = _locate(context, builder, span, indices)
    if rest:
        return make_span(context, builder, kind.after(len(indices)), pointer, rest)
    return load(context, builder, kind.dtype, pointer)


def _indices(context: Any, builder: Any, kind: Any, index: Any) -> list:
    several = isinstance(kind, types.BaseTuple)
    pairs = zip(cgutils.unpack_tuple(builder, index), kind, strict=True) if several else None
    return [context.cast(builder, i, of, types.int64) for i, of in pairs or [(index, kind)]]


@type_callable(operator.getitem)
def _type_getitem(context: Any) -> Any:
    def typer(span: Any, index: Any) -> Any:
        if not isinstance(span, Span):
            return None
        if isinstance(index, types.SliceType):
            return span
        return span.after(len(index) if isinstance(index, types.BaseTuple) else 1)

    return typer


@type_callable(operator.setitem)
def _type_setitem(context: Any) -> Any:
    return lambda span, index, value: types.none if isinstance(span, Span) else None


@type_callable(len)
def _type_len(context: Any) -> Any:
    return lambda span: types.int64 if isinstance(span, Span) else None


@lower_builtin(operator.getitem, Span, types.Any)
def _getitem(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind, index = signature.args
    if not isinstance(index, types.SliceType):
        return _item(context, builder, kind, args[0], _indices(context, builder, index, args[1]))
    length, *rest = cgutils.unpack_tuple(builder, builder.extract_value(args[0], 1))
    part = context.make_helper(builder, index, args[1])
    start, stop = part.start, part.stop
    stop = builder.select(builder.icmp_signed("==", stop, WORD(2**63 - 1)), length, stop)  # [a:]
    data = builder.gep(builder.extract_value(args[0], 0), [reduce(builder.mul, rest, start)])
    return make_span(context, builder, kind, data, [builder.sub(stop, start), *rest])


@lower_builtin(operator.setitem, Span, types.Any, types.Any)
def _setitem(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind, index, given = signature.args
    pointer, _ = _locate(context, builder, args[0], _indices(context, builder, index, args[1]))
    store(context, builder, kind.dtype, pointer, given, args[2])
    return context.get_dummy_value()


@lower_builtin(len, Span)
def _len(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.extract_value(args[0], [1, 0])


@lower_builtin("getiter", Span)
def _getiter(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    index = cgutils.alloca_once_value(builder, WORD(0))
    return assemble(context, builder, signature.return_type, args[0], index)


@lower_builtin("iternext", _Iterator)
def _iternext(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    span, counter = (builder.extract_value(args[0], member) for member in (0, 1))
    index, result = builder.load(counter), context.make_helper(builder, signature.return_type)
    result.second = more = builder.icmp_signed("<", index, builder.extract_value(span, [1, 0]))
    with builder.if_then(more):
        result.first = _item(context, builder, signature.args[0].span, span, [index])
        # The empty assembly hides the count from LLVM, whose unrolling only slows short loops.
        step = builder.add(index, WORD(1))
        hidden = builder.asm(ir.FunctionType(WORD, [WORD]), "", "=r,0", [step], False)
        hidden.attributes.add("readnone")
        builder.store(hidden, counter)
    return result._getvalue()


def view(array: Any, dtype: Any, *shape: int) -> Any:
    """The start of a flat array, read as another type or shape. With no shape, as one record."""
    items = np.ndarray(shape or 1, dtype, array)
    return items if shape else items.view(np.recarray)[0]


@intrinsic
def _view(typing: Any, source: Any, dtype: Any, shape: Any) -> Any:
    kind = Span(dtype.dtype, len(shape)) if len(shape) else when_read(dtype.dtype)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        is_span, byte = isinstance(source, Span), cgutils.voidptr_t
        data = builder.extract_value(args[0], 0) if is_span else builder.inttoptr(args[0], byte)
        if not len(shape):
            return builder.bitcast(data, context.get_value_type(kind))
        return make_span(context, builder, kind, data, _indices(context, builder, shape, args[2]))

    return kind(source, dtype, shape), generate


@overload(view)
def _view_in_kernels(array, dtype, *shape):  # type: ignore[no-untyped-def]
    """Here `array` may also be an address."""
    return lambda array, dtype, *shape: _view(array, dtype, shape)


@intrinsic
def pointer_to(typing: Any, span: Any) -> Any:
    """For `numba.carray`, which makes the real array that a user's function expects."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.extract_value(args[0], 0)

    return types.CPointer(span.dtype)(span), generate


@intrinsic
def address_of(typing: Any, place: Any) -> Any:
    """Of a span or a record."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = builder.extract_value(args[0], 0) if isinstance(place, Span) else args[0]
        return builder.ptrtoint(pointer, WORD)

    return types.int64(place), generate


def span_of(dtype: np.dtype, ndim: int) -> types.Type:
    """The type of an array. One without dimensions is a single record."""
    return Span(numba.from_dtype(dtype), ndim) if ndim else when_read(numba.from_dtype(dtype))
