"""What a claim can ask about a paper's cells: of our runs, or of the paper's printed numbers."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

import pandas as pd

from cgplib.experiments import effects
from cgplib.experiments.effects import Effect
from cgplib.papers import claims
from cgplib.papers.claims import Comparison, Finding
from cgplib.papers.replication import walker_miller
from cgplib.papers.replication.setups import Cell


class NotRun(LookupError):
    """A claim needs a cell that did not run with the paper's settings."""


class Evidence:
    """Effects from runs. `find` gives a cell's runs, with their `measures`, or None."""

    def __init__(self, find: Callable[[Cell], pd.DataFrame | None]) -> None:
        self.find = cache(find)
        self.used: dict[Cell, int] = {}  # How many runs of each cell were asked for.

    def runs(self, cell: Cell) -> pd.DataFrame:
        runs = self.find(cell)
        if runs is None:
            raise NotRun(" ".join(map(str, cell)))
        self.used[cell] = len(runs)
        return runs

    def ratio(self, first: Cell, second: Cell) -> Effect:
        return effects.ratio(self.runs(first), self.runs(second))

    def superiority(self, first: Cell, second: Cell) -> Effect:
        return effects.superiority(self.runs(first), self.runs(second))

    def typical(self, cell: Cell, statistic: str) -> Effect:
        """The "median", "iqr" or "effort" that 50 runs typically give."""
        function = walker_miller.STATISTICS[statistic]
        return effects.typical(self.runs(cell), function, minimum=statistic == "effort")


class Printed(Evidence):
    """The same effects from Walker & Miller's numbers, taken as exact. Unprinted ones are NaN."""

    def __init__(self) -> None:
        super().__init__(lambda cell: None)

    def ratio(self, first: Cell, second: Cell) -> Effect:
        return self.typical(first, "median") - self.typical(second, "median")

    def superiority(self, first: Cell, second: Cell) -> Effect:
        return Effect.exactly(walker_miller.printed(first, "u_vs_cgp") / walker_miller.PAIRS)

    def typical(self, cell: Cell, statistic: str) -> Effect:
        return Effect.exactly(math.log(walker_miller.printed(cell, statistic)))


@dataclass(frozen=True)
class Claim:
    title: str
    statement: str
    test: str
    # It yields comparisons to judge and notes to report, or else counts and returns a Finding.
    examine: Callable[[Evidence], Iterable[Comparison | str] | Finding]

    def judge(self, evidence: Evidence) -> Finding:
        try:
            found = self.examine(evidence)
            if isinstance(found, Finding):
                return claims.Finding(self.test, found.parts, notes=found.notes)
            found = list(found)
        except NotRun as absent:
            return claims.untested([absent])
        printed = {each.label: each.effect.estimate for each in self.on_printed_numbers()}
        comparisons = (each for each in found if isinstance(each, Comparison))
        return claims.judged(
            self.test,
            (each._replace(published=printed.get(each.label, math.nan)) for each in comparisons),
            (each for each in found if isinstance(each, str)),
        )

    def on_printed_numbers(self) -> list[Comparison]:
        """The comparisons for which the paper prints what they need."""
        try:
            found = self.examine(Printed())
            every = [] if isinstance(found, Finding) else list(found)
        except NotRun:
            return []
        return [c for c in every if isinstance(c, Comparison) and math.isfinite(c.effect.estimate)]


def register(
    table: dict[str, Claim], number: int | str, title: str, statement: str, test: str
) -> Callable[[Callable], Callable]:
    """A decorator that enters a function in a paper's table of claims."""

    def enter(examine: Callable) -> Callable:
        table[str(number)] = Claim(title, statement, test, examine)
        return examine

    return enter
