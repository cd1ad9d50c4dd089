"""Three changes to the way that numba compiles our kernels.

Computed indices never count from the end. Allowing for a negative `i` in `array[i]` costs a few
instructions each time, and our kernels do little else. `array[-1]` works as usual.

A helper stays a call. Copied into each caller it would crowd the hot loops, and compile slowly.

A helper is compiled once, not again for each kind of caller and each helper that leads to it.
"""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase, DefaultPassBuilder, Flags
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.lowering import Lower
from numba.core.targetconfig import ConfigStack
from numba.core.typed_passes import NativeLowering, NopythonTypeInference
from numba.core.typing.templates import infer, infer_global, make_overload_template


def _unsigned(index: types.Type) -> types.Type:
    if isinstance(index, types.BaseTuple):
        return types.BaseTuple.from_types([_unsigned(part) for part in index])
    return types.uint64 if isinstance(index, types.Integer) else index


@register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignedIndices(FunctionPass):
    _name = "cgplib_unsigned_indices"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for step, signature in list(state.calltypes.items()):
            indexes = isinstance(step, ir.SetItem) or getattr(step, "op", None) == "getitem"
            if indexes and isinstance(signature.args[0], types.Array):
                array, index, *value = signature.args
                del state.calltypes[step]
                state.calltypes[step] = signature.replace(args=(array, _unsigned(index), *value))
        return True


class _ApartLower(Lower):
    def pre_lower(self) -> None:
        super().pre_lower()
        self.builder.function.attributes.add("noinline")


@register_pass(mutates_CFG=True, analysis_only=False)
class _ApartLowering(NativeLowering):
    _name = "cgplib_apart_lowering"
    lowering_class = _ApartLower


class _LinkedLate(JITCodeLibrary):
    """A helper's code. It takes in the helpers that it calls only when a kernel takes it in."""

    _linking_libraries: list

    def finalize(self) -> None:
        callees = dict.fromkeys(self._linking_libraries)
        self.ours = [callee for callee in callees if isinstance(callee, _LinkedLate)]
        self._linking_libraries = [callee for callee in callees if callee not in self.ours]
        super().finalize()

    def _get_module_for_linking(self) -> Any:
        if self._shared_module is None:
            module = super()._get_module_for_linking()
            for callee in self.ours:
                module.link_in(callee._get_module_for_linking(), preserve=True)
        return self._shared_module


class ForwardIndices(CompilerBase):
    lowering: type = NativeLowering

    def define_pipelines(self) -> list:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.add_pass_after(_UnsignedIndices, NopythonTypeInference)
        pipeline.passes = [
            (self.lowering if step is NativeLowering else step, about)
            for step, about in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]


class KeptApart(ForwardIndices):
    lowering = _ApartLowering

    def define_pipelines(self) -> list:
        name = self.state.func_id.func_qualname
        self.state.library = _LinkedLate(self.state.targetctx.codegen(), name)
        return super().define_pipelines()


def callable_from_kernels(function: Callable, options: dict[str, Any]) -> Callable:
    """Like numba's `register_jitable`, whose callees inherit the options of each caller."""
    options = {**options, "no_cpython_wrapper": True}
    overload: Any = make_overload_template(function, lambda *_: function, options, False, "never")

    class CompiledOnce(overload):
        def _get_impl(self, args: Any, kws: Any) -> Any:
            with ConfigStack().enter(Flags()):
                return super()._get_impl(args, kws)

    infer(CompiledOnce)
    infer_global(function, types.Function(CompiledOnce))
    return function
