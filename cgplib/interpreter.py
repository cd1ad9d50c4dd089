"""What a program means, in plain Python. It shares no code with the kernels, and so checks them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cgplib.program import Program


def trace(program: Program, inputs: Sequence[Any]) -> list[list[Any]]:
    """The value of every slot after each pass.

    `inputs` is one row of numbers, or for a circuit one row or whole columns of bits.
    """
    interface = program.interface
    boolean = interface.kind == "boolean"
    values: list[Any] = [np.asarray(x, bool) if boolean else np.float64(x) for x in inputs]
    zero = np.zeros_like(values[0])[()]
    values += [np.float64(constant) for constant in interface.constants]
    values += [zero] * len(program.instructions)
    passes = []
    for _ in range(program.passes):
        for slot, function, operands in program.steps():
            try:
                with np.errstate(all="ignore"):
                    value = function.meaning(*(values[k] for k in operands)) if operands else zero
            except (ValueError, ArithmeticError):  # math.sqrt(-1): compiled, it gives NaN
                value = np.nan
            if not boolean:
                value = np.float64(value if np.isfinite(value) else interface.fallback)
            values[slot] = value
        passes.append(list(values))
    return passes


def interpret(program: Program, rows: np.ndarray) -> np.ndarray:
    """The (rows, outputs) that a program gives for (rows, inputs)."""

    def outputs(inputs: Any) -> list[Any]:
        values = trace(program, inputs)[-1]
        return [values[slot] for slot in program.outputs]

    if program.interface.kind == "boolean":
        return np.array(outputs(np.transpose(rows)), np.int64).T
    return np.array([outputs(row) for row in rows]).reshape(len(rows), len(program.outputs))
