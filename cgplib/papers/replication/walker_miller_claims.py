"""Walker & Miller's twelve claims, each with its estimate and its threshold.

These are part of the plan, and were fixed before the confirmatory study ran. Unless a comparison
says otherwise, the claim puts a ratio below 1, and a factor of 1.2 is the least that matters.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial

from cgplib.experiments import effects
from cgplib.experiments.effects import Effect, pooled, trend
from cgplib.experiments.statistics import PAPERS_RUNS
from cgplib.papers import claims
from cgplib.papers.claims import MOST, SELDOM, Comparison, Finding
from cgplib.papers.replication import setups, walker_miller
from cgplib.papers.replication.evidence import Claim, Evidence, register
from cgplib.papers.replication.setups import CIRCUITS, ECGPS, SIZES

CLAIMS: dict[str, Claim] = {}
claim = partial(register, CLAIMS)
Found = Iterator[Comparison | str]
HARD = [("parity", 6), ("parity", 7), *((kind, sizes[-1]) for kind, sizes in CIRCUITS.items())]


def _lead(data: Evidence, family: str, size: int) -> Effect:
    """ECGP's evaluations over CGP's."""
    return data.ratio((family, size, "ECGP-5"), (family, size, "CGP"))


@claim(
    1,
    "ECGP wins hard circuits",
    "ECGP needs fewer evaluations than CGP on parity of 6 to 8 bits and on the 3-bit circuits.",
    "ECGP's evaluations ÷ CGP's, by Gehan's test",
)
def hard_circuits(data: Evidence) -> Found:
    for kind, size in HARD:
        yield Comparison(f"{kind} {size}", _lead(data, kind, size))


@claim(
    2,
    "Its lead grows with size",
    "ECGP's lead on circuits grows with their size.",
    "The factor by which ECGP ÷ CGP changes from the least size to the most, on a fitted line",
)
def growing_lead(data: Evidence) -> Found:
    for kind, sizes in CIRCUITS.items():
        yield Comparison(kind, trend({size: _lead(data, kind, size) for size in sizes}))


@claim(
    3,
    "CGP wins easy circuits",
    "On the smallest circuits, CGP's effort is lower than ECGP's.",
    "CGP's effort ÷ ECGP's",
)
def easy_circuits(data: Evidence) -> Found:
    for kind, (size, *_) in CIRCUITS.items():
        plain, modular = (data.typical((kind, size, m), "effort") for m in ("CGP", "ECGP-5"))
        yield Comparison(f"{kind} {size}", plain - modular)


@claim(
    4,
    "A tie on regression",
    "On regression, 50 runs show no significant difference between ECGP and CGP.",
    "The chance that a rank test on 50 runs shows one, which the claim puts below a half",
)
def regression(data: Evidence) -> Found:
    for degree in SIZES["polynomial"]:
        for method in ECGPS:
            pair = ("polynomial", degree, method), ("polynomial", degree, "CGP")
            chance, ratio = effects.chance_to_show(data.superiority(*pair)), data.ratio(*pair)
            remark = f"ECGP ÷ CGP {claims.interval_text(ratio, log=True)}"
            yield Comparison(f"degree {degree}, {method}", chance, SELDOM, remark)


@claim(
    5,
    "ECGP wins on the lawn",
    "ECGP needs fewer evaluations than CGP on the lawnmower, and its lead grows with the lawn.",
    "ECGP ÷ CGP by Gehan's test, and the factor by which it changes from 32 squares to 256",
)
def lawnmower(data: Evidence) -> Found:
    leads = {squares: _lead(data, "lawnmower", squares) for squares in SIZES["lawnmower"]}
    yield Comparison("the lead", pooled(leads.values()))
    yield Comparison("its growth", trend(leads))


@claim(
    6,
    "CGP wins on H-IFF",
    "On H-IFF, CGP's effort is lower than ECGP's, and scales better.",
    "CGP's effort ÷ ECGP's over all lengths and module sizes, and its change from 8 bits to 256",
)
def hiff(data: Evidence) -> Found:
    ratios = {}
    for bits in SIZES["hiff"]:
        plain, *modular = (data.typical(("hiff", bits, m), "effort") for m in ("CGP", *ECGPS))
        ratios[math.log2(bits)] = plain - pooled(modular)
    yield Comparison("lower effort", pooled(ratios.values()))
    yield Comparison("better scaling", trend(ratios))


@claim(
    7,
    "Modules are reused",
    "Most nodes of a solution are modules, most modules are reused, and many compute XOR, XNOR or "
    "an adder.",
    "The mean share in a solution of the largest size, which the claim puts above a half",
)
def modules(data: Evidence) -> Found:
    for kind in ("parity", "adder", "multiplier"):
        runs = data.runs((kind, CIRCUITS[kind][-1], "ECGP-5")).query("solved")
        shares = {
            "nodes that are modules": runs.module_nodes,
            "modules that are reused": runs.reused_modules,
            "active modules that compute such a part": runs.known_parts,
        }
        for what, values in shares.items():
            share = effects.mean(values.dropna()) if values.count() else Effect(math.nan)
            # "Many" has no threshold, and of multipliers the paper says no more than that.
            if kind == "multiplier" or what.startswith("active"):
                yield f"{kind}, {what}: {claims.interval_text(share)}"
            else:
                yield Comparison(f"{kind}, {what}", share, MOST)


@claim(
    8,
    "Larger modules help",
    "Larger modules help, if weakly, on even-4 parity.",
    "The factor by which the median changes from modules of 2 to 20, on a fitted line",
)
def module_size(data: Evidence) -> Found:
    sweep = {size: ("parity", 4, f"ECGP-{size}", "100 nodes") for size in range(2, 21)}
    medians, efforts = (
        trend({size: data.typical(cell, statistic) for size, cell in sweep.items()})
        for statistic in ("median", "effort")
    )
    yield Comparison("sizes 2 to 20", medians)
    yield f"the same for the effort: {claims.interval_text(efforts, log=True)}"


@claim(
    9,
    "Big modules cut effort",
    "400 nodes with modules of 20 cut ECGP's effort on 4- and 5-bit parity, because of the larger "
    "modules.",
    "The cut: effort ÷ that with 50 nodes. The cause: evaluations ÷ those of another method with "
    "400 nodes, by Gehan's test",
)
def large_modules(data: Evidence) -> Found:
    for bits in (4, 5):
        large, usual = ("parity", bits, "ECGP-20", "400 nodes"), ("parity", bits, "ECGP-5")
        cut = data.typical(large, "effort") - data.typical(usual, "effort")
        yield Comparison(f"the cut at {bits} bits", cut)
        for control in ("ECGP-5", "CGP"):
            ratio = data.ratio(large, ("parity", bits, control, "400 nodes"))
            yield Comparison(f"the cause at {bits} bits, against {control}", ratio)


@claim(
    10,
    "ECGP varies less",
    "ECGP's results spread less than CGP's on the hard circuits.",
    "ECGP's interquartile range ÷ CGP's",
)
def spread(data: Evidence) -> Found:
    for kind, size in HARD:
        plain, modular = (data.typical((kind, size, m), "iqr") for m in ("CGP", "ECGP-5"))
        yield Comparison(f"{kind} {size}", modular - plain)


@claim(
    11,
    "Every run is solved",
    "Every run ends with a solution.",
    "A count of the first 50 runs of each cell. A run that is given up leaves it inconclusive",
)
def every_run(data: Evidence) -> Finding:
    counts = []
    for family in SIZES:
        cells = setups.tabulated(family)
        runs = [run for cell in cells for run in data.runs(cell).head(PAPERS_RUNS).itertuples()]
        solved, longest = sum(run.solved for run in runs), max(run.evaluations for run in runs)
        text = f"{family}: {solved:,} of {len(runs):,} solved, the longest run {longest:,}"
        counts.append(claims.fact(solved == len(runs) or None, "", f"{text} evaluations"))
    return claims.all_of(*counts)


@claim(
    12,
    "Both beat tree GP",
    "On parity, regression and the lawnmower, CGP and ECGP beat the quoted GP, and GP with ADFs.",
    "Our effort ÷ the quoted one, taken as exact, wherever the paper's own effort is below it",
)
def tree_gp(data: Evidence) -> Found:
    contests = walker_miller.against_gp()
    for contest in contests.query("effort < rival").itertuples():
        ratio = data.typical(contest.cell, "effort") - Effect.exactly(math.log(contest.rival))
        yield Comparison(contest.Index, ratio)
    others = ", ".join(contests.query("effort >= rival").index)
    yield f"not judged, as the paper's own tables go against the claim: {others}"
