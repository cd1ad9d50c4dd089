"""Compiles what the lessons and widgets use. numba keeps the result on disk for every kernel."""

import os
import sys
import threading

import cgplib as cgp
from cgplib import problems


def warm_up() -> None:
    """The parts of a run compile separately, so each needs one use. The first lessons' go first."""
    parity = problems.even_parity(3)
    for representation in (cgp.CGP(nodes=10), cgp.ECGP(nodes=10)):
        _use(parity, representation)
        for bits in range(4, 11):  # The scorer is built for the size of the table.
            _use(problems.even_parity(bits), representation)
    for problem in (
        problems.adder(1),
        problems.multiplier(2),
        problems.comparator(1),
        problems.polynomial(6),
        problems.lawnmower(64),
        problems.hiff(8),
        problems.mexican_hat(),
        problems.heart(0),
    ):
        _use(problem, cgp.CGP(nodes=10))
    for other in (cgp.LGP(), cgp.DCG(), cgp.CGP(nodes=10, mutation=cgp.OneGene())):
        _use(problems.mexican_hat(), other, cgp.Tournament())
    import matplotlib.font_manager  # noqa: F401 (its first import lists the machine's fonts)


def _use(
    problem: problems.Problem,
    representation: cgp.representations.base.Representation,
    search: cgp.Tournament | None = None,
) -> None:
    evolution = cgp.Evolution(problem, representation, search=search, seed=0)
    evolution.advance()
    program = evolution.result().genotype.mutated(0).program
    evolution.problem.error(program)
    if problem.interface.kind != "action":
        program([[0] * len(problem.interface.inputs)])


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)  # Unbuffered: a lock held here would abort Python's exit.
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    warm_up()
