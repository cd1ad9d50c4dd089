"""What a program means, in plain Python. It checks the kernels, and gets the same bits."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from cgplib.functions import Function
from cgplib.program import Program


@np.errstate(all="ignore")
def trace(
    program: Program, inputs: Iterable[Any], active_only: bool = False, held: Sequence[Any] = ()
) -> list[list[Any]]:
    """The value of every slot after each pass. Each input is one value, or a column of them.

    The instructions' slots start with the values `held`, or else at the program's initial value.
    """
    interface = program.interface
    boolean = interface.kind == "boolean"
    values: list[Any] = [np.array(x, bool if boolean else float)[()] for x in inputs]
    zero = np.zeros_like(values[0])[()]
    values += [np.full_like(zero, constant)[()] for constant in interface.constants]
    values += held or [np.full_like(zero, program.initial)[()]] * len(program.instructions)
    needed = program.active() if active_only else range(len(values))
    steps, passes = [step for step in program.steps() if step[0] in needed], []
    for _ in range(program.passes):
        for slot, function, operands in steps:
            value = _apply(function, [values[k] for k in operands])
            value = value if operands else np.full_like(zero, value)[()]
            if not boolean:
                value = np.where(np.isfinite(value), value, interface.fallback)[()]
            values[slot] = value
        passes.append(list(values))
    return passes


def _apply(function: Function, operands: list[Any]) -> Any:
    if function.kind == "boolean" or function.built_in:
        return function.meaning(*operands)
    compiled = function.compiled()  # in Python its np.exp, say, would round another way

    def on_one_row(*row: float) -> float:
        try:
            return compiled(*row)
        except Exception:
            return np.nan

    return np.vectorize(on_one_row, otypes=[float])(*operands)


def interpret(program: Program, rows: np.ndarray) -> np.ndarray:
    """The (rows, outputs) that a program gives for (rows, inputs)."""
    columns = np.reshape(rows, (len(rows), len(program.interface.inputs))).T
    values = trace(program, columns, active_only=True)[-1]
    outputs = np.column_stack([values[slot] for slot in program.outputs])
    return outputs.astype(np.int64 if program.interface.kind == "boolean" else float)
