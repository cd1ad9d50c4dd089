"""The five workloads by which CGP programs are compared: (1+4), 100 nodes, 9 genes an offspring."""

import time

import numpy as np

import cgplib as cgp
from cgplib.problems import Problem
from cgplib.representations import Representation


def friedman(rows: int) -> Problem:
    X = np.random.default_rng(0).random((rows, 5))
    a, b, c, d, e = X.T
    y = 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e
    return cgp.problems.regression(X, y, "add sub mul div sin cos exp log")


# Each with the generations after which a run restarts.
WORKLOADS = {
    "W1": (cgp.problems.even_parity(6), 100_000),
    "W2": (cgp.problems.even_parity(8), 100_000),
    "W3": (cgp.problems.multiplier(3), 100_000),
    "W4": (cgp.problems.polynomial(6, tolerance=1e-6 / 50), 10_000),
    "W5": (friedman(10_000), 500),
}


def offspring_per_second(
    problem: Problem, representation: Representation, generations: int, seconds: float, **settings
) -> float:
    """Through `cgp.evolve`, by CPU time, with setting up each run counted and compiling not."""
    settings["progress"] = False
    cgp.evolve(problem, representation, seed=0, max_generations=1, **settings)
    began, offspring, seed = time.process_time(), 0, 0
    while (used := time.process_time() - began) < seconds:
        seed += 1
        run = cgp.evolve(
            problem, representation, seed=seed, max_generations=generations, **settings
        )
        offspring += run.evaluations
    return offspring / used


def markdown(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
