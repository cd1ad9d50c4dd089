"""Machine instructions that numba has no word for. LLVM stands in for any that a CPU lacks."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from cgplib.engine.spans import LINE, WORD, data_of

LANES = 8  # running sums in `add_to_lanes`; part of the result's definition, on any CPU


def repeat(builder: Any, value: Any, width: int) -> Any:
    """A vector with the value in each place."""
    one = builder.insert_element(ir.VectorType(value.type, width)(None), value, WORD(0))
    return builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), width)(None))


def call_llvm(builder: Any, name: str, *arguments: Any) -> Any:
    """Call one of LLVM's own functions, whose result is of its first argument's type."""
    kind = ir.FunctionType(arguments[0].type, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}")
    return builder.call(function, arguments)


@intrinsic
def count_ones(typing: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, _, args: builder.ctpop(args[0])


@intrinsic
def lowest_one(typing: Any, word: Any) -> Any:
    """The place of the lowest bit that is set, or 64."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), generate


@intrinsic
def highest_one(typing: Any, word: Any) -> Any:
    """The place of the highest bit that is set, in a word that has one."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.xor(builder.ctlz(args[0], cgutils.true_bit), WORD(63))

    return types.int64(types.int64), generate


@intrinsic
def remainder(typing: Any, number: Any, divisor: Any) -> Any:
    """number % divisor, for numbers from 0 to 2**32 - 1."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.urem(*(builder.trunc(x, ir.IntType(32)) for x in args)), WORD)

    return types.int64(types.int64, types.int64), generate


@intrinsic
def pick(typing: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """One of two integers, chosen without a branch: for conditions that no CPU could guess."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        chosen = builder.select(*args)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return types.int64(types.boolean, types.int64, types.int64), generate


@intrinsic
def move(typing: Any, source: Any, target: Any, count: Any) -> Any:
    """target[:count] = source[:count], for 32-bit numbers. The two may overlap."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        old, new = (data_of(builder, span, ir.IntType(32)) for span in args[:2])
        cgutils.raw_memmove(builder, new, old, args[2], 4)
        return context.get_dummy_value()

    return types.none(source, target, types.int64), generate


def _line_at(builder: Any, span: Any, at: Any) -> Any:
    line = ir.VectorType(ir.IntType(32), LINE)
    start = builder.gep(data_of(builder, span, line.element), [at])
    return builder.bitcast(start, line.as_pointer())


@intrinsic
def copy_line(typing: Any, source: Any, target: Any, at: Any) -> Any:
    """target[at : at + LINE] = source[at : at + LINE], for 32-bit numbers."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        old, new = (_line_at(builder, span, args[2]) for span in args[:2])
        builder.store(builder.load(old, align=4), new, align=4)
        return context.get_dummy_value()

    return types.none(source, target, types.int64), generate


@intrinsic
def mix_lines(typing: Any, first: Any, second: Any, target: Any, at: Any, bits: Any) -> Any:
    """`copy_line`, with number k taken from `second` if bit k is set, and else from `first`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        *sources, new = (_line_at(builder, span, args[3]) for span in args[:3])
        if_clear, if_set = (builder.load(source, align=4) for source in sources)
        # Each number's bit becomes its sign. Without AVX-512, LLVM would move the bits one by one.
        each = repeat(builder, builder.trunc(args[4], ir.IntType(32)), LINE)
        own = builder.shl(each, each.type([31 - k for k in range(LINE)]))
        is_set = builder.icmp_signed("<", own, each.type(None))
        builder.store(builder.select(is_set, if_set, if_clear), new, align=4)
        return context.get_dummy_value()

    return types.none(first, second, target, types.int64, types.int64), generate


@intrinsic
def add_to_lanes(typing: Any, numbers: Any, lanes: Any) -> Any:
    """Add numbers[k] to lanes[k % LANES], in order, for a multiple of LANES numbers.

    Returns the sum of the lanes, added in pairs.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(ir.DoubleType(), LANES)
        data, kept = (data_of(builder, span, vector) for span in args)
        sums = cgutils.alloca_once_value(builder, builder.load(kept, align=8))
        steps = builder.udiv(builder.extract_value(args[0], [1, 0]), WORD(LANES))
        with cgutils.for_range(builder, steps) as loop:
            part = builder.load(builder.gep(data, [loop.index]), align=8)
            builder.store(builder.fadd(builder.load(sums), part), sums)
        builder.store(builder.load(sums), kept, align=8)
        parts = [builder.extract_element(builder.load(sums), WORD(i)) for i in range(LANES)]
        while len(parts) > 1:
            parts = [builder.fadd(a, b) for a, b in zip(parts[::2], parts[1::2], strict=True)]
        return parts[0]

    return types.float64(numbers, lanes), generate


@intrinsic(prefer_literal=True)
def gather(typing: Any, table: Any, indices: Any, count: Any) -> Any:
    """tuple(table[k] for k in indices[:count]), for 64-bit values and a constant count."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values, places = data_of(builder, args[0], WORD), data_of(builder, args[1], ir.IntType(32))
        chosen = (builder.load(builder.gep(places, [WORD(k)])) for k in range(count.literal_value))
        found = [builder.load(builder.gep(values, [builder.zext(k, WORD)])) for k in chosen]
        return cgutils.pack_array(builder, found)

    return types.UniTuple(types.int64, count.literal_value)(table, indices, count), generate


@intrinsic
def row_of(typing: Any, columns: Any, row: Any, dtype: Any) -> Any:
    """tuple(column[row] for column in columns), for columns given by their addresses."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = context.get_data_type(dtype.dtype).as_pointer()
        starts = (builder.inttoptr(at, pointer) for at in cgutils.unpack_tuple(builder, args[0]))
        values = [builder.load(builder.gep(start, [args[1]])) for start in starts]
        return cgutils.pack_array(builder, values)

    return types.UniTuple(dtype.dtype, len(columns))(columns, types.int64, dtype), generate
