"""Machine instructions that numba has no word for. LLVM stands in for any that a CPU lacks."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from cgplib.engine.compiling import call_entry

LANES = 8  # numbers that `total` adds at once; part of the result's definition, on any CPU
WORD = ir.IntType(64)


def data_of(context: Any, builder: Any, kind: Any, array: Any, element: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(data, element.as_pointer())


def repeat(builder: Any, value: Any, width: int) -> Any:
    one = builder.insert_element(ir.VectorType(value.type, width)(None), value, WORD(0))
    return builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), width)(None))


def call_llvm(builder: Any, name: str, *arguments: Any) -> Any:
    """Call one of LLVM's own functions, whose result is of its first argument's type."""
    kind = ir.FunctionType(arguments[0].type, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}")
    return builder.call(function, arguments)


def gate_of(builder: Any, x: Any, y: Any, mask: Callable[[int], Any]) -> Any:
    """Every two-input gate is an XOR of some of x&y, x, y and 1. `mask` says which, for each."""
    with_x, without_x = (builder.xor(builder.and_(y, mask(t)), mask(t + 1)) for t in (0, 2))
    return builder.xor(builder.and_(x, with_x), without_x)


@intrinsic
def count_ones(typing: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, _, args: builder.ctpop(args[0])


@intrinsic
def pick(typing: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """One of two integers, chosen without a branch: for conditions that no CPU could guess."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        # The empty assembly hides the mask from LLVM, which would turn it back into a branch.
        hide = ir.FunctionType(WORD, [WORD])
        mask = builder.asm(hide, "", "=r,0", [builder.sext(args[0], WORD)], side_effect=False)
        return builder.xor(args[2], builder.and_(builder.xor(args[1], args[2]), mask))

    return types.int64(types.boolean, types.int64, types.int64), generate


@intrinsic
def move_genes(typing: Any, source: Any, start: Any, target: Any, to: Any, count: Any) -> Any:
    """target[to : to + count] = source[start : start + count]; the two may overlap."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        old, new = (
            builder.gep(data_of(context, builder, source, args[k], ir.IntType(32)), [args[k + 1]])
            for k in (0, 2)
        )
        cgutils.raw_memmove(builder, new, old, args[4], 4)
        return context.get_dummy_value()

    return types.none(source, types.int64, target, types.int64, types.int64), generate


@intrinsic
def multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, rounded once."""
    real = types.float64
    return real(real, real, real), lambda context, builder, _, args: builder.fma(*args)


@intrinsic
def pointer_to(typing: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.inttoptr(args[0], cgutils.voidptr_t)

    return types.voidptr(types.int64), generate


@intrinsic
def call_compiled(typing: Any, entry: Any, state: Any, first: Any, second: Any) -> Any:
    """Call the kernel at address `entry`, which takes a state and two integers."""
    callee = types.none(state, types.int64, types.int64)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return call_entry(context, builder, args[0], callee, args[1:])

    return types.none(types.int64, *callee.args), generate


@intrinsic
def call_c(typing: Any, entry: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """Call the C function at address `entry`, which takes four addresses."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(ir.VoidType(), [WORD] * 4)
        builder.call(builder.inttoptr(args[0], kind.as_pointer()), args[1:])
        return context.get_dummy_value()

    return types.none(*[types.int64] * 5), generate


@intrinsic
def total(typing: Any, numbers: Any) -> Any:
    """The sum of a multiple of LANES numbers, added in the same order on every CPU."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(ir.DoubleType(), LANES)
        data = data_of(context, builder, numbers, args[0], vector)
        size = context.make_array(numbers)(context, builder, args[0]).nitems
        sums = cgutils.alloca_once_value(builder, vector(None))
        with cgutils.for_range(builder, builder.udiv(size, WORD(LANES))) as loop:
            part = builder.load(builder.gep(data, [loop.index]), align=8)
            builder.store(builder.fadd(builder.load(sums), part), sums)
        parts = [builder.extract_element(builder.load(sums), WORD(i)) for i in range(LANES)]
        while len(parts) > 1:
            parts = [builder.fadd(a, b) for a, b in zip(parts[::2], parts[1::2], strict=True)]
        return parts[0]

    return types.float64(numbers), generate


@intrinsic(prefer_literal=True)
def apply_gate(
    typing: Any, words: Any, values: Any, out: Any, a: Any, b: Any, terms: Any, gate: Any
) -> Any:
    """values[out] = gate(values[a], values[b]), for rows of a constant number of `words`.

    `terms[gate]` has the masks for `gate_of`, so there is no branch for the CPU to guess wrong.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        width = words.literal_value
        vector = ir.VectorType(WORD, width)
        rows = data_of(context, builder, values, args[1], vector)
        x, y = (builder.load(builder.gep(rows, [row]), align=8) for row in args[3:5])
        table = data_of(context, builder, terms, args[5], ir.ArrayType(WORD, 4))

        def mask(term: int) -> Any:
            return repeat(builder, builder.load(builder.gep(table, [args[6], WORD(term)])), width)

        builder.store(gate_of(builder, x, y, mask), builder.gep(rows, [args[2]]), align=8)
        return context.get_dummy_value()

    return types.none(words, values, *[types.int64] * 3, terms, types.int64), generate
