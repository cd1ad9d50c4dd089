"""exp, log, power, sin and cos, with the same bits on every CPU and system.

NumPy and the C libraries choose their code by CPU, and an evolved program can magnify a last-digit
difference without limit. These use only + - * /, which round alike everywhere. Kernels run them on
numbers and the interpreter on columns. For finite arguments they are within 3 units in the last
place, and a power that a float can hold, such as 3 ** 4, is exact.
"""

from math import factorial
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from cgplib.engine.compiling import helper, inline

_ONE = 1 << 1400  # constants are worked out as whole multiples of 1 / _ONE


def _arctangent(n: int, sign: int) -> int:
    """atan(1 / n), or with a positive sign atanh(1 / n)."""
    return sum(sign**k * (_ONE // (n ** (2 * k + 1) * (2 * k + 1))) for k in range(450))


def _pieces(number: int, count: int) -> tuple[float, ...]:
    """Floats that add up to a number. All but the last are short, so their multiples are exact."""
    head = number >> (number.bit_length() - 32) << (number.bit_length() - 32)
    return (number / _ONE,) if count == 1 else (head / _ONE, *_pieces(number - head, count - 1))


_QUARTER_TURN = 8 * _arctangent(5, -1) - 2 * _arctangent(239, -1)  # Machin's formula for pi / 2
_HALF_PI, _LN2 = _pieces(_QUARTER_TURN, 4), _pieces(2 * _arctangent(3, 1), 2)
# 26 bits of 2 / pi from each place on, starting before the point.
_DIGITS = np.array([(_ONE << at) // _QUARTER_TURN % 2**26 for at in range(1200)], np.int64)
_DIGITS = np.concatenate([np.zeros(64, np.int64), _DIGITS])
_ROUND = 1.5 * 2**52  # adding it rounds to a whole number, which is then in the lowest bits
_SQRT_HALF = int(np.sqrt(0.5).view(np.int64))
MODERATE = 2.0**21  # angles below it need only the four pieces of pi / 2

# Taylor series without their leading terms, highest power first.
_EXP = tuple(1 / factorial(k) for k in range(13, 1, -1))
_ATANH = tuple(2 / k for k in range(23, 3, -2))
_SIN = tuple((-1) ** k / factorial(2 * k + 1) for k in range(8, 0, -1))
_COS = tuple((-1) ** k / factorial(2 * k) for k in range(8, 0, -1))


def _where(condition: Any, if_true: Any, if_false: Any) -> Any:
    return np.where(condition, if_true, if_false)[()]


def _cast(x: Any) -> Any:
    """A float's bits as an integer, or the reverse."""
    x = np.asarray(x)
    return x.view(np.int64 if x.dtype.kind == "f" else np.float64)[()]


@overload(_where)
def _where_in_kernels(condition, if_true, if_false):  # type: ignore[no-untyped-def]
    return lambda condition, if_true, if_false: if_true if condition else if_false


@overload(_cast)
def _cast_in_kernels(x):  # type: ignore[no-untyped-def]
    if isinstance(x, types.Float):
        return lambda x: np.float64(x).view(np.int64)
    return lambda x: np.int64(x).view(np.float64)


@inline
def _series(terms: tuple, x: Any) -> Any:
    """Of an even number of terms. Two short chains of steps end sooner than a long one."""
    odd, even, square = terms[0], terms[1], x * x
    for k in range(2, len(terms), 2):
        odd, even = odd * square + terms[k], even * square + terms[k + 1]
    return odd * x + even


@inline
def _head(x: Any, bits: int) -> Any:
    """x cut to so many bits, so that a product of such heads is exact."""
    return _cast(_cast(x) & -(1 << 53 - bits))


@inline
def _sum(larger: Any, smaller: Any) -> tuple[Any, Any]:
    """The sum, and what rounding took from it."""
    return larger + smaller, larger - (larger + smaller) + smaller


@inline
def _two_to(whole: Any) -> Any:
    return _cast(_cast(whole + (_ROUND + 1023)) << 52)


@inline
def _exp(x: Any, tail: Any) -> Any:
    """exp(x + tail) is 2 ** k * exp(r), where r is small."""
    x = _where(x > 750, 750.0, _where(x < -750, -750.0, x))
    k = x * 1.4426950408889634 + _ROUND - _ROUND
    r, r_lost = _sum(x - k * _LN2[0], tail - k * _LN2[1])
    first, lost = _sum(1.0, r)
    half = k * 0.5 + _ROUND - _ROUND  # 2 ** k itself may not fit a float
    return (first + (lost + r_lost + r * r * _series(_EXP, r))) * _two_to(half) * _two_to(k - half)


@inline
def exp(x: Any) -> Any:
    return _exp(x, 0.0)


@inline
def _near_one(x: Any) -> tuple[Any, Any]:
    """k and f such that x is 2 ** k * (1 + f), with 1 + f within a factor √2 of 1."""
    tiny = x < 2.0**-1022
    bits = _cast(_where(tiny, x * 2.0**54, x))
    exponent = bits - _SQRT_HALF >> 52
    k = _cast(exponent + _cast(_ROUND)) - _where(tiny, _ROUND + 54, _ROUND)
    return k, _cast(bits - (exponent << 52)) - 1


@inline
def log(x: Any) -> Any:
    """For x of 0 or more. log(1 + f) is 2 * atanh(s), with s = f / (2 + f)."""
    k, f = _near_one(x)
    s = f / (2 + f)
    rest = s * s * (2 / 3 + s * s * _series(_ATANH[2:], s * s))
    return _where(x > 0, k * _LN2[0] + (f - (s * (f - rest) - k * _LN2[1])), -np.inf)


@inline
def _long_log(x: Any) -> tuple[Any, Any]:
    """log(x) to 63 bits, as a head and a tail: atanh(s) is atanh of s's head plus atanh(d)."""
    k, f = _near_one(x)
    s, f_head = _head(f / (2 + f), 17), _head(f, 26)
    d = (f - 2 * s - s * f_head - s * (f - f_head)) / (2 + f - s * f)
    cube = s * s * s
    third = _head(cube * (2 / 3), 26)
    rest = (cube - 1.5 * third) * (2 / 3) + (2 * d + d * d * d * (2 / 3)) + k * _LN2[1]
    value, lost = _sum(k * _LN2[0], 2 * s)
    value, more = _sum(value, third)
    return _sum(value, lost + more + rest + cube * (s * s) * _series(_ATANH, s * s))


@inline
def power(x: Any, y: Any) -> Any:
    """For x of 0 or more."""
    logarithm, tail = _long_log(x)
    a, b = _head(logarithm, 26), _head(y, 26)
    product, lost = _sum(a * b, a * (y - b) + (logarithm - a + tail) * y)
    ordinary = abs(a * b) < 1000  # beyond it the tail is no longer small, and no longer matters
    result = _exp(_where(ordinary, product, a * b), _where(ordinary, lost, 0.0))
    return _where(x > 0, result, _where(y > 0, 0.0, _where(y < 0, np.inf, 1.0)))


@inline
def _reduce(x: Any) -> tuple[Any, Any]:
    """A moderate angle as whole quarter turns, and what is left."""
    shifted = x * 0.6366197723675814 + _ROUND
    k = shifted - _ROUND
    return _cast(shifted), x - k * _HALF_PI[0] - k * _HALF_PI[1] - k * _HALF_PI[2] - k * _HALF_PI[3]


@helper
def _reduce_huge(x: Any) -> tuple[Any, Any]:
    """The same by long multiplication with 2 / pi, whose earlier digits only add whole turns."""
    bits = _cast(abs(x))
    high, low = (bits % 2**52 + 2**52) >> 26, bits % 2**26
    point = np.maximum((bits >> 52) - 1075 + 64, 0)  # where the product's binary point falls
    carry, left = low * 0, x * 0.0
    for at in range(26 * 7, 0, -26):
        column = carry + low * _DIGITS[point + at] + high * _DIGITS[point + at + 26]
        carry = column + 2**25 >> 26
        left = (left + (column - (carry << 26))) * 2.0**-26
    turns = carry + low * _DIGITS[point] + high * _DIGITS[point + 26]
    return _where(x < 0, -turns, turns), _where(x < 0, -left, left) * (np.pi / 2)


@inline
def _sine(turns: Any, r: Any) -> Any:
    z = r * r
    value = _where(turns & 1 == 0, r + r * z * _series(_SIN, z), 1 + z * _series(_COS, z))
    return _where(turns & 2 == 0, value, -value)


@inline
def moderate_sine(x: Any, quarter_turns: int) -> Any:
    turns, r = _reduce(x)
    return _sine(turns + quarter_turns, r)


@helper
def sine(x: Any, quarter_turns: int) -> Any:
    """sin(x + quarter_turns * pi / 2)"""
    turns, r = _reduce_huge(x)
    huge = _sine(turns + quarter_turns, r)
    return _where(abs(x) < MODERATE, moderate_sine(x, quarter_turns), huge)
