"""The values that the parameters of each of our notebooks may take.

The upper limits refuse what could never finish; a value below them can still take days.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from cgplib.experiments.repeat import MAX_RUNS
from cgplib.papers.kinds import Kind, among, by_problem, number, pair, several, whole
from cgplib.papers.replication import setups

RUNS, NODES, CAP = whole(1, MAX_RUNS), whole(2, 10_000), whole(5, 10**12)  # 5 start a run.
MODULE_SIZES, SAMPLES = several(whole(2, 30)), whole(5, 10**6)
SIZE = {
    "even_parity": whole(2, 12),
    "adder": whole(1, 5),
    "multiplier": whole(1, 4),
    "comparator": whole(1, 6),
    "polynomial": among((5, 6)),
    "lawnmower": among(range(8, 1025, 8), "a multiple of 8 from 8 to 1,024"),
    "hiff": among([2**k for k in range(1, 13)], "a power of 2 from 2 to 4,096"),
}
RULES: dict[str, dict[str, Kind]] = {
    "walker_miller/04_ecgp": {"tries": whole(1, 10**6)},
    "walker_miller/05_method": {"nodes": whole(9, 10_000), "module_sizes": MODULE_SIZES},
    "walker_miller/06_parity": {
        "sizes": several(SIZE["even_parity"]),
        "nodes": NODES,
        "sizes_at_100": several(SIZE["even_parity"], or_none=True),
        "sizes_at_400": several(SIZE["even_parity"], or_none=True),
    },
    "walker_miller/07_adder": {"sizes": several(SIZE["adder"]), "nodes": NODES},
    "walker_miller/08_multiplier": {"sizes": several(SIZE["multiplier"]), "nodes": NODES},
    "walker_miller/09_comparator": {"sizes": several(SIZE["comparator"]), "nodes": NODES},
    "walker_miller/10_regression": {
        "degrees": several(SIZE["polynomial"], descending=True),  # The paper's order.
        "nodes": NODES,
        "module_sizes": MODULE_SIZES,
        "cap": CAP,
    },
    "walker_miller/11_lawnmower": {"lawns": several(SIZE["lawnmower"]), "nodes": NODES},
    "walker_miller/12_hiff": {
        "lengths": several(SIZE["hiff"]),
        "nodes": NODES,
        "module_sizes": MODULE_SIZES,
        "cap": CAP,
    },
    "wilson_banzhaf/02_cgp": {"samples": SAMPLES},
    "wilson_banzhaf/03_lgp": {"samples": SAMPLES},
    "wilson_banzhaf/04_comparison": {"samples": SAMPLES},
    "wilson_banzhaf/05a_heart": {"rounds": whole(1, 10**9)},
    "wilson_banzhaf/05b_mexican_hat": {"rounds": whole(1, 10**9)},
    # A hundredth of the cap must hold a first generation of 50.
    "beyond/crossover": {"trials": whole(2, 1000), "tuning_runs": RUNS, "cap": whole(5000, 10**12)},
    "beyond/ecgp_readings": {
        # The cap is a multiple of the published median, so there must be one.
        "cells": by_problem(
            {
                name: several(among(own), descending=own[0] > own[-1])
                for name, own in setups.SIZES.items()
            }
        ),
        "patience": number(0.1, 1000),
        "slow_runs": RUNS,
    },
    "beyond/league_table": {
        "sweep_runs": RUNS,
        "lengths": several(whole(8, 10_000)),  # A node for each output of the largest circuit.
        "rates": several(number(0.0001, 1)),
        "sizes": by_problem(SIZE),
        "sweep_cap": CAP,
        "cap": CAP,
    },
    "beyond/modern_operators": {
        "patience": number(0.001, 1000),
        "nodes": whole(20, 10_000),  # With fewer, its uncapped runs may never end.
        "offspring": whole(1, 10**6),
    },
    "beyond/nesting": {
        "nodes": whole(8, 1000),
        "depth": whole(2, 8),
        "sizes": by_problem(
            {name: several(kind) for name, kind in (SIZE | {"even_parity": whole(2, 16)}).items()}
        ),
        "cap": CAP,
        "bloat_bits": whole(2, 16),
        "bloat_bounds": several(pair(depth=whole(2, 8), max_flat_size=whole(5, 5000))),
    },
}
# These notebooks cap no run, so too short a genotype would go on for ever. Each function gives
# the nodes of a textbook solution of one size.
NODES_NEEDED: dict[str, tuple[str, Callable[[int], int]]] = {
    "walker_miller/06_parity": ("sizes", lambda bits: 3 * (bits - 1)),
    "walker_miller/07_adder": ("sizes", lambda bits: 7 * bits),
    "walker_miller/08_multiplier": ("sizes", lambda bits: max(7, 6 * bits**2 - 8 * bits)),
    "walker_miller/09_comparator": ("sizes", lambda bits: 7 * bits - 3),
    "walker_miller/11_lawnmower": ("lawns", lambda squares: squares.bit_length() + 2),
}


def check_together(section: str, settings: Mapping[str, Any]) -> None:
    """Refuse values that are each allowed, but do not go with one another."""
    name, needed = NODES_NEEDED.get(section, ("", int))
    if name in settings and "nodes" in settings:
        nodes, size = settings["nodes"], max(settings[name])
        if nodes < needed(size):
            raise ValueError(
                f"nodes must be at least {needed(size)} while {name} holds {size}, not {nodes}: "
                "a run with fewer may never end"
            )
