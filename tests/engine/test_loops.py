import platform

import numpy as np
import pytest

import cgplib as cgp
from cgplib import problems

GLIBC = platform.libc_ver()[0] == "glibc"  # others round less carefully
rng = np.random.default_rng(0)
NUMBERS = np.concatenate(
    [
        rng.uniform(-10, 10, 50_000),
        rng.choice([-1, 1], 50_000) * 10 ** rng.uniform(-5, 15, 50_000),
        rng.choice([-1, 1], 5_000) * 10 ** rng.uniform(-320, 308, 5_000),
        np.arange(-5_000, 5_000) * (np.pi / 2),  # where most digits cancel
        rng.integers(2**39, size=20_000) * (np.pi / 2),
        [0, 2.0**30, np.nextafter(2.0**30, 0), np.finfo(float).max],
    ]
)


def one_node(name):
    problem = problems.regression([[0, 0]], [0], [name])
    return cgp.CGP(nodes=1).genotype(problem, [0, 0, 1, 2]).program


@pytest.mark.parametrize("name", ["sin", "cos"])
def test_the_vector_sine_is_the_c_librarys(name):
    ours = one_node(name)(np.column_stack([NUMBERS, NUMBERS]))[:, 0]
    np.testing.assert_array_max_ulp(ours, getattr(np, name)(NUMBERS), maxulp=0 if GLIBC else 1)


@pytest.mark.parametrize(
    ("name", "numpys"),
    [
        ("exp", lambda a, b: np.exp(a)),
        ("log", lambda a, b: np.log(abs(a))),
        ("power", lambda a, b: np.power(abs(a), b)),
        ("sqrt", lambda a, b: np.sqrt(abs(a))),
    ],
)
def test_the_rest_give_numpys_own_numbers(name, numpys):
    a, b = NUMBERS, np.random.default_rng(1).permutation(NUMBERS)
    with np.errstate(all="ignore"):
        wanted = numpys(a, b)
    ours = one_node(name)(np.column_stack([a, b]))[:, 0]
    np.testing.assert_array_equal(ours, np.where(np.isfinite(wanted), wanted, 1))
