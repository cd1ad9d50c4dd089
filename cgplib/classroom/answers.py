"""Reading an answer for what it says, whether it came as a list, an array or a table."""

import reprlib
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np

from cgplib.classroom.feedback import Untried, require
from cgplib.representations import Genotype

_brief = reprlib.Repr()
_brief.maxlist = _brief.maxtuple = _brief.maxset = 64  # a whole genotype of lesson 2
_brief.maxstring = _brief.maxother = 100


def plain(value: Any) -> Any:
    """The same thing as Python's own numbers and lists."""
    if value is ...:
        raise Untried
    if isinstance(value, Genotype):
        value = value.genes
    if isinstance(value, Mapping):
        value = list(value.items())
    if hasattr(value, "__array__"):
        value = np.asarray(value).tolist()
    if isinstance(value, str) or not isinstance(value, Iterable):
        return value
    return [each if type(each) is int else plain(each) for each in value]


def flat(value: Any) -> list:
    """Everything in it, in order, however it is nested."""
    value = plain(value)
    if not isinstance(value, list):
        return [value]
    if list not in map(type, value):
        return value
    return [item for each in value for item in flat(each)]


def is_whole(value: Any) -> bool:
    return isinstance(value, int | float) and value % 1 == 0


def whole_numbers(answer: Any, wanted: str, count: int | None = None) -> list[int]:
    """`wanted` describes them, for an answer that is something else."""
    numbers = flat(answer)
    fits = all(map(is_whole, numbers)) and count in (None, len(numbers))
    require(fits, f"You gave {shown(answer)}, but should give {wanted}.")
    return [int(number) for number in numbers]


def pairs(answer: Any, wanted: str) -> list[list[int]]:
    items = plain(answer)
    paired = isinstance(items, list) and items and all(len(flat(each)) == 2 for each in items)
    require(paired, f"You gave {shown(answer)}, but should give {wanted}.")
    return [whole_numbers(each, "two whole numbers") for each in items]


def shown(value: Any) -> str:
    """As a student would type it, without NumPy's wrappings."""
    if hasattr(value, "stop_reason") and hasattr(value, "columns"):  # a table of runs
        runs = zip(value.evaluations, value.solved, strict=True)
        lengths = ", ".join(f"{cost}{'' if solved else ' (unsolved)'}" for cost, solved in runs)
        return f"<runs of {lengths} evaluations>"
    if isinstance(value, tuple):
        return f"({', '.join(map(shown, value))})"
    if isinstance(value, Set):
        return _brief.repr(set(flat(value)))
    if isinstance(value, float):
        return repr(float(f"{value:.8g}"))
    return _brief.repr(value if isinstance(value, Mapping | range) else plain(value))
