import math
import zlib
from itertools import product
from math import cos, exp, log, pi, sin, sqrt

import numpy as np
import pytest

import cgplib as cgp
from cgplib import problems
from cgplib.problems.benchmark_formulas import DEFINITIONS


def rows(problem):
    text = ["".join(map(str, row * 1)) for row in (*problem.inputs, *problem.outputs)]
    return dict(zip(text[: len(problem.inputs)], text[len(problem.inputs) :], strict=True))


def every(bits):
    return map("".join, product("01", repeat=bits))


@pytest.mark.parametrize(("inputs", "address"), [(3, 1), (6, 2), (11, 3)])
def test_a_multiplexer_gives_the_addressed_bit(inputs, address):
    wanted = {row: row[-1 - int(row[:address], 2)] for row in every(inputs)}
    assert rows(problems.multiplexer(inputs)) == wanted


def test_small_circuits_row_by_row():
    routed = {"001": "1000", "011": "0100", "101": "0010", "111": "0001"}
    assert rows(problems.demultiplexer(4)) == dict.fromkeys(every(3), "0000") | routed
    assert rows(problems.encoder(4)) == {"1000": "00", "0100": "01", "0010": "10", "0001": "11"}
    assert "".join(rows(problems.majority(3)).values()) == "00010111"
    assert "".join(rows(problems.majority(2)).values()) == "0001"


@pytest.mark.parametrize("n", [1, 2, 3])
def test_the_alu_has_five_operations(n):
    wanted = {
        f"{operation:03b}{a:0{n}b}{b:0{n}b}": f"{result % 2 ** (n + 1):0{n + 1}b}"
        for a, b in product(range(2**n), repeat=2)
        for operation, result in enumerate([a & b, a | b, a ^ b, a + b, a - b])
    }
    assert rows(problems.alu(n)) == wanted


def powers(top):
    return lambda x: sum(x**k for k in range(1, top + 1))


def wave(x):
    return 0.3 * x * sin(2 * pi * x)


def quartic(x, y):
    return x**4 - x**3 + y**2 / 2 - y


UNIT, SQUARE, PLANE = (20, -1, 1), (100, 0, 1), ((20, -3, 3), (601**2, -3, 3))
PUBLISHED = {  # The target, and the count and range of the training and test points.
    "Koza-1": (powers(4), UNIT),
    "Koza-2": (lambda x: x**5 - 2 * x**3 + x, UNIT),
    "Koza-3": (lambda x: x**6 - 2 * x**4 + x**2, UNIT),
    **{f"Nguyen-{k}": (powers(k + 2), UNIT) for k in (1, 2, 3, 4)},
    "Nguyen-5": (lambda x: sin(x**2) * cos(x) - 1, UNIT),
    "Nguyen-6": (lambda x: sin(x) + sin(x + x**2), UNIT),
    "Nguyen-7": (lambda x: log(x + 1) + log(x**2 + 1), (20, 0, 2)),
    "Nguyen-8": (sqrt, (20, 0, 4)),
    "Nguyen-9": (lambda x, y: sin(x) + sin(y**2), SQUARE),
    "Nguyen-10": (lambda x, y: 2 * sin(x) * cos(y), SQUARE),
    "Nguyen-11": (pow, SQUARE),
    "Nguyen-12": (quartic, SQUARE),
    **{f"Keijzer-{k}": (wave, (20 * k + 1, -k, k), (2000 * k + 1, -k, k)) for k in (1, 2, 3)},
    "Keijzer-4": (
        lambda x: x**3 * exp(-x) * cos(x) * sin(x) * (sin(x) ** 2 * cos(x) - 1),
        (201, 0, 10),
        (201, 0.05, 10.05),
    ),
    "Keijzer-5": (lambda x, y, z: 30 * x * z / (x - 10) / y**2, (1000, -1, 2), (10_000, -1, 2)),
    "Keijzer-6": (lambda x: sum(1 / (k + 1) for k in range(int(x))), (50, 1, 50), (120, 1, 120)),
    "Keijzer-7": (log, (100, 1, 100), (991, 1, 100)),
    "Keijzer-8": (sqrt, (101, 0, 100), (1001, 0, 100)),
    "Keijzer-9": (math.asinh, (101, 0, 100), (1001, 0, 100)),
    "Keijzer-10": (pow, SQUARE, (101**2, 0, 1)),
    "Keijzer-11": (lambda x, y: x * y + sin((x - 1) * (y - 1)), *PLANE),
    "Keijzer-12": (quartic, *PLANE),
    "Keijzer-13": (lambda x, y: 6 * sin(x) * cos(y), *PLANE),
    "Keijzer-14": (lambda x, y: 8 / (2 + x**2 + y**2), *PLANE),
    "Keijzer-15": (lambda x, y: x**3 / 5 + y**3 / 2 - y - x, *PLANE),
    "Pagie-1": (lambda x, y: 1 / (1 + x**-4) + 1 / (1 + y**-4), (676, -5, 5)),
}


def benchmark(name):
    family, number = name.split("-")
    return getattr(problems, family.lower())(int(number))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", DEFINITIONS)
def test_formulas_are_the_published_ones(name):
    problem, (target, *samples) = benchmark(name).for_seed(3), PUBLISHED[name]
    sets = [(problem.X, problem.y), (problem.X_test, problem.y_test)]
    assert problem.name == name and (problem.X_test is None) == (len(samples) == 1)
    for (X, y), (count, low, high) in zip(sets, samples, strict=False):
        assert len(X) == count and low <= X.min() and X.max() <= high
        assert np.ptp(X) > 0.7 * (high - low)
        some = slice(None, None, 1 + count // 300)
        wanted = [target(*point) for point in X[some].tolist()]
        assert y[some, 0] == pytest.approx(wanted, rel=1e-12, abs=1e-13)


def test_the_data_keep_their_bits():
    """Other machines check this one's; the test above says that the values are right."""
    drawn = [benchmark(name).for_seed(1) for name in DEFINITIONS]
    arrays = [
        a for p in drawn for a in (p.X, p.y, p.y_test, p.interface.constants) if a is not None
    ]
    assert zlib.crc32(b"".join(np.array(a, "<f8").tobytes() for a in arrays)) == 1545400347


def test_each_run_draws_its_points_and_constants():
    problem = problems.keijzer(5)
    first, second = problem.for_seed(1), problem.for_seed(2)
    assert np.array_equal(first.X, second.for_seed(1).X) and not np.isin(first.X, second.X).any()
    assert problem.X[:, 1].min() >= 1 and not np.isin(problem.X, problem.X_test).any()
    constants = [problem.for_seed(seed).interface.constants for seed in range(400)]
    assert (np.mean(constants), np.std(constants)) == pytest.approx((0, 5), abs=0.3)
    assert problems.keijzer(5, constants=[2]).for_seed(1).interface.constants == (2,)
    assert problems.nguyen(5).for_seed(1).interface.constants == ()


def test_the_test_error_is_the_mean_loss():
    for loss, distance in (("absolute", abs), ("squared", lambda d: d * d)):
        problem = problems.keijzer(7, constants=[], loss=loss)
        doubling = cgp.CGP(nodes=1).genotype(problem, [0, 0, 0, 1]).program
        wanted = sum(distance(k / 5 - log(k / 10)) for k in range(10, 1001)) / 991
        assert problem.test_error(doubling) == pytest.approx(wanted)
    with pytest.raises(ValueError, match="no held-out"):
        problems.koza(1).test_error(doubling)


@pytest.mark.parametrize("problem", [problems.keijzer(12, name="mine"), problems.alu(2)], ids=str)
def test_a_saved_run_goes_on(problem, tmp_path):
    half, whole = (cgp.evolve(problem, cgp.CGP(), seed=1, max_generations=n) for n in (50, 100))
    cgp.save(half, tmp_path / "run.json")
    assert (tmp_path / "run.json").stat().st_size < 10_000  # without the test set
    loaded = cgp.load(tmp_path / "run.json")
    resumed = cgp.evolve(loaded.problem, start=loaded, max_generations=50)
    assert (resumed.program, resumed.error) == (whole.program, whole.error)
    assert resumed.problem.verify(resumed.program) == (whole.error, False)


@pytest.mark.parametrize(
    ("make", "size", "message"),
    [
        (problems.multiplexer, 4, "3, 6, 11, 20"),
        (problems.demultiplexer, 2**30, "512, 1024"),
        (problems.encoder, 8.0, "whole number"),
        (problems.majority, 25, "limit is 24"),
        (problems.alu, 11, "1 to 10"),
        (problems.koza, 4, "1 to 3"),
        (problems.nguyen, 0, "1 to 12"),
        (problems.keijzer, "1", "1 to 15"),
    ],
)
def test_other_sizes_are_refused(make, size, message):
    with pytest.raises(ValueError, match=message):
        make(size)
