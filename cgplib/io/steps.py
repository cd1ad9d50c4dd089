"""What the exports share: a program as straight-line steps, and names that cannot collide."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from cgplib.functions import FUNCTIONS, Function
from cgplib.interpreter import trace
from cgplib.program import Interface, Program


class Step(NamedTuple):
    slot: int
    function: Function
    operands: list[int]


def as_program(thing: Any) -> Program:
    """The program of a run, a genotype or a fitted estimator."""
    program = getattr(thing, "program", getattr(thing, "program_", thing))
    if not isinstance(program, Program):
        raise TypeError(f"give a program, a run or a fitted estimator, not {thing!r}")
    return program


class Steps:
    """A program's active instructions, with cycles unrolled and constants worked out."""

    def __init__(self, thing: Any) -> None:
        program = as_program(thing).pruned()
        self.interface = interface = program.interface
        self.kind, self.outputs = interface.kind, program.outputs.tolist()
        self.numbers: dict[int, float] = dict(enumerate(interface.constants, len(interface.inputs)))
        self.steps: list[Step] = []
        real = self.kind == "real"
        values = trace(program, [0.0] * len(interface.inputs))[0] if real else None
        for slot, function, operands in program.steps():
            if not operands or (values and all(k in self.numbers for k in operands)):
                self.numbers[slot] = float(values[slot]) if values else 0
            else:
                self.steps.append(Step(slot, function, operands))

    def need(self, export: str, *kinds: str) -> None:
        if self.kind not in kinds:
            does = {"real": "computes real numbers", "action": "steers around a lawn or tape"}
            raise ValueError(f"this program {does[self.kind]}, which {export} cannot express")

    @property
    def functions(self) -> list[Function]:
        return list(dict.fromkeys(step.function for step in self.steps))


class Names:
    """Hands out names, each only once."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self.taken = dict.fromkeys(taken, 1)

    def __call__(self, wanted: str) -> str:
        name = wanted
        while name in self.taken:
            self.taken[wanted] += 1
            name = f"{wanted}_{self.taken[wanted]}"
        self.taken[name] = 1
        return name


def is_own(function: Function) -> bool:
    return function != FUNCTIONS.get(function.name)


def alone(function: Function, fallback: float) -> Program:
    """A program of this one function, to run it just as the engine does."""
    interface = Interface((function,), tuple(map(str, range(function.arity))), ("y",), (), fallback)
    links = [k % function.arity for k in range(interface.arity)]
    return Program(interface, np.array([[0, *links]]), np.array([function.arity]))


def gate_template(gate: Function) -> str:
    """A gate in terms of & | ^ ~. A user's own is worked out from its truth table."""
    return _logic(gate.truth_table(), 0) if is_own(gate) else gate.template


def _logic(table: list[bool], operand: int) -> str:
    """Shannon's expansion: what the gate gives when this operand is 0, and when it is 1."""
    x = f"{{{operand}}}"
    low, high = table[: len(table) // 2], table[len(table) // 2 :]
    if len(set(table)) == 1:
        return f"({x} {'|' if table[0] else '&'} ~{x})"
    if low == high:
        return _logic(low, operand + 1)
    if all(a != b for a, b in zip(low, high, strict=True)) and len(set(low)) == 2:
        return f"({x} ^ {_logic(low, operand + 1)})"
    terms = [
        literal if all(half) else f"({literal} & {_logic(half, operand + 1)})"
        for literal, half in ((f"~{x}", low), (x, high))
        if any(half)
    ]
    return terms[0] if len(terms) == 1 else f"({terms[0]} | {terms[1]})"


def comments(marker: str, notes: Iterable[str]) -> list[str]:
    """Notes as comment lines that nothing in them can end early."""
    return [f"{marker} {''.join(c if c.isprintable() else ' ' for c in note)}" for note in notes]
