"""A circuit in the Berkeley Logic Interchange Format, which ABC and Yosys read."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import product
from typing import Any

import numpy as np

from cgplib.functions import Function
from cgplib.io.straight_line import Names, Steps, comments


def _word(name: str) -> str:
    """BLIF has no escapes: a blank ends a name, # starts a comment and \\ joins two lines."""
    return "".join(c if c.isprintable() and c not in " #\\=" else "_" for c in name[:1000]) or "_"


def _gate(function: Function, operands: list[str], name: str) -> list[str]:
    """The rows on which it is 1. A wire that it reads twice is listed once."""
    wires = list(dict.fromkeys(operands))
    rows = [
        f"{''.join(map(str, bits))} 1"
        for bits in product((0, 1), repeat=len(wires))
        if function.meaning(*(np.bool_(bits[wires.index(wire)]) for wire in operands))
    ]
    return [" ".join([".names", *wires * bool(rows), name]), *rows]


def to_blif(program: Any, notes: Iterable[str] = (), name: str = "circuit") -> str:
    """A `.names` table for each gate, and a buffer for each output."""
    steps, fresh = Steps(program), Names()
    steps.need("BLIF", "boolean")
    inputs = [fresh(_word(port)) for port in steps.interface.inputs]
    outputs = [fresh(_word(port)) for port in steps.interface.outputs]
    lines = [*comments("#", (note.replace("\\", "/") for note in notes)), f".model {_word(name)}"]
    lines += [" ".join([".inputs", *inputs]), " ".join([".outputs", *outputs])]
    wires = dict(enumerate(inputs)) | {slot: fresh("zero") for slot in steps.numbers}
    lines += [f".names {wires[slot]}" for slot in steps.numbers]
    for k, (slot, function, operands) in enumerate(steps.steps, 1):
        wires[slot] = fresh(f"n{k}")
        lines += _gate(function, [wires[operand] for operand in operands], wires[slot])
    for port, slot in zip(outputs, steps.outputs, strict=True):
        lines += [f".names {wires[slot]} {port}", "1 1"]
    return "\n".join([*lines, ".end", ""])
