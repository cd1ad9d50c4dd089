"""A program as the straight-line code that every export writes: steps, names and comments."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from cgplib.functions import Function
from cgplib.interpreter import trace
from cgplib.program import Program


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


def comments(marker: str, notes: Iterable[str]) -> list[str]:
    """Notes as comment lines that nothing in them can end early."""
    return [f"{marker} {''.join(c if c.isprintable() else ' ' for c in note)}" for note in notes]
