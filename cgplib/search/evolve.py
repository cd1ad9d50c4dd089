"""Runs a search until it has solved the problem or spent its budget."""

import math
import threading
from typing import Any

from cgplib import checks
from cgplib.problems import Problem
from cgplib.representations import Genotype, Representation
from cgplib.search.base import Search
from cgplib.search.clock import Clock
from cgplib.search.run import Evolution, Run

PATIENCE = 1.0  # seconds before a progress bar appears by itself


def evolve(
    problem: Problem,
    representation: Representation | None = None,
    *,
    search: Search | None = None,
    seed: int | None = None,
    max_evaluations: int | None = None,
    max_generations: int | None = None,
    max_seconds: float | None = None,
    start: Run | Genotype | None = None,
    progress: bool | None = None,
    stop: threading.Event | None = None,
) -> Run:
    """Evolve a program. The same seed gives the same run.

    With no budget, a problem with a known solution runs until it is solved, and any other for
    `problem.default_evaluations`. `start` goes on from an earlier run, with a fresh budget, or
    from a genotype. Ctrl-C, or setting `stop`, ends the run and keeps the best so far.
    """
    clock = Clock(max_seconds, stop)
    evolution = Evolution(
        problem, representation, search=search, seed=seed, start=start, clock=clock
    )
    if (max_evaluations, max_generations, max_seconds) == (None, None, None):
        max_evaluations = problem.default_evaluations and max(
            problem.default_evaluations, evolution.search.initial
        )
    allowed, reason = _allowance(evolution, start, max_evaluations, max_generations)
    last, bar = evolution.generations + allowed, None

    def work(generations: int) -> None:
        nonlocal bar
        if progress or (progress is None and clock.elapsed > PATIENCE):
            bar = _show(bar, evolution, last, progress)
        evolution.advance(int(min(generations, last - evolution.generations)))

    try:
        cut_short = clock.cut_short or clock.in_slices(
            work, lambda: evolution.solved or evolution.generations >= last
        )
    finally:
        if bar is not None:
            bar.close()
    return evolution.result(cut_short or reason)


def _allowance(
    evolution: Evolution,
    start: Run | Genotype | None,
    evaluations: float | None,
    generations: int | None,
) -> tuple[float, str]:
    """The whole generations that the budgets allow, and which budget is the tighter."""
    allowances = [(math.inf, "solved")]
    if evaluations is not None:
        spent = 0 if isinstance(start, Run) else evolution.evaluations
        left = _budget("max_evaluations", evaluations, spent) - spent
        allowances.append((left // evolution.search.per_generation, "max_evaluations"))
    if generations is not None:
        allowances.append((_budget("max_generations", generations, 0), "max_generations"))
    return min(allowances)


def _budget(name: str, value: float, least: int) -> int:
    value = int(value) if isinstance(value, float) and value.is_integer() else value  # 1e6
    checks.whole_number(name, value, least)
    return int(value)


def _show(bar: Any, evolution: Evolution, last: float, progress: bool | None) -> Any:
    if bar is None:
        from tqdm.auto import tqdm

        to_come = (last - evolution.generations) * evolution.search.per_generation
        bar = tqdm(
            desc=evolution.problem.name,
            initial=evolution.evaluations,
            total=None if math.isinf(to_come) else evolution.evaluations + to_come,
            unit=" evaluations",
            unit_scale=True,
            leave=False,
            disable=False if progress else None,  # None: shown in a terminal or notebook only
        )
    bar.set_postfix_str(f"error {evolution.error:.6g}", refresh=False)
    bar.update(evolution.evaluations - bar.n)
    return bar
