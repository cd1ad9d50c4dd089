"""`synthesize` on tables of many kinds: python benchmarks/circuits.py --help"""

import argparse
import math
import re
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

import cgplib as cgp
from cgplib.synthesis import Synthesis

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
    return pla(inputs, outputs, ["".join([*a, " ", *b]) for a, b in zip(left, right, strict=True)])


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
    "80 random cubes, 16 in, 10 out": random_cover(16, 10, 80),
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

GATES = {"inv": "!a", "and": "a*b", "or": "a+b", "xor": "a*!b+!a*b"}
GATES |= {"nand": "!(a*b)", "nor": "!(a+b)", "xnor": "a*b+!a*!b"}


def abc_gates(program: str, text: str, seconds: int) -> int:
    """ABC's strongest search, mapped to the six default gates and an inverter."""
    pin = "PIN * UNKNOWN 1 999 1 0 1 0"
    library = ["GATE zero 0 O=CONST0;", "GATE one 0 O=CONST1;", f"GATE buf 0 O=a; {pin}"]
    library += [f"GATE {name} 1 O={logic}; {pin}" for name, logic in GATES.items()]
    # &deepsyn needs this alias, which not every build of ABC brings.
    passes = "".join(
        f"balance -l; resub -K {k} -l; rewrite {z} -l; resub -K {k} -N 2 -l; refactor {z} -l; "
        for k, z in ((6, ""), (8, ""), (10, "-z"), (12, "-z"))
    )
    script = "read_library g.genlib; read_pla t.pla; strash; dc2; "
    script += f"&get; &deepsyn -T {seconds}; &put; dch; amap -m; print_stats"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "g.genlib").write_text("\n".join(library) + "\n")
        Path(folder, "abc.rc").write_text(f'alias compress2rs "{passes}balance -l"\n')
        Path(folder, "t.pla").write_text(text)
        said = subprocess.check_output([program, "-c", script], cwd=folder, text=True)
    return int(re.findall(r"area *= *(\d+)", said)[-1])


def measure(text: str, seconds: int, workers: int | None) -> tuple[Synthesis, float]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "t.pla").write_text(text)
        problem = cgp.read_truth_table(Path(folder, "t.pla"))
    began = time.perf_counter()
    found = cgp.synthesize(problem, max_seconds=seconds, seed=1, workers=workers)
    took = time.perf_counter() - began
    if not problem.verify(found.program)[1]:
        raise RuntimeError(f"the plain interpreter does not confirm {found}")
    return found, took


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--abc", metavar="PROGRAM", help="compare with it, such as berkeley-abc")
    parser.add_argument("--seconds", type=int, default=10, help="for each table and each tool")
    parser.add_argument("--workers", type=int, default=1, help="ABC uses one core")
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE.pla", help="further tables")
    options = parser.parse_args()
    groups = {"Used in tuning": TUNING, "Held out": HELD_OUT}
    if options.files:
        groups["From files"] = {path.stem: path.read_text() for path in options.files}
    measure(TUNING["hexadecimal display"], 1, 1)  # compiles
    measure(TUNING["6-bit adder"], 1, 1)
    for title, tables in groups.items():
        print()
        row(title, "Gates", "ABC", "Ratio", "Seconds", "Winner")
        row("---", *["--:"] * 4, "---")
        ratios = []
        for name, text in tables.items():
            found, took = measure(text, options.seconds, options.workers)
            theirs = abc_gates(options.abc, text, options.seconds) if options.abc else math.nan
            ratios.append(found.program.size / theirs)
            row(name, found.program.size, theirs, f"{ratios[-1]:.2f}", f"{took:.1f}", found.winner)
        row("Geometric mean", "", "", f"{math.exp(np.log(ratios).mean()):.2f}", "", "")


if __name__ == "__main__":
    main()
