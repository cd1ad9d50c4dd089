"""Which runs a comparison needs, and making them."""

from __future__ import annotations

import dataclasses
import math
import re
import threading
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from itertools import takewhile
from typing import Any, NamedTuple

from cgplib import checks
from cgplib.comparison.result import COLUMNS, Comparison
from cgplib.experiments.fingerprint import fingerprint
from cgplib.experiments.repeat import Row, run_all, run_seeds
from cgplib.problems import Problem
from cgplib.representations import Representation
from cgplib.search.base import Search
from cgplib.search.defaults import default_settings

BUDGETS = ("max_evaluations", "max_generations", "max_seconds")
SETTINGS = ("representation", "search", *BUDGETS, "start")


class Experiment(NamedTuple):
    """One method on one problem. `evolve(**settings, seed=seed)` makes a run."""

    seeds: list[int]
    settings: dict[str, Any]

    def record(self, name: tuple[str, str], row: Row) -> Row:
        """What a Comparison keeps of a run."""
        problem, program = self.settings["problem"], row["program"]
        if getattr(problem, "X_test", None) is None:
            held_out = math.nan
        elif hasattr(problem, "test_accuracy"):
            held_out = 1 - problem.test_accuracy(program)
        else:
            held_out = problem.test_error(program)
        more = {"problem": name[0], "method": name[1], "test_error": held_out, "size": program.size}
        return {column: more[column] if column in more else row[column] for column in COLUMNS}


def compare(
    problems: Any,
    methods: Any,
    *,
    runs: int = 50,
    seed: int | None = None,
    max_evaluations: Any = None,
    max_generations: Any = None,
    max_seconds: Any = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: bool | None = None,
    stop: threading.Event | None = None,
) -> Comparison:
    """Run every method on every problem, `runs` times.

    Give each as a dictionary by name, a list, or just one. A method is a representation, a search,
    a pair of them, a dictionary of `evolve`'s settings, or a function from a problem to any of
    these. A budget is one number, or a dictionary by problem. The rest is as for `repeat`.
    """
    budgets = dict(zip(BUDGETS, (max_evaluations, max_generations, max_seconds), strict=True))
    experiments = plan(problems, methods, runs=runs, seed=seed, **budgets)
    ended: dict[tuple[str, str], dict[int, Row]] = {name: {} for name in experiments}

    def finished(name: tuple[str, str], row: Row) -> None:
        if row["stop_reason"] != "interrupted":
            ended[name][row["seed"]] = experiments[name].record(name, row)

    run_all(experiments, finished, jobs=jobs, executor=executor, progress=progress, stop=stop)
    # After a stop, the runs that ended beyond an unfinished one would be just the quick ones.
    return Comparison(
        ended[name][each]
        for name, (seeds, _) in experiments.items()
        for each in takewhile(ended[name].__contains__, seeds)
    )


def plan(
    problems: Any, methods: Any, *, runs: int = 50, seed: int | None = None, **budgets: Any
) -> dict[tuple[str, str], Experiment]:
    """The experiments of `compare`, by (problem, method). Nothing is run.

    Seeds follow from `seed` and those two names, so no experiment depends on the others.
    """
    problems = _named("problem", problems, lambda each: isinstance(each, Problem))
    methods = _named("method", methods, _is_method)
    root, experiments = run_seeds(seed, 1)[0], {}
    for title, problem in problems.items():
        shared = {key: _for_problem(title, key, budget) for key, budget in budgets.items()}
        for label, method in methods.items():
            given = method(problem) if callable(method) else method
            if (own := _as_dict(given)) is None:
                raise TypeError(f"the method {label!r} gave {_misfit('method', given)}")
            settings = {"problem": problem, **shared, **own}
            if settings.get("start") is None:
                settings["representation"], settings["search"] = default_settings(
                    problem, own.get("representation"), own.get("search")
                )
            seeds = run_seeds(int(fingerprint((root, title, label)), 16), runs)
            experiments[title, label] = Experiment(seeds, settings)
    return experiments


def _named(what: str, given: Any, is_one: Callable[[Any], bool]) -> dict[str, Any]:
    if not isinstance(given, Iterable) or isinstance(given, str) or (is_one(given) and given):
        given = [given]
    pairs = given.items() if isinstance(given, Mapping) else [(_name(x), x) for x in given]
    named: dict[str, Any] = {}
    for name, each in pairs:
        if not is_one(each):
            raise TypeError(f"the {what} {name!r} is {_misfit(what, each)}")
        if str(name) in named:
            raise ValueError(f"two {what}s are named {name!r}: name them in a dictionary")
        named[str(name)] = each
    if not named:
        raise ValueError(f"give at least one {what}")
    return named


def _misfit(what: str, value: Any) -> str:
    if what == "problem":
        return f"{value!r}, not something like problems.even_parity(4)"
    kinds = f"CGP(), OnePlusLambda(), a pair of such, or a dictionary of {', '.join(SETTINGS)}"
    return f"{value!r}, not something like {kinds}"


def _is_method(value: Any) -> bool:
    return not isinstance(value, type) if callable(value) else _as_dict(value) is not None


def _as_dict(method: Any) -> dict[str, Any] | None:
    """A method as `evolve`'s settings, or None if it is no method."""
    match method:
        case Representation():
            return {"representation": method}
        case Search():
            return {"search": method}
        case [Representation() as first, Search() as second]:
            return {"representation": first, "search": second}
        case Mapping() if set(method) <= set(SETTINGS):
            return dict(method)
    return None


def _name(value: Any) -> str:
    """Such as "CGP(nodes=50)": only what differs from the defaults, and no addresses in memory."""
    if isinstance(value, Problem):
        return value.name
    if isinstance(value, Mapping | tuple | list):
        return ", ".join(map(_name, value.values() if isinstance(value, Mapping) else value))
    if dataclasses.is_dataclass(value):
        fields = [(f, getattr(value, f.name)) for f in dataclasses.fields(value) if f.repr]
        changed = [f"{f.name}={_name(now)}" for f, now in fields if now != f.default]
        return f"{type(value).__name__}({', '.join(changed)})"
    return getattr(value, "__name__", None) or re.sub(r" at 0x\w+", "", str(value))


def _for_problem(title: str, key: str, budget: Any) -> Any:
    checks.one_of("budget", key, BUDGETS)
    if not isinstance(budget, Mapping):
        return budget
    by_title = {str(name): each for name, each in budget.items()}
    if title not in by_title:
        raise ValueError(f"{key} has no budget for the problem {title!r}")
    return by_title[title]
