"""What a saved file can hold, and the checks on it: the kernels trust all that they are given."""

from __future__ import annotations

import dataclasses
import math
import reprlib
from collections.abc import Iterator
from functools import cache
from numbers import Real
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np

from cgplib import checks
from cgplib.problems import Problem
from cgplib.problems.user_fitness import Fitness, Simulation, _OnRows
from cgplib.program import Program
from cgplib.representations import Genotype, Mutation, Representation
from cgplib.search.base import Search
from cgplib.search.run import Run

MAX_STEPS = 10_000_000  # of a program, over all its passes


@cache
def known_kinds() -> dict[str, type]:
    """All that a file can ask for, by a name that says nothing of where it is defined."""

    def family(kind: Any) -> Iterator[Any]:
        if kind.__module__.startswith("cgplib.") and dataclasses.is_dataclass(kind):
            yield kind
        for child in kind.__subclasses__():
            yield from family(child)

    roots = Run, Program, Problem, Representation, Mutation, Search, _OnRows
    return {kind.__name__.strip("_"): kind for root in roots for kind in family(root)}


def is_known(value: Any) -> bool:
    return type(value) in known_kinds().values()


def made(kind: type, fields: dict[str, Any]) -> Any:
    """A class checks the ranges of its fields, but takes their types on trust."""
    hints = get_type_hints(kind, localns={"Genotype": Genotype, "Mutation": Mutation})
    for name, value in fields.items():
        if not _is_a(value, hints.get(name, Any)):
            raise ValueError(f"{kind.__name__}.{name} cannot be {reprlib.repr(value)}")
    return kind(**fields)


def _is_a(value: Any, hint: Any) -> bool:
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if origin in (Union, UnionType):
        return any(_is_a(value, each) for each in arguments)
    if origin is tuple and arguments[1:] == (...,):
        return isinstance(value, tuple) and all(_is_a(item, arguments[0]) for item in value)
    if origin is bool:
        return isinstance(value, int) and value in (0, 1)
    return origin is Any or isinstance(value, Real if origin is float else origin)


def checked(thing: Any) -> Any:
    """The ranges that no class checks for itself, and whether the parts fit together."""
    if isinstance(thing, Program):
        if thing.instructions.dtype.kind not in "iu" or thing.outputs.dtype.kind not in "iu":
            raise ValueError("a program's instructions and outputs must be whole numbers")
        if (thing.instructions.ndim, thing.outputs.ndim) != (2, 1):
            raise ValueError("a program's instructions must be a table, and its outputs a list")
        most = 1 + MAX_STEPS // (1 + len(thing.instructions))
        checks.whole_number("passes", thing.passes, 1, most)
        thing.code()
        return dataclasses.replace(thing, genotype=None)
    if not isinstance(thing, Run):
        raise ValueError("its content is neither a Run nor a Program")
    _check_run(thing)
    if isinstance(thing.problem, Fitness | Simulation):  # the user's function may have been edited
        error, solved = thing.problem.verify(thing.program)
        return dataclasses.replace(thing, error=error, solved=solved)
    return thing


def _check_run(run: Run) -> None:
    run.problem.check_fits(run.genotype.interface)
    checks.whole_number("seed", run.seed, 0)
    checks.whole_number("evaluations", run.evaluations, 0, 2**62)
    checks.whole_number("generations", run.generations, 0, 2**62)
    checks.whole_number("random_state", run.random_state, 0, 2**64 - 1)
    if not 0 <= run.seconds < math.inf:
        raise ValueError(f"seconds cannot be {run.seconds}")
    if math.isnan(run.error):
        raise ValueError("the error cannot be NaN")
    history = run.history
    if history.dtype != float or history.shape[1:] != (2,) or np.isnan(history).any():
        raise ValueError("the history must be rows of (evaluations, error)")
    if not len(history) or not ((history[:, 0] >= 0) & (history[:, 0] <= run.evaluations)).all():
        raise ValueError(f"the history must lie within the {run.evaluations:,} evaluations")
    if any(each.representation != run.representation for each in run.population):
        raise ValueError("the population and the best genotype differ in representation")
