"""The widgets that change one genotype, a step at a time."""

from __future__ import annotations

from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from cgplib import checks
from cgplib.display.network import networks, nodes_of
from cgplib.problems import Problem
from cgplib.program import Program
from cgplib.representations import Genotype, Representation
from cgplib.widgets.drawn import as_drawn_for
from cgplib.widgets.panel import Panel, name_of

MAX_GENES = 20_000


class Step(NamedTuple):
    genotype: Genotype
    cause: str  # the change that made it


class GenotypePanel(Panel):
    """`genotype` is the one shown, and `before` the one that the last change or Undo replaced."""

    def __init__(
        self,
        title: str,
        problem: Problem,
        start: Any,  # a genotype, a program that has one, or settings
        kind: type,
        seed: int,
    ) -> None:
        super().__init__(f"{title} for {name_of(problem)}")
        given: Any = start
        start = given.genotype or given if isinstance(given, Program) else given
        representation = start.representation if isinstance(start, Genotype) else start
        if not issubclass(type(representation), kind):
            wanted = "CGP, ECGP, LGP or DCG" if kind is Representation else kind.__name__
            raise TypeError(f"the {title} takes a genotype or settings of {wanted}, not {start!r}")
        checks.whole_number("seed", seed, 0)
        self.problem, self._seeds = problem, np.random.default_rng(seed)
        first = start if isinstance(start, Genotype) else representation.random(problem, 0)
        problem.check_fits(first.interface)
        if len(first.genes) > MAX_GENES:
            raise ValueError(
                f"the {title} shows up to {MAX_GENES:,} genes, not {len(first.genes):,}"
            )
        if isinstance(start, Genotype):
            self.problem = as_drawn_for(start, problem)
        else:
            first = self.specimen(representation)
        self.history = [Step(first, "")]
        self.before: Genotype | None = None
        self.news = ""  # what the last press did, if it added no step
        self.genotype.mutated(0)  # compiles now what the controls will need

    @property
    def genotype(self) -> Genotype:
        return self.history[-1].genotype

    def next_seed(self) -> int:
        return int(self._seeds.integers(2**48))

    def specimen(self, representation: Representation) -> Genotype:
        """The least dull of a few random genotypes."""
        drawn = [representation.random(self.problem, self.next_seed()) for _ in range(20)]
        return min(drawn, key=self.dullness)

    def dullness(self, genotype: Genotype) -> float:
        """Least where there are both active and inactive nodes to look at."""
        network, _ = networks(genotype)
        return abs(fmean([network[a].active for a in nodes_of(network)] or [0]) - 0.7)

    def change(self, genotype: Genotype, cause: str) -> None:
        if genotype == self.genotype:
            return self.refuse("No gene changed.")
        self.before, self.news = self.genotype, ""
        self.history.append(Step(genotype, cause))
        self.refresh()

    def refuse(self, reason: str) -> None:
        self.before, self.news = None, reason
        self.refresh()

    def undo(self) -> None:
        if len(self.history) == 1:
            return self.refuse("Nothing to undo.")
        self.before, cause = self.history.pop()
        self.news = f"Undone: {cause}."
        self.refresh()

    def refresh(self) -> None:
        """Bring the controls and the picture in line with the genotype."""
        self.redraw()

    def outcome(self) -> str:
        """What the last change did to the program and its error."""
        error = self.problem.error(self.genotype.program)
        if self.news or self.before is None:
            return f"Error {error:.6g}. {self.news}".strip()
        was = self.problem.error(self.before.program)
        if self.genotype.program.pruned() == self.before.program.pruned():
            return f"Silent: the genes changed, but the active program did not. Error {error:.6g}."
        if error == was:
            return f"Neutral: the active program changed, but the error is still {error:.6g}."
        return (
            f"{'Better' if error < was else 'Worse'}: the error went from {was:.6g} to {error:.6g}."
        )
