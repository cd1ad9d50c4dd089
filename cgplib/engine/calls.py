"""Calls from one kernel to another by address, and back to Python. An exception passes through.

numba's manual offers `cfunc` for such calls, but that swallows exceptions: a user's own, and
Ctrl-C. So these use the convention by which numba's own functions call each other.
"""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model

from cgplib.engine.spans import fixed_word


def entry_of(compiled: Any) -> int:
    """The address of the machine code, for one of a jitted function's `overloads`."""
    return compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)


class BoundType(types.Callable, types.Type):
    """A pointer to two words: the address of a kernel, and that of its State."""

    def __init__(self, signature: Any) -> None:
        self.signature = signature
        super().__init__(f"Kernel[{signature}]")

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        return self.signature.replace(recvr=self)

    def get_call_signatures(self) -> tuple:
        return [self.signature], False

    def get_impl_key(self, sig: Any) -> type:
        return BoundType


register_model(BoundType)(models.OpaqueModel)


def _call(context: Any, builder: Any, entry: Any, signature: Any, arguments: Any) -> Any:
    """Call the compiled function at an address, and pass on any exception that it raises."""
    convention, result = context.call_conv, signature.return_type
    kind = convention.get_function_type(result, signature.args)
    function = builder.inttoptr(entry, kind.as_pointer())
    status, value = convention.call_function(builder, function, result, signature.args, arguments)
    with builder.if_then(status.is_error, likely=False):
        convention.return_status_propagate(builder, status)
    return value


@lower_builtin(BoundType, BoundType, types.VarArg(types.Any))
def _call_bound(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    entry, state = (fixed_word(builder, arguments[0], offset) for offset in (0, 1))
    bound = [builder.inttoptr(state, cgutils.voidptr_t), *arguments[1:]]
    return _call(context, builder, entry, signature, bound)


@intrinsic
def call_compiled(typing: Any, entry: Any, state: Any, first: Any, second: Any) -> Any:
    """Call the kernel at address `entry`, which takes a state and two integers."""
    callee = types.none(state, types.int64, types.int64)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(context, builder, args[0], callee, args[1:])

    return types.none(types.int64, *callee.args), generate


@intrinsic
def call_python(typing: Any, function: Any) -> Any:
    """Call a State's Python function, without arguments, and pass on what it raises."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        python = context.get_python_api(builder)
        lock = python.gil_ensure()
        result = python.call_function_objargs(builder.bitcast(args[0], python.pyobj), [])
        python.decref(result)
        python.gil_release(lock)
        with builder.if_then(cgutils.is_null(builder, result), likely=False):
            context.call_conv.return_exc(builder)
        return context.get_dummy_value()

    return types.none(function), generate
