"""Interval arithmetic: how large a formula can get on any row like those seen.

A formula can fit every training row and still have a pole between two of them.
"""

import math
from collections.abc import Iterable

import numpy as np

from cgplib.engine import helper, inline, kernel
from cgplib.functions import FUNCTIONS, Function

_RULES = ("add", "sub", "mul", "div", "sin", "cos", "exp", "log", "sqrt", "power")
ADD, SUB, MUL, DIV, SIN, COS, EXP, LOG, SQRT, POWER, OWN, OWN_UNARY = range(len(_RULES) + 2)
MARGIN = 0.2  # unseen rows may lie this share of a column's range beyond it
WIDEST = 60.0  # a term's interval, in standard deviations of the values that it took
WIDEST_ANGLE = 60.0  # a sine that turns more often serves only to memorise noise


def rules(functions: Iterable[Function]) -> np.ndarray:
    known = {FUNCTIONS[name]: rule for rule, name in enumerate(_RULES)}
    return np.array([known.get(f, OWN_UNARY if f.arity == 1 else OWN) for f in functions])


def column_bounds(X: np.ndarray) -> np.ndarray:
    """(low, high) for each column. A column that never reached 0 is trusted to stay clear of it."""
    least, most = X.min(axis=0), X.max(axis=0)
    low, high = least - MARGIN * (most - least), most + MARGIN * (most - least)
    low = np.where(least >= 0, np.maximum(low, least / 2), low)
    high = np.where(most <= 0, np.minimum(high, most / 2), high)
    return np.column_stack([low, high])


@inline
def _product(a: float, b: float, c: float, d: float) -> tuple[float, float]:
    return min(a * c, a * d, b * c, b * d), max(a * c, a * d, b * c, b * d)


@inline
def _apply(rule: int, a: float, b: float, c: float, d: float, same: bool) -> tuple[float, float]:
    """The interval of a function whose operands lie in [a, b] and [c, d]."""
    nearest, furthest = max(a, -b, 0.0), max(-a, b)  # from 0
    if rule == ADD:
        return a + c, b + d
    if rule == SUB:
        return a - d, b - c
    if rule == MUL:
        return (nearest * nearest, furthest * furthest) if same else _product(a, b, c, d)
    if rule == DIV:
        return (-math.inf, math.inf) if c <= 0 <= d else _product(a, b, 1 / c, 1 / d)
    if rule in (SIN, COS):
        return (-1.0, 1.0) if b - a <= WIDEST_ANGLE else (-math.inf, math.inf)
    if rule == EXP:
        return np.exp(a), np.exp(b)
    if rule == LOG:
        return np.log(nearest), np.log(furthest)
    if rule == SQRT:
        return np.sqrt(nearest), np.sqrt(furthest)
    if rule == POWER:
        low, high = _product(np.log(max(nearest, 1e-300)), np.log(furthest), c, d)
        return np.exp(low), np.exp(high)
    # A user's function is taken to be as tame as its operands.
    return (a, b) if rule == OWN_UNARY else (min(a, c), max(b, d))


@helper
def propagate(
    code: np.ndarray, stride: int, terminals: int, outputs: int, rule: np.ndarray, box: np.ndarray
) -> bool:
    """Fill in `box`, (slots, 2), from its terminals' rows. False if any slot is unbounded."""
    for step in range((code[0] - 1 - outputs) // stride):
        at = 1 + step * stride
        x, y = code[at + 1], code[at + 2]
        low, high = _apply(rule[code[at]], box[x, 0], box[x, 1], box[y, 0], box[y, 1], x == y)
        if not high - low < math.inf:
            return False
        box[terminals + step, 0], box[terminals + step, 1] = low, high
    return True


@kernel
def fill_box(
    code: np.ndarray, stride: int, terminals: int, outputs: int, rule: np.ndarray, box: np.ndarray
) -> bool:
    return propagate(code, stride, terminals, outputs, rule, box)
