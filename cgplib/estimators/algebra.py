"""Combining terms and tidying them. A call's head is its function's number."""

from collections.abc import Iterable, Sequence

import numpy as np

from cgplib.functions import FUNCTIONS, Function
from cgplib.program import Program
from cgplib.terms import Term, is_call

ADD, SUB, MUL = range(3)  # a weighted sum needs these, whatever its terms are made of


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
    name = function.name if function.built_in else None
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


def from_program(
    program: Program, functions: Sequence[Function], terminals: Iterable[Term]
) -> list[Term]:
    """A program's outputs, with these terms in place of its inputs and constants."""
    slots = list(terminals)
    for _, function, operands in program.steps():
        slots.append(call(functions, functions.index(function), *(slots[k] for k in operands)))
    return [slots[slot] for slot in program.outputs]
