"""How often the regressor recovers a textbook law from its values. See docs/estimators.md.

python benchmarks/laws.py [--set tuning|held-out|later] [--noise 0.01] [--rows N] [--seeds N]

A law is recovered if the fit took at most 10 s of CPU, its formula has at most 1.5 times the
law's instructions plus 2, and it is within a relative 1e-6 on rows outside the training range.
With noise, it keeps its form if the same holds once its constants are refitted to clean values.
"""

import argparse
import ast
import time
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.optimize import least_squares

import cgplib as cgp

# In pairs of like difficulty. The first of each pair was for tuning, and the second held out.
LAWS = [
    ("power law", "3 * x**1.4", {"x": (1, 10)}),
    ("body surface", "0.007184 * w**0.425 * h**0.725", {"w": (10, 120), "h": (80, 200)}),
    ("Michaelis-Menten", "5 * x / (1.5 + x)", {"x": (0.1, 10)}),
    ("substrate inhibition", "7.3 * s / (0.82 + s + s**2 / 4.6)", {"s": (0.1, 15)}),
    ("Gaussian", "2.3 * exp(-0.37 * (x - 1.2) ** 2)", {"x": (-3, 5)}),
    ("Gompertz growth", "84 * exp(-4.2 * exp(-0.31 * t))", {"t": (0, 15)}),
    ("lens", "u * v / (u + v)", {"u": (1, 10), "v": (1, 10)}),
    ("Doppler", "f * (343 + r) / (343 - s)", {"f": (200, 900), "r": (1, 80), "s": (1, 120)}),
    ("Arrhenius", "4.1e9 * exp(-6254 / T)", {"T": (280, 450)}),
    ("barometric", "p * exp(-0.03416 * h / T)", {"p": (95, 105), "h": (0, 9e3), "T": (230, 310)}),
    ("hypotenuse", "sqrt(a**2 + b**2)", {"a": (1, 10), "b": (1, 10)}),
    ("relativistic momentum", "m * v / sqrt(1 - v**2 / 8.988)", {"m": (1, 5), "v": (0.1, 1.45)}),
    ("damped wave", "2.5 * exp(-0.3 * t) * cos(2.7 * t)", {"t": (0, 10)}),
    ("travelling wave", "a * sin(1.7 * x - 2.3 * t)", {"a": (1, 3), "x": (0, 4), "t": (0, 3)}),
    (
        "centre of mass",
        "(m * x + n * z) / (m + n)",
        {"m": (1, 5), "n": (1, 5), "x": (-5, 5), "z": (-5, 5)},
    ),
    (
        "elastic collision",
        "((m - n) * u + 2 * n * v) / (m + n)",
        {"m": (1, 5), "n": (1, 5), "u": (-5, 5), "v": (-5, 5)},
    ),
    ("logistic growth", "950 / (1 + 37 * exp(-0.62 * t))", {"t": (0, 14)}),
    ("Hill", "98 * p**2.8 / (9163 + p**2.8)", {"p": (2, 100)}),
    ("Planck", "1.47 * f**3 / (exp(4.8 * f / T) - 1)", {"f": (0.5, 6), "T": (3, 9)}),
    (
        "charging capacitor",
        "V * (1 - exp(-t / (R * C)))",
        {"V": (1, 12), "t": (0.1, 6), "R": (1, 4), "C": (0.5, 2)},
    ),
    (
        "van der Waals",
        "0.08314 * T / (V - 0.0427) - 3.64 / V**2",
        {"T": (300, 500), "V": (0.2, 2)},
    ),
    ("Morse potential", "4.75 * (1 - exp(-1.94 * (r - 0.741))) ** 2", {"r": (0.4, 3)}),
    ("compound interest", "P * (1 + r) ** t", {"P": (100, 1e3), "r": (0.01, 0.2), "t": (1, 25)}),
    (
        "growing perpetuity",
        "D * (1 + g) / (r - g)",
        {"D": (1, 8), "g": (0.002, 0.03), "r": (0.13, 0.3)},
    ),
    (
        "Nernst",
        "E - 8.617e-5 * T / n * log(Q)",
        {"E": (0.1, 0.5), "T": (270, 370), "n": (1, 3), "Q": (0.01, 20)},
    ),
    (
        "rocket",
        "u * log(m / n) - 9.81 * t",
        {"u": (2e3, 4e3), "m": (50, 200), "n": (5, 20), "t": (20, 200)},
    ),
    (
        "law of cosines",
        "sqrt(a**2 + b**2 - 2 * a * b * cos(C))",
        {"a": (1, 5), "b": (1, 5), "C": (0.3, 3)},
    ),
    (
        "series impedance",
        "sqrt(R**2 + (w * L - 1 / (w * C)) ** 2)",
        {"R": (1, 4), "w": (0.5, 3), "L": (0.5, 3), "C": (0.2, 1)},
    ),
    (
        "Bernoulli",
        "p + d * (0.5 * v**2 + g * h)",
        {"p": (10, 50), "d": (0.7, 2), "v": (1, 9), "g": (2, 12), "h": (0.5, 5)},
    ),
    (
        "heat through a wall",
        "k * A * (T - U) / d",
        {"k": (0.1, 2), "A": (1, 10), "T": (280, 330), "U": (260, 300), "d": (0.1, 0.5)},
    ),
]
# Written after the held-out half had been seen with noise, and the treatment of noise changed.
LATER = [
    ("Freundlich isotherm", "0.83 * m * c**0.37", {"m": (1, 8), "c": (0.1, 20)}),
    ("pendulum", "6.283 * sqrt(L / g)", {"L": (0.1, 3), "g": (1.6, 25)}),
    ("voltage divider", "V * R / (R + S)", {"V": (1, 12), "R": (1, 10), "S": (1, 10)}),
    ("Coulomb", "8.988 * p * q / r**2", {"p": (-3, 3), "q": (-3, 3), "r": (0.5, 4)}),
    ("thrown ball", "h + v * t - 4.905 * t**2", {"h": (0, 20), "v": (0, 25), "t": (0, 5)}),
    ("diode", "0.12 * (exp(3.9 * V) - 1)", {"V": (-0.6, 1)}),
    ("Ricker", "N * exp(1.8 - 0.021 * N)", {"N": (2, 200)}),
    ("Lorentzian", "3.2 / (1 + 2.7 * (x - 1.6) ** 2)", {"x": (-1, 4)}),
    ("Malus", "J * cos(a) ** 2", {"J": (1, 9), "a": (0, 3)}),
    ("Weibull survival", "exp(-0.13 * t**1.7)", {"t": (0.2, 7)}),
    ("Yukawa", "1.9 * g * exp(-0.71 * r) / r", {"g": (1, 4), "r": (0.3, 5)}),
    ("asset pricing", "f + b * (m - f)", {"f": (0.5, 5), "b": (0.3, 2), "m": (-10, 20)}),
]
SETS = {"tuning": LAWS[0::2], "held-out": LAWS[1::2], "later": LATER}


def size_of(law: str) -> int:
    return sum(isinstance(node, ast.BinOp | ast.Call) for node in ast.walk(ast.parse(law)))


def draw(law: str, ranges: dict, rows: int, rng: np.random.Generator) -> tuple:
    X = pd.DataFrame({name: rng.uniform(*ends, rows) for name, ends in ranges.items()})
    return X, X.eval(law, engine="python").to_numpy()


def outside(law: str, ranges: dict, rng: np.random.Generator) -> tuple:
    """Rows that leave the ranges in some column, reaching half or twice their ends."""
    wider = {name: (min(low / 2, 2 * low), 2 * high) for name, (low, high) in ranges.items()}
    X, y = draw(law, wider, 1000, rng)
    beyond = ~np.all([X[name].between(*ends) for name, ends in ranges.items()], axis=0)
    return X[beyond], y[beyond]


def misses(program: cgp.Program, X: pd.DataFrame, y: np.ndarray) -> np.ndarray:
    """Relative errors, with a floor for where the law crosses 0."""
    return (program(X)[:, 0] - y) / (np.abs(y) + 1e-3 * np.median(np.abs(y)))


def refitted(program: cgp.Program, X: pd.DataFrame, y: np.ndarray) -> cgp.Program:
    def scaled(factors: np.ndarray) -> cgp.Program:
        constants = tuple(factors * program.interface.constants)
        return replace(program, interface=replace(program.interface, constants=constants))

    ones = np.ones(len(program.interface.constants))
    if not len(ones):
        return program
    strict = {"xtol": 1e-14, "ftol": 1e-14, "gtol": 1e-14, "max_nfev": 40}
    return scaled(least_squares(lambda k: misses(scaled(k), X, y), ones, **strict).x)


def trial(name: str, law: str, ranges: dict, seed: int, options: argparse.Namespace) -> bool:
    rng = np.random.default_rng(seed)
    X, y = draw(law, ranges, options.rows, rng)
    began = time.process_time()
    model = cgp.CGPRegressor(random_state=seed).fit(X, y * rng.normal(1, options.noise, len(y)))
    seconds, found = time.process_time() - began, model.program_
    judged = refitted(found, X, y) if options.noise else found
    error = np.abs(misses(judged, *outside(law, ranges, rng))).max()
    recovered = bool(seconds <= 10 and found.size <= 1.5 * size_of(law) + 2 and error <= 1e-6)
    formula = model.front_.formula[model.front_.chosen].item()[:100]
    sizes = f"{found.size:2} for {size_of(law):2}"
    print(f"{'yes' if recovered else 'NO':3} {name:22} {seconds:4.1f} s  {sizes}  {formula}")
    return recovered


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", choices=SETS, default="held-out")
    parser.add_argument("--noise", type=float, default=0, help="each value's relative error")
    parser.add_argument("--rows", type=int, default=200)
    parser.add_argument("--seeds", type=int, default=1)
    options = parser.parse_args()
    cgp.CGPRegressor().fit(
        *draw("x**1.1", {"x": (1, 9)}, 200, np.random.default_rng(0))
    )  # compiles
    laws = SETS[options.set]
    results = [trial(*law, seed, options) for seed in range(options.seeds) for law in laws]
    print(f"{sum(results)} of {len(results)} recovered")


if __name__ == "__main__":
    main()
