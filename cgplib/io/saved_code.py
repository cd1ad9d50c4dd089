"""A user's code is never saved, so a file holds what it can be known by."""

from __future__ import annotations

import dataclasses
import hashlib
import inspect
from collections.abc import Iterator
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np

from cgplib.functions import Function
from cgplib.io.own_functions import alone
from cgplib.io.saved_kinds import is_known
from cgplib.problems.user_fitness import Simulation
from cgplib.program import Interface
from cgplib.representations import Genotype
from cgplib.search.run import Evolution, Run

NO_VALUE = -0.123  # in a sample, where a primitive raises an error or is not finite
OFFSPRING = 200  # by which a user's operator is known again


def name_of(own: Any) -> str:
    name = getattr(own, "__name__", None) or getattr(own, "name", type(own).__name__)
    return str(name).strip("<>")


def arguments_of(own: Any) -> int | None:
    """It tells two lambdas apart, such as an operator and a fitness function."""
    function = getattr(own, "py_func", own)
    return function.__code__.co_argcount if inspect.isfunction(function) else None


def own_parts(value: Any) -> Iterator[Any]:
    """A user's functions and objects, out of whatever holds them: an Operator, a CGP, a problem."""
    if isinstance(value, Genotype):
        value = value.representation
    if is_known(value) or isinstance(value, Interface):
        value = [getattr(value, field.name) for field in dataclasses.fields(value) if field.init]
    if isinstance(value, tuple | list):
        for item in value:
            yield from own_parts(item)
    elif isinstance(value, Function):
        yield from [] if value.built_in else [value]
    elif not isinstance(value, str | Real | np.generic | np.ndarray | None):
        yield value


def sample_of(function: Function) -> list[float]:
    """What a user's primitive gives on fixed rows, so that an edit to it is noticed."""
    if function.kind == "boolean":
        return list(map(float, function.truth_table()))
    values = [0, 1e-12, -1e-4, 0.3, -0.7, 1, -1, 2.5, -6, 40, -300, 1e4, -1e7]
    picks = np.arange(3 * len(values))[:, None]
    picks = picks + picks // len(values) * 3 * np.arange(function.arity)
    return alone(function, NO_VALUE)(np.take(values, picks, mode="wrap")).ravel().tolist()


def offspring_of(run: Run) -> str:
    """A digest of what a user's operator makes from fixed seeds, so that an edit is noticed."""
    digest, genotype = hashlib.sha256(), run.genotype
    for seed in range(OFFSPRING):
        with suppress(Exception):  # an operator that fails now and then must not cost the run
            genotype = genotype.mutated(seed)
        digest.update(genotype.genes.astype("<u4").tobytes())
    return digest.hexdigest()[:16]


def descendants_of(run: Run) -> str:
    """The same for a crossover or selection. A stand-in spares the problem's own cost."""
    digest, search = hashlib.sha256(), run.search
    if getattr(search, "selection", None) == "lexicase":  # the stand-in has no cases
        search = dataclasses.replace(search, selection="tournament", epsilon=None)  # type: ignore[type-var]
    stand_in = Simulation("", run.genotype.interface, lambda program: program.size, -np.inf)
    evolution = Evolution(stand_in, run.representation, search=search, seed=0)
    with suppress(Exception):
        evolution.advance(1 + OFFSPRING // search.per_generation)
    for genotype in evolution.result().population:
        digest.update(genotype.genes.astype("<u4").tobytes())
    return digest.hexdigest()[:16]


# By its key in a file: the part of a run that may hold a user's code, and that code's digest.
SAMPLES = {"offspring": ("representation", offspring_of), "descendants": ("search", descendants_of)}
