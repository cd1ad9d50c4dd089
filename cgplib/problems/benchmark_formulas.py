"""The regression benchmarks of McDermott et al. (2012). docs/comparing.md gives the sources.

The data have the same bits on every CPU. So there is no `**` here, and no NumPy sine or logarithm.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy import pi, polyval, sqrt

from cgplib import checks
from cgplib.functions import cos, exp, log, power, sin
from cgplib.problems.symbolic_regression import ARITHMETIC, Regression, regression
from cgplib.program import Program

KOZA = (*ARITHMETIC, "sin", "cos", "exp", "log")
KEIJZER = (*ARITHMETIC, "sqrt")
CONSTANTS = 5  # drawn for each run, in place of Keijzer's ephemeral ones
Points = Callable[[np.random.Generator], np.ndarray]


def U(low: Any, high: Any, count: int, inputs: int = 1) -> Points:
    """So many uniformly random points."""
    return lambda random: low + np.subtract(high, low) * random.random((count, inputs))


def E(low: float, high: float, step: float, inputs: int = 1) -> Points:
    """An evenly spaced grid, with both ends. It counts in thousandths, so no error adds up."""
    axis = np.arange(round(1000 * low), round(1000 * high) + 1, round(1000 * step)) / 1000
    return lambda _: np.stack(np.meshgrid(*[axis] * inputs, indexing="ij"), -1).reshape(-1, inputs)


class Definition(NamedTuple):
    target: Callable[..., np.ndarray]
    training: Points = U(-1, 1, 20)
    test: Points | None = None

    @np.errstate(all="ignore")  # `power` works out the logarithm of 0, and then does not use it
    def sample(self, points: Points, seed: Any) -> tuple[np.ndarray, np.ndarray]:
        X = points(np.random.default_rng(seed))
        return X, self.target(*X.T)[:, None]


def _polynomial(*coefficients: float) -> Callable[[np.ndarray], np.ndarray]:
    return partial(polyval, coefficients)  # the highest power first


def _wave(x: np.ndarray) -> np.ndarray:
    return 0.3 * x * sin(2 * pi * x)


def _ripple(x: np.ndarray) -> np.ndarray:
    return x * x * x * exp(-x) * cos(x) * sin(x) * (sin(x) * sin(x) * cos(x) - 1)


def _harmonic(x: np.ndarray) -> np.ndarray:
    return np.cumsum(1 / np.arange(1, x.max() + 1))[x.astype(int) - 1]


def _quartic(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return x * x * x * x - x * x * x + y * y / 2 - y


_SQUARE, _PLANE = U(0, 1, 100, 2), (U(-3, 3, 20, 2), E(-3, 3, 0.01, 2))
_BOX = [U([-1, 1, -1], [1, 2, 1], count, 3) for count in (1000, 10_000)]
DEFINITIONS = {
    "Koza-1": Definition(_polynomial(1, 1, 1, 1, 0)),
    "Koza-2": Definition(_polynomial(1, 0, -2, 0, 1, 0)),
    "Koza-3": Definition(_polynomial(1, 0, -2, 0, 1, 0, 0)),
    "Nguyen-1": Definition(_polynomial(1, 1, 1, 0)),
    "Nguyen-2": Definition(_polynomial(1, 1, 1, 1, 0)),
    "Nguyen-3": Definition(_polynomial(1, 1, 1, 1, 1, 0)),
    "Nguyen-4": Definition(_polynomial(1, 1, 1, 1, 1, 1, 0)),
    "Nguyen-5": Definition(lambda x: sin(x * x) * cos(x) - 1),
    "Nguyen-6": Definition(lambda x: sin(x) + sin(x + x * x)),
    "Nguyen-7": Definition(lambda x: log(x + 1) + log(x * x + 1), U(0, 2, 20)),
    "Nguyen-8": Definition(sqrt, U(0, 4, 20)),
    "Nguyen-9": Definition(lambda x, y: sin(x) + sin(y * y), _SQUARE),
    "Nguyen-10": Definition(lambda x, y: 2 * sin(x) * cos(y), _SQUARE),
    "Nguyen-11": Definition(power, _SQUARE),
    "Nguyen-12": Definition(_quartic, _SQUARE),
    "Keijzer-1": Definition(_wave, E(-1, 1, 0.1), E(-1, 1, 0.001)),
    "Keijzer-2": Definition(_wave, E(-2, 2, 0.1), E(-2, 2, 0.001)),
    "Keijzer-3": Definition(_wave, E(-3, 3, 0.1), E(-3, 3, 0.001)),
    "Keijzer-4": Definition(_ripple, E(0, 10, 0.05), E(0.05, 10.05, 0.05)),
    "Keijzer-5": Definition(lambda x, y, z: 30 * x * z / ((x - 10) * y * y), *_BOX),
    "Keijzer-6": Definition(_harmonic, E(1, 50, 1), E(1, 120, 1)),
    "Keijzer-7": Definition(log, E(1, 100, 1), E(1, 100, 0.1)),
    "Keijzer-8": Definition(sqrt, E(0, 100, 1), E(0, 100, 0.1)),
    "Keijzer-9": Definition(lambda x: log(x + sqrt(x * x + 1)), E(0, 100, 1), E(0, 100, 0.1)),
    "Keijzer-10": Definition(power, _SQUARE, E(0, 1, 0.01, 2)),
    "Keijzer-11": Definition(lambda x, y: x * y + sin((x - 1) * (y - 1)), *_PLANE),
    "Keijzer-12": Definition(_quartic, *_PLANE),
    "Keijzer-13": Definition(lambda x, y: 6 * sin(x) * cos(y), *_PLANE),
    "Keijzer-14": Definition(lambda x, y: 8 / (2 + x * x + y * y), *_PLANE),
    "Keijzer-15": Definition(lambda x, y: x * x * x / 5 + y * y * y / 2 - y - x, *_PLANE),
    "Pagie-1": Definition(
        lambda x, y: 1 / (1 + 1 / (x * x * x * x)) + 1 / (1 + 1 / (y * y * y * y)), E(-5, 5, 0.4, 2)
    ),
}


@cache  # Up to 361,201 points, which are no part of a saved run.
def _test_set(benchmark: str) -> Any:
    definition = DEFINITIONS[benchmark]
    if definition.test is None:
        return None, None
    X, y = definition.sample(definition.test, np.random.SeedSequence(0).spawn(1)[0])  # no run's
    X.flags.writeable = y.flags.writeable = False
    return X, y


@dataclass(frozen=True, eq=False, repr=False)
class Benchmark(Regression):
    benchmark: str  # a key of DEFINITIONS
    random_constants: bool

    def __post_init__(self) -> None:
        checks.one_of("benchmark", self.benchmark, DEFINITIONS)
        super().__post_init__()

    def for_seed(self, seed: int) -> Benchmark:
        definition, interface = DEFINITIONS[self.benchmark], self.interface
        X, y = definition.sample(definition.training, seed)
        if self.random_constants:  # Normal with a deviation of 5, by Box and Muller's method.
            u, v = 1 - np.random.default_rng([seed, 1]).random((2, CONSTANTS))
            drawn = 5 * sqrt(-2 * log(u)) * cos(2 * pi * v)
            interface = replace(interface, constants=tuple(drawn.tolist()))
        return replace(self, interface=interface, X=X, y=y)

    @property
    def X_test(self) -> np.ndarray | None:
        return _test_set(self.benchmark)[0]

    @property
    def y_test(self) -> np.ndarray | None:
        return _test_set(self.benchmark)[1]

    @np.errstate(over="ignore")
    def test_error(self, program: Program) -> float:
        """The mean loss on the test set, which is the same for every run."""
        if self.y_test is None:
            raise ValueError(f"{self.name} has no held-out rows")
        distances = np.abs(program(self.X_test) - self.y_test)
        return float(np.mean(distances * distances if self.loss == "squared" else distances))


def _benchmark(family: str, number: int, functions: Iterable, options: dict[str, Any]) -> Benchmark:
    count = sum(name.startswith(family) for name in DEFINITIONS)
    checks.whole_number(f"the number of a {family} benchmark", number, 1, count)
    definition = DEFINITIONS[name := f"{family}-{number}"]
    X, y = definition.sample(definition.training, 0)
    names = {"name": name, "input_names": [*"xyz"[: X.shape[1]]], "output_names": ["f"]}
    plain = regression(X, y, functions, **{"tolerance": 0.01, **names, **options})
    drawn = family == "Keijzer" and "constants" not in options
    return Benchmark(**vars(plain), benchmark=name, random_constants=drawn).for_seed(0)


def koza(number: int, functions: Iterable = KOZA, **options: Any) -> Benchmark:
    """Koza-1 to Koza-3: polynomials of degree 4, 5 and 6. `options` are those of `regression`."""
    return _benchmark("Koza", number, functions, options)


def nguyen(number: int, functions: Iterable = KOZA, **options: Any) -> Benchmark:
    """Nguyen-1 to Nguyen-12, on points that each run draws."""
    return _benchmark("Nguyen", number, functions, options)


def keijzer(number: int, functions: Iterable = KEIJZER, **options: Any) -> Benchmark:
    """Keijzer-1 to Keijzer-15, with test sets. Each run draws `constants`, unless you give some."""
    return _benchmark("Keijzer", number, functions, options)


def pagie(number: int = 1, functions: Iterable = KOZA, **options: Any) -> Benchmark:
    """Pagie-1: 1 / (1 + x⁻⁴) + 1 / (1 + y⁻⁴), on a grid of 676 points."""
    return _benchmark("Pagie", number, functions, options)
