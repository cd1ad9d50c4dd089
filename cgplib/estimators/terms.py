"""Formulas as nested tuples, which are easier to combine and tidy than lists of instructions.

A term is a constant (float), a Column, or (function's number, operand, ...).
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from cgplib.functions import FUNCTIONS, Function
from cgplib.program import Interface, Program

Term = Any
ADD, SUB, MUL = range(3)  # a weighted sum needs these, whatever its terms are made of


class Column(NamedTuple):
    number: int


def is_call(term: Term) -> bool:
    return type(term) is tuple


def with_arithmetic(functions: Iterable[Function]) -> tuple[Function, ...]:
    return tuple(dict.fromkeys([FUNCTIONS["add"], FUNCTIONS["sub"], FUNCTIONS["mul"], *functions]))


def _split(function: int, term: Term) -> tuple[float, Term]:
    """(c, rest) for c + rest or c * rest; the neutral c if the term has another form."""
    if is_call(term) and term[0] == function and isinstance(term[1], float):
        return term[1], term[2]
    return float(function == MUL), term


def times(constant: float, term: Term) -> Term:
    if isinstance(term, float):
        return constant * term
    factor, rest = _split(MUL, term)
    factor *= constant
    return {0.0: 0.0, 1.0: rest}.get(factor, (MUL, factor, rest))


def plus(constant: float, term: Term) -> Term:
    """Factors move outward, where they merge with each other and at last with a weight."""
    if isinstance(term, float):
        return constant + term
    factor, scaled = _split(MUL, term)
    shift, rest = _split(ADD, scaled)
    shift += constant / factor
    return times(factor, (ADD, shift, rest) if shift else rest)


def call(functions: Sequence[Function], number: int, *operands: Term) -> Term:
    """The function applied to its operands, with constants folded together."""
    function, a, b = functions[number], operands[0], operands[-1]
    if all(isinstance(operand, float) for operand in operands):
        with np.errstate(all="ignore"):
            value = float(function.meaning(*np.array(operands)))
        return value if np.isfinite(value) else 1.0
    name = function.name if function == FUNCTIONS.get(function.name) else None
    if name not in ("add", "sub", "mul", "div"):
        return (number, *operands)
    if isinstance(b, float) and name != "div":
        return times(b, a) if name == "mul" else plus(b if name == "add" else -b, a)
    if isinstance(b, float):
        return times(1 / b, a) if b else 1.0
    if isinstance(a, float) and name != "div":
        return times(a, b) if name == "mul" else plus(a, b if name == "add" else times(-1.0, b))
    (p, a), (q, b) = _split(MUL, a), _split(MUL, b)
    if name == "mul":
        return times(p * q, (MUL, *sorted((a, b), key=repr)))
    if name == "div":
        p, a = (a, 1.0) if isinstance(a, float) else (p, a)
        return times(p / q, 1.0 if a == b else (number, a, b))
    if a == b:
        return times(p + q if name == "add" else p - q, a)
    return times(p, (number, a, times(q / p, b)))


def rebuilt(functions: Sequence[Function], term: Term, old: Term = None, new: Term = None) -> Term:
    """The term with its constants folded afresh, and `new` in place of the call `old`."""
    if not is_call(term):
        return term
    if term == old:
        return new
    return call(functions, term[0], *(rebuilt(functions, each, old, new) for each in term[1:]))


def summands(terms: Iterable[Term]) -> list[Term]:
    """Sums split up and without their factors: each part is about to get a weight of its own."""
    found = []
    for _, term in (_split(MUL, term) for term in terms):
        found += summands(term[1:]) if is_call(term) and term[0] in (ADD, SUB) else [term]
    return [term for term in dict.fromkeys(found) if not isinstance(term, float)]


def readable(term: Term) -> Term:
    """The same numbers as a person would write them: x - 2 for -2 + x, and no 0 + or 1 *."""
    if not is_call(term):
        return term
    function, *operands = term[0], *map(readable, term[1:])
    a, b = operands[0], operands[-1]
    if function == MUL and a in (0.0, 1.0):
        return b if a else 0.0
    if function not in (ADD, SUB):
        return (function, *operands)
    if function == ADD and isinstance(a, float):
        a, b = b, a
    factor, rest = (b, 1.0) if isinstance(b, float) else _split(MUL, b)
    if factor < 0:
        return (ADD + SUB - function, a, times(-factor, rest))
    return (function, a, b) if factor else a


def parts(terms: Iterable[Term]) -> list[Term]:
    """Each column and call once, after its operands."""
    found: dict[Term, None] = {}

    def visit(term: Term) -> None:
        if not isinstance(term, float) and term not in found:
            for operand in term[1:]:
                visit(operand)
            found[term] = None

    for term in terms:
        visit(term)
    return list(found)


def to_program(
    terms: Sequence[Term], functions: tuple[Function, ...], columns: Iterable[Column]
) -> Program:
    """A program with an output for each term. What they have in common is computed once."""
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


def from_program(
    program: Program, functions: Sequence[Function], terminals: Iterable[Term]
) -> list[Term]:
    """A program's outputs, with these terms in place of its inputs and constants."""
    slots = list(terminals)
    for _, function, operands in program.steps():
        slots.append(call(functions, functions.index(function), *(slots[k] for k in operands)))
    return [slots[slot] for slot in program.outputs]
