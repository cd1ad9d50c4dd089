"""`synthesize` on tables of many kinds: python benchmarks/circuits.py --help"""

import argparse
import math
import statistics
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import cgplib as cgp

HEX_DIGITS = [126, 48, 109, 121, 51, 91, 95, 112, 127, 123, 119, 31, 78, 61, 79, 71]


def pla(inputs: int, outputs: int, cubes: list[str]) -> str:
    return "\n".join([f".i {inputs}", f".o {outputs}", *cubes, ".e", ""])


def table(inputs: int, outputs: int, function) -> str:
    rows = [f"{x:0{inputs}b} {int(function(x)) % 2**outputs:0{outputs}b}" for x in range(2**inputs)]
    return pla(inputs, outputs, rows)


def of_two(bits: int, outputs: int, function) -> str:
    return table(2 * bits, outputs, lambda x: function(*divmod(x, 2**bits)))


def random_table(inputs: int, outputs: int) -> str:
    values = np.random.default_rng(inputs).integers(2**outputs, size=2**inputs)
    return table(inputs, outputs, values.__getitem__)


def random_cover(inputs: int, outputs: int, cubes: int) -> str:
    rng = np.random.default_rng(inputs)
    left = rng.choice(list("01--"), (cubes, inputs))
    right = rng.choice(list("0001"), (cubes, outputs))
    return pla(inputs, outputs, [f"{''.join(a)} {''.join(b)}" for a, b in zip(left, right)])


def field_inverse(x: int, bits: int, modulus: int) -> int:
    """In GF(2^bits). With 8 bits it is the core of the AES S-box."""

    def times(a: int, b: int) -> int:
        product = 0
        for k in reversed(range(bits)):
            product = product << 1 ^ a * (b >> k & 1)
            product ^= modulus * (product >> bits)
        return product

    return next((y for y in range(2**bits) if times(x, y) == 1), 0)


def alu(x: int) -> int:
    operation, a, b = x >> 8, x >> 4 & 15, x & 15
    return (a + b, a - b, a & b, a ^ b)[operation]


def is_prime(x: int) -> bool:
    return x > 1 and all(x % k for k in range(2, math.isqrt(x) + 1))


TUNING = {
    "4-bit multiplier": of_two(4, 8, lambda a, b: a * b),
    "6-bit adder": of_two(6, 7, lambda a, b: a + b),
    "square root of 10 bits": table(10, 5, math.isqrt),
    "binary to decimal, 8 bits": table(8, 10, lambda x: int(str(x), 16)),
    "count of 8 bits": table(8, 4, int.bit_count),
    "sorter of 9 bits": table(9, 9, lambda x: 2 ** x.bit_count() - 1),
    "hexadecimal display": table(4, 7, HEX_DIGITS.__getitem__),
    "rotator of 8 bits": table(11, 8, lambda x: (x & 255) * 257 >> (x >> 8)),
    "inverse in GF(256)": table(8, 8, lambda x: field_inverse(x, 8, 0x11B)),
    "random, 10 in, 8 out": random_table(10, 8),
    "40 random cubes, 12 in, 8 out": random_cover(12, 8, 40),
}
HELD_OUT = {
    "5-bit multiplier": of_two(5, 10, lambda a, b: a * b),
    "4-bit divider": of_two(4, 8, lambda a, b: a // b * 16 + a % b if b else 255),
    "4-bit ALU": table(10, 5, alu),
    "larger of two 6-bit numbers": of_two(6, 6, max),
    "sine, 8 bits": table(8, 8, lambda x: 255.5 * math.sin(x * math.pi / 512)),
    "majority of 11": table(11, 1, lambda x: x.bit_count() > 5),
    "primes below 1,024": table(10, 1, is_prime),
    "priority encoder of 12": table(12, 4, int.bit_length),
    "two-digit display": table(6, 14, lambda x: HEX_DIGITS[x // 10] << 7 | HEX_DIGITS[x % 10]),
    "random 6-bit S-box": table(6, 6, np.random.default_rng(6).permutation(64).__getitem__),
    "random, 9 in, 3 out": random_table(9, 3),
    "60 random cubes, 15 in, 6 out": random_cover(15, 6, 60),
}
