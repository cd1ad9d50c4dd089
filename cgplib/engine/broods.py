"""Runs four circuits side by side, each in its own quarter of a vector."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from cgplib.engine.instructions import WORD, call_llvm, data_of, gate_of, repeat
from cgplib.engine.vectors import GENE, LINE, genes_at

BROOD = 4


def _shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(GENE, len(order))(order))


@intrinsic(prefer_literal=True)
def interleave(typing: Any, words: Any, brood: Any, genes: Any, at: Any) -> Any:
    """genes[at : at + LINE] = brood[:, at : at + LINE].T * BROOD * words, as 16-bit numbers.

    Scaled so, a slot is the position of its row in the `values` of `apply_gates`.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        shape = context.make_array(brood)(context, builder, args[1]).shape
        line = ir.VectorType(GENE, LINE)

        def scaled(lane: int, shift: int) -> Any:
            start = builder.add(args[3], builder.mul(builder.extract_value(shape, 1), WORD(lane)))
            values = builder.load(genes_at(context, builder, brood, args[1], start), align=4)
            return builder.mul(values, line([BROOD * words.literal_value << shift] * LINE))

        ab, cd = (builder.or_(scaled(lane, 0), scaled(lane + 1, 16)) for lane in (0, 2))
        mixed = _shuffle(builder, ab, cd, [k // 2 + k % 2 * LINE for k in range(2 * LINE)])
        target = builder.gep(data_of(context, builder, genes, args[2], WORD), [args[3]])
        builder.store(mixed, builder.bitcast(target, mixed.type.as_pointer()), align=4)
        return context.get_dummy_value()

    return types.none(words, brood, genes, types.int64), generate


@intrinsic(prefer_literal=True)
def apply_gates(
    typing: Any, words: Any, values: Any, out: Any, genes: Any, at: Any, terms: Any
) -> Any:
    """`apply_gate` for the instruction at one position of each of the interleaved circuits.

    A row of `values` holds each circuit's `words` in turn: 1 or 4 of them. Each of the four
    `terms` has a bit, counted from the top, for each gate that includes it.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        width = words.literal_value
        size = BROOD * width
        row, rows = ir.VectorType(WORD, size), data_of(context, builder, values, args[1], WORD)
        instruction = builder.gep(data_of(context, builder, genes, args[3], WORD), [args[4]])
        slots = builder.bitcast(instruction, ir.IntType(16).as_pointer())

        def load(k: int, lane: int) -> Any:
            """The four words around a circuit's own, in the row that its operand k names."""
            slot = builder.load(builder.gep(slots, [WORD(k * BROOD + lane)]))
            start = builder.gep(rows, [builder.zext(slot, WORD)])
            quads = builder.bitcast(start, ir.VectorType(WORD, 4).as_pointer())
            return builder.load(builder.gep(quads, [WORD(lane * width // 4)]), align=8)

        def operand(k: int) -> Any:
            a, b, c, d = (load(k, lane) for lane in range(BROOD))
            pairs, whole = ([0, 5, 2, 7], [0, 1, 6, 7]) if width == 1 else (range(8), range(16))
            ab, cd = _shuffle(builder, a, b, [*pairs]), _shuffle(builder, c, d, [*pairs])
            return _shuffle(builder, ab, cd, [*whole])

        # Each word's gate comes down to its lowest bits, which are all that a rotation looks at.
        shifts = row([word // width * 16 + size.bit_length() - 1 for word in range(size)])
        gates = builder.lshr(repeat(builder, builder.load(instruction), size), shifts)

        def mask(term: int) -> Any:
            users = repeat(builder, builder.extract_value(args[5], term), size)
            rotated = call_llvm(builder, f"fshl.v{size}i64", users, users, gates)
            return builder.ashr(rotated, row([63] * size))

        result = gate_of(builder, operand(1), operand(2), mask)
        target = builder.gep(builder.bitcast(rows, row.as_pointer()), [args[2]])
        builder.store(result, target, align=8)
        return context.get_dummy_value()

    return types.none(words, values, types.int64, genes, types.int64, terms), generate
