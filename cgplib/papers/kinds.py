"""Kinds of notebook parameter. Each is a function that returns a value put right, or refuses it.

papermill passes on as text whatever is no plain number, and makes a float of 1e5.
"""

from __future__ import annotations

import ast
import os
from collections.abc import Callable, Collection, Mapping
from numbers import Real
from typing import Any

import numpy as np

from cgplib import checks

Kind = Callable[[str, Any], Any]  # It takes the name to use in a refusal, and the value.
WORDS = {"true": True, "yes": True, "false": False, "no": False, "none": None, "null": None}


def parsed(value: Any) -> Any:
    """What a text spells, if anything; NumPy's numbers and any sequence as plain Python."""
    if isinstance(value, str):
        try:
            value = ast.literal_eval(value.strip())
        except (ValueError, SyntaxError, TypeError):
            return WORDS.get(value.strip().lower(), value)
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return list(value) if isinstance(value, tuple | range | set) else value


def whole(least: int, most: float = np.inf) -> Kind:
    def settle(name: str, value: Any) -> int:
        value = parsed(value)
        value = int(value) if isinstance(value, float) and value.is_integer() else value
        checks.whole_number(name, value, least, most)
        return value

    return settle


def number(least: float, most: float) -> Kind:
    def settle(name: str, value: Any) -> Any:
        value = parsed(value)
        if isinstance(value, bool) or not (
            isinstance(value, Real) and least <= float(value) <= most
        ):
            raise ValueError(f"{name} must be a number from {least:g} to {most:g}, not {value!r}")
        return value

    return settle


def among(choices: Collection[int], described: str = "") -> Kind:
    def settle(name: str, value: Any) -> int:
        value = parsed(value)
        if isinstance(value, bool) or not isinstance(value, Real) or value not in choices:
            wanted = described or f"one of {', '.join(map(str, sorted(choices)))}"
            raise ValueError(f"{name} must be {wanted}, not {value!r}")
        return int(float(value))

    return settle


def flag(name: str, value: Any) -> bool:
    value = parsed(value)
    if not isinstance(value, int) or value not in (True, False):
        raise ValueError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def text(name: str, value: Any) -> Any:
    if not isinstance(value, str | os.PathLike):
        raise ValueError(f"{name} must be text, not {value!r}")
    return value


def optional(kind: Kind) -> Kind:
    return lambda name, value: None if parsed(value) in (None, "") else kind(name, value)


def several(kind: Kind, *, or_none: bool = False, descending: bool = False) -> Kind:
    """A list, in order and without repeats. One value stands for a list of one."""

    def settle(name: str, value: Any) -> list:
        value = parsed(value)
        items = [] if value in (None, "") else value if isinstance(value, list) else [value]
        if not items and not or_none:
            raise ValueError(f"{name} must hold at least one value, but is empty")
        items = sorted((kind(f"each of {name}", item) for item in items), reverse=descending)
        return [item for k, item in enumerate(items) if item not in items[:k]]

    return settle


def pair(**parts: Kind) -> Kind:
    def settle(name: str, value: Any) -> list:
        value = parsed(value)
        if not isinstance(value, list) or len(value) != len(parts):
            raise ValueError(f"{name} must be a pair [{', '.join(parts)}], not {value!r}")
        named = zip(parts.items(), value, strict=True)
        return [kind(f"the {part} in {name}", item) for (part, kind), item in named]

    return settle


def by_problem(kinds: Mapping[str, Kind]) -> Kind:
    """A dict with a value for some of these problems."""

    def settle(name: str, value: Any) -> dict:
        value = parsed(value)
        if not isinstance(value, dict) or not value:
            example = {next(iter(kinds)): 4}
            raise ValueError(f"{name} must name problems, as in {example}, not {value!r}")
        for problem in value:
            checks.one_of(f"problem in {name}:", problem, kinds)
        return {key: kinds[key](f"{name}[{key!r}]", item) for key, item in value.items()}

    return settle


def like(default: Any) -> Kind:
    """For a parameter without a rule, such as one in a notebook of your own."""

    def settle(name: str, value: Any) -> Any:
        if default is None or isinstance(default, str):
            return value
        if isinstance(default, bool):
            return flag(name, value)
        value = parsed(value) if isinstance(value, str) else value
        if isinstance(default, list) and isinstance(value, Real | str):
            return [value]
        is_whole = isinstance(value, float) and value.is_integer()
        return int(value) if isinstance(default, int) and is_whole else value

    return settle
