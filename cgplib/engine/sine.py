"""A sine that the CPU can work out eight at a time, which neither numba nor NumPy has for doubles.

Evolved programs can magnify a difference in the last digit without limit, so it must agree with
the C library's. It therefore works to a few extra bits, and gives up where those bits do not
settle the rounding: about one time in five.
"""

import math

import numpy as np

from cgplib.engine.compiling import inline, signed
from cgplib.engine.instructions import multiply_add

_HALF_PI = (math.pi / 2, 6.123233995736766e-17, -1.4973849048591698e-33)  # their sum, to 160 bits
_SIXTH = (1 / 6, 2.0**-54 / 6)
_SINE = tuple((-1) ** k / math.factorial(2 * k + 1) for k in range(9, 1, -1))
_COSINE = tuple((-1) ** k / math.factorial(2 * k) for k in range(9, 1, -1))
_LARGEST_ANGLE = 2.0**30
_LIBRARY_DOUBT = 0.06 * 2.0**-52  # glibc's sine is within 0.55 units in the last place


@inline
def _polynomial(coefficients: tuple, x: float) -> float:
    value = coefficients[0]
    for k in range(1, len(coefficients)):
        value = multiply_add(value, x, coefficients[k])
    return value


@inline
def _product(a: float, b: float) -> tuple[float, float]:
    """a * b, and what rounding took from it."""
    return a * b, multiply_add(a, b, -(a * b))


@inline
def sine_or_nan(x: float, quarter_turns: int) -> float:
    """sin(x + quarter_turns * pi/2), by Taylor series around the nearest multiple of pi/2."""
    in_range = abs(x) < _LARGEST_ANGLE
    turns = np.rint(x * (2 / math.pi)) if in_range else 0.0
    rough = multiply_add(-turns, _HALF_PI[0], x)
    r = multiply_add(-turns, _HALF_PI[1], rough)
    r_lost = multiply_add(-turns, _HALF_PI[1], rough - r) - turns * _HALF_PI[2]
    square, square_lost = _product(r, r)
    cube, cube_lost = _product(r, square)
    term, term_lost = _product(cube, _SIXTH[0])
    term_lost += (cube_lost + r * square_lost) * _SIXTH[0] + cube * _SIXTH[1]
    sine, cosine = r - term, 1 - square / 2
    sine_rest = (r - sine - term) - term_lost + r_lost * cosine
    sine_rest = multiply_add(cube * square, _polynomial(_SINE, square), sine_rest)
    cosine_rest = (1 - cosine - square / 2) - square_lost / 2 - r_lost * sine
    cosine_rest = multiply_add(square * square, _polynomial(_COSINE, square), cosine_rest)

    quadrant = signed(turns) + quarter_turns
    value, rest = (cosine, cosine_rest) if quadrant & 1 else (sine, sine_rest)
    doubt = abs(value) * _LIBRARY_DOUBT + abs(rest) * 2.0**-50 + abs(turns) * 2.0**-100
    low, high = value + (rest - doubt), value + (rest + doubt)
    return (-high if quadrant & 2 else high) if in_range & (low == high) else np.nan
