"""Formulas as nested tuples, which are easier to print, combine and tidy than instructions.

A term is a constant (a float), a variable (a Column or a name), or a call: (head, operand, ...).
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from cgplib.functions import Function
from cgplib.program import Interface, Program

Term = Any


class Column(NamedTuple):
    number: int


def is_call(term: Term) -> bool:
    return type(term) is tuple


def parts(terms: Iterable[Term]) -> list[Term]:
    """Each variable and call once, after its operands."""
    found: dict[Term, None] = {}

    def visit(term: Term) -> None:
        if not isinstance(term, float) and term not in found:
            for operand in term[1:] if is_call(term) else ():
                visit(operand)
            found[term] = None

    for term in terms:
        visit(term)
    return list(found)


def to_program(
    terms: Sequence[Term], functions: tuple[Function, ...], columns: Iterable[Column]
) -> Program:
    """A program with an output for each term, whose heads are positions in `functions`.

    What the terms have in common is computed once.
    """
    slots = {column: slot for slot, column in enumerate(columns)}
    inputs, calls = len(slots), list(filter(is_call, parts(terms)))
    reads = [*(operand for term in calls for operand in term[1:]), *terms]
    constants = tuple(operand for operand in reads if isinstance(operand, float))
    slots.update((term, slot) for slot, term in enumerate(calls, inputs + len(constants)))
    constant_slots = iter(range(inputs, inputs + len(constants)))  # one for each use

    def slot_of(term: Term) -> int:
        return next(constant_slots) if isinstance(term, float) else slots[term]

    interface = Interface(functions, ("x",) * inputs, ("y",) * len(terms), constants)
    instructions = np.zeros((len(calls), 1 + interface.arity), np.int64)
    for row, (function, *operands) in zip(instructions, calls, strict=True):
        row[: 1 + len(operands)] = function, *map(slot_of, operands)
    return Program(interface, instructions, np.array(list(map(slot_of, terms)), np.int64))
