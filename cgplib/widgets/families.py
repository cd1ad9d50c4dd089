"""The experiments that the comparison panel offers: their settings, methods and statistics."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import kruskal

from cgplib import problems
from cgplib.experiments import statistics as stats
from cgplib.papers import published, setups
from cgplib.papers.claims import ALPHA
from cgplib.problems import Problem
from cgplib.problems.labelled_data import FOLDS
from cgplib.representations import CGP, ECGP, OneGene, PointMutation
from cgplib.search.one_plus_lambda import OnePlusLambda
from cgplib.search.tournament import Tournament
from cgplib.widgets.calls import repeat_call

Chosen = dict[str, Any]
Choices = dict[str, tuple[str, Collection, Any]]  # a slider's label, values and first value
Results = dict[str, pd.DataFrame]
RUNS = (2, 5, 10, 20, 50, 100, 200, 500)
CAPS = {"10k": 10**4, "100k": 10**5, "1M": 10**6, "10M": 10**7, "100M": 10**8}  # evaluations a run


def _size(sizes: Sequence[int], size: int) -> int:
    if size not in sizes:
        raise ValueError(f"size must be one of {', '.join(map(str, sizes))}, not {size!r}")
    return size


@dataclass(frozen=True)
class WalkerMiller:
    """CGP against ECGP, by the evaluations that they need."""

    name: str
    make: Callable[[int], Problem]
    size_label: str
    sizes: Sequence[int]
    size: int

    measure, logarithmic, preview = "Evaluations", True, {"runs": 10, "cap": CAPS["100k"]}

    @property
    def nodes(self) -> int:
        return setups.NODES[self.name]

    def choices(self, size: int | None) -> Choices:
        return {
            "size": (
                self.size_label,
                self.sizes,
                _size(self.sizes, self.size if size is None else size),
            ),
            "nodes": ("Nodes", (5, 10, 20, 50, 100, 200, 400, 1000), self.nodes),
            "rate": ("Mutation rate", (0.005, 0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.5, 1), 0.03),
            "offspring": ("λ", (1, 2, 4, 8, 16, 32, 64), 4),
            "module_size": ("Module size", (2, 3, 4, 5, 8, 10, 15, 20), 5),
            "runs": ("Runs", RUNS, 50),
            "cap": ("Cap", CAPS, CAPS["10M"]),
        }

    def problems(self, chosen: Chosen) -> list[Problem]:
        return [self.make(chosen["size"])]

    def methods(self, chosen: Chosen) -> dict[str, dict]:
        nodes, mutation, most = (
            chosen["nodes"],
            PointMutation(chosen["rate"]),
            chosen["module_size"],
        )
        both = {"CGP": CGP(nodes, mutation=mutation), f"ECGP-{most}": ECGP(nodes, most, mutation)}
        shared = {"search": OnePlusLambda(chosen["offspring"]), "max_evaluations": chosen["cap"]}
        return {name: {"representation": each, **shared} for name, each in both.items()}

    def call(self, chosen: Chosen, **settings: Any) -> str:
        return repeat_call(f"cgp.problems.{self.make.__name__}({chosen['size']})", **settings)

    def score(self, problem: Problem, row: dict) -> float:
        return row["evaluations"]

    def sample(self, table: pd.DataFrame) -> stats.Sample:
        return table

    def published(self, chosen: Chosen) -> dict[str, float]:
        return _medians(self.name, chosen["size"])

    def summary(self, results: Results, theirs: dict[str, float]) -> list[str]:
        lines = []
        for name, runs in results.items():
            paper = f"published {theirs[name]:,.0f}" if name in theirs else "none published"
            lines.append(f"{name}: {runs.solved.sum()} of {len(runs)} runs solved")
            lines.append(f"median {stats.median(runs):,.0f}; {paper}")
        return [*lines, f"(published: {self.nodes} nodes, rate 0.03, λ = 4)"]

    def test(self, results: Results) -> list[str]:
        (first, a), (second, b) = results.items()
        test = stats.mann_whitney(a, b)
        verdict = f"{first if test.a12 < 0.5 else second} needs fewer evaluations."
        verdict = verdict if test.p < ALPHA else "No significant difference."
        return [
            f"Mann-Whitney p = {test.p:.2g}",
            f"{first} is slower in {test.a12:.0%} of pairs of runs.",
            "Unsolved runs leave this uncertain." if test.u.bound else verdict,
        ]


@cache
def _medians(problem: str, size: int) -> dict[str, float]:
    rows = published().query("problem == @problem and size == @size and statistic == 'median'")
    return dict(zip(rows.method, rows.value, strict=True))


@dataclass(frozen=True)
class WilsonBanzhaf:
    """Five variants, by how well they do in so many rounds. A heart trial covers all four folds."""

    make: tuple[Callable[[], Problem], ...]
    written: str  # the same problems in Python
    measure: str
    size: int

    logarithmic, preview = False, {"runs": 5, "size": 300}

    def choices(self, size: int | None) -> Choices:
        rounds = (100, 300, 1000, 3000, 10_000, 30_000, 100_000)
        return {
            "size": ("Rounds", rounds, _size(rounds, self.size if size is None else size)),
            "nodes": ("Nodes", (2, 4, 8, 16, 32, 64, 128), 16),
            "rate": ("Mutation chance", (0.1, 0.3, 0.5, 0.7, 0.9, 1), 0.9),
            "population": ("Population", (4, 10, 25, 50, 100, 500), 25),
            "runs": ("Runs", RUNS, 20),
        }

    def problems(self, chosen: Chosen) -> list[Problem]:
        return [make() for make in self.make]

    def methods(self, chosen: Chosen) -> dict[str, dict]:
        methods = setups.variants(OneGene(chosen["rate"]), chosen["nodes"])
        shared = {"search": Tournament(chosen["population"], 4), "max_generations": chosen["size"]}
        return {name: {"representation": each, **shared} for name, each in methods.items()}

    def call(self, chosen: Chosen, **settings: Any) -> str:
        call = repeat_call(self.written, **settings)
        return f"[{call} for fold in range({FOLDS})]" if len(self.make) > 1 else call

    def score(self, problem: Any, row: dict) -> float:
        return problem.test_accuracy(row["program"]) if len(self.make) > 1 else row["error"]

    def sample(self, table: pd.DataFrame) -> stats.Sample:
        return table.score

    def published(self, chosen: Chosen) -> dict[str, float]:
        return {}

    def summary(self, results: Results, theirs: dict[str, float]) -> list[str]:
        lines = [f"{name}: median {runs.score.median():.4g}" for name, runs in results.items()]
        return [*lines, "(the paper prints no numbers)"]

    def test(self, results: Results) -> list[str]:
        samples = [runs.score for runs in results.values()]
        p = kruskal(*samples).pvalue if np.ptp(np.concatenate(samples)) else 1.0
        verdict = "The variants differ." if p < ALPHA else "No significant difference."
        return [f"Kruskal-Wallis p = {p:.2g}", verdict]


Family = WalkerMiller | WilsonBanzhaf
FAMILIES: dict[str, Family] = {
    family.name: family
    for family in (
        WalkerMiller("parity", problems.even_parity, "Bits", range(3, 9), 4),
        WalkerMiller("adder", problems.adder, "Bits", (1, 2, 3), 1),
        WalkerMiller("multiplier", problems.multiplier, "Bits", (1, 2, 3), 2),
        WalkerMiller("comparator", problems.comparator, "Bits", (1, 2, 3), 1),
        WalkerMiller("polynomial", problems.polynomial, "Degree", (5, 6), 6),
        WalkerMiller("lawnmower", problems.lawnmower, "Squares", range(32, 257, 16), 64),
        WalkerMiller("hiff", problems.hiff, "Bits", (8, 16, 32, 64, 128, 256), 32),
    )
}
_FOLDS = tuple(cache(partial(problems.heart, fold)) for fold in range(FOLDS))
FAMILIES["heart"] = WilsonBanzhaf(
    _FOLDS, "cgp.problems.heart(fold)", "Test accuracy", setups.ROUNDS["heart"]
)
_HAT = partial(setups.problem, "hat", 0)
FAMILIES["mexican_hat"] = WilsonBanzhaf(
    (_HAT,),
    f"cgp.problems.mexican_hat(constants={setups.HAT_CONSTANTS})",
    "Squared error",
    setups.ROUNDS["hat"],
)
