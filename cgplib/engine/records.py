"""How kernels see a NumPy record: as a pointer, so that it can be passed about and changed."""

from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)


def record(**fields: Any) -> np.ndarray:
    """Named numbers that may change. Kernels write `r.name`, and Python `r["name"]`."""
    kinds: tuple = tuple(map(type, fields.values()))
    return np.array(tuple(fields.values()), _dtype(tuple(fields), kinds))


@cache
def _dtype(names: tuple, kinds: tuple) -> np.dtype:
    return np.dtype(list(zip(names, kinds, strict=True)), align=True)


class Fields(types.Type):
    """A pointer to named values. `fields` has the stored type and the byte offset of each."""

    fields: dict[str, tuple[types.Type, int]]


class RecordType(Fields):
    def __init__(self, stored: types.Record) -> None:
        self.fields = {name: (stored.typeof(name), stored.offset(name)) for name in stored.fields}
        super().__init__(f"&{stored}")


register_model(RecordType)(models.OpaqueModel)


def when_read(stored: types.Type) -> types.Type:
    """Small integers are read as int64, so that arithmetic on genes is Python's own."""
    if isinstance(stored, types.Record):
        return RecordType(stored)
    small = isinstance(stored, types.Integer) and stored.bitwidth < 64
    return types.int64 if small else types.unliteral(stored)


def load(context: Any, builder: Any, stored: types.Type, pointer: Any) -> Any:
    if isinstance(stored, types.Record):
        return builder.bitcast(pointer, context.get_value_type(types.voidptr))
    held = _held_as(stored)
    value = builder.load(builder.bitcast(pointer, context.get_value_type(held).as_pointer()))
    return context.cast(builder, _by_width(builder, value, held), held, when_read(stored))


def store(
    context: Any, builder: Any, stored: types.Type, pointer: Any, given: Any, value: Any
) -> None:
    held = _held_as(stored)
    value = context.cast(builder, context.cast(builder, value, given, stored), stored, held)
    _by_width(
        builder, builder.store(value, builder.bitcast(pointer, value.type.as_pointer())), held
    )


def _held_as(stored: types.Type) -> types.Type:
    return types.uint8 if stored == types.boolean else stored


def _by_width(builder: Any, access: Any, held: Any) -> Any:
    """Tell LLVM that numbers of other widths lie elsewhere: storing a gene changes no counter."""
    node, start = builder.module.add_metadata, ir.IntType(64)(0)
    width = node([f"{held.bitwidth} bits", node(["cgplib"]), start])
    access.set_metadata("tbaa", node([width, width, start]))
    return access


def field(context: Any, builder: Any, kind: Fields, pointer: Any, name: str) -> tuple[Any, Any]:
    """A field's stored type, and a pointer to it."""
    stored, offset = kind.fields[name]
    return stored, builder.gep(pointer, [context.get_constant(types.int64, offset)])


@infer_getattr
class _FieldTypes(AttributeTemplate):
    key = Fields

    def generic_resolve(self, kind: Fields, name: str) -> types.Type | None:
        return when_read(kind.fields[name][0]) if name in kind.fields else None


@lower_getattr_generic(RecordType)
def _get(context: Any, builder: Any, kind: RecordType, pointer: Any, name: str) -> Any:
    return load(context, builder, *field(context, builder, kind, pointer, name))


@lower_setattr_generic(RecordType)
def _set(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    kind, given = signature.args
    store(context, builder, *field(context, builder, kind, args[0], name), given, args[1])
