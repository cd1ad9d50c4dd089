"""The papers' experiments by name, as we read them: the primary reading.

A cell is one experiment. Walker & Miller's are named like `("parity", 6, "ECGP-5")`, which may go
on with "400 nodes". Wilson & Banzhaf's are `("heart", fold, variant)` and `("hat", 0, variant)`.
"""

from __future__ import annotations

from typing import Any

from cgplib import problems
from cgplib.problems import Problem
from cgplib.representations import CGP, DCG, ECGP, LGP, OneGene, Representation
from cgplib.search.tournament import Tournament

Cell = tuple[Any, ...]
CIRCUITS = {
    "parity": (3, 4, 5, 6, 7, 8),
    "adder": (1, 2, 3),
    "multiplier": (2, 3),
    "comparator": (1, 2, 3),
}
SIZES = CIRCUITS | {
    "polynomial": (6, 5),
    "lawnmower": tuple(range(32, 257, 16)),
    "hiff": (8, 16, 32, 64, 128, 256),
}
NODES = dict.fromkeys(SIZES, 100) | {"parity": 50, "lawnmower": 50, "hiff": 50}  # Table II or text
SECTIONS = {  # The notebooks that run each family.
    "parity": ("walker_miller/05_method", "walker_miller/06_parity"),
    "adder": ("walker_miller/07_adder",),
    "multiplier": ("walker_miller/08_multiplier",),
    "comparator": ("walker_miller/09_comparator",),
    "polynomial": ("walker_miller/10_regression",),
    "lawnmower": ("walker_miller/11_lawnmower",),
    "hiff": ("walker_miller/12_hiff",),
    "heart": ("wilson_banzhaf/05a_heart",),
    "hat": ("wilson_banzhaf/05b_mexican_hat",),
}
ECGPS = ("ECGP-3", "ECGP-5", "ECGP-8")  # Regression and H-IFF have all three, the others one.
ROUNDS = {"heart": 30_000, "hat": 1000}
HAT_CONSTANTS = range(1, 10)
ONE_GENE = OneGene(0.9)  # our reading of "point mutation, threshold 0.9"


def variants(mutation: Any = ONE_GENE, nodes: int = 16) -> dict[str, Representation]:
    """What Wilson & Banzhaf compare. Their 240 bits of LGP stand against 16 nodes."""
    bits = 15 * nodes
    return {
        f"CGP l={nodes}": CGP(nodes=nodes, levels_back=nodes, mutation=mutation, outputs="last"),
        "CGP l=2": CGP(nodes=nodes, levels_back=2, mutation=mutation, outputs="last"),
        "DCG": DCG(nodes=nodes, passes=5, mutation=mutation),
        "LGP 2 inputs": LGP(bits=bits, registers=4, sources=2, mutation=mutation),
        "LGP 1 input": LGP(bits=bits, registers=4, sources=1, mutation=mutation),
    }


def problem(family: str, size: int, kept_values: bool = False, **options: Any) -> Problem:
    if family == "hat":
        make = problems.mexican_hat_with_kept_values if kept_values else problems.mexican_hat
        return make(**{"constants": HAT_CONSTANTS, **options})
    return getattr(problems, "even_parity" if family == "parity" else family)(size, **options)


def settings(family: str, size: int, method: str, length: str = "") -> dict[str, Any]:
    """The arguments of `evolve` that a cell stands for."""
    if family in ROUNDS:
        representation, search = variants()[method], Tournament(population=25, size=4)
    else:
        nodes, search = int(length.removesuffix(" nodes") or NODES[family]), None
        kind, _, module_size = method.partition("-")
        representation = CGP(nodes=nodes) if kind == "CGP" else ECGP(nodes, int(module_size))
    return {
        "problem": problem(family, size),
        "representation": representation,
        "search": search,
        "max_evaluations": None,
        "max_generations": ROUNDS.get(family),
    }


def tabulated(*families: str, kind: str = "") -> list[Cell]:
    """The 90 cells of Walker & Miller's tables, or those of some families and of CGP or ECGP."""
    return [
        (family, size, method)
        for family in families or SIZES
        for size in SIZES[family]
        for method in ("CGP", *(ECGPS if family in ("polynomial", "hiff") else ["ECGP-5"]))
        if method.startswith(kind)
    ]
