"""The plan of the confirmatory study: its seed, its readings and its numbers of runs.

It was fixed before the study ran, as were the claims' tests. docs/plan.md gives the reasons.
Nothing here may change now, or the records would no longer be those of the plan.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from cgplib.experiments.fingerprint import fingerprint
from cgplib.experiments.repeat import run_seeds
from cgplib.experiments.statistics import PAPERS_RUNS
from cgplib.papers.replication import setups
from cgplib.papers.replication.setups import CIRCUITS, SIZES, Cell
from cgplib.papers.results import slug
from cgplib.representations import PerGene, PointMutation

SEED = 20270104
PRIMARY = "primary"

# Runs of a cell: of CGP and of ECGP under the primary reading, and of either under another.
RUNS: dict[Cell, tuple[int, int, int]] = {
    ("parity", 3): (4000, 4000, 1000),
    ("parity", 4): (1000, 1000, 100),
    ("parity", 5): (1000, 500, 100),
    ("parity", 6): (1000, 500, 50),
    ("parity", 7): (500, 250, 25),
    ("parity", 8): (250, 200, 25),
    ("adder", 1): (4000, 4000, 1000),
    ("adder", 2): (500, 400, 50),
    ("adder", 3): (1000, 400, 25),
    ("multiplier", 2): (4000, 4000, 1000),
    ("multiplier", 3): (500, 200, 25),
    ("comparator", 1): (4000, 4000, 1000),
    ("comparator", 2): (1000, 1000, 100),
    ("comparator", 3): (1000, 800, 50),
    ("parity", 4, "100 nodes"): (0, 300, 50),
    ("parity", 4, "400 nodes"): (600, 600, 50),
    ("parity", 5, "400 nodes"): (600, 300, 25),
    ("polynomial",): (400, 250, 25),
    ("lawnmower",): (1000, 1000, 200),
    ("hiff",): (2000, 1200, 250),
    ("heart",): (400, 400, 75),
    ("hat",): (1800, 1800, 300),
}
CAPS = {"polynomial": 1_000_000, "hiff": 200_000}  # Circuits and lawns have none...
OTHER_CAPS = dict.fromkeys(CIRCUITS, 50_000_000) | CAPS | {"lawnmower": 20_000}  # ...until reread.
RUN_ON = 100_000_000  # For claim 11, the first 50 runs of a cell go on to this instead of a cap.


@dataclass(frozen=True)
class Reading:
    """Another way to read a paper: what it changes, in which families."""

    says: str
    families: tuple[str, ...]
    problem: dict[str, Any] = field(default_factory=dict)  # Options of the problem.
    methods: dict[str, dict[str, Any]] = field(default_factory=dict)  # Those of each kind.
    longer_too: bool = True  # Whether it also changes cells that name a length, such as 400 nodes.

    def changes(self, cell: Cell) -> bool:
        kind = cell[2].replace("-", " ").split()[0]
        reached = cell[0] in self.families and (self.longer_too or len(cell) == 3)
        return reached and (kind in self.methods or not self.methods)


def _each(*kinds: str, **options: Any) -> dict[str, dict[str, Any]]:
    return dict.fromkeys(kinds, options)


EVERY, BOTH = tuple(SIZES), ("heart", "hat")
READINGS = {
    "50 nodes": Reading(
        "The adder, multiplier and comparator get 50 nodes, as parity does",
        ("adder", "multiplier", "comparator"),
        methods=_each("CGP", "ECGP", nodes=50),
    ),
    "3 genes": Reading(
        "With 50 nodes the mutation rate is 2%, which redraws 3 genes and not 4",
        ("parity", "lawnmower", "hiff"),
        methods=_each("CGP", "ECGP", mutation=PointMutation(0.02)),
        longer_too=False,
    ),
    "random outputs": Reading(
        "Outputs start anywhere, and not on the last nodes",
        EVERY,
        methods={"CGP": {"outputs": "random"}, "ECGP": {"reading": "random_outputs"}},
    ),
    "fixed count": Reading(
        "ECGP redraws as many genes as at the start, however its genotype grows",
        EVERY,
        methods=_each("ECGP", reading="fixed_count"),
    ),
    "shared list": Reading(
        "The population shares one module list, and a changed module gets a new number",
        EVERY,
        methods=_each("ECGP", reading="shared_list"),
    ),
    "whole module": Reading(
        "A call runs the whole module, and not only what its output needs",
        ("lawnmower", "hiff"),
        methods=_each("ECGP", reading="whole_module"),
    ),
    "frog does not mow": Reading(
        "A jump leaves the square where it lands unmown", ("lawnmower",), {"frog_mows": False}
    ),
    "constant 1": Reading("Regression has the constant 1", ("polynomial",), {"constants": [1]}),
    "per-gene mutation": Reading(
        "Each gene or bit changes with probability 0.1",
        BOTH,
        methods=_each("CGP", "DCG", "LGP", mutation=PerGene(0.1)),
    ),
    "penalty value": Reading("A result that is not finite becomes 10⁶", BOTH, {"fallback": 1e6}),
    "start at 1": Reading(
        "DCG's nodes and LGP's registers start at 1", BOTH, methods=_each("DCG", "LGP", initial=1)
    ),
    "standardised": Reading("The features are standardised", ("heart",), {"standardised": True}),
    "no constants": Reading("The hat has no constants", ("hat",), {"constants": ()}),
    "random points": Reading("Each trial draws its points", ("hat",), {"random_points": True}),
    "even functions": Reading(
        "LGP's five functions are equally likely",
        ("hat",),
        methods=_each("LGP", even_functions=True),
    ),
    "kept values": Reading(
        "DCG's nodes keep their values from one point to the next",
        ("hat",),
        {"kept_values": True},
        _each("DCG"),
    ),
    "kept values, random points": Reading(
        "The same, where the points come in no order",
        ("hat",),
        {"kept_values": True, "random_points": True},
    ),
}


class Experiment(NamedTuple):
    reading: str
    cell: Cell

    @property
    def label(self) -> str:
        return slug((self.reading, *self.cell))

    @property
    def runs(self) -> int:
        family, size, method, *length = self.cell
        plain, modular, reread = RUNS.get((family, size, *length)) or RUNS[family,]
        return reread if self.reading != PRIMARY else modular if "ECGP" in method else plain

    def seeds(self) -> list[int]:
        return run_seeds(int(fingerprint((SEED, self.label)), 16), self.runs)

    def settings(self) -> dict[str, Any]:
        """The arguments of `evolve`, but for each run's own seed and `cap`."""
        settings = setups.settings(*self.cell)
        if reading := READINGS.get(self.reading):
            method = settings["representation"]
            options = reading.methods.get(type(method).__name__, {})
            settings["representation"] = replace(method, **options)
            settings["problem"] = setups.problem(*self.cell[:2], **reading.problem)
        return settings

    def cap(self, run: int) -> int | None:
        if self.reading != PRIMARY:
            return OTHER_CAPS.get(self.cell[0])
        return RUN_ON if run < PAPERS_RUNS and self.cell[0] in CAPS else CAPS.get(self.cell[0])


def cells() -> Iterator[Cell]:
    yield from setups.tabulated()
    yield from (("parity", 4, f"ECGP-{size}", "100 nodes") for size in range(2, 21))
    for method in ("CGP", "ECGP-5", "ECGP-20"):
        yield from (("parity", bits, method, "400 nodes") for bits in (4, 5))
    for variant in setups.variants():
        yield from (("heart", fold, variant) for fold in range(4))
        yield "hat", 0, variant


def under(reading: str, cell: Cell) -> Experiment:
    """The experiment that stands for a cell: the primary one, unless the reading changes it."""
    changed = reading != PRIMARY and READINGS[reading].changes(cell)
    return Experiment(reading if changed else PRIMARY, cell)


def readings_of(cells: Collection[Cell]) -> list[str]:
    """The primary reading, and each that changes any of these cells."""
    every = (PRIMARY, *READINGS)
    return [name for name in every if any(under(name, cell).reading == name for cell in cells)]


def experiments() -> list[Experiment]:
    every = (under(reading, cell) for reading in (PRIMARY, *READINGS) for cell in cells())
    return list(dict.fromkeys(every))
